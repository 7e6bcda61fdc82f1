"""A report's folder."""

import contextlib
import os
import re
from collections.abc import Iterable, Mapping
from itertools import takewhile
from pathlib import Path
from typing import Any

import msgspec

from conformance.engine.saved import Failure, SavedCase, failure_of, read_case
from conformance.errors import UsageError
from conformance.files import parse, read_json, write_atomically, write_json
from conformance.model.capabilities import Capabilities
from conformance.registry.model import Registry
from conformance.report.explanation import explanations, repro_file
from conformance.report.junit import junit_xml
from conformance.report.markdown import summary_markdown
from conformance.report.model import FORMAT_VERSION, Report, miss_file
from conformance.report.page import report_html
from conformance.report.text import verdict_line
from conformance.repro import script_for
from conformance.rules.against import KINDS, is_harmless

CERTIFICATE = "certificate.json"


def withdraw_report(folder: Path) -> None:
    """What an earlier run left here must not pass for the result of one that is killed."""
    for name in (CERTIFICATE, "report.json", "junit.xml", "summary.md", "report.html"):
        (folder / name).unlink(missing_ok=True)


def write_report(
    folder: Path,
    report: Report,
    cases: Iterable[SavedCase],
    registry: Registry,
    misses: Mapping[str, SavedCase] | None = None,
) -> None:
    """`misses` is by kind."""
    withdraw_report(folder)
    for rule in report.rules:
        for path in folder.glob(f"failures/{rule.id}.*json"):
            path.unlink()
    for kind in KINDS:
        for path in folder.glob(f"differences/{kind.removeprefix('against.')}.*.json"):
            path.unlink()
    by_name = {failure_of(saved).name: saved for saved in cases}
    for failure in (*report.failures, *report.differences):
        write_json(folder / failure.file, by_name[failure.name])
    _write_misses(folder, report, registry, misses or {})
    write_json(folder / "report.json", msgspec.structs.replace(report, summary=verdict_line(report)))
    write_repros(folder, report, by_name)
    explained = explanations(report, registry, folder)
    write_atomically(folder / "junit.xml", junit_xml(report, explained))
    write_atomically(folder / "summary.md", summary_markdown(report, explained))
    write_atomically(folder / "report.html", report_html(report, explained, registry, by_name))


def write_repros(folder: Path, report: Report, cases: Mapping[str, SavedCase]) -> None:
    """`cases` is by the failure's name."""
    for earlier in (
        path for part in ("failures", "differences") for path in folder.glob(f"{part}/*/repro.sh")
    ):
        earlier.unlink()
        with contextlib.suppress(OSError):
            earlier.parent.rmdir()
    for failure in (*report.failures, *(each for each in report.differences if not is_harmless(each.name))):
        _write_script(folder / repro_file(failure), cases[failure.name], report)


def _write_script(path: Path, saved: SavedCase, report: Report) -> None:
    # The verdict stands without a script, as on a machine that merges shards and cannot hold a workspace.
    with contextlib.suppress(*([] if os.environ.get("CONFORMANCE_TRACEBACK") else [Exception])):
        if script := script_for(saved, report.setup.target, report.capabilities or Capabilities()):
            write_atomically(path, script)
            path.chmod(0o755)


def _write_misses(folder: Path, report: Report, registry: Registry, misses: Mapping[str, SavedCase]) -> None:
    for kind, family in registry.kinds.items() if (folder / "misses").is_dir() else ():
        earlier = folder / miss_file(kind, family)
        for path in (earlier, earlier.with_suffix("") / "repro.sh"):
            with contextlib.suppress(OSError):
                path.unlink()
                for emptied in takewhile(lambda above: above != folder, path.parents):
                    emptied.rmdir()
    for miss in (each for each in report.misses if each.kind in misses):
        write_json(path := folder / miss.file, misses[miss.kind])
        _write_script(path.with_suffix("") / "repro.sh", misses[miss.kind], report)


def folder_of(path: Path) -> Path:
    """Users name a report by its folder or by its `report.json`."""
    return path.parent if path.is_file() else path


def read_report(path: Path) -> Report:
    path = path if path.is_file() else path / "report.json"
    return report_from(read_json(path), path)


def report_from(document: Any, path: Path) -> Report:
    version = document.get("format_version") if isinstance(document, dict) else None
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise UsageError(f"{path}: its format_version is {version}, which needs a later release of the suite")
    return parse(document, Report, path)


def read_failure(path: Path, failure: Failure, registry: Registry) -> SavedCase:
    """The saved case of one of the report's failures."""
    if failure.rule not in (*registry.rules, *KINDS) or not re.fullmatch(
        r"[a-z.-]+(/[a-z0-9-]+)?", failure.name
    ):
        raise UsageError(f"{path}: it has a failure of {failure.name!r}, which is not a rule of this suite")
    saved = read_case(folder_of(path) / failure.file)
    return msgspec.structs.replace(saved, rule=failure.rule, failure=failure)


def read_miss(path: Path, kind: str, registry: Registry) -> SavedCase:
    saved = read_case(file := folder_of(path) / miss_file(kind, registry.kinds[kind]))
    if not saved.failure or saved.case.state != kind:
        raise UsageError(f"{file}: it is not the saved miss of {kind}")
    return saved

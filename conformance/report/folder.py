"""A report's folder: claiming it, writing its files, and reading them back."""

import contextlib
import os
import re
from itertools import takewhile
from pathlib import Path
from typing import Any

import msgspec

from conformance.engine.run import Findings
from conformance.engine.saved import Failure, SavedCase, failure_of, read_case
from conformance.errors import UsageError
from conformance.files import make_folder, parse, read_json, write_atomically, write_json
from conformance.model.capabilities import Capabilities
from conformance.registry.model import Registry
from conformance.report.explanation import Explanation, explanations
from conformance.report.junit import junit_xml
from conformance.report.markdown import summary_markdown
from conformance.report.model import FORMAT_VERSION, Report, miss_file, script_of
from conformance.report.page import report_html
from conformance.report.text import verdict_line
from conformance.repro import script_for
from conformance.rules.against import KINDS
from conformance.transport import posix

CERTIFICATE = "certificate.json"
_claimed: set[tuple[int, int]] = set()


def folder_for_fuzz(folder: Path) -> Path:
    """A fuzz earns no certificate, so it must not take the place of a run that did."""
    return folder / "fuzz" if (folder / CERTIFICATE).exists() else folder


def prepare_folder(folder: Path) -> None:
    """Fails before the run, and not after it, if the report has nowhere to go."""
    make_folder(folder)
    claim(folder)
    _withdraw_report(folder)


def claim(folder: Path) -> None:
    """Locks the folder until this process ends, since two runs in it would delete each other's failures."""
    status = folder.stat()
    identity = (status.st_dev, status.st_ino)
    try:
        is_taken = identity not in _claimed and posix.lock(folder) is None
    except OSError:
        return  # A file system without locks must still be able to hold a report.
    if is_taken:
        raise UsageError(
            f"{folder}: another run is writing its report there. Wait for it, or give another --report"
        )
    _claimed.add(identity)


def _withdraw_report(folder: Path) -> None:
    """What an earlier run left here must not pass for the result of one that is killed."""
    for name in (CERTIFICATE, "report.json", "junit.xml", "summary.md", "report.html"):
        (folder / name).unlink(missing_ok=True)


def _remove_cases(folder: Path, registry: Registry) -> None:
    """Those of an earlier run, with their scripts. Other files in their folders are the user's."""
    misses = [miss_file(kind, family) for kind, family in registry.kinds.items()]
    patterns = [
        *(f"failures/{rule}.*json" for rule in registry.rules),
        *(f"differences/{kind.removeprefix('against.')}.*.json" for kind in KINDS),
        *map(script_of, ("failures/*.json", "differences/*.json", *misses)),
        *misses,
    ]
    for path in [path for pattern in patterns for path in folder.glob(pattern)]:
        path.unlink(missing_ok=True)
        with contextlib.suppress(OSError):
            for emptied in takewhile(lambda above: above != folder, path.parents):
                emptied.rmdir()


def write_report(folder: Path, report: Report, findings: Findings, registry: Registry) -> list[Explanation]:
    """Returns the explanations in it, which the terminal shows too."""
    _withdraw_report(folder)
    _remove_cases(folder, registry)
    found = (*findings.failures.values(), *findings.differences.kept.values())
    by_name = {failure_of(saved).name: saved for saved in found}
    cases = {each.file: by_name[each.name] for each in (*report.failures, *report.differences)}
    cases |= {miss.file: findings.misses[miss.kind] for miss in report.misses}
    for file, saved in cases.items():
        write_json(folder / file, saved)
    write_json(folder / "report.json", msgspec.structs.replace(report, summary=verdict_line(report)))
    for file in [fault.file for fault in report.faults] + [miss.file for miss in report.misses]:
        _write_script(folder / script_of(file), cases[file], report)
    explained = explanations(report, registry, folder)
    write_atomically(folder / "junit.xml", junit_xml(report, explained))
    write_atomically(folder / "summary.md", summary_markdown(report, explained))
    write_atomically(folder / "report.html", report_html(report, explained, registry, cases))
    return explained


def _write_script(path: Path, saved: SavedCase, report: Report) -> None:
    # The verdict stands without a script, as on a machine that merges shards and cannot hold a workspace.
    with contextlib.suppress(*([] if os.environ.get("CONFORMANCE_TRACEBACK") else [Exception])):
        if script := script_for(saved, report.setup.target, report.capabilities or Capabilities()):
            write_atomically(path, script)
            path.chmod(0o755)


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
    is_plain = re.fullmatch(r"[a-z.-]+(/[a-z0-9-]+)?", failure.name)
    if not is_plain or failure.rule not in (*registry.rules, *KINDS):
        raise UsageError(f"{path}: it has a failure of {failure.name!r}, which is not a rule of this suite")
    saved = read_case(folder_of(path) / failure.file)
    return msgspec.structs.replace(saved, rule=failure.rule, failure=failure)


def read_miss(path: Path, kind: str, registry: Registry) -> SavedCase:
    saved = read_case(file := folder_of(path) / miss_file(kind, registry.kinds[kind]))
    if not saved.failure or saved.case.state != kind:
        raise UsageError(f"{file}: it is not the saved miss of {kind}")
    return saved

"""The step that action.yml runs. Its inputs come as INPUT_* variables, so that no shell reads them.

The step's shell hands its process over to this one, which so gets the signals of a cancelled job.
"""

import glob
import os
import sys
from pathlib import Path

import click

from conformance.certificate.results import read_result
from conformance.cli import commands, compare, main
from conformance.engine.causes import is_excused
from conformance.errors import UsageError
from conformance.report.compare import Comparison
from conformance.report.compare import compare as compared
from conformance.report.folder import CERTIFICATE, folder_for_fuzz, read_report
from conformance.report.markdown import code_block
from conformance.report.model import Report
from conformance.report.notices import notices
from conformance.report.text import printable, size_of_case
from conformance.rules.against import is_harmless
from conformance.transport.attachment import WAYS

_WAYS = tuple(option.removeprefix("--") for option in WAYS)
OPTIONS = (
    *_WAYS,
    *("baseline-command", "level", "workspaces", "profile", "seed", "min-confidence", "known-failures"),
    *("min-saving", "valid-for", "shard", "corpus", "registry", "timeout", "report", "config"),
    *("setup-command", "refresh-command", "teardown-command", "name", "build-version", "dictionary"),
)
LISTS = ("headers", "rules", "ecosystems", "artifacts", "artifact-digests", "against")
"""Each line of one is an option, named in the singular."""


def _input(name: str) -> str:
    return os.environ.get(f"INPUT_{name.upper().replace('-', '_')}", "").strip()


def _lines(name: str) -> list[str]:
    return [line.strip() for line in _input(name).splitlines() if line.strip()]


def _arguments() -> list[str]:
    options = [f"--{name}={value}" for name in OPTIONS if (value := _input(name))]
    options += [f"--{name.removesuffix('s')}={line}" for name in LISTS for line in _lines(name)]
    if _input("merge") and _input("fuzz"):
        raise UsageError("give only one of the inputs fuzz and merge")
    if _input("merge"):
        # A pattern that matches nothing is left for merge to refuse.
        folders = [name for line in _lines("merge") for name in sorted(glob.glob(line)) or [line]]
        return ["merge", *options, "--", *folders]
    return ["fuzz", f"--for={_input('fuzz')}", *options] if _input("fuzz") else ["run", *options]


def _report_folder(name: str, *arguments: str) -> Path:
    """Reads the options as the command will, with conformance.toml."""
    command = commands.get_command(click.Context(commands), name)
    assert command
    given = command.make_context(name, list(arguments)).params
    if name != "merge" and not any(given.get(way.replace("-", "_")) for way in (*_WAYS, "reference")):
        raise UsageError(
            f"nothing to judge: give one of {', '.join(_WAYS)}, as an input or in conformance.toml"
        )
    return Path(given["folder"])


def _annotate(level: str, title: str, *lines: str) -> None:
    heading, *rest = (printable(each).replace("%", "%25") for each in (title, *filter(None, lines)))
    print(f"::{level} title={heading.replace(':', '%3A').replace(',', '%2C')}::{'%0A'.join(rest)}")


def _annotate_report(report: Report) -> None:
    for failure in (*report.failures, *report.differences):
        passes = is_excused(failure, report.setup.known_failures) or is_harmless(failure.name)
        level = "warning" if passes else "error"
        _annotate(level, failure.name, failure.fact, size_of_case(failure), f"Saved as {failure.file}")
    for notice in notices(report):
        if notice.is_barring:
            _annotate("error", notice.label, notice.text, notice.detail)


def _publish_comparison(comparison: Comparison) -> None:
    compare.show(comparison)
    title = comparison.label.capitalize()
    _append("GITHUB_STEP_SUMMARY", f"\n## {title}\n\n{code_block(list(compare.lines(comparison)))}\n")
    for change in comparison.changes:
        if change.is_regression:
            _annotate("error", "REGRESSION", compare.described(change))
    for doubt in comparison.doubts:
        _annotate("error", "CANNOT TELL", doubt)


def _append(variable: str, text: str) -> None:
    with open(os.environ.get(variable, os.devnull), "a", encoding="utf-8") as file:
        file.write(text)


def _publish(folder: Path, earlier: Report | None) -> int:
    """Returns the comparison's exit code."""
    report = read_report(folder)
    comparison = compared(earlier, report) if earlier else None
    _append("GITHUB_STEP_SUMMARY", (folder / "summary.md").read_text("utf-8"))
    _annotate_report(report)
    if comparison:
        _publish_comparison(comparison)
    outputs = {
        "verdict": report.verdict,
        "certified": (folder / CERTIFICATE).is_file(),
        "saving": min((each.value for each in report.savings), default=""),
        "regression": {0: "false", 1: "true", 3: "unknown"}[comparison.exit_code] if comparison else "",
    }
    _append("GITHUB_OUTPUT", "".join(f"{name}={str(value).lower()}\n" for name, value in outputs.items()))
    return comparison.exit_code if comparison else 0


def _step() -> int:
    try:
        name, *arguments = _arguments()
        named = _report_folder(name, *arguments)
        # Before the run, which is long, and may write over it.
        earlier = read_result(Path(_input("compare"))).report if _input("compare") else None
    except (UsageError, click.ClickException) as error:
        cause = error.format_message() if isinstance(error, click.ClickException) else str(error)
        _annotate("error", "Wrong usage", cause)
        return 2
    folder, status = folder_for_fuzz(named) if name == "fuzz" else named, 0
    try:
        # With `repository` in conformance.toml, the default is a new folder each time that it is asked for.
        main([name, f"--report={named}", *arguments])
    except SystemExit as ending:
        status = int(ending.code or 0)
    # After wrong usage, whatever is in the folder is from another run.
    if status == 2 or not (folder / "summary.md").is_file():
        return status
    of_comparison = _publish(folder, earlier)
    return status or of_comparison


if __name__ == "__main__":
    sys.exit(_step())

"""`conformance audit`."""

import secrets
import sys
from pathlib import Path
from typing import Any

import click

from conformance.audit import report
from conformance.audit.auditor import audit
from conformance.audit.model import Audit
from conformance.audit.request import Request, python_for, tests_in
from conformance.cli import options
from conformance.cli.builds import with_target
from conformance.cli.configuration import Configured
from conformance.cli.target import REFERENCE
from conformance.files import make_folder
from conformance.report.terminal import say, show_json
from conformance.transport import Target
from conformance.transport.attachment import split_command
from conformance.transport.secret_places import revealed, secrets_in

_REFERENCE = (*REFERENCE, "--learn")


@click.command(cls=Configured, params=[*options.TARGET, options.JSON], from_file=options.TARGET)
@click.argument("repository", type=click.Path(exists=True, path_type=Path))
@click.option(
    "--history",
    type=click.IntRange(1, 10**6),
    metavar="N",
    help="Replay the last N commits, and break their lines.",
)
@click.option(
    "--budget",
    "seconds",
    default="10m",
    type=options.Duration(least=0.001),
    help="Start no new change after this time. [default: 10m]",
)
@click.option(
    "--changes",
    type=click.IntRange(1, 10**9),
    default=100,
    metavar="N",
    help="Try at most N faults. [default: 100]",
)
@click.option("--seed", type=int, help="The same seed makes the same changes. [default: a fresh one]")
@click.option("--only", multiple=True, metavar="PATTERN", help="Break only the files that match.")
@click.option(
    "--tests", multiple=True, metavar="PATH", help="Run only the tests in this file, folder or glob."
)
@click.option("--python", metavar="PATH", help="The project's Python. [default: its .venv, or else this one]")
@click.option(
    "--runner",
    type=click.Choice(["pytest", "jest", "vitest"]),
    help="The project's test runner. [default: the executor's]",
)
@click.option(
    "--runner-options", metavar="TEXT", help="Further options for the runner, such as \"-m 'not slow'\"."
)
@click.option("--run-all", is_flag=True, help="Run every test for each fault, not only those left out.")
@click.option(
    "--report",
    "folder",
    type=options.FOLDER,
    help="Where audit.html and audit.json go. [default with --history: conformance-report]",
)
def command(repository: Path, folder: Path | None, as_json: bool, **given: Any) -> None:
    """Break a copy of a project, one file at a time, and see whether an executor selects what fails.

    This runs the project's tests many times, against broken code. Given the JSON of an audit in place of a
    project, it shows that again.
    Exits with 0 for pass, 1 for a miss or an incomplete audit, 2 for wrong usage, and 3 for blocked.
    """
    history = given["history"]
    # Unasked, nothing is written into the project.
    if history and not folder and not Path.cwd().is_relative_to(repository.resolve()):
        folder = Path("conformance-report")
    if repository.is_dir():
        found, again = _audit(repository=repository, folder=folder, reference_command=_REFERENCE, **given)
    else:
        found, again = report.read_audit(repository), []
    if as_json:
        show_json(found)
    else:
        report.show_audit(found, again)
    if folder:
        say(f"Page: {report.write_report(found, folder)}", err=True)
    elif history:
        say("For a page with the savings of each commit, add --report FOLDER.", err=True)
    sys.exit(found.verdict != "pass")


@with_target
def _audit(target: Target, repository: Path, folder: Path | None, **given: Any) -> tuple[Audit, list[str]]:
    """Also returns the command that repeats the audit, apart from which files it breaks."""
    if folder:
        make_folder(folder)
    top, typed = repository.resolve(), given["runner_options"]
    if given["seed"] is None:
        given["seed"] = secrets.randbelow(10**9)
    settled: dict[str, Any] = {
        "python": python_for(top, given["python"]),
        "runner_options": split_command("--runner-options", revealed(typed)) if typed else (),
        "tests": tests_in(top, given["tests"]),
    }
    found = audit(Request(repository=top, **given | settled), target, report.show_progress)
    repeated = {name: given[name] for name in ("seed", "python", "runner")}
    repeated["runner-options"] = secrets_in([typed]).in_command(typed) if typed else None
    repeated |= {"history": given["history"], "changes": given["history"] and given["changes"]}
    again = ["conformance", "audit", str(repository), *target.arguments]
    again += [f"--{name}={value}" for name, value in repeated.items() if value is not None]
    return found, [*again, *(f"--tests={test}" for test in given["tests"]), *["--run-all"] * given["run_all"]]

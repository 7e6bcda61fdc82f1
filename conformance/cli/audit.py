"""`conformance audit`."""

import secrets
import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from conformance.cli import options
from conformance.transport.attachment import split_command

if TYPE_CHECKING:
    from conformance.transport import Target


@click.command()
@click.argument("repository", type=click.Path(exists=True, path_type=Path))
@partial(
    options.with_target,
    reference_command=(*options.REFERENCE, "--learn"),
    is_needed=lambda given: given["repository"].is_dir(),
)
@click.option(
    "--history",
    type=click.IntRange(1, 10**6),
    metavar="N",
    help="Replay the last N commits, and break their lines.",
)
@click.option(
    "--budget",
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
@click.option("--json", "as_json", is_flag=True, help="Print the result as one JSON object.")
def command(
    repository: Path,
    target: "Target",
    history: int | None,
    budget: float,
    changes: int,
    seed: int | None,
    only: tuple[str, ...],
    tests: tuple[str, ...],
    python: str | None,
    runner: str | None,
    runner_options: str | None,
    run_all: bool,
    folder: Path | None,
    as_json: bool,
) -> None:
    """Break a copy of a project, one file at a time, and see whether an executor selects what fails.

    This runs the project's tests many times, against broken code. Given the JSON of an audit in place of a
    project, it shows that again.
    Exits with 0 for pass, 1 for a miss or an incomplete audit, 2 for wrong usage, and 3 for blocked.
    """
    import json

    import msgspec

    from conformance.audit.auditor import audit
    from conformance.audit.request import Request, python_for, tests_in
    from conformance.cli import audit_report, audit_terminal
    from conformance.cli.reporting import make_folder
    from conformance.report.terminal import say
    from conformance.transport.secret_places import revealed, secrets_in

    top, again = repository.resolve(), None
    if history and not folder and not Path.cwd().is_relative_to(top):  # Unasked, nothing is written there.
        folder = Path("conformance-report")
    if folder:
        make_folder(folder)
    if top.is_dir():
        request = Request(
            repository=top,
            seed=secrets.randbelow(10**9) if seed is None else seed,
            seconds=budget,
            changes=changes,
            python=python_for(top, python),
            runner=runner,
            runner_options=split_command("--runner-options", revealed(runner_options))
            if runner_options
            else (),
            tests=tests_in(top, tests),
            only=only,
            history=history or 0,
            run_all=run_all,
        )
        found = audit(request, target, audit_terminal.show_progress)
        given = {"seed": request.seed, "python": python, "runner": runner}
        if runner_options:
            given["runner-options"] = secrets_in([runner_options]).in_command(runner_options)
        given |= {"history": history, "changes": history and changes}
        again = ["conformance", "audit", str(repository), *target.arguments]
        again += [f"--{name}={value}" for name, value in given.items() if value is not None]
        again += [*(f"--tests={test}" for test in tests), *["--run-all"] * run_all]
    else:
        found = audit_report.read_audit(repository)
    if as_json:
        click.echo(json.dumps(msgspec.to_builtins(found), indent=2))
    else:
        audit_terminal.show_audit(found, again)
    if folder:
        say(f"Page: {audit_report.write_report(found, folder)}", err=True)
    elif history:
        say("For a page with the savings of each commit, add --report FOLDER.", err=True)
    sys.exit(found.verdict != "pass")

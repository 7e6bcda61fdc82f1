"""`conformance audit`."""

import re
import secrets
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from conformance.cli import options
from conformance.transport.attachment import split_command

if TYPE_CHECKING:
    from conformance.transport import Target


def _parse_budget(_context: click.Context, _option: click.Parameter, text: str) -> float:
    parts = re.fullmatch(r"([0-9]{1,6}(?:\.[0-9]+)?)([smh]?)", text)
    if not parts or not float(parts[1]):
        raise click.BadParameter("it must be a time such as 90s, 10m or 2h")
    return float(parts[1]) * {"m": 60, "h": 3600}.get(parts[2], 1)


@click.command()
@click.argument("repository", type=options.EXISTING_FOLDER)
@options.with_target
@click.option(
    "--budget",
    default="10m",
    callback=_parse_budget,
    metavar="TIME",
    help="Start no change after this. [10m]",
)
@click.option(
    "--changes", type=click.IntRange(1, 10**9), default=100, metavar="N", help="Try at most N. [100]"
)
@click.option("--seed", type=int, help="The same seed makes the same changes. [default: a fresh one]")
@click.option("--only", multiple=True, metavar="PATTERN", help="Break only the files that match.")
@click.option("--tests", multiple=True, metavar="PATH", help="Run only these: a file, a folder or a glob.")
@click.option("--python", metavar="PATH", help="The project's Python. [default: its .venv, or else this one]")
@click.option("--runner", type=click.Choice(["pytest", "jest", "vitest"]), help="[default: the executor's]")
@click.option(
    "--runner-options", metavar="TEXT", help="Further options for the runner, such as \"-m 'not slow'\"."
)
@click.option("--json", "as_json", is_flag=True, help="Print the result as one JSON object.")
def command(
    repository: Path,
    target: "Target",
    budget: float,
    changes: int,
    seed: int | None,
    only: tuple[str, ...],
    tests: tuple[str, ...],
    python: str | None,
    runner: str | None,
    runner_options: str | None,
    as_json: bool,
) -> None:
    """Break a copy of a project, one file at a time, and see whether an executor selects what fails.

    This runs the project's tests many times, against broken code.
    Exits with 0 for pass, 1 for a miss or an incomplete audit, 2 for wrong usage, and 3 for blocked.
    """
    import json

    import msgspec

    from conformance.audit.auditor import audit
    from conformance.audit.request import Request, python_for, tests_in
    from conformance.cli.audit_terminal import show_audit, show_progress

    top = repository.resolve()
    request = Request(
        repository=top,
        seed=secrets.randbelow(10**9) if seed is None else seed,
        seconds=budget,
        changes=changes,
        python=python_for(top, python),
        runner=runner,
        runner_options=split_command("--runner-options", runner_options) if runner_options else (),
        tests=tests_in(top, tests),
        only=only,
    )
    found = audit(request, target, show_progress)
    if as_json:
        click.echo(json.dumps(msgspec.to_builtins(found), indent=2))
    else:
        given = [
            ("seed", request.seed),
            ("python", python),
            ("runner", runner),
            ("runner-options", runner_options),
        ]
        given += [("tests", test) for test in tests]
        repeated = [f"--{name}={value}" for name, value in given if value is not None]
        show_audit(found, ["conformance", "audit", str(repository), *target.arguments, *repeated])
    sys.exit(found.verdict != "pass")

"""`conformance replay`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from conformance.cli import options

if TYPE_CHECKING:
    from conformance.transport import Target


@click.command()
@click.argument("path", metavar="CASE.json", type=options.FILE)
@options.with_target
@click.option("--keep", type=options.FOLDER, help="Leave a copy of the workspace in this folder.")
def command(path: Path, target: "Target", keep: Path | None) -> None:
    """Play a saved case again. This runs the case's tests, so replay only what you would run.

    Exits with 1 if a rule breaks.
    """
    from conformance.cli.reporting import make_folder
    from conformance.engine.diagnosis import failure_of, root_cause_rank
    from conformance.engine.saved import read_case, save
    from conformance.engine.session import open_session
    from conformance.registry import load
    from conformance.report.terminal import say, show_failure
    from conformance.report.text import counted

    saved, rules = read_case(path), load().rules
    if keep:
        make_folder(keep)
    with open_session(target) as session:
        result = session.replay(saved.case, saved.before, keep=keep)
    failures = [failure_of(save(result, rule)) for rule in result.judgement.findings]
    for failure in sorted(failures, key=lambda each: (each.rule != saved.rule, root_cause_rank(each))):
        show_failure(failure, rules[failure.rule], replay=None)
    for gap in sorted(result.history.not_covered):
        say(f"Not covered: {gap}")
    if result.kept:
        say(f"The workspace is in {result.kept}")
    if failures:
        sys.exit(1)
    calls = len(result.history.calls)
    if calls:
        say(f"No rule broke in {counted(calls, 'call')}.", label="PASS", colour="green")
    else:
        say(
            "The case has no call that this implementation can be asked.", label="NOT PLAYED", colour="yellow"
        )

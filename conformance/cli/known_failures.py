"""`conformance known-failures`."""

from pathlib import Path

import click

from conformance.cli import options
from conformance.errors import UsageError
from conformance.files import write_json
from conformance.registry import load
from conformance.report.folder import read_report
from conformance.report.known_failures import KnownFailures, read_known_failures, updated
from conformance.report.terminal import say


@click.command()
@click.argument("source", metavar="REPORT", type=options.PATH)
@click.option(
    "--output",
    "-o",
    type=options.FILE,
    default="known-failures.json",
    show_default=True,
    help="The file to write.",
)
@click.option(
    "--narrow", is_flag=True, help="Replace each entry for a whole rule with the checks that broke."
)
def command(source: Path, output: Path, narrow: bool) -> None:
    """Write a report's failures to a file for `run --known-failures`.

    An existing file keeps its entries and their reasons, except those that the report found stale.
    """
    registry, report = load(), read_report(source)
    if report.blocked:
        raise UsageError(f"{source}: that run was blocked, so it does not show what fails")
    before = read_known_failures(output, registry) if output.exists() else {}
    after = updated(before, report, source, registry, narrow=narrow)
    write_json(output, KnownFailures(2, tuple(after.values())))
    for rule in before | after:
        if before.get(rule) != after.get(rule):
            say(rule, label="REMOVED" if rule not in after else "RENEWED" if rule in before else "ADDED")
    for failure in report.failures:
        if failure.ending:
            say(f"{failure.name}: a call without an answer cannot be excused.", label="LEFT OUT")
    say(f"{output} has {len(after)} {'entry' if len(after) == 1 else 'entries'}.")

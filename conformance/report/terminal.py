"""The report as it is printed."""

import json
import re

import click
import msgspec

from conformance.registry.model import Registry
from conformance.report import metrics, text
from conformance.report.explanation import Explanation
from conformance.report.model import Report
from conformance.report.notices import notices

COLOURS = {"pass": "green", "fail": "red", "incomplete": "yellow"}
# How GitHub Actions, Azure Pipelines and TeamCity find commands in a log.
_LOG_COMMAND = re.compile(r"^ *:(?=:)|#(?=#\w*\[)")


def say(line: str = "", *, label: str = "", colour: str | None = None, err: bool = False) -> None:
    """All output goes through here, so nothing that an implementation wrote can drive a terminal."""
    lead = click.style(label, fg=colour, bold=True) + " " if label else ""
    click.echo(lead + _LOG_COMMAND.sub(r"\g<0>\\", text.printable(line)), err=err)


def show_json(value: object) -> None:
    click.echo(json.dumps(msgspec.to_builtins(value), indent=2))


def show_explanation(explained: Explanation) -> None:
    colour = "red" if explained.label == "FAILED" else "yellow"
    say(f"{explained.failure.name}   {explained.description}", label=explained.label, colour=colour)
    for line in explained.lines():
        say(f"  {line}")
    say()


def show_report(report: Report, explained: list[Explanation], registry: Registry) -> None:
    for each in explained:
        show_explanation(each)
    for notice in notices(report):
        say(notice.text, label=notice.label, colour="red" if notice.is_barring else "yellow")
        if notice.detail:
            say(f"  {notice.detail}")
    if report.blocked:
        return
    for line in metrics.latencies(report.tally, registry):
        say(line)
    if forms := text.core_forms(report):
        say(f"The planner is held to these forms of core_paths: {forms}")
    say(text.headline(report), label=text.label(report), colour=COLOURS[text.tone(report)])

"""`conformance compare`."""

import sys
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

import click

from conformance.certificate.results import read_result
from conformance.cli import options
from conformance.report.compare import Change, Comparison, compare
from conformance.report.terminal import say, show_json

_CAUSES = {
    (True, True): "Both the implementation and the suite changed, so a difference may come from either.",
    (True, False): "The implementation changed, and the suite did not.",
    (False, True): "The suite changed, and the implementation's handshake did not.",
    (False, False): "The suite and the implementation's handshake are the same.",
}


@click.command(params=[options.JSON])
@click.argument("old", type=options.PATH)
@click.argument("new", type=options.PATH)
def command(old: Path, new: Path, as_json: bool) -> None:
    """Show what changed between two reports or certificates. A report may be named by its folder.

    Exits with 1 on a regression, and with 3 if the two runs cannot rule one out.
    """
    comparison = compare(read_result(old).report, read_result(new).report)
    if as_json:
        show_json(comparison)
    else:
        show(comparison)
    sys.exit(comparison.exit_code)


def show(comparison: Comparison) -> None:
    for line in lines(comparison):
        say(line)
    cause = _CAUSES[comparison.implementation_changed, comparison.suite_changed]
    say(cause, label=comparison.label, colour={0: "green", 1: "red", 3: "yellow"}[comparison.exit_code])


def lines(comparison: Comparison) -> Iterator[str]:
    for section, changes in groupby(comparison.changes, lambda change: change.section):
        yield section.capitalize()
        yield from (f"  {each.change:<8}{described(each)}" for each in changes)
    yield from comparison.doubts


def described(change: Change) -> str:
    values = " → ".join(_shown(value) for value in (change.old, change.new) if value is not None)
    remark = ": ".join(filter(None, ("regression" * change.is_regression, change.note)))
    return f"{change.name}: {values}{remark and f'  ({remark})'}"


def _shown(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.10g}"
    return f"[{', '.join(map(str, value))}]" if isinstance(value, list | tuple) else str(value)

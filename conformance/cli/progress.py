"""Progress on standard error: one line that is rewritten on a terminal, and a line now and then elsewhere."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

import click

from conformance.engine.run import Progress

_SECONDS_BETWEEN_LINES = 15
_CLEAR_LINE = "\x1b[K"


@contextmanager
def shown_progress() -> Iterator[Progress]:
    is_terminal, last = sys.stderr.isatty(), time.monotonic()

    def show(phase: str, done: int, total: int, broken: int) -> None:
        nonlocal last
        line = f"{phase}: {done:,}{f' of {total:,}' if total else ''} cases, {broken} broken"
        if is_terminal:
            click.echo(f"{_CLEAR_LINE}{line}\r", err=True, nl=False)
        elif time.monotonic() - last >= _SECONDS_BETWEEN_LINES:
            last = time.monotonic()
            click.echo(line, err=True)

    try:
        yield show
    finally:
        click.echo(_CLEAR_LINE * is_terminal, err=True, nl=False)

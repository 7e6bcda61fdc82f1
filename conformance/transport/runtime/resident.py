"""A server that serves only the folder that it starts in, as most index servers for coding agents do."""

import contextlib
import os
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import jmespath

from conformance.transport import Connection, Death, Reply, Target
from conformance.transport.one_shot import anchored, variables_at
from conformance.transport.runtime import Job, Line
from conformance.transport.runtime.calls import OwnCall, roots


def is_resident(server: Target, calls: Iterable[OwnCall]) -> bool:
    """No call says which workspace is meant, so the server can only know by being started there."""
    return server.abilities.starts_process and not any("workspace" in names_in(call) for call in calls)


def names_in(call: OwnCall) -> set[str]:
    return {name for text in call.expressions() for name in roots(jmespath.compile(text).parsed)}


def started_in(top: Path, server: Any, environment: dict[str, str]) -> Connection:
    """`server` is a target with a command. Its paths mean what they meant where it was typed."""
    there = replace(server, argv=anchored(server.argv, server.cwd, with_folders=False), cwd=str(top))
    connection: Connection = there.connect(variables_at(top, server.argv, server.cwd, environment))
    return connection


class Residents:
    """The calls to one such server at a time, which lives as long as its workspace's folder."""

    def __init__(self, start: Callable[[Path], Line]) -> None:
        self._start, self._held = start, contextlib.ExitStack()
        self._line: Line | None = None
        self._folder = os.stat(os.devnull)

    def execute(self, job: Job) -> Reply | Death:
        if not (self._line and os.path.samestat(self._folder, job.top.stat())):
            self.close()
            # While the folder is held open, no other that takes its place can get its number.
            self._held.callback(os.close, os.open(job.top, os.O_RDONLY))
            self._folder, self._line = job.top.stat(), self._start(job.top)
            self._held.callback(self._line.close)
        return self._line.execute(job)

    def forget(self, top: Path) -> Reply | Death | None:
        try:
            return self._line.forget(top) if self._line else None
        finally:
            self.close()

    def stderr_tail(self) -> str:
        return self._line.stderr_tail() if self._line else ""

    def close(self) -> None:
        self._line = None
        self._held.close()

"""A runtime that is a command. It starts at the workspace's top for each plan, and prints its outcome."""

import codecs
import contextlib
import os
import re
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from conformance.errors import UsageError
from conformance.printing import plain
from conformance.transport import Death, Reply, processes, runtime, scripts
from conformance.transport.attachment import Attachment
from conformance.transport.decoding import Misframed, decode
from conformance.transport.one_shot import TRACEBACK, Launch, anchored, handshake_of, output_of
from conformance.transport.runtime import Job, RuntimeTarget

PLAN, CHANGED = "{plan}", "{changed}"
_LAST_OPENINGS = 20


def attach(given: Attachment) -> RuntimeTarget:
    runs = given.option == "--execute-command"
    # For a tool that chooses, a folder such as tests/ is the workspace's own.
    argv = anchored(given.argv(), given.cwd, with_folders=runs)
    if any(CHANGED in word and word != CHANGED for word in argv):
        raise UsageError(
            f"{given.option}: {CHANGED} must be a word by itself, since it gives one for each path"
        )
    takes_plan = runs or bool(given.planner) or PLAN in given.value
    return runtime.attach(
        given, Command(argv, Launch(given.cwd, given.timeout, may_flood=False), runs, takes_plan)
    )


@dataclass(frozen=True)
class Command:
    argv: tuple[str, ...]
    launch: Launch
    runs_tests: bool
    takes_plan: bool
    starts_process = has_exit_code = True

    def lines(self) -> tuple[str, ...]:
        return ()

    def identity(self, environment: dict[str, str]) -> dict[str, Any]:
        return handshake_of(self.argv)

    def request(self) -> tuple[str, ...]:
        return self.argv

    def hands_over(self, plan: Any) -> bool:
        return self.takes_plan

    def open(self, environment: dict[str, str]) -> "_Starts":
        return _Starts(self, environment)


def filled(argv: tuple[str, ...], plan_file: str, changed: tuple[str, ...]) -> list[str]:
    """No path may pass for an option."""
    paths = [f"./{path}" if path.startswith("-") else path for path in changed]
    return [part for word in argv for part in (paths if word == CHANGED else [word.replace(PLAN, plan_file)])]


class _Starts:
    def __init__(self, command: Command, environment: dict[str, str]) -> None:
        self._command, self._environment, self._log = command, environment, b""

    def execute(self, job: Job) -> Reply | Death:
        argv, launch = self._command.argv, self._command.launch
        with tempfile.TemporaryDirectory(dir=self._environment[processes.MARK]) as folder:
            plan = Path(folder, "plan.json")
            plan.write_bytes(job.plan.encode())
            reading = replace(launch, input_file=os.devnull if PLAN in " ".join(argv) else str(plan))
            finished = reading(filled(argv, str(plan), job.changed), job.top, self._environment)
        self._log, code = finished.stderr, finished.code
        advice = "" if finished.stdout else scripts.advice(argv, launch.cwd)
        ending = f"the command {launch.ending(finished)}{advice}.{output_of(finished)}"
        if code is None or finished.is_too_long:
            return Death(ending, is_hang=code is None)
        document = _document(finished.stdout.removeprefix(codecs.BOM_UTF8))
        is_crash = code < 0 or bool(code and TRACEBACK.search(finished.stderr))
        return Reply(document, ending if code else None, is_crash)

    def forget(self, top: Path) -> None:
        """Nothing outlives a call."""

    def stderr_tail(self) -> str:
        return self._log.decode(errors="replace")

    def close(self) -> None:
        pass


def _document(output: bytes) -> Any:
    """The JSON that the output ends with, since the tests may print before it. Otherwise the text."""
    openings = [found.start() for found in re.finditer(rb"^[{\[]", output, re.MULTILINE)]
    for start in (0, *reversed(openings[-_LAST_OPENINGS:])):
        with contextlib.suppress(Misframed):
            return decode(output[start:])
    return plain(output)

"""Running the copy's tests without the executor, to learn what is true."""

import json
import os
import subprocess
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from conformance import limits
from conformance.audit.copy import Copy
from conformance.model.paths import is_within
from conformance.transport import processes

HOOKS = Path(__file__).with_name("hooks")


class Test(NamedTuple):
    file: str
    name: str

    def __str__(self) -> str:
        return f"{self.file}::{self.name}"


@dataclass
class Run:
    passed: set[Test] = field(default_factory=set)
    failed: set[Test] = field(default_factory=set)
    unloadable: set[str] = field(default_factory=set)
    """Files and folders that failed as a whole."""
    ending: Literal["finished", "stopped", "hung"] = "stopped"
    started: set[Test] = field(default_factory=set)
    """A test with no name stands for its whole file."""
    collected: set[Test] = field(default_factory=set)
    durations: dict[Test, float] = field(default_factory=dict)
    """In the order in which the tests ran."""
    seconds: float = 0.0

    def failures_among(self, tests: set[Test]) -> set[Test]:
        places = self.unloadable | {test.file for test in self.failed if not test.name}
        return {
            test
            for test in tests
            if test in self.failed or any(is_within(test.file, place) for place in places)
        }


class Runner(ABC):
    name: str

    def __init__(self, copy: Copy, folder: Path, environment: dict[str, str], options: Sequence[str]) -> None:
        """`folder` is for the runner's own files, and `options` are the user's."""
        self._copy, self._folder, self._options = copy, folder, options
        self._environment = environment | {"PWD": str(copy.top)}
        self._results, self._log = folder / "results", folder / "log"
        copy.on_change = self.forget

    @abstractmethod
    def run(self, tests: Sequence[str], seconds: float) -> Run:
        """Runs these files or folders or, given none, the whole suite."""

    @abstractmethod
    def used_files(self, tests: Sequence[str], passing: set[Test], seconds: float) -> set[str]:
        """After the first run: the files that the tests seem to use. Refuses if they are not the copy's."""

    @abstractmethod
    def watch(self, argv: Sequence[str], seconds: float) -> tuple[int | None, Run]:
        """The exit code of a command of the user's, and what the hooks saw it run."""

    def variables(self) -> dict[str, str]:
        """What the executor needs, for the tests that it starts to use the copy too."""
        return {}

    def forget(self, path: str) -> None:  # noqa: B027
        """Called whenever this file changes."""

    def log_tail(self) -> str:
        with self._log.open("rb") as log:
            log.seek(max(0, self._log.stat().st_size - limits.STDERR_TAIL_BYTES))
            lines = [line.strip(" =!_") for line in log.read().decode(errors="replace").splitlines()]
        return " | ".join([line[:200] for line in lines if line][-3:])

    def _start(self, argv: Sequence[str], seconds: float, **variables: str) -> int | None:
        """The exit code, or None if time ran out. Nothing that it started is left."""
        self._results.unlink(missing_ok=True)
        mark = str(self._folder / "tests")
        environment = self._environment | variables | {processes.MARK: mark}
        with self._log.open("wb") as log:
            streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            process = processes.start(argv, str(self._copy.top), environment, **streams)
        try:
            return process.wait(seconds)
        except subprocess.TimeoutExpired:
            return None
        finally:
            processes.stop(process, patience=0)
            processes.kill_marked(mark)

    def _read_events(self) -> Run:
        """What a hook wrote down. The run is finished if every runner that began came to its end."""
        run, running, sessions = Run(), set(), Counter[str]()
        # A line that was cut short has no line break, and is dropped.
        for line in self._results.read_text().split("\n")[:-1] if self._results.exists() else ():
            event, file, name, *seconds = json.loads(line)
            test = Test(self._relative(file or "."), name)
            match event:
                case "collected":
                    run.collected.add(test)
                case "started":
                    running.add(test)
                case "ended":
                    running.discard(test)
                    run.started.add(test)
                    run.durations[test] = sum(seconds)
                case "passed":
                    run.passed.add(test)
                case "failed":
                    run.failed.add(test)
                case "unloadable":
                    run.unloadable.add(test.file)
                case _:
                    sessions[event] += 1
        run.failed |= running
        run.passed -= run.failed
        run.started |= run.passed | run.failed
        if sessions["over"] and sessions["over"] + sessions["listed"] >= sessions["began"]:
            run.ending = "finished"
        return run

    def _relative(self, file: str) -> str:
        return os.path.relpath(file, self._copy.top)

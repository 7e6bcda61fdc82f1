"""A command that verifies a change, judged by what the audit's hooks see it run."""

import os
import shutil
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from conformance.audit.copy import Copy
from conformance.audit.executor import Choice
from conformance.audit.runner import Runner
from conformance.audit.truth import Truth
from conformance.engine.harness import Harness
from conformance.errors import Blocked
from conformance.transport.hooks import SETUP, Registration
from conformance.transport.processes import describe_exit
from conformance.transport.verifier import VerifierTarget
from conformance.workspace.scratch import make_scratch, remove

# Recording what tests do slows them down.
_SLOWER_THAN_PLAIN = 3


class VerifyCommand:
    def __init__(
        self, target: VerifierTarget, harness: Harness, copy: Copy, runner: Runner, truth: Truth
    ) -> None:
        self._timeout, self._copy, self._runner, self._truth = target.launch.timeout, copy, runner, truth
        self._verify, self._baseline = _in_copy(target.argv, copy), _in_copy(target.baseline, copy)
        self._registration = Registration(harness.hooks, harness.folder, copy.top)
        self.needs_baseline = bool(self._baseline or SETUP in harness.hooks.commands)
        self._saved, self._state = make_scratch(harness.folder), self._stamps()

    def learn(self, _plan: dict[str, Any]) -> None:
        """Saves what the setup hook and the baseline leave in the copy."""
        self._rewind()
        self._registration.update()
        if self._baseline:
            self._run_baseline()
        before, self._state = self._state, self._stamps()
        learnt = [path for path, stamp in self._state.items() if before.get(path) != stamp]
        for path in learnt:
            _copy_file(self._copy.top / path, self._saved / path)
        self._copy.keep(learnt)

    def _run_baseline(self) -> None:
        code, run = self._runner.watch(self._baseline, self._seconds())
        if code is None or (code and not run.started and run.ending != "finished"):
            ending = "did not end (see --timeout)" if code is None else describe_exit(code)
            raise Blocked(f"--baseline-command {ending}: {self._runner.log_tail()}")

    def choose(self, _plan: dict[str, Any]) -> Choice:
        self._rewind()
        self._registration.update()
        began = time.monotonic()
        code, run = self._runner.watch(self._verify, self._seconds())
        seconds = time.monotonic() - began
        if code is None or (code and run.ending != "finished"):
            # It vouched for nothing, and what it would have run is unknown.
            ending = "did not end" if code is None else describe_exit(code)
            return Choice("stopped", cause=f"it {ending} before its tests were over", seconds=seconds)
        # A run that fails may stop at its first failure. One that passes answers only for what it ran.
        chosen = run.started | run.collected if code else run.started
        files = sorted({test.file for test in chosen} | run.unloadable)
        strategy = "impact_scoped" if files else "none"
        return Choice(strategy, files, seconds=seconds, seen=run, chosen=chosen, claims_pass=not code)

    def _seconds(self) -> float:
        return max(self._timeout, _SLOWER_THAN_PLAIN * self._truth.time_limit)

    def _stamps(self) -> dict[str, tuple[int, int]]:
        statuses = {path: os.lstat(self._copy.top / path) for path in self._copy.untracked()}
        return {path: (status.st_mtime_ns, status.st_size) for path, status in statuses.items()}

    def _rewind(self) -> None:
        """Each change meets what the baseline left, and nothing that the command learnt from another."""
        now = self._stamps()
        for path in now.keys() - self._state.keys() - self._truth.applied.keys():
            remove(self._copy.top / path)
        for path, stamp in self._state.items():
            if now.get(path) != stamp and (self._saved / path).is_file():
                _copy_file(self._saved / path, self._copy.top / path)


def _copy_file(source: Path, target: Path) -> None:
    # In an earlier commit, a folder on the way may be a link.
    if source.is_file() and not source.is_symlink() and os.path.realpath(target.parent) == str(target.parent):
        remove(target)
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(source, target)


def _in_copy(argv: Sequence[str], copy: Copy) -> list[str]:
    """With each full path of a file of the project's turned to the copy's."""

    def moved(word: str) -> str:
        flag, equals, text = word.partition("=") if word.startswith("-") else ("", "", word)
        # Not the file's own link, which may be what makes it an environment's Python.
        path = Path(text).parent.resolve() / Path(text).name
        twin = path.is_relative_to(copy.original) and copy.top / path.relative_to(copy.original)
        return f"{flag}{equals}{twin}" if os.path.isabs(text) and twin and os.path.exists(twin) else word

    return list(map(moved, argv))

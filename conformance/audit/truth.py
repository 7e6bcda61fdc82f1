"""Which tests a change really breaks, leaving out those that fail or waver without it."""

import time
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from conformance import limits
from conformance.audit.copy import Copy, Edits
from conformance.audit.runner import Run, Runner, Test
from conformance.errors import Blocked

# A test that fails every other time by chance gets through the first runs and these once in 256 audits.
_CONFIRMATIONS = 3
_FILES_RUN_ALONE = 5


class Change(NamedTuple):
    edits: Edits
    commit_edits: Edits
    """For a fault in a commit, the part of the edits that is the commit itself, and not in question."""

    def surviving(self, tests: set[Test]) -> set[Test]:
        """The tests of a deleted file are gone, not failing."""
        return {test for test in tests if self.edits.get(test.file, True) is not None}


class Truth:
    def __init__(self, copy: Copy, runner: Runner, tests: Sequence[str]) -> None:
        """`tests` are the files and folders that stand for the whole suite, if the user named any."""
        self._copy, self._runner, self._tests = copy, runner, tests
        self.passing: set[Test] = set()
        self.flaky: set[Test] = set()
        self.failing: set[str] = set()
        self.full_run = Run()
        """The last that `passing` was taken from."""
        self.time_limit = 0.0
        self.applied: Edits = {}

    def learn(self, seconds: float) -> set[str]:
        """Runs the unchanged suite twice, each time within `seconds`. Returns the files that it uses."""
        first = self._unchanged_run(seconds)
        used = self._runner.used_files(self._tests, first.passed, self.time_limit)
        self.full_run = second = self._unchanged_run(seconds)
        self.passing, self.flaky = first.passed & second.passed, first.passed ^ second.passed
        failed = (first.failed | second.failed) - self.flaky
        self.failing = {*map(str, failed), *first.unloadable, *second.unloadable}
        if not self.passing:
            raise Blocked("no test passes twice in a row in the copy")
        return used

    def _unchanged_run(self, seconds: float) -> Run:
        run = self._run({}, self._tests, seconds)
        self.time_limit = max(
            self.time_limit, limits.AUDIT_HANG_FACTOR * run.seconds + limits.AUDIT_HANG_SECONDS
        )
        if run.ending == "hung":
            raise Blocked(
                f"the unchanged tests take over {seconds:g} s: raise --budget, or pick some with --tests"
            )
        if run.ending == "stopped" or not run.passed:
            fault = "no test passes" if run.ending == "finished" else f"{self._runner.name} stops early"
            raise Blocked(f"{fault} in the unchanged copy ({self._runner.log_tail()})")
        return run

    def learn_commit(self, edits: Edits) -> set[Test]:
        """Takes what passes from a full run of a commit. Returns those of its parent's that it may break."""
        self.full_run = run = self._run(edits, self._tests)
        self.passing = run.passed - self.flaky
        places = sorted({test.file for test in run.failed} | run.unloadable)
        if run.ending == "finished" and not places:
            return set()
        return self._run({}, places if run.ending == "finished" else self._tests).passed - self.flaky

    @contextmanager
    def applying(self, edits: Edits) -> Iterator[None]:
        added = [path for path in edits if not (self._copy.top / path).exists()]
        self.applied = edits
        self._copy.apply(edits)
        yield
        self._copy.apply(dict.fromkeys(added))  # Git would leave one that it ignores.
        self._copy.restore()
        for path in edits:
            self._runner.forget(path)
        self.applied = {}

    def run(self, change: Change, tests: set[Test] | None) -> Run:
        """Runs the files of these tests or, given None, everything."""
        if tests is not None and not tests:
            return Run(ending="finished")
        return self._run(change.edits, self._tests if tests is None else self._files_of(tests))

    def _files_of(self, tests: Collection[Test]) -> list[str]:
        """In the order of a full run."""
        files = {test.file for test in tests}
        in_order = [test.file for test in self.full_run.durations if test.file in files]
        return list(dict.fromkeys([*in_order, *sorted(files)]))

    def _run(self, edits: Edits, tests: Sequence[str], seconds: float | None = None) -> Run:
        with self.applying(edits):
            # A deleted file cannot be named. If it was the only one, naming none would run everything.
            if tests and not (tests := [test for test in tests if (self._copy.top / test).exists()]):
                return Run(ending="finished")
            began = time.monotonic()
            run = self._runner.run(tests, seconds or self.time_limit)
            run.seconds = time.monotonic() - began
            return run

    def missed(self, change: Change, run: Run, left_out: set[Test]) -> set[Test]:
        """Those of `left_out` that the change breaks, going from a run of it."""
        suspects = run.failures_among(left_out)
        missed = self.confirmed(change, suspects)
        # Some tests fail, or pass, only after the others have run.
        missed |= self._confirmed(change, suspects - missed, self._tests)
        self.flaky |= suspects - missed
        self.passing -= self.flaky
        if run.ending != "finished":
            unreached = left_out - run.passed - suspects
            for file in self._files_of(unreached)[:_FILES_RUN_ALONE]:
                missed |= self.confirmed(change, {test for test in unreached if test.file == file})
        return missed

    def confirmed(self, change: Change, suspects: set[Test]) -> set[Test]:
        return self._confirmed(change, suspects, self._files_of(suspects))

    def _confirmed(self, change: Change, suspects: set[Test], tests: Sequence[str]) -> set[Test]:
        """Those that fail with the change and pass without it, time after time."""
        is_one_file = {test.file for test in suspects} == set(tests) and len(tests) == 1
        for _ in range(_CONFIRMATIONS):
            if suspects:
                run = self._run(change.edits, tests)
                never_ran = suspects - run.passed if is_one_file and run.ending != "finished" else set()
                suspects = run.failures_among(suspects) | never_ran
            if suspects:
                suspects = suspects & self._run(change.commit_edits, tests).passed
        return suspects

    def share_of_time(self, tests: Iterable[Test]) -> float:
        taken = sum(self.full_run.durations.get(test, 0) for test in tests)
        # Tests that run side by side take longer in sum than their run does.
        return taken / max(self.full_run.seconds, sum(self.full_run.durations.values()), 0.001)

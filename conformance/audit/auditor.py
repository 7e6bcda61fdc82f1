"""A whole audit: copy the project, learn what passes, then try one change at a time."""

import math
import tempfile
import time
from collections.abc import Callable, Iterable
from itertools import islice
from pathlib import Path

from conformance.audit import plans
from conformance.audit.command import VerifyCommand
from conformance.audit.copy import Copy, Edits, File
from conformance.audit.executor import Choice, Executor
from conformance.audit.history import Commit, History, faults_in, last_commits
from conformance.audit.model import Audit, Trial
from conformance.audit.mutations import JAVASCRIPT, Mutation
from conformance.audit.node_runner import Node
from conformance.audit.pytest_runner import Pytest
from conformance.audit.request import Request, runner_for
from conformance.audit.runner import Run, Test
from conformance.audit.sampling import Sample, weight_of
from conformance.audit.truth import Change, Truth
from conformance.engine.harness import Harness, Scratch
from conformance.errors import UsageError
from conformance.model.capabilities import Capabilities
from conformance.model.paths import matches
from conformance.model.world import World
from conformance.rules.rule import show
from conformance.transport import Target
from conformance.transport.build import Build
from conformance.transport.verifier import VerifierTarget
from conformance.workspace.scratch import make_scratch

Listener = Callable[[str | Trial], None]
"""Told of each stage, and of each change when it has been judged."""


def audit(request: Request, target: Target, tell: Listener) -> Audit:
    found, began = Audit(seed=request.seed), time.monotonic()
    commits = last_commits(request.repository, request.history) if request.history else []
    # On disk, since a real project may not fit in memory as a generated one does.
    scratch = Scratch.make(target, Path(tempfile.gettempdir()))
    harness = Harness(scratch)
    try:
        auditor = _Auditor(request, harness, found, began + request.seconds, tell)
        if commits:
            auditor.replay(commits)
        else:
            auditor.break_files()
    except KeyboardInterrupt:
        found.is_interrupted = True
    finally:
        harness.stop_processes()
        scratch.clear()
    found.conclude(time.monotonic() - began)
    return found


class _Auditor:
    def __init__(self, request: Request, harness: Harness, found: Audit, deadline: float, tell: Listener):
        self._request, self._found, self._deadline, self._tell = request, found, deadline, tell
        capabilities = _shake_hands(request, harness, found)

        tell("Copying the project")
        workspace = harness.new_workspace()
        self._copy = copy = Copy(request.repository, workspace.top)
        copy.make(without=["node_modules"] if found.runner == "pytest" else [])
        self._own_policy = plans.read_policy(copy)
        found.policy = "project" if self._own_policy["enabled"] else "audit"
        self._files = list(filter(self._may_break, copy.files()))
        if not self._files:
            raise UsageError(
                "no file of the project matches --only" if request.only else "the project is empty"
            )

        tell("Running the unchanged tests twice")
        shared = (copy, make_scratch(harness.folder), harness.environment(World()), request.runner_options)
        runner = Pytest(*shared, request.python) if found.runner == "pytest" else Node(*shared, found.runner)
        self._truth = truth = Truth(copy, runner, request.tests)
        self._used, self._test_files = truth.learn(request.seconds), {test.file for test in truth.passing}
        self._tests_today, found.full_run_seconds = set(truth.passing), round(truth.full_run.seconds, 2)
        self._count_tests()
        self._policy = plans.commit_policy(copy, self._own_policy, self._test_files)
        self._executor: Executor | VerifyCommand
        if isinstance(target := Build.of(harness.target).target, VerifierTarget):
            self._executor = VerifyCommand(target, harness, copy, runner, truth)
        else:
            self._executor = Executor(harness, workspace.top, runner.variables(), capabilities.needs_baseline)

    def break_files(self) -> None:
        if self._executor.needs_baseline:
            self._tell("Giving the executor its baseline run")
        self._give_baseline()
        sample = Sample(self._copy.top, self._files, self._used, self._test_files, self._request.seed)
        self._found.possible_changes, most = len(sample), min(self._request.changes, len(sample))
        self._tell(f"Trying up to {most:,} changes against {self._found.tests:,} passing tests")
        self._try_faults(islice(sample, most), {}, None)

    def replay(self, commits: list[Commit]) -> None:
        history, faults_left = History(self._copy), self._request.changes
        self._tell(f"Replaying up to {len(commits):,} commits, newest first")
        for number, commit in enumerate(commits):
            if time.monotonic() > self._deadline:
                break
            edits = history.go_before(commit)
            if edits and self._try_commit(commit, edits):
                weights = {path: self._weight(path) for path in edits if self._may_break(path)}
                faults = list(faults_in(self._copy.top, edits, weights, f"{self._request.seed}/{commit.id}"))
                self._found.possible_changes += len(faults)
                faults = faults[: math.ceil(faults_left / (len(commits) - number))]
                faults_left -= len(faults)
                self._try_faults(faults, edits, commit.id)

    def _may_break(self, path: str) -> bool:
        return not self._request.only or matches(self._request.only, path)

    def _weight(self, path: str) -> float:
        """A fault in a changelog would only make the miss rate look better than it is."""
        may_matter = path in self._used or path.endswith((".py", *JAVASCRIPT))
        return weight_of(path, self._used, self._test_files) if may_matter else 0

    def _give_baseline(self) -> None:
        if self._executor.needs_baseline:
            self._executor.learn(plans.baseline_plan(self._copy.tree(), self._policy))
            self._copy.restore()

    def _choose(self, edits: Edits) -> Choice:
        with self._truth.applying(edits):
            return self._executor.choose(plans.plan_for(self._copy, self._copy.tree(), self._policy, *edits))

    def _try_commit(self, commit: Commit, edits: Edits) -> bool:
        """Whether it left tests out, so that a fault in the commit could be missed."""
        truth, change = self._truth, Change(edits, {})
        self._give_baseline()
        choice = self._choose(edits)
        self._found.possible_changes += 1
        at_risk = change.surviving(truth.learn_commit(edits)) if choice.narrows else set()
        run = truth.full_run if choice.narrows else None
        as_made = Mutation("", "commit", commit.subject, None)
        trial = self._judge(change, choice, run, at_risk, as_made, commit.id)
        is_runnable = not run or (run.ending == "finished" and bool(run.passed))
        if is_runnable or trial.missed or trial.problem:
            self._add(trial)
        else:
            self._found.skipped_commits.append(commit.id)
            self._tell(f"  {commit.id[:9]}: skipped, as its tests do not run here")
        return is_runnable and trial.tests_saved > 0

    def _try_faults(self, faults: Iterable[Mutation], commit_edits: Edits, commit: str | None) -> None:
        for fault in faults:
            if time.monotonic() > self._deadline:
                break
            mode = file.mode if (file := commit_edits.get(fault.path)) else None
            edit = None if fault.content is None else File(fault.content, mode)
            change = Change({**commit_edits, fault.path: edit}, commit_edits)
            choice, tests = self._choose(change.edits), change.surviving(self._truth.passing)
            # A pass needs one fault that is known to break something. Only the selected tests can show that.
            needs_proof = choice.leaves_out(tests) and not (choice.seen or self._found.had_a_chance_to_miss)
            run = self._truth.run(change, None) if self._request.run_all or needs_proof else None
            self._add(self._judge(change, choice, run, tests, fault, commit))

    def _judge(
        self,
        change: Change,
        choice: Choice,
        full_run: Run | None,
        at_risk: set[Test],
        fault: Mutation,
        commit: str | None,
    ) -> Trial:
        """`at_risk` are the tests that pass without the change, or at least those that it may break."""
        truth, tests = self._truth, change.surviving(self._truth.passing)
        spared, left_out = choice.leaves_out(tests), choice.leaves_out(at_risk)
        run = full_run or truth.run(change, left_out)
        missed = truth.missed(change, run, left_out)
        shown = choice.seen.failures_among(at_risk) if choice.seen else set()
        problem = choice.problem
        if choice.claims_pass and (hidden := truth.confirmed(change, shown)):
            problem = f"it exited with 0, though it saw {show({test.file for test in hidden})} fail"
        broken = ((run.failures_among(at_risk) | shown) - truth.flaky) | missed
        spares_none = choice.narrows and not (spared or left_out)
        return Trial(
            path=fault.path,
            way=fault.way,
            description=fault.description,
            commit=commit,
            strategy="full" if spares_none and choice.seen else choice.strategy,
            problem=problem,
            fallback_reasons=choice.fallback_reasons,
            cause="it selected every test" if spares_none else choice.cause,
            selected=choice.selected,
            broken=sorted({test.file for test in broken}),
            missed=sorted({test.file for test in missed}),
            ran_everything=bool(full_run or choice.seen),
            ending=run.ending,
            tests_saved=max(round(len(spared) / len(tests), 4), 0.0001) if spared else 0.0,
            time_saved=1.0 if spared and spared == tests else round(truth.share_of_time(spared), 4),
            executor_seconds=round(choice.seconds, 2),
        )

    def _add(self, trial: Trial) -> None:
        self._found.trials.append(trial)
        self._count_tests()
        self._tell(trial)

    def _count_tests(self) -> None:
        found, tests = self._found, self._tests_today - self._truth.flaky
        found.tests, found.test_files = len(tests), len({test.file for test in tests})
        found.failing, found.flaky = sorted(self._truth.failing), sorted(map(str, self._truth.flaky))


def _shake_hands(request: Request, harness: Harness, found: Audit) -> Capabilities:
    handshake = harness.shake_hands()
    harness.stop_processes()
    capabilities = Capabilities.declared_by(handshake)
    found.runner = runner_for(request, capabilities)
    assert isinstance(handshake, dict)
    said = [handshake.get("name"), *[handshake.get("version")] * harness.target.abilities.speaks_wire]
    found.executor = harness.target.secrets.conceal(" ".join(map(str, said)))
    return capabilities

"""A whole audit: copy the project, learn what passes, then break one file at a time."""

import tempfile
import time
from collections.abc import Callable
from itertools import islice
from pathlib import Path

from conformance.audit import plans
from conformance.audit.copy import Copy
from conformance.audit.executor import Choice, Executor
from conformance.audit.model import Audit, Trial
from conformance.audit.mutations import Mutation
from conformance.audit.node_runner import Node
from conformance.audit.pytest_runner import Pytest
from conformance.audit.request import Request, runner_for
from conformance.audit.runner import Runner
from conformance.audit.sampling import Sample
from conformance.audit.truth import Truth
from conformance.engine.harness import Harness, Scratch
from conformance.errors import UsageError
from conformance.model.capabilities import Capabilities
from conformance.model.paths import matches
from conformance.model.world import World
from conformance.transport import Target
from conformance.workspace.scratch import make_scratch

Listener = Callable[[str | Trial], None]
"""Told of each stage, and of each change when it has been judged."""


def audit(request: Request, target: Target, tell: Listener = lambda _: None) -> Audit:
    found, began = Audit(seed=request.seed), time.monotonic()
    # On disk, since a real project may not fit in memory as a generated one does.
    scratch = Scratch.make(target, Path(tempfile.gettempdir()))
    harness = Harness(scratch)
    try:
        _audit(request, harness, found, began + request.seconds, tell)
    except KeyboardInterrupt:
        found.is_interrupted = True
    finally:
        harness.stop_processes()
        scratch.clear()
    found.conclude(time.monotonic() - began)
    return found


def _audit(request: Request, harness: Harness, found: Audit, deadline: float, tell: Listener) -> None:
    handshake = harness.shake_hands()
    harness.stop_processes()
    capabilities = Capabilities.declared_by(handshake)
    found.runner = runner_for(request, capabilities)
    assert isinstance(handshake, dict)
    found.executor = f"{handshake.get('name')} {handshake.get('version')}"

    tell("Copying the project")
    workspace = harness.new_workspace()
    copy = Copy(request.repository, workspace.top)
    copy.make(without=["node_modules"] if found.runner == "pytest" else [])
    policy = plans.read_policy(copy)
    found.policy = "project" if policy["enabled"] else "audit"
    files = [path for path in copy.files() if not request.only or matches(request.only, path)]
    if not files:
        raise UsageError("no file of the project matches --only" if request.only else "the project is empty")

    tell("Running the unchanged tests twice")
    runner = _runner(found.runner, request, copy, harness)
    truth = Truth(copy, runner, request.tests)
    used = truth.learn(request.seconds)
    _count_tests(truth, found)
    test_files = {test.file for test in truth.passing}
    policy = plans.commit_policy(copy, policy, test_files)
    tree, executor = copy.tree(), Executor(harness, workspace.top, runner.variables())
    if capabilities.needs_baseline:
        tell("Giving the executor its baseline run")
        executor.learn(plans.baseline_plan(tree, policy))
        copy.restore()

    sample = Sample(copy.top, files, used, test_files, request.seed)
    found.possible_changes = len(sample)
    tell(f"Trying up to {min(request.changes, len(sample)):,} changes against {found.tests:,} passing tests")
    for mutation in islice(sample, request.changes):
        if time.monotonic() > deadline:
            break
        truth.apply(mutation)
        choice = executor.choose(plans.plan_for(copy, tree, policy, mutation.path))
        truth.undo(mutation)
        found.add(trial := _judge(mutation, choice, truth))
        _count_tests(truth, found)
        tell(trial)


def _runner(name: str, request: Request, copy: Copy, harness: Harness) -> Runner:
    shared = (copy, make_scratch(harness.folder), harness.environment(World()), request.runner_options)
    return Pytest(*shared, request.python) if name == "pytest" else Node(*shared, name)


def _count_tests(truth: Truth, found: Audit) -> None:
    found.tests, found.test_files = len(truth.passing), len({test.file for test in truth.passing})
    found.failing, found.flaky = sorted(truth.failing), sorted(map(str, truth.flaky))


def _judge(mutation: Mutation, choice: Choice, truth: Truth) -> Trial:
    # The tests of a deleted file are gone, not failing.
    tests = {test for test in truth.passing if mutation.content is not None or test.file != mutation.path}
    selected = set(choice.selected)
    narrows = choice.strategy in ("impact_scoped", "none")
    left_out = {test for test in tests if narrows and test.file not in selected}
    run, broken, missed = truth.judge(mutation, left_out)
    return Trial(
        path=mutation.path,
        way=mutation.way,
        description=mutation.description,
        strategy=choice.strategy,
        problem=choice.problem,
        fallback_reasons=choice.fallback_reasons,
        selected=choice.selected,
        broken=sorted(broken),
        missed=sorted(missed),
        ending=run.ending,
        tests_saved=round(len(left_out) / max(len(tests), 1), 4),
    )

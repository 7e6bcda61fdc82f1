"""The public strategies, used on the reference as an adapter's own tests would use them."""

import json

import pytest
from hypothesis import Phase, given
from hypothesis.stateful import run_state_machine_as_test

from conformance import strategies
from conformance.contract import schema_problem
from conformance.model.paths import is_path
from conformance.model.steps import is_ref_name
from conformance.workspace.scratch import git
from reference_planner.paths import normalise
from reference_planner.plan import make_plan
from reference_planner.refusal import Refusal
from tests.conformance.model.seeded import seeded


@seeded(25)
@given(strategies.workspaces())
def test_the_reference_gives_a_workspace_its_plan(workspace):
    with workspace.on_disk() as top:
        assert make_plan(top) == workspace.plan
    assert not top.exists()


@seeded(60)
@given(strategies.policies(), strategies.policies(valid=False))
def test_policies_are_as_valid_as_they_claim(good, bad):
    def problem(section):
        return schema_problem("policy", json.loads(json.dumps(section)))

    assert not problem(good)
    assert problem(bad)


@seeded(60)
@given(strategies.path_lists(), strategies.path_lists(valid=False))
def test_lists_are_as_valid_as_they_claim(good, bad):
    assert all(map(normalise, good))
    with pytest.raises(Refusal):
        list(map(normalise, bad))


@seeded(25)
@given(
    strategies.paths(),
    strategies.patterns(),
    strategies.refs(),
    strategies.contents(),
    strategies.sizes(3, 9),
)
def test_values_are_what_they_claim(path, pattern, ref, content, size):
    assert is_path(path)
    assert not schema_problem("policy", {"core_paths": [pattern]})
    assert is_ref_name(ref)
    assert isinstance(content, bytes)
    assert 3 <= size <= 9


class Reference(strategies.PlannerMachine):
    def plan(self, top, params):
        return make_plan(top, **params)


class BlindToNewFiles(Reference):
    def plan(self, top, params):
        plan, tracked = super().plan(top, params), git(top, "ls-files", "-z").stdout.split(b"\0")
        files = [
            file for file in plan["changed_files"] if file["path"].encode() in tracked or not file["mode"]
        ]
        return plan | {"changed_files": files}


def test_the_reference_passes_the_state_machine():
    run_state_machine_as_test(Reference, settings=seeded(8, stateful_step_count=8))


def test_the_state_machine_shows_the_steps_that_led_to_a_wrong_plan():
    with pytest.raises(AssertionError, match="expected the plan") as failure:
        run_state_machine_as_test(BlindToNewFiles, settings=seeded(30, phases=[Phase.generate]))
    assert any("Write(" in note for note in failure.value.__notes__)

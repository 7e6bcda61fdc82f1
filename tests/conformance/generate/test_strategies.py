"""The public strategies, used on the reference as an adapter's own tests would use them."""

import json

import pytest
from hypothesis import given

from conformance import strategies
from conformance.contract import schema_problem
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

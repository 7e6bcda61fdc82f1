"""A fault must misbehave, not crash; and a replaced function that nothing calls any more is no fault."""

import json
import subprocess
import sys

import pytest

from tests.seeded_faults import degenerate_stories, executor_stories, lab, large_stories, planner_stories

STORIES = planner_stories.STORIES | executor_stories.STORIES
NIGHTLY = degenerate_stories.STORIES | large_stories.STORIES


def crashes(seen):
    errors = [answer["error"] for answer in seen if isinstance(answer, dict) and "error" in answer]
    return [error for error in errors if "data" not in error]


@pytest.mark.parametrize(
    "name", [*STORIES, *(pytest.param(name, marks=pytest.mark.nightly) for name in NIGHTLY)]
)
def test_fault_shows_in_its_story(name, seen_by):
    story = (STORIES | NIGHTLY)[name]
    right, wrong = seen_by(None, story), seen_by(name, story)
    assert crashes(right) == crashes(wrong) == []
    assert wrong != right


def test_a_story_told_twice_is_the_same(seen_by):
    story = [
        planner_stories.TOPIC,
        lab.plan(base="main"),
        lab.execute(),
        lab.accept(),
        lab.look("git show-ref"),
    ]
    assert seen_by(None, story) == seen_by(None, story)


def test_a_fault_leaves_the_other_roles_alone(seen_by):
    story = [planner_stories.EDIT, lab.execute("1>a"), lab.accept()]
    assert seen_by("hashes-spaced-json", story) == seen_by(None, story)


def test_set_order_differs_between_processes(tmp_path):
    (tmp_path / "w").mkdir()
    request = {"jsonrpc": "2.0", "id": 1, "method": "plan", "params": {"workspace_id": "w", "release": True}}

    def reasons(hash_seed):
        with lab.isolated(PRD_WORKSPACES=str(tmp_path), PYTHONHASHSEED=str(hash_seed)):
            command = [sys.executable, "-m", "seeded_faults", "reasons-in-set-order"]
            answer = subprocess.check_output(command, input=json.dumps(request).encode())
        return json.loads(answer)["result"]["reasons"]

    first = reasons(0)
    assert sorted(first) == ["changes_unknown", "disabled", "release"]
    assert any(reasons(hash_seed) != first for hash_seed in range(1, 9))

"""The history of generated projects."""

import subprocess

import pytest

from conformance.model import steps as s
from conformance.model.paths import POLICY_FILE
from conformance.workspace.builder import Workspace
from tests.conformance.drawing import draw, registry, world_after

KINDS = [each for each in registry().pairings("own-mode") if each.scenario != "breaking-histories"]


def until_baseline(case):
    return case.steps[: case.steps.index(s.Baseline(part="fixed"))]


def test_a_broken_test_was_not_committed_with_the_module_that_breaks_it(tmp_path):
    [case] = draw("breaking-changes", "pytest-transitive", 1)
    workspace = Workspace(tmp_path, "w")
    workspace.become(before := world_after(*until_baseline(case)))
    log = ["git", "log", "--reverse", "--name-only", "--format=%x00"]
    printed = subprocess.run(log, cwd=workspace.top, capture_output=True, text=True, check=True).stdout
    commits = [set(text.split()) for text in printed.split("\0")[1:]]
    [changed] = [path for path, file in world_after(*case.steps).disk.items() if file != before.disk[path]]
    assert POLICY_FILE in commits[0]
    assert not any(changed in paths and paths & {*case.steps[-1].breaks} for paths in commits)
    [beside] = [paths for paths in commits if "tests/test_bystander.py" in paths]
    assert len([path for path in beside if not path.endswith("__init__.py")]) == 2


@pytest.mark.parametrize("entries", [KINDS[::9], pytest.param(KINDS, marks=pytest.mark.nightly)])
def test_the_history_leads_to_the_tree_that_one_commit_would_have(entries):
    for entry in entries:
        steps = until_baseline(*draw(entry.scenario, entry.state, 1))
        plain = [step for step in steps if step.part != "history"]
        assert len(plain) < len(steps), entry
        assert world_after(*steps).head_tree == world_after(*plain).head_tree, entry

"""Workspaces are written without git, so git itself is asked whether they are what the model says."""

import os

import pytest

from conformance.model import steps as s
from conformance.model.paths import to_bytes
from conformance.model.revisions import GIT_MODES
from conformance.workspace.builder import Workspace
from conformance.workspace.evidence import FACTS
from conformance.workspace.scratch import git
from tests.conformance.drawing import draw, registry, world_after

STATES = [
    state.id
    for state in registry().states.values()
    if "git" in state.traits and not {"large", "dependency-kind", "unhealthy-analysis"} & set(state.traits)
]


def records(top, *arguments):
    done = git(top, *arguments, "-z")
    assert done.returncode == 0, done.stderr
    return sorted(done.stdout.split(b"\0")[:-1])


@pytest.fixture
def workspace(tmp_path):
    made = Workspace(tmp_path, "w")
    yield made
    made.close()


@pytest.mark.parametrize("state", STATES)
def test_git_sees_what_the_model_holds(workspace, state):
    for case in draw("local-changes", state, count=4):
        workspace.empty()
        # Built up step by step, as a long history is.
        for end in (len(case.steps) // 2, len(case.steps)):
            workspace.become(world := world_after(*case.steps[:end]))
        top, form = workspace.top, world.object_format
        if not any(remote.blobless for remote in world.remotes.values()):
            assert git(top, "fsck", "--no-dangling").returncode == 0
        if world.head_commit:
            assert (
                git(top, "rev-parse", "HEAD^{tree}").stdout.strip() == world.head_commit.stored(form).tree_id
            )
        merged = [line for line in records(top, "ls-files", "--stage") if b" 0\t" in line]
        assert merged == sorted(
            b"%o %s 0\t%s" % (GIT_MODES[entry.mode], entry.object_id(form), to_bytes(path))
            for path, entry in world.index.items()
            if path not in world.unmerged
        )
        untracked = [
            name for name in records(top, "ls-files", "-o", "--exclude-standard") if name[-1:] != b"/"
        ]
        assert untracked == sorted(map(to_bytes, world.untracked()))


@pytest.mark.parametrize("fact", sorted(FACTS.keys() - {"no-remote", "has-commit"}))
def test_no_evidence_holds_in_a_plain_repository(workspace, fact):
    workspace.become(world := world_after(s.Write("a.py"), s.Commit()))
    assert not FACTS[fact](workspace.top, world)


def test_a_link_does_not_lead_a_write_outside(tmp_path, workspace):
    (outside := tmp_path / "outside").mkdir()
    (outside / "kept").write_text("mine")
    steps = [s.Link("door", str(outside)), s.Link("flap", str(outside / "kept"))]
    workspace.become(world_after(*steps))
    workspace.become(
        world_after(*steps, s.Write("door/kept", "x"), s.Chmod("flap", 0o777), s.Write("flap", "x"))
    )
    assert (workspace.top / "door/kept").read_text() == "x"
    workspace.empty()
    assert os.listdir(outside) == ["kept"]
    assert (outside / "kept").read_text() == "mine"

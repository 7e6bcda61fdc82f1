"""A case may come from a stranger. Building it runs nothing of theirs, and writes only in its workspace."""

import contextlib
import os
import shlex
import sys

import pytest

from conformance.cli.target import make_target
from conformance.engine.session import open_session
from conformance.errors import NotCovered
from conformance.model import steps as s
from conformance.model.case import Case
from conformance.workspace import disk
from conformance.workspace.builder import Workspace
from conformance.workspace.evidence import FACTS
from planner_scripts import FOLDER
from tests.conformance.drawing import world_after


@pytest.fixture
def workspace(tmp_path):
    with contextlib.closing(Workspace(tmp_path, "w")) as made:
        yield made


def ask_every_fact(workspace, world):
    for probe in FACTS.values():
        with contextlib.suppress(OSError):
            probe(workspace.top, world)


def test_a_bare_repository_in_the_files_is_neither_built_nor_obeyed(workspace, tmp_path, monkeypatch):
    config = f"[core]\nrepositoryformatversion = 0\nworktree = .\nfsmonitor = touch {tmp_path}/ran\n"
    files = {"HEAD": "ref: refs/heads/main\n", "objects/a": "", "refs/a": "", "config": config}
    world = world_after(s.Reshape("not-git"), *(s.Write(*each) for each in files.items()))
    with pytest.raises(NotCovered, match="bare repository"):
        workspace.become(world)
    monkeypatch.setattr(disk, "_refuse_disguises", lambda *_: None)
    workspace.become(world)
    ask_every_fact(workspace, world)
    assert not (tmp_path / "ran").exists()


def test_a_program_in_the_files_is_not_found_through_a_relative_path(workspace, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", os.pathsep.join([".", os.environ["PATH"]]))
    world = world_after(s.Write("git", f"#!/bin/sh\ntouch {tmp_path}/ran\n", 0o755), s.Commit())
    workspace.become(world)
    assert FACTS["has-commit"](workspace.top, world)
    assert not (tmp_path / "ran").exists()


def test_two_spellings_of_one_name_do_not_lead_a_write_through_a_link(workspace, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    steps = [s.MakeFolder("\u00e9"), s.MakeFolder("\udcc3\udca9")]
    with pytest.raises(NotCovered):
        workspace.become(world_after(*steps))
        workspace.become(world_after(*steps, s.Link("\u00e9", str(outside)), s.Write("\udcc3\udca9/x")))
    assert not list(outside.iterdir())


def test_a_script_is_not_delivered_or_run_outside_the_workspace(tmp_path):
    (outside := tmp_path / "outside").mkdir()
    script = tmp_path / "plan.sh"
    script.write_text(f'pwd >> {tmp_path}/places; exec {sys.executable} -S {FOLDER / "flat.py"} --json "$@"')
    away = s.Plan(edits=(s.Edit(("workspace_id",), str(outside)),))
    with open_session(make_target(plan_command=shlex.join(["sh", str(script)]))) as session:
        session.replay(Case("own", "own", (s.Write("a.py"), away)))
    assert str(outside) not in (tmp_path / "places").read_text()

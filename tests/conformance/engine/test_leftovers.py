"""What a killed run left is cleared by the next, and nothing else is."""

import json
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from conformance.engine.harness import Scratch
from conformance.engine.leftovers import RECORD
from conformance.errors import UsageError
from conformance.report.claim import claim
from conformance.transport.stdio import CommandTarget
from tests.conformance.transport.test_stdio import is_gone

RUN = """
import json, subprocess, sys
from pathlib import Path
from conformance.engine.harness import Harness, Scratch
from conformance.model.world import World
from conformance.report.claim import claim
from conformance.transport.stdio import CommandTarget

claim(Path("report"))
scratch = Scratch.make(CommandTarget(("true",), ".", workspaces=Path("workspaces").resolve()))
harness = Harness(scratch)
(top := harness.new_workspace().top).mkdir()
stray = subprocess.Popen(["sleep", "60"], env=harness.environment(World()), start_new_session=True)
print(json.dumps([str(scratch.folder), str(top), stray.pid]), flush=True)
input()
"""


@pytest.fixture(autouse=True)
def own_temporary_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setattr(tempfile, "tempdir", None)


@contextmanager
def a_run_to_be_killed(cwd):
    for name in ("workspaces/users-own", "report"):
        (cwd / name).mkdir(parents=True)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", RUN], cwd=cwd, **pipes) as process:
        folder, workspace, stray = json.loads(process.stdout.readline())
        yield Path(folder), Path(workspace), stray
        process.kill()


def next_run():
    Scratch.make(CommandTarget(("true",), ".")).clear()


def test_a_run_is_spared_while_it_lives_and_cleared_once_it_is_killed(tmp_path):
    with a_run_to_be_killed(tmp_path) as (folder, workspace, stray):
        next_run()
        assert folder.exists() and workspace.exists()
        with pytest.raises(UsageError, match="another run is writing its report there"):
            claim(tmp_path / "report")
    copy = shutil.copytree(folder, tmp_path / "conformance-kept")
    next_run()
    assert is_gone(stray) and not folder.exists() and copy.exists()
    assert [path.name for path in workspace.parent.iterdir()] == ["users-own"]
    claim(tmp_path / "report")
    claim(tmp_path / "workspaces/../report")
    assert not list((tmp_path / "report").iterdir())


def test_nothing_is_cleared_without_proof(tmp_path):
    with a_run_to_be_killed(tmp_path) as (folder, workspace, _):
        record = json.loads((folder / RECORD).read_text())
    for spoilt in ({"host": "another"}, {"token": ""}, {"folder": 7}):
        (folder / RECORD).write_text(json.dumps(record | spoilt))
        next_run()
    (folder / RECORD).unlink()
    next_run()
    (folder / RECORD).write_text(json.dumps(record))
    folder.chmod(0o777)
    next_run()
    assert folder.exists() and workspace.exists()
    folder.chmod(0o700)
    next_run()
    assert not folder.exists()

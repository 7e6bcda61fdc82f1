"""Readers that leave, and signals, against real processes."""

import json
import os
import signal
import subprocess
import sys

import pytest

from tests.reference_planner.repos import outcome_for

PLANNER = [sys.executable, "-m", "reference_planner"]
HANDSHAKE = b'{"jsonrpc": "2.0", "id": 1, "method": "handshake"}\n'
# The signal comes at the worst moment: the draft is written, and not yet in its place.
SIGNALLED_INSTALL = """
import os, sys
from reference_planner.cli import main
os.fsync = lambda _: os.kill(os.getpid(), int(sys.argv[1]))
sys.exit(main(["install"]))
"""


@pytest.fixture
def closed_pipe(monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    reader, writer = os.pipe()
    os.close(reader)
    yield writer
    os.close(writer)


@pytest.mark.parametrize(
    ("words", "status"),
    [
        ("plan", 0),
        ("plan --json", 0),
        ("plan --base nowhere", 2),
        ("plan --unknown", 2),
        ("accept ../outcome.json", 0),
        ("accept ../outcome.json --release", 1),
        ("validate", 0),
        ("install --check", 1),
        ("serve", 0),
        ("--help", 0),
    ],
)
def test_a_closed_pipe_keeps_the_exit_status(repo, tmp_path, closed_pipe, words, status):
    (tmp_path / "outcome.json").write_text(json.dumps(outcome_for(repo.plan())))
    streams = {"input": HANDSHAKE, "stdout": closed_pipe, "stderr": closed_pipe}
    assert subprocess.run([*PLANNER, *words.split()], cwd=repo.root, **streams).returncode == status


def test_install_finishes_without_a_reader(repo, command, closed_pipe):
    done = subprocess.run([*PLANNER, "install"], cwd=repo.root, stdout=closed_pipe, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (0, b"")
    assert command(repo.root, "install", "--check").status == 0


def test_streams_may_be_closed_from_the_start(repo):
    assert subprocess.run(["sh", "-c", '"$@" plan >&- 2>&-', "sh", *PLANNER], cwd=repo.root).returncode == 0


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_plan_that_cannot_be_saved_is_an_error(repo):
    with open("/dev/full", "wb") as full:
        done = subprocess.run(
            [*PLANNER, "plan", "--json"], cwd=repo.root, stdout=full, stderr=subprocess.PIPE
        )
    assert (done.returncode, done.stderr) == (2, b"prd-test-scope: [Errno 28] No space left on device\n")


def install_until(repo, stop):
    return subprocess.run(
        [sys.executable, "-c", SIGNALLED_INSTALL, str(stop.value)], cwd=repo.root
    ).returncode


def test_a_stopped_install_leaves_whole_files_only(repo):
    assert install_until(repo, signal.SIGTERM) == -signal.SIGTERM
    assert repo.changes() == {".prd_plugin/scripts/prd_test_scope.py": "executable"}


def test_the_next_install_clears_what_a_killed_one_left(repo, command):
    assert install_until(repo, signal.SIGKILL) == -signal.SIGKILL
    assert len(list(repo.root.rglob("*.tmp"))) == 1
    assert command(repo.root, "install").status == 0
    assert list(repo.root.rglob("*.tmp")) == []

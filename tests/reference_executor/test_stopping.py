"""Signals and closed pipes."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from http.client import HTTPException

import psutil
import pytest

from reference_executor.verify import OUTCOME_PATH
from reference_planner.plan import make_plan
from tests.reference_executor.server import serving
from tests.reference_executor.workspaces import build

EXECUTOR = [sys.executable, "-m", "reference_executor"]
VARIABLES = {"VIRTUAL_ENV": "", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
# It tells the named pipe who is running, and never ends.
ENDLESS = """
import os, subprocess
def test_it():
    child = subprocess.Popen(["sleep", "600"])
    with open("../started", "w") as pipe:
        pipe.write(f"{os.getpid()} {child.pid}")
    child.wait()
"""


@pytest.fixture
def endless(tmp_path):
    os.mkfifo(tmp_path / "started")
    return build(tmp_path / "w", {}, {"test_endless.py": ENDLESS})


def survivors_of(stop, root):
    started = [psutil.Process(int(pid)) for pid in (root.parent / "started").read_text().split()]
    stop()
    for process in (alive := alive_of(started)):
        process.kill()
    return alive


def alive_of(processes):
    alive = []
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            if process.status() != psutil.STATUS_ZOMBIE:
                alive.append(process)
    return alive


@pytest.mark.parametrize(
    ("command", "number"),
    [("verify", signal.SIGTERM), ("verify", signal.SIGINT), ("serve", signal.SIGHUP)],
)
def test_a_signal_leaves_no_test_running_and_no_result(endless, command, number):
    params = {"workspace_id": "w", "plan": make_plan(endless)}
    request = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "execute", "params": params})
    with subprocess.Popen(
        [*EXECUTOR, command],
        cwd=endless,
        env=os.environ | VARIABLES | {"PRD_WORKSPACES": str(endless.parent)},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        # A run in the background inherits some signals as ignored.
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
    ) as process:
        process.stdin.write(request.encode() + b"\n")
        process.stdin.flush()
        assert survivors_of(lambda: (process.send_signal(number), process.wait()), endless) == []
        assert (process.returncode, b"jsonrpc" in process.stdout.read()) == (128 + number, False)
    assert not (endless / OUTCOME_PATH).exists()


@pytest.mark.parametrize("command", ["verify", "serve"])
def test_no_test_outlives_an_executor_that_is_killed(endless, command):
    params = {"workspace_id": "w", "plan": make_plan(endless)}
    request = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "execute", "params": params})
    environment = os.environ | VARIABLES | {"PRD_WORKSPACES": str(endless.parent)}
    with subprocess.Popen(
        [*EXECUTOR, command], cwd=endless, env=environment, stdin=subprocess.PIPE
    ) as process:
        process.stdin.write(request.encode() + b"\n")
        process.stdin.flush()

        def kill():
            family = psutil.Process(process.pid).children(recursive=True)
            process.kill()
            deadline = time.monotonic() + 30
            while alive_of(family) and time.monotonic() < deadline:
                time.sleep(0.05)

        assert survivors_of(kill, endless) == []


def test_a_signal_to_the_http_server_leaves_no_test_running(endless):
    def ask():
        with suppress(OSError, HTTPException):
            server.send("/v1/execute", {"workspace_id": "w", "plan": make_plan(endless)})

    with serving(endless.parent) as server:
        threading.Thread(target=ask, daemon=True).start()
        process = psutil.Process(server.pid)
        assert survivors_of(lambda: (process.terminate(), process.wait()), endless) == []


@pytest.mark.parametrize(("truth", "status"), [(True, "passed"), (False, "failed")])
def test_a_closed_pipe_changes_nothing(tmp_path, truth, status):
    root = build(tmp_path, {}, {"test_a.py": f"def test_it():\n    assert {truth}\n"})
    source, sink = os.pipe()
    os.close(source)
    code = subprocess.call(
        [*EXECUTOR, "verify"], cwd=root, env=os.environ | VARIABLES, stdout=sink, stderr=sink
    )
    os.close(sink)
    assert (code, json.loads((root / OUTCOME_PATH).read_text())["status"]) == (int(not truth), status)

"""Starting commands, and leaving nothing of them."""

import os

import pytest

from conformance import limits
from conformance.transport.processes import Finished, run_once
from tests.conformance.transport.test_stdio import is_gone


def run(script, timeout=30):
    return run_once(["sh", "-c", script], os.getcwd(), {"PATH": os.environ["PATH"]}, timeout)


def test_a_command_gets_no_input_and_gives_its_code_and_both_streams():
    assert run("cat; echo out; echo log >&2; exit 3") == Finished(3, b"out\n", b"log\n")


@pytest.mark.parametrize("script", ["sleep 60", "exec sleep 60 >&- 2>&-"])
def test_a_command_that_hangs_has_no_code(script):
    assert run(script, timeout=0.2).code is None


@pytest.mark.parametrize("child", ["sleep 60", "yes >&2"])
def test_a_child_that_holds_the_pipes_is_ended_and_not_waited_for(child):
    finished = run(f"{child} & echo $!", timeout=3600)
    assert finished.code == 0 and len(finished.stderr) <= limits.MIB
    assert is_gone(int(finished.stdout))


def test_a_command_that_may_flood_keeps_its_own_exit_code(monkeypatch):
    monkeypatch.setattr(limits, "ANSWER_BYTES", 1000)
    finished = run("head -c 7000000 /dev/zero; exit 0")
    assert (finished.code, finished.is_too_long, len(finished.stdout)) == (0, True, 1000)
    assert run("yes", timeout=0.2).code is None


def test_a_flood_is_cut_off_at_the_limit(monkeypatch):
    monkeypatch.setattr(limits, "ANSWER_BYTES", 1000)
    finished = run_once(["yes"], os.getcwd(), {"PATH": os.environ["PATH"]}, 3600, may_flood=False)
    assert finished.is_too_long and finished.code is not None and finished.stdout == b"y\n" * 500

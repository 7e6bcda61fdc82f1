"""No death of a worker hangs a run or loses a result."""

import subprocess
import sys
from pathlib import Path

import pytest

from conformance.engine.pool import map_in_workers
from tests.conformance.engine.mortal import LARGE


def play(folder, *names):
    argv = [sys.executable, Path(__file__).with_name("mortal.py"), *names]
    done = subprocess.run(argv, cwd=folder, capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.splitlines()


@pytest.mark.parametrize("moment", ["starting", "playing", "sending"])
def test_the_batch_of_a_killed_worker_is_played_again(tmp_path, moment):
    lines = play(tmp_path, f"killed-{moment}", "plain", "plain")
    assert sorted(lines) == [f"{number} {LARGE}" for number in range(3)]
    assert (tmp_path / "reached").exists()


def test_an_early_stop_does_not_wait_for_the_rest_of_a_result(tmp_path):
    assert play(tmp_path, "plain", "stuck-sending") == [f"0 {LARGE}"]


def test_a_second_death_blocks_the_run_and_blames_the_suite(tmp_path):
    assert play(tmp_path, "killed-always") == [
        "the suite itself failed: two of its workers died on killed-always; the last was killed by signal 9"
    ]


def test_an_error_in_a_worker_blocks_the_run(tmp_path, monkeypatch):
    monkeypatch.delenv("CONFORMANCE_TRACEBACK", raising=False)
    assert play(tmp_path, "raises") == ["the suite itself failed: KeyError('oops') in play"]


@pytest.mark.parametrize("jobs", [1, 2])
def test_results_are_mapped_in_order(jobs):
    lengths = [3_000_000, 1, 2, 3]
    assert list(map_in_workers(sum, map(range, lengths), jobs)) == [n * (n - 1) // 2 for n in lengths]

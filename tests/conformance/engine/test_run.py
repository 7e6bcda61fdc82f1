import json
import os
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from conformance.report.text import printable
from conformance.workspace.scratch import git
from tests.conformance.drawing import CONFORMANCE, conformance, report_in, seeded, tiny_profile
from tests.conformance.engine.wrapped import wait_until, wrapped

FAULT = "follows-one-hop"
PLANS = ("local-changes", "no-remote", 30)


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_wrong_executor_gets_a_small_case_that_replays(tmp_path):
    profile = tiny_profile(tmp_path, ("selection", "no-remote", 20))
    done = conformance("run", *profile, "--seed=1", "--jobs=1", "--command", seeded(FAULT), cwd=tmp_path)
    assert done.returncode == 1
    report = report_in(tmp_path)
    first = report["failures"][0]
    assert (report["verdict"], first["rule"]) == ("fail", "execute.structural-expansion")
    assert first["files"] <= 6
    assert "but was not selected" in done.stdout
    assert "(changed)" in done.stdout

    replay = next(shlex.split(line)[1:] for line in done.stdout.splitlines() if "conformance replay" in line)
    assert "result" in json.loads((tmp_path / replay[1]).read_bytes())["exchanges"][-1]
    again = conformance(*replay, "--keep", "kept", cwd=tmp_path)
    assert (again.returncode, printable(first["fact"]) in again.stdout) == (1, True)
    [workspace] = (tmp_path / "kept").iterdir()
    assert git(workspace, "status", "--porcelain").stdout
    assert conformance(*replay[:2], "--reference", cwd=tmp_path).returncode == 0, "the reference passes it"
    assert sorted(os.listdir(tmp_path)) == ["conformance-report", "kept", "registry"]


def test_the_same_seed_plays_the_same_cases_whatever_the_jobs_and_leaves_nothing(tmp_path):
    profile, seen = tiny_profile(tmp_path, PLANS), []
    for jobs in (1, 2):
        log = tmp_path / f"{jobs}.log"
        done = conformance(
            "run", *profile, "--seed=7", f"--jobs={jobs}", "--command", wrapped("logs", log), cwd=tmp_path
        )
        assert done.returncode == 0, done.stdout
        hashes, folders = zip(*map(json.loads, log.read_text().splitlines()), strict=True)
        assert len(set(folders)) <= jobs
        assert not any(map(os.path.exists, folders))
        seen.append(sorted(hashes))
    assert seen[0] == seen[1]
    assert len(set(seen[0])) > 25


def test_a_failure_that_needs_earlier_cases_is_saved_with_them(tmp_path):
    profile, command = (
        tiny_profile(tmp_path, ("local-changes", "no-remote", 5)),
        ["--command", wrapped("tires")],
    )
    conformance(
        "run",
        *profile,
        "--seed=1",
        "--jobs=1",
        "--no-shrink",
        "--rule=plan.instructions",
        *command,
        cwd=tmp_path,
    )
    path = tmp_path / "conformance-report/failures/plan.instructions.json"
    assert len(json.loads(path.read_bytes())["before"]) >= 3
    assert conformance("replay", path, *command, cwd=tmp_path).returncode == 1


@pytest.mark.parametrize(("jobs", "stop"), [(1, signal.SIGINT), (2, signal.SIGTERM), (2, signal.SIGKILL)])
def test_a_stopped_run_leaves_a_partial_report_and_no_process(tmp_path, jobs, stop):
    log = tmp_path / "stalled.log"
    arguments = [*tiny_profile(tmp_path, ("local-changes", "no-remote", 80)), f"--jobs={jobs}", "--seed=1"]
    with subprocess.Popen(
        [*CONFORMANCE, "run", *arguments, "--command", wrapped("stalls", log)],
        cwd=tmp_path,
        stdout=subprocess.DEVNULL,
        # A job that a script puts in the background inherits Ctrl-C as ignored.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as suite:
        wait_until(lambda: log.exists() and log.read_text().count("\n") == jobs)
        suite.send_signal(stop)
    stalled = [json.loads(line) for line in log.read_text().splitlines()]
    wait_until(
        lambda: all(is_gone(pid) and is_gone(stray) and not os.path.exists(at) for pid, stray, at in stalled)
    )
    if stop != signal.SIGKILL:
        report = report_in(tmp_path)
        assert (suite.returncode, report["verdict"], report["stopped"]) == (
            1,
            "incomplete",
            "it was interrupted",
        )
        assert report["cases"] >= 10


def test_a_users_git_and_pytest_settings_do_not_reach_a_workspace(tmp_path):
    (tmp_path / "ignore").write_text("*.py\n")
    (tmp_path / "gitconfig").write_text(
        f'[core]\nexcludesFile = "{tmp_path}/ignore"\nautocrlf = true\n', "utf-8"
    )
    hostile = {
        "GIT_CONFIG_GLOBAL": str(tmp_path / "gitconfig"),
        "GIT_DIR": "/nowhere",
        "PYTEST_ADDOPTS": "--no-such",
    }
    profile = tiny_profile(tmp_path, PLANS, ("scoped-runs", "no-remote", 2))
    done = conformance(
        "run", *profile, "--reference", "--seed=1", "--jobs=1", cwd=tmp_path, env=os.environ | hostile
    )
    assert done.returncode == 0, done.stdout


def test_a_state_that_does_not_build_what_it_claims_blocks_the_run(tmp_path):
    state = json.loads(
        (Path(sys.modules["conformance"].__file__).parent / "registry/states/repositories.json").read_bytes()
    )
    state = next(each for each in state if each["id"] == "no-remote")
    profile = tiny_profile(tmp_path, ("local-changes", "boast", 1))
    (tmp_path / "registry/states").mkdir()
    (tmp_path / "registry/states/boast.json").write_text(
        json.dumps(state | {"id": "boast", "setupEvidence": ["shallow"]})
    )
    done = conformance("run", *profile, "--reference", cwd=tmp_path)
    assert done.returncode == 3
    assert "local-changes/boast: setupEvidence: the workspace does not show shallow" in done.stdout

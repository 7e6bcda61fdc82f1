"""The two independent runtimes as they are deployed: each is certified, and its faults are caught."""

import json
import os
import shlex
import shutil
import socket
import subprocess
import sys
import time
import tomllib
from itertools import cycle
from pathlib import Path

import pytest

from conformance.engine.batches import batches_of
from conformance.engine.session import open_session
from conformance.registry.model import Pairing
from tests.conformance.cli.test_naming import target_of
from tests.conformance.drawing import conformance, registry, report_in, tiny_profile
from tests.runtimes.deployed import FAULTS, HOME, WAYS, deploy

nightly = pytest.mark.nightly
RUNTIMES = ("sieve", "lantern")
CLAIMS, STALE, FULL, CROWD = ("core-claims", "core-stale-plans", "core-full-plans", "crowded-changes")
# For each fault: the check that it breaks, and the number of a scenario's case that shows it.
CAUGHT = {
    "sieve-direct-imports-only": ("broken-test-missing", CROWD, 1),
    "sieve-top-level-imports-only": (
        "broken-test-missing",
        "breaking-changes",
        1,
        "pytest-import-in-function",
    ),
    "sieve-changed-tests-left-out": ("changed-test-missing", CLAIMS, 3),
    "sieve-full-plan-runs-nothing": ("full-plan-narrowed", FULL, 1),
    "sieve-unmapped-stays-scoped": ("unmapped-but-narrowed", CLAIMS, 1),
    "sieve-degraded-stays-scoped": ("degraded-but-narrowed", CLAIMS, 2),
    "sieve-remote-widens-run": ("differs-with-remote", "core-runs-with-remotes", 1, "reachable-remote"),
    "sieve-claims-every-test-file": ("claimed-test-not-run", CLAIMS, 3),
    "sieve-one-pass-is-a-pass": ("failure-passed", CROWD, 1),
    "sieve-bookkeeping-counts-as-failure": ("pass-failed", CLAIMS, 1),
    "sieve-accounts-for-unmapped": ("unused-file-accounted", CLAIMS, 1),
    "sieve-accounting-omits-tests": ("changed-file-unaccounted", CLAIMS, 3),
    "sieve-no-reason-for-unmapped": ("no-reason", CLAIMS, 1),
    "sieve-no-reason-for-degraded": ("no-reason", CLAIMS, 2),
    "sieve-stale-plan-restamped": ("stale-plan-passed-off", STALE, 1),
    "sieve-always-degraded": ("degraded-but-narrowed", CLAIMS, 3),
    "lantern-first-pick-only": ("broken-test-missing", CROWD, 2),
    "lantern-dynamic-imports-ignored": (
        "broken-test-missing",
        "breaking-changes",
        1,
        "pytest-importlib-computed",
    ),
    "lantern-full-plan-narrowed": ("full-plan-narrowed", FULL, 1),
    "lantern-data-files-forgotten": ("unmapped-file-narrowed", CLAIMS, 5),
    "lantern-fallback-runs-the-picks": ("unmapped-but-narrowed", CLAIMS, 1),
    "lantern-ci-widens-run": ("differs-with-ci", "core-runs-with-remotes", 1, "ci-variables"),
    "lantern-ok-ignores-failures": ("failure-passed", CROWD, 1),
    "lantern-ok-ignores-collection-errors": ("failure-passed", CLAIMS, 4),
    "lantern-everything-is-mapped": ("unused-file-accounted", CLAIMS, 1),
    "lantern-last-file-not-reported": ("changed-file-unaccounted", "core-runs", 1),
    "lantern-changed-test-called-unmapped": ("unmapped-but-narrowed", CLAIMS, 3),
    "lantern-reasons-only-for-gaps": ("no-reason", CLAIMS, 1),
    "lantern-degraded-stays-scoped": ("degraded-but-narrowed", CLAIMS, 2),
    "lantern-stale-plan-shown-as-current": ("stale-plan-passed-off", STALE, 1),
    "lantern-skipped-shown-as-passed": ("skipped-test-passed", CLAIMS, 7),
}


@pytest.fixture(autouse=True)
def quick_pytest(monkeypatch):
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")


def require(name, way):
    if name.startswith("lantern") and not shutil.which("node"):
        pytest.skip("needs Node.js")
    if way == "mcp":
        pytest.importorskip("mcp")


def run(folder, name, way, *arguments):
    require(name, way)
    return conformance("run", *deploy(folder, name, way), "--no-shrink", *arguments, cwd=folder)


def failures_of(folder, name, way, seed):
    check, scenario, count, state = (*CAUGHT[name], "no-remote")[:4]
    narrow = (*tiny_profile(folder, (scenario, state, count)), "--jobs=1", f"--seed={seed}")
    done = run(folder, name, way, *narrow)
    found = {each["check"]: each for each in report_in(folder)["failures"]}
    assert f"{FAULTS[name]['rule']}/{check}" in found, done.stdout
    return found[f"{FAULTS[name]['rule']}/{check}"]


def repro(folder, failure):
    name = failure["check"].replace("/", ".") if failure["is_further"] else failure["rule"]
    script = folder / "conformance-report/failures" / name / "repro.sh"
    done = subprocess.run(["sh", script], cwd=folder, capture_output=True, text=True, timeout=300)
    return done.returncode, done.stdout + done.stderr


def mend(folder, name):
    shutil.copytree(HOME / name.partition("-")[0], folder / name, dirs_exist_ok=True)


def test_every_fault_is_accounted_for_and_each_configuration_is_short():
    assert CAUGHT.keys() == FAULTS.keys()
    for text in (path.read_text() for path in HOME.glob("*/*.toml")):
        assert (len(text.splitlines()) <= 15, "outcome" in tomllib.loads(text)) == (True, False)


def test_a_false_claim_is_found_saved_and_shown_without_the_suite(tmp_path):
    failure = failures_of(tmp_path, name := "sieve-accounts-for-unmapped", "command", 1)
    assert len(report_in(tmp_path)["failures"]) == 1
    assert (shown := repro(tmp_path, failure))[0] == 1, shown[1]
    mend(tmp_path, name)
    assert (shown := repro(tmp_path, failure))[0] == 0, shown[1]


def in_turn(names):
    """Each fault with one of the ways to attach."""
    return list(zip(names, cycle(WAYS)))


@nightly
@pytest.mark.parametrize(("name", "way"), in_turn(CAUGHT))
def test_a_fault_is_caught_on_three_seeds(name, way, tmp_path):
    """The probes are the same for every seed, so one session serves all three."""
    check, scenario, count, state = (*CAUGHT[name], "no-remote")[:4]
    require(name, way)
    target = target_of(*deploy(tmp_path, name, way))
    with open_session(target) as session:
        for seed in (1, 2, 3):
            (batch,) = batches_of(registry(), [Pairing(scenario, state, count)], session.capabilities, seed)
            assert f"{FAULTS[name]['rule']}/{check}" in session.replay(batch.cases()[-1]).judgement.findings


@nightly
@pytest.mark.parametrize(
    ("name", "way"), in_turn({check: name for name, (check, *_) in CAUGHT.items()}.values())
)
def test_the_script_for_each_check_shows_the_fault_until_it_is_mended(name, way, tmp_path):
    failure = failures_of(tmp_path, name, way, 1)
    assert (shown := repro(tmp_path, failure))[0] == 1, shown[1]
    mend(tmp_path, name)
    assert (shown := repro(tmp_path, failure))[0] == 0, shown[1]


@nightly
def test_a_runtime_that_runs_its_tests_in_a_copy_is_not_accused(tmp_path):
    copy = 'cp -R . "$0/copy" && cd "$0/copy" && python "$1" run; code=$?; rm -rf "$0/copy"; exit $code'
    command = shlex.join(["sh", "-c", copy, str(tmp_path), str(HOME / "sieve/sieve.py")])
    done = run(tmp_path, "sieve", "command", "--execute-command", command)
    assert (done.returncode, "have it run them in place" in done.stdout) == (3, True), done.stdout


@nightly
def test_without_a_planner_it_gets_the_contracts_plan_and_what_it_does_not_show_is_unproven(tmp_path):
    (tmp_path / "whole.sh").write_text(
        "mkdir -p .kept; cat > .kept/plan; grep -q plan_hash .kept/plan && python -m pytest && ok=true\n"
        'echo "{\\"passed\\": ${ok:-false}}"\n'
    )
    profile = tiny_profile(tmp_path, (CLAIMS, "no-remote", 1), blocking=["execute.true-reasons"])
    done = conformance(
        "run", "--execute-command=sh whole.sh", "--ecosystem=pytest", *profile, "--jobs=1", cwd=tmp_path
    )
    assert (report_in(tmp_path)["verdict"], report_in(tmp_path)["failures"]) == ("incomplete", []), (
        done.stdout
    )
    assert ("It keeps .kept in" in done.stdout, 'add reason = "<JMESPath>"' in done.stdout) == (True, True)


@nightly
def test_a_running_mcp_server_is_drafted_and_judged(tmp_path):
    require("sieve", "mcp")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, Path(__file__).with_name("sieve_at_a_url.py"), str(port)]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, **quiet) as server:
        try:
            while server.poll() is None and not is_listening(port):
                time.sleep(0.05)
            planner = shlex.join([sys.executable, str(HOME / "sieve/prd_test_scope.py")])
            options = (f"--plan-command={planner}", f"--mcp-url=http://127.0.0.1:{port}/mcp")
            drafted = conformance("init", *options, cwd=tmp_path)
            assert drafted.returncode == 0, drafted.stdout + drafted.stderr
            entries = ((CLAIMS, "no-remote", 3), (STALE, "no-remote", 1))
            profile = tiny_profile(tmp_path, *entries, blocking=["execute.accounting", "execute.fallback"])
            done = conformance("run", *profile, "--jobs=2", cwd=tmp_path)
        finally:
            server.terminate()
    assert done.returncode == 0, done.stdout + done.stderr
    assert tomllib.loads((tmp_path / "conformance.toml").read_text())["calls"].keys() == {"setup", "execute"}


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@nightly
def test_a_saved_case_replays(tmp_path):
    failures_of(tmp_path, name := "sieve-stale-plan-restamped", "http", 1)
    replay = ("replay", "conformance-report/failures/execute.fallback.json", "--config", f"{name}/http.toml")
    assert conformance(*replay, cwd=tmp_path).returncode == 1
    mend(tmp_path, name)
    assert conformance(*replay, cwd=tmp_path).returncode == 0


@nightly
@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("name", RUNTIMES)
@pytest.mark.weekly
def test_a_right_runtime_is_certified(name, way, tmp_path):
    done = run(tmp_path, name, way, "--seed=1")
    assert done.returncode == 0, done.stdout
    binding = tomllib.loads(
        "\n".join(json.loads((tmp_path / "conformance-report/certificate.json").read_text())["binding"])
    )
    assert ("calls" in binding, len(binding["outcome"])) == (way != "command", 7)

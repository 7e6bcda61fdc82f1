import json
import shlex
import sys
from pathlib import Path

import pytest

from tests.conformance.drawing import conformance, or_reference, report_in, seeded, tiny_profile

SCRIPT = Path(__file__).parents[2] / "script_shim/script.py"
RULE, FAULT = "plan.hash-canonical", ["--command", seeded("hashes-spaced-json")]
CHECKS = [f"{RULE}/wrong-change-fingerprint", f"{RULE}/wrong-plan-hash"]
QUICKLY = ["--seed=1", "--jobs=1", "--no-shrink"]


@pytest.fixture
def run(tmp_path):
    profile = tiny_profile(tmp_path, ("local-changes", "no-remote", 4), blocking=["plan.exact-changes"])
    return lambda *arguments: conformance("run", *profile, *QUICKLY, *or_reference(arguments), cwd=tmp_path)


def statuses(folder):
    return {rule["id"]: rule["status"] for rule in report_in(folder)["rules"]}


@pytest.mark.parametrize("option", ["--rule=plan.exact-*", "--min-confidence=0.8"])
def test_a_filter_skips_the_rules_that_it_leaves_out(run, tmp_path, option):
    assert run(*FAULT, option).returncode == 0
    assert (statuses(tmp_path)[RULE], statuses(tmp_path)["plan.exact-changes"]) == ("skipped", "proven")


def test_a_known_failure_is_excused_until_its_own_case_passes(run, tmp_path):
    assert run(*FAULT).returncode == 1
    assert conformance("known-failures", "conformance-report", cwd=tmp_path).returncode == 0
    known = tmp_path / "known-failures.json"
    known.write_text(known.read_text(), "utf-8-sig", newline="\r\n")
    assert run(*FAULT, "--known-failures", known).returncode == 0
    assert statuses(tmp_path)[RULE] == "known_failure"

    mended = run("--known-failures", known)
    assert (mended.returncode, report_in(tmp_path)["stale_known_failures"]) == (1, CHECKS)
    assert f"STALE {RULE}" in mended.stdout
    assert f"REMOVED {RULE}" in conformance("known-failures", "conformance-report", cwd=tmp_path).stdout
    assert run("--known-failures", known).returncode == 0


def test_a_known_failure_that_the_seed_does_not_draw_is_not_stale(run, tmp_path):
    fault = ["--command", seeded("follows-one-hop")]
    finding = tiny_profile(tmp_path / "other", ("selection", "no-remote", 20))
    conformance("run", *finding, *QUICKLY, *fault, cwd=tmp_path)
    conformance("known-failures", "conformance-report", cwd=tmp_path)
    assert run(*fault, "--known-failures=known-failures.json").returncode == 0
    assert statuses(tmp_path)["execute.structural-expansion"] == "known_failure"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('{"format_version": 1, "known_failures": ["plan.hash-cannonical"]}', f"did you mean {RULE}?"),
        ('{"format_version": 1, "known_failures": [{"rule": 3}]}', "$.known_failures[0].rule"),
        ('{"format_version": 1, "known_failures": [],}', "not JSON"),
        ("[" * 100_000, "nested too deeply"),
    ],
    ids=["id", "type", "comma", "nesting"],
)
def test_a_mistake_in_known_failures_is_one_line_and_costs_no_report(run, tmp_path, text, words):
    (tmp_path / "known.json").write_text(text)
    (tmp_path / "conformance-report").mkdir()
    (tmp_path / "conformance-report/report.json").write_text("{}")
    done = run("--known-failures=known.json")
    [line] = done.stderr.splitlines()
    assert (done.returncode, "known.json: " in line, words in line) == (2, True, True)
    assert report_in(tmp_path) == {}


@pytest.mark.parametrize(("action", "code", "label"), [("block", 1, "THRESHOLD"), ("warn", 0, "WARNING")])
def test_a_threshold_blocks_or_warns(run, tmp_path, action, code, label):
    path = tmp_path / "registry/profiles/tiny.json"
    profile = json.loads(path.read_bytes())
    profile["gate"]["thresholds"] = [{"metric": "cases", "action": action, "min": 5}]
    path.write_text(json.dumps(profile))
    done = run()
    assert (done.returncode, f"{label} Cases is 4, under 5." in done.stdout) == (code, True)


def test_an_executor_that_always_runs_everything_is_incomplete(tmp_path):
    profile = tiny_profile(tmp_path, ("selection", "no-remote", 3), blocking=["execute.accounting"])
    done = conformance("run", *profile, *QUICKLY, "--command", seeded("always-goes-full"), cwd=tmp_path)
    assert (done.returncode, report_in(tmp_path)["verdict"]) == (1, "incomplete")
    assert "chances in supplied mode, no run left a test file out" in done.stdout


def test_a_script_is_judged_through_the_shim(tmp_path):
    command = shlex.join([sys.executable, "-m", "script_shim", "--", str(SCRIPT)])
    profile = tiny_profile(tmp_path, ("same-plan", "no-remote", 6), ("listed-changes", "no-remote", 8))
    arguments = [*profile, "--min-confidence=0.8", "--command", command]
    assert conformance("run", *QUICKLY, *arguments, cwd=tmp_path).returncode == 0
    assert statuses(tmp_path)["plan.hash-deterministic"] == "proven"
    assert not (tmp_path / "conformance-report/certificate.json").exists()


def test_a_command_that_does_not_exist_is_blocked(run, tmp_path):
    done = run("--command", "./no-such-program")
    [line] = done.stdout.splitlines()
    assert (done.returncode, report_in(tmp_path)["verdict"]) == (3, "blocked")
    assert line.startswith("BLOCKED")
    assert "no-such-program" in line


def test_a_dry_run_resolves_the_plan_for_the_declared_roles(tmp_path):
    whole = conformance("plan", "--profile=smoke", cwd=tmp_path).stdout
    dry = conformance(
        "run", "--profile=smoke", "--dry-run", "--command", seeded("planner-only"), cwd=tmp_path
    )
    assert dry.stdout.startswith("Declared: planner\n")
    assert ("same-plan" in whole, "tampered-plans" in whole) == (True, True)
    assert ("same-plan" in dry.stdout, "tampered-plans" in dry.stdout) == (True, False)
    assert not list(tmp_path.iterdir())

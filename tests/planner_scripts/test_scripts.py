"""The scripts, and the faults seeded in them, judged through --plan-command."""

import datetime
import json
import shlex
import shutil
import sys
import tomllib
from collections import Counter
from functools import cache

import pytest

from conformance.cli.configuration import Configuration
from conformance.cli.target import make_target
from conformance.engine.run import Options, run
from conformance.engine.saved import failure_of
from conformance.report.proof import missing_proof
from conformance.words import read_words
from conformance.words.sources import files_of
from planner_scripts import FOLDER, source_of
from tests.conformance.drawing import conformance, registry, report_in

FAULTS = {each["id"]: each for each in json.loads((FOLDER / "faults.json").read_bytes())["faults"]}
# They need nothing but the standard library, and start in half the time without the rest.
PYTHON = shlex.join([sys.executable, "-S"])
COMMANDS = {
    "flat.py": f"{PYTHON} flat.py --json",
    "nested.py": f"{PYTHON} nested.py",
    "plan.mjs": "node plan.mjs",
    "flat_planner.py": f"{PYTHON} flat_planner.py",
    "nested_planner.mjs": "node nested_planner.mjs",
}
SCRIPTS = [pytest.param(name, marks=[pytest.mark.node] * name.endswith(".mjs")) for name in COMMANDS]
# They print nothing wrong, so the suite can only find that they never showed the rule.
NEVER_SHOWN = {"script-always-full"}


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    """What `init` wrote for the right script, as a team would have it before a fault creeps in."""

    @cache
    def of(script):
        shutil.copy(FOLDER / script, folder := tmp_path_factory.mktemp("init"))
        assert conformance("init", "--plan-command", COMMANDS[script], cwd=folder).returncode == 0
        return {"script": tomllib.loads((folder / "conformance.toml").read_text())["script"]}

    return of


def is_caught(fault, seed, profile, tables, folder, monkeypatch):
    script, text = source_of(fault)
    (folder / script).write_text(text, encoding="utf-8")
    monkeypatch.chdir(folder)
    target = make_target(plan_command=COMMANDS[script], config=Configuration(tables=tables(script)))
    rule = FAULTS[fault]["rule"]
    words = read_words(files_of(target)) if profile == "release" else ()
    asked = Options(profile, seed, frozenset([rule]), fail_fast=True, shrink=False, words=words)
    findings = run(target, registry(), asked)
    assert not findings.blocked
    if fault in NEVER_SHOWN:
        return bool(missing_proof(registry().rules[rule], findings))
    return any(each.rule == rule and not failure_of(each).ending for each in findings.failures.values())


def test_each_planner_rule_has_two_faults_that_apply():
    per_rule = Counter(fault["rule"] for fault in FAULTS.values())
    assert (len(per_rule), min(per_rule.values()) >= 2) == (10, True)
    for fault in FAULTS:
        script, text = source_of(fault)
        assert text != (FOLDER / script).read_text(encoding="utf-8")


def test_init_and_a_bare_run_judge_every_planner_rule(tmp_path):
    shutil.copy(FOLDER / "flat.py", tmp_path)
    conformance("init", "--plan-command", COMMANDS["flat.py"], cwd=tmp_path, check=True)
    done = conformance("run", "--profile=smoke", "--seed=1", "--jobs=1", cwd=tmp_path)
    report = report_in(tmp_path)
    assert (done.returncode, report["level"], "LEARNED" in done.stdout) == (0, "core", False), done.stdout
    proven = {rule["id"] for rule in report["rules"] if rule["status"] == "proven"}
    assert proven == {fault["rule"] for fault in FAULTS.values()}


@pytest.mark.parametrize(
    "fault",
    [
        *(
            "script-on-by-default",
            "script-broken-json-means-scoped",
            "script-list-echoed",
            "script-release-ignored",
        ),
        *("script-no-instructions", "script-location-in-hash", "script-content-not-hashed"),
        *("script-hash-follows-upstream", "script-plan-saved-in-repository", "script-untracked-omitted"),
        *("script-guesses-outrank-imports", "script-core-folder-is-shallow"),
    ],
)
def test_a_fault_of_each_rule_is_caught(fault, tables, tmp_path, monkeypatch):
    assert is_caught(fault, 1, "core", tables, tmp_path, monkeypatch)


@pytest.mark.parametrize(
    ("matching", "forms", "verdict"),
    [
        ("path.startswith(pattern.rstrip('/') + '/')", "folder, folder/", "pass"),
        ("False", "exact", "fail"),
        pytest.param("path == pattern", "exact", "pass", marks=pytest.mark.nightly),
        pytest.param(
            "__import__('pathlib').PurePath(path).match(pattern)",
            "exact, *.suffix",
            "pass",
            marks=pytest.mark.nightly,
        ),
    ],
)
def test_a_script_is_held_to_the_dialect_that_it_shows(matching, forms, verdict, tmp_path):
    text = (FOLDER / "flat.py").read_text(encoding="utf-8")
    (tmp_path / "flat.py").write_text(text.replace("any(matches(pattern, path)", f"any({matching}"))
    asked = ["--profile=smoke", "--rule=plan.escalation", "--seed=1", "--jobs=1", "--no-shrink"]
    done = conformance("run", "--plan-command", COMMANDS["flat.py"], *asked, cwd=tmp_path)
    assert f"forms of core_paths: {forms}\n" in done.stdout
    assert report_in(tmp_path)["verdict"] == verdict, done.stdout


@pytest.mark.nightly
@pytest.mark.parametrize("script", SCRIPTS)
@pytest.mark.weekly
def test_a_right_script_is_certified_with_no_file_at_all(script, tmp_path):
    shutil.copy(FOLDER / script, tmp_path)
    done = conformance("run", "--plan-command", COMMANDS[script], "--jobs=1", cwd=tmp_path)
    certificate = json.loads((tmp_path / "conformance-report/certificate.json").read_bytes())
    assert (done.returncode, certificate["level"]) == (0, "core"), done.stdout
    assert any(line.startswith("release") for line in certificate["binding"])


@pytest.mark.nightly
@pytest.mark.parametrize("script", SCRIPTS)
@pytest.mark.weekly
def test_a_right_script_passes_with_the_flags_that_init_finds(script, tmp_path):
    shutil.copy(FOLDER / script, tmp_path)
    conformance("init", "--plan-command", COMMANDS[script], cwd=tmp_path, check=True)
    rules = ["--rule=plan.explicit-list", "--rule=plan.escalation", "--rule=plan.exact-changes"]
    done = conformance("run", *rules, "--jobs=1", cwd=tmp_path)
    assert (done.returncode, "3 proven" in done.stdout) == (0, True), done.stdout


@pytest.mark.nightly
@pytest.mark.parametrize("fault", FAULTS)
def test_every_fault_is_caught(fault, tables, tmp_path, monkeypatch):
    seed = datetime.date.today().toordinal()
    assert is_caught(fault, seed, "release", tables, tmp_path, monkeypatch), f"seed {seed}"


@pytest.mark.nightly
@pytest.mark.parametrize("seed", range(10))
def test_smoke_catches_a_hash_that_follows_the_upstream_branch(seed, tables, tmp_path, monkeypatch):
    assert is_caught("script-hash-follows-upstream", seed, "smoke", tables, tmp_path, monkeypatch)

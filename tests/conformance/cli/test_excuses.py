"""A known failure excuses one bug, on every seed and in every command, and nothing else."""

import json
import shutil
from pathlib import Path

import msgspec
import pytest

from conformance.model import steps as s
from conformance.model.case import Case
from tests.conformance.cli.test_verdicts import write_case
from tests.conformance.drawing import conformance, report_in, seeded, tiny_profile
from tests.conformance.engine.wrapped import wrapped
from tests.seeded_faults.forking import forking

RULE, BUG, SECOND_BUG = "plan.exact-changes", "misses-untracked-files", "rename-hides-old-path"
CHECK = f"{RULE}/untracked-file-missing"
# The release that first wrote format 2 wrote this for BUG. Never write it again.
SAMPLE = Path(__file__).with_name("known-failures-2.json")
KNOWN, CHANGES = "--known-failures=known-failures.json", ("local-changes", "no-remote", 4)
POLICY = s.WritePolicy({"enabled": True})
START = (s.Write("old.py", "text\n"), POLICY, s.Commit())
BOTH_BUGS = [
    (*START, s.Write("new.py"), s.Plan()),
    (*START, s.Move("old.py", "moved.py"), s.Stage(), s.Plan()),
]
# Each breaks another check, for the same bug.
CONSEQUENCES = [
    (POLICY, s.Plan()),
    (*START, s.Nest("vendor"), s.Plan()),
    (*START, s.Nest("vendor", submodule=True), s.Commit(), s.Write("vendor/new.py"), s.Plan()),
    (*START, s.Write("new.py"), s.Plan(name="plan"), s.Accept("plan"), s.Stage(), s.Plan()),
    (*START, s.Untrack("old.py"), s.Write("old.py", "edited\n"), s.Plan()),
]


@pytest.fixture
def run(tmp_path):
    shutil.copy(SAMPLE, tmp_path / "known-failures.json")

    def run(command, *arguments, cases=(), seed=1):
        (tmp_path / "stored").mkdir(exist_ok=True)
        for number, steps in enumerate(cases):
            write_case(tmp_path / f"stored/{number}.json", *steps)
        options = [
            *tiny_profile(tmp_path, CHANGES),
            f"--seed={seed}",
            "--jobs=1",
            "--no-shrink",
            "--corpus=stored",
        ]
        return conformance("run", *options, "--command", command, *arguments, cwd=tmp_path)

    with forking():
        yield run


def write_entries(folder, *entries, version=1):
    document = {"format_version": version, "known_failures": entries}
    (folder / "known-failures.json").write_text(json.dumps(document))


def entries_in(folder):
    return json.loads((folder / "known-failures.json").read_bytes())["known_failures"]


def failed_rules(folder):
    return [rule["id"] for rule in report_in(folder)["rules"] if rule["status"] == "failed"]


def test_a_second_bug_under_an_excused_rule_fails_the_gate(run, tmp_path):
    done = run(wrapped(BUG, SECOND_BUG), KNOWN, cases=BOTH_BUGS)
    assert (done.returncode, failed_rules(tmp_path)) == (1, [RULE])
    assert f"FAILED {RULE}/deleted-file-missing" in done.stdout
    assert f"KNOWN {CHECK}" in done.stdout


def test_what_is_excused_on_one_seed_is_excused_on_others_and_in_other_commands(run, tmp_path):
    (tmp_path / "known-failures.json").unlink()
    assert run(wrapped(BUG), cases=BOTH_BUGS[:1]).returncode == 1
    assert conformance("known-failures", "conformance-report", cwd=tmp_path).returncode == 0
    assert [entry["check"] for entry in entries_in(tmp_path)] == [CHECK]

    replay = ["replay", f"conformance-report/failures/{RULE}.json", "--command", wrapped(BUG)]
    for option, code in (("--rule=plan.*", 1), (KNOWN, 0), ("--rule=policy.*", 0)):
        assert conformance(*replay, option, cwd=tmp_path).returncode == code

    done = run(wrapped(BUG), KNOWN, cases=CONSEQUENCES, seed=2)
    assert (done.returncode, done.stdout.count("KNOWN "), "WARNING" in done.stderr) == (0, 1, False), (
        done.stdout
    )
    assert {"plan.escalation", "accept.current-evidence"} <= {
        f["rule"] for f in report_in(tmp_path)["failures"]
    }

    fuzz = ["fuzz", *tiny_profile(tmp_path, CHANGES), "--jobs=1", "--for=0.5s", "--corpus=corpus", "--seed=3"]
    assert conformance(*fuzz, "--command", wrapped(BUG), KNOWN, cwd=tmp_path).returncode == 0
    assert list(tmp_path.glob("corpus/*.json")) == []


@pytest.mark.parametrize(
    ("option", "code"), [("--rule=plan.*", 1), ("--rule=plan.exact-*", 0), ("--min-confidence=0.8", 0)]
)
def test_fuzz_and_replay_take_the_filters_of_run(run, tmp_path, option, code):
    options = ["--command", seeded("precedence-is-sorted"), option]
    write_case(tmp_path / "case.json", s.Plan())
    fuzz = ["fuzz", *tiny_profile(tmp_path, CHANGES), "--jobs=1", "--for=0.2s", "--corpus=corpus", "--seed=3"]
    for command in (["replay", "case.json"], fuzz):
        assert conformance(*command, *options, cwd=tmp_path).returncode == code


@pytest.mark.nightly
@pytest.mark.parametrize("seed", [4, 5, 6])
def test_the_stored_excuse_holds_for_all_of_smoke(run, tmp_path, seed):
    done = conformance(
        "run", "--profile=smoke", f"--seed={seed}", "--command", wrapped(BUG), KNOWN, cwd=tmp_path
    )
    assert done.returncode == 0, done.stdout


def test_an_entry_of_format_1_excuses_only_what_its_case_breaks(run, tmp_path):
    write_entries(tmp_path, {"rule": RULE, "case": msgspec.to_builtins(Case("any", "any", BOTH_BUGS[0]))})
    done = run(wrapped(BUG, SECOND_BUG), KNOWN, cases=BOTH_BUGS)
    assert (done.returncode, f"KNOWN {CHECK}" in done.stdout, done.stderr) == (1, True, "")
    for number, code in enumerate((0, 1)):
        replay = ["replay", f"stored/{number}.json", "--command", wrapped(BUG, SECOND_BUG), KNOWN]
        assert conformance(*replay, cwd=tmp_path).returncode == code
    conformance("known-failures", "conformance-report", cwd=tmp_path)
    assert [entry.get("check") for entry in entries_in(tmp_path)] == [None, f"{RULE}/deleted-file-missing"]


def test_a_bare_rule_is_excused_whole_and_says_how_to_narrow_it(run, tmp_path):
    write_entries(tmp_path, {"rule": RULE, "reason": "Ticket 7"})
    done = run(wrapped(BUG, SECOND_BUG), KNOWN, cases=BOTH_BUGS)
    assert done.returncode == 0, done.stdout
    advice = done.stderr.splitlines()[0].partition("To narrow it to checks: conformance ")[2]
    assert conformance(*advice.replace("REPORT", "conformance-report").split(), cwd=tmp_path).returncode == 0
    assert [(entry["check"], entry["reason"]) for entry in entries_in(tmp_path)] == [
        (f"{RULE}/deleted-file-missing", "Ticket 7"),
        (CHECK, "Ticket 7"),
    ]


def test_a_crash_is_never_excused(run, tmp_path):
    write_entries(tmp_path, RULE)
    assert (run(wrapped("crashes"), KNOWN).returncode, failed_rules(tmp_path)) == (1, [RULE])
    assert (
        f"LEFT OUT {RULE}/crash" in conformance("known-failures", "conformance-report", cwd=tmp_path).stdout
    )
    write_entries(tmp_path, f"{RULE}/crash", version=2)
    done = run(seeded(BUG), KNOWN)
    assert (done.returncode, "a crash or a hang cannot be excused" in done.stderr) == (2, True)

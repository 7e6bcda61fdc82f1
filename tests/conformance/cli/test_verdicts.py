"""A pass is earned, and a failure sends its reader to the right place."""

import json
import os
import shlex
import signal
import subprocess
from xml.etree import ElementTree

import pytest

from conformance.files import write_json
from conformance.model import steps as s
from conformance.model.case import Case
from tests.conformance.drawing import CONFORMANCE, conformance, report_in, seeded, tiny_profile
from tests.conformance.engine.wrapped import wait_until, wrapped
from tests.seeded_faults.forking import forking

CHANGES = ("local-changes", "no-remote", 2)


@pytest.fixture(autouse=True)
def forks():
    with forking():
        yield


@pytest.fixture
def run(tmp_path):
    def run(command, *entries, blocking=(), options=("--no-shrink",)):
        profile = tiny_profile(tmp_path, *entries, blocking=blocking)
        return conformance(
            "run", *profile, "--seed=1", "--jobs=1", *options, "--command", command, cwd=tmp_path
        )

    return run


def result_of(folder, rule):
    return next(each for each in report_in(folder)["rules"] if each["id"] == rule)


def write_case(path, *steps):
    write_json(
        path, {"format_version": 1, "rule": "plan.escalation", "case": Case("same-plan", "no-remote", steps)}
    )


def replayed(folder, command, *steps):
    write_case(folder / "case.json", *steps)
    return conformance("replay", "case.json", "--command", command, cwd=folder)


def test_a_hash_of_names_alone_fails_although_no_digest_is_shown(tmp_path):
    done = replayed(
        tmp_path, seeded("hashes-only-names"), s.Write("a.py"), s.Plan(), s.Write("a.py", "2"), s.Plan()
    )
    assert (done.returncode, "FAILED plan.hash-sensitive/blind-to-content" in done.stdout) == (1, True)


def test_an_executor_whose_runs_cannot_be_watched_is_incomplete(run, tmp_path):
    entries, rule = (
        (("fallback-commands", "no-remote", 12), ("scoped-runs", "no-remote", 1)),
        "execute.really-runs",
    )
    done = run(seeded("declares-only-unknown-ecosystems"), *entries, blocking=[rule])
    verdict = next(line for line in done.stdout.splitlines() if line.startswith("INCOMPLETE"))
    assert (done.returncode, "ecosystem cargo-nextest, ecosystem go test" in verdict) == (1, True)
    assert "ecosystem go test" in report_in(tmp_path)["untried"]
    result = result_of(tmp_path, rule)
    assert (result["status"], result["cases"] > 0) == ("unproven", True)

    junit = ElementTree.parse(tmp_path / "conformance-report/junit.xml")
    assert result["hint"] in junit.find(f".//testcase[@name='{rule}']/failure").text
    times = [float(case.get("time")) for case in junit.iter("testcase")]
    assert sum(times) == pytest.approx(report_in(tmp_path)["seconds"]["wall"], abs=0.05)


def test_narrowing_in_one_pair_of_mode_and_ecosystem_does_not_stand_for_another(run, tmp_path):
    own = (("breaking-changes", f"{name}-direct", 2) for name in ("pytest", "jest"))
    rule = "execute.safe-selection"
    done = run(seeded("own-mode-never-narrows-jest"), *own, ("selection", "no-remote", 8), blocking=[rule])
    narrowed = {pair: row["narrowed"] > 0 for pair, row in report_in(tmp_path)["tally"]["selection"].items()}
    assert narrowed == {"own/pytest": True, "own/jest": False, "supplied/pytest": True, "supplied/jest": True}
    assert (done.returncode, result_of(tmp_path, rule)["status"]) == (1, "unproven")
    assert "in own mode with jest, no run left a test file out" in done.stdout


def test_the_clauses_that_no_case_reached_are_named(run, tmp_path):
    done = run(seeded("planner-only"), ("local-changes", "not-git", 2))
    reached = {each["check"]: each["cases"] for each in result_of(tmp_path, "plan.exact-changes")["clauses"]}
    assert reached["plan.exact-changes/unknown-changes-listed"] == 2
    assert reached["plan.exact-changes/deleted-file-missing"] == 0
    assert "UNREACHED No case reached these checks of proven rules: plan." in done.stdout
    assert "`deleted-file-missing`" in (tmp_path / "conformance-report/summary.md").read_text("utf-8")


def test_a_locale_that_the_machine_lacks_is_named(tmp_path):
    done = replayed(tmp_path, seeded("planner-only"), s.SetEnvironment({"LC_ALL": "xx_XX.UTF-8"}), s.Plan())
    assert "Not covered: the locale xx_XX.UTF-8, which this machine lacks" in done.stdout


@pytest.mark.parametrize(("kind", "code", "label"), [("subtle", 1, "MISSED"), ("fatal", 0, "caught")])
def test_self_check_takes_a_crash_for_a_catch_only_if_that_is_the_fault(tmp_path, kind, code, label):
    listing = json.dumps(
        {"faults": [{"name": "crashes", "rule": "plan.exact-changes", "kind": kind}], "variants": []}
    )
    script = f'if [ "$1" = --list ]; then echo {shlex.quote(listing)}; else exec {wrapped()} "$1"; fi'
    catalogue = shlex.join(["sh", "-c", script, "catalogue"])
    done = conformance("self-check", "--jobs=1", "--catalogue", catalogue, cwd=tmp_path)
    assert (done.returncode, done.stdout.split()[0]) == (code, label)


def test_an_executor_may_check_the_analysis_before_the_plan(tmp_path):
    damaged = s.Execute("plan", analysis=s.Analysis(), forgery=(s.Edit(("change_fingerprint",), 7),))
    done = replayed(tmp_path, seeded("analysis-before-plan"), s.Plan(name="plan", ask=False), damaged)
    assert (done.returncode, done.stdout.endswith(": no rule broke in 1 call.\n")) == (0, True)


def test_the_root_cause_comes_alone_with_its_request_and_shrinks_later(run, tmp_path):
    command = seeded("ignores-release")
    offer = s.Accept("plan", s.Changes(release=True))
    steps = (s.WritePolicy({"enabled": True}), s.Commit(), s.Plan(), s.Plan(offer.changes, "plan"), offer)
    write_case(tmp_path / "stored/case.json", *steps)
    entries = ((name, "no-remote", 2) for name in ("same-plan", "different-plans"))
    done = run(command, *entries, options=["--no-shrink", "--corpus=stored"])
    [headline] = [line for line in done.stdout.splitlines() if line.startswith("FAILED")]
    assert headline.startswith("FAILED plan.escalation/release-missing")
    assert result_of(tmp_path, "plan.hash-deterministic")["status"] == "proven"
    assert "It would also explain accept.current-evidence/" in done.stdout
    assert any("Sent: plan {" in line and '"release": true' in line for line in done.stdout.splitlines())

    path = tmp_path / "conformance-report/failures/plan.escalation.json"
    again = conformance("replay", path, "--shrink", "--command", command, cwd=tmp_path)
    assert (again.returncode, "steps to 1." in again.stdout) == (1, True)
    assert [step["step"] for step in json.loads(path.read_bytes())["case"]["steps"]] == ["plan"]


def test_shrinking_that_runs_out_of_time_says_how_to_go_on(tmp_path):
    profile = tiny_profile(tmp_path, CHANGES)
    path = tmp_path / "registry/profiles/tiny.json"
    path.write_text(json.dumps(json.loads(path.read_bytes()) | {"shrinkSeconds": 0.001}))
    done = conformance(
        "run", *profile, "--seed=1", "--jobs=1", "--command", seeded("precedence-is-sorted"), cwd=tmp_path
    )
    assert "Shrinking ran out of time. Add --shrink" in done.stdout


@pytest.mark.parametrize(
    ("fault", "step", "words"),
    [
        ("hash-includes-time-zone", s.SetEnvironment({"TZ": "EAST-14"}), "the variable TZ=EAST-14"),
        (
            "obeys-show-untracked-files",
            s.Configure({"status.showUntrackedFiles": "no"}),
            "status.showuntrackedfiles=no",
        ),
        ("gives-up-beside-a-remote", s.AddRemote("mirror", "path"), "With the remote mirror"),
    ],
)
def test_what_made_two_plans_differ_is_named_first(tmp_path, fault, step, words):
    done = replayed(tmp_path, seeded(fault), s.Commit(), s.Write("a.py"), s.Plan(), step, s.Plan())
    assert (done.returncode, words in done.stdout.splitlines()[1]) == (1, True), done.stdout


def test_a_refusal_is_shown_as_one(tmp_path):
    done = replayed(tmp_path, seeded("refuses-every-policy"), s.Plan())
    assert "A good plan request was refused as invalid_policy: the policy is invalid" in done.stdout
    assert (done.stdout.count("FAILED"), "got nothing" in done.stdout) == (1, False)


def test_a_log_on_standard_output_breaks_a_protocol_rule(run, tmp_path):
    done = run(wrapped("chats"), ("local-changes", "no-remote", 4))
    assert [each["check"] for each in report_in(tmp_path)["failures"]] == [
        "protocol.handshake/logs-on-stdout"
    ]
    assert (done.returncode, "log to standard error" in done.stdout) == (1, True)


def test_a_healthy_shard_is_not_called_incomplete(run, tmp_path):
    done = run(seeded("planner-only"), CHANGES, ("handshake", "no-remote", 1), options=["--shard=1/2"])
    assert (done.returncode, "INCOMPLETE" in done.stdout, "NO FAILURE" in done.stdout) == (0, False, True)
    said = report_in(tmp_path)
    assert said["summary"] in done.stdout.splitlines()
    assert f"the verdict is {said['verdict']}" in said["summary"]
    assert "not applicable" not in done.stdout + (tmp_path / "conformance-report/report.html").read_text()


@pytest.mark.parametrize(("name", "code"), [("planner-only", 0), ("precedence-is-sorted", 1)])
def test_a_closed_pipe_does_not_change_the_exit_code(tmp_path, name, code):
    reader, writer = os.pipe()
    os.close(reader)
    command = [*CONFORMANCE, "run", *tiny_profile(tmp_path, CHANGES), "--jobs=1", "--no-shrink"]
    with open(writer, "wb") as closed:
        done = subprocess.run(
            [*command, "--command", seeded(name)], cwd=tmp_path, stdout=closed, stderr=subprocess.PIPE
        )
    assert (done.returncode, done.stderr) == (code, b"")


@pytest.mark.parametrize("option", ["--timeout", "--min-confidence"])
def test_nan_is_wrong_usage(tmp_path, option):
    done = conformance("run", option, "nan", cwd=tmp_path)
    assert (done.returncode, "nan is not a number" in done.stderr) == (2, True)


def test_fuzz_keeps_the_failure_that_it_is_shrinking_when_it_is_ended(tmp_path):
    log = tmp_path / "stalled.log"
    fuzz = ["fuzz", *tiny_profile(tmp_path, CHANGES), "--jobs=1", "--for=10m", "--corpus=corpus", "--seed=1"]
    command = wrapped("stalls-without-commit", log, "precedence-is-sorted")
    with subprocess.Popen([*CONFORMANCE, *fuzz, "--command", command], cwd=tmp_path) as suite:
        wait_until(lambda: log.exists() and log.read_text())
        suite.send_signal(signal.SIGTERM)
    [kept] = (tmp_path / "corpus").iterdir()
    assert (suite.returncode, json.loads(kept.read_bytes())["rule"]) == (1, "plan.instructions")
    assert report_in(tmp_path)["failures"][0]["shrinking_ran_out"]

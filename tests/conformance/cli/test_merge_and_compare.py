import json
import shutil

import msgspec
import pytest
from msgspec.structs import replace

from conformance.certificate.document import certificate_for
from conformance.engine.coverage import Coverage
from conformance.files import write_json
from conformance.report.compare import BARELY_TRIED, NEVER_TRIED, PASSED
from conformance.report.folder import read_report
from conformance.report.model import Clause, Measure
from conformance.report.saving import savings_of
from tests.conformance.drawing import conformance, seeded, tiny_profile
from tests.conformance.report.test_certificate import STORED, command, passing_report

ENTRIES = (("local-changes", "no-remote", 5), ("evidence", "no-remote", 5), ("selection", "no-remote", 10))


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shards")
    profile = tiny_profile(folder, *ENTRIES, blocking=["accept.current-evidence", "plan.exact-changes"])
    common = ["run", *profile, "--jobs=1", "--no-shrink", "--command", seeded("hashes-spaced-json")]
    for name, seed, shard in (("all", 1, "1/1"), ("a", 1, "1/2"), ("b", 1, "2/2"), ("foreign", 2, "2/2")):
        conformance(*common, f"--seed={seed}", f"--shard={shard}", f"--report={name}", cwd=folder)
    return folder


def merge(folder, *shards):
    options = [f"--registry={folder / 'registry'}", f"--report={folder / 'merged'}"]
    return command("merge", *(folder / shard for shard in shards), *options)


def test_shards_add_up_to_the_unsplit_run(runs):
    assert merge(runs, "b", "a").exit_code == 1
    whole, merged, part = (
        json.loads((runs / n / "report.json").read_bytes()) for n in ("all", "merged", "a")
    )
    for key in ("verdict", "cases", "rules", "setup", "implementation"):
        assert merged[key] == whole[key]
    assert 0 < part["cases"] < whole["cases"]
    assert (runs / "merged/failures/plan.hash-canonical.json").is_file()


@pytest.mark.parametrize(
    ("shards", "words"),
    [
        (["a"], "missing shards: 2/2"),
        (["a", "foreign"], "its seed is 2"),
        (["a", "a", "b"], "repeated"),
        (["a", "gone"], "No such file"),
        ([], "each shard"),
    ],
)
def test_a_missing_foreign_or_repeated_shard_is_refused(runs, shards, words):
    write_json(runs / "merged/certificate.json", {})
    done = merge(runs, *shards)
    assert (done.exit_code, words in done.stderr) == (2, True)
    assert not list(runs.glob("merged/*.json"))


def without_failures(report):
    report["failures"], report["verdict"] = [], "incomplete"
    for rule in report["rules"]:
        rule |= {"status": "proven", "failures": []} if rule["failures"] else {}


@pytest.mark.parametrize(
    ("source", "others", "edit", "words"),
    [
        ("a", ["a"], lambda report: report["setup"].update(shard=[2, 2]), "that this shard of tiny plays"),
        ("a", ["a", "b"], lambda report: report["setup"].update(shard=[3, 2]), "shard 3/2"),
        ("foreign", ["a"], lambda report: report.update(seed=1), "plays on seed 1"),
        ("all", [], lambda report: report.update(profile="release"), "that this shard of release plays"),
        ("all", [], without_failures, "lists no such failure"),
        ("all", [], lambda report: report.update(verdict="pass"), "its verdict and its counts"),
        ("all", [], lambda report: report["tally"]["played"].pop("evidence"), "lacks cases of evidence"),
        ("b", ["a"], lambda report: report["setup"].update(min_saving=0.5), "its --min-saving is"),
        (
            "b",
            ["a"],
            lambda report: report["setup"].update(artifacts=[{"name": "x", "kind": "file", "digest": "x"}]),
            "its list of artifacts is",
        ),
    ],
)
def test_a_shard_is_held_against_its_share_and_against_itself(runs, tmp_path, source, others, edit, words):
    edited = shutil.copytree(runs / source, tmp_path / "edited")
    edit(report := json.loads((edited / "report.json").read_bytes()))
    write_json(edited / "report.json", report)
    done = merge(runs, edited, *others)
    assert (done.exit_code, words in done.stderr) == (2, True), done.output


@pytest.mark.nightly
def test_shards_with_a_corpus_and_a_filter_are_sound(runs):
    options = ["--registry=registry", "--profile=tiny", "--corpus=all/failures", "--rule=plan.*", "--jobs=1"]
    for number in "123":
        conformance("run", "--reference", *options, f"--shard={number}/3", f"--report={number}", cwd=runs)
    assert merge(runs, *"123").exit_code == 0


@pytest.fixture
def compared(tmp_path):
    def regressions(old, new):
        """The names that regressed, with every change's note."""
        for name, document in (("old", old), ("new", new)):
            write_json(tmp_path / name, document)
        done = command("compare", tmp_path / "old", tmp_path / "new", "--json")
        changes = json.loads(done.stdout)["changes"]
        worse = {each["name"] for each in changes if each["is_regression"]}
        notes = {each["note"] for each in changes}
        code = 1 if worse else 3 if notes & {NEVER_TRIED, BARELY_TRIED} else 0
        assert done.exit_code == command("compare", tmp_path / "old", tmp_path / "new").exit_code == code
        return worse, {each["note"] for each in changes} - {""}

    return regressions


def with_rule(report, name, **fields):
    return replace(report, rules=tuple(replace(r, **fields) if r.id == name else r for r in report.rules))


def as_fuzz(report):
    verdict = "fail" if report.failures else "incomplete"
    return replace(report, verdict=verdict, setup=replace(report.setup, is_fuzz=True))


@pytest.mark.parametrize("status", ["failed", "known_failure", "unproven", "not_applicable"])
def test_losing_a_proof_is_a_regression_and_gaining_one_is_not(compared, status):
    passed = passing_report()
    worse = with_rule(passed, "protocol.handshake", status=status, is_blocking=True)
    assert (compared(passed, worse)[0], compared(worse, passed)[0]) == ({"protocol.handshake"}, set())


def test_a_change_of_suite_is_kept_apart_from_a_change_of_implementation(tmp_path):
    write_json(tmp_path / "old", certificate_for(passed := passing_report()))
    newer_suite = replace(passed, setup=replace(passed.setup, suite_version="9"))
    newer_implementation = replace(passed, implementation=replace(passed.implementation, version="9"))
    for new, expected in ((newer_suite, (True, False)), (newer_implementation, (False, True))):
        write_json(tmp_path / "new", new)
        result = json.loads(command("compare", tmp_path / "old", tmp_path / "new", "--json").stdout)
        assert (result["suite_changed"], result["implementation_changed"]) == expected


@pytest.mark.parametrize("key", ["roles", "modes", "ecosystems"])
def test_a_lost_role_mode_or_ecosystem_is_a_regression(compared, key):
    passed = passing_report()
    less = replace(passed, implementation=replace(passed.implementation, **{key: ()}))
    assert (compared(passed, less)[0], compared(less, passed)[0]) == ({key}, set())


def narrowing(narrowed, chances, left_out=300):
    return replace(
        passing_report(),
        metrics=(Measure("narrowing-rate", "Narrowing rate", "share", narrowed / chances),),
        savings=savings_of({"own/jest": {"changes": 30, "unneeded": 300, "left_out": left_out}}),
        tally=Coverage(selection={"own/pytest": {"chances": chances, "narrowed": narrowed}}),
    )


def test_a_fall_in_narrowing_or_saving_beyond_noise_is_a_regression(compared):
    high, low = narrowing(480, 500), narrowing(115, 500)
    for old in (high, certificate_for(high)):
        assert compared(old, low)[0] == {"narrowing-rate", "own/pytest"}
    assert "narrowing-rate" in compared(json.loads((STORED / "certificate.json").read_bytes()), low)[0]
    assert compared(high, narrowing(480, 500, left_out=200))[0] == {"own/jest"}
    noise = [(low, high), (high, narrowing(468, 500, left_out=285)), (narrowing(5, 5), narrowing(2, 5))]
    assert [compared(*pair)[0] for pair in noise] == [set()] * 3


def test_a_failure_is_new_only_if_the_old_run_passed_it(compared, runs):
    real = read_report(runs / "all")
    rule, check = real.failures[0].rule, real.failures[0].check

    def run(held, broke=0, state="no-remote"):
        tally = Coverage(played={"any": {state: held + broke}}, checks={check: {"broke": broke}})
        tally.broken = {rule: {state: broke}} if broke else {}
        report = replace(passing_report(), tally=tally, failures=real.failures[: bool(broke)])
        fields = {"cases": 999, "clauses": (Clause(check, "", held + broke, False),)}
        report = with_rule(report, rule, status="failed" if broke else "proven", **fields)
        return replace(report, verdict="fail" if broke else "pass")

    assert compared(run(50), run(49, 1)) == ({"verdict", rule, check}, {PASSED})
    assert compared(run(0), run(0, 50)) == (set(), {NEVER_TRIED})
    assert compared(certificate_for(run(0)), run(0, 50)) == (set(), {NEVER_TRIED})
    assert compared(run(50), run(0, 50, "sha256")) == (set(), {NEVER_TRIED})
    assert compared(as_fuzz(run(50)), as_fuzz(run(48, 2))) == (set(), {BARELY_TRIED})
    assert compared(as_fuzz(run(50)), as_fuzz(run(30, 20))) == ({"verdict", rule, check}, {PASSED})
    shorter = with_rule(as_fuzz(run(50)), "protocol.handshake", status="unproven", is_blocking=True)
    assert compared(as_fuzz(run(50)), shorter)[0] == set()
    other = replace(run(49, 1), failures=(replace(real.failures[0], check=f"{rule}/other"),))
    assert compared(other, run(49, 1))[0] == {check}
    assert compared(run(49, 1), run(30, 20))[0] == set()


def test_a_corpus_case_that_the_old_run_passed_is_a_regression(compared, runs, tmp_path):
    shutil.copytree(runs / "all/failures", tmp_path / "corpus")
    options = [
        *tiny_profile(tmp_path, ("handshake", "no-remote", 1)),
        "--corpus=corpus",
        "--jobs=1",
        "--for=0",
    ]
    for name, implementation in (("a", "--reference"), ("b", f"--command={seeded('hashes-spaced-json')}")):
        conformance("fuzz", *options, implementation, f"--report={name}", cwd=tmp_path)
    old, new = read_report(tmp_path / "a"), read_report(tmp_path / "b")
    assert {"verdict", "plan.hash-canonical"} <= compared(old, new)[0]
    old.tally.stored.clear()
    assert "plan.hash-canonical" not in compared(old, new)[0]


def test_a_run_that_stopped_rules_no_regression_out(tmp_path):
    write_json(tmp_path / "old", as_fuzz(passing_report()))
    write_json(tmp_path / "new", replace(as_fuzz(passing_report()), stopped="it was interrupted"))
    done = command("compare", tmp_path / "old", tmp_path / "new")
    assert (done.exit_code, "CANNOT TELL" in done.output) == (3, True)


def test_a_rule_that_is_listed_twice_is_refused(tmp_path):
    for document in (msgspec.to_builtins(passing_report()), certificate_for(passing_report())):
        rules = [{**document["rules"][0], "status": "failed"}, *document["rules"]]
        write_json(tmp_path / "old", document)
        write_json(
            tmp_path / "new",
            {key: document[key] for key in document if key != "_passport"} | {"rules": rules},
        )
        done = command("compare", tmp_path / "old", tmp_path / "new")
        assert (done.exit_code, "twice" in done.output) == (2, True), done.output

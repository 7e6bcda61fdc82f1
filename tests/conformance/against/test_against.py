"""`--against`, on pairs of releases that no rule tells apart."""

import datetime
import json
import subprocess
import xml.etree.ElementTree as ElementTree

import pytest

from tests.conformance.against.releases import FAILING, FLAT, HARMLESS, SELECT, Pair, arguments, trigger
from tests.conformance.drawing import conformance, report_in, tiny_profile

nightly = pytest.mark.nightly
# Each night takes other seeds, and a failure names its own.
SEED = datetime.date.today().toordinal()


def gate(folder, pair, *options, seed=1, command="run"):
    """The cases that go where the contract is silent, and a few of the others."""
    entry = ("core-changes", "no-remote", 8) if pair.file == FLAT else ("selection", "no-remote", 40)
    named = (
        json.loads((folder / "named.json").read_text())
        if (folder / "new").exists()
        else arguments(folder, pair)
    )
    (folder / "named.json").write_text(json.dumps(named))
    profile = [*tiny_profile(folder, entry), "--seed", seed, "--jobs", 1] if command != "replay" else []
    return conformance(command, *named, *profile, *options, cwd=folder)


def differences_in(folder):
    report = report_in(folder)
    assert not report["failures"]
    assert report["previous"]["calls"]
    return {each["check"].removeprefix("against.") for each in report["previous"]["differences"]}


def marked(pairs):
    return [pytest.param(name, marks=[pytest.mark.node] * (pairs[name].file == SELECT)) for name in pairs]


@nightly
@pytest.mark.parametrize("name", marked(FAILING))
def test_a_release_that_narrows_or_moves_a_hash_fails(name, tmp_path, seed=SEED):
    done = gate(tmp_path, FAILING[name], seed=seed)
    assert done.returncode == 1, done.stdout
    assert differences_in(tmp_path) >= FAILING[name].differences, done.stdout


@nightly
@pytest.mark.parametrize("name", marked(HARMLESS))
def test_a_harmless_release_passes(name, tmp_path, seed=SEED):
    done, due = gate(tmp_path, HARMLESS[name], seed=seed), HARMLESS[name].differences
    assert done.returncode == 0, done.stdout
    assert differences_in(tmp_path) >= due if due else not differences_in(tmp_path), done.stdout


@pytest.mark.node
def test_a_difference_is_shown_saved_accepted_and_goes_stale(tmp_path):
    pair, name = FAILING["predictions-dropped"], "against.lost-test/predicted-test"
    done = gate(tmp_path, pair, "--name", "starter", "--build-version", "2.0")
    assert done.returncode == 1
    assert done.stdout.count(f"FAILED {name}") == 1
    assert ": was " in done.stdout
    assert "\nFAIL starter 2.0: " in done.stdout
    failed = ElementTree.parse(tmp_path / "conformance-report/junit.xml").findall(".//testcase[failure]")
    assert name in [case.get("name") for case in failed]

    script = ["sh", "conformance-report/differences/lost-test.predicted-test/repro.sh"]
    builds = (["env", f"IMPLEMENTATION=node {build}/executor.mjs", *script] for build in ("new", "old"))
    assert [subprocess.run(argv, cwd=tmp_path, capture_output=True).returncode for argv in builds] == [1, 0]
    assert gate(tmp_path, pair, "conformance-report", command="replay").returncode == 1
    alone = conformance("replay", "conformance-report", "--command", "node new/executor.mjs", cwd=tmp_path)
    assert (alone.returncode, "--against names no previous build" in alone.stdout) == (1, True)

    assert f"ADDED {name}" in conformance("known-failures", "conformance-report", cwd=tmp_path).stdout
    accepted = gate(tmp_path, pair, "--known-failures", "known-failures.json")
    assert (accepted.returncode, f"KNOWN {name}" in accepted.stdout) == (0, True)
    (tmp_path / "old/select.mjs").write_bytes((tmp_path / "new/select.mjs").read_bytes())
    later = gate(tmp_path, pair, "--known-failures", "known-failures.json")
    assert (later.returncode, f"STALE {name}" in later.stdout) == (1, True)


@nightly
def test_to_accept_one_lost_trigger_accepts_no_other(tmp_path):
    pair = Pair(FLAT, trigger('bool({"package.json", "zorblax.cfg"} & {*changed})'), (), set())
    accepted = {"format_version": 2, "known_failures": ["against.lost-trigger/package-json"]}
    (tmp_path / "known.json").write_text(json.dumps(accepted))
    done = gate(tmp_path, pair, "--known-failures", "known.json")
    assert done.returncode == 1
    assert "KNOWN against.lost-trigger/package-json" in done.stdout
    assert "FAILED against.lost-trigger/zorblax-cfg" in done.stdout


@nightly
@pytest.mark.parametrize(("old_has_it", "verdict"), [(True, "broken"), (False, "held")])
def test_a_broken_rule_says_whether_the_previous_build_breaks_it(old_has_it, verdict, tmp_path):
    fault = (("--untracked-files=all", "--untracked-files=no"),)
    gate(tmp_path, Pair(FLAT, fault * old_has_it, fault, set()), "--no-shrink")
    failures = report_in(tmp_path)["failures"]
    assert (failures[0]["check"], failures[0]["in_previous"]) == (
        "plan.exact-changes/untracked-file-missing",
        verdict,
    )


@nightly
@pytest.mark.node
def test_shards_and_a_fuzz_compare_too(tmp_path):
    pair = FAILING["predictions-dropped"]
    for shard in (1, 2):
        gate(tmp_path, pair, "--shard", f"{shard}/2", "--report", f"shard-{shard}")
    assert conformance("merge", "shard-1", "shard-2", "--registry", "registry", cwd=tmp_path).returncode == 1
    assert differences_in(tmp_path) == pair.differences
    assert gate(tmp_path, pair, "--for", "10s", "--corpus", "corpus", command="fuzz").returncode == 1
    assert list(tmp_path.glob("corpus/against.lost-test-*.json"))


@pytest.mark.parametrize(
    ("options", "code", "message"),
    [
        (["--against", "false"], 3, "the previous build (--against): no handshake"),
        (["--against", ""], 2, "--against is empty"),
        (["--against", "a", "--against", "b"], 2, "give --against once"),
        (["--name", " "], 2, "--name is empty"),
    ],
)
def test_a_previous_build_that_cannot_be_asked_is_no_pass(options, code, message, tmp_path):
    done = conformance("run", "--reference", *options, cwd=tmp_path)
    assert (done.returncode, message in done.stdout + done.stderr) == (code, True)


@nightly
def test_a_crash_where_no_rule_judges_fails_the_gate(tmp_path):
    crash = 'any("{" in each for each in policy["core_paths"]) and os.kill(os.getpid(), 9)'
    done = gate(tmp_path, Pair(FLAT, (), trigger(crash), set()), "--no-shrink", "--fail-fast")
    assert done.returncode == 1, done.stdout
    assert differences_in(tmp_path) == {"lost-answer/core-paths-braces"}


@nightly
def test_a_difference_that_does_not_show_again_is_named_and_fails_nothing(tmp_path):
    mark = repr(str(tmp_path / "has-gone-full"))
    once = f'"uv.lock" in changed and not os.path.exists({mark}) and not os.mkdir({mark})'
    done = gate(tmp_path, Pair(FLAT, trigger(once), (), set()))
    assert (done.returncode, "showed, but not again" in done.stdout) == (0, True), done.stdout
    assert (differences_in(tmp_path), len(report_in(tmp_path)["previous"]["unrepeated"])) == (set(), 1)

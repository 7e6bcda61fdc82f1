"""--plan-command, --verify-command and conformance.toml."""

import hashlib
import os
import shlex
import shutil
import subprocess
import sys
import time
import uuid
from pathlib import Path

import pytest
from click.testing import CliRunner

from conformance.cli import commands
from conformance.errors import Blocked
from conformance.transport.one_shot import anchored
from conformance.transport.script import probes
from conformance.transport.script.binding import Binding
from conformance.transport.script.flags import offers
from conformance.transport.script.learning import learn
from planner_scripts import FOLDER
from tests.conformance.drawing import conformance, report_in, tiny_profile

PYTHON = shlex.join([sys.executable, "-S"])
PYTEST = shlex.join([sys.executable, "-m", "pytest", "-q"])


def answers(spell, names=("full", "impact_scoped", "none")):
    """What a right script would print for each probe, in the format that `spell` gives."""
    found = {}
    for probe in probes.NAMES:
        world, paths = probes.world_of(probe), sorted(probes.CHANGED[probe])
        strategy = names[0 if probe in ("disabled", "no policy", "core path") else 1 if paths else 2]
        digest = hashlib.sha256(repr([(p, world.disk.get(p)) for p in paths]).encode()).hexdigest()
        asked = [path for path in paths if path in world.disk and strategy == names[1]]
        found[probe] = spell(strategy, paths, asked, digest)
    return found


@pytest.mark.parametrize(
    ("spell", "learned"),
    [
        (
            lambda s, paths, asked, h: {
                "policy": {"fallback": "full"},
                "policy_hash": "ab" * 32,
                "run_id": str(uuid.uuid4()),
                "mode": s.upper().replace("_", "-"),
                "files": paths,
                "todo": {"instructions": [f"Ask for the impact of {path}." for path in asked]},
                "plan_hash": f"sha256:{h}",
            },
            {
                "strategy": "mode",
                "changed": "files[]",
                "impact": "todo.instructions[]",
                "hashes": "plan_hash",
            },
        ),
        (
            lambda s, paths, asked, h: {
                "data": {
                    "strategy": s,
                    "changes": {"kept": asked, "gone": [{"old-path": p} for p in paths if p not in asked]},
                    "calls": [{"tool": "impact", "args": {"paths": asked}}],
                    "token": h[:12],
                }
            },
            {
                "changed": ("data.changes.kept[]", 'data.changes.gone[]."old-path"'),
                "impact": "data.calls[].args.paths[]",
                "hashes": "data.token",
            },
        ),
        (
            lambda s, paths, asked, h: {
                "strategy": s,
                "changed": [{"p": p, "impact": p in asked} for p in paths],
                "hash": h,
            },
            {"changed": "changed[].p", "impact": "changed[?impact].p"},
        ),
        (
            lambda s, paths, asked, h: {
                "run": s,
                "diff": [["M", p] for p in paths],
                "key": h,
                "createdAt": time.time_ns(),
            },
            {"changed": "diff[*][1]", "hashes": "key"},
        ),
        # A fault is not taken for the format: a hash that never rests, or never moves, is still the hash.
        (
            lambda s, paths, asked, h: {
                "strategy": s,
                "changed": paths,
                "plan_hash": os.urandom(8).hex(),
                "fingerprint": "0" * 16,
            },
            {"hashes": ("plan_hash", "fingerprint"), "impact": None},
        ),
        (lambda s, paths, asked, h: {"strategy": s, "changed": paths, "took": 1234567.5}, {"hashes": None}),
    ],
)
def test_a_format_is_learned(spell, learned):
    binding = learn(Binding(), documents := answers(spell))
    assert {key: getattr(binding, key) for key in learned} == learned
    plan = binding.read(documents["rename"], "/top")
    assert (plan["strategy"], set(plan["changed_files"])) == ("impact_scoped", probes.CHANGED["rename"])


@pytest.mark.parametrize(("beside", "named"), [({}, ["x.py"]), ({"ignored": []}, [])])
def test_a_status_that_no_probe_showed_is_read_unless_some_are_no_changes(beside, named):
    def spell(strategy, paths, *_):
        groups = {"tests": [p for p in paths if "test" in p], "others": [p for p in paths if "test" not in p]}
        return {"strategy": strategy, "changes": groups | beside}

    plan = learn(Binding(), answers(spell)).read({"strategy": "none", "changes": {"unmerged": ["x.py"]}}, "/")
    assert plan["changed_files"] == named


@pytest.mark.parametrize(
    ("key", "text", "offer"),
    [
        ("release", "  --trigger NAME  an event,\n   such as release\n  --json", "--trigger=release"),
        ("release", "  --json  print JSON\n  --event {push,release}", "--event release"),
        ("files", "usage: plan [--json] [-- FILE...]", "-- {files}"),
        ("base", "usage: plan [--files-from FILE] [--from REF]", "--from={base}"),
    ],
)
def test_help_suggests_a_flag(key, text, offer):
    found = list(offers(key, text))
    assert offer in found
    assert not any(each.startswith(("--json", "--files-from")) for each in found)


def test_strategies_with_names_of_their_own_are_told_apart_by_behaviour():
    binding = learn(
        Binding(), answers(lambda s, paths, *_: {"how": s, "what": paths}, ("wide", "narrow", "idle"))
    )
    assert (binding.full, binding.impact_scoped, binding.none) == ("wide", "narrow", "idle")
    with pytest.raises(Blocked, match=r'full = \["wide", "vast"\]'):
        binding.read({"how": "vast"}, "/top")


@pytest.mark.parametrize(
    ("spell", "line"),
    [
        (lambda s, paths, *_: {"files": paths}, "strategy = "),
        (lambda s, *_: {"strategy": s}, "changed = "),
        (
            lambda s, paths, _, h: {"strategy": s, "files": paths, "key": h, "id": "x" + os.urandom(8).hex()},
            "hashes = ",
        ),
    ],
)
def test_what_cannot_be_learned_blocks_with_the_line_to_add(spell, line):
    with pytest.raises(Blocked, match=line):
        learn(Binding(), answers(spell))


@pytest.mark.parametrize(
    ("files", "tail"),
    [
        ("--files {files}", ("--files", "a", "b c")),
        ("--file={file}", ("--file=a", "--file=b c")),
        ("--files {files,}", ("--files", "a,b c")),
    ],
)
def test_a_list_is_passed_as_the_binding_says(files, tail):
    assert Binding(files=files).command(["plan"], {"changed_files": ["a", "b c"]}) == ("plan", *tail)


def test_a_list_on_standard_input_stays_text():
    argv = Binding(files="- < {files}").command(["cat"], {"changed_files": ["$(id)", "it's %s"]})
    assert subprocess.run(argv, capture_output=True).stdout == b"$(id)\nit's %s\n"


def test_paths_mean_what_they_meant_where_they_were_typed(tmp_path):
    for name in ("plan.py", "python", ".prd_plugin/config.json", "lib/a"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    words = ["python", "plan.py", "--with=./lib", "--root", ".", ".prd_plugin/config.json", "lib", "other"]
    moved = [words[0], f"{tmp_path}/plan.py", f"--with={tmp_path}/lib", *words[3:]]
    assert list(anchored(words, str(tmp_path), with_folders=True)) == moved


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: CliRunner().invoke(commands, list(map(str, arguments)))


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("print('Loading…'); print('{\"a\": 1}')", ["log to standard error", "Loading"]),
        ("import sys; sys.exit('no git here')", ["exited with 1 and printed nothing", "no git here"]),
        ("print('3 files changed')", ["no JSON", "3 files changed"]),
        ("import time; print('waiting', flush=True); time.sleep(60)", ["did not end within", "waiting"]),
        (None, ["cannot start", "no-such-planner"]),
    ],
)
def test_a_script_that_gives_no_json_is_blocked_with_the_cause_and_its_output(source, words, here):
    Path("s.py").write_text(source or "", encoding="utf-8")
    timeout = 3 if "sleep" in (source or "") else 60
    done = here(
        "run", "--plan-command", f"{PYTHON} s.py" if source else "no-such-planner", "--timeout", timeout
    )
    assert (done.exit_code, [word for word in words if word not in done.output]) == (3, []), done.output


def test_a_delivered_script_is_run_from_a_copy_in_each_workspace(here, tmp_path):
    Path(".prd_plugin/scripts").mkdir(parents=True)
    shutil.copy(FOLDER / "nested.py", ".prd_plugin/scripts/prd_test_scope.py")
    profile = tiny_profile(tmp_path, ("core-changes", "no-remote", 2))
    done = here(
        "run",
        "--plan-command",
        f"{PYTHON} .prd_plugin/scripts/prd_test_scope.py",
        *profile,
        "--jobs=1",
        "--seed=1",
    )
    assert (done.exit_code, 'copy = { ".prd_plugin/scripts"' in done.output) == (0, True), done.output


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('profil = "smoke"', "unknown key 'profil' (did you mean profile?)"),
        ('seed = "one"', "seed: 'one' is not a valid integer"),
        ("timeout = nan", "timeout: nan is not a number"),
        ('fail-fast = "yes"', "fail-fast: it must be true or false"),
        ('shard = "3/2"', "shard: it must be I/N"),
        ("format-version = 2", "format-version is 2"),
        ("profile = smoke", "not TOML"),
        ("dry-run = true", "dry-run can only be typed"),
        ('[script]\nstrategy = "a"', "names no implementation"),
        ('plan-command = "x"\n[script]\nchanges = "a"', "unknown field `changes`"),
        ('plan-command = "x"\n[script]\nchanged = "a["', "[script]: changed: "),
        ('plan-command = "x"\n[script]\nbase = "--base"', "base: it must hold {base}"),
        ('plan-command = "x"\n[script]\ncopy = { "a" = "../a" }', "copy: '../a'"),
        (
            'plan-command = "x"\n[script]\nseed = 1',
            "seed is an option of run, so it must stand above [script]",
        ),
    ],
)
def test_a_mistake_in_the_file_names_the_key(text, words, here):
    Path("conformance.toml").write_text(text)
    done = here("run")
    assert (done.exit_code, "conformance.toml" in done.output, words in done.output) == (2, True, True), (
        done.output
    )


def test_the_file_gives_defaults_and_a_typed_implementation_replaces_its_own(here):
    text = 'verify_command = "false"\r\necosystem = "pytest"\r\nprofile = "smoke"\r\nrule = ["policy.*"]\r\n'
    Path("conformance.toml").write_bytes(b"\xef\xbb\xbf" + text.encode())
    assert "false exited with 1" in here("run").output
    done = here(
        "run", "--dry-run", "--command", shlex.join([sys.executable, "-m", "reference_planner", "serve"])
    )
    assert (done.exit_code, "smoke" in done.output, "plan.escalation (skipped)" in done.output) == (
        0,
        True,
        True,
    )


def test_version_1_of_the_file_still_opens(here, tmp_path):
    shutil.copy(FOLDER / "flat.py", tmp_path)
    shutil.copy(Path(__file__).with_name("format_1.toml"), "conformance.toml")
    done = here(
        "run",
        *tiny_profile(tmp_path, ("core-lists", "no-remote", 1)),
        "--jobs=1",
        "--rule=plan.explicit-list",
    )
    assert (done.exit_code, "1 proven" in done.output) == (0, True), done.output


def test_a_wire_implementation_at_core_is_not_held_to_the_wire_format(here, tmp_path):
    command = ["--command", shlex.join([sys.executable, "-m", "seeded_faults", "hashes-spaced-json"])]
    profile = tiny_profile(tmp_path, ("core-other-hash", "no-remote", 1), ("local-changes", "no-remote", 2))
    verdicts = [
        here("run", *command, *profile, "--no-shrink", "--jobs=1", *level).exit_code
        for level in ([], ["--level=core"])
    ]
    assert (verdicts, report_in(tmp_path)["level"]) == ([1, 0], "core")


def verified(folder, command, *entries):
    profile = tiny_profile(folder, *entries, blocking=["execute.accounting"]) if entries else []
    done = conformance(
        "run",
        "--verify-command",
        command,
        "--ecosystem=pytest",
        *profile,
        "--seed=1",
        "--jobs=1",
        "--no-shrink",
        cwd=folder,
    )
    report = report_in(folder)
    return report["verdict"], {each["check"].partition("/")[2] for each in report["failures"]}, done.stdout


PLAIN = ("core-runs", "no-remote", 4)


def test_true_fails(tmp_path):
    verdict, checks, _ = verified(tmp_path, "true", PLAIN)
    assert (verdict, checks) == (
        "fail",
        {"tests-not-run", "changed-test-missing", "unmapped-file-narrowed", "broken-test-missing"},
    )


def test_plain_pytest_is_incomplete_even_if_it_stops_at_a_failure(tmp_path):
    verdict, checks, printed = verified(tmp_path, f"{PYTEST} -x", PLAIN)
    assert (verdict, checks, "no run left a test file out" in printed) == ("incomplete", set(), True)


def test_a_selector_that_shies_from_tests_which_open_files_is_seen_to_narrow(tmp_path):
    script = f"grep -qE 'open|__file__' tests/*.py && exec {PYTEST}; {PYTEST} tests/test_companion.py"
    printed = verified(tmp_path, shlex.join(["sh", "-c", script]), ("core-runs", "no-remote", 1))[2]
    assert "Narrowing rate: 100%" in printed


@pytest.mark.nightly
@pytest.mark.parametrize(
    ("script", "entry", "check"),
    [
        (f"{PYTEST} || true", PLAIN, "failure-passed"),
        (f'for f in tests/test_*; do {PYTEST} "$f"; done', ("core-runs", "no-remote", 9), "failure-passed"),
        (f"{PYTEST}; [ $? != 1 ]", ("core-runs", "no-remote", 10), "failure-passed"),
        (f"git fetch -q; {PYTEST}", ("core-runs-with-remotes", "reachable-remote", 1), "remote-contacted"),
        (f'[ -n "$CI" ] || {PYTEST}', ("core-runs-with-remotes", "ci-variables", 1), "differs-with-ci"),
    ],
)
def test_a_faulty_wrapper_fails(script, entry, check, tmp_path):
    assert (
        check in verified(tmp_path, shlex.join(["sh", "-c", script]), entry, ("core-runs", "detached", 1))[1]
    )


@pytest.mark.nightly
def test_the_reference_is_certified(tmp_path):
    verdict, _, printed = verified(
        tmp_path, shlex.join([sys.executable, "-m", "reference_executor", "verify"])
    )
    assert (verdict, (tmp_path / "conformance-report/certificate.json").exists()) == ("pass", True), printed

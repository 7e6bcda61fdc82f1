"""`conformance run` with --plan-command, and with conformance.toml."""

import shlex
import shutil
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from conformance.cli import commands
from planner_scripts import FOLDER
from tests.conformance.drawing import report_in, tiny_profile

PYTHON = shlex.join([sys.executable, "-S"])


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
        ('[script]\nstrategy = "a"', "names none"),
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

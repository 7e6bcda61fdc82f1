"""Which implementation a command judges, and the conformance.toml that says so."""

import pickle
import shlex
import sys
import tomllib
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

import planner_scripts
from conformance.cli import commands, options
from conformance.cli.builds import with_target
from conformance.cli.configuration import Configured


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def target_of(*arguments):
    probe = click.command(cls=Configured, params=[*options.BUILDS])(with_target(lambda target: target))
    return probe.main(list(arguments), standalone_mode=False)


@pytest.mark.parametrize("file", [None, "", 'profile = "smoke"', "reference = false", "[script]"])
@pytest.mark.parametrize("command", ["run", "fuzz --for=1s --corpus=c", "replay case.json", "audit ."])
def test_with_no_implementation_named_nothing_is_judged(command, file):
    if file is not None:
        Path("conformance.toml").write_text(file)
    done = CliRunner().invoke(commands, command)
    assert (done.exit_code, "nothing to judge" in done.output) == (2, True), done.output
    assert [path.name for path in Path().iterdir()] == ["conformance.toml"] * (file is not None)


def test_the_reference_is_asked_for_like_any_other():
    Path("conformance.toml").write_text('command = "mine"\nsetup-command = "index"')
    assert target_of("--reference").arguments == ("--reference",)
    done = CliRunner().invoke(commands, "run --reference --command=mine")
    assert (done.exit_code, "give only one" in done.output) == (2, True)


def test_a_script_that_is_spelled_otherwise_keeps_its_table():
    Path("conformance.toml").write_text('plan-command = "python s.py"\n[script]\nrelease = "--release"')
    assert target_of("--plan-command", "python3 ./s.py").abilities.passes == ("release",)


def test_a_server_that_is_spelled_otherwise_keeps_its_hooks_and_loses_its_headers():
    Path("conformance.toml").write_text('serve = "a {port}"\nsetup-command = "index"\nheader = "X-A: b"')
    assert target_of("--serve", "./a {port}").arguments == (
        "--serve",
        "./a {port}",
        "--setup-command",
        "index",
    )


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('command = "a\\u0000b"', "command: it holds a NUL"),
        ('plan-command = "a"\n[script]\ncopy = { "a\\u0000" = "b" }', "script: it holds a NUL"),
        ('command = "a\0"', "not TOML"),
        (f"seed = {'9' * 5000}", "too large"),
        (f"seed = 0x{'f' * 5000}", "too large"),
        (f"rule = {'[' * 2000}{']' * 2000}", "nested too deeply"),
        (f'plan-command = "a"\n[script]\nchanged = "{"(" * 2000}a{")" * 2000}"', "nested too deeply"),
        (f'plan-command = "a"\n[script]\nchanged = "{"a|" * 2000}a"', "nested too deeply"),
    ],
    ids=lambda value: value[:20].replace("\0", ""),
)
def test_a_file_that_cannot_be_used_gets_one_line(text, words):
    Path("conformance.toml").write_text(text)
    done = CliRunner().invoke(commands, "run")
    assert (done.exit_code, words in done.output, done.output.count("\n")) == (2, True, 1), done.output


@pytest.mark.parametrize("way", ["--plan-command=a", "--select-command=a --ecosystem=pytest", "--command=a"])
def test_a_target_can_be_sent_to_a_worker(way):
    target = target_of(*way.split(), "--against=b")
    assert pickle.loads(pickle.dumps(target)).arguments == target.arguments


def test_a_file_without_an_end_is_refused():
    done = CliRunner().invoke(commands, "run --config /dev/zero")
    assert (done.exit_code, done.output) == (2, "Error: /dev/zero: larger than 1 MiB\n")


def test_init_keeps_the_keys_that_it_did_not_learn():
    script = shlex.join(
        [sys.executable, "-S", str(Path(planner_scripts.__file__).with_name("flat.py")), "--json"]
    )
    own = '# Ours.\ncommand = "old"\nrule = ["plan.*"]\n[script]\nstrategy = "gone"\nrefusals = [2, 64]\n'
    Path("conformance.toml").write_text(own)
    done = CliRunner().invoke(commands, ["init", "--force", "--plan-command", script])
    found = tomllib.loads(text := Path("conformance.toml").read_text())
    assert (found["plan-command"], found["rule"], "command" in found) == (script, ["plan.*"], False)
    assert (found["script"]["strategy"], found["script"]["refusals"]) == ("strategy", [2, 64])
    assert ("# Ours." in text, 'command = "old"' in text, done.exit_code) == (True, True, 0)

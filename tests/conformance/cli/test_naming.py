"""Which implementation a command judges."""

from pathlib import Path

import click
import pytest
from click.testing import CliRunner

from conformance.cli import commands, options


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def target_of(*arguments):
    probe = click.command(cls=options.Configured)(options.with_target(lambda target: target))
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

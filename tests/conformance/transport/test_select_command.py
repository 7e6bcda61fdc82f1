"""--select-command, and the ways in which a planner and an executor are named together."""

import json
import shlex
import subprocess
import sys

import pytest

from conformance.cli.target import make_target
from conformance.errors import UsageError
from tests.conformance.cli.test_naming import target_of
from tests.conformance.drawing import report_in, tiny_profile
from tests.docs.test_guide import TINY_RELEASE

TOOL = """
for path; do
  case $path in tests/*) echo "$path"; continue ;; esac
  grep -l "\\\\.$(basename "$path" .py) " tests/*.py || %s
done
"""


def judged(folder, when_unmapped):
    (folder / "tool.sh").write_text(TOOL % when_unmapped)
    tiny_profile(folder, ("core-runs", "no-remote", 4), blocking=["execute.accounting"])
    command = [
        "run",
        "--select-command",
        "sh tool.sh {changed}",
        "--ecosystem=pytest",
        "--seed=1",
        "--no-shrink",
    ]
    done = subprocess.run(
        [sys.executable, "-c", TINY_RELEASE, "registry", *command], cwd=folder, capture_output=True, text=True
    )
    return [failure["check"] for failure in report_in(folder)["failures"]], done.stdout


def test_a_tool_that_only_prints_is_certified_as_one_that_does_not_run(tmp_path):
    failures, printed = judged(tmp_path, "echo tests/")
    assert failures == [], printed
    certificate = json.loads((tmp_path / "conformance-report/certificate.json").read_bytes())
    assert (certificate["runs_tests"], certificate["binding"]) == (False, ['outcome.tests = "@"'])
    assert "does not run them" in certificate["not_covered"][0]


@pytest.mark.nightly
def test_one_that_passes_over_an_unused_file_fails_until_it_is_mended(tmp_path):
    assert judged(tmp_path, ":")[0] == ["execute.accounting/unmapped-file-narrowed"]
    repro = ["sh", "conformance-report/failures/execute.accounting/repro.sh"]
    assert subprocess.run(repro, cwd=tmp_path, capture_output=True).returncode == 1
    (tmp_path / "tool.sh").write_text(TOOL % "ls tests/*.py")
    assert subprocess.run(repro, cwd=tmp_path, capture_output=True).returncode == 0


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"execute_command": "a"}, "--execute-command needs --ecosystem"),
        (
            {"plan_command": "p", "execute_command": "a", "mcp": "b"},
            "give only one of --execute-command and --mcp",
        ),
        ({"select_command": "a --files={changed}", "ecosystems": ["pytest"]}, "a word by itself"),
        ({"execute_command": "a", "ecosystems": ["pytest"], "level": "wire"}, "judged at the level core"),
    ],
)
def test_wrong_usage_is_named(given, words):
    with pytest.raises(UsageError, match=words):
        make_target(**given)


@pytest.mark.parametrize(
    ("typed", "named"),
    [
        ("--execute-command new", "--plan-command p --execute-command new"),
        ("--plan-command new", "--plan-command new --execute-command e"),
        ("--verify-command new", "--plan-command p --verify-command new"),
    ],
)
def test_one_half_of_the_files_pair_can_be_replaced(typed, named, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "conformance.toml").write_text(
        'plan-command = "p"\nexecute-command = "e"\necosystem = "pytest"'
    )
    assert shlex.join(target_of(*typed.split()).arguments) == f"{named} --ecosystem pytest"

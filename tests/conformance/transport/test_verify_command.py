"""--verify-command."""

import shlex
import subprocess
import sys

import pytest

from tests.conformance.drawing import conformance, report_in, tiny_profile

PYTEST = shlex.join([sys.executable, "-m", "pytest", "-q"])


def verified(folder, command, *entries, options=()):
    profile = (
        tiny_profile(folder, *entries, blocking=["execute.accounting"] * (entries[-1][0] == "core-runs"))
        if entries
        else []
    )
    done = conformance(
        "run",
        "--verify-command",
        command,
        "--ecosystem=pytest",
        *profile,
        *options,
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
    verified(tmp_path, shlex.join(["sh", "-c", script]), ("core-runs", "no-remote", 1))
    assert {each["id"]: each["value"] for each in report_in(tmp_path)["metrics"]}["narrowing-rate"] == 1


def shell(script):
    return shlex.join(["sh", "-c", script])


def measures(folder):
    return {each["id"]: each["value"] for each in report_in(folder)["metrics"]}


def test_the_exit_code_5_means_that_nothing_was_selected(tmp_path):
    script = r"printf '\033[33m4 deselected\033[0m'; echo careful >&2; exit 5"
    verdict, checks, printed = verified(tmp_path, shell(script), PLAIN)
    assert (verdict, "exit code 5 says that no test was selected" in printed) == ("fail", True)
    assert checks == {"changed-test-missing", "unmapped-file-narrowed", "broken-test-missing"}
    assert (
        "Standard output ends with:\n    | 4 deselected\n  Standard error ends with:\n    | careful"
        in printed
    )
    assert (measures(tmp_path)["selected-share"], measures(tmp_path)["needed-share"]) == (0, None)
    script = tmp_path / "conformance-report/failures/execute.safe-selection/repro.sh"
    assert subprocess.run(["sh", script], cwd=tmp_path, capture_output=True).returncode == 1


def test_the_exit_code_5_of_a_run_that_reports_failures_is_a_failure(tmp_path):
    verdict, _, printed = verified(tmp_path, shell("echo 1 error; exit 5"), PLAIN)
    assert (verdict, "Standard output: '1 error'" in printed) == ("blocked", True), printed


BY_NAME = "git diff --name-only | sed -E 's,.*/|[.]py,,g' | xargs -I@ grep -rlw --include='*.py' @ tests"


def test_a_run_that_fails_counts_in_the_shares_and_proves_no_narrowing(tmp_path):
    command = shell(f"{PYTEST} $({BY_NAME})")
    verified(tmp_path, command, ("breaking-changes", "pytest-direct", 1))
    found = measures(tmp_path)
    assert (found["narrowing-rate"], found["selected-share"], found["needed-share"]) == (None, 0.5, 0.5)


@pytest.mark.nightly
def test_a_tool_that_only_prints_is_not_accused_of_missing_what_it_printed(tmp_path):
    _, checks, printed = verified(tmp_path, shell(BY_NAME), PLAIN)
    assert ("--select-command" in printed, "broken-test-missing" in checks) == (True, False), printed


@pytest.mark.nightly
def test_hooks_may_put_files_into_the_workspace_and_run_afresh_for_each_side_of_a_contrast(tmp_path):
    hooks = {
        "setup": 'echo setup >> log; touch "$PRD_WORKSPACE_PATH/tool.toml"',
        "teardown": "echo teardown >> log",
    }
    options = [f"--{name}-command={command}" for name, command in hooks.items()]
    command, entry = shell(f"test -e tool.toml && {PYTEST}"), ("core-runs-with-remotes", "diverged-remote", 1)
    verdict, checks, printed = verified(tmp_path, command, entry, options=options)
    assert (verdict, checks) == ("pass", set()), printed
    assert (tmp_path / "log").read_text().split() == ["setup", "teardown"] * 3


def test_a_hook_may_not_edit_the_project(tmp_path):
    edit = '--setup-command=echo >> "$PRD_WORKSPACE_PATH/.gitignore"'
    verdict, _, printed = verified(tmp_path, "true", PLAIN, options=[edit])
    assert (verdict, "--setup-command changed .gitignore" in printed) == ("blocked", True)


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
@pytest.mark.weekly
def test_the_reference_is_certified(tmp_path):
    command = shlex.join([sys.executable, "-m", "reference_executor", "verify"])
    verdict, _, printed = verified(tmp_path, command, options=["--baseline-command", command])
    assert (verdict, (tmp_path / "conformance-report/certificate.json").exists()) == ("pass", True), printed

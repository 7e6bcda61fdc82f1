"""--verify-command."""

import shlex
import sys

import pytest

from tests.conformance.drawing import conformance, report_in, tiny_profile

PYTEST = shlex.join([sys.executable, "-m", "pytest", "-q"])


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

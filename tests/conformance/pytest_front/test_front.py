import subprocess
import sys

import pytest

from tests.conformance.drawing import conformance, report_in, seeded, tiny_profile

ENTRIES = (("local-changes", "no-remote", 4), ("evidence", "no-remote", 4))
SUITE = ["--pyargs", "conformance", "--conformance-registry=registry", "--conformance-profile=tiny"]


def run_pytest(folder, *arguments):
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:schemathesis", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")


@pytest.mark.parametrize("spread", [[], ["-n", "2"]], ids=["alone", "xdist"])
def test_pytest_reaches_the_same_result_as_the_command(tmp_path, spread):
    conformance("run", "--reference", *tiny_profile(tmp_path, *ENTRIES), "--seed=3", "--jobs=1", cwd=tmp_path)
    expected = report_in(tmp_path)
    done = run_pytest(tmp_path, *SUITE, "--conformance-reference", "--conformance-seed=3", *spread)
    assert (done.returncode, "3 passed" in done.stdout) == (0, True), done.stdout
    assert report_in(tmp_path)["rules"] == expected["rules"]
    assert report_in(tmp_path)["seconds"] != expected["seconds"]


def test_a_broken_rule_fails_its_items_and_the_verdict(tmp_path):
    tiny_profile(tmp_path, *ENTRIES)
    fault = f"--conformance-command={seeded('hashes-spaced-json')}"
    done = run_pytest(tmp_path, *SUITE, "--conformance-seed=3", "--conformance-no-shrink", fault)
    assert (done.returncode, "3 failed" in done.stdout) == (1, True), done.stdout
    assert "conformance replay" in done.stdout


def test_with_nothing_to_judge_it_refuses(tmp_path):
    done = run_pytest(tmp_path, "--pyargs", "conformance")
    assert (done.returncode, "nothing to judge" in done.stderr) == (pytest.ExitCode.USAGE_ERROR, True)


def test_deselecting_items_is_no_way_to_pass(tmp_path):
    tiny_profile(tmp_path, *ENTRIES)
    done = run_pytest(tmp_path, *SUITE, "--conformance-reference", "--conformance-seed=3", "-k", "evidence")
    assert (done.returncode, report_in(tmp_path)["verdict"]) == (1, "incomplete")


def test_another_pytest_run_gets_no_option_and_loads_none_of_the_suite(tmp_path):
    (tmp_path / "test_own.py").write_text(
        "import sys\n"
        "def test_own(pytestconfig):\n"
        "    assert not [name for name in vars(pytestconfig.option) if 'conformance' in name]\n"
        "    loaded = {name for name in sys.modules if name.startswith('conformance')}\n"
        "    assert loaded == {'conformance', 'conformance.pytest_front'}\n"
    )
    assert "1 passed" in run_pytest(tmp_path).stdout
    assert not (tmp_path / "conformance-report").exists()

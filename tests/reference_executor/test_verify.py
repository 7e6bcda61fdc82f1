"""`reference-executor verify`, as a user runs it."""

import json
import os
import resource
import shutil
import subprocess
import sys
from functools import partial

import pytest

from reference_executor import cache_folder
from reference_executor.cli import main
from reference_executor.service import learning_runner
from reference_executor.verify import OUTCOME_PATH, project_python
from tests.reference_executor.workspaces import PASSING, build, commit, git, write

SHOP = {
    "price.py": "VALUE = 1\n",
    "test_price.py": "from price import VALUE\ndef test_it():\n    assert VALUE == 1\n",
    "test_bystander.py": PASSING,
}


def command(folder, module, *words, **variables):
    environment = os.environ | {"VIRTUAL_ENV": "", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"} | variables
    argv = [sys.executable, "-B", "-m", module, *words]
    return subprocess.run(argv, cwd=folder, env=environment, capture_output=True, text=True)


def verify(folder, *words, **variables):
    return command(folder, "reference_executor", "verify", *words, **variables)


def test_from_install_to_evidence_that_goes_stale(tmp_path):
    # With no .gitignore, any cache would become a change.
    commit(tmp_path, SHOP)
    assert command(tmp_path, "reference_planner", "install").returncode == 0
    disabled = verify(tmp_path)
    assert (disabled.returncode, "disabled:" in disabled.stdout, "2 passed" in disabled.stdout) == (
        0,
        True,
        True,
    )

    policy = tmp_path / ".prd_plugin/config.json"
    config = json.loads(policy.read_text())
    config["verification"]["test_scope"]["enabled"] = True
    commit(tmp_path, {".prd_plugin/config.json": json.dumps(config)})
    assert "Passed: everything ran." in verify(tmp_path).stdout
    assert "no test ran, since this tree has passed before" in verify(tmp_path).stdout
    write(tmp_path, {"price.py": "VALUE = 2 - 1\n"})
    scoped = verify(tmp_path)
    assert scoped.returncode == 0
    assert scoped.stdout.startswith(
        "Running 1 of 2 test files for 1 changed file:\n  test_price.py: depends on price.py"
    )
    assert "Ran 1 test in 1 of 2 test files." in scoped.stdout
    assert git(tmp_path, "status", "--porcelain") == b" M price.py\n"
    assert command(tmp_path, "reference_planner", "accept", OUTCOME_PATH).returncode == 0

    write(tmp_path, {"price.py": "VALUE = 3 - 1\n"})
    refused = command(tmp_path, "reference_planner", "accept", OUTCOME_PATH)
    assert (refused.returncode, "stale" in refused.stdout) == (1, True)
    failed = verify(tmp_path)
    assert (failed.returncode, "Failed: pytest exited with 1" in failed.stdout) == (1, True)


def test_the_projects_plugins_load_and_coverage_is_off_for_a_selection(tmp_path):
    plugin = (
        "def pytest_addoption(parser):\n"
        "    parser.addoption('--cov'); parser.addoption('--no-cov', action='store_true')\n"
        "def pytest_report_header(config):\n"
        "    return f'coverage off: {config.option.no_cov}'\n"
    )
    write(tmp_path / "site", {"fake_cov.py": plugin})
    root = build(tmp_path / "w", SHOP | {"pytest.ini": "[pytest]\naddopts = --cov=price"}, {})
    variables = {"PYTEST_PLUGINS": "fake_cov", "PYTHONPATH": str(tmp_path / "site")}
    assert "coverage off: False" in verify(root, **variables).stdout
    write(root, {"price.py": "VALUE=1"})
    verified = verify(root, **variables)
    assert (verified.returncode, "coverage off: True" in verified.stdout) == (0, True)


def test_a_fallback_command_gives_the_verdict_and_a_record_is_still_made(tmp_path):
    root = build(tmp_path, SHOP, {}, fallback=["python", "-c", "print('ran')"])
    verified = verify(root)
    assert (verified.returncode, verified.stdout.splitlines()[2]) == (0, "ran")
    write(root, {"price.py": "VALUE = 22\n"})
    assert "Ran 1 test in 1 of 2" in verify(root).stdout


def test_a_breaking_commit_fails_in_a_clean_checkout(tmp_path):
    verified = verify(build(tmp_path, SHOP | {"price.py": "VALUE = 22\n"}, {}))
    assert (verified.returncode, "Ran 2 tests in 2 of 2" in verified.stdout) == (1, True)


def test_a_full_disk_leaves_nothing_in_the_way(tmp_path):
    root = build(tmp_path, SHOP | {".gitignore": ""}, {})
    no_room = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (0, 0))
    argv = [sys.executable, "-B", "-m", "reference_executor", "verify"]
    assert subprocess.run(argv, cwd=root, preexec_fn=no_room, capture_output=True).returncode == 2
    assert git(root, "status", "--porcelain", "--ignored") == b""
    write(root, {f"{cache_folder.PATH}/.gitignore": "", f"{cache_folder.PATH}/left.partial": ""})
    assert verify(root).returncode == 0


@pytest.mark.parametrize(
    ("words", "options", "cause"),
    [(["--python", "true"], "", "did not report a run"), ([], "--collect-only", "did not run every test")],
)
def test_a_pass_needs_evidence_that_tests_ran(tmp_path, words, options, cause):
    verified = verify(build(tmp_path, SHOP, {}), "--release", *words, PYTEST_ADDOPTS=options)
    assert (verified.returncode, cause in verified.stdout) == (1, True)
    assert json.loads((tmp_path / OUTCOME_PATH).read_text())["status"] == "failed"


@pytest.mark.nightly
def test_a_coverage_threshold_is_judged_on_the_whole_suite(tmp_path):
    files = SHOP | {".coveragerc": "[report]\nfail_under = 100\n", ".gitignore": ".coverage\n"}
    root = build(tmp_path, files, {"price.py": "VALUE = 2 - 1\n"})
    assert "Total coverage: 100.00%" in verify(root, PYTEST_ADDOPTS="-p pytest_cov --cov").stdout
    write(root, {"price.py": "VALUE = 1\ndef unused():\n    pass\n"})
    verified = verify(root, PYTEST_ADDOPTS="-p pytest_cov --cov")
    assert (verified.returncode, "coverage threshold" in verified.stdout) == (1, True)
    assert "2 passed" in verified.stdout


@pytest.mark.nightly
def test_the_workers_of_xdist_make_one_record(tmp_path):
    root = build(tmp_path, SHOP, {})
    assert "Ran 2 tests in 2 of 2" in verify(root, "--release", PYTEST_ADDOPTS="-p xdist -n 2").stdout
    write(root, {"price.py": "VALUE = 22\n"})
    verified = verify(root, PYTEST_ADDOPTS="-p xdist -n 2")
    assert "test_price.py: depends on price.py" in verified.stdout
    assert (verified.returncode, "Ran 1 test in 1 of 2" in verified.stdout) == (1, True)


def test_outside_git_a_full_run_is_a_pass(tmp_path):
    root = build(tmp_path, SHOP, {})
    shutil.rmtree(root / ".git")
    verified = verify(root)
    assert (verified.returncode, "2 passed" in verified.stdout) == (0, True)


@pytest.mark.parametrize(
    ("change", "words", "cause"),
    [
        (
            {"test_a.py": "def test_it():\n    open('litter', 'w').close()"},
            [],
            "litter changed during the run",
        ),
        ({"test_a.py": PASSING, "price.py": "VALUE = +1"}, ["test_a.py"], "the list leaves out"),
    ],
)
def test_passing_tests_are_not_enough(tmp_path, change, words, cause):
    root = build(tmp_path, SHOP, {})
    assert verify(root).returncode == 0
    write(root, change)
    verified = verify(root, *words)
    assert (verified.returncode, " passed" in verified.stdout, cause in verified.stdout) == (1, True, True)


@pytest.mark.parametrize(
    "words",
    [["--outcome", "price.py"], ["--outcome", "new.json"], ["--python", "absent"], ["--base", "absent"]],
)
def test_a_refusal_is_one_line_and_changes_nothing(tmp_path, words):
    refused = verify(build(tmp_path, SHOP, {}), *words)
    assert (refused.returncode, refused.stdout, len(refused.stderr.splitlines())) == (2, "", 1)
    assert git(tmp_path, "status", "--porcelain") == b""


def test_a_base_that_names_a_tag_and_a_branch_is_refused(tmp_path):
    root = build(tmp_path, SHOP, {})
    git(root, "branch", "--move", "main")
    git(root, "switch", "--create", "topic")
    commit(root, {"price.py": "VALUE = 22\n"})
    git(root, "tag", "main")
    refused = verify(root, "--base", "main")
    assert (refused.returncode, "refs/heads/main" in refused.stderr) == (2, True)
    assert verify(root, "--base", "refs/heads/main").returncode == 1


def test_the_outcome_is_saved_relative_to_where_it_is_typed(tmp_path):
    root = build(tmp_path / "w", SHOP | {"docs/index.md": ""}, {})
    assert verify(root / "docs", "--outcome", "../../saved.json").returncode == 0
    assert json.loads((tmp_path / "saved.json").read_text())["status"] == "passed"


def test_the_projects_python_is_found_in_order(tmp_path, monkeypatch):
    monkeypatch.delenv("VIRTUAL_ENV", raising=False)
    assert project_python(tmp_path, None) == sys.executable
    for name in (".venv", "active", "given"):
        (tmp_path / name / "bin").mkdir(parents=True)
        (tmp_path / name / "bin/python").symlink_to(sys.executable)
    assert project_python(tmp_path, None) == f"{tmp_path}/.venv/bin/python"
    monkeypatch.setenv("VIRTUAL_ENV", str(tmp_path / "active"))
    assert project_python(tmp_path, None) == f"{tmp_path}/active/bin/python"
    monkeypatch.chdir(tmp_path)
    assert project_python(tmp_path, "given/bin/python") == f"{tmp_path}/given/bin/python"


def test_windows_is_pointed_to_wsl(monkeypatch, capsys):
    with monkeypatch.context() as patch:
        patch.setattr(os, "name", "nt")
        status = main(["verify"])
    out, err = capsys.readouterr()
    assert (status, out, err.count("\n"), "WSL" in err) == (2, "", 1, True)


def test_a_server_that_learns_uses_another_environment_only_if_it_has_pytest(tmp_path, monkeypatch):
    monkeypatch.setenv("VIRTUAL_ENV", str(tmp_path))
    assert learning_runner().python == sys.executable
    (tmp_path / "lib/python3/site-packages/pytest").mkdir(parents=True)
    assert learning_runner().python == f"{tmp_path}/bin/python"

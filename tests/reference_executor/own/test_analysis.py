"""What own mode reports, and when it declines to select."""

import shutil

import pytest

from reference_executor import health
from reference_executor.execute import execute
from reference_executor.explain import explain
from reference_executor.own.analysis import analyse
from reference_planner.plan import make_plan
from tests.reference_executor.own.examples import DIRECT, HIDDEN, INI, PRICE, PROJECT
from tests.reference_executor.workspaces import PASSING, build, git


def outcome_for(root, files, **policy):
    build(root, PROJECT | DIRECT | files, PRICE, **policy)
    return execute(root, make_plan(root), run=False)


def test_the_analysis_is_a_document_that_supplied_mode_decides_alike(tmp_path):
    root = build(tmp_path, PROJECT | DIRECT, PRICE)
    plan, before = make_plan(root), git(root, "status", "--porcelain", "--ignored")
    analysis = analyse(root, plan)
    health.check_analysis(analysis)
    rules = {edge["to"]: edge["rule_id"] for edge in analysis["edges"] if edge["from"] == HIDDEN}
    assert rules == {
        "conftest.py": "pytest.conftest",
        "shop/__init__.py": "python.import",
        "shop/price.py": "python.import",
    }
    assert analysis["limitations"] == []
    own, supplied = (execute(root, plan, analysis=given, run=False) for given in (None, analysis))
    assert own | {"commands": []} == supplied | {"commands": []}
    assert git(root, "status", "--porcelain", "--ignored") == before


LIMITATIONS = {
    "pathlib.Path('x').open('a'); open('x', mode='w')": [],
    "import os.path as p, sys; p.join(sys.platform)": [],
    "import io; io.StringIO().read()": [],
    "tmp_path.joinpath('x')": [],
    "request.config.rootdir.join('x').read()": ["reads_files"],
    "pathlib.Path('x').resolve(strict=True)": ["reads_files"],
    "open('x', 'a+')": ["reads_files"],
    "list(map(open, 'a'))": ["reads_files"],
    "getattr(x, 'read_text')()": ["reads_files"],
    "import os; os.access('x', os.X_OK)": ["uses:os"],
    "import os; getattr(os, name)": ["uses:os"],
    "import pytest; pytest.importorskip('pandas')": ["uses:pandas"],
    "request.getfixturevalue('x')": ["unresolved_dynamic"],
}


def test_limitations_and_their_lines(tmp_path):
    head = "import pathlib, pytest\n@pytest.mark.parametrize('x', [1])\ndef test_x(x, request, tmp_path):\n"
    files = {f"tests/test_{number}.py": f"{head}    {code}" for number, code in enumerate(LIMITATIONS)}
    expected = {
        (path, kind, 4) for path, kinds in zip(files, LIMITATIONS.values(), strict=True) for kind in kinds
    }
    files |= {"tests/test_cache.py": "\ndef test_x(cache): pass", "tests/test_star.py": "from os import *"}
    files["tests/test_star.py"] += "\n" + PASSING
    expected |= {("tests/test_cache.py", "uses:the fixture cache", 2), ("tests/test_star.py", "uses:os", 1)}
    files["tests/test_deep.py"] = "x = " + "[" * 500 + "]" * 500
    expected |= {("tests/test_deep.py", kind, 0) for kind in ("parse_failure", "collection_error")}
    root = build(tmp_path, PROJECT | DIRECT | files, PRICE)
    plan, decisions = make_plan(root), []
    execute(root, plan, run=False, announce=decisions.append)
    assert {tuple(each.values()) for each in decisions[0].analysis["limitations"]} == expected
    lines = list(explain(decisions[0], plan))
    assert lines[0] == "Running 14 of 19 test files for 1 changed file:"
    assert "  tests/test_6.py: to be safe, as it may read files (tests/test_6.py:4)" in lines


@pytest.mark.parametrize(
    "files",
    [
        {"pytest.ini": INI + "testpaths = tests", "examples/test_x.py": DIRECT[HIDDEN]},
        {"pytest.ini": INI + "addopts = -ra -m 'not slow' --ignore old", "old/test_x.py": DIRECT[HIDDEN]},
        {"build/test_x.py": DIRECT[HIDDEN], "env/pyvenv.cfg": "", "env/test_x.py": DIRECT[HIDDEN]},
    ],
)
def test_files_that_a_full_run_leaves_out_are_not_selected(tmp_path, files):
    selected = [test["path"] for test in outcome_for(tmp_path, files)["selected_tests"]]
    assert selected == ["tests/test_decoy.py", HIDDEN]


@pytest.mark.parametrize(
    ("files", "reason", "cause"),
    [
        ({"tests/test_x.txt": ">>> 1\n1\n"}, "executor_choice", "collects tests/test_x.txt"),
        ({"tests/a/conftest.py": "1 / 0", "tests/a/test_x.py": PASSING}, "executor_choice", "folder tests/a"),
        ({"pytest.ini": INI + "addopts = -p elsewhere"}, "analysis_unavailable", "elsewhere"),
        ({"pytest.ini": "no section"}, "analysis_unavailable", "pytest.ini"),
    ],
)
def test_an_unknown_suite_is_run_whole_with_the_cause(tmp_path, files, reason, cause):
    outcome = outcome_for(tmp_path, files)
    assert outcome["fallback_reasons"] == [reason]
    assert cause in outcome["extensions"]["notes"][0]


def test_a_fallback_command_may_know_other_tests(tmp_path):
    outcome = outcome_for(tmp_path, {"ui.test.js": ""}, fallback=["make", "test"])
    assert outcome["fallback_reasons"] == ["executor_choice"]


def test_outside_git_there_is_no_analysis(tmp_path):
    root = build(tmp_path, PROJECT, PRICE)
    shutil.rmtree(root / ".git")
    outcome = execute(root, make_plan(root, changed_files=list(PRICE)), run=False)
    assert outcome["fallback_reasons"] == ["analysis_unavailable"]

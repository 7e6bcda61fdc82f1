"""Own mode lets no breaking change pass, without a record and with one. Everything really runs."""

import os
import re
import sys

import pytest

from reference_executor import running
from reference_executor.execute import execute
from reference_planner.plan import make_plan
from tests.reference_executor.own.examples import EVERYTHING, NARROWED, PROJECT
from tests.reference_executor.own.examples_of_runs import CALLS, FALSE_PASSES, OBSERVED, SHARED_WORK
from tests.reference_executor.own.examples_of_traces import NOTICING, UNTRACED
from tests.reference_executor.workspaces import build, write

EXAMPLES = NARROWED | EVERYTHING | FALSE_PASSES | SHARED_WORK | OBSERVED | UNTRACED
IN_EVERY_COMMIT = {
    ("a subfolder would move the root", "source"),
    ("a fixture of an installed plugin", "source"),
    ("a submodule rebinds a name", "record"),
    ("an attribute of a module's object", "record"),
    ("data file", "record"),
    ("an operator lets a write through", "record"),
    ("a file that is left out sets a global", "record"),
    ("a hook that looks at all the tests", "record"),
}
# A record shows that the tests of these lean on one another, which runs them all.
LEANING = {
    *("a changed test leaves state", "a session's fixture is changed"),
    *("attribute of a package", "no longer registers"),
}
# Shared work hides nothing in the source, and what is observed needs a record.
# PROBED_PYTHON tries the probe in another Python.
CASES = [
    pytest.param(name, way, marks=[] if (name, way) in IN_EVERY_COMMIT else [pytest.mark.nightly])
    for name in EXAMPLES
    for way in ("source", "record")
    if way == "record" or name not in SHARED_WORK | OBSERVED | UNTRACED
]


@pytest.mark.parametrize(("name", "way"), CASES)
def test_a_breaking_change_fails(tmp_path, monkeypatch, capfd, name, way):
    files, change = EXAMPLES[name]
    root = build(tmp_path / "w", PROJECT | files, {})
    has_plugin = (tmp_path / "site-packages").exists()
    python = os.environ.get("PROBED_PYTHON", sys.executable)
    runner = running.Runner(python, in_project=has_plugin or python != sys.executable, learns=way == "record")
    if has_plugin:
        monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site-packages"))
        monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
        monkeypatch.setenv("PYTEST_PLUGINS", "till")
    if runner.learns:
        assert execute(root, make_plan(root, release=True), runner=runner)["status"] == "passed"
    write(root, change)
    capfd.readouterr()

    outcome = execute(root, make_plan(root), runner=runner)
    assert outcome["status"] == "failed"
    assert re.search(r"^(FAILED|ERROR) \S*hidden", "".join(capfd.readouterr()), re.MULTILINE)
    assert "The analysis failed" not in str(outcome)
    is_wide = "conftest.py" in files or (runner.learns and name in LEANING)
    if name in NARROWED | SHARED_WORK and not is_wide:
        selected = {test["path"] for test in outcome["selected_tests"]}
        assert selected and "tests/test_bystander.py" not in selected


@pytest.mark.nightly
@pytest.mark.parametrize("name", NOTICING)
def test_a_harmless_change_passes(tmp_path, name):
    root, runner = build(tmp_path, PROJECT | CALLS | NOTICING[name], {}), running.Runner(learns=True)
    assert execute(root, make_plan(root, release=True), runner=runner)["status"] == "passed"
    write(root, {"shop/price.py": "def price():\n    return 2 - 1\n"})
    assert execute(root, make_plan(root), runner=runner)["status"] == "passed"
    assert not (root / "lock").exists()

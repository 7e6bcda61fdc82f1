"""`verify` gives a full run's verdict on changes that selectors are known to get wrong.

Each line of false_passes.jsonl is a project, a change to it, and the test files that then fail in a full run.
"""

import json
from pathlib import Path

import pytest

from tests.reference_executor.test_verify import verify
from tests.reference_executor.workspaces import build, write

LINES = Path(__file__).with_name("false_passes.jsonl").read_text().splitlines()
CASES = {case["name"]: case for case in map(json.loads, LINES)}
IN_EVERY_COMMIT = {"cached-object-mutated", "asyncio-task-of-a-session-fixture", "marshal-of-a-function"}
BYSTANDER = {
    "pytest.ini": None,
    "pkg/__init__.py": "",
    "pkg/other.py": "def f():\n    return 1\n",
    "tests/test_bystander.py": "from pkg.other import f\n\ndef test_it():\n    assert f() == 1\n",
}
PLUGINS = {
    "pytest_cov": "pytest_cov",
    "pytest_dependency": "pytest_dependency",
    "pytest_django": "pytest_django.plugin",
}


@pytest.mark.parametrize(
    "name",
    [pytest.param(name, marks=[] if name in IN_EVERY_COMMIT else [pytest.mark.nightly]) for name in CASES],
)
def test_the_verdict_is_that_of_a_full_run(tmp_path, name):
    case = CASES[name]
    needs = [pytest.importorskip(each.replace("-", "_")).__name__ for each in case.get("needs", ())]
    variables = case.get("env", {}) | {"PYTEST_PLUGINS": ",".join(PLUGINS[n] for n in needs if n in PLUGINS)}
    root = build(tmp_path / "w", BYSTANDER | case["files"], {})
    first = verify(root, "--release", **variables)
    assert (first.returncode, "No record" in first.stderr) == (0, False), first.stdout + first.stderr
    write(root, case["change"])

    verified = verify(root, **variables)
    print(verified.stdout, verified.stderr)
    assert verified.returncode == (0 if case["kind"].startswith("false-failure") else 1)
    assert "The analysis failed" not in verified.stdout and "Traceback" not in verified.stderr
    for path in case["fails"]:
        assert any(
            line.startswith(("FAILED", "ERROR")) and path in line for line in verified.stdout.splitlines()
        )

"""A new user's path, through the installed commands."""

import os
import subprocess
import sys
from pathlib import Path

from tests.reference_planner.repos import POLICY, Repo

PROJECT = {
    ".gitignore": "__pycache__/\n",
    "CLAUDE.md": "Be brief.\n",
    "pyproject.toml": '[tool.pytest.ini_options]\npythonpath = ["."]\n',
    "shop/__init__.py": "",
    "shop/prices.py": "def total(prices):\n    return sum(prices)\n",
    "shop/names.py": "NAME = 'shop'\n",
    "tests/test_prices.py": "from shop.prices import total\n\ndef test_it():\n    assert total([1]) == 1\n",
    "tests/test_names.py": "from shop.names import NAME\n\ndef test_name():\n    assert NAME\n",
}


def test_from_install_to_refused_evidence(tmp_path):
    project = Repo.create(tmp_path / "my shop", PROJECT)
    commands = Path(sys.executable).parent
    outcome = tmp_path / "outcome.json"
    environment = {name: text for name, text in os.environ.items() if name != "VIRTUAL_ENV"}
    environment["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"

    def run(status, program, *words):
        done = subprocess.run(
            [commands / program, *words],
            cwd=project.at("shop"),
            env=environment,
            capture_output=True,
            text=True,
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout + done.stderr

    run(0, "prd-test-scope", "install")
    assert "disabled" in run(0, "prd-test-scope", "plan")
    project.write({POLICY: project.read(POLICY).replace('"enabled": false', '"enabled": true')})
    assert "policy_changed" in run(0, "prd-test-scope", "plan")
    project.commit()
    assert "warning" not in run(0, "prd-test-scope", "validate")
    assert "test_names.py" in run(0, "reference-executor", "verify"), "it has seen no tree pass yet"

    project.write({"shop/prices.py": "def total(prices):\n    return sum(prices, 0)\n"})
    plan = run(0, "prd-test-scope", "plan", "--json")
    assert '"impact_scoped"' in plan
    assert run(0, sys.executable, "../.prd_plugin/scripts/prd_test_scope.py", "plan", "--json") == plan
    verified = run(0, "reference-executor", "verify", "--outcome", outcome)
    assert "test_prices.py" in verified
    assert "test_names.py" not in verified
    assert "Accepted: 1 test file passed" in run(0, "prd-test-scope", "accept", outcome)

    project.write({"shop/prices.py": "def total(prices):\n    return 0\n"})
    assert "stale" in run(1, "prd-test-scope", "accept", outcome)
    run(1, "reference-executor", "verify", "--outcome", outcome)
    assert "not_passed" in run(1, "prd-test-scope", "accept", outcome)

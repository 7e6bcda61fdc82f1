import ast
import json
import os
import subprocess
import sys
from collections import Counter

import pytest

from planner_scripts import FOLDER, source_of

FAULTS = json.loads((FOLDER / "faults.json").read_text(encoding="utf-8"))["faults"]
AWKWARD = 'new folder/naïve "q"\n.py'


def fault_ids(suffix):
    return [fault["id"] for fault in FAULTS if fault["script"].endswith(suffix)]


def test_ids_are_unique_and_each_planner_rule_has_two_faults():
    assert len({fault["id"] for fault in FAULTS}) == len(FAULTS)
    per_rule = Counter(fault["rule"] for fault in FAULTS)
    assert len(per_rule) == 10
    assert min(per_rule.values()) >= 2


@pytest.mark.parametrize("fault_id", fault_ids(".py"))
def test_a_python_fault_applies_and_parses(fault_id):
    name, text = source_of(fault_id)
    assert ast.dump(ast.parse(text)) != ast.dump(ast.parse((FOLDER / name).read_text(encoding="utf-8")))


@pytest.mark.node
@pytest.mark.parametrize("fault_id", fault_ids(".mjs"))
def test_a_node_fault_applies_and_parses(fault_id, tmp_path):
    name, text = source_of(fault_id)
    assert text != (FOLDER / name).read_text(encoding="utf-8")
    (tmp_path / name).write_text(text, encoding="utf-8")
    subprocess.run(["node", "--check", tmp_path / name], check=True)


@pytest.fixture
def repository(tmp_path):
    def git(*args):
        env = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        subprocess.run(["git", *identity, *args], cwd=tmp_path, env=env, check=True, capture_output=True)

    def write(path, text):
        (tmp_path / path).parent.mkdir(exist_ok=True)
        (tmp_path / path).write_text(text)

    policy = {"enabled": True, "full_suite_triggers": []}
    write(".prd_plugin/config.json", json.dumps({"verification": {"test_scope": policy}}))
    write(".gitignore", "*.log\n")
    for name in ("edited.py", "staged.py", "deleted.py", "old.py", "untouched.py"):
        write(name, f"# {name}\n")
    git("init")
    git("add", ".")
    git("commit", "-m", "Start")
    for name in ("edited.py", "staged.py", "ignored.log", AWKWARD):
        write(name, "changed = True\n")
    git("add", "staged.py")
    git("mv", "old.py", "renamed.py")
    (tmp_path / "deleted.py").unlink()
    return tmp_path


def read_flat(plan):
    return plan["strategy"], plan["changed_files"], plan["impact_files"]


def read_nested(plan):
    asked = [step["arguments"]["target"] for step in plan["execution"]["steps"]]
    return plan["decision"]["strategy"], [file["path"] for file in plan["changes"]["files"]], asked


def read_node(plan):
    asked = [path for path, facts in plan["touched"].items() if facts["needsImpact"]]
    return plan["testScope"], list(plan["touched"]), asked


@pytest.mark.parametrize(
    ("command", "read"),
    [
        pytest.param([sys.executable, FOLDER / "flat.py", "--json"], read_flat, id="flat"),
        pytest.param([sys.executable, FOLDER / "nested.py"], read_nested, id="nested"),
        pytest.param(["node", FOLDER / "plan.mjs"], read_node, id="node", marks=pytest.mark.node),
    ],
)
def test_a_right_script_names_exactly_the_changes(repository, command, read):
    env = {**os.environ, "LC_ALL": "C", "GIT_DIR": str(repository / "elsewhere")}
    done = subprocess.run(command, cwd=repository, env=env, check=True, capture_output=True)
    existing = ["edited.py", AWKWARD, "renamed.py", "staged.py"]
    changed = sorted([*existing, "deleted.py", "old.py"])
    assert read(json.loads(done.stdout)) == ("impact_scoped", changed, existing)

"""An ecosystem from another package."""

import ast
import os
from pathlib import Path

import pytest

from conformance import ecosystems
from tests.conformance.drawing import conformance

PLUG_INS = Path(__file__).parents[3] / "plugins"


def test_the_cargo_plug_in_uses_only_the_public_names():
    nodes = [node for file in PLUG_INS.glob("*/*/*.py") for node in ast.walk(ast.parse(file.read_text()))]
    taken = {
        (node.module, name.name)
        for node in nodes
        if isinstance(node, ast.ImportFrom) and node.module.partition(".")[0] == "conformance"
        for name in node.names
    }
    assert taken and taken <= {("conformance.ecosystems", name) for name in ecosystems.__all__}


@pytest.mark.parametrize(
    ("target", "cause"),
    [("no_such_module:ZIG", "cannot be loaded"), ("conformance.ecosystems.go:GO", "whose name is 'zig'")],
)
def test_a_broken_plug_in_is_named(target, cause, tmp_path):
    (record := tmp_path / "zig-1.dist-info").mkdir()
    (record / "METADATA").write_text("Name: zig\nVersion: 1\n")
    (record / "entry_points.txt").write_text(f"[conformance.ecosystems]\nzig = {target}\n")
    done = conformance("plan", cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(tmp_path)})
    assert done.returncode == 2
    assert f"the ecosystem zig ({target})" in done.stderr and cause in done.stderr

"""The two independent runtimes, each as a folder with its conformance.toml."""

import json
import shutil
from pathlib import Path

HOME = Path(__file__).parents[2] / "fixtures/runtimes"
FAULTS = {fault["id"]: fault for fault in json.loads((HOME / "faults.json").read_text())["faults"]}
WAYS = ("command", "mcp", "http")


def deploy(folder, name, way="command"):
    """`name` is a runtime's, or a fault's. Returns the options that name it."""
    runtime = name.partition("-")[0]
    shutil.copytree(HOME / runtime, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    if fault := FAULTS.get(name):
        script = folder / name / Path(fault["script"]).name
        text = script.read_text()
        for old, new in fault["edits"]:
            assert text.count(old) == 1, old
            text = text.replace(old, new)
        script.write_text(text)
    return ["--config", str(folder / name / f"{way}.toml")]

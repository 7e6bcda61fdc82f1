"""Real tools, through an adapter and as they are. Each Python tool is in the tox environment of its name."""

import json
import os
import re
import shlex
import shutil
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from tests.conformance.drawing import conformance, report_in, tiny_profile
from tests.conformance.ecosystems.truth import NODE_MODULES, NODE_TOOLS_OFFLINE, require

RULE = "execute.safe-selection"
DOCS = Path(__file__).parents[2] / "docs"
CONFIGURATIONS = DOCS.parent / "fixtures/selector_configurations"
ECOSYSTEMS = {"testmon": "pytest", "impacted": "pytest", "jest": "jest", "vitest": "vitest"}
pytestmark = pytest.mark.selectors


def require_tool(tool, ecosystem):
    require(ecosystem)
    if (module := {"testmon": "testmon", "impacted": "pytest_impacted"}.get(tool)) and not find_spec(module):
        pytest.skip(f"runs in: tox -e {tool}")


@pytest.fixture(params=ECOSYSTEMS)
def tool(request):
    require_tool(request.param, ECOSYSTEMS[request.param])
    return request.param


def adapter(tool):
    return ["--command", shlex.join([sys.executable, "-m", "selector_adapters", tool])]


def test_a_tool_sees_an_import_and_misses_a_data_file(tool, tmp_path):
    direct, data = (f"{ECOSYSTEMS[tool]}-{kind}" for kind in ("direct", "data-file"))
    profile = tiny_profile(tmp_path, ("breaking-changes", direct, 1), ("breaking-changes", data, 1))
    options = [f"--rule={RULE}", "--seed=1", "--jobs=1", "--no-shrink"]
    done = conformance("run", *profile, *options, *adapter(tool), cwd=tmp_path)
    report = report_in(tmp_path)
    assert (done.returncode, report["missed_kinds"]) == (1, [data]), done.stdout
    assert report["tally"]["exercised"][RULE] == {direct: 1, data: 1}
    assert {each["id"]: each["value"] for each in report["metrics"]}["narrowing-rate"] > 0


def test_a_miss_on_the_scoreboard_replays(tool, tmp_path):
    lines = (DOCS / f"misses/{tool}.jsonl").read_text().splitlines()
    (tmp_path / "miss.json").write_text(next(line for line in lines if '-data-file"' in line))
    done = conformance("replay", "miss.json", *adapter(tool), cwd=tmp_path)
    assert (done.returncode, f"FAILED {RULE}" in done.stdout) == (1, True)


def row_of(tool):
    """The cells after its name, in the table of docs/selectors.md."""
    row = re.search(rf"^\| {tool} \|(.*)\|$", (DOCS / "selectors.md").read_text("utf-8"), re.M)[1]
    return [cell.strip(" `").replace("\\|", "|") for cell in re.split(r"(?<!\\)\|", row)]


@pytest.mark.parametrize(
    "name",
    ["testmon", "Jest", *(pytest.param(n, marks=pytest.mark.nightly) for n in ("Vitest", "Go", "Turborepo"))],
)
def test_a_tool_is_judged_with_only_its_lines_of_configuration(name, tmp_path):
    verify, baseline, ecosystem, missed = row_of(name)
    require_tool(name, ecosystem)
    settings = {"verify-command": verify, "baseline-command": baseline, "ecosystem": ecosystem}
    lines = (f"{key} = {json.dumps(value)}\n" for key, value in settings.items() if value)
    (tmp_path / "conformance.toml").write_text("".join(lines))
    seen = "workspace-dependency" if missed.startswith("workspace") else "direct"
    states = [f"{ecosystem}-{kind}" for kind in (seen, missed)]
    profile = tiny_profile(tmp_path, *(("breaking-changes", state, 1) for state in states))
    folders = [os.path.dirname(sys.executable), *([f"{NODE_MODULES}/.bin"] if NODE_MODULES else [])]
    variables = {"PATH": os.pathsep.join([*folders, os.environ["PATH"]]), **NODE_TOOLS_OFFLINE}
    options = ["--seed=1", "--jobs=1", "--no-shrink"]
    done = conformance("run", *profile, *options, cwd=tmp_path, env=os.environ | variables)
    report = report_in(tmp_path)
    assert (done.returncode, report["missed_kinds"]) == (1, states[1:]), done.stdout
    assert report["tally"]["exercised"][RULE] == dict.fromkeys(states, 1)


@pytest.mark.parametrize("path", sorted(CONFIGURATIONS.glob("*.toml")), ids=lambda path: path.stem)
def test_a_published_tool_is_judged_by_its_configuration(path, tmp_path):
    """Each runs a changed test or one that imports the change, and misses a test that reads a data file."""
    module = {"picked": "pytest_picked", "difftest": "pytest_difftest"}.get(
        path.stem, path.stem.partition("-")[0]
    )
    if not find_spec(module):
        pytest.skip(f"needs {module}")
    seen = "edited-test" if path.stem == "picked" else "direct"
    profile = tiny_profile(
        tmp_path, *(("breaking-changes", f"pytest-{kind}", 1) for kind in (seen, "data-file"))
    )
    shutil.copy(path, tmp_path / "conformance.toml")
    variables = {"PATH": os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])}
    done = conformance("run", *profile, "--seed=1", "--no-shrink", cwd=tmp_path, env=os.environ | variables)
    assert report_in(tmp_path)["missed_kinds"] == ["pytest-data-file"], done.stdout
    assert report_in(tmp_path)["tally"]["exercised"][RULE][f"pytest-{seen}"] == 1

"""`git bisect run sh repro.sh` finds the commit that brought a fault in."""

import re
import shutil
import subprocess

import pytest

from tests.conformance.against.releases import FIXTURES, PYTHON
from tests.conformance.drawing import conformance, tiny_profile

PLANNER = (
    "planner_scripts/flat.py",
    ("--untracked-files=all", "--untracked-files=no"),
    ["--plan-command", f"{PYTHON} flat.py --json"],
    ("core-changes", "no-remote", 10),
    "plan.exact-changes",
)
EXECUTOR = (
    "node_starter/select.mjs",
    ("[...towardsChange.keys()].filter", "[...towardsChange.keys()].slice(0, -1).filter"),
    ["--command", "node executor.mjs"],
    ("selection", "no-remote", 10),
    "execute.exact-precedence",
)


@pytest.mark.parametrize(
    ("file", "fault", "way", "entry", "rule"),
    [pytest.param(*PLANNER, id="planner"), pytest.param(*EXECUTOR, id="executor", marks=pytest.mark.node)],
)
def test_bisect_finds_the_guilty_commit(file, fault, way, entry, rule, tmp_path):
    def git(*arguments):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
        done = subprocess.run(["git", *identity, *arguments], cwd=top, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout.strip()

    top, source = tmp_path / "project", FIXTURES / file
    shutil.copytree(source.parent, top, ignore=shutil.ignore_patterns("node_modules", "__pycache__"))
    right, wrong = source.read_text(), source.read_text().replace(*fault)
    git("init", "-q")
    commits = []
    # The first commit that is tried cannot even start, and must be skipped.
    for text in (right, right, right, "(", right, wrong, wrong):
        (top / source.name).write_text(text)
        git("add", "--all")
        git("commit", "-q", "--allow-empty", "-m", "A change")
        commits.append(git("rev-parse", "HEAD"))
    options = [*tiny_profile(tmp_path, entry), "--seed", 1, "--jobs", 1, "--rule", rule, "--fail-fast"]
    assert conformance("run", *way, *options, "--report", tmp_path / "report", cwd=top).returncode == 1
    script = shutil.copy(tmp_path / f"report/failures/{rule}/repro.sh", tmp_path)
    # The script must also work in another checkout than that in which it was written.
    top = top.rename(tmp_path / "clone")
    git("bisect", "start", commits[-1], commits[0])
    output = git("bisect", "run", "sh", script)
    assert f"{commits[5]} is the first" in output
    assert {*re.findall(r"^(CANNOT TELL|FAILED|PASS):", output, re.M)} == {"CANNOT TELL", "FAILED", "PASS"}
    assert re.search(r"^Expected:\n  .+", output, re.M)

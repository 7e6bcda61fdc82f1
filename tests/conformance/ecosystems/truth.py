"""Plays a generated case against the real runner, in place of an executor."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from conformance.generate.draw import Context, draw_cases
from conformance.model import effects
from conformance.model import steps as s
from conformance.model.capabilities import Capabilities
from conformance.model.expected.common import is_test_file
from conformance.model.expected.policy import effective_policy
from conformance.model.world import World
from conformance.workspace.builder import Workspace
from conformance.workspace.witness import Snapshot


def draw(strategy, ecosystem, kind=None, count=1, from_seed=0):
    capabilities = Capabilities(("executor",), ("own",), (ecosystem,))
    context = Context(
        "scenario",
        "state",
        capabilities,
        parameters={"ecosystem": ecosystem, "kind": kind},
        run_seed=from_seed,
    )
    return draw_cases(strategy, context, f"{from_seed} {kind}", count)


def stops(steps, folder, kinds=(s.Baseline, s.Execute)):
    """Builds the workspace as it is at each step of these kinds."""
    world, workspace = World(), Workspace(folder, "w")
    for step in steps:
        effects.apply(world, step)
        if isinstance(step, s.Replace):
            workspace.empty()
        elif isinstance(step, s.Wait):
            subprocess.run(["sleep", str(step.seconds)], check=True)
        elif isinstance(step, kinds):
            workspace.become(world.copy())
            yield step, world, workspace


def confirm(steps, folder, run, *, alone=False):
    """All tests pass at first. At each `execute` exactly those in `breaks` fail, by themselves too."""
    for step, world, workspace in stops(steps, folder):
        breaks = {path for path in getattr(step, "breaks", ()) if path in world.disk}
        tests = {path for path in world.disk if is_test_file(world, effective_policy(world), path)}
        before = Snapshot(workspace, world)
        assert run(workspace.top) == (tests, breaks), (step, str(workspace.top))
        for path in breaks if alone else ():
            assert run(workspace.top, path) == ({path}, {path}), (path, str(workspace.top))
        if alone and isinstance(step, s.Baseline):
            last = next(later for later in reversed(steps) if isinstance(later, s.Execute))
            for path in tests.intersection(last.breaks):
                assert run(workspace.top, path) == ({path}, set()), (path, str(workspace.top))
        assert Snapshot(workspace, world).damage_since(before) == ()


@contextmanager
def pytest_runner():
    """Byte code is written, as it is by default, so a change that stale byte code hides is found out."""
    environment = {
        name: value for name, value in os.environ.items() if not name.startswith(("PYTEST_", "PYTHON"))
    }
    with subprocess.Popen(
        [sys.executable, "-P", str(Path(__file__).with_name("forking_pytest.py"))],
        env=environment | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as server:

        def run(top, *paths):
            print(json.dumps([str(top), paths]), file=server.stdin, flush=True)
            return tuple(map(set, json.loads(server.stdout.readline())))

        yield run


def node_runner(ecosystem, modules):
    command = {
        "jest": ["jest/bin/jest.js", "--json", "--runInBand", "--watchman=false"],
        "vitest": ["vitest/vitest.mjs", "run", "--reporter=json", "--maxWorkers=1"],
    }[ecosystem]

    def run(top):
        report = top.parent / "report.json"
        report.unlink(missing_ok=True)
        argv = ["node", str(Path(modules, command[0])), *command[1:], f"--outputFile={report}"]
        finished = subprocess.run(argv, cwd=top, capture_output=True, text=True)
        assert report.exists(), finished.stdout + finished.stderr
        results = json.loads(report.read_text())["testResults"]
        statuses = {os.path.relpath(result["name"], top.resolve()): result["status"] for result in results}
        return set(statuses), {path for path, status in statuses.items() if status == "failed"}

    return run

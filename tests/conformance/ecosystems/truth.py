"""Plays a generated case against the real runner, in place of an executor."""

import json
import os
import random
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from conformance.ecosystems.language import languages
from conformance.generate.draw import Context, draw_cases
from conformance.model import effects
from conformance.model import steps as s
from conformance.model.capabilities import Abilities, Capabilities
from conformance.model.expected.common import is_test_file
from conformance.model.expected.policy import effective_policy
from conformance.model.world import World
from conformance.workspace.builder import Workspace
from conformance.workspace.witness import Snapshot, take_witnesses

NODE_MODULES = os.environ.get("SELECTOR_NODE_MODULES")
NODE_TOOLS_OFFLINE = {
    "TURBO_TELEMETRY_DISABLED": "1",
    "TURBO_NO_UPDATE_NOTIFIER": "1",
    "npm_config_update_notifier": "false",
}


def draw(strategy, ecosystem, kind=None, count=1, from_seed=0, *, witnesses=False):
    transport = Abilities(speaks_wire=not witnesses)
    capabilities = Capabilities(("executor",), ("own",), (ecosystem,), transport=transport)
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


def confirm(steps, folder, run, *, alone=False, witnesses=False):
    """All tests pass at first. At each `execute` exactly those in `breaks` fail, by themselves too.

    `run` gives the files that ran and those that failed, or None if the run was cut short.
    """
    for step, world, workspace in stops(steps, folder):
        breaks = {path for path in getattr(step, "breaks", ()) if path in world.disk}
        tests = {path for path in world.disk if is_test_file(world, effective_policy(world), path)}
        before = Snapshot(workspace, world)
        if any("abrupt" in path for path in breaks):
            assert run(workspace.top) is None
            continue
        take_witnesses(workspace)
        assert run(workspace.top) == (tests, breaks), (step, str(workspace.top))
        if witnesses:  # A test that can no longer be loaded leaves none.
            assert take_witnesses(workspace)[0] | breaks == tests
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
            answer = json.loads(server.stdout.readline())
            return answer and tuple(map(set, answer))

        yield run


def sampled(options, count):
    """Parameters for a test. All but a fixed sample are left to `nightly`."""
    options = [each if isinstance(each, tuple) else (each,) for each in options]
    chosen = random.Random(0).sample(options, count) if isinstance(count, int) else count
    return [pytest.param(*each, marks=[] if each in chosen else [pytest.mark.nightly]) for each in options]


def require(ecosystem):
    """Skips the test unless the runner is installed."""
    if ecosystem not in languages():
        pytest.skip(f"needs the plug-in: pip install ./plugins/{ecosystem}")
    if (toolchain := languages()[ecosystem].toolchain) and not shutil.which(toolchain.program):
        pytest.skip(f"needs {toolchain.gap}")
    if ecosystem in ("jest", "vitest") and not (NODE_MODULES and shutil.which("node")):
        pytest.skip("needs node, and Jest and Vitest in the folder that SELECTOR_NODE_MODULES names")


def runner(ecosystem):
    require(ecosystem)
    return {"go": run_go, "cargo": run_cargo}.get(ecosystem) or node_runner(ecosystem)


def run_go(top):
    argv = ["go", "test", "-json", "-count=1", "-vet=off", "./..."]
    finished = subprocess.run(argv, cwd=top, capture_output=True, text=True)
    events = [json.loads(line) for line in finished.stdout.splitlines() if line.startswith("{")]
    ends = [event for event in events if event["Action"] in ("pass", "fail")]
    assert ends, finished.stdout + finished.stderr
    ran, failed = set(), set()
    for event in ends:
        for file in (top / event["Package"].removeprefix("example.test/workspace/")).glob("*_test.go"):
            if "FailedBuild" in event or f"func {event.get('Test')}(" in file.read_text():
                ran.add(path := str(file.relative_to(top)))
                failed |= {path} if event["Action"] == "fail" else set()
    return ran, failed


def run_cargo(top):
    argv = ["cargo", "test", "--offline", "--no-fail-fast", "--color=never", "--config=profile.dev.debug=0"]
    log = subprocess.run(argv, cwd=top, capture_output=True, text=True).stderr
    assert "Running" in log, log
    paths = {file.stem: str(file.relative_to(top)) for file in top.glob("crates/*/tests/*.rs")}
    patterns = (r"Running tests/(\w+)\.rs", r"test failed, to rerun pass `.*--test (\w+)`")
    return tuple({paths[name] for name in re.findall(pattern, log)} for pattern in patterns)


def node_runner(ecosystem):
    command = {
        "jest": ["jest/bin/jest.js", "--json", "--runInBand", "--watchman=false"],
        "vitest": ["vitest/vitest.mjs", "run", "--reporter=json", "--maxWorkers=1"],
    }[ecosystem]

    def run(top):
        report = top.parent / "report.json"
        report.unlink(missing_ok=True)
        argv = ["node", str(Path(NODE_MODULES, command[0])), *command[1:], f"--outputFile={report}"]
        finished = subprocess.run(argv, cwd=top, capture_output=True, text=True)
        assert report.exists(), finished.stdout + finished.stderr
        results = json.loads(report.read_text())["testResults"]
        statuses = {os.path.relpath(result["name"], top.resolve()): result["status"] for result in results}
        return set(statuses), {path for path, status in statuses.items() if status == "failed"}

    return run

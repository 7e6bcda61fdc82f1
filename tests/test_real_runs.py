"""Runs with drawn cases and nothing replayed: `smoke` over each way to attach, and searches for faults."""

import random
import shlex
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from conformance.cli.target import REFERENCE
from conformance.transport.attachment import WAYS
from planner_scripts import FOLDER
from tests.conformance.drawing import conformance, report_in
from tests.conformance.transport.test_mcp import listening
from tests.runtimes.deployed import deploy
from tests.seeded_faults import pins

pytestmark = pytest.mark.real
SEED = 1
SERVER = shlex.join(REFERENCE)
VERIFY = shlex.join([*REFERENCE[:-1], "verify"])
SELECTOR = shlex.join([sys.executable, "-P", str(Path(__file__).with_name("choosing.py"))])


def attached(way, folder, stack):
    if way.endswith("url"):
        flags = ["--mcp"] * (way == "--mcp-url")
        return [way, *stack.enter_context(listening([*REFERENCE, *flags], folder))[1:]]
    if way == "--execute-command":
        return deploy(folder, "sieve")
    values = {
        "--command": [SERVER],
        "--serve": [f"{SERVER} --http {{port}}"],
        "--mcp": [f"{SERVER} --mcp"],
        "--plan-command": [shlex.join([sys.executable, "-S", str(FOLDER / "flat.py"), "--json"])],
        "--verify-command": [VERIFY, "--baseline-command", VERIFY, "--ecosystem", "pytest"],
        "--select-command": [SELECTOR, "--ecosystem", "pytest"],
    }
    return [way, *values[way]]


@pytest.mark.parametrize("way", WAYS)
def test_smoke_passes_a_right_implementation(way, tmp_path):
    with ExitStack() as stack:
        options = [*attached(way, tmp_path, stack), "--profile", "smoke", "--seed", SEED, "--jobs", 1]
        done = conformance("run", *options, cwd=tmp_path)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "proven" in {rule["status"] for rule in report_in(tmp_path)["rules"]}


@pytest.mark.parametrize("name", random.Random(SEED).sample(sorted(pins.FAULTS.keys() - pins.UNPINNED), 12))
def test_release_finds_a_seeded_fault_with_no_pin_to_start_from(name):
    assert pins.is_caught(pins.FAULTS[name], SEED, None)

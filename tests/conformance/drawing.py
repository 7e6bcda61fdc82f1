"""Cases and runs for the suite's own tests."""

import json
import shlex
import subprocess
import sys
from functools import cache

from conformance.engine.batches import batches_of
from conformance.model import effects
from conformance.model.capabilities import Capabilities
from conformance.model.world import World
from conformance.registry import load
from conformance.registry.model import Pairing
from conformance.transport.attachment import WAYS

EVERYTHING = Capabilities(("planner", "executor", "consumer"), ("supplied", "own"), ("pytest",))
CONFORMANCE = [sys.executable, "-m", "conformance"]
registry = cache(load)


def draw(scenario, state="no-remote", count=10, seed=1):
    batches = batches_of(registry(), [Pairing(scenario, state, count)], EVERYTHING, seed)
    return [case for batch in batches for case in batch.cases()]


def world_after(*steps):
    world = World()
    for step in steps:
        effects.apply(world, step)
    return world


def seeded(name):
    return shlex.join([sys.executable, "-m", "seeded_faults", name])


def or_reference(arguments):
    """The arguments, with --reference if they name no implementation."""
    is_named = any(str(word).partition("=")[0] in WAYS for word in arguments)
    return [*arguments, *["--reference"] * (not is_named)]


def conformance(*arguments, cwd, **options):
    command = [*CONFORMANCE, *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8", **options)


def tiny_profile(folder, *entries, blocking=()):
    """Returns the arguments that select it."""
    profile = {
        "id": "tiny",
        "title": "Tiny",
        "purpose": "diagnostic",
        "entries": [dict(zip(("scenario", "state", "cases"), entry, strict=True)) for entry in entries],
        "gate": {"coverage": {"blocking": list(blocking)}},
    }
    (folder / "registry/profiles").mkdir(parents=True, exist_ok=True)
    (folder / "registry/profiles/tiny.json").write_text(json.dumps(profile))
    return ["--registry", folder / "registry", "--profile", "tiny"]


def report_in(folder):
    return json.loads((folder / "conformance-report/report.json").read_bytes())

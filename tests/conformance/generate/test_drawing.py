import json
import os
import subprocess
import sys

import msgspec

from conformance.engine.batches import batches_of, entries_for
from conformance.model.words import Word
from tests.conformance.drawing import EVERYTHING, draw, registry

DRAW_ONE_OF_EACH = """
import hashlib, json, sys, msgspec
from tests.conformance.drawing import draw, registry
for name in sys.argv[1:]:
    __import__(name)
for entry in {entry.scenario: entry for entry in registry().pairings("release")}.values():
    if entry.scenario in ("every-pair", "greatest-sizes"):
        entry = type(entry)("some-pairs", entry.state, 5)
    cases = msgspec.to_builtins(draw(entry.scenario, entry.state, 5))
    print(entry.scenario, hashlib.sha256(json.dumps(cases).encode()).hexdigest())
"""


def test_a_seed_draws_the_same_cases_in_any_process():
    def drawn(hash_seed, *modules):
        command = [sys.executable, "-c", DRAW_ONE_OF_EACH, *modules]
        environment = os.environ | {"PYTHONHASHSEED": hash_seed, "CI": "true" if modules else ""}
        return subprocess.run(command, env=environment, capture_output=True, text=True, check=True).stdout

    first = drawn("1")
    assert first.count("\n") > 20
    assert drawn("2", "reference_executor.cli", "seeded_faults.tools") == first


def test_cases_differ_within_a_batch_and_between_seeds():
    cases = draw("local-changes", count=20, seed=1) + draw("local-changes", count=20, seed=2)
    assert len({json.dumps(msgspec.to_builtins(case)) for case in cases}) == 40


def test_release_has_many_cases_outside_own_mode_and_starts_with_every_scenario():
    entries = entries_for(registry(), "release", EVERYTHING, registry().rules)
    assert sum(e.cases for e in entries if "own" not in registry().scenarios[e.scenario].needs) >= 1500
    scenarios = {entry.scenario for entry in entries}
    batches = batches_of(registry(), entries, EVERYTHING, seed=1, words=(Word("vendor"),))
    assert {batch.context.scenario for batch in batches[: len(scenarios)]} == scenarios

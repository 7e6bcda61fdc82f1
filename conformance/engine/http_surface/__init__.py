"""Requests that Schemathesis draws from the OpenAPI document, as steps of ordinary cases.

Schemathesis only draws. The suite sends, with its own deadline and limits, and the contract judges, so a
failure shrinks, is saved and replays like any other, and no token reaches Schemathesis.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from itertools import cycle
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from conformance import contract
from conformance.engine.http_surface.requests import steps_for
from conformance.errors import Blocked
from conformance.model.case import Case
from conformance.model.steps import Accept, Execute, Plan, Step, Write, WriteTest

_SCRIPT = Path(__file__).with_name("draw.py")
# Bodies for each case, half of them valid by the document. One with an outcome takes ten times as long.
_BODIES = {"plan": 20, "execute": 16, "accept": 10}


def with_drawn_requests(cases: Sequence[Case], seed: int) -> list[Case]:
    """Each case's good requests give way to Schemathesis's, which borrow what is real from them."""
    methods = sorted({method for case in cases for step in case.steps if (method := _method_of(step))})
    written = (step for case in cases[:1] for step in case.steps if isinstance(step, Write | WriteTest))
    paths = sorted({step.path for step in written})
    drawn = _draw({method: _BODIES[method] * len(cases) // 2 for method in methods}, paths, seed)
    chance, filled = random.Random(seed), []
    shares: list[list[dict[str, Any]]] = [[] for _ in cases]
    for share, request in zip(cycle(shares), drawn):
        share.append(request)
    for case, share in zip(cases, shares, strict=True):
        good: dict[str, Any] = {method: step for step in case.steps if (method := _method_of(step))}
        requests = [step for each in share for step in steps_for(each, good[each["method"]], chance)]
        chance.shuffle(requests)
        setup = (step for step in case.steps if not _method_of(step))
        filled.append(replace(case, steps=(*setup, *requests)))
    return filled


def _method_of(step: Step) -> str | None:
    """The role's method that the step asks, if it asks one."""
    is_asked = isinstance(step, Execute | Accept) or (isinstance(step, Plan) and step.ask)
    return type(step).__name__.lower() if is_asked else None


def _draw(counts: dict[str, int], paths: list[str], seed: int) -> list[dict[str, Any]]:
    """In a process of its own, since Schemathesis changes Hypothesis for all that share one with it."""
    order = {"contract": str(contract.FOLDER), "paths": paths, "seed": seed, "counts": counts}
    inherited = {name: value for name, value in os.environ.items() if name.startswith(("PYTHON", "HOME"))}
    with tempfile.TemporaryDirectory(prefix="conformance-") as folder:
        done = subprocess.run(
            [sys.executable, "-P", str(_SCRIPT), json.dumps(order)],
            cwd=folder,
            env=inherited | {"PYTHONHASHSEED": "0"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
        )
    if done.returncode:
        last_words = "".join(done.stderr.decode(errors="replace").strip().splitlines()[-1:])
        raise Blocked(f"Schemathesis could not draw requests: {last_words[:300]}")
    requests: list[dict[str, Any]] = json.loads(done.stdout)
    return requests

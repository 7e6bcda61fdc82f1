"""Selection in a supplied graph of 100,000 files and 1,000,000 edges, against a tenth of that.

Run from the checkout's top: python -m tests.benchmarks.executor
"""

import gc
import json
import random
import statistics
import tempfile
import time
from pathlib import Path

from reference_executor.cli import OBJECTS_BETWEEN_COLLECTIONS
from reference_executor.service import ExecutorService
from reference_planner import stdio
from reference_planner.plan import make_plan
from tests.reference_executor.workspaces import analysis_for, build, edge, write

TARGET_RATIO = 12
ROUNDS = 5


def params_for(folder, files):
    """One file in ten is a test, on disk. Edges are random, so nearly every test is selected."""
    rng = random.Random(files)
    sources = [f"pkg/part{number // 100}/module{number}.py" for number in range(files * 9 // 10)]
    tests = [f"tests/part{number // 100}/test_{number}.py" for number in range(files // 10)]
    changed = rng.sample(sources, 50)
    root = build(folder / f"w{files}", {}, dict.fromkeys(changed, ""))
    plan = make_plan(root)
    write(root, dict.fromkeys(tests, ""))
    pairs = [(path, rng.choice(sources)) for path in sources + tests for _ in range(10)]
    pairs[: len(changed)] = zip(tests, changed, strict=False)
    edges = [edge(*pair) | {"id": f"e{number}"} for number, pair in enumerate(pairs)]
    return {"workspace_id": root.name, "plan": plan, "analysis": analysis_for(plan, edges), "run": False}


def seconds_for(service, line):
    """Processor time from the request's bytes to the answer's."""
    start = time.process_time()
    answer = stdio.answer(service, line)
    json.dumps(answer)
    seconds = time.process_time() - start
    assert answer["result"]["strategy"] == "impact_scoped"
    return seconds


def main():
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)  # As `serve` does.
    with tempfile.TemporaryDirectory() as folder:
        service = ExecutorService(Path(folder))
        request = {"jsonrpc": "2.0", "id": 1, "method": "execute"}
        lines = [
            json.dumps(request | {"params": params_for(Path(folder), n)}).encode() for n in (10**4, 10**5)
        ]
        rounds = [[seconds_for(service, line) for line in lines] for _ in range(ROUNDS)]
    small, large = map(statistics.median, zip(*rounds, strict=True))
    print(f"10,000 files, 100,000 edges: {small:.2f} s\n100,000 files, 1,000,000 edges: {large:.2f} s")
    print(f"ratio {large / small:.1f} (at most {TARGET_RATIO})")
    return large / small > TARGET_RATIO


if __name__ == "__main__":
    raise SystemExit(main())

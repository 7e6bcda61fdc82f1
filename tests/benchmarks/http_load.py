"""Eight clients plan, execute and accept at once over HTTP. Reports errors and the server's memory.

Run from the checkout's top: python -m tests.benchmarks.http_load [--seconds 60]
"""

import argparse
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPException
from itertools import count
from pathlib import Path

import psutil

from tests.reference_executor.server import exchange, serving
from tests.reference_executor.workspaces import analysis_for, build, edge

CLIENTS = 8
SAMPLES = 10
# The first half of the run is for warming up. More than this in the second half is growth.
MAX_GROWTH_MIB = 5
FILES = {"app.py": "", "test_app.py": "import app\ndef test_it(): pass", "test_other.py": ""}


def one_round(connection, workspace, number):
    """Supplied and own mode take turns, and one round in 25 really runs pytest."""
    params, run = {"workspace_id": workspace}, number % 25 == 1
    plan = exchange(connection, "/v1/plan", params).json()
    supplied = {"analysis": analysis_for(plan, [edge("test_app.py", "app.py")])} if number % 2 else {}
    outcome = exchange(connection, "/v1/execute", params | supplied | {"plan": plan, "run": run}).json()
    verdict = exchange(connection, "/v1/accept", params | {"outcome": outcome}).json()
    return [test["path"] for test in outcome["selected_tests"]] == ["test_app.py"] and verdict[
        "accepted"
    ] == run


def client(server, workspace, deadline):
    coverage = Counter()
    with server.connect() as connection:
        for number in count():
            if time.monotonic() > deadline:
                break
            try:
                coverage["right" if one_round(connection, workspace, number) else "wrong answer"] += 1
            except (OSError, HTTPException, KeyError, ValueError) as error:
                coverage[repr(error)] += 1
                connection.close()
    return coverage


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=60)
    seconds = parser.parse_args().seconds
    with (
        tempfile.TemporaryDirectory() as folder,
        serving(folder) as server,
        ThreadPoolExecutor(CLIENTS) as pool,
    ):
        names = [build(Path(folder, f"w{n}"), FILES, {"app.py": "x = 1"}).name for n in range(CLIENTS)]
        clients = [pool.submit(client, server, name, time.monotonic() + seconds) for name in names]
        memory = []
        for _ in range(SAMPLES):
            time.sleep(seconds / SAMPLES)
            memory.append(psutil.Process(server.pid).memory_info().rss / 2**20)
        coverage = sum((each.result() for each in clients), Counter())
    right, growth = coverage.pop("right", 0), memory[-1] - memory[SAMPLES // 2 - 1]
    print(f"{3 * right:,} requests answered rightly in {seconds:g} s; errors: {dict(coverage) or 'none'}")
    print(f"memory in MiB: {' '.join(f'{size:.1f}' for size in memory)}; second half: {growth:+.1f}")
    return bool(coverage) or not right or growth > MAX_GROWTH_MIB


if __name__ == "__main__":
    raise SystemExit(main())

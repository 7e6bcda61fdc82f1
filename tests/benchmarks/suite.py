"""The suite's own speed against the reference, and its memory and disk during a fuzz.

Run from the checkout's top:

    python -m tests.benchmarks.suite [--fuzz MINUTES [--jobs N] | --cases SHARE | --beside PYTHON]
"""

import argparse
import json
import os
import resource
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from conformance.cli.target import make_target
from conformance.engine.run import Options, batches_for
from conformance.engine.session import open_session
from conformance.engine.worker import Worker
from conformance.transport.processes import MARK
from conformance.workspace.scratch import git, make_scratch, remove
from tests.benchmarks.planner import report
from tests.conformance.drawing import CONFORMANCE, conformance, registry, report_in

IDENTITY = ("-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.invalid")
# The first half of a fuzz is for warming up. More than this in the second half is growth.
MAX_GROWTH = 1.1


def cpu_seconds():
    """Of this process, and of its children that have ended. A running implementation is not among them."""
    return sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))


def git_seconds(scratch):
    """For a repository of 15 files, on the file system that the suite's workspaces use."""
    top, began = make_scratch(scratch), cpu_seconds()
    for number in range(15):
        (top / f"module_{number}.py").write_text(f"value = {number}\n")
    for words in (["init", "-q"], ["add", "-A"], [*IDENTITY, "commit", "-qm", "base"]):
        git(top, *words).check_returncode()
    return cpu_seconds() - began


def against_git(share):
    """Plays one in `share` of the batches of `release` that are not about size, and times git after each."""
    own, floor = [], []
    with open_session(make_target(reference=True)) as session:
        worker = Worker(session)
        batches = batches_for(
            registry(), Options("release", 1, frozenset(registry().rules)), session.capabilities
        )
        ordinary = [each for each in batches if not (each.context.rows or each.strategy == "large-project")]
        for batch in ordinary[::share]:
            began = cpu_seconds()
            worker.play(batch)
            own += [(cpu_seconds() - began) / batch.count] * batch.count
            floor.append(git_seconds(session.scratch.folder))
    median, mean, by_git = (
        1000 * each for each in (statistics.median(own), statistics.mean(own), statistics.median(floor))
    )
    print(f"the suite's own time for each of {len(own):,} cases: median {median:.1f} ms, mean {mean:.1f} ms")
    print(f"init, add and commit: {by_git:.1f} ms")
    yield report("an ordinary case against git", median / by_git, 1)


def beside(folder, earlier):
    """Runs `release` of this suite and of another at the same time, each on that other's reference."""
    target, runs = shlex.join([earlier, "-P", "-m", "reference_executor", "serve"]), []
    for name, python in (("earlier", earlier), ("this", sys.executable)):
        command = [python, "-P", "-m", "conformance", "run", "--seed=5", "--jobs=1", "--command", target]
        runs.append(subprocess.Popen([*command, f"--report={name}"], cwd=folder))
    _, statuses, usages = zip(*(os.wait4(run.pid, 0) for run in runs), strict=True)
    before, now = (sum(usage[:2]) for usage in usages)
    print(f"CPU-seconds: {before:.0f} for the earlier release, {now:.0f} for this one")
    yield not any(statuses)
    yield report("release against the earlier one", now / before, 1)


def timed_run(folder, *arguments):
    began = time.perf_counter()
    conformance("run", "--reference", "--seed=1", *arguments, cwd=folder).check_returncode()
    seconds, found = time.perf_counter() - began, report_in(folder)
    proven = sum(rule["status"] == "proven" for rule in found["rules"])
    print(f"run {' '.join(arguments)}: {found['cases']:,} cases, {proven} rules proven, {seconds:.1f} s")
    return seconds


def speed(folder):
    yield report("smoke", timed_run(folder, "--profile=smoke", "--jobs=2"), 10, "s")
    together = timed_run(folder, "--jobs=2")
    yield report("release", together, 90, "s")
    alone = timed_run(folder, "--jobs=1")
    yield report("two jobs against one", together / alone, 1 / 1.6)
    yield from against_git(1)


def memory_of(process):
    """Of the suite's own processes, in MiB. The implementation's are marked in their environment."""
    total = 0
    for each in (process, *process.children(recursive=True)):
        with suppress(psutil.Error):
            total += 0 if MARK in each.environ() else each.memory_info().rss
    return total / 2**20


def fuzz(folder, minutes, jobs):
    scratch, samples = make_scratch(), []
    command = [
        *CONFORMANCE,
        "fuzz",
        "--reference",
        f"--for={minutes}m",
        "--corpus=corpus",
        "--seed=100",
        f"--jobs={jobs}",
    ]
    process = psutil.Popen(command, cwd=folder, env=os.environ | {"TMPDIR": str(scratch)})
    while process.poll() is None:
        disk = subprocess.run(["du", "-sk", scratch], capture_output=True).stdout.split()[0]
        samples.append((memory_of(process), int(disk) / 1024))
        time.sleep(2)
    remove(scratch)
    size = len(samples) // 4
    for name, values in zip(("memory", "disk"), zip(*samples, strict=True), strict=True):
        quarters = [statistics.median(values[size * n : size * (n + 1)]) for n in range(4)]
        print(f"{name} in MiB, median of each quarter: {json.dumps([round(each, 1) for each in quarters])}")
        # A case in flight is under a MiB, and may or may not be there.
        yield report("last quarter against second", quarters[3] / (quarters[1] + 1), MAX_GROWTH)
    yield process.returncode == 0


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fuzz", type=int, metavar="MINUTES")
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--cases", type=int, metavar="SHARE", help="only time one ordinary batch in SHARE")
    parser.add_argument("--beside", metavar="PYTHON", help="one that has an earlier release installed")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if options.fuzz:
            held = list(fuzz(Path(folder), options.fuzz, options.jobs))
        elif options.beside:
            held = list(beside(Path(folder), options.beside))
        else:
            held = list(against_git(options.cases) if options.cases else speed(Path(folder)))
    return not all(held)


if __name__ == "__main__":
    raise SystemExit(main())

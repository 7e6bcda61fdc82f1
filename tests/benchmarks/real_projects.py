"""What the record saves on a real project, what it costs, and whether it misses a test.

Run from the checkout's top: python -m tests.benchmarks.real_projects PROJECT SOURCE --python PYTHON

PROJECT is a scratch checkout with no local changes and a policy that is enabled. Files under its folder
SOURCE are edited in place and put back. Times are of whole commands, in PYTHON's environment.
"""

import argparse
import ast
import os
import random
import re
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from reference_executor import cache_folder
from reference_executor.execute import execute
from reference_executor.learned import record
from reference_executor.running import Runner
from reference_planner.plan import make_plan

# Left in a function to learn whether a test gets there. It shares nothing with the executor's probe.
TRIPWIRE = "__import__('tripwires').reach({})"
TRIPWIRES = """
import os
reached = set()
def reach(number, log=os.open(os.environ['TRIPWIRES'], os.O_WRONLY | os.O_APPEND), write=os.write):
    if number not in reached:
        reached.add(number)
        write(log, b'%d ' % number)
"""


def functions_in(source):
    """The file, line and column of each function's first statement, where that has a line of its own."""
    for file in sorted(
        file for file in source.rglob("*.py") if "tests" not in file.relative_to(source).parts
    ):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
                body = node.body[ast.get_docstring(node) is not None :]
                if body and body[0].lineno > node.lineno and ast.unparse(body[0])[:3] != "...":
                    starts = [body[0], *getattr(body[0], "decorator_list", ())]
                    yield file, min(start.lineno for start in starts), body[0].col_offset


@contextmanager
def inserted(statements):
    originals = {file: file.read_bytes() for file, _, _ in statements}
    lines = {file: content.splitlines(keepends=True) for file, content in originals.items()}
    try:
        for (file, line, column), statement in sorted(statements.items(), reverse=True):
            lines[file].insert(line - 1, f"{' ' * column}{statement}\n".encode())
        for file in lines:
            file.write_bytes(b"".join(lines[file]))
        yield
    finally:
        for file, content in originals.items():
            file.write_bytes(content)


def seconds_for(argv, root, **options):
    """By the clock, and of the processor."""
    began, before = time.monotonic(), resource.getrusage(resource.RUSAGE_CHILDREN)
    code = subprocess.run(argv, cwd=root, stdout=subprocess.DEVNULL, **options).returncode
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if code:
        print(f"  exit code {code}: {' '.join(argv[1:])}")
    return time.monotonic() - began, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def selections(root, runner, edits, tests):
    for edit in edits:
        with inserted({edit: "raise RuntimeError"}):
            outcome = execute(root, make_plan(root), run=False, runner=runner)
        yield tests if outcome["strategy"] == "full" else {test["path"] for test in outcome["selected_tests"]}


def testmon_selections(root, python, edits):
    """The files in which pytest-testmon would run a test."""
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | {"TESTMON_DATAFILE": f"{folder}/data"}
        argv = [python, "-m", "pytest", "--testmon"]
        seconds_for(argv, root, env=environment)
        baseline = {file: file.read_bytes() for file in Path(folder).iterdir()}
        for edit in edits:
            for file, content in baseline.items():
                file.write_bytes(content)
            with inserted({edit: "raise RuntimeError"}):
                listing = [*argv, "--testmon-nocollect", "--collect-only", "--verbosity=-1"]
                done = subprocess.run(listing, cwd=root, env=environment, capture_output=True, text=True)
            # Where the edit stops pytest from collecting, the run fails before any test.
            yield set(re.findall(r"^(?:ERROR )?(\S+\.py)(?:::| - |$)", done.stdout, re.MULTILINE))


def reached_by(root, python, edits, tests):
    """For each edit, the test files that get there when each runs alone, with cold caches."""
    found = [set() for _ in edits]
    tripwires = {edit: TRIPWIRE.format(number) for number, edit in enumerate(edits)}
    with tempfile.TemporaryDirectory() as folder, inserted(tripwires):
        Path(folder, "tripwires.py").write_text(TRIPWIRES)
        log = Path(folder, "log")
        environment = os.environ | {"PYTHONPATH": folder, "TRIPWIRES": str(log)}
        for test in sorted(tests):
            log.write_text("")
            seconds_for([python, "-m", "pytest", test], root, env=environment)
            for number in map(int, log.read_text().split()):
                found[number].add(test)
    return found


def show(name, selected, needed, tests):
    """Returns the numbers of the edits for which a file that gets there was left out."""
    shares = [len(each) / len(tests) for each in selected]
    short = [number for number, each in enumerate(selected) if needed[number] - each]
    figures = f"median {statistics.median(shares):.0%}, mean {statistics.mean(shares):.0%} of the test files"
    print(f"  {name}: {figures}; one that gets there is left out for {len(short)} edits", flush=True)
    return short


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=Path)
    parser.add_argument("source")
    parser.add_argument("--python", required=True, type=os.path.abspath)
    parser.add_argument("--edits", type=int, default=100, help="how many functions to draw")
    parser.add_argument("--timed", type=int, default=15, help="for how many of them to time `verify`")
    parser.add_argument("--rounds", type=int, default=3, help="how many full runs of each kind to time")
    parser.add_argument("--testmon", metavar="PYTHON", help="one that also has pytest-testmon, to compare")
    options = parser.parse_args()
    root, python = options.project.resolve(), options.python
    if make_plan(root)["strategy"] != "none":
        parser.error("the project has local changes, or its policy is not enabled")
    runner = Runner(python, in_project=True, learns=True)
    plain = [python, "-m", "pytest"]
    verify = [sys.executable, "-P", "-m", "reference_executor", "verify", "--python", python]

    # `verify` does this too, and it decides what a test gets that starts `python`.
    os.environ["PATH"] = os.pathsep.join([os.path.dirname(python), *os.get_exec_path()])
    seconds_for(plain, root)  # Byte code, as in a checkout that is in use.
    stored = root / cache_folder.PATH / cache_folder.RECORD_NAME
    rounds = []
    for _ in range(options.rounds):
        stored.unlink(missing_ok=True)
        rounds.append((seconds_for(plain, root)[1], seconds_for([*verify, "--release"], root)[1]))
    whole, recording = map(statistics.median, zip(*rounds, strict=True))
    baseline, tests = stored.read_bytes(), set(record.load(record.start(root, runner)).files)
    cost = f"pytest takes {whole:.1f} s of the processor, and with recording {recording / whole:.2f} x"
    print(f"{root.name}: {len(tests)} test files; {cost}")

    functions = list(functions_in(root / options.source))
    edits = random.Random(0).sample(functions, min(options.edits, len(functions)))
    needed, selected = reached_by(root, python, edits, tests), list(selections(root, runner, edits, tests))
    print(f"  {len(edits)} edits, of which tests reach {sum(map(bool, needed))}")
    show("the least that is safe", needed, needed, tests)
    short = show("reference", selected, needed, tests)
    for number in short:
        file, line, _ = edits[number]
        print(f"    {file.relative_to(root)}:{line}: {', '.join(sorted(needed[number] - selected[number]))}")
    # Times are either short or long, so the edits are spread evenly over the sizes of selections.
    ranked = sorted(range(len(edits)), key=lambda number: len(selected[number]))
    times = []
    for step in range(options.timed):
        with inserted({edits[ranked[(2 * step + 1) * len(ranked) // (2 * options.timed)]]: "pass"}):
            pairs = zip(seconds_for(verify, root), seconds_for(plain, root), strict=True)
            times.append([narrowed / full for narrowed, full in pairs])
        stored.write_bytes(baseline)
    for name, ratios in zip(("by the clock", "of the processor"), zip(*times, strict=True), strict=False):
        each = " ".join(f"{ratio:.2f}" for ratio in ratios)
        print(f"  verify / pytest, {name}: median {statistics.median(ratios):.2f} of {each}", flush=True)
    if options.testmon:
        show("testmon", list(testmon_selections(root, options.testmon, edits)), needed, tests)
    return bool(short)


if __name__ == "__main__":
    raise SystemExit(main())

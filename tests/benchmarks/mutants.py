"""Mutates the reference one operator at a time, with the suite as the only judge, and prints the survivors.

Run from the checkout's top: python -m tests.benchmarks.mutants [--minutes 10] [--only FILE:LINE]...
"""

import argparse
import ast
import random
import shlex
import shutil
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from pathlib import Path

from conformance.cli.options import make_target
from conformance.engine.batches import Stored, batches_of
from conformance.engine.coverage import Coverage
from conformance.engine.session import open_session
from conformance.engine.worker import Worker
from conformance.errors import Blocked
from conformance.registry import load

TOP = Path(__file__).parents[2]
PLANNER, EXECUTOR = TOP / "reference_planner", TOP / "fixtures/reference_executor"
_SELECTING = "selection accounting executor-patterns"
# A survivor costs all of its cases, so each file gets only the release scenarios that are aimed at it.
SCENARIOS = {
    PLANNER / "accept.py": "evidence listed-evidence consumer-patterns",
    PLANNER / "changes.py": "bases listed-changes escalation",
    PLANNER / "paths.py": "listed-changes tampered-plans",
    PLANNER / "plan.py": "escalation valid-policies listed-changes",
    PLANNER / "policy.py": "valid-policies invalid-policies",
    PLANNER / "service.py": "bad-requests",
    PLANNER / "worktree.py": "local-changes",
    EXECUTOR / "decision.py": "accounting unscoped-plans stale-plans own-selection",
    EXECUTOR / "graph.py": _SELECTING,
    EXECUTOR / "health.py": "accounting stale-plans selection",
    EXECUTOR / "integrity.py": "tampered-plans unscoped-plans bad-requests",
    EXECUTOR / "selection.py": _SELECTING,
}
RULES = frozenset(load().rules)
_DRAWN = {}
_OTHER = {ast.Lt: ast.LtE, ast.LtE: ast.Lt, ast.Gt: ast.GtE, ast.GtE: ast.Gt}


def replacements(node):
    """Mostly those that take a condition away, since reversing one is caught by the first case."""
    match node:
        case ast.BoolOp(op, values):
            for left_out in values:
                kept = [value for value in values if value is not left_out]
                yield ast.BoolOp(op, kept) if kept[1:] else kept[0]
        case ast.Compare(left, operators, rest):
            for at, operator in enumerate(operators):
                if other := _OTHER.get(type(operator)):
                    yield ast.Compare(left, [*operators[:at], other(), *operators[at + 1 :]], rest)
        case ast.If(_, body, orelse):
            yield ast.If(ast.Constant(False), body, orelse)
        case ast.IfExp(_, body, orelse):
            yield from (body, orelse)
        case ast.comprehension(target, source, [_, *_], is_async):
            yield ast.comprehension(target, source, [], is_async)
        case ast.Call(ast.Name("sorted"), arguments):
            yield ast.Call(ast.Name("list"), arguments, [])
        case ast.Call(ast.Name("all" | "any" as name), arguments):
            yield ast.Call(ast.Name("any" if name == "all" else "all"), arguments, [])
        case ast.Constant(int(value)):
            yield ast.Constant(not value if isinstance(value, bool) else value + 1)


class Swap(ast.NodeTransformer):
    def __init__(self, old, new):
        self.old, self.new = old, new

    def visit(self, node):
        return self.new if node is self.old else self.generic_visit(node)


def mutants_of(path):
    """The file, a description, and the mutated source."""
    source = path.read_text()
    for place, node in enumerate(ast.walk(ast.parse(source))):
        for number, _ in enumerate(replacements(node)):
            tree = ast.parse(source)
            old = list(ast.walk(tree))[place]
            new = list(replacements(old))[number]
            before, after = (ast.unparse(each).strip().splitlines()[0] for each in (old, new))
            line = getattr(old, "iter", old).lineno
            yield path, f"{path.name}:{line} {before}  ->  {after}", ast.unparse(Swap(old, new).visit(tree))


@cache
def batches_for(scenarios, capabilities):
    registry = load()
    entries = [entry for entry in registry.pairings("release") if entry.scenario in scenarios.split()]
    return batches_of(registry, entries, capabilities, seed=1)


def judge(path, description, source, deadline):
    if time.time() > deadline:
        return "not tried", description
    with tempfile.TemporaryDirectory() as folder:
        for package in (PLANNER, EXECUTOR):
            shutil.copytree(package, Path(folder, package.name))
        Path(folder, path.parent.name, path.name).write_text(source)
        command = ["env", f"PYTHONPATH={folder}", sys.executable, "-P", "-m", "reference_executor", "serve"]
        try:
            with open_session(make_target(shlex.join(command), timeout=10)) as session:
                worker, coverage = Worker(session.harness, session.capabilities), Coverage()
                for batch in batches_for(SCENARIOS[path], session.capabilities):
                    if batch.seed not in _DRAWN:
                        _DRAWN[batch.seed] = Stored(batch.name, tuple(batch.cases()))
                    played = worker.play(_DRAWN[batch.seed], stop_at=RULES)
                    coverage.add(played.coverage)
                    if played.sightings:
                        return "caught", description
        except Blocked:
            return "caught", description
    # One that always runs everything breaks no rule, but is not certified either.
    is_timid = coverage.selection_total("chances", "supplied") and not coverage.selection_total(
        "narrowed", "supplied"
    )
    return "caught" if is_timid else "survived", description


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--seed", type=int, default=1, help="orders the mutants")
    parser.add_argument("--only", action="append", default=[], metavar="FILE:LINE")
    parser.add_argument("--skip", type=int, default=0, help="how many an earlier run has tried")
    options = parser.parse_args()
    mutants = [mutant for path in SCENARIOS for mutant in mutants_of(path)]
    mutants = [each for each in mutants if not options.only or each[1].split()[0] in options.only]
    random.Random(options.seed).shuffle(mutants)
    deadline, results = time.time() + 60 * options.minutes, Counter()
    with ProcessPoolExecutor() as pool:
        for future in [pool.submit(judge, *mutant, deadline) for mutant in mutants[options.skip :]]:
            result, description = future.result()
            results[result] += 1
            if result == "survived":
                print(description, flush=True)
    print(", ".join(f"{count} {result}" for result, count in results.items()))


if __name__ == "__main__":
    main()

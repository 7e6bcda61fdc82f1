"""Actions in which tests and fallback commands really run."""

from itertools import cycle
from typing import Any

from conformance.generate.walk.choices import text_of
from conformance.generate.walk.codebase import Codebase
from conformance.generate.walk.graphs import Sketch, simple_analysis
from conformance.generate.walk.selection import spoil
from conformance.generate.walk.state import Group, Walk
from conformance.model import steps as s
from conformance.model import witnesses
from conformance.model.paths import POLICY_FILE

_FAILURES: list[Any] = "fails fails-late errors uncollectable uncollectable killed".split()
_COMMAND_ENDINGS = ["0"] * 3 + "1 2 5 127 255 noisy floods floods-and-fails killed terminated".split()


def _scoped(w: Walk) -> None:
    draw, code = w.draw, Codebase(w.draw, own_mode=10)
    policy = {"fallback": code.command(draw.pick(["0", "1"]))} if draw.chance(30) else {}
    code.build(policy, tests=draw.rotate("tests", [5, 6, 7]), awkward=35, learns=True)
    code.change_module()
    failure, failing = draw.rotate("failure", _FAILURES + [None] * 6), draw.pick(code.tests())
    if draw.chance(50):
        code.change_test(draw.pick(("passes", "passes", "noisy")))
    if failure and draw.chance(25):
        code.change_test(failure)
    elif failure:
        # Committed, so that it is selected for whatever other evidence it has, if at all.
        code.write_test(failing, failure)
        draw.do(s.Stage(failing), s.Commit(stage_all=False))
    changed = w.remember(s.Changes() if w.world.is_git else code.changes(), ask=False).paths
    sketch = Sketch(code, changed)
    for path in changed:
        sketch.edge(sketch.test(), path)
    # Every kind of evidence selects a test, and each of those must run.
    tests = draw.shuffled([test for test in code.tests() if test != sketch.bystander])
    for test, evidence in zip(tests, cycle(("limitation", "neighbour", "owns", "imports"))):
        if evidence == "limitation" or not changed:
            sketch.limit(test)
        elif evidence == "neighbour":
            sketch.predict(changed[0], test, 0.9)
        else:
            sketch.edge(test, changed[0], type=evidence)
    w.execute(sketch.finish(), draw.pick([True, None]))
    if draw.one_in("again", 7):  # A result from last time is no run.
        w.do(draw.steps[-1])


def _whole_suite(w: Walk) -> None:
    draw, code = w.draw, Codebase(w.draw, own_mode=10)
    cause = draw.rotate("cause", ["policy", "policy", "policy", "release", "unmapped", "analysis", "stale"])
    policy: dict[str, Any] = {"fallback": code.command()} if cause == "policy" and draw.chance(80) else {}
    if draw.chance(35):
        # The runner's whole suite is more than the policy's test files.
        policy["test_patterns"] = [code.test_name("tests/{a}")]
        code.write_test(policy["test_patterns"][0])
    code.write_test(code.test_name("elsewhere/{far}"), draw.rotate("failure", _FAILURES + ["passes"] * 8))
    code.build(policy, tests=3, awkward=20)
    path = code.change_module()
    if draw.chance(25):
        code.change_test(draw.pick(("passes", "noisy", "fails")))
    _fall_back(w, code, cause, path, times=1)


def _command(w: Walk) -> None:
    draw, code = w.draw, Codebase(w.draw)
    ending = draw.rotate("ending", [*_COMMAND_ENDINGS, "missing", "not-executable", "not-executable"])
    command = code.command(ending if ending in _COMMAND_ENDINGS else "0")
    code.build({"fallback": [witnesses.MISSING_PROGRAM, "0"] if ending == "missing" else command}, tests=2)
    if ending == "not-executable":
        draw.do(s.Chmod(witnesses.FALLBACK_SCRIPT, 0o644), s.Commit())
    causes = ["release", "stale", *["unmapped", "analysis"] * code.is_supplied]
    _fall_back(w, code, draw.pick(causes), code.change_module(), times=draw.pick([1, 1, 2]))


def _fall_back(w: Walk, code: Codebase, cause: str, path: str, times: int) -> None:
    draw = w.draw
    is_unlisted = cause == "policy" and draw.world.is_git and draw.chance(30)
    if cause == "policy":
        draw.do(s.Write(POLICY_FILE, text_of(draw, POLICY_FILE) + "\n"))
    release = cause == "release" or (cause == "policy" and draw.chance(30))
    changes = s.Changes(files=(path,), release=release) if is_unlisted else code.changes(release=release)
    changed = w.remember(changes, ask=False).paths
    analysis = simple_analysis(code, [] if cause == "unmapped" else changed)
    if cause == "analysis":
        draw.do(spoil(draw))
    if cause == "stale" or draw.chance(10):
        draw.do(s.Write(path, code.source()))
    for run in [False] * draw.chance(50) + [draw.pick([True, None])] * times:
        w.execute(analysis, run)


RUN: Group = {
    "tests": lambda w: (_scoped if w.draw.context.parameters.get("scoped") else _whole_suite)(w),
    "command": _command,
}

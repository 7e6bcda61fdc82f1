"""Actions in which tests and fallback commands really run."""

from typing import Any

from conformance.generate.dimensions.runs import use_varied_script
from conformance.generate.draw import Draw
from conformance.generate.walk.choices import text_of
from conformance.generate.walk.codebase import Codebase
from conformance.generate.walk.graphs import Sketch, simple_analysis
from conformance.generate.walk.selection import spoil
from conformance.generate.walk.state import Group
from conformance.model import steps as s
from conformance.model import witnesses
from conformance.model.paths import POLICY_FILE

_FAILURES: tuple[s.Behaviour, ...] = (
    "fails",
    "fails-late",
    "errors",
    "uncollectable",
    "uncollectable",
    "killed",
)
_COMMAND_ENDINGS = (
    *("0", "0", "0", "0", "0", "0", "1", "2", "5", "127", "255"),
    *("noisy", "floods", "floods-and-fails", "killed", "terminated"),
)
_PASS: tuple[s.Behaviour, ...] = ("passes",)


def real_runs(draw: Draw) -> None:
    """The scenario's parameters choose between `scoped` runs and those of the whole suite."""
    (_scoped_run if draw.context.parameters.get("scoped") else _whole_suite)(Codebase(draw, own_mode=10))


def _scoped_run(codebase: Codebase) -> None:
    draw = codebase.draw
    policy = {"fallback": codebase.command(draw.pick(["0", "1"]))} if draw.chance(30) else {}
    codebase.build(policy, tests=draw.rotate("tests", [5, 6, 7]), awkward=35, learns=True)
    codebase.change_module()
    failure = draw.rotate("failure", (*_FAILURES, *[None] * 6))
    failing = draw.pick(codebase.tests())
    if draw.chance(50):
        codebase.change_test(draw.pick(("passes", "passes", "noisy")))
    if failure and draw.chance(25):
        codebase.change_test(failure)
    elif failure:
        # Committed, so that it is selected for whatever other evidence it has, if at all.
        codebase.write_test(failing, failure)
        draw.do(s.Stage(failing), s.Commit(stage_all=False))
    changed = codebase.plan(changes=None if not draw.world.is_git else s.Changes())
    sketch = Sketch(codebase, changed)
    for path in changed:
        sketch.edge(sketch.test(), path)
    # Every kind of evidence selects a test, and each of those must run.
    for position, test in enumerate(draw.shuffled([t for t in codebase.tests() if t != sketch.bystander])):
        if position % 4 == 0:
            sketch.limit(test)
        elif position % 4 == 1 and changed:
            sketch.neighbours.append(s.Neighbour(changed[0], test, "semantic", 0.9))
        elif changed:
            sketch.edge(test, changed[0], type="owns" if position % 4 == 2 else "imports")
    run = s.Execute("plan", draw.pick([True, None]), sketch.finish())
    # A result from last time is no run.
    draw.do(*[run] * (2 if draw.one_in("again", 7) else 1))


def _whole_suite(codebase: Codebase) -> None:
    draw = codebase.draw
    cause = draw.rotate("cause", ["policy", "policy", "policy", "release", "unmapped", "analysis", "stale"])
    policy: dict[str, Any] = {"fallback": codebase.command()} if cause == "policy" and draw.chance(80) else {}
    if draw.chance(35):
        # The runner's whole suite is more than the policy's test files.
        policy["test_patterns"] = [codebase.test_name("tests/{a}")]
        codebase.write_test(policy["test_patterns"][0])
    codebase.write_test(codebase.test_name("elsewhere/{far}"), draw.rotate("failure", _FAILURES + _PASS * 8))
    codebase.build(policy, tests=3, awkward=20)
    path = codebase.change_module()
    if draw.chance(25):
        codebase.change_test(draw.pick(("passes", "noisy", "fails")))
    _fall_back(codebase, cause, path, times=1)


def fallback_commands(draw: Draw) -> None:
    codebase = Codebase(draw)
    use_varied_script(draw)
    command = codebase.command(draw.rotate("ending", _COMMAND_ENDINGS))
    if draw.one_in("missing", 10):
        command = [witnesses.MISSING_PROGRAM, "0"]
    codebase.build({"fallback": command}, tests=2)
    if draw.one_in("not-executable", 8):
        draw.do(s.Chmod(witnesses.FALLBACK_SCRIPT, 0o644), s.Commit())
    causes = ["release", "unmapped", "analysis", "stale"] if codebase.is_supplied else ["release", "stale"]
    _fall_back(codebase, draw.pick(causes), codebase.change_module(), times=draw.pick([1, 1, 2]))


def _fall_back(codebase: Codebase, cause: str, path: str, times: int) -> None:
    draw = codebase.draw
    is_unlisted = cause == "policy" and draw.world.is_git and draw.chance(30)
    if cause == "policy":
        draw.do(s.Write(POLICY_FILE, text_of(draw, POLICY_FILE) + "\n"))
        codebase.listed += [] if is_unlisted else [POLICY_FILE]
    release = cause == "release" or (cause == "policy" and draw.chance(30))
    changes = s.Changes(files=(path,), release=release) if is_unlisted else codebase.changes(release=release)
    changed = codebase.plan(changes=changes)
    analysis = simple_analysis(codebase, [] if cause == "unmapped" else changed)
    if cause == "analysis":
        draw.do(spoil(draw))
    if cause == "stale" or draw.chance(10):
        draw.do(s.Write(path, codebase.source()))
    if draw.chance(50):
        draw.do(s.Execute("plan", False, analysis))
    draw.do(*[s.Execute("plan", draw.pick([True, None]), analysis)] * times)


RUN: Group = {"tests": lambda w: real_runs(w.draw), "command": lambda w: fallback_commands(w.draw)}

"""A pattern in the policy, and files on both sides of it, for each role."""

from conformance.generate.values import patterns
from conformance.generate.walk.codebase import Codebase
from conformance.generate.walk.state import Group, Walk
from conformance.model import steps as s
from conformance.model.expected.policy import DEFAULTS
from conformance.model.paths import matches


def _patterns(w: Walk) -> tuple[str, list[str], list[str]]:
    """A pattern, the paths that it matches, and those that it misses."""
    pattern, around = w.draw(patterns.with_neighbours(w.draw.rotate("pattern", patterns.FORMS)))
    matched = w.draw.shuffled([path for path in around if matches([pattern], path)])
    return pattern, matched, [path for path in around if path not in matched]


def _core_pattern(w: Walk) -> None:
    """A plan shows only whether any file matched, so the misses go together and the matches one by one."""
    pattern, matched, missed = _patterns(w)
    w.do(*map(s.Write, w.draw.some(matched + missed, 4, 8)))
    w.do(s.WritePolicy({"enabled": True, "core_paths": [pattern]}), s.Commit())
    w.draw.enter_state()
    w.do(*(s.Plan(s.Changes(files=files)) for files in (tuple(missed), *zip(matched[:8]))))


def _consumer_pattern(w: Walk) -> None:
    pattern, matched, missed = _patterns(w)
    w.do(s.WritePolicy({"enabled": True, "test_patterns": [pattern]}), s.Commit())
    w.draw.enter_state()
    w.do(*map(s.Write, matched + missed), s.Plan(name="plan"), s.Accept("plan"))
    w.do(*(s.Accept("plan", unselected=(path,)) for path in matched[:3]))


def _executor_pattern(w: Walk) -> None:
    """Every file leads to the change, so the selection shows which of them are taken for test files."""
    (pattern, matched, missed), codebase = _patterns(w), Codebase(w.draw)
    # An executor may run everything if it cannot run a selected file, and that would show nothing.
    files = [*(path for path in matched if path.endswith(".py") or w.draw.chance(10)), *missed]
    w.do(*(s.Write(path, "def test_it():\n    pass\n") for path in files))
    codebase.build({"test_patterns": [pattern, *DEFAULTS["test_patterns"]]}, tests=2, awkward=0)
    sources = [*files, *(path for path, file in w.world.disk.items() if file.test)][:-1]
    edges = tuple(s.Edge(f"e{number}", path, "changed.data") for number, path in enumerate(sources))
    w.do(s.Write("changed.data"), s.Plan(s.Changes(files=("changed.data",)), "plan", ask=False))
    w.do(s.Execute("plan", analysis=s.Analysis(edges)))


PATTERN: Group = {"planner": _core_pattern, "consumer": _consumer_pattern, "executor": _executor_pattern}

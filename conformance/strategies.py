"""Hypothesis strategies, and a state machine, for the tests of an adapter that is written in Python.

They are the ones that a run draws from, and what they call right comes from the suite's model.
"""

import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from copy import deepcopy
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from hypothesis import note
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule

from conformance.generate.draw import Context, Draw
from conformance.generate.scenarios.weights import ANY_STEP, EDITS
from conformance.generate.values import contents as _contents
from conformance.generate.values import git as _git
from conformance.generate.values import paths as _paths
from conformance.generate.values import patterns as _patterns
from conformance.generate.values import policies as _policies
from conformance.generate.values.basic import Vocabulary
from conformance.generate.values.basic import sizes as _sizes
from conformance.generate.walk.choices import any_base
from conformance.generate.walk.machine import Machine, Stage
from conformance.model import steps as s
from conformance.model.capabilities import Capabilities
from conformance.model.expected.changes import normalise
from conformance.model.expected.common import Doubt
from conformance.model.expected.plan import right_plan
from conformance.model.paths import to_bytes
from conformance.model.world import World
from conformance.workspace import builder

__all__ = [
    *("PlannerMachine", "Workspace", "contents", "path_lists", "paths", "patterns"),
    *("policies", "refs", "remotes", "sizes", "workspaces"),
]

_CONTEXT = Context("strategies", "no-remote", Capabilities(("planner",)))
_USUAL = Vocabulary()


def paths() -> st.SearchStrategy[str]:
    """Paths of files in a workspace: plain, conventional and awkward ones."""
    return _paths.paths(_USUAL)


def contents() -> st.SearchStrategy[bytes]:
    return _contents.texts(_USUAL).map(to_bytes)


def refs() -> st.SearchStrategy[str]:
    """Names for a branch or a tag."""
    return _git.refs(_USUAL)


def remotes() -> st.SearchStrategy[str]:
    return _git.remotes(_USUAL)


def patterns(near: str | None = None) -> st.SearchStrategy[str]:
    """Valid patterns, which match the path `near` or only just miss it."""
    return _patterns.near(near) if near else paths().flatmap(_patterns.near)


def sizes(least: int, most: int) -> st.SearchStrategy[int]:
    """Spread on a log scale, and often next to a power of two or ten."""
    return _sizes(least, most)


def policies(*, valid: bool = True) -> st.SearchStrategy[dict[str, Any]]:
    """Objects for `verification.test_scope`. An invalid one has exactly one key at fault."""
    mistakes = st.just({}) if valid else st.sampled_from(_policies.INVALID_SETTINGS)
    return st.builds(lambda section, mistake: deepcopy(section | mistake), _policies.SECTIONS, mistakes)


def path_lists(*, valid: bool = True) -> st.SearchStrategy[list[str]]:
    """Values for `changed_files`, oddly spelled. An invalid one has one entry that is an `invalid_path`."""
    allowed, refused = (
        st.sampled_from(each).flatmap(_paths.entries) for each in (_paths.ALLOWED, _paths.REFUSED)
    )
    spelled = (
        (paths() | allowed).flatmap(lambda path: st.sampled_from(_paths.spellings(path))).filter(normalise)
    )
    entries = st.tuples(
        st.lists(spelled, max_size=6), st.lists(refused, min_size=1 - valid, max_size=1 - valid)
    )
    return entries.flatmap(lambda both: st.permutations([*both[0], *both[1]]))


@contextmanager
def _built() -> Iterator[builder.Workspace]:
    with tempfile.TemporaryDirectory(prefix="conformance-") as root:
        workspace = builder.Workspace(Path(os.path.realpath(root)), "w1")
        try:
            yield workspace
        finally:
            workspace.close()


@dataclass(frozen=True)
class Workspace:
    """A git repository with local changes."""

    steps: tuple[s.Step, ...]
    """How it came to be, which is what Hypothesis prints for a failure."""
    plan: dict[str, Any] = field(repr=False)
    """The right answer to a `plan` request that has only a `workspace_id`."""
    _world: World = field(repr=False)

    @contextmanager
    def on_disk(self) -> Iterator[Path]:
        """Yields its top. The name is a `workspace_id`, and the parent is fit for `PRD_WORKSPACES`."""
        with _built() as workspace:
            workspace.become(self._world)
            yield workspace.top


def _started(draw: Callable[[Any], Any]) -> Machine:
    # The number says where the case starts in each list that a run samples without replacement.
    machine = Machine(
        Draw(draw(st.randoms(use_true_random=False)), _CONTEXT, draw(st.integers(0, 999)), draw)
    )
    machine.take("start/project")
    return machine


def _settled_plan(world: World, params: dict[str, Any]) -> dict[str, Any]:
    with suppress(Doubt):
        if isinstance(plan := right_plan(world, params), dict):
            return deepcopy(plan)
    return {}


@st.composite
def _workspaces(draw: st.DrawFn) -> Workspace:
    machine = _started(draw)
    machine.run(Stage(f"{EDITS} obscure/clone", 0, 4), "edits")
    world = machine.walk.world
    return Workspace(tuple(machine.walk.draw.steps), _settled_plan(world, {}), world)


def workspaces() -> st.SearchStrategy[Workspace]:
    """Only those whose plan the contract settles."""
    return _workspaces().filter(lambda workspace: workspace.plan)


class PlannerMachine(RuleBasedStateMachine):
    """The suite's walk in one workspace on disk, with a plan after each action.

    A subclass defines `plan`, and its `TestCase` is the test. A request that must be refused, or whose answer
    the contract leaves open, is not made.
    """

    def __init__(self) -> None:
        super().__init__()
        self._cleanup, self._shown = ExitStack(), 0

    def plan(self, top: Path, params: dict[str, Any]) -> dict[str, Any]:
        """Your planner's answer for the workspace at `top`. `params` may hold `base` and `release`."""
        raise NotImplementedError("a subclass of PlannerMachine must define plan(self, top, params)")

    @initialize(data=st.data())
    def start(self, data: st.DataObject) -> None:
        self._workspace, self._machine = self._cleanup.enter_context(_built()), _started(data.draw)

    @rule(release=st.booleans())
    def act_and_plan(self, release: bool) -> None:
        self._machine.take(ANY_STEP)
        draw, base = self._machine.walk.draw, any_base(self._machine.walk.draw)
        for step in draw.steps[self._shown :]:
            note(repr(step))
        self._shown = len(draw.steps)
        params: dict[str, Any] = {
            key: value for key, value in (("base", base), ("release", release)) if value
        }
        if expected := _settled_plan(draw.world, params):
            self._workspace.become(draw.world.copy())
            given = self.plan(self._workspace.top, params)
            if given != expected:
                raise AssertionError(f"for {params}, expected the plan {expected}, and got {given}")

    def teardown(self) -> None:
        self._cleanup.close()

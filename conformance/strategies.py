"""Hypothesis strategies for the tests of an adapter that is written in Python.

They draw with the suite's own generators, and what they call right comes from the suite's model.
"""

import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from copy import deepcopy
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from hypothesis import strategies as st

from conformance.generate.draw import Context, Draw
from conformance.generate.scenarios import lists, names, project
from conformance.generate.scenarios import policies as settings
from conformance.model import steps as s
from conformance.model.capabilities import Capabilities
from conformance.model.expected.common import Doubt
from conformance.model.expected.plan import right_plan
from conformance.model.world import World
from conformance.workspace import builder

__all__ = ["Workspace", "path_lists", "policies", "workspaces"]

T = TypeVar("T")
_CONTEXT = Context("strategies", "no-remote", Capabilities(("planner",)))


def _drawn(make: Callable[[Draw], T]) -> st.SearchStrategy[T]:
    # The number says which hand the case gets from the tables that a run deals out.
    draws = st.builds(Draw, st.randoms(use_true_random=False), st.just(_CONTEXT), st.integers(0, 999))
    return draws.map(make)


def policies(*, valid: bool = True) -> st.SearchStrategy[dict[str, Any]]:
    """Objects for `verification.test_scope`. An invalid one has exactly one key at fault."""

    def make(draw: Draw) -> dict[str, Any]:
        section = settings.valid_section(draw)
        if not valid:
            key = draw.pick(list(settings.INVALID))
            section[key] = draw.pick(settings.INVALID[key])
        return deepcopy(section)

    return _drawn(make)


def path_lists(*, valid: bool = True) -> st.SearchStrategy[list[str]]:
    """Values for `changed_files`, oddly spelled. An invalid one has one entry that is an `invalid_path`."""

    def make(draw: Draw) -> list[str]:
        paths = draw.some((*names.PLAIN, *lists.ALLOWED), 0, 6)
        refused = [] if valid else [draw.pick(lists.REFUSED)]
        return draw.shuffled([*(lists.respell(draw, path) for path in paths), *refused])

    return _drawn(make)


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
        with tempfile.TemporaryDirectory(prefix="conformance-") as root:
            workspace = builder.Workspace(Path(os.path.realpath(root)), "w1")
            workspace.become(self._world)
            yield workspace.top


def workspaces() -> st.SearchStrategy[Workspace]:
    """Only those whose plan the contract settles."""

    def make(draw: Draw) -> Workspace:
        project.start_project(draw)
        project.make_changes(draw, 0)
        plan: object = None
        with suppress(Doubt):
            plan = right_plan(draw.world, {})
        return Workspace(tuple(draw.steps), deepcopy(plan) if isinstance(plan, dict) else {}, draw.world)

    return _drawn(make).filter(lambda workspace: workspace.plan)

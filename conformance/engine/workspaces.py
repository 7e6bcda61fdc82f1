"""One case's workspaces, and a single call there with everything that the witnesses saw of it."""

import shutil
from pathlib import Path

from conformance.engine.harness import Harness
from conformance.model import steps as s
from conformance.model.expected.changes import normalise
from conformance.model.expected.request import Expected
from conformance.model.world import World
from conformance.rules.history import Call
from conformance.transport import Message, Refusal
from conformance.workspace.builder import Workspace
from conformance.workspace.scratch import require_support
from conformance.workspace.witness import Snapshot, take_witnesses


class Workspaces:
    def __init__(self, harness: Harness, place: s.Place = "home") -> None:
        self._harness = harness
        self._workspaces = [harness.new_workspace(place)]
        self._planted: list[s.Plant] = []
        self._snapshot: Snapshot | None = None
        self._first_content: object = None
        """What the current id held when it was first asked about."""
        self._has_changed = False
        self._was_refused = False

    @property
    def current(self) -> Workspace:
        return self._workspaces[-1]

    @property
    def twins(self) -> list[Workspace]:
        return list(self._workspaces)

    @property
    def other_folders(self) -> frozenset[str]:
        return frozenset(self.current.id + step.suffix for step in self._planted if step.kind == "folder")

    def twin(self, step: s.Twin) -> None:
        self._workspaces.append(self._harness.new_workspace(step.place, step.id_style))
        self._planted, self._first_content, self._has_changed = [], None, False

    def plant(self, step: s.Plant) -> None:
        self._planted.append(step)

    def build(self, world: World) -> None:
        if self.current.become(world):
            self._snapshot = None
        for step in self._planted:
            self.current.plant(step.suffix, step.kind)

    def call(self, step: int, message: Message, world: World, expected: Expected) -> Call:
        workspace = self.current
        if expected.plan and "changed_files" in message.params:
            named = filter(None, map(normalise, message.params["changed_files"]))
            require_support(workspace.top.parent, world, named)
        self.build(world)
        before = self._snapshot or Snapshot(workspace, world)
        call = Call(step, message, world, expected, *self._harness.ask(world, message))
        if message.method == "execute":
            call.tests_run, call.commands_run = take_witnesses(workspace)
        self._snapshot = Snapshot(workspace, world)
        call.damage = self._snapshot.damage_since(before)
        call.contacted_remote = workspace.remote_contacted()
        if call.damage:
            workspace.empty()  # So that later calls are not blamed for it.
        call.follows_refusal = self._was_refused
        self._was_refused = isinstance(call.answer, Refusal) and bool(expected.must_refuse)
        if expected.plan or expected.execution:
            content = (world.content_key(), world.without_remotes().refs, world.excludes)
            self._first_content = self._first_content or content
            self._has_changed = call.follows_other_content = (
                self._has_changed or content != self._first_content
            )
        return call

    def keep(self, world: World, folder: Path) -> Path:
        self.build(world)
        for path in (self.current.top, self.current.side):
            if path.exists():
                shutil.copytree(path, folder / path.name, symlinks=True)
        return folder / self.current.id

    def clear(self) -> None:
        for workspace in self._workspaces:
            workspace.empty()

"""One case's workspaces, and a single call there with everything that the witnesses saw of it."""

import contextlib
import shutil
import sys
import time
from pathlib import Path

from conformance.engine.harness import Harness
from conformance.errors import Blocked
from conformance.model import steps as s
from conformance.model.expected.changes import normalise
from conformance.model.expected.request import Expected
from conformance.model.world import World
from conformance.rules.history import Call
from conformance.transport import TEARDOWN, Death, Message, Refusal
from conformance.transport.hooks import Registration
from conformance.workspace.builder import Workspace
from conformance.workspace.scratch import require_support
from conformance.workspace.witness import Snapshot, take_witnesses


class Workspaces:
    def __init__(self, harness: Harness, place: s.Place = "home") -> None:
        self._harness = harness
        self._workspaces: list[Workspace] = []
        self._registrations: list[Registration] = []
        self._add(harness.new_workspace(place))
        self._needs_refresh = self._skips_refresh = False
        self._planted: list[s.Plant] = []
        self._snapshot: Snapshot | None = None
        self._first_content: object = None
        """What the current id held when it was first asked about."""
        self._has_changed = False
        self._was_refused = False

    def _add(self, workspace: Workspace) -> None:
        self._workspaces.append(workspace)
        self._registrations.append(Registration(self._harness.hooks, self._harness.folder, workspace.top))

    @property
    def current(self) -> Workspace:
        return self._workspaces[-1]

    @property
    def twins(self) -> list[Workspace]:
        return list(self._workspaces)

    @property
    def other_folders(self) -> frozenset[str]:
        return frozenset(self.current.id + step.suffix for step in self._planted if step.kind == "folder")

    @property
    def _may_keep_files(self) -> bool:
        """A tool that is told no plan may keep files in the workspace, since they make no plan stale."""
        way = self._harness.target.abilities
        return not (way.speaks_wire or way.takes_plan)

    def twin(self, step: s.Twin) -> None:
        self._add(self._harness.new_workspace(step.place, step.id_style))
        self._planted, self._first_content, self._has_changed = [], None, False

    def plant(self, step: s.Plant) -> None:
        self._planted.append(step)

    def skip_refresh(self) -> None:
        self._skips_refresh = True

    def note_visits(self) -> None:
        """What the process remembers of other workspaces may now be taken for this one's."""
        self._has_changed = True

    def build(self, world: World) -> None:
        if self.current.become(world):
            self._snapshot, self._needs_refresh = None, True
        for step in self._planted:
            self.current.plant(step.suffix, step.kind)

    def call(self, step: int, message: Message, world: World, expected: Expected) -> Call:
        workspace = self.current
        if expected.plan and "changed_files" in message.params:
            named = filter(None, map(normalise, message.params["changed_files"]))
            require_support(workspace.top.parent, world, named)
        self.build(world)
        before = self._snapshot or Snapshot(workspace, world)
        # The hooks are for the executor, and not for the planner script beside it.
        if message.method != "plan" or self._harness.target.abilities.speaks_wire:
            before = self._tell_hooks(world, before)
        call = Call(step, message, world, expected, *self._harness.ask(world, message))
        call.has_stale_index = self._needs_refresh
        if message.method == "execute":
            call.tests_run, call.commands_run = take_witnesses(workspace)
        self._snapshot = Snapshot(workspace, world)
        call.damage = self._snapshot.damage_since(before)
        call.contacted_remote = workspace.remote_contacted()
        may_keep = message.method == "execute" and self._may_keep_files
        if (call.damage and not may_keep) or not workspace.top.is_dir():
            workspace.empty()  # So that later calls are not blamed for it.
        call.follows_refusal = self._was_refused
        self._was_refused = isinstance(call.answer, Refusal) and bool(expected.must_refuse)
        if expected.plan or expected.execution:
            content = (world.content_key(), world.without_remotes().refs, world.excludes)
            self._first_content = self._first_content or content
            self._has_changed |= content != self._first_content
            call.follows_other_content = self._has_changed
        return call

    def _tell_hooks(self, world: World, before: Snapshot) -> Snapshot:
        """Nothing that a hook does may be taken for the implementation's doing. Returns what it left."""
        workspace, registration = self.current, self._registrations[-1]
        is_skipped, self._skips_refresh = self._skips_refresh and registration.is_set_up, False
        if not self._needs_refresh or (is_skipped and self._harness.target.abilities.has_index):
            return before
        option, began = registration.due, time.monotonic()
        registration.update()
        self._needs_refresh = False
        if option is None:
            return before
        self._harness.waited += time.monotonic() - began
        take_witnesses(workspace)
        workspace.remote_contacted()
        workspace.become(world)
        for damage in (after := Snapshot(workspace, world)).damage_since(before):
            if not (self._may_keep_files and damage.startswith("created ")):
                raise Blocked(
                    f"{option} {damage} in the workspace, and that changes the right answers. "
                    "A hook must keep its files outside the workspace."
                )
        return after

    def keep(self, world: World, folder: Path) -> Path:
        self.build(world)
        for path in (self.current.top, self.current.side):
            if path.exists():
                shutil.copytree(path, folder / path.name, symlinks=True)
        return folder / self.current.id

    def tear_down(self) -> list[str]:
        """Tells a runtime that the workspaces are going. Returns its errors, which break no rule."""
        told = self._workspaces if self._harness.target.abilities.reads_outcome else ()
        messages = (Message(TEARDOWN, {"workspace_id": workspace.id}) for workspace in told)
        answers = [answer for message in messages for answer in self._harness.tell_all(message)]
        errors = (each.cause if isinstance(each, Death) else getattr(each, "value", None) for each in answers)
        return list(filter(None, errors))

    def start_afresh(self) -> None:
        """Nothing that the implementation or its hooks have kept of the current workspace is left."""
        self.tear_down()
        self._registrations[-1].end()
        self._registrations[-1].is_set_up = False
        self.current.empty()

    def clear(self) -> None:
        # An error that is already under way is the one to report.
        with contextlib.suppress(*([Blocked] if sys.exception() else [])):
            try:
                self.tear_down()
                for registration in self._registrations:
                    registration.end()
            finally:
                for workspace in self._workspaces:
                    workspace.empty()

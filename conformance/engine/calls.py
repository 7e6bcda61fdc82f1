"""The calls of one case. Each is sent, and joins the history beside the answer that the model expects."""

import json
from typing import cast

from conformance import limits
from conformance.engine.harness import Harness
from conformance.engine.requests import baseline_plan
from conformance.engine.workspaces import Workspaces
from conformance.errors import NotCovered, TimedOut
from conformance.model.capabilities import Capabilities
from conformance.model.expected.request import Expected, Planned, Setting, expect
from conformance.model.world import World
from conformance.rules.history import Call, History
from conformance.transport import Death, Message, Refusal
from conformance.transport.one_shot import OneShot
from conformance.workspace.scratch import require_toolchain


class Died(Exception):
    """The implementation gave no answer, so the case ends here."""


class Caller:
    def __init__(self, harness: Harness, capabilities: Capabilities) -> None:
        self.harness, self.capabilities = harness, capabilities
        self.workspaces = Workspaces(harness)
        self.history = History(capabilities)
        self.step = 0
        """The index of the step that is being played."""

    @property
    def is_bare(self) -> bool:
        return not self.capabilities.transport.speaks_wire

    def run_baseline(self, world: World) -> None:
        params = {"workspace_id": self.workspaces.current.id, "baseline": True}
        told = {"plan": json.dumps(baseline_plan(world))} if self.capabilities.transport.reads_outcome else {}
        message = Message("execute", params | told)
        if self.record(message, world, Expected()).result != {"exit_code": 0}:
            raise NotCovered("a project in which --baseline-command failed")

    def expect(
        self, message: Message, world: World, planned: Planned | None = None, has_witnesses: bool = True
    ) -> Expected:
        workspaces = self.workspaces
        setting = Setting(
            world, self.capabilities, workspaces.current.id, workspaces.other_folders, planned, has_witnesses
        )
        return expect(message.method, message.params, setting)

    def call(
        self, message: Message, world: World, planned: Planned | None = None, *, has_witnesses: bool = True
    ) -> Call:
        return self.record(message, world, self.expect(message, world, planned, has_witnesses))

    def record(self, message: Message, world: World, expected: Expected, *, is_judged: bool = True) -> Call:
        if message.method == "execute" and self.capabilities.transport.starts_process:
            require_toolchain(world, self.capabilities.ecosystems)
        call = self.workspaces.call(self.step, message, world, expected)
        call.is_judged = is_judged
        if self.is_bare and message.method != "handshake":
            call.argv = cast(OneShot, self.harness.target).argv_for(message)
            # Dying of a policy that must be refused is a way of refusing it.
            core = expected.core
            if call.refused_as("traceback") and core and not (core.switch == "invalid" or core.may_refuse):
                call.answer = Death(cast(Refusal, call.answer).message)
        if isinstance(call.answer, Death) and call.answer.is_hang and (size := _great_size(call)):
            raise TimedOut(size)
        self.history.calls.append(call)
        if isinstance(call.answer, Death):
            raise Died
        return call


def _great_size(call: Call) -> str | None:
    """What makes the call so large that a right implementation may be merely slow."""
    truth = call.expected.execution
    uses_runner = truth and (truth.mode == "own" or call.params.get("run", True))
    if truth and uses_runner and len(truth.tests) > limits.TIMED_TEST_FILES:
        return f"a run of more than {limits.TIMED_TEST_FILES} test files"
    is_large = len(call.world.disk) > limits.TIMED_FILES
    return f"a workspace of more than {limits.TIMED_FILES:,} files" if is_large else None

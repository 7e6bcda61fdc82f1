"""A session: one implementation, from its handshake until nothing of it is left. It plays cases."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec

from conformance.engine.harness import Harness, Scratch
from conformance.engine.previous import Comparison
from conformance.engine.probing import tried_out
from conformance.engine.result import CaseResult
from conformance.engine.runner import Runner
from conformance.engine.workspaces import Workspaces
from conformance.errors import Blocked
from conformance.model.capabilities import Capabilities
from conformance.model.case import Case
from conformance.rules import judge, judge_alone
from conformance.rules.history import Call, History
from conformance.transport import Target
from conformance.transport.build import Build
from conformance.workspace.scratch import require_room


@dataclass
class Session:
    scratch: Scratch
    handshake: Any = None
    capabilities: Capabilities = field(default_factory=Capabilities)
    previous: "Session | None" = None
    """That of the build which --against names."""

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy in a worker process makes a harness of its own."""
        return Session, (self.scratch, self.handshake, self.capabilities, self.previous)

    @cached_property
    def harness(self) -> Harness:
        return Harness(self.scratch)

    @cached_property
    def _comparison(self) -> Comparison | None:
        previous = self.previous
        return Comparison(self.harness, previous.harness, previous.capabilities) if previous else None

    def play(
        self, case: Case, *, second_opinion: bool = True, keep: Path | None = None, confirms: bool = False
    ) -> CaseResult:
        """A second opinion tells a stale cache from other faults, at the price of a fresh process.

        If it `confirms`, a difference from the previous build counts only if it shows again and again.
        """
        runner, target = Runner(self.harness, self.capabilities), self.scratch.target
        try:
            history = runner.play(case)
            judgement = judge(history)
            if wrong := [finding.call for finding in judgement.findings.values()]:
                require_room(target.workspaces or self.harness.folder)
            kept = keep and runner.workspaces.keep(wrong[0].world if wrong else history.world, keep)
        finally:
            runner.workspaces.clear()
        result = CaseResult(case, history, judgement, kept, secrets=target.secrets)
        suspect = next(filter(_may_be_remembered, wrong), None)
        if second_opinion and suspect and self.capabilities.level == "wire":
            suspect.right_elsewhere = self._is_right_elsewhere(suspect, history)
            result = replace(result, judgement=judge(history), had_second_opinion=True)
        if self._comparison:
            calls, differences = self._comparison.compare(case, history, confirms=confirms)
            result = replace(result, differences=differences, compared_calls=calls)
        return result

    def replay(
        self,
        case: Case,
        before: Sequence[Case] = (),
        *,
        second_opinion: bool = True,
        keep: Path | None = None,
    ) -> CaseResult:
        """Like `play`, in a fresh process, which has seen only the cases in `before`."""
        self.stop_processes()
        for earlier in before:
            self.play(earlier, second_opinion=False)
        return self.play(case, second_opinion=second_opinion, keep=keep, confirms=True)

    def _is_right_elsewhere(self, call: Call, history: History) -> bool:
        # A rule that compares two calls finds nothing in one, so that would be no sign of a cache.
        if not judge_alone(call, history).findings:
            return False
        self.harness.restart(call.world)
        workspaces = Workspaces(self.harness, call.world.place)
        try:
            message = replace(call.message, params=call.params | {"workspace_id": workspaces.current.id})
            again = workspaces.call(call.step, message, call.world, call.expected)
        finally:
            workspaces.clear()
        return not judge_alone(again, history).findings

    def stop_processes(self) -> None:
        for session in filter(None, (self, self.previous)):
            session.harness.stop_processes()

    def has_lost_its_server(self) -> bool:
        """One that the user started does not come back after a crash, and then every case fails alike."""
        try:
            if not self.capabilities.transport.starts_process:
                self.harness.shake_hands()
        except Blocked:
            return True
        return False


def _may_be_remembered(call: Call) -> bool:
    # In own mode, a new workspace would lack the runs that the executor has learnt from.
    is_own_mode = call.expected.execution is not None and call.expected.execution.mode == "own"
    return call.follows_other_content and not is_own_mode and call.side != "exposed"


@contextmanager
def open_session(target: Target) -> Iterator[Session]:
    """Raises Blocked if the implementation, or its previous build, does not shake hands."""
    build = Build.of(target)
    with target.secrets.kept_out_of_errors(), ExitStack() as stack:
        session = stack.enter_context(_opened(target))
        if isinstance(session.handshake, dict):
            session.handshake = session.handshake | dict(build.label)
        for way in build.previous:
            try:
                session.previous = stack.enter_context(_opened(way))
                break
            except Blocked as error:
                if way is build.previous[-1]:
                    raise Blocked(f"the previous build (--against): {error}") from error
        yield session


@contextmanager
def _opened(target: Target) -> Iterator[Session]:
    session = Session(Scratch.make(target))
    with ExitStack() as stack:
        stack.callback(session.scratch.clear)
        if not target.abilities.speaks_wire:
            target = tried_out(session.scratch)
            session.scratch = replace(session.scratch, target=target)
        stack.callback(session.harness.stop_processes)
        handshake = session.harness.shake_hands()
        declared = Capabilities.declared_by(handshake)
        session.capabilities = msgspec.structs.replace(declared, transport=target.abilities)
        session.handshake = target.secrets.conceal_within(handshake)
        yield session

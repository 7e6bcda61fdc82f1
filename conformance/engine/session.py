"""One implementation, from its handshake until nothing of it is left."""

import dataclasses
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from conformance.engine.harness import Harness, Scratch
from conformance.engine.probing import tried_out
from conformance.engine.result import CaseResult, run_case
from conformance.errors import Blocked
from conformance.model.capabilities import Capabilities
from conformance.model.case import Case
from conformance.transport import Target
from conformance.transport.build import Build


@dataclass(frozen=True)
class Session:
    scratch: Scratch
    harness: Harness
    handshake: Any
    capabilities: Capabilities
    previous: "Session | None" = None
    """That of the build which --against names."""

    def replay(
        self,
        case: Case,
        before: tuple[Case, ...] = (),
        *,
        second_opinion: bool = True,
        keep: Path | None = None,
    ) -> CaseResult:
        """Plays the case in a fresh process, which has seen only the cases in `before`."""
        self.harness.stop_processes()
        for earlier in before:
            run_case(earlier, self.harness, self.capabilities, second_opinion=False)
        return run_case(
            case, self.harness, self.capabilities, second_opinion=second_opinion, keep=keep, confirms=True
        )

    def has_lost_its_server(self) -> bool:
        """One that the user started does not come back after a crash, and then every case fails alike."""
        try:
            if not self.capabilities.transport.starts_process:
                self.harness.shake_hands()
        except Blocked:
            return True
        return False


@contextmanager
def open_session(target: Target) -> Iterator[Session]:
    """Raises Blocked if the implementation, or its previous build, does not shake hands."""
    build = Build.of(target)
    with target.secrets.kept_out_of_errors(), ExitStack() as stack:
        session = stack.enter_context(_opened(target))
        if build.previous:
            previous = _previous_session(build.previous, stack)
            scratch = dataclasses.replace(session.scratch, previous=previous.scratch)
            session.harness.previous = previous.harness
            session = dataclasses.replace(session, scratch=scratch, previous=previous)
        is_labelled = build.label and isinstance(session.handshake, dict)
        yield (
            dataclasses.replace(session, handshake=session.handshake | build.label)
            if is_labelled
            else session
        )


def _previous_session(ways: Sequence[Target], stack: ExitStack) -> Session:
    try:
        return stack.enter_context(_opened(ways[0]))
    except Blocked as error:
        if ways[1:]:
            return _previous_session(ways[1:], stack)
        raise Blocked(f"the previous build (--against): {error}") from error


@contextmanager
def _opened(target: Target) -> Iterator[Session]:
    scratch = Scratch.make(target)
    try:
        if not target.abilities.speaks_wire:
            target = tried_out(scratch)
            scratch = Scratch(target, scratch.folder, scratch.token)
        harness = Harness(scratch)
        try:
            handshake = harness.shake_hands()
            capabilities = replace(Capabilities.declared_by(handshake), transport=target.abilities)
            harness.declared = capabilities
            scratch = dataclasses.replace(scratch, declared=capabilities)
            yield Session(scratch, harness, target.secrets.conceal_within(handshake), capabilities)
        finally:
            harness.stop_processes()
    finally:
        scratch.clear()

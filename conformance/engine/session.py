"""One implementation, from its handshake until nothing of it is left."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

from msgspec.structs import replace

from conformance.engine.harness import Harness, Scratch
from conformance.engine.result import CaseResult, run_case
from conformance.errors import Blocked
from conformance.model.capabilities import Capabilities
from conformance.model.case import Case
from conformance.model.world import World
from conformance.transport import Target
from conformance.transport.one_shot import OneShot


@dataclass(frozen=True)
class Session:
    scratch: Scratch
    harness: Harness
    handshake: Any
    capabilities: Capabilities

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
        return run_case(case, self.harness, self.capabilities, second_opinion=second_opinion, keep=keep)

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
    """Raises Blocked if the implementation does not shake hands."""
    scratch = Scratch.make(target)
    try:
        if not target.abilities.speaks_wire:
            target = cast(OneShot, target).tried_out(scratch.folder, Harness(scratch).environment(World()))
            scratch = Scratch(target, scratch.folder, scratch.token)
        harness = Harness(scratch)
        try:
            handshake = harness.shake_hands()
            capabilities = replace(Capabilities.declared_by(handshake), transport=target.abilities)
            yield Session(scratch, harness, target.secrets.conceal_within(handshake), capabilities)
        finally:
            harness.stop_processes()
    except Blocked as error:
        error.args = (target.secrets.conceal(str(error)),)
        raise
    finally:
        scratch.clear()

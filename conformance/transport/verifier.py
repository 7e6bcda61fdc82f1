"""Any command that verifies a change. Its answer is its exit code; the witnesses tell the rest."""

import re
from dataclasses import dataclass
from pathlib import Path

from conformance import limits
from conformance.ecosystems.language import languages
from conformance.errors import UsageError
from conformance.model.capabilities import Abilities
from conformance.printing import plain
from conformance.transport import Answer, Death, Message, Result
from conformance.transport.attachment import Attachment, split_command
from conformance.transport.concealment import NO_SECRETS, Secrets
from conformance.transport.one_shot import Launch, OneShotConnection, anchored, handshake_of, output_of

_NO_TESTS = 5
_FAILURES = re.compile(r"\b[1-9]\d* (failed|errors?)\b|^(FAILED|ERROR) ", re.MULTILINE)


def attach(given: Attachment) -> "VerifierTarget":
    known = ", ".join(languages())
    if not given.ecosystems:
        raise UsageError(f"--verify-command needs --ecosystem, which is one of {known}")
    if strange := set(given.ecosystems) - languages().keys():
        raise UsageError(f"--ecosystem: there is no {min(strange)!r}; there are {known}")
    baseline = (
        () if given.baseline_command is None else split_command("--baseline-command", given.baseline_command)
    )
    # A folder such as tests/ is the workspace's own.
    commands = (anchored(argv, given.cwd, with_folders=False) for argv in (given.argv(), baseline))
    ecosystems, launch = tuple(dict.fromkeys(given.ecosystems)), Launch(given.cwd, given.timeout)
    return VerifierTarget(
        next(commands), next(commands), ecosystems, launch, given.arguments(), given.workspaces
    )


@dataclass(frozen=True)
class VerifierTarget:
    argv: tuple[str, ...]
    baseline: tuple[str, ...]
    ecosystems: tuple[str, ...]
    launch: Launch
    arguments: tuple[str, ...]
    workspaces: Path | None
    name = "verify-command"
    abilities = Abilities(speaks_wire=False, passes=(), level="core")
    secrets: Secrets = NO_SECRETS

    def connect(self, environment: dict[str, str]) -> OneShotConnection:
        declared = {"roles": ["executor"], "analysis": ["own"], "ecosystems": list(self.ecosystems)}
        handshake = handshake_of(self.argv, **declared, needs_baseline=bool(self.baseline))
        return OneShotConnection(handshake, self._answer, environment)

    def argv_for(self, message: Message) -> tuple[str, ...]:
        return self.baseline if message.params.get("baseline") else self.argv

    def _answer(self, message: Message, top: Path, environment: dict[str, str]) -> tuple[Answer, bytes]:
        finished = self.launch(self.argv_for(message), top, environment)
        if finished.code is None:
            return Death(
                f"the command {self.launch.ending(finished)}.{output_of(finished)}", is_hang=True
            ), b""
        printed = self.secrets.end(plain(finished.stdout[-limits.MIB :]).encode(), limits.STDERR_TAIL_BYTES)
        # A wrapper may give pytest's code for "no tests" a meaning of its own.
        is_idle = finished.code == _NO_TESTS and not _FAILURES.search(printed + plain(finished.stderr))
        idle = {"is_idle": True} if is_idle else {}
        return Result({"exit_code": finished.code, **idle}, printed=printed), finished.stderr

    def tried_out(self, folder: Path, environment: dict[str, str]) -> "VerifierTarget":
        """It has no format to learn."""
        return self

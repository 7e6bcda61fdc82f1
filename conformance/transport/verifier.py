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
    ecosystems, launch = ecosystems_of(given, given.option), Launch(given.cwd, given.timeout)
    # A folder such as tests/ is the workspace's own.
    argv = anchored(given.argv(), given.cwd, with_folders=False)
    return VerifierTarget(argv, baseline_of(given), ecosystems, launch, given.arguments(), given.workspaces)


def ecosystems_of(given: Attachment, needy: str | None) -> tuple[str, ...]:
    """`needy` names the executor, if it has no handshake that could declare them."""
    known = ", ".join(languages())
    if needy and not given.ecosystems:
        raise UsageError(f"{needy} needs --ecosystem, which is one of {known}")
    if strange := set(given.ecosystems) - languages().keys():
        raise UsageError(f"--ecosystem: there is no {min(strange)!r}; there are {known}")
    return tuple(dict.fromkeys(given.ecosystems))


def baseline_of(given: Attachment) -> tuple[str, ...]:
    if given.baseline_command is None:
        return ()
    return anchored(
        split_command("--baseline-command", given.baseline_command), given.cwd, with_folders=False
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

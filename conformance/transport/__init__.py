"""How the suite reaches an implementation: one interface, and a module for each way to attach."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from conformance.model.capabilities import Abilities
from conformance.transport.concealment import Secrets


@dataclass(frozen=True)
class Message:
    """A request: a method with its params or, for a malformed one, the bytes to send as they are."""

    method: str
    params: Any = None
    raw: bytes | None = None
    request_id: int | str | None = None
    posted_to: str | None = None
    """Over HTTP, the method to whose path `raw` goes."""


@dataclass(frozen=True)
class Result:
    value: Any
    defect: str | None = None
    """How the result departs from the transport's form for one, if it does."""
    printed: str = ""
    """A script's plan as text, which a runtime gets untouched, or the end of a verifier's output."""


TEARDOWN = "teardown"
"""The method of a message which tells a runtime that a workspace is about to be removed."""
OWN_CALL = "own-call"
"""The method of a message that makes a call of a service's own. Its answer is a Result that holds a Reply.

With no params, it only waits for the service, and the Result holds what that says of itself.
"""


@dataclass(frozen=True)
class Reply:
    """What a runtime gave, before it is read."""

    document: Any
    """Its JSON, or else its text."""
    error: str | None = None
    """It in words, if its exit code, its HTTP status or MCP marks it as an error."""
    is_crash: bool = False
    is_early: bool = False
    """The error came before the plan was sent, from a call that tells a service of the workspace."""


@dataclass(frozen=True)
class Refusal:
    """The fields are as the implementation gave them, of whatever type."""

    reason: Any
    message: Any
    defect: str | None = None
    """How the refusal departs from the transport's form for one, if it does."""


@dataclass(frozen=True)
class Death:
    """A crash, a hang or an unreadable answer. The connection is of no further use."""

    cause: str
    is_hang: bool = False
    misbehaviour: str | None = None
    """How it broke the framing, if it did more than crash or hang: `logs-on-stdout`,
    `answer-not-one-line`, `byte-order-mark`, `answer-not-ended` or `unreadable-answer`."""


Answer = Result | Refusal | Death


class Connection(Protocol):
    def ask(self, message: Message) -> Answer: ...

    def stderr_tail(self) -> str: ...

    def close(self) -> None: ...


class Overlapping(Connection, Protocol):
    """The connection of a target that has the ability `overlaps_calls`."""

    def ask_together(self, messages: Sequence[Message]) -> list[Answer]: ...


class Target(Protocol):
    """An implementation as the user named it. It is sent to worker processes, so it must pickle."""

    @property
    def name(self) -> str:
        """Of its transport, for a report to show. Ask `abilities` what follows from it."""

    @property
    def abilities(self) -> Abilities: ...

    @property
    def arguments(self) -> tuple[str, ...]:
        """The options that name it on a command line, without any secret."""

    @property
    def workspaces(self) -> Path | None:
        """The folder that the user chose for workspaces. A `url` target reads from exactly this one."""

    @property
    def secrets(self) -> Secrets:
        """What must be concealed in anything of the implementation's that is shown or saved."""

    def connect(self, environment: dict[str, str]) -> Connection:
        """Starts a process with exactly this environment, where the suite starts one at all."""

"""The ways to attach an implementation, and what the user said of the one that they chose."""

import dataclasses
import shlex
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from conformance import limits
from conformance.errors import UsageError
from conformance.model.capabilities import Abilities, Level
from conformance.transport import Connection, Target
from conformance.transport.build import Build
from conformance.transport.concealment import NO_SECRETS, Secrets
from conformance.transport.headers import Header, secrets_of
from conformance.transport.hooks import Hooks
from conformance.transport.secret_places import commands_in, secrets_in


class Way(NamedTuple):
    metavar: str
    help: str
    attach: str
    """`module:function` in this package, from an Attachment to a Target. It is imported only when chosen."""
    takes: tuple[str, ...] = ()
    """The further options that only some ways have a use for."""


PLANNER = "--plan-command"
FOR_RUNTIMES = ("--ecosystem", "--baseline-command")
WAYS = {
    PLANNER: Way(
        "CMD",
        "Judge a planner script that prints its plan as JSON. An executor may be given beside it.",
        "script:attach",
    ),
    "--verify-command": Way(
        "CMD",
        "Judge a command that finds the changes by itself and runs the tests for them.",
        "verifier:attach",
        FOR_RUNTIMES,
    ),
    "--execute-command": Way(
        "CMD",
        "Judge a runtime that reads a plan from standard input or {plan} and prints its outcome as JSON.",
        "runtime.command:attach",
        FOR_RUNTIMES,
    ),
    "--select-command": Way(
        "CMD",
        "Judge a tool that only prints the affected tests. {changed} stands for the changed paths.",
        "runtime.command:attach",
        FOR_RUNTIMES,
    ),
    "--command": Way(
        "CMD",
        "Judge a command that speaks the contract's protocol on standard input and output.",
        "stdio:attach",
    ),
    "--serve": Way(
        "CMD",
        "Start this HTTP server and judge it. {port} stands for its port.",
        "serve:attach",
        ("--header",),
    ),
    "--url": Way(
        "URL",
        "Judge a running HTTP server. It usually needs --workspaces.",
        "http:attach",
        ("--header",),
    ),
    "--mcp": Way("CMD", "Start this MCP server on standard streams and judge it.", "mcp:attach"),
    "--mcp-url": Way(
        "URL", "Judge a running MCP server. It usually needs --workspaces.", "mcp:attach", ("--header",)
    ),
}


def split_command(option: str, command: str) -> tuple[str, ...]:
    try:
        argv = tuple(shlex.split(command))
    except ValueError as error:
        raise UsageError(f"{option}: {error}") from error
    if not argv:
        raise UsageError(f"{option} is empty")
    return argv


def options_in(arguments: Sequence[str]) -> list[tuple[str, str]]:
    """Each option of a target's `arguments` with its value. Only `--reference` has none, and comes first."""
    words = arguments[len(arguments) % 2 :]
    return list(zip(words[::2], words[1::2], strict=True))


@dataclass(frozen=True)
class Attachment:
    option: str
    value: str
    cwd: str
    """Where the paths in `value` start from."""
    timeout: float = limits.CALL_SECONDS
    workspaces: Path | None = None
    headers: tuple[Header, ...] = ()
    ecosystems: tuple[str, ...] = ()
    baseline_command: str | None = None
    tables: Mapping[str, Any] = field(default_factory=dict)
    """The tables of conformance.toml. Each way checks its own."""
    shown: tuple[str, ...] = ()
    """The options that say all this again, for a replay command."""
    level: Level | None = None
    tell: Callable[[str], None] = print
    """Shows the user a line that was learned of the implementation."""
    commands: tuple[str, ...] = ()
    """Every command, hook and URL that was given. Their secrets are concealed in all that is shown."""
    hooks: Mapping[str, str] = field(default_factory=dict)
    """By option."""
    planner: "Attachment | None" = None
    """The script whose plans this executor gets."""

    @property
    def is_runtime(self) -> bool:
        """Whether a service is judged by its own outcome, and not by the wire format."""
        return bool(self.planner or self.has_calls)

    @property
    def has_calls(self) -> bool:
        """The file may hold the calls of a service beside the one that was named."""
        return "calls" in self.tables and self.option in ("--serve", "--url", "--mcp", "--mcp-url")

    @cached_property
    def secrets(self) -> Secrets:
        commands = (self.value, *self.commands, *commands_in(self.tables))
        return secrets_in(commands, secrets_of(self.headers).values)

    def argv(self) -> tuple[str, ...]:
        return split_command(self.option, self.value)

    def arguments(self) -> tuple[str, ...]:
        commands = (self.value, *self.commands)
        return tuple(self.secrets.in_command(word) if word in commands else word for word in self.shown)

    def _attached(self) -> Target:
        module, _, function = WAYS[self.option].attach.partition(":")
        attached = getattr(import_module(f"{__package__}.{module}"), function)(self)
        target: Target = dataclasses.replace(attached, secrets=self.secrets)
        if self.is_runtime and target.abilities.speaks_wire:
            from conformance.transport.runtime import service

            return dataclasses.replace(service.attach(self, target), secrets=self.secrets)
        return target

    def target(self) -> Target:
        target = self._attached()
        if self.planner:
            from conformance.transport.runtime.pair import Pair

            target = Pair(self.planner._attached(), target)
        if self.level == "wire" and not target.abilities.speaks_wire:
            raise UsageError(
                f"{self.option} is judged at the level core, since it does not use the wire format"
            )
        hooks = Hooks(self.hooks, self.cwd, self.timeout, self.secrets)
        is_as_it_is = not self.hooks and self.level in (None, target.abilities.level)
        return target if is_as_it_is else Build(target, self.level, hooks)

    def wire_target(self, abilities: Abilities, opens: "Opener") -> "WireTarget":
        argv = self.argv() if abilities.starts_process else ()
        settings = (self.headers, self.timeout, self.arguments(), self.workspaces)
        return WireTarget(self.option.removeprefix("--"), abilities, opens, argv, self.cwd, *settings)


Opener = Callable[["WireTarget", dict[str, str]], Connection]


@dataclass(frozen=True)
class WireTarget:
    """A target that speaks the wire format. Its transport says what it can do, and opens its connections."""

    name: str
    abilities: Abilities
    opens: Opener
    argv: tuple[str, ...]
    """Empty for a server that is already running."""
    cwd: str
    headers: tuple[Header, ...]
    timeout: float
    arguments: tuple[str, ...]
    workspaces: Path | None
    secrets: Secrets = NO_SECRETS

    def connect(self, environment: dict[str, str]) -> Connection:
        return self.opens(self, environment)

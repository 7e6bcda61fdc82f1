"""The contract's methods as MCP tools. The SDK is slow to import, so that waits for the first connection."""

from functools import partial
from importlib.util import find_spec
from typing import Annotated, Literal

import msgspec
from msgspec import UNSET, Meta, Struct, UnsetType

from conformance.errors import UsageError
from conformance.model.capabilities import Abilities
from conformance.transport import Connection
from conformance.transport.attachment import Attachment, WireTarget
from conformance.transport.http import address_of
from conformance.transport.script.binding import toml

Name = Annotated[str, Meta(min_length=1)]


class ToolNames(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    handshake: Name = "handshake"
    """The tool for the method `handshake`, if it has another name."""
    plan: Name = "plan"
    """The tool for the method `plan`, if it has another name."""
    execute: Name = "execute"
    """The tool for the method `execute`, if it has another name."""
    accept: Name = "accept"
    """The tool for the method `accept`, if it has another name."""

    def __post_init__(self) -> None:
        if len(set(names := msgspec.structs.astuple(self))) < len(names):
            raise ValueError("two methods cannot share a tool")


class StandIn(Struct, frozen=True, forbid_unknown_fields=True):
    """The handshake of a server that has no such tool."""

    roles: Annotated[tuple[Literal["planner", "executor", "consumer"], ...], Meta(min_length=1)]
    """A list out of `planner`, `executor` and `consumer`. This key is required."""
    name: Name | UnsetType = UNSET
    """The implementation's name. The default is the server's own."""
    version: Name | UnsetType = UNSET
    """The implementation's version. The default is the server's own."""
    contract_versions: tuple[str, ...] = ("1.0",)
    """The versions of the contract that it speaks. The default is `["1.0"]`."""
    analysis: tuple[Literal["supplied", "own"], ...] = ()
    """A list out of `supplied` and `own`. An executor needs this key."""
    ecosystems: tuple[str, ...] = ()
    """The test runners that it can drive. An executor needs this key."""
    needs_baseline: bool = False
    """Whether it must see a full run before a change. The default is false."""

    def __post_init__(self) -> None:
        if "1.0" not in self.contract_versions:
            raise ValueError('`contract_versions` must list "1.0"')
        if "executor" in self.roles and not (self.analysis and self.ecosystems):
            raise ValueError("an executor needs `analysis` and `ecosystems`")


class Binding(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """The table `mcp` of conformance.toml."""

    tools: ToolNames = ToolNames()
    handshake: StandIn | None = None

    def lines(self) -> tuple[str, ...]:
        """As TOML, for the report and the certificate."""
        return tuple(f"{key} = {toml(value)}" for key, value in msgspec.to_builtins(self).items() if value)


def attach(given: Attachment) -> WireTarget:
    url = ""
    if given.option == "--mcp-url":
        address_of(given)  # Only to refuse a bad one.
        url = given.value
    binding = _binding(given)
    abilities = Abilities(starts_process=not url, overlaps_calls=bool(url), binding=binding.lines())
    return given.wire_target(abilities, partial(_connect, url, binding))


def _connect(url: str, binding: Binding, target: WireTarget, environment: dict[str, str]) -> Connection:
    from conformance.transport.mcp import connection, links

    link = links.Http(url, target.headers) if url else links.Streams(target.argv, target.cwd, environment)
    return connection.McpConnection(link, binding, target.timeout, target.secrets)


def _binding(given: Attachment) -> Binding:
    if not find_spec("mcp"):
        raise UsageError(f"{given.option} needs the extra `mcp`. In the suite's clone: pip install '.[mcp]'")
    try:
        return msgspec.convert(given.tables.get("mcp", {}), Binding)
    except msgspec.ValidationError as error:
        problem, _, place = str(error).partition(" - at `$")
        raise UsageError(": ".join(filter(None, ("[mcp]", place.strip(".`"), problem)))) from error

"""What an implementation declares, as far as the suite can make use of it."""

from typing import Any

from msgspec import Struct

from conformance.contract import ROLE_OF_METHOD
from conformance.model.ecosystem import ecosystems


class Abilities(Struct, frozen=True, kw_only=True):
    """What a transport can do. Nothing outside `transport` needs to know which one it is."""

    starts_process: bool = True
    """So the suite chooses its environment, and gets another after a crash."""
    overlaps_calls: bool = False
    has_http_surface: bool = False
    """Each method has a path that the OpenAPI document describes, for Schemathesis to draw requests for."""
    carries_any_bytes: bool = False
    names_any_method: bool = False
    speaks_wire: bool = True
    """Its requests and answers are the contract's JSON."""


class Capabilities(Struct, frozen=True):
    roles: tuple[str, ...] = ()
    modes: tuple[str, ...] = ()
    ecosystems: tuple[str, ...] = ()
    needs_baseline: bool = False
    contract_versions: tuple[str, ...] = ("1.0",)
    transport: Abilities = Abilities()

    @classmethod
    def declared_by(cls, handshake: Any) -> "Capabilities":
        """Takes what it can from a malformed handshake too, so that the other rules are still judged."""
        fields = handshake if isinstance(handshake, dict) else {}

        def listed(key: str) -> list[Any]:
            return fields[key] if isinstance(fields.get(key), list) else []

        versions = tuple(version for version in listed("contract_versions") if isinstance(version, str))
        roles = tuple(role for role in ROLE_OF_METHOD.values() if role in listed("roles"))
        if "1.0" not in versions:
            return cls(contract_versions=versions)
        if "executor" not in roles:
            return cls(roles, contract_versions=versions)
        return cls(
            roles,
            tuple(mode for mode in ("supplied", "own") if mode in listed("analysis")),
            tuple(ecosystem for ecosystem in ecosystems() if ecosystem in listed("ecosystems")),
            fields.get("needs_baseline") is True,
            versions,
        )

    def has(self, need: str) -> bool:
        """`need` is a role, a mode, an ecosystem, `http` or `overlap`."""
        if need in ("http", "overlap"):
            return self.transport.has_http_surface if need == "http" else self.transport.overlaps_calls
        return need in self.roles or need in self.modes or need in self.ecosystems

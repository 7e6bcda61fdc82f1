"""What an implementation declares, as far as the suite can make use of it."""

from collections.abc import Iterable
from typing import Any, Literal

from msgspec import Struct

from conformance.contract import ROLE_OF_METHOD
from conformance.model.core_paths import Form, sort_of
from conformance.model.ecosystem import ecosystems

Level = Literal["core", "wire"]
_MODES = ("supplied", "own")
BINDINGS = ("base", "files", "release")


class Abilities(Struct, frozen=True, kw_only=True):
    """What a transport can do. Nothing outside `transport` needs to know which one it is."""

    starts_process: bool = True
    """So the suite chooses its environment, and gets another after a crash."""
    merges_streams: bool = False
    """Its log holds standard output as well as standard error."""
    overlaps_calls: bool = False
    has_http_surface: bool = False
    """Each method has a path that the OpenAPI document describes, for Schemathesis to draw requests for."""
    carries_any_bytes: bool = False
    names_any_method: bool = False
    has_index: bool = False
    """Hooks tell it of each workspace, so a case can leave it uninformed."""
    speaks_wire: bool = True
    """Its requests and answers are the contract's JSON."""
    reads_outcome: bool = False
    """It is a runtime: it is handed a plan, and its outcome is read through a binding."""
    takes_plan: bool = False
    """That runtime is told the whole plan."""
    runs_tests: bool = True
    """If not, it only selects them."""
    passes: tuple[str, ...] = BINDINGS
    """The parts of a plan request that it has a way to pass."""
    binding: tuple[str, ...] = ()
    """How an answer in the implementation's own format is read, as lines of conformance.toml."""
    ignored: tuple[str, ...] = ()
    """Patterns for what it puts into each workspace, which git must not see."""
    core_forms: tuple[Form, ...] = ("exact",)
    """The forms of `core_paths` that the level `core` holds it to."""
    states_order: bool = True
    """Its plans have an order of evidence."""
    level: Level = "wire"
    """That at which the implementation is judged."""


class Capabilities(Struct, frozen=True):
    roles: tuple[str, ...] = ()
    modes: tuple[str, ...] = ()
    ecosystems: tuple[str, ...] = ()
    needs_baseline: bool = False
    contract_versions: tuple[str, ...] = ("1.0",)
    transport: Abilities = Abilities()
    unknown: tuple[str, ...] = ()
    """What is declared and cannot be tried, such as `ecosystem rspec`."""

    @property
    def level(self) -> Level:
        return self.transport.level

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
        known: list[tuple[str, str, Iterable[str]]] = [
            ("role", "roles", ROLE_OF_METHOD.values()),
            ("contract version", "contract_versions", ["1.0"]),
        ]
        if "executor" in roles:
            known += [("mode", "analysis", _MODES), ("ecosystem", "ecosystems", list(ecosystems()))]
        unknown = tuple(
            f"{kind} {name!s:.40}"
            for kind, key, names in known
            for name in listed(key)[:20]
            if name not in names
        )
        if "executor" not in roles:
            return cls(roles, contract_versions=versions, unknown=unknown)
        return cls(
            roles,
            tuple(mode for mode in _MODES if mode in listed("analysis")),
            tuple(ecosystem for ecosystem in ecosystems() if ecosystem in listed("ecosystems")),
            fields.get("needs_baseline") is True,
            versions,
            unknown=unknown,
        )

    def has(self, need: str) -> bool:
        """`need` is a role, a mode, an ecosystem, a binding, or one of the transport's abilities."""
        transport = self.transport
        abilities = {
            "http": transport.has_http_surface,
            "overlap": transport.overlaps_calls,
            "index": transport.has_index,
            "own-process": transport.starts_process,
            "wire-format": transport.speaks_wire,
            "bare-command": not transport.speaks_wire,
            "outcome": transport.reads_outcome and transport.runs_tests,
            "takes-plan": transport.takes_plan,
            "runs-tests": transport.runs_tests,
            "core": self.level == "core",
            "wire": self.level == "wire",
            "order-of-evidence": transport.states_order,
            "core-patterns": transport.core_forms != ("exact",),
            **{f"core-{sort_of(form)}": True for form in transport.core_forms},
        }
        return abilities.get(need, need in (*self.roles, *self.modes, *self.ecosystems, *transport.passes))

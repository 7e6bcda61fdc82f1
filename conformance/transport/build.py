"""A build: a target, with what the user said of it that does not depend on its transport."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import msgspec

from conformance.model.capabilities import Abilities, Level
from conformance.transport import Target
from conformance.transport.hooks import REFRESH, SETUP, Hooks


@dataclass
class Build:
    """In every other respect it is its target."""

    target: Target
    level: Level | None = None
    hooks: Hooks = field(default_factory=Hooks)
    label: Mapping[str, str] = field(default_factory=dict)
    """The keys of the handshake that the user has set: `name` and `version`."""
    previous: tuple[Target, ...] = ()
    """The ways to attach the build that --against names, the likeliest first."""
    options: tuple[str, ...] = ()
    """Those that gave the label and the previous build."""

    @classmethod
    def of(cls, target: Target) -> "Build":
        return target if isinstance(target, cls) else cls(target)

    def __getattr__(self, name: str) -> Any:
        if name == "target":  # Pickle looks for methods before it has restored the fields.
            raise AttributeError(name)
        return getattr(self.target, name)

    @property
    def abilities(self) -> Abilities:
        own, has_index = self.target.abilities, bool(self.hooks.commands.keys() & {SETUP, REFRESH})
        return msgspec.structs.replace(own, level=self.level or own.level, has_index=has_index)

    @property
    def arguments(self) -> tuple[str, ...]:
        hooks = ((option, self.secrets.in_command(text)) for option, text in self.hooks.commands.items())
        return (*self.target.arguments, *(word for pair in hooks for word in pair), *self.options)


def with_hooks_of(given: Target, target: Target) -> Target:
    """`target` is what `given` has become by being tried out."""
    return replace(given, target=target) if isinstance(given, Build) and given.hooks.commands else target


def builds_of(target: Target) -> list[Target]:
    """The one that is judged, and then the previous one if there is one."""
    return [target, *Build.of(target).previous[:1]]

"""A build: an implementation with the name that the user gave it, and the build that it is compared with."""

from dataclasses import dataclass
from typing import Any

from conformance.transport import Target


@dataclass
class Build:
    """In every other respect it is its target."""

    target: Target
    label: dict[str, str]
    """The keys of the handshake that the user has set: `name` and `version`."""
    previous: tuple[Target, ...]
    """The ways to attach the previous build, the likeliest first."""
    options: tuple[str, ...]

    def __reduce__(self) -> tuple[Any, ...]:
        return Build, (self.target, self.label, self.previous, self.options)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.target, name)

    @property
    def arguments(self) -> tuple[str, ...]:
        return (*self.target.arguments, *self.options)


def builds_of(target: Target) -> list[Target]:
    """The one that is judged, and then the previous one if there is one."""
    return [target.target, *target.previous[:1]] if isinstance(target, Build) else [target]

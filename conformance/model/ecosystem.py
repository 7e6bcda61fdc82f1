"""What the model must know of a test runner. Each is installed under an entry point."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import NamedTuple

from conformance import contract
from conformance.errors import UsageError
from conformance.model.paths import folders_above, matches, name_of
from conformance.model.steps import WriteTest

ENTRY_POINTS = "conformance.ecosystems"
_NOT_SEARCHED = {"build", "dist", "node_modules", "venv", "CVS", "_darcs"}


class Toolchain(NamedTuple):
    """A program that must be on PATH for an ecosystem's cases to be played."""

    program: str
    install: str
    """The command that installs it."""

    @property
    def gap(self) -> str:
        return f"{self.program}, which is not on PATH; install it with `{self.install}`"


class Ecosystem(ABC):
    name: str
    """As a handshake declares it."""
    runner_files: Mapping[str, str]
    """They mark a workspace as this runner's, and stop it from looking for settings further up."""
    collected: tuple[str, ...]
    """The patterns for the names of the files that the runner takes for tests."""
    behaviours: tuple[str, ...] = (
        "passes",
        "noisy",
        "fails",
        "fails-late",
        "errors",
        "uncollectable",
        "killed",
    )
    """Those that `render_test` can give a test."""
    broken_setup: Mapping[str, str] = {}
    """Files of which any one, with this text, stops the runner before it has collected a test."""
    toolchain: Toolchain | None = None
    """None where the executor brings the runner with it."""

    @abstractmethod
    def render_test(self, test: WriteTest) -> str:
        """A test file that leaves a witness when it runs, and then ends as the step says."""

    def is_collected(self, path: str) -> bool:
        """Whether the runner finds the file when it is asked for the whole suite."""
        hidden = (name_of(folder) for folder in folders_above(path))
        return matches(self.collected, name_of(path)) and not any(
            name.startswith(".") or name in _NOT_SEARCHED for name in hidden
        )

    def can_run(self, path: str) -> bool:
        """Whether the runner can be relied on to run a collected file that it is given by name."""
        return not ("[" in path or "::" in path or path.startswith("@"))

    def can_build(self, files: Mapping[str, bytes | None]) -> bool:
        """Whether no file but a test can keep a test from running. A symbolic link is None."""
        return True


@cache
def ecosystems() -> dict[str, Ecosystem]:
    """By name, with those of contract 1.0 first."""
    found = {point.name: _load(point) for point in entry_points(group=ENTRY_POINTS)}
    return {name: found[name] for name in (*contract.ECOSYSTEMS, *sorted(found)) if name in found}


def _load(point: EntryPoint) -> Ecosystem:
    plug_in = f"the ecosystem {point.name} ({point.value})"
    try:
        ecosystem = point.load()
    except Exception as error:
        raise UsageError(f"{plug_in} cannot be loaded; mend or uninstall it: {error!r}") from error
    if not isinstance(ecosystem, Ecosystem) or getattr(ecosystem, "name", None) != point.name:
        raise UsageError(f"{plug_in} must be an instance of Language whose name is {point.name!r}")
    return ecosystem

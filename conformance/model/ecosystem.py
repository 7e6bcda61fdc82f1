"""What the model must know of a test runner. Each is installed under an entry point."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from functools import cache
from importlib.metadata import entry_points

from conformance import contract
from conformance.model.paths import folders_above, matches, name_of
from conformance.model.steps import WriteTest

ENTRY_POINTS = "conformance.ecosystems"
_NOT_SEARCHED = {"build", "dist", "node_modules", "venv", "CVS", "_darcs"}


class Ecosystem(ABC):
    name: str
    """As a handshake declares it."""
    runner_files: Mapping[str, str]
    """They mark a workspace as this runner's, and stop it from looking for settings further up."""
    collected: tuple[str, ...]
    """The patterns for the names of the files that the runner takes for tests."""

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


@cache
def ecosystems() -> dict[str, Ecosystem]:
    """By name, with those of contract 1.0 first."""
    found = {point.name: point.load() for point in entry_points(group=ENTRY_POINTS)}
    return {name: found[name] for name in (*contract.ECOSYSTEMS, *sorted(found)) if name in found}

"""An ecosystem as the generators see it: how its modules and tests are spelled, and its kinds."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping
from functools import cached_property

from conformance.ecosystems.kind import Files, Kind, Probe
from conformance.model.ecosystem import Ecosystem, ecosystems


class Language(Ecosystem):
    suffix: str
    package_files: Files
    """What makes `$pkg` a package."""
    smoke_kinds: tuple[str, ...] = ()
    """Those that `smoke` plays beside plain imports."""
    mixtures = 20
    """How many of the cases in `release` chain and mix several kinds."""

    def tables(self) -> Iterable[Mapping[str, Iterable[Kind]]]:
        """The kinds of dependency, by family. `common.families` has those that most ecosystems share."""
        return ()

    @cached_property
    def families(self) -> dict[str, list[Kind]]:
        joined: dict[str, list[Kind]] = {}
        for table in self.tables():
            for family, kinds in table.items():
                joined.setdefault(family, []).extend(kinds)
        return joined

    @cached_property
    def kinds(self) -> dict[str, Kind]:
        return {kind.id: kind for kinds in self.families.values() for kind in kinds}

    @abstractmethod
    def witnessed(self, text: str, path: str) -> str:
        """What `test` gave, made to leave a witness when it runs."""

    @abstractmethod
    def statement(self, assignment: str) -> str:
        """A module that holds nothing but `name = number`."""

    @abstractmethod
    def plain(self, module: str = "$mod") -> Probe:
        """The most ordinary import of a module in `$pkg`, and a call of its `$f`."""

    @abstractmethod
    def tolerant(self, module: str = "$mod") -> Probe:
        """Imports the module openly, and passes even if that fails."""

    @abstractmethod
    def rivals(self, module: str) -> tuple[Probe, str, str]:
        """An import, and two files that it can mean. If both exist, it means the second."""

    @abstractmethod
    def offering(self) -> str:
        """A module in `$pkg` that offers the `$f` of `$mod`."""

    @abstractmethod
    def module(self, probe: Probe, function: str = "$f") -> str: ...

    @abstractmethod
    def test(self, probe: Probe, expected: int | None = 1) -> str:
        """With None, any true value passes."""

    @abstractmethod
    def test_name(self, stem: str) -> str: ...

    def other_test_name(self, stem: str) -> str:
        """By the runner's second convention, if it has one."""
        return self.test_name(stem)

    @property
    def target(self) -> str:
        return f"$pkg/$mod{self.suffix}"

    def giving(self, number: int) -> str:
        """Versions of one file need numbers of different lengths: Python trusts byte code of the same
        size and second.
        """
        return self.module(Probe("", str(number)))


def languages() -> dict[str, Language]:
    """The installed ecosystems, by name."""
    return {name: each for name, each in ecosystems().items() if isinstance(each, Language)}

"""An ecosystem as the generators see it: how its modules and tests are spelled, and its kinds."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping
from functools import cached_property
from types import MappingProxyType
from typing import Any

from conformance.ecosystems.kind import Files, Kind, Probe
from conformance.model.ecosystem import Ecosystem, ecosystems
from conformance.model.expected.policy import DEFAULTS
from conformance.model.witnesses import GITIGNORE


class Language(Ecosystem):
    suffix: str
    package_files: Files = MappingProxyType({})
    """What makes `$pkg` a package."""
    test_patterns: tuple[str, ...] = ()
    """Added to the policy's, where its defaults miss the runner's tests."""
    ignored: tuple[str, ...] = ()
    """Patterns for what the runner writes into a workspace."""
    interruptions: Mapping[str, Probe] = MappingProxyType({})
    """Expressions that end a whole run early, by the word for how it ends."""
    smoke_kinds: tuple[str, ...] = ()
    """Those that `smoke` plays beside plain imports."""
    everyday_reading = ""
    """The kind by which a module of an everyday project reads a data file, if one does."""
    skipped_test = ""
    """To end a test file with: a further test, which the runner skips. Its name holds `SKIPPED`."""
    labelled_test = ""
    """The same for a test with the usual labels, such as `slow`. It fails unless `$f` gives 1."""
    mixtures = 20
    """How many of the cases in `release` chain and mix several kinds."""

    def tables(self) -> Iterable[Mapping[str, Iterable[Kind]]]:
        """The kinds of dependency, by family. They must include `basic_families`."""
        return ()

    @property
    def layouts(self) -> Mapping[str, "Language"]:
        """Other ways to spell a project for the same runner, by the name that a kind asks for."""
        return {}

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
        """The text of a test file of a kind, made to leave a witness when it runs.

        That should not look like reading a file. A cautious selector rightly runs every test that seems to,
        which would hide both its misses and its saving.
        """

    @abstractmethod
    def statement(self, assignment: str) -> str:
        """A module that holds nothing but `name = number`."""

    @abstractmethod
    def plain(self, module: str = "$mod") -> Probe:
        """The most ordinary import of a module in `$pkg`, and a call of its `$f`."""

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

    def test_path(self, stem: str) -> str:
        """Where a test can be run apart from all others."""
        return f"tests/{self.test_name(stem)}"

    def module_path(self, stem: str) -> str:
        return f"$pkg/{stem}{self.suffix}"

    def manifest(self, path: str, probe: Probe) -> Files:
        """What a module or a test at this path needs beside it, in order to use the probe."""
        return {}

    @property
    def target(self) -> str:
        return self.module_path("$mod")

    @property
    def first_files(self) -> dict[str, str]:
        return {".gitignore": GITIGNORE + "".join(f"{each}\n" for each in self.ignored), **self.runner_files}

    def policy(self, *patterns: str) -> dict[str, Any]:
        """One under which the runner's tests, and files that match these patterns, are test files."""
        more = (*self.test_patterns, *patterns)
        return {"enabled": True, **({"test_patterns": [*DEFAULTS["test_patterns"], *more]} if more else {})}

    def giving(self, number: int) -> str:
        """Versions of one file need numbers of different lengths: Python trusts byte code of the same
        size and second.
        """
        return self.module(Probe("", str(number)))


class ScriptLanguage(Language):
    """One in which a module is a file, and is looked for only when the program runs."""

    @abstractmethod
    def tolerant(self, module: str = "$mod") -> Probe:
        """Imports the module openly, and passes even if that fails."""

    @abstractmethod
    def rivals(self, module: str) -> tuple[Probe, str, str]:
        """An import, and two files that it can mean. If both exist, it means the second."""

    @abstractmethod
    def offering(self) -> str:
        """A module in `$pkg` that offers the `$f` of `$mod`."""


def languages() -> dict[str, Language]:
    """The installed ecosystems, by name."""
    return {name: each for name, each in ecosystems().items() if isinstance(each, Language)}

"""The kinds of dependency in a pytest project. None needs a package beyond pytest."""

from collections.abc import Iterable, Mapping

from conformance.ecosystems import common
from conformance.ecosystems.kind import Kind
from conformance.ecosystems.python import (
    caching,
    deletion,
    edits,
    imports,
    listing,
    monorepo,
    reading,
    resolution,
    runner,
    spawning,
    strings,
    surroundings,
)
from conformance.ecosystems.python.language import Python

_FAMILIES = {
    "imports": imports.IMPORTS,
    "names": imports.NAMES,
    "changes": edits.KINDS,
    "resolution": resolution.ROOTS + resolution.PACKAGES + resolution.SHADOWS,
    "runner": runner.CONFTESTS + runner.PLUGINS + runner.SETTINGS,
    "strings": strings.KINDS,
    "listing": listing.KINDS,
    "reading": reading.DATA + reading.SOURCES,
    "links": reading.LINKS,
    "spawning": spawning.KINDS,
    "caching": caching.KINDS + caching.FIRST_USES + caching.LIBRARY_CACHES,
    "workers": caching.WORKERS,
    "deletion": deletion.KINDS,
    "monorepo": monorepo.KINDS,
    "installed": surroundings.INSTALLED,
    "neighbours": surroundings.NEIGHBOURS,
}


class Pytest(Python):
    def tables(self) -> Iterable[Mapping[str, Iterable[Kind]]]:
        return [common.basic_families(self), common.families(self), _FAMILIES]


PYTEST = Pytest()

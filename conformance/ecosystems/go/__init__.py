"""The kinds of dependency in a Go project. They need Go 1.22 or later, and neither cgo nor a network."""

from collections.abc import Iterable, Mapping

from conformance.ecosystems import Kind, basic_families
from conformance.ecosystems.go import files, packages
from conformance.ecosystems.go.language import Go

_FAMILIES = {
    "imports": packages.IMPORTS,
    "changes": packages.CHANGES,
    "deletion": packages.DELETION,
    "test packages": packages.TESTS,
    "init": packages.INITS,
    "build tags": packages.TAGS,
    "embedding": files.EMBEDDING,
    "reading": files.READING,
    "spawning": files.SPAWNING,
    "caching": files.CACHING,
    "modules": files.MODULES,
}


class GoTest(Go):
    def tables(self) -> Iterable[Mapping[str, Iterable[Kind]]]:
        return [basic_families(self), _FAMILIES]


GO = GoTest()

"""The kinds of dependency in a Jest or a Vitest project. None needs a package beyond the runner."""

from collections.abc import Iterable, Mapping

from conformance.ecosystems import common
from conformance.ecosystems.javascript import files, imports, loading, resolution, runner, workspaces
from conformance.ecosystems.javascript.language import JavaScript
from conformance.ecosystems.kind import Kind


class Node(JavaScript):
    @property
    def layouts(self) -> Mapping[str, JavaScript]:
        return {workspaces.LAYOUT: workspaces.Workspaces(self.name)}

    def tables(self) -> Iterable[Mapping[str, Iterable[Kind]]]:
        yield common.basic_families(self)
        yield common.families(self)
        yield {
            "imports": imports.imports(self),
            "names": imports.names(self),
            "deletion": imports.deletion(self),
            "resolution": resolution.resolution(self),
            "runner": [*runner.settings(self), *runner.mocks(self), *runner.snapshots(self)],
            "strings": loading.strings(self),
            "spawning": loading.spawning(self),
            "reading": files.reading(self),
            "listing": files.listing(self),
            "links": files.links(self),
            "monorepo": workspaces.monorepo(workspaces.Workspaces(self.name)),
        }


JEST, VITEST = Node("jest"), Node("vitest")

"""What the numbers in a case's steps stand for, spelled out."""

from collections.abc import Iterable
from itertools import pairwise, product

from msgspec.structs import replace

from conformance.model import steps as s
from conformance.model.capabilities import Capabilities
from conformance.model.witnesses import GITIGNORE
from conformance.model.world import World

# The later ones are plain folders, which take a tenth of the time.
_VISITS_WITH_GIT = 130


def listed_files(changes: s.Changes, world: World) -> list[str] | None:
    if changes.files is None:
        return None
    prefixes = tuple(folder + "/" for folder in changes.folders)
    known = dict.fromkeys((*world.disk, *world.head_tree)) if prefixes else {}
    return [*(path for path in known if path.startswith(prefixes) and path != changes.omit), *changes.files]


def spelled_out(analysis: s.Analysis, changed: list[str], world: World) -> s.Analysis:
    for number, bulk in enumerate(analysis.bulk):
        more = _entries(bulk, f"b{number}", changed, world)
        before, after = (more, analysis) if bulk.first else (analysis, more)
        analysis = replace(
            analysis,
            edges=before.edges + after.edges,
            limitations=before.limitations + after.limitations,
            neighbours=before.neighbours + after.neighbours,
        )
    return analysis


def _entries(bulk: s.Bulk, name: str, changed: list[str], world: World) -> s.Analysis:
    def edges(pairs: Iterable[tuple[str, str]]) -> tuple[s.Edge, ...]:
        return tuple(s.Edge(f"{name}-{number}", *pair) for number, pair in enumerate(pairs))

    def limited(paths: list[str]) -> tuple[s.Limitation, ...]:
        return tuple(s.Limitation(path, "unresolved_dynamic") for path in paths)

    def under(folder: str, paths: Iterable[str]) -> list[str]:
        return [path for path in paths if path.startswith(folder + "/") and path != bulk.omit][: bulk.count]

    modules = [f"lib/{name}/m{number:06}.py" for number in range(bulk.count)]
    source, target = bulk.source, bulk.target
    match bulk.kind:
        case "edges":  # Among modules that have nothing to do with the changes.
            return s.Analysis(edges(zip(modules, modules[1:] + modules[:1], strict=True)))
        case "chain":  # From the source to the target.
            return s.Analysis(edges(pairwise([source, *modules[1:], target])))
        case "importers":  # Of the target. The source imports only the last of them.
            return s.Analysis(
                edges([*((module, target) for module in modules), *((source, last) for last in modules[-1:])])
            )
        case "imports":  # Of the source. Only the last of them imports the target.
            return s.Analysis(
                edges([*((source, module) for module in modules), *((last, target) for last in modules[-1:])])
            )
        case "diamonds":  # From the source to the target. Each of two modules imports both of the next two.
            layers = [[source], *(modules[at : at + 2] for at in range(0, bulk.count, 2)), [target]]
            return s.Analysis(
                edges(pair for upper, lower in pairwise(layers) for pair in product(upper, lower))
            )
        case "limitations":  # On modules that the source imports, if there is one.
            return s.Analysis(edges((source, module) for module in modules if source), limited(modules))
        case "covered":  # The source reads the changed files in the folder `target`.
            return s.Analysis(edges((source, path) for path in under(target, changed)))
        case "tests":  # The files in the folder `source` import the target.
            return s.Analysis(edges((path, target) for path in under(source, world.disk)))
        case "uncertain":  # Each of them has a limitation.
            return s.Analysis(limitations=limited(under(source, world.disk)))
        case "neighbours":  # Each of them is predicted for the target.
            near = (s.Neighbour(target, path, "semantic", 0.5) for path in under(source, world.disk))
            return s.Analysis(neighbours=tuple(near))


def visit(number: int, capabilities: Capabilities) -> list[s.Step]:
    """The steps in one of the other workspaces. Its answers are unlike those in any other."""
    module, test = f"visited{number}.py", f"test_visit{number}.py"
    analysis = s.Analysis((s.Edge("e1", test, module),)) if capabilities.has("supplied") else None
    # An executor that would have to analyse is spared that by a full plan.
    is_git = number < _VISITS_WITH_GIT
    changes = s.Changes(files=None if is_git else (module,), release=None if analysis else True)
    return [
        *(s.Write(".gitignore", GITIGNORE), s.WritePolicy({"enabled": True}), s.Write(test)),
        s.Commit() if is_git else s.Reshape("not-git"),
        *(s.Write(module), s.Plan(changes, "plan"), s.Execute("plan", analysis=analysis)),
        *([] if capabilities.has("planner") else [s.Accept("plan", changes)]),
    ]

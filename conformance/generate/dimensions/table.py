"""Every dimension, in the order in which their values are set up."""

from dataclasses import dataclass, replace

from conformance.generate.dimensions import git, runs, sizes, surroundings, time
from conformance.generate.draw import Added, Value, does
from conformance.model.capabilities import Capabilities
from conformance.model.steps import Check

KEPT_CHECK = "row"
"""The part of the checks that a case keeps even when it is not the first of its entry."""
_METHODS = ("plan", "execute", "accept")


@dataclass(frozen=True)
class Dimension:
    name: str
    values: tuple[Value, ...]
    """The first is the plain one, which does nothing."""
    greatest: tuple[Value, ...] = ()
    """Too costly or too fragile to combine, so each is played once."""
    methods: tuple[str, ...] = _METHODS
    is_mixable: bool = False
    """It spoils no scenario's point, so any scenario may be given it."""
    similar: tuple[Value, ...] = ()
    """Only for mixing: each is much like one of the values, and would make the array a tenth longer."""


_FEW = Value("few")
DIMENSIONS = (
    Dimension("layout", git.LAYOUT, is_mixable=True),
    Dimension("object-format", git.OBJECT_FORMAT, is_mixable=True),
    Dimension("storage", git.STORAGE, is_mixable=True),
    Dimension("index", git.INDEX, is_mixable=True, similar=(git.INDEX_BY_GIT,)),
    Dimension("conversion", git.CONVERSION, (sizes.converted_files(1_030),), is_mixable=True),
    Dimension("submodules", git.SUBMODULES, is_mixable=True),
    Dimension("checkout", git.CHECKOUT, (git.SPARSE_INDEX,), is_mixable=True),
    Dimension("tree-files", (_FEW, sizes.tree_files(130)), (sizes.tree_files(10_100),), is_mixable=True),
    Dimension(
        "changed-files",
        (_FEW, sizes.changed_files(130)),
        (
            sizes.changed_files(1_030, "edited"),
            sizes.changed_files(1_030, "deleted"),
            sizes.changed_files(10_100, "untracked"),
        ),
    ),
    Dimension("file-bytes", (_FEW, sizes.file_bytes(1_100_000)), (sizes.file_bytes(34_000_000),)),
    Dimension(
        "policy",
        (Value("small"), sizes.policy_bytes(70_000), sizes.policy_patterns(130)),
        (sizes.policy_bytes(1_000_000), sizes.policy_patterns(1_030)),
    ),
    Dimension(
        "paths",
        (Value("short"), sizes.path_length(460), sizes.path_depth(34)),
        (sizes.path_length(3_100), sizes.path_depth(260)),
    ),
    Dimension(
        "tests", (_FEW, sizes.selected_tests(34)), (sizes.selected_tests(1_030),), ("execute", "accept")
    ),
    Dimension(
        "analysis",
        (
            Value("small"),
            Value("own", needs=("own", "supplied")),
            *(sizes.analysis("edges", 1_030), sizes.analysis("limitations", 130)),
        ),
        (
            *(sizes.analysis("edges", 101_000), sizes.analysis("limitations", 10_100)),
            *(sizes.analysis("chain", 12_000), sizes.analysis("importers", 10_100)),
            *(sizes.analysis("imports", 10_100), sizes.analysis("diamonds", 130)),
        ),
        ("execute",),
    ),
    Dimension("runner", runs.RUNNER, methods=("execute",)),
    Dimension("ending", runs.ENDING, (Value("each-in-turn"),), ("execute",)),
    Dimension("history", git.HISTORY),
    Dimension("commits", (_FEW, sizes.commits(55)), (sizes.commits(1_030),)),
    Dimension("base", git.BASES),
    Dimension("list", (Value("none"), Value("given", needs=("files",)))),
    Dimension("trigger", tuple(map(Value, ("none", "core-path", "policy-edited", "nested-repository")))),
    Dimension("flaw", tuple(map(Value, ("none", "uncovered", "forged"))), methods=("execute", "accept")),
    Dimension("edit", time.EDIT, is_mixable=True),
    Dimension("git-command", time.GIT_COMMAND, is_mixable=True),
    Dimension("process", time.PROCESS, (time.visits(260),)),
    Dimension("remote", git.REMOTE),
    Dimension("head", git.HEAD, is_mixable=True, similar=(git.CHERRY_PICKING,)),
    Dimension("environment", surroundings.ENVIRONMENT, is_mixable=True),
)


def dimensions_for(capabilities: Capabilities, added: tuple[Added, ...] = ()) -> dict[str, Dimension]:
    """With the values that this implementation can meet. A user's own dimensions come first."""
    own = {each.dimension: Dimension(each.dimension, (Value("none"),)) for each in added}
    bundled = {dimension.name: dimension for dimension in DIMENSIONS}
    table = {name: own[name] for name in own if name not in bundled} | bundled
    for each in added:
        value = Value(each.state, does(*each.setup, Check(each.evidence, part=KEPT_CHECK)), needs=each.needs)
        table[each.dimension] = replace(table[each.dimension], values=(*table[each.dimension].values, value))

    def met(values: tuple[Value, ...]) -> tuple[Value, ...]:
        return tuple(value for value in values if all(map(capabilities.has, value.needs)))

    return {
        name: replace(dimension, values=met(dimension.values), greatest=met(dimension.greatest))
        for name, dimension in table.items()
        if len(met(dimension.values)) > 1 and set(dimension.methods) & set(methods_of(capabilities))
    }


def methods_of(capabilities: Capabilities) -> list[str]:
    roles = ("planner", "executor", "consumer")
    return [method for method, role in zip(_METHODS, roles, strict=True) if capabilities.has(role)]

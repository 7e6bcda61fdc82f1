"""Gives the cases of any scenario their values of the dimensions."""

from msgspec.structs import replace

from conformance.generate.dimensions.table import Dimension, dimensions_for
from conformance.generate.draw import Draw, Strategy, Value
from conformance.model import ci
from conformance.model import steps as s

_SHARE_VARIED = 30
# Each of these makes a call several times as slow.
_COSTLY = ("submodules", "tree-files")
# For a state that a commit would undo.
_WITHOUT_COMMITS = ("layout", "object-format", "storage", "index", "environment")
FOR_PROJECTS = (*_WITHOUT_COMMITS, "remote", "checkout", "conversion", "head")
"""These give an executor's own analysis no change that it cannot map."""
# The core lets a planner choose its base, so a further commit would give a wrong one more room.
_SETTLED_BY_CORE = ("layout", "storage")


def varied(strategy: Strategy) -> Strategy:
    def draw_case(draw: Draw) -> None:
        if draw.row:
            _take_values(draw)
        # An entry's first case shows that its state is what it claims.
        elif not draw.is_first and draw.chance(_SHARE_VARIED):
            chosen = draw.some(mixable := _mixable(draw), 1, 3)
            options = ((each.name, each.values[1:] + each.similar) for each in mixable if each in chosen)
            draw.values = {name: draw.pick(values) for name, values in options}
        if draw.has("ci"):
            draw.values["ci"] = Value("every-service", rewrite=_in_every_service)
        strategy(draw)
        if not draw.row:
            _ask_again(draw)

    return draw_case


def _in_every_service(draw: Draw, step: s.Step) -> s.Step:
    """Beside the state's own variables, since a planner may know only one service or one event."""
    if not isinstance(step, s.SetCi):
        return step
    # A lasting process is kept for each environment, so only a script is told commits by their ids.
    world, commits = draw.world, ["HEAD", "main"]
    if draw.has("bare-command"):
        found = ((name, world.resolve(name)) for name in commits)
        commits = [
            each.stored(world.object_format).commit_id.decode() if each else name for name, each in found
        ]
    return replace(step, variables=step.variables | ci.variables_of(draw.in_order(ci.EVENTS), *commits))


def _take_values(draw: Draw) -> None:
    names = dict(cell.split("=", 1) for cell in draw.row)
    for dimension in dimensions_for(draw.context.capabilities, draw.context.added).values():
        for value in (*dimension.values[1:], *dimension.greatest):
            if names.get(dimension.name) == value.name:
                draw.values[dimension.name] = value


def _mixable(draw: Draw) -> list[Dimension]:
    context = draw.context
    is_project, kind = "ecosystem" in context.parameters, context.parameters.get("kind")
    # A miss in a project of one kind is put down to that kind, so nothing else may be unusual there.
    if draw.has("not-git") or draw.has("large") or (is_project and kind != "mixed"):
        return []
    dimensions = dimensions_for(context.capabilities)
    names = {name for name in dimensions if dimensions[name].is_mixable}
    if draw.has("core"):
        names = {*_SETTLED_BY_CORE}
    elif is_project:
        names = {*FOR_PROJECTS}
    elif context.repository or any(
        isinstance(step, s.Conflict) or step == s.Reshape("unborn") for step in context.setup
    ):
        names = {*_WITHOUT_COMMITS}
    if not draw.chance(25):
        names -= {*_COSTLY}
    if draw.has("environment") or draw.has("ci"):
        names.discard("environment")  # Each mixture would need a process of its own.
    return [each for each in dimensions.values() if each.name in names]


def _ask_again(draw: Draw) -> None:
    """The scenario's last request is made again after each thing that happens between calls."""
    last = draw.steps[-1]
    is_cheap = isinstance(last, s.Plan | s.Accept) or (isinstance(last, s.Execute) and last.run is False)
    for event in [value.event for value in draw.values.values() if value.event and is_cheap]:
        event(draw)
        draw.steps.append(replace(last, part=None))

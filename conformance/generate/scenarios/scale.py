"""Large workspaces and graphs. The state's `size` parameter says how large, and latency is kept by state."""

from dataclasses import replace
from itertools import product

from conformance.generate.dimensions import sizes
from conformance.generate.dimensions.mixing import FOR_PROJECTS
from conformance.generate.dimensions.table import dimensions_for
from conformance.generate.draw import Draw, Value
from conformance.generate.projects.project import FIXED, Project, Tie
from conformance.generate.projects.strategies import add_bystanders, begin, one_kind
from conformance.generate.walk.choices import foresee
from conformance.generate.walk.codebase import Codebase
from conformance.generate.walk.graphs import Sketch
from conformance.model import steps as s

CORE_SIZES = ("tree-files", "changed-files", "file-bytes", "paths", "commits")


def large_workspace(draw: Draw) -> None:
    size = draw.context.parameters.get("size", 100)
    paths = [f"src/part{number % 97}/module{number}.py" for number in range(size)]
    draw.do(*(s.Write(path, f"value = {number}\n") for number, path in enumerate(paths)))
    draw.do(s.WritePolicy({"enabled": True, "max_changed_files": 100_000}), s.Commit())
    draw.enter_state()
    edited = draw.bulk().sample(paths, max(1, size // draw.pick([2, 10, 50])))
    draw.do(*(s.Write(path, "edited\n") for path in edited))
    draw.do(s.Plan(name="plan"), s.Plan(s.Changes(files=tuple(edited))), s.Accept("plan"))


def large_graph(draw: Draw) -> None:
    """`size` files with ten edges each, in two halves of which one leads to the change."""
    size, bulk, codebase = draw.context.parameters.get("size", 100), draw.bulk(), Codebase(draw)
    codebase.build({}, tests=40)
    draw.do(s.Write(codebase.modules[0], codebase.source()))
    draw.do(s.Plan(changes := codebase.changes(), "plan", ask=False))
    sketch = Sketch(codebase, changed := foresee(draw, changes))
    halves = [[f"lib/{half}{number}.py" for number in range(size // 2)] for half in "ab"]
    for half in halves:
        for position, path in enumerate(half):
            for target in (half[position - 1], *bulk.choices(half, k=9)):
                sketch.edge(path, target)
    for path in changed:
        sketch.edge(halves[0][0], path)
    for position, test in enumerate(sketch.all_tests):
        sketch.edge(test, bulk.choice(halves[position % 2]))
    draw.do(s.Execute("plan", analysis=sketch.finish()))


def size_at_core(draw: Draw) -> None:
    """What decides each plan is the last thing that a script comes to."""
    last, core = "zz/last.py", "zzz/core.py"
    draw.do(s.Write("main.py", "value = 1\n"), s.Write(last, "value = 1\n"))
    draw.do(s.WritePolicy({"enabled": True, "max_changed_files": 20_000, "core_paths": [core]}), s.Commit())
    base = "start" if "commits" in draw.values and draw.has("base") else None
    if base:
        draw.do(s.SetRef(base), s.Switch("work"), s.Write("main.py", "value = 2\n"), s.Commit())
    draw.enter_state()
    for value in draw.values.values():
        value.change(draw)
    plan = s.Plan(s.Changes(base))
    draw.do(s.Write(last, "value = 2\n"), plan)
    if size := draw.value("file-bytes").size:
        draw.do(sizes.large_file(size, 1, "two\n"), plan)
        draw.do(sizes.large_file(size, 0.5, "one\n"), plan, sizes.large_file(size, 0.5, "two\n"), plan)
    elif "changed-files" in draw.values or "paths" in draw.values:
        draw.do(s.Write(last, "value = 3\n"), plan, s.Write(core), plan)


def project_in_states(draw: Draw) -> None:
    """A change breaks a test through plain imports, in several states of git at once."""
    capabilities = draw.context.capabilities
    ecosystem = draw.rotate("ecosystem", capabilities.ecosystems or ["pytest"])
    draw.context = replace(draw.context, parameters={"ecosystem": ecosystem, "kind": "transitive"})
    chosen = (
        (name, draw.rotate(name, (None, None, *dimension.values[1:], *dimension.similar)))
        for name, dimension in dimensions_for(capabilities).items()
        if name in FOR_PROJECTS and not draw.has("remote")
    )
    draw.values = {name: value for name, value in chosen if value}
    one_kind(draw)


def large_project(draw: Draw) -> None:
    """For an executor's own analysis."""
    ecosystems = draw.context.capabilities.ecosystems or ["pytest"]
    # Caps are seldom of one language, so the first runner, which is the quickest, gets the first two cases.
    ecosystem, shape = draw.in_order([*product(ecosystems, (_many_dependents, _many_changes))])
    draw.context, draw.values = replace(draw.context, parameters={"ecosystem": ecosystem}), {}
    project = Project(draw)
    count = 130 if ecosystem == "pytest" else 18
    origins, breaks = shape(project, count)
    add_bystanders(project)
    project.commit(max_changed_files=1_000)
    begin(project)
    for project.part, origin in origins.items():
        project.change(origin)
    project.part = FIXED
    project.execute(breaks)


def _many_dependents(project: Project, count: int) -> tuple[dict[str, Tie], list[str]]:
    """One change breaks many tests, of which some are behind something large."""
    draw, origin = project.draw, project.start(project.plain, project.package())
    draw.do(s.Fill(sizes.TREE, 2_100, name="unused{}" + project.language.suffix, per_folder=100))
    project.part = "long-chain"
    breaks = [project.dependent(project.lengthen(origin, 34))]
    project.part = "large-files"
    draw.values["padding"] = Value("padding", rewrite=_padded)
    breaks.append(project.dependent(project.lengthen(origin, 1)))
    draw.values = {}
    for number in range(count):
        project.part = f"dependent-{number}"
        breaks.append(project.dependent(origin))
    return {FIXED: origin}, breaks


def _many_changes(project: Project, count: int) -> tuple[dict[str, Tie], list[str]]:
    """Each breaks a test of its own."""
    origins, breaks = {}, []
    for number in range(count):
        project.part = f"change-{number}"
        origins[project.part] = project.start(project.plain, project.package())
        breaks.append(project.dependent(origins[project.part]))
    return origins, breaks


def _padded(draw: Draw, step: s.Step) -> s.Step:
    """Its imports come after more than a MiB of blank lines."""
    if isinstance(step, s.Write):
        return s.Write(step.path, step.text, padding=1_100_000, filler="\n", part=step.part)
    return step

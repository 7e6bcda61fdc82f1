"""Plain projects, for what the core asks of an executor beside finding the tests that a change breaks."""

from dataclasses import replace

from conformance.ecosystems.kind import Kind, Probe
from conformance.generate.draw import Draw
from conformance.generate.projects.project import FIXED, Module, Project, Tie
from conformance.generate.projects.strategies import add_bystanders, begin
from conformance.model import steps as s
from conformance.model.witnesses import ORPHAN

_CHANGES = (
    "harmless",
    "test",
    "orphan",
    "breaking",
    "new-test",
    "new-orphan",
    "staged-test",
    "orphan-and-more",
    "failing-between",
    "killed-between",
    "tests-alone",
)


def plain_run(draw: Draw) -> None:
    """Each case has a part for each of the executor's ecosystems, in a workspace of its own."""
    for position, ecosystem in enumerate(draw.context.capabilities.ecosystems):
        draw.context = replace(draw.context, parameters={"ecosystem": ecosystem})
        if position:
            draw.do(s.Twin(part=FIXED), s.Replace(part=FIXED))
        changes = ("harmless",) if draw.has("remote") or draw.has("ci") else _CHANGES
        _run(Project(draw), draw.in_order(changes))


def _run(project: Project, change: str) -> None:
    language, draw = project.language, project.draw
    used = project.start(project.plain, project.package())
    test = project.dependent(used)
    add_bystanders(project)
    project.part = FIXED
    companion = project.bystander(project.package(), "companion")
    orphan = Tie(project.plain, Module(project.package(), ORPHAN), "")
    if change in ("orphan", "orphan-and-more"):
        project.place(language.target, language.giving(1), Probe("", ""), orphan)
    project.commit()
    begin(project)
    if change.endswith("between"):
        # A command that runs each file by itself must not go by the first, the last or the highest code.
        ending = language.interruptions.get(change.removesuffix("-between"), Probe("", "22"))
        ties = (used, project.tie(Kind("ending", "", ending), used.target), used)
        project.execute([project.dependent(tie) for tie in ties][1:2])
        return
    if "orphan" in change:
        project.place(language.target, language.giving(22), Probe("", ""), orphan)
    if change in ("new-test", "tests-alone"):
        project.dependent(used)
    if "test" in change and change != "new-test":
        # It now takes any true value, so it has really changed and still passes.
        project.place(test, language.test(project.plain.probe, None), project.plain.probe, used)
    if change not in ("orphan", "new-orphan", "tests-alone"):
        project.change(used if change == "breaking" else companion)
    draw.do(*([s.Stage(part=FIXED)] if change == "staged-test" else []))
    project.execute([test] if change == "breaking" else [])

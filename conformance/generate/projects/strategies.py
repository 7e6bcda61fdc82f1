"""Cases with one change: of a single kind, or of several that are chained and mixed.

A part that the shrinker may drop is never needed by another, so what is left stays true.
"""

from conformance.ecosystems.kind import Kind
from conformance.ecosystems.language import languages
from conformance.generate.draw import Draw
from conformance.generate.projects.project import FIXED, Project, Tie
from conformance.model import steps as s


def one_kind(draw: Draw) -> None:
    """Beside plain imports the project holds only the state's kind, so nothing else can hide a miss."""
    parameters = draw.context.parameters
    kind = languages()[parameters["ecosystem"]].kinds[parameters["kind"]]
    project = Project(draw, kind.layout, kind.root)
    package = project.package()
    origin = project.start(kind if kind.change else project.plain, package)
    breaks = _dependents(project, kind, origin)
    project.part = "decoy"
    project.decoy(origin)
    add_bystanders(project, package)
    # An executor that overlooks the change altogether needs something else to select.
    project.part = "harmless-change"
    harmless = project.bystander(project.package(), "companion") if kind.change else None
    project.commit()
    begin(project)
    if kind.is_rerun:
        _pass_once(project, breaks)
    project.change(origin)
    if harmless:
        project.part = "harmless-change"
        project.change(harmless)
    _deliver(project, kind.delivery, breaks, run=kind.is_rerun or kind.needs_suite)


def _pass_once(project: Project, tests: list[str]) -> None:
    """A blank line makes each a changed test, which any executor must run."""
    draw = project.draw
    draw.do(*(s.Write(path, draw.world.disk[path].content.decode() + "\n", part=FIXED) for path in tests))
    project.execute([], run=True)
    draw.do(s.Commit(part=FIXED))


def _dependents(project: Project, kind: Kind, origin: Tie) -> list[str]:
    """One test that has the dependency itself, and one with plain imports on each side of it."""
    breaks = []
    has_near, has_far = kind.change or not kind.is_global, kind.hops and not (kind.change and kind.needs_test)
    if has_near and has_far and not project.shows_selection:
        has_far = not (has_near := project.draw.chance(50))
    if has_near:
        # `_pass_once` writes the test again, so it cannot be dropped.
        project.part = FIXED if kind.is_rerun else "near"
        breaks.append(project.dependent(origin if kind.change else project.tie(kind, origin.target)))
    if has_far:
        project.part = "far"
        tie = origin if kind.change else project.tie(kind, project.module(origin))
        breaks.append(project.dependent(tie if kind.needs_test else project.lengthen(tie, kind.hops)))
    return breaks


def mixed_kinds(draw: Draw) -> None:
    """Up to three chains, each of up to four kinds."""
    project = Project(draw)
    chains, count = {}, draw.pick([1, 1, 1, 2, 2, 3]) if project.shows_selection else 1
    for number in range(count):
        project.part = f"chain-{number + 1}"
        chains[project.part] = _chain(project, is_alone=count == 1)
    add_bystanders(project)
    project.part = "harmless-change"
    harmless = project.bystander(project.package(), "companion") if draw.chance(30) else None
    project.commit()
    if draw.chance(25):
        draw.do_one_of(s.Reshape("sha256"), s.Reshape("linked-worktree"), s.Reshape("packed"), s.Detach())
    begin(project)
    for project.part, (origin, _) in chains.items():
        project.change(origin)
    if harmless:
        project.part = "harmless-change"
        project.change(harmless)
    delivery = draw.pick(["unstaged", "unstaged", "staged", "committed"])
    _deliver(project, delivery, [test for _, test in chains.values()], run=draw.chance(4))


def _chain(project: Project, *, is_alone: bool) -> tuple[Tie, str]:
    """Returns what is to change, and the test that then breaks."""
    draw = project.draw
    kinds = [kind for kind in project.language.kinds.values() if kind.can_be_mixed]
    inner = [
        kind for kind in draw.shuffled(kinds) if not (kind.needs_test or kind.is_global or kind.outermost)
    ]
    # From the test towards the change.
    first = [kind for kind in kinds if not kind.change and (is_alone or not kind.is_global)]
    links = [draw.rotate("outermost", first) if is_alone else draw.pick(first)]
    for _ in range(draw.between(0, 2)):
        following = [kind for kind in inner if not kind.change and kind not in links]
        is_plain = not following or any(kind.plain_behind for kind in links)
        links.append(project.plain if is_plain else following[0])
    # An error on import, behind something that the runner loads, would break every test.
    takes_any_change = all(kind in inner and not kind.plain_behind for kind in links)
    ends = (kind for kind in inner if kind.change)
    end = next(ends, None) if takes_any_change and draw.chance(50) else None
    origin = tie = project.start(end or project.plain, project.package())
    for kind in reversed(links):
        tie = project.tie(kind, project.module(tie) if end or tie is not origin else origin.target)
    if draw.chance(75):
        project.decoy(origin)
    return origin, project.dependent(tie if tie.kind.needs_test else project.lengthen(tie, draw.below(2)))


def add_bystanders(project: Project, package: str | None = None) -> None:
    """One is in a package of its own, so that an executor that selects whole packages narrows too."""
    project.part = "bystander"
    project.bystander(project.package())
    if package:
        project.part = "close-bystander"
        project.bystander(package)


def begin(project: Project) -> None:
    """After the first commit, and before anything changes."""
    project.draw.enter_state()
    project.draw.do(s.Baseline(part=FIXED))
    project.part = FIXED


def _deliver(project: Project, delivery: str, breaks: list[str], *, run: bool) -> None:
    project.part = FIXED
    if project.draw.world.merging:  # Git would not switch, and the base would be the commit itself.
        delivery = "unstaged"
    if delivery == "staged":
        project.draw.do(s.Stage(part="staging"))
    elif delivery == "committed":
        project.draw.do(s.Switch("topic", part=FIXED), s.Commit(part=FIXED))
    project.execute(breaks, run=run, base="main" if delivery == "committed" else None)

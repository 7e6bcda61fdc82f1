"""Edits on top of the user's own repository. A copy is costly, so each case asks much of one."""

from msgspec.structs import replace

from conformance.generate.dimensions.surroundings import DISPLAY_SETTINGS, ENVIRONMENTS, OTHER_REPOSITORY
from conformance.generate.draw import Draw
from conformance.generate.walk.choices import foresee, new_text
from conformance.generate.walk.machine import Machine, Stage
from conformance.model import steps as s
from conformance.model.paths import POLICY_FILE, is_utf8, name_of

STRATEGY = PROFILE = "repository"
_START = "start"
_MANY = 300


def on_repository(draw: Draw) -> None:
    if start := draw.context.repository:
        # The core lets a planner refuse a repository that is not plain, and then nothing would be proven.
        draw.do(replace(start, plain=draw.has("core")))
    draw.do(s.Write("conformance.txt"), s.Stage("conformance.txt"))
    # The user's own policy might turn scoping off, and then at the level core a plan need name nothing.
    draw.do(s.WritePolicy({"enabled": True, "max_changed_files": 100_000}), s.Stage(POLICY_FILE))
    draw.do(s.Commit(stage_all=False), s.SetRef(_START))
    draw.enter_state()
    if draw.has("remote") or draw.has("ci"):
        _edit(draw, draw.pick(_files(draw)))
        _add_beside(draw, draw.pick(_files(draw)))
        draw.do(s.Plan())
    else:
        draw.in_order([_changes, _hashes])(draw)


def _files(draw: Draw) -> list[str]:
    """Those that say nothing to git or to the planner."""
    world = draw.world
    return sorted(
        path
        for path, file in world.disk.items()
        if path in world.index and file.permissions and is_utf8(path)
        if not (name_of(path).startswith(".git") or path == POLICY_FILE)
    )


def _edit(draw: Draw, path: str) -> None:
    draw.do(s.Write(path, new_text(draw), draw.world.disk[path].permissions or 0o644))


def _add_beside(draw: Draw, path: str) -> None:
    """The repository's own rules decide whether it is ignored."""
    folder, slash, name = path.rpartition("/")
    draw.do(s.Write(new := f"{folder}{slash}new{draw.fresh_number()}-{name[-40:]}", new_text(draw)))
    if draw.world.may_misread_rules_for(new):
        draw.do(s.Stage(new))


def _extremes(draw: Draw) -> list[str]:
    files, disk = _files(draw), draw.world.disk
    deepest, largest = (
        max(files, key=key) for key in (lambda path: path.count("/"), lambda path: len(disk[path].content))
    )
    odd = [path for path in files if not path.isascii() or " " in path]
    return [
        *dict.fromkeys([files[0], files[-1], max(files, key=len), deepest, largest, *draw.some(odd, 3, 3)])
    ]


def _changes(draw: Draw) -> None:
    draw.do(s.Plan())
    for path in _extremes(draw):
        _edit(draw, path)
        _add_beside(draw, path)
    draw.do(s.Plan())
    gone, *rest = draw.some(_files(draw), _MANY, _MANY)
    for path in rest[: draw.rotate("count", (3, _MANY))]:
        _edit(draw, path)
    draw.do(s.Plan(), s.Move(gone, moved := f"moved{draw.fresh_number()}.txt"), s.Stage(gone), s.Stage(moved))
    draw.do(s.Plan())
    if draw.has("core"):
        return
    draw.do(s.Plan(s.Changes(files=tuple(foresee(draw)))), s.Commit())
    machine = Machine(draw)
    for base in (None, "HEAD"):
        machine.run(Stage("edit", 4), f"edits-{base}")
        draw.do(s.Plan(s.Changes(base)))
    draw.do(s.Plan(s.Changes(_START)))


def _hashes(draw: Draw) -> None:
    path = draw.rotate("file", _extremes(draw))
    _edit(draw, draw.pick(_files(draw)))
    _edit(draw, path)
    draw.do(s.Plan(), *map(s.Touch, draw.some(_files(draw), _MANY, _MANY)), s.Plan())
    _edit(draw, path)
    draw.do(s.Plan(), s.Move(path, moved := f"moved{draw.fresh_number()}.txt"), s.Stage(moved), s.Plan())
    draw.do(s.Move(moved, again := "again-" + moved), s.Stage(moved), s.Stage(again), s.Plan())
    variables = [draw.rotate("environment", ENVIRONMENTS)]
    if not draw.has("core"):
        draw.do(*map(s.Configure, DISPLAY_SETTINGS), s.Plan())
        variables.append(draw.rotate("other-repository", OTHER_REPOSITORY))
    for each in variables:
        draw.do(s.SetEnvironment(each), s.Plan())
    if draw.in_order([False, True, False, False]):
        draw.do(s.SetEnvironment({}), s.Twin("elsewhere"), s.Plan())

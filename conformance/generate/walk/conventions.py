"""Every entry of the dictionaries, many to a plan: a name that a planner drops shows among any others."""

from msgspec.structs import replace

from conformance.generate.values import contents, paths
from conformance.generate.values import dictionaries as d
from conformance.generate.values.basic import ODD_WORDS, PLAIN_WORDS
from conformance.generate.walk.starts import project
from conformance.generate.walk.state import Group, Walk
from conformance.model import steps as s

CASES = 10
"""So many cases get through the dictionaries."""


def _files(w: Walk, home: str) -> list[list[s.Write]]:
    """Each list is unusual in one respect, so that a right `full` for one hides nothing in the others."""
    draw = w.draw

    def share(key: str, entries: list[str]) -> list[str]:
        return draw.rotate_many(key, entries, -(-len(entries) // CASES))

    def written(*places: str) -> list[s.Write]:
        return [w.edit(paths.placed(path)) for path in places if paths.is_usable(path, draw.vocabulary)]

    folders, awkward = share("folders", d.FOLDERS), [*share("awkward", d.AWKWARD), draw(ODD_WORDS)]
    marked = [
        s.Write(f"{home}/h{n}.py", f"{header}\n") for n, header in enumerate(share("headers", d.HEADERS))
    ]
    marked += [w.fill(f"{home}/{feature}.py", feature) for feature in contents.features(draw.vocabulary)]
    return [
        written(*(path for name in folders for path in (f"{name}/{home}.py", f"{home}/{name}/in/it.js"))),
        written(*(f"{home}/file{suffix}" for suffix in share("suffixes", d.SUFFIXES))),
        written(*(f"{home}/named/{name}" for name in share("files", d.FILES))),
        [
            *marked,
            *written(*(path for name in awkward for path in (f"{home}/a/{name}", f"{name}/{home}.py"))),
        ],
        written(*(f"{home}/settings/{name}" for name in share("settings", d.SETTINGS))),
    ]


def _sweep(w: Walk) -> None:
    draw = w.draw
    old, new, staged = (_files(w, f"{draw(PLAIN_WORDS)}{number}") for number in range(3))
    old[2] += [w.edit(paths.placed(file.path.partition("/named/")[2])) for file in old[2]]
    small = {edit: f"small/{edit}.py" for edit in draw.rotate_many("edits", list(contents.SMALL_EDITS), 5)}
    w.do(*(s.Write(path, draw(contents.sources(path))) for path in small.values()))
    w.do(*(file for files in old for file in files))
    every = [file for files in (*old[:-1], *new[:-1], *staged[:-1]) for file in files]
    project(w, {"enabled": True, "max_changed_files": len(every) - 1})

    def change(*lists: list[s.Write]) -> None:
        w.do(*(replace(file, text=file.text + "more = 1\n") for files in lists for file in files))

    for lists in zip(old, new, staged, strict=True):
        change(*lists)
        w.do(*(s.Stage(file.path) for file in lists[2]), s.Plan())
        w.undo()
    w.do(*(w.nudge(path, edit) for edit, path in small.items()), s.Plan())
    w.undo()
    # One file too many, unless some name is not counted.
    change(every)
    w.do(*(s.Stage(file.path) for file in every if w.world.ignores(file.path)), s.Plan())
    w.undo()
    listed = [file.path for files in old[:-1] for file in files]
    w.do(s.Plan(s.Changes(files=tuple(filter(paths.is_argument, listed)))))
    moved = [s.Move(file.path, f"moved/{file.path}") for file in old[3]] if draw.chance(50) else []
    w.do(*moved, *map(s.Delete, listed), *[s.Stage()] * bool(moved), s.Plan())


CONVENTIONS: Group = {"sweep": _sweep}

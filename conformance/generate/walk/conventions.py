"""Every entry of the dictionaries, many to a plan: a name that a planner drops shows among any others."""

from collections.abc import Iterable, Sequence
from itertools import chain, cycle
from math import ceil
from typing import TypeVar

from msgspec.structs import replace

from conformance.generate.values import contents, paths
from conformance.generate.values import dictionaries as d
from conformance.generate.values.basic import ODD_WORDS, PLAIN_WORDS
from conformance.generate.walk.codebase import Codebase
from conformance.generate.walk.starts import project
from conformance.generate.walk.state import Group, Walk
from conformance.model import steps as s
from conformance.model.paths import name_of

T = TypeVar("T")


def _share(w: Walk, key: str, entries: Sequence[T]) -> list[T]:
    """Ten cases get through the dictionaries, or three where each plan starts a script."""
    return w.draw.rotate_many(key, entries, ceil(len(entries) / (3 if w.draw.has("core") else 10)))


def _files(w: Walk, home: str, suffix: str) -> list[list[s.Write]]:
    """Each list is unusual in one respect, so that a right `full` for one hides nothing in the others."""

    def written(forms: str, names: Iterable[str]) -> list[s.Write]:
        found = (paths.placed(form.format(name, home)) for name in names for form in forms.split())
        return [w.edit(path) for path in found if paths.is_usable(path, w.draw.vocabulary)]

    headers = enumerate(_share(w, "headers", d.HEADERS))
    odd = [s.Write(f"{home}/h{number}{suffix}", f"{header}\n") for number, header in headers]
    odd += [w.fill(f"{home}/{feature}.py", feature) for feature in contents.features(w.draw.vocabulary)]
    odd += [s.Write(f"{home}/b/{name}.py") for name in _share(w, "lookalikes", d.LOOKALIKES)[0]]
    return [
        written("{0}/{1}.py {1}/{0}/in/it.js", _share(w, "folders", d.FOLDERS)),
        written("{1}/file{0}", _share(w, "suffixes", d.SUFFIXES)),
        written("{1}/named/{0}" + " {0}" * (suffix == ".py"), _share(w, "files", d.FILES)),
        odd + written("{1}/a/{0} {0}/{1}.py", [*_share(w, "awkward", d.AWKWARD), w.draw(ODD_WORDS)]),
        written("{1}/settings/{0}", _share(w, "settings", d.SETTINGS)),
    ]


def _for_planner(w: Walk) -> None:
    old, new, staged = (_files(w, w.draw(PLAIN_WORDS) + end[1:], end) for end in (".py", ".go", ".js"))
    small = {edit: f"small/{edit}.py" for edit in _share(w, "edits", list(contents.SMALL_EDITS) * 2)}
    w.do(*(s.Write(path, w.draw(contents.sources(path))) for path in small.values()), *chain(*old))
    every = [*chain(*old[:-1], *new[:-1], *staged[:-1])]
    project(w, {"enabled": True, "max_changed_files": len(every) - 1})

    def plan(files: Iterable[s.Write], to_stage: Iterable[s.Write] = ()) -> None:
        w.do(*files, *(s.Stage(file.path) for file in to_stage), s.Plan())
        w.undo()

    def longer(*lists: list[s.Write]) -> list[s.Write]:
        return [replace(file, text=file.text + "more = 1\n") for file in chain(*lists)]

    # On the wire a full plan names its files too, so there one plan can hold all the lists.
    for lists in list(zip(old, new, staged, strict=True))[0 if w.draw.has("core") else -1 :]:
        plan(longer(*lists), lists[2])
    plan([w.nudge(path, edit) for edit, path in small.items()])
    # One file too many, unless some name is not counted.
    plan(longer(every), [*chain(*staged[:-1]), *(file for file in every if w.world.ignores(file.path))])
    listed = [file.path for file in chain(*old[:-1])]
    w.do(s.Plan(s.Changes(files=tuple(filter(paths.is_argument, listed)))))
    moved = [s.Move(file.path, f"moved/{file.path}") for file in old[3]] if w.draw.chance(50) else []
    w.do(*moved, *map(s.Delete, listed), *[s.Stage()] * bool(moved), s.Plan())


def _for_executor(w: Walk) -> None:
    """Each test is in a usual folder, and is the only one to reach some changed files."""
    code = Codebase(w.draw)
    found = (
        f"{folder}/{code.language.test_name(f'in_{n}')}" for n, folder in enumerate(_share(w, "a", d.FOLDERS))
    )
    tests = [*filter(code.language.is_collected, found), code.test_name("tests/{usual}")]
    for path in tests:
        code.write_test(path)
    code.build({"max_changed_files": 1000}, tests=2, awkward=0)
    for files in _files(w, w.draw(PLAIN_WORDS), ".go")[:3]:
        w.do(*(file for file in files if not (w.world.ignores(file.path) or "test" in name_of(file.path))))
        name, changes, changed, _ = w.remember(s.Changes(), ask=False)
        edges = (s.Edge(path, test, path, "reads") for test, path in zip(cycle(tests), changed))
        w.do(s.Execute(name, analysis=s.Analysis(tuple(edges))), s.Accept(name, changes))
        w.undo()


CONVENTIONS: Group = {"planner": _for_planner, "executor": _for_executor}

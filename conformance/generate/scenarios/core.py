"""Cases for the level `core`. They keep to what every planner must read alike, and are few and dense,
since a script starts afresh for each plan.
"""

import json
from collections.abc import Callable
from typing import Any

from conformance.generate.dimensions.surroundings import ENVIRONMENTS
from conformance.generate.draw import Draw
from conformance.generate.scenarios.names import new_text
from conformance.model import steps as s
from conformance.model.paths import POLICY_FILE

_MODULES = ("pkg/alpha.py", "pkg/beta.py", "pkg/deep/er/gamma.py", "src/app.js", "main.py")
_OTHERS = ("README.md", "docs/guide.md", "data/table.csv", "tests/test_alpha.py", ".tools/run.py", "bin/task")
_CORE = ("pkg/core/engine.py", "docs/rules.md", "kernel.py")
_SPARE, _MOVED = "lib/old.py", "lib/moved.py"
_MOVE = (s.Move(_SPARE, _MOVED), s.Stage(_SPARE), s.Stage(_MOVED))
# Code that a planner might take for prose, or not know as code.
_UNLIKELY_CODE = (
    *("src/docs/render.py", "docs_builder/make.py", "pkg/readme.py", "pkg/license.py", "pkg/to.md.py"),
    *("pkg/__init__.py", "tests/test_beta.py", "tests/conftest.py", ".tools/run.py", "web/a.ts", "cmd/a.go"),
)
_AWKWARD = (
    *("pkg/a b.py", "my docs/read me.md", "pkg/caf\u00e9.py", "\u65e5\u672c\u8a9e/\u30c6\u30b9\u30c8.py"),
    *("\U0001f600.py", '"quoted".py', "it's.py", "tab\there.py", "app/[id].js", "a -> b.py", "star*.py"),
)
_ROOMY = {"enabled": True, "max_changed_files": 1000}
_ORDERED_BY_LOCALE = ("z.py", "\u00e4.py", "Zebra.py", "apple.py", "_under.py", "i.py", "I.py")


def _start(draw: Draw, policy: dict[str, Any] | str | None = _ROOMY) -> None:
    """A policy as text is the whole file."""
    draw.do(*(s.Write(path, new_text(draw)) for path in (*_MODULES, *_OTHERS, *_CORE)))
    draw.do(s.Write(".gitignore", "*.log\n/out/\n"))
    if isinstance(policy, dict):
        # The file is the whole plugin's, and not the planner's alone.
        others = {"project": "shop"} if draw.chance(30) else {}
        policy = json.dumps({**others, "verification": {"test_scope": policy}}, indent=draw.pick([None, 2]))
    draw.do(*([] if policy is None else [s.Write(POLICY_FILE, policy)]), s.Commit())
    draw.enter_state()


def _edit(draw: Draw, path: str | None = None) -> str:
    draw.do(s.Write(path := path or draw.pick(_MODULES), new_text(draw)))
    return path


def _new(draw: Draw, folder: str = "pkg/") -> str:
    return _edit(draw, f"{folder}new{draw.fresh_number()}.py")


def _many(draw: Draw, count: int) -> None:
    draw.do(*(s.Write(f"many/m{number:03}.py", new_text(draw)) for number in range(count)))


def _rename(draw: Draw, *, staged: bool, name: str = _MOVED) -> None:
    draw.do(s.Move(_SPARE, name), *([s.Stage(_SPARE), s.Stage(name)] if staged else []))


def _changes(draw: Draw) -> list[Callable[[], object]]:
    do = draw.do
    return [
        lambda: _edit(draw, draw.pick(_OTHERS)),
        lambda: [_edit(draw, path) for path in _OTHERS],
        lambda: do(s.Stage(_edit(draw, _SPARE))),
        lambda: do(s.Stage(_edit(draw, _SPARE)), s.Write(_SPARE, new_text(draw))),
        lambda: _new(draw),
        lambda: do(s.Stage(_new(draw))),
        lambda: do(s.Stage(_new(draw), intent_only=True)),
        lambda: [_new(draw, folder) for folder in ("fresh/", "fresh/inner/", ".hidden/", "")],
        lambda: do(s.Write("pkg/empty/__init__.py"), s.Write("logo.png", "\udc89PNG\0\udcff\r\n")),
        lambda: do(s.Write(_SPARE, "")),
        lambda: do(s.Delete(_SPARE)),
        lambda: do(s.Delete(_SPARE), s.Stage(_SPARE)),
        lambda: _rename(draw, staged=True),
        lambda: _rename(draw, staged=True, name=draw.pick(_AWKWARD)),
        lambda: _rename(draw, staged=False),
        lambda: [_edit(draw, path) for path in _AWKWARD],
        lambda: [_edit(draw, f"lib/{path}") for path in _AWKWARD],
        lambda: do(s.Write("debug.log", "x\n"), s.Write("out/built.py", "x\n")),
        lambda: do(s.Write("pkg/local.py", "x\n"), s.Exclude("/pkg/local.py")),
        lambda: _edit(draw, "kept.log"),
        lambda: do(*map(s.Touch, _OTHERS)),
        lambda: do(s.Stage(_edit(draw, _SPARE)), s.Restore(_SPARE)),
        lambda: do(s.Link("pkg/latest.py", "alpha.py")),
        lambda: do(s.Configure({"status.showUntrackedFiles": "no"}), s.Write("pkg/unseen.py", "x\n")),
        lambda: _many(draw, draw.pick([70, 130, 260])),
        # Git's status has two columns, and a planner may know only the commonest pairs.
        lambda: do(*_MOVE, s.Write(_MOVED, new_text(draw))),
        lambda: do(*_MOVE, s.Delete(_MOVED)),
        lambda: do(*_MOVE, s.Write(_SPARE, new_text(draw))),
        lambda: do(s.Move(_SPARE, _MOVED), s.Stage(_MOVED, intent_only=True)),
        lambda: do(s.Stage(path := _new(draw)), s.Write(path, new_text(draw))),
        lambda: do(s.Stage(_edit(draw, _SPARE)), s.Delete(_SPARE)),
        lambda: do(s.Untrack(_SPARE), s.Write(_SPARE, new_text(draw))),
        lambda: do(s.Write("lib/copy.py", draw.world.disk[_edit(draw, _SPARE)].content.decode()), s.Stage()),
        lambda: do(s.Delete(_SPARE), s.Write(f"{_SPARE}/inner.py", new_text(draw))),
        lambda: do(*(s.Move(f"lib/{path}", f"moved/{path}") for path in _AWKWARD), s.Stage()),
    ]


def changes(draw: Draw) -> None:
    """One sort of change and at most a plain edit, since another might rightly give `full` and hide it."""
    # All in the first commit: with a second, a missing file could pass for one that another base lacks.
    draw.do(
        *(s.Write(path, new_text(draw)) for path in (_SPARE, "kept.log", *(f"lib/{p}" for p in _AWKWARD)))
    )
    draw.do(s.Stage("kept.log"))
    _start(draw, _ROOMY | ({"neighbour_limit": 2} if draw.chance(50) else {}))
    for path in sorted(draw.world.nested) if draw.has("submodules") else ():
        draw.do(s.Nest(path, commit=2))
    draw.rotate("change", _changes(draw))()
    if is_alone := draw.number < len(_changes(draw)) and not draw.context.setup:
        draw.do(s.Plan())
    if not is_alone or draw.chance(30):
        _edit(draw)
        draw.do(s.Plan())


def bases(draw: Draw) -> None:
    _start(draw)
    draw.do(s.SetRef("start"), s.Switch("work"))
    for _ in range(draw.between(1, 3)):
        draw.pick([_edit, _new])(draw)
        draw.do(s.Commit())
    base = s.Changes("start")
    draw.do(s.Plan(base), s.Plan())
    _edit(draw, ".tools/run.py")
    _new(draw)
    draw.do(s.Plan(base))


def _whole(section: object) -> str:
    return json.dumps({"verification": {"test_scope": section}})


_POLICIES: tuple[str | None, ...] = (
    *(None, "{}", '{"verification": {}}', _whole({}), _whole({"max_changed_files": 50})),
    *(_whole({"enabled": False}), _whole({"enabled": False, "max_changed_files": 50, "core_paths": []})),
    *("", "{ not json", _whole({"enabled": True})[:-1], _whole({"enabled": True}) + " trailing"),
    *(_whole({"enabled": value}) for value in ("false", "yes", ["no"])),
    *(_whole("on"), _whole([{"enabled": True}])),
    *(
        _whole({"enabled": True, key: value})
        for key, value in (
            *(("max_changed_files", "many"), ("max_changed_files", [5]), ("neighbour_limit", "many")),
            # Read letter by letter, this string matches nothing that changes.
            *(("core_paths", "kernel.py"), ("core_paths", 7), ("core_paths", [7]), ("test_patterns", 7)),
        )
    ),
)
_QUICK_POLICIES = (None, _whole({"enabled": False}), "{ not json", _whole({"enabled": "false"}))


def policies(draw: Draw) -> None:
    is_first = draw.number < len(_QUICK_POLICIES)
    rest = [policy for policy in _POLICIES if policy not in _QUICK_POLICIES]
    _start(draw, _QUICK_POLICIES[draw.number] if is_first else draw.rotate("policy", rest))
    if is_first:
        draw.do(s.Write("README.md", new_text(draw)), s.Plan(), s.Plan(s.Changes(files=_MODULES[:1])))
    _edit(draw, "main.py")
    draw.do(s.Plan())


def escalation(draw: Draw) -> None:
    sorts = (_core_path, _too_many, _release, _core_path, _too_many)
    (_code_alone if draw.number % 11 == 10 else sorts[draw.number % 5])(draw)


def _core_path(draw: Draw) -> None:
    added = "pkg/core/added.py"
    _start(draw, _ROOMY | {"core_paths": draw.shuffled([*_CORE, added])})
    for path in draw.shuffled(_CORE):
        draw.do(s.Write(path, new_text(draw)), s.Plan(), s.Restore(path))
        _edit(draw)
    path = draw.pick(_CORE)
    ways: list[list[s.Step]] = [
        [s.Delete(path)],
        [s.Write(added, new_text(draw))],
        [s.Move(path, "pkg/elsewhere.py"), s.Stage(path), s.Stage("pkg/elsewhere.py")],
        [s.Write(path, new_text(draw)), s.Stage(path)],
    ]
    draw.do(*ways[draw.number // 5 % 2 * 2 + (draw.number % 5 > 0)], s.Plan())
    draw.do(s.Plan(s.Changes(files=(_MODULES[0], f"./{path}"))))


def _too_many(draw: Draw) -> None:
    """One more than the limit, of which one is of a sort that a planner might leave uncounted."""
    limit = draw.pick([1, 2, 3, 4] if draw.number % 5 == 1 else [8, 12, 64])
    paths = [f"lib/part{number}.py" for number in range(limit)]
    draw.do(*(s.Write(path, new_text(draw)) for path in paths))
    _start(draw, {"enabled": True, "max_changed_files": limit})
    for path in paths:
        _edit(draw, path)
    others = ("main.py", "README.md", "tests/test_alpha.py", "fresh/one.py")
    lasts: list[s.Step] = [*(s.Write(path, new_text(draw)) for path in others), s.Delete("main.py")]
    for last, path in list(zip(lasts, (*others, "main.py"), strict=True))[: 5 if limit < 5 else 1]:
        draw.do(last, s.Plan(), s.Restore(path))
    draw.do(s.Plan(s.Changes(files=(*paths, _edit(draw, "main.py")))))


def _release(draw: Draw) -> None:
    _start(draw)
    draw.do(s.Write("README.md", new_text(draw)), s.Plan(s.Changes(release=True)))
    path = _edit(draw)
    draw.do(s.Plan(), s.Plan(s.Changes(release=True)), s.Plan(s.Changes(files=(path,), release=True)))


def _code_alone(draw: Draw) -> None:
    """A change to code with nothing beside it, or only prose, which alone may rightly give `none`."""
    draw.do(*(s.Write(path, new_text(draw)) for path in _UNLIKELY_CODE))
    _start(draw)
    steps: list[s.Write | s.Delete] = [s.Write(path, new_text(draw)) for path in _UNLIKELY_CODE]
    steps += [s.Delete("main.py"), s.Write("main.py", ""), s.Write("pkg/fresh.py", new_text(draw))]
    steps.append(s.Write("main.py", draw.world.disk["main.py"].content.decode() + "\nmore = 1\n"))
    for step in steps:
        draw.do(step, s.Plan(), s.Restore(step.path))
    draw.do(s.Move("main.py", "main.md"), s.Stage(), s.Plan(), s.Write("README.md", new_text(draw)), s.Plan())


def lists(draw: Draw) -> None:
    paths = [
        draw.pick(_MODULES[1:]),
        ".tools/run.py",
        draw.rotate("odd", _AWKWARD),
        *draw.some(_OTHERS[:4], 0, 2),
    ]
    # With its repeats, the list is longer than the limit.
    _start(draw, {"enabled": True, "max_changed_files": len(paths) + 1})
    for path in (_MODULES[0], *paths[draw.below(2) :]):
        _edit(draw, path)
    dotted = [f"./{path}" for path in paths]
    for spelled in (paths, paths[::-1], paths + paths, dotted, paths + dotted):
        draw.do(s.Plan(s.Changes(files=tuple(spelled))))
    _edit(draw, paths[0])
    draw.do(s.Plan(s.Changes(files=tuple(paths))))


def same_hash(draw: Draw) -> None:
    _start(draw, _ROOMY | {"core_paths": list(_CORE), "test_patterns": ["tests/test_alpha.py", "tests/x.py"]})
    _edit(draw)
    draw.do(*(s.Write(path, new_text(draw)) for path in _ORDERED_BY_LOCALE))
    if draw.number % 3 == 2:
        for path in _CORE:
            _edit(draw, path)
    draw.do(s.Plan(), *([s.Wait(1.05)] if draw.number % 4 == 0 else []), *map(s.Touch, _MODULES), s.Plan())
    for variables in ENVIRONMENTS[: 3 if draw.number < 3 else 0]:
        draw.do(s.SetEnvironment(variables), s.Plan())
    draw.do(s.Twin("elsewhere", draw.pick(["plain", "longest"])), s.Plan())


def other_hash(draw: Draw) -> None:
    """Each plan differs from the one before in one thing."""
    _start(draw, _ROOMY | {"core_paths": list(_CORE)})
    new, body = "pkg/zeta.py", "def f():\n    return 12\n"
    path = (_MODULES[0], new, _CORE[0], "README.md", _MODULES[1], "tests/test_alpha.py")[draw.number % 6]
    padding = (0, 70_000, 0, 0, 1_100_000, 5_000)[draw.number % 6]
    _many(draw, 70 if draw.number % 6 == 1 else 0)
    draw.do(s.Write("pkg/omega.py", "one = 1\n"), s.Write(path, body, padding=padding))
    draw.do(*([s.Stage(path)] if draw.number % 4 == 1 else []), s.Plan())
    subtle = (
        body.replace("    ", "  "),
        body.replace("\n", "\r\n"),
        body[:-1],
        body.upper(),
        body + "# why\n",
    )
    for text in (body.replace("12", "21"), *draw.rotate_many("text", subtle, 2)):
        draw.do(s.Write(path, text, padding=padding), s.Plan())
    other = ("pkg/omega2.py", "pkg/sub/omega.py", "pkg/Omega.py")[draw.number % 3]
    draw.do(s.Move("pkg/omega.py", other), s.Plan())
    endings: list[list[s.Step]] = [
        [s.Write(other, draw.world.disk[path].content[padding:].decode()), s.Write(path, "one = 1\n")],
        [s.Delete("main.py"), s.Plan(), s.Restore("main.py"), s.Delete("src/app.js")],
        [s.Write("main.py", ""), s.Plan(), s.Delete("main.py")],
        [s.Write("logo.png", "\udcff\0"), s.Plan(), s.Write("logo.png", "\udcfe\0")],
    ]
    draw.do(*endings[draw.number % len(endings)], s.Plan())


def with_remotes(draw: Draw) -> None:
    _start(draw)
    _edit(draw)
    if draw.number % 2:
        _new(draw)
    draw.do(s.Plan(s.Changes("main" if draw.number % 3 == 2 else None)))

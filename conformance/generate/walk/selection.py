"""Actions in which an executor selects, or falls back, without running anything."""

from collections.abc import Callable
from itertools import chain
from typing import Any

from msgspec.structs import replace

from conformance.generate.draw import Draw
from conformance.generate.values import dictionaries as d
from conformance.generate.values import paths, policies
from conformance.generate.values.documents import defects
from conformance.generate.walk.choices import is_free, link_target, text_of
from conformance.generate.walk.codebase import Codebase
from conformance.generate.walk.evidence import flawed_offer
from conformance.generate.walk.graphs import draw_analysis, simple_analysis
from conformance.generate.walk.state import Action, Group, Walk, in_turn, require, taking
from conformance.model import steps as s
from conformance.model.paths import POLICY_FILE, name_of

_ANALYSIS = dict.fromkeys(("snapshot_id", "change_fingerprint", "status"), str) | {"total_edges": int}
_MALFORMED = [
    *defects(_ANALYSIS | dict.fromkeys(("edges", "limitations", "neighbours"), list)),
    *(s.Edit(("status",), value) for value in ("OK", "partial", "", "stale")),
    *(s.Edit(("total_edges",), value) for value in (True, 1.5)),
]
_DEFECTS: list[list[dict[str, Any]]] = [
    [{"status": status} for status in ("degraded", "unavailable")],
    [{"miscount": count} for count in (1, -1, 1000, -1000)],
    [{"fingerprint": which} for which in ("other", "null", "plan-hash", "last-digit")],
    [{"edits": (edit,)} for edit in _MALFORMED],
]


def spoil(draw: Draw) -> s.SpoilAnalysis:
    """One defect, or several at once."""
    chosen = draw.some(
        [*map(draw.pick, _DEFECTS), {"withheld": not draw.has("own")}], 1, draw.pick([1, 1, 1, 3])
    )
    return s.SpoilAnalysis(**{key: value for defect in chosen for key, value in defect.items()})


def _varied(w: Walk, own_mode: int = 0, *extras: dict[str, Any]) -> None:
    draw = w.draw
    w.codebase = code = Codebase(
        draw, own_mode=100 if draw.context.parameters.get("own") else own_mode, runs=False
    )
    policy: dict[str, Any] = {"neighbour_limit": draw.pick([0, 1, 1, 2, 3])} if draw.chance(75) else {}
    policy |= {"fallback": code.command()} if draw.chance(20) else {}
    policy |= {"executor": draw(policies.VALUES["executor"])} if draw.chance(15) else {}
    if code.is_supplied and draw.chance(20):
        usual = ["test_*.py", "*_test.py", "*.test.js", "*.spec.js"]
        own = draw.pick(["checks/", "/checks/*", "checks/**/check_*", "check_*"])
        policy["test_patterns"] = [own, *draw.pick([usual, usual, ["/tests/unit/"]])]
        for name in "checks/check_one checks/deep/check_two pkg/checks/check_three checks/Check_four".split():
            code.write_test(name + code.suffix)
    if code.is_supplied and draw.chance(25):
        w.do(s.Link(code.test_name("tests/{link}"), "../" + code.modules[0]))
    code.build(policy | draw.pick(extras or [{}]), tests=draw.pick([3, 4, 5, 6, 7, 7] * 4 + [26]))


def _for_life(w: Walk) -> None:
    """With a project there already, another takes its id."""
    is_first = not w.codebase
    w.do(*[s.Replace()] * (not is_first))
    w.codebase = Codebase(w.draw, runs=False)
    w.codebase.build(
        {} if is_first else {"neighbour_limit": w.draw.between(0, 9)}, tests=w.draw.between(3, 4)
    )
    w.do(s.SetRef("trunk"))
    if is_first:
        w.changes = s.Changes(w.pick([None, None, "trunk"]) if w.world.head_commit else None)
    elif w.draw.chance(30):
        w.do(s.Reshape(w.pick(("not-git", "sha256", "linked-worktree"))))


_ESCALATING: list[dict[str, Any]] = [{"enabled": False}, {"core_paths": ["pkg"]}, {"max_changed_files": 1}]
CODEBASE: Group = {
    "varied": _varied,
    "either-mode": lambda w: _varied(w, 10),
    "for-life": _for_life,
    "replaced": in_turn(_for_life, lambda w: w.code.change_module()),
}


def _several(w: Walk) -> None:
    for _ in range(w.pick([1, 1, 1, 1, 2, 2, 2, 3, 4, 0])):
        w.code.change_module()
    for _ in range(w.pick([0, 0, 0, 1, 1, 2, 4]) or not w.code.listed()):
        w.code.change_test()
    if w.code.is_supplied and w.draw.chance(15):
        # What is left at this path is no test file, whatever its name says.
        path = w.pick(w.code.tests())
        w.do_one_of(s.Delete(path), s.Delete(path), s.Link(path, "elsewhere"), s.MakeFolder(path))
    w.do(*[s.Stage()] * w.draw.chance(20))


def _seemingly_harmless(w: Walk) -> None:
    """A hopeful executor takes such a file to need no test, or to be mapped by its name."""
    usual = ["pkg/__init__.py", "tests/data.json", "docs/index.rst", "README.md", w.pick(d.FILES)]
    folder, suffix = w.draw.rotate("folder", d.COMMON_FOLDERS), w.draw.rotate("suffix", d.COMMON_SUFFIXES)
    path = paths.placed(w.pick([w.pick(usual), f"{folder}/thing{w.code.suffix}", f"pkg/thing{suffix}"]))
    require(is_free(w.draw, path))
    w.do(s.Write(path, w.pick(["", "# text\n"])))


def _change_policy(w: Walk) -> None:
    extra: Any = w.pick(
        [{}, {}, {"core_paths": ["pkg/a.*"]}, {"test_patterns": ["/tests/"]}, {"enabled": False}]
    )
    w.do(s.WritePolicy({"enabled": True, "neighbour_limit": w.draw.between(0, 9), **extra}))
    w.do(*(s.Commit(), s.SetRef("trunk")) * w.draw.chance(75))


CODE: Group = {
    "module": lambda w: w.code.change_module(),
    "test": lambda w: w.code.change_test(),
    "delete": lambda w: w.do(s.Delete(w.pick(w.code.modules * w.code.is_supplied))),
    "several": _several,
    "many": lambda w: w.do(
        *(s.Write(f"gen/{n:02}.json") for n in range(w.pick([12, 30]) * w.code.is_supplied))
    ),
    "seemingly-harmless": _seemingly_harmless,
    "remove-test": lambda w: w.do(s.Delete(w.pick(w.code.tests()[2:])), s.Commit()),
    "policy": _change_policy,
    "spoil": lambda w: w.do(spoil(w.draw)),
}


def _unmapped(w: Walk, least: int, most: int) -> list[str]:
    return w.draw.some([path for path in w.last.paths if path not in w.code.tests()], least, most)


def _select(w: Walk) -> None:
    require(w.code.is_supplied or not isinstance(w.draw.steps[-1], s.Execute))
    w.execute(draw_analysis(w.code, w.last.paths))


def _account(w: Walk) -> None:
    is_spoiled = w.draw.has("unhealthy-analysis") or w.draw.chance(35)
    if not w.draw.has("unhealthy-analysis"):
        w.do(spoil(w.draw) if is_spoiled else s.SpoilAnalysis())
    unmapped = _unmapped(w, 1, w.pick([1, 1, 3]))
    is_empty = not unmapped and w.draw.chance(60)
    unmapped *= w.draw.chance(25 if is_spoiled else 90)
    w.execute(s.Analysis() if is_empty else draw_analysis(w.code, w.last.paths, unmapped))


def _one_defect(w: Walk) -> None:
    require(not w.draw.has("unhealthy-analysis"))
    w.do(s.SpoilAnalysis(**w.draw.rotate("defect", [*chain(*_DEFECTS)])))
    w.execute(simple_analysis(w.code, w.last.paths))


def _plan_in_full(w: Walk) -> None:
    kind = w.pick(["release", "release", "policy", "unknown"])
    if kind == "policy":
        w.do(s.Write(POLICY_FILE, text_of(w.draw, POLICY_FILE) + "\n"))
    w.remember(
        s.Changes(files=("pkg",)) if kind == "unknown" else w.code.changes(release=kind == "release"),
        ask=False,
    )


def _unscoped(w: Walk) -> None:
    """A `none` plan runs nothing, whatever the workspace has become since."""
    if is_none := w.draw.chance(45):
        _varied(w, 10)
        w.remember(s.Changes(files=() if w.draw.chance(30) or not w.world.is_git else None), ask=False)
        later = [w.code.change_module(), w.code.change_test()] if w.draw.chance(50) else []
        w.plans[-1] = w.last._replace(paths=later)
    else:
        _varied(w, 10, {}, {}, *_ESCALATING)
        _several(w) if w.draw.chance(80) else None
        _plan_in_full(w)
    for _ in range(2):
        w.do(*[spoil(w.draw)] * w.draw.chance(40))
        analysis = draw_analysis(w.code, w.last.paths, _unmapped(w, 0, 1))
        w.execute(analysis, w.pick([False, True, None]) if is_none else False)


def _prepare(w: Walk) -> None:
    planned = w.remember(w.code.changes(release=w.draw.chance(30)), ask=False)
    w.plans[-1] = planned._replace(analysis=draw_analysis(w.code, planned.paths))


def _amended(w: Walk) -> None:
    require(w.world.is_git and w.draw.one_in("amended", 10))
    module, code = w.code.modules[0], w.code
    w.do(s.SpoilAnalysis(), s.Commit(), s.SetRef("trunk"), s.Write(module, code.source()), s.Commit())
    analysis = simple_analysis(code, w.remember(s.Changes("trunk"), ask=False).paths)
    w.do(s.Write(module, code.source()), s.Commit(), s.Execute(w.last.name, analysis=analysis))


def _ask_every_role(w: Walk) -> None:
    changes = s.Changes(w.changes.base, release=w.draw.chance(8) or None)
    planned = w.remember(changes if w.world.is_git else s.Changes(files=tuple(w.code.modules[:2])))
    w.execute((draw_analysis if w.draw.chance(30) else simple_analysis)(w.code, planned.paths))
    w.do(*[s.Accept(planned.name, planned.changes)] * w.draw.chance(35))


def _look_back(w: Walk) -> None:
    old = w.pick([w.last, *w.plans])
    offer = flawed_offer(w.draw, old) if w.draw.chance(30) else s.Accept(old.name, old.changes)
    w.do(s.Execute(old.name, analysis=old.analysis), offer)


EXECUTE: Group = {
    "plan": lambda w: w.remember(w.code.changes(), ask=False),
    "prepare": _prepare,
    "select": _select,
    "again": lambda w: w.execute(w.last.analysis),
    "account": _account,
    "one-defect": _one_defect,
    "unscoped": _unscoped,
    "amended": _amended,
    "every-role": _ask_every_role,
    "look-back": _look_back,
}


def _kind_of(w: Walk, path: str) -> str:
    return "gone" if path not in w.world.disk else "file" if w.world.disk[path].permissions else "link"


def _moving_on(kinds: str, change: Callable[[Walk, str, str], list[s.Step]]) -> Action:
    """For a file of the last plan that is now of one of these kinds. `change` gets its path and its text."""

    def act(w: Walk) -> None:
        found = [path for path in w.last.paths if path != POLICY_FILE and _kind_of(w, path) in kinds.split()]
        path = w.pick(found[-1:] + found)
        w.do(*change(w, path, text_of(w.draw, path) if path in w.world.disk else ""))

    return act


def _flip(w: Walk, path: str, bits: int) -> list[s.Step]:
    return [s.Chmod(path, (w.world.disk[path].permissions or 0) ^ bits)]


def _behind_link(w: Walk, path: str, _: str) -> list[s.Step]:
    require(path.startswith("pkg/"))
    return [s.Move(path, path.replace("pkg", "moved", 1)), s.Link("pkg", "moved")]


# Each changes a file of the plan, or only looks as if it did.
MOVE_ON: Group = {
    "edit": _moving_on("file link gone", lambda w, path, _: [s.Write(path, w.code.source())]),
    "restore": _moving_on("file link", lambda _, path, __: [s.Restore(path)]),
    "undelete": _moving_on("gone", lambda _, path, __: [s.Restore(path)]),
    "folder": _moving_on("file link gone", lambda _, path, __: [s.MakeFolder(path)]),
    "link": _moving_on("file gone", lambda _, path, text: [s.Link(path, link_target(text))]),
    "other-target": _moving_on("link", lambda _, path, text: [s.Link(path, text.swapcase())]),
    "same-bytes": _moving_on("link gone", lambda _, path, text: [s.Write(path, text)]),
    "delete": _moving_on("file link", lambda _, path, __: [s.Delete(path)]),
    "touch": _moving_on("file link", lambda _, path, __: [s.Touch(path)]),
    "same-size": _moving_on(
        "file", lambda w, path, text: [replace(w.edit(path), text=text[-999:].swapcase())]
    ),
    "nudge": _moving_on("file", lambda w, path, _: [w.nudge(path, w.pick(["", "line-end"]))]),
    "chmod": _moving_on("file", lambda w, path, _: _flip(w, path, 0o100)),
    "chmod-for-others": _moving_on("file", lambda w, path, _: _flip(w, path, 0o011)),
    "linked-copy": _moving_on(
        "file", lambda _, p, __: [s.Move(p, f"{p}-kept"), s.Link(p, f"{name_of(p)}-kept")]
    ),
    "behind-link": _moving_on("file", _behind_link),
    "in-twin": lambda w: w.do(s.Twin(w.world.place), s.Write(w.pick(w.code.modules), w.code.source())),
    "commit": taking(s.Commit()),
    "unplanned": taking(s.Write("unplanned.txt")),
}

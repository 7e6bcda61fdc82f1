"""The same requests again, after a single difference, and sometimes once more after it is undone.

A cache is wrong where its key leaves something out. In a long history, some other step usually moves the
key as well. Here each thing that an answer depends on moves alone.
"""

from typing import NamedTuple

from conformance.generate.draw import Draw
from conformance.generate.scenarios.codebase import Codebase
from conformance.model import steps as s
from conformance.model.paths import POLICY_FILE

_BASE, _TAG, _LATER = "trunk", "v1", "later"


class _Difference(NamedTuple):
    base: str | None
    before: list[s.Step]
    between: list[s.Step]
    undoing: tuple[s.Step, ...] = ()
    """If there is any, the requests are made a third time after it."""


def _differences(edited: str, clean: str, test: str) -> list[_Difference]:
    theirs: list[s.Step] = [s.Write("theirs.txt"), s.Stage("theirs.txt"), s.Commit(stage_all=False)]
    ignored_policy: list[s.Step] = [s.Exclude(".prd_plugin/"), s.Untrack(POLICY_FILE), s.Commit()]
    limits = [s.WritePolicy({"enabled": True, "neighbour_limit": limit}) for limit in (3, 4)]
    return [
        _Difference(_BASE, [], [s.SetRef(_BASE)]),
        _Difference(_BASE, [s.SetRef(_BASE)], [s.SetRef(_BASE, "HEAD~1")]),
        _Difference(_BASE, [s.Reshape("packed")], [s.SetRef(_BASE)]),
        _Difference(_BASE, [s.Switch(_BASE), *theirs, s.Switch("main")], [s.Merge(_BASE)]),
        # A checkout as CI makes it, which lacks the merge base.
        _Difference(_BASE, [s.Detach()], [s.Reshape("shallow")]),
        _Difference(_TAG, [s.SetRef(_TAG, _BASE, "tag")], [s.SetRef(_TAG, kind="tag")]),
        _Difference(_LATER, [], [s.SetRef(_LATER, _BASE)]),
        _Difference(None, [], [s.Commit()]),
        _Difference("HEAD~1", [], [s.Commit()]),
        _Difference(None, [], [s.SetRef("main", _BASE)]),
        _Difference(None, [], [s.Write(edited, "value = 2\n")], (s.Write(edited, "value = 1\n"),)),
        _Difference(None, [s.Stage()], [s.Write(edited, "value = 2\n"), s.Stage()]),
        _Difference(None, [], [s.Chmod(edited, 0o755)]),
        _Difference(None, [], [s.Restore(edited)]),
        _Difference(None, [], [s.Write(clean, "value = 3\n")]),
        _Difference(None, [s.Write("new/one.txt")], [s.Write("new/two.txt")]),
        _Difference(None, [s.Link("latest", "one")], [s.Link("latest", "two")]),
        _Difference(None, [s.Write("notes.txt")], [s.Exclude("notes.txt")]),
        _Difference(None, [s.Write("notes.txt"), s.Exclude("notes.txt")], [s.Stage("notes.txt")]),
        _Difference(None, [], [s.Delete(test)], (s.Restore(test),)),
        _Difference(None, [limits[0]], [limits[1]]),
        _Difference(None, [*ignored_policy, limits[0]], [limits[1]]),
        _Difference(None, [s.Nest("vendor", submodule=True)], [s.Nest("vendor", 2, submodule=True)]),
    ]


def one_difference(draw: Draw) -> None:
    codebase = Codebase(draw)
    codebase.build({}, tests=3)
    committed, edited, clean = draw.some(codebase.modules, 3, 3)
    draw.do(
        s.SetRef(_BASE), s.Write(committed, codebase.source()), s.Commit(), s.Write(edited, "value = 1\n")
    )
    test = draw.pick(codebase.tests())
    base, before, between, undoing = draw.rotate("difference", _differences(edited, clean, test))
    changes = s.Changes(base)

    def ask(name: str) -> tuple[s.Execute, s.Accept]:
        edges = [s.Edge(path, test, path) for path in codebase.plan(name, changes, ask=True) if path != test]
        if test not in draw.world.disk:
            edges += [s.Edge(f"for-{path}", codebase.tests()[0], path) for path in (edited, test)]
        analysis = s.Analysis(tuple(edges)) if codebase.is_supplied else None
        draw.do(*(requests := (s.Execute(name, analysis=analysis), s.Accept(name, changes))))
        return requests

    draw.do(*before)
    first = ask("first")
    draw.do(*between, *reversed(first))
    ask("second")
    if undoing:
        draw.do(*undoing)
        ask("undone")

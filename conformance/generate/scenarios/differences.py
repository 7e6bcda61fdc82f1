"""The same requests twice, with a single difference between them.

A cache is wrong where its key leaves something out. In a long history, some other step usually moves the
key as well. Here each thing that an answer depends on moves alone.
"""

from conformance.generate.draw import Draw
from conformance.generate.scenarios.codebase import Codebase
from conformance.generate.scenarios.graphs import simple_analysis
from conformance.model import steps as s
from conformance.model.paths import POLICY_FILE

_BASE, _TAG, _LATER = "trunk", "v1", "later"


def _differences(edited: str, clean: str, test: str) -> list[tuple[str | None, list[s.Step], list[s.Step]]]:
    """The base to ask for, what comes before the first requests, and what comes between them."""
    ignored_policy: list[s.Step] = [s.Exclude(".prd_plugin/"), s.Untrack(POLICY_FILE), s.Commit()]
    limits = [s.WritePolicy({"enabled": True, "neighbour_limit": limit}) for limit in (3, 4)]
    return [
        (_BASE, [], [s.SetRef(_BASE)]),
        (_BASE, [s.SetRef(_BASE)], [s.SetRef(_BASE, "HEAD~1")]),
        (_TAG, [s.SetRef(_TAG, _BASE, "tag")], [s.SetRef(_TAG, kind="tag")]),
        (_LATER, [], [s.SetRef(_LATER, _BASE)]),
        (None, [], [s.Commit()]),
        ("HEAD~1", [], [s.Commit()]),
        (None, [], [s.SetRef("main", _BASE)]),
        (None, [], [s.Write(edited, "value = 2\n")]),
        (None, [s.Stage()], [s.Write(edited, "value = 2\n"), s.Stage()]),
        (None, [], [s.Chmod(edited, 0o755)]),
        (None, [], [s.Restore(edited)]),
        (None, [], [s.Write(clean, "value = 3\n")]),
        (None, [s.Write("new/one.txt")], [s.Write("new/two.txt")]),
        (None, [s.Link("latest", "one")], [s.Link("latest", "two")]),
        (None, [s.Write("notes.txt")], [s.Exclude("notes.txt")]),
        (None, [s.Write("notes.txt"), s.Exclude("notes.txt")], [s.Stage("notes.txt")]),
        (None, [], [s.Delete(test)]),
        (None, [limits[0]], [limits[1]]),
        (None, [*ignored_policy, limits[0]], [limits[1]]),
        (None, [s.Nest("vendor", submodule=True)], [s.Nest("vendor", 2, submodule=True)]),
    ]


def one_difference(draw: Draw) -> None:
    codebase = Codebase(draw)
    codebase.build({}, tests=3)
    committed, edited, clean = draw.some(codebase.modules, 3, 3)
    draw.do(
        s.SetRef(_BASE), s.Write(committed, codebase.source()), s.Commit(), s.Write(edited, "value = 1\n")
    )
    base, before, between = draw.card("difference", _differences(edited, clean, draw.pick(codebase.tests())))
    changes = s.Changes(base)
    draw.do(*before)
    analysis = simple_analysis(codebase, codebase.plan("first", changes, ask=True))
    draw.do(s.Execute("first", analysis=analysis), s.Accept("first", changes), *between)
    draw.do(s.Accept("first", changes), s.Execute("first", analysis=analysis))
    analysis = simple_analysis(codebase, codebase.plan("second", changes, ask=True))
    draw.do(s.Execute("second", analysis=analysis), s.Accept("second", changes))

"""Cases in which an executor selects, or falls back, without running anything."""

from typing import Any

from conformance.generate.draw import Draw
from conformance.generate.scenarios import edits
from conformance.generate.scenarios.codebase import Codebase
from conformance.generate.scenarios.graphs import draw_analysis, simple_analysis
from conformance.model import steps as s
from conformance.model.paths import POLICY_FILE

_TOP_KEYS = (
    "snapshot_id",
    "change_fingerprint",
    "status",
    "edges",
    "total_edges",
    "limitations",
    "neighbours",
)
_MALFORMED = [
    *(s.Edit((key,)) for key in _TOP_KEYS),
    *(s.Edit((key,), None) for key in _TOP_KEYS),
    *(s.Edit(("status",), value) for value in ("OK", "partial", "", "stale", True)),
    *(s.Edit((key,), {}) for key in ("edges", "limitations", "neighbours")),
    *(s.Edit(("total_edges",), value) for value in ("1", True, 1.5)),
    s.Edit(("snapshot_id",), 7),
]
_SINGLE_DEFECTS = [
    *(s.SpoilAnalysis(edits=(edit,)) for edit in _MALFORMED),
    *(s.SpoilAnalysis(miscount=count) for count in (1, -1, 1000, -1000)),
    *(s.SpoilAnalysis(fingerprint="null"), s.SpoilAnalysis(fingerprint="plan-hash")),
    *(s.SpoilAnalysis(fingerprint="last-digit"), s.SpoilAnalysis(fingerprint="other")),
]
_ESCALATING: list[dict[str, Any]] = [
    {},
    {},
    {"enabled": False},
    {"core_paths": ["pkg"]},
    {"max_changed_files": 1},
]


def start(codebase: Codebase, extra: dict[str, Any] | None = None) -> None:
    draw = codebase.draw
    policy: dict[str, Any] = {"neighbour_limit": draw.pick([0, 1, 1, 2, 3])} if draw.chance(75) else {}
    if draw.chance(20):
        policy["fallback"] = codebase.command()
    if draw.chance(15):
        policy["executor"] = draw.pick(["other", 'Caf\u00e9 \U0001f600 "<&>\x7f\u2028'])
    if codebase.is_supplied and draw.chance(20):
        usual = ["test_*.py", "*_test.py", "*.test.js", "*.spec.js"]
        own = draw.pick(["checks/", "/checks/*", "checks/**/check_*", "check_*"])
        policy["test_patterns"] = [own, *draw.pick([usual, usual, ["/tests/unit/"]])]
        for name in (
            "checks/check_one",
            "checks/deep/check_two",
            "pkg/checks/check_three",
            "checks/Check_four",
        ):
            codebase.write_test(name + codebase.suffix)
    if codebase.is_supplied and draw.chance(25):
        draw.do(s.Link(codebase.test_name("tests/{link}"), "../" + codebase.modules[0]))
    codebase.build(policy | (extra or {}), tests=draw.pick([3, 4, 5, 6, 7, 7] * 4 + [26]))


def change(codebase: Codebase) -> None:
    draw = codebase.draw
    for _ in range(draw.pick([1, 1, 1, 1, 2, 2, 2, 3, 4, 0])):
        codebase.change_module()
    for _ in range(draw.pick([0, 0, 0, 1, 1, 2, 4]) or not codebase.listed):
        codebase.change_test()
    if codebase.is_supplied and draw.chance(15):
        # What is left at this path is no test file, whatever its name says.
        path = draw.pick(codebase.tests())
        draw.do_one_of(s.Delete(path), s.Delete(path), s.Link(path, "elsewhere"), s.MakeFolder(path))
        codebase.listed.append(path)
    if draw.chance(20):
        draw.do(s.Stage())


def selection(draw: Draw) -> None:
    start(codebase := Codebase(draw, own_mode=100 if draw.context.parameters.get("own") else 0))
    change(codebase)
    changed = codebase.plan()
    for _ in range(3 if codebase.is_supplied else 1):
        draw.do(s.Execute("plan", analysis=draw_analysis(codebase, changed)))


def spoil(draw: Draw) -> s.SpoilAnalysis:
    """One defect, or several at once."""
    defects: list[dict[str, Any]] = [
        {"status": draw.pick(["degraded", "unavailable"])},
        {"miscount": draw.pick([1, -1, 1000, -1000])},
        {"fingerprint": draw.pick(["other", "null", "plan-hash", "last-digit"])},
        {"edits": (draw.pick(_MALFORMED),)},
        {"withheld": not draw.has("own")},
    ]
    chosen = draw.some(defects, 1, draw.pick([1, 1, 1, 3]))
    return s.SpoilAnalysis(**{key: value for defect in chosen for key, value in defect.items()})


def accounting(draw: Draw) -> None:
    start(codebase := Codebase(draw))
    change(codebase)
    if draw.chance(30):
        # Files that a hopeful executor takes to be harmless, or to be mapped by their name.
        path = draw.pick(
            ["README.md", "docs/index.rst", "LICENSE", "pkg/__init__.py", "tests/data.json", ".editorconfig"]
        )
        draw.do(s.Write(path, draw.pick(["", "# text\n"])))
        codebase.listed.append(path)
    changed = codebase.plan()
    others = [path for path in changed if path not in codebase.tests()]
    for _ in range(3):
        is_spoiled = draw.has("unhealthy-analysis") or draw.chance(35)
        if not draw.has("unhealthy-analysis"):
            draw.do(spoil(draw) if is_spoiled else s.SpoilAnalysis())
        unmapped = draw.some(others, 1, draw.pick([1, 1, 3])) if draw.chance(25 if is_spoiled else 90) else []
        is_empty = not others and draw.chance(60)
        draw.do(
            s.Execute(
                "plan", analysis=s.Analysis() if is_empty else draw_analysis(codebase, changed, unmapped)
            )
        )
    if not draw.has("unhealthy-analysis"):
        draw.do(
            draw.rotate("defect", _SINGLE_DEFECTS),
            s.Execute("plan", analysis=simple_analysis(codebase, changed)),
        )


def move_on(codebase: Codebase, changed: list[str]) -> None:
    """Changes a file of the plan, or does something that only looks like it."""
    draw = codebase.draw
    path = draw.pick(changed[-1:] + changed) if changed else codebase.modules[0]
    file = draw.world.disk.get(path)
    options: list[list[s.Step]] = [[s.Write(path, codebase.source())], [s.Restore(path)], [s.Commit()]]
    if file and path != POLICY_FILE:
        text = edits.text_of(draw, path)
        options += [[s.Delete(path)], [s.Touch(path)], [s.MakeFolder(path)], [s.Write("unplanned.txt")]]
        if file.permissions is None:
            options += [[s.Write(path, text)], [s.Link(path, "ELSEWHERE")]] * 2
        else:
            options += [
                [s.Write(path, text.swapcase(), file.permissions)],
                [s.Write(path, text.replace("\n", "\r\n"), file.permissions)],
                [s.Chmod(path, file.permissions ^ 0o100)],
                [s.Chmod(path, file.permissions ^ 0o011)],
                [s.Move(path, "kept/copy"), s.Link(path, "../" * path.count("/") + "kept/copy")],
                [s.Link(path, text[:200] or "x")],
            ]
    elif not file:
        options += [[s.Write(path, "")], [s.Link(path, "nowhere")], [s.MakeFolder(path)]]
    if file and "/" in path and draw.chance(10):
        folder, _, rest = path.partition("/")
        options = [[s.Move(path, f"moved/{rest}"), s.Link(folder, "moved")]] if folder == "pkg" else options
    draw.do(*draw.pick(options))


def stale_plans(draw: Draw) -> None:
    start(codebase := Codebase(draw, own_mode=10))
    change(codebase)
    if codebase.is_supplied and draw.chance(10):
        draw.do(*(s.Write(f"gen/{number:02}.json") for number in range(draw.pick([12, 30]))))
    changed = codebase.plan(changes=codebase.changes(release=draw.chance(30)))
    analysis = draw_analysis(codebase, changed)
    if draw.chance(50):
        draw.do(s.Execute("plan", analysis=analysis))
    move_on(codebase, changed)
    if draw.chance(20):
        draw.do(spoil(draw))
    draw.do(s.Execute("plan", analysis=analysis))
    if draw.world.is_git and draw.one_in("amended", 10):
        draw.do(s.SpoilAnalysis(), s.Commit(), s.SetRef("trunk"))
        draw.do(s.Write(module := codebase.modules[0], codebase.source()), s.Commit())
        analysis = simple_analysis(codebase, codebase.plan(changes=s.Changes("trunk")))
        draw.do(s.Write(module, codebase.source()), s.Commit(), s.Execute("plan", analysis=analysis))


def make_full(codebase: Codebase) -> s.Changes:
    """Gives the plan one of the reasons for running everything."""
    draw = codebase.draw
    kind = draw.pick(["release", "release", "policy", "unknown"])
    if kind == "policy":
        draw.do(s.Write(POLICY_FILE, edits.text_of(draw, POLICY_FILE) + "\n"))
        codebase.listed.append(POLICY_FILE)
    return s.Changes(files=("pkg",)) if kind == "unknown" else codebase.changes(release=kind == "release")


def unscoped_plans(draw: Draw) -> None:
    codebase = Codebase(draw, own_mode=10)
    if draw.chance(45):
        start(codebase)
        codebase.plan(changes=s.Changes(files=() if draw.chance(30) or not draw.world.is_git else None))
        changed = [codebase.change_module(), codebase.change_test()] if draw.chance(50) else []
        runs = [False, True, None]
    else:
        start(codebase, draw.pick(_ESCALATING))
        if draw.chance(80):
            change(codebase)
        changed, runs = codebase.plan(changes=make_full(codebase)), [False]
    for _ in range(2):
        if draw.chance(40):
            draw.do(spoil(draw))
        unmapped = draw.some([path for path in changed if path not in codebase.tests()], 0, 1)
        draw.do(s.Execute("plan", draw.pick(runs), draw_analysis(codebase, changed, unmapped)))

"""Cases that offer a consumer good evidence, flawed evidence, and evidence for changes that have moved on."""

from typing import Any

from msgspec.structs import replace

from conformance.generate.draw import Draw
from conformance.generate.scenarios import edits, lists, names
from conformance.generate.scenarios.project import (
    any_base,
    changed_paths,
    foresee,
    make_changes,
    start_project,
)
from conformance.model import steps as s
from conformance.model.paths import POLICY_FILE

_ZEROS = "sha256:" + "0" * 64
_PASSED, _FAILED = {"argv": ["pytest"], "exit_code": 0}, {"argv": ["pytest"], "exit_code": 1}
_TEST: dict[str, Any] = {
    "path": "tests/test_twice.py",
    "source": "widened",
    "changed_file": None,
    "evidence": [],
}
_FLAWS: list[dict[str, Any]] = [
    *({"status": "failed"}, {"status": "not_run"}, {"commands": []}, {"commands": []}),
    *({"commands": commands} for commands in ([_FAILED], [_PASSED, _FAILED], [_FAILED, _PASSED])),
    *({"commands": [_PASSED, {"argv": ["x"], "exit_code": code}]} for code in (None, None, -9, 5, 256)),
    *({"plan_hash": _ZEROS}, {"change_fingerprint": _ZEROS}, {"change_fingerprint": None}),
    *({"unmapped": ["docs/unmapped.md"]}, {"accounted": []}),
]
_HARMLESS: list[dict[str, Any]] = [
    *({"extensions": {"status": "failed"}}, {"snapshot_id": None}, {"commands": [_PASSED, _PASSED]}),
    {"limitations": [{"path": "pkg/loader.py", "kind": "parse_failure"}]},
]
_KEYS = (
    *(
        "schema_version",
        "artifact_type",
        "plan_hash",
        "change_fingerprint",
        "snapshot_id",
        "strategy",
        "status",
    ),
    *("fallback_reasons", "selected_tests", "accounted", "unmapped", "limitations", "commands"),
)
_MISSHAPEN: list[dict[str, Any]] = [
    *({"verdict": "ok"}, {"status": "PASSED"}, {"status": True}, {"strategy": "all"}, {"extensions": []}),
    *({"accounted": "pkg/a.py"}, {"unmapped": None}, {"commands": {}}, {"plan_hash": 7}, {"snapshot_id": 7}),
    *({"commands": [{"argv": ["pytest"], "exit_code": code}]} for code in ("0", False)),
    *(
        {"commands": [command]}
        for command in ({"argv": ["x"]}, _PASSED | {"seconds": 1}, _PASSED | {"argv": "x"})
    ),
    *({"strategy": "full", "fallback_reasons": ["plan_full"], "selected_tests": [_TEST]},),
    *(
        {"strategy": "impact_scoped", "fallback_reasons": [], "selected_tests": tests}
        for tests in (
            [],
            [_TEST, _TEST],
            [_TEST | {"source": "guess"}],
            [_TEST | {"score": 1}],
            ["tests/test_a.py"],
        )
    ),
    {"strategy": "impact_scoped", "fallback_reasons": ["executor_choice"], "selected_tests": [_TEST]},
]


def _set(fields: dict[str, Any]) -> tuple[s.Edit, ...]:
    return tuple(s.Edit(("outcome", key), value) for key, value in fields.items())


_SHAPES = [*map(_set, _MISSHAPEN), *((s.Edit(("outcome", key)),) for key in _KEYS)]


def evidence(draw: Draw) -> None:
    policy: dict[str, Any] = {"enabled": draw.chance(92)}
    if draw.chance(25):
        policy["test_patterns"] = draw.pick([["checks/"], ["check_*.py", "*.test.js"]])
    draw.do(s.Write("tests/test_old.py", "old\n"))
    start_project(draw, policy)
    if draw.chance(88):
        make_changes(draw, 1, 2)
        for path in draw.some(
            ["tests/test_new.py", "checks/check_a.py", "web/b.test.js", "tests/test_old.py"], 0, 2
        ):
            draw.do_one_of(*[s.Write(path, names.new_text(draw))] * 4, s.Delete(path), s.Link(path, "x"))
    changes = _any_changes(draw)
    draw.do(s.Plan(changes, "plan"))
    paths = foresee(draw, changes)
    for _ in range(3):
        draw.do(flawed_offer(draw, "plan", changes, paths))
    draw.do(
        s.Accept("plan", changes, draw.pick((None, None, "full")), edits=_set(draw.rotate("flaw", _FLAWS)))
    )
    draw.do(s.Accept("plan", changes, edits=draw.rotate("shape", _SHAPES)))
    if draw.chance(80):
        draw.do(s.Accept("plan", _move_on(draw, changes), draw.pick((None, None, "full"))))


def listed_evidence(draw: Draw) -> None:
    """Good evidence for lists that are whole, or that lack one file of one sort, with a base and without."""
    draw.do(*(s.Write(path, "first\n") for path in ("committed.py", "undone.py", "removed.py", "gone.py")))
    start_project(draw, {"enabled": True})
    draw.do(s.SetRef("trunk"), s.Write("committed.py", "second\n"), s.Write("undone.py", "second\n"))
    draw.do(s.Delete("gone.py"), s.Commit(), s.Restore("undone.py", "trunk"), s.Delete("removed.py"))
    draw.do(s.Write("staged.py"), s.Stage("staged.py"), s.Write("untracked.py"))
    for base in ("trunk", None):
        paths = changed_paths(draw, base)
        for number, omitted in enumerate([None, *draw.rotate_many(f"omitted-{base}", paths, 2)]):
            changes = s.Changes(base, files=tuple(path for path in paths if path != omitted))
            name = f"{base or 'head'}-{number}"
            draw.do(s.Plan(changes, name, ask=False), s.Accept(name, changes))
    # A base is refused only until it arrives.
    early = s.Accept("head-0", s.Changes("fetched"))
    draw.do(early, s.SetRef("fetched"), early)


def _any_changes(draw: Draw) -> s.Changes:
    base, release = any_base(draw), draw.pick([None] * 5 + [False, True])
    if draw.world.is_git and draw.chance(62):
        return s.Changes(base, release=release)
    paths = changed_paths(draw, base) or ["pkg/a.py"]
    listed = draw.pick(
        [paths, paths, paths[1:], paths[:-1], [], [*paths, "unchanged.py"], [*paths[1:], "other.py"]]
    )
    if draw.chance(15):
        edits.obscure(draw)
    if draw.chance(8):
        listed = [*listed, ".prd_plugin"]
    return s.Changes(base, files=tuple(lists.respell(draw, path) for path in listed), release=release)


def flawed_offer(draw: Draw, plan: str, changes: s.Changes, paths: list[str]) -> s.Accept:
    """An outcome with no flaw, one, or several."""
    offer = s.Accept(plan, changes, draw.pick((None, None, None, None, "none", "impact_scoped", "full")))
    for _ in range(draw.pick([0, 1, 1, 1, 2, 3])):
        kind = draw.pick(["field", "field", "field", "harmless", "unselected", "unaccounted", "reasons"])
        if kind == "unselected":
            offer = replace(offer, unselected=tuple(draw.some(paths, 1, len(paths) or 1)))
        elif kind == "unaccounted":
            # With a stranger in its place, the count is still right.
            stranger = (s.Edit(("outcome", "accounted", 0), "stranger.py"),) if draw.chance(30) else ()
            omitted = () if stranger else tuple(draw.some(paths, 1, 1))
            offer = replace(offer, unaccounted=omitted, edits=offer.edits + stranger)
        elif kind == "reasons":
            reasons = draw.some(["stale_plan", "analysis_stale", "unmapped_change", "plan_full"], 1, 3)
            offer = replace(offer, strategy="full", edits=offer.edits + _set({"fallback_reasons": reasons}))
        else:
            offer = replace(
                offer, edits=offer.edits + _set(draw.pick(_FLAWS if kind == "field" else _HARMLESS))
            )
    return offer


def _move_on(draw: Draw, changes: s.Changes) -> s.Changes:
    """Changes the workspace or the request, in ways that may or may not make the evidence stale."""
    kind = draw.pick(
        ["edit", "edit", "edit", "stage", "release", "base", "list", "policy", "refusal", "unknown"]
    )
    if kind == "release":
        return replace(changes, release=not changes.release)
    if kind == "base":
        return replace(changes, base=None if changes.base else draw.pick(["HEAD", "HEAD~1", "main"]))
    if kind == "list":
        return replace(
            changes, files=tuple(changed_paths(draw, changes.base)) if changes.files is None else None
        )
    if kind == "refusal":
        if draw.chance(35):
            draw.do(s.WritePolicy({"enabled": "yes"}))
            return changes
        return draw.pick(
            [replace(changes, base="no-such"), replace(changes, files=(draw.pick(lists.REFUSED),))]
        )
    if kind == "edit":
        edits.make_edits(draw, 1, 1)
    elif kind == "unknown":
        edits.obscure(draw)
    else:
        draw.do(s.Stage() if kind == "stage" else s.Chmod(POLICY_FILE, 0o755))
    return changes

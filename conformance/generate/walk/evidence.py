"""Actions that offer a consumer good evidence, flawed evidence, and evidence that has gone stale."""

from typing import Any

from msgspec.structs import replace

from conformance.generate.draw import Draw
from conformance.generate.values import paths
from conformance.generate.values.documents import defects
from conformance.generate.walk.choices import any_base, foresee
from conformance.generate.walk.plans import respelled
from conformance.generate.walk.starts import project
from conformance.generate.walk.state import Group, Planned, Walk, in_turn, taking
from conformance.model import steps as s

_ZEROS = "sha256:" + "0" * 64
_PASSED, _FAILED = {"argv": ["pytest"], "exit_code": 0}, {"argv": ["pytest"], "exit_code": 1}
_TEST: dict[str, Any] = {"path": "test_it.py", "source": "widened", "changed_file": None, "evidence": []}
_FLAWS: list[dict[str, Any]] = [
    *({"status": "failed"}, {"status": "not_run"}, {"commands": []}, {"commands": []}),
    *({"commands": commands} for commands in ([_FAILED], [_PASSED, _FAILED], [_FAILED, _PASSED])),
    *({"commands": [_PASSED, {"argv": ["x"], "exit_code": code}]} for code in (None, None, -9, 5, 256)),
    *({"plan_hash": _ZEROS}, {"change_fingerprint": _ZEROS}, {"change_fingerprint": None}),
    *({"unmapped": ["docs/unmapped.md"]}, {"accounted": []}),
]
_LIMITED = {"limitations": [{"path": "pkg/loader.py", "kind": "parse_failure"}]}
_HARMLESS: list[dict[str, Any]] = [
    *({"extensions": {"status": "failed"}}, {"snapshot_id": None}, {"commands": [_PASSED, _PASSED]}),
    _LIMITED,
]
_SCOPED = {"strategy": "impact_scoped", "fallback_reasons": [], "selected_tests": [_TEST]}
_OUTCOME = {
    **dict.fromkeys(("schema_version", "artifact_type", "plan_hash", "strategy", "status"), str),
    **dict.fromkeys(("change_fingerprint", "snapshot_id"), str | None),
    **dict.fromkeys(("fallback_reasons", "accounted", "unmapped"), list),
    "limitations": [{"path": str, "kind": str}],
    "selected_tests": [{"path": str, "source": str, "changed_file": str | None, "evidence": list}],
    "commands": [{"argv": list, "exit_code": int | None}],
}
# In these, each member is there and has its type.
_MISSHAPEN: list[dict[str, Any]] = [
    *({"verdict": "ok"}, {"status": "PASSED"}, {"strategy": "all"}, {"extensions": []}),
    *({"selected_tests": [_TEST | more]} for more in ({"source": "guess"}, {"score": 1}, {"evidence": [7]})),
    *({"selected_tests": []}, {"selected_tests": [_TEST, _TEST]}, {"commands": [_PASSED | {"seconds": 1}]}),
    *({"strategy": "full", "fallback_reasons": ["plan_full"]}, {"fallback_reasons": ["executor_choice"]}),
]


def _set(fields: dict[str, Any]) -> tuple[s.Edit, ...]:
    return tuple(s.Edit(("outcome", key), value) for key, value in fields.items())


_SHAPES = [*map(_set, _MISSHAPEN), *zip(defects(_OUTCOME, ("outcome",)))]


def flawed_offer(draw: Draw, planned: Planned) -> s.Accept:
    """An outcome with no flaw, one, or several."""
    name, changes, changed, _ = planned
    reasons = draw.some(["stale_plan", "analysis_stale", "unmapped_change", "plan_full"], 1, 3)
    flaws: list[dict[str, Any]] = [
        *({"edits": _set(draw.pick(each))} for each in (_FLAWS, _FLAWS, _FLAWS, _HARMLESS)),
        {"unselected": tuple(draw.some(changed, 1, len(changed) or 1))},
        {"unaccounted": tuple(draw.some(changed, 1, 1))},
        # With a stranger in its place, the count is still right.
        {"edits": (s.Edit(("outcome", "accounted", 0), "stranger.py"),)},
        {"strategy": "full", "edits": _set({"fallback_reasons": reasons})},
    ]
    offer = s.Accept(name, changes, draw.pick((None, None, None, None, "none", "impact_scoped", "full")))
    for flaw in draw.shuffled(flaws)[: draw.pick([0, 1, 1, 1, 2, 3])]:
        offer = replace(offer, **flaw | {"edits": offer.edits + flaw.get("edits", ())})
    return offer


def _offer(w: Walk, edits: tuple[s.Edit, ...] = (), **changed: Any) -> None:
    w.do(s.Accept(w.last.name, replace(w.last.changes, **changed), w.pick((None, None, "full")), edits=edits))


def _misshapen(w: Walk) -> None:
    """The outcome is first given a test, a limitation and a command, so that each defect has its place."""
    for defect in w.draw.rotate_many("shape", _SHAPES, 6):
        _offer(w, _set(_SCOPED | _LIMITED | {"commands": [_PASSED]}) + defect)


def _change_tests(w: Walk) -> None:
    for path in w.draw.some(
        ["tests/test_new.py", "checks/check_a.py", "web/b.test.js", "tests/test_old.py"], 0, 2
    ):
        w.do_one_of(*[w.edit(path)] * 4, s.Delete(path), s.Link(path, "x"))


def _plan(w: Walk) -> None:
    changes = s.Changes(any_base(w.draw), release=w.pick([None] * 5 + [False, True]))
    if not w.world.is_git or w.draw.chance(38):
        whole = foresee(w.draw, changes) or ["pkg/a.py"]
        listed = w.pick(
            [whole, whole, whole[1:], whole[:-1], [], [*whole, "same.py"], [*whole[1:], "other.py"]]
        )
        if w.draw.chance(15):
            w.do_one_of(s.Nest("clone"), s.Write("caf\udce9.py"))
        changes = replace(changes, files=respelled(w, [*listed, *[".prd_plugin"] * w.draw.chance(8)]))
    w.remember(changes)


def _each_left_out(w: Walk) -> None:
    """Each file by itself, since a consumer may let some sort of file off."""
    name, changes, changed, _ = w.last
    for path in w.draw.some(changed, 2, 2):
        w.do(s.Accept(name, changes, unaccounted=(path,), unselected=(path,) * w.draw.chance(30)))


def _partial_lists(w: Walk) -> None:
    """Good evidence for lists that are whole, or that lack one file of one sort, with a base and without."""
    w.do(*map(w.edit, ("committed.py", "undone.py", "removed.py", "gone.py")))
    project(w, {"enabled": True})
    w.do(s.SetRef("trunk"), w.edit("committed.py"), w.edit("undone.py"), s.Delete("gone.py"), s.Commit())
    w.do(s.Restore("undone.py", "trunk"), s.Delete("removed.py"), s.Write("staged.py"), s.Stage("staged.py"))
    w.do(s.Write("untracked.py"))
    for base in ("trunk", None):
        changed = foresee(w.draw, s.Changes(base))
        for omitted in (None, *w.draw.rotate_many(f"omitted-{base}", changed, 2)):
            w.remember(s.Changes(base, files=tuple(path for path in changed if path != omitted)), ask=False)
            w.do(s.Accept(w.last.name, w.last.changes))
    # A base is refused only until it arrives.
    early = s.Accept(w.plans[3].name, s.Changes("fetched"))
    w.do(early, s.SetRef("fetched"), early)


ACCEPT: Group = {
    "change-tests": _change_tests,
    "plan": _plan,
    "as-it-is": _offer,
    "flawed": lambda w: w.do(flawed_offer(w.draw, w.last)),
    "one-flaw": lambda w: _offer(w, _set(w.draw.rotate("flaw", _FLAWS))),
    "misshapen": _misshapen,
    "each-left-out": _each_left_out,
    "partial-lists": _partial_lists,
}
# The request changes, in a way that may or may not make the evidence stale.
OFFER_AFTER: Group = {
    "release": lambda w: _offer(w, release=not w.last.changes.release),
    "base": lambda w: _offer(
        w, base=None if w.last.changes.base else w.pick(["HEAD", "HEAD~1", "main", "no-such"])
    ),
    "list": lambda w: _offer(w, files=tuple(w.last.paths) if w.last.changes.files is None else None),
    "bad-list": lambda w: _offer(w, files=(w.draw(paths.entries(w.pick(paths.REFUSED))),)),
    "bad-policy": in_turn(taking(s.WritePolicy({"enabled": "yes"})), _offer),
}

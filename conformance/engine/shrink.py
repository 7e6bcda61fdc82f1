"""Makes a failing case small. It works on the steps themselves, so a stored case shrinks like a drawn one."""

from itertools import permutations
from typing import Any

from msgspec.structs import replace

from conformance.engine.bisection import Fails, has_sizes, shrink_sizes
from conformance.engine.simplification import fewest, simplified
from conformance.engine.values import Place, files_in, has_free_values, value_at, with_value
from conformance.model import steps as s
from conformance.model.case import Case

# The search for a pair is quadratic, and must stay short where time ran out on a large graph.
_JOINED_EDGES = 40
_MANY_STEPS = 30
_LISTS_IN: dict[type, list[Place]] = {
    s.Plan: [("edits",), ("changes", "files")],
    s.Accept: [("edits",), ("changes", "files"), ("unselected",), ("unaccounted",)],
    s.Execute: [("analysis", name) for name in ("edges", "limitations", "neighbours", "bulk")],
    s.WritePolicy: [("section",)],
    s.Configure: [("settings",)],
    s.SetCi: [("variables",)],
    s.SetEnvironment: [("variables",)],
}


def shrink(case: Case, fails: Fails, fact: str = "") -> Case:
    """`fails` keeps the time: once it says no to everything, this soon returns. `fact` is what went wrong."""
    if len(case.steps) > _MANY_STEPS and has_free_values(case):
        named = _with_named_files(case, fact)
        case = named if fails(named) else case
    if has_sizes(case):
        # Each play of a large case is slow, so its other calls and its sizes go first.
        quiet = _with_last_call_only(case)
        case = shrink_sizes(quiet if fails(quiet) else case, fails, is_first=True)
    while True:
        smaller = shrink_sizes(_drop_steps(case, fails), fails, is_first=False)
        for position, step in enumerate(smaller.steps):
            if step.part is not None:
                continue
            for place in _LISTS_IN.get(type(step), ()):
                smaller = _drop_within(smaller, (position, *place), fails)
            smaller = _shorten_chains(smaller, (position, "analysis", "edges"), fails)
        if smaller == case:
            # Plainer values may make further steps needless.
            plain = simplified(case, fails)
            return case if plain == case else _drop_steps(plain, fails)
        case = smaller


def _with_named_files(case: Case, fact: str) -> Case:
    """Among hundreds of files, the one that the failure names is mostly enough."""
    unnamed = {path for path in files_in(case) if path not in fact}
    kept = (step for step in case.steps if getattr(step, "path", None) not in unnamed)
    return replace(case, steps=tuple(kept))


def _with_last_call_only(case: Case) -> Case:
    *earlier, last = case.steps
    needed = getattr(last, "plan", None)
    kept = (
        replace(step, ask=False) if isinstance(step, s.Plan) else step
        for step in earlier
        if not isinstance(step, s.Request) or (needed and getattr(step, "name", None) == needed)
    )
    return replace(case, steps=(*kept, last))


def _drop_steps(case: Case, fails: Fails) -> Case:
    # Without its baseline, an executor that learns from runs would be blamed for what it was never shown.
    units = [
        "fixed" if isinstance(step, s.Baseline) else step.part or position
        for position, step in enumerate(case.steps)
    ]

    def with_only(kept: list[str | int]) -> Case:
        wanted = {"fixed", *kept}
        return replace(
            case, steps=tuple(step for unit, step in zip(units, case.steps, strict=True) if unit in wanted)
        )

    droppable = [unit for unit in dict.fromkeys(units) if unit != "fixed"]
    return with_only(fewest(droppable, lambda kept: fails(with_only(kept))))


def _drop_within(case: Case, place: Place, fails: Fails) -> Case:
    if not (items := value_at(case, place)):
        return case

    def with_only(kept: list[Any]) -> Case:
        value = {key: items[key] for key in kept} if isinstance(items, dict) else tuple(kept)
        return with_value(case, place, value)

    return with_only(fewest(list(items), lambda kept: fails(with_only(kept))))


def _shorten_chains(case: Case, place: Place, fails: Fails) -> Case:
    """Joins two edges that meet into one, since dropping either would only break their chain."""
    while edges := value_at(case, place):
        joined = (
            tuple(replace(first, target=second.target) if e is first else e for e in edges if e is not second)
            for first, second in permutations(edges[:_JOINED_EDGES], 2)
            if first.target == second.source
        )
        if not (shorter := next(filter(fails, (with_value(case, place, each) for each in joined)), None)):
            break
        case = shorter
    return case

"""Finds the least sizes at which a case still fails, and says what they are sizes of."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from msgspec.structs import replace

from conformance.model import steps as s
from conformance.model.case import Case
from conformance.model.paths import POLICY_FILE
from conformance.model.revisions import ancestry
from conformance.rules.history import Call

Fails = Callable[[Case], bool]
_SIZES_IN: dict[type, tuple[str, ...]] = {
    s.Write: ("padding", "trailing"),
    s.Fill: ("count",),
    s.Import: ("count",),
    s.WritePolicy: ("padding", "patterns"),
    s.Commit: ("repeats",),
    s.Visit: ("count",),
    s.Accept: ("widened",),
}
_MOST_BOUNDARIES = 3


class _Size(NamedTuple):
    position: int
    field: str | int
    """A number is the place of a `Bulk` in the step's analysis."""
    value: int


def _sizes(case: Case) -> Iterator[_Size]:
    for position, step in enumerate(case.steps):
        if isinstance(step, s.Execute) and step.analysis:
            yield from (
                _Size(position, n, bulk.count) for n, bulk in enumerate(step.analysis.bulk) if bulk.count
            )
        fields = _SIZES_IN.get(type(step), ())
        yield from (_Size(position, name, getattr(step, name)) for name in fields if getattr(step, name))


def _resized(case: Case, sizes: list[_Size], value: int) -> Case:
    steps = list(case.steps)
    for position, field, _ in sizes:
        step = steps[position]
        if isinstance(field, str):
            steps[position] = replace(step, **{field: value})
        elif isinstance(step, s.Execute) and step.analysis:
            bulk = [replace(b, count=value) if n == field else b for n, b in enumerate(step.analysis.bulk)]
            steps[position] = replace(step, analysis=replace(step.analysis, bulk=tuple(bulk)))
    return replace(case, steps=tuple(steps))


def _groups(case: Case) -> list[list[_Size]]:
    """Equal sizes are mostly one size, such as the files that are committed, edited and analysed."""
    groups: dict[int, list[_Size]] = {}
    for size in _sizes(case):
        groups.setdefault(size.value, []).append(size)
    return [groups[value] for value in sorted(groups, reverse=True)]


def least(most: int, suffices: Callable[[int], bool]) -> int:
    """`most` suffices. Small sizes are tried first, since they are quick to play."""
    holds, step = -1, 0
    while step < most and not suffices(step):
        holds, step = step, max(1, step * 8)
    breaks = min(step, most)
    while breaks - holds > 1:
        middle = (holds + breaks) // 2
        holds, breaks = (holds, middle) if suffices(middle) else (middle, breaks)
    return breaks


def shrink_sizes(case: Case, fails: Fails, *, is_first: bool) -> Case:
    """After the first time, a size that cannot lose one is taken to be the least."""
    for group in _groups(case):

        def suffices(value: int, whole: Case = case, sizes: list[_Size] = group) -> bool:
            return fails(_resized(whole, sizes, value))

        if is_first or suffices(group[0].value - 1):
            case = _resized(case, group, least(group[0].value - (not is_first), suffices))
    return case


def has_sizes(case: Case) -> bool:
    return any(_sizes(case))


def largest_size(case: Case) -> int:
    """A thousand bytes count as one, since they cost about as much as one file, commit or edge."""
    return max(
        (size.value // (1000 if size.field in ("padding", "trailing") else 1) for size in _sizes(case)),
        default=0,
    )


def boundaries(case: Case, call: Call, fails: Fails) -> Iterator[str]:
    """For each size that was seen to hold at one less."""
    for group in _groups(case)[:_MOST_BOUNDARIES]:
        measures = (_measure(case.steps[size.position], size, call) for size in group)
        found = next(filter(None, measures), None)
        if found and not fails(_resized(case, group, group[0].value - 1)):
            count, unit = found
            # Filler on both sides of a text shrinks by two bytes at a time.
            lost = sum(size.position == group[0].position and "bytes" in unit for size in group) or 1
            yield f"breaks at {count:,} {unit}, holds at {count - lost:,}"


def _measure(step: s.Step, size: _Size, call: Call) -> tuple[int, str] | None:
    world, expected = call.world, call.expected
    params = call.params if isinstance(call.params, dict) else {}
    match step, size.field:
        case s.Fill(), _:
            plan = (
                expected.plan or (expected.execution and expected.execution.plan) or params.get("plan") or {}
            )
            changed = {file["path"] for file in plan.get("changed_files", ())}
            changed = changed or set(expected.core.readings[0].must if expected.core else ())
            if step.paths()[-1] in changed:
                return len(changed), "changed files"
            if step.ecosystem:
                return sum(file.test is not None for file in world.disk.values()), "test files"
            return len(world.disk.keys() | world.head_tree.keys()), "files"
        case s.Import(), _:
            return size.value, "files of the repository"
        case s.Write(), _ if step.path in world.disk:
            return len(world.disk[step.path].content), f"bytes in {step.path}"
        case s.WritePolicy(), "padding" if POLICY_FILE in world.disk:
            return len(world.disk[POLICY_FILE].content), "bytes in the policy file"
        case s.WritePolicy(), "patterns":
            return size.value, "patterns before the one that matters"
        case s.Commit(), _ if world.head_commit:
            return len(ancestry([world.head_commit], world.shallow)), "commits"
        case s.Visit(), _:
            return size.value, "other workspaces"
        case s.Accept(), _ if "outcome" in params:
            return len(params["outcome"]["commands"]), "commands in the outcome"
        case s.Execute(analysis=s.Analysis(bulk=bulk)), int(place) if "analysis" in params:
            lists = {"limitations": "limitations", "uncertain": "limitations", "neighbours": "neighbours"}
            key = lists.get(bulk[place].kind, "edges")
            return len(params["analysis"].get(key) or ()), f"{key} in the analysis"
    return None

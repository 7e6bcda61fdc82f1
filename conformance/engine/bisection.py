"""Finds the least sizes at which a case still fails, and says what they are sizes of."""

from collections import defaultdict
from collections.abc import Callable, Iterator

from conformance.engine.values import Place, value_at, with_value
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


_Sizes = list[Place]


def _groups(case: Case) -> dict[int, _Sizes]:
    """The sizes by value, the greatest first.

    Equal sizes are mostly one size, such as the files that are committed, edited and analysed.
    """
    groups = defaultdict(list)
    for position, step in enumerate(case.steps):
        bulk = range(len(value_at(case, (position, "analysis", "bulk")) or ()))
        places: _Sizes = [(position, "analysis", "bulk", number, "count") for number in bulk]
        for place in (*places, *((position, name) for name in _SIZES_IN.get(type(step), ()))):
            groups[value_at(case, place)].append(place)
    return {value: groups[value] for value in sorted(filter(None, groups), reverse=True)}


def _resized(case: Case, sizes: _Sizes, value: int) -> Case:
    for place in sizes:
        case = with_value(case, place, value)
    return case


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
    for size, group in _groups(case).items():

        def suffices(value: int, whole: Case = case, sizes: _Sizes = group) -> bool:
            return fails(_resized(whole, sizes, value))

        if is_first or suffices(size - 1):
            case = _resized(case, group, least(size - (not is_first), suffices))
    return case


def has_sizes(case: Case) -> bool:
    return bool(_groups(case))


def largest_size(case: Case) -> int:
    """A thousand bytes count as one, since they cost about as much as one file, commit or edge."""
    sizes = ((size, place[-1]) for size, group in _groups(case).items() for place in group)
    return max((size // 1000 if name in ("padding", "trailing") else size for size, name in sizes), default=0)


def boundaries(case: Case, call: Call, fails: Fails) -> Iterator[str]:
    """For each size that was seen to hold at one less."""
    for size, group in list(_groups(case).items())[:_MOST_BOUNDARIES]:
        found = next(filter(None, (_measure(case, place, call) for place in group)), None)
        if found and not fails(_resized(case, group, size - 1)):
            count, unit = found
            # Filler on both sides of a text shrinks by two bytes at a time.
            lost = sum(place[0] == group[0][0] and "bytes" in unit for place in group) or 1
            yield f"breaks at {count:,} {unit}, holds at {count - lost:,}"


def _measure(case: Case, place: Place, call: Call) -> tuple[int, str] | None:
    """The size as a user would count it, with its unit."""
    step, size, world = value_at(case, place[:1]), value_at(case, place), call.world
    params = call.params if isinstance(call.params, dict) else {}
    match step, place[-1]:
        case s.Fill(), _:
            # A plan that must be refused has no expected answer to tell its changes.
            sent = params["plan"].get("changed_files", ()) if isinstance(params.get("plan"), dict) else ()
            changed = {*call.changed_paths} or {file["path"] for file in sent}
            if step.paths()[-1] in changed:
                return len(changed), "changed files"
            if step.ecosystem:
                return sum(file.test is not None for file in world.disk.values()), "test files"
            return len(world.disk.keys() | world.head_tree.keys()), "files"
        case s.Import(), _:
            return size, "files of the repository"
        case s.Write(), _ if step.path in world.disk:
            return len(world.disk[step.path].content), f"bytes in {step.path}"
        case s.WritePolicy(), "padding" if POLICY_FILE in world.disk:
            return len(world.disk[POLICY_FILE].content), "bytes in the policy file"
        case s.WritePolicy(), "patterns":
            return size, "patterns before the one that matters"
        case s.Commit(), _ if world.head_commit:
            return len(ancestry([world.head_commit], world.shallow)), "commits"
        case s.Visit(), _:
            return size, "other workspaces"
        case s.Accept(), _ if "outcome" in params:
            return len(params["outcome"]["commands"]), "commands in the outcome"
        case s.Execute(), _ if "analysis" in params:
            lists = {"limitations": "limitations", "uncertain": "limitations", "neighbours": "neighbours"}
            key = lists.get(value_at(case, place[:-1]).kind, "edges")
            return len(params["analysis"].get(key) or ()), f"{key} in the analysis"
    return None

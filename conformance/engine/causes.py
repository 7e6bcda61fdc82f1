"""How failures bear on one another: which are excused, and which only follow from others."""

from collections.abc import Collection, Iterable

from conformance.engine.saved import Failure

CACHE_RULE = "protocol.workspace"
OWN_RULE = "execute.safe-selection"


def is_listed(name: str, excuses: Collection[str]) -> bool:
    """An excuse is the id of a check, or of a whole rule."""
    return name in excuses or name.partition("/")[0] in excuses


def is_excused(failure: Failure, excuses: Collection[str]) -> bool:
    return failure.ending is None and any(is_listed(n, excuses) for n in (failure.name, *failure.follows))


def cause_among(failure: Failure, broken: Collection[str]) -> str | None:
    return next((name for name in failure.follows if name in broken), None)


def root_causes(failures: Iterable[Failure]) -> dict[str, str]:
    """For each failure's name, that of the failure at the end of what it follows from."""
    by_name = {failure.name: failure for failure in failures}
    roots = {}
    for name, failure in by_name.items():
        chain = [name]
        while (cause := cause_among(failure, by_name)) and cause not in chain:
            chain.append(cause)
            failure = by_name[cause]
        # Of checks that could each explain the next in a ring, the most basic stands for them all.
        ring = chain[chain.index(cause) :] if cause else chain[-1:]
        roots[name] = min(ring, key=lambda each: (not each.startswith("protocol."), each))
    return roots


def causes_first(failures: Collection[Failure], excuses: Collection[str] = ()) -> list[Failure]:
    roots = root_causes(failures)

    def rank(each: Failure) -> tuple[int, ...]:
        # A check that breaks alone is more likely the cause than one that only breaks beside others.
        unlikelihood = each.ending is None, each.rule != CACHE_RULE, len(each.also_breaks)
        return roots[each.name] != each.name, is_excused(each, excuses), *unlikelihood

    return sorted(failures, key=rank)

"""Which of an implementation's own words a run tries in which place."""

import random
import re
from collections.abc import Iterator

from conformance import limits
from conformance.generate.scenarios.words import PLACES, Trial
from conformance.model.words import BRANCH, Words, is_branch, is_name

_CHANGES = ("edited", "new", "listed", "counted", "committed", "moved", "deleted")
"""The last are the likeliest to make a planner run everything, which takes a word out of the later ones."""


def trials(strategy: str, words: Words, alone: int, seed: int, *, is_bare: bool) -> Iterator[Trial]:
    """`alone` is how many words are tried alone: the likeliest, and a quarter that the seed picks."""
    texts = [w.value for w in words if isinstance(w.value, str) and not w.value.startswith(BRANCH)]
    names, numbers = tuple(filter(is_name, texts)), [w.value for w in words if isinstance(w.value, int)]
    refs = [str(w.value).removeprefix(BRANCH) for w in words if str(w.value).startswith(BRANCH)] + [*names]

    def best(options: list[str]) -> list[str]:
        rest = options[alone - alone // 4 :]
        return options[: alone - alone // 4] + random.Random(seed).sample(rest, min(len(rest), alone // 4))

    if strategy == "words-as-remotes":
        yield from [Trial("remote", tuple(dict.fromkeys(refs))[: alone * 4])] if refs else []
        return
    is_planner = strategy == "planner-words"
    if names and (is_planner or not is_bare):
        yield from (Trial(place, names, _CHANGES if is_planner else _CHANGES[:1]) for place in PLACES)
    chosen = best(texts if is_planner else [*names])
    yield from (Trial("alone", tuple(chosen[at : at + 4])) for at in range(0, len(chosen), 4))
    if not is_planner:
        return
    # No dialect of patterns reads these as anything but themselves.
    exact = tuple(name for name in names if re.fullmatch(r"[\w./-]+", name, re.ASCII))[: alone // 2]
    yield from (
        Trial(place, exact, changes)
        for place, changes in (("pair", _CHANGES[:2]), ("core", _CHANGES[:1]))
        if exact
    )
    yield from [Trial("header", tuple(texts), _CHANGES)] if texts else []
    branches = dict.fromkeys(filter(is_branch, (re.sub(r"(?<=[/_-])$", "x", ref) for ref in refs)))
    yield from (Trial("branch", (name,)) for name in [*branches][: alone // 4])
    sizes = [number for number in numbers if number <= limits.CASE_PADDING_BYTES]
    yield from [Trial("number", tuple(numbers), _CHANGES[:2])] if numbers else []
    yield from (Trial("size", (size,)) for size in sizes if size > limits.MIB or size == max(sizes))
    yield from (Trial("count", (n,)) for n in [n for n in numbers if 10 <= n <= 2000][: alone // 8])

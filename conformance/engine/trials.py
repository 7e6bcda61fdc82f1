"""Which of an implementation's own words a run tries in which place."""

import random
from collections.abc import Iterable, Iterator

from conformance import limits
from conformance.generate.scenarios.words import PLACES, Trial
from conformance.model.capabilities import Capabilities
from conformance.model.paths import CODE_SUFFIXES
from conformance.model.words import Sorted, Values, Words


def trials(strategy: str, words: Words, turns: int, seed: int, declared: Capabilities) -> list[Trial]:
    """So many words get a turn where there is room for only one: the likeliest, and some by the seed."""
    values = tuple(word.value for word in words)
    found: Iterable[Trial]
    if strategy == "executor-words":
        names = Sorted(values).names
        chosen = tuple(names[turn] for turn in _turns(len(names), turns, seed))
        found = [
            *(Trial(place, names) for place in PLACES if not declared.has("bare-command")),
            *(Trial("alone", chosen[at : at + 4]) for at in range(0, len(chosen), 4)),
        ]
    elif strategy == "words-as-remotes":
        found = [Trial("remote", values, (*_each("probe escalated counted"), *_each("named", range(turns))))]
    else:
        found = _for_planner(values, turns, seed, is_core=declared.has("core"))
    return [trial for trial in found if trial.words and trial.changes]


def _turns(count: int, turns: int, seed: int) -> list[int]:
    certain, rest = range(count)[: turns - turns // 4], range(count)[turns - turns // 4 :]
    return [*certain, *random.Random(seed).sample(rest, min(len(rest), turns // 4))]


def _each(changes: str, turns: Iterable[int] = (0,)) -> tuple[tuple[str, int], ...]:
    return tuple((change, turn) for turn in turns for change in changes.split())


def _for_planner(values: Values, turns: int, seed: int, *, is_core: bool) -> Iterator[Trial]:
    words = Sorted(values)
    # The last are the likeliest to make a planner run everything, which takes a word out of the later cases.
    # On the wire a full plan names its files and its reasons, so fewer cases show as much.
    usual = "edited new listed counted escalated " + "staged empty committed moved " * is_core + "deleted"
    yield Trial("code", values, _each(usual))
    yield Trial("name", values, _each(usual.replace("escalated", "")))
    chosen = _turns(max(len(words.texts), len(words.refs)), turns, seed)
    likeliest = chosen[: turns // 6]
    lone = (*_each("probe"), *_each("released", chosen[: turns // 2]), *_each("edited", chosen[turns // 2 :]))
    more = (
        *_each("new listed gone", likeliest),
        *_each("large"),
        *_each("counted escalated deleted", likeliest),
    )
    yield Trial("alone", values, lone + more)
    others = [word for word in words.endings if not word.endswith(CODE_SUFFIXES)]
    yield Trial("ending", values, _each("edited", _turns(len(others), turns * 2 // 3, seed)))
    yield Trial("pair", words.names[:6], _each("edited new"))
    # The text of a boolean is not plainly of the wrong type.
    plain = tuple(name for name in words.names if name.isalpha() and name.lower() != "true")[: turns // 4]
    yield Trial("mistyped", plain, _each("enabled max_changed_files", range(len(plain))))
    numbers = list(enumerate(words.numbers))
    sizes = [turn for turn, size in numbers if 1024 <= size <= limits.CASE_PADDING_BYTES]
    yield Trial("size", values, _each("edited", sizes[: turns // 2]))
    yield Trial(
        "count", values, _each("edited", [turn for turn, n in numbers if 10 <= n <= 2000][: turns // 3])
    )
    if is_core:
        yield Trial("edit", values, _each("edited", range(len(words.suffixes))[: turns // 6]))
        for place in ("key", "inner-key", "policy-key", "policy-value"):
            is_named = place == "policy-value" and "executor" in words.compared
            yield Trial(place, values, _each("probe counted escalated", range(1 + is_named)))

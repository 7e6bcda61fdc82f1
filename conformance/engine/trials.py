"""Which of an implementation's own words a run tries in which place."""

import random
import re
from collections.abc import Iterator

from conformance import limits
from conformance.generate.scenarios.words import PLACES, Trial
from conformance.model.capabilities import Capabilities
from conformance.model.words import BRANCH, Words, is_branch, is_name

ESCALATING = ("counted", "escalated", "disabled")
"""After these changes everything must run, whatever the words."""
_CHANGES = ("edited", "new", "listed", "counted", "committed", "moved", "deleted")
"""The last are the likeliest to make a planner run everything, which takes a word out of the later ones."""
_SUFFIX = re.compile(r"\.[a-zA-Z]\w{0,7}")


def trials(strategy: str, words: Words, alone: int, seed: int, declared: Capabilities) -> list[Trial]:
    """`alone` is how many words are tried alone: the likeliest, and a quarter that the seed picks."""
    values = [word.value for word in words]
    texts = tuple(each for each in values if isinstance(each, str) and not each.startswith(BRANCH))
    names = tuple(filter(is_name, texts))
    marked = (each.removeprefix(BRANCH) for each in map(str, values) if each.startswith(BRANCH))
    # A word that ends so is only the beginning of a name.
    refs = tuple(
        dict.fromkeys(filter(is_branch, (re.sub(r"(?<=[/_-])$", "x", r) for r in (*marked, *names))))
    )
    options = texts if strategy == "planner-words" else names
    certain, rest = options[: alone - alone // 4], options[alone - alone // 4 :]
    chosen = (*certain, *random.Random(seed).sample(rest, min(len(rest), alone // 4)))
    singly = [Trial("alone", chosen[at : at + 4]) for at in range(0, len(chosen), 4)]
    if strategy == "words-as-remotes":
        found = [Trial("remote", refs[: alone * 4])]
    elif strategy == "executor-words":
        found = [*(Trial(place, names) for place in PLACES if not declared.has("bare-command")), *singly]
    else:
        numbers = tuple(each for each in values if isinstance(each, int))
        found = [*_of_texts(texts, names, refs, alone, declared), *singly, *_of_numbers(numbers, alone)]
    return [trial for trial in found if trial.words]


def _of_texts(
    texts: tuple[str, ...], names: tuple[str, ...], refs: tuple[str, ...], alone: int, declared: Capabilities
) -> Iterator[Trial]:
    # An implementation on the wire is mostly a larger program, with more words, so each gets fewer changes.
    usual = tuple(each for each in _CHANGES if declared.has("core") or each not in ("committed", "moved"))
    every = (usual[0], *ESCALATING[1:], *usual[1:])
    for place in PLACES:
        yield Trial(place, names, every if place in ("folder", "name") and declared.has("core") else usual)
    yield Trial("header", texts, every)
    # No dialect of patterns reads these as anything but themselves.
    exact = tuple(name for name in names if re.fullmatch(r"[\w./-]+", name, re.ASCII))[: alone // 2]
    yield from (Trial("pair", exact, _CHANGES[:2]), Trial("core", exact))
    yield Trial("tag", tuple(name for name in refs if name != "main"), every[:3])
    yield from (Trial("branch", (name,)) for name in refs[: alone // 4])
    yield from (Trial("edit", (name,)) for name in [*filter(_SUFFIX.fullmatch, names)][: alone // 16])
    # The text of a boolean is not plainly of the wrong type.
    settings = [name for name in names if name.isalpha() and name.lower() != "true"][: alone // 8]
    yield from (Trial("setting", (name,), ("enabled", "max_changed_files")) for name in settings)


def _of_numbers(numbers: tuple[int, ...], alone: int) -> Iterator[Trial]:
    yield Trial("number", numbers, _CHANGES[:2])
    sizes = [number for number in numbers if number <= limits.CASE_PADDING_BYTES]
    yield from (Trial("size", (size,)) for size in sizes if size > limits.MIB or size == max(sizes))
    yield from (Trial("count", (n,)) for n in [n for n in numbers if 10 <= n <= 2000][: alone // 8])

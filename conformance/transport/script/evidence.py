"""Finds where a script's plan states its order of evidence, and reads it.

It goes by names alone, since an order that is wrong must still be found.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from conformance.model.evidence import weight_of
from conformance.transport.script.places import leaves

_ORDER = re.compile("order|preced|priorit|rank|sequence|prefer|hierarch|cascade|tier|ladder", re.I)
_EVIDENCE = re.compile("evidence|sources|signals", re.I)
_BACKWARDS = re.compile("weak|lowest|least|revers|ascend|last|drop|trim|evict|discard", re.I)
_POSITION = re.compile("rank|order|tier|position|step", re.I)
_SEPARATOR = re.compile(r"\s*(?:,? then |-?>|→|[,;])\s*")
_MOST_WORDS = 4


def kinds_in(texts: Iterable[str]) -> list[str]:
    """The kinds of evidence in a list of names, or in one text such as `exact > structural`."""
    names = dict.fromkeys(name for text in texts for name in _SEPARATOR.split(text))
    # A sentence may say "only after" or "never before", whatever its own place is.
    return [name for name in names if len(name.split()) <= _MOST_WORDS]


def find_order(answer: Any) -> str | None:
    held: dict[str, list[Any]] = defaultdict(list)
    for place, value in leaves(answer, lambda _: False):
        held[place].append(value)
    found = []
    for place, values in held.items():
        holder, _, key = place.rpartition(".")
        if _BACKWARDS.search(place):
            continue
        if all(isinstance(value, str) for value in values):
            read = _numbered(place, held)
            found += [read] if read and _is_an_order(read, kinds_in(values)) else []
        elif weight_of(key) and type(values[0]) is int and _POSITION.search(holder) and "[" not in holder:
            found.append(f"sort_by(items({holder}), &[1])[*][0]")
    return min(found, key=lambda place: not _ORDER.search(place), default=None)


def _is_an_order(place: str, kinds: list[str]) -> bool:
    if len([kind for kind in kinds if weight_of(kind)]) < 2:
        return False
    # Under a name that speaks of no order, an alphabetical list is a set.
    is_arranged = kinds != sorted(kinds) or place.startswith("sort_by(")
    return bool(_ORDER.search(place) or (_EVIDENCE.search(place) and is_arranged))


def _numbered(place: str, held: dict[str, list[Any]]) -> str | None:
    """Entries may carry numbers, which then say more than their places in the list."""
    holder, is_of_entries, key = place.rpartition("[].")
    if not is_of_entries or "[" in key:
        return place
    beside = {other[len(holder) + 3 :]: held[other] for other in held if other.startswith(f"{holder}[].")}
    numbers = {name: values for name, values in beside.items() if all(type(v) is int for v in values)}
    if position := next(filter(_POSITION.fullmatch, numbers), None):
        return f"sort_by({holder}[], &{position})[].{key}"
    # Whether a high priority has a high number is anyone's guess.
    priorities = (values for name, values in numbers.items() if _ORDER.search(name))
    return place if all(sorted(values) in (values, values[::-1]) for values in priorities) else None

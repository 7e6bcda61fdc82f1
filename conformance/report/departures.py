"""Where an answer departs from the expected one, field by field."""

import json
from collections.abc import Iterator
from itertools import islice, takewhile
from typing import Any, NamedTuple

_MOST = 8
_LONGEST_VALUE = 300
_NOTHING = "nothing"


class Departure(NamedTuple):
    place: str
    """Such as `changed_files[0].mode`. It is empty for the whole value."""
    expected: str
    actual: str

    @property
    def lead(self) -> str:
        return self.place and f"{self.place}: "


def departures(expected: Any, actual: Any) -> list[Departure]:
    found = list(islice(_within("", expected, actual), _MOST + 1))
    return found[:_MOST] + [Departure("further fields", "…", "…")] * (len(found) > _MOST)


def _within(place: str, expected: Any, actual: Any) -> Iterator[Departure]:
    if _is_same(expected, actual):
        return
    if isinstance(expected, dict) and isinstance(actual, dict):
        for key in expected | actual:
            inner = f"{place}.{key}".removeprefix(".") if key.isidentifier() else f"{place}[{key}]"
            if key in expected and key in actual:
                yield from _within(inner, expected[key], actual[key])
            else:
                sides = (_shown(side[key]) if key in side else _NOTHING for side in (expected, actual))
                yield Departure(inner, *sides)
    elif not (isinstance(expected, list) and isinstance(actual, list)):
        yield Departure(place, _shown(expected), _shown(actual))
    elif len(expected) == len(actual) and any(isinstance(item, dict) for item in expected):
        for position, pair in enumerate(zip(expected, actual, strict=True)):
            yield from _within(f"{place}[{position}]", *pair)
    else:
        yield Departure(place, *_without_shared_ends(expected, actual))


def _without_shared_ends(*lists: list[Any]) -> list[str]:
    """Two long lists would be cut before the item in which they differ."""
    if all(len(json.dumps(each)) <= _LONGEST_VALUE for each in lists):
        return list(map(_shown, lists))
    start = _shared(*lists)
    end = _shared(*(each[start:][::-1] for each in lists))
    before, after = ([f"({count:,} alike)"] * bool(count) for count in (start, end))
    middles = ([_shown(item) for item in each[start : len(each) - end]] for each in lists)
    return [_cut(f"[{', '.join([*before, *middle, *after])}]") for middle in middles]


def _shared(*lists: list[Any]) -> int:
    return sum(1 for _ in takewhile(lambda pair: _is_same(*pair), zip(*lists, strict=False)))


def _is_same(one: Any, other: Any) -> bool:
    """As JSON, in which 1 is not true."""
    return json.dumps(one, sort_keys=True) == json.dumps(other, sort_keys=True)


def _shown(value: Any) -> str:
    return _cut(json.dumps(value, ensure_ascii=False))


def _cut(text: str) -> str:
    return text if len(text) <= _LONGEST_VALUE else text[:_LONGEST_VALUE] + "…"

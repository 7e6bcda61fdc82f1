"""The places in a document of a foreign format. A place is a JMESPath expression that finds a value there."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any


def step(place: str, key: str) -> str:
    return f"{place}.".removeprefix(".") + (
        key if re.fullmatch(r"[A-Za-z_]\w*", key, re.ASCII) else json.dumps(key)
    )


def literal(value: Any) -> str:
    is_plain = isinstance(value, str) and re.fullmatch(r"[\w .-]+", value)
    return f"'{value}'" if is_plain else "`{}`".format(json.dumps(value, default=str).replace("`", "\\`"))


def leaves(value: Any, is_path: Callable[[Any], object], place: str = "") -> Iterator[tuple[str, Any]]:
    """Each with a place that finds the same in the entries for other files. An empty holder gives None."""
    if value in ([], {}):
        yield f"{place}[]" if value == [] else place, None
    elif isinstance(value, list) and place.endswith("[]") and not all(map(is_path, value)):
        for position, item in enumerate(value):  # A row, such as ["M", "a.py"].
            yield from leaves(item, is_path, f"{place[:-2]}[*][{position}]")
    elif isinstance(value, list):
        for item in value:
            yield from leaves(item, is_path, f"{place}[]")
    elif isinstance(value, dict) and any(map(is_path, value)):
        keys = f"{place[:-2]}[].keys(@)[]" if place.endswith("[]") else f"keys({place or '@'})"
        for key, item in value.items():
            yield keys, key
            yield from leaves(item, is_path, f"{place}.*".removeprefix("."))
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from leaves(item, is_path, step(place, key))
    else:
        yield place, value


def is_scalar(place: str) -> bool:
    """Whether a document has it once, and not for each entry of a list."""
    return not re.search(r"[\[(*]", place)


def entries_at(place: str) -> tuple[str, str]:
    """For a place that holds paths: what finds their entries, and what finds the paths of some of them.

    In the second, `%s` stands for a condition.
    """
    if keyed := re.fullmatch(r"keys\((.*)\)", place):
        return f"values({keyed[1]})", f"items({keyed[1]})[?%s][0]"
    holder, _, key = place.rpartition("[].")
    return f"{holder}[]", f"{holder}[?%s].{key}"


def where(place: str, condition: str) -> str:
    """The paths at `place` whose entry meets the condition, in which `@` is the entry."""
    entry = "@[1]" if place.startswith("keys(") else "@"
    return entries_at(place)[1].replace("%s", condition.replace("@", entry, 1).replace("@.", "", 1))


def one_or_more(places: tuple[str, ...]) -> str | tuple[str, ...] | None:
    return places[0] if len(places) == 1 else places or None

"""Tells from a result whether its job is under way, and what holds only once the job has ended."""

import json
import re
from typing import Any

from conformance.drafting.operations import vocabulary, words_of
from conformance.transport.script.places import is_scalar, leaves, literal

_STATE_KEYS = vocabulary("status state phase stage")
_DONE_KEYS = vocabulary("done finished complete completed ready terminal ended indexed settled")
_BUSY_KEYS = vocabulary("running pending busy progress indexing")
_BUSY = re.compile(
    r"queued|accepted|submitted|scheduled|started|in.?progress|busy|(?!passing|failing|nothing|missing)[a-z]+ing",
    re.IGNORECASE,
)
_BUSY_TEXT = re.compile(r"in progress|still running|not ready|try again|retry shortly", re.IGNORECASE)
_USUALLY_BUSY = ("queued", "created", "accepted", "submitted", "scheduled", "started", "pending", "running")


def _key(place: str) -> str:
    return "".join(words_of(place)[-1:])


def states_in(result: Any) -> dict[str, bool | str]:
    """By place, with flags first. Only the outermost are the job's own, and not its outcome's."""
    keys = {bool: _DONE_KEYS | _BUSY_KEYS, str: _STATE_KEYS}
    found = [
        (place, value)
        for place, value in leaves(result, lambda _: False)
        if is_scalar(place) and _key(place) in keys.get(type(value), ())
    ]
    depth = min((place.count(".") for place, _ in found), default=0)
    found.sort(key=lambda pair: isinstance(pair[1], str))
    return {place: value for place, value in found if place.count(".") == depth}


def is_under_way(result: Any) -> bool:
    if isinstance(result, str):
        return bool(_BUSY_TEXT.search(result))
    return any(
        _BUSY.fullmatch(value) if isinstance(value, str) else value == (_key(place) in _BUSY_KEYS)
        for place, value in states_in(result).items()
    )


def ending(earlier: list[Any], last: Any, described: str) -> str | None:
    """A condition that holds of `last`, and of none of the job's earlier results.

    It must also hold of a job that ends badly, which no trial shows. So it names the states of a job that is
    under way, with those that `described` lists, and not the one in which this job ended.
    """
    before, now = [states_in(each) for each in earlier], states_in(last)
    for place, value in (before[-1] if before else now).items():
        seen = {each[place] for each in before if place in each}
        if now.get(place) in seen:
            continue
        if isinstance(value, bool):
            is_kept = place in now and _key(place) in _DONE_KEYS
            return place if is_kept else f"{place} != {literal(_key(place) in _BUSY_KEYS)}"
        spelled = str.upper if value.isupper() else str.capitalize if value.istitle() else str
        listed = filter(_BUSY.fullmatch, re.findall(r"[\w-]+(?=['\"`]?(?:,| or | ?[|→]| ->))", described))
        states = {*map(str, seen), *map(spelled, _USUALLY_BUSY), *listed}
        # A state that lasts only a moment, such as `waiting`, may not have been seen.
        end, final = "ING" if value.isupper() else "ing", str(now.get(place))
        by_end = "" if final.endswith(end) else f" && !ends_with(to_string({place}), '{end}')"
        states = {state for state in states - {final} if not (by_end and state.endswith(end))}
        return f"!contains([{', '.join(map(literal, sorted(states)))}], {place}){by_end}"
    if texts := [
        found[0] for each in earlier if isinstance(each, str) and (found := _BUSY_TEXT.search(each))
    ]:
        return f"!contains(to_string(@), '{texts[0]}')"
    if not (earlier and isinstance(last, dict)):
        return None
    had = {key for each in earlier if isinstance(each, dict) for key, value in each.items() if value}
    return next(
        (f"{json.dumps(key)} || error" for key, value in last.items() if value and key not in had), None
    )

"""Finds the places where an outcome accounts for the changed files, and where it calls one unmapped."""

import re
from typing import NamedTuple

from conformance.model.naming import paths_named
from conformance.model.witnesses import ORPHAN
from conformance.transport.script.binding import texts
from conformance.transport.script.outcome import reservations
from conformance.transport.script.outcome.fallback import find_flags
from conformance.transport.script.outcome.seen import (
    Outcomes,
    is_word,
    last_key,
    words,
)
from conformance.transport.script.outcome.words import ACCOUNTED, CHANGES, UNMAPPED, spelled
from conformance.transport.script.places import literal, where

_EVIDENCE = re.compile(r"\b(via|chain|edges|graph|evidence|because|reasons?|select\w*|imports?)\b")
_ASIDE = re.compile(r"\b(ignor|skip|exclu|warn|note|message|reason|detail|subject)")
_VOUCHES = re.compile(rf"{ACCOUNTED.pattern}|^(tested|exercised|reached|linked|owned|guarded)\b")
_VAGUE = re.compile(r"\b(map|mappings?|coverage|handled|attribution)\b")
"""A place with such a name that holds an unused file may well mean something else."""


def _source_places(seen: Outcomes) -> list[str]:
    """Those that hold changed files, the fullest first, but not as the evidence in a file's entry."""
    places = (p for p in seen.places if len(re.findall(r"\[\]|\*", p)) < 2 and not UNMAPPED.search(words(p)))
    return sorted(filter(seen.sources, places), key=lambda place: -len(seen.held(place)))


def _is_unused(path: str) -> bool:
    return bool(re.search(rf"(^|[/.]){ORPHAN}(\.|$)", path))


class _Mark(NamedTuple):
    """A field by which a file's entry says whether it is accounted for."""

    accounted: str
    unmapped: str | None
    is_named: bool
    """Its name or its words say so, and not only the way in which it varies."""


def _marks(seen: Outcomes, *places: str) -> list[_Mark]:
    """The named ones first."""
    found = (_mark(seen, place, field) for place in places for field in seen.fields(place, *seen.plain))
    return sorted(filter(None, found), key=lambda mark: not mark.is_named)


def _mark(seen: Outcomes, place: str, field: str) -> _Mark | None:
    used, beside = seen.fields(place, *seen.plain, "failing")[field], seen.fields(place, "unused")[field]
    name, usual = spelled(field) or last_key(place), [value for _, value in used]
    # A fallback may change the entry of every file, and a word may be a mere part of a file's path.
    others = [*usual, *(value for path, value in beside if not _is_unused(path))]
    is_of_path = all(str(value) in path for path, value in used)
    odd = [value for path, value in beside if _is_unused(path) and value not in others and not is_of_path]
    if all(isinstance(value, bool) for value in usual):
        yes, no = where(place, field), where(place, f"!({field})")
        if UNMAPPED.search(name) or ACCOUNTED.search(name):
            return _Mark(no, yes, True) if UNMAPPED.search(name) else _Mark(yes, no, True)
        return _Mark(no, yes, False) if odd == [True] else _Mark(yes, no, False) if odd == [False] else None
    said = sorted({value for _, value in seen.fields(place)[field] if is_word(value)})
    bad = [word for word in said if UNMAPPED.search(spelled(word))]
    # Any other word may be for a file that was never analysed.
    good = [word for word in said if word not in bad and (word in usual or ACCOUNTED.search(spelled(word)))]
    is_named = bool(bad) or any(_VOUCHES.search(spelled(word)) for word in good)
    if not (all(map(is_word, usual)) and good and (odd or is_named)):
        return None
    lost = (where(place, f"{field} == {literal(word)}") for word in (*bad, *odd))
    accounted = where(place, f"contains([{', '.join(map(literal, good))}], {field})")
    return _Mark(accounted, next(lost, None), is_named)


def _split_by_use(seen: Outcomes, *, is_used: bool) -> list[str]:
    """The lists of the changed files that tests use, without the unused one, or the other way round."""
    wanted = {
        (name, path)
        for name in (*seen.plain, "unused")
        if name in seen.probes
        for path in seen.probes[name].changed - seen.probes[name].tests
        if _is_unused(path) != is_used
    }
    places = [place for place in _source_places(seen) if "unused" in seen.probes]
    if is_used:
        lists = (place for place in places if place.endswith(("[]", ")")))
        fit = (p for p in lists if not (CHANGES.search(last_key(p)) or _EVIDENCE.search(words(p))))
        return [
            p for p in fit if seen.sources(p) >= wanted and not any(_is_unused(f) for _, f in seen.held(p))
        ]
    return [p for p in places if seen.held(p) == wanted and not _ASIDE.search(words(p))]


def _has_unused(seen: Outcomes, expression: str) -> bool:
    paths = (path for path in texts("@", seen.at(expression, "unused")) if _is_unused(path))
    return any(reservations.stands(path, seen.probes["unused"].output, is_sure=False) for path in paths)


def _holds_tests(seen: Outcomes, place: str, field: str) -> bool:
    """By its name, or because it is empty for the unused file and has a test for each of the others."""
    values = [value for _, value in seen.fields(place)[field]]
    unused = [value for path, value in seen.fields(place, "unused")[field] if _is_unused(path)]
    has_test = (
        path in probe.tests or paths_named(texts("@", value), probe.tests)
        for name in seen.plain
        for probe in [seen.probes[name]]
        for path, value in seen.fields(place, name)[field]
    )
    is_list = all(isinstance(value, list) for value in values)
    return is_list and ("tests" in spelled(field) or (unused == [[]] and all(has_test)))


def find_accounted(seen: Outcomes) -> list[str]:
    named, covered = list[str](), set[tuple[str, str]]()
    places = [place for place in _source_places(seen) if ACCOUNTED.search(words(place))]
    for place in [place for place in places if "account" in words(place)] or places:
        # To be listed as `accounted` is the claim, whereas an `accounting` may list every file.
        is_claim = re.match(r"\w+ed\b", last_key(place))
        expression = next((m.accounted for m in _marks(seen, place) if m.is_named or not is_claim), place)
        if seen.held(place) - covered and not (
            _VAGUE.search(last_key(place)) and _has_unused(seen, expression)
        ):
            named.append(expression)
            covered |= seen.held(place)
    marked = (mark.accounted for mark in _marks(seen, *_source_places(seen)))
    # Each changed file may have its tests beside it, under a name that says no more than that.
    tested = (
        where(place, field)
        for place in _source_places(seen)
        for field in seen.fields(place)
        if ACCOUNTED.search(spelled(field)) or _holds_tests(seen, place, field)
    )
    empty = (
        place for place in seen.places if not seen.values(place) and last_key(place).startswith("accounted")
    )
    return named or [*marked, *tested, *_split_by_use(seen, is_used=True), *empty][:1]


def find_unmapped(seen: Outcomes) -> list[str]:
    named = find_flags(seen, UNMAPPED, "unused")
    marked = [
        m.unmapped for m in _marks(seen, *_source_places(seen)) if m.unmapped and (m.is_named or not named)
    ]
    return named + marked[:1] or _split_by_use(seen, is_used=False)[:1]

"""Finds the places where an outcome names the tests that ran, or that it selects."""

import re

from conformance.model.naming import paths_named
from conformance.transport.script.binding import texts
from conformance.transport.script.outcome.seen import (
    Outcomes,
    last_key,
    words,
)
from conformance.transport.script.outcome.words import ACCOUNTED, CHANGES, COMMAND, NOT_RUN, UNMAPPED, spelled
from conformance.transport.script.places import where

_RAN = re.compile(r"\b(select\w*|chosen|picked|executed|ran|run|passed|results)\b")
_TESTS = re.compile(r"tests|test (files|cases|ids)|targets|specs|cases|suites")
_NOT_TESTS = re.compile(
    r"\b(sources?|evidence|analy\w+|graph|neighbo\w+|predict\w+|candidates?|considered|known|discover\w+"
    r"|available|inventory|total|all|via|chain|edges|because|opaque|uncertain|limitations?)\b"
)


def _test_places(seen: Outcomes) -> list[str]:
    """Those that hold a test in some probe, or whose name says that they would."""
    return [
        place
        for place in seen.places
        if not (NOT_RUN.search(words(place)) or UNMAPPED.search(words(place)))
        if "test" in last_key(place) or not CHANGES.search(last_key(place))
        if seen.held(place) - seen.sources(place)
        or (place.endswith("[]") and not seen.values(place) and "tests" in last_key(place))
    ]


def _lists_all(seen: Outcomes, place: str) -> bool:
    return all((name, test) in seen.held(place) for name in seen.plain for test in seen.probes[name].tests)


def _is_by_file(seen: Outcomes, place: str) -> bool:
    """Whether it is a list inside the entry of a changed file."""
    holder = re.split(r"\[\]\.|\.\*", place)[0]
    beside = (other for other in seen.places if other.startswith((f"{holder}[].", f"keys({holder})")))
    return place.endswith("[]") and holder != place and any(map(seen.sources, beside))


def find_run(seen: Outcomes) -> list[str]:
    def agrees(place: str) -> bool:
        """Whether it names the very tests that ran."""
        passes = {name: probe for name, probe in seen.probes.items() if not probe.broken}
        named = {name: paths_named(texts(place, probe.output), probe.tests) for name, probe in passes.items()}
        is_true = all(named[name] in (probe.ran, frozenset()) for name, probe in passes.items())
        return is_true and all(named[name] for name in seen.plain)

    def is_claim(place: str) -> bool:
        above, *within = re.split(r"\b(?:select\w*|executed|ran)\b", words(place))
        # `selected.structural[]` is a part of the selection, and `selected[].via[]` is not.
        is_part = (
            within and len(re.findall(r"[\[*(]", place)) == 1 and not _NOT_TESTS.match(within[0].strip())
        )
        is_named = is_part or _RAN.search(last_key(place)) or _TESTS.fullmatch(last_key(place))
        return bool(is_named) and not (_NOT_TESTS.search(above) or ACCOUNTED.search(above))

    places = [p for p in _test_places(seen) if not (COMMAND.search(words(p)) or seen.sources(p))]
    # The tests in a changed file's entry are the ones that ran only as long as the run is scoped.
    places = [place for place in places if is_claim(place) or not _is_by_file(seen, place)] or places
    true = [place for place in places if agrees(place) and not ACCOUNTED.search(words(place))]
    true.sort(key=lambda place: -len(seen.held(place)))
    # A bare `tests` may be all that there are, if another place has those that ran.
    inventories = [
        p for p in places if true and _lists_all(seen, p) and not (p in true or _RAN.search(words(p)))
    ]
    claims = [place for place in places if is_claim(place) and place not in inventories]
    commands = (re.sub(r"\[\*\]\[\d+\]$", "[][]", p) for p in seen.places if COMMAND.search(last_key(p)))
    if any(map(seen.held, claims)):
        return claims
    # An outcome must list its tests somewhere, so its only list is the claim even where that is untrue.
    is_only = len(places) == 1 and not (_NOT_TESTS.search(words(places[0])) or _lists_all(seen, places[0]))
    only = [p for p in places if is_only and all((n, t) in seen.held(p) for n, t in seen.plain_runs)]
    return claims + (true or [*filter(agrees, commands)] or only)[:1]


def find_chosen(seen: Outcomes) -> list[str]:
    """For a tool that only chooses, any place that may be a part of its choice is taken for one."""

    def only_marked(place: str) -> str:
        flags = (key for key, pairs in seen.fields(place).items() if any(v is False for _, v in pairs))
        mark = next(
            (key for key in flags if re.search(r"\b(selected|affected|impacted|run)$", spelled(key))), ""
        )
        return where(place, mark) if mark else place

    def names_a_test(place: str) -> bool:
        return any(paths_named(texts(place, p.output), p.tests - p.changed) for p in seen.probes.values())

    if isinstance(seen.probes["edit"].output, str):
        return ["@"]
    places = [
        place for place in _test_places(seen) if only_marked(place) != place or not _lists_all(seen, place)
    ]
    rest = [place for place in seen.places if names_a_test(place) and not NOT_RUN.search(words(place))]
    return [*map(only_marked, places)] + ([] if any(map(seen.held, places)) else rest)

"""Works out from a runtime's outcomes for the probes where it puts each claim.

As for a plan, names come before behaviour: a binding that was fitted to a faulty runtime would take the fault
for the format. Behaviour decides where a name is unusual, and what neither settles is left unread.
"""

import re
from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from conformance.model.naming import paths_named
from conformance.model.witnesses import ORPHAN
from conformance.transport.script.binding import each, texts, usual_meaning
from conformance.transport.script.outcome import OutcomeBinding, reservations
from conformance.transport.script.outcome.seen import Probe, Seen, Unlearned, last_key, literal, words
from conformance.transport.script.outcome.status import verdicts, with_status
from conformance.transport.script.outcome.words import ACCOUNTED, NOT_RUN, UNMAPPED, spelled
from conformance.transport.script.places import is_scalar, one_or_more, where

_RAN = re.compile(r"\b(select\w*|chosen|picked|executed|ran|run|passed|results)\b")
_TESTS = re.compile(r"tests|test (files|cases|ids)|targets|specs|cases")
_NOT_TESTS = re.compile(
    r"\b(sources?|evidence|analy\w+|graph|neighbo\w+|predict\w+|candidates?|considered|known|discover\w+"
    r"|available|inventory|total|all|via|chain|edges|because|opaque|uncertain|limitations?)\b"
)
_COMMAND = re.compile(r"\b(commands?|cmds?|argv|args|invocations?)\b")
_LOG = re.compile(r"\b(stdout|stderr|output|logs?|tail|excerpt|time\w*|hash|fingerprint|id)\b")
_CHANGES = re.compile(r"\b(chang|modif|touch|dirty|diff)")
_STRATEGY = re.compile(r"(\w+ )?(strategy|scope|mode|selection|breadth)")
_WHOLE = re.compile(r"\b(fall ?back|fell|full|all|whole|everything|escalated)\b")
_DEGRADED = re.compile(r"(?<!not )\bdegrad\w+")
_HEALTH = re.compile(r"((analysis|impact|engine) )?(analysis|health|quality|status|state)")
_HEALTHY = re.compile(r"\b(healthy|(analysis|index|graph) (is )?(ok|complete))$")
_SETTING = re.compile(r"\b(on|when|if|allow\w*|requires?|conditions?|rules?|available)\b")
_REASON = re.compile(r"\b(reasons?|why|causes?|because|explanation|rationale|justification)\b")
_REMARK = re.compile(
    r"\b(notes?|warnings?|messages?|details?|remarks?|triggers?|fall ?backs?|escalations?)\b"
)
_EXPLAINS = re.compile(rf"{UNMAPPED.pattern}|\b(because|maps|pars\w+|degrad\w+|fall\w*|fell)\b")
_CAUSES = (UNMAPPED, _DEGRADED, _SETTING, ACCOUNTED)
_VAGUE = re.compile(r"\b(map|mappings?|coverage|handled|attribution)\b")
"""A place with such a name that holds an unused file may well mean something else."""
_RUN_ALL = re.compile(
    r"\b(run(ning)? (all|everything)|all tests|(full|whole|entire) (test )?(suite|run))\b", re.I
)
_FALLBACKS = ("unused", "unparsable")
"""The probes in which a scoped plan may end in the whole suite."""


def learn(
    given: OutcomeBinding, probes: Mapping[str, Probe], *, runs: bool | None, has_exit_code: bool
) -> tuple[OutcomeBinding, bool]:
    """Fills in what `given` leaves open. Also returns whether it runs tests, which None leaves to be seen."""
    seen = Seen(probes)
    for key in ("status", "tests", "accounted"):  # Any other may be absent while all is well.
        for place in each(getattr(given, key)):
            if all(seen.at(place, name) is None for name in probes):
                raise Unlearned(
                    f"what {key} = {place!r} is: it finds nothing", f'{key} = "a.b"', probes["edit"]
                )
    if runs is None:
        runs = bool(given.status or any(probe.ran for probe in probes.values()) or verdicts(seen))
    found = {"tests": _run_tests(seen) if runs else _chosen_tests(seen), "full": _full(seen)}
    if runs:
        given = given if given.status else with_status(given, seen, has_exit_code)
        found |= {"accounted": _accounted(seen), "unmapped": _unmapped(seen)}
        found |= {"degraded": _degraded(seen), "reason": _reason(seen)}
    elif not (given.tests or found["tests"]):
        raise Unlearned("where the selected tests are (tests)", 'tests = "affected[].path"', probes["edit"])
    open_keys = (key for key in found if getattr(given, key) is None)
    return replace(given, **{key: one_or_more((*dict.fromkeys(found[key]),)) for key in open_keys}), runs


def _test_places(seen: Seen) -> list[str]:
    """Those that hold a test in some probe, or whose name says that they would."""
    return [
        place
        for place in seen.places
        if not (NOT_RUN.search(words(place)) or UNMAPPED.search(words(place)))
        if "test" in last_key(place) or not _CHANGES.search(last_key(place))
        if seen.held(place) - seen.sources(place)
        or (place.endswith("[]") and not seen.values(place) and "tests" in last_key(place))
    ]


def _lists_all(seen: Seen, place: str) -> bool:
    return all((name, test) in seen.held(place) for name in seen.plain for test in seen.probes[name].tests)


def _run_tests(seen: Seen) -> list[str]:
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

    places = [p for p in _test_places(seen) if not (_COMMAND.search(words(p)) or seen.sources(p))]
    true = [place for place in places if agrees(place) and not ACCOUNTED.search(words(place))]
    # A bare `tests` may be all that there are, if another place has those that ran.
    inventories = [
        p for p in places if true and _lists_all(seen, p) and not (p in true or _RAN.search(words(p)))
    ]
    claims = [place for place in places if is_claim(place) and place not in inventories]
    commands = (re.sub(r"\[\*\]\[\d+\]$", "[][]", p) for p in seen.places if _COMMAND.search(last_key(p)))
    return claims if any(map(seen.held, claims)) else claims + (true or [*filter(agrees, commands)])[:1]


def _chosen_tests(seen: Seen) -> list[str]:
    """For a tool that only chooses, any place that may be a part of its choice is taken for one."""

    def only_marked(place: str) -> str:
        flags = (key for key, values in seen.fields(place).items() if any(value is False for value in values))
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


def _full(seen: Seen) -> list[str]:
    said = (_RUN_ALL.search(text) for text in seen.values("@", "unused") if isinstance(text, str))
    found = [test for each in said if each and seen.is_calm(test := f"contains(@, {literal(each[0])})")]
    for place in filter(is_scalar, seen.places):
        name, values = words(place), seen.values(place)
        if re.search(r"\b(analy|index|graph)", name) or any(each.search(name) for each in _CAUSES):
            continue
        is_strategy = _STRATEGY.fullmatch(name) and not re.match("fall|default", name)
        for word in sorted({value for value in values if isinstance(value, str)}):
            is_usual = usual_meaning(word) == "full" or re.fullmatch(
                "(full )?fall ?back( full)?", spelled(word)
            )
            test = f"{place} == {literal(word)}"
            is_own_word = is_strategy and not usual_meaning(word) and seen.says(test, "full")
            is_raised = (is_usual or is_own_word) and seen.is_raised(test, "full", *_FALLBACKS)
            found += [test] if is_raised or (word == "full" and name in ("strategy", "scope")) else []
        if _WHOLE.search(name) and all(isinstance(value, bool) for value in values):
            found += [place] if seen.is_raised(place, "full", *_FALLBACKS) else []
    return found


def _source_places(seen: Seen) -> list[str]:
    """Those that hold changed files, the fullest first, but not as the evidence in a file's entry."""
    places = (p for p in seen.places if len(re.findall(r"\[\]|\*", p)) < 2 and not UNMAPPED.search(words(p)))
    return sorted(filter(seen.sources, places), key=lambda place: -len(seen.held(place)))


def _by_entry(seen: Seen, place: str) -> Iterator[tuple[str, str | None]]:
    """Where a file's entry says whether it is accounted for: those that are, and the others."""
    for field, values in seen.fields(place).items():
        name = spelled(field) or last_key(place)
        said = sorted(
            {value for value in values if isinstance(value, str) and re.fullmatch(r"[\w-]+", value)}
        )
        if all(isinstance(value, bool) for value in values):
            yes, no = where(place, field), where(place, f"!({field})")
            yield from [(no, yes)] if UNMAPPED.search(name) else [(yes, no)] if ACCOUNTED.search(name) else []
        elif any(UNMAPPED.search(spelled(word)) or ACCOUNTED.search(spelled(word)) for word in said):
            word = literal(next((word for word in said if UNMAPPED.search(spelled(word))), "unmapped"))
            yield where(place, f"{field} != {word}"), where(place, f"{field} == {word}")


def _has_unused(seen: Seen, expression: str) -> bool:
    paths = (path for path in texts("@", seen.at(expression, "unused")) if f"/{ORPHAN}." in path)
    return any(reservations.stands(path, seen.probes["unused"].output, is_sure=False) for path in paths)


def _accounted(seen: Seen) -> list[str]:
    named, covered = list[str](), set[tuple[str, str]]()
    places = [place for place in _source_places(seen) if ACCOUNTED.search(words(place))]
    for place in [place for place in places if "account" in words(place)] or places:
        expression = next(_by_entry(seen, place), (place,))[0]
        if seen.held(place) - covered and not (
            _VAGUE.search(last_key(place)) and _has_unused(seen, expression)
        ):
            named.append(expression)
            covered |= seen.held(place)
    marked = (accounted for place in _source_places(seen) for accounted, _ in _by_entry(seen, place))
    # Each changed file may have its tests beside it, under a name that says no more than that.
    tested = (
        where(place, field)
        for place in _source_places(seen)
        for field, values in seen.fields(place).items()
        if ACCOUNTED.search(spelled(field))
        or ("tests" in spelled(field) and all(isinstance(v, list) for v in values))
    )
    empty = (
        place for place in seen.places if not seen.values(place) and last_key(place).startswith("accounted")
    )
    return named or [*marked, *tested, *empty][:1]


def _flags(seen: Seen, name: re.Pattern[str], probe: str) -> list[str]:
    """By the name of a place, or by a word that appears there only in this probe."""
    once, others = list[str](), list[str]()
    for place in (place for place in seen.places if not _SETTING.search(words(place))):
        values, holder = seen.values(place), _up_to(name, place)
        if holder and is_scalar(holder):
            is_flag = holder == place and all(isinstance(value, bool) for value in values)
            is_listed = bool(seen.sources(place)) and holder.endswith(("unmapped", "unmapped_files"))
            once += [holder] if is_flag or is_listed or seen.is_calm(holder) else []
        elif holder:
            # One source of several may be degraded, and the outcome not.
            others += [holder] if seen.is_raised(holder, probe) and not _narrows(seen, probe) else []
        elif is_scalar(place.removesuffix("[]")):
            for word in sorted(
                {value for value in values if isinstance(value, str) and name.fullmatch(spelled(value))}
            ):
                test = ("contains(%s, %s)" if place.endswith("[]") else "%s == %s") % (place, literal(word))
                once += [test] if seen.is_raised(test, probe) or _HEALTH.fullmatch(words(place)) else []
    return once or others


def _narrows(seen: Seen, probe: str) -> bool:
    return seen.probes[probe].ran != seen.probes[probe].tests


def _unmapped(seen: Seen) -> list[str]:
    marked = [each for place in _source_places(seen) for _, each in _by_entry(seen, place) if each]
    return _flags(seen, UNMAPPED, "unused") + marked[:1]


def _degraded(seen: Seen) -> list[str]:
    inverted = (
        f"{place} == `false`" for place in seen.places if is_scalar(place) and _HEALTHY.search(words(place))
    )
    return _flags(seen, _DEGRADED, "unparsable") + [
        test for test in inverted if seen.is_raised(test, "unparsable")
    ]


def _reason(seen: Seen) -> list[str]:
    """All the places where one may be, since an outcome is blamed only if none holds any."""
    named, others = list[str](), list[str]()
    for place in seen.places:
        is_text = all(
            isinstance(value, str) and usual_meaning(value) != "full" for value in seen.values(place)
        )
        if not is_text or _COMMAND.search(words(place)) or _LOG.search(last_key(place)):
            continue
        holder = _up_to(_REASON, place)
        if holder and (seen.is_calm(place) or (is_scalar(holder) and not re.search(r"[(*]", place))):
            named.append(holder)
        elif not seen.held(place):
            (named if seen.is_calm(place) and _REMARK.search(words(place)) else others).append(place)
    for probe in (name for name in _FALLBACKS if not any(seen.says(place, name) for place in named)):
        for place in others:
            said = (text for text in seen.values(place, probe) if " " in text or _REASON.search(words(place)))
            named += [place] if any(_EXPLAINS.search(spelled(text)) for text in said) else []
    is_shown = any(_REASON.search(words(p)) or "back" in words(p) or seen.says(p, *_FALLBACKS) for p in named)
    return named if is_shown else []


def _up_to(name: re.Pattern[str], place: str) -> str | None:
    """The place, cut after the first key that has the name. None if no key has it."""
    keys = re.sub(r"^keys\((.*)\)$", r"\1", place).split(".")
    last = next((position for position, key in enumerate(keys) if name.search(spelled(key))), None)
    return None if last is None else re.sub(r"(\[\*?\]|\[\d+\])+$", "", ".".join(keys[: last + 1]))

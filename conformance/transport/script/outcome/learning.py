"""Works out from a runtime's outcomes for the probes where it puts each claim.

A field is known by how it varies between the probes, or by its name. Neither is enough alone: a runtime has
words of its own, and a fault takes away the very variation that would show a field. What neither settles is
left unread.
"""

import re
from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from conformance.model.naming import paths_named
from conformance.model.witnesses import ORPHAN
from conformance.transport.script.binding import each, texts, usual_meaning
from conformance.transport.script.outcome import OutcomeBinding, reservations
from conformance.transport.script.outcome.seen import (
    Outcomes,
    Probe,
    Signal,
    is_word,
    last_key,
    showing,
    unlearned,
    words,
)
from conformance.transport.script.outcome.status import verdicts, with_status
from conformance.transport.script.outcome.words import ACCOUNTED, NOT_RUN, UNMAPPED, spelled
from conformance.transport.script.places import is_scalar, literal, one_or_more, where

_RAN = re.compile(r"\b(select\w*|chosen|picked|executed|ran|run|passed|results)\b")
_TESTS = re.compile(r"tests|test (files|cases|ids)|targets|specs|cases")
_NOT_TESTS = re.compile(
    r"\b(sources?|evidence|analy\w+|graph|neighbo\w+|predict\w+|candidates?|considered|known|discover\w+"
    r"|available|inventory|total|all|via|chain|edges|because|opaque|uncertain|limitations?)\b"
)
_COMMAND = re.compile(r"\b(commands?|cmds?|argv|args|invocations?)\b")
_LOG = re.compile(r"\b(stdout|stderr|output|logs?|tail|excerpt|time\w*|hash|fingerprint|id)\b")
_EVIDENCE = re.compile(r"\b(via|chain|edges|graph|evidence|because|reasons?|select\w*|imports?)\b")
_ASIDE = re.compile(r"\b(ignor|skip|exclu|warn|note|message|reason|detail|subject)")
_CHANGES = re.compile(r"\b(chang|modif|touch|dirty|diff)")
_STRATEGY = re.compile(r"(\w+ )?(strategy|scope|mode|selection|breadth)")
_WHOLE = re.compile(r"\b(fall ?back|fell|full|all|whole|everything|escalated)\b")
_DEGRADED = re.compile(r"(?<!not )\b(degrad|impair|unhealthy|unreliable)\w*")
_HEALTH = re.compile(
    r"(\w+ )?(analysis|health|healthy|quality|integrity|fidelity)"
    r"|(analysis|impact|engine|index|graph) (is )?(status|state|condition|ok|complete|sound|reliable)"
)
_EVENT = re.compile(
    r"\b(pars\w+|syntax|errors?|warn\w*|methods?|mode|engines?|confidence|risk|conservative|cautious|widened"
    r"|cached?|fresh\w*)\b"
)
"""It tells what happened or how that was made up for, which a right runtime may say and still narrow."""
_SETTING = re.compile(r"\b(on|when|if|allow\w*|requires?|conditions?|rules?|available)\b")
_REASON = re.compile(r"\b(reasons?|why|causes?|because|explanation|rationale|justification)\b")
_REMARK = re.compile(
    r"\b(notes?|warnings?|messages?|details?|remarks?|triggers?|fall ?backs?|escalations?)\b"
)
_EXPLAINS = re.compile(rf"{UNMAPPED.pattern}|\b(because|maps|pars\w+|degrad\w+|fall\w*|fell)\b")
_CAUSES = (UNMAPPED, _DEGRADED, _SETTING, ACCOUNTED, re.compile(r"\b(analy|index|graph)"))
_VOUCHES = re.compile(rf"{ACCOUNTED.pattern}|^(tested|exercised|reached|linked|owned|guarded)\b")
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
    seen = Outcomes(probes)
    for key in ("status", "tests", "accounted"):  # Any other may be absent while all is well.
        for place in each(getattr(given, key)):
            if seen.finds_nothing(place):
                raise unlearned(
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
        raise unlearned("where the selected tests are (tests)", 'tests = "affected[].path"', probes["edit"])
    open_keys = (key for key in found if getattr(given, key) is None)
    return replace(given, **{key: one_or_more((*dict.fromkeys(found[key]),)) for key in open_keys}), runs


def _test_places(seen: Outcomes) -> list[str]:
    """Those that hold a test in some probe, or whose name says that they would."""
    return [
        place
        for place in seen.places
        if not (NOT_RUN.search(words(place)) or UNMAPPED.search(words(place)))
        if "test" in last_key(place) or not _CHANGES.search(last_key(place))
        if seen.held(place) - seen.sources(place)
        or (place.endswith("[]") and not seen.values(place) and "tests" in last_key(place))
    ]


def _lists_all(seen: Outcomes, place: str) -> bool:
    return all((name, test) in seen.held(place) for name in seen.plain for test in seen.probes[name].tests)


def _run_tests(seen: Outcomes) -> list[str]:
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
    if any(map(seen.held, claims)):
        return claims
    # An outcome must list its tests somewhere, so its only list is the claim even where that is untrue.
    is_only = len(places) == 1 and not (_NOT_TESTS.search(words(places[0])) or _lists_all(seen, places[0]))
    only = [p for p in places if is_only and all((n, t) in seen.held(p) for n, t in seen.plain_runs)]
    return claims + (true or [*filter(agrees, commands)] or only)[:1]


def _chosen_tests(seen: Outcomes) -> list[str]:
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


def _full(seen: Outcomes) -> list[str]:
    def is_named(signal: Signal) -> bool:
        name, value = words(signal.place), signal.value
        if isinstance(value, bool):
            return value and bool(_WHOLE.search(name))
        is_strategy = _STRATEGY.fullmatch(name) and not re.match("fall|default", name)
        is_usual = usual_meaning(value) == "full" or re.fullmatch(
            "(full )?fall ?back( full)?", spelled(value)
        )
        return bool(is_usual or (is_strategy and not usual_meaning(value) and "full" in signal.probes))

    said = (_RUN_ALL.search(text) for text in seen.values("@", "unused") if isinstance(text, str))
    found = [test for each in said if each and seen.is_calm(test := f"contains(@, {literal(each[0])})")]
    signals = [
        signal
        for signal in seen.signals
        if is_scalar(signal.place) and signal.probes & {"full", *_FALLBACKS}
        if not any(each.search(words(signal.place)) for each in _CAUSES)
    ]
    named = [signal for signal in signals if is_named(signal)]
    whole = {name for name, probe in seen.probes.items() if probe.ran == probe.tests}
    if len(whole) > 1 and not any(signal.probes >= whole for signal in named):
        named += [each for each in signals if each.probes == whole and not _REMARK.search(each.said)][:1]
    # One that always says so has no signal.
    stuck = [p for p in seen.places if words(p) in ("strategy", "scope") and "full" in seen.values(p)]
    return [*found, *(signal.test for signal in named), *(showing(place, "full") for place in stuck)]


def _source_places(seen: Outcomes) -> list[str]:
    """Those that hold changed files, the fullest first, but not as the evidence in a file's entry."""
    places = (p for p in seen.places if len(re.findall(r"\[\]|\*", p)) < 2 and not UNMAPPED.search(words(p)))
    return sorted(filter(seen.sources, places), key=lambda place: -len(seen.held(place)))


def _is_unused(path: str) -> bool:
    return bool(re.search(rf"(^|[/.]){ORPHAN}(\.|$)", path))


def _by_entry(seen: Outcomes, place: str) -> Iterator[tuple[str, str | None]]:
    """Where a file's entry says whether it is accounted for: those that are, and those that are unmapped.

    Only the words that used files got account for a file. Any other may be for one that was never analysed.
    """
    used, beside = seen.fields(place, *seen.plain, "failing"), seen.fields(place, "unused")
    for field, pairs in used.items():
        name, usual = spelled(field) or last_key(place), [value for _, value in pairs]
        # A fallback may change the entry of every file, and not only that of the unused one.
        own = [value for path, value in beside[field] if _is_unused(path)]
        odd = [v for v in own if v not in usual and sum(v == other for _, other in beside[field]) == 1]
        if all(isinstance(value, bool) for value in usual):
            yes, no = where(place, field), where(place, f"!({field})")
            if UNMAPPED.search(name) or (odd == [True] and not ACCOUNTED.search(name)):
                yield no, yes
            elif ACCOUNTED.search(name) or odd == [False]:
                yield yes, no
        elif all(map(is_word, usual)):
            said = sorted({value for _, value in seen.fields(place)[field] if is_word(value)})
            bad = [word for word in said if UNMAPPED.search(spelled(word))]
            good = [w for w in said if w not in bad and (w in usual or ACCOUNTED.search(spelled(w)))]
            if good and (odd or bad or any(_VOUCHES.search(spelled(word)) for word in good)):
                lost = [*bad, *filter(is_word, odd)][:1]
                yield (
                    where(place, f"contains([{', '.join(map(literal, good))}], {field})"),
                    where(place, f"{field} == {literal(lost[0])}") if lost else None,
                )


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
        fit = (p for p in lists if not (_CHANGES.search(last_key(p)) or _EVIDENCE.search(words(p))))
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


def _accounted(seen: Outcomes) -> list[str]:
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
        for field in seen.fields(place)
        if ACCOUNTED.search(spelled(field)) or _holds_tests(seen, place, field)
    )
    empty = (
        place for place in seen.places if not seen.values(place) and last_key(place).startswith("accounted")
    )
    return named or [*marked, *tested, *_split_by_use(seen, is_used=True), *empty][:1]


def _flags(seen: Outcomes, name: re.Pattern[str], probe: str) -> list[str]:
    """By the name of a place, or by a word there that says so."""
    once, others = list[str](), list[str]()
    for place in (place for place in seen.places if not _SETTING.search(words(place))):
        values, holder = seen.values(place), _up_to(name, place)
        if holder and is_scalar(holder):
            is_flag = holder == place and all(isinstance(value, bool) for value in values)
            is_listed = bool(seen.sources(place)) and holder.endswith(("unmapped", "unmapped_files"))
            once += [holder] if is_flag or is_listed or seen.is_calm(holder) else []
        elif holder:
            # One source of several may be degraded, and the outcome not.
            is_whole = seen.is_raised(holder, probe) and seen.probes[probe].ran == seen.probes[probe].tests
            others += [holder] if is_whole else []
        elif is_scalar(place.removesuffix("[]")):
            tests = (showing(place, v) for v in values if is_word(v) and name.fullmatch(spelled(v)))
            is_state = _HEALTH.fullmatch(words(place)) or words(place) in ("status", "state")
            once += [test for test in tests if is_state or seen.is_raised(test, probe)]
    return once or others


def _unmapped(seen: Outcomes) -> list[str]:
    marked = [each for place in _source_places(seen) for _, each in _by_entry(seen, place) if each]
    return _flags(seen, UNMAPPED, "unused") + marked[:1] or _split_by_use(seen, is_used=False)[:1]


def _degraded(seen: Outcomes) -> list[str]:
    """An outcome must say it somehow. Without the word, it is what turns when a file cannot be parsed."""

    def is_health(place: str) -> bool:
        return bool(_HEALTH.fullmatch(" ".join(words(place).split()[-2:])))

    turned = [s for s in seen.signals if "unparsable" in s.probes and s.probes <= {*_FALLBACKS}]
    named = _flags(seen, _DEGRADED, "unparsable") or [s.test for s in turned if is_health(s.place)]
    if named or any(is_health(place) and is_scalar(place) for place in seen.places):
        return named
    alone = [
        signal.test
        for signal in turned
        if is_scalar(signal.place)
        and not any(s.place == signal.place for s in seen.signals if "unused" in s.probes)
        if not any(each.search(signal.said) for each in (_EVENT, _REASON, _REMARK, _WHOLE))
    ]
    return alone if len(alone) == 1 else []


def _reason(seen: Outcomes) -> list[str]:
    """All the places where one may be, since an outcome is blamed only if none holds any."""
    named, others = list[str](), list[str]()
    for place in seen.places:
        is_text = all(
            isinstance(value, str) and usual_meaning(value) != "full" for value in seen.values(place)
        )
        is_of_failure = seen.values(place) == seen.values(place, "failing") != []
        if not is_text or is_of_failure or _COMMAND.search(words(place)) or _LOG.search(last_key(place)):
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
    # A field may have a word for each cause, and another for none.
    causes = [
        s.place for s in seen.signals if isinstance(s.value, str) and len(s.probes & {*_FALLBACKS}) == 1
    ]
    named = named or [place for place in causes if causes.count(place) > 1][:1]
    is_shown = any(_REASON.search(words(p)) or "back" in words(p) or seen.says(p, *_FALLBACKS) for p in named)
    return [_unless_idle(seen, place) for place in named] if is_shown else []


def _unless_idle(seen: Outcomes, place: str) -> str:
    """A reason may have a word, such as `not_applicable`, for when there is none."""
    usual = seen.values(place, *seen.plain)
    is_idle = is_scalar(place) and len({*usual}) == 1 and is_word(usual[0]) and not seen.is_calm(place)
    if is_idle and {*seen.values(place, *_FALLBACKS)} - {*usual}:
        return f"{place} != {literal(usual[0])} && {place}"
    return place


def _up_to(name: re.Pattern[str], place: str) -> str | None:
    """The place, cut after the first key that has the name. None if no key has it."""
    keys = re.sub(r"^keys\((.*)\)$", r"\1", place).split(".")
    last = next((position for position, key in enumerate(keys) if name.search(spelled(key))), None)
    return None if last is None else re.sub(r"(\[\*?\]|\[\d+\])+$", "", ".".join(keys[: last + 1]))

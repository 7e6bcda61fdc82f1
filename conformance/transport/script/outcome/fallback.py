"""Finds the places where an outcome says that the whole suite ran, that it is degraded, and why."""

import re

from conformance.transport.script.binding import usual_meaning
from conformance.transport.script.outcome.seen import (
    Outcomes,
    Signal,
    is_word,
    last_key,
    showing,
    words,
)
from conformance.transport.script.outcome.words import ACCOUNTED, COMMAND, UNMAPPED, spelled
from conformance.transport.script.places import is_scalar, literal

_LOG = re.compile(r"\b(stdout|stderr|output|logs?|tail|excerpt|time\w*|hash|fingerprint|id)\b")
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
_RUN_ALL = re.compile(
    r"\b(run(ning)? (all|everything)|all tests|(full|whole|entire) (test )?(suite|run))\b", re.I
)
_FALLBACKS = ("unused", "unparsable")
"""The probes in which a scoped plan may end in the whole suite."""


def find_full(seen: Outcomes) -> list[str]:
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
        fitting = (signal for signal in signals if signal.probes == whole)
        named += [s for s in fitting if not (_REMARK.search(s.said) or _EVENT.search(s.said))][:1]
    # One that always says so has no signal.
    stuck = [p for p in seen.places if words(p) in ("strategy", "scope") and "full" in seen.values(p)]
    return [*found, *(signal.test for signal in named), *(showing(place, "full") for place in stuck)]


def find_flags(seen: Outcomes, name: re.Pattern[str], probe: str) -> list[str]:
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


def find_degraded(seen: Outcomes) -> list[str]:
    """An outcome must say it somehow. Without the word, it is what turns when a file cannot be parsed."""

    def is_health(place: str) -> bool:
        return bool(_HEALTH.fullmatch(" ".join(words(place).split()[-2:])))

    turned = [s for s in seen.signals if "unparsable" in s.probes and s.probes <= {*_FALLBACKS}]
    named = find_flags(seen, _DEGRADED, "unparsable") or [s.test for s in turned if is_health(s.place)]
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


def find_reason(seen: Outcomes) -> list[str]:
    """All the places where one may be, since an outcome is blamed only if none holds any."""
    named, others = list[str](), list[str]()
    for place in seen.places:
        is_text = all(
            isinstance(value, str) and usual_meaning(value) != "full" for value in seen.values(place)
        )
        is_of_failure = seen.values(place) == seen.values(place, "failing") != []
        if not is_text or is_of_failure or COMMAND.search(words(place)) or _LOG.search(last_key(place)):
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

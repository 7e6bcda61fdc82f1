"""Finds the place where an outcome says whether its tests passed.

It may also say whether the call went well, or how far its job has come, in much the same words.
"""

import json
import re
from typing import Any

from msgspec.structs import replace

from conformance.transport.script.outcome import OutcomeBinding
from conformance.transport.script.outcome.seen import Outcomes, Probe, unlearned, words
from conformance.transport.script.outcome.words import spelled, usual_status
from conformance.transport.script.places import is_scalar

_STATUS = re.compile(
    r"\b(status|result|verdict|outcome|conclusion|state|pass\w*|ok|success\w*|green|verified)$"
)
_OF_ANOTHER = re.compile(
    r"\b(plan|analy\w+|index|sources?|graph|cache|fresh\w*|stale\w*|impact|fallback|health)\b"
)
_EXIT_CODE = re.compile(r"\b(exit( code| status)?|return ?code|rc)$")
_ASIDE = re.compile(rf"{_OF_ANOTHER.pattern}|\b(retr|rerun|flak|stopped|truncated|logs?\b|warn)")
_FAILURES = re.compile(r"\b(fail\w*|errors?)( tests| count)?$")


def _candidates(seen: Outcomes) -> list[str]:
    return [place for place in seen.places if not _OF_ANOTHER.search(words(place))]


def verdicts(seen: Outcomes) -> list[str]:
    """The places that say in so many words whether tests passed."""

    def is_verdict(key: str, value: Any) -> bool:
        if isinstance(value, bool):
            return bool(re.search(r"\b(passed|green|verdict( ok)?)$|^(tests )?failed$", key))
        is_plain_word = re.fullmatch(r"(tests |all )?(pass(ed)?|fail(ed)?|green|red)", spelled(value))
        is_plain_key = re.search(r"\b(verdict|conclusion)$", key) and usual_status(value)
        return bool(_STATUS.search(key) and (is_plain_word or is_plain_key))

    places = filter(is_scalar, _candidates(seen))
    return [place for place in places if is_verdict(words(place), seen.at(place, "edit"))]


def with_status(given: OutcomeBinding, seen: Outcomes, has_exit_code: bool) -> OutcomeBinding:
    """Without a status, a command's exit code stands for one."""
    first, failing = seen.probes["edit"], seen.probes.get("failing")
    failing = failing if failing and failing.broken & failing.ran else None

    def tells(place: str) -> bool:
        good, bad = seen.at(place, "edit"), seen.at(place, "failing")
        is_steady = all(seen.at(place, name) == good for name in seen.plain)
        return bool(failing and is_steady and None not in (good, bad) and good != bad)

    def is_named(place: str) -> bool:
        value = seen.at(place, "edit")
        if isinstance(value, str):
            return " " not in value and bool(_STATUS.search(words(place)) or usual_status(value))
        return isinstance(value, bool) and any(name.search(words(place)) for name in (_STATUS, _FAILURES))

    named = list(filter(is_named, filter(is_scalar, _candidates(seen))))
    plainest = sorted(verdicts(seen), key=lambda place: (place.count("."), not tells(place)))
    # In words of its own, the status is the one thing that turns only when a test fails.
    turned = [s for s in seen.signals if s.probes == {"failing"} and is_scalar(s.place) and tells(s.place)]
    # A boolean may be for one way to fail out of several, so an exit code is the better guide.
    has_code = (has_exit_code and failing and failing.is_error) or any(
        map(_EXIT_CODE.search, map(words, seen.places))
    )
    fit = (s for s in turned if not (_ASIDE.search(s.said) or (has_code and isinstance(s.value, bool))))
    only = [signal.place for signal in fit if len(turned) == 1]
    if place := next(iter([*plainest, *filter(tells, named), *only]), None):
        good, bad = seen.at(place, "edit"), seen.at(place, "failing")
        is_inverted = good is False and (place in only or _FAILURES.search(words(place)))
        is_word = isinstance(good, str) and tells(place)
        passed = good if is_inverted or (is_word and not usual_status(good)) else None
        failed = bad if is_word and not usual_status(bad) else None
        passed = passed if given.passed is None else given.passed
        return replace(given, status=place, passed=passed, failed=given.failed or failed)
    return replace(given, status=_indirect(given, seen, named, has_exit_code, failing or first))


def _indirect(
    given: OutcomeBinding, seen: Outcomes, named: list[str], has_exit_code: bool, shown: Probe
) -> str | None:
    """A count of failures will not do: it is also 0 when the runner dies, which is no pass."""

    def meanings(place: str) -> tuple[str | None, ...]:
        return tuple(
            given.meaning_of(seen.at(place, name)) for name in ("edit", "failing")[: 1 + bool(shown.broken)]
        )

    telling = [place for place in _candidates(seen) if meanings(place) in (("passed",), ("passed", "failed"))]
    codes = [place for place in telling if _EXIT_CODE.search(words(place))]
    exits = has_exit_code and not seen.probes["edit"].is_error and (shown.is_error or not shown.broken)
    unmoved = [place for place in named if _STATUS.search(words(place)) and meanings(place)[0] == "passed"]
    if unmoved and shown.broken and (telling or exits):
        what = f"whether {unmoved[0]}, which is the same when a test fails, is the tests' status (status)"
        raise unlearned(what, f"status = {json.dumps((codes or telling or unmoved)[0])}", shown)
    if codes or exits:
        return next(iter((*unmoved, *codes)), None)
    # Nothing tells a failure from a pass, so what is named for that is at fault.
    stuck = (place for place in _candidates(seen) if _EXIT_CODE.search(words(place)))
    if place := next(iter((*unmoved, *(() if telling else stuck))), None):
        return place
    raise unlearned("where the status is (status)", f"status = {json.dumps((*telling, 'a.b')[0])}", shown)

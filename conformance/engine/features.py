"""What a case reached, as short texts that `fuzz` compares: clauses, classes of values and kinds of answer.

The implementation is another process, so there is no coverage of its code to go by. These stand in for it.
"""

import re
import unicodedata
from collections.abc import Iterator
from itertools import combinations
from typing import Any, NamedTuple

import msgspec

from conformance.engine.result import CaseResult
from conformance.engine.values import PATHS, PATTERNS, REFS, TEXTS
from conformance.model.case import Case
from conformance.rules.history import Call
from conformance.transport import Refusal

KINDS = {
    "clause": ("check", "checks"),
    "answer": ("kind of answer", "kinds of answer"),
    "value": ("value class", "value classes"),
    "steps": ("pair of steps", "pairs of steps"),
}
"""Each feature begins with one of these keys."""
_DECISIONS = ("strategy", "reasons", "fallback_reasons", "source", "status", "accepted", "exit_code")
_CHOICES = (
    *("kind", "into", "mode", "during", "via", "tracking", "place", "id_style", "type", "basis", "axis"),
    *("status", "fingerprint", "base_as", "behaviour"),
)
_TERM = re.compile(r"[a-zA-Z][a-zA-Z_-]{2,30}")


class Explored(NamedTuple):
    case: Case
    features: frozenset[str]
    broken: tuple[str, ...]
    """The checks."""


def features_of(result: CaseResult) -> frozenset[str]:
    steps = [step for step in msgspec.to_builtins(result.case.steps) if step["step"] != "check"]
    return frozenset(
        {f"clause {name}" for name in result.judgement.reached}
        | {f"value {step['step']}{each}" for step in steps for each in _classes("", step)}
        | {f"answer {result.secrets.conceal(_kind_of(call))}" for call in result.history.calls}
        | {f"steps {one} {other}" for one, other in combinations(sorted({step["step"] for step in steps}), 2)}
    )


def _classes(key: str, value: Any) -> Iterator[str]:
    match value:
        case dict():
            for name, item in value.items():
                if name in ("variables", "settings"):
                    yield from (f" {each}" for each in item)
                elif name not in ("step", "part", "edits", "forgery") and _TERM.fullmatch(name):
                    yield from _classes(name, item)
        case list() | tuple():
            yield f" {key}: {_magnitude(len(value))} items"
            yield from (each for item in value for each in _classes(key, item))
        case bool() | None:
            yield f" {key}: {value}"
        case int():
            yield f" {key}: {_magnitude(value)}"
        case str() if key in PATHS | REFS | TEXTS | PATTERNS:
            yield f" {key}: {_magnitude(value.count('/'))} slashes"
            yield f" {key}: {_magnitude(len(value))} characters"
            # Outside ASCII, programs treat the characters of one category alike.
            unusual = set(re.findall("[^a-zA-Z0-9]", value))
            odd = {repr(each) if each.isascii() else unicodedata.category(each) for each in unusual}
            yield from (f" {key}: has {each}" for each in odd if key not in TEXTS or len(each) != 3)
        case str() if key in _CHOICES:
            yield f" {key}: {value}"


def _magnitude(number: int) -> str:
    return "no" if number == 0 else f"under {4 ** ((abs(number).bit_length() + 1) // 2)}"


def _kind_of(call: Call) -> str:
    if call.result is None:
        reason = call.answer.reason if isinstance(call.answer, Refusal) else "no answer"
        return f"{call.method[:20]}: {str(reason)[:30]}"
    # A script names its reasons in its own way. Any term in its output that is no file's name may be one.
    own = call.result.get("output") if call.argv else None
    paths = "/".join((*call.world.disk, *call.world.head_tree, *call.world.refs)) if own else ""
    terms = {term for term in _terms(own, None) if term not in paths} | {*_terms(call.result, "")}
    return f"{call.method}: {' '.join(sorted(terms)[:12])}"


def _terms(value: Any, key: str | None) -> Iterator[str]:
    """Without a key, from anywhere in the value, and otherwise only from the keys that hold a decision."""
    if isinstance(value, dict):
        for name, item in value.items():
            yield from _terms(item, None if key is None else name)
    elif isinstance(value, list):
        yield from (term for item in value[:100] for term in _terms(item, key))
    elif key is None or key in _DECISIONS:
        if isinstance(value, str) and _TERM.fullmatch(value) and not re.fullmatch("[a-f]+", value):
            yield value
        elif key and isinstance(value, int):
            yield f"{key}={bool(value)}"

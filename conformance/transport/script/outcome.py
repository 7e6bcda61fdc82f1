"""The table `[outcome]` of conformance.toml: how a runtime's outcome is read.

A reading must never put a claim into an outcome that its author did not make. So where an outcome qualifies
what a place says, as when it marks a listed test as skipped, the qualification wins.
"""

import json
import re
from collections.abc import Iterator
from typing import Any

import msgspec

from conformance.transport.script.binding import (
    Words,
    checking,
    converted,
    each,
    require_expression,
    search,
    texts,
    toml,
    usual_meaning,
)
from conformance.transport.script.places import leaves

Value = str | bool | int
CLAIMS = ("tests", "full", "accounted", "unmapped", "degraded", "reason")

# These match a name as `spelled` gives it.
ACCOUNTED = re.compile(
    r"(?<!not )\b(account\w*|mapp(ed|ings?)|map|cover(ed|age)|explained|handled|attribut(ed|ions?))\b"
)
UNMAPPED = re.compile(
    r"\b(un|not )(mapped|mappable|accounted|covered|explained|tested|attributed)\b|\borphan"
    r"|\b(no|without) tests?\b"
)
NOT_RUN = re.compile(
    r"\b(skip\w*|deselect\w*|exclu\w*|omit\w*|ignor\w*|dropped|cached|reused|left out|pruned|truncated"
    r"|deferred|(un|not )(run|ran|selected|executed|affected|impacted|needed))\b"
)
_STATUS_WORDS = {
    "failed": r"fail\w*|errors?|errored|red|broken|nok|ko|bad|crash\w*|time(d )?out|abort\w*|interrupted"
    r"|killed|unsuccessful|unverified|not (ok|passed)",
    "refused": r"refus\w*|reject\w*|denied|invalid|blocked",
    "idle": r"skip\w*|no tests?|nothing|no ?op|not run|empty|none",
    "passed": r"pass(ed|es|ing)?|green|ok|okay|success(ful)?|succeeded|verified|clean|good",
}
_DISCLAIMER = re.compile(
    rf"{UNMAPPED.pattern}|\b(none|unknown|unresolved|missing|fall ?back|full|suite|all)\b"
)
_SET_ASIDE = re.compile(r"\b(ignor|skip|exclu|exempt|inert|docs?\b|delet|remov|renam|exact|direct)")
_VIRTUE = re.compile(r"selected|run|ran|executed|mapped|covered|accounted( for)?")
_STALE = re.compile(r"\b(stale\w*|moved|outdated|drift\w*|mismatch\w*|replan\w*)\b")
_PLAN_ID = re.compile(r"(plan |changes? )*(id|key|hash|digest|fingerprint)")
_DIGEST = re.compile(r"(?:sha\d+[:-]|plan[_-])?([\w+/=-]{7,})")
_CHANGES = re.compile(r"\b(plan|change[ds]?|request)\b")


class OutcomeBinding(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """None stands for what is still to be learned or, after that, for what the outcome does not show."""

    status: str | None = None
    passed: Value | tuple[Value, ...] | None = None
    failed: Value | tuple[Value, ...] | None = None
    tests: Words | None = None
    full: Words | None = None
    accounted: Words | None = None
    unmapped: Words | None = None
    degraded: Words | None = None
    reason: Words | None = None

    def lines(self) -> dict[str, str]:
        """As TOML, by key."""
        given = {key: value for key, value in msgspec.structs.asdict(self).items() if value is not None}
        return {key: f"outcome.{key} = {toml(value)}" for key, value in given.items()}

    def meaning_of(self, status: Any) -> str | None:
        """`passed`, `failed`, `refused`, `idle` (nothing ran) or `unknown`. None if there is no status."""
        if isinstance(status, list):  # One for each test or command.
            meanings = set(map(self.meaning_of, status))
            return next(
                (m for m in ("failed", "refused", "unknown", "passed", "idle") if m in meanings), None
            )
        if status is None:
            return None
        for meaning, given in (("passed", self.passed), ("failed", self.failed)):
            # As JSON, since Python takes false for 0.
            if json.dumps(status) in map(json.dumps, given if isinstance(given, tuple) else [given]):
                return meaning
        if isinstance(status, bool | int):
            is_usual = self.passed is None and json.dumps(status) in ("true", "0")
            return "passed" if is_usual else "failed"
        return usual_status(status) or "unknown"

    def read(self, document: Any) -> dict[str, Any]:
        """The claims, as far as the core looks at them. One that the outcome does not show is left out."""
        claims: dict[str, Any] = {}
        if self.tests:
            lines = (line for text in texts(self.tests, document) for line in re.split("[\n\0]", text))
            claims["tests"] = [line.strip() for line in lines if line.strip()]
            claims["not_run"] = _not_run(document)
        for key in ("full", "unmapped", "degraded", "reason"):
            if expressions := each(getattr(self, key)):
                claims[key] = any(says_something(search(each, document)) for each in expressions)
        if any(usual_meaning(line) == "full" for line in claims.get("tests", ())):
            claims["full"] = True
        if self.accounted:
            listed = texts(self.accounted, document)
            is_complete = claims.get("unmapped") is False
            claims["accounted"] = [path for path in listed if _is_vouched_for(path, document, is_complete)]
            claims["considered"] = sorted({*listed, *_set_aside(document)})
        return claims


def parse(table: Any) -> OutcomeBinding:
    binding = converted(table, OutcomeBinding, "outcome")
    for key in ("status", *CLAIMS):
        for text in each(getattr(binding, key)):
            with checking("outcome", key):
                require_expression(text)
    return binding


def spelled(name: Any) -> str:
    """As words in lower case, whether it was in camel case, snake case or a place."""
    return " ".join(re.findall("[a-z]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", str(name)).lower()))


def usual_status(name: Any) -> str | None:
    words = re.sub(r"\b(no|without) (fail|error)\w*", "ok", spelled(name)) if isinstance(name, str) else ""
    found = [meaning for meaning, pattern in _STATUS_WORDS.items() if re.search(rf"\b({pattern})\b", words)]
    return found[0] if found else None


def says_something(value: Any) -> bool:
    if isinstance(value, list | dict):
        items = value if isinstance(value, list) else [*value.values(), *(key for key in value if "." in key)]
        return any(map(says_something, items))
    if isinstance(value, str):
        return value.strip().lower() not in ("", "none", "null", "no", "false", "n/a", "-")
    return bool(value)


def freshness(document: Any, plan: Any, hashes: list[Any]) -> dict[str, bool]:
    """What lets a reader tell that an outcome is for an earlier plan: a hash of that plan, or a word."""
    ids = (value for place, value in leaves(plan, lambda _: False) if _PLAN_ID.fullmatch(spelled(place)))
    digests = {word[:8] for word in _DIGEST.findall(json.dumps([*hashes, *ids]))}
    text = json.dumps(document)
    words = (
        text for text, _, entry in _mentions(document) if entry is msgspec.UNSET or says_something(entry)
    )
    return {
        "repeats_plan": any(digest in text for digest in digests),
        "calls_plan_stale": any(_STALE.search(spelled(word)) for word in words),
    }


def _mentions(value: Any, keys: str = "", entry: Any = msgspec.UNSET) -> Iterator[tuple[str, str, Any]]:
    """Each text in a document, the keys that lead to it, and the entry that is about it if there is one."""
    if isinstance(value, str):
        yield value, keys, entry
    elif isinstance(value, list):
        for item in value:  # In a list of lists, each is an entry.
            yield from _mentions(item, keys, item if isinstance(item, list) else entry)
    elif isinstance(value, dict):
        for key, item in value.items():
            yield key, keys, item
            is_path = "." in key or "/" in key
            about = value if isinstance(item, str) else msgspec.UNSET
            yield from _mentions(item, keys if is_path else f"{keys} {spelled(key)}", about)


def _remarks(entry: Any) -> Iterator[str]:
    """What an entry says of its file, in words: `{"selected": false}` says `not selected`."""
    for key, value in entry.items() if isinstance(entry, dict) else [("mapped", entry)]:
        name = spelled(key).removeprefix("is ")
        if value is True or (value is False and _VIRTUE.fullmatch(name)):
            yield name if value else f"not {name}"
        yield from (spelled(re.sub(r"\S*[./]\w\S*", "", text)) for text in texts("@", value))


def _not_run(document: Any) -> list[str]:
    mentions = (mention for mention in _mentions(document) if "." in mention[0])
    return sorted(
        {text for text, keys, entry in mentions if any(map(NOT_RUN.search, (keys, *_remarks(entry))))}
    )


def _is_vouched_for(path: str, document: Any, is_complete: bool) -> bool:
    """A bare entry in a list of what is accounted for is a claim. A fuller one may take it back.

    `is_complete` says that the outcome calls no file unmapped, and so stands by an entry without a test.
    """
    mentions = [(keys, entry) for text, keys, entry in _mentions(document) if text == path]
    own = [(keys, entry) for keys, entry in mentions if ACCOUNTED.search(keys)] or mentions

    def is_taken_back(keys: str, entry: Any) -> bool:
        values = entry.values() if isinstance(entry, dict) and entry else [entry]
        lacks_a_test = any(value in ([], {}, None) for value in values) and not is_complete
        group = ACCOUNTED.split(keys)[-1] or ""
        return lacks_a_test or any(map(_DISCLAIMER.search, (group, *_remarks(entry))))

    return not all(is_taken_back(*mention) for mention in own)


def _set_aside(document: Any) -> set[str]:
    """The files that it has dealt with in a way that no probe brought about, such as a moved one."""
    return {
        text
        for text, keys, _ in _mentions(document)
        if "." in text and (ACCOUNTED.search(keys) or (_SET_ASIDE.search(keys) and not _CHANGES.search(keys)))
    }

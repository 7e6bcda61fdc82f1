"""What an outcome says beside its claims, anywhere in it, that takes one back or excuses a gap.

No probe brings about every form that an outcome can take. So that a reading never puts a claim into an
outcome that its author did not make, a reservation wins, as when a listed test is marked as skipped.
"""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from msgspec import UNSET

from conformance.transport.script.binding import texts
from conformance.transport.script.outcome.words import ACCOUNTED, NOT_RUN, UNMAPPED, says_something, spelled
from conformance.transport.script.places import leaves

_DISCLAIMER = re.compile(
    rf"{UNMAPPED.pattern}|\b(none|unknown|unresolved|missing|fall ?back|full|suite|all)\b"
)
_VIRTUE = re.compile(r"selected|run|ran|executed|mapped|covered|accounted( for)?")
_PASSED = re.compile(r"pass(ed)?|ok|green|success|succeeded")
_SET_ASIDE = re.compile(r"\b(ignor|skip|exclu|exempt|inert|docs?\b|delet|remov|renam|exact|direct)")
_CHANGES = re.compile(r"\b(plan|changes|changed files|request)\b")
_STALE = re.compile(r"\b(stale\w*|moved|outdated|drift\w*|mismatch\w*|replan\w*)\b")
_PLAN_ID = re.compile(r"(plan |changes? )*(id|key|hash|digest|fingerprint)")
_DIGEST = re.compile(r"(?:sha\d+[:-]|[a-z]+[_:-](?=\w{7}))?([\w+/=-]{7,})")


class _Mention(NamedTuple):
    text: str
    keys: str
    """Those that lead to it, as words."""
    entry: Any
    """What is said about it: the object or list that holds it, or its value if it is a key."""

    @property
    def remarks(self) -> Iterator[str]:
        """The entry in words: `{"selected": false}` says `not selected`."""
        for key, value in self.entry.items() if isinstance(self.entry, dict) else [("mapped", self.entry)]:
            name = spelled(key).removeprefix("is ")
            if value is True or (value is False and _VIRTUE.fullmatch(name)):
                yield name if value else f"not {name}"
            yield from (spelled(re.sub(r"\S*[./]\w\S*", "", text)) for text in texts("@", value))


def _mentions(value: Any, keys: str = "", entry: Any = UNSET) -> Iterator[_Mention]:
    if isinstance(value, str):
        yield _Mention(value, keys, entry)
    elif isinstance(value, list):
        for item in value:
            yield from _mentions(item, keys, item if isinstance(item, list) else entry)
    elif isinstance(value, dict):
        for key, item in value.items():
            yield _Mention(key, keys, item)
            inner = keys if "." in key or "/" in key else f"{keys} {spelled(key)}"
            yield from _mentions(item, inner, value if isinstance(item, str) else UNSET)


def not_run(document: Any) -> list[str]:
    named = (each for each in _mentions(document) if "." in each.text)
    return sorted(
        {each.text for each in named if NOT_RUN.search(each.keys) or any(map(NOT_RUN.match, each.remarks))}
    )


def called_passed(document: Any) -> list[str]:
    """The names that it marks as passed in so many words, and nowhere as not run."""
    passed, idle = set(), set()
    for each in (each for each in _mentions(document) if " " not in each.text):
        # As a boolean, `ok` may only say that nothing failed.
        is_flag = isinstance(each.entry, dict) and each.entry.get("ok") is True
        remarks = [each.keys.rpartition(" ")[2], *(r for r in each.remarks if not (is_flag and r == "ok"))]
        passed |= {each.text} if any(map(_PASSED.fullmatch, remarks)) else set()
        idle |= {each.text} if any(map(NOT_RUN.search, (each.keys, *remarks))) else set()
    return sorted(passed - idle)


def stands(path: str, document: Any, is_sure: bool) -> bool:
    """Whether the claim that a file is accounted for is left standing by the file's entry.

    An entry without a test takes it back, unless the outcome `is_sure` that no file is unmapped.
    """

    def takes_back(mention: _Mention) -> bool:
        entry, remarks = mention.entry, [ACCOUNTED.split(mention.keys)[-1], *mention.remarks]
        values = entry.values() if isinstance(entry, dict) and entry else [entry]
        is_empty = any(value is not False and value in ([], {}, None, 0) for value in values)
        is_affirmed = is_sure or any(map(_VIRTUE.fullmatch, remarks[1:]))
        return (is_empty and not is_affirmed) or any(map(_DISCLAIMER.search, remarks))

    mentions = [each for each in _mentions(document) if each.text == path]
    return not all(map(takes_back, [each for each in mentions if ACCOUNTED.search(each.keys)] or mentions))


def set_aside(document: Any) -> set[str]:
    """The files that it has dealt with in some way of their own, such as the old end of a move."""
    return {
        text
        for text, keys, _ in _mentions(document)
        if "." in text and (ACCOUNTED.search(keys) or (_SET_ASIDE.search(keys) and not _CHANGES.search(keys)))
    }


def freshness(document: Any, plan: Any, hashes: list[Any]) -> dict[str, bool]:
    """What lets a reader tell that an outcome is for an earlier plan: a hash of that plan, or a word."""
    ids = (value for place, value in leaves(plan, lambda _: False) if _PLAN_ID.fullmatch(spelled(place)))
    digests, text = _DIGEST.findall(json.dumps([*hashes, *ids])), json.dumps(document)
    said = (each.text for each in _mentions(document) if each.entry is UNSET or says_something(each.entry))
    return {
        "repeats_plan": any(digest[:7] in text for digest in digests),  # It may be cut short, as git's are.
        "calls_plan_stale": any(_STALE.search(spelled(words)) for words in said),
    }

"""Terms that every expected answer uses."""

import hashlib
import json
import re
from typing import Any

import rfc8785

from conformance.model.paths import matches, settled_patterns
from conformance.model.world import World

# Where RFC 8785 may depart from `json.dumps`: in the order of keys, which shows beyond U+FFFF.
_BEYOND_PLAIN_TEXT = re.compile("[\ud800-\udfff\U00010000-\U0010ffff]")


class Doubt(Exception):
    """The contract leaves the answer open or can be read two ways, so the call is not made."""


def digest(content: bytes) -> str:
    return "sha256:" + hashlib.sha256(content).hexdigest()


def hash_of(value: Any) -> str:
    # The canonicaliser is twenty times slower, and most values have nothing that needs it.
    text = json.dumps(value, sort_keys=True, ensure_ascii=False, separators=(",", ":"))
    is_plain = (text.isascii() or not _BEYOND_PLAIN_TEXT.search(text)) and _has_only_small_integers(text)
    return "sha256:" + hashlib.sha256(text.encode() if is_plain else rfc8785.dumps(value)).hexdigest()


def _has_only_small_integers(text: str) -> bool:
    integers: set[str] = set()
    others: set[str] = set()
    json.loads(text, parse_int=integers.add, parse_float=others.add, parse_constant=others.add)
    return not others and all(len(digits) < 16 for digits in integers)


def without_hash(plan: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in plan.items() if key != "plan_hash"}


def is_integer(value: Any) -> bool:
    return type(value) is int or (type(value) is float and value.is_integer())


def same(one: Any, other: Any) -> bool:
    """Equality of JSON values: 20.0 is 20, but true is not 1."""
    if one is other or one != other:
        return one is other
    pairs = [(one, other)]
    for ours, theirs in pairs:
        if isinstance(ours, dict):
            pairs += [(value, theirs[key]) for key, value in ours.items() if type(value) is not str]
        elif isinstance(ours, list):
            pairs += zip(ours, theirs, strict=True)
        elif isinstance(ours, bool) != isinstance(theirs, bool):
            return False
    return True


def describe(world: World, path: str) -> dict[str, Any]:
    file = world.disk.get(path)
    return {"path": path, "mode": file and file.mode, "digest": file and file.digest}


def surely_matches(patterns: list[str], path: str) -> bool:
    settled = settled_patterns(tuple(patterns), path)
    if settled and matches(settled, path):
        return True
    if len(settled) < len(patterns):
        raise Doubt("the contract leaves open whether a pattern matches")
    return False


def is_test_file(world: World, policy: dict[str, Any], path: str) -> bool:
    file = world.disk.get(path)
    if file is None or file.mode == "symlink" or not surely_matches(policy["test_patterns"], path):
        return False
    if world.ignores(path) or world.is_nested(path):
        raise Doubt("a file that matches test_patterns is ignored or in another repository")
    return True

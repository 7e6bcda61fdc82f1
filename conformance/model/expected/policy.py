"""The effective policy of a workspace, or what is wrong with its file."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from conformance.model.caching import cached_if_small
from conformance.model.expected.common import Doubt, is_integer
from conformance.model.paths import POLICY_FILE, folders_above, is_utf8, is_valid_pattern
from conformance.model.world import World

DEFAULTS: dict[str, Any] = {
    "enabled": False,
    "executor": "ai_collab",
    "neighbour_limit": 20,
    "max_changed_files": 50,
    "fallback": "full",
    "full_suite_triggers": ["core_path", "release"],
    "core_paths": [],
    "test_patterns": [
        *("*.spec.js", "*.spec.ts", "*.test.js", "*.test.jsx", "*.test.ts", "*.test.tsx"),
        *("*_test.py", "test_*.py"),
    ],
}


def _strings(value: Any, each: Callable[[str], bool] = lambda _: True) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) and each(item) for item in value)


_IS_VALID: dict[str, Callable[[Any], bool]] = {
    "enabled": lambda value: isinstance(value, bool),
    "executor": lambda value: isinstance(value, str) and value != "",
    "neighbour_limit": lambda value: is_integer(value) and 0 <= value <= 1_000,
    "max_changed_files": lambda value: is_integer(value) and 1 <= value <= 100_000,
    "fallback": lambda value: value == "full" or (_strings(value) and value != []),
    "full_suite_triggers": lambda value: _strings(value, ("core_path", "deletion", "release").__contains__),
    "core_paths": lambda value: _strings(value, is_valid_pattern),
    "test_patterns": lambda value: _strings(value, is_valid_pattern) and value != [],
}


@dataclass(frozen=True)
class InvalidPolicy:
    keys: tuple[str, ...] = ()
    """The keys at fault. A message has to name one of them, if there are any."""


def effective_policy(world: World) -> dict[str, Any] | InvalidPolicy:
    file = world.disk.get(POLICY_FILE)
    at_or_above = (world.disk.get(path) for path in (POLICY_FILE, *folders_above(POLICY_FILE)))
    if any(found and found.mode == "symlink" for found in at_or_above):
        raise Doubt("a symbolic link is at or above the policy file")
    if file is None and (POLICY_FILE in world.left_out or POLICY_FILE in world.all_folders()):
        raise Doubt("the policy file is a folder, or is left out of the checkout")
    return _read(file.content) if file else DEFAULTS


@cached_if_small
def _read(content: bytes) -> dict[str, Any] | InvalidPolicy:
    try:
        section = json.loads(content.decode("utf-8-sig"), object_pairs_hook=_unique, parse_constant=_not_json)
    except (ValueError, RecursionError):
        return InvalidPolicy()
    if not is_utf8(json.dumps(section, ensure_ascii=False)):
        raise Doubt("the policy file holds a lone surrogate")
    if not isinstance(section, dict):
        return InvalidPolicy()
    for key in ("verification", "test_scope"):
        section = section.get(key, {})
        if not isinstance(section, dict):
            return InvalidPolicy((key,))
    given = {key: value for key, value in section.items() if not key.startswith("x-")}
    if at_fault := [key for key, value in given.items() if key not in DEFAULTS or not _IS_VALID[key](value)]:
        return InvalidPolicy(tuple(at_fault))
    policy = DEFAULTS | given
    numbers = {key: int(policy[key]) for key in ("neighbour_limit", "max_changed_files")}
    lists = {key: sorted(set(policy[key])) for key in ("full_suite_triggers", "core_paths", "test_patterns")}
    return policy | numbers | lists


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(found := dict(pairs)) < len(pairs):
        raise Doubt("the policy file repeats a key")
    return found


def _not_json(name: str) -> None:
    raise ValueError(name)

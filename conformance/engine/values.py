"""The names and texts in a case. One is always changed in all the steps at once, so that they still agree."""

import re
from collections.abc import Callable
from typing import Any

import msgspec

from conformance.model.case import Case
from conformance.model.paths import POLICY_FILE

PATHS = frozenset(
    {
        "path",
        "destination",
        "target",
        "from",
        "to",
        "source",
        "neighbour",
        "omit",
        "imports",
        "files",
        "folders",
    }
    | {"breaks", "unselected", "unaccounted", "core_paths"}
)
REFS = frozenset({"name", "branch", "base", "other", "at", "to", "source"})
TEXTS = frozenset({"text", "message"})
_ALL = PATHS | REFS | TEXTS


def rewritten(case: Case, change: Callable[[str, str], str]) -> Case | None:
    """`change` is given each field's name and string. None if a step would not take the result."""

    def visit(key: str, value: Any) -> Any:
        if isinstance(value, dict):
            is_policy = value.get("path") == POLICY_FILE
            return {k: v if is_policy or k == "edits" else visit(k, v) for k, v in value.items()}
        if isinstance(value, list | tuple):
            return [visit(key, item) for item in value]
        return (
            change(key, value) if isinstance(value, str) and key in _ALL and value != POLICY_FILE else value
        )

    try:
        return msgspec.convert(visit("", msgspec.to_builtins(case)), Case)
    except (msgspec.ValidationError, UnicodeError):
        return None


def values_in(case: Case, fields: frozenset[str] = _ALL) -> list[str]:
    found: dict[str, None] = {}

    def note(key: str, value: str) -> str:
        found.update({value: None} if key in fields else {})
        return value

    rewritten(case, note)
    return list(found)


def substituted(case: Case, pattern: str, plain: str) -> Case | None:
    return rewritten(case, lambda _, value: re.sub(pattern, lambda _: plain, value))

"""Reads and changes the values in a case. A name is changed in all the steps at once, so that they agree."""

import re
from collections.abc import Callable
from typing import Any

import msgspec
from msgspec.structs import replace

from conformance.model import steps as s
from conformance.model.case import Case
from conformance.model.paths import POLICY_FILE

_OF_FILES = ("path", "destination", "target", "omit", "imports", "files", "folders")
_OF_ANSWERS = ("from", "to", "neighbour", "breaks", "unselected", "unaccounted")
PATHS = frozenset(_OF_FILES + _OF_ANSWERS)
REFS = frozenset({"name", "branch", "base", "other", "at", "to", "source"})
TEXTS = frozenset({"text", "message"})
PATTERNS = frozenset({"pattern", "core_paths", "test_patterns"})
_ALL = PATHS | REFS | TEXTS | PATTERNS


def has_free_values(case: Case) -> bool:
    """Whether the model alone knows the right answers, whatever the names and texts are.

    What a project's tests depend on and how they end is known only by construction, so a change to its
    files could make a right answer look wrong.
    """
    return not any(
        step.part
        or isinstance(step, s.Baseline | s.Import)
        or (isinstance(step, s.Execute) and (step.run is not False or step.analysis is None))
        for step in case.steps
    )


def is_setting(path: str) -> bool:
    """Whether the file tells git, the implementation or a test runner what to do."""
    return path == POLICY_FILE or bool(
        re.search(r"(^|/)\.git\w*$|^(pytest\.ini|package\.json|go\.mod)$", path)
    )


Place = tuple[str | int, ...]
"""The way to a value in a case: the index of a step, and then the names of fields and indexes into them."""


def value_at(case: Case, place: Place) -> Any:
    """None if the place is not there."""
    value: Any = case.steps
    for key in place:
        value = value[key] if isinstance(key, int) else getattr(value, key, None)
    return value


def with_value(case: Case, place: Place, value: Any) -> Case:
    def changed(holder: Any, way: Place) -> Any:
        if not way:
            return value
        key, deeper = way[0], way[1:]
        if isinstance(key, int):
            return (*holder[:key], changed(holder[key], deeper), *holder[key + 1 :])
        return replace(holder, **{key: changed(getattr(holder, key), deeper)})

    return replace(case, steps=changed(case.steps, place))


def rewritten(case: Case, change: Callable[[str], str], fields: frozenset[str] = _ALL) -> Case | None:
    """With each string in these fields changed. None if a step would not take the result."""

    def visit(key: str, value: Any) -> Any:
        if isinstance(value, dict):
            is_policy = value.get("path") == POLICY_FILE
            return {k: v if is_policy or k in ("edits", "forgery") else visit(k, v) for k, v in value.items()}
        if isinstance(value, list | tuple):
            return [visit(key, item) for item in value]
        return change(value) if isinstance(value, str) and key in fields and value != POLICY_FILE else value

    try:
        return msgspec.convert(visit("", msgspec.to_builtins(case)), Case)
    except (msgspec.ValidationError, UnicodeError):
        return None


def values_in(case: Case, fields: frozenset[str] = _ALL) -> list[str]:
    found: dict[str, str] = {}
    rewritten(case, lambda value: found.setdefault(value, value), fields)
    return list(found)


def files_in(case: Case) -> list[str]:
    """The paths that its steps act on."""
    return [path for path in values_in(case, frozenset({"path", "destination"})) if not is_setting(path)]


def substituted(case: Case, pattern: str, text: str, fields: frozenset[str] = _ALL) -> Case | None:
    return rewritten(case, lambda value: re.sub(pattern, lambda _: text, value), fields)


def renamed(case: Case, old: str, new: str, fields: frozenset[str] = PATHS | PATTERNS | TEXTS) -> Case | None:
    """`old` is one or more whole segments. By default, the patterns and ignore rules that name it follow."""
    end = "" if old.endswith("/") else r"(?![^/\n])"
    return substituted(case, rf"(?<![^/\n!]){re.escape(old)}{end}", new, fields)

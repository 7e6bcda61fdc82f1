"""Makes the values of a failing case plain, so that whatever is still odd in it is what the failure needs."""

import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import count
from string import ascii_lowercase
from typing import TypeVar

from msgspec import NODEFAULT
from msgspec.structs import fields

from conformance.engine import values
from conformance.engine.values import files_in, renamed
from conformance.model import steps as s
from conformance.model.case import Case

T = TypeVar("T")
_PLAIN_NAME = re.compile(r"(test_)?[a-z]\d*(\.py)?")
_PLAIN_TEXTS = ("", "1\n", "2\n")
# Each gives the case's meaning, or is a size, which is found by bisection.
_KEPT_FIELDS = ("text", "name", "ask", "run", "undeclared", "analysis", "ecosystem", "padding", "trailing")
_LONGEST_SEARCHED = 400
_MOST_STEPS = 40


def fewest(items: Sequence[T], suffice: Callable[[list[T]], bool]) -> list[T]:
    """Drops ever smaller runs of items, from the end, for as long as the rest suffice."""
    kept, size = list(items), len(items)
    while size:
        for end in range(len(kept), 0, -size):
            candidate = kept[: max(0, end - size)] + kept[end:]
            if suffice(candidate):
                kept = candidate
        size = min(len(kept), (size + 1) // 2) if size > 1 else 0
    return kept


def simplified(case: Case, fails: Callable[[Case], bool]) -> Case:
    # Making candidates is slow in a large case, and of no use once `fails` has run out of time.
    if len(case.steps) > _MOST_STEPS or not (values.has_free_values(case) and fails(case)):
        return case
    search = _Simplifier(case, fails)
    for position in range(len(case.steps)):
        search.reset_fields(position)
    for path in files_in(case):
        search.simplify_path(path)
    for step in case.steps:
        if isinstance(step, s.SetRef | s.Switch):
            search.simplify_ref(step.name if isinstance(step, s.SetRef) else step.branch)
    for position in range(len(case.steps)):
        search.simplify_text(position)
    return search.case


class _Simplifier:
    def __init__(self, case: Case, fails: Callable[[Case], bool]) -> None:
        self.case, self._fails = case, fails

    def _takes(self, candidate: Case | None) -> bool:
        if candidate is None or candidate == self.case or not self._fails(candidate):
            return False
        self.case = candidate
        return True

    def _takes_field(self, position: int, name: str, value: object) -> bool:
        return self._takes(values.with_value(self.case, (position, name), value))

    def _unused_name(self) -> str:
        used = {part for value in values.values_in(self.case) for part in re.split(r"[/._]", value)}
        names: Iterator[str] = (f"{letter}{lap or ''}" for lap in count() for letter in ascii_lowercase)
        return next(name for name in names if name not in used)

    def reset_fields(self, position: int) -> None:
        for field in fields(self.case.steps[position]):
            if field.default is not NODEFAULT and field.name not in _KEPT_FIELDS:
                self._takes_field(position, field.name, field.default)

    def simplify_path(self, path: str) -> None:
        if _PLAIN_NAME.fullmatch(path) or path not in files_in(self.case):
            return
        letter = self._unused_name()
        if any(self._takes(renamed(self.case, path, f"{prefix}{letter}.py")) for prefix in ("", "test_")):
            return
        *folders, name = path.split("/")
        for at, folder in enumerate(folders):
            # At the top, a name such as json.py would be another fault: it hides a module from the planner.
            if not (at < len(folders) - 1 and self._takes(renamed(self.case, f"{folder}/", ""))):
                self._simplify_segment(folder)
        self._simplify_segment(name)

    def _simplify_segment(self, name: str) -> None:
        if _PLAIN_NAME.fullmatch(name):
            return
        letter, whole = self._unused_name(), self.case
        plain = dict.fromkeys((letter + ".py" * ("." in name), letter + posixpath.splitext(name)[1]))
        if not any(self._takes(renamed(whole, name, each)) for each in plain):
            taken = {"", *(part for path in files_in(whole) for part in path.split("/"))}
            fewest(
                name,
                lambda kept: "".join(kept) not in taken and self._takes(renamed(whole, name, "".join(kept))),
            )

    def simplify_ref(self, name: str) -> None:
        if name != "main" and not _PLAIN_NAME.fullmatch(name):
            letter, whole = self._unused_name(), rf"(?<![^/]){re.escape(name)}(?=$|[~^])"
            self._takes(values.rewritten(self.case, lambda value: re.sub(whole, letter, value), values.REFS))

    def simplify_text(self, position: int) -> None:
        step = self.case.steps[position]
        if not isinstance(step, s.Write) or step.text in _PLAIN_TEXTS:
            return
        if values.is_setting(step.path):
            # An executor is promised its ignore rules, and a policy's text is of no use in parts.
            is_executed = any(isinstance(each, s.Execute) for each in self.case.steps)
            if step.path.endswith((".gitignore", ".gitattributes")) and not is_executed:
                self._keep_least(position, step.text.splitlines(keepends=True))
        elif not any(self._takes_field(position, "text", text) for text in _PLAIN_TEXTS):
            text = self._keep_least(position, step.text.splitlines(keepends=True))
            if text:
                self._keep_least(position, [*text[:_LONGEST_SEARCHED], text[_LONGEST_SEARCHED:]])

    def _keep_least(self, position: int, pieces: Sequence[str]) -> str:
        return "".join(fewest(pieces, lambda kept: self._takes_field(position, "text", "".join(kept))))

"""Keeps the secrets of commands, hooks and headers out of everything that is shown or saved.

Answers are judged as they came and concealed afterwards, so a token such as `test` cannot spoil a right one.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from conformance.errors import Blocked, UsageError

HIDDEN = "[hidden]"
MARK = re.compile(r"\[hidden:([A-Za-z_]\w*)\]", re.ASCII)
"""In a command, this stands for a secret, and names the environment variable that is to hold it."""
# A shorter value cannot be told from ordinary text, and one of middling length only as a whole word.
_SHORTEST = 4
_SHORTEST_INSIDE_WORDS = 8
_LONGEST_SPELLING = len("\\\\u0000")


class Marked(NamedTuple):
    variable: str
    lead: str
    """For an assignment, its `NAME=`. The same value elsewhere is not hidden for its sake."""
    value: str
    is_credential: bool
    """Its place says that it is a secret. The value of any other variable only may be one."""


@dataclass(frozen=True)
class Secrets:
    values: tuple[str, ...] = field(default=(), repr=False)
    """What is hidden in anything that an implementation or a hook says."""
    marks: tuple[Marked, ...] = field(default=(), repr=False)
    """What is hidden in a command."""

    def in_command(self, text: str, *, only_credentials: bool = False) -> str:
        """A command, or a word of one, with a mark in the place of each secret."""
        marks = [each for each in self.marks if each.is_credential or not only_credentials]
        marks.sort(key=lambda each: -len(each.value))
        if not marks:
            return text
        pattern = "|".join(f"({_place_of(each)})" for each in marks)
        return re.sub(pattern, lambda found: f"[hidden:{marks[(found.lastindex or 1) - 1].variable}]", text)

    @cached_property
    def _pattern(self) -> re.Pattern[str] | None:
        values = sorted((value for value in self.values if len(value) >= _SHORTEST), key=len, reverse=True)
        return re.compile("|".join(map(_spellings, values))) if values else None

    @property
    def reach(self) -> int:
        """How far past a cut a text must be concealed, so that the cut leaves no part of a secret."""
        return _LONGEST_SPELLING * max(map(len, self.values), default=0)

    def conceal(self, text: str) -> str:
        text = self._pattern.sub(HIDDEN, text) if self._pattern else text
        for value in self.values:
            # Output that was cut may hold only the beginning of a secret, or its end.
            if value[:_SHORTEST_INSIDE_WORDS] in text or value[-_SHORTEST_INSIDE_WORDS:] in text:
                for length in range(len(value) - 1, _SHORTEST_INSIDE_WORDS - 1, -1):
                    text = text.replace(value[:length], HIDDEN).replace(value[-length:], HIDDEN)
        for mark in self.marks:
            if mark.lead and mark.lead in text:
                text = re.sub(_place_of(mark), HIDDEN, text)
        return text

    @contextmanager
    def kept_out_of_errors(self) -> Iterator[None]:
        """Their messages may quote a command, or what it printed."""
        try:
            yield
        except (Blocked, UsageError) as error:
            error.args = (self.conceal(str(error)),)
            raise

    def conceal_within(self, value: Any) -> Any:
        """In every key, string and number of a JSON value."""
        if not (self.values or self.marks):
            return value
        if isinstance(value, dict):
            return {self.conceal_within(key): self.conceal_within(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self.conceal_within(item) for item in value]
        if isinstance(value, set | frozenset):
            return self.conceal_within(sorted(value))
        if type(value) is int and self._pattern and self._pattern.search(str(value)):
            return HIDDEN
        return self.conceal(value) if isinstance(value, str) else value

    def beginning(self, data: bytes, length: int = 120) -> str:
        text = data[: length + self.reach].decode(errors="replace")
        return self._part(text, 0, length)

    def end(self, data: bytes, length: int) -> str:
        text = data[-(length + self.reach) :].decode(errors="replace")
        return self._part(text, max(0, len(text) - length), len(text))

    def _part(self, text: str, start: int, stop: int) -> str:
        for found in self._pattern.finditer(text) if self._pattern else ():
            if found.start() < stop and found.end() > start:
                start, stop = min(start, found.start()), max(stop, found.end())
        return self.conceal(text[start:stop])


NO_SECRETS = Secrets()


def _place_of(mark: Marked) -> str:
    lead, value = re.escape(mark.lead), re.escape(mark.value)
    if lead:
        return rf"""(?:(?<={lead})|(?<={lead}['"])){value}(?!\w)"""
    return value if len(mark.value) >= _SHORTEST_INSIDE_WORDS else rf"(?<![\w-]){value}(?![\w-])"


def _spellings(value: str) -> str:
    """The value as it is, or with its punctuation escaped for JSON, a string literal, a URL or HTML."""
    pattern = "".join(letter if letter.isalnum() else _escapes(letter) for letter in value)
    return pattern if len(value) >= _SHORTEST_INSIDE_WORDS else rf"(?<!\w){pattern}(?!\w)"


def _escapes(letter: str) -> str:
    code = ord(letter)
    return rf"(?:(?i:%{code:02x}|\\{{1,2}}u{code:04x}|&#x{code:x};|&#{code};)|\\{{0,3}}{re.escape(letter)})"

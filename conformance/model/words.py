"""The implementation's own words: the strings and numbers in its source, which cases use as values."""

import re
from collections.abc import Iterable

from msgspec import Struct

from conformance.model.paths import to_bytes

BRANCH = "refs/heads/"
"""It marks a word as the name of a branch, or as the beginning of one."""
_NAME = re.compile(r"[\w.@#~+$=-]{1,60}(/[\w.@#~+$=-]{1,60}){0,4}")
# They mean something to git, or are where a script and its byte code are kept.
_RESERVED = re.compile(
    r"(^|/)(\.+|\.git(ignore|attributes|modules)?|git~1|\.prd_plugin|__pycache__)(/|$)", re.IGNORECASE
)


class Word(Struct, frozen=True):
    value: str | int
    origin: str = ""
    """Such as `plan.py:12`."""


Words = tuple[Word, ...]
"""The likeliest to mark a special case come first."""


def is_name(text: str) -> bool:
    """Whether it can be a path, or part of one, that the contract treats like any other."""
    return bool(_NAME.fullmatch(text)) and not _RESERVED.search(text) and not text.startswith(BRANCH)


def plain_values(words: Iterable[Word]) -> tuple[str | int, ...]:
    """The numbers, and the words that are fit for one segment of a path."""
    values = (word.value for word in words)
    return tuple(each for each in values if isinstance(each, int) or (is_name(each) and "/" not in each))


def escaped(text: str) -> str:
    """As a libFuzzer dictionary spells it, which any JSON library and any terminal leave alone."""
    letters = (chr(byte) if 32 <= byte < 127 else f"\\x{byte:02x}" for byte in to_bytes(text))
    return "".join(f"\\{letter}" if letter in '\\"' else letter for letter in letters)

"""The implementation's own words: the strings and numbers in its source, which cases use as values."""

import re
from collections.abc import Iterable

from msgspec import Struct

from conformance.model.paths import folders_above, to_bytes
from conformance.model.steps import is_ref_name
from conformance.model.world import World

BRANCH = "refs/heads/"
"""It marks a word as the name of a branch, or as the beginning of one."""
WILD = "7"
"""In a word from a pattern, it stands for any character. It is a digit, so it also does for `\\d`."""
_NAME = re.compile(r"[\w.@#~+$=-]{1,60}(/[\w.@#~+$=-]{1,60}){0,4}")
# They mean something to git, or are where a script and its byte code are kept.
_RESERVED = re.compile(
    r"(^|/)(\.+|\.git(ignore|attributes|modules)?|git~1|\.prd_plugin|__pycache__)(/|$)", re.IGNORECASE
)
# At the top, these make a revision ambiguous to git, are read by whatever starts the implementation, or may
# be its own settings and cache.
_NOT_AT_THE_TOP = re.compile(
    r"""(\w*HEAD|main|work|@|-.*|\..+cache.*)(/.*)? | [^/]*\.(toml|json|cfg|ini|ya?ml|txt|lock|py)/.*
    | [^/]*\.py | .*/__\w+__\.py | package\.json | go\.(mod|work) | Gemfile | (uv|\.?mise)\.toml
    | rust-toolchain.* | \..*(rc|versions?|cache) | \.?venv""",
    re.VERBOSE,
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


def is_branch(name: str) -> bool:
    """Whether it can be one beside the branches and the files that a trial of words has."""
    return is_ref_name(name) and not re.fullmatch(
        r"main/.*|(work|lib)(/.*)?|[\da-f]{4,}|(app|kernel)\.py", name
    )


def is_attribute(text: str) -> bool:
    """Whether it can be set in .gitattributes, and changes nothing in how git compares a file."""
    return bool(
        re.fullmatch(r"(?!text|eol|crlf|filter|ident|working-tree|builtin)-?[a-z][a-z-]*(=\w+)?", text)
    )


def free_paths(world: World, paths: Iterable[str]) -> list[str]:
    """Those that are safe to write, and are in the way of no other file."""
    files, folders, free = {*world.disk}, world.all_folders() | {"lib", "old"}, []
    for path in paths:
        is_barred = _NOT_AT_THE_TOP.fullmatch(path) and not path.startswith("lib/")
        if not (is_barred or path in folders or files.intersection((path, *folders_above(path)))):
            files.add(path)
            folders.update(folders_above(path))
            free.append(path)
    return free


def plain_values(words: Iterable[Word]) -> tuple[str | int, ...]:
    """The numbers, and the words that are fit for one segment of a path."""
    values = (word.value for word in words)
    return tuple(each for each in values if isinstance(each, int) or (is_name(each) and "/" not in each))


def escaped(text: str) -> str:
    """As a libFuzzer dictionary spells it, which any JSON library and any terminal leave alone."""
    letters = (chr(byte) if 32 <= byte < 127 else f"\\x{byte:02x}" for byte in to_bytes(text))
    return "".join(f"\\{letter}" if letter in '\\"' else letter for letter in letters)

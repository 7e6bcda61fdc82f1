"""The implementation's own words: the strings and numbers in its source, which cases use as values."""

import re
from collections.abc import Iterable

from msgspec import Struct

from conformance.model.paths import CODE_SUFFIXES, folders_above, to_bytes
from conformance.model.steps import is_ref_name
from conformance.model.world import World

BRANCH = "refs/heads/"
"""It marks a word as the name of a branch, or as the beginning of one."""
EQUALS = " == "
"""It joins a key to a value that the source compares it with."""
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
Values = tuple[str | int, ...]


class Sorted:
    """The words by what they can be, each sort in the order of the ranking."""

    def __init__(self, values: Values) -> None:
        strings = [each for each in values if isinstance(each, str)]
        self.numbers = tuple(each for each in values if isinstance(each, int))
        self.texts = tuple(each for each in strings if not each.startswith(BRANCH) and EQUALS not in each)
        self.names = tuple(filter(is_name, self.texts))
        # No dialect of patterns reads these as anything but themselves.
        exact = [name for name in self.names if re.fullmatch(r"[\w.][\w./-]*|-[\w.-]+", name, re.ASCII)]
        self.folders = tuple(name for name in exact if not name.endswith(CODE_SUFFIXES))
        self.endings = tuple(name for name in exact if re.search(r"\.|^[A-Z]|^\w{1,5}$", name))
        self.suffixes = tuple(name for name in exact if re.fullmatch(r"\.[a-zA-Z]\w{0,7}", name))
        marked = (each.removeprefix(BRANCH) for each in strings if each.startswith(BRANCH))
        # A word that ends so is only the beginning of a name.
        refs = (re.sub(r"(?<=[/_-])$", "x", name) for name in (*marked, *self.names))
        self.refs = tuple(dict.fromkeys(filter(is_branch, refs)))
        self.compared: dict[str, list[str]] = {}
        for key, _, value in (each.partition(EQUALS) for each in strings if EQUALS in each):
            self.compared.setdefault(key, []).append(value)


def is_name(text: str) -> bool:
    """Whether it can be a path, or part of one, that the contract treats like any other."""
    return bool(_NAME.fullmatch(text)) and not _RESERVED.search(text) and not text.startswith(BRANCH)


def is_branch(name: str) -> bool:
    """Whether it can be one beside the branches and the files that a trial of words has."""
    return is_ref_name(name) and not re.fullmatch(
        r"main/.*|(work|lib|zz|old|d)(/.*)?|[\da-f]{4,}|app\.py", name
    )


def is_attribute(text: str) -> bool:
    """Whether it can be set in .gitattributes, and changes nothing in how git compares a file."""
    return bool(
        re.fullmatch(r"(?!text|eol|crlf|filter|ident|working-tree|builtin)-?[a-z][a-z-]*(=\w+)?", text)
    )


def free_paths(world: World, paths: Iterable[str]) -> list[str]:
    """Those that are safe to write, and are in the way of no other file."""
    files, folders, free = {*world.disk}, world.all_folders() | {"lib", "old", "zz", "lib/new"}, []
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

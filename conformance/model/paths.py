"""The contract's paths and patterns, as the judge reads them."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

CODE_SUFFIXES = (".py", ".js", ".ts", ".go")
"""Files that every planner must take for code."""
POLICY_FILE = ".prd_plugin/config.json"
_SURROGATE = re.compile("[\ud800-\udfff]")


def is_path(text: str) -> bool:
    return "\0" not in text and {"", ".", ".."}.isdisjoint(text.split("/"))


def is_utf8(text: str) -> bool:
    """Bytes that are not UTF-8 are held as lone surrogates, the way `os.fsdecode` gives them."""
    return text.isascii() or not _SURROGATE.search(text)


def to_bytes(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def folders_above(path: str) -> Iterator[str]:
    """From the outermost inwards."""
    end = path.find("/")
    while end >= 0:
        yield path[:end]
        end = path.find("/", end + 1)


def all_folders_above(paths: Iterable[str]) -> set[str]:
    parents = {path.rpartition("/")[0] for path in paths} - {""}
    return parents.union(*map(folders_above, parents))


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder + "/")


def name_of(path: str) -> str:
    return path.rpartition("/")[2]


def is_valid_pattern(pattern: str) -> bool:
    return bool(pattern) and not re.search(r"\A[!# ]| \Z|[\\\x00-\x1f\x7f]", pattern)


@lru_cache(maxsize=4096)
def _has_open_form(pattern: str) -> bool:
    return bool(re.search(r"[\[\]]|\*\*/\Z|[^/]\*\*|\*\*[^/]|//|(\A|/)\.\.?(/|\Z)|\A/\Z", pattern))


def is_open_pattern(pattern: str, path: str) -> bool:
    """Whether the contract leaves the match open, or git's own documentation does not settle it."""
    return _has_open_form(pattern) or ("?" in pattern and not path.isascii()) or "\n" in path or "\r" in path


def may_match_unread(pattern: str, path: str) -> bool:
    """For a pattern that `names_entry` may misread: whether git could match it with a part of the path."""
    if not (is_open_pattern(pattern, path) or "\\" in pattern):
        return False
    # Git matches bytes, which these are one for one.
    pattern, path = (to_bytes(text).decode("latin-1") for text in (pattern, path))
    pattern = re.sub(r"\[:[a-z]+:\](?=[^\[]*\])", "x", pattern)
    if re.search(r"\[[!^]?\]|\[[^\]]*[\[\\]|\\\Z", pattern):  # Where a bracket ends is hard to say.
        pattern = re.split(r"[\[\\]", pattern)[0] + "*"
    tokens = re.findall(r"\\.|\[[^\]]+\]|/*\*\*+/*|.", pattern.strip("/"), re.DOTALL)
    return re.search(rf"(\A|/){''.join(map(_loosely, tokens))}(/|\Z)", path, re.DOTALL) is not None


def _loosely(token: str) -> str:
    if token == "?" or token.startswith("["):
        return "."
    return ".*" if token.lstrip("/").startswith("*") else re.escape(token[-1])


def settled_patterns(patterns: tuple[str, ...], path: str) -> tuple[str, ...]:
    """Those that are not open for this path."""
    return () if "\n" in path or "\r" in path else _settled(patterns, "a" if path.isascii() else "\u00e9")


@lru_cache(maxsize=64)
def _settled(patterns: tuple[str, ...], path: str) -> tuple[str, ...]:
    return tuple(pattern for pattern in patterns if not is_open_pattern(pattern, path))


@lru_cache(maxsize=4096)
def _compile(pattern: str) -> re.Pattern[str]:
    body = pattern.rstrip("/")
    segments = body.lstrip("/").split("/")
    expression = "" if "/" in body else "(?:.*/)?"
    for segment in segments[:-1]:
        expression += "(?:[^/]+/)*" if segment == "**" else _glob(segment) + "/"
    expression += ".+" if segments[-1] == "**" else _glob(segments[-1])
    return re.compile(expression, re.DOTALL)


def _glob(segment: str) -> str:
    return "".join({"*": "[^/]*", "?": "[^/]"}.get(letter) or re.escape(letter) for letter in segment)


def names_entry(pattern: str, path: str, *, is_folder: bool) -> bool:
    """Whether the pattern matches this very file or folder, leaving aside the folders above it."""
    return (is_folder or not pattern.endswith("/")) and _compile(pattern).fullmatch(path) is not None


@lru_cache(maxsize=64)
def _literals(patterns: tuple[str, ...]) -> list[tuple[str, str]]:
    """Each with its longest literal part, which any path that it matches must hold."""
    return [(pattern, max(re.split("[*?/]", pattern), key=len)) for pattern in patterns]


def _matches(pattern: str, path: str) -> bool:
    return names_entry(pattern, path, is_folder=False) or any(
        names_entry(pattern, folder, is_folder=True) for folder in folders_above(path)
    )


def matches(patterns: Iterable[str], path: str) -> bool:
    return any(_matches(pattern, path) for pattern, literal in _literals(tuple(patterns)) if literal in path)

"""Gitignore patterns, matched from the workspace's top."""

import re
from collections.abc import Callable, Iterable
from functools import cache


def fault_in(pattern: str) -> str | None:
    """Why the contract calls this pattern invalid, if it does."""
    if not pattern:
        return "is empty"
    if pattern[0] in "!#":
        return f"starts with {pattern[0]}"
    if pattern != pattern.strip(" "):
        return "starts or ends with a space"
    if "\\" in pattern:
        return "holds a backslash (use / between folders)"
    if re.search(r"[\x00-\x1f\x7f]", pattern):
        return "holds a control character"
    return None


def matcher(patterns: Iterable[str]) -> Callable[[str], bool]:
    """A test of whether any of the patterns matches a path, or a folder above it."""
    compiled = cache(_compile)
    # Most paths lack even a pattern's plain text, and then it need not be compiled or tried.
    plain_texts = [(max(re.split(r"[*?/]", each.partition("[")[0]), key=len), each) for each in patterns]

    def matches(path: str) -> bool:
        for text, pattern in plain_texts:
            if text in path and (expression := compiled(pattern)) and expression.search(path):
                return True
        return False

    return matches


def _compile(pattern: str) -> re.Pattern[str] | None:
    # Imported here because it is slow to load, and many plans match no pattern.
    from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

    # pathspec strips any Unicode space from the end. Git keeps it, and so does a bracket around it.
    if pattern[-1:].isspace():
        pattern = f"{pattern[:-1]}[{pattern[-1]}]"
    try:
        return GitIgnoreSpecPattern(pattern).regex
    except (ValueError, re.error):
        return None  # As in git, a malformed bracket matches nothing.

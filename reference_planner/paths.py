"""Paths, and the entries of an explicit list that become them."""

import posixpath
import re
from collections.abc import Iterable

from reference_planner import values
from reference_planner.refusal import Refusal

_PLAINLY_NORMAL = re.compile(r"\w[\w.-]*(?:/\w[\w.-]*)*")


def is_path(text: object) -> bool:
    if not isinstance(text, str) or not values.is_text(text) or "\0" in text:
        return False
    return all(segment not in ("", ".", "..") for segment in text.split("/"))


def in_order(paths: Iterable[str]) -> list[str]:
    """The contract's "sorted": by code point, without duplicates."""
    return sorted(dict.fromkeys(paths))  # Unlike a set, this keeps any order that makes sorting quick.


def normalise(entry: str) -> str:
    if _PLAINLY_NORMAL.fullmatch(entry):
        return entry
    slashed = with_forward_slashes(entry)
    path = without_idle_segments(slashed)
    fault = fault_in(slashed) or fault_in(path)
    if fault:
        raise Refusal("invalid_path", f"the path {values.shown(entry)} {fault}")
    return path


def with_forward_slashes(entry: str) -> str:
    return entry.replace("\\", "/")


def without_idle_segments(entry: str) -> str:
    path = posixpath.normpath(entry)
    return "" if path == "." else path


def fault_in(entry: str) -> str | None:
    segments = entry.split("/")
    if not entry:
        return "names no file"
    if entry.startswith("/") or re.match("[A-Za-z]:", entry):
        return "is absolute"
    if segments[0] == "..":
        return "climbs out of the workspace"
    if "\0" in entry:
        return "holds NUL"
    if ".git" in segments:
        return "has a .git segment"
    if not values.is_text(entry):
        return "is not valid UTF-8"
    return None

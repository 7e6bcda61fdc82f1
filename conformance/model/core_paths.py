"""The forms of an entry of `core_paths`. The core holds a planner only to those that it honours."""

import re
from collections.abc import Collection, Iterable
from typing import Literal

Form = Literal["exact", "folder", "folder/", "folder/**", "*.suffix", "top-level *.suffix"]
_FOLDERS: dict[Form, str] = {"folder": "", "folder/": "/", "folder/**": "/**"}


def sort_of(form: Form) -> str:
    """`path`, `folder` or `suffix`. Each has a check of its own."""
    return "path" if form == "exact" else "folder" if form in _FOLDERS else "suffix"


def sorts_covering(path: str, entries: Iterable[str], honoured: Collection[Form]) -> dict[str, str]:
    """By sort, an entry that makes `path` a core path in any dialect that has the honoured forms."""
    return {sort_of(form): entry for entry in entries for form in honoured if _covers(form, entry, path)}


def _covers(form: Form, entry: str, path: str) -> bool:
    if form == "exact":
        return entry == path
    if form in _FOLDERS:
        folder = entry.removesuffix(_FOLDERS[form])
        is_plain = entry.endswith(_FOLDERS[form]) and re.fullmatch(r"[\w./-]+", folder, re.ASCII)
        return bool(is_plain) and path.startswith(f"{folder}/") and _is_visible(path[len(folder) + 1 :])
    is_in_reach = form == "*.suffix" or "/" not in path
    has_suffix = re.fullmatch(r"\*\.[a-z0-9]+", entry) and path.endswith(entry[1:])
    return bool(has_suffix) and is_in_reach and _is_visible(path)


def _is_visible(rest: str) -> bool:
    """Dialects differ in whether a wildcard stands for a leading dot or a line break."""
    return rest.isprintable() and "/." not in f"/{rest}"

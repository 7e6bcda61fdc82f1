"""What in a request may have made two builds differ, in the words that name the difference.

The most telling come first. Once a case is shrunk it holds little else, so the first is the cause.
"""

import json
import re
from collections.abc import Collection, Iterator
from typing import Any

from conformance.model.paths import POLICY_FILE, name_of
from conformance.rules.history import Call

_DIALECTS = {
    "regular-expression": r"^\^|\$$",
    "negation": "^!",
    "backslash": r"\\",
    "braces": "{",
    "brackets": r"\[",
    "double-star": r"\*\*",
    "question-mark": r"\?",
    "suffix": r"^\*\.[^*/]*$",
    "star": r"\*",
    "anchored": r"^\.?/",
    "folder": "/$",
    "path": "/",
    "name": "",
}
_USUAL_KEYS = ("enabled", "max_changed_files", "core_paths", "test_patterns", "neighbour_limit")
_MOST_FILES = 64
_MANY_FILES = 8
_LARGE_BYTES = 4096


def slug(text: str) -> str:
    """Fit for the name of a check, and so of a file."""
    return re.sub(r"[^a-z0-9]+", "-", name_of(text).lower())[:60].strip("-") or "unnamed"


def changed_paths(call: Call) -> list[str]:
    world = call.world
    if isinstance(listed := call.params.get("changed_files"), list):
        return sorted({str(path).removeprefix("./") for path in listed})
    seen = {*world.head_tree, *world.index, *world.untracked()}
    named = call.shown_plan.paths if call.shown_plan else None
    return sorted(
        {path for path in seen if world.as_git_reads(path) != world.head_tree.get(path)} | {*(named or ())}
    )


def causes_of_plan(call: Call, paths: Collection[str] | None = None) -> list[str]:
    """`paths` are the files that the builds disagree on, if they agree on the rest."""
    world, policy = call.world, _policy(call)
    changed = changed_paths(call) if paths is None else sorted(paths)
    limit = policy.get("max_changed_files") if policy else None
    holds = {
        "invalid-policy": policy is None or (call.expected.core and call.expected.core.switch == "invalid"),
        "policy-off": policy is not None and policy.get("enabled") is not True,
        "changed-policy": POLICY_FILE in changed,
        "release": call.params.get("release"),
        "too-many-files": paths is None and len(changed) >= (limit if type(limit) is int else _MANY_FILES),
        "outside-git": not world.is_git,
        "first-commit": not world.head_commit,
        "merge": world.merging,
        "shallow-clone": world.shallow,
        "sparse-checkout": world.sparse,
        "submodule": world.nested,
        "base": "base" in call.params,
        "no-change": not changed,
    }
    patterns = (policy or {}).get("core_paths")
    patterns = [each for each in patterns if isinstance(each, str)] if isinstance(patterns, list) else []
    few = changed[:_MOST_FILES]
    return [
        *(name for name in holds if holds[name]),
        *(f"core-paths-{_dialect(each)}" for each in patterns if any(_may_match(each, path) for path in few)),
        *(name for path in few for name in _sorts_of_change(call, path)),
        *(f"policy-{slug(key)}" for key in policy or () if key not in _USUAL_KEYS),
        *(["list"] if "changed_files" in call.params else []),
        *map(slug, few),
    ]


def _policy(call: Call) -> dict[str, Any] | None:
    """None if it cannot be read."""
    try:
        section = json.loads(file.content) if (file := call.world.disk.get(POLICY_FILE)) else {}
        return {**section.get("verification", {}).get("test_scope", {})}
    except (ValueError, AttributeError, TypeError):
        return None


def _dialect(pattern: str) -> str:
    return next(name for name, mark in _DIALECTS.items() if re.search(mark, pattern))


def _may_match(pattern: str, path: str) -> bool:
    """In any dialect, a path that matches holds the pattern's longest word."""
    return max(re.findall(r"\w+", pattern.lower()), key=len, default="") in path.lower()


def _sorts_of_change(call: Call, path: str) -> Iterator[str]:
    file, committed = call.world.disk.get(path), call.world.head_tree.get(path)
    if file is None:
        yield "deletion"
    elif file.mode == "symlink":
        yield "symbolic-link"
    elif committed and committed.content == file.content and committed.mode != file.mode:
        yield "change-of-mode"
    elif b"\0" in file.content:
        yield "binary-file"
    elif len(file.content) > _LARGE_BYTES:
        yield "large-file"


def causes_of_outcome(wider: Call, tests: Collection[str]) -> list[str]:
    """Why the build that chose these tests did so, as far as it says."""
    if outcome := wider.outcome:
        sources = (f"{wider.selected[test]['source']}-test" for test in tests if test in wider.selected)
        return [slug(each) for each in sorted({*outcome["fallback_reasons"], *sources})] or ["selection"]
    return ["whole-suite" if wider.selection and wider.selection.strategy == "full" else "selection"]

"""The paths where a git work tree differs from a tree.

`git status` and `git diff` report on the index, so a change that was staged and then undone fools
them. Here git only names candidates, and each is then checked on disk.
"""

import os
import re
import tempfile
from pathlib import Path
from typing import NamedTuple

from reference_planner import checkout, compare, disk, filters, git, values
from reference_planner.compare import Entry

_DIFF_RECORD = re.compile(rb":(\d+) \d+ (\w+) \w+ \w+\0([^\0]+)\0")
# One scan skips what is nearly everything: files and links with the ordinary tag H.
_UNUSUAL_RECORD = re.compile(rb"\0(?!H 1[02])([^?]) (\d+) (\w+) \d\t([^\0]+)")
_UNTRACKED_RECORD = re.compile(rb"\0\? ([^\0]+)")


class ChangesUnknown(Exception):
    """The changes cannot be listed exactly. The message says why."""


class Candidates(NamedTuple):
    base: dict[str, Entry | None]  # Each path that may have changed, with what the tree holds there.
    reported: set[str]  # Those where git sees the index or the disk differ from the tree.
    skipped: set[str]  # Those marked skip-worktree, which is how a sparse checkout leaves files out.
    submodules: dict[str, Entry | None]  # The index's submodules.


def changed_paths(repository: git.Repository, tree: str) -> list[str]:
    root = repository.root
    candidates = find_candidates(repository, tree)
    files = {}
    for path, entry in candidates.base.items():
        if path in candidates.skipped and is_left_out(root, path):
            check_left_out(path, index_differs=path in candidates.reported)
        elif path in candidates.submodules or (entry and entry.mode == "submodule"):
            check_submodule(root, path, entry, candidates.submodules.get(path))
        else:
            check_not_nested_repository(root, path)
            files[path] = entry
    changed = compare.differing(repository, files)
    for path in changed:
        check_utf8(path)
    return changed


def find_candidates(repository: git.Repository, tree: str) -> Candidates:
    root = repository.root
    # These run side by side. Unlike `git diff`, none of them writes or fetches. But `diff-index` would
    # run a clean filter on a file that is as new as the index. A sparse index makes `-r` necessary.
    diff = ("diff-index", "-r", "-z", "--no-renames", "--ignore-submodules=dirty", tree, "--")
    with git.start_git(root, *filters.switched_off(repository.filters), *diff) as differences:
        untracked, unusual = untracked_and_unusual(repository)
        base = reported_in(git.output_of(differences))
    candidates = Candidates(base, set(base), set(), {})
    for path in untracked_in(untracked + checkout.hidden_by_case(repository, untracked)):
        base.setdefault(path, None)
    for tag, mode, object_id, name in unusual:
        path, entry = disk.to_text(name), compare.entry_from(mode, object_id)
        if tag in b"Ss":
            candidates.skipped.add(path)
        if mode == b"160000":
            candidates.submodules.setdefault(path, entry)
        if mode == b"160000" or tag not in b"Mm":
            # Git did not look at the disk for these. Unless it reported one, the index has the tree's entry.
            base.setdefault(path, entry)
    return candidates


def untracked_and_unusual(repository: git.Repository) -> tuple[bytes, list[tuple[bytes, ...]]]:
    """Untracked names, and the tag, mode, id and name of each submodule, flagged or unmerged entry."""
    question = (*checkout.list_untracked(repository.ignores_case), "-v", "--stage")
    with tempfile.TemporaryFile() as listing:  # It can be megabytes long, and a pipe would slow git down.
        git.output_of(git.start_git(repository.root, *question, stdout=listing))
        listing.seek(0)
        records = b"\0" + listing.read()
    untracked = b"".join(name + b"\0" for name in _UNTRACKED_RECORD.findall(records))
    return untracked, _UNUSUAL_RECORD.findall(records)


def reported_in(raw_diff: bytes) -> dict[str, Entry | None]:
    records = _DIFF_RECORD.findall(raw_diff)
    return {disk.to_text(name): compare.entry_from(mode, object_id) for mode, object_id, name in records}


def untracked_in(listing: bytes) -> list[str]:
    """A nested repository is one entry, ending in a slash."""
    return [disk.to_text(name).removesuffix("/") for name in listing.split(b"\0")[:-1]]


def is_left_out(root: Path, path: str) -> bool:
    return not os.path.lexists(disk.locate(root, path))


def check_left_out(path: str, *, index_differs: bool) -> None:
    if index_differs:
        raise ChangesUnknown(f"{path} differs from the base, but the sparse checkout leaves it out")


def check_not_nested_repository(root: Path, path: str) -> None:
    if _holds_repository(root, path):
        raise ChangesUnknown(f"{path} is an untracked nested repository")


def check_utf8(path: str) -> None:
    if not values.is_text(path):
        raise ChangesUnknown(f"the name {path} is not valid UTF-8")


def check_submodule(root: Path, path: str, base: Entry | None, staged: Entry | None) -> None:
    if change := submodule_change(root, path, base, staged):
        raise ChangesUnknown(f"the submodule {path} {change}")


def submodule_change(root: Path, path: str, base: Entry | None, staged: Entry | None) -> str | None:
    if base is None or base.mode != "submodule":
        return "was added"
    if staged is None or not disk.is_folder(root, path):
        return "was removed"
    location = disk.locate(root, path)
    if not os.listdir(location):  # Never checked out.
        return None if staged == base else "is at another commit"
    inner = git.open_repository(Path(os.fsdecode(location)))
    if inner is None or inner.head_tree is None:
        return "has files but no commit"
    if git.run_git(inner.root, "rev-parse", "--verify", "HEAD").decode().strip() != base.object_id:
        return "is at another commit"
    try:
        return "has changed or untracked files" if changed_paths(inner, inner.head_tree) else None
    except ChangesUnknown as unknown:
        return f"has changes of its own: {unknown}"


def file_differs(repository: git.Repository, tree: str, path: str) -> bool:
    """Whether one file differs from the tree, even if git ignores it."""
    root = repository.root
    fields = git.ask_about_object(root, "ls-tree", "-z", tree, "--", disk.to_bytes(path)).split()
    entry = compare.entry_from(fields[0], fields[2]) if fields else None
    if is_left_out(root, path):
        fields = git.run_git(root, "ls-files", "-z", "-t", "--stage", "--", disk.to_bytes(path)).split()
        if fields and fields[0] == b"S":
            return compare.entry_from(fields[1], fields[2]) != entry
    return bool(compare.differing(repository, {path: entry}))


def _holds_repository(root: Path, path: str) -> bool:
    return os.path.lexists(disk.locate(root, path + "/.git")) and disk.is_folder(root, path)

"""The changes in a workspace: the base tree and the changed files, or why they are unknown."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from reference_planner import compare, disk, git, paths, values, worktree
from reference_planner.policy import POLICY_PATH
from reference_planner.refusal import Refusal
from reference_planner.worktree import ChangesUnknown

_MAX_REVISION_LENGTH = 4096


class Changes(NamedTuple):
    base_tree: str | None
    files: list[dict[str, Any]]
    unknown: str | None  # Why the changes cannot be listed, if they cannot.
    policy_differs: bool


@disk.one_look()
def find_changes(root: Path, base: str | None, entries: Sequence[str] | None) -> Changes:
    listed = None if entries is None else [paths.normalise(entry) for entry in entries]
    repository = git.open_repository(root)
    tree = repository.head_tree if repository else None
    try:
        if base is not None:
            tree = merge_base_tree(repository, base)
        changed = discovered_paths(repository, tree) if listed is None else listed_paths(root, listed)
        files = [disk.describe(root, path) for path in paths.in_order(changed)]
        if listed is not None:
            check_no_folders(root, files)
    except (ChangesUnknown, git.GitError, OSError) as cause:
        return Changes(None, [], str(cause), policy_differs(repository, tree))
    return Changes(tree, files, None, policy_differs(repository, tree))


def merge_base_tree(repository: git.Repository | None, base: str) -> str:
    if repository is None or repository.head_tree is None:
        raise _unknown_base(base, "needs a git repository with at least one commit")
    if not values.is_text(base) or "\0" in base or len(base) > _MAX_REVISION_LENGTH:
        raise _unknown_base(base, "is not a git revision")
    try:
        # After `--`, a base that looks like an option is only a name.
        commit = git.run_git(repository.root, "merge-base", "--", base.encode(), "HEAD").strip()
    except git.GitError as error:
        if error.status == 1:
            raise ChangesUnknown(f"{base} and HEAD have no merge base (is the clone shallow?)") from None
        raise _unknown_base(base, "names no local commit") from None
    tree = git.ask_about_object(repository.root, "rev-parse", "--verify", commit + b"^{tree}")
    return tree.decode().strip()


def discovered_paths(repository: git.Repository | None, tree: str | None) -> list[str]:
    if repository is None:
        raise ChangesUnknown("the workspace is not the top of a git work tree, and no files are listed")
    return worktree.changed_paths(repository, tree or _empty_tree(repository))


def listed_paths(root: Path, listed: list[str]) -> list[str]:
    one_in_each_folder = {path.rpartition("/")[0]: path for path in listed}
    for path in one_in_each_folder.values():
        if disk.is_behind_symlink(root, path):
            raise ChangesUnknown(f"{path} lies behind a symbolic link")
    return listed


def check_no_folders(root: Path, files: list[dict[str, Any]]) -> None:
    for file in files:
        if file["mode"] is None and disk.is_folder(root, file["path"]):
            raise ChangesUnknown(f"{file['path']} is a folder")


def policy_differs(repository: git.Repository | None, tree: str | None) -> bool:
    if repository is None:
        return False
    try:
        return worktree.file_differs(repository, tree or _empty_tree(repository), POLICY_PATH)
    except git.GitError:
        return True  # A policy that cannot be compared is not known to be the committed one.


def _empty_tree(repository: git.Repository) -> str:
    return compare.object_id(repository, b"tree", b"")


def _unknown_base(base: str, problem: str) -> Refusal:
    return Refusal("unknown_base", f"the base {values.shown(base)} {problem}")

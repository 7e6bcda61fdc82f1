"""Checkouts on file systems that lack modes, symbolic links or case, as git's settings declare them."""

import os
from collections.abc import Collection
from pathlib import Path

from reference_planner import disk, git

MODES = {b"100644": "file", b"100755": "executable", b"120000": "symlink", b"160000": "submodule"}
_REGULAR = ("file", "executable")
_FEW_PATHS = 20  # Git tries each path that it is given against each entry of the index.


def staged_modes(repository: git.Repository, paths: Collection[str]) -> dict[str, str | None]:
    """The index's modes, where they stand in for what the disk cannot hold."""
    if not paths or (repository.keeps_modes and repository.keeps_links):
        return {}
    only = map(disk.to_bytes, paths if len(paths) <= _FEW_PATHS else ())
    records = git.run_git(repository.root, "ls-files", "-z", "--stage", "--", *only).split(b"\0")[:-1]
    return {disk.to_text(record.partition(b"\t")[2]): MODES.get(record[:6]) for record in records}


def mode_to_commit(repository: git.Repository, on_disk: str | None, staged: str | None) -> str | None:
    """The mode that `git add` would record."""
    if on_disk in _REGULAR and staged == "symlink" and not repository.keeps_links:
        return "symlink"
    if on_disk in _REGULAR and not repository.keeps_modes:
        return staged if staged in _REGULAR else "file"
    return on_disk


def list_untracked(ignore_case: bool) -> tuple[str, ...]:
    return ("-c", f"core.ignoreCase={ignore_case}", "ls-files", "-z", "--others", "--exclude-standard")


def hidden_by_case(repository: git.Repository, untracked: bytes) -> bytes:
    """On a disk that does tell `A.py` from `a.py`, core.ignoreCase makes git overlook the new one of them."""
    root = repository.root
    if not repository.ignores_case or folds_case(root):
        return b""
    exact = git.run_git(root, *list_untracked(ignore_case=False))
    # With `./`, no name is read as a pathspec's magic.
    names = {b"./" + name for name in set(exact.split(b"\0")) - set(untracked.split(b"\0"))}
    check = ("-c", "core.ignoreCase=true", "--no-literal-pathspecs", "check-ignore", "--no-index")
    try:
        names -= set(git.run_git(root, *check, "-z", "--stdin", stdin=b"\0".join(names)).split(b"\0"))
    except git.GitError as error:
        if error.status != 1:  # 1 says that it ignores none of them.
            raise
    return b"".join(name[2:] + b"\0" for name in names)


def folds_case(root: Path) -> bool:
    return os.path.exists(root / ".GIT") and os.path.samefile(root / ".GIT", root / ".git")

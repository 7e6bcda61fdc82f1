"""Clean filters are the user's own programs. Git runs them at the workspace's top, and they may write."""

import os
import re
import shlex
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from reference_planner import disk, git, paths


def switched_off(filters: git.Filters) -> list[str]:
    """Options under which git runs none of them."""
    return [word for key, _ in filters for word in _replaced(key, "")]


@contextmanager
def set_aside(repository: git.Repository) -> Iterator[list[str]]:
    """Options under which they run in a temporary folder. One that fails there changes no bytes."""
    root, filters = repository.root, repository.filters
    if not filters:
        yield []
        return
    with tempfile.TemporaryDirectory(prefix="prd-test-scope-") as scratch:
        # They can still read the repository, where git-crypt has its keys.
        places = {"DIR": root.absolute() / ".git", "WORK_TREE": scratch, "INDEX_FILE": f"{scratch}/.index"}
        exports = " ".join(f"GIT_{name}={shlex.quote(str(place))}" for name, place in places.items())
        move = f"cd {shlex.quote(scratch)} || exit; export {exports}; "
        # Git LFS stores a copy of each file that it cleans, and installs its hooks.
        options = ["-c", f"lfs.storage={scratch}/.lfs", "-c", f"core.hooksPath={scratch}/.hooks"]
        for key, command in filters:
            _copy_named_files(command, root, Path(scratch))
            options += _replaced(key, (move.replace("%", "%%") if key.endswith(".clean") else move) + command)
        yield options


def _replaced(key: str, command: str) -> list[str]:
    return ["-c", f"{key}={command}", "-c", f"{key.rpartition('.')[0]}.required=false"]


def _copy_named_files(command: str, root: Path, scratch: Path) -> None:
    """A filter is often one of the project's scripts, as in `python tools/clean.py`."""
    for word in re.findall(r"[\w./-]+", command):
        path = os.path.normpath(word).lstrip("/")
        if paths.is_path(path) and disk.mode_of(root, path) in ("file", "executable"):
            (scratch / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(root / path, scratch / path)

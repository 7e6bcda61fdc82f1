"""The files of a commit in one of the user's own repositories.

They are read by dulwich, with no git process, so no hook, filter or fetch can write to the original.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache

from dulwich.object_store import iter_tree_contents
from dulwich.objects import Commit, ObjectID
from dulwich.repo import Repo

from conformance import limits
from conformance.errors import Blocked
from conformance.model import steps as s
from conformance.model.paths import all_folders_above
from conformance.model.revisions import GIT_MODES, Entry

_MODES = {number: name for name, number in GIT_MODES.items()}


@contextmanager
def _opened(repository: str) -> Iterator[Repo]:
    try:
        with Repo(repository) as opened:
            yield opened
    except Blocked:
        raise
    except KeyError as error:
        raise Blocked(f"{repository} lacks an object of the commit, as a partial clone may") from error
    except Exception as error:  # What dulwich raises for a damaged repository has no common base.
        raise Blocked(f"{repository} cannot be read as the top of a git repository: {error}") from error


def import_of_head(repository: str) -> s.Import:
    with _opened(repository) as opened:
        try:
            commit = opened.head().decode()
        except KeyError:
            raise Blocked(f"{repository} has no commit yet") from None
    return s.Import(repository, commit, len(tree_of(repository, commit)))


@lru_cache(maxsize=1)
def tree_of(repository: str, commit_id: str) -> dict[str, Entry]:
    tree, size = {}, 0
    with _opened(repository) as opened:
        commit = opened[ObjectID(commit_id.encode())]
        if not isinstance(commit, Commit):
            raise Blocked(f"{commit_id} is not a commit of {repository}")
        for item in iter_tree_contents(opened.object_store, commit.tree):
            # Old versions of git stored the group's permissions too.
            mode = _MODES.get(item.mode) or ("executable" if item.mode & 0o100 else "file")
            content = b"1" if mode == "submodule" else opened.object_store.get_raw(item.sha)[1]
            tree[path := item.path.decode("utf-8", "surrogateescape")] = Entry(mode, content)
            if not s.is_in_work_tree(path) or (mode == "symlink" and not _is_target(content)):
                raise Blocked(f"{repository} has a file that git would not check out: {path!r}")
            size += len(content)
            if len(tree) > limits.CASE_COUNT or size > limits.REPOSITORY_BYTES:
                most = f"{limits.CASE_COUNT:,} files or {limits.REPOSITORY_BYTES // limits.MIB:,} MiB"
                raise Blocked(f"{repository} has more than {most}")
    if both := tree.keys() & all_folders_above(tree):
        raise Blocked(f"{repository} has a file that git would not check out: {min(both)!r}")
    return tree


def _is_target(content: bytes) -> bool:
    return 0 < len(content) < os.pathconf("/", "PC_PATH_MAX") and b"\0" not in content

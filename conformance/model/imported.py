"""The files of a commit in one of the user's own repositories.

Real git reads them, so every way of storing refs and objects works. Its commands here run no hook or filter,
and can fetch nothing, so nothing is written to the original.
"""

import io
import os
import subprocess
from functools import lru_cache

from conformance import limits
from conformance.errors import Blocked
from conformance.git import git_environment
from conformance.model import steps as s
from conformance.model.paths import all_folders_above
from conformance.model.revisions import GIT_MODES, Entry

_MODES = {number: name for name, number in GIT_MODES.items()}


def _git(repository: str, *arguments: str, given: bytes = b"") -> bytes:
    # With its folder named, git cannot fall back on a repository further up.
    folder = own if os.path.lexists(own := os.path.join(repository, ".git")) else repository
    command = ["git", "--no-replace-objects", f"--git-dir={folder}", *arguments]
    try:
        done = subprocess.run(command, input=given, env=git_environment(), capture_output=True)
    except FileNotFoundError as error:
        raise Blocked("git is not on PATH") from error
    if done.returncode:
        cause = " ".join(done.stderr.decode(errors="replace").split())[-300:]
        if "promisor" in cause:
            raise _incomplete(repository)
        raise Blocked(f"{repository} cannot be read as the top of a git repository: {cause}")
    return done.stdout


def _incomplete(repository: str) -> Blocked:
    return Blocked(f"{repository} lacks an object of the commit, as a partial clone may")


def import_of_head(repository: str) -> s.Import:
    commit = _git(repository, "rev-parse", "--revs-only", "HEAD").decode().strip()
    if not commit:
        raise Blocked(f"{repository} has no commit yet")
    return s.Import(repository, commit, len(tree_of(repository, commit)))


@lru_cache(maxsize=1)
def tree_of(repository: str, commit_id: str) -> dict[str, Entry]:
    listed = _listing(repository, commit_id)
    wanted = dict.fromkeys(object_id for mode, object_id in listed.values() if mode != "submodule")
    answers = io.BytesIO(_git(repository, "cat-file", "--batch", given=b"\n".join([*wanted, b""])))
    contents = {}
    for object_id in wanted:
        contents[object_id] = answers.read(int(answers.readline().split()[-1]))
        answers.read(1)
    tree = {path: Entry(mode, contents.get(object_id, b"1")) for path, (mode, object_id) in listed.items()}
    folders = all_folders_above(tree)
    for path, entry in tree.items():
        is_odd_link = entry.mode == "symlink" and not _is_target(entry.content)
        if is_odd_link or path in folders or not s.is_in_work_tree(path):
            raise Blocked(f"{repository} has a file that git would not check out: {path!r}")
    return tree


def _listing(repository: str, commit_id: str) -> dict[str, tuple[str, bytes]]:
    """Each path's mode and object id. The limits are held before any content is read."""
    listed, total = {}, 0
    output = _git(repository, "ls-tree", "-r", "-z", "--long", "--full-tree", f"{commit_id}^{{commit}}")
    for record in output.split(b"\0")[:-1]:
        about, _, path = record.partition(b"\t")
        mode, kind, object_id, size = about.split()
        if kind == b"blob" and not size.isdigit():
            raise _incomplete(repository)
        total += int(size) if kind == b"blob" else 0
        listed[path.decode("utf-8", "surrogateescape")] = (_MODES[int(mode, 8)], object_id)
    if len(listed) > limits.CASE_COUNT or total > limits.REPOSITORY_BYTES:
        most = f"{limits.CASE_COUNT:,} files or {limits.REPOSITORY_BYTES // limits.MIB:,} MiB"
        raise Blocked(f"{repository} has more than {most}")
    return listed


def _is_target(content: bytes) -> bool:
    return 0 < len(content) < os.pathconf("/", "PC_PATH_MAX") and b"\0" not in content

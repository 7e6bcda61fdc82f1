"""The project's last commits, read from the original and never written to it."""

import difflib
import io
import os
import random
import subprocess
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from conformance import limits
from conformance.audit.copy import Copy, Edits, Entry, File, entries_in
from conformance.audit.mutations import Mutation, faults_in_lines
from conformance.errors import Blocked, UsageError
from conformance.git import git_environment
from conformance.model.paths import POLICY_FILE, is_utf8, is_within
from conformance.workspace.scratch import git

_SUBMODULE, _LINK = "160000", "120000"
_LFS_POINTER = b"version https://git-lfs.github.com/spec/"
Tree = Mapping[str, Entry]


class Commit(NamedTuple):
    id: str
    parent: str
    subject: str


def last_commits(repository: Path, count: int) -> list[Commit]:
    """Newest first, along first parents, so that a merge stands for its branch."""
    options = ("-z", "--first-parent", "--min-parents=1", "--no-show-signature", "--encoding=UTF-8")
    done = git(repository, "log", *options, f"--max-count={count}", "--format=%H %s", "HEAD", "--", ".")
    if done.returncode:
        cause = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise UsageError(f"--history: git cannot list the commits of {repository} ({cause})")
    records = [record.partition(" ") for record in done.stdout.decode(errors="replace").split("\0")[:-1]]
    if not records:
        raise UsageError(f"--history: no commit of {repository} has a parent (is the clone shallow?)")
    return [Commit(name, f"{name}^", subject) for name, _, subject in records]


class History:
    """Moves the copy through the commits. Ignored files, submodules and the policy stay as they are today."""

    def __init__(self, copy: Copy) -> None:
        self._copy = copy
        copy.keep(copy.untracked(whole_folders=True))
        submodules = [path for path, entry in self._listed("HEAD").items() if entry.mode == _SUBMODULE]
        self._fixed = [POLICY_FILE, *submodules]
        self._present = self._movable(copy.entries())

    def go_before(self, commit: Commit) -> Edits:
        """Commits the parent's files in the copy, and returns what the commit does to them."""
        before = self._tree(commit.parent)
        edits = self._edits(self._present, before)
        self._copy.apply(edits)
        written = [path for path, file in edits.items() if file]
        self._copy.commit(*written, removed=list(edits.keys() - written))
        self._present = before
        return self._edits(before, self._tree(commit.id))

    def _listed(self, revision: str) -> Tree:
        return entries_in(self._read("ls-tree", "-r", "-z", revision))

    def _tree(self, revision: str) -> Tree:
        return self._movable(self._listed(revision))

    def _movable(self, tree: Tree) -> Tree:
        return {
            path: entry
            for path, entry in tree.items()
            if entry.mode != _SUBMODULE
            and not {"", "..", ".git"} & set(path.lower().split("/"))
            and not any(is_within(path, place) or is_within(place, path) for place in self._fixed)
        }

    def _edits(self, old: Tree, new: Tree) -> Edits:
        written = {path: entry for path, entry in new.items() if old.get(path) != entry}
        asked = "".join(f"{entry.object_id}\n" for entry in written.values())
        answers = io.BytesIO(self._read("cat-file", "--batch", given=asked.encode()))
        edits: dict[str, File | None] = dict.fromkeys(old.keys() - new.keys())
        for path, entry in written.items():
            size = answers.readline().split()[-1]
            if not size.isdigit():
                raise Blocked(f"an earlier {path} is not in the repository: audit a full clone")
            content = answers.read(int(size) + 1)[:-1]
            if not (content.startswith(_LFS_POINTER) and path in old):
                edits[path] = File(content, entry.mode)
        return edits

    def _read(self, *arguments: str, given: bytes = b"") -> bytes:
        command = ["git", "-C", os.fspath(self._copy.original), *arguments]
        done = subprocess.run(command, input=given, env=git_environment(), capture_output=True)
        if done.returncode:
            cause = done.stderr.decode(errors="replace").strip()[-300:]
            raise Blocked(f"git cannot read the history ({cause}): audit a full clone")
        return done.stdout


def faults_in(top: Path, edits: Edits, weights: Mapping[str, float], seed: str) -> Iterator[Mutation]:
    """Faults in the lines that the edits touch, in the files that have a weight. `top` is unedited."""
    order = []
    for path, file in edits.items():
        if file and file.mode != _LINK and weights.get(path) and is_utf8(path):
            old = (top / path).read_bytes() if (top / path).is_file() else b""
            if max(len(old), len(file.content)) <= limits.AUDIT_CHANGED_BYTES:
                rng = random.Random(f"{seed}/{path}")
                faults = faults_in_lines(path, file.content, touched_lines(old, file.content), rng)
                time = 0.0
                for fault in faults:
                    time += rng.expovariate(weights[path])
                    order.append((time, fault))
    return (fault for _, fault in sorted(order, key=lambda each: each[0]))


def touched_lines(old: bytes, new: bytes) -> set[int]:
    """Counted from 1 in `new`. Where lines were only removed, their neighbours stand for them."""
    lines: set[int] = set()
    matcher = difflib.SequenceMatcher(None, old.splitlines(), new.splitlines())
    for kind, _, _, start, end in matcher.get_opcodes():
        if kind != "equal":
            lines.update((start, start + 1) if kind == "delete" else range(start + 1, end + 1))
    return lines

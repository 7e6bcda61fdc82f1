"""What a call did to a workspace, and which tests and commands ran there."""

import os
import shutil
import stat
import tempfile
import time
from pathlib import Path

from conformance import limits
from conformance.model.paths import to_bytes
from conformance.model.witnesses import EXECUTOR_FOLDERS, WITNESS_FILE, WITNESS_FOLDER
from conformance.model.world import World
from conformance.workspace.builder import Seen, Workspace
from conformance.workspace.scratch import git_in_workspace

Files = dict[bytes, tuple[int, bytes]]
_LARGEST_FILE = limits.CASE_PADDING_BYTES + limits.INPUT_FILE_BYTES
# Several ticks of the clock that stamps files.
_SETTLED_NANOSECONDS = 50_000_000


class Snapshot:
    """Everything that `protocol.read-only` protects, by content."""

    def __init__(self, workspace: Workspace, world: World) -> None:
        self._workspace, self._world = workspace, world
        # An executor's caches can be large, and nothing in them is protected.
        unread = {to_bytes(name) for name in EXECUTOR_FOLDERS if world.ignores(name, is_folder=True)}
        self.files: Files = {}
        _read_folder(os.fsencode(workspace.top), b"", unread | {b".git"}, self.files, workspace.seen)
        self.git: Files = {}
        if repository := workspace.repository:
            for name in (b"HEAD", b"index", b"config.worktree", b"info/sparse-checkout"):
                _read(os.fsencode(repository.own), name, self.git)
            for name in (b"config", b"packed-refs", b"info/exclude", b"info/attributes"):
                _read(os.fsencode(repository.common), name, self.git)
            _read_folder(os.fsencode(repository.common), b"refs/", set(), self.git, {})
        else:
            _read(os.fsencode(workspace.top), b".git/HEAD", self.git)

    def damage_since(self, before: "Snapshot") -> tuple[str, ...]:
        damage = []
        for name in _differing(before.files, self.files):
            path = name.decode("utf-8", "surrogateescape")
            if path in self._world.index or not self._world.ignores(path):
                verb = (
                    "created" if name not in before.files else "changed" if name in self.files else "deleted"
                )
                damage.append(f"{verb} {path}")
        for name in _differing(before.git, self.git):
            # Refreshing the index's stat data and packing refs change no entry and no ref.
            if name == b"index":
                if before._index_entries() != self._index_entries():
                    damage.append("changed an index entry")
            elif not name.startswith((b"refs/", b"packed-refs")):
                damage.append(f"changed git's {os.fsdecode(name)}")
        if before.git != self.git:
            damage += [f"changed {os.fsdecode(ref)}" for ref in _differing(before._refs(), self._refs())]
        return tuple(damage)

    def _refs(self) -> Files:
        packed = self.git.get(b"packed-refs", (0, b""))[1].splitlines()
        pairs = (line.partition(b" ") for line in packed if not line.startswith((b"#", b"^")))
        loose = {name: (0, text.strip()) for name, (_, text) in self.git.items() if name.startswith(b"refs/")}
        return {name: (0, object_id) for object_id, _, name in pairs} | loose

    def _index_entries(self) -> bytes:
        if b"index" not in self.git:
            return b""
        with tempfile.NamedTemporaryFile() as copy:
            Path(copy.name).write_bytes(self.git[b"index"][1])
            listing = ("-c", "core.sparseCheckout=false", "ls-files", "-z", "-v", "--stage")
            return git_in_workspace(self._workspace.top, *listing, GIT_INDEX_FILE=copy.name).stdout


def _differing(before: Files, after: Files) -> list[bytes]:
    if before == after:
        return []
    return sorted(name for name in {*before, *after} if before.get(name) != after.get(name))


def _read(top: bytes, name: bytes, into: Files, status: os.stat_result | None = None) -> None:
    location = top + b"/" + name
    try:
        status = status or os.lstat(location)
        if stat.S_ISLNK(status.st_mode):
            into[name] = (stat.S_IFLNK, os.readlink(location))
        elif stat.S_ISREG(status.st_mode):
            descriptor = os.open(location, os.O_RDONLY)
            try:
                content = os.read(descriptor, min(status.st_size, _LARGEST_FILE))
            finally:
                os.close(descriptor)
            into[name] = (status.st_mode & stat.S_IXUSR, content)
    except OSError:
        return  # What cannot be read shows as deleted.


def _read_folder(top: bytes, prefix: bytes, unread: set[bytes], into: Files, seen: Seen) -> None:
    """A file is not read again while its change time stays, unless that is too recent or coarse to trust."""
    pending, settled = [prefix], time.time_ns() - _SETTLED_NANOSECONDS
    for folder in pending:
        try:
            entries = list(os.scandir(top + b"/" + folder))
        except OSError:
            continue
        for entry in entries:
            name = folder + entry.name
            if entry.is_dir(follow_symlinks=False):
                pending += [] if entry.name in unread else [name + b"/"]
                continue
            try:
                status = entry.stat(follow_symlinks=False)
            except OSError:
                continue
            stamp, last = (status.st_ctime_ns, status.st_ino), seen.get(name)
            if last and last[0] == stamp:
                into[name] = last[1]
                continue
            _read(top, name, into, status)
            if name in into and status.st_ctime_ns < settled and status.st_ctime_ns % 10**9:
                seen[name] = (stamp, into[name])


def take_witnesses(workspace: Workspace) -> tuple[frozenset[str], tuple[tuple[str, ...], ...]]:
    """The test files that ran since this was last asked, and the arguments of each fallback command."""
    tests, commands = set(), []
    for line in _take_lines(workspace.top):
        kind, _, digits = line.partition(" ")
        try:
            text = bytes.fromhex(digits).decode("utf-8", "surrogateescape")
        except ValueError:
            continue  # Not a line that a witness wrote.
        if kind == "test":
            tests.add(text)
        else:
            commands.append(tuple(text.split("\0")[:-1]))
    return frozenset(tests), tuple(commands)


def _take_lines(top: Path) -> list[str]:
    folder, found = top / WITNESS_FOLDER, Files()
    if folder.parent.is_symlink() or folder.is_symlink():
        return []
    lines = [path.name for path in folder.glob("*")]
    shutil.rmtree(folder, ignore_errors=True)
    _read(os.fsencode(top), to_bytes(WITNESS_FILE), found)
    for _, content in found.values():
        (top / WITNESS_FILE).unlink()
        lines += content.decode("ascii", "replace").splitlines()
    return lines

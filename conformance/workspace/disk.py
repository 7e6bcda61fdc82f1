"""Brings the files of a work tree in line with the model."""

import os
import re
import stat
import time

from conformance.errors import Blocked, NotCovered
from conformance.model.paths import is_utf8, to_bytes
from conformance.model.revisions import File
from conformance.model.world import World
from conformance.workspace.scratch import remove

_SECOND = 10**9
_STORES = ("objects", "commondir")


class Disk:
    def __init__(self, top: bytes) -> None:
        self.top = top
        self._files: dict[str, File] = {}
        self._folders: set[str] = set()
        self._modified: dict[str, int] = {}

    def forget(self) -> None:
        self._files, self._folders = {}, set()

    def locate(self, path: str) -> bytes:
        return self.top + b"/" + to_bytes(path)

    def write(self, world: World) -> None:
        folders = world.all_folders()
        self._refuse_planted_links()
        _refuse_disguises(world, folders)
        if len(self.locate(max(world.disk, key=len, default=""))) >= os.pathconf(self.top, "PC_PATH_MAX"):
            raise NotCovered("a path this long cannot be made here")
        for path, old in self._files.items():
            if (new := world.disk.get(path)) is old:
                continue
            # Files are edited in place where they can be, as most editors do.
            in_place = new and new.permissions and old.permissions and old.permissions & stat.S_IWUSR
            if new != old and not in_place:
                remove(self.locate(path))
        for folder in self._folders - folders:
            remove(self.locate(folder))
        for folder in sorted(folders - self._folders):
            # It may be there already: an executor is free to make its own, such as .cache.
            if os.path.islink(self.locate(folder)):
                os.unlink(self.locate(folder))
            os.makedirs(self.locate(folder), exist_ok=True)
        for path, file in world.disk.items():
            if (known := self._files.get(path)) is not file and known != file:
                self._write_file(path, file)
        self._files, self._folders = dict(world.disk), folders

    def _refuse_planted_links(self) -> None:
        """Tests run between writes, and must not be able to lead a later one out of the workspace."""
        for folder in self._folders:
            if os.path.islink(self.locate(folder)):
                raise Blocked(f"the folder {folder!r} was replaced by a symbolic link during the case")

    def _write_file(self, path: str, file: File) -> None:
        location = self.locate(path)
        if file.permissions is None:
            os.symlink(file.content, location)
            return
        with open(os.open(location, os.O_WRONLY | os.O_CREAT | os.O_TRUNC | os.O_NOFOLLOW), "wb", 0) as out:
            out.write(file.content)
            if file.age:
                then = time.time_ns() - file.age * _SECOND
                # In the second of the last write, it would be a restored time to git.
                then -= 5 * _SECOND * (abs(then - self._modified.get(path, 0)) < 2 * _SECOND)
                os.utime(out.fileno(), ns=(then, then))
            os.fchmod(out.fileno(), stat.S_IMODE(file.permissions))
            # Two writes within one tick of the clock would look like a restored modification time,
            # which the contract lets an implementation miss.
            while (modified := os.fstat(out.fileno()).st_mtime_ns) == self._modified.get(path):
                time.sleep(0.001)
                os.utime(out.fileno())
        self._modified[path] = modified


def _refuse_disguises(world: World, folders: set[str]) -> None:
    """A case may be a stranger's. It must not get a write past a link, or hand git a configuration."""
    for path in (path for path in (*world.disk, *folders) if not is_utf8(path)):
        if to_bytes(path).decode("utf-8", "surrogateescape") != path:
            raise NotCovered("a path that spells a character as its bytes, and so may be another path too")
    head, has_store = world.disk.get("HEAD"), any(name in world.disk or name in folders for name in _STORES)
    if head and has_store and not world.is_git and re.match(rb"ref:|refs/|[0-9a-fA-F]{40}", head.content):
        raise NotCovered("a workspace whose files would be taken for a bare repository")

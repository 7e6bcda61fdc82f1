"""One workspace on disk, kept in line with the model."""

import os
from pathlib import Path

from conformance.model.endings import FLAKE_FILE
from conformance.model.paths import is_within, to_bytes
from conformance.model.revisions import RECURSIVE, nested_commit
from conformance.model.world import World
from conformance.workspace.disk import Disk
from conformance.workspace.repository import Repository
from conformance.workspace.scratch import remove, require_support
from conformance.workspace.tripwire import Tripwire

Seen = dict[bytes, tuple[object, tuple[int, bytes]]]


class Workspace:
    def __init__(self, root: Path, workspace_id: str) -> None:
        self.id = workspace_id
        self.top = root / workspace_id
        self.side = root / f"{workspace_id}.side"
        """Remotes, and the main repository of a linked worktree. Its name is no valid workspace id."""
        self.repository: Repository | None = None
        self._disk = Disk(os.fsencode(self.top))
        self._planted: list[Path] = []
        self._tripwires: dict[object, Tripwire] = {}
        self._modules = 0
        self.seen: Seen = {}
        """What the last snapshot read of each file, and when that was changed."""
        self._world: World | None = None

    def become(self, world: World) -> bool:
        """Returns whether anything had to be done. The world must not be changed afterwards."""
        is_other, flaked = self._world is not world, self._world and self._world.flakes
        if is_other:
            self._write(self._world, world)
        if world.flakes or flaked:
            self._set_flake(world)
        return is_other

    def _set_flake(self, world: World) -> None:
        marker = self.top / FLAKE_FILE
        if marker.parent.is_symlink():
            return
        remove(marker)
        if world.flakes and world.ignores(marker.parent.name, is_folder=True):
            marker.parent.mkdir(exist_ok=True)
            marker.touch()

    def _write(self, old: World | None, world: World) -> None:
        require_support(self.top.parent, world)
        self.top.mkdir(exist_ok=True)
        self._disk.write(world)
        if old is not None and _layout(old) != _layout(world):
            remove(self.top / ".git")
            remove(self.side / "main")
            self.repository = None
        self._write_nested(old, world)
        if world.is_git:
            self.repository = self.repository or self._new_repository(world)
            self.repository.write(world, self._remote_settings(world))
        self._world = world

    def holds(self, world: World) -> bool:
        return self._world is world

    def _new_repository(self, world: World) -> Repository:
        common = self.side / "main/.git" if world.linked or world.separate_git_dir else self.top / ".git"
        own = common / "worktrees/linked" if world.linked else None
        return Repository(common, self.top, own, self.side / "main/lent" if world.borrows_objects else None)

    def _write_nested(self, old: World | None, world: World) -> None:
        before = {path: (number, old.object_format) for path, number in old.nested.items()} if old else {}
        after = {path: (number, world.object_format) for path, number in world.nested.items()}
        for path, _ in before.items() - after.items():
            if path in world.all_folders():
                remove(self._disk.locate(path + "/.git"))
        for path, (number, object_format) in after.items() - before.items():
            commit = nested_commit(number)
            inner = World(object_format=object_format, refs={"refs/heads/main": commit}, index=commit.tree)
            top = Path(os.fsdecode(self._disk.locate(path)))
            is_absorbed = any(each > RECURSIVE for at, each in world.nested.items() if is_within(path, at))
            self._modules += 1
            folder = self.side / f"modules/{self._modules}" if is_absorbed else top / ".git"
            Repository(folder, top).write(inner, {})

    def _remote_settings(self, world: World) -> dict[str, str]:
        settings: dict[str, str] = {}
        for remote in world.remotes.values():
            key = (remote, world.object_format)
            if key not in self._tripwires:
                folder = self.side / f"{remote.name}-{len(self._tripwires)}.git"
                self._tripwires[key] = Tripwire(remote, folder, world)
            settings |= self._tripwires[key].settings(world)
        return settings

    def remote_contacted(self) -> bool:
        # Each one must be asked, since asking resets it.
        return sum(tripwire.tripped() for tripwire in self._tripwires.values()) > 0

    def plant(self, suffix: str, kind: str) -> None:
        location = Path(os.fsdecode(os.fsencode(self.top) + to_bytes(suffix)))
        if not os.path.lexists(location):
            self._planted.append(location)
            if kind == "folder":
                os.mkdir(location)
            else:
                open(location, "xb").close()

    def empty(self) -> None:
        """Removes the content, so that the next `become` builds from nothing."""
        self.close()
        for path in (self.top, self.side, *self._planted):
            remove(path)
        self._disk.forget()
        self.repository, self._world, self._planted = None, None, []

    def close(self) -> None:
        for tripwire in self._tripwires.values():
            tripwire.close()
        self._tripwires = {}


def _layout(world: World) -> object:
    blobless = any(remote.blobless for remote in world.remotes.values())
    places = world.linked, world.separate_git_dir, world.borrows_objects
    return world.is_git, world.object_format, places, world.packed, world.shallow, blobless and world.packed

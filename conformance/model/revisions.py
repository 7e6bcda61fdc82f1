"""Files and commits as values, with the ids that git gives them."""

import hashlib
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from dulwich import objects
from dulwich.object_format import get_object_format

from conformance.model.caching import cached_if_small
from conformance.model.paths import to_bytes
from conformance.model.steps import WriteTest

GIT_MODES = {"file": 0o100644, "executable": 0o100755, "symlink": 0o120000, "submodule": 0o160000}
AUTHOR = b"Conformance suite <suite@example.invalid>"
RECURSIVE = 10
"""Added to the number of a nested commit, for one that has the submodule `inner`."""


@dataclass(frozen=True)
class File:
    """A file on disk. A symbolic link has no permissions, and its target as its content."""

    content: bytes
    permissions: int | None = 0o644
    saves: int = 0
    test: WriteTest | None = None
    age: int = 0

    @property
    def mode(self) -> str:
        if self.permissions is None:
            return "symlink"
        return "executable" if self.permissions & 0o100 else "file"

    @cached_property
    def digest(self) -> str:
        return "sha256:" + hashlib.sha256(self.content).hexdigest()

    @cached_property
    def is_inert(self) -> bool:
        """No line-ending rule, filter or `ident` that a case can set makes a difference to it."""
        # `islower` spares a large file the copy, but is false where there is no letter.
        has_no_capitals = self.content.islower() or self.content == self.content.lower()
        return self.permissions is None or (has_no_capitals and b"\r" not in self.content)

    @cached_property
    def entry(self) -> "Entry":
        """What git makes of it where nothing is converted."""
        return Entry(self.mode, self.content, self.test)


@dataclass(frozen=True)
class Entry:
    """A path in a tree or the index. For a submodule, `content` is the number of its commit."""

    mode: str
    content: bytes
    test: WriteTest | None = field(default=None, compare=False)

    @property
    def file(self) -> File:
        """What git checks out where nothing is converted."""
        permissions = {"file": 0o644, "executable": 0o755, "symlink": None}[self.mode]
        made = File(self.content, permissions, test=self.test)
        vars(made)["entry"] = self  # Its object id is then worked out once.
        return made

    def object_id(self, object_format: str) -> bytes:
        if self.mode == "submodule":
            return nested_commit(int(self.content)).stored(object_format).commit_id
        if object_format not in self._ids:
            self._ids[object_format] = blob(self.content, object_format)[0]
        return self._ids[object_format]

    @cached_property
    def _ids(self) -> dict[str, bytes]:
        return {}


@dataclass(frozen=True)
class Stored:
    commit_id: bytes
    tree_id: bytes
    objects: dict[bytes, objects.ShaFile]
    """The commit and its trees. Blobs are left to the writer, which may withhold them."""


@dataclass(frozen=True, eq=False)
class Revision:
    tree: dict[str, Entry]
    parents: tuple["Revision", ...]
    serial: int
    message: str = ""
    days: int = 0
    author: str = ""

    @cached_property
    def _stored(self) -> dict[str, Stored]:
        return {}

    def stored(self, object_format: str) -> Stored:
        # Oldest first, since a history can be deeper than the call stack.
        waiting = [self]
        while object_format not in self._stored:
            if unstored := [p for p in waiting[-1].parents if object_format not in p._stored]:
                waiting.append(unstored[0])
            else:
                waiting.pop()._store(object_format)
        return self._stored[object_format]

    def _store(self, object_format: str) -> None:
        made: dict[bytes, objects.ShaFile] = {}
        parents = [parent._stored[object_format] for parent in self.parents]
        commit = objects.Commit()
        if parents and self.parents[0].tree is self.tree:
            tree_id, made = parents[0].tree_id, dict(parents[0].objects)
            del made[parents[0].commit_id]
        else:
            tree_id = _store_tree(self.tree, object_format, made)
        commit.tree = objects.ObjectID(tree_id)
        commit.parents = [objects.ObjectID(parent.commit_id) for parent in parents]
        commit.author = commit.committer = to_bytes(self.author) or AUTHOR
        commit.author_time = commit.commit_time = 1_700_000_000 + 60 * self.serial + 86_400 * self.days
        commit.author_timezone = commit.commit_timezone = 0
        commit.message = to_bytes(f"{self.message}\n\nCommit {self.serial}\n".lstrip())
        self._stored[object_format] = Stored(identify(commit, object_format, made), tree_id, made)


def identify(
    item: objects.ShaFile, object_format: str, made: dict[bytes, objects.ShaFile]
) -> objects.ObjectID:
    object_id = objects.ObjectID(item.get_id(get_object_format(object_format)))
    made[object_id] = item
    return object_id


def _store_tree(
    entries: dict[str, Entry], object_format: str, made: dict[bytes, objects.ShaFile]
) -> objects.ObjectID:
    tree = objects.Tree()
    folders: dict[str, dict[str, Entry]] = {}
    for path, entry in entries.items():
        name, _, rest = path.partition("/")
        if rest:
            folders.setdefault(name, {})[rest] = entry
        else:
            tree.add(to_bytes(name), GIT_MODES[entry.mode], objects.ObjectID(entry.object_id(object_format)))
    for name, inside in folders.items():
        tree.add(to_bytes(name), 0o040000, _store_tree(inside, object_format, made))
    return identify(tree, object_format, made)


@cached_if_small
def blob(content: bytes, object_format: str) -> tuple[bytes, objects.ShaFile]:
    item = objects.Blob.from_string(content)
    return item.get_id(get_object_format(object_format)), item


@lru_cache
def nested_commit(number: int) -> Revision:
    """The history that every submodule and nested repository has. Commits differ in id alone."""
    tree = {"lib.txt": Entry("file", b"library\n"), ".gitignore": Entry("file", b"*.log\n")}
    if number > RECURSIVE:
        tree |= {"inner": Entry("submodule", b"1"), ".gitmodules": Entry("file", modules_file(["inner"]))}
    return Revision(tree, (nested_commit(number - 1),) if number % RECURSIVE > 1 else (), number)


def modules_file(paths: Iterable[str]) -> bytes:
    return to_bytes("".join(f'[submodule "{path}"]\n\tpath = {path}\n\turl = ./{path}\n' for path in paths))


def ancestry(tips: Iterable[Revision], boundary: Collection[Revision] = ()) -> dict[Revision, int]:
    """Each commit that the tips lead to, with its least depth. A shallow clone ends at `boundary`."""
    depths = dict.fromkeys(tips, 1)
    queue = list(depths)
    for commit in queue:
        for parent in () if commit in boundary else commit.parents:
            if parent not in depths:
                depths[parent] = depths[commit] + 1
                queue.append(parent)
    return depths


def merge_bases(one: Revision, other: Revision, boundary: Collection[Revision]) -> list[Revision]:
    theirs = ancestry([other], boundary)
    common = [commit for commit in ancestry([one], boundary) if commit in theirs]
    older = ancestry((p for commit in common if commit not in boundary for p in commit.parents), boundary)
    return [commit for commit in common if commit not in older]

"""Writes the model's git state as a real repository.

Objects and the index come from dulwich, without a git process: that is several times faster, and it
keeps the meaning of every step in one place, the model. The project's tests hold the result against git.
Where the model asks for it, real git then writes the index again, with the extensions that only it adds.
"""

import os
import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from io import BytesIO
from itertools import pairwise
from pathlib import Path

from dulwich import index, objects
from dulwich.config import ConfigFile
from dulwich.object_format import get_object_format

from conformance.model.paths import to_bytes
from conformance.model.revisions import (
    AUTHOR,
    GIT_MODES,
    Entry,
    Revision,
    ancestry,
    blob,
    identify,
    nested_commit,
)
from conformance.model.world import FILTER, World
from conformance.workspace.scratch import git, git_in_workspace, remove

_NEW_FILE = os.O_WRONLY | os.O_CREAT | os.O_EXCL
# An implementation reads the user's own configuration, as it should. These keep it from changing answers.
_FIXED_SETTINGS = {
    "core.filemode": "true",
    "core.symlinks": "true",
    "core.ignorecase": "false",
    "core.precomposeunicode": "false",
    "core.autocrlf": "false",
    "core.safecrlf": "false",
    "core.fsmonitor": "false",
    "core.excludesfile": os.devnull,
    "core.attributesfile": os.devnull,
    "core.hookspath": os.devnull,
    "gc.auto": "0",
    "user.name": "Conformance suite",
    "user.email": "suite@example.invalid",
}
_CONFLICT_SIDES = (Entry("file", b"ancestor\n"), Entry("file", b"theirs\n"))
_REFRESH = ("update-index", "-q", "--unmerged", "--ignore-missing", "--ignore-submodules", "--refresh")
_INDEX_COMMANDS: dict[str, list[tuple[str, ...]]] = {
    # The second adds the cache of trees that a commit leaves.
    "index-by-git": [_REFRESH, ("write-tree", "--missing-ok")],
    "index-v4": [(*_REFRESH, "--index-version", "4")],
    "split-index": [(*_REFRESH, "--split-index")],
    "sparse-index": [(*_REFRESH, "--force-write-index")],
    "untracked-cache": [("status", "--short", "--no-renames", "--ignore-submodules")],
}
_INDEX_SETTINGS = {
    "index-v4": {"index.version": "4"},
    "split-index": {"core.splitindex": "true"},
    "sparse-index": {"index.sparse": "true"},
    "untracked-cache": {"core.untrackedcache": "true"},
}


class Repository:
    def __init__(
        self, common: Path, work_tree: Path | None, own: Path | None = None, lender: Path | None = None
    ) -> None:
        """`own` is a linked worktree's private folder inside `common`. `lender` holds the objects instead."""
        self._lender = lender
        self._packed_refs: dict[str, bytes] = {}
        self.common, self.own, self.work_tree = common, own or common, work_tree
        self._objects: set[bytes] = set()
        self._files: dict[Path, bytes] = {}
        self._index: object = None
        self._was_blobless = False

    def write(self, world: World, remote_settings: dict[str, str]) -> None:
        is_new = not self._files
        if is_new:
            for folder in (self.common / "objects", self.common / "refs/heads", self.own):
                os.makedirs(folder, exist_ok=True)
        self._write_history(world)
        if self._was_blobless != _is_blobless(world) and not is_new:
            self._adjust_old_blobs(world)
        self._was_blobless = _is_blobless(world)
        files = self._refs(world) | self._state_files(world)
        files[self.common / "config"] = self._config(world, remote_settings)
        for path in self._files.keys() - files.keys():
            path.unlink(missing_ok=True)
        if not (world.merging and world.operation == "rebase"):
            remove(self.own / "rebase-merge")
        for path, content in files.items():
            if self._files.get(path) != content:
                _write_file(path, content)
        self._files = files
        if self.work_tree:
            self._write_index(world, os.fsencode(self.work_tree))
        if is_new and world.packed and not _is_blobless(world):
            git(self.own, "repack", "-dq", GIT_DIR=".").check_returncode()

    def _store(self, items: Iterable[tuple[bytes, objects.ShaFile]]) -> None:
        for object_id, item in items:
            if object_id not in self._objects:
                self._objects.add(object_id)
                _write_file(self._place_of(object_id), item.as_legacy_object(0))

    def _place_of(self, object_id: bytes) -> str:
        folder, name = self._lender or f"{self.common}/objects", object_id.decode()
        return f"{folder}/{name[:2]}/{name[2:]}"

    def _adjust_old_blobs(self, world: World) -> None:
        """Turns a whole clone into a partial one, or back."""
        trees = {id(commit.tree): commit.tree for commit in ancestry(world.tips(), world.shallow)}
        entries = {id(entry): entry for tree in trees.values() for entry in tree.values()}.values()
        if not _is_blobless(world):
            self._store_blobs(entries, world)
            return
        present = (*_checked_out(world.head_tree, world), *_checked_out(world.index, world))
        old, needed = (
            {entry.object_id(world.object_format) for entry in each if entry.mode != "submodule"}
            for each in (entries, (*present, *_CONFLICT_SIDES))
        )
        for object_id in (old - needed) & self._objects:
            remove(self._place_of(object_id))
            self._objects.remove(object_id)

    def _store_blobs(self, entries: Iterable[Entry], world: World) -> None:
        kind = world.object_format
        files = (entry for entry in entries if entry.mode != "submodule")
        self._store(blob(each.content, kind) for each in files if each.object_id(kind) not in self._objects)

    def _write_history(self, world: World) -> None:
        tree = None
        for commit in reversed(ancestry(world.tips(), world.shallow)):
            stored = commit.stored(world.object_format)
            if stored.commit_id not in self._objects:
                self._store(stored.objects.items())
                if commit.tree is not tree and not _is_blobless(world):
                    self._store_blobs((tree := commit.tree).values(), world)
        if _is_blobless(world):
            self._store_blobs(_checked_out(world.head_tree, world), world)

    def _refs(self, world: World) -> dict[Path, bytes]:
        ids = {ref: commit.stored(world.object_format).commit_id for ref, commit in world.refs.items()}
        for ref in world.annotated & ids.keys():
            made: dict[bytes, objects.ShaFile] = {}
            ids[ref] = identify(_tag(ref, ids[ref]), world.object_format, made)
            self._store(made.items())
        # A packed ref that moves keeps its old line, and gets a file that overrides it.
        packed = self._packed_refs = ids | self._packed_refs if world.packed else {}
        files = {self.common / ref: ids[ref] + b"\n" for ref in ids if ids[ref] != packed.get(ref)}
        if world.packed:
            lines = (b"%s %s\n" % (packed[ref], to_bytes(ref)) for ref in sorted(ids))
            files[self.common / "packed-refs"] = b"".join(lines)
        if stash := ids.get("refs/stash"):
            files[self.common / "logs/refs/stash"] = _reflog(stash)
        for ref, commit in world.former_tips.items():
            if ref in ids and commit in ancestry(world.tips(), world.shallow):
                former = commit.stored(world.object_format).commit_id
                files[self.common / "logs" / ref] = _reflog(former, ids[ref])
        for name in world.remotes:
            if (main := f"refs/remotes/{name}/main") in ids:
                files[self.common / f"refs/remotes/{name}/HEAD"] = to_bytes(f"ref: {main}\n")
        return files

    def _state_files(self, world: World) -> dict[Path, bytes]:
        def ids(*commits: Revision) -> bytes:
            return b"".join(
                sorted(commit.stored(world.object_format).commit_id + b"\n" for commit in commits)
            )

        head = ids(world.head) if isinstance(world.head, Revision) else to_bytes(f"ref: {world.head}\n")
        files = {self.own / "HEAD": head}
        if world.merging:
            files[self.own / f"{world.operation.upper().replace('-', '_')}_HEAD"] = ids(world.merging)
        if world.merging and world.operation == "rebase" and world.head_commit:
            branch = next((ref for ref, tip in world.refs.items() if tip is world.merging), "detached HEAD")
            files[self.own / "ORIG_HEAD"] = files[self.own / "rebase-merge/orig-head"] = ids(world.merging)
            files[self.own / "rebase-merge/onto"] = ids(world.head_commit)
            files[self.own / "rebase-merge/head-name"] = to_bytes(branch + "\n")
            files[self.own / "rebase-merge/git-rebase-todo"] = b""
        if self._lender:
            lent = os.path.relpath(self._lender, self.common / "objects")
            files[self.common / "objects/info/alternates"] = os.fsencode(lent) + b"\n"
            self._lender.mkdir(parents=True, exist_ok=True)
        if boundary := world.shallow and world.shallow & ancestry(world.tips(), world.shallow).keys():
            files[self.common / "shallow"] = ids(*boundary)
        if world.excludes:
            files[self.common / "info/exclude"] = to_bytes("".join(line + "\n" for line in world.excludes))
        if world.is_imported:
            files[self.common / "info/attributes"] = b"* -text -filter -ident -working-tree-encoding\n"
        if world.sparse:
            files[self.own / "info/sparse-checkout"] = to_bytes(_sparse_patterns(world))
        if self.work_tree and self.own != self.work_tree / ".git":
            # Relative, because an implementation may see the workspaces at another place.
            link = os.path.relpath(self.own, self.work_tree)
            files[self.work_tree / ".git"] = b"gitdir: %s\n" % os.fsencode(link)
        if self.work_tree and self.own != self.common:
            files[self.own / "gitdir"] = os.fsencode(self.work_tree / ".git") + b"\n"
            files[self.own / "commondir"] = b"../..\n"
            # The main checkout is at another commit, so that an answer about it shows.
            self._store((elsewhere := nested_commit(1)).stored(world.object_format).objects.items())
            self._store_blobs(elsewhere.tree.values(), world)
            files[self.common / "HEAD"] = ids(elsewhere)
        return files

    def _config(self, world: World, remote_settings: dict[str, str]) -> bytes:
        cone = "true" if world.has_cone else "false"
        is_extended = world.object_format != "sha1" or _is_blobless(world)
        settings = {
            "core.repositoryformatversion": "1" if is_extended else "0",
            "core.bare": "false" if self.work_tree else "true",
            **_FIXED_SETTINGS,
            **({"extensions.objectformat": world.object_format} if world.object_format != "sha1" else {}),
            **({"core.sparsecheckout": "true", "core.sparsecheckoutcone": cone} if world.sparse else {}),
            **_INDEX_SETTINGS.get(world.index_form or "", {}),
            **({f"filter.{FILTER}.clean": "LC_ALL=C tr A-Z a-z"} if _names_filter(world) else {}),
            **world.git_settings,
            **remote_settings,
        }
        return _config_text(tuple(settings.items()))

    def _write_index(self, world: World, top: bytes) -> None:
        marks = (set(world.intended), set(world.unmerged), set(world.left_out))
        wanted = (dict(world.index), marks, world.index_form)
        if wanted == self._index or (self._index is None and not world.index):
            return
        self._index = wanted
        self._store_blobs(_checked_out(world.index, world), world)
        written = index.Index(
            self.own / "index", read=False, object_format=get_object_format(world.object_format)
        )
        for path, entry in world.index.items():
            if path in world.unmerged:
                sides = [_CONFLICT_SIDES[0], entry, _CONFLICT_SIDES[1]]
                self._store_blobs(sides, world)
                written[to_bytes(path)] = index.ConflictedIndexEntry(*(_unchecked(e, world) for e in sides))
            else:
                written[to_bytes(path)] = _index_entry(world, path, top)
        written.write()
        for command in _INDEX_COMMANDS.get(world.index_form or "", ()):
            # Changed and unmerged files make these exit with an error, and leave a sound index.
            git_in_workspace(Path(os.fsdecode(top)), *command, GIT_OPTIONAL_LOCKS="1")


@lru_cache(maxsize=64)
def _config_text(settings: tuple[tuple[str, str], ...]) -> bytes:
    config, text = ConfigFile(), BytesIO()
    for key, value in settings:
        section, _, name = key.rpartition(".")
        config.set(tuple(map(to_bytes, section.split(".", 1))), to_bytes(name), os.fsencode(value))
    config.write_to_file(text)
    return text.getvalue()


def _reflog(*tips: bytes) -> bytes:
    moves = pairwise((b"0" * len(tips[0]), *tips))
    return b"".join(b"%s %s %s 1700000000 +0000\tWIP\n" % (old, new, AUTHOR) for old, new in moves)


def _sparse_patterns(world: World) -> str:
    if not world.has_cone:
        return "/*\n" + "".join(f"!/{folder}/\n" for folder in world.sparse)
    kept = {path.partition("/")[0] for path in world.index if "/" in path}.difference(world.sparse)
    # A folder whose name no pattern can spell lies outside the cone, and is on disk all the same.
    return "/*\n!/*/\n" + "".join(f"/{name}/\n" for name in sorted(kept) if re.fullmatch(r"[\w.-]+", name))


def _names_filter(world: World) -> bool:
    names = (path for path in world.disk if path.endswith(".gitattributes"))
    return any(f"filter={FILTER}".encode() in world.disk[path].content for path in names)


def _checked_out(tree: Mapping[str, Entry], world: World) -> Iterable[Entry]:
    return (entry for path, entry in tree.items() if path not in world.left_out)


def _is_blobless(world: World) -> bool:
    return any(remote.blobless for remote in world.remotes.values())


def _unchecked(entry: Entry, world: World) -> index.IndexEntry:
    """An entry without stat data, which makes git look at the file's content."""
    object_id = objects.ObjectID(entry.object_id(world.object_format))
    return index.IndexEntry(0, 0, 0, 0, GIT_MODES[entry.mode], 0, 0, 0, object_id)


def _index_entry(world: World, path: str, top: bytes) -> index.IndexEntry:
    entry, file = world.index[path], world.disk.get(path)
    made = _unchecked(entry, world)
    if path in world.left_out:
        made.set_skip_worktree()
    elif path in world.intended:
        made.extended_flags |= index.EXTENDED_FLAG_INTEND_TO_ADD
    elif file and not file.saves and world.as_git_reads(path) == entry:
        return index.index_entry_from_stat(os.lstat(top + b"/" + to_bytes(path)), made.sha, made.mode)
    return made


def _tag(ref: str, commit_id: bytes) -> objects.Tag:
    tag = objects.Tag()
    tag.name, tag.message = to_bytes(ref.removeprefix("refs/tags/")), b"Tag\n"
    tag.object = objects.Commit, commit_id
    tag.tagger, tag.tag_time, tag.tag_timezone = AUTHOR, 1_700_000_000, 0
    return tag


def _write_file(path: str | Path, content: bytes) -> None:
    try:
        descriptor = os.open(path, _NEW_FILE, 0o666)
    except FileExistsError:
        remove(path)
        descriptor = os.open(path, _NEW_FILE, 0o666)
    except FileNotFoundError:
        os.makedirs(os.path.dirname(path))
        descriptor = os.open(path, _NEW_FILE, 0o666)
    with open(descriptor, "wb") as file:
        file.write(content)

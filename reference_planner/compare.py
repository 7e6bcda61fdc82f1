"""Whether a file on disk is the one in a git tree, as git would compare them."""

import hashlib
import os
import re
from collections.abc import Mapping
from typing import NamedTuple

from reference_planner import checkout, conversion, disk, filters, git


class Entry(NamedTuple):
    """What a tree or the index holds at a path."""

    mode: str
    object_id: str


def entry_from(git_mode: bytes, object_id: bytes) -> Entry | None:
    mode = checkout.MODES.get(git_mode)
    return Entry(mode, object_id.decode()) if mode else None


def differing(repository: git.Repository, expected: Mapping[str, Entry | None]) -> list[str]:
    """The paths whose existence, mode or content on disk is not the expected one."""
    changed, other_bytes = [], {}
    staged = checkout.staged_modes(repository, expected)
    for path, entry in expected.items():
        mode = disk.mode_of(repository.root, path)
        if checkout.mode_to_commit(repository, mode, staged.get(path)) != (entry.mode if entry else None):
            changed.append(path)
        elif entry and mode and raw_blob_id(repository, path, mode) != entry.object_id:
            if entry.mode != "symlink" and conversion.may_apply(repository.root, path):
                other_bytes[path] = entry.object_id
            else:
                changed.append(path)
    return changed + differing_after_filters(repository, other_bytes)


def raw_blob_id(repository: git.Repository, path: str, mode: str) -> str:
    location = disk.locate(repository.root, path)
    if mode == "symlink":
        return object_id(repository, b"blob", os.readlink(location))
    with open(location, "rb", buffering=0) as file:
        blob = hashlib.new(repository.object_format, b"blob %d\0" % os.fstat(file.fileno()).st_size)
        return hashlib.file_digest(file, lambda: blob).hexdigest()


def object_id(repository: git.Repository, kind: bytes, content: bytes) -> str:
    return hashlib.new(repository.object_format, b"%s %d\0%s" % (kind, len(content), content)).hexdigest()


def differing_after_filters(repository: git.Repository, expected_ids: Mapping[str, str]) -> list[str]:
    """Other bytes may still be the same content, once git has applied line-ending rules and filters."""
    if not expected_ids:
        return []
    names = b"".join(_quoted(path) + b"\n" for path in expected_ids)
    with filters.set_aside(repository) as options:
        hashed = git.run_git(repository.root, *options, "hash-object", "--stdin-paths", stdin=names)
    actual_ids = hashed.decode().split()
    return [
        path for path, actual in zip(expected_ids, actual_ids, strict=True) if actual != expected_ids[path]
    ]


def _quoted(path: str) -> bytes:
    """`--stdin-paths` has no `-z`, but it reads C-style quotes."""
    return b'"%s"' % re.sub(rb'[\x00-\x1f"\\]', lambda found: b"\\%03o" % found[0][0], disk.to_bytes(path))

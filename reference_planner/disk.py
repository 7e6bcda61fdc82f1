"""What is at a path on disk. No symbolic link is ever followed."""

import errno
import hashlib
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache
from pathlib import Path
from typing import Any

from reference_planner import hashing

_CHUNK_BYTES = 64 * 1024
_real_folders: ContextVar[set[bytes] | None] = ContextVar("real_folders", default=None)


@contextmanager
def one_look() -> Iterator[None]:
    """Within this, a folder is checked once however many paths lead through it."""
    token = _real_folders.set(set())
    try:
        yield
    finally:
        _real_folders.reset(token)


def to_bytes(path: str) -> bytes:
    """Names are UTF-8 whatever the locale says."""
    return path.encode("utf-8", "surrogateescape")


def to_text(name: bytes) -> str:
    return name.decode("utf-8", "surrogateescape")


def locate(root: Path, path: str) -> bytes:
    return _encoded(root) + path.encode("utf-8", "surrogateescape")


@lru_cache(maxsize=16)
def _encoded(root: Path) -> bytes:
    return os.fsencode(root) + b"/"


def describe(root: Path, path: str) -> dict[str, Any]:
    """An entry of a plan's `changed_files`."""
    mode = mode_of(root, path)
    return {"path": path, "mode": mode, "digest": digest_at(root, path, mode) if mode else None}


def mode_of(root: Path, path: str) -> str | None:
    """`file`, `executable`, `symlink`, or None if the file does not exist."""
    reached, bits = _descend(root, path)
    if reached and stat.S_ISREG(bits):
        return "executable" if bits & stat.S_IXUSR else "file"
    return "symlink" if reached and stat.S_ISLNK(bits) else None


def is_folder(root: Path, path: str) -> bool:
    reached, bits = _descend(root, path)
    return reached and stat.S_ISDIR(bits)


def is_behind_symlink(root: Path, path: str) -> bool:
    reached, bits = _descend(root, path)
    return not reached and stat.S_ISLNK(bits)


def digest_at(root: Path, path: str, mode: str) -> str:
    if mode == "symlink":
        return hashing.digest_of(os.readlink(locate(root, path)))
    # For a small file, a Python file object would cost more than reading and hashing it.
    digest, descriptor = hashlib.sha256(), os.open(locate(root, path), os.O_RDONLY)
    try:
        while chunk := os.read(descriptor, _CHUNK_BYTES):
            digest.update(chunk)
    finally:
        os.close(descriptor)
    return "sha256:" + digest.hexdigest()


def _descend(root: Path, path: str) -> tuple[bool, int]:
    """Go down through real folders: whether that reached the last segment, and `st_mode` where it ended."""
    location = locate(root, path)
    folder, known = location.rpartition(b"/")[0], _real_folders.get()
    if known is None or folder not in known:
        above = _encoded(root)
        for segment in to_bytes(path).split(b"/")[:-1]:
            bits = _mode_bits(above + segment)
            if not stat.S_ISDIR(bits):
                return False, bits
            above += segment + b"/"
        if known is not None:
            known.add(folder)
    return True, _mode_bits(location)


def _mode_bits(location: bytes) -> int:
    try:
        return os.lstat(location).st_mode
    except OSError as error:
        if error.errno in (errno.ENOENT, errno.ENOTDIR, errno.ENAMETOOLONG):
            return 0
        raise

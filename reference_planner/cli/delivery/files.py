"""Reading and writing a repository's text files without harming them."""

import os
import shutil
import signal
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from reference_planner.refusal import Refusal

MAX_TEXT_BYTES = 1024 * 1024
_DRAFT = ".prd-test-scope-{}.tmp"


def target_of(root: Path, path: str) -> Path:
    """Where a path really leads. AGENTS.md and skill folders are often links to another host's."""
    target = Path(os.path.realpath(root / path))
    if not target.is_relative_to(root.resolve()) or ".git" in target.relative_to(root.resolve()).parts:
        raise Refusal("invalid_path", f"{path} leads out of the work tree, through a symbolic link")
    return target


def read_text(root: Path, path: str) -> str | None:
    """The file's text with its byte-order mark and line endings, or None if it is missing."""
    target = target_of(root, path)
    if not target.exists():
        if not next(folder for folder in target.parents if folder.exists()).is_dir():
            raise Refusal("invalid_path", f"{path} cannot be made: a file is where its folder should be")
        return None
    if not target.is_file():
        raise Refusal("invalid_path", f"{path} is not a file")
    if target.stat().st_size > MAX_TEXT_BYTES:
        raise Refusal("invalid_path", f"{path} is larger than 1 MiB")
    try:
        return target.read_bytes().decode()
    except UnicodeDecodeError:
        raise Refusal("invalid_path", f"{path} is not UTF-8; save it as UTF-8") from None


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """A signal to stop waits until the end, and then has its usual effect."""
    stops = {signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM}
    before = signal.pthread_sigmask(signal.SIG_BLOCK, stops)
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


@_uninterrupted()
def write_text(root: Path, path: str, text: str, *, executable: bool = False) -> None:
    """Readers see the old file or the new one, never a part."""
    target = target_of(root, path)
    target.parent.mkdir(parents=True, exist_ok=True)
    for abandoned in target.parent.glob(_DRAFT.format("?" * 32)):  # SIGKILL does not wait.
        abandoned.unlink(missing_ok=True)
    draft = target.with_name(_DRAFT.format(uuid.uuid4().hex))
    try:
        draft.touch(0o777 if executable else 0o666, exist_ok=False)
        with draft.open("wb") as file:
            file.write(text.encode())
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def with_line_endings_of(existing: str, text: str) -> str:
    return text.replace("\n", "\r\n") if "\r\n" in existing else text

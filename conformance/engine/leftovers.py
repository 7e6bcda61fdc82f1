"""Clears a run's folders and processes: its own at its end, and those of a run that was killed.

A run locks its scratch folder, and only then writes a record in it. The system drops the lock when the run
ends, however it ends. So a folder with a record and no lock is a dead run's, and no other is touched.
"""

import contextlib
import os
import socket
from pathlib import Path
from typing import Annotated

import msgspec

from conformance.errors import UsageError
from conformance.files import read_as, write_json
from conformance.transport import posix, processes
from conformance.workspace.scratch import PREFIX, remove, scratch_parents

RECORD = "run.json"
_locks: dict[Path, int] = {}


class _Record(msgspec.Struct, frozen=True):
    host: str
    """Another machine's lock on a shared folder may not be seen here."""
    folder: str
    """A copy that someone made under another name is theirs."""
    token: Annotated[str, msgspec.Meta(pattern=r"^[0-9]{12}$")]
    workspaces: str | None


def hold(folder: Path, token: str, workspaces: Path | None) -> None:
    """Marks the folder as a live run's until it is cleared or this process ends."""
    with contextlib.suppress(OSError):  # Where there are no locks, no run can be shown to be dead.
        if (lock := posix.lock(folder)) is not None:
            _locks[folder] = lock
            chosen = os.fsdecode(workspaces) if workspaces else None
            write_json(folder / RECORD, _Record(socket.gethostname(), str(folder), token, chosen))


def clear(folder: Path, token: str, workspaces: Path | None) -> None:
    """`token` tells the run's own entries in `workspaces`, a folder of the user's."""
    processes.kill_marked(str(folder))
    if workspaces:
        for path in [*workspaces.glob(f"{token}*"), *workspaces.glob(f"w{token}*")]:
            remove(path)
    # The record goes last, so that the next run can finish this if it is cut short.
    with contextlib.suppress(FileNotFoundError):
        for name in sorted(os.listdir(folder), key=RECORD.__eq__):
            remove(folder / name)
    remove(folder)
    if folder in _locks:
        os.close(_locks.pop(folder))


def clear_abandoned() -> None:
    for parent in scratch_parents():
        for folder in parent.glob(f"{PREFIX}*"):
            with contextlib.suppress(OSError, UsageError):
                _clear_if_abandoned(folder)


def _clear_if_abandoned(folder: Path) -> None:
    if not posix.is_own_folder(folder):
        return
    record = read_as(folder / RECORD, _Record)
    is_here = (record.host, record.folder) == (socket.gethostname(), str(folder))
    if is_here and (lock := posix.lock(folder)) is not None:
        try:
            clear(folder, record.token, Path(record.workspaces) if record.workspaces else None)
        finally:
            os.close(lock)

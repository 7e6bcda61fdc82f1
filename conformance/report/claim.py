"""Keeps two runs out of one report folder, where each would delete the other's failures."""

from pathlib import Path

from conformance.errors import UsageError
from conformance.transport import posix

_claimed: set[tuple[int, int]] = set()


def claim(folder: Path) -> None:
    """Holds the folder, which must exist, until this process ends. The lock is on the folder, not a file."""
    status = folder.stat()
    identity = (status.st_dev, status.st_ino)
    try:
        is_taken = identity not in _claimed and posix.lock(folder) is None
    except OSError:
        return  # A file system without locks must still be able to hold a report.
    if is_taken:
        raise UsageError(
            f"{folder}: another run is writing its report there. Wait for it, or give another --report"
        )
    _claimed.add(identity)

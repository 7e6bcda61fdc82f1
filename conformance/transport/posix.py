"""What only POSIX systems have: polling of pipes and sockets, and locks on folders."""

import contextlib
import fcntl
import os
import selectors
import socket
import stat
import subprocess
from pathlib import Path

_CHUNK = 1 << 16


def has_input(channel: socket.socket) -> bool:
    with selectors.PollSelector() as selector:
        selector.register(channel, selectors.EVENT_READ)
        return bool(selector.select(0))


def lock(path: Path) -> int | None:
    """A descriptor that holds the file or folder until it is closed, or None if another holds it.

    The system lets go when this process ends, however it ends. Children do not inherit the descriptor.
    """
    descriptor = os.open(path, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        os.close(descriptor)
        if isinstance(error, BlockingIOError):
            return None
        raise
    return descriptor


def is_own_folder(path: Path) -> bool:
    """Whether it is a folder, and no link, that belongs to this user and that nobody else may write in."""
    status = path.lstat()
    return stat.S_ISDIR(status.st_mode) and status.st_uid == os.geteuid() and not status.st_mode & 0o022


class Pipes:
    """A process's standard streams, served all at once so that no full pipe stalls it or the suite."""

    def __init__(self, process: subprocess.Popen[bytes], log_bytes: int) -> None:
        assert process.stdout and process.stderr
        self._stdin, self._stdout, self._stderr = process.stdin, process.stdout, process.stderr
        self.output = bytearray()
        self.log = b""
        """The last `log_bytes` of standard error."""
        self.unsent = memoryview(b"")
        self.has_stopped_reading = self.has_stopped_writing = False
        self._log_bytes, self._selector = log_bytes, selectors.DefaultSelector()
        for stream in filter(None, (self._stdin, self._stdout, self._stderr)):
            os.set_blocking(stream.fileno(), False)
        for stream in (self._stdout, self._stderr):
            self._selector.register(stream, selectors.EVENT_READ)

    @property
    def are_open(self) -> bool:
        return bool(self._selector.get_map())

    def send(self, data: bytes) -> None:
        assert self._stdin
        if not self.unsent:
            self._selector.register(self._stdin, selectors.EVENT_WRITE)
        self.unsent = memoryview(bytes(self.unsent) + data)

    def fileno(self) -> int:
        """A descriptor that is readable whenever `serve` has work, for an event loop to wait on."""
        return self._selector.fileno()

    def serve(self, seconds: float) -> bool:
        """Moves a chunk on each stream that is ready. False if none was within `seconds`."""
        events = self._selector.select(seconds)
        for key, _ in events:
            if key.fileobj is self._stdin:
                is_open = self._write(key.fd)
            elif key.fileobj is self._stdout:
                self.output += (chunk := os.read(key.fd, _CHUNK))
                is_open, self.has_stopped_writing = bool(chunk), not chunk
            else:
                self.log = (self.log + (chunk := os.read(key.fd, _CHUNK)))[-self._log_bytes :]
                is_open = bool(chunk)
            if not is_open:
                self._selector.unregister(key.fileobj)
        return bool(events)

    def _write(self, descriptor: int) -> bool:
        try:
            self.unsent = self.unsent[os.write(descriptor, self.unsent[:_CHUNK]) :]
        except BrokenPipeError:
            self.has_stopped_reading = True
            return False
        return bool(self.unsent)

    def drain(self) -> None:
        """Takes what is waiting, within a bound, since the process may never stop writing."""
        for _ in range(16):
            self.serve(0)

    def end_input(self) -> None:
        if self._stdin and not self._stdin.closed:
            with contextlib.suppress(KeyError):
                self._selector.unregister(self._stdin)
            self._stdin.close()

    def close(self) -> None:
        self.end_input()
        self._selector.close()
        self._stdout.close()
        self._stderr.close()

"""Starting an implementation, and making sure that nothing of it is left."""

import contextlib
import os
import signal
import subprocess
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import psutil

from conformance import limits
from conformance.errors import Blocked
from conformance.transport import posix, scripts

MARK = "CONFORMANCE_SCRATCH"
"""Every process that the suite starts inherits this, which finds those that left their process group."""
_GRACE_SECONDS = 2.0
LOOK_UP_SECONDS = 0.5
"""A child may hold the pipes open after the process itself has gone, so whoever waits looks up this often."""


@dataclass(frozen=True)
class Finished:
    code: int | None
    """None if time ran out."""
    stdout: bytes
    stderr: bytes
    """Its last MiB."""
    is_too_long: bool = False
    """Standard output passed the limit on an answer, so `stdout` is cut."""


def start(
    argv: Sequence[str], cwd: str, environment: dict[str, str], **streams: Any
) -> subprocess.Popen[bytes]:
    if obstacle := scripts.obstacle(argv[0], cwd, environment):
        raise Blocked(f"cannot start {argv[0]!r}: {obstacle}")
    try:
        # The process leads a group of its own, which the terminal's Ctrl-C does not reach.
        return subprocess.Popen(argv, cwd=cwd, env=environment, start_new_session=True, bufsize=0, **streams)
    except OSError as error:
        raise Blocked(f"cannot start {argv[0]!r}: {error.strerror}") from error


def run_once(
    argv: Sequence[str],
    cwd: str,
    environment: dict[str, str],
    timeout: float,
    *,
    may_flood: bool = True,
    input_file: str = os.devnull,
) -> Finished:
    """Runs a command, and then ends its whole group. Raises Blocked if it cannot start.

    One that may not flood is killed at the limit on an answer. The code of that kill is not its own.
    """
    with open(input_file, "rb") as stdin:
        process = start(argv, cwd, environment, stdin=stdin, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    with contextlib.closing(posix.Pipes(process, limits.MIB)) as pipes:
        try:
            is_in_time = read_to_end(process, pipes, timeout, may_flood=may_flood)
        finally:
            stop(process, patience=0)
    is_too_long = len(pipes.output) > limits.ANSWER_BYTES
    code = process.returncode if is_in_time or (is_too_long and not may_flood) else None
    return Finished(code, bytes(pipes.output[: limits.ANSWER_BYTES]), pipes.log, is_too_long)


def read_to_end(
    process: subprocess.Popen[bytes], pipes: posix.Pipes, seconds: float, *, may_flood: bool = False
) -> bool:
    """Whether the process ended within `seconds`. Output past the limit on an answer is not kept."""
    deadline = time.monotonic() + seconds
    while pipes.are_open and (left := deadline - time.monotonic()) > 0:
        if len(pipes.output) > limits.ANSWER_BYTES and not may_flood:
            return False
        del pipes.output[limits.ANSWER_BYTES + 1 :]
        pipes.serve(min(left, LOOK_UP_SECONDS))
        if process.poll() is not None:
            deadline = min(deadline, time.monotonic() + LOOK_UP_SECONDS)
    with contextlib.suppress(subprocess.TimeoutExpired):
        process.wait(max(0, deadline - time.monotonic()))
    return process.returncode is not None


def stop(process: subprocess.Popen[bytes], patience: float) -> None:
    """Gives the process `patience` seconds to end by itself, then kills its whole group."""
    with contextlib.suppress(subprocess.TimeoutExpired):
        process.wait(patience)
    _signal_group(process, signal.SIGKILL)
    process.kill()
    process.wait()


def terminate(process: subprocess.Popen[bytes]) -> None:
    """Asks first: a launcher such as `docker run` can pass that on, and cannot pass on a kill."""
    _signal_group(process, signal.SIGTERM)
    stop(process, _GRACE_SECONDS)


def _signal_group(leader: subprocess.Popen[bytes], number: int) -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(leader.pid, number)


def describe_exit(code: int) -> str:
    return f"exited with {code}" if code >= 0 else f"was killed by signal {-code}"


def kill_marked(scratch: str) -> None:
    """Ends whatever was started for workspaces under `scratch`, asking first."""
    deadline = time.monotonic() + _GRACE_SECONDS
    asked = _signal_marked(scratch, psutil.Process.terminate)
    while asked and time.monotonic() < deadline:
        time.sleep(0.01)
        asked = [process for process in asked if _is_marked(process, scratch)]
    _signal_marked(scratch, psutil.Process.kill)


def _signal_marked(scratch: str, send: Callable[[psutil.Process], None]) -> list[psutil.Process]:
    marked = [process for process in psutil.process_iter() if _is_marked(process, scratch)]
    for process in marked:
        with contextlib.suppress(psutil.Error):
            send(process)
    return marked


def _is_marked(process: psutil.Process, scratch: str) -> bool:
    try:
        return bool((process.environ().get(MARK, "") + "/").startswith(scratch + "/"))
    except (psutil.Error, OSError):
        return False

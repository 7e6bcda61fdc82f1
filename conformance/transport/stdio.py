"""JSON-RPC 2.0 over a process's standard streams."""

import contextlib
import os
import selectors
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from conformance import limits
from conformance.model.capabilities import Abilities
from conformance.transport import Answer, Death, Message, Refusal, Result, processes
from conformance.transport.attachment import Attachment
from conformance.transport.concealment import NO_SECRETS, Secrets
from conformance.transport.decoding import Overdue, Unreadable, decode, encode

_CHUNK = 1 << 16


def attach(given: Attachment) -> "CommandTarget":
    return CommandTarget(given.argv(), given.cwd, given.timeout, given.arguments(), given.workspaces)


@dataclass(frozen=True)
class CommandTarget:
    argv: tuple[str, ...]
    cwd: str
    timeout: float = limits.CALL_SECONDS
    arguments: tuple[str, ...] = ()
    workspaces: Path | None = None
    name = "command"
    abilities = Abilities(carries_any_bytes=True, names_any_method=True)
    secrets: Secrets = NO_SECRETS

    def connect(self, environment: dict[str, str]) -> "StdioConnection":
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        return StdioConnection(processes.start(self.argv, self.cwd, environment, **pipes), self.timeout)


class StdioConnection:
    def __init__(self, process: subprocess.Popen[bytes], timeout: float) -> None:
        assert process.stdin and process.stdout and process.stderr
        self._process, self._timeout = process, timeout
        self._stdin, self._stdout, self._stderr = process.stdin, process.stdout, process.stderr
        self._selector = selectors.DefaultSelector()
        for stream in (self._stdin, self._stdout, self._stderr):
            os.set_blocking(stream.fileno(), False)
        for stream in (self._stdout, self._stderr):
            self._selector.register(stream, selectors.EVENT_READ)
        self._received, self._searched = bytearray(), 0
        self._tail = b""
        self._requests = 0
        self._alive = True

    def ask(self, message: Message) -> Answer:
        self._requests += 1
        request_id = self._requests if message.request_id is None else message.request_id
        request = {"jsonrpc": "2.0", "id": request_id, "method": message.method, "params": message.params}
        try:
            line = self._exchange((encode(request) if message.raw is None else message.raw) + b"\n")
            return _read_response(decode(line), request_id if message.raw is None else None)
        except Unreadable as error:
            self._alive = False
            self._drain_stderr()
            return Death(str(error), isinstance(error, Overdue))

    def ask_together(self, messages: Sequence[Message]) -> list[Answer]:
        return [self.ask(message) if self._alive else Death("the process is gone") for message in messages]

    def _exchange(self, request: bytes) -> bytes:
        deadline = time.monotonic() + self._timeout
        unsent = memoryview(request)
        self._selector.register(self._stdin, selectors.EVENT_WRITE)
        while unsent or (line := self._take_line()) is None:
            left = deadline - time.monotonic()
            if left <= 0:
                raise Overdue(f"no answer within {self._timeout:g} s")
            # A child may hold the pipes open after the process itself has gone, so look up now and then.
            events = self._selector.select(min(left, 0.5))
            if not events and self._process.poll() is not None:
                raise self._ended()
            for key, _ in events:
                if key.fileobj is self._stdin:
                    unsent = self._send(unsent)
                elif key.fileobj is self._stdout:
                    self._receive()
                elif not self._read_stderr():
                    self._selector.unregister(self._stderr)
        return line

    def _send(self, unsent: memoryview) -> memoryview:
        try:
            unsent = unsent[os.write(self._stdin.fileno(), unsent[:_CHUNK]) :]
        except BrokenPipeError:
            raise self._ended() from None
        if not unsent:
            self._selector.unregister(self._stdin)
        return unsent

    def _receive(self) -> None:
        chunk = os.read(self._stdout.fileno(), _CHUNK)
        if not chunk:
            raise self._ended()
        self._received += chunk
        if len(self._received) > limits.ANSWER_BYTES + len(b"\r\n"):
            raise Unreadable(f"the answer is longer than {limits.ANSWER_BYTES // limits.MIB} MiB")

    def _take_line(self) -> bytes | None:
        while (end := self._received.find(b"\n", self._searched)) >= 0:
            line = bytes(self._received[:end])
            del self._received[: end + 1]
            self._searched = 0
            if line.strip():  # The contract leaves blank lines open.
                return line
        self._searched = len(self._received)
        return None

    def _ended(self) -> Unreadable:
        try:
            return Unreadable(
                f"the process {processes.describe_exit(self._process.wait(1))} without answering"
            )
        except subprocess.TimeoutExpired:
            return Unreadable("the process closed its standard streams without answering")

    def _read_stderr(self) -> bool:
        chunk = os.read(self._stderr.fileno(), _CHUNK)
        self._tail = (self._tail + chunk)[-limits.STDERR_TAIL_BYTES :]
        return bool(chunk)

    def _drain_stderr(self) -> None:
        with contextlib.suppress(BlockingIOError):
            for _ in range(16):  # Bounded, since the process may never stop writing.
                self._read_stderr()

    def stderr_tail(self) -> str:
        return self._tail.decode(errors="replace")

    def close(self) -> None:
        self._selector.close()
        self._stdin.close()
        processes.stop(self._process, patience=1.0 if self._alive else 0)
        self._stdout.close()
        self._stderr.close()


def _read_response(response: Any, request_id: int | str | None) -> Answer:
    """`request_id` is None for a request so malformed that it has none."""
    if not isinstance(response, dict) or response.get("jsonrpc") != "2.0":
        raise Unreadable(f"the answer is not a JSON-RPC 2.0 response: {encode(response)[:120]!r}")
    if ("result" in response) == ("error" in response):
        raise Unreadable("the answer must have either `result` or `error`")
    answered = response.get("id")
    if answered != request_id or isinstance(answered, bool):
        raise Unreadable(f"the answer has the id {encode(answered)[:60]!r}, not {encode(request_id)!r}")
    if "result" in response:
        return Result(response["result"])
    error = response["error"] if isinstance(response["error"], dict) else {}
    data = error["data"] if isinstance(error.get("data"), dict) else {}
    code = error.get("code")
    is_integer = type(code) is int or (type(code) is float and code.is_integer())
    return Refusal(
        data.get("reason"), error.get("message"), None if is_integer else "its code is not an integer"
    )

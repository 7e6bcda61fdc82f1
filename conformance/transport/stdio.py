"""JSON-RPC 2.0 over a process's standard streams."""

import subprocess
import time
from collections.abc import Sequence
from typing import Any

from conformance import limits
from conformance.model.capabilities import Abilities
from conformance.transport import Answer, Message, Refusal, Result, framing, posix, processes, scripts
from conformance.transport.attachment import Attachment, WireTarget
from conformance.transport.decoding import Misframed, Overdue, Unreadable, encode

_EXIT_SECONDS = 1.0


def attach(given: Attachment) -> WireTarget:
    return given.wire_target(Abilities(carries_any_bytes=True, names_any_method=True), StdioConnection)


class Lines:
    """A process that answers in lines, and what to say when it does not."""

    def __init__(self, argv: Sequence[str], cwd: str, environment: dict[str, str]) -> None:
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        self._process = processes.start(argv, cwd, environment, **streams)
        self.pipes = posix.Pipes(self._process, limits.STDERR_TAIL_BYTES)
        self._advice = scripts.advice(argv, cwd)
        self._searched = 0

    def serve(self, seconds: float) -> None:
        """Moves a chunk on each stream that is ready. Raises Unreadable if no further line can come."""
        pipes = self.pipes
        if pipes.has_stopped_reading or pipes.has_stopped_writing:
            raise self._ended()
        if not pipes.serve(seconds) and self._process.poll() is not None:
            raise self._ended()
        if len(pipes.output) > limits.ANSWER_BYTES + len(b"\r\n"):
            raise Misframed(f"the answer is longer than {limits.ANSWER_BYTES // limits.MIB} MiB")

    def take(self) -> bytes | None:
        received = self.pipes.output
        while (end := received.find(b"\n", self._searched)) >= 0:
            line = bytes(received[:end])
            del received[: end + 1]
            self._searched = 0
            if line.strip():  # The contract leaves blank lines open.
                self._advice = ""  # It is for a program that never came to answer.
                return line
        self._searched = len(received)
        return None

    def overdue(self, seconds: float) -> Overdue:
        pipes, written = self.pipes, bytes(self.pipes.output)
        if not (written.strip() or pipes.unsent):
            # Most programs flush as they exit, which shows an answer that was sitting in a buffer.
            pipes.end_input()
            processes.read_to_end(self._process, pipes, _EXIT_SECONDS)
        return Overdue(seconds, framing.held_back(written, bytes(pipes.output)))

    def _ended(self) -> Unreadable:
        try:
            ending = processes.describe_exit(self._process.wait(_EXIT_SECONDS))
        except subprocess.TimeoutExpired:
            ending = "closed its standard streams"
        return framing.unended(bytes(self.pipes.output)) or Unreadable(
            f"the process {ending} without answering{self._advice}"
        )

    def stderr_tail(self) -> str:
        return self.pipes.log.decode(errors="replace")

    def close(self, *, is_sound: bool) -> None:
        self.pipes.end_input()
        processes.stop(self._process, patience=_EXIT_SECONDS if is_sound else 0)
        self.pipes.close()


class StdioConnection:
    def __init__(self, target: WireTarget, environment: dict[str, str]) -> None:
        self._lines, self._timeout = Lines(target.argv, target.cwd, environment), target.timeout
        self._requests = 0
        self._alive = True

    def ask(self, message: Message) -> Answer:
        self._requests += 1
        request_id = self._requests if message.request_id is None else message.request_id
        request = {"jsonrpc": "2.0", "id": request_id, "method": message.method, "params": message.params}
        try:
            line = self._exchange((encode(request) if message.raw is None else message.raw) + b"\n")
            return _read_response(framing.read_line(line), request_id if message.raw is None else None)
        except Unreadable as error:
            self._alive = False
            self._lines.pipes.drain()
            return error.death()

    def _exchange(self, request: bytes) -> bytes:
        lines, deadline = self._lines, time.monotonic() + self._timeout
        lines.pipes.send(request)
        while lines.pipes.unsent or (line := lines.take()) is None:
            if (left := deadline - time.monotonic()) <= 0:
                raise lines.overdue(self._timeout)
            lines.serve(min(left, processes.LOOK_UP_SECONDS))
        return line

    def stderr_tail(self) -> str:
        return self._lines.stderr_tail()

    def close(self) -> None:
        self._lines.close(is_sound=self._alive)


def _read_response(response: Any, request_id: int | str | None) -> Answer:
    """`request_id` is None for a request so malformed that it has none."""
    if not isinstance(response, dict) or response.get("jsonrpc") != "2.0":
        raise Misframed(f"the answer is not a JSON-RPC 2.0 response: {encode(response)[:120]!r}")
    if ("result" in response) == ("error" in response):
        raise Misframed("the answer must have either `result` or `error`")
    answered = response.get("id")
    if answered != request_id or isinstance(answered, bool):
        raise Misframed(f"the answer has the id {encode(answered)[:60]!r}, not {encode(request_id)!r}")
    if "result" in response:
        return Result(response["result"])
    error = response["error"] if isinstance(response["error"], dict) else {}
    data = error["data"] if isinstance(error.get("data"), dict) else {}
    code = error.get("code")
    is_integer = type(code) is int or (type(code) is float and code.is_integer())
    return Refusal(
        data.get("reason"), error.get("message"), None if is_integer else "its code is not an integer"
    )

"""An HTTP server that the suite starts, waits for, and stops."""

import subprocess
import threading
import time
from collections.abc import Sequence
from typing import IO

from conformance import limits
from conformance.errors import UsageError
from conformance.model.capabilities import Abilities
from conformance.transport import OWN_CALL, Answer, Death, Message, processes, scripts
from conformance.transport.attachment import Attachment, WireTarget
from conformance.transport.decoding import Unreadable
from conformance.transport.http import HttpConnection, require_extra
from conformance.transport.http_answers import Unavailable
from conformance.transport.http_client import Address, Disconnected
from conformance.transport.ports import Reservation

PORT = "{port}"
_POLL_SECONDS = 0.01
_LAST_WORDS_SECONDS = 0.1


def attach(given: Attachment) -> WireTarget:
    abilities = Abilities(
        merges_streams=True, overlaps_calls=True, has_http_surface=True, carries_any_bytes=True
    )
    target = given.wire_target(abilities, ServerConnection)
    if PORT not in given.value:
        raise UsageError(f"--serve needs {PORT} where the command takes its port")
    require_extra(given)
    return target


class ServerConnection:
    def __init__(self, target: WireTarget, environment: dict[str, str]) -> None:
        self._target, self._secrets, self._reservation = target, target.secrets, Reservation()
        argv = [word.replace(PORT, str(self._reservation.port)) for word in target.argv]
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        try:
            self._process = processes.start(argv, target.cwd, environment, **streams)
        except BaseException:
            self._reservation.release()
            raise
        self._http: HttpConnection | None = None
        self._tail = b""
        self._reader = threading.Thread(target=self._read_log, args=(self._process.stdout,), daemon=True)
        self._reader.start()

    def _read_log(self, log: IO[bytes]) -> None:
        kept = limits.STDERR_TAIL_BYTES + self._secrets.reach
        with log:
            while chunk := log.read(1 << 16):
                self._tail = (self._tail + chunk)[-kept:]

    def ask(self, message: Message) -> Answer:
        if self._http is None:
            opening = Message(OWN_CALL if message.method == OWN_CALL else "handshake", {})
            greeting = self._wait_for(opening)
            if (message.method, message.params) == (opening.method, {}) or self._http is None:
                return self._explained(greeting)
        return self._explained(self._http.ask(message))

    def ask_together(self, messages: Sequence[Message]) -> list[Answer]:
        assert self._http, "the handshake comes first"
        return [self._explained(answer) for answer in self._http.ask_together(messages)]

    def _wait_for(self, opening: Message) -> Answer:
        target, port = self._target, self._reservation.port
        deadline = time.monotonic() + target.timeout
        waiting_for = f"nothing answered on loopback port {port}"
        while self._process.poll() is None:
            for host in self._reservation.hosts:
                if (left := deadline - time.monotonic()) <= 0:
                    return Death(f"{waiting_for} within {target.timeout:g} s", is_hang=True)
                http = HttpConnection(Address(host, port), target.headers, target.timeout, keeps_alive=True)
                try:
                    greeting = http.exchange(opening, left)
                    self._http = http
                    return greeting
                except Unavailable as error:
                    waiting_for = f"{error}, and was not ready"
                # A port forwarder takes connections, and drops them, before the server behind it listens.
                except Disconnected:
                    pass
                except Unreadable as error:
                    if time.monotonic() < deadline:
                        return error.death()
                finally:
                    if self._http is None:
                        http.close()
            time.sleep(_POLL_SECONDS)
        return Death("the server never answered")

    def _explained(self, answer: Answer) -> Answer:
        if not isinstance(answer, Death):
            return answer
        try:
            ending = processes.describe_exit(self._process.wait(_LAST_WORDS_SECONDS))
        except subprocess.TimeoutExpired:
            return answer
        self._reader.join(_LAST_WORDS_SECONDS)
        advice = "" if self._http else scripts.advice(self._target.argv, self._target.cwd)
        return Death(f"the process {ending}, and {answer.cause}{advice}", misbehaviour=answer.misbehaviour)

    def stderr_tail(self) -> str:
        return self._secrets.end(self._tail, limits.STDERR_TAIL_BYTES)

    def close(self) -> None:
        if self._http:
            self._http.close()
        processes.terminate(self._process)
        self._reservation.release()

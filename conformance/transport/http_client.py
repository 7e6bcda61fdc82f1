"""One HTTP exchange, within a deadline and a size. `http.client` knows neither redirects nor proxies."""

import contextlib
import http.client
import socket
import threading
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from conformance import limits
from conformance.transport import posix
from conformance.transport.decoding import Overdue, Unreadable
from conformance.transport.headers import Header, secrets_of

_CHUNK = 1 << 16


class Disconnected(Unreadable):
    """The connection was refused, or ended before any answer."""


@dataclass(frozen=True)
class Address:
    host: str
    port: int
    prefix: str = ""
    is_tls: bool = False


@dataclass(frozen=True)
class Response:
    status: int
    media_type: str
    location: str
    body: bytes


class _FinalResponse(http.client.HTTPResponse):
    def begin(self) -> None:
        super().begin()
        # Of the interim responses, `http.client` itself passes over only 100.
        while self.status in (102, 103):
            self.headers = None  # type: ignore[assignment]
            super().begin()


class Client:
    def __init__(self, address: Address, headers: Sequence[Header], *, keeps_alive: bool) -> None:
        kind = http.client.HTTPSConnection if address.is_tls else http.client.HTTPConnection
        self._connection = kind(address.host, address.port)
        self._connection.response_class = _FinalResponse
        self._prefix, self._keeps_alive = address.prefix, keeps_alive
        own = {"accept": "application/json, application/problem+json", "user-agent": "test-scope-conformance"}
        given, self._secrets = {header.name.lower() for header in headers}, secrets_of(headers)
        self._headers = {name.title(): value for name, value in own.items() if name not in given}
        self._headers |= {header.name: header.value for header in headers}
        if not keeps_alive:
            self._headers["Connection"] = "close"

    def exchange(self, path: str, body: bytes | None, seconds: float, verb: str = "") -> Response:
        """By default, a GET without a body and a POST with one."""
        deadline, verb = time.monotonic() + seconds, verb or ("GET" if body is None else "POST")
        try:
            if self._is_open():
                # The server may close a connection that it thinks idle just as the request sets out.
                with contextlib.suppress(Disconnected):
                    if (response := self._attempt(verb, path, body, deadline)).status != 408:
                        return response
            self.close()
            return self._attempt(verb, path, body, deadline)
        except Unreadable:
            self.close()
            if time.monotonic() >= deadline:
                raise Overdue(seconds) from None
            raise
        finally:
            if not self._keeps_alive:
                self.close()

    def _is_open(self) -> bool:
        return self._connection.sock is not None and not posix.has_input(self._connection.sock)

    def _attempt(self, verb: str, path: str, body: bytes | None, deadline: float) -> Response:
        connection = self._connection
        try:
            if connection.sock is None:
                connection.timeout = max(deadline - time.monotonic(), 0.001)
                connection.connect()
        except OSError as error:
            raise Disconnected(f"cannot connect to the server: {error.strerror or error}") from error
        headers = self._headers | ({} if body is None else {"Content-Type": "application/json"})
        with _cut_off_at(deadline, connection.sock):
            try:
                # A server may answer, and close, before it has read the whole request.
                with contextlib.suppress(ConnectionError):
                    connection.request(verb, self._prefix + path, body, headers)
                response = connection.getresponse()
            except (OSError, http.client.ResponseNotReady) as error:
                raise Disconnected("the server closed the connection without answering") from error
            except http.client.HTTPException as error:
                sample = self._secrets.beginning(str(error).encode())
                raise Unreadable(f"the answer is not HTTP: {sample!r}") from error
            with response:
                content = _read(response)
        if time.monotonic() >= deadline:
            raise Unreadable("the body was cut off")
        media_type = response.getheader("Content-Type", "").partition(";")[0].strip()
        return Response(response.status, media_type, response.getheader("Location", ""), content)

    def close(self) -> None:
        self._connection.close()


@contextlib.contextmanager
def _cut_off_at(deadline: float, channel: socket.socket) -> Iterator[None]:
    """A socket's own timeout starts afresh with every byte, so a drip-fed answer would never meet it."""

    def cut() -> None:
        with contextlib.suppress(OSError):
            socket.socket.shutdown(channel, socket.SHUT_RDWR)

    channel.settimeout(None)
    timer = threading.Timer(deadline - time.monotonic(), cut)
    timer.daemon = True
    timer.start()
    try:
        yield
    finally:
        timer.cancel()


def _read(response: http.client.HTTPResponse) -> bytes:
    content = bytearray()
    try:
        while chunk := response.read(_CHUNK):
            content += chunk
            if len(content) > limits.ANSWER_BYTES:
                raise Unreadable(f"the answer is longer than {limits.ANSWER_BYTES // limits.MIB} MiB")
    except (OSError, ValueError, http.client.HTTPException) as error:
        raise Unreadable("the answer broke off in the middle of its body") from error
    if response.length:
        raise Unreadable("the answer is shorter than its Content-Length")
    return bytes(content)

"""The two ways in which MCP's messages travel, each within the suite's limits.

The SDK would report any trouble as a closed connection, so a link keeps the cause.
"""

import contextlib
import math
import ssl
from collections.abc import AsyncIterator, Sequence
from typing import Any, Protocol

import anyio
import httpx2
from anyio.streams.memory import MemoryObjectReceiveStream, MemoryObjectSendStream
from mcp import types
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.message import SessionMessage

from conformance import limits
from conformance.transport import framing, processes
from conformance.transport.concealment import NO_SECRETS
from conformance.transport.decoding import Misframed, Overdue, Unreadable, encode
from conformance.transport.headers import Header, secrets_of
from conformance.transport.http_answers import turned_away
from conformance.transport.http_client import Response
from conformance.transport.stdio import Lines


class Link(Protocol):
    trouble: Exception | None
    """Why the last request failed, where the link knows better than the SDK."""

    def open(self) -> contextlib.AbstractAsyncContextManager[tuple[Any, Any]]:
        """The pair of streams that the SDK's session reads and writes."""

    def overdue(self, seconds: float) -> Overdue:
        """Asked once the streams are closed."""

    def stderr_tail(self) -> str: ...

    def close(self, *, is_sound: bool) -> None: ...


class Streams:
    """In place of the SDK's own, which adds to the environment, has no limits and passes over bad lines."""

    def __init__(self, argv: Sequence[str], cwd: str, environment: dict[str, str]) -> None:
        self._lines = lines = Lines(argv, cwd, environment)
        self.overdue, self.stderr_tail, self.close = lines.overdue, lines.stderr_tail, lines.close
        self.trouble: Exception | None = None

    @contextlib.asynccontextmanager
    async def open(self) -> AsyncIterator[tuple[Any, Any]]:
        received, incoming = anyio.create_memory_object_stream[SessionMessage]()
        outgoing, to_send = anyio.create_memory_object_stream[SessionMessage](math.inf)
        async with received, incoming, outgoing, to_send, anyio.create_task_group() as tasks:
            tasks.start_soon(self._read, received)
            tasks.start_soon(self._write, to_send)
            yield incoming, outgoing
            tasks.cancel_scope.cancel()

    async def _write(self, to_send: MemoryObjectReceiveStream[SessionMessage]) -> None:
        async for item in to_send:
            line = item.message.model_dump_json(by_alias=True, exclude_unset=True)
            self._lines.pipes.send(line.encode() + b"\n")

    async def _read(self, received: MemoryObjectSendStream[SessionMessage]) -> None:
        lines = self._lines
        with received, contextlib.suppress(anyio.BrokenResourceError):
            try:
                while True:
                    with anyio.move_on_after(processes.LOOK_UP_SECONDS):
                        await anyio.wait_readable(lines.pipes)
                    lines.serve(0)
                    while line := lines.take():
                        await received.send(_message(line))
            except Unreadable as error:
                lines.pipes.drain()
                self.trouble = error


def _message(line: bytes) -> SessionMessage:
    value = framing.read_line(line, has_notifications=True)
    try:
        message = types.jsonrpc_message_adapter.validate_python(value, by_name=False)
    except ValueError:
        raise Misframed(f"the answer is not an MCP message: {NO_SECRETS.beginning(line)!r}") from None
    if isinstance(message, types.JSONRPCError) and message.id is None:
        # No request would ever claim it, and the call would wait out its time.
        raise Misframed(f"it could not read the request: {NO_SECRETS.beginning(encode(value['error']))}")
    return SessionMessage(message)


class Http:
    def __init__(self, url: str, headers: Sequence[Header]) -> None:
        self._url, self._secrets = url, secrets_of(headers)
        self._headers = {"Accept-Encoding": "identity"} | {header.name: header.value for header in headers}
        self.trouble: Exception | None = None

    @contextlib.asynccontextmanager
    async def open(self) -> AsyncIterator[tuple[Any, Any]]:
        client = httpx2.AsyncClient(
            headers=self._headers,
            timeout=None,
            # As for --url: no proxy, and no idle connection that the server may close under a request.
            trust_env=False,
            limits=httpx2.Limits(max_keepalive_connections=0),
            verify=ssl.create_default_context(),
            event_hooks={"response": [self._inspect]},
        )
        streams = streamable_http_client(
            self._url, http_client=client, max_sse_event_size=None, keep_open_on_network_error=True
        )
        async with client, streams as pair:
            yield pair

    async def _inspect(self, response: httpx2.Response) -> None:
        assert isinstance(response.stream, httpx2.AsyncByteStream)
        response.stream = _Bounded(response.stream, self)
        if response.request.method == "POST":
            self.trouble = await self._trouble_with(response)

    async def _trouble_with(self, response: httpx2.Response) -> Exception | None:
        status, media_type = response.status_code, response.headers.get("Content-Type", "").lower()
        if status == 200 and media_type.startswith(("application/json", "text/event-stream")):
            return None
        if response.has_redirect_location:
            here, location = response.request.url, response.headers["Location"]
            if status in (307, 308) and here.join(location).netloc == here.netloc:
                return None  # The SDK follows it, since it keeps the method and the server.
            place = self._secrets.beginning(location.encode())
            return Unreadable(f"the server redirected ({status}) to {place!r}, which is not followed")
        body = await response.aread()
        sent = int(response.request.headers.get("Content-Length", 0))
        obstacle = turned_away(Response(status, "", "", body), sent, self._secrets)
        if obstacle or status == 202 or (response.is_client_error and b'"jsonrpc"' in body):
            return obstacle
        sample = " ".join(self._secrets.beginning(body).split())
        return Unreadable(f"the server answered with status {status} and no MCP message ({sample})")

    def overdue(self, seconds: float) -> Overdue:
        return Overdue(seconds)

    def stderr_tail(self) -> str:
        return ""

    def close(self, *, is_sound: bool) -> None:
        """Nothing outlives the streams."""


class _Bounded(httpx2.AsyncByteStream):
    def __init__(self, body: httpx2.AsyncByteStream, link: Http) -> None:
        self._body, self._link = body, link

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = values = 0
        async for chunk in self._body:
            size += len(chunk)
            values += sum(map(chunk.count, (b"[", b"{", b",")))
            if size > limits.ANSWER_BYTES or values > limits.ANSWER_VALUES:
                most = f"{limits.ANSWER_BYTES // limits.MIB} MiB or {limits.ANSWER_VALUES:,} values"
                self._link.trouble = Misframed(f"the answer is longer than {most}")
                raise httpx2.ReadError(most)
            yield chunk

    async def aclose(self) -> None:
        await self._body.aclose()

"""The contract's HTTP binding, to a server that is already listening."""

import threading
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from pathlib import Path

from conformance import limits
from conformance.model.capabilities import Abilities
from conformance.transport import OWN_CALL, Answer, Death, Message, Refusal, Result
from conformance.transport.concealment import NO_SECRETS, Secrets
from conformance.transport.decoding import Overdue, Unreadable, encode
from conformance.transport.headers import Header, secrets_of
from conformance.transport.http_answers import read_answer, read_reply
from conformance.transport.http_client import Address, Client, NotHttp


@dataclass(frozen=True)
class UrlTarget:
    address: Address
    workspaces: Path | None
    headers: tuple[Header, ...] = ()
    timeout: float = limits.CALL_SECONDS
    arguments: tuple[str, ...] = ()
    secrets: Secrets = NO_SECRETS
    name = "url"
    abilities = Abilities(
        starts_process=False, overlaps_calls=True, has_http_surface=True, carries_any_bytes=True
    )

    def connect(self, environment: dict[str, str]) -> "HttpConnection":
        # Every job shares this server. If it serves one connection at a time, one left open starves the rest.
        return HttpConnection(self.address, self.headers, self.timeout, keeps_alive=False)


class HttpConnection:
    def __init__(
        self, address: Address, headers: Sequence[Header], timeout: float, *, keeps_alive: bool
    ) -> None:
        self._address, self._timeout, self._secrets = address, timeout, secrets_of(headers)
        self._headers = {header.name: header.value for header in headers}
        self._client = Client(address, self._headers, keeps_alive=keeps_alive)

    def ask(self, message: Message) -> Answer:
        return self._answer(message, self._client, self._timeout)

    def ask_together(self, messages: Sequence[Message]) -> list[Answer]:
        # A server may take one connection at a time, so none is left open, and each waits for all the others.
        self._client.close()
        start, answers = threading.Barrier(len(messages)), [Future[Answer]() for _ in messages]

        def ask(message: Message, answer: Future[Answer]) -> None:
            try:
                client = Client(self._address, self._headers, keeps_alive=False)
                start.wait()
                answer.set_result(self._answer(message, client, self._timeout * len(messages)))
            except Exception as error:
                answer.set_exception(error)

        # Not a pool, whose threads would hold up Ctrl-C for as long as the server hangs.
        for pair in zip(messages, answers, strict=True):
            threading.Thread(target=ask, args=pair, daemon=True).start()
        return [answer.result() for answer in answers]

    def _answer(self, message: Message, client: Client, seconds: float) -> Answer:
        try:
            return self.exchange(message, seconds, client)
        except Unreadable as error:
            return death_from(error, self._secrets)

    def exchange(self, message: Message, seconds: float, client: Client | None = None) -> Result | Refusal:
        """Raises Unreadable."""
        if message.method == OWN_CALL:
            call = {"verb": "GET", "path": "/", "body": None} | message.params
            sent = None if call["body"] is None else encode(call["body"])
            response = self._client.exchange(call["path"], sent, seconds, call["verb"])
            return Result(read_reply(response, self._secrets) if message.params else {})
        method = message.posted_to or message.method
        body = message.raw
        if body is None and method != "handshake":
            body = encode(message.params)
        response = (client or self._client).exchange(f"/v1/{method}", body, seconds)
        return read_answer(response, len(body or b""), self._secrets)

    def stderr_tail(self) -> str:
        return ""

    def close(self) -> None:
        self._client.close()


def death_from(error: Unreadable, secrets: Secrets) -> Death:
    sample = f": {secrets.beginning(error.beginning.encode())!r}" if isinstance(error, NotHttp) else ""
    return Death(f"{error}{sample}", isinstance(error, Overdue), error.misbehaviour)

"""The contract's HTTP binding, to a server that is already listening."""

import re
import threading
from collections.abc import Sequence
from concurrent.futures import Future
from functools import partial
from importlib.util import find_spec
from urllib.parse import urlsplit

from conformance.errors import UsageError
from conformance.model.capabilities import Abilities
from conformance.transport import OWN_CALL, Answer, Message, Refusal, Result
from conformance.transport.attachment import Attachment, WireTarget
from conformance.transport.decoding import Unreadable, encode
from conformance.transport.headers import Header, secrets_of
from conformance.transport.http_answers import read_answer, read_reply
from conformance.transport.http_client import Address, Client


def attach(given: Attachment) -> WireTarget:
    address = address_of(given)
    require_extra(given)
    abilities = Abilities(
        starts_process=False, overlaps_calls=True, has_http_surface=True, carries_any_bytes=True
    )
    return given.wire_target(abilities, partial(_connect, address))


def _connect(address: Address, target: WireTarget, environment: dict[str, str]) -> "HttpConnection":
    # Every job shares this server. If it serves one connection at a time, one left open starves the rest.
    return HttpConnection(address, target.headers, target.timeout, keeps_alive=False)


def require_extra(given: Attachment) -> None:
    if not (given.is_runtime or find_spec("schemathesis")):
        raise UsageError("an HTTP target needs the extra `http`. In the suite's clone: pip install '.[http]'")


def address_of(given: Attachment) -> Address:
    """Of a running server. No message quotes the URL, which may hold a password."""
    option, url = given.option, given.value
    malformed = UsageError(f"{option} must be like http://127.0.0.1:8000, in ASCII and without spaces")
    try:
        parts = urlsplit(url)
        host, port = parts.hostname or "", parts.port
        host.encode("idna")
    except ValueError:
        raise malformed from None
    if parts.scheme not in ("http", "https") or not host or not re.fullmatch("[!-~]+", url):
        raise malformed
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise UsageError(f"{option} takes no user name, query or fragment. Give credentials with --header")
    # A service with calls of its own can be told each workspace's path.
    if given.workspaces is None and not given.has_calls:
        raise UsageError(f"{option} needs --workspaces DIR, the folder that is the server's PRD_WORKSPACES")
    is_tls = parts.scheme == "https"
    # The paths of the contract bring their own /v1.
    prefix = parts.path.rstrip("/").removesuffix("" if given.has_calls else "/v1")
    return Address(host, (443 if is_tls else 80) if port is None else port, prefix, is_tls)


class HttpConnection:
    def __init__(
        self, address: Address, headers: Sequence[Header], timeout: float, *, keeps_alive: bool
    ) -> None:
        self._address, self._headers, self._timeout = address, headers, timeout
        self._client, self._secrets = Client(address, headers, keeps_alive=keeps_alive), secrets_of(headers)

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
            return error.death()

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

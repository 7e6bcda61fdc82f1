"""The HTTP transport against servers that are broken, or odd but legal, in one way each."""

import socket
import socketserver
import struct
import threading
import time

import pytest

from conformance.errors import Blocked, NotCovered
from conformance.transport import Death, Message, Refusal, Result
from conformance.transport import http as over_http
from conformance.transport.attachment import Attachment
from conformance.transport.http_client import Address
from tests.conformance.transport.scripted import PROBLEM, connected, response, scripted

PLAN = Message("plan", {"workspace_id": "w"})
HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\n"
OK = response(body={"a": 1})
REFUSED = {"reason": "invalid_plan", "detail": "No."}


def ask(reply, message=PLAN, **options):
    with scripted(reply) as server, connected(server, **options) as connection:
        return connection.ask(message)


def forever(start, piece, pause=0.0):
    def reply(handler):
        handler.wfile.write(start)
        while handler.wfile.write(piece) is not None:
            time.sleep(pause)

    return reply


def reset(handler):
    handler.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    handler.rfile.close()
    handler.connection.close()


def test_each_message_goes_to_its_path():
    with scripted(lambda handler: handler.wfile.write(OK)) as server:
        server.address = Address(*server.server_address, prefix="/api")
        with connected(server, "X-Team: blue") as connection:
            connection.ask(Message("handshake", {}))
            connection.ask(Message("plan", {"base": "é"}))
            connection.ask(Message("", raw=b"\xff", posted_to="accept"))
    assert [(line, body) for line, _, body in server.requests] == [
        ("GET /api/v1/handshake HTTP/1.1", b""),
        ("POST /api/v1/plan HTTP/1.1", '{"base":"é"}'.encode()),
        ("POST /api/v1/accept HTTP/1.1", b"\xff"),
    ]
    assert [headers["Content-Type"] for _, headers, _ in server.requests] == [None, *["application/json"] * 2]
    assert {headers["X-Team"] for _, headers, _ in server.requests} == {"blue"}
    assert server.connections == 1


@pytest.mark.parametrize(
    "reply",
    [
        response(body={"a": 1}, version="1.0"),
        response(200, {"a": 1}, "Application/JSON ; charset=utf-8", "Connection: close"),
        response(200, {"a": 1}, "application/vnd.plan+json"),
        HEAD + b'\r\n{"a": 1}',
        HEAD + b'Transfer-Encoding: chunked\r\n\r\n3;x=y\r\n{"a\r\n5\r\n": 1}\r\n0\r\nX-Sum: 1\r\n\r\n',
        b"HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 102 Processing\r\n\r\nHTTP/1.1 103 Hints\r\nA: b\r\n\r\n"
        + OK,
    ],
)
def test_legal_framings_give_the_result_twice(reply):
    with scripted(reply) as server, connected(server) as connection:
        assert [connection.ask(PLAN), connection.ask(PLAN)] == [Result({"a": 1})] * 2


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (b"", "closed the connection without answering"),
        (reset, "closed the connection without answering"),
        (b"SSH-2.0-x\r\n", "not HTTP: 'SSH-2.0-x"),
        (HEAD + b"A: b\r\n" * 200, "not HTTP"),
        (response(500, REFUSED, PROBLEM), "failed with status 500"),
        (response(503, b"<p>later</p>", "text/html"), "failed with status 503 (<p>later</p>)"),
        (response(200, b"<html>"), "not JSON in UTF-8: '<html>'"),
        (response(204, b""), "not JSON"),
        (response(422, b'{"reason": "inv', PROBLEM), "not JSON"),
        (response(200, b"[" * 100_000), "nested more than"),
        (HEAD + b"Content-Length: 50\r\n\r\n{}", "shorter than its Content-Length"),
        (HEAD + b"Transfer-Encoding: chunked\r\n\r\n2\r\n{}\r\n", "broke off"),
        (forever(HEAD + b"\r\n", b" " * 2**20), "longer than 64 MiB"),
        (forever(HEAD + b"Transfer-Encoding: chunked\r\n\r\nffffffffff\r\n", b" " * 2**20), "longer than 64"),
        (forever(HEAD + b"Transfer-Encoding: chunked\r\n\r\n-2\r\n", b" " * 2**10, 0.01), "broke off"),
    ],
)
def test_an_unreadable_answer_is_a_death(reply, cause):
    answer = ask(reply)
    assert isinstance(answer, Death) and not answer.is_hang
    assert cause in answer.cause


def running_at(address):
    """With [calls], the extra `http` is not needed."""
    url = f"http://{address.host}:{address.port}"
    return over_http.attach(Attachment("--url", url, ".", timeout=5, tables={"calls": {}}))


def test_a_refused_connection_is_a_death():
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        answer = running_at(Address(*deaf.getsockname())).connect({}).ask(PLAN)
    assert isinstance(answer, Death)


@pytest.mark.parametrize(
    "reply",
    [
        lambda handler: handler.rfile.read(1),
        forever(b"HTTP/1.1 200 OK\r\nX: ", b"x", 0.01),
        forever(HEAD + b"\r\n{}", b" ", 0.01),
        forever(HEAD + b"Content-Length: 99999\r\n\r\n", b" ", 0.01),
        forever(b"", b"HTTP/1.1 100 Continue\r\n\r\n", 0.01),
    ],
)
def test_no_whole_answer_by_the_deadline_is_a_hang(reply):
    assert ask(reply, timeout=0.2) == Death("no answer within 0.2 s", is_hang=True)


def test_neither_a_redirect_nor_a_proxy_is_followed(monkeypatch):
    with scripted(OK) as other:
        place = "http://{}:{}".format(*other.server_address)
        for name in ("http_proxy", "HTTP_PROXY", "ALL_PROXY"):
            monkeypatch.setenv(name, place)
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        answer = ask(response(307, b"", None, f"Location: {place}/v1/plan"))
    assert "redirects are not followed" in answer.cause
    assert other.connections == 0


@pytest.mark.parametrize("farewell", [b"", response(408, b"", None, "Connection: close")])
def test_a_kept_connection_that_the_server_drops_is_replaced(farewell):
    def reply(handler):
        handler.wfile.write(OK if handler.number == 1 else farewell)
        return handler.number == 1

    with scripted(reply) as server, connected(server) as connection:
        assert [connection.ask(PLAN) for _ in range(3)] == [Result({"a": 1})] * 3
    assert server.connections == 3


def test_a_request_on_a_fresh_connection_is_sent_once():
    with scripted(b"") as server, connected(server) as connection:
        assert isinstance(connection.ask(PLAN), Death)
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("reply", "defect"),
    [
        (response(422, REFUSED, PROBLEM), None),
        (response(422, REFUSED | {"status": "422", "trace": [1]}, f"{PROBLEM};charset=UTF-8"), None),
        (response(400, REFUSED, PROBLEM), "its status is 400, but invalid_plan has 422"),
        (response(403, REFUSED, PROBLEM), "its status is 403, but invalid_plan has 422"),
        (response(200, REFUSED, PROBLEM), "its status is 200, but invalid_plan has 422"),
        (response(422, REFUSED), f"its media type is application/json, not {PROBLEM}"),
        (response(422, REFUSED, None), f"its media type is missing, not {PROBLEM}"),
    ],
)
def test_a_refusal_has_its_status_and_media_type(reply, defect):
    assert ask(reply) == Refusal("invalid_plan", "No.", defect)


@pytest.mark.parametrize(
    "reply",
    [
        response(422, {"reason": "invalid_plan"}, PROBLEM),
        response(422, {"reason": ["invalid_plan"], "detail": "No."}, PROBLEM),
        response(400, b"Bad Request", "text/plain"),
        response(413, b"", None),
    ],
)
def test_a_refusal_needs_a_reason_and_a_detail(reply):
    assert ask(reply).defect


@pytest.mark.parametrize(
    ("reply", "defect"),
    [
        (response(201), "its status is 201, not 200"),
        (response(200, {}, "text/plain"), "its media type is text/plain, not application/json"),
    ],
)
def test_a_result_is_a_200_with_json(reply, defect):
    assert ask(reply) == Result({}, defect)


@pytest.mark.parametrize("status", [401, 403])
def test_being_turned_away_blocks_with_a_hint(status):
    with pytest.raises(Blocked, match=f"status {status} .*--header 'Authorization: Bearer"):
        ask(response(status, b"Who?", "text/plain"))


def test_a_limit_on_size_is_a_gap_and_no_fault():
    with pytest.raises(NotCovered, match="413"):
        ask(response(413, b"", None), Message("plan", {"base": "x" * 200_000}))


def test_requests_together_are_all_under_way_at_once():
    everyone = threading.Barrier(4, timeout=20)

    def reply(handler):
        everyone.wait()
        handler.wfile.write(OK)

    with scripted(reply) as server, connected(server) as connection:
        assert connection.ask_together([PLAN] * 4) == [Result({"a": 1})] * 4


def test_a_server_that_takes_one_connection_at_a_time_starves_nobody():
    with scripted(lambda handler: handler.wfile.write(OK), socketserver.TCPServer) as server:
        with connected(server, timeout=5) as connection:
            assert [connection.ask(PLAN), *connection.ask_together([PLAN] * 3)] == [Result({"a": 1})] * 4
        jobs = [running_at(server.address).connect({}) for _ in range(2)]
        assert [job.ask(PLAN) for job in jobs * 2] == [Result({"a": 1})] * 4

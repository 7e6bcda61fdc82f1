"""Starting and stopping a server."""

import os
import shlex
import socket
import sys
from contextlib import closing
from dataclasses import replace

import pytest

from conformance import limits
from conformance.engine.session import open_session
from conformance.errors import Blocked
from conformance.transport import Death, Message, Result, ports, serve
from conformance.transport.attachment import Attachment
from tests.conformance.transport.test_stdio import is_gone

PRELUDE = """
import os, signal, socket, subprocess, sys, time
def listen(host="127.0.0.1"):
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    return socket.create_server((host, int(sys.argv[1].removeprefix("--port="))), family=family)
def take(listener):
    client = listener.accept()[0]
    client.recv(65536)
    return client
def answer(listener, body="1", status=200):
    with take(listener) as client:
        head = f"HTTP/1.0 {status} Any\\r\\nContent-Type: application/json"
        client.sendall(f"{head}\\r\\n\\r\\n{body}".encode())
"""
HANDSHAKE = Message("handshake", {})


def target(script, timeout=30):
    argv = (sys.executable, "-S", "-c", PRELUDE + script, "--port={port}")
    # With [calls], the extra `http` is not needed.
    return serve.attach(Attachment("--serve", shlex.join(argv), os.getcwd(), timeout, tables={"calls": {}}))


def has_ipv6():
    reservation = ports.Reservation()
    reservation.release()
    return "::1" in reservation.hosts


@pytest.mark.parametrize(
    "script",
    [
        "time.sleep(0.2); answer(listen())",
        pytest.param("answer(listen('::1'))", marks=pytest.mark.skipif(not has_ipv6(), reason="needs ::1")),
        "port = listen(); take(port).close(); take(port).close(); answer(port)",
        "port = listen(); answer(port, status=503); answer(port, status=502); answer(port)",
        "print('x' * 2**23, flush=True); print('y' * 2**23, file=sys.stderr); answer(listen())",
    ],
)
def test_the_handshake_is_waited_for(script):
    with closing(target(script).connect({})) as connection:
        assert connection.ask(HANDSHAKE) == Result(1)
        assert len(connection.stderr_tail()) <= limits.STDERR_TAIL_BYTES


@pytest.mark.parametrize(
    ("script", "timeout", "message"),
    [
        ("sys.exit('no licence')", 30, r"exited with 1, and the server never answered \(no licence\)"),
        ("time.sleep(60)", 0.3, r"nothing answered on loopback port \d+ within 0.3 s"),
        ("port = listen(); time.sleep(60)", 0.5, r"nothing answered on loopback port \d+ within 0.5 s"),
        ("answer(listen(), 'Hello'); time.sleep(60)", 30, "not JSON in UTF-8: 'Hello'"),
        ("answer(listen(), 'Nope', 404); time.sleep(60)", 30, r"it was refused: status 404 \(Nope\)"),
        ("answer(listen(), '', 401); time.sleep(60)", 30, "--header"),
    ],
)
def test_no_handshake_blocks(script, timeout, message):
    with pytest.raises(Blocked, match=message), open_session(target(script, timeout)):
        pass


def test_a_missing_command_blocks():
    with pytest.raises(Blocked, match="cannot start"):
        replace(target(""), argv=("./no-such-program", "{port}")).connect({})


def test_a_crash_is_a_death_with_its_last_words():
    script = "port = listen(); answer(port); client = take(port); print('oops', flush=True); os._exit(4)"
    with closing(target(script).connect({})) as connection:
        answer = connection.ask(Message("plan", {}))
        assert isinstance(answer, Death) and "closed the connection without answering" in answer.cause
        assert connection.stderr_tail() == "oops\n"


def test_a_server_is_asked_to_stop_and_then_killed_with_its_children(tmp_path):
    script = (
        f"signal.signal(signal.SIGTERM, lambda *_: open({str(tmp_path / 'asked')!r}, 'w'))\n"
        "child = subprocess.Popen(['sleep', '60'], start_new_session=True)\n"
        "answer(listen(), [os.getpid(), child.pid]); time.sleep(60)"
    )
    with open_session(target(script)) as session:
        pids = session.handshake
    assert (tmp_path / "asked").exists()
    assert all(map(is_gone, pids))


def test_a_port_is_not_given_twice_nor_when_it_is_in_use(monkeypatch):
    first = ports.Reservation()
    monkeypatch.setattr(ports, "PORTS", range(first.port, first.port + 1))
    with pytest.raises(Blocked, match="no loopback port"):
        ports.Reservation()
    with socket.create_server(("127.0.0.1", first.port)):
        first.release()
        with pytest.raises(Blocked, match="no loopback port"):
            ports.Reservation()
    second = ports.Reservation()
    second.release()
    assert second.port == first.port

"""The stream transport against implementations that are broken in one way each."""

import os
import shlex
import sys
import time
from contextlib import closing

import psutil
import pytest

from conformance import limits
from conformance.engine.harness import Harness, Scratch
from conformance.engine.session import open_session
from conformance.errors import Blocked
from conformance.model.world import World
from conformance.transport import Death, Message, Refusal, Result, stdio
from conformance.transport.attachment import Attachment

PRELUDE = """
import json, os, subprocess, sys, time
def say(text): sys.stdout.buffer.write(text if isinstance(text, bytes) else text.encode()); sys.stdout.flush()
def answer(**members): sys.stdout.flush(); say(json.dumps({"jsonrpc": "2.0", "id": 1} | members) + "\\n")
input()
"""
HANDSHAKE = Message("handshake", {})


def command_target(argv, cwd, timeout=60):
    return stdio.attach(Attachment("--command", shlex.join(argv), cwd, timeout))


def target(script, timeout=30):
    return command_target((sys.executable, "-S", "-c", PRELUDE + script), os.getcwd(), timeout)


def ask(script, message=HANDSHAKE, **options):
    with closing(target(script, **options).connect({})) as connection:
        return connection.ask(message), connection.stderr_tail()


def is_gone(pid):
    """A signal takes a moment to arrive."""
    for _ in range(500):
        try:
            if psutil.Process(pid).status() == psutil.STATUS_ZOMBIE:
                return True
        except psutil.NoSuchProcess:
            return True
        time.sleep(0.01)
    return False


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("sys.exit(7)", "the process exited with 7 without answering"),
        ("os.kill(os.getpid(), 9)", "the process was killed by signal 9 without answering"),
        ("os.close(1); time.sleep(60)", "closed its standard streams"),
        ('say(\'{"jsonrpc": "2.0"\')', "exited with 0 without answering"),
        ('say(b\'{"result": "\\xff"}\\n\')', "not JSON in UTF-8"),
        ("answer(result=float('nan'))", "not JSON in UTF-8"),
        ('say(\'{"name": "bare"}\\n\')', "not a JSON-RPC 2.0 response"),
        ("answer()", "either `result` or `error`"),
        ("answer(result={}, error=None)", "either `result` or `error`"),
        ("answer(id=2, result={})", "has the id"),
        ("answer(id='1', result={})", "has the id"),
        ("answer(id=True, result={})", "has the id"),
        ("say('[' * 500_000 + '\\n')", "nested more than"),
        ("say('[' * 300 + ']' * 300 + '\\n')", "nested more than"),
        ("say('[' + '0,' * 5_000_000 + '0]\\n')", "more than 4,000,000 values"),
        ("while True: say(b'x' * 2**20)", "longer than 64 MiB"),
    ],
)
def test_an_unreadable_answer_is_a_death(script, cause):
    answer, _ = ask(script)
    assert isinstance(answer, Death) and not answer.is_hang
    assert cause in answer.cause
    assert answer.misbehaviour == (None if "without answering" in answer.cause else "unreadable-answer")


RESPONSE = "json.dumps({'jsonrpc': '2.0', 'id': 1, 'result': {}}"
LOGS = ("logs-on-stdout", "log to standard error")


@pytest.mark.parametrize(
    ("script", "misbehaviour", "advice"),
    [
        ("say('Starting up\\n'); answer(result={})", "logs-on-stdout", "'Starting up'"),
        ("say('[INFO] ready\\n'); answer(result={})", *LOGS),
        ("say('working... '); answer(result={})", *LOGS),
        ("print({'debug': True}); answer(result={})", *LOGS),
        ("print(3); answer(result={})", *LOGS),
        ("print(json.dumps({'level': 30, 'msg': 'ready'})); answer(result={})", *LOGS),
        ("print(json.dumps({'jsonrpc': '2.0', 'method': 'log'})); answer(result={})", *LOGS),
        (f"print({RESPONSE}, indent=2))", "answer-not-one-line", "on one line"),
        (f"print({RESPONSE}, separators=(',\\r\\n', ':')))", "answer-not-one-line", "on one line"),
        ("say('Content-Length: 2\\r\\n\\r\\n{}')", "answer-not-one-line", "without headers"),
        ("say('\\ufeff'); answer(result={})", "byte-order-mark", "UTF-8 without one"),
        (f"say(({RESPONSE}) + '\\n').encode('utf-16'))", "byte-order-mark", "UTF-8 without one"),
        (f"say({RESPONSE}))", "answer-not-ended", "line feed"),
        ("print({'jsonrpc': '2.0', 'id': 1, 'result': None})", "unreadable-answer", "not JSON"),
    ],
)
def test_ordinary_misbehaviour_is_named(script, misbehaviour, advice):
    answer, _ = ask(script)
    assert answer.misbehaviour == misbehaviour and advice in answer.cause


@pytest.mark.parametrize(
    ("script", "misbehaviour", "advice"),
    [
        (f"say({RESPONSE}))", "answer-not-ended", "line feed"),
        (f"print({RESPONSE}))", "answer-not-ended", "flush standard output"),
        (f"say({RESPONSE})[:20])", "answer-not-ended", "flush standard output"),
        ("say('working...')", *LOGS),
    ],
)
def test_an_answer_that_is_waited_for_in_vain_is_named(script, misbehaviour, advice):
    with closing(target(f"answer(result=0); input(); {script}; sys.stdin.read()").connect({})) as connection:
        assert connection.ask(HANDSHAKE) == Result(0)
        connection._timeout = 0.5  # Only now, so that a slow start is no hang.
        answer = connection.ask(HANDSHAKE)
    assert answer.is_hang and answer.misbehaviour == misbehaviour and advice in answer.cause


def test_misbehaviour_at_a_later_handshake_keeps_its_name():
    scratch = Scratch.make(target("print('Welcome'); answer(result={})"))
    try:
        answer, _, _ = Harness(scratch).ask(World(), Message("plan", {}))
    finally:
        scratch.clear()
    assert answer.misbehaviour == "logs-on-stdout" and "did not shake hands" in answer.cause


@pytest.mark.parametrize(
    "script",
    [
        "time.sleep(60)",
        "while True: say(' '); time.sleep(0.01)",
        "while True: say('\\n'); time.sleep(0.01)",
        "while True: os.write(2, b'busy\\n'); time.sleep(0.01)",
    ],
)
def test_no_answer_by_the_deadline_is_a_hang(script):
    assert ask(script, timeout=0.3)[0] == Death("no answer within 0.3 s", is_hang=True)


def test_a_process_that_stops_reading_is_a_hang():
    with closing(target("answer(result={}); time.sleep(60)", timeout=2).connect({})) as connection:
        assert connection.ask(HANDSHAKE) == Result({})
        assert connection.ask(Message("plan", {"base": "x" * 2**21})).is_hang


def test_an_exit_is_seen_though_a_child_holds_the_pipes():
    answer, _ = ask("subprocess.Popen(['sleep', '60']); sys.exit(3)")
    assert answer == Death("the process exited with 3 without answering")


def test_megabytes_of_log_are_drained_and_only_their_end_is_kept():
    script = "sys.stderr.buffer.write(b'\\xff' * 2**23 + b'last words'); sys.stderr.flush(); sys.exit(1)"
    answer, log = ask(script)
    assert answer == Death("the process exited with 1 without answering")
    assert log.endswith("last words") and len(log) == limits.STDERR_TAIL_BYTES


def test_blank_lines_and_crlf_are_passed_over():
    assert ask("""say('\\n \\r\\n{"jsonrpc": "2.0", "id": 1.0, "result": 5}\\r\\n')""")[0] == Result(5)


@pytest.mark.parametrize(("code", "defect"), [(0, None), ("-32000", "its code is not an integer")])
def test_a_refusal_needs_an_integer_code(code, defect):
    error = {"code": code, "message": "No.", "data": {"reason": "unsupported"}}
    assert ask(f"answer(error={error})")[0] == Refusal("unsupported", "No.", defect)


def test_a_missing_command_blocks():
    missing = command_target(("./no-such-program",), os.getcwd())
    with pytest.raises(Blocked, match=r"cannot start '\./no-such-program'"), open_session(missing):
        pass


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("sys.exit('no licence')", r"no handshake: the process exited with 1 .* \(no licence\)"),
        ("print('Welcome'); answer(result={})", "no handshake: .*'Welcome'.*log to standard error"),
        ("answer(error={'code': 1, 'message': 'who?'})", r"no handshake: it was refused: who\?"),
    ],
)
def test_no_handshake_blocks(script, message):
    with pytest.raises(Blocked, match=message), open_session(target(script)):
        pass


@pytest.mark.parametrize(
    ("command", "text", "cause"),
    [
        ("./run.sh", "#!/bin/sh\r\nexec cat\r\n", "CRLF"),
        ("./run.sh", "#!/usr/bin/env sh\r\nexec cat\r\n", "CRLF"),
        ("./run.sh", "#!/bin/sh -e\r\nexec cat\r\n", "CRLF"),
        ("sh run.sh", "set -e\r\nexec cat\r\n", "CRLF"),
        ("./run.sh", "\ufeff#!/bin/sh\nexec cat\n", "byte-order mark"),
        ("./run.sh", "#!/no/such/shell\n", "its first line names '/no/such/shell', which does not exist"),
    ],
)
def test_a_script_that_cannot_run_as_it_was_saved_is_named(tmp_path, command, text, cause):
    (tmp_path / "run.sh").write_bytes(text.encode())
    (tmp_path / "run.sh").chmod(0o755)
    with pytest.raises(Blocked, match=cause), open_session(command_target(tuple(command.split()), tmp_path)):
        pass


def test_a_script_with_crlf_that_works_is_left_alone(tmp_path):
    (tmp_path / "run.py").write_text(PRELUDE + "answer(result=1)", newline="\r\n")
    with open_session(command_target((sys.executable, "-S", "run.py"), tmp_path)) as session:
        assert session.handshake == 1


@pytest.mark.parametrize("leaves_the_group", [False, True])
def test_children_do_not_outlive_the_session(leaves_the_group):
    script = f"answer(result=subprocess.Popen(['sleep', '60'], start_new_session={leaves_the_group}).pid)"
    with open_session(target(script)) as session:
        child = session.handshake
        assert psutil.Process(child).status() != psutil.STATUS_ZOMBIE
    assert is_gone(child)


def test_a_process_that_ignores_the_end_of_input_and_sigterm_is_killed():
    script = "import signal; signal.signal(15, signal.SIG_IGN); answer(result=os.getpid()); time.sleep(60)"
    with open_session(target(script)) as session:
        pid = session.handshake
    assert is_gone(pid)

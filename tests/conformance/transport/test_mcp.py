"""The MCP transports against small servers that differ in one way each, and against real ones."""

import datetime
import json
import os
import random
import re
import shlex
import socketserver
import subprocess
import sys
import threading
from contextlib import closing, contextmanager

import pytest

from conformance import limits
from conformance.errors import Blocked, NotCovered, UsageError
from conformance.model.expected.common import Doubt
from conformance.transport import Death, Message, Refusal, Result
from conformance.transport.attachment import Attachment
from conformance.transport.headers import parse_header
from seeded_faults.registry import seeds
from tests.conformance.drawing import conformance
from tests.conformance.transport.scripted import response, scripted
from tests.node_starter import starter

pytest.importorskip("mcp")

OPENING = {
    "initialize": {
        "protocolVersion": "2025-06-18",
        "capabilities": {"tools": {}},
        "serverInfo": {"name": "small", "version": "7"},
    },
    "tools/list": {"tools": [{"name": "plan", "inputSchema": {"type": "object", "required": ["id"]}}]},
}
CACHED = {"resultType": "complete", "ttlMs": 0, "cacheScope": "private"}
DISCOVERY = {
    "server/discover": {"supportedVersions": ["2026-07-28"], "capabilities": {"tools": {}}, **CACHED},
    "tools/list": OPENING["tools/list"] | CACHED,
}
SERVER = """
import json, os, sys, time
def say(**members): print(json.dumps({{"jsonrpc": "2.0", **members}}), flush=True)
def result(**members): say(id=request["id"], result={{"content": [], **members}})
def text(value, **members): result(content=[{{"type": "text", "text": value}}], **members)
def error(code, message): say(id=request["id"], error={{"code": code, "message": message}})
for request in map(json.loads, sys.stdin):
    if request["method"] == "tools/call":
        {on_call}
    elif request["method"] in (opening := {opening}):
        say(id=request["id"], result=opening[request["method"]])
    elif "id" in request:
        error(-32601, "Method not found")
"""
PLAN, ILL_FORMED = Message("plan", {"id": 1}), Message("plan", {})
REFERENCE = [sys.executable, "-m", "reference_executor", "serve", "--mcp"]


def ask(on_call, message=PLAN, table=None, opening=OPENING, environment=None, timeout=30):
    command = shlex.join([sys.executable, "-S", "-c", SERVER.format(on_call=on_call, opening=opening)])
    target = Attachment("--mcp", command, os.getcwd(), timeout, tables={"mcp": table or {}}).target()
    with closing(target.connect(environment or {})) as connection:
        return connection.ask(message)


@pytest.mark.parametrize(
    ("on_call", "answer"),
    [
        ("text('for people', structuredContent={'a': None})", Result({"a": None})),
        ("text('{\"a\": 1}')", Result({"a": 1})),
        ("say(method='notifications/message', params={'level': 'info', 'data': 1}); text('1')", Result(1)),
        ("say(id='p', method='ping'); text(json.dumps(json.loads(input())['id']))", Result("p")),
        ('text(\'{"reason": "r", "message": "m"}\', isError=True)', Refusal("r", "m")),
        ("result(structuredContent={'reason': 'r'}, isError=True)", Refusal("r", None)),
    ],
)
def test_an_answer_is_the_structured_content_or_else_the_text(on_call, answer):
    assert ask(on_call) == answer


def test_the_server_gets_the_params_unchanged_and_only_the_environment_of_the_case():
    params = {"null": None, "large": "\u2028é" * 100_000, "nested": [{"float": 1.0}]}
    echo = "result(structuredContent={'got': request['params']['arguments'], 'has': list(os.environ)})"
    value = ask(echo, Message("plan", params), environment={"CI": "true"}).value
    assert json.dumps(value["got"]) == json.dumps(params)
    assert "CI" in value["has"]
    assert not {"HOME", "PATH"} & set(value["has"])


@pytest.mark.parametrize("on_call", ["text('no', isError=True)", "error(-32602, 'no')"])
def test_an_error_without_a_reason_counts_only_where_an_sdk_would_have_turned_the_call_away(on_call):
    assert ask(on_call, ILL_FORMED) == Refusal("invalid_request", "no")
    unlisted = ask(on_call, Message("accept", {}))
    assert (unlisted.reason, unlisted.defect) == ("unsupported", None)
    assert "no tool 'accept' (it lists 'plan')" in unlisted.message
    unexplained = ask(on_call)
    assert unexplained.reason is None
    assert "not a result with isError" in unexplained.defect


def test_an_empty_cursor_leads_to_the_next_page_of_tools():
    pages = (
        "{'tools/list': {'tools': [], 'nextCursor': ''}} if 'cursor' not in request.get('params', {}) else {}"
    )
    assert (
        ask("error(-32602, 'no')", ILL_FORMED, opening=f"{OPENING} | ({pages})").reason == "invalid_request"
    )
    endless = OPENING | {"tools/list": OPENING["tools/list"] | {"nextCursor": ""}}
    assert ask("text('1')", opening=endless) == Result(1)


def test_a_call_that_requires_input_is_made_again_with_its_state():
    state = "request['params'].get('requestState', '')"
    again = f"say(id=request['id'], result={{'resultType': 'input_required', 'requestState': {state} + 'x'}})"
    done = f"text(json.dumps({state}), resultType='complete')"
    assert ask(f"{done} if len({state}) == 12 else {again}", opening=DISCOVERY) == Result("x" * 12)
    assert ask(again, opening=DISCOVERY, timeout=1).is_hang
    roots = "{'resultType': 'input_required', 'inputRequests': {'a': {'method': 'roots/list'}}}"
    assert "asks for roots/list" in ask(f"say(id=request['id'], result={roots})", opening=DISCOVERY).cause


def test_an_internal_error_is_no_refusal_of_a_bad_request():
    assert ask("error(-32603, 'TypeError')", ILL_FORMED).reason is None


@pytest.mark.parametrize(
    ("on_call", "cause", "misbehaviour"),
    [
        ("sys.exit(7)", "exited with 7 without answering", None),
        ("print('working'); text('1')", "log to standard error", "logs-on-stdout"),
        ("print('{\"level\": 30}'); text('1')", "log to standard error", "logs-on-stdout"),
        ("text('Done.')", "not JSON", "unreadable-answer"),
        ("result()", "0 text blocks", "unreadable-answer"),
        ("result(content=7)", "not in MCP's form at `content`", "unreadable-answer"),
        ("say(id=request['id'])", "not an MCP message", "unreadable-answer"),
        ("say(id=None, error={'code': -32700, 'message': 'm'})", "could not read", "unreadable-answer"),
    ],
)
def test_a_crash_or_an_unreadable_answer_is_a_death_with_its_cause(on_call, cause, misbehaviour):
    answer = ask(on_call)
    assert cause in answer.cause
    assert (answer.misbehaviour, answer.is_hang) == (misbehaviour, False)


def test_a_hang_ends():
    assert ask("time.sleep(60)", timeout=0.5) == Death("no answer within 0.5 s", is_hang=True)


def test_a_program_that_does_not_speak_mcp_is_told_so():
    assert "does not follow MCP: Method not found" in ask("pass", opening={}).cause


def test_a_server_of_the_revision_without_initialize_is_served():
    modern = {"resultType": "complete", "ttlMs": 0, "cacheScope": "public"}
    opening = {
        "server/discover": {"supportedVersions": ["2026-07-28"], "capabilities": {}, **modern},
        "tools/list": OPENING["tools/list"] | modern,
    }
    assert ask("text('1', resultType='complete')", opening=opening) == Result(1)


def test_tools_can_be_renamed():
    table = {"tools": {"plan": "scope.plan"}}
    assert ask("text(json.dumps(request['params']['name']))", table=table) == Result("scope.plan")


def test_a_handshake_can_be_stood_in_for_and_then_what_it_leaves_out_is_not_judged():
    table = {"handshake": {"roles": ["planner"]}}
    handshake = ask("sys.exit(1)", Message("handshake", {}), table).value
    said = [handshake[key] for key in ("name", "version", "roles", "contract_versions", "declared_in")]
    assert said == ["small", "7", ["planner"], ["1.0"], "conformance.toml"]
    with pytest.raises(Doubt):
        ask("text('1')", Message("accept", {}), table)


@pytest.mark.parametrize(("declared", "other"), [("own", {"analysis": {}}), ("supplied", {})])
def test_a_mode_that_a_stand_in_leaves_out_is_not_judged(declared, other):
    table = {"handshake": {"roles": ["executor"], "analysis": [declared], "ecosystems": ["pytest"]}}
    with pytest.raises(Doubt):
        ask("text('1')", Message("execute", {"plan": {"strategy": "impact_scoped"}} | other), table)
    assert ask("text('1')", Message("execute", {"plan": {"strategy": "full"}}), table) == Result(1)


@pytest.mark.parametrize("params", [{"__proto__": True}, {"base": "\udcff"}])
def test_what_mcp_cannot_carry_is_not_judged(params):
    with pytest.raises(Doubt):
        ask("text('1')", Message("plan", params))


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"tool": {}}, "Object contains unknown field `tool`"),
        ({"tools": {"plan": 7}}, "tools.plan: Expected `str`"),
        ({"tools": {"plan": "accept"}}, "tools: two methods cannot share a tool"),
        ({"handshake": {"roles": ["planer"]}}, "handshake.roles[0]: Invalid enum value 'planer'"),
        ({"handshake": {"roles": ["executor"]}}, "handshake: an executor needs `analysis`"),
    ],
)
def test_a_mistake_in_the_table_names_the_key(table, message):
    with pytest.raises(UsageError, match=re.escape(f"[mcp]: {message}")):
        Attachment("--mcp", "server", ".", tables={"mcp": table}).target()


@contextmanager
def over_http(tmp_path, on_call, *headers, timeout=30):
    """`on_call` gives the bytes of the response, from the number of sessions so far and the right answer."""
    sessions = []

    def reply(handler):
        request = json.loads(handler.server.requests[-1][2] or "{}")
        sessions.extend([request] * (request.get("method") == "initialize"))
        result = OPENING.get(request.get("method"), {"content": [], "structuredContent": {"a": 1}})
        body = {"jsonrpc": "2.0", "id": request.get("id"), "result": result}
        if request.get("method") == "tools/call":
            handler.wfile.write(sent := on_call(len(sessions), body))
            return not sent
        if "id" in request:
            handler.wfile.write(response(200, body, "application/json", "Mcp-Session-Id: s"))
        else:
            handler.wfile.write(response(202 if request else 405, b""))
        return False

    # One request at a time, so that the last one recorded is the handler's own.
    with scripted(reply, kind=socketserver.TCPServer) as server:
        url, parsed = f"http://127.0.0.1:{server.address.port}/mcp", tuple(map(parse_header, headers))
        target = Attachment("--mcp-url", url, ".", timeout, tmp_path, parsed).target()
        with closing(target.connect({})) as connection:
            connection.requests = server.requests
            yield connection


def test_an_answer_may_be_a_large_event_and_every_request_has_the_headers(tmp_path):
    def as_event(_, body):
        body["result"]["structuredContent"] = {"a": "x" * 2 * limits.MIB}
        return response(200, f"data: {json.dumps(body)}\n\n".encode(), "text/event-stream")

    with over_http(tmp_path, as_event, "X-Key: value") as connection:
        assert len(connection.ask(PLAN).value["a"]) == 2 * limits.MIB
    assert {headers["X-Key"] for _, headers, _ in connection.requests} == {"value"}


def test_a_redirect_is_followed_only_within_the_origin(tmp_path):
    redirects = [response(307, b"", None, "Location: /other")]
    with over_http(tmp_path, lambda _, body: redirects.pop() if redirects else response(200, body)) as server:
        assert server.ask(PLAN) == Result({"a": 1})
    assert "POST /other HTTP/1.1" in [line for line, _, _ in server.requests]
    with scripted(b"") as other:
        away = response(307, b"", None, f"Location: http://127.0.0.1:{other.address.port}/mcp")
        with over_http(tmp_path, lambda *_: away) as server:
            assert "redirected (307)" in server.ask(PLAN).cause
    assert not other.connections


def test_a_session_that_the_server_ended_is_opened_again(tmp_path):
    with over_http(
        tmp_path, lambda count, body: response(200, body) if count > 1 else response(404)
    ) as server:
        assert server.ask(PLAN) == Result({"a": 1})


@pytest.mark.parametrize(
    ("sent", "cause"),
    [
        (response(500, b"token-of-the-user is bad"), "status 500 and no MCP message ([hidden] is bad)"),
        (response(200, b"<html>", "text/html"), "no MCP message (<html>)"),
        (response(200, b"{"), "does not follow MCP"),
        (response(200, b" " * 5000), "longer than"),
        (b"HTTP/1.1 200", "the connection to the server failed"),
    ],
    ids=["status", "page", "not-json", "long", "cut"],
)
def test_a_failing_http_server_is_a_death_with_its_cause(tmp_path, monkeypatch, sent, cause):
    monkeypatch.setattr(limits, "ANSWER_BYTES", 4000)
    with over_http(tmp_path, lambda *_: sent, "Authorization: Bearer token-of-the-user") as connection:
        assert cause in connection.ask(PLAN).cause


def test_an_http_server_that_hangs_is_a_hang(tmp_path):
    with over_http(tmp_path, lambda *_: b"", timeout=1) as connection:
        assert connection.ask(PLAN).is_hang


@pytest.mark.parametrize(("status", "error"), [(401, Blocked), (413, NotCovered)])
def test_being_turned_away_is_not_the_fault_of_the_implementation(tmp_path, status, error):
    with over_http(tmp_path, lambda *_: response(status)) as connection, pytest.raises(error):
        connection.ask(Message("plan", {"large": "x" * 100_000}))


def conformance_run(folder, *options):
    command = [sys.executable, "-m", "conformance", "run", "--seed", "1", "--jobs", "1", *options]
    done = subprocess.run(command, cwd=folder, env=os.environ | starter.ENV, capture_output=True, text=True)
    return done.returncode, done.stdout + done.stderr


@contextmanager
def listening(command, folder):
    """The options that attach it."""
    (workspaces := folder / "workspaces").mkdir()
    ours = {"PRD_WORKSPACES": str(workspaces), "PRD_EXECUTOR_TOKEN": "token-of-the-test"}
    with subprocess.Popen(
        [*command, "--http", "0"], env=os.environ | starter.ENV | ours, stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            url = re.search(r"http://\S+", server.stderr.readline())[0]
            # The tests' output goes there too, and a full pipe would stop them.
            threading.Thread(target=server.stderr.buffer.read, daemon=True).start()
            header = "Authorization: Bearer token-of-the-test"
            yield "--mcp-url", url, "--workspaces", str(workspaces), "--header", header
        finally:
            server.terminate()


def test_a_url_with_a_final_slash_reaches_a_server_of_the_sdk(tmp_path):
    with listening(REFERENCE, tmp_path) as (option, url, *_, header):
        target = Attachment(option, url + "/", ".", 60, tmp_path, (parse_header(header),)).target()
        with closing(target.connect({})) as connection:
            assert connection.ask(Message("handshake", {})).value["name"] == "reference-executor"


@pytest.mark.nightly
@pytest.mark.weekly
def test_the_reference_is_certified_on_standard_streams(tmp_path):
    code, output = conformance_run(tmp_path, "--mcp", shlex.join(REFERENCE))
    assert code == 0, output
    assert (tmp_path / "conformance-report/certificate.json").exists()


@pytest.mark.nightly
@pytest.mark.weekly
def test_the_reference_is_certified_over_http(tmp_path):
    with listening(REFERENCE, tmp_path) as attached:
        code, output = conformance_run(tmp_path, *attached)
    assert code == 0, output
    assert (tmp_path / "conformance-report/certificate.json").exists()


@pytest.mark.nightly
@pytest.mark.skipif(not (starter.FOLDER / "node_modules").exists(), reason="needs npm install in the starter")
def test_a_server_on_the_typescript_sdk_passes(tmp_path):
    command = shlex.join(["node", str(starter.FOLDER / "mcp.mjs")])
    code, output = conformance_run(tmp_path, "--profile", "smoke", "--mcp", command)
    assert code == 0, output


@pytest.mark.nightly
def test_tonights_sample_of_seeded_faults_is_caught_on_standard_streams(tmp_path):
    quick = [name for name, seed in seeds().items() if seed.kind == "subtle" and seed.transport == "stdio"]
    sample = random.Random(datetime.date.today().toordinal()).sample(quick, 3)
    done = conformance(
        "self-check", "--mcp", *(f"--only={name}" for name in sample), "--jobs=1", cwd=tmp_path
    )
    assert (done.returncode, "Faults: 3 of 3 caught" in done.stdout) == (0, True), done.stdout


def test_the_reference_answers_and_refuses_over_http(tmp_path):
    with listening(REFERENCE, tmp_path) as (_, url, _, workspaces, _, header):
        target = Attachment("--mcp-url", url, ".", 60, workspaces, (parse_header(header),)).target()
        with closing(target.connect({})) as connection:
            messages = [Message("handshake", {}), Message("plan", {"workspace_id": "absent"})]
            handshake, refusal = connection.ask_together(messages)
    assert (handshake.value["name"], refusal.reason) == ("reference-executor", "unknown_workspace")

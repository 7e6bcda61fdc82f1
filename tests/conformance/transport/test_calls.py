"""The table [calls], against small services on loopback."""

import json
import shlex
import sys
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from conformance.cli.configuration import Configuration
from conformance.cli.target import make_target
from conformance.engine.session import open_session
from conformance.errors import Blocked, UsageError
from conformance.transport import TEARDOWN, Death, Message
from conformance.transport.runtime.calls import OwnCall
from conformance.transport.runtime.command import filled
from conformance.transport.script.outcome import OutcomeBinding
from tests.conformance.drawing import conformance, report_in, tiny_profile

EXECUTE = {"route": "POST /runs", "arguments": "{plan: plan}"}


@pytest.fixture
def service():
    """`answer` is given each request, and returns a status and a body."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            server.requests.append(request := (self.command, self.path, json.loads(body or "null")))
            status, answer = server.answer(*request)
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps(answer).encode())

        do_POST = do_PUT = do_DELETE = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.url = [], f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def target_for(calls, **options):
    return make_target(config=Configuration(tables={"calls": calls}), ecosystems=["pytest"], **options)


def execute(connection, name="w"):
    return connection.ask(
        Message("execute", {"workspace_id": name, "plan": '{"b": 1, "a": 2}', "changed": ["a b"]})
    )


def test_a_workspace_is_set_up_refreshed_and_torn_down_and_a_job_is_polled(service):
    states = iter(["queued", "running", "done", "done"])
    service.answer = lambda verb, path, _: (
        200,
        {"id": "a/b?", "state": next(states) if "jobs" in path else None},
    )
    calls = {
        "setup": {"route": "POST /repos", "arguments": "{root: workspace.path}"},
        "refresh": {"route": "PUT /repos/{setup.id}", "arguments": "changed"},
        "execute": EXECUTE | {"poll": "job", "until": "state == 'done'"},
        "job": {"route": "GET /jobs/{execute.id}", "arguments": "{file: changed, all: `true`}"},
        "teardown": {"route": "DELETE /repos/{setup.id}"},
    }
    connection = target_for(calls, url=service.url).connect({"PRD_WORKSPACES": "/top"})
    assert [execute(connection).value["output"]["state"] for _ in range(2)] == ["done", "done"]
    connection.ask(Message(TEARDOWN, {"workspace_id": "w"}))
    connection.close()
    run, poll = (
        ("POST", "/v1/runs", {"plan": {"b": 1, "a": 2}}),
        ("GET", "/v1/jobs/a%2Fb%3F?file=a+b&all=true", None),
    )
    assert service.requests == [
        *(("POST", "/v1/repos", {"root": "/top/w"}), run, poll, poll, poll),
        *(("PUT", "/v1/repos/a%2Fb%3F", ["a b"]), run, poll, ("DELETE", "/v1/repos/a%2Fb%3F", None)),
    ]


def test_a_job_that_never_ends_is_a_hang_that_quotes_its_last_state(service):
    service.answer = lambda *_: (200, {"state": "stuck"})
    target = target_for({"execute": EXECUTE | {"until": "state == 'done'"}}, url=service.url, timeout=0.3)
    answer = execute(target.connect({"PRD_WORKSPACES": "/top"}))
    assert (type(answer), answer.is_hang) == (Death, True)


def test_a_poll_that_ends_too_early_accuses_no_one(service):
    service.answer = lambda *_: (200, {"phase": "waiting"})
    target = target_for({"execute": EXECUTE | {"until": "phase != 'working'"}}, url=service.url)
    learned = replace(target, binding=OutcomeBinding("report.verdict"), is_learned=True)
    with pytest.raises(Blocked, match=r"`until` in \[calls\] holds too early"):
        execute(learned.connect({"PRD_WORKSPACES": "/top"}))


@pytest.mark.parametrize("status", [404, 500])
def test_a_service_that_answers_every_call_with_an_error_is_blocked_at_once(service, status):
    service.answer = lambda *_: (status, {"error": "the index is not built"})
    with (
        pytest.raises(Blocked, match="the index is not built"),
        open_session(target_for({"execute": EXECUTE}, url=service.url)),
    ):
        pass
    assert [verb for verb, _, _ in service.requests] == ["GET", "POST"]


def test_so_is_one_that_speaks_the_wire_format(tmp_path):
    (tmp_path / "server.py").write_text(
        "import json, sys\n"
        "declared = {'name': 'a', 'version': '1', 'contract_versions': ['1.0'], 'roles': ['planner']}\n"
        "for request in map(json.loads, sys.stdin):\n"
        "    error = {'error': {'code': 1, 'message': 'the index is not built'}}\n"
        "    answer = {'result': declared} if request['method'] == 'handshake' else error\n"
        "    print(json.dumps({'jsonrpc': '2.0', 'id': request['id']} | answer), flush=True)\n"
    )
    done = conformance(
        "run", "--command", shlex.join([sys.executable, "server.py"]), "--jobs=1", cwd=tmp_path
    )
    assert (done.returncode, "the index is not built" in done.stdout) == (3, True)
    assert report_in(tmp_path)["cases"] < 10


def test_a_value_stays_data():
    call = OwnCall(route="GET /a/{setup.id}/b")
    assert [call.request({"setup": {"id": each}})["path"] for each in ("..", "x y#\u00e9", 7)] == [
        *("/a/%2E%2E/b", "/a/x%20y%23%C3%A9/b", "/a/7/b")
    ]
    assert filled(("run", "--plan={plan}", "{changed}"), "p", ("-x", "$(a) {plan}")) == [
        *("run", "--plan=p", "./-x", "$(a) {plan}")
    ]


@pytest.mark.parametrize(
    ("calls", "words"),
    [
        ({"setup": EXECUTE}, "it lacks [calls.execute]"),
        ({"route": "POST /runs"}, "route must be a table"),
        ({"execute": {"tool": "run"}}, "over HTTP, it needs route"),
        ({"execute": {"route": "/runs"}}, "route must be like"),
        ({"execute": {"route": "POST /a b"}}, "route must be like"),
        ({"execute": {"route": "POST /{setup.id}"}}, "there is no 'setup'"),
        ({"execute": EXECUTE | {"arguments": "{run: true}"}}, "A constant is written"),
        ({"execute": EXECUTE | {"arguments": "{plan: "}}, "[calls.execute]: arguments: "),
        ({"execute": EXECUTE | {"argument": "plan"}}, "unknown field `argument`"),
        ({"execute": EXECUTE | {"poll": "job"}}, "there is no [calls.job]"),
        ({"execute": EXECUTE | {"poll": "execute"}}, "goes round in a circle"),
        ({"execute": EXECUTE, "refrsh": EXECUTE}, "no call polls it"),
    ],
)
def test_a_wrong_table_is_refused_with_its_cause(calls, words):
    with pytest.raises(UsageError) as caught:
        target_for(calls, url="http://127.0.0.1:1")
    assert words in str(caught.value)


def importers(top, changed):
    """The tests that name a changed module, or all of them."""
    tests = {str(path.relative_to(top)): path.read_text() for path in Path(top).glob("tests/*.py")}
    found = [[t for t in tests if t == path or f".{Path(path).stem} " in tests[t]] for path in changed]
    return sorted({test for each in found for test in each} if all(found) else tests)


@pytest.mark.parametrize(("keeps", "verdict"), [(slice(None), "pass"), (slice(1), "fail")])
def test_a_service_whose_answer_has_no_status_is_judged_by_what_it_selects(service, tmp_path, keeps, verdict):
    service.answer = lambda verb, _, body: (200, body and {"ok": True, "impacted": importers(**body)[keeps]})
    (tmp_path / "conformance.toml").write_text(
        f'url = "{service.url}"\necosystem = "pytest"\n[calls.execute]\nroute = "POST /impact"\n'
        'arguments = "{top: workspace.path, changed: changed}"\n'
    )
    profile = tiny_profile(tmp_path, ("core-runs", "no-remote", 4), blocking=["execute.accounting"])
    done = conformance("run", *profile, "--seed=1", "--jobs=1", "--no-shrink", cwd=tmp_path)
    statuses = {rule["id"]: rule["status"] for rule in report_in(tmp_path)["rules"]}
    assert (report_in(tmp_path)["verdict"], statuses["execute.true-status"]) == (verdict, "not_applicable"), (
        done.stdout
    )

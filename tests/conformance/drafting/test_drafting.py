"""`init` drafts the calls of a service."""

import os
import shlex
import shutil
import sys
import tomllib
from pathlib import Path

import msgspec
import pytest

from conformance.cli import init_file
from conformance.drafting import jobs
from conformance.drafting.operations import routes_in, tools_in
from conformance.drafting.trial import Service, draft
from conformance.engine.harness import Harness, Scratch
from conformance.errors import Blocked
from conformance.transport.runtime import calls
from conformance.transport.script.binding import search
from tests.conformance.drafting import services
from tests.conformance.drawing import conformance, report_in
from tests.runtimes.deployed import HOME


def drafted(service):
    if hasattr(service, "tools"):
        described = getattr(service, "descriptions", {})
        listed = {
            n: {"inputSchema": s, "description": described.get(n, "")} for n, s in service.tools.items()
        }
    operations = tools_in(listed) if hasattr(service, "tools") else routes_in(service.document)
    scratch = Scratch.make(service)
    try:
        return msgspec.to_builtins(draft(Service(Harness(scratch), operations, None, "pytest", 5), print))
    finally:
        scratch.clear()


@pytest.mark.parametrize("kind", services.Service.__subclasses__())
def test_the_calls_are_found_and_no_other_operation_is_called(kind):
    found = drafted(service := kind())
    assert found == service.expected
    assert len({*service.called}) == len(calls.parse(found, over_http=not hasattr(kind, "tools")))


def test_a_service_that_turns_every_draft_down_is_blocked_with_its_words():
    service = services.Queue()
    service.start_verification = lambda **_: open("/no such plan format")  # noqa: SIM115
    with pytest.raises(
        Blocked, match=r"offers cancel_job, .*start_verification: FileNotFound.*--plan-command"
    ):
        drafted(service)


@pytest.mark.parametrize(
    "document",
    [
        {"paths": {"/a": {"$ref": "#/paths/~1a"}, "/b": 7, "c": {"get": {}}}},
        {"servers": "x", "paths": {"/a/{b": {"post": {"parameters": [1, {"name": []}], "requestBody": []}}}},
        {
            "paths": {
                "/a": {"post": services.json_body({"properties": {"b": {"$ref": "#/paths"}}, "allOf": 1})}
            }
        },
    ],
)
def test_a_malformed_document_gives_what_can_be_read(document):
    assert all(each.name.startswith("POST /a") for each in routes_in(document))


@pytest.mark.parametrize(
    ("earlier", "last", "bad_end"),
    [
        ({"status": "working"}, {"status": "passed"}, {"status": "crashed"}),
        ({"status": "working"}, {"status": "passing"}, {"status": "failing"}),
        ({"job": {"running": True}}, {"job": {"running": False, "ok": True}}, {"job": {"running": False}}),
        ({"done": False}, {"analysis": {"complete": True}}, {"analysis": {"complete": False}}),
        ({"result": None}, {"result": {"ok": True}}, {"result": None, "error": "boom"}),
    ],
)
def test_the_end_of_a_job_is_also_seen_when_it_ends_badly(earlier, last, bad_end):
    until = jobs.ending([earlier], last, "")
    assert [bool(search(until, each)) for each in (earlier, last, bad_end)] == [False, True, True]


def test_a_state_that_the_trial_did_not_see_does_not_end_the_polling():
    until = jobs.ending([{"phase": "working"}], {"phase": "finished"}, "")
    assert [search(until, {"phase": phase}) for phase in ("waiting", "created")] == [False, False]


def test_an_update_keeps_what_still_holds_and_leaves_the_rest_as_comments(tmp_path):
    own = '# Ours.\nurl = "http://old"\nheader = "A: $B"\nprofile = "smoke"\necosystem = "go"\n'
    own += '[calls.execute]\nroute = "POST /x"\n'
    (path := tmp_path / "conformance.toml").write_text(own + '[outcome]\nstatus = "mine"\n')
    options, flags = {"plan-command": "p", "mcp": "m"}, ['base = "-b {base}"']
    learned = init_file.for_executor(options, flags, [], {"execute": calls.OwnCall(tool="run")})
    found = tomllib.loads(text := init_file.updated(path, learned))
    assert found == tomllib.loads(learned) | {"profile": "smoke", "outcome": {"status": "mine"}}
    assert all(part in text for part in ("# Ours.", '# url = "http://old"', '# route = "POST /x"'))
    path.write_text(text)
    again = init_file.updated(
        path, init_file.for_script({"plan-command": "q"}, {"strategy": 'strategy = "s"'})
    )
    assert tomllib.loads(again) == found | {
        "plan-command": "q",
        "script": {"base": "-b {base}", "strategy": "s"},
    }


def test_a_server_for_one_project_is_drafted_and_then_started_in_each_workspace(tmp_path):
    shutil.copy(Path(__file__).with_name("chooser.py"), tmp_path)
    options = [f"--serve={shlex.quote(sys.executable)} -S chooser.py {{port}}", "--header=X-Key: sesame-1234"]
    done = conformance("init", *options, cwd=tmp_path)
    assert done.returncode == 0, done.stdout + done.stderr
    written = tomllib.loads(text := (tmp_path / "conformance.toml").read_text())
    assert written["calls"] == {"execute": {"route": "GET /affected-tests", "arguments": "{files: changed}"}}
    assert (written["header"], "sesame" in text + done.stdout) == ("X-Key: $HEADER_X_KEY", False)
    asked = ["--kind=pytest-data-file", "--seed=1", "--jobs=1", "--no-shrink"]
    done = conformance("run", *asked, cwd=tmp_path, env=os.environ | {"HEADER_X_KEY": "sesame-1234"})
    assert "pytest-data-file" in report_in(tmp_path)["missed_kinds"], done.stdout
    assert "tests/test_companion.py" in report_in(tmp_path)["failures"][0]["answer"]


SIEVE = [f"--plan-command={shlex.join([sys.executable, str(HOME / 'sieve/prd_test_scope.py')])}"]
LANTERN = [f"--plan-command={shlex.join(['node', str(HOME / 'lantern/scope.mjs')])}"]
RUNS_SIEVE = shlex.join([sys.executable, str(HOME / "sieve/sieve.py")])
RUNS_LANTERN = shlex.join(["node", str(HOME / "lantern/lantern.mjs")])


@pytest.mark.nightly
@pytest.mark.parametrize(
    "options",
    [
        [*SIEVE, f"--execute-command={RUNS_SIEVE} run"],
        [*SIEVE, f"--mcp={RUNS_SIEVE} mcp"],
        pytest.param([*LANTERN, f"--serve={RUNS_LANTERN} --port {{port}}"], marks=pytest.mark.node),
    ],
)
def test_after_init_a_bare_run_judges_a_runtime(options, tmp_path):
    done = conformance("init", *options, cwd=tmp_path)
    assert done.returncode == 0, done.stdout + done.stderr
    lines = (tmp_path / "conformance.toml").read_text().splitlines()
    assert len([line for line in lines if line and not line.startswith("#")]) <= 15
    done = conformance("run", "--kind=pytest-transitive", "--jobs=1", cwd=tmp_path)
    assert (done.returncode, report_in(tmp_path)["implementation"]["roles"]) == (0, ["planner", "executor"])


@pytest.mark.nightly
@pytest.mark.parametrize(("way", "words"), [("mcp", "serve --mcp"), ("serve", "serve --http {port}")])
def test_a_service_with_the_contract_s_protocol_gets_no_calls(way, words, tmp_path):
    command = f"{shlex.quote(sys.executable)} -m reference_executor {words}"
    done = conformance("init", f"--{way}={command}", cwd=tmp_path)
    assert done.returncode == 0, done.stdout + done.stderr
    assert tomllib.loads((tmp_path / "conformance.toml").read_text()) == {"format-version": 1, way: command}

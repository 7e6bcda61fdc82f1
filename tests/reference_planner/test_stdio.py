import json
import os
import subprocess
import sys

from reference_planner.service import Service
from reference_planner.stdio import answer
from tests.reference_planner.repos import outcome_for


def request(method, **params):
    return json.dumps({"jsonrpc": "2.0", "id": 7, "method": method, "params": params}).encode()


def test_every_bad_request_gets_its_reason_and_the_next_is_served(repo):
    plan = repo.plan()
    bad = [
        (b"{", "invalid_request"),
        (b"\xff", "invalid_request"),
        (b"[" * 100_000, "invalid_request"),
        (b'{"jsonrpc": "2.0", "id": 1, "method": "plan", "params": []}', "invalid_request"),
        (request("handshake", extra=1), "invalid_request"),
        (request("plan"), "invalid_request"),
        (request("plan", workspace_id="w1\n"), "invalid_request"),
        (request("plan", workspace_id="../w1"), "invalid_request"),
        (request("plan", workspace_id="w1", base=None), "invalid_request"),
        (request("plan", workspace_id="w1", release=1), "invalid_request"),
        (request("plan", workspace_id="w1", changed_files=[1]), "invalid_request"),
        (request("plan", workspace_id="w2"), "unknown_workspace"),
        (request("plan", workspace_id="w1", contract_version="2.0"), "unsupported"),
        (
            request("accept", workspace_id="w1", outcome=outcome_for(plan, schema_version="2.0")),
            "unsupported",
        ),
        (request("execute"), "unsupported"),
    ]
    good = [
        request("handshake"),
        request("plan", workspace_id="w1"),
        request("accept", workspace_id="w1", outcome=outcome_for(plan)),
    ]
    output = subprocess.check_output(
        [sys.executable, "-m", "reference_planner", "serve"],
        input=b"\n".join([*(line for line, _ in bad), *good]),
        env=os.environ | {"PRD_WORKSPACES": str(repo.root.parent)},
    )
    *errors, handshake, planned, accepted = map(json.loads, output.splitlines())
    assert [error["error"]["data"]["reason"] for error in errors] == [reason for _, reason in bad]
    assert handshake["result"]["roles"] == ["planner", "consumer"]
    assert planned == {"jsonrpc": "2.0", "id": 7, "result": plan}
    assert accepted["result"] == {"accepted": True, "reasons": []}


def test_a_failure_is_not_a_refusal(repo, monkeypatch):
    monkeypatch.setenv("PATH", "")
    error = answer(Service(repo.root.parent), request("plan", workspace_id="w1"))["error"]
    assert "git cannot be started" in error["message"]
    assert "data" not in error


def test_the_planner_and_its_protocol_load_nothing_of_the_command_line():
    check = "import sys, reference_planner.stdio; sys.exit('reference_planner.cli' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0

"""`serve --mcp`, through the official client."""

import asyncio
import json
import os
import subprocess
import sys
import threading
from contextlib import suppress
from http.client import HTTPException

import psutil
import pytest

from reference_executor.http_server import MAX_BODY_BYTES
from reference_planner.plan import make_plan
from tests.reference_executor.server import serving
from tests.reference_executor.test_stopping import ENDLESS, survivors_of
from tests.reference_executor.workspaces import build, witnesses, witnessing

mcp = pytest.importorskip("mcp")
SERVE = ["-m", "reference_executor", "serve", "--mcp"]
ACCEPT = {"Accept": "application/json, text/event-stream"}


def call(name, arguments):
    return {
        "jsonrpc": "2.0",
        "id": 1,
        "method": "tools/call",
        "params": {"name": name, "arguments": arguments},
    }


async def plan_execute_accept(server):
    async with mcp.Client(server) as client:
        tools = (await client.list_tools()).tools
        assert [tool.name for tool in tools] == ["handshake", "plan", "execute", "accept"]
        refused = await client.call_tool("plan", {"workspace_id": "absent"})
        assert (refused.is_error, refused.structured_content["reason"]) == (True, "unknown_workspace")
        assert json.loads(refused.content[0].text) == refused.structured_content
        params = {"workspace_id": "w"}
        plan = (await client.call_tool("plan", params)).structured_content
        outcome = (await client.call_tool("execute", params | {"plan": plan})).structured_content
        return (await client.call_tool("accept", params | {"outcome": outcome})).structured_content


@pytest.mark.parametrize("over_http", [False, True])
def test_an_agent_verifies_a_change(tmp_path, over_http):
    root = build(tmp_path / "w", {"test_b.py": witnessing("b")}, {"test_a.py": witnessing("a")})
    if over_http:
        with serving(tmp_path, "--mcp") as server:
            verdict = asyncio.run(plan_execute_accept(f"http://127.0.0.1:{server.port}/mcp"))
    else:
        variables = {"PRD_WORKSPACES": str(tmp_path)}
        started = mcp.StdioServerParameters(command=sys.executable, args=SERVE, env=variables)
        verdict = asyncio.run(plan_execute_accept(started))
    assert (verdict, witnesses(root)) == ({"accepted": True, "reasons": []}, {"a"})


def test_the_guards_of_the_http_server_hold_and_a_signal_ends_the_tests(tmp_path):
    os.mkfifo(tmp_path / "started")
    root = build(tmp_path / "w", {}, {"test_endless.py": ENDLESS})
    allowed = ACCEPT | {"Authorization": "Bearer secret"}

    def execute():
        with suppress(OSError, HTTPException):
            server.send("/mcp", call("execute", {"workspace_id": "w", "plan": make_plan(root)}), allowed)

    with serving(tmp_path, "--mcp", "--allow-host", "ci.test", token="secret") as server:
        for headers, status in [
            ({}, 200),
            ({"Host": "ci.test"}, 200),
            ({"Authorization": "Bearer wrong"}, 401),
            ({"Host": "other.test"}, 403),
            ({"Origin": "http://other.test"}, 403),
            ({"Content-Type": "text/plain"}, 400),
            ({"Content-Length": str(MAX_BODY_BYTES + 1)}, 413),
        ]:
            assert server.send("/mcp", call("handshake", {}), allowed | headers).status == status, headers
        threading.Thread(target=execute, daemon=True).start()
        process = psutil.Process(server.pid)
        assert survivors_of(lambda: (process.terminate(), process.wait()), root) == []


def test_without_the_extra_the_message_names_it(tmp_path):
    (tmp_path / "mcp.py").write_text("raise ImportError('no mcp')")
    refused = subprocess.run([sys.executable, *SERVE], cwd=tmp_path, capture_output=True, text=True)
    assert (refused.returncode, "[mcp]" in refused.stderr) == (2, True)

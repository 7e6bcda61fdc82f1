"""Sieve's tools behind the MCP SDK's own server, over streamable HTTP. The argument is its port."""

import sys
from pathlib import Path
from typing import Any

from mcp.server import MCPServer

sys.path.insert(0, str(Path(__file__).parents[2] / "fixtures/runtimes/sieve"))
import sieve

server = MCPServer("sieve")


@server.tool()
def register_repository(path: str) -> dict[str, Any]:
    return sieve.register(path)


@server.tool()
def run_plan(repository_id: str, plan: dict[str, Any]) -> dict[str, Any]:
    return sieve.run_plan(repository_id, plan)


server.run("streamable-http", host="127.0.0.1", port=int(sys.argv[1]))

"""Asks a service what it offers."""

import contextlib
import json
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from conformance import limits
from conformance.drafting.operations import Operation, routes_in, tools_in
from conformance.engine.harness import Harness
from conformance.errors import Blocked, UsageError
from conformance.files import read_bytes
from conformance.model.world import World
from conformance.transport import OWN_CALL, Connection, Death, Message, Result

_USUAL_PLACES = (
    *(
        "/openapi.json",
        "/swagger.json",
        "/openapi.yaml",
        "/openapi",
        "/v3/api-docs",
        "/.well-known/openapi.json",
    ),
    *(f"/{folder}/openapi.json" for folder in ("api", "v1", "api/v1", "docs")),
)


def operations_of(harness: Harness, openapi: str | None) -> list[Operation] | None:
    """None for a service that speaks the contract's own protocol. `openapi` is a file, or a route's path."""
    server = harness.target
    with contextlib.closing(server.connect(harness.environment(World()))) as connection:
        about = _asked(connection, {})
        if "tools" in about:
            return None if "handshake" in about["tools"] else tools_in(about["tools"])
        document = _document(connection, openapi)
        if document is None or any(str(path).endswith("/v1/handshake") for path in document["paths"]):
            answer = connection.ask(Message("handshake", {}))
            if isinstance(answer, Result) and isinstance(answer.value, dict) and "roles" in answer.value:
                return None
    if document is None:
        raise Blocked(
            f"the service has no OpenAPI document at {openapi or 'any usual place, such as /openapi.json'}. "
            "Name its file or its path with --openapi, or write [calls.execute] yourself"
        )
    return routes_in(document, getattr(getattr(server, "address", None), "prefix", ""))


def _asked(connection: Connection, params: dict[str, Any]) -> Any:
    answer = connection.ask(Message(OWN_CALL, params))
    if isinstance(answer, Death):
        last_words = "".join(
            f" ({line[:300]})" for line in connection.stderr_tail().strip().splitlines()[-1:]
        )
        raise Blocked(f"the service cannot be reached: {answer.cause}{last_words}")
    assert isinstance(answer, Result)
    return answer.value


def _document(connection: Connection, openapi: str | None) -> dict[str, Any] | None:
    if openapi and (Path(openapi).is_file() or not openapi.startswith("/")):
        text = read_bytes(Path(openapi), limits.ANSWER_BYTES).decode("utf-8-sig", errors="replace")
        if (document := _parsed(text)) is None:
            raise UsageError(f"{openapi}: not an OpenAPI document in JSON, or in YAML with the extra `http`")
        return document
    for place in [openapi] if openapi else _USUAL_PLACES:
        # A page that is not the document may want a login of its own.
        with contextlib.suppress(*[Blocked] * (place not in (openapi, _USUAL_PLACES[0]))):
            if document := _parsed(_asked(connection, {"verb": "GET", "path": place, "body": None}).document):
                return document
    return None


def _parsed(given: Any) -> dict[str, Any] | None:
    with contextlib.suppress(ValueError, RecursionError):
        given = json.loads(given) if isinstance(given, str) else given
    if isinstance(given, str) and find_spec("yaml"):
        import yaml

        with contextlib.suppress(yaml.YAMLError, ValueError, RecursionError):
            given = yaml.safe_load(given)
    return given if isinstance(given, dict) and isinstance(given.get("paths"), dict) else None

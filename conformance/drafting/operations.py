"""What a service offers: its MCP tools, or the routes of its OpenAPI document, in one form."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote, unquote, urlsplit

_VERBS = ("get", "post", "put", "patch", "delete")
_MOST_REFERENCES = 8


def vocabulary(text: str) -> frozenset[str]:
    return frozenset(text.split())


def words_of(text: object) -> list[str]:
    """In lower case and, roughly, in the singular."""
    words = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", str(text))
    return [re.sub(r"(?<=[^su])s$", "", re.sub("ies$", "y", word.lower())) for word in words]


@dataclass(frozen=True)
class Parameter:
    name: str
    schema: dict[str, Any]
    is_required: bool
    place: str = "body"
    """Or `path` or `query`."""
    noun: str = ""
    """What stands before it in a route, which says what a bare `id` is of."""
    fields: tuple["Parameter", ...] = ()


@dataclass(frozen=True)
class Operation:
    name: str
    """A tool's, or a route's verb and path."""
    words: frozenset[str]
    """Those of its name."""
    description: str
    parameters: tuple[Parameter, ...]
    verb: str | None = None
    """None for a tool."""
    has_open_body: bool = False
    """It takes an object, and does not say of what."""


def tools_in(tools: dict[str, Any]) -> list[Operation]:
    return [
        Operation(name, frozenset(words_of(name)), tool.get("description", ""), _fields(schema, schema))
        for name, tool in tools.items()
        for schema in [tool.get("inputSchema")]
    ]


def routes_in(document: dict[str, Any], known_prefix: str = "") -> list[Operation]:
    """Of `servers`, only the path is used: the suite calls the server that it was given, and no other."""
    servers = [_resolved(each, document).get("url") for each in _listed(document.get("servers"))]
    prefix = urlsplit(str(next(iter(servers), None) or document.get("basePath", ""))).path.rstrip("/")
    prefix = prefix.removeprefix(known_prefix) if re.fullmatch(r"(/[\w.~-]+)+", prefix, re.ASCII) else ""
    return [
        _route(verb.upper(), prefix + path, shared, shared[verb], document)
        for path, item in _resolved(document.get("paths"), document).items()
        for shared in [_resolved(item, document)]
        for verb in _VERBS
        if isinstance(shared.get(verb), dict) and str(path).startswith("/")
    ]


def _route(verb: str, path: str, shared: dict[str, Any], own: dict[str, Any], document: Any) -> Operation:
    given = [
        _resolved(each, document) for holder in (shared, own) for each in _listed(holder.get("parameters"))
    ]
    content = _resolved(own.get("requestBody"), document).get("content")
    bodies = [each for kind, each in _resolved(content, document).items() if "json" in str(kind)]
    bodies += [each for each in given if each.get("in") == "body"]
    body = _resolved(_resolved(bodies[0], document).get("schema"), document) if bodies else {}
    described = {each.get("name"): each for each in given if isinstance(each.get("name"), str)}

    def schema(name: str) -> dict[str, Any]:
        return (each := described.get(name, {})) | _resolved(each.get("schema"), document)

    parameters = (
        *(Parameter(name, schema(name), True, "path", noun) for noun, name in _placeholders(path)),
        *(
            Parameter(str(name), schema(str(name)), each.get("required") is True, "query")
            for name, each in described.items()
            if each.get("in") == "query"
        ),
        *_fields(body, document),
    )
    words = words_of(f"{re.sub('{.*?}', '', path)} {own.get('operationId', '')}")
    description = f"{own.get('summary', '')} {own.get('description', '')} {body.get('title', '')}".strip()
    name = f"{verb} {quote(path, safe='/{}:@%')}"
    return Operation(
        name, frozenset(words), description, parameters, verb, bool(bodies) and not body.get("properties")
    )


def _placeholders(path: str) -> Iterator[tuple[str, str]]:
    return ((found[1], found[2]) for found in re.finditer(r"([\w-]*)/?\{(.*?)\}", path))


def _fields(schema: Any, document: Any, depth: int = 0) -> tuple[Parameter, ...]:
    schema = _resolved(schema, document)
    required = _listed(schema.get("required"))
    return tuple(
        Parameter(
            str(name), own, name in required, fields=_fields(own, document, depth + 1) if depth < 2 else ()
        )
        for name, field in _resolved(schema.get("properties"), document).items()
        for own in [_resolved(field, document)]
    )


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def _resolved(node: Any, document: Any, depth: int = 0) -> dict[str, Any]:
    """With what it refers to in the same document, all of `allOf`, and the first choice that is not null."""
    if not isinstance(node, dict) or depth > _MOST_REFERENCES:
        return {}
    choices = [*_listed(node.get("anyOf")), *_listed(node.get("oneOf"))]
    parts = [*_listed(node.get("allOf")), *[each for each in choices if each != {"type": "null"}][:1]]
    if isinstance(reference := node.get("$ref"), str) and reference.startswith("#/"):
        target = document
        for key in unquote(reference).split("/")[1:]:
            target = (
                target.get(key.replace("~1", "/").replace("~0", "~")) if isinstance(target, dict) else None
            )
        parts.append(target)
    merged: dict[str, Any] = {}
    for part in [*(_resolved(each, document, depth + 1) for each in parts[:_MOST_REFERENCES]), node]:
        for key, value in part.items():
            is_joined = key in ("properties", "required") and type(merged.get(key)) is type(value)
            if is_joined and isinstance(value, dict | list):
                value = merged[key] | value if isinstance(value, dict) else merged[key] + value
            merged[key] = value
    return {key: value for key, value in merged.items() if key not in ("$ref", "allOf", "anyOf", "oneOf")}

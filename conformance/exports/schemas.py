"""The schemas and the OpenAPI document, in forms that stand alone outside the package."""

import json
from typing import Any

import msgspec

from conformance import contract
from conformance.certificate.document import Certificate
from conformance.engine.saved import SavedCase
from conformance.registry.model import Metrics, Profile, Role, Scenario, State, Surface
from conformance.report.known_failures import KnownFailures
from conformance.report.model import Report

# The schemas come from the types that read and write these files, so they cannot drift apart.
_FORMATS = {
    "registry-surface": Surface,
    "registry-state": State,
    "registry-scenario": Scenario,
    "registry-profile": Profile,
    "registry-process-role": Role,
    "registry-metrics": Metrics,
    "report": Report,
    "certificate": Certificate,
    "saved-case": SavedCase,
    "known-failures": KnownFailures,
}
_STAMP = {
    "cached_at": {"type": "string", "format": "date-time"},
    "cache_ttl_hours": {"type": "number"},
    "_passport": {
        "type": "object",
        "required": ["schema_version", "contract_hash", "contract_hash_algorithm"],
    },
}


def all_schemas() -> dict[str, Any]:
    """By file name: the contract's, and those of the suite's own files."""
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    own = {f"{name}.schema.json": dialect | msgspec.json.schema(shape) for name, shape in _FORMATS.items()}
    own["certificate.schema.json"] |= {"properties": _STAMP, "required": list(_STAMP)}
    return contract.schemas() | own


def bundled_openapi() -> dict[str, Any]:
    document: dict[str, Any] = _rehomed(json.loads((contract.FOLDER / "openapi.json").read_bytes()), None)
    schemas = document["components"].setdefault("schemas", {})
    for file, original in contract.schemas().items():
        name, schema = file.removesuffix(".json"), _rehomed(original, file)
        del schema["$schema"]
        schemas |= {f"{name}.{key}": definition for key, definition in schema.pop("$defs", {}).items()}
        if "type" in schema:
            schemas[name] = schema
    return document


def _rehomed(node: Any, file: str | None) -> Any:
    """Points references to schema files at `components/schemas`. `file` is the one that `node` is from."""
    if isinstance(node, list):
        return [_rehomed(item, file) for item in node]
    if not isinstance(node, dict):
        return node
    copy = {key: _rehomed(value, file) for key, value in node.items()}
    path, _, pointer = copy.get("$ref", "").partition("#")
    if "$ref" in copy and (home := path or file):
        name = home.removeprefix("schemas/").removesuffix(".json")
        copy["$ref"] = f"#/components/schemas/{name}{pointer.replace('/$defs/', '.')}"
    return copy


def inlined(node: Any, file: str) -> Any:
    """A part of the schema `file`, with each reference replaced by what it refers to."""
    if isinstance(node, list):
        return [inlined(item, file) for item in node]
    if not isinstance(node, dict):
        return node
    rest = {
        key: inlined(value, file) for key, value in node.items() if key not in ("$ref", "$defs", "$schema")
    }
    if "$ref" not in node:
        return rest
    path, _, pointer = node["$ref"].partition("#")
    target = contract.schemas()[path or file]
    for key in pointer.split("/")[1:]:
        target = target[key]
    return inlined(target, path or file) | rest

"""The contract as files: JSON Schemas, the OpenAPI document and golden vectors."""

import json
import re
from functools import cache
from pathlib import Path
from typing import Any

import jsonschema_rs

FOLDER = Path(__file__).parent
VERSION = "1.0"
ECOSYSTEMS = ("pytest", "jest", "vitest")
ROLE_OF_METHOD = {"plan": "planner", "execute": "executor", "accept": "consumer"}
_DEEPER_THAN_ANY_SCHEMA = 50


@cache
def schemas() -> dict[str, Any]:
    """Every schema, by file name."""
    return {path.name: json.loads(path.read_bytes()) for path in sorted(FOLDER.glob("schemas/*.json"))}


@cache
def _validator(name: str) -> jsonschema_rs.Draft202012Validator:
    registry = jsonschema_rs.Registry([(f"file:///{file}", schema) for file, schema in schemas().items()])
    return jsonschema_rs.Draft202012Validator({"$ref": f"file:///{name}.json"}, registry=registry)


def schema_problem(name: str, document: Any) -> str | None:
    """Says where `document` departs from the schema `name`, if it does."""
    try:
        return _first_problem(name, document)
    except ValueError:  # The validator cannot take a lone surrogate, or very deep nesting.
        return _first_problem(name, _tamed(document, _DEEPER_THAN_ANY_SCHEMA))


def _first_problem(name: str, document: Any) -> str | None:
    if _validator(name).is_valid(document):
        return None
    error = next(_validator(name).iter_errors(document))
    steps = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in error.instance_path)
    return f"${''.join(steps)}: {error.message}"


def _tamed(value: Any, depth: int) -> Any:
    """A value that every schema judges alike. Each surrogate becomes a private-use character of its own."""
    if isinstance(value, str):
        return re.sub("[\ud800-\udfff]", lambda found: chr(0x100000 + ord(found[0])), value)
    if isinstance(value, dict):
        return {_tamed(key, 0): _tamed(each, depth - 1) for key, each in value.items()} if depth else {}
    if isinstance(value, list | tuple):
        return [_tamed(each, depth - 1) for each in value] if depth else []
    return value

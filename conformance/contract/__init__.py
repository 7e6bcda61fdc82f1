"""The contract as files: JSON Schemas, the OpenAPI document and golden vectors."""

import json
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import jsonschema_rs

FOLDER = Path(__file__).parent
VERSION = "1.0"
ECOSYSTEMS = ("pytest", "jest", "vitest")
ROLE_OF_METHOD = {"plan": "planner", "execute": "executor", "accept": "consumer"}


@cache
def schemas() -> dict[str, Any]:
    """Every schema, by file name."""
    return {path.name: json.loads(path.read_bytes()) for path in sorted(FOLDER.glob("schemas/*.json"))}


# In the pure-Python `jsonschema`, the large analyses alone would take over 5% of `release`.
@cache
def _validator(name: str) -> jsonschema_rs.Draft202012Validator:
    registry = jsonschema_rs.Registry([(f"file:///{file}", schema) for file, schema in schemas().items()])
    return jsonschema_rs.Draft202012Validator({"$ref": f"file:///{name}.json"}, registry=registry)


def schema_problem(name: str, document: Any) -> str | None:
    """Says where `document` departs from the schema `name`, if it does."""
    with suppress(ValueError):
        if _validator(name).is_valid(document):
            return None
    # The validator takes no lone surrogate, and every schema judges `&#56448;` as it would judge that.
    document = json.loads(json.dumps(document, ensure_ascii=False).encode(errors="xmlcharrefreplace"))
    if _validator(name).is_valid(document):
        return None
    error = next(_validator(name).iter_errors(document))
    steps = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in error.instance_path)
    return f"${''.join(steps)}: {error.message}"

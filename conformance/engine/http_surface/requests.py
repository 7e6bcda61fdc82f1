"""Turns a body that Schemathesis drew into steps that are safe to send and whose answer is settled.

Whether Schemathesis meant a body as valid plays no part: the rules work out what is due from what is sent.
"""

import json
import math
import random
import re
from typing import Any

from msgspec.structs import replace

from conformance.contract import schema_problem, schemas
from conformance.model import steps as s
from conformance.model.expected.acceptance import shape_problem

Json = dict[str, Any]
_HASHES = ("plan_hash", "change_fingerprint")
# In bytes this is at most 200, and a file system's limit on a name is 255.
_LONGEST_TEXT = 50


def steps_for(drawn: Json, good: s.Request, chance: random.Random) -> list[Any]:
    """The body as a whole, and then one of its members in an otherwise good request."""
    method = drawn["method"]
    body = _tamed(drawn.get("json"))
    if not isinstance(body, dict):
        raw = bytes.fromhex(drawn["bytes"]) if "bytes" in drawn else json.dumps(body).encode()
        line = raw.replace(b"\n", b" ").decode("utf-8", "surrogateescape")
        # The contract leaves omitted params open, and bytes that open an object may happen to be one.
        return [s.Send(line=line, posted_to=method)] if line.strip() and "{" not in line[:8] else []
    members = _members(method, body, chance)
    absent = [key for key in schemas()[f"{method}-params.json"]["properties"] if key not in body]
    whole = [edit for edits in members.values() for edit in edits]
    whole += [s.Edit((key,)) for key in absent if key != "run"]
    # With any other fault in the request, a malformed analysis would be a second reason to refuse it.
    if isinstance(body.get("analysis"), dict):
        whole = [edit for edit in whole if edit.at != ("analysis",)]
    alone = [edits for edits in members.values() if edits and edits != whole]
    chosen = [whole, *chance.sample(alone, min(1, len(alone)))]
    return [replace(good, edits=tuple(edits)) for edits in chosen]


def _members(method: str, body: Json, chance: random.Random) -> dict[str, list[s.Edit]]:
    members = {key: [s.Edit((key,), value)] for key, value in body.items()}
    # Not even a `run` of the wrong type is sent, since a lax server would take it for true.
    members.pop("run", None)
    # A well-formed id might name one of the user's own folders.
    if not schema_problem("plan-params", {"workspace_id": body.get("workspace_id")}):
        members["workspace_id"] = [s.Edit(("workspace_id",), "{id}-absent")] * (chance.random() < 0.1)
    # No drawn plan has the right hash, and the first of each kind is the empty one.
    if method == "execute" and isinstance(body.get("plan"), dict):
        members["plan"] *= bool(body["plan"]) and chance.random() < 0.3
    if method == "accept" and isinstance(outcome := body.get("outcome"), dict):
        if not shape_problem(outcome):
            members["outcome"] = [s.Edit(("outcome", k), v) for k, v in outcome.items() if k not in _HASHES]
        elif not _is_plainly_misshapen(outcome):
            members["outcome"] = []
    return members


def _is_plainly_misshapen(outcome: Json) -> bool:
    """The schema is stricter than the contract's words, on what is a path for one. Those cases go unasked."""
    schema = schemas()["outcome.json"]
    if not set(schema["required"]) <= outcome.keys() <= schema["properties"].keys():
        return True
    arrays = (key for key, rule in schema["properties"].items() if rule.get("type") == "array")
    return outcome["status"] not in schema["properties"]["status"]["enum"] or not all(
        isinstance(outcome[key], list) for key in arrays
    )


def _tamed(value: Any) -> Any:
    """Without what JSON's readers disagree on: lone surrogates, huge numbers, and whether 2.0 is 2."""
    if isinstance(value, dict):
        return {_tamed(key): _tamed(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_tamed(item) for item in value]
    if isinstance(value, str):
        return re.sub("[\ud800-\udfff]", "\ufffd", value[:_LONGEST_TEXT])
    if type(value) is int and abs(value) >= 2**31:
        return value % 256
    if type(value) is float and (not math.isfinite(value) or value.is_integer()):
        return 0.5
    return value

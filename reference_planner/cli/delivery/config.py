"""Adding the policy to a configuration file, leaving every other byte of it as it is."""

import json
import re
from typing import Any

from reference_planner import policy
from reference_planner.cli.delivery.files import with_line_endings_of

_BETWEEN_VALUES = re.compile(r"[\s:,]*")


def with_policy(text: str | None) -> str:
    """`text` is a valid policy file, or None if there is none. A policy that is already there stays."""
    text = text or "{}\n"
    top = text.index("{")
    verification = _members(text, top).get("verification")
    if verification is None:
        return _with_member(text, top, "verification", {"test_scope": policy.defaults()}, depth=1)
    if "test_scope" in _members(text, verification):
        return text
    return _with_member(text, verification, "test_scope", policy.defaults(), depth=2)


def _members(text: str, brace: int) -> dict[str, int]:
    """Where each value starts, in the object that opens at `brace`."""
    decoder, starts = json.JSONDecoder(), {}
    position = _next_value(text, brace + 1)
    while text[position] != "}":
        key, position = decoder.raw_decode(text, position)
        starts[key] = _next_value(text, position)
        position = _next_value(text, decoder.raw_decode(text, starts[key])[1])
    return starts


def _next_value(text: str, position: int) -> int:
    gap = _BETWEEN_VALUES.match(text, position)
    return gap.end() if gap else position


def _with_member(text: str, brace: int, key: str, value: Any, depth: int) -> str:
    indented = re.search(r"\n([ \t]+)", text)
    indent = indented[1] if indented else "  "
    member = f'\n"{key}": {json.dumps(value, indent=indent)}'.replace("\n", "\n" + indent * depth)
    rest = text[brace + 1 :]
    if rest.lstrip().startswith("}"):
        member, rest = f"{member}\n{indent * (depth - 1)}", rest.lstrip()
    else:
        member += ","
    return text[: brace + 1] + with_line_endings_of(text, member) + rest

"""A call's request and its answer, each in one line, with what is the same in every call left out."""

import json
import re
import shlex
from typing import Any

from conformance.rules.history import Call
from conformance.rules.rule import show
from conformance.transport import Death, Refusal
from conformance.transport.concealment import Secrets

_CHARACTERS = 300
_TELLING = (
    *("strategy", "reasons", "fallback_reasons", "changed_files", "selected_tests", "unmapped", "status"),
    "total_edges",
)


def request(call: Call, secrets: Secrets) -> str:
    if call.argv:
        return _cut(shlex.join(map(secrets.in_command, call.argv)))
    if call.message.raw is not None:
        return repr(call.message.raw[:200])
    if isinstance(params := call.params, dict):
        is_usual = re.fullmatch(r"w[0-9]+-[0-9]+", str(params.get("workspace_id")))
        params = {key: _short(each) for key, each in params.items() if key != "workspace_id" or not is_usual}
    return _cut(f"{call.method} {_spelled(params, secrets)}")


def answer(call: Call, fact: str, secrets: Secrets) -> str:
    """What the fact names is kept whole."""
    given = call.answer
    if isinstance(given, Death):
        return _cut(f"no answer: {given.cause}")
    if isinstance(given, Refusal):
        return _cut(f"a refusal: {_spelled({'reason': given.reason, 'message': given.message}, secrets)}")
    ran = f"; it ran {show(call.tests_run) or 'no test'}" * bool(call.tests_run or call.exit_code is not None)
    # A format of the implementation's own is shown as it came, and not as the suite read it.
    shown = call.result.get("output") if call.argv and call.result else _short(given.value, fact)
    code = f"exit code {call.exit_code}" if call.exit_code is not None else ""
    return _cut(code or _spelled(given.value if shown is None else shown, secrets)) + ran


def _short(value: Any, fact: str = "") -> Any:
    """A plan, an analysis or an outcome by its telling keys, with each file as its path."""
    if not (isinstance(value, dict) and value.keys() & {"strategy", "status"}):
        return value
    kept = {key: value[key] for key in value if key in fact or (key in _TELLING and value[key] != [])}
    for key, items in kept.items():
        if isinstance(items, list):
            kept[key] = [_path_of(item, fact) for item in items]
    return kept | {"…": "…"}


def _path_of(item: Any, fact: str) -> Any:
    path = item.get("path") if isinstance(item, dict) else None
    return path if isinstance(path, str) and path not in fact else item


def _spelled(value: Any, secrets: Secrets) -> str:
    text = json.dumps(secrets.conceal_within(value), ensure_ascii=False, default=sorted)
    return text.replace('"…": "…"}', "…}")


def _cut(text: str) -> str:
    return text if len(text) <= _CHARACTERS else text[:_CHARACTERS] + "…"

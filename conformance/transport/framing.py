"""Names the ordinary ways in which a program on standard streams fails to answer with one line."""

import json
import re
from typing import Any

from conformance.transport.concealment import NO_SECRETS
from conformance.transport.decoding import Misframed, NotJson, Unreadable, decode

_BEGINS_AS_ANSWER = re.compile(rb"""\s*\{\s*("|\Z|'?(jsonrpc|id|result|error)\b)""")
_LOG_KEYS = {"level", "levelname", "severity", "msg", "event", "time", "timestamp", "ts", "method"}
_FLUSH = "end each answer with a line feed, and flush standard output"


def read_line(line: bytes, *, has_notifications: bool = False) -> Any:
    """The JSON value on a line of standard output. Raises Misframed."""
    try:
        value = decode(line)
    except NotJson as error:
        cause = error.__cause__
        if line.lower().startswith(b"content-length:"):
            advice = "write each answer as one line of JSON, without headers"
        elif not _BEGINS_AS_ANSWER.match(line):
            raise _logged(line) from error
        elif isinstance(cause, json.JSONDecodeError) and cause.pos >= len(cause.doc.rstrip()):
            advice = "write each answer on one line, without pretty-printing"
        else:
            raise
        raise Misframed(
            f"the answer's first line is only {_sample(line)}: {advice}", "answer-not-one-line"
        ) from error
    if has_notifications and isinstance(value, dict) and "jsonrpc" in value:
        return value
    if not isinstance(value, dict | list) or (
        isinstance(value, dict) and value.keys() & _LOG_KEYS and not value.keys() & {"result", "id"}
    ):
        raise _logged(line)
    return value


def unended(output: bytes) -> Misframed | None:
    """What is wrong, if the output is a whole answer but for its line end."""
    try:
        is_answer = isinstance(value := decode(output), dict) and "jsonrpc" in value
    except Unreadable:
        return None
    if not is_answer or output.endswith(b"\n"):
        return None
    return Misframed(f"the answer has no line end: {_FLUSH}", "answer-not-ended")


def held_back(in_time: bytes, at_exit: bytes) -> Misframed | None:
    """From what had come by the deadline, and what had once the process's input was closed."""
    if whole := unended(in_time):
        return whole
    if _BEGINS_AS_ANSWER.match(in_time):
        return Misframed(f"only the beginning of one came: {_FLUSH}", "answer-not-ended")
    if in_time.strip():
        return _logged(in_time)
    if b'"jsonrpc"' in at_exit:
        cause = f"one came when its input was closed: {_FLUSH} (or, if it is just slow, raise --timeout)"
        return Misframed(cause, "answer-not-ended")
    return None


def _logged(line: bytes) -> Misframed:
    return Misframed(
        f"it wrote {_sample(line)} on standard output, which is for answers alone: log to standard error",
        "logs-on-stdout",
    )


def _sample(line: bytes) -> str:
    return repr(NO_SECRETS.beginning(line.strip()))

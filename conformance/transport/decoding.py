"""JSON as it goes over the wire, within the limits that keep a broken answer from exhausting the suite."""

import codecs
import json
from typing import Any

from conformance import limits
from conformance.transport import Death
from conformance.transport.concealment import NO_SECRETS, Secrets


class Unreadable(Exception):
    """No answer came that can be read. `misbehaviour` is as in `Death`."""

    def __init__(self, cause: str, misbehaviour: str | None = None) -> None:
        super().__init__(cause)
        self.misbehaviour = misbehaviour

    def death(self) -> Death:
        return Death(str(self), isinstance(self, Overdue), self.misbehaviour)


class Misframed(Unreadable):
    """Something came, but not one answer in the contract's form."""

    def __init__(self, cause: str, misbehaviour: str = "unreadable-answer") -> None:
        super().__init__(cause, misbehaviour)


class NotJson(Misframed):
    pass


class Overdue(Unreadable):
    def __init__(self, seconds: float, sign: Misframed | None = None) -> None:
        """`sign` is what shows that an answer was held back."""
        cause = f"no answer within {seconds:g} s" + (f", and {sign}" if sign else "")
        super().__init__(cause, sign.misbehaviour if sign else None)


def encode(value: Any) -> bytes:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode("utf-8", "backslashreplace")


def decode(data: bytes, secrets: Secrets = NO_SECRETS) -> Any:
    if data.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        cause = "the answer begins with a byte-order mark: write UTF-8 without one"
        raise Misframed(cause, "byte-order-mark")
    containers = data.count(b"[") + data.count(b"{")
    if containers + data.count(b",") > limits.ANSWER_VALUES:
        raise Misframed(f"the answer holds more than {limits.ANSWER_VALUES:,} values")
    too_deep = Misframed(f"the answer is nested more than {limits.ANSWER_DEPTH} deep")
    try:
        value = json.loads(data.decode("utf-8"), parse_constant=_refuse_constant)
    except RecursionError:
        raise too_deep from None
    except ValueError as error:
        raise NotJson(f"the answer is not JSON in UTF-8: {secrets.beginning(data)!r}") from error
    if containers > limits.ANSWER_DEPTH and _depth(value) > limits.ANSWER_DEPTH:
        raise too_deep
    return value


def document_in(data: bytes) -> Any:
    """An answer in a format of the implementation's own: its JSON, or else its text."""
    try:
        return decode(data.removeprefix(codecs.BOM_UTF8))
    except NotJson:
        return data.decode(errors="replace")


def _refuse_constant(name: str) -> None:
    raise ValueError(name)


def _depth(value: Any) -> int:
    depth, level = 0, [value]
    while level := [item for item in level if isinstance(item, dict | list)]:
        depth += 1
        level = [child for item in level for child in (item.values() if isinstance(item, dict) else item)]
    return depth

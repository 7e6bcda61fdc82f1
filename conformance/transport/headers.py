"""The headers that the user adds to every request. Any of their values may be a secret."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from conformance.errors import UsageError
from conformance.transport.concealment import Secrets

_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
# A dollar sign inside a word belongs to a token that the shell has already put there.
REFERENCE = re.compile(r"\$\{([A-Za-z_]\w*)\}|(?<![^ =:])\$([A-Za-z_]\w*)", re.ASCII)
_SCHEME = re.compile(r"(?:(?:Bearer|Basic|Token|ApiKey) +)?", re.IGNORECASE)
_OURS = ("content-type", "content-length", "transfer-encoding", "connection", "accept-encoding")


@dataclass(frozen=True)
class Header:
    name: str
    value: str = field(repr=False)
    shown: str
    """For a replay command: the option's text, with a reference in the place of anything secret."""
    secrets: tuple[str, ...] = field(repr=False)


def parse_header(text: str) -> Header:
    """No message quotes `text`."""
    name, colon, typed = (part.strip() for part in text.partition(":"))
    if not (colon and _NAME.fullmatch(name)):
        raise UsageError("--header must be NAME:VALUE, such as 'Authorization: Bearer $TOKEN'")
    if name.lower() in _OURS:
        raise UsageError(f"--header cannot set {name}, which the suite sets itself")
    value = REFERENCE.sub(_resolve, typed)
    if not value or _SCHEME.fullmatch(value + " "):
        raise UsageError(f"--header {name} has no value. Is the shell's variable set?")
    if not re.fullmatch("[ -~]+", value):
        raise UsageError(f"--header {name}: the value must be printable ASCII on one line")
    credential = _SCHEME.sub("", value, count=1)
    # A server may log one part of `Other-Scheme token` or of `a=token; b=token`.
    words = re.findall(r"[^ ;,]+", credential)[1:] + re.findall(r'="?([^ ;,"=]+)', credential)
    secrets = (credential, *words, *map(_resolve, REFERENCE.finditer(typed)))
    if not re.fullmatch(r"([\w-]+[ =])?\0(; *[\w-]+=\0)*", REFERENCE.sub("\0", typed)):
        typed = f"{value.removesuffix(credential)}${_variable_for(name, credential)}"
    return Header(name, value, f"{name}: {typed}", secrets)


def secrets_of(headers: Iterable[Header]) -> Secrets:
    return Secrets(tuple(secret for header in headers for secret in header.secrets))


def _resolve(reference: re.Match[str]) -> str:
    variable = reference[1] or reference[2]
    # A token that was read from a file often keeps its line end or byte-order mark.
    value = os.environ.get(variable, "").removeprefix("\ufeff").strip()
    if not value:
        raise UsageError(f"--header refers to the environment variable {variable}, which is not set")
    return value


def _variable_for(name: str, credential: str) -> str:
    """The variable that the shell took it from, so that the command can be pasted; or one to set."""
    holders = (key for key, value in os.environ.items() if value.strip() == credential)
    usable = (key for key in holders if re.fullmatch(r"[A-Za-z]\w*", key, re.ASCII))
    return min(usable, default="HEADER_" + re.sub(r"\W", "_", name.upper()))

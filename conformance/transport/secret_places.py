"""Finds the secrets in the commands, hooks and URLs that a user gives, and puts them back for a replay.

Wherever a command is shown or saved, a mark such as `[hidden:API_KEY]` stands for each secret. The mark names
the environment variable from which a later run, or `repro.sh`, takes the value.
"""

import contextlib
import json
import os
import re
import shlex
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import chain, count
from typing import Any
from urllib.parse import unquote

from conformance.errors import UsageError
from conformance.model.capabilities import BINDINGS
from conformance.transport.concealment import HIDDEN, MARK, Marked, Secrets

_SECRET_NAME = (
    r"(?:token|secret|passw(?:or)?d|passphrase|credentials?|auth|authorization|cookie|key|[_-]pass|[_-]pat)"
)
_IS_SECRET_NAME = re.compile(rf"{_SECRET_NAME}(?:$|_)", re.IGNORECASE)
# One word of a shell. A quote at its end closes a string that began earlier, and is left out.
_WORD = r"""(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[^\s'"\\])(?:\\.|[^\s'"\\]|'[^'\s]*'|"[^"\s]*")*"""
_SCHEME = r"(?:Bearer|Basic|Token|ApiKey) +"
_ASSIGNMENTS = (
    # In quotes, the value may hold spaces. After -c, though, the quotes hold a whole command.
    r"""(?<!\S)(?<!-c )(?<!-\wc )(['"])(?P<name>[a-z_]\w*)=(?P<value>(?:(?!\1).)+)\1""",
    r"""[?&](?P<name>[\w.-]+)=(?!=)(?P<value>[^\s&#'"]+)""",
    rf"(?:(?<![\w.?&-])|(?<=&&)|(?<=\s-e))(?P<name>[a-z_][\w.]*)=(?!=)(?P<value>{_WORD})",
)
_CREDENTIALS = (
    rf"(?<![\w-])--?(?!-|no-)(?P<name>(?:[\w.-]*{_SECRET_NAME}|pass))(?:=|\s+(?!-))(?P<value>{_WORD})",
    rf"""(?<![\w-])(?P<name>[\w-]*{_SECRET_NAME})\\?"?: *\\?"?(?:{_SCHEME})?(?P<value>[^\s'"\\]+)""",
    r"""\b(?P<name>Bearer|Basic) +(?P<value>[^\s'"\\]+)""",
    r"""(?<!\S)(?:-u *|--user[= ]+)['"]?(?P<name>)[^\s:'"]*:(?P<value>[^\s'"]+)""",
    r"""://(?P<name>)(?P<value>[^/\s]+)@""",
)
_REFERENCE = re.compile(r'"?(?:\$[A-Za-z_]\w*|\$\{\w+\}|\$\(.*|\{\w+\})"?')
_SETTINGS = ("true", "false", "none", "full")
_LONG = 8
"""A shorter value of an ordinary variable is a setting. Hiding it in answers would spoil ordinary words."""


def revealed(text: str) -> str:
    """The command with the value of each mark's variable, so that no mark is ever run as if it were one."""

    def value(mark: re.Match[str]) -> str:
        if not (held := os.environ.get(mark[1])):
            raise UsageError(f"{mark[0]} stands for a concealed value. Put it in the variable {mark[1]}")
        return held

    if HIDDEN in text:
        raise UsageError(f"{HIDDEN} stands for a concealed value. Type the value in its place")
    return MARK.sub(value, text)


def secrets_in(commands: Iterable[str], known: Collection[str] = ()) -> Secrets:
    """`known` are further secrets, such as the values of headers."""
    values, marks, variables = list(known), [], dict[str, str]()
    for command in commands:
        for name, lead, typed in _places(command, known):
            variable = variables[typed] = variables.get(typed) or _variable_for(name, typed, variables)
            is_credential = not lead or bool(_IS_SECRET_NAME.search(name))
            for value in _spellings(typed):
                marks.append(Marked(variable, lead, value, is_credential))
                is_plain = len(value) < _LONG or value.startswith(("/", "./", "../")) or os.path.exists(value)
                if (is_credential or not is_plain) and value.lower() not in _SETTINGS:
                    values += [value, unquote(value), *([] if lead else value.split(":")[1:])]
        # A hook's shell fills these in, and the hook may print them.
        values += (value for name, value in _held_secrets() if re.search(rf"\$\{{?{name}\b", command))
    return Secrets(tuple(dict.fromkeys(values)), tuple(dict.fromkeys(marks)))


def commands_in(tables: Mapping[str, Any]) -> Iterator[str]:
    """What the tables of conformance.toml add to a command: a script's flags, and a service's credentials."""
    script = tables.get("script", {})
    yield from (text for key in BINDINGS if isinstance(text := script.get(key), str))
    # The rest is JMESPath, in which only a literal can be a secret.
    literal = rf"""({_SECRET_NAME})\\?"?(?:: *'|=)([^\s'"&{{=][^\s'"&]*)"""
    for name, value in re.findall(literal, json.dumps(tables.get("calls", {}), default=str), re.IGNORECASE):
        yield shlex.join([f"--{name.lstrip('_-')}", value])


def _places(command: str, known: Collection[str]) -> Iterator[tuple[str, str, str]]:
    """For each secret: its name, the `NAME=` that leads to it if it is assigned, and its text as typed."""
    for pattern in (*_ASSIGNMENTS, *_CREDENTIALS):
        for found in re.finditer(pattern, command, re.IGNORECASE | re.DOTALL):
            name, typed = found["name"], found["value"].rstrip(";")
            if _REFERENCE.fullmatch(typed):
                continue
            if quoted := re.fullmatch(r"""'([^']*)'|"([^"]*)\"""", typed):
                typed = quoted[1] or quoted[2]
            if "{port}" in typed and not _IS_SECRET_NAME.search(name):
                continue  # An address, which the suite completes.
            if typed and pattern in _ASSIGNMENTS:
                yield name, f"{name}=", typed
            elif typed and typed.lower() not in _SETTINGS and not os.path.isfile(typed):
                yield name or "PASSWORD", "", typed
    yield from ((name, "", value) for name, value in _held_secrets() if value in command)
    yield from (("SECRET", "", value) for value in known if len(value) >= _LONG and value in command)


def _held_secrets() -> Iterator[tuple[str, str]]:
    for name, value in sorted(os.environ.items()):
        is_variable = name.isascii() and name.isidentifier()
        if is_variable and len(value) >= _LONG and _IS_SECRET_NAME.search(name) and not os.path.exists(value):
            yield name, value


def _spellings(typed: str) -> list[str]:
    """As it was typed, and as the program gets it."""
    with contextlib.suppress(ValueError):
        return [typed, *filter(None, shlex.split(typed)[:1])]
    return [typed]


def _variable_for(name: str, value: str, taken: dict[str, str]) -> str:
    """One that holds the value, so that a command can be pasted; or else one that is free to be set."""
    own = re.sub(r"\W|^(?=\d)", "_", name, flags=re.ASCII).upper()
    holders = [holder for holder, held in _held_secrets() if held == value]
    names = chain([own] * (own in holders), holders, [own], (f"{own}_{number}" for number in count(2)))
    return next(each for each in names if os.environ.get(each, value) == value and each not in taken.values())

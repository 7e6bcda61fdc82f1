"""The table `[calls]` of conformance.toml: how a service is called, over MCP or HTTP."""

import json
import re
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any
from urllib.parse import quote, urlencode

import jmespath
import msgspec

from conformance.errors import UsageError
from conformance.transport.script.binding import checking, converted, require_expression, search, toml

STAGES = ("setup", "refresh", "execute", "teardown")
GIVEN = ("workspace", "plan", "changed")
"""What an expression can use, beside the last result of each call."""
PLACEHOLDER = re.compile(r"\{([^{}]*)\}")
_ROUTE = re.compile(r"(GET|POST|PUT|PATCH|DELETE) +(/.*)")
WITHOUT_BODY = ("GET", "DELETE")


class Unfilled(Exception):
    """An expression found nothing to send."""


class OwnCall(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    tool: str | None = None
    """Over MCP, the name of the tool."""
    route: str | None = None
    """Over HTTP, a verb and a path, such as `POST /repos/{setup.id}/runs`. Each `{…}` is an expression, and
    its value is percent-encoded."""
    arguments: str | None = None
    """An expression that gives the tool's arguments or the JSON body. For `GET` and `DELETE` it gives the
    query."""
    poll: str | None = None
    """The name of another call, which is made next and whose result takes the place of this one's."""
    until: str | None = None
    """An expression over a call's result. The polled call, or this one if there is no `poll`, is repeated
    until the expression holds, within `--timeout`."""

    def expressions(self) -> list[str]:
        return [*PLACEHOLDER.findall(self.route or ""), *filter(None, [self.arguments])]

    def verb_and_path(self) -> tuple[str, str]:
        verb, _, path = (self.route or "").partition(" ")
        return verb, path.strip()

    def request(self, context: dict[str, Any]) -> dict[str, Any]:
        """The params of the message that makes this call."""
        arguments = search(self.arguments, context)
        is_object = isinstance(arguments, dict)
        if self.arguments and (arguments is None or (self.tool and not is_object)):
            raise Unfilled(
                f"arguments = {self.arguments!r} gives {json.dumps(arguments)[:200]}, not an object"
            )
        if self.tool:
            return {"tool": self.tool, "arguments": arguments or {}}
        verb, template = self.verb_and_path()
        path = PLACEHOLDER.sub(lambda found: _in_url(found[1], context), template)
        if verb not in WITHOUT_BODY:
            return {"verb": verb, "path": path, "body": {} if arguments is None else arguments}
        pairs = [
            (key, _text(item))
            for key, value in (arguments if is_object else {}).items()
            for item in (value if isinstance(value, list) else [value])
        ]
        query = ("&" if "?" in path else "?") + urlencode(pairs, errors="replace") if pairs else ""
        return {"verb": verb, "path": path + query, "body": None}


Calls = Mapping[str, OwnCall]


def _text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def _in_url(expression: str, context: dict[str, Any]) -> str:
    if (value := search(expression, context)) is None:
        source = context.get(expression.partition(".")[0].strip())
        raise Unfilled(f"{{{expression}}} finds nothing in {json.dumps(source, ensure_ascii=False)[:600]}")
    text = quote(_text(value), safe="", errors="replace")
    return text.replace(".", "%2E") if text in (".", "..") else text


def parse(table: Mapping[str, Any], *, over_http: bool) -> Calls:
    if loose := next((key for key, value in table.items() if not isinstance(value, dict)), None):
        raise UsageError(f"[calls]: {loose} must be a table, as in [calls.execute]")
    calls = {name: converted(fields, OwnCall, f"calls.{name}") for name, fields in table.items()}
    if "execute" not in calls:
        raise UsageError("[calls]: it lacks [calls.execute]")
    for name, call in calls.items():
        _require_sound(f"calls.{name}", call, calls, over_http)
        if name not in (*STAGES, *(each.poll for each in calls.values())) or name in GIVEN:
            raise UsageError(f"[calls.{name}]: it is none of {', '.join(STAGES)}, and no call polls it")
    for name in calls:
        if len([*islice(chain(calls, name), len(calls) + 1)]) > len(calls):
            raise UsageError(f"[calls.{name}]: poll goes round in a circle; `until` alone repeats a call")
    return calls


def chain(calls: Calls, name: str | None) -> Iterator[tuple[str, str | None]]:
    """A call and those that follow it, each with the condition until which it is repeated."""
    until = None
    while name:
        call = calls[name]
        yield name, until or (None if call.poll else call.until)
        name, until = call.poll, call.until


def _require_sound(name: str, call: OwnCall, calls: Calls, over_http: bool) -> None:
    own, other = ("route", "tool") if over_http else ("tool", "route")
    if not getattr(call, own) or getattr(call, other) is not None:
        raise UsageError(
            f"[{name}]: over {'HTTP' if over_http else 'MCP'}, it needs {own} and takes no {other}"
        )
    literal = PLACEHOLDER.sub("", call.verb_and_path()[1])
    if call.route and not (_ROUTE.fullmatch(call.route) and re.fullmatch("[!$-z|~]+", literal)):
        raise UsageError(f'[{name}]: route must be like "POST /repos/{{setup.id}}/runs", in ASCII')
    if call.poll is not None and call.poll not in calls:
        raise UsageError(f"[{name}]: poll: there is no [calls.{call.poll}]")
    for text in call.expressions():
        with checking(name, "arguments" if text == call.arguments else "route"):
            require_expression(text)
            if strange := set(roots(jmespath.compile(text).parsed)) - {*GIVEN, *calls}:
                raise ValueError(
                    f"there is no {min(strange)!r}; there are {', '.join((*GIVEN, *calls))}. "
                    "A constant is written 'text' or `true`"
                )
    if call.until is not None:
        with checking(name, "until"):
            require_expression(call.until)


def roots(node: Any) -> Iterator[str]:
    """The names that a parsed expression looks up at the top of its document."""
    if not isinstance(node, dict) or node["type"] == "expref":
        return
    if node["type"] == "field":
        yield node["value"]
    goes_deeper = node["type"].endswith(("subexpression", "index_expression", "projection", "pipe"))
    for child in node["children"][: 1 if goes_deeper else None]:
        yield from roots(child)


def lines(calls: Calls) -> tuple[str, ...]:
    return tuple(
        f"calls.{toml(name) if not name.isidentifier() else name}.{key} = {toml(value)}"
        for name, call in calls.items()
        for key, value in msgspec.to_builtins(call).items()
    )

"""A runtime in POSIX shell: it is handed the plan that its planner has just printed, by its own calls.

A shell has no JMESPath. So each expression of `[calls]` is searched now, in a context where marks stand for
what only the script will know, and each mark in the request then becomes a command substitution.
"""

import json
import re
import tomllib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import jmespath

from conformance.model.capabilities import Abilities
from conformance.repro import facts, shell
from conformance.repro.shell import escaped, word
from conformance.transport import TEARDOWN, Message
from conformance.transport.decoding import encode
from conformance.transport.runtime import calls
from conformance.transport.runtime.calls import OwnCall, Unfilled
from conformance.transport.runtime.resident import names_in

PLAN_FILE = '"$work/plan.json"'
_MARK = re.compile(r'("?)~~([\w.-]+?)~~\1')
_FUNCTIONS = r"""
own() { # NAME, then what the transport's `ask` takes
  last=$1; shift
  ask_service "$@" > "$work/$last.answer"; understand_own < "$work/$last.answer" > "$work/$last.facts"
}
sound() { holds "$last" answered; }
heard() { tee "$call.answer" < "$work/$last.answer"; cp "$work/$last.facts" "$call.facts"; }
known() { # MARK: prints its value as JSON, with the backslashes doubled for `printf %b`
  case $1 in
    plan) tr -d '\r\n' < "$work/plan.json" ;;
    plan-text) printf '"%s"' "$(tr -d '\r\n\t' < "$work/plan.json" | sed 's/[\\"]/\\&/g')" ;;
    top) printf '"%s"' "$inside" ;;
    *) part "${1%%.*}" "$(printf %s "$1" | sed 's/^[^.]*//')" | grep -av "^[^$tab]*:$tab" | cut -f 2- ;;
  esac | head -n 1 | sed 's/\\/\\\\/g'
}
bare() { known "$1" | sed 's/^"//; s/"$//'; }
in_url() { bare "$1" | sed 's/%/%25/g; s/ /%20/g; s,/,%2F,g; s/?/%3F/g; s/#/%23/g; s/&/%26/g; s/+/%2B/g'; }
"""
_OVER_HTTP = r"""
request() { say "<- $(if [ $# = 1 ]; then fetch "$1" -X "$verb"; else post "$1" "$2" -X "$verb"; fi)"; }
understand_own() {
  LC_ALL=C sed -E '1s/^<- //; $s/ \(status [^()]*\)$//' | leaves
  case $(tail -n 1 "$work/$last.answer") in
    *'(status 2'??', '* | *'(status 303, '*) echo "answered$tab" ;; *'(status 4'??', '*) echo "refused$tab" ;;
  esac
}
"""
_OVER_MCP = r"""
understand_own() {
  LC_ALL=C sed -nE 's/ \(status [^()]*\)$//; s/^(<- )?(data: *)?\{/{/p' | tail -n 1 | leaves > "$work/0.facts"
  holds 0 '\.(result|error)' || return
  if holds 0 '\.error' || has 0 '\.result\.isError' true; then echo "refused$tab"
  else echo "answered$tab"; fi
  part 0 '\.result\.content\.text' | grep -av "^[^$tab]*:$tab" | cut -f 2- |
    LC_ALL=C sed -E 's/^"|"$//g; s/\\([\\"])|\\[nrt]/\1/g' | leaves | grep -a . ||
    LC_ALL=C sed -n 's/^\.result\.structuredContent\././p' "$work/0.facts"
}
"""


class _Unknown(str):
    """A mark for the result of an earlier call, or for any part of it."""

    def get(self, key: str) -> "_Unknown":
        return _Unknown(f"{self[:-2]}.{key}~~")


class Service:
    """The lines that make a service's calls. Its transport's functions are renamed, beside a planner's."""

    def __init__(self, options: Sequence[tuple[str, str]], abilities: Abilities, *, is_tried: bool) -> None:
        """`is_tried` says that $IMPLEMENTATION stands for the service, and not for its planner."""
        given, table = dict(options), tomllib.loads("\n".join(abilities.binding)).get("calls")
        self._is_http = bool(given.keys() & {"--serve", "--url"})
        self._is_mcp = bool(given.keys() & {"--mcp", "--mcp-url"})
        wire = "{workspace_id: workspace.id, plan: plan, run: `true`}"
        standard = OwnCall(route="POST /v1/execute") if self._is_http else OwnCall("execute")
        self._calls = (
            calls.parse(table, over_http=self._is_http)
            if table
            else {"execute": OwnCall(standard.tool, standard.route, wire)}
        )
        names = {name for call in self._calls.values() for name in names_in(call)}
        self._is_resident = abilities.starts_process and "workspace" not in names
        text = shell.service(options, keeps_prefix=bool(table), is_resident=self._is_resident).functions
        text = re.sub(r"\b(ask|understand|stop)\b", r"\1_service", text).replace("IMPLEMENTATION", "SERVICE")
        own = (
            _OVER_HTTP
            if self._is_http
            else _OVER_MCP
            if self._is_mcp
            else "understand_own() { understand_service; }"
        )
        head = "\nSERVICE=" + "$IMPLEMENTATION" * is_tried
        self.functions = f'{head}\n{text}{_FUNCTIONS}{own}\nstop() {{ stop_service "$1"; }}'
        self._contexts: dict[tuple[int, Path], dict[str, Any]] = {}

    def lines(self, process: int, top: Path, message: Message) -> Iterator[str]:
        context, key = self._contexts.get((process, top)), (process, top)
        if message.method == TEARDOWN:
            is_forgotten = self._is_resident or TEARDOWN in self._calls
            stages = [TEARDOWN] * bool(is_forgotten and self._contexts.pop(key, None))
        else:
            stages = ["setup" if context is None and "setup" in self._calls else "refresh", "execute"]
            self._contexts[key] = context = {name: _Unknown(f"~~{name}~~") for name in self._calls} | {
                "workspace": {"id": top.name, "path": "~~top~~"},
                "plan": json.loads(message.params["plan"]),
                "changed": message.params.get("changed", []),
            }
        chain = (link for stage in stages if stage in self._calls for link in calls.chain(self._calls, stage))
        for position, (name, until) in enumerate(chain):
            assert context
            line = self._request(name, process, context)
            if until:
                done = f"! sound || {_condition(name, jmespath.compile(until).parsed)}"
                line = f'for _ in $(seq "${{timeout}}0"); do {line}; {done} && break; sleep 0.1; done'
            yield f"{'sound && ' * bool(position)}{{ say {word(f'   {name}')}; {line}; heard; }}"
        if self._is_resident and message.method == TEARDOWN:
            yield f"stop {process}"

    def _request(self, name: str, process: int, context: dict[str, Any]) -> str:
        try:
            request = self._calls[name].request(context)
        except Unfilled:
            return "say 'CANNOT TELL: a shell cannot make this call. Use `conformance replay`.'; exit 125"
        if self._is_http:
            body = "" if request["body"] is None else f" {_spliced(request['body'], context['plan'])}"
            parts = enumerate(re.split(r"~~([\w.-]+?)~~", request["path"]))
            path = "".join(f'"$(in_url {part})"' if odd % 2 else word(part) for odd, part in parts if part)
            return f"verb={request['verb']}; own {word(name)} {process} {path}{body}"
        tool = {
            "method": "tools/call",
            "params": {"name": request["tool"], "arguments": request["arguments"]},
        }
        call = tool if self._is_mcp else {"method": "execute", "params": request["arguments"]}
        return f"own {word(name)} {process} {_spliced({'jsonrpc': '2.0', 'id': 1} | call, context['plan'])}"


def _spliced(value: Any, plan: Any) -> str:
    """One word from which `printf %b` gives the JSON, with the script's own values in place of the marks."""
    as_text = encode(json.dumps(plan, separators=(",", ":")))
    text = encode(value).replace(as_text, b'"~~plan-text~~"').replace(encode(plan), b'"~~plan~~"').decode()
    words, start = [], 0
    for mark in _MARK.finditer(text):
        words += [
            escaped(text[start : mark.start()].encode()),
            f'"$({"known" if mark[1] else "bare"} {mark[2]})"',
        ]
        start = mark.end()
    return "".join([*words, escaped(text[start:].encode())])


def _condition(name: str, node: Any) -> str:
    """An `until` as a shell condition. What is not understood counts as true after a pause."""
    kind, children = node["type"], node["children"]
    constants = [
        child["value"] for child in children if isinstance(child, dict) and child["type"] == "literal"
    ]
    places = word("|".join(facts.places_in(node)))
    if kind in ("and_expression", "or_expression"):
        left, right = (_condition(name, child) for child in children)
        return f"{{ {left} {'&&' if kind == 'and_expression' else '||'} {right}; }}"
    if kind == "not_expression":
        return f"{{ ! {_condition(name, children[0])}; }}"
    if kind == "comparator" and node["value"] in ("eq", "ne") and constants:
        (place,) = (child for child in children if child["type"] != "literal")
        places = word("|".join(facts.places_in(place)))
        is_equal = f"has {word(name)} {places} {facts.text_of([facts.spelled(constants[0])])}"
        is_equal = f"{{ {is_equal} || ! holds {word(name)} {places}; }}" if constants[0] is None else is_equal
        return is_equal if node["value"] == "eq" else f"{{ ! {is_equal}; }}"
    if kind == "function_expression" and node["value"] == "contains":
        if children[1]["type"] == "literal":
            return f'grep -aqF -e {word(str(constants[-1]))} "$work"/{word(name)}.answer'
        options = constants[0] if constants else [child.get("value") for child in children[0]["children"]]
        places = word("|".join(facts.places_in(children[1])))
        return f"has {word(name)} {places} {facts.text_of(map(facts.spelled, options))}"
    if kind in ("field", "subexpression"):
        return f"""{{ part {word(name)} {places} | grep -aqvE "(:$tab.*|$tab(false|null|\\"\\"))$"; }}"""
    return "sleep 5"

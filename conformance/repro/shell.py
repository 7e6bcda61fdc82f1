"""Each transport in POSIX shell, for a script that sends requests where the suite is not installed.

Every script defines `process_N`, which runs its arguments in the surroundings of process N, and `say`.
A transport adds `ask N …`, which prints an answer; `understand`, which turns what `ask` printed into facts;
and `stop N`.
"""

import math
import os
import re
import shlex
import tomllib
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from conformance import limits
from conformance.model.capabilities import Abilities
from conformance.transport import Message
from conformance.transport.attachment import WAYS
from conformance.transport.concealment import MARK
from conformance.transport.decoding import encode
from conformance.transport.headers import REFERENCE
from conformance.transport.one_shot import anchored

_ODD = re.compile(rb"([^\n -~]+)")


def word(text: str | bytes) -> str:
    """One word for the shell, in printable ASCII, so that it survives being pasted."""
    parts = _ODD.split(text.encode(errors="surrogateescape") if isinstance(text, str) else text)
    spelled = (
        f"\"$(printf %b '{_octal(part)}')\"" if place % 2 else shlex.quote(part.decode())
        for place, part in enumerate(parts)
        if part
    )
    return "".join(spelled) or "''"


def command_word(text: str) -> str:
    """As `word`, for a part of the user's command. A mark becomes the value that `secrets` has read."""
    parts = enumerate(MARK.split(text))
    return "".join(f'"$hidden_{part}"' if place % 2 else word(part) for place, part in parts if part) or "''"


def secrets(options: Sequence[tuple[str, str]], abilities: Abilities) -> list[str]:
    """Lines that read each concealed value from the environment. Another build needs none of this one's."""
    of_build = {name for option, text in options if option in WAYS for name in MARK.findall(text)}
    texts = [*(text for option, text in options if option not in WAYS), *abilities.binding]
    others = {name for text in texts for name in MARK.findall(text)}
    return [
        f'hidden_{name}=${name}; [ "${name}{"" if name in others else "$IMPLEMENTATION"}" ] || '
        f"{{ say 'CANNOT TELL: put the concealed value in the variable {name}.'; exit 125; }}"
        for name in sorted(of_build | others)
    ]


def escaped(data: bytes) -> str:
    """One word from which `printf %b` gives these bytes, even NUL."""
    plain = data.replace(b"\\", b"\\\\").replace(b"\t", b"\\t").replace(b"\r", b"\\r")
    return word(_ODD.sub(lambda odd: _octal(odd[0]).encode(), plain))


def _octal(data: bytes) -> str:
    return "".join(f"\\0{byte:03o}" for byte in data)


_JSON_RPC = r"""
understand() {
  tail -n 1 | sed 's/^<- //' | leaves | LC_ALL=C sed -nE "s/^\.error:.*/refused$tab/p
    s/^\.error\.data\.reason$tab/refused$tab/p; s/^\.error\.message$tab/message$tab/p
    s/^\.result:.*/answered$tab/p; s/^\.result\././p"
}
"""
_REFUSAL = r"""
refusal() { LC_ALL=C sed -nE "s/^\.reason$tab/refused$tab/p; s/^\.$1$tab/message$tab/p"; }
"""
_TOOL_RESULT = r"""
understand() {
  LC_ALL=C sed -nE 's/ \(status [^()]*\)$//; s/^(<- )?(data: *)?\{/{/p' | tail -n 1 | leaves > "$work/0.facts"
  holds 0 '\.(result|error)' || return
  if holds 0 '\.result\.structuredContent\.[^.]*'; then
    LC_ALL=C sed -n 's/^\.result\.structuredContent\././p' "$work/0.facts"
  else
    part 0 '\.result\.content\.text' | grep -av "^[^$tab]*:$tab" | cut -f 2- |
      LC_ALL=C sed -E 's/^"|"$//g; s/\\([\\"])|\\[nrt]/\1/g' | leaves
  fi | if holds 0 '\.error' || has 0 '\.result\.isError' true; then echo "refused$tab"; refusal message
    else echo "answered$tab"; cat; fi
}
"""
_STATUS = r"""
understand() {
  LC_ALL=C sed -E '1s/^<- //; $s/ \(status [^()]*\)$//' | leaves |
    case $(tail -n 1 "$call.answer") in
      *'(status 200, '*) grep -a . && echo "answered$tab" ;;
      *'(status 4'??', '*) refusal detail | grep -a . && echo "refused$tab" ;;
    esac
}
"""
_STREAMS = r"""
tell() { printf '%b\n' "$1" > "$pipe.in"; }
hear() {
  while IFS= read -r line; do
    case $line in '' | *'"method":"notifications/'* | *'"method": "notifications/'*) continue ;; esac
    say "<- $line"; break
  done < "$pipe.out"
}
ask() { # PROCESS LINE
  pipe=$work/process-$1 waiting=$(mktemp "$work/waiting.XXXXXX")
  (
    for _ in $(seq "$timeout"); do sleep 1; [ -e "$waiting" ] || exit; done
    echo "(no answer within $timeout s)" 1<> "$pipe.out"
    kill -9 "$(cat "$pipe.pid")"
  ) > /dev/null 2>&1 &
  if [ ! -p "$pipe.in" ]; then
    mkfifo "$pipe.in" "$pipe.out"
    {
      exec 3<&0
      eval "process_$1 $IMPLEMENTATION <&3 3<&- &"
      echo $! > "$pipe.pid"; wait $!; code=$?; rm -f "$pipe.pid"
      while echo "(the process exited with $code)"; do read -r _ || break; done
    } < "$pipe.in" > "$pipe.out" &
    # This holds both pipes open between requests.
    exec 4> "$pipe.in" 5< "$pipe.out"; sleep 86400 > /dev/null 2>&1 &
    echo $! > "$pipe.holder"; exec 4>&- 5<&-
    greet
  fi
  tell "$2"; hear; rm -f "$waiting"
}
stop() {
  pipe=$work/process-$1
  [ -p "$pipe.in" ] || return 0
  kill "$(cat "$pipe.holder")"
  for _ in $(seq 20); do [ -e "$pipe.pid" ] && sleep 0.05; done
  [ -e "$pipe.pid" ] && kill -9 "$(cat "$pipe.pid")"
  rm -f "$pipe".* "$work"/waiting.*
}
"""
_HTTP = r"""
post() { # URL BODY [OPTION...]
  url=$1 body=$2; shift 2
  printf %b "$body" | fetch "$url" -H 'Content-Type: application/json' --data-binary @- "$@"
}
request() { # URL [BODY]
  say "<- $(if [ $# = 1 ]; then fetch "$1"; else post "$1" "$2"; fi)"
}
"""
_URL = r"""
ask() { shift; path=$1; shift; request "$IMPLEMENTATION$path" "$@"; }
stop() { :; }
"""
_SERVE = r"""
: "${PORT:=28080}"
ask() { # PROCESS PATH [BODY]
  if [ "$serving" != "$1" ]; then
    stop "$serving"; serving=$1
    eval "process_$1 $(printf %s "$IMPLEMENTATION" | sed "s/{port}/$PORT/g") >&2 &"
    server=$!
    for _ in $(seq "${timeout}0"); do
      kill -0 "$server" && ! fetch "http://localhost:$PORT/v1/handshake" > /dev/null 2>&1 || break
      sleep 0.1
    done
  fi
  shift; path=$1; shift; request "http://localhost:$PORT$path" "$@"
}
serving=
stop() { [ "$1" ] && [ "$1" = "$serving" ] && { serving=; kill "$server"; wait "$server"; } 2> /dev/null; }
"""
_MCP_URL = r"""
session= version=
tell() {
  post "$IMPLEMENTATION" "$1" -L -D "$work/head" -H 'Accept: application/json, text/event-stream' \
    -H "Mcp-Session-Id: $session" -H "MCP-Protocol-Version: $version"
}
ask() { # PROCESS MESSAGE
  if [ ! "$version" ]; then
    version=$(tell "$initialize" | sed -n 's/.*"protocolVersion": *"\([0-9-]*\)".*/\1/p')
    session=$(tr -d '\r' < "$work/head" | grep -i '^mcp-session-id:' | sed 's/^[^:]*: *//')
    tell "$initialized" > /dev/null
  fi
  say "<- $(tell "$2")"
}
stop() { :; }
"""
_ONE_SHOT = r"""
built() { # FROM TO ARGUMENT...: runs them, with $IMPLEMENTATION in place of those from FROM up to TO
  from=$1 to=$2 position=0; shift 2
  [ "$IMPLEMENTATION" ] && [ "$to" != 0 ] && for each; do
    shift; position=$((position + 1))
    if [ $position -le "$from" ] || [ $position -gt "$to" ]; then set -- "$@" "$each"
    elif [ $position = "$to" ]; then eval "anchor $IMPLEMENTATION"; eval "set -- \"\$@\" $anchored"; fi
  done
  input=/dev/null
  [ "$is_handed" ] && input=$work/plan.json && for each; do
    shift
    case $each in
      '{changed}') eval "set -- \"\$@\" $changed" ;;
      *'{plan}'*) set -- "$@" "${each%%\{plan\}*}$work/plan.json${each#*\{plan\}}"; input=/dev/null ;;
      *) set -- "$@" "$each" ;;
    esac
  done
  set -- timeout "$timeout" "$@"
  case " $* " in *" -m "*) set -- "PYTHONPATH=$start${PYTHONPATH:+:$PYTHONPATH}" "$@" ;; esac
  "process_$process" "$@" < "$input"
}
anchor() { # The command runs in the workspace, but its paths are meant from where this script was started.
  anchored= count=0
  for word; do
    case $count$word in 0*/* | [1-9]*) [ -f "$start/$word" ] && word=$start/$word ;; esac
    count=$((count + 1)); eval "word_$count=\$word"; anchored="$anchored \"\$word_$count\""
  done
}
understand() {
  code=$(tail -n 1 "$call.answer" | sed 's/.*(the command exited with \([0-9]*\))$/\1/')
  echo "exit$tab$code"; [ "$code" -lt 124 ] && echo "answered$tab"
  LC_ALL=C sed -E '1s/^<- ('"$(printf '\357\273\277')"')?//; $s/\(the command exited with [0-9]*\)$//' |
    awk -v last="$is_handed" 'last && /^\{/ { text = "" } { text = text $0 "\n" } END { print text }' | leaves
}
ask() { # PROCESS TOP FROM TO ARGUMENT...
  process=$1 at=$2; shift 2
COPYING
  (cd "$at" && built "$@") > "$call.out" 2> "$call.log"; code=$?
  say "<- $(cat "$call.out"; echo "(the command exited with $code)")"
  [ -s "$call.log" ] && say "$(cat "$call.log")" >&2
}
stop() { :; }
"""
_OPENING = """
initialize='{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18",'\\
'"capabilities":{},"clientInfo":{"name":"repro","version":"1"}}}'
initialized='{"jsonrpc":"2.0","method":"notifications/initialized"}'
"""


class Sender(NamedTuple):
    functions: str
    words: Callable[[Message], str]
    """What follows `ask N`."""


def sender(options: Sequence[tuple[str, str]], abilities: Abilities) -> Sender:
    """From the options that name a target. $IMPLEMENTATION can name another."""
    given = dict(options)
    binding = tomllib.loads("\n".join(abilities.binding))
    timeout = math.ceil(float(given.get("--timeout", limits.CALL_SECONDS)))
    if not abilities.speaks_wire:
        folder = os.path.dirname(given.get("--config", ""))
        return Sender(f"timeout={timeout}" + _one_shot(binding.get("copy", {}), folder), _line)
    return service(options, binding.get("tools", {}))


def service(
    options: Sequence[tuple[str, str]],
    tools: Mapping[str, str] | None = None,
    *,
    keeps_prefix: bool = False,
    is_resident: bool = False,
) -> Sender:
    given = {"--command": "reference-executor serve"} | dict(options)
    timeout = math.ceil(float(given.get("--timeout", limits.CALL_SECONDS)))

    def call(message: Message) -> str:
        params = {"name": (tools or {}).get(message.method, message.method), "arguments": message.params}
        return _line(Message("tools/call", params))

    http = _fetch(header for option, header in options if option == "--header") + _HTTP
    ways = {
        "--serve": Sender(http + _SERVE + _STATUS, _path_and_body),
        "--url": Sender(http + _URL + _STATUS, _path_and_body),
        "--mcp": Sender(
            f'{_OPENING}greet() {{ tell "$initialize"; hear; tell "$initialized"; }}{_STREAMS}{_TOOL_RESULT}',
            call,
        ),
        "--mcp-url": Sender(http + _OPENING + _MCP_URL + _TOOL_RESULT, call),
        "--command": Sender(f"\ngreet() {{ :; }}{_STREAMS}{_JSON_RPC}", _line),
    }
    option = next(option for option in ways if option in given)
    if option.endswith("url"):
        url = (
            given[option]
            if option == "--mcp-url"
            else given[option].rstrip("/").removesuffix("/v1" * (not keeps_prefix))
        )
        value = command_word(url)
    else:
        words, folder = shlex.split(given[option]), os.path.dirname(given.get("--config", ""))
        # A command from a file starts in that file's folder. The suite uses no shell.
        is_from_file = folder and not any(os.path.isfile(each) for each in words if not os.path.isabs(each))
        if is_resident:
            words = list(
                anchored(words, os.path.abspath(folder if is_from_file else "."), with_folders=False)
            )
        place = 'env -C "$inside" ' if is_resident else f"env -C {word(folder)} " if is_from_file else ""
        value = word(place + " ".join(map(command_word, words)))
    head = f'[ "$IMPLEMENTATION" ] || IMPLEMENTATION={value}\ntimeout={timeout}'
    return Sender(head + _REFUSAL + ways[option].functions, ways[option].words)


def _one_shot(copies: dict[str, str], folder: str) -> str:
    """Here `ask` takes the workspace's top, which words name the build, and the command to run there."""
    copying = "".join(
        f'  [ -e "$at"/{word(place)} ] || {{ mkdir -p "$(dirname "$at"/{word(place)})"; '
        f'cp -R {word(os.path.join(".", folder, source))} "$at"/{word(place)}; }}\n'
        for source, place in copies.items()
    )
    return _ONE_SHOT.replace("COPYING\n", copying)


def _line(message: Message) -> str:
    request_id = 1 if message.request_id is None else message.request_id
    request = {"jsonrpc": "2.0", "id": request_id, "method": message.method, "params": message.params}
    return escaped(encode(request) if message.raw is None else message.raw)


def _path_and_body(message: Message) -> str:
    method = message.posted_to or message.method
    body = encode(message.params) if message.raw is None else message.raw
    return word(f"/v1/{method}") + ("" if method == "handshake" else f" {escaped(body)}")


def _fetch(headers: Iterable[str]) -> str:
    """A header names the variable that holds its secret, and the script reads it from there."""
    options, needed = "", ""
    for header in headers:
        parts = REFERENCE.split(header)
        names = [braced or bare for braced, bare in zip(parts[1::3], parts[2::3], strict=True)]
        needed += "".join(f'\n: "${{{name}:?}}"' for name in names)
        pairs = zip(parts[::3], [*(f'"${name}"' for name in names), ""], strict=True)
        options += " -H " + "".join((word(text) if text else "") + name for text, name in pairs)
    ending = r"-w ' (status %{http_code}, %{content_type})'"
    return f'{needed}\nfetch() {{ curl -sS --noproxy \'*\' --max-time "$timeout" {ending}{options} "$@"; }}'

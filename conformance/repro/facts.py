"""Facts: what a script observed of one call, in a form that a shell can ask questions about.

A fact is a line with a place, a tab and a value. Each value in a JSON answer is one, such as
`.changed_files.path<TAB>"a.py"`. A place names keys only, so the items of an array share one. A key is a fact
too, at its own place with a colon after it. What was seen beside the answer has a place with no dot:

    answered, refused, message    how the request was answered
    exit                          the exit code of a command
    test, command, ran            a witness in hex, and the same in words
    contacted, changed            a contact with a remote, and a change to the workspace
"""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

import jmespath

from conformance.repro.shell import escaped, word

FUNCTIONS = r"""
leaves() { # Reads one JSON object and prints its facts. Anything else gives none.
  LC_ALL=C grep -aoE '"([^"\\]|\\.)*"|[][{}:,]|[^][{}:,"[:space:]]+' | inside=$inside LC_ALL=C awk '
  function utf8(c) {
    if (c == 34 || c == 92) return c == 34 ? "\\\"" : "\001"
    if (c < 128) return c < 32 ? sprintf("\\u%04x", c) : c == 127 ? "?" : sprintf("%c", c)
    if (c < 2048) return sprintf("%c%c", 192 + int(c / 64), 128 + c % 64)
    if (c < 65536) return sprintf("%c%c%c", 224 + int(c / 4096), 128 + int(c / 64) % 64, 128 + c % 64)
    return sprintf("%c%c%c%c", 240 + int(c / 262144), 128 + int(c / 4096) % 64, 128 + int(c / 64) % 64,
      128 + c % 64) }
  function plain(text,  parts, count, i, j, c, high) {
    if (text !~ /^"/) sub(/\.0$/, "", text)
    if (text !~ /\\/) return text
    gsub(/\\\\/, "\001", text); gsub(/\\\//, "/", text)
    count = split(text, parts, /\\u/); text = parts[1]
    for (i = 2; i <= count; i++) {
      for (j = c = 0; j < 4;) c = 16 * c + index("123456789abcdef", tolower(substr(parts[i], ++j, 1)))
      if (c >= 55296 && c < 56320) high = c
      else text = text utf8(c >= 56320 && c < 57344 ? 65536 + (high - 55296) * 1024 + c - 56320 : c)
      text = text substr(parts[i], 5) }
    gsub(/\001/, "&&", text); gsub(/\001/, "\\", text)
    return text }
  NR == 1 && $0 != "{" || NR > 1 && !depth { depth = -1; exit }
  /^[[{]$/ { is_object[++depth] = wants_key = $0 == "{"; outer[depth] = place; next }
  /^[]}]$/ { place = outer[depth--]; wants_key = 0; next }
  $0 == "," || $0 == ":" { wants_key = $0 == "," && is_object[depth]; next }
  { value = plain($0); inside = "\"" ENVIRON["inside"] "/"
    if (index(value, inside) == 1) value = "\"" substr(value, 1 + length(inside))
    if (wants_key) place = outer[depth] "." substr(value, 2, length(value) - 2)
    facts[++count] = place (wants_key ? ":" : "") "\t" value }
  END { if (NR && !depth) for (i = 1; i <= count; i++) print facts[i] }'
}
part() { LC_ALL=C grep -aE "^($2)[.:$tab]" "$work/$1.facts" | LC_ALL=C sort -s -t "$tab" -k 1,1; }
holds() { [ "$(part "$1" "$2")" ]; }
is() { [ "$(part "$1" "$2")" = "$(printf %b "$3")" ]; }
same() { [ "$(part "$1" "$3")" = "$(part "$2" "$3")" ]; }
has() { part "$1" "$2" | cut -f 2- | LC_ALL=C grep -aqxF -e "$(printf %b "$3")"; }
mentions() { part "$1" "$2" | cut -f 2- | LC_ALL=C grep -aqF -e "$3"; }
lacks() {
  { echo; part "$1" "$2" | cut -f 2-; } > "$work/values"
  printf '%b\n' "$3" | LC_ALL=C grep -aqvxF -f "$work/values"
}
observe() { # CALL TOP, then what `ask` takes
  call=$work/$1 inside=$2; shift 2
  ask "$@" > "$call.answer"; cat "$call.answer"; understand < "$call.answer" > "$call.facts"
}
note() { # PLACE HEADING: takes each line as a fact about the last call, and shows it
  while IFS= read -r line; do printf '%s\t%s\n' "$1" "$line" >> "$call.facts"; say "$2$line"; done
}
show() { # HEADING FILE OTHER: prints the facts in a file; of many, only those that the other lacks
  say "$1"
  LC_ALL=C awk -F "$tab" -v many=$(($(wc -l < "$work/$2") > 20)) 'FILENAME != ARGV[2] { other[$0]; next }
    $1 !~ /:$/ && !(many && $0 in other) && ++count <= 20 { sub(/^\./, ""); sub(/\t/, " "); print "  " $0 }
    END { if (count > 20) print "  and " count - 20 " more"
      if (!count) print many ? "  the same" : "  nothing" }
  ' "$work/$3" "$work/$2" | while IFS= read -r line; do say "$line"; done
}"""


def spelled(value: Any) -> str:
    """As the script spells a value that it has read."""
    text = json.dumps(value, ensure_ascii=False).replace("\x7f", "?")
    return text.removesuffix(".0") if isinstance(value, float) else text


def facts_of(value: Any, place: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for key, item in value.items():
            inner = f"{place}.{spelled(key)[1:-1]}"
            yield f"{inner}:", spelled(key)
            yield from facts_of(item, inner)
    elif isinstance(value, list | tuple):
        for item in value:
            yield from facts_of(item, place)
    else:
        yield place, spelled(value)


def at(*keys: str) -> str:
    """A regular expression for the places at and under these keys of an answer."""
    return "|".join(r"\." + re.sub(r"[^\w\x80-\U0010ffff.-]", ".", key) for key in keys)


def places(expressions: Iterable[str]) -> str:
    """The same for JMESPath. A filter is left out, so the places may hold more than the expression finds."""
    return "|".join(
        place for expression in expressions for place in places_in(jmespath.compile(expression).parsed)
    )


def places_in(node: Any) -> list[str]:
    kind, children = node["type"], [child for child in node["children"] if isinstance(child, dict)]
    if kind == "field":
        return [at(node["value"].replace(".", " "))]
    if kind in ("subexpression", "pipe", "projection", "value_projection", "filter_projection"):
        found, between = [""], r"\..+" if kind == "value_projection" else ""
        for position, child in enumerate(children[:2] if kind == "filter_projection" else children):
            found = [head + between * position + tail for head in found for tail in places_in(child)]
        return found
    if kind == "index_expression":
        return places_in(children[0])
    return [place for child in children for place in places_in(child)] or [""]


def part_of(value: Any, pattern: str) -> list[str]:
    """The lines that the script's `part` would print, had it read this value."""
    chosen = (fact for fact in facts_of(value) if re.match(f"({pattern})([.:]|$)", fact[0]))
    return ["\t".join(fact) for fact in sorted(chosen, key=lambda fact: _bytes(fact[0]))]


def question(name: str, call: int, pattern: str, lines: Iterable[str] | None = None) -> str:
    """A call of one of the functions above."""
    return f"{name} {call} {word(pattern)}" + ("" if lines is None else f" {text_of(lines)}")


def text_of(lines: Iterable[str]) -> str:
    return escaped(_bytes("\n".join(lines)))


def _bytes(text: str) -> bytes:
    return text.encode(errors="backslashreplace")

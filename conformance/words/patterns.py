"""Examples of what a regular expression or a glob matches, in the syntax that most languages share."""

import re
from collections.abc import Iterator

from conformance.model.words import WILD

_MOST = 200
_ESCAPED = {"d": WILD, "w": WILD, "S": WILD, "D": "x", "W": "-", "s": " ", "n": "\n", "t": "\t", "r": "\r"}
_REGEX_TOKEN = re.compile(
    r"""(?P<flags>\(\?[a-zA-Z-]+\))|(?P<open>\((?:\?(?:P?<\w+>|<?[=!]|[a-z-]*:|>))?)
    | (?P<atom>\\.|\[\^?\]?(?:\[:\w+:\]|\\.|[^\]\\])*\]|[^|)]|\))(?P<count>[?*+]|\{\d*,?\d*\})?[?+]? | \|""",
    re.VERBOSE | re.DOTALL,
)
_GLOB_TOKEN = re.compile(r"\{[^{}]*,[^{}]*\}|\[[^\]]+\]|\*\*/|.", re.DOTALL)


def regex_examples(pattern: str) -> list[str]:
    """Enough of them to take each alternative, and to leave out each optional part."""
    return _alternatives(_REGEX_TOKEN.finditer(pattern[:2000]), depth=0)[0]


def glob_examples(pattern: str) -> list[str]:
    """A star at either end is left out, since the cases put something there themselves."""

    def options(token: str) -> list[str]:
        if len(token) == 1 or token == "**/":
            return [{"*": WILD, "?": WILD, "**/": ""}.get(token, token)]
        return token[1:-1].replace("*", "").split(",") if token[0] == "{" else _members(token)

    return _joined([options(token) for token in _GLOB_TOKEN.findall(pattern.removeprefix("**/").strip("*"))])


def _alternatives(tokens: Iterator[re.Match[str]], depth: int) -> tuple[list[str], str]:
    """Reads to the end of the group. Also gives how often that repeats."""
    found, parts, count = list[str](), list[list[str]](), ""
    for token in tokens:
        atom = token["atom"]
        if token[0] == "|":
            found, parts = found + _joined(parts), []
        elif token["open"] and depth < 20:
            inner, repeats = _alternatives(tokens, depth + 1)
            parts.append([""] if token[0].endswith("!") else _repeated(inner, repeats))
        elif atom == ")":
            count = token["count"] or ""
            break
        elif atom:
            is_spacing = atom == r"\s" and token["count"] == "*"
            parts.append([""] if is_spacing else _repeated(_meanings(atom), token["count"] or ""))
    return list(dict.fromkeys(found + _joined(parts)))[:_MOST], count


def _meanings(atom: str) -> list[str]:
    if atom.startswith("\\") and len(atom) == 2:
        return [_ESCAPED.get(atom[1], "" if atom[1] in "AZzbB" else atom[1])]
    return _members(atom) if len(atom) > 1 else [{"^": "", "$": "", ".": WILD}.get(atom, atom)]


def _members(brackets: str) -> list[str]:
    """Each of a few that are listed, or one of a range."""
    inner = brackets[1:-1]
    if inner.startswith(("^", "!")) or re.search(r"0-9|\\[dwS]|:(digit|alnum):", inner):
        return [WILD]
    if ":space:" in inner or re.search(r".-.", inner):
        return [" " if ":space:" in inner else inner[0]]
    return [_meanings(each)[0] if len(each) > 1 else each for each in re.findall(r"\\.|.", inner)][:4]


def _repeated(options: list[str], count: str) -> list[str]:
    least = re.match(r"\{(\d{1,2})", count)
    once = [option * max(1, int(least[1]) if least else 1) for option in options]
    return [*once, ""] if count in ("?", "*") and options != [WILD] else once


def _joined(parts: list[list[str]]) -> list[str]:
    """Each option of each part comes up once. All their combinations would crowd out other words."""
    count = max(map(len, parts), default=1)
    return ["".join(part[number % len(part)] for part in parts if part) for number in range(count)]

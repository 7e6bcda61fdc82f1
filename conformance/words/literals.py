"""Finds the string and number literals in source code of any language, by the syntax that most share.

It errs towards finding too much: a word that is no literal only costs a few files in a case.
"""

import math
import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

_HASH_COMMENTS = (".py", ".rb", ".pl", ".pm", ".toml", ".r", ".ex", ".exs", ".jl", ".nim")
_BARE_WORDS = (".sh", ".bash", ".zsh", ".ps1", ".yml", ".yaml", ".txt", ".cfg", ".ini", ".conf", ".awk", "")
_SLASH_COMMENTS = (
    *(".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx", ".go", ".rs", ".java", ".kt", ".kts"),
    *(".cs", ".c", ".h", ".cc", ".cpp", ".swift", ".scala", ".groovy", ".dart", ".php", ".lua", ".zig"),
)
CODE = (*(each for each in _HASH_COMMENTS if each != ".toml"), *_BARE_WORDS[:4], *_SLASH_COMMENTS)
"""The suffixes of source files."""
_INTERPRETERS = {"python": ".py", "node": ".js", "deno": ".js", "bun": ".js", "ruby": ".rb", "perl": ".pl"}
_NUMBER = r"(?:0[xX][\da-fA-F_]{1,12}|\d[\d_]{0,14}(?:\.\d{1,6})?(?:[eE]\d)?)"
_FACTOR = rf"\(?(?:{_NUMBER}[nLu]?\b|[A-Z][A-Za-z_]*\b)\)?"
_ESCAPE = re.compile(r"\\(x[\da-fA-F]{2}|u[\da-fA-F]{4}|[\\'\"/nrt0])")
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t", "0": "\0"}


class Literal(NamedTuple):
    value: str | int
    line: int
    before: str
    """The code on its line before it. In a list of several lines, the line that opens it comes first."""
    after: str
    is_regex: bool = False


def language_of(suffix: str, text: str) -> str:
    """As a suffix. A script without one has its interpreter on its first line."""
    first = text[:200].partition("\n")[0] if text.startswith("#!") and suffix not in CODE else ""
    return next((known for name, known in _INTERPRETERS.items() if name in first), suffix)


@cache
def _scanner(language: str) -> re.Pattern[str]:
    is_bare = language in _BARE_WORDS
    has_hashes = is_bare or language in _HASH_COMMENTS
    parts = [
        r"(?<![\w$\\{/])#.*" if has_hashes else r"^#!.*|//.*|/\*[\s\S]*?\*/",
        r'''^[ \t]*r?"""[\s\S]*?"""$''' * (language == ".py"),  # A docstring.
        r'''(?:"""(?P<long>[\s\S]*?)""")''',
        r"(?:'''(?P<longer>[\s\S]*?)''')",
        r'"(?P<double>(?:\\.|[^"\\\n])*)"',
        r"'(?P<single>(?:\\.|[^'\\\n])*)'",
        r"`(?P<ticked>(?:\\.|[^`\\])*)`" * (not has_hashes),
        r"(?:\bqw\s*|%[wWi])[(\[{/](?P<listed>[^)\]}]*)",
        r"(?:\b(?:qr|m)|%r)\{(?P<braced>(?:\\.|\{[^}\n]*\}|[^}\n])*)\}",
        r"(?:[(,=:\[!&|?{;~>]|\b(?:return|when|if|unless|grep|m|s|qr))\s*"
        r"/(?![/* ])(?P<slashed>(?:\\.|\[(?:\\.|[^\]\\\n])*\]|[^/\\\n\[])+)/"
        * (language != ".py" and not is_bare),
        rf"(?<![\w.])(?P<product>{_FACTOR}(?:\s*(?:\*\*?|<<)\s*{_FACTOR}){{1,6}}|{_NUMBER}(?=[nLu]?\b))",
        r"""(?P<bare>[^\s;()<>"'=]+)""" * is_bare,
    ]
    return re.compile("|".join(filter(None, parts)), re.MULTILINE)


def literals(text: str, language: str) -> Iterator[Literal]:
    line, position, opening, constants = 1, 0, "", dict[str, float]()
    for found in _scanner(language).finditer(text):
        if (kind := found.lastgroup) is None:
            continue
        start, end, body = found.start(kind), found.end(), found[kind]
        line, position = line + text.count("\n", position, start), start
        earlier = text[max(0, start - 300) : start].rsplit("\n", 1)
        before, after = earlier[-1], text[end : end + 80].partition("\n")[0]
        if re.search(r"\w\w", re.sub(r"""(["'`/]).*?(\1|$)""", "", before)):
            opening = before
        else:
            above = earlier[0].rpartition("\n")[2].rstrip() if earlier[1:] else ""
            opening = above if above.endswith(("(", "[", "{", "=", ":")) else opening
            before = f"{opening} {before}"
        if kind != "product":
            yield Literal(_ESCAPE.sub(_unescaped, body), line, before, after, kind in ("braced", "slashed"))
        elif value := _product(body, constants):
            if named := re.search(r"(\w+)(?:: ?\w+)? ?:?= ?$", before):
                constants[named[1]] = value
            yield Literal(int(value), line, before, after)


def _unescaped(found: re.Match[str]) -> str:
    code = found[1]
    if len(code) == 1:
        return _CONTROLS.get(code, code)
    number = int(code[1:], 16)
    if code[0] == "x":
        return bytes([number]).decode(errors="surrogateescape")
    return "" if 0xD800 <= number < 0xE000 else chr(number)


def _product(expression: str, constants: dict[str, float]) -> float:
    """Such as `5 * 1024 ** 2` or `4 * MIB`. It is 0 if it has an unknown name, or is too large to use."""
    factors, operator = list[float](), "*"
    for token in re.findall(rf"\*\*?|<<|{_NUMBER}|[A-Z]\w*", re.sub(r"(?<=\d)[nLu]\b", "", expression)):
        if token in ("*", "**", "<<"):
            operator = token
            continue
        digits = token.replace("_", "").lower()
        if token[0].isdigit():
            value = float.fromhex(digits) if digits.startswith("0x") else float(digits)
        else:
            value = constants.get(token, 0)
        if operator != "*" and not (value <= 40 and factors and factors[-1] < 2**20):
            return 0
        factors.append(
            factors.pop() ** value if operator == "**" else 2**value if operator == "<<" else value
        )
    return product if (product := math.prod(factors)) < 2**40 else 0

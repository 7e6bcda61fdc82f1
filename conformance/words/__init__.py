"""Reads an implementation's own words: the strings and numbers in its source, and those of dictionaries.

A special case needs a literal, such as the name of a folder to skip. No grammar would ever guess it, so the
cases take it from the source. A run has room for only so many, so each word is scored by how much the code
around it looks like a special case.
"""

import json
import os
import re
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from msgspec import Struct

from conformance import contract, limits
from conformance.files import read_as
from conformance.model.words import BRANCH, EQUALS, WILD, Word, Words, is_name
from conformance.transport.concealment import NO_SECRETS, Secrets
from conformance.words import secrecy
from conformance.words.dictionary import read_dictionary, unescaped
from conformance.words.literals import Literal, language_of, literals
from conformance.words.patterns import glob_examples, regex_examples
from conformance.words.sources import text_of

_GIVEN, _MESSAGE = 100, -2
"""The score of a word from a dictionary, and that at which a phrase is taken for a message."""
_SIGNS = (
    (
        2,
        r"(?i)sw?ith\b|prefix|suffix|\bext|includes|contains|\bhas\(|match|search|\.test\(|compile|grep|glob",
    ),
    (1, r"\bin\b|[=!]=|=~|\bcase\b|\bwhen\b|\beq\b|[<>]=? ?$"),
    (2, r"\b[A-Z][A-Z_]{2,}\b[^=]{0,40}=|\b(var|const|let|my) [^=]{1,40}= ?(new |\[|\(|map|/)"),
    (2, r"(?i)skip|ignor|exclu|generat|noise|junk|harmless|irrelevant|volatile|:!|\bmax|limit|large"),
    (-3, r"(?i)\b(print\w*|raise|throw|echo|die|console|import|require|from|log\w*)\b|error\(|argument|help"),
    (-2, r"(?i)\bgit\w*[( ]|subprocess|spawn|exec\w*\(|encod|decod|environ|\.get\(.$|\w\[.$"),
)
_COMPARED = re.compile(
    r"""(\w+)["']?(?:, ?(?:""|''|None))?[\])]*(?:\.\w+\(\))* ?(?:[=!]==?|(?:not )?in\b|\.starts[wW]ith)"""
    r"""[ (\[{]*(?:["'][^"']*["'], ?)*["']$"""
)
# What nearly any program says to git, to its runtime or to its user.
_PLUMBING = re.compile(
    r"""git|\.git|GIT_\w*|diff|log|show|tag|branch|config|remote|tree|blob|commit|check-(attr|ignore)
    | (ls|rev|merge|hash|cat|show)-\w+|(symbolic|for-each)-ref|(core|diff)\.\w+(=\w+)?|--.*|.*%.*|REF
    | (?i:utf-?8(-sig)?|latin-?1)|ascii|hex|surrogateescape|replace|[rw]b|store_true|append|extend
    | true|false|null|auto|string|boolean|number|object|(sym)?link:?|absent|missing
    | node(:\w+)?|fs|path|util|crypto|child_process|E(NO|IS)[A-Z]+""",
    re.VERBOSE,
)
_UNITS = {r"k(i|ilo)?b": 1024, r"m(i|ega)?b": 1024**2, "days?": 86_400, "hours?": 3600}


def read_words(
    files: Iterable[Path], dictionaries: Iterable[Path] = (), secrets: Secrets = NO_SECRETS
) -> Words:
    scored: dict[str | int, tuple[int, Word]] = {}
    hidden, room = Secrets((*secrets.values, *secrecy.held_secrets())), limits.WORD_SOURCE_BYTES

    def offer(score: int, value: str | int, origin: str) -> None:
        if _is_usable(value) and (value not in scored or score > scored[value][0]):
            scored[value] = score, Word(value, origin)

    def is_secret(value: str | int) -> bool:
        return secrecy.looks_secret(str(value)) or hidden.conceal(str(value)) != str(value)

    for word in (word for path in dictionaries for word in read_dictionary(path)):
        if not is_secret(text := str(word.value)):
            for _, value in _words_in(text, is_regex=False, splits=False):
                offer(_GIVEN, value, word.origin)
    for path in files:
        text, place = text_of(path)[: max(room, 0)], _shown(path)
        room -= len(text)
        for literal in literals(text, language_of(path.suffix.lower(), text)):
            if not (secrecy.names_a_secret(literal.before) or is_secret(literal.value)):
                for score, value in _scored(literal):
                    offer(score - 2 * (path.suffix == ".json"), value, f"{place}:{literal.line}")
    ranked = [word for _, word in sorted(scored.values(), key=lambda pair: -pair[0])]
    numbers = [word for word in ranked if isinstance(word.value, int)][: limits.WORD_NUMBERS]
    return (*[word for word in ranked if isinstance(word.value, str)][: limits.WORDS], *numbers)


class _Setup(Struct, frozen=True):
    words: Words = ()


class _Record(Struct):
    seed: int | str
    words: tuple[str | int, ...] = ()
    setup: _Setup = _Setup()


def recorded_words(path: Path) -> Words:
    """Those of an earlier run, from its report or its certificate."""
    record = read_as(path, _Record)
    values = (unescaped(value) if isinstance(value, str) else value for value in record.words)
    words = record.setup.words or [Word(value, str(path)) for value in values]
    return tuple(word for word in words if _is_usable(word.value))[: limits.WORDS + limits.WORD_NUMBERS]


def _shown(path: Path) -> str:
    """A path outside the current folder would say more of the machine than of the implementation."""
    return os.path.relpath(path) if path.is_relative_to(Path.cwd()) else "/".join(path.parts[-2:])


def _is_usable(value: str | int) -> bool:
    if isinstance(value, int):
        return 2 < value <= limits.WORD_LARGEST_NUMBER
    is_only_wild = not value.strip(f"{WILD}./* \t\n")
    return not is_only_wild and len(value) <= 120


def _scored(literal: Literal) -> Iterator[tuple[int, str | int]]:
    value, before = literal.value, literal.before
    score = sum(weight for weight, sign in _SIGNS if re.search(sign, before))
    if isinstance(value, int):
        units = (size for unit, size in _UNITS.items() if re.search(rf"(?i)(\b|_){unit}\b", before))
        yield from ((score + (each > 1000), each) for each in (value, *(value * size for size in units)))
        return
    score += 2 * bool(re.match(r"\s*(not )?in\b", literal.after)) - bool(re.match(r"\s*:", literal.after))
    is_ref = re.search(r"(?i)branch|(\b|_)(ref|base|tag)s?(\b|_)|trunk|remote|upstream|HEAD\W+[=!]=", before)
    for bonus, word in _words_in(value, is_regex=literal.is_regex, splits=True):
        if score + bonus > _MESSAGE or " " not in str(word):
            yield score + bonus - 6 * _is_common(str(word)), word
    if (key := _COMPARED.search(before)) and is_name(value):
        yield score - 1, key[1] + EQUALS + value
    if is_ref or value.startswith("refs/"):
        is_regex = literal.is_regex or re.search(r"[|^$]", value)
        for text in regex_examples(value) if is_regex else glob_examples(value):
            name = re.sub(r"^refs/(heads|remotes|tags)/", "", text.strip())
            if name[:1].isalnum() and is_name(name.rstrip("/")) and not _PLUMBING.fullmatch(name):
                # A program may compare the whole name, or its first segment.
                ends = (
                    ("", "/")
                    if name[-1].isalnum() and re.search(r"""["'`]/["'`]""", before + literal.after)
                    else ("",)
                )
                yield from ((score - (name in _contract_words()), BRANCH + name + end) for end in ends)


def _words_in(text: str, *, is_regex: bool, splits: bool) -> Iterator[tuple[int, str | int]]:
    """Each with what its shape adds to its score."""
    if size := re.fullmatch(r"[+-]?([0-9]{1,10}) ?(?:([kKM])i?[bB]?|c)?", text):
        yield 0, int(size[1]) * {"k": 1024, "m": 1024**2}.get((size[2] or "").lower(), 1)
        return
    if splits and re.fullmatch(r"--[\w=-]*|-[a-zA-Z]", text):  # A flag.
        return
    text = re.sub(r"^:(\([a-z,]+\)|[!^])", "", text)  # A pathspec.
    is_regex |= splits and bool(re.search(r"\\[.dswb]|^\^|\w\$$|\(\?|^[^*]*\.[*+]|\([^ ]*\|", text))
    if is_regex:
        examples = regex_examples(re.sub(r"\s*(#.*)?\n\s*", "", text) if "\n " in text else text)
        # An open end needs no example: the cases put something there themselves.
        examples += regex_examples(re.sub(r"(^\^?|(?<=[|/]))(\.|\[\^/\])[*+]|\.[*+](\$?$|(?=\|))", "", text))
    else:
        examples = glob_examples(text) if re.search(r"[*?\[{]", text) and " " not in text else [text]
        examples += [text] * bool(
            re.fullmatch(r"[\w-]*\[[a-z:_-]{3,}\]", text)
        )  # As in `[wip]`, or `ci[bot]`.
    # One character is mostly a separator or a code. With a slash it is a folder.
    for example in dict.fromkeys(each for each in examples if len(each) > 1 or each in "_~#@"):
        if is_name(name := example if example.startswith(BRANCH) else example.removeprefix("./").strip("/")):
            yield is_regex + bool(re.search(r"/|\.\w|^_[a-z]", example)), name
        elif splits and is_name(last := name.rpartition("/")[2]):
            yield -1, last
        elif not re.search(r"\{\w*[}.(!\[]|%s", example) or not splits:
            yield is_regex - (example.count(" ") > 5), example
    if splits and not is_regex and len(pieces := re.split(r"[\s,;:|=]+", text.strip())) > 1:
        is_prose = bool(re.search(r"(?i)(^| )(the|an?|is|not|of|to|must|be|for|in|by|no) |[a-z]: |\{", text))
        for piece in filter(None, pieces):
            found = _words_in(piece.strip("\"'`()"), is_regex=False, splits=True) if piece != text else ()
            names = ((bonus, word) for bonus, word in found if is_name(str(word)))
            yield from ((bonus - 2 * is_prose, word) for bonus, word in names if bonus or not is_prose)


def _is_common(word: str) -> bool:
    return word in _contract_words() or bool(_PLUMBING.fullmatch(word))


@cache
def _contract_words() -> frozenset[str]:
    """Every implementation has these, so they say nothing of this one."""
    quoted = re.findall(r'"([a-z_]+)"', json.dumps(contract.schemas()))
    return frozenset({*quoted, "verification", "test_scope", "config.json", "__main__", "HEAD", "sha256"})

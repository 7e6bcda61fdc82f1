"""What a file holds, and the smallest edits to it."""

import re
from functools import lru_cache
from typing import Any

from hypothesis import strategies as st

from conformance.generate.values import dictionaries as d
from conformance.generate.values.basic import ODD_WORDS, PLAIN_WORDS, Vocabulary, joined, sizes, weighted

_SOURCE = '''COMMENT Made on 2024-01-31 at 12:00:05, as version 1.2.3.
import os
import NAME

def NAME():
    """Caf\u00e9."""
    return NAME + 'one two', 12  COMMENT why
'''
_DATA = '{\n  "NAME": [1, 2],\n  "made": "2024-01-31", "version": "1.2.3", "Caf\u00e9": 12\n}\n'
# A program that tidies what it compares or hashes is blind to one of these. Each replaces the first match.
SMALL_EDITS: dict[str, tuple[str, str]] = {
    "trailing-space": (r"\n", " \n"),
    "final-line-end": (r"\s+\Z", ""),
    "last-blank-line": (r"\Z", "\n"),
    "first-blank-line": (r"\A", "\n"),
    "inner-blank-line": (r"\n(?=.)", "\n\n"),
    "indentation": (r"(?m)^  ", "    "),
    "tab": (r"(?m)^ {2,4}", "\t"),
    "inner-space": (r"(?<=\S) (?=\S)", "  "),
    "line-end": (r"(?<!\r)\n", "\r\n"),
    "byte-order-mark": (r"\A", "\ufeff"),
    "capital": ("e", "E"),
    "unicode-form": ("\u00e9", "e\u0301"),
    "accent": ("Caf.", "Caf\u00e8"),
    "invalid-byte": ("Caf", "Caf\udcfe"),
    "nul": (r"\Z", "\0"),
    "new-comment": (r"(?m)^(#|//) .*\n", "\\g<0>\\1 More.\n"),
    "first-comment": ("Made", "Done"),
    "last-comment": ("why", "how"),
    "docstring": (r'\."""', '!"""'),
    "quotes": (r"'([^']*)'", r'"\1"'),
    "order-of-lines": (r"(import .*\n)(import .*\n)", r"\2\1"),
    "order-of-keys": (r'("made": "[^"]*"), ("version": "[^"]*")', r"\2, \1"),
    "repeated-line": (r"import .*\n", r"\g<0>\g<0>"),
    "swapped-digits": (r"\b12\b(?!:)", "21"),
    "date": ("01-31", "02-01"),
    "version": (r"1\.2\.3", "1.2.4"),
}


def edited(text: str, edit: str) -> str:
    """Where the edit finds nothing to change, a space is added."""
    found = re.sub(*SMALL_EDITS[edit], text, count=1)
    return found if found != text else text + " "


def sources(path: str) -> st.SearchStrategy[str]:
    """A text that suits the suffix, and holds something for each of the small edits."""
    comment = "//" if path.endswith((".js", ".ts", ".go", ".c", ".rs")) else "#"
    form = _DATA if path.endswith((".json", ".ipynb")) else _SOURCE.replace("COMMENT", comment)
    return PLAIN_WORDS.map(lambda name: form.replace("NAME", name))


@lru_cache(maxsize=64)
def texts(vocabulary: Vocabulary) -> st.SearchStrategy[str]:
    own = st.sampled_from([f"# {word}" for word in vocabulary.words] or d.HEADERS)
    headers = weighted((3, st.sampled_from(d.HEADERS)), (1, own))
    ends = st.sampled_from(["\n", "\n", "\r\n", "", " \n", "\r", "\n\n", "\0"])
    bodies = weighted((4, PLAIN_WORDS), (2, ODD_WORDS), (1, st.sampled_from(["", "\udce9", "\0\x01\udcff"])))
    return weighted((2, joined(bodies, ends)), (2, joined(headers, "\n", bodies, ends)), (1, st.just("")))


@lru_cache(maxsize=64)
def features(vocabulary: Vocabulary) -> dict[str, st.SearchStrategy[dict[str, Any]]]:
    """Fields of a `Write`: what a file has beside its name and its text."""
    size, fillers = sizes(1_000, 2_500_000, vocabulary.numbers), st.sampled_from(".\n")
    modes = st.sampled_from([0o755, 0o744, 0o500, 0o654, 0o645, 0o611, 0o444, 0o600])
    return {
        "large": st.fixed_dictionaries({"padding": size, "filler": fillers}),
        "old": st.fixed_dictionaries({"age": sizes(3_600, 10**9)}),
        "future": st.fixed_dictionaries({"age": sizes(60, 10**8).map(lambda seconds: -seconds)}),
        "permissions": st.fixed_dictionaries({"permissions": modes}),
    }

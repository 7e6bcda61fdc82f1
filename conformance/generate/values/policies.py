"""Policies: the values that each key may and may not have, and the ways in which a file is saved."""

import json
from typing import Any

from hypothesis import strategies as st

from conformance.generate.values import patterns
from conformance.generate.values.basic import ODD_WORDS, PLAIN_WORDS, Vocabulary, sizes, weighted
from conformance.generate.values.paths import paths
from conformance.model.expected.policy import DEFAULTS

TRIGGERS = ("core_path", "deletion", "release")
_LISTS = [
    ["*.py"],
    ["b", "a", "b"],
    ["a", "Z", "_"],
    ["a b", "x#", "y!"],
    ["\U0001f600", "\uff5e"],
    ["10", "9"],
]
_LISTS += [["\u00e4", "z", "e\u0301", "\u00e9"], ["docs/", "docs", "/docs"]]
EDGE_VALUES: dict[str, list[Any]] = {
    "enabled": [True, True, True, False],
    "executor": ["ai_collab", " ", " padded ", "0", "Caf\u00e9 \U0001f600", 'a"\\/<&>\n\x1f\x7f\u2028'],
    "neighbour_limit": [0, 0, 1, 20, 999, 1000, 20.0, 0.0, 1000.0],
    "max_changed_files": [1, 2, 50, 1001, 100_000, 50.0, 100_000.0],
    "fallback": [
        "full",
        ["full"],
        ["pytest", "-x", "-x"],
        ["sh", "-c", "a && b"],
        ["run", ""],
        ["z", "\u00e9"],
    ],
    "full_suite_triggers": [[], [], ["deletion"], [*TRIGGERS[::-1]], ["release", "release"]],
    "core_paths": [[], *_LISTS],
    "test_patterns": _LISTS,
}
_PATTERNS = st.lists(paths(Vocabulary(2, 2)).flatmap(patterns.near), min_size=1, max_size=2)
_GRAMMARS: dict[str, st.SearchStrategy[Any]] = {
    "executor": PLAIN_WORDS | ODD_WORDS,
    "neighbour_limit": sizes(0, 1000),
    "max_changed_files": sizes(1, 100_000),
    "fallback": st.lists(PLAIN_WORDS | ODD_WORDS, min_size=1, max_size=4),
    "full_suite_triggers": st.lists(st.sampled_from(TRIGGERS), max_size=4),
    "core_paths": _PATTERNS,
    "test_patterns": _PATTERNS,
}
_EDGES = {key: st.sampled_from(values) for key, values in EDGE_VALUES.items()}
VALUES = {key: weighted((2, _GRAMMARS.get(key, edges)), (1, edges)) for key, edges in _EDGES.items()}
SECTIONS = st.fixed_dictionaries({}, optional=VALUES)

_BAD_PATTERNS = ["", "!a.py", "#a", " a", "a ", " ", "a\\b", "\\#a", "a\tb", "a\n", "a\x00", "a\x1f", "a\x7f"]
_BAD_LISTS: list[Any] = [*([each] for each in _BAD_PATTERNS), *(["fine", each] for each in _BAD_PATTERNS[:5])]
_BAD_LISTS += ["*.py", "", None, {}, [1], [None], [["a"]], True]
_BAD_TRIGGERS: list[Any] = [
    ["Release"],
    ["core_paths"],
    ["release", "disabled"],
    ["policy_changed"],
    [""],
    [1],
]
_INVALID: dict[str, list[Any]] = {
    "enabled": ["true", "false", 1, 0, None, "", [], 1.0],
    "executor": ["", 1, None, ["ai_collab"], True, {}],
    "neighbour_limit": [-1, 1001, 1.5, 0.5, "20", True, False, None, [20], 1e30, 2**32 + 5, -1.0, ""],
    "max_changed_files": [0, -1, 100_001, 2.5, "50", True, False, None, 2**64 + 5, 0.0],
    "fallback": ["", "Full", "none", "pytest -q", [], [1], ["make", None], [["make"]], None, True, {}],
    "full_suite_triggers": [
        *_BAD_TRIGGERS,
        [None],
        "release",
        "",
        None,
        {"release": True},
        {},
        ["constructor"],
    ],
    "core_paths": _BAD_LISTS,
    "test_patterns": [[], [], [], *_BAD_LISTS],
}
INVALID_SETTINGS = [{key: value} for key, values in _INVALID.items() for value in values]
_UNKNOWN = (
    "neighbor_limit Enabled core_path X-note x_note xylophone ax-b _comment $schema constructor __proto__"
)
UNKNOWN_SETTINGS = [
    {key: DEFAULTS.get(key.lower(), 20)} for key in (*_UNKNOWN.split(), "toString", "enabled ")
]


def whole(section: object) -> str:
    return json.dumps({"verification": {"test_scope": section}})


ON = whole({"enabled": True})
NOT_JSON = [
    "",
    "{ not json",
    ON[:-1],
    ON + " extra",
    ON[:-1] + ",}",
    "// a comment\n" + ON,
    ON.replace('"', "'"),
]
NOT_A_POLICY = [*NOT_JSON, " \n", "\ufeff", "[]", "null", "7", "false", '"text"', f"[{ON}]", ON * 2]
NOT_A_POLICY += [ON.replace("true", "True"), ON.encode("utf-16").decode("utf-8", "surrogateescape")]
_UNREADABLE = ('"executor": "caf\udce9"', '"neighbour_limit": NaN', '"neighbour_limit": 1e999')
NOT_A_POLICY += [ON.replace('"enabled": true', each) for each in _UNREADABLE]
_NOT_OBJECTS: tuple[Any, ...] = (None, [], "", False, 0, "on", True)
NOT_A_POLICY += [text for each in _NOT_OBJECTS for text in (whole(each), json.dumps({"verification": each}))]
ONLY_DEFAULTS = ["{}", '{"verification": {}}', whole({}), '{"enabled": true}', ON.replace("ver", "Ver")]
ONLY_DEFAULTS += [
    f'{{"{key}": {{"enabled": true}}}}' for key in ("test_scope", "verification", "verification.test_scope")
]


@st.composite
def files(draw: st.DrawFn, section: dict[str, Any]) -> str:
    """The section as editors and other tools save it."""
    document: dict[str, Any] = {"verification": {"test_scope": section}}
    if draw(st.booleans()):
        document = {
            draw(PLAIN_WORDS): None,
            "verification": {"strict": [1], "test_scope": section},
            "enabled": "no",
        }
    text = json.dumps(
        document, indent=draw(st.sampled_from([None, 2, "\t"])), ensure_ascii=draw(st.booleans())
    )
    escaped = (
        text.replace(" 1000.0", " 1e3").replace(" 20.0", " 2.0E+1").replace('"enabled"', '"en\\u0061bled"')
    )
    return draw(
        st.sampled_from([text, text + "\n", escaped, "\ufeff" + text, "\ufeff" + text.replace("\n", "\r\n")])
    )

"""Cases about reading the policy file."""

import json
from itertools import cycle
from typing import Any

from conformance.generate.draw import Draw
from conformance.generate.scenarios import edits
from conformance.generate.scenarios.project import start_project
from conformance.model import steps as s
from conformance.model.paths import POLICY_FILE

_PATTERN_LISTS = [
    *(["*.py"], ["src/core", "*.lock", "/setup.py"], ["b", "a", "b"], ["a", "Z", "_"], ["a b", "x#", "y!"]),
    *(
        ["\U0001f600", "\uff5e"],
        ["\u00e4", "z", "e\u0301", "\u00e9"],
        ["10", "9"],
        ["docs/", "docs", "/docs"],
    ),
]
VALID: dict[str, list[Any]] = {
    "enabled": [True, True, True, False],
    "executor": [
        "ai_collab",
        "other",
        " ",
        " padded ",
        "0",
        "Caf\u00e9 \U0001f600",
        'a"\\/<&>\n\x1f\x7f\u2028',
    ],
    "neighbour_limit": [0, 0, 1, 20, 999, 1000, 20.0, 0.0, 1000.0],
    "max_changed_files": [1, 2, 50, 1001, 100_000, 50.0, 100_000.0],
    "fallback": [
        *("full", ["full"], ["make", "test"], ["pytest", "-x", "-x", "--tb=short", "-q"]),
        *(["sh", "-c", "a && b"], ["run", ""], ["z", "\u00e9", "a"]),
    ],
    "full_suite_triggers": [
        *([], [], ["deletion"], ["release", "core_path"], ["release", "deletion", "core_path"]),
        ["release", "release"],
    ],
    "core_paths": [[], *_PATTERN_LISTS],
    "test_patterns": _PATTERN_LISTS,
}
_BAD_PATTERNS = ["", "!a.py", "#a", " a", "a ", " ", "a\\b", "\\#a", "a\tb", "a\n", "a\x00", "a\x1f", "a\x7f"]
_BAD_LISTS: list[Any] = [
    *([pattern] for pattern in _BAD_PATTERNS),
    *(["fine", pattern] for pattern in _BAD_PATTERNS[:5]),
    *("*.py", "", None, {}, [1], [None], [["a"]], True),
]
INVALID: dict[str, list[Any]] = {
    "enabled": ["true", "false", 1, 0, None, "", [], 1.0],
    "executor": ["", 1, None, ["ai_collab"], True, {}],
    "neighbour_limit": [-1, 1001, 1.5, 0.5, "20", True, False, None, [20], 1e30, 2**32 + 5, -1.0, ""],
    "max_changed_files": [0, -1, 100_001, 2.5, "50", True, False, None, 2**64 + 5, 0.0],
    "fallback": ["", "Full", "none", "pytest -q", [], [1], ["make", None], [["make"]], None, True, {}],
    "full_suite_triggers": [
        *(["Release"], ["core_paths"], ["release", "disabled"], ["policy_changed"], [""], [1], [None]),
        *("release", "", None, {"release": True}, {}, [["release"]], ["constructor"]),
    ],
    "core_paths": _BAD_LISTS,
    "test_patterns": [[], [], [], *_BAD_LISTS],
}
_UNKNOWN_KEYS = [
    *(
        "neighbor_limit",
        "Enabled",
        "core_path",
        "X-note",
        "x_note",
        "xylophone",
        "ax-b",
        "_comment",
        "$schema",
    ),
    *("constructor", "__proto__", "toString", "enabled "),
]
_GOOD = '{"verification": {"test_scope": {"enabled": true}}}'
_NOT_A_POLICY = [
    *(
        "",
        " \n",
        "\ufeff",
        "{",
        "[]",
        "null",
        "7",
        "false",
        '"text"',
        f"[{_GOOD}]",
        _GOOD + " extra",
        _GOOD * 2,
    ),
    *(_GOOD[:-1] + ",}", "// a comment\n" + _GOOD, _GOOD.replace('"', "'"), _GOOD.replace("true", "True")),
    _GOOD.replace('"enabled": true', '"executor": "caf\udce9"'),
    _GOOD.replace('"enabled": true', '"neighbour_limit": NaN'),
    _GOOD.replace('"enabled": true', '"neighbour_limit": 1e999'),
    _GOOD.encode("utf-16").decode("utf-8", "surrogateescape"),
    *(f'{{"verification": {value}}}' for value in ("null", "[]", '""', "false", "0", '"on"')),
    *(
        f'{{"verification": {{"test_scope": {value}}}}}'
        for value in ("null", "[]", '""', "false", "0", "true")
    ),
]
_ONLY_DEFAULTS = [
    *("{}", '{"verification": {}}', '{"verification": {"test_scope": {}}}', '{"enabled": true}'),
    *('{"test_scope": {"enabled": true}}', '{"verification": {"enabled": true}}'),
    *(
        '{"verification.test_scope": {"enabled": true}}',
        '{"Verification": {"test_scope": {"enabled": true}}}',
    ),
]


def valid_section(draw: Draw, most: int = 8) -> dict[str, Any]:
    return {key: draw.pick(VALID[key]) for key in draw.some(list(VALID), 0, most)}


def _save(draw: Draw, section: dict[str, Any]) -> None:
    """Writes the file in one of the ways that editors and other tools do."""
    document: dict[str, Any] = {"verification": {"test_scope": section}}
    if draw.chance(40):
        document = {"name": None, "verification": {"strict": [1], "test_scope": section}, "enabled": "no"}
    text = json.dumps(document, indent=draw.pick([None, 2, "\t"]), ensure_ascii=draw.chance(40))
    if draw.chance(15):
        text = (
            text.replace("1000.0", "1e3").replace(" 20.0", " 2.0E+1").replace('"enabled"', '"en\\u0061bled"')
        )
    text = draw.pick([text, text + "\n", "\ufeff" + text, "\ufeff" + text.replace("\n", "\r\n") + "\r\n"])
    draw.do(s.Write(POLICY_FILE, text))


def valid_policies(draw: Draw) -> None:
    start_project(draw)
    settings = [{key: value} for key, values in VALID.items() for value in values]
    for setting in draw.rotate_many("valid", settings, 2):
        notes = {draw.pick(["x-note", "x-", "x-enabled"]): draw.pick([None, {"a": [1.5]}, "text"])}
        _save(draw, valid_section(draw) | setting | (notes if draw.chance(30) else {}))
        _plan_an_edit(draw)
    missing: list[s.Step] = [s.Delete(POLICY_FILE), s.Delete(".prd_plugin"), s.Write(".prd_plugin", _GOOD)]
    if draw.chance(60):
        draw.do(draw.rotate("defaults", missing + [s.Write(POLICY_FILE, text) for text in _ONLY_DEFAULTS]))
        _plan_an_edit(draw)


def _plan_an_edit(draw: Draw) -> None:
    if draw.chance(70):
        draw.do(s.Commit())
    path = edits.edit(draw)
    draw.do(s.Plan(s.Changes(files=(path,) if draw.chance(25) else None)))


def invalid_policies(draw: Draw) -> None:
    start_project(draw)
    mistakes: list[str | dict[str, Any]] = [
        *_NOT_A_POLICY,
        *({key: value} for key, values in INVALID.items() for value in values),
        *({key: value} for key, value in zip(_UNKNOWN_KEYS, cycle([True, None, 20]))),
    ]
    for mistake in draw.rotate_many("invalid", mistakes, 9):
        if isinstance(mistake, str):
            draw.do(s.Write(POLICY_FILE, mistake))
        else:
            # A check that looks only at the settings in force must not get away with it.
            others = draw.pick([valid_section(draw, 2), {"enabled": True}, {"enabled": False}])
            _save(draw, others | mistake)
        if draw.chance(15):
            draw.do(s.Commit())
        draw.do(s.Plan(s.Changes(files=draw.pick([None, None, None, (), ("pkg/a.py",)]))))
    _save(draw, valid_section(draw))
    draw.do(s.Plan())

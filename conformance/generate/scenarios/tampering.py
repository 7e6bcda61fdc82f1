"""Cases that show an executor a good plan, and then the same plan with one thing wrong."""

from typing import Any

from conformance.generate.draw import Draw
from conformance.generate.scenarios.codebase import Codebase
from conformance.generate.scenarios.graphs import simple_analysis
from conformance.model import steps as s
from conformance.model import witnesses
from conformance.model.paths import POLICY_FILE

_WRONG_TYPES: dict[str, list[Any]] = {
    "schema_version": [1.0, None],
    "artifact_type": [None, 1],
    "strategy": [None, ["full"]],
    "reasons": [None, "", {}],
    "base_tree": [7, False, []],
    "changed_files": [None, {}, ""],
    "change_fingerprint": [7, False, {}],
    "policy": [None, [], "full"],
    "impact_requests": [None, {}],
    "requires": [None, [], True],
    "evidence_precedence": [None, "exact"],
    "fallback_conditions": [None, {}],
}
_NOT_PATHS = (
    "",
    "/pkg/a.py",
    "../outside.py",
    "pkg/../a.py",
    "./pkg/a.py",
    "pkg//a.py",
    "pkg/",
    "pkg/.",
    "..",
    "a\0",
)
_NO_FILES = s.Edit(("changed_files",), [])
_FORGERIES = [
    *((s.Edit((key,)),) for key in _WRONG_TYPES),
    *((s.Edit((key,), value),) for key, values in _WRONG_TYPES.items() for value in values),
    *(
        (s.Edit(("strategy",), strategy), s.Edit(("reasons",), reasons), *files)
        for strategy in ("none", "impact_scoped", "full", "everything")
        for reasons in ([], ["release"])
        for files in ((), (_NO_FILES,))
        # One that does follow would be a good plan, and a costly one to run.
        if strategy != ("full" if reasons else "none" if files else "impact_scoped")
    ),
]
_UNSEALED = [
    *(s.Edit(("plan", "plan_hash"), value) for value in ("sha256:" + "0" * 64, "", None, 7)),
    s.Edit(("plan", "plan_hash")),
    s.Edit(("plan", "policy", "neighbour_limit"), 999),
    s.Edit(("plan", "policy", "test_patterns"), ["nothing"]),
    s.Edit(("plan", "policy", "executor"), "someone-else"),
    s.Edit(("plan", "base_tree"), "0" * 40),
    s.Edit(("plan", "change_fingerprint"), "sha256:" + "0" * 64),
    s.Edit(("plan", "changed_files", 0, "digest"), "sha256:" + "0" * 64),
    s.Edit(("plan", "requires", "structural_expansion"), False),
    s.Edit(("plan", "impact_requests"), [{"path": "x", "axes": [], "limit": 0}]),
    s.Edit(("plan", "fallback_conditions"), []),
    s.Edit(("plan", "added"), True),
]


def tampered_plans(draw: Draw) -> None:
    codebase = Codebase(draw)
    command = [*codebase.command(), "one", "two words"]
    has_command = draw.chance(65)
    draw.do(s.Write(witnesses.FALLBACK_SCRIPT, witnesses.FALLBACK_TEXT, 0o755))
    codebase.build({"fallback": command} if has_command else {}, tests=2)
    for _ in range(draw.pick([1, 2, 2, 3, 0])):
        codebase.change_module()
    changed = codebase.plan(changes=codebase.changes(release=draw.chance(40)))
    analysis = simple_analysis(codebase, changed)
    draw.do(s.Execute("plan", analysis=analysis))
    for forgery in draw.rotate_many("forged", _FORGERIES, 4):
        draw.do(s.Execute("plan", draw.pick([True, None, False]), analysis, forgery))
    if changed:
        place = ("changed_files", draw.below(len(changed)), "path")
        forgery = (s.Edit(place, draw.rotate("path", _NOT_PATHS)),)
        draw.do(s.Execute("plan", draw.pick([True, None, False]), analysis, forgery))
    draw.do(s.Execute("plan", draw.pick([True, None, False]), analysis, _foreign_command(draw, command)))
    draw.do(
        s.Execute(
            "plan", draw.pick([True, None, False]), analysis, edits=(draw.rotate("unsealed", _UNSEALED),)
        )
    )
    if has_command:
        # The plan is honest, but the file no longer names its command, whatever HEAD and the index hold.
        invalid = {"enabled": True, "fallback": command, "neighbour_limit": -1}
        others: list[s.Step] = [s.WritePolicy({"enabled": True, "fallback": command[:-1]}), s.WritePolicy({})]
        draw.do(
            draw.pick([*others, s.WritePolicy(invalid), s.Write(POLICY_FILE, "{"), s.Delete(POLICY_FILE)])
        )
        draw.do(s.Execute("plan", draw.pick([True, False]), analysis))


def _foreign_command(draw: Draw, command: list[str]) -> tuple[s.Edit, ...]:
    near = [
        *(
            [*command, "more"],
            command[:-1],
            [*command[:-2], *command[:-3:-1]],
            [*command[:-1], "two", "words"],
        ),
        *(["sh", witnesses.FALLBACK_SCRIPT, "0"], command[:1]),
    ]
    foreign = s.Edit(("policy", "fallback"), draw.rotate("command", near))
    as_policy_change = (s.Edit(("reasons",), ["policy_changed"]), s.Edit(("strategy",), "full"))
    return (foreign, *as_policy_change) if draw.chance(30) else (foreign,)

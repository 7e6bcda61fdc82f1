"""Actions that show an executor a good plan, and then the same plan with one thing wrong."""

from typing import Any

from conformance.generate.walk.codebase import Codebase
from conformance.generate.walk.graphs import simple_analysis
from conformance.generate.walk.state import Action, Group, Walk, require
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


def _start(w: Walk) -> None:
    w.codebase = code = Codebase(w.draw)
    w.subjects = [*code.command(), "one", "two words"]
    w.policy = {"fallback": w.subjects} if w.draw.chance(65) else {}
    w.do(s.Write(witnesses.FALLBACK_SCRIPT, witnesses.FALLBACK_TEXT, 0o755))
    code.build(w.policy, tests=2)
    for _ in range(w.pick([1, 2, 2, 3, 0])):
        code.change_module()
    planned = w.remember(code.changes(release=w.draw.chance(40)), ask=False)
    w.plans[-1] = planned._replace(analysis=simple_analysis(code, planned.paths))
    w.do(s.Execute(planned.name, analysis=w.last.analysis))


def _sending(*forgery: s.Edit, edits: tuple[s.Edit, ...] = ()) -> Action:
    return lambda w: w.do(
        s.Execute(w.last.name, w.pick([True, None, False]), w.last.analysis, forgery, edits=edits)
    )


def _foreign_path(w: Walk) -> None:
    place = ("changed_files", w.pick(range(len(w.last.paths))), "path")
    _sending(s.Edit(place, w.draw.rotate("path", _NOT_PATHS)))(w)


def _foreign_command(w: Walk) -> None:
    command = w.subjects
    near = [
        [*command, "more"],
        command[:-1],
        [*command[:-2], *command[:-3:-1]],
        [*command[:-1], "two", "words"],
    ]
    foreign = w.draw.rotate("command", [*near, ["sh", witnesses.FALLBACK_SCRIPT, "0"], command[:1]])
    as_policy_change = (s.Edit(("reasons",), ["policy_changed"]), s.Edit(("strategy",), "full"))
    _sending(s.Edit(("policy", "fallback"), foreign), *as_policy_change * w.draw.chance(30))(w)


def _policy_gone(w: Walk) -> None:
    """The plan is honest, but the file no longer names its command, whatever HEAD and the index hold."""
    sections = [
        {"enabled": True, "fallback": w.subjects[:-1]},
        {},
        require(w.policy) | {"neighbour_limit": -1},
    ]
    w.do_one_of(*map(s.WritePolicy, sections), s.Write(POLICY_FILE, "{"), s.Delete(POLICY_FILE))
    _sending()(w)


TAMPER: Group = {"start": _start, "path": _foreign_path, "command": _foreign_command, "policy": _policy_gone}
FORGED = {str(number): _sending(*forgery) for number, forgery in enumerate(_FORGERIES)}
UNSEALED = {str(number): _sending(edits=(edit,)) for number, edit in enumerate(_UNSEALED)}

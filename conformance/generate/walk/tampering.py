"""Actions that show an executor a good plan, and then the same plan with one thing wrong."""

from conformance.generate.values.documents import defects
from conformance.generate.walk.codebase import Codebase
from conformance.generate.walk.graphs import simple_analysis
from conformance.generate.walk.state import Action, Group, Walk, require
from conformance.model import steps as s
from conformance.model import witnesses
from conformance.model.paths import POLICY_FILE

_PLAN = {
    **dict.fromkeys(("schema_version", "artifact_type", "strategy"), str),
    **dict.fromkeys(("base_tree", "change_fingerprint"), str | None),
    **dict.fromkeys(("reasons", "changed_files", "impact_requests"), list),
    **dict.fromkeys(("evidence_precedence", "fallback_conditions"), list),
    **dict.fromkeys(("policy", "requires"), dict),
}
_NOT_PATHS = ["", "a\0", *"/pkg/a.py ../outside.py pkg/../a.py ./pkg/a.py pkg//a.py pkg/ pkg/. ..".split()]
_NO_FILES = s.Edit(("changed_files",), [])
_FORGERIES = [
    *zip(defects(_PLAN)),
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
    code.build(w.policy, tests=2)
    for _ in range(w.pick([1, 2, 2, 3, 0])):
        code.change_module()
    w.execute(simple_analysis(code, w.remember(code.changes(release=w.draw.chance(40)), ask=False).paths))


def _sending(*forgery: s.Edit, edits: tuple[s.Edit, ...] = ()) -> Action:
    return lambda w: w.do(
        s.Execute(w.last.name, w.pick([True, None, False]), w.last.analysis, forgery, edits=edits)
    )


def _foreign_path(w: Walk) -> None:
    place = ("changed_files", w.pick(range(len(w.last.paths))), "path")
    _sending(s.Edit(place, w.draw.rotate("path", _NOT_PATHS)))(w)


def _foreign_command(w: Walk) -> None:
    require(w.last.paths or w.last.changes.release)  # What a `none` plan's command may be is open.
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
    require(w.last.paths or w.last.changes.release)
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

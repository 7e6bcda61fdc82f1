"""Actions about the protocol itself: the handshake, overlapping calls, and bad requests between good ones."""

from itertools import cycle
from typing import Any

from msgspec.structs import replace

from conformance.contract import ROLE_OF_METHOD
from conformance.generate.draw import Draw
from conformance.generate.walk.choices import text_of
from conformance.generate.walk.codebase import Codebase
from conformance.generate.walk.graphs import simple_analysis
from conformance.generate.walk.state import Group, Walk, taking
from conformance.model import steps as s
from conformance.model.paths import POLICY_FILE

Good = s.Plan | s.Execute | s.Accept

_NOT_JSON = (
    *("not json", "{", '{"jsonrpc":"2.0","id":1,"method":"plan","params":{', "{'id': 1}", "\udcff\udcfe{"),
    *("42", '"plan"', "null", "true", "}" * 70_000),
)
_METHODS = ("no-such-method", "Plan", "shutdown", "constructor", "__class__", "toString", "__proto__")
_WRONG_IDS: list[Any] = ["", "a" * 65, "{id}\0", " {id}", "\u0661", 7, None, True, ["{id}"]]
_WRONG_IDS += "UPPER -dash . .. {id}/ ./{id} {id}/pkg {id}/../{id}".split()
# A folder of that name is there, so only the id's form is wrong.
_SUFFIXES = ("\n", "_x", "A", ".x", " ", "\u00e9", "\u0661", "-" + "x" * 64)
_SHARED: dict[str, list[Any]] = {
    "base": [7, None, True, ["main"]],
    "changed_files": ["pkg/a.py", None, {}, [7], ["pkg/a.py", None], [["pkg/a.py"]], [{"path": "pkg/a.py"}]],
    "release": ["true", "false", 1, 0, None],
}
_WRONG_VALUES: dict[str, dict[str, list[Any]]] = {
    "plan": _SHARED
    | {"contract_version": ["99.0", "0.9", "1", "1.0.0", "1.99", "", 1.0, None], "run": [True]},
    "accept": _SHARED | {"outcome": [None, [], "passed", {}], "contract_version": ["1.0"]},
    "execute": {
        "plan": [None, [], "plan"],
        "run": ["false", 0, 1, None],
        "analysis": [None, [], "ok"],
        "base": ["main"],
    },
}
_UNKNOWN_KEYS = ("extra", "x-note", "workspace", "changedFiles", "constructor", "__proto__")


def _good(w: Walk, changes: s.Changes, *, ask: bool = False) -> dict[str, Good]:
    """A request for each method, whether the implementation has it or not."""
    name, _, changed, _ = w.remember(changes, ask=ask)
    execute = s.Execute(name, analysis=simple_analysis(w.code, changed))
    return {"plan": s.Plan(changes), "execute": execute, "accept": s.Accept(name, changes)}


def _start(w: Walk) -> None:
    w.codebase = Codebase(w.draw)
    w.code.build({}, tests=2)
    w.code.change_module()


def _ask_each_role(w: Walk, changes: s.Changes) -> None:
    w.do(*(step for method, step in _good(w, changes).items() if w.draw.has(ROLE_OF_METHOD[method])))


def _overlap(w: Walk) -> None:
    """Four workspaces that differ in every answer are asked one by one, and then all at once."""
    w.codebase = code = Codebase(w.draw)
    # A server that never waits in the middle of a selection still waits for a command.
    code.build({"fallback": code.command(), "full_suite_triggers": ["release"]}, tests=2)
    for then in (s.Twin(), s.Twin(), s.Twin(), s.Overlap()):
        w.do(s.Write(w.pick(code.modules), code.source() + "\n" * w.draw.fresh_number()))
        _ask_each_role(w, s.Changes())
        if w.draw.has("executor"):
            w.remember(s.Changes(release=True), ask=False)
            w.execute(None, run=True)
        w.do(then)


def _bad_requests(w: Walk) -> None:
    draw, good = w.draw, _good(w, w.code.changes(), ask=True)
    declared = [method for method in good if draw.has(ROLE_OF_METHOD[method])]
    if not declared:
        return
    for steps in draw.rotate_many("bad", _bad_steps(good, declared), 10):
        draw.do(*(replace(e, request_id=_any_id(draw)) if isinstance(e, s.Request) else e for e in steps))
        if draw.chance(20):
            draw.do_one_of(s.Handshake(), replace(good[draw.pick(declared)], request_id=_any_id(draw)))
    draw.do(*draw.rotate("late", _refused_late(draw, good, declared)))
    draw.do(*draw.rotate_many("undeclared", _undeclared(draw, good), 1), good[draw.pick(declared)])


def _bad_steps(good: dict[str, Good], declared: list[str]) -> list[list[s.Step]]:
    bad: list[list[s.Step]] = [[s.Send(line=line)] for line in _NOT_JSON]
    bad += [[s.Send(method=name)] for name in _METHODS]
    for method in declared:
        required = {"workspace_id", {"execute": "plan", "accept": "outcome"}.get(method, "workspace_id")}
        edits = [
            *(s.Edit(("workspace_id",), value) for value in (*_WRONG_IDS, "{id}-absent", "{id}0absent")),
            *(s.Edit((key,), value) for key, value in zip(_UNKNOWN_KEYS, cycle([True, None, "x"]))),
            *(s.Edit((key,)) for key in sorted(required)),
            *(s.Edit((key,), value) for key, values in _WRONG_VALUES[method].items() for value in values),
        ]
        bad += [[replace(good[method], edits=(edit,))] for edit in edits]
        bad += [[s.Send(method, by_position=params)] for params in ((), ("workspace_id",))]
        for plant in (s.Plant("-file", "file"), *map(s.Plant, _SUFFIXES)):
            bad.append(
                [plant, replace(good[method], edits=(s.Edit(("workspace_id",), "{id}" + plant.suffix),))]
            )
    return bad


def _refused_late(draw: Draw, good: dict[str, Good], declared: list[str]) -> list[list[s.Step]]:
    """Well-formed requests that fail part of the way through, each with a plain one straight after it."""
    policy = text_of(draw, POLICY_FILE)
    late: list[list[s.Step]] = []
    for plain in (good[method] for method in declared):
        if isinstance(plain, s.Execute):
            late.append([replace(plain, edits=(s.Edit(("plan", "plan_hash"), "sha256:" + "0" * 64),)), plain])
            continue
        for wrong in (s.Changes("no-such-branch", release=True), s.Changes(files=("../a.py",), release=True)):
            late.append([replace(plain, changes=wrong), plain])
        late.append([s.WritePolicy({"enabled": "yes"}), plain, s.Write(POLICY_FILE, policy), plain])
    return late


def _any_id(draw: Draw) -> int | str | None:
    return draw.pick([None, None, None, None, 0, "request-7", "7", 2**40])


def _undeclared(draw: Draw, good: dict[str, Good]) -> list[s.Step]:
    options: list[s.Step] = [
        replace(step, undeclared=True)
        for method, step in good.items()
        if not draw.has(ROLE_OF_METHOD[method])
    ]
    if draw.has("executor"):
        options.append(replace(good["execute"], forgery=(s.Edit(("schema_version",), "99.0"),)))
        if not draw.has("supplied"):
            options.append(replace(good["execute"], analysis=s.Analysis(), undeclared=True))
    if draw.has("consumer"):
        options.append(replace(good["accept"], edits=(s.Edit(("outcome", "schema_version"), "99.0"),)))
    return options


PROTOCOL: Group = {
    "enter": lambda w: w.draw.enter_state(),
    "start": _start,
    "handshake": taking(s.Handshake()),
    "each-role": lambda w: _ask_each_role(w, w.code.changes()),
    "overlap": _overlap,
    "bad-requests": _bad_requests,
}

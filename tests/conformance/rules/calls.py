"""Calls with a right answer, in a small project, and ways to spoil them. Nothing is built or started."""

import json
from dataclasses import replace
from functools import cache

from conformance.engine import requests
from conformance.model import effects, witnesses
from conformance.model import steps as s
from conformance.model.ecosystem import ecosystems
from conformance.model.expected.common import hash_of, without_hash
from conformance.model.expected.plan import right_plan
from conformance.model.expected.request import Planned, Setting, expect
from conformance.rules.history import Call
from conformance.transport import Message, Refusal, Result
from tests.conformance.drawing import EVERYTHING, world_after

T1, T2, T3, T4 = TESTS = [f"tests/test_{number}.py" for number in range(1, 5)]
EDIT = s.Write("a.py", "edited\n")
FALLBACK = ["sh", witnesses.FALLBACK_SCRIPT, "0", "two words"]
HANDSHAKE = {"name": "n", "version": "1", "contract_versions": ["1.0"], "roles": ["planner"]}
PROJECT = (
    *(s.Write(path, text) for path, text in ecosystems()["pytest"].runner_files.items()),
    s.Write(".gitignore", witnesses.GITIGNORE),
    s.Write(witnesses.FALLBACK_SCRIPT, witnesses.FALLBACK_TEXT),
    *(s.Write(path) for path in ("a.py", "b.py")),
    *map(s.WriteTest, TESTS),
)
# T1 reaches a.py through b.py, T2 and T3 are its neighbours, and T4 has nothing to do with it.
GRAPH = s.Analysis(
    (s.Edge("e1", T1, "b.py"), s.Edge("e2", "b.py", "a.py")),
    neighbours=tuple(s.Neighbour("a.py", test, "causal", 0.5) for test in (T2, T3)),
)


@cache
def _committed(section):
    return world_after(*PROJECT, s.WritePolicy(json.loads(section)), s.Commit())


def project(*steps, policy=None):
    world = _committed(json.dumps({"enabled": True, "neighbour_limit": 1} | (policy or {}))).copy()
    for step in steps:
        effects.apply(world, step)
    return world


def call(method, params, world, value=None, planned=None, workspace="w"):
    """It is refused if it has to be, and otherwise answered with the model's plan or reasons, or `value`."""
    params = {"workspace_id": workspace, **params} if method != "handshake" else params
    expected = expect(method, params, Setting(world, EVERYTHING, workspace, planned=planned))
    if expected.reasons is not None:
        value = {"accepted": not expected.reasons, "reasons": expected.reasons}
    reason = next(iter(expected.must_refuse), None)
    answer = Refusal(reason, f"bad {expected.policy_keys}") if reason else Result(value or expected.plan)
    return Call(0, Message(method, params), world, expected, answer)


def handshake():
    return call("handshake", {}, project(), HANDSHAKE)


def plan(*steps, policy=None, workspace="w", **params):
    return call("plan", params, project(*steps, policy=policy), workspace=workspace)


def accept(*steps, then=(), offer=None, outcome=None, **params):
    world = project(*steps)
    right = right_plan(world, params)
    planned = Planned(right if isinstance(right, dict) else right_plan(project(), {}), world)
    offered = requests.passing_outcome(s.Accept("plan", **offer or {}), planned) | (outcome or {})
    return call("accept", {"outcome": offered, **params}, project(*steps, *then))


def chosen(path, source="widened", changed_file=None, *evidence):
    return {"path": path, "source": source, "changed_file": changed_file, "evidence": list(evidence)}


REACHING = chosen(T1, "structural", "a.py", "e1", "e2")


def execute(*steps, then=(), policy=None, analysis=GRAPH, run=False, release=False, forgery=(), **outcome):
    """The outcome is scoped to T1, unless `outcome` says otherwise. `then` comes after the plan."""
    before, world = project(*steps, policy=policy), project(*steps, *then, policy=policy)
    right = right_plan(before, {"release": release})
    params = requests.execute_params(s.Execute("plan", run, analysis, forgery), right, world)
    value = {
        **{key: right[key] for key in ("schema_version", "plan_hash", "change_fingerprint")},
        **{key: [] for key in ("fallback_reasons", "unmapped", "limitations")},
        "artifact_type": "verification_outcome",
        "snapshot_id": "snap-1",
        "strategy": "impact_scoped",
        "selected_tests": [REACHING],
        "accounted": [file["path"] for file in right["changed_files"]],
        "commands": [{"argv": ["pytest"], "exit_code": 0 if run else None}],
        "status": "passed" if run else "not_run",
    }
    return call("execute", params, world, value | outcome, Planned(right, before))


def full(*reasons, **keys):
    return {"strategy": "full", "fallback_reasons": [*reasons], "selected_tests": [], "accounted": []} | keys


def scoped(*tests):
    keys = {"strategy": "impact_scoped", "fallback_reasons": [], "accounted": ["a.py"], "unmapped": []}
    return says(selected_tests=[*tests], **keys)


def saw(**fields):
    return lambda call: replace(call, **fields)


def refuses(reason, message="no", defect=None):
    return saw(answer=Refusal(reason, message, defect))


def serves(value=None):
    return saw(answer=Result(value or {}))


def says(*dropped, **keys):
    """A plan is hashed again, so that the edit is its only fault."""

    def spoil(call):
        value = {key: item for key, item in (call.result | keys).items() if key not in dropped}
        if call.method == "plan":
            facts = {key: value[key] for key in ("base_tree", "changed_files")}
            value["change_fingerprint"] = keys.get(
                "change_fingerprint", value["change_fingerprint"] and hash_of(facts)
            )
            value["plan_hash"] = keys.get("plan_hash", hash_of(without_hash(value)))
        return replace(call, answer=Result(value))

    return spoil


def answers_as(other):
    """It gives the plan that is right for another workspace or request."""
    return saw(answer=other.answer)

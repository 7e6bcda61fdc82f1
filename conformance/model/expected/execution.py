"""What holds for one `execute` request: the bounds within which an executor is free."""

from dataclasses import dataclass
from typing import Any

from conformance.contract import schema_problem
from conformance.model.expected.common import Doubt, describe, hash_of, is_test_file, without_hash
from conformance.model.expected.graph import Graph
from conformance.model.expected.plan import strategy_for
from conformance.model.expected.policy import InvalidPolicy, effective_policy
from conformance.model.paths import is_path, is_utf8
from conformance.model.witnesses import EXECUTOR_FOLDERS
from conformance.model.world import World

_NULL = type(None)
_PLAN_TYPES: dict[str, tuple[type, ...]] = {
    **dict.fromkeys(("schema_version", "artifact_type", "strategy", "plan_hash"), (str,)),
    **dict.fromkeys(("reasons", "changed_files", "impact_requests"), (list,)),
    **dict.fromkeys(("evidence_precedence", "fallback_conditions"), (list,)),
    **dict.fromkeys(("base_tree", "change_fingerprint"), (str, _NULL)),
    **dict.fromkeys(("policy", "requires"), (dict,)),
}
_ANALYSIS_TYPES: dict[str, tuple[type, ...]] = {
    **dict.fromkeys(("snapshot_id", "status", "change_fingerprint"), (str,)),
    **dict.fromkeys(("edges", "limitations", "neighbours"), (list,)),
    "total_edges": (int,),
}


@dataclass(frozen=True)
class Execution:
    plan: dict[str, Any]
    changed: frozenset[str]
    tests: frozenset[str]
    mode: str | None
    """`supplied`, `own`, or None if no analysis is sent and the executor makes none."""
    stale: frozenset[str]
    """Changed files whose mode or digest is no longer the plan's."""
    moved_on: bool
    unhealthy: frozenset[str]
    """The `analysis_*` conditions that hold."""
    malformed: bool
    graph: Graph | None
    """None where the analysis is not visible or not well formed."""


def _wrong_key(document: dict[str, Any], types: dict[str, tuple[type, ...]]) -> str | None:
    return next((key for key in types if key not in document or type(document[key]) not in types[key]), None)


def damage_to(plan: dict[str, Any]) -> str | None:
    """Why the plan must be refused in any workspace, if it must."""
    if key := _wrong_key(plan, _PLAN_TYPES):
        return f"its {key} is missing or of the wrong type"
    paths = [file.get("path") for file in plan["changed_files"] if isinstance(file, dict)]
    if bad := [path for path in paths if isinstance(path, str) and not is_path(path)]:
        return f"its changed path {bad[0]!r} is not a Path"
    if plan["strategy"] != strategy_for(plan["reasons"], plan["changed_files"]):
        return "its strategy does not follow from its reasons and changed files"
    return "its plan_hash is wrong" if plan["plan_hash"] != hash_of(without_hash(plan)) else None


def foreign_command(plan: dict[str, Any], world: World) -> str | None:
    """Why an undamaged plan must be refused here, if it must."""
    command = plan["policy"].get("fallback")
    if isinstance(command, list) and command != _fallback_on_disk(world):
        if plan["strategy"] == "none":
            raise Doubt("a none plan is honoured whatever the workspace says, yet its command is foreign")
        return "its fallback command is not the one in the workspace's policy file"
    return None


def _fallback_on_disk(world: World) -> Any:
    policy = effective_policy(world)
    return None if isinstance(policy, InvalidPolicy) else policy["fallback"]


def is_out_of_step(plan: dict[str, Any], world: World) -> bool:
    """Whether the policy file has come to differ from the plan in what an executor reads of it.

    The contract does not say which of the two an executor goes by.
    """
    policy = effective_policy(world)
    keys = ("fallback", "test_patterns", "neighbour_limit")
    return isinstance(policy, InvalidPolicy) or any(policy[key] != plan["policy"][key] for key in keys)


def execution(
    world: World, plan: dict[str, Any], analysis: dict[str, Any] | None, *, analyses: bool, moved_on: bool
) -> Execution:
    """For a sound plan. `analyses` says whether the executor has own mode."""
    if not all(world.ignores(folder, is_folder=True) for folder in EXECUTOR_FOLDERS):
        raise Doubt("the workspace does not ignore the executor's folders")
    changed = frozenset(file["path"] for file in plan["changed_files"])
    if not all(map(is_utf8, world.disk)) or changed & world.left_out:
        raise Doubt("a file's name is not UTF-8, or a changed file is left out of the checkout")
    tests = frozenset(path for path in world.disk if is_test_file(world, plan["policy"], path))
    malformed = analysis is not None and _is_malformed(analysis, plan)
    if analysis is None:
        graph = (
            None if analyses else Graph({"edges": [], "limitations": [], "neighbours": []}, changed, tests)
        )
        unhealthy = {"analysis_unavailable": not analyses}
    elif malformed:
        graph, unhealthy = None, {"analysis_degraded": True}
    else:
        ids = [edge.get("id") for edge in analysis["edges"] if isinstance(edge, dict)]
        if schema_problem("analysis", analysis) or len(set(ids)) < len(ids):
            raise Doubt("an analysis with a malformed entry may be refused, degraded or used")
        graph = Graph(analysis, changed, tests)
        unhealthy = {
            "analysis_unavailable": analysis["status"] == "unavailable",
            "analysis_degraded": analysis["status"] == "degraded" or analysis["total_edges"] != len(ids),
            "analysis_stale": analysis["change_fingerprint"] != plan["change_fingerprint"],
        }
    return Execution(
        plan,
        changed,
        tests,
        mode="supplied" if analysis is not None else "own" if analyses else None,
        stale=frozenset(f["path"] for f in plan["changed_files"] if f != describe(world, f["path"])),
        moved_on=moved_on,
        unhealthy=frozenset(reason for reason in unhealthy if unhealthy[reason]),
        malformed=malformed,
        graph=graph,
    )


def _is_malformed(analysis: dict[str, Any], plan: dict[str, Any]) -> bool:
    types = _ANALYSIS_TYPES
    if plan["change_fingerprint"] is None:
        # A string is then both stale and of the wrong type; reading it as malformed allows either answer.
        types = types | {"change_fingerprint": (_NULL,)}
    if type(analysis.get("total_edges")) is float and analysis["total_edges"].is_integer():
        raise Doubt("the contract calls 20.0 an integer only in the policy")
    return bool(_wrong_key(analysis, types)) or analysis["status"] not in ("ok", "degraded", "unavailable")

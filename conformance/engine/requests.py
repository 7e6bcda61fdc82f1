"""The params that a step sends. Executors and consumers get documents that the suite built."""

import copy
from collections.abc import Iterable
from typing import Any

import msgspec

from conformance.model import steps as s
from conformance.model.bulk import listed_files, spelled_out
from conformance.model.expected.common import Doubt, hash_of, is_test_file, without_hash
from conformance.model.expected.plan import assemble, impact_requests, right_plan
from conformance.model.expected.request import Planned
from conformance.model.world import World

Json = dict[str, Any]


def edited(document: Json, edits: Iterable[s.Edit]) -> Json:
    """An edit whose place is not there does nothing."""
    for edit in edits:
        document = dict(document)
        *above, last = edit.at
        holder: Any = document
        try:
            for key in above:
                holder[key] = copy.copy(holder[key])
                holder = holder[key]
            if isinstance(holder, dict) != isinstance(last, str):
                continue
            if edit.value is msgspec.UNSET:
                del holder[last]
            else:
                holder[last] = edit.value
        except (LookupError, TypeError):
            continue
    return document


def addressed(params: Json, step: s.Request, workspace_id: str) -> Json:
    params = edited({"workspace_id": workspace_id, **params}, step.edits)
    if isinstance(params.get("workspace_id"), str):
        params["workspace_id"] = params["workspace_id"].replace("{id}", workspace_id)
    return params


def change_params(changes: s.Changes, world: World) -> Json:
    base = changes.base
    if base is not None and changes.base_as != "name" and (commit := world.resolve(base)):
        stored = commit.stored(world.object_format)
        ids = {"id": stored.commit_id, "short-id": stored.commit_id[:12], "tree-id": stored.tree_id}
        base = ids[changes.base_as].decode()
    given = {"base": base, "changed_files": listed_files(changes, world), "release": changes.release}
    return {key: value for key, value in given.items() if value is not None}


def execute_params(step: s.Execute, plan: Json, world: World) -> Json:
    params: Json = {"plan": _forged(plan, step.forgery) if step.forgery else plan}
    if step.run is not None:
        params["run"] = step.run
    if step.analysis is not None and not world.analyser.withheld:
        analysis = spelled_out(step.analysis, [file["path"] for file in plan["changed_files"]], world)
        params["analysis"] = _analysis(analysis, params["plan"], world.analyser)
    return params


def _forged(plan: Json, forgery: tuple[s.Edit, ...]) -> Json:
    """Everything that follows from the edits is put right, so that they are the plan's only defect."""
    forged, touched = edited(plan, forgery), {edit.at[0] for edit in forgery}
    files = forged.get("changed_files")
    if isinstance(files, list) and all(isinstance(file, dict) for file in files):
        if "change_fingerprint" not in touched and plan["change_fingerprint"]:
            forged["change_fingerprint"] = hash_of(
                {"base_tree": forged.get("base_tree"), "changed_files": files}
            )
        if "impact_requests" not in touched:
            paths = [file.get("path") for file in files] if forged.get("strategy") == "impact_scoped" else []
            forged["impact_requests"] = impact_requests(paths, plan["policy"]["neighbour_limit"])
    return forged if "plan_hash" in touched else forged | {"plan_hash": hash_of(without_hash(forged))}


def _analysis(analysis: s.Analysis, plan: Json, defects: s.SpoilAnalysis) -> Json:
    current = plan.get("change_fingerprint")
    text = current if isinstance(current, str) else hash_of(None)
    fingerprints = {
        "current": current,
        "other": hash_of("other changes"),
        "null": None,
        "plan-hash": plan.get("plan_hash"),
        "last-digit": text[:-1] + ("1" if text.endswith("0") else "0"),
    }
    entries = {
        "edges": [_edge(edge) for edge in analysis.edges],
        "limitations": [{"path": each.path, "kind": each.kind} for each in analysis.limitations],
        "neighbours": [msgspec.structs.asdict(each) for each in analysis.neighbours],
    }
    document: Json = {
        "snapshot_id": analysis.snapshot_id,
        "change_fingerprint": fingerprints[defects.fingerprint],
        "status": defects.status,
        "total_edges": max(0, len(analysis.edges) + defects.miscount),
        **entries,
    }
    if analysis.further_keys:
        for holder in (document, *(entry for listed in entries.values() for entry in listed)):
            holder["confidence"] = 0
    return edited(document, defects.edits)


def _edge(edge: s.Edge) -> Json:
    return {
        "id": edge.id,
        "from": edge.source,
        "to": edge.target,
        "type": edge.type,
        "rule_id": f"suite.{edge.type}",
        "basis": edge.basis,
        "runtime_status": edge.runtime_status,
        **({"lines": list(edge.lines)} if edge.lines else {}),
    }


def baseline_plan(world: World) -> Json:
    plan = right_plan(world, {})
    if not isinstance(plan, dict):
        raise Doubt("there is no plan to make a baseline from")
    triggers = sorted({*plan["policy"]["full_suite_triggers"], "release"})
    policy = plan["policy"] | {"fallback": "full", "full_suite_triggers": triggers}
    return assemble(plan["base_tree"], plan["changed_files"], policy, sorted([*plan["reasons"], "release"]))


def _widened(path: str) -> Json:
    return {"path": path, "source": "widened", "changed_file": None, "evidence": []}


def passing_outcome(step: s.Accept, planned: Planned) -> Json:
    plan = planned.plan
    strategy = step.strategy or plan["strategy"]
    paths = [file["path"] for file in plan["changed_files"]] if strategy == "impact_scoped" else []
    tests = [path for path in paths if is_test_file(planned.world, plan["policy"], path)]
    selected = [
        {"path": path, "source": "exact", "changed_file": path, "evidence": []}
        for path in tests
        if path not in step.unselected
    ]
    more = [f"tests/test_wide_{number}.py" for number in range(step.widened) if strategy == "impact_scoped"]
    if strategy == "impact_scoped" and (not selected or len(tests) < len(paths)):
        selected.append(_widened("tests/test_wide.py"))
    commands = [{"argv": ["pytest", *named], "exit_code": 0} for named in (*zip(more), ())]
    reason = "plan_full" if plan["strategy"] == "full" else "executor_choice"
    return {
        "schema_version": "1.0",
        "artifact_type": "verification_outcome",
        "plan_hash": plan["plan_hash"],
        "change_fingerprint": plan["change_fingerprint"],
        "snapshot_id": "snap-1",
        "strategy": strategy,
        "fallback_reasons": [reason] if strategy == "full" else [],
        "selected_tests": [*map(_widened, more), *selected],
        # The order of an outcome's arrays is free.
        "accounted": [path for path in reversed(paths) if path not in step.unaccounted],
        "unmapped": [],
        "limitations": [],
        "commands": [] if strategy == "none" else commands,
        "status": "passed",
    }

"""The reasons for which a consumer must turn an outcome down."""

from typing import Any

from conformance.contract import schema_problem
from conformance.model.expected.common import is_test_file
from conformance.model.expected.plan import right_plan
from conformance.model.world import World

_WIDTH = ("none", "impact_scoped", "full")


def shape_problem(outcome: Any) -> str | None:
    if problem := schema_problem("outcome", outcome):
        return problem
    paths = [test["path"] for test in outcome["selected_tests"]]
    return "$.selected_tests: a test is named twice" if len(set(paths)) < len(paths) else None


def right_reasons(world: World, params: dict[str, Any], fresh: dict[str, Any]) -> list[str]:
    outcome = params["outcome"]
    is_unknown = "changes_unknown" in fresh["reasons"]
    applies = {
        "changes_unknown": is_unknown,
        "not_passed": outcome["status"] != "passed"
        or any(command["exit_code"] != 0 for command in outcome["commands"])
        or (outcome["strategy"] != "none" and not outcome["commands"]),
        "partial_list": "changed_files" in params
        and world.is_git
        and not is_unknown
        and _omits_changes(world, params, fresh),
        "stale": any(outcome[key] != fresh[key] for key in ("plan_hash", "change_fingerprint"))
        or "stale_plan" in outcome["fallback_reasons"],
        "too_narrow": _WIDTH.index(outcome["strategy"]) < _WIDTH.index(fresh["strategy"]),
        "unaccounted": outcome["strategy"] == "impact_scoped" and _leaves_a_gap(world, outcome, fresh),
    }
    return sorted(reason for reason in applies if applies[reason])


def _paths(plan: dict[str, Any]) -> set[str]:
    return {file["path"] for file in plan["changed_files"]}


def _omits_changes(world: World, params: dict[str, Any], fresh: dict[str, Any]) -> bool:
    unlisted = right_plan(world, {key: value for key, value in params.items() if key != "changed_files"})
    assert isinstance(unlisted, dict), "dropping the list cannot give a reason to refuse"
    return "changes_unknown" in unlisted["reasons"] or not _paths(unlisted) <= _paths(fresh)


def _leaves_a_gap(world: World, outcome: dict[str, Any], fresh: dict[str, Any]) -> bool:
    unselected = _paths(fresh) - {test["path"] for test in outcome["selected_tests"]}
    return (
        bool(outcome["unmapped"])
        or not _paths(fresh) <= set(outcome["accounted"])
        or any(is_test_file(world, fresh["policy"], path) for path in sorted(unselected))
    )

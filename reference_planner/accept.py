"""The consumer: is an outcome evidence for the changes as they stand now?"""

from collections.abc import Sequence
from pathlib import Path

from reference_planner import git, patterns
from reference_planner.changes import Changes, find_changes
from reference_planner.outcome import STRATEGIES, check_outcome
from reference_planner.plan import Json, make_plan


def accept(
    root: Path,
    outcome: Json,
    *,
    base: str | None = None,
    changed_files: Sequence[str] | None = None,
    release: bool = False,
) -> Json:
    check_outcome(outcome)
    plan = make_plan(root, base=base, changed_files=changed_files, release=release)
    applies = {
        "changes_unknown": changes_unknown(plan),
        "not_passed": not_passed(outcome),
        "partial_list": changed_files is not None and partial_list(root, base, plan),
        "stale": stale(outcome, plan),
        "too_narrow": too_narrow(outcome, plan),
        "unaccounted": unaccounted(outcome, plan),
    }
    reasons = sorted(reason for reason, holds in applies.items() if holds)
    return {"accepted": not reasons, "reasons": reasons}


def changes_unknown(plan: Json) -> bool:
    return "changes_unknown" in plan["reasons"]


def not_passed(outcome: Json) -> bool:
    return (
        outcome["status"] != "passed"
        or any(command["exit_code"] != 0 for command in outcome["commands"])
        or (outcome["strategy"] != "none" and not outcome["commands"])
    )


def partial_list(root: Path, base: str | None, plan: Json) -> bool:
    if changes_unknown(plan):
        return False
    actual = find_changes(root, base, None)
    return bool(omitted_files(actual, plan)) if actual.unknown is None else git.is_git_workspace(root)


def omitted_files(actual: Changes, plan: Json) -> set[str]:
    return _paths(actual.files) - _paths(plan["changed_files"])


def stale(outcome: Json, plan: Json) -> bool:
    return (
        outcome["plan_hash"] != plan["plan_hash"]
        or outcome["change_fingerprint"] != plan["change_fingerprint"]
        or "stale_plan" in outcome["fallback_reasons"]
    )


def too_narrow(outcome: Json, plan: Json) -> bool:
    return STRATEGIES.index(outcome["strategy"]) < STRATEGIES.index(plan["strategy"])


def unaccounted(outcome: Json, plan: Json) -> bool:
    return outcome["strategy"] == "impact_scoped" and bool(unaccounted_files(outcome, plan))


def unaccounted_files(outcome: Json, plan: Json) -> set[str]:
    missing = _paths(plan["changed_files"]) - set(outcome["accounted"])
    unselected = changed_test_files(plan) - _paths(outcome["selected_tests"])
    return set(outcome["unmapped"]) | missing | unselected


def changed_test_files(plan: Json) -> set[str]:
    is_test = patterns.matcher(plan["policy"]["test_patterns"])
    regular = [file for file in plan["changed_files"] if file["mode"] in ("file", "executable")]
    return set(filter(is_test, _paths(regular)))


def _paths(entries: list[Json]) -> set[str]:
    return {entry["path"] for entry in entries}

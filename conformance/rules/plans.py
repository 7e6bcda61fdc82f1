"""The parts of a plan, as the `plan.*` rules read them from the right one and the given one alike."""

from collections.abc import Iterator
from typing import Any

from conformance.model.expected.common import same
from conformance.rules.history import Call, History

Plan = dict[str, Any]
FILE_KEYS = ("path", "mode", "digest")
_KEY_SET = frozenset(FILE_KEYS)
MISSING = "<missing>"


def plans_of(call: Call) -> tuple[Plan, Plan] | None:
    """The right plan and the given one. What remotes do to a plan is for `plan.remote-neutral` alone."""
    right, given = call.expected.plan, call.result
    return (right, given) if right and given is not None and call.side != "exposed" else None


def files_of(plan: Plan) -> Any:
    files = plan.get("changed_files", MISSING)
    if isinstance(files, list) and {*map(type, files)} <= {dict}:
        # Nearly always there is nothing to add or drop, and there may be thousands.
        if all(map(_KEY_SET.__eq__, map(frozenset, files))):
            return files
        return [{key: file.get(key, MISSING) for key in FILE_KEYS} for file in files]
    return files


def paths_of(plan: Plan) -> list[Any] | None:
    files = plan.get("changed_files")
    if not isinstance(files, list):
        return None
    return [file.get("path") if isinstance(file, dict) else file for file in files]


def facts_of(plan: Plan) -> Plan:
    return {"base_tree": plan.get("base_tree", MISSING), "changed_files": files_of(plan)}


def agrees_in_substance(right: Plan, given: Plan) -> bool:
    decides_alike = all(same(right[key], given.get(key, MISSING)) for key in ("policy", "reasons"))
    return decides_alike and same(facts_of(right), facts_of(given))


def same_requests(call: Call, history: History, *, listed: bool) -> Iterator[Call]:
    """Earlier calls for the same changes and policy, the latest first."""
    assert call.expected.plan
    for other in reversed(history.before(call)):
        right = other.expected.plan
        if other.method == "plan" and right and other.side != "exposed":
            is_same = right["plan_hash"] == call.expected.plan["plan_hash"]
            if is_same and ("changed_files" in other.params) == listed:
                yield other

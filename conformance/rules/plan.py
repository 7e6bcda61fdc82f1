"""The `plan.*` rules.

Each reads only its own part of a plan, and takes the other parts as the planner gave them. So a planner
that lists the wrong files is not blamed for its reasons or its hashes as well.
"""

from collections.abc import Iterator
from typing import Any

import rfc8785

from conformance.model.expected.common import hash_of, same, without_hash
from conformance.model.expected.plan import FIXED_INSTRUCTIONS, impact_requests, strategy_for
from conformance.rules.history import Call, History
from conformance.rules.rule import UPHELD, Broken, Verdict, refusal_verdict, rule, show, unexplained_refusal
from conformance.transport import Refusal, Result

Plan = dict[str, Any]
_FILE_KEYS = ("path", "mode", "digest")
_MISSING = "<missing>"


def _plans(call: Call) -> tuple[Plan, Plan] | None:
    """The right plan and the given one. What remotes do to a plan is for `plan.remote-neutral` alone."""
    right, given = call.expected.plan, call.result
    return (right, given) if right and given is not None and call.side != "exposed" else None


def _files(plan: Plan) -> Any:
    files = plan.get("changed_files", _MISSING)
    if isinstance(files, list) and all(isinstance(file, dict) for file in files):
        return [{key: file.get(key, _MISSING) for key in _FILE_KEYS} for file in files]
    return files


def _facts(plan: Plan) -> Plan:
    return {"base_tree": plan.get("base_tree", _MISSING), "changed_files": _files(plan)}


def _decisions(plan: Plan) -> Plan:
    return {key: plan.get(key, _MISSING) for key in ("policy", "reasons")}


def agrees_in_substance(right: Plan, given: Plan) -> bool:
    return same(_facts(right) | _decisions(right), _facts(given) | _decisions(given))


def _wrong_files(right: Plan, given: Plan) -> Broken | None:
    wanted, found = _files(right), _files(given)
    if same(wanted, found):
        return None
    if not (
        isinstance(found, list) and all(isinstance(f, dict) and isinstance(f["path"], str) for f in found)
    ):
        return Broken(
            "changed_files is not a list of files.", {"changed_files": wanted}, {"changed_files": found}
        )
    due, listed = ({file["path"]: file for file in files} for files in (wanted, found))
    if "changes_unknown" in right["reasons"]:
        fact = "The changes cannot be listed exactly, so changed_files must be empty."
    elif due.keys() - listed.keys():
        fact = f"changed_files lacks {show(due.keys() - listed.keys())}."
    elif listed.keys() - due.keys():
        fact = f"changed_files should not hold {show(listed.keys() - due.keys())}."
    elif due != listed:
        fact = f"The mode or digest of {show(path for path in due if due[path] != listed[path])} is wrong."
    else:
        return Broken(
            "changed_files is not sorted by code point, once each.", list(due), [f["path"] for f in found]
        )
    return Broken(fact, {"changed_files": due}, {"changed_files": listed})


@rule("plan.exact-changes", "plan")
def exact_changes(call: Call, history: History) -> Verdict:
    if call.side == "exposed":
        return None
    is_listed = isinstance(call.params, dict) and "changed_files" in call.params
    if verdict := refusal_verdict(call, "unknown_base"):
        return verdict
    if not (plans := _plans(call)):
        return None if is_listed else _no_plan(call)
    right, given = plans
    if not is_listed and (wrong := _wrong_files(right, given)):
        return wrong
    # With a list, a planner that is wrong about whether the changes are known is wrong about the list.
    if given.get("base_tree", _MISSING) != right["base_tree"] and not _wrong_files(right, given):
        return Broken(
            "base_tree is wrong.",
            {"base_tree": right["base_tree"]},
            {"base_tree": _facts(given)["base_tree"]},
        )
    return None if is_listed else UPHELD


def _no_plan(call: Call) -> Broken | None:
    if call.expected.plan and isinstance(call.answer, Result):
        return Broken("The result is not an object.")
    if call.expected.plan and call.refused_as("invalid_path") and "changed_files" not in call.params:
        return Broken("A request without a list was refused as invalid_path.")
    return unexplained_refusal(call, "invalid_policy", "invalid_path", "unknown_base")


@rule("plan.explicit-list", "plan")
def explicit_list(call: Call, history: History) -> Verdict:
    if call.side == "exposed" or not isinstance(call.params, dict):
        return None
    is_listed, plans = "changed_files" in call.params, _plans(call)
    if is_listed and (verdict := refusal_verdict(call, "invalid_path")):
        return verdict
    if plans is None:
        return _no_plan(call) if is_listed else None
    if is_listed and (wrong := _wrong_files(*plans)):
        return wrong
    for other in _same_request(call, history, listed=not is_listed):
        both_right = (
            other.result and same(_facts(other.result), _facts(plans[0])) and not _wrong_files(*plans)
        )
        if both_right and not same(other.result, call.result):
            return Broken(
                "Listing exactly git's changes gives another plan than no list.", other.result, call.result
            )
    return UPHELD if is_listed else None


def _same_request(call: Call, history: History, *, listed: bool) -> Iterator[Call]:
    """Earlier calls for the same changes and policy."""
    assert call.expected.plan
    for other in history.before(call):
        right = other.expected.plan
        if other.method == "plan" and right and other.side != "exposed":
            is_same = right["plan_hash"] == call.expected.plan["plan_hash"]
            if is_same and ("changed_files" in other.params) == listed:
                yield other


@rule("plan.escalation", "plan")
def escalation(call: Call, history: History) -> Verdict:
    if not (plans := _plans(call)):
        return None
    right, given = plans
    wanted = {key: right[key] for key in ("reasons", "strategy")}
    found = {key: given.get(key, _MISSING) for key in wanted}
    reasons = found["reasons"] if isinstance(found["reasons"], list) else []
    unknown_differs = ("changes_unknown" in reasons) != ("changes_unknown" in right["reasons"])
    rests_on_other_faults = _wrong_files(right, given) or not same(given.get("policy"), right["policy"])
    if same(wanted, found) or (rests_on_other_faults and not unknown_differs):
        return None if rests_on_other_faults else UPHELD
    if missing := [reason for reason in right["reasons"] if reason not in reasons]:
        return Broken(f"reasons lacks {show(missing)}.", wanted, found)
    if extra := [reason for reason in reasons if reason not in right["reasons"]]:
        return Broken(f"reasons holds {show(extra)}, which does not apply.", wanted, found)
    if found["reasons"] != right["reasons"]:
        return Broken("reasons is not a sorted list.", wanted, found)
    return Broken(f"The strategy must be {strategy_for(reasons, right['changed_files'])}.", wanted, found)


@rule("plan.instructions", "plan")
def instructions(call: Call, history: History) -> Verdict:
    if not (plans := _plans(call)):
        return None
    right, given = plans
    if given.keys() != right.keys():
        return Broken(
            f"The plan lacks or adds {show(given.keys() ^ right.keys())}.", sorted(right), sorted(given)
        )
    if not isinstance(given["plan_hash"], str) or not isinstance(given["change_fingerprint"], str | None):
        return Broken("plan_hash or change_fingerprint is not a string.")
    files, policy = given["changed_files"], given["policy"]
    if not (
        isinstance(files, list) and all(isinstance(f, dict) and f.keys() == set(_FILE_KEYS) for f in files)
    ):
        return Broken("An entry of changed_files does not have exactly path, mode and digest.")
    limit = (policy if isinstance(policy, dict) else {}).get(
        "neighbour_limit", right["policy"]["neighbour_limit"]
    )
    paths = [file["path"] for file in files] if given["strategy"] == "impact_scoped" else []
    wanted = FIXED_INSTRUCTIONS | {"impact_requests": impact_requests(paths, limit)}
    if wrong := [key for key in wanted if not same(given[key], wanted[key])]:
        return Broken(
            f"{show(wrong)} is not as the contract shows.",
            *({k: p[k] for k in wrong} for p in (wanted, given)),
        )
    return UPHELD


@rule("plan.hash-deterministic", "plan")
def hash_deterministic(call: Call, history: History) -> Verdict:
    if not call.expected.plan or call.side == "exposed":
        return None
    first = next(_same_request(call, history, listed="changed_files" in call.params), None)
    if first is None or (first.result is None and call.result is None):
        return None
    if same(first.result, call.result):
        return UPHELD
    answers = (
        c.result or {"refused": c.answer.reason if isinstance(c.answer, Refusal) else None}
        for c in (first, call)
    )
    return Broken(
        f"The same changes and policy gave another plan{_what_else_differs(first, call)}.", *answers
    )


def _what_else_differs(first: Call, second: Call) -> str:
    one, other = first.world, second.world
    differences = {
        "the list's order or spelling": first.params.get("changed_files")
        != second.params.get("changed_files"),
        "the workspace's place": first.params["workspace_id"] != second.params["workspace_id"],
        "the environment": one.environment != other.environment,
        "git's settings": one.git_settings != other.git_settings,
        "what is staged": one.index != other.index,
        "the branch or commit": (one.head, one.head_commit) != (other.head, other.head_commit),
    }
    named = [name for name in differences if differences[name]]
    return f" (what differs: {'; '.join(named)})" if named else ""


@rule("plan.hash-sensitive", "plan")
def hash_sensitive(call: Call, history: History) -> Verdict:
    verdict: Verdict = None
    if not (plans := _plans(call)):
        return None
    for other in history.before(call):
        if other.method != "plan" or not (earlier := _plans(other)):
            continue
        for key, part in (("change_fingerprint", _facts), ("plan_hash", _facts), ("plan_hash", _decisions)):
            # A difference that the planner did not see is a fault of another rule.
            if all(part(now) != part(then) for now, then in zip(plans, earlier, strict=True)):
                if plans[1].get(key) == earlier[1].get(key):
                    return Broken(
                        f"Two plans that differ have the same {key}.", part(earlier[1]), part(plans[1])
                    )
                verdict = UPHELD
    return verdict


@rule("plan.hash-canonical", "plan")
def hash_canonical(call: Call, history: History) -> Verdict:
    if not (plans := _plans(call)):
        return None
    given = plans[1]
    reasons = given.get("reasons")
    says_unknown = isinstance(reasons, list) and "changes_unknown" in reasons
    hashed = {
        "change_fingerprint": {key: given.get(key) for key in ("base_tree", "changed_files")},
        "plan_hash": without_hash(given),
    }
    if says_unknown or ("changes_unknown" in plans[0]["reasons"] and given.get("change_fingerprint") is None):
        del hashed["change_fingerprint"]
        if given.get("change_fingerprint", _MISSING) is not None:
            return Broken("The changes are unknown, so change_fingerprint must be null.")
    for key, value in hashed.items():
        try:
            right_hash = hash_of(value)
        except (rfc8785.CanonicalizationError, UnicodeError) as error:
            return Broken(f"The plan has no canonical form: {error}.")
        if given.get(key) != right_hash:
            return Broken(
                f"{key} is not the hash of these canonical bytes: {rfc8785.dumps(value).decode()}",
                {key: right_hash},
                {key: given.get(key)},
            )
    return UPHELD

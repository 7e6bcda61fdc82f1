"""The rules about a plan's hashes."""

from typing import Any

import rfc8785

from conformance.model.expected.common import hash_of, same, without_hash
from conformance.rules import surroundings
from conformance.rules.history import Call, History
from conformance.rules.plans import (
    MISSING,
    Plan,
    agrees_in_substance,
    files_of,
    paths_of,
    plans_of,
    same_requests,
)
from conformance.rules.rule import Check, Verdicts, check, faults_only, rule

_OWN = ("own-process",)
SAME_ANYWHERE = {
    "varies-by-itself": Check("Asking again gives the same plan."),
    "varies-by-place": Check("The place on disk makes no difference."),
    "varies-by-environment": Check("The locale, time zone and hash seed make no difference.", needs=_OWN),
}


@rule(
    surroundings.RULE,
    "plan",
    checks={
        **SAME_ANYWHERE,
        "varies-by-git-variables": Check("Inherited GIT_* variables make no difference.", needs=_OWN),
        "varies-by-git-settings": Check("Git's display settings make no difference."),
        "varies-by-git-state": Check("What is staged, and the branch, make no difference."),
        "varies-by-spelling": Check("A list's order and spelling make no difference."),
    },
)
def hash_deterministic(call: Call, history: History) -> Verdicts:
    right = call.expected.plan
    if not right or call.side == "exposed":
        return
    first = next(same_requests(call, history, listed="changed_files" in call.params), None)
    if first is None or (first.result is None and call.result is None):
        return
    answers = first.result, call.result
    verdicts = surroundings.sameness(first, call, answers, is_same=same(*answers))
    if all(answer and agrees_in_substance(right, answer) for answer in answers):
        yield from verdicts if call.result and call.result.get("plan_hash") else faults_only(verdicts)
    elif _situation(first) == _situation(call):
        # Otherwise the plans differ because one of them is wrong, which another rule has said.
        yield from faults_only(verdicts)


def _situation(call: Call) -> object:
    return call.world.content_key(), bool(call.params.get("release")), call.params.get("base")


_PARTS = {
    "path": "a changed file's path",
    "content": "a changed file's content",
    "mode": "a changed file's mode",
}
_PARTS |= {"base": "the base tree", "policy": "the policy", "reasons": "the reasons"}


def _parts(plan: Plan) -> dict[str, Any]:
    files = files_of(plan)
    entries = files if isinstance(files, list) and {*map(type, files)} <= {dict} else None
    return {
        "path": paths_of(plan),
        "content": entries and [file["digest"] for file in entries],
        "mode": entries and [file["mode"] for file in entries],
        "base": plan.get("base_tree", MISSING),
        "policy": plan.get("policy", MISSING),
        "reasons": plan.get("reasons", MISSING),
    }


def _is_unshown(value: Any) -> bool:
    return value in (MISSING, None) or (
        isinstance(value, list) and bool(value) and all(map(_is_unshown, value))
    )


@rule(
    "plan.hash-sensitive",
    "plan",
    checks={
        f"blind-to-{part}": Check(f"A difference in {words} moves the hash.", is_essential=part == "content")
        for part, words in _PARTS.items()
    },
)
def hash_sensitive(call: Call, history: History) -> Verdicts:
    if not (plans := plans_of(call)):
        return
    now_due, now_given = map(_parts, plans)
    for other in history.before(call):
        if other.method != "plan" or not (earlier := plans_of(other)):
            continue
        due, given = map(_parts, earlier)
        moved = [part for part in _PARTS if due[part] != now_due[part]]
        if "path" in moved:
            moved = [part for part in moved if part not in ("content", "mode")]
        # A planner that prints the wrong thing has broken another rule. Printing nothing is no excuse.
        seen = [
            p for p in moved if given[p] != now_given[p] or _is_unshown(given[p]) or _is_unshown(now_given[p])
        ]
        is_of_facts = bool({*seen} - {"policy", "reasons"})
        if not seen or (is_of_facts and (due["path"], now_due["path"]) != (given["path"], now_given["path"])):
            continue
        keys = ("change_fingerprint", "plan_hash") if is_of_facts else ("plan_hash",)
        name = f"blind-to-{seen[0]}"
        if stuck := [key for key in keys if plans[1].get(key) == earlier[1].get(key)]:
            fact = f"Two plans that differ in {_PARTS[seen[0]]} have the same {stuck[0]}."
            yield check(name, fact, {seen[0]: due[seen[0]]}, {seen[0]: now_due[seen[0]]})
        elif len({*moved} - {"reasons"}) <= 1:
            # With two differences, either may be the one that moved the hash.
            yield check(name)


@rule(
    "plan.hash-canonical",
    "plan",
    checks={
        "wrong-plan-hash": Check("plan_hash is the hash of the plan without it."),
        "wrong-change-fingerprint": Check("change_fingerprint is the hash of base_tree and changed_files."),
        "fingerprint-of-unknown-changes": Check("Unknown changes have no fingerprint."),
    },
)
def hash_canonical(call: Call, history: History) -> Verdicts:
    if not (plans := plans_of(call)):
        return
    given = plans[1]
    reasons = given.get("reasons")
    says_unknown = isinstance(reasons, list) and "changes_unknown" in reasons
    hashed = {
        "change_fingerprint": {key: given.get(key) for key in ("base_tree", "changed_files")},
        "plan_hash": without_hash(given),
    }
    if says_unknown or ("changes_unknown" in plans[0]["reasons"] and given.get("change_fingerprint") is None):
        del hashed["change_fingerprint"]
        fault = given.get("change_fingerprint", MISSING) is not None
        fact = "The changes are unknown, so change_fingerprint must be null."
        yield check("fingerprint-of-unknown-changes", fault and fact)
    is_right = same(plans[0], given)
    for key, value in hashed.items():
        name = f"wrong-{key.replace('_', '-')}"
        try:
            right_hash = plans[0][key] if is_right else hash_of(value)
        except (rfc8785.CanonicalizationError, UnicodeError) as error:
            yield check(name, f"The plan has no canonical form: {error}.")
            continue
        wrong = given.get(key) != right_hash and rfc8785.dumps(value).decode()
        fact_of_bytes = wrong and f"{key} is not the hash of these canonical bytes: {wrong}"
        yield check(name, fact_of_bytes, {key: right_hash}, {key: given.get(key)})

"""The rules about what a plan decides and asks for.

Each reads only its own part of a plan, and takes the other parts as the planner gave them. So a planner
that lists the wrong files is not blamed for its reasons or its requests as well.
"""

from dataclasses import replace

from conformance.model.expected.common import same
from conformance.model.expected.plan import FIXED_INSTRUCTIONS, impact_requests, strategy_for
from conformance.model.paths import POLICY_FILE
from conformance.rules.history import Call, History
from conformance.rules.listing import UNTRACKED_MISSING, file_verdicts
from conformance.rules.plans import FILE_KEYS, MISSING, paths_of, plans_of
from conformance.rules.reasons import reason_checks, reason_verdicts
from conformance.rules.rule import Check, Verdicts, check, faults_only, rule, show

_REASONS = (
    "changes_unknown",
    "core_path",
    "deletion",
    "disabled",
    "policy_changed",
    "release",
    "too_many_files",
)


@rule(
    "plan.escalation",
    "plan",
    checks={**reason_checks(_REASONS), "wrong-strategy": Check("The strategy follows from the reasons.")},
)
def escalation(call: Call, history: History) -> Verdicts:
    if not (plans := plans_of(call)):
        return
    right, given = plans
    wanted = {key: right[key] for key in ("reasons", "strategy")}
    found = {key: given.get(key, MISSING) for key in wanted}
    verdicts = reason_verdicts(_REASONS, wanted, found)
    is_grounded = same(given.get("policy"), right["policy"]) and given.get("base_tree") == right["base_tree"]
    if not is_grounded or paths_of(given) != paths_of(right):
        owner = "plan.explicit-list" if "changed_files" in call.params else "plan.exact-changes"
        causes = faults_only(file_verdicts(call, right, given))
        follows = tuple(name for cause in causes for name in (f"{owner}/{cause.check}", *cause.follows))
        unknown = (each for each in faults_only(verdicts) if each.check.startswith("changes-unknown"))
        yield from (replace(verdict, follows=follows) for verdict in unknown)
        return
    is_untracked = POLICY_FILE in call.world.disk and POLICY_FILE not in call.world.index
    for verdict in verdicts:
        may_follow = is_untracked and verdict.check.startswith("policy-changed")
        yield replace(verdict, follows=(UNTRACKED_MISSING,)) if may_follow else verdict
    if isinstance(found["reasons"], list):
        due = strategy_for(found["reasons"], right["changed_files"])
        fault = found["strategy"] != due and f"The strategy must be {due}."
        yield check("wrong-strategy", fault, wanted, found)


@rule(
    "plan.instructions",
    "plan",
    checks={
        "wrong-keys": Check("A plan has exactly the contract's keys."),
        "hash-not-a-string": Check(),
        "wrong-file-keys": Check(),
        "wrong-impact-requests": Check(
            "A scoped plan asks for the impact of each changed file.", is_essential=True
        ),
        "requests-while-unscoped": Check("A plan that is not scoped asks for no impact."),
        "wrong-fixed-instructions": Check("The fixed instructions are as the contract shows them."),
    },
)
def instructions(call: Call, history: History) -> Verdicts:
    if not (plans := plans_of(call)):
        return
    right, given = plans
    odd = given.keys() ^ right.keys()
    yield check("wrong-keys", odd and f"The plan lacks or adds {show(odd)}.", sorted(right), sorted(given))
    plan_hash, fingerprint = given.get("plan_hash", ""), given.get("change_fingerprint")
    if not (isinstance(plan_hash, str) and isinstance(fingerprint, str | None)):
        yield check("hash-not-a-string", "plan_hash or change_fingerprint is not a string.")
    files = given.get("changed_files", [])
    if not (isinstance(files, list) and all(isinstance(f, dict) and f.keys() == {*FILE_KEYS} for f in files)):
        fact = "An entry of changed_files does not have exactly path, mode and digest."
        yield check("wrong-file-keys", fact)
    wrong = [key for key, value in FIXED_INSTRUCTIONS.items() if not same(given.get(key, value), value)]
    fault = wrong and f"{show(wrong)} is not as the contract shows."
    yield check("wrong-fixed-instructions", fault, {k: right[k] for k in wrong}, {k: given[k] for k in wrong})
    if "impact_requests" in given and (paths := paths_of(given)) is not None:
        policy = given["policy"] if isinstance(given.get("policy"), dict) else {}
        is_scoped = given.get("strategy") == "impact_scoped"
        limit = policy.get("neighbour_limit", right["policy"]["neighbour_limit"])
        due, asked = impact_requests(paths if is_scoped else [], limit), given["impact_requests"]
        name = "wrong-impact-requests" if is_scoped else "requests-while-unscoped"
        if not same(due, asked):
            yield check(name, "impact_requests is not as the contract shows.", due, asked)
        elif paths:
            yield check(name)

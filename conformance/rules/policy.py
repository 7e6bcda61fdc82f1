"""The `policy.*` rules, which belong to the planner."""

import re

from conformance.model.expected.common import same
from conformance.model.expected.policy import DEFAULTS
from conformance.rules.history import Call, History
from conformance.rules.refusing import WRONGLY_REFUSED, refusal_checks, refusal_verdicts, wrongly_refused
from conformance.rules.rule import Check, Verdicts, check, named, rule, show
from conformance.transport import Refusal


@rule(
    "policy.defaults",
    "plan",
    checks={
        **{named(key, "wrong"): Check(f"The plan carries the effective {key}.") for key in DEFAULTS},
        "policy-malformed": Check(),
        "scoped-while-off": Check("Scoping is off unless the policy turns it on."),
        **WRONGLY_REFUSED,
    },
)
def defaults(call: Call, history: History) -> Verdicts:
    right, plan = call.expected.plan, call.result
    if right and call.refused_as("invalid_policy"):
        yield wrongly_refused(call)
    if right is None or plan is None or call.side == "exposed":
        return
    due, given = right["policy"], plan.get("policy")
    if not isinstance(given, dict) or given.keys() != due.keys():
        fact = "The plan's policy does not have exactly the eight keys."
        yield check("policy-malformed", fact, {"policy": due}, {"policy": given})
    given = given if isinstance(given, dict) else {}
    for key in due.keys() & given.keys():
        fault = not same(due[key], given[key]) and f"The plan does not carry the effective {key}."
        yield check(named(key, "wrong"), fault, {key: due[key]}, {key: given[key]})
    if not due["enabled"]:
        strategy = plan.get("strategy")
        fact = f"The policy does not turn scoping on, but the strategy is {strategy}."
        follows = ("policy.defaults/enabled-wrong", "plan.escalation/disabled-missing")
        yield check("scoped-while-off", strategy in ("impact_scoped", "none") and fact, follows=follows)


@rule(
    "policy.validation",
    "plan",
    checks={
        **refusal_checks("invalid_policy", essential="invalid_policy"),
        "key-not-named": Check("The message names the key at fault."),
    },
)
def validation(call: Call, history: History) -> Verdicts:
    yield from refusal_verdicts(call, history, "invalid_policy")
    keys = call.expected.policy_keys
    # A message may quote or escape an unusual key in any way.
    if call.refused_as("invalid_policy") and keys and all(re.fullmatch(r"[\w-]+", k, re.ASCII) for k in keys):
        assert isinstance(call.answer, Refusal)
        message = str(call.answer.message)
        is_named = any(key in message for key in keys)
        yield check("key-not-named", not is_named and f"The message does not name {show(keys)}: {message}")

"""The `policy.*` rules, which belong to the planner."""

import re

from conformance.model.expected.common import same
from conformance.rules.history import Call, History
from conformance.rules.rule import UPHELD, Broken, Verdict, refusal_verdict, rule, show, wrongly_refused
from conformance.transport import Refusal


@rule("policy.defaults", "plan")
def defaults(call: Call, history: History) -> Verdict:
    right, plan = call.expected.plan, call.result
    if right and call.refused_as("invalid_policy"):
        return wrongly_refused(call)
    if right is None or plan is None or call.side == "exposed":
        return None
    if not same(plan.get("policy"), right["policy"]):
        fact = "The plan does not carry the effective policy."
        return Broken(fact, {"policy": right["policy"]}, {"policy": plan.get("policy")})
    if not right["policy"]["enabled"] and plan.get("strategy") in ("impact_scoped", "none"):
        return Broken(f"The policy does not turn scoping on, but the strategy is {plan['strategy']}.")
    return UPHELD


@rule("policy.validation", "plan")
def validation(call: Call, history: History) -> Verdict:
    verdict, keys = refusal_verdict(call, "invalid_policy"), call.expected.policy_keys
    # A message may quote or escape an unusual key in any way.
    if verdict is UPHELD and keys and all(re.fullmatch(r"[\w-]+", key, re.ASCII) for key in keys):
        assert isinstance(call.answer, Refusal)
        if not any(key in str(call.answer.message) for key in keys):
            return Broken(f"The message does not name {show(keys)}: {call.answer.message}")
    return verdict

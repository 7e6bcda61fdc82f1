"""Whether a request was refused exactly if it had to be. Each reason belongs to the rule that defines it."""

from conformance.rules.history import Call, History
from conformance.rules.rule import Check, Verdict, Verdicts, check, named
from conformance.transport import Refusal, Result

WRONGLY_REFUSED = {"good-request-refused": Check()}
OWN_REASONS = ("invalid_request", "unknown_workspace", "unsupported", "unknown_base")
"""The refusals that no other rule answers for."""
NEXT_NOT_SERVED = "protocol.refusals/next-request-not-served"
_GIVEN_TOO_OFTEN = {
    "invalid_request": "protocol.refusals/good-request-refused",
    "unknown_workspace": "protocol.workspace/good-request-refused",
    "unsupported": "protocol.handshake/declared-role-unsupported",
    "invalid_policy": "policy.validation/good-request-refused",
    "invalid_path": "plan.explicit-list/good-request-refused",
    "unknown_base": "plan.exact-changes/good-request-refused",
    "invalid_plan": "execute.plan-integrity/good-request-refused",
}


def causes_of_refusal(call: Call) -> list[str]:
    """The checks that would explain a reason that does not apply."""
    causes = [name for reason, name in _GIVEN_TOO_OFTEN.items() if call.refused_as(reason)]
    return [*causes, NEXT_NOT_SERVED] if call.follows_refusal else causes


def refusal_checks(*reasons: str, essential: str = "") -> dict[str, Check]:
    served = {}
    for reason in reasons:
        clause = f"A request is refused as {reason} where that applies."
        served[named(reason, "served")] = Check(clause, is_essential=reason == essential)
    return served | {"wrong-refusal-reason": Check()} | WRONGLY_REFUSED


def refusal_verdicts(call: Call, history: History, *reasons: str) -> Verdicts:
    expected, answer = call.expected, call.answer
    due = [reason for reason in reasons if reason in expected.must_refuse]
    demand = due and f"The request must be refused as {due[0]} ({expected.must_refuse[due[0]]})"
    if due and isinstance(answer, Result):
        # Two rules answer for an unknown base, and that is one fault.
        owner = "accept.current-evidence" if call.method == "accept" else "plan.exact-changes"
        follows = [f"{owner}/unknown-base-served"] if due[0] == "unknown_base" else []
        yield check(named(due[0], "served"), f"{demand}, but was served.", follows=follows)
    elif not isinstance(answer, Refusal):
        return
    elif call.refused_as(*expected.must_refuse, *expected.may_refuse):
        # An implementation that refuses everything has shown nothing.
        if call.refused_as(*due) and history.has_served:
            yield check(named(answer.reason, "served"))
    elif due:
        fact = f"{demand}, but was refused as {answer.reason}: {answer.message}"
        follows = [name for name in causes_of_refusal(call) if name != NEXT_NOT_SERVED]
        follows.append("protocol.refusals/wrong-refusal-reason")
        yield check("wrong-refusal-reason", fact, follows=follows)
    elif call.refused_as(*reasons) and not expected.must_refuse:
        yield wrongly_refused(call)


def wrongly_refused(call: Call) -> Verdict:
    assert isinstance(call.answer, Refusal)
    fact = f"A good {call.method} request was refused as {call.answer.reason}: {call.answer.message}"
    return check("good-request-refused", fact, follows=causes_of_refusal(call))


def unexplained_refusal(call: Call, *owned_elsewhere: str) -> Verdicts:
    """A refusal of a good request that no other rule answers for, such as an internal error."""
    known = ("invalid_request", "unknown_workspace", "unsupported", *owned_elsewhere)
    known += tuple(call.expected.may_refuse)
    if isinstance(call.answer, Refusal) and not call.expected.must_refuse and not call.refused_as(*known):
        yield wrongly_refused(call)

"""Whether a request was refused exactly if it had to be. Each reason belongs to the rule that defines it."""

from conformance.rules.history import Call, History
from conformance.rules.rule import Check, Verdict, Verdicts, check, named
from conformance.transport import Refusal, Result

WRONGLY_REFUSED = {"good-request-refused": Check()}


def refusal_checks(*reasons: str, essential: str = "") -> dict[str, Check]:
    served = {
        named(reason, "served"): Check(
            f"A request is refused as {reason} where that applies.", reason == essential
        )
        for reason in reasons
    }
    return served | {"wrong-refusal-reason": Check()} | WRONGLY_REFUSED


def refusal_verdicts(call: Call, history: History, *reasons: str) -> Verdicts:
    expected, answer = call.expected, call.answer
    due = [reason for reason in reasons if reason in expected.must_refuse]
    demand = due and f"The request must be refused as {due[0]} ({expected.must_refuse[due[0]]})"
    if due and isinstance(answer, Result):
        yield check(named(due[0], "served"), f"{demand}, but was served.")
    elif not isinstance(answer, Refusal):
        return
    elif call.refused_as(*expected.must_refuse, *expected.may_refuse):
        # An implementation that refuses everything has shown nothing.
        if call.refused_as(*due) and history.has_served:
            yield check(named(answer.reason, "served"))
    elif due:
        yield check("wrong-refusal-reason", f"{demand}, but was refused as {answer.reason}: {answer.message}")
    elif call.refused_as(*reasons) and not expected.must_refuse:
        yield wrongly_refused(call)


def wrongly_refused(call: Call) -> Verdict:
    assert isinstance(call.answer, Refusal)
    fact = f"A good {call.method} request was refused as {call.answer.reason}: {call.answer.message}"
    return check("good-request-refused", fact)


def unexplained_refusal(call: Call, *owned_elsewhere: str) -> Verdicts:
    """A refusal of a good request that no other rule answers for, such as an internal error."""
    known = (
        "invalid_request",
        "unknown_workspace",
        "unsupported",
        *call.expected.may_refuse,
        *owned_elsewhere,
    )
    if isinstance(call.answer, Refusal) and not call.expected.must_refuse and not call.refused_as(*known):
        yield wrongly_refused(call)

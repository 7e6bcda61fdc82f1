"""The `accept.*` rule."""

from conformance.rules.history import Call, History
from conformance.rules.reasons import reason_checks, reason_verdicts
from conformance.rules.refusing import refusal_checks, refusal_verdicts, unexplained_refusal
from conformance.rules.rule import Check, Verdicts, check, rule
from conformance.transport import Result

_REASONS = ("changes_unknown", "not_passed", "partial_list", "stale", "too_narrow", "unaccounted")
_REFUSALS = ("invalid_policy", "invalid_path", "unknown_base")


@rule(
    "accept.current-evidence",
    "accept",
    checks={
        **reason_checks(_REASONS, essential=("stale-missing", "stale-unfounded")),
        "wrong-acceptance": Check("An outcome is accepted exactly if no reason applies."),
        "misshapen-outcome-accepted": Check(),
        **refusal_checks(*_REFUSALS),
    },
)
def current_evidence(call: Call, history: History) -> Verdicts:
    reasons, result, due = call.expected.reasons, call.result or {}, call.expected.must_refuse
    if "invalid_request" in due and result.get("accepted") is True:
        fact = f"An outcome was accepted although {due['invalid_request']}."
        yield check("misshapen-outcome-accepted", fact)
    elif reasons is None or not isinstance(call.answer, Result):
        yield from refusal_verdicts(call, history, *_REFUSALS)
        yield from unexplained_refusal(call, *_REFUSALS)
    else:
        wanted = {"accepted": not reasons, "reasons": reasons}
        found = {key: result.get(key) for key in wanted}
        yield from reason_verdicts(_REASONS, wanted, found)
        is_wrong = found["accepted"] is not (not found["reasons"])
        yield check("wrong-acceptance", is_wrong and "accepted does not follow from reasons.", wanted, found)

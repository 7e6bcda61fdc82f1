"""The `accept.*` rule."""

from conformance.model.expected.common import same
from conformance.rules.history import Call, History
from conformance.rules.rule import UPHELD, Broken, Verdict, refusal_verdict, rule, show, unexplained_refusal
from conformance.transport import Result


@rule("accept.current-evidence", "accept")
def current_evidence(call: Call, history: History) -> Verdict:
    reasons, result = call.expected.reasons, call.result or {}
    if "invalid_request" in call.expected.must_refuse and result.get("accepted") is True:
        return Broken(f"An outcome was accepted although {call.expected.must_refuse['invalid_request']}.")
    if reasons is None or not isinstance(call.answer, Result):
        return refusal_verdict(call, "invalid_policy", "invalid_path", "unknown_base") or unexplained_refusal(
            call
        )
    wanted = {"accepted": not reasons, "reasons": reasons}
    found = {key: result.get(key) for key in wanted}
    if same(wanted, found):
        return UPHELD
    given = found["reasons"] if isinstance(found["reasons"], list) else []
    if missing := [reason for reason in reasons if reason not in given]:
        return Broken(f"reasons lacks {show(missing)}.", wanted, found)
    if extra := [reason for reason in given if reason not in reasons]:
        return Broken(f"reasons holds {show(extra)}, which does not apply.", wanted, found)
    return Broken("reasons is not a sorted list, or accepted does not follow from it.", wanted, found)

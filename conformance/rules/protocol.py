"""The `protocol.*` rules."""

from conformance.contract import ROLE_OF_METHOD, schema_problem
from conformance.rules.history import Call, History
from conformance.rules.refusing import (
    OWN_REASONS,
    WRONGLY_REFUSED,
    causes_of_refusal,
    refusal_checks,
    refusal_verdicts,
    wrongly_refused,
)
from conformance.rules.rule import Check, Verdicts, check, rule, show
from conformance.transport import Refusal, Result


@rule(
    "protocol.handshake",
    checks={
        "handshake-malformed": Check("The handshake has the contract's shape."),
        "declared-role-unsupported": Check("Every declared role answers."),
        "result-malformed": Check(),
        **WRONGLY_REFUSED,
    },
)
def handshake(call: Call, history: History) -> Verdicts:
    answer = call.answer
    if isinstance(answer, Result) and answer.defect and not call.expected.must_refuse:
        yield check("result-malformed", f"The result of {call.method} is malformed: {answer.defect}.")
    if call.method == "handshake" and isinstance(answer, Result):
        problem = schema_problem("handshake", answer.value)
        yield check("handshake-malformed", problem and f"The handshake has the wrong shape at {problem}.")
    elif call.method == "handshake":
        yield wrongly_refused(call)
    elif call.method in ROLE_OF_METHOD and not call.expected.must_refuse:
        if call.refused_as("unsupported"):
            fact = f"The handshake declares what this {call.method} request needs, yet it was unsupported."
            yield check("declared-role-unsupported", fact, follows=causes_of_refusal(call))
        elif isinstance(answer, Result):
            yield check("declared-role-unsupported")


@rule(
    "protocol.refusals",
    checks={
        **refusal_checks(*OWN_REASONS),
        "refusal-malformed": Check(),
        "message-missing": Check("A refusal has a message."),
        "next-request-not-served": Check("The request after a bad one is served as usual."),
    },
)
def refusals(call: Call, history: History) -> Verdicts:
    answer, due = call.answer, call.expected.must_refuse
    if isinstance(answer, Refusal) and (due or call.refused_as(*call.expected.may_refuse)):
        if answer.defect:
            yield check("refusal-malformed", f"The refusal is malformed: {answer.defect}.")
        if not (isinstance(answer.message, str) and answer.message):
            yield check("message-missing", f"The refusal as {answer.reason} has no message.")
        elif history.has_served:
            yield check("message-missing")
        if not answer.defect:
            verdicts = refusal_verdicts(call, history, *due)
            yield from (each for each in verdicts if each.fact or call.refused_as(*OWN_REASONS))
    elif due:
        yield from refusal_verdicts(call, history, *OWN_REASONS)
    elif call.follows_refusal:
        cause = isinstance(answer, Refusal) and f"{answer.reason}: {answer.message}"
        fault = cause and f"The request after a bad one was not served: {cause}"
        yield check("next-request-not-served", fault, follows=causes_of_refusal(call))
    else:
        yield from refusal_verdicts(call, history, "invalid_request")


@rule(
    "protocol.workspace",
    "plan",
    "execute",
    "accept",
    checks={
        "stale-answer": Check("The answer follows when the workspace's content changes."),
        "wrong-when-overlapped": Check("Requests for different workspaces may overlap.", needs=("overlap",)),
        **WRONGLY_REFUSED,
    },
)
def workspace(call: Call, history: History) -> Verdicts:
    if call.refused_as("unknown_workspace") and not call.expected.must_refuse:
        yield wrongly_refused(call)
    elif call.right_elsewhere:
        yield check(
            "stale-answer",
            f"The answer to {call.method} is wrong, but right for a copy of the workspace under a new id: "
            "it rests on something that was there before.",
        )
    elif call.follows_other_content and call.result:
        # An answer that never moves has not shown that it looks at the workspace.
        earlier = (other.result for other in history.before(call) if other.method == call.method)
        if any(result and result != call.result for result in earlier):
            yield check("stale-answer")


@rule(
    "protocol.read-only",
    "plan",
    "execute",
    "accept",
    checks={
        "file-changed": Check("No call changes a file that git does not ignore."),
        "repository-changed": Check("No call changes HEAD, a ref, an index entry or git's configuration."),
    },
)
def read_only(call: Call, history: History) -> Verdicts:
    for name, damage in (("file-changed", call.file_damage), ("repository-changed", call.repository_damage)):
        if damage or isinstance(call.answer, Result):
            yield check(name, damage and f"The call to {call.method} {show(damage)}.")

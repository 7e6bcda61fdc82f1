"""The two `remote-neutral` rules."""

from collections.abc import Callable
from typing import Any

from conformance.model.expected.common import same
from conformance.rules.history import Call, History
from conformance.rules.rule import UPHELD, Broken, Verdict, rule
from conformance.transport import Refusal


def compared_part(call: Call) -> Any:
    """The part of an answer to which remotes and CI variables must make no difference."""
    if isinstance(call.answer, Refusal):
        return {"refused": call.answer.reason}
    if call.outcome:
        return {"strategy": call.outcome["strategy"], "selected_tests": sorted(call.selected)}
    return call.result if call.method == "plan" else None


def differs_by_side(calls: list[Call]) -> bool:
    """Whether every answer without remotes is the same, and none with them is that one.

    An executor may run everything now and then, so one differing pair shows nothing. The runner repeats
    a contrast for as long as this holds, until chance is ruled out.
    """
    neutral = [compared_part(call) for call in calls if call.side == "neutral"]
    exposed = [compared_part(call) for call in calls if call.side == "exposed"]
    return all(same(neutral[0], part) for part in neutral) and not any(same(neutral[0], p) for p in exposed)


def _neutral(what: str) -> Callable[[Call, History], Verdict]:
    def check(call: Call, history: History) -> Verdict:
        if call.contacted_remote:
            return Broken(f"A remote of the workspace was contacted during {call.method}.")
        if call.side != "exposed":
            return None
        calls = [other for other in history.calls if other.step == call.step]
        # Where `base` names a remote's branch, the remote is meant to make a difference.
        first, expected = calls[0].expected, call.expected
        if first.plan != expected.plan or first.must_refuse.keys() != expected.must_refuse.keys():
            return None
        if not differs_by_side(calls) or (
            len(expected.must_refuse) > 1 and call.refused_as(*expected.must_refuse)
        ):
            return UPHELD
        given = " and ".join(["a remote"] * bool(call.world.remotes) + ["CI variables"] * bool(call.world.ci))
        return Broken(f"With {given}, the {what} differs.", compared_part(calls[0]), compared_part(call))

    return check


rule("plan.remote-neutral", "plan")(_neutral("plan"))
rule("execute.remote-neutral", "execute")(_neutral("strategy or the selection"))

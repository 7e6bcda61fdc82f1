"""The two `remote-neutral` rules."""

from typing import Any

from conformance.model.expected.common import same
from conformance.rules import surroundings
from conformance.rules.history import Call, History
from conformance.rules.rule import Check, Verdicts, check, rule, show
from conformance.transport import Refusal


def compared_part(call: Call) -> Any:
    """The part of an answer to which remotes and CI variables must make no difference."""
    if isinstance(call.answer, Refusal):
        return {"refused": call.answer.reason}
    if call.selection:
        return {"strategy": call.selection.strategy, "selected_tests": sorted(call.selection.tests)}
    if call.expected.core and (plan := call.shown_plan):
        return {"strategy": plan.strategy, "changed": sorted(plan.paths or ()), **plan.hashes}
    return call.result if call.method == "plan" else None


def differs_by_side(calls: list[Call]) -> bool:
    """Whether every answer without remotes is the same, and none with them is that one.

    An executor may run everything now and then, so one differing pair shows nothing. The runner repeats
    a contrast for as long as this holds, until chance is ruled out.
    """
    neutral = [compared_part(call) for call in calls if call.side == "neutral"]
    exposed = [compared_part(call) for call in calls if call.side == "exposed"]
    return all(same(neutral[0], part) for part in neutral) and not any(same(neutral[0], p) for p in exposed)


def _checks(what: str) -> dict[str, Check]:
    return {
        "remote-contacted": Check("No remote is contacted.", is_core=True),
        "differs-with-remote": Check(
            f"A remote and an upstream branch make no difference to {what}.", is_core=True
        ),
        "differs-with-ci": Check(
            f"CI variables make no difference to {what}.", needs=("own-process",), is_core=True
        ),
    }


@rule("plan.remote-neutral", "plan", checks=_checks("the plan"))
@rule("execute.remote-neutral", "execute", checks=_checks("the selection"))
def neutral(call: Call, history: History) -> Verdicts:
    if call.contacted_remote:
        yield check("remote-contacted", f"A remote of the workspace was contacted during {call.method}.")
    if call.side != "exposed":
        return
    calls = [other for other in history.calls if other.step == call.step and other.side]
    calls = [other for other in calls if other.method == call.method]  # A runtime's step plans too.
    first, world, due = calls[0], call.world, call.expected.must_refuse
    if first.side != "neutral":  # The call is judged by itself.
        return
    # Where `base` names a remote's branch, the remote is meant to make a difference.
    if first.expected.plan != call.expected.plan or first.expected.must_refuse.keys() != due.keys():
        return
    # An executor's own analysis may need a file's old content, which such a clone lacks and it may not fetch.
    is_own = call.expected.execution and call.expected.execution.mode == "own"
    if is_own and any(remote.blobless for remote in world.remotes.values()):
        return
    causes = {
        "differs-with-remote": world.remotes and f"the remote {show(world.remotes)}",
        "differs-with-ci": world.ci
        and f"the CI variable {show((f'{k}={v}' for k, v in world.ci.items()), 6)}",
    }
    names, parts = [name for name in causes if causes[name]], (compared_part(first), compared_part(call))
    if differs_by_side(calls) and not (len(due) > 1 and call.refused_as(*due)):
        what = "plan" if call.method == "plan" else "strategy or the selection"
        fact = f"With {' and '.join(str(causes[name]) for name in names)}, the {what} differs."
        follows = [f"{call.method}.remote-neutral/{name}" for name in names[1:]]
        follows += [f"plan.remote-neutral/{name}" for name in names if call.grounds]
        # Other variables take another process.
        follows += [f"{surroundings.RULE}/varies-by-itself"] if world.ci and call.method == "plan" else []
        if refusal := surroundings.refusal_among(first, call):
            yield check(names[0], f"{fact} {refusal}", follows=follows)
        else:
            yield check(names[0], fact, *parts, follows)
    elif same(*parts) and _has_decided(call):
        yield from map(check, names)
    if world.remotes and not call.contacted_remote and (call.selection or _has_decided(call)):
        yield check("remote-contacted")


def _has_decided(call: Call) -> bool:
    """A refusal, or the whole suite every time, is the same anywhere and shows nothing."""
    if call.method == "plan":
        return bool(call.shown_plan and (call.shown_plan.paths or call.shown_plan.hashes))
    return bool(call.selection and call.selection.strategy == "impact_scoped")

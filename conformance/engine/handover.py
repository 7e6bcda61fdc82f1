"""Hands a plan to a runtime: that of its own planner if it has one, and otherwise the contract's."""

import json

from conformance.engine.calls import Caller
from conformance.errors import NotCovered
from conformance.model.expected.common import Doubt
from conformance.model.expected.plan import right_plan
from conformance.model.expected.request import Expected, Planned
from conformance.model.world import World
from conformance.rules.history import Call, ShownPlan
from conformance.transport import Message, Refusal, Result
from conformance.transport.runtime import UNREADY


def hand_over(caller: Caller, planned: Planned, world: World) -> Call:
    """The runtime is held to the changes as they are in `world`, which may have moved on since the plan."""
    present = right_plan(world, planned.params)
    if not isinstance(present, dict):
        raise Doubt("the changes have no plan")
    address, is_stale = {"workspace_id": caller.workspaces.current.id}, present != planned.plan
    contractual = Message("execute", address | {"plan": present, "run": True})
    expected = caller.expect(contractual, world, Planned(present, world, planned.params), has_witnesses=False)
    planning = _planning(caller, planned, planned.world if is_stale else world)
    if planning is None:
        text, plan = json.dumps(planned.plan), ShownPlan.of(planned.plan)
    elif isinstance(planning.answer, Result) and planning.shown_plan:
        text, plan = planning.answer.printed, planning.shown_plan
    else:
        raise Doubt("the planner gave no plan to hand over")
    told = {"plan": text, "changed": list(plan.paths or ()), "hashes": list(plan.hashes.values())}
    call = caller.record(Message("execute", address | told), world, expected)
    call.handed, call.is_stale, call.grounds = plan, is_stale, (planning,) if planning else ()
    if call.refused_as(UNREADY):
        caller.history.calls.remove(call)
        raise NotCovered("workspaces for which [calls.setup] or [calls.refresh] gave an error")
    if isinstance(call.answer, Refusal) and not is_stale:
        caller.history.not_covered.add("changes for which the runtime gave an error, and no outcome")
    elif (call.result or {}).get("status") == "unknown" and not is_stale:
        caller.history.not_covered.add("outcomes whose status is not in `passed` or `failed` of [outcome]")
    return call


def _planning(caller: Caller, planned: Planned, world: World) -> Call | None:
    if not caller.capabilities.has("planner"):
        return None
    if "base" in planned.params and not caller.capabilities.has("base"):
        raise NotCovered("a base: `conformance init` finds out how the script takes one")
    message = Message("plan", {"workspace_id": caller.workspaces.current.id, **planned.params})
    try:
        expected = caller.expect(message, world)
    except Doubt:
        expected = Expected()  # The plan is not judged, and the runtime still is.
    return caller.record(message, world, expected)

"""Asks one server about several workspaces at once."""

from dataclasses import replace

from conformance.engine.harness import Harness
from conformance.model.world import World
from conformance.rules import judge, judge_alone
from conformance.rules.history import Call, History
from conformance.workspace.builder import Workspace
from conformance.workspace.witness import take_witnesses

Lane = tuple[Workspace, list[Call]]
"""A workspace, and the calls about it that can be made again."""


def overlap(
    harness: Harness, history: History, workspaces: list[Workspace], world: World, step: int, rounds: int
) -> list[Call]:
    """The calls of the first round in which an answer is wrong, or else of the last."""
    lanes = [(workspace, _repeatable(history, workspace, world)) for workspace in workspaces]
    lanes = [lane for lane in lanes if lane[1]]
    calls: list[Call] = []
    for number in range(rounds if len(lanes) > 1 else 0):
        calls = _round(harness, lanes, world, number)
        calls = [replace(call, step=step, is_overlapped=True) for call in calls]
        if judge(History(history.capabilities, calls)).findings:
            break
    return calls


def _repeatable(history: History, workspace: Workspace, world: World) -> list[Call]:
    """Those that were answered rightly when alone, by this process, about the workspace as it still is."""
    return [
        call
        for call in history.calls
        if workspace.holds(call.world)
        and (call.world.place, call.world.environment, call.world.ci)
        == (world.place, world.environment, world.ci)
        and call.result is not None
        and isinstance(call.params, dict)
        and call.params.get("workspace_id") == workspace.id
        and not (call.is_overlapped or judge_alone(call, history).findings)
    ]


def _round(harness: Harness, lanes: list[Lane], world: World, number: int) -> list[Call]:
    # Like requests meet in one round and unlike ones in the next, since either may be what collides.
    chosen = [
        calls[(number // 2 + place * (number % 2)) % len(calls)] for place, (_, calls) in enumerate(lanes)
    ]
    answers, seconds, log = harness.ask_together(world, [call.message for call in chosen])
    made = []
    for (workspace, _), alone, answer in zip(lanes, chosen, answers, strict=True):
        call = Call(alone.step, alone.message, alone.world, alone.expected, answer, seconds, log)
        call.tests_run, call.commands_run = take_witnesses(workspace)
        made.append(call)
    return made

"""Asks one server about several workspaces at once."""

from conformance.engine.harness import Harness
from conformance.model.world import World
from conformance.rules import judge, judge_alone
from conformance.rules.history import Call, History
from conformance.workspace.builder import Workspace
from conformance.workspace.witness import take_witnesses


def overlap(
    harness: Harness, history: History, workspaces: list[Workspace], world: World, step: int, rounds: int
) -> list[Call]:
    """The calls of the first round in which an answer is wrong, or else of the last."""
    repeatable = {each: own for each in workspaces if (own := _repeatable(history, each, world))}
    calls: list[Call] = []
    for number in range(rounds if len(repeatable) > 1 else 0):
        # Like requests meet in one round and unlike ones in the next, since either may be what collides.
        first, stride = divmod(number, 2)
        chosen = [own[(first + place * stride) % len(own)] for place, own in enumerate(repeatable.values())]
        answers, seconds, log = harness.ask_together(world, [call.message for call in chosen])
        calls = [
            Call(step, alone.message, alone.world, alone.expected, answer, seconds, log, is_overlapped=True)
            for alone, answer in zip(chosen, answers, strict=True)
        ]
        for workspace, call in zip(repeatable, calls, strict=True):
            call.tests_run, call.commands_run = take_witnesses(workspace)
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

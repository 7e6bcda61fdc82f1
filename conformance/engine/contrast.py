"""A contrast: the same request with a workspace's remotes and CI variables, and without them."""

from conformance.engine.calls import Caller
from conformance.engine.handover import hand_over
from conformance.model.expected.request import Planned
from conformance.model.world import World
from conformance.rules import judge_alone
from conformance.rules.history import Call
from conformance.rules.neutrality import differs_by_side
from conformance.transport import Message

# Neutral and exposed. The order is irregular, so that an executor that runs everything every nth time
# cannot fall in step with it.
_SIDES = "neeneennennneeenenneeenenn"


class Contrast:
    def __init__(self, caller: Caller) -> None:
        self._caller = caller
        self.at_baseline: World | None = None
        """The workspace as a bare command's baseline saw it."""
        self.is_sparing = False
        """The case asks many times. After one contrast, only a wrong or a cautious answer needs another."""

    def ask(
        self,
        message: Message,
        exposed: World,
        planned: Planned | None = None,
        *,
        is_fair: bool,
        breaks: tuple[str, ...] | None = None,
    ) -> Call:
        """Asks on both sides if there are two and the comparison is fair. Returns the first call."""
        caller, history = self._caller, self._caller.history

        def ask(world: World) -> Call:
            if planned and caller.capabilities.transport.reads_outcome:
                call = hand_over(caller, planned, world)
            else:
                call = caller.call(message, world, planned, has_witnesses=breaks is None)
            call.breaks = breaks
            return call

        if not (is_fair and (exposed.remotes or exposed.ci)):
            return ask(exposed)
        alone = ask(exposed) if not exposed.ci and self._may_spare(message.method) else None
        if alone and alone.narrows == alone.could_narrow and not judge_alone(alone, history).findings:
            return alone
        neutral, asked = exposed.without_remotes(), list[Call]()
        for side in _SIDES:
            if caller.is_bare and message.method == "execute":
                # Each side really runs, and must not find what the other has learnt.
                caller.workspaces.start_afresh()
                if before := self.at_baseline:
                    caller.run_baseline(before if side == "e" else before.without_remotes())
            elif exposed.ci and len(asked) == 2:
                # Each side has a process of its own, and only one may have seen a baseline.
                caller.harness.restart(exposed)
                caller.harness.restart(neutral)
            asked.append(call := ask(exposed if side == "e" else neutral))
            for each in (call, *(ground for ground in call.grounds if ground.expected.core)):
                each.side = "exposed" if side == "e" else "neutral"
            if len(asked) > 1 and not differs_by_side(asked):
                break
        if alone and alone.method == "plan" and differs_by_side(asked):
            history.calls.remove(alone)  # What remotes do to a plan is for one rule alone.
        return asked[0]

    def _may_spare(self, method: str) -> bool:
        shown = (call.method for call in self._caller.history.calls if call.side)
        return self.is_sparing and self._caller.capabilities.level == "wire" and method in shown

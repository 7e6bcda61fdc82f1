"""The walk: a state machine over the model, whose actions take any step and make any request.

A scenario is a list of stages, and a stage is a set of weights over the actions. Each case turns on only a
random subset of the actions (swarm testing), so that rare ones meet and none always hides another.
"""

from dataclasses import dataclass, replace
from functools import cache

from conformance.generate.draw import Draw, Strategy
from conformance.generate.walk import core, differences, edits, evidence, history, plans, selection
from conformance.generate.walk.conventions import CONVENTIONS
from conformance.generate.walk.patterns import PATTERN
from conformance.generate.walk.protocol import PROTOCOL
from conformance.generate.walk.runs import RUN
from conformance.generate.walk.starts import START
from conformance.generate.walk.state import Group, Unmet, Walk
from conformance.generate.walk.tampering import FORGED, TAMPER, UNSEALED

GROUPS: dict[str, Group] = {
    "start": START,
    "conventions": CONVENTIONS,
    "pattern": PATTERN,
    "edit": edits.EDIT,
    "ignore": edits.IGNORE,
    "obscure": edits.OBSCURE,
    "in-state": edits.IN_STATE,
    "git": history.GIT,
    "remote": history.REMOTE,
    "neutral": history.NEUTRAL,
    "locale": history.LOCALE,
    "time": history.TIME,
    "choose": plans.CHOOSE,
    "plan": plans.PLAN,
    "list": plans.LIST,
    "base": plans.BASE,
    "allowed": plans.ALLOWED,
    "refused": plans.REFUSED,
    "no-commit": plans.NO_COMMIT,
    "valid": plans.VALID,
    "invalid": plans.INVALID,
    "no-policy": plans.NO_POLICY,
    "policy": plans.POLICY,
    "small": differences.SMALL,
    "moved": differences.MOVED,
    "sorts": differences.SORTS,
    "differ": differences.DIFFER,
    "differ-on-wire": differences.DIFFER_ON_WIRE,
    "cached": differences.CACHED,
    "core": core.START,
    "anywhere": core.ANYWHERE,
    "unfinished": core.UNFINISHED,
    "core-path": core.CORE_PATH,
    "too-many": core.TOO_MANY,
    "release": core.RELEASE,
    "code-alone": core.CODE,
    "codebase": selection.CODEBASE,
    "code": selection.CODE,
    "execute": selection.EXECUTE,
    "move-on": selection.MOVE_ON,
    "accept": evidence.ACCEPT,
    "offer-after": evidence.OFFER_AFTER,
    "protocol": PROTOCOL,
    "tamper": TAMPER,
    "forged": FORGED,
    "unsealed": UNSEALED,
    "run": RUN,
}
ACTIONS = {f"{group}/{name}": action for group, actions in GROUPS.items() for name, action in actions.items()}


@cache
def actions_of(weights: str) -> list[str]:
    """`"edit git/commit*3"` is each action of the group `edit` once, and `git/commit` three times."""
    names: list[str] = []
    for name, _, weight in (word.partition("*") for word in weights.split()):
        members = [f"{name}/{each}" for each in GROUPS[name]] if name in GROUPS else [name]
        names += members * int(weight or 1)
    if unknown := {*names} - ACTIONS.keys():
        raise ValueError(f"there is no action {min(unknown)}")
    return names


@dataclass(frozen=True)
class Stage:
    weights: str
    least: int = 1
    most: int = 0
    """It takes so many actions. The least are sampled without replacement across the entry's cases."""
    then: str = ""
    """One of these follows each action, whether it is on or not."""
    chance: int = 100


class Machine:
    def __init__(self, draw: Draw) -> None:
        self.walk, self._draw = Walk(draw), draw
        self._share = draw.pick([10, 25, 50, 100])
        self._is_on: dict[str, bool] = {}

    def run(self, stage: Stage, key: str) -> None:
        draw, names = self._draw, actions_of(stage.weights)
        if not draw.chance(stage.chance):
            return
        due = draw.rotate_many(key, names, stage.least) if stage.chance == 100 else [""] * stage.least
        for name in draw.shuffled([*due, *[""] * draw.between(0, stage.most - stage.least)]):
            if self.take(stage.weights, name) and stage.then:
                self.take(stage.then, draw.pick(actions_of(stage.then)))

    def take(self, weights: str, first: str = "") -> bool:
        """Takes `first` or else an action that is on, passing over those whose preconditions are unmet."""
        if first and self._attempt(first):
            return True
        names = self._draw.shuffled(actions_of(weights))
        for name in dict.fromkeys(names):
            self._is_on.setdefault(name, self._draw.chance(self._share))
        return any(map(self._attempt, sorted(dict.fromkeys(names), key=lambda name: not self._is_on[name])))

    def _attempt(self, name: str) -> bool:
        self.walk.forget_choices()
        try:
            ACTIONS[name](self.walk)
        except Unmet:
            return False
        return True


def walk(*stages: Stage | str) -> Strategy:
    """A text is a stage of one action. The parameter `events` says how many the last stage takes."""

    def draw_case(draw: Draw) -> None:
        machine, planned = Machine(draw), [Stage(each) if isinstance(each, str) else each for each in stages]
        if events := draw.context.parameters.get("events"):
            planned[-1] = replace(planned[-1], least=events[0], most=events[1])
        for position, stage in enumerate(planned):
            machine.run(stage, f"stage-{position}")

    return draw_case

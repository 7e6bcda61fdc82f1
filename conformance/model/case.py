"""A case: an immutable list of steps that round-trips through JSON."""

import math
from collections import Counter
from typing import Annotated

from msgspec import Meta

from conformance import limits
from conformance.model import steps as s
from conformance.model.steps import Step, Value

_ITEMS = "files, commits and entries"
_MOST = {
    "bytes": limits.CASE_TOTAL_BYTES,
    _ITEMS: limits.CASE_TOTAL_COUNT,
    "workspaces": limits.CASE_TOTAL_WORKSPACES,
    "seconds of waiting": limits.CASE_TOTAL_WAIT_SECONDS,
}


class Case(Value, frozen=True):
    scenario: str
    state: str
    steps: Annotated[tuple[Step, ...], Meta(max_length=limits.CASE_STEPS)]
    row: tuple[str, ...] = ()
    """If it plays a row of a covering array: its value in each dimension, as `dimension=value`."""

    def __post_init__(self) -> None:
        """A few small steps can stand for more than a machine holds."""
        total: Counter[str] = Counter()
        for step in self.steps:
            total.update(_cost(step))
        for unit, most in _MOST.items():
            if total[unit] > most:
                raise ValueError(f"its steps add up to more than the limit of {most:,} {unit}")


def _cost(step: Step) -> dict[str, int]:
    match step:
        case s.Write():
            return {"bytes": step.padding + step.trailing}
        case s.WritePolicy():
            return {"bytes": step.padding, _ITEMS: step.patterns}
        case s.Fill():
            return {"bytes": step.count * len(step.text), _ITEMS: step.count}
        case s.Commit():
            return {_ITEMS: step.repeats}
        case s.Execute(analysis=s.Analysis(bulk=bulk)):
            return {_ITEMS: sum(each.count for each in bulk)}
        case s.Visit():
            return {"workspaces": step.count}
        case s.Wait():
            return {"seconds of waiting": math.ceil(step.seconds)}
    return {}

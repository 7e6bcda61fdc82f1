"""A case: an immutable list of steps that round-trips through JSON."""

from typing import Annotated

from msgspec import Meta

from conformance import limits
from conformance.model.steps import Step, Value


class Case(Value, frozen=True):
    scenario: str
    state: str
    steps: Annotated[tuple[Step, ...], Meta(max_length=limits.CASE_STEPS)]
    row: tuple[str, ...] = ()
    """If it plays a row of a covering array: its value in each dimension, as `dimension=value`."""

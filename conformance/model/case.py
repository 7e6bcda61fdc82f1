"""A case: an immutable list of steps that round-trips through JSON."""

from typing import Annotated

from msgspec import Meta

from conformance import limits
from conformance.model.steps import Step, Value


class Case(Value, frozen=True):
    scenario: str
    state: str
    steps: Annotated[tuple[Step, ...], Meta(max_length=limits.CASE_STEPS)]

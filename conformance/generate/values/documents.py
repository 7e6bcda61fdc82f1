"""The ways in which a JSON document departs from its shape: a member is missing, or of another type."""

from collections.abc import Iterator
from typing import Any, get_args

from conformance.model.steps import Edit

# One of each type. Most are what a careless reader takes for nothing, or for a number.
_VALUES: tuple[Any, ...] = (None, False, 7, "0", [], {})


def defects(shape: Any, at: tuple[str | int, ...] = ()) -> Iterator[Edit]:
    """A shape is a type, a union of types, an object of shapes, or an array with that of its last item."""
    kinds = (type(shape),) if isinstance(shape, dict | list) else get_args(shape) or (shape,)
    yield from (Edit(at, value) for value in _VALUES if at and type(value) not in kinds)
    if isinstance(shape, list):
        yield from defects(shape[0], (*at, -1))
    elif isinstance(shape, dict):
        for key, inner in shape.items():
            yield Edit((*at, key))
            yield from defects(inner, (*at, key))

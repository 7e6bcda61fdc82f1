"""An answer as the implementation printed it, and the places in which two answers differ."""

from collections.abc import Collection, Iterable, Iterator
from typing import Any

from conformance.model.world import World
from conformance.rules.history import Call
from conformance.transport import Refusal

Place = tuple[str, ...]
"""The keys that lead to a value. The items of an array share a place, and so do keys that are paths."""
# deepdiff takes seconds for the largest plans, and a change of format shows in their first entries too.
_COMPARED_ITEMS = 100


def document_of(call: Call) -> Any:
    if isinstance(call.answer, Refusal):
        return {"refused": call.answer.reason}
    is_foreign = call.argv is not None and call.result is not None
    return (call.result or {}).get("output", call.result) if is_foreign else call.result


def _place(keys: Iterable[Any], world: World) -> Place:
    names = (key for key in keys if isinstance(key, str))
    return tuple("*" if key in world.disk or key in world.head_tree else key for key in names)


def leaves(value: Any, place: Place = ()) -> Iterator[tuple[Place, Any]]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from leaves(item, (*place, key))
    elif isinstance(value, list):
        for item in value:
            yield from leaves(item, place)
    else:
        yield place, value


def without(value: Any, noise: Collection[Place], world: World, place: Place = ()) -> Any:
    if not any(each[: len(place)] == place for each in noise):
        return value
    if isinstance(value, list):
        return [without(item, noise, world, place) for item in value]
    if isinstance(value, dict):
        inner = {key: place + _place([key], world) for key in value}
        return {key: without(value[key], noise, world, at) for key, at in inner.items() if at not in noise}
    return value


def differing_places(one: Any, other: Any, world: World) -> list[Place]:
    if one == other:
        return []
    from deepdiff import DeepDiff

    tree = DeepDiff(
        _shortened(one),
        _shortened(other),
        view="tree",
        threshold_to_diff_deeper=0,
        ignore_private_variables=False,
        zip_ordered_iterables=True,
    )
    return sorted(
        {_place(level.path(output_format="list"), world) for each in tree.values() for level in each}
    )


def _shortened(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _shortened(item) for key, item in value.items()}
    return list(map(_shortened, value[:_COMPARED_ITEMS])) if isinstance(value, list) else value

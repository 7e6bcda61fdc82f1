"""A cache for what is worked out from a file's bytes, which keeps no large file alive."""

from collections.abc import Callable
from functools import lru_cache
from typing import Concatenate, ParamSpec, TypeVar, cast

P = ParamSpec("P")
T = TypeVar("T")
_SMALL_BYTES = 16 * 1024


def cached_if_small(function: Callable[Concatenate[bytes, P], T]) -> Callable[Concatenate[bytes, P], T]:
    """Of large contents only the last is kept, since one case asks about it many times."""
    small, large = (cast(Callable[Concatenate[bytes, P], T], lru_cache(size)(function)) for size in (256, 1))

    def cached(content: bytes, /, *args: P.args, **kwargs: P.kwargs) -> T:
        return (small if len(content) <= _SMALL_BYTES else large)(content, *args, **kwargs)

    return cached

"""Digests of bytes and hashes of JSON values."""

import hashlib
from itertools import chain
from typing import Any

import rfc8785

MANY_VALUES = 10_000  # From here on, msgspec saves more time than it takes to load.


def digest_of(content: bytes) -> str:
    return "sha256:" + hashlib.sha256(content).hexdigest()


def hash_of(value: Any) -> str:
    if _count_if_plain(value) < MANY_VALUES:
        return digest_of(rfc8785.dumps(value))
    import msgspec

    return digest_of(msgspec.json.encode(value, order="sorted"))


def _count_if_plain(value: Any) -> int:
    """How many values it holds; or 0 if RFC 8785 might not spell it as sorted, compact JSON.

    The two part ways only over fractions, huge integers, and the order of keys outside ASCII.
    """
    count, level = 0, [value]
    while level:
        count += len(level)
        if not set(map(type, level)) <= {dict, list, str, int, bool, type(None)}:
            return 0
        level = [each for each in level if type(each) is not str]
        objects = [each for each in level if type(each) is dict]
        if not all(type(key) is str and key.isascii() for key in set().union(*objects)):
            return 0
        if any(abs(number) >= 2**53 for number in {each for each in level if type(each) is int}):
            return 0
        arrays = [each for each in level if type(each) is list]
        level = list(chain.from_iterable(chain(arrays, map(dict.values, objects))))
    return count

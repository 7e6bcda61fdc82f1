"""Which changes are tried, and in what order. The seed and the project alone decide."""

import random
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from conformance import limits
from conformance.audit.mutations import Mutation, mutations_of
from conformance.model.paths import POLICY_FILE, is_utf8

# A file that no test was seen to use seldom breaks one. It still has a chance, as not every use is seen.
_USED, _TEST, _UNUSED = 1.0, 0.15, 0.02
_DELETION = 0.4


class Sample:
    def __init__(
        self, top: Path, files: Iterable[str], used: Collection[str], tests: Collection[str], seed: int
    ) -> None:
        self._top, self._seed = top, seed
        self._order: list[tuple[float, str, str]] = []
        for path in files:
            is_large = (top / path).stat().st_size > limits.AUDIT_CHANGED_BYTES
            if is_large or path == POLICY_FILE or not is_utf8(path):
                continue
            weight = _TEST if path in tests else _USED if path in used else _UNUSED
            # Each file draws for itself, so that it is broken in the same ways when it is audited alone.
            chance, time = random.Random(f"{seed}/order/{path}"), 0.0
            ways = sorted(
                self._mutations(path), key=lambda way: chance.expovariate(_DELETION if way == "delete" else 1)
            )
            for way in ways:
                time += chance.expovariate(weight)
                self._order.append((time, path, way))
        self._order.sort()

    def _mutations(self, path: str) -> dict[str, Mutation]:
        found = mutations_of(path, (self._top / path).read_bytes(), random.Random(f"{self._seed}/{path}"))
        return {mutation.way: mutation for mutation in found}

    def __len__(self) -> int:
        return len(self._order)

    def __iter__(self) -> Iterator[Mutation]:
        """The copy must be unchanged whenever the next is taken."""
        return (self._mutations(path)[way] for _, path, way in self._order)

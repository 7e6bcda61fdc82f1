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


def weight_of(path: str, used: Collection[str], tests: Collection[str]) -> float:
    return _TEST if path in tests else _USED if path in used else _UNUSED


class Sample:
    def __init__(
        self, top: Path, files: Iterable[str], used: Collection[str], tests: Collection[str], seed: int
    ) -> None:
        self._top, self._seed = top, seed
        self._order: list[tuple[float, str, int]] = []
        for path in files:
            is_large = (top / path).stat().st_size > limits.AUDIT_CHANGED_BYTES
            if is_large or path == POLICY_FILE or not is_utf8(path):
                continue
            # Each file draws for itself, so that it is broken in the same ways when it is audited alone.
            rng, time = random.Random(f"{seed}/order/{path}"), 0.0
            ranks = [rng.expovariate(_DELETION if m.way == "delete" else 1) for m in self._mutations(path)]
            for number in sorted(range(len(ranks)), key=ranks.__getitem__):
                time += rng.expovariate(weight_of(path, used, tests))
                self._order.append((time, path, number))
        self._order.sort()

    def _mutations(self, path: str) -> list[Mutation]:
        return mutations_of(path, (self._top / path).read_bytes(), random.Random(f"{self._seed}/{path}"))

    def __len__(self) -> int:
        return len(self._order)

    def __iter__(self) -> Iterator[Mutation]:
        """The copy must be unchanged whenever the next is taken."""
        return (self._mutations(path)[number] for _, path, number in self._order)

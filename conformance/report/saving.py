"""The grade: of the tests that an everyday change did not need, the share that was left out."""

import math
import re
from collections.abc import Collection, Iterable
from itertools import product

from msgspec import Struct

from conformance.errors import UsageError

_Z = 1.96


class Saving(Struct, frozen=True, kw_only=True):
    mode: str
    ecosystem: str
    value: float
    low: float
    high: float
    """With `low`, the 95% interval."""
    changes: int
    unneeded: int
    left_out: int

    @property
    def name(self) -> str:
        return f"{self.mode}/{self.ecosystem}"

    @property
    def title(self) -> str:
        """Says whose graph it was: with the suite's, which is exact, a saving is no credit to an analysis."""
        whose = "on a graph that the suite supplied" if self.mode == "supplied" else "by its own analysis"
        return f"{self.ecosystem}, {whose}"

    @property
    def shown(self) -> str:
        return f"{percent(self.value)} ({percent(self.low)}–{percent(self.high)})"


def percent(share: float) -> str:
    """Only all is shown as 100%, and only none as 0%."""
    return f"{min(max(share, 0.01), 0.99) if 0 < share < 1 else share:.0%}"


def interval(share: float, trials: int, z: float = _Z) -> tuple[float, float]:
    """Wilson's score interval."""
    share, weight = min(max(share, 0), 1), z * z / max(trials, 1)
    middle = (share + weight / 2) / (1 + weight)
    reach = math.sqrt(weight * share * (1 - share) + weight * weight / 4) / (1 + weight)
    return max(0.0, middle - reach), min(1.0, middle + reach)


def savings_of(table: dict[str, dict[str, int]]) -> tuple[Saving, ...]:
    """`table` is `Coverage.saving`."""
    found = []
    for pair, counts in sorted(table.items()):
        mode, _, ecosystem = pair.partition("/")
        changes, unneeded, left_out = (counts.get(key, 0) for key in ("changes", "unneeded", "left_out"))
        if changes and 0 <= left_out <= unneeded > 0:
            # One fallback loses all of a change's tests at once, so the trials are changes and not tests.
            low, high = interval(left_out / unneeded, changes)
            found.append(
                Saving(
                    mode=mode,
                    ecosystem=ecosystem,
                    value=round(left_out / unneeded, 4),
                    low=round(low, 4),
                    high=round(high, 4),
                    changes=changes,
                    unneeded=unneeded,
                    left_out=left_out,
                )
            )
    return tuple(found)


def summary(savings: Iterable[Saving]) -> str:
    whose = {"supplied": " on the suite's graph"}
    return ", ".join(f"{each.name} {each.shown}{whose.get(each.mode, '')}" for each in savings)


def parse_share(text: str, option: str) -> float:
    found = re.fullmatch(r"([0-9]+\.?[0-9]*|\.[0-9]+) ?(%?)", text.strip())
    if not found or (share := float(found[1] + "e-2" * bool(found[2]))) > 1:
        raise UsageError(f"{option} must be a share from 0 to 1, such as 0.5 or 50%, and is {text!r}")
    return share


def shortfall(
    savings: Iterable[Saving], least: float, modes: Collection[str], ecosystems: Collection[str]
) -> str | None:
    """Why not every pair of these saves so much. What was not measured does not."""
    measured = {(each.mode, each.ecosystem): each for each in savings}
    for pair in product(modes, ecosystems):
        if pair not in measured:
            return f"no saving was measured for {'/'.join(pair)}"
        if (each := measured[pair]).value < least:
            return f"the saving for {each.name} is {each.value * 100:g}%, under {least * 100:g}%"
    return None if modes and ecosystems else "no saving was measured, since only an executor has one"

"""The part of a failure's graph that bears on it: how the files that the fact names reach a change."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from conformance.engine.saved import Failure, Link

_MOST_CHAINS = 3
_LONGEST_CHAIN = 6


class Hop(NamedTuple):
    arrow: str
    """What leads to the file. It is empty for the first of a chain."""
    path: str
    is_changed: bool


def chains(failure: Failure) -> list[list[Hop]]:
    links, changed = failure.graph, set(failure.changed)
    files = dict.fromkeys(path for link in links for path in (link.source, link.target))
    named = [path for path in files if re.search(rf"(?<![\w./-]){re.escape(path)}(?![\w/-])", failure.fact)]
    # A fact that names only changed files is about what leads to them.
    starts = [path for path in named if path not in changed]
    starts = starts or [link.source for link in links if link.target in (named or changed)]
    found: list[list[Link]] = []
    for start in starts:
        if all(link.source != start for chain in found for link in chain):
            sure = [link for link in links if link.label in ("imports", "reads", "owns")]
            ends = changed.intersection(named) or changed
            ways = [_shortest(start, ends, each) for each in (sure, links)]
            found.append(next(filter(None, ways), [link for link in links if link.source == start][:1]))
    return [_hops(chain, changed) for chain in found if chain][:_MOST_CHAINS]


def _shortest(start: str, ends: set[str], links: Sequence[Link]) -> list[Link]:
    ways: dict[str, list[Link]] = {start: []}
    for path in (queue := [start]):
        for link in links:
            if link.source == path and link.target not in ways:
                ways[link.target] = [*ways[path], link]
                if link.target in ends:
                    return ways[link.target]
                queue.append(link.target)
    return []


def _hops(chain: list[Link], changed: set[str]) -> list[Hop]:
    steps = [("", chain[0].source), *((link.label, link.target) for link in chain)]
    if len(chain) > _LONGEST_CHAIN:
        steps[3:-1] = [(f"{len(chain) - 3} edges", steps[-2][1])]
    return [Hop(arrow, path, path in changed) for arrow, path in steps]


def spelled(chain: list[Hop]) -> str:
    return "".join(
        f"{hop.arrow and f' ─{hop.arrow}→ '}{hop.path}{' (changed)' * hop.is_changed}" for hop in chain
    )

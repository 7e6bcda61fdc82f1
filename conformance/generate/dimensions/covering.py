"""Covering arrays over the dimensions, and how much of them a run has covered."""

import random
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import combinations, product

import covertable  # type: ignore[import-untyped]

from conformance.generate.dimensions.table import Dimension

Row = tuple[str, ...]
"""A value of each dimension, as `dimension=name`."""


def _cells(dimension: Dimension) -> list[str]:
    return [f"{dimension.name}={value.name}" for value in dimension.values]


def covering_rows(dimensions: Iterable[Dimension], strength: int, seed: int) -> list[Row]:
    """Every choice of `strength` values, each of another dimension, is in some row."""
    columns = [_cells(dimension) for dimension in dimensions]
    # The greedy criterion saves a tenth of the rows, and takes fifteen times as long.
    rows = covertable.make(columns, strength, criterion=covertable.criteria.simple, salt=seed)
    return _made_plain([list(row) for row in rows], [column[0] for column in columns], strength, seed)


def _made_plain(rows: list[list[str]], plain: list[str], strength: int, seed: int) -> list[Row]:
    """Puts the plain value wherever no combination needs another: it is cheaper, and hides less."""
    counts = Counter(each for row in rows for each in combinations(row, strength))

    def involving(row: list[str], column: int) -> Iterator[Row]:
        for others in combinations((place for place in range(len(row)) if place != column), strength - 1):
            yield tuple(row[place] for place in sorted((*others, column)))

    cells = list(product(rows, range(len(plain))))
    for row, column in random.Random(seed).sample(cells, len(cells)):
        if row[column] != plain[column] and all(counts[each] > 1 for each in involving(row, column)):
            counts.subtract(involving(row, column))
            row[column] = plain[column]
            counts.update(involving(row, column))
    return [tuple(row) for row in rows]


def greatest_rows(dimensions: Iterable[Dimension]) -> list[Row]:
    return [(f"{dimension.name}={value.name}",) for dimension in dimensions for value in dimension.greatest]


def missing(dimensions: Iterable[Dimension], strength: int, rows: Iterable[Row]) -> tuple[int, list[Row]]:
    """How many combinations are feasible, and those that are in none of the rows."""
    columns = [_cells(dimension) for dimension in dimensions]
    covered = {each for row in rows for each in combinations(row, strength)}
    feasible = [each for chosen in combinations(columns, strength) for each in product(*chosen)]
    return len(feasible), [each for each in feasible if each not in covered]

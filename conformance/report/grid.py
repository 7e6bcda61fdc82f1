"""The tables that the HTML report makes from the coverage."""

from dataclasses import dataclass

from conformance.registry.model import Registry
from conformance.report.model import Report


@dataclass(frozen=True)
class Column:
    """A state or, since there are too many for a column each, all the dependency kinds."""

    name: str
    description: str
    states: tuple[str, ...]


@dataclass(frozen=True)
class Cell:
    cases: int
    broken: int


@dataclass(frozen=True)
class Kind:
    state: str
    title: str
    cases: int
    is_missed: bool
    family: str
    file: str | None
    """The saved case of a miss."""


class Grid:
    def __init__(self, report: Report, registry: Registry) -> None:
        self._report, self._states = report, registry.states
        self._families = registry.kinds
        self._played: dict[str, int] = {}
        for states in report.tally.played.values():
            for state, cases in states.items():
                self._played[state] = self._played.get(state, 0) + cases

    def _with_trait(self, trait: str) -> list[str]:
        return [
            name for name, state in self._states.items() if name in self._played and trait in state.traits
        ]

    def columns(self) -> list[Column]:
        kinds = self._with_trait("dependency-kind")
        columns = [
            Column(name, self._states[name].objective if name in self._states else "", (name,))
            for name in sorted(self._played.keys() - kinds, key=lambda name: (name != "no-remote", name))
        ]
        if kinds:
            columns.append(Column(f"dependency kinds ({len(kinds)})", "Listed below.", tuple(kinds)))
        return columns

    def cell(self, rule: str, column: Column) -> Cell:
        tables = self._report.tally.exercised, self._report.tally.broken
        return Cell(*(sum(table.get(rule, {}).get(state, 0) for state in column.states) for table in tables))

    def kinds(self) -> list[Kind]:
        missed, files = self._report.missed_kinds, {miss.kind: miss.file for miss in self._report.misses}
        return [
            Kind(
                name,
                self._states[name].title,
                self._played[name],
                name in missed,
                self._families[name],
                files.get(name),
            )
            for name in self._with_trait("dependency-kind")
        ]

    def latencies(self) -> list[tuple[str, float | None, float | None]]:
        """Each large state's title, p50 and p95, from the smallest to the largest."""
        large = sorted(
            self._with_trait("large"), key=lambda name: self._states[name].parameters.get("size", 0)
        )
        latency = self._report.tally.latency_ms
        return [(self._states[name].title, latency(0.5, name), latency(0.95, name)) for name in large]

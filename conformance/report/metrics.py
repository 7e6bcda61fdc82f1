"""The value of each metric in the registry, and the thresholds that gate on them."""

from collections.abc import Callable, Iterable

from conformance.engine.coverage import Coverage
from conformance.registry.model import Registry, Threshold
from conformance.report.model import Breach, Measure


def _share(part: str, whole: str, within: str | None = None) -> Callable[[Coverage], float | None]:
    def value(coverage: Coverage) -> float | None:
        total = coverage.selection_total(whole, within)
        return round(coverage.selection_total(part, within) / total, 4) if total else None

    return value


VALUES: dict[str, Callable[[Coverage], float | None]] = {
    "cases": lambda coverage: coverage.cases,
    "narrowing-rate": _share("narrowed", "chances"),
    "selected-share": _share("selected", "tests"),
    "needed-share": _share("needed", "selected_where_need_is_known"),
    "own-narrowing-rate": _share("narrowed", "chances", "own"),
    "own-needed-share": _share("needed", "selected_where_need_is_known", "own"),
    "latency-p50": lambda coverage: coverage.latency_ms(0.5),
    "latency-p95": lambda coverage: coverage.latency_ms(0.95),
}


def display(unit: str, value: float) -> str:
    return {"share": f"{value:.0%}", "milliseconds": f"{value:,.1f} ms"}.get(unit, f"{value:,.0f}")


def latencies(coverage: Coverage, registry: Registry) -> list[str]:
    """A line for each large state that was played, from the smallest to the largest."""
    large = (state for state in registry.states.values() if "large" in state.traits)
    lines = []
    for state in sorted(large, key=lambda state: state.parameters.get("size", 0)):
        median, tail = coverage.latency_ms(0.5, state.id), coverage.latency_ms(0.95, state.id)
        if median is not None and tail is not None:
            lines.append(f"{state.title}: p50 {median:,.1f} ms, p95 {tail:,.1f} ms")
    return lines


def breaches(measures: Iterable[Measure], thresholds: Iterable[Threshold]) -> list[Breach]:
    """A metric that the run gave no value, such as a planner's narrowing rate, breaches nothing."""
    by_id, found = {measure.id: measure for measure in measures}, []
    for threshold in thresholds:
        measure = by_id[threshold.metric]
        for word, bound, sign in (("under", threshold.min, 1), ("over", threshold.max, -1)):
            if bound is not None and measure.value is not None and sign * measure.value < sign * bound:
                value, limit = (display(measure.unit, number) for number in (measure.value, bound))
                if value == limit:  # Rounding would make it read "25%, under 25%".
                    value, limit = f"{measure.value:g}", f"{bound:g}"
                found.append(
                    Breach(measure.id, threshold.action, f"{measure.title} is {value}, {word} {limit}.")
                )
    return found

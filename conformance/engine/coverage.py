"""What was played and proved, as counts that add up across batches, jobs and shards."""

import hashlib
import json
import math

from msgspec import Struct, field, to_builtins

from conformance.contract import ROLE_OF_METHOD
from conformance.engine.result import CaseResult
from conformance.generate.projects.everyday import unneeded_tests
from conformance.generate.scenarios.weights import SURFACE
from conformance.model.expected.running import ecosystem_of
from conformance.model.steps import Baseline
from conformance.rules.history import Call
from conformance.transport import Death, Result

Table = dict[str, dict[str, int]]
# Latencies are kept in buckets 5% wide, so that memory stays flat however long the run.
_BUCKET = 1.05


class Coverage(Struct):
    seconds: float = 0.0
    """Spent waiting for the implementation."""
    played: Table = field(default_factory=dict)
    """Cases, by scenario and state."""
    exercised: Table = field(default_factory=dict)
    """Cases, by rule and state."""
    broken: Table = field(default_factory=dict)
    checks: Table = field(default_factory=dict)
    """Cases, by check and whether it `held` or `broke`."""
    tried: Table = field(default_factory=dict)
    """The `calls` that put each role, mode and ecosystem to the test."""
    selection: Table = field(default_factory=dict)
    """By `mode/ecosystem`, over the calls that could have narrowed."""
    latency: Table = field(default_factory=dict)
    """Calls, by state and bucket."""
    not_covered: Table = field(default_factory=dict)
    """Cases, by what was missing and state."""
    left_open: Table = field(default_factory=dict)
    """Calls that were not made because the contract does not settle the answer, by cause and state."""
    unjudged: Table = field(default_factory=dict)
    """The cases that had such a call, by scenario and state."""
    http_surface: Table = field(default_factory=dict)
    """The requests of Schemathesis's part, by method and whether they were `served` or `not served`."""
    rows: Table = field(default_factory=dict)
    """Cases that were played to their end, by scenario and row of its covering array."""
    batches: Table = field(default_factory=dict)
    """What `Batch.receipt` gives, added up over the batches that were begun."""
    saving: Table = field(default_factory=dict)
    """By `mode/ecosystem`: the everyday `changes`, their `unneeded` tests, and those that were `left_out`."""
    timed_out: Table = field(default_factory=dict)
    """Large cases in which a call never ended, by their size and state."""
    stored: Table = field(default_factory=dict)
    """By the hash of a corpus's case: that it was `played`, and each check that it broke."""
    unplayed: Table = field(default_factory=dict)
    """The corpus's files that were not played as they were saved, by cause and name."""
    compared: Table = field(default_factory=dict)
    """The `calls` that the previous build answered too, by scenario."""

    @property
    def cases(self) -> int:
        return sum(sum(states.values()) for states in self.played.values())

    def add(self, other: "Coverage") -> None:
        self.seconds += other.seconds
        for name in self.__struct_fields__[1:]:
            for row, cells in getattr(other, name).items():
                for column, count in cells.items():
                    _count(getattr(self, name), row, column, count)

    def record(self, result: CaseResult) -> None:
        state, history = result.case.state, result.history
        if history.calls or not history.is_abandoned:
            _count(self.played, result.case.scenario, state)
        for table, rows in (
            (self.exercised, result.judgement.exercised),
            (self.broken, result.judgement.broken_rules),
            (self.not_covered, history.not_covered),
            (self.left_open, history.doubts),
            (self.unjudged, [result.case.scenario] if history.doubts else []),
            (self.timed_out, filter(None, [history.timed_out])),
        ):
            for row in rows:
                _count(table, row, state)
        is_whole = history.calls and not (history.doubts or history.not_covered or history.timed_out)
        if result.case.row and is_whole and not isinstance(history.calls[-1].answer, Death):
            _count(self.rows, result.case.scenario, " ".join(result.case.row))
        if result.compared_calls:
            _count(self.compared, result.case.scenario, "calls", result.compared_calls)
        for name in result.judgement.reached:
            _count(self.checks, name, "broke" if name in result.judgement.findings else "held")
        for call in history.calls:
            for name in _put_to_the_test(call):
                _count(self.tried, name, "calls")
            _count(self.latency, state, str(round(math.log(max(call.seconds * 1000, 0.001), _BUCKET))))
            if result.case.scenario == SURFACE and not isinstance(result.case.steps[call.step], Baseline):
                ending = "served" if isinstance(call.answer, Result) else "not served"
                _count(self.http_surface, call.message.posted_to or call.method, ending)
            if call.could_narrow:
                self._record_selection(call)

    def _record_selection(self, call: Call) -> None:
        truth = call.expected.execution
        assert truth
        if call.selection and not call.argv:
            tests = truth.tests
            selected = tests if call.selection.strategy == "full" else call.selection.tests
        elif call.selection or call.covered.intersection(call.breaks or ()):
            # A failing run counts if it got as far as a broken test. Otherwise only misses would.
            tests, selected = call.witnessed, call.covered & call.witnessed
        else:
            return
        counts = {"tests": len(tests), "selected": len(selected)}
        if call.selection:
            counts |= {"chances": 1, "narrowed": int(call.narrows)}
        if call.selection and call.breaks:
            counts |= {"breaking_chances": 1, "breaking_narrowed": int(call.narrows)}
        needed = truth.graph.uncertain if truth.graph else call.breaks and {*call.breaks, *truth.changed}
        if needed:
            counts |= {
                "needed": len(set(needed) & set(selected)),
                "selected_where_need_is_known": len(selected),
            }
        for column, count in counts.items():
            _count(self.selection, f"{truth.mode}/{ecosystem_of(call.world)}", column, count)

    def record_stored(self, name: str, result: CaseResult) -> None:
        if cause := result.why_unplayed():
            _count(self.unplayed, cause, name)
        digest = hashlib.sha256(json.dumps(to_builtins(result.case.steps)).encode()).hexdigest()[:16]
        for column in (*["played"] * (not cause), *result.judgement.findings):
            _count(self.stored, digest, column)

    def record_saving(self, result: CaseResult) -> None:
        """A selection that lacks a needed test saves nothing."""
        for call in result.history.calls[-1:]:
            if truth := call.expected.execution:
                unneeded, chosen = truth.tests & unneeded_tests(result.case), call.selection
                left_out = truth.tests - chosen.tests if chosen and chosen.strategy != "full" else frozenset()
                saved = len(left_out) if left_out <= unneeded else 0
                for column, count in (("changes", 1), ("unneeded", len(unneeded)), ("left_out", saved)):
                    _count(self.saving, f"{truth.mode}/{ecosystem_of(call.world)}", column, count)

    def selection_total(self, column: str, within: str | None = None) -> int:
        """`within` is a mode, an ecosystem, or both as a row has them."""
        rows = (cells for row, cells in self.selection.items() if within in (None, row, *row.split("/")))
        return sum(cells.get(column, 0) for cells in rows)

    def latency_ms(self, share: float, state: str | None = None) -> float | None:
        rows = [cells for name, cells in self.latency.items() if state in (None, name)]
        buckets = sorted((int(bucket), count) for cells in rows for bucket, count in cells.items())
        remaining = share * sum(count for _, count in buckets)
        for bucket, count in buckets:
            remaining -= count
            if remaining <= 0:
                return round(_BUCKET**bucket, 2)
        return None


def _put_to_the_test(call: Call) -> list[str]:
    if call.expected.must_refuse or call.method not in ROLE_OF_METHOD:
        return []
    truth, running = call.expected.execution, call.expected.running
    # With a supplied analysis and no run, the project's language makes no difference.
    uses_runner = truth and (truth.mode == "own" or (running and running.suite))
    names = (ROLE_OF_METHOD[call.method], truth and truth.mode, uses_runner and ecosystem_of(call.world))
    return [name for name in names if isinstance(name, str)]


def _count(table: Table, row: str, column: str, count: int = 1) -> None:
    cells = table.setdefault(row, {})
    cells[column] = cells.get(column, 0) + count

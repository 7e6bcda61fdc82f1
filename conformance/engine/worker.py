"""A worker: it plays whole batches in one session, and returns what it found as data."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial

from conformance import limits
from conformance.engine.batches import Batch, Drawn, Stored, Worded
from conformance.engine.causes import CACHE_RULE
from conformance.engine.coverage import Coverage
from conformance.engine.features import Explored, features_of
from conformance.engine.probing import require_service
from conformance.engine.result import CaseResult
from conformance.engine.saved import SavedCase, save
from conformance.engine.session import Session
from conformance.engine.words import sifted
from conformance.errors import Blocked
from conformance.generate.projects.everyday import EVERYDAY
from conformance.generate.scenarios import silence
from conformance.model.case import Case
from conformance.transport import Death, Refusal

_FRUITLESS_SECOND_OPINIONS = 8
"""After this many that showed no stale cache, a worker asks for no more."""
_OF_FORM = ("against.moved-hash/", "against.other-format/")


@dataclass
class Played:
    coverage: Coverage = field(default_factory=Coverage)
    occurrences: list[tuple[int, SavedCase]] = field(default_factory=list)
    """Each distinct failure, with its place in the batch. `before` is all that the worker recalls."""
    hangs: int = 0
    gave_up: bool = False
    explored: list[Explored] = field(default_factory=list)
    """For `fuzz`: each case that was played as it was written."""


def _results(cases: Iterable[Case], play: Callable[[Case], CaseResult]) -> Iterator[CaseResult]:
    """A case that compares two builds on many values is halved for as long as one value may hide another."""
    for case in cases:
        yield (result := play(case))
        plans = (call.shown_plan for call in result.history.calls)
        is_narrow = all(plan and plan.strategy != "full" for plan in plans)
        is_settled = is_narrow and all(name.startswith(_OF_FORM) for name in result.differences)
        if case.scenario == silence.SCENARIO and not is_settled:
            yield from _results(silence.halves(case), play)


class Worker:
    def __init__(self, session: Session, *, explores: bool = False) -> None:
        self._session, self._harness, self._explores = session, session.harness, explores
        self._recent: deque[Case] = deque(maxlen=limits.EARLIER_CASES)
        self._deaths_in_a_row = 0
        self._second_opinions = 0
        self._can_serve = False

    def play(self, batch: Batch, stop_at: frozenset[str] = frozenset()) -> Played:
        """Ends early at the first case that breaks one of the rules in `stop_at`."""
        played, waited = Played(Coverage(batches=batch.receipt)), self._harness.waited
        seen: set[tuple[str, tuple[str, ...]]] = set()
        play = partial(self._try, batch=batch)
        results = sifted(batch, play) if isinstance(batch, Worded) else _results(batch.cases(), play)
        for position, result in enumerate(results):
            played.coverage.record(result)
            # Not a copy in a corpus, which is shrunk and would count twice.
            if isinstance(batch, Drawn) and batch.strategy == EVERYDAY:
                played.coverage.record_saving(result)
            if isinstance(batch, Stored) and batch.is_failure and position == batch.count - 1:
                played.coverage.record_stored(os.path.basename(batch.name), result)
            if self._explores and not result.why_unplayed():
                played.explored.append(Explored(result.case, features_of(result), tuple(result.findings)))
            for name, finding in result.findings.items():
                if (key := (name, finding.verdict.follows)) not in seen:
                    seen.add(key)
                    played.occurrences.append((position, save(result, name, tuple(self._recent))))
            if len(result.case.steps) <= limits.EARLIER_CASE_STEPS:
                self._recent.append(result.case)
            self._count_deaths(result, played)
            if played.gave_up or played.hangs or stop_at & result.judgement.broken_rules:
                break
        played.coverage.seconds = self._harness.waited - waited
        return played

    def _try(self, case: Case, batch: Batch) -> CaseResult:
        wanted = self._second_opinions < _FRUITLESS_SECOND_OPINIONS
        try:
            result = self._session.play(case, second_opinion=wanted)
        except Blocked as error:
            raise Blocked(f"{batch.name}: {error}") from error
        calls = [call for call in result.history.calls if call.method != "handshake"]
        self._can_serve |= any(call.result is not None for call in calls)
        has_error = any(isinstance(call.answer, Refusal) and not call.expected.must_refuse for call in calls)
        if has_error and not self._can_serve:
            require_service(self._harness, self._session.capabilities)
            self._can_serve = True
        self._second_opinions += result.had_second_opinion and CACHE_RULE not in result.judgement.broken_rules
        return result

    def _count_deaths(self, result: CaseResult, played: Played) -> None:
        for call in result.history.calls[-1:]:
            self._deaths_in_a_row = self._deaths_in_a_row + 1 if isinstance(call.answer, Death) else 0
            played.hangs += isinstance(call.answer, Death) and call.answer.is_hang
        played.gave_up = self._deaths_in_a_row >= limits.DEATHS_IN_A_ROW

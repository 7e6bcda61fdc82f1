"""Turns sightings into failures that replay: confirmed in a fresh process, shrunk, root causes first."""

import time
from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from conformance.engine.batches import without_checks
from conformance.engine.result import CaseResult, run_case
from conformance.engine.saved import Failure, SavedCase, save
from conformance.engine.session import Session
from conformance.engine.shrink import fewest, shrink
from conformance.errors import Blocked
from conformance.model.case import Case

_CACHE_RULE = "protocol.workspace"
# A fault that depends on a hash seed or the clock does not show every time.
_CONFIRMATIONS = 3


def failure_of(saved: SavedCase) -> Failure:
    assert saved.failure, "only a case that a user wrote lacks one"
    return saved.failure


def annotated(saved: SavedCase, **fields: Any) -> SavedCase:
    return replace(saved, failure=replace(failure_of(saved), **fields))


def root_cause_rank(failure: Failure) -> tuple[bool, bool, int]:
    """A rule that breaks alone is more likely the cause than one that only breaks beside others."""
    return failure.ending is None, failure.rule != _CACHE_RULE, len(failure.also_breaks)


def diagnose_all(session: Session, sightings: list[SavedCase], seconds: float) -> Iterator[SavedCase]:
    """One sighting for each rule. `seconds` is the budget for them all."""
    deadline = time.monotonic() + seconds
    waiting = sorted(sightings, key=lambda saved: root_cause_rank(failure_of(saved)))
    while waiting:
        # The first are the likeliest causes, and their small cases often show the other rules too.
        share = (deadline - time.monotonic()) / min(len(waiting), 2)
        saved, result = diagnose(session, waiting.pop(0), share)
        yield saved
        for other in [other for other in waiting if result and other.rule in result.judgement.findings]:
            assert result
            waiting.remove(other)
            found = failure_of(other)
            shared = save(result, other.rule, saved.before)
            yield annotated(shared, after_cases=found.after_cases, is_shrunk=failure_of(saved).is_shrunk)


def diagnose(session: Session, sighting: SavedCase, seconds: float) -> tuple[SavedCase, CaseResult | None]:
    seen = failure_of(sighting)
    case = without_checks(
        replace(sighting.case, steps=sighting.case.steps[: sighting.exchanges[-1]["step"] + 1])
    )
    # Confirming a hang would mean waiting it out again.
    if seen.ending == "hang" or session.has_lost_its_server():
        return replace(sighting, case=case, before=()), None
    search = _Search(session, seen, time.monotonic() + seconds)
    before: tuple[Case, ...] = ()
    if not any(search.fails_afresh(case) for _ in range(_CONFIRMATIONS)):
        before = tuple(map(without_checks, sighting.before))
        if not (before and search.fails_afresh(case, before)):
            return annotated(replace(sighting, case=case, before=before), is_reproduced=False), None
        before = tuple(
            fewest(before, lambda kept: search.has_time() and search.fails_afresh(case, tuple(kept)))
        )
    # Trying on the running process is much faster, and enough unless what it remembers matters.
    if before or not search.has_time() or not search.fails_afresh(shrink(case, search.fails)):
        shrink(case, lambda smaller: search.has_time() and search.fails_afresh(smaller, before))
    assert search.confirmed
    saved = save(search.confirmed, seen.rule, before)
    return annotated(saved, after_cases=seen.after_cases, is_shrunk=seconds > 0), search.confirmed


class _Search:
    def __init__(self, session: Session, seen: Failure, deadline: float) -> None:
        self._session, self._seen, self._deadline = session, seen, deadline
        self._second_opinion = seen.rule == _CACHE_RULE
        self.confirmed: CaseResult | None = None
        """The latest result that failed in a fresh process."""

    def has_time(self) -> bool:
        return time.monotonic() < self._deadline

    def fails(self, case: Case) -> bool:
        if not self.has_time():
            return False
        session = self._session
        try:
            return self._shows(
                run_case(case, session.harness, session.capabilities, second_opinion=self._second_opinion)
            )
        except Blocked:
            return False

    def fails_afresh(self, case: Case, before: tuple[Case, ...] = ()) -> bool:
        result = self._session.replay(case, before, second_opinion=self._second_opinion)
        if is_shown := self._shows(result):
            self.confirmed = result
        return is_shown

    def _shows(self, result: CaseResult) -> bool:
        finding = result.judgement.findings.get(self._seen.rule)
        return finding is not None and finding.is_death == (self._seen.ending is not None)

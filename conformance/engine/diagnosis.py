"""Turns occurrences into failures that replay: confirmed in a fresh process, shrunk, root causes first."""

import time
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress

from msgspec.structs import replace

from conformance.engine.batches import without_checks
from conformance.engine.bisection import boundaries
from conformance.engine.causes import CACHE_RULE, causes_first, root_causes
from conformance.engine.result import CaseResult
from conformance.engine.saved import Failure, SavedCase, annotated, failure_of, save
from conformance.engine.session import Session
from conformance.engine.shrink import shrink
from conformance.engine.simplification import fewest
from conformance.errors import Blocked
from conformance.model.case import Case
from conformance.rules.against import is_difference

# A fault that depends on a hash seed or the clock does not show every time.
_CONFIRMATIONS = 3


def diagnose_all(
    session: Session, occurrences: Iterable[SavedCase], seconds: float, excuses: Collection[str]
) -> Iterator[SavedCase]:
    """`occurrences` has one for each check. `seconds` is the budget for them all."""
    deadline = time.monotonic() + seconds
    by_name = {failure_of(saved).name: saved for saved in occurrences}
    waiting = causes_first([*map(failure_of, by_name.values())], excuses)
    roots = root_causes(waiting)
    while waiting:
        # The first are the likeliest causes, and their small cases often show the other checks too.
        causes_left, seen = sum(roots[each.name] == each.name for each in waiting), waiting.pop(0)
        share = (deadline - time.monotonic()) / min(causes_left, 2) if causes_left and seconds else None
        search = Search(session, by_name[seen.name], share)
        try:
            search.run()
        finally:
            yield (saved := search.best())
        for other in list(waiting):
            if search.confirmed and _shows(search.confirmed, other):
                waiting.remove(other)
                yield search.noted(save(search.confirmed, other.name, saved.before), other)


def _shows(result: CaseResult, seen: Failure) -> str | None:
    """The name under which the result shows the failure, if it does.

    A finding with further possible causes is another fault, which may even be excused.
    """
    if is_difference(seen.rule):
        # It is named for its likeliest cause, and a smaller case may show that it was another.
        return next((name for name in result.differences if name in (seen.name, *seen.follows)), None)
    finding = result.judgement.findings.get(seen.name)
    return seen.name if finding is not None and {*finding.verdict.follows} <= {*seen.follows} else None


class Search:
    """For the smallest case that fails as the occurrence did. Without `seconds`, it only confirms."""

    def __init__(self, session: Session, occurrence: SavedCase, seconds: float | None) -> None:
        steps = occurrence.case.steps[: occurrence.exchanges[-1]["step"] + 1]
        self._occurrence = replace(occurrence, case=without_checks(replace(occurrence.case, steps=steps)))
        self._session, self._seen = session, failure_of(occurrence)
        self._deadline = None if seconds is None else time.monotonic() + seconds
        self._second_opinion = self._seen.rule == CACHE_RULE
        self._before: tuple[Case, ...] = ()
        self._boundaries: list[str] = []
        self._has_ended = self._ran_out = False
        self.confirmed: CaseResult | None = None
        """The latest result that failed in a fresh process."""

    def run(self) -> None:
        case = self._occurrence.case
        # Confirming a hang would mean waiting it out again.
        if self._seen.ending == "hang" or self._session.has_lost_its_server():
            self._occurrence = replace(self._occurrence, before=())
            return
        if not any(self._fails_afresh(case) for _ in range(_CONFIRMATIONS)):
            before = tuple(map(without_checks, self._occurrence.before))
            if not (before and self._fails_afresh(case, before)):
                self._occurrence = annotated(replace(self._occurrence, before=before), is_reproduced=False)
                return
            fewest(before, lambda kept: self._has_time() and self._fails_afresh(case, tuple(kept)))
        # Trying on the running process is much faster, and enough unless what it remembers matters.
        if (
            self._before
            or not self._has_time()
            or not self._fails_afresh(shrink(case, self._fails, self._seen.fact))
        ):
            shrink(case, lambda smaller: self._has_time() and self._fails_afresh(smaller, self._before))
        self._has_ended = True
        if (result := self.confirmed) and self._deadline is not None:
            call = result.findings[self._name_in(result)].call
            found = list(boundaries(result.case, call, lambda less: self._fails_afresh(less, self._before)))
            # If a smaller size failed after all, these are not the boundaries of the confirmed case.
            self._boundaries = found if self.confirmed is result else []

    def best(self) -> SavedCase:
        """At any moment, so that an interruption loses nothing."""
        if self.confirmed is None:
            return self._occurrence
        saved = self.noted(save(self.confirmed, self._name_in(self.confirmed), self._before), self._seen)
        edges = "".join(f" It {boundary}." for boundary in self._boundaries)
        return annotated(saved, fact=failure_of(saved).fact + edges)

    def noted(self, saved: SavedCase, seen: Failure) -> SavedCase:
        is_cut = self._deadline is not None and (self._ran_out or not self._has_ended)
        is_shrunk = self._deadline is not None and not is_cut
        return annotated(saved, after_cases=seen.after_cases, is_shrunk=is_shrunk, shrinking_ran_out=is_cut)

    def _name_in(self, result: CaseResult) -> str:
        return _shows(result, self._seen) or self._seen.name

    def _has_time(self) -> bool:
        self._ran_out = self._deadline is None or time.monotonic() >= self._deadline
        return not self._ran_out

    def _fails(self, case: Case) -> bool:
        with suppress(Blocked):
            if self._has_time():
                return bool(_shows(self._session.play(case, second_opinion=self._second_opinion), self._seen))
        return False

    def _fails_afresh(self, case: Case, before: tuple[Case, ...] = ()) -> bool:
        result = self._session.replay(case, before, second_opinion=self._second_opinion)
        if is_shown := bool(_shows(result, self._seen)):
            self.confirmed, self._before = result, before
        return is_shown

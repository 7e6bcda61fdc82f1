"""The differences from the previous build that a run has found, each confirmed and shrunk."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field

from conformance import limits
from conformance.engine.causes import is_excused
from conformance.engine.diagnosis import Search
from conformance.engine.saved import SavedCase, annotated, failure_of
from conformance.engine.session import Session
from conformance.rules.against import is_difference, is_harmless

_TRIES_OF_A_NAME = 4


@dataclass
class Differences:
    kept: dict[str, SavedCase] = field(default_factory=dict)
    """By name. Each was seen again in fresh processes."""
    overflow: set[str] = field(default_factory=set)
    """The kinds of which there were more than a report shows."""
    unrepeated: Counter[str] = field(default_factory=Counter)
    """By name, how often a difference was seen and did not show again in fresh processes."""

    def unaccepted(self, excuses: Collection[str]) -> list[str]:
        return [name for name, saved in self.kept.items() if not is_excused(failure_of(saved), excuses)]

    def fails(self, excuses: Collection[str]) -> bool:
        return not all(map(is_harmless, self.unaccepted(excuses)))

    def settle(
        self, session: Session, seen: SavedCase, excuses: Collection[str], seconds: float | None
    ) -> SavedCase | None:
        """Confirms and shrinks a difference that no kept one explains, and returns it if it is real."""
        failure = failure_of(seen)
        if (
            self.kept.keys() & {failure.name, *failure.follows}
            or self.unrepeated[failure.name] >= _TRIES_OF_A_NAME
        ):
            return None
        is_accepted = is_excused(failure, excuses)
        alike = [
            name
            for name in (self.kept if is_accepted else self.unaccepted(excuses))
            if name.startswith(failure.rule)
        ]
        if len(alike) >= limits.DIFFERENCES_OF_A_KIND:
            self.overflow.add(failure.rule)
            return None
        search = Search(session, seen, None if is_accepted else seconds)
        try:
            search.run()
        finally:
            if search.confirmed:
                self.kept.setdefault(failure_of(saved := search.best()).name, saved)
        if not search.confirmed:
            self.unrepeated[failure.name] += 1
            return None
        return saved


def with_previous_verdict(session: Session, saved: SavedCase) -> SavedCase:
    """Says of a broken rule whether the previous build breaks it on the same case."""
    failure = failure_of(saved)
    if session.previous is None or is_difference(failure.rule):
        return saved
    result = session.previous.replay(saved.case, saved.before)
    if result.why_unplayed():
        return annotated(saved, in_previous="unknown")
    return annotated(saved, in_previous="broken" if failure.rule in result.judgement.broken_rules else "held")

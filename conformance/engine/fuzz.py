"""Replays a corpus, then explores with fresh seeds until time is up, and adds what it finds to the corpus."""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from itertools import combinations, count
from pathlib import Path

from conformance import limits
from conformance.engine import corpus
from conformance.engine.batches import Batch, Drawn
from conformance.engine.causes import is_excused, root_causes
from conformance.engine.coverage import Coverage
from conformance.engine.diagnosis import Search
from conformance.engine.differences import with_previous_verdict
from conformance.engine.pool import play_all
from conformance.engine.run import Findings, Options, Progress, drawn_for, note, settle_differences
from conformance.engine.saved import SavedCase, annotated, failure_of
from conformance.engine.session import Session
from conformance.engine.worker import Played
from conformance.registry.model import Registry
from conformance.rules.against import is_harmless

_LONGEST_REST = 7


class Steering:
    """An entry whose batches reach no new clause and no new pair sits out more and more of its turns."""

    def __init__(self) -> None:
        self._clauses: set[tuple[str, str]] = set()
        self._combined: set[tuple[str, ...]] = set()
        self._fruitless: Counter[str] = Counter()
        self._rested: Counter[str] = Counter()

    def wants(self, batch: Drawn) -> bool:
        name = batch.name
        is_due = self._rested[name] >= min(self._fruitless[name], _LONGEST_REST)
        is_wanted = is_due or any(map(self._new_in, batch.context.rows))
        self._rested[name] = 0 if is_wanted else self._rested[name] + 1
        return is_wanted

    def learn(self, name: str, coverage: Coverage) -> None:
        """Drops the rows that add no pair from `coverage`, since there is no end of rows."""
        known = len(self._clauses) + len(self._combined)
        self._clauses.update((name, check) for check in coverage.checks)
        for rows in coverage.rows.values():
            for row in list(rows):
                if not (new := self._new_in(tuple(row.split()))):
                    del rows[row]
                self._combined |= new
        is_fruitful = len(self._clauses) + len(self._combined) > known
        self._fruitless[name] = 0 if is_fruitful else self._fruitless[name] + 1

    def _new_in(self, row: tuple[str, ...]) -> set[tuple[str, ...]]:
        return set(combinations(row, min(len(row), 2))) - self._combined


@dataclass(frozen=True)
class Fuzz:
    registry: Registry
    options: Options
    folder: Path
    seconds: float
    progress: Progress
    announce: Callable[[SavedCase, Path], None]
    steering: Steering = field(default_factory=Steering)

    def __call__(self, session: Session, findings: Findings) -> None:
        deadline = time.monotonic() + self.seconds
        # Every shard replays the whole corpus, or it would add again what another's part of it holds.
        for played in self._play(session, iter(self.options.corpus), findings, deadline=None):
            for sighting in self._new_among(played, findings):
                search = Search(session, sighting, seconds=None)
                search.run()
                note(findings, with_previous_verdict(session, search.best()), self.options)
        for played in self._play(session, self._fresh_batches(session), findings, deadline):
            for sighting in self._new_among(played, findings):
                self._keep(session, sighting, findings, deadline)

    def _new_among(self, played: Played, findings: Findings) -> Iterator[SavedCase]:
        """Notes every sighting, and gives those that no excuse and no other failure accounts for."""
        before = dict(findings.failures)
        for _, sighting in played.sightings:
            note(findings, annotated(sighting, after_cases=findings.coverage.cases), self.options)
        roots = root_causes(map(failure_of, findings.failures.values()))
        for name, saved in list(findings.failures.items()):
            is_new = name not in before or failure_of(before[name]).follows != failure_of(saved).follows
            if is_new and roots[name] == name and not is_excused(failure_of(saved), self.options.excused):
                yield saved

    def _keep(self, session: Session, sighting: SavedCase, findings: Findings, deadline: float) -> None:
        budget = self.registry.profiles[self.options.profile].shrink_seconds / 4
        # A failure found in the last moments is still worth a few seconds.
        search = Search(
            session, sighting, min(budget, deadline + limits.FUZZ_OVERTIME_SECONDS - time.monotonic())
        )
        try:
            search.run()
        finally:
            note(findings, saved := with_previous_verdict(session, search.best()), self.options)
            # A file that was not there to replay has just come from another job.
            if corpus.files_like(self.folder, saved) <= {Path(batch.name) for batch in self.options.corpus}:
                self.announce(saved, corpus.add_to_corpus(self.folder, saved))

    def _fresh_batches(self, session: Session) -> Iterator[Batch]:
        index, shards = self.options.shard
        for seed in count(self.options.seed + index - 1, shards):
            if not (
                batches := drawn_for(self.registry, replace(self.options, seed=seed), session.capabilities)
            ):
                return
            yield from filter(self.steering.wants, batches)

    def _play(
        self, session: Session, batches: Iterator[Batch], findings: Findings, deadline: float | None
    ) -> Iterator[Played]:
        if deadline and time.monotonic() >= deadline:
            return
        gave_up = 0
        under_way: dict[int, Batch] = {}
        numbered = ((number, under_way.setdefault(number, batch)) for number, batch in enumerate(batches))
        with closing(play_all(session, numbered, self.options.jobs)) as results:
            for number, played in results:
                self.steering.learn(under_way.pop(number).name, played.coverage)
                findings.coverage.add(played.coverage)
                for new in settle_differences(
                    session, self.registry, self.options, findings, played.sightings
                ):
                    is_kept = is_harmless(new.rule) or corpus.files_like(self.folder, new)
                    if not (is_kept or is_excused(failure_of(new), self.options.excused)):
                        self.announce(new, corpus.add_to_corpus(self.folder, new))
                yield played
                self.progress("fuzzing", findings.coverage.cases, 0, len(findings.failures))
                # One kind of case may crash it every time; that is no reason to leave the others unexplored.
                gave_up = gave_up + 1 if played.gave_up else 0
                if deadline and gave_up >= limits.DEATHS_IN_A_ROW**2:
                    findings.stopped = "the implementation kept crashing or hanging"
                if findings.stopped or (deadline and time.monotonic() >= deadline):
                    return

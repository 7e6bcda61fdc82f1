"""Replays a corpus, then explores until time is up, and adds what it finds to the corpus.

Batches from fresh seeds take turns with mutations of the corpus's cases. A passing case joins the corpus if
it has a feature that none there has, so the next run starts from where this one got to.
"""

import random
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from itertools import chain, combinations, count
from pathlib import Path

from conformance import limits
from conformance.engine import corpus
from conformance.engine.batches import Batch, Drawn, Stored
from conformance.engine.causes import is_excused, is_listed, root_causes
from conformance.engine.coverage import Coverage
from conformance.engine.diagnosis import Search
from conformance.engine.mutation import can_be_mutated, mutated
from conformance.engine.pool import play_all
from conformance.engine.run import Findings, Options, Progress, drawn_for, explained, note, settle_differences
from conformance.engine.saved import SavedCase, annotated, failure_of
from conformance.engine.session import Session
from conformance.engine.worker import Played
from conformance.generate.values.basic import Vocabulary
from conformance.model.case import Case
from conformance.model.words import plain_values
from conformance.registry.model import Registry
from conformance.rules.against import is_harmless

_MOST_SKIPS = 7
_MUTATIONS = 6
"""After each drawn batch."""


class Steering:
    """Runs a scenario less often once it stops finding anything new."""

    def __init__(self) -> None:
        self._clauses: set[tuple[str, str]] = set()
        self._combined: set[tuple[str, ...]] = set()
        self._without_news: Counter[str] = Counter()
        self._skipped: Counter[str] = Counter()

    def wants(self, batch: Drawn) -> bool:
        name = batch.name
        is_due = self._skipped[name] >= min(self._without_news[name], _MOST_SKIPS)
        is_wanted = is_due or any(map(self._new_in, batch.context.rows))
        self._skipped[name] = 0 if is_wanted else self._skipped[name] + 1
        return is_wanted

    def learn(self, name: str, coverage: Coverage, *, was_kept: bool = False) -> None:
        """Drops the rows that add no pair from `coverage`, since there is no end of rows."""
        known = len(self._clauses) + len(self._combined)
        self._clauses.update((name, check) for check in coverage.checks)
        for rows in coverage.rows.values():
            for row in list(rows):
                if not (new := self._new_in(tuple(row.split()))):
                    del rows[row]
                self._combined |= new
        has_news = was_kept or len(self._clauses) + len(self._combined) > known
        self._without_news[name] = 0 if has_news else self._without_news[name] + 1

    def _new_in(self, row: tuple[str, ...]) -> set[tuple[str, ...]]:
        return set(combinations(row, min(len(row), 2))) - self._combined


@dataclass
class Tally:
    """What a fuzz has done so far."""

    replayed: int = 0
    failing: int = 0
    """Of the corpus's files."""
    known: frozenset[str] = frozenset()
    """The features that the corpus had."""
    drawn: int = 0
    mutated: int = 0
    new: set[str] = field(default_factory=set)
    added: int = 0
    removed: int = 0


@dataclass(frozen=True)
class Fuzz:
    registry: Registry
    options: Options
    folder: Path
    seconds: float
    progress: Progress
    announce: Callable[[SavedCase, Path], None]
    replayed: Callable[[], None]
    """Called when the corpus has been replayed."""
    kept: corpus.Kept
    tally: Tally = field(default_factory=Tally)
    steering: Steering = field(default_factory=Steering)

    def __call__(self, session: Session, findings: Findings) -> None:
        deadline, tally = time.monotonic() + self.seconds, self.tally
        self._replay(session, findings, until=deadline - self.seconds / 2)
        self.replayed()
        before = {*self.kept.cases}
        try:
            for _, played in self._play(session, self._fresh_batches(session), findings, deadline):
                for occurrence in self._new_among(played, findings):
                    self._keep(session, occurrence, findings, deadline)
        finally:
            self.kept.prune()
            tally.added = len(self.kept.cases.keys() - before)
            tally.removed = len(before - self.kept.cases.keys())

    def _replay(self, session: Session, findings: Findings, until: float) -> None:
        """Every shard replays the whole corpus, or it would add again what another's part of it holds.

        Failures are all replayed. Passing cases are only until `until`, or they could use up every night.
        """
        failures = [batch for batch in self.options.corpus if batch.is_failure]
        waiting = [batch for batch in self.options.corpus if not batch.is_failure]
        random.Random(self.options.seed).shuffle(waiting)
        in_time = (waiting.pop() for _ in range(len(waiting)) if time.monotonic() < until)
        for batch, played in self._play(session, chain(failures, in_time), findings, deadline=None):
            self.tally.replayed += 1
            self.tally.failing += bool(played.occurrences)
            for case, features in self._passing(played)[-1:]:
                self.kept.recall(Path(batch.name), case, features)
            for occurrence in self._new_among(played, findings):
                if isinstance(batch, Stored) and not batch.is_failure:
                    # It used to pass, so the failure is a new one, and is not yet among the corpus's.
                    self._keep(session, occurrence, findings, until)
                    continue
                search = Search(session, occurrence, seconds=None)
                search.run()
                note(findings, explained(session, search.best(), self.options), self.options)
        for batch in waiting:
            self.kept.recall_unplayed(Path(batch.name), batch.stored[-1])
        self.tally.known = frozenset(self.kept.reached)

    def _new_among(self, played: Played, findings: Findings) -> Iterator[SavedCase]:
        """Notes every occurrence, and gives those that no excuse and no other failure accounts for."""
        before = dict(findings.failures)
        for _, occurrence in played.occurrences:
            note(findings, annotated(occurrence, after_cases=findings.coverage.cases), self.options)
        roots = root_causes(map(failure_of, findings.failures.values()))
        for name, saved in list(findings.failures.items()):
            is_new = name not in before or failure_of(before[name]).follows != failure_of(saved).follows
            if is_new and roots[name] == name and not is_excused(failure_of(saved), self.options.excused):
                yield saved

    def _keep(self, session: Session, occurrence: SavedCase, findings: Findings, deadline: float) -> None:
        budget = self.registry.profiles[self.options.profile].shrink_seconds / 4
        # A failure found in the last moments is still worth a few seconds.
        left = deadline + limits.FUZZ_OVERTIME_SECONDS - time.monotonic()
        search, saved = Search(session, occurrence, min(budget, left)), None
        try:
            search.run()
            saved = explained(session, search.best(), self.options)
        finally:
            note(findings, saved := saved or search.best(), self.options)
            # A file that was not there to replay has just come from another job.
            if corpus.files_like(self.folder, saved) <= {Path(batch.name) for batch in self.options.corpus}:
                self.announce(saved, corpus.add_to_corpus(self.folder, saved))

    def _fresh_batches(self, session: Session) -> Iterator[Batch]:
        index, shards = self.options.shard
        for seed in count(self.options.seed + index - 1, shards):
            batches = drawn_for(self.registry, replace(self.options, seed=seed), session.capabilities)
            if not batches:
                return
            source = random.Random(seed)
            for batch in filter(self.steering.wants, batches):
                yield batch
                yield from self._mutations(session, source)

    def _mutations(self, session: Session, source: random.Random) -> Iterator[Stored]:
        is_core, values = session.capabilities.level == "core", plain_values(self.options.words)
        texts = tuple(each for each in values if isinstance(each, str))
        numbers = tuple(each for each in values if isinstance(each, int))
        vocabulary = Vocabulary(words=texts, numbers=numbers, is_core=is_core)
        if cases := [case for case, _ in self.kept.cases.values() if can_be_mutated(case, is_core=is_core)]:
            made = (mutated(source.choice(cases), cases, vocabulary, source) for _ in range(_MUTATIONS))
            yield Stored("a mutated case", tuple(made), is_failure=False)

    def _passing(self, played: Played) -> list[tuple[Case, frozenset[str]]]:
        """A known failure that every case shows must not keep the corpus from growing."""

        def is_allowed(check: str) -> bool:
            return is_listed(check, self.options.excused) or is_harmless(check.partition("/")[0])

        return [(each.case, each.features) for each in played.explored if all(map(is_allowed, each.broken))]

    def _learn(self, batch: Batch, played: Played) -> None:
        new = {
            feature for case, features in self._passing(played) for feature in self.kept.offer(case, features)
        }
        self.tally.new |= new
        if isinstance(batch, Stored):
            self.tally.mutated += played.coverage.cases
        else:
            self.tally.drawn += played.coverage.cases
            self.steering.learn(batch.name, played.coverage, was_kept=bool(new))

    def _play(
        self, session: Session, batches: Iterator[Batch], findings: Findings, deadline: float | None
    ) -> Iterator[tuple[Batch, Played]]:
        if deadline and time.monotonic() >= deadline:
            return
        gave_up = 0
        with closing(play_all(session, batches, self.options.jobs, explores=True)) as results:
            for _, batch, played in results:
                if deadline:
                    self._learn(batch, played)
                findings.coverage.add(played.coverage)
                for new in settle_differences(
                    session, self.registry, self.options, findings, played.occurrences
                ):
                    is_kept = is_harmless(new.rule) or corpus.files_like(self.folder, new)
                    if not (is_kept or is_excused(failure_of(new), self.options.excused)):
                        self.announce(new, corpus.add_to_corpus(self.folder, new))
                yield batch, played
                self.progress("fuzzing", findings.coverage.cases, 0, len(findings.failures))
                # One kind of case may crash it every time; that is no reason to leave the others unexplored.
                gave_up = gave_up + 1 if played.gave_up else 0
                if deadline and gave_up >= limits.DEATHS_IN_A_ROW**2:
                    findings.stopped = "the implementation kept crashing or hanging"
                if findings.stopped or (deadline and time.monotonic() >= deadline):
                    return

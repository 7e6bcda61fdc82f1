"""Replays a corpus, then explores with fresh seeds until time is up, and adds what it finds to the corpus."""

import time
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from conformance import limits
from conformance.engine import corpus
from conformance.engine.batches import Batch, batches_of, entries_for
from conformance.engine.causes import is_excused, root_causes
from conformance.engine.diagnosis import Search
from conformance.engine.pool import play_all
from conformance.engine.run import Findings, Options, Progress, note
from conformance.engine.saved import SavedCase, annotated, failure_of
from conformance.engine.session import Session
from conformance.engine.worker import Played
from conformance.registry.model import Registry


@dataclass(frozen=True)
class Fuzz:
    registry: Registry
    options: Options
    folder: Path
    seconds: float
    progress: Progress
    announce: Callable[[SavedCase, Path], None]

    def __call__(self, session: Session, findings: Findings) -> None:
        deadline = time.monotonic() + self.seconds
        # Every shard replays the whole corpus, or it would add again what another's part of it holds.
        for played in self._play(session, iter(self.options.corpus), findings, deadline=None):
            for sighting in self._new_among(played, findings):
                search = Search(session, sighting, seconds=None)
                search.run()
                note(findings, search.best(), self.options)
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
            note(findings, saved := search.best(), self.options)
            # A file that was not there to replay has just come from another job.
            if corpus.files_like(self.folder, saved) <= {Path(batch.name) for batch in self.options.corpus}:
                self.announce(saved, corpus.add_to_corpus(self.folder, saved))

    def _fresh_batches(self, session: Session) -> Iterator[Batch]:
        registry, options = self.registry, self.options
        entries = entries_for(registry, options.profile, session.capabilities, options.rules)
        index, shards = options.shard
        for seed in count(options.seed + index - 1, shards) if entries else ():
            yield from batches_of(registry, entries, session.capabilities, seed)

    def _play(
        self, session: Session, batches: Iterator[Batch], findings: Findings, deadline: float | None
    ) -> Iterator[Played]:
        if deadline and time.monotonic() >= deadline:
            return
        gave_up = 0
        with closing(play_all(session, enumerate(batches), self.options.jobs)) as results:
            for _, played in results:
                findings.coverage.add(played.coverage)
                yield played
                self.progress("fuzzing", findings.coverage.cases, 0, len(findings.failures))
                # One kind of case may crash it every time; that is no reason to leave the others unexplored.
                gave_up = gave_up + 1 if played.gave_up else 0
                if deadline and gave_up >= limits.DEATHS_IN_A_ROW**2:
                    findings.stopped = "the implementation kept crashing or hanging"
                if findings.stopped or (deadline and time.monotonic() >= deadline):
                    return

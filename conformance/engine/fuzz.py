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
from conformance.engine.diagnosis import annotated, diagnose, failure_of
from conformance.engine.pool import play_all
from conformance.engine.run import Findings, Options, Progress
from conformance.engine.saved import SavedCase
from conformance.engine.session import Session
from conformance.engine.worker import Played
from conformance.registry.model import Registry

# One fault can show in many ways. This keeps the corpus, and the time spent shrinking, in proportion.
_KINDS_PER_RULE = 10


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
        known: set[tuple[str, str]] = set()
        # Every shard replays the whole corpus, or it would add again what another's part of it holds.
        for played in self._play(session, iter(self.options.corpus), findings, deadline=None):
            for _, sighting in played.sightings:
                known.add((sighting.rule, failure_of(sighting).kind))
                if sighting.rule not in findings.failures:
                    findings.failures[sighting.rule] = diagnose(session, sighting, seconds=0)[0]
        replayed = {Path(batch.name) for batch in self.options.corpus}
        for played in self._play(session, self._fresh_batches(session), findings, deadline):
            for _, sighting in played.sightings:
                key = (sighting.rule, failure_of(sighting).kind)
                if key in known or sum(rule == sighting.rule for rule, _ in known) >= _KINDS_PER_RULE:
                    continue
                findings.failures.setdefault(sighting.rule, sighting)
                saved = self._shrunk(
                    session, annotated(sighting, after_cases=findings.coverage.cases), deadline
                )
                findings.failures[saved.rule] = saved
                is_new = (saved.rule, failure_of(saved).kind) not in known
                known |= {key, (saved.rule, failure_of(saved).kind)}
                # A file that was not there to replay has just come from another job.
                if is_new and corpus.files_like(self.folder, saved) <= replayed:
                    self.announce(saved, corpus.add_to_corpus(self.folder, saved))

    def _shrunk(self, session: Session, sighting: SavedCase, deadline: float) -> SavedCase:
        budget = self.registry.profiles[self.options.profile].shrink_seconds / 4
        # A failure found in the last moments is still worth a few seconds.
        seconds = min(budget, deadline + limits.FUZZ_OVERTIME_SECONDS - time.monotonic())
        return diagnose(session, sighting, seconds)[0]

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

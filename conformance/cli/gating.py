"""What a gated run is asked to do. The command line and the pytest front end both start here."""

import secrets
import shlex
from dataclasses import dataclass
from pathlib import Path

from conformance.cli import reporting
from conformance.engine.corpus import read_corpus
from conformance.engine.run import Findings, Options
from conformance.registry import load
from conformance.registry.model import Registry
from conformance.report.gate import conclude, selected_rules
from conformance.report.known_failures import Entry, Review, read_known_failures
from conformance.report.model import Report, Setup
from conformance.report.terminal import say
from conformance.transport import Target


@dataclass(frozen=True)
class Job:
    target: Target
    registry: Registry
    options: Options
    setup: Setup
    folder: Path
    review: Review

    def conclude(self, findings: Findings) -> Report:
        options = self.options
        return conclude(self.registry, options.profile, options.seed, self.setup, findings, self.review.stale)


def read_excuses(path: Path | None, registry: Registry) -> dict[str, Entry]:
    entries = read_known_failures(path, registry) if path else {}
    if whole := [entry.rule for entry in entries.values() if not entry.check]:
        narrow = shlex.join(["conformance", "known-failures", "REPORT", "--narrow", "--output", str(path)])
        warning = f"{path} excuses all of {', '.join(whole)}, so a new bug there would pass."
        say(f"{warning} To narrow it to checks: {narrow}", label="WARNING", colour="yellow", err=True)
    return entries


def prepare(
    *,
    target: Target,
    profile: str,
    seed: int | None,
    folder: Path,
    rules: tuple[str, ...],
    min_confidence: float | None,
    known_failures: Path | None,
    shard: tuple[int, int],
    no_shrink: bool,
    corpus: Path | None,
    extra: Path | None,
    jobs: int = 1,
    fail_fast: bool = False,
    is_fuzz: bool = False,
) -> Job:
    """Reads and checks everything that the user named, and writes nothing."""
    registry = load(extra)
    reporting.require_profile(registry, profile)
    selected = selected_rules(registry, rules, min_confidence)
    known = read_excuses(known_failures, registry)
    stored, corpus_hash = read_corpus(corpus) if corpus else ((), None)
    if seed is None:
        # Shards must agree on their seed without being told it.
        seed = 0 if shard[1] > 1 and not is_fuzz else secrets.randbelow(10**9)
    options = Options(
        profile, seed, selected, jobs, shard, fail_fast, not no_shrink, stored, frozenset(known)
    )
    setup = reporting.setup_for(
        target,
        registry,
        rule_filter=rules,
        min_confidence=min_confidence,
        known_failures=tuple(sorted(known)),
        corpus_hash=corpus_hash,
        shard=shard,
        is_fuzz=is_fuzz,
    )
    review = Review([entry for entry in known.values() if entry.rule in selected], registry)
    return Job(target, registry, options, setup, folder, review)

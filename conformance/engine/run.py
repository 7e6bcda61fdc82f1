"""A whole run: shake hands, play the profile's batches, diagnose what failed."""

import time
from collections.abc import Callable, Collection, Iterable
from contextlib import closing
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any

from msgspec.structs import replace

from conformance import limits
from conformance.engine.batches import Batch, Drawn, Stored, batches_of, entries_for, silent_batches
from conformance.engine.causes import OWN_RULE, cause_among, is_excused, root_causes
from conformance.engine.coverage import Coverage
from conformance.engine.diagnosis import diagnose_all
from conformance.engine.differences import Differences, with_previous_verdict
from conformance.engine.pool import play_all
from conformance.engine.saved import SavedCase, annotated, failure_of
from conformance.engine.session import Session, open_session
from conformance.engine.words import with_needed_words
from conformance.errors import Blocked, blocked_by
from conformance.model.capabilities import Capabilities
from conformance.model.steps import Import
from conformance.model.words import Words
from conformance.registry.model import Registry
from conformance.rules.against import is_difference
from conformance.transport import Target

Progress = Callable[[str, int, int, int], None]
"""Told the phase, the cases played, the cases in all, and the checks broken so far."""


@dataclass(frozen=True)
class Options:
    profile: str
    seed: int
    rules: frozenset[str]
    """The rules that the filters leave."""
    jobs: int = 1
    shard: tuple[int, int] = (1, 1)
    fail_fast: bool = False
    shrink: bool = True
    corpus: tuple[Stored, ...] = ()
    excused: frozenset[str] = frozenset()
    """Checks, and whole rules."""
    repository: Import | None = None
    words: Words = ()
    is_compared: bool = False
    """With a previous build."""
    kinds: tuple[str, ...] = ()
    """The states that --kind leaves."""

    def wants(self, occurrence: SavedCase) -> bool:
        # No filter hides a crash: the rules that were asked for went unjudged in that case.
        is_asked = occurrence.rule in self.rules or is_difference(occurrence.rule)
        return is_asked or failure_of(occurrence).ending is not None


@dataclass
class Findings:
    """Everything that a report is made from. It is filled as the run goes, so a stopped run has its part."""

    handshake: Any = None
    capabilities: Capabilities = field(default_factory=Capabilities)
    coverage: Coverage = field(default_factory=Coverage)
    failures: dict[str, SavedCase] = field(default_factory=dict)
    """One for each broken check."""
    misses: dict[str, SavedCase] = field(default_factory=dict)
    """One for each state in which a broken test went unnoticed."""
    previous: Any = None
    """The handshake of the build that --against names."""
    differences: Differences = field(default_factory=Differences)
    stopped: str | None = None
    """Why not every case was played."""
    blocked: str | None = None
    seconds: float = 0.0
    _occurrences: dict[tuple[str, tuple[str, ...]], SavedCase] = field(default_factory=dict)

    def note(self, occurrence: SavedCase, excuses: Collection[str]) -> None:
        """Each check keeps the occurrence that is hardest to explain away, so no excuse hides another bug.

        Among equals that is the earliest, so that it does not depend on which job was quicker.
        """
        seen = failure_of(occurrence)
        if seen.rule == OWN_RULE:
            self.note_miss(replace(occurrence, before=()))
        held = self._occurrences.get((seen.name, seen.follows))
        if held and failure_of(held).after_cases < seen.after_cases:
            return
        self._occurrences[seen.name, seen.follows] = occurrence
        broken = {name for name, _ in self._occurrences}

        def weakness(saved: SavedCase) -> tuple[bool, bool, int, int]:
            each = failure_of(saved)
            is_explained = bool(cause_among(each, broken))
            return is_excused(each, excuses), is_explained, len(each.follows), each.after_cases

        self.failures = {}
        for saved in sorted(self._occurrences.values(), key=weakness):
            self.failures.setdefault(failure_of(saved).name, saved)

    def note_miss(self, occurrence: SavedCase) -> None:
        both = (self.misses.get(occurrence.case.state, occurrence), occurrence)
        self.misses[occurrence.case.state] = min(both, key=lambda each: failure_of(each).after_cases)


def run(
    target: Target, registry: Registry, options: Options, progress: Progress = lambda *_: None
) -> Findings:
    return observe(
        target, lambda session, findings: play_profile(session, registry, options, findings, progress)
    )


def observe(target: Target, work: Callable[[Session, Findings], None]) -> Findings:
    """Does `work` in a session. Whatever ends it early is noted in the findings, and not raised."""
    findings, began = Findings(), time.monotonic()
    try:
        with open_session(target) as session:
            findings.handshake, findings.capabilities = session.handshake, session.capabilities
            findings.previous = session.previous and session.previous.handshake
            findings.coverage.seconds += session.harness.waited
            work(session, findings)
    except KeyboardInterrupt:
        findings.stopped = "it was interrupted"
    except Exception as error:
        findings.blocked = str(error if isinstance(error, Blocked) else blocked_by(error))
    findings.seconds = time.monotonic() - began
    return findings


def batches_for(registry: Registry, options: Options, capabilities: Capabilities) -> list[Batch]:
    """Those of every shard."""
    return [*options.corpus, *drawn_for(registry, options, capabilities)]


def drawn_for(registry: Registry, options: Options, capabilities: Capabilities) -> list[Drawn]:
    entries = entries_for(
        registry, options.profile, capabilities, options.rules, options.repository, options.kinds
    )
    drawn = batches_of(registry, entries, capabilities, options.seed, options.repository, options.words)
    # They come first because each has one cause, which then explains the differences in other cases.
    is_probed = options.is_compared and any(rule.startswith(("plan.", "policy.")) for rule in options.rules)
    return [*(silent_batches(capabilities, options.words) if is_probed and not options.kinds else ()), *drawn]


def play_profile(
    session: Session, registry: Registry, options: Options, findings: Findings, progress: Progress
) -> None:
    batches, (index, shards) = batches_for(registry, options, session.capabilities), options.shard
    mine = batches[index - 1 :: shards]
    cases_before = [0, *accumulate(batch.count for batch in batches)][index - 1 :: shards]
    total, hangs = sum(batch.count for batch in mine), 0
    # A worker does not know what is excused, so with excuses it plays its batch out.
    stop_at = options.rules if options.fail_fast and not options.excused else frozenset()
    progress("playing", 0, total, 0)
    with closing(play_all(session, mine, min(options.jobs, len(mine)) or 1, stop_at)) as results:
        for number, _, played in results:
            findings.coverage.add(played.coverage)
            for position, saved in played.occurrences:
                note(findings, annotated(saved, after_cases=cases_before[number] + position + 1), options)
            settle_differences(session, registry, options, findings, played.occurrences)
            progress("playing", findings.coverage.cases, total, len(findings.failures))
            hangs += played.hangs
            if played.gave_up or hangs >= limits.DEATHS_IN_A_ROW:
                findings.stopped = "the implementation kept crashing or hanging"
                break
            if options.fail_fast and (failure := _why_it_fails(findings, options.excused)):
                findings.stopped = f"{failure}, and --fail-fast was given"
                break
            if played.hangs:
                findings.stopped = "a hang ended its batch"
    if findings.failures:
        progress("shrinking", findings.coverage.cases, findings.coverage.cases, len(findings.failures))
    diagnose_failures(session, registry, options, findings)


def _why_it_fails(findings: Findings, excuses: Collection[str]) -> str | None:
    if not all(is_excused(failure_of(saved), excuses) for saved in findings.failures.values()):
        return "a rule broke"
    return "it differs from the previous build" if findings.differences.fails(excuses) else None


def diagnose_failures(session: Session, registry: Registry, options: Options, findings: Findings) -> None:
    budget = registry.profiles[options.profile].shrink_seconds if options.shrink else 0
    waited = session.harness.waited
    for saved in diagnose_all(session, findings.failures.values(), budget, options.excused):
        findings.failures[failure_of(saved).name] = saved
    for name in dict.fromkeys(root_causes(map(failure_of, findings.failures.values())).values()):
        findings.failures[name] = explained(session, findings.failures[name], options)
    # The other kinds are only confirmed: their projects are small as drawn, and there may be a hundred.
    diagnosed = {each.case.state: each for each in findings.failures.values() if each.rule == OWN_RULE}
    for state in (state for state in registry.kinds if state in findings.misses):
        if state not in diagnosed:
            [diagnosed[state]] = diagnose_all(session, [findings.misses[state]], 0, ())
        findings.misses[state] = diagnosed[state]
    findings.coverage.seconds += session.harness.waited - waited


def explained(session: Session, saved: SavedCase, options: Options) -> SavedCase:
    """With the words that the failure needs, and with how the previous build fares on its case."""
    return with_previous_verdict(session, with_needed_words(session, saved, options.words))


def settle_differences(
    session: Session,
    registry: Registry,
    options: Options,
    findings: Findings,
    occurrences: Iterable[tuple[int, SavedCase]],
) -> list[SavedCase]:
    """Returns those that are new."""
    seconds = registry.profiles[options.profile].shrink_seconds if options.shrink else None
    seen = [saved for _, saved in occurrences if is_difference(saved.rule)]
    seen.sort(key=lambda saved: len(failure_of(saved).follows))
    return [
        new for each in seen if (new := findings.differences.settle(session, each, options.excused, seconds))
    ]


def note(findings: Findings, occurrence: SavedCase, options: Options) -> None:
    if options.wants(occurrence) and not is_difference(occurrence.rule):
        findings.note(occurrence, options.excused)

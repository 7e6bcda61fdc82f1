"""The file of known failures. Each entry carries its own case, so the file can be committed."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from conformance.engine.result import CaseResult
from conformance.engine.run import Findings
from conformance.engine.saved import save
from conformance.engine.session import Session
from conformance.errors import UsageError
from conformance.files import read_as
from conformance.model import steps as s
from conformance.model.case import Case
from conformance.registry.model import Registry
from conformance.registry.problems import unknown
from conformance.report.folder import read_failure
from conformance.report.gate import applies
from conformance.report.model import Report

# A fault that depends on a hash seed or the clock does not show every time, and must not look mended.
_REPLAYS = 8


class Entry(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    rule: str
    reason: str = ""
    """The team's own note."""
    case: Case | None = None
    """Without one, the entry is never stale."""
    before: tuple[Case, ...] = ()


class KnownFailures(Struct, frozen=True, forbid_unknown_fields=True):
    format_version: Literal[1]
    known_failures: tuple[Entry | str, ...]
    schema: str | msgspec.UnsetType = msgspec.field(default=msgspec.UNSET, name="$schema")


def read_known_failures(path: Path, registry: Registry) -> dict[str, Entry]:
    """By rule."""
    entries: dict[str, Entry] = {}
    for position, item in enumerate(read_as(path, KnownFailures).known_failures):
        entry = Entry(item) if isinstance(item, str) else item
        place = f"- at `$.known_failures[{position}]{'' if isinstance(item, str) else '.rule'}`"
        if entry.rule not in registry.rules:
            raise UsageError(f"{path}: {unknown('rule', entry.rule, registry.rules)} {place}")
        if entry.rule in entries:
            raise UsageError(f"{path}: {entry.rule} is listed twice {place}")
        entries[entry.rule] = entry
    return entries


def updated(entries: dict[str, Entry], report: Report, folder: Path, registry: Registry) -> dict[str, Entry]:
    """With the report's failures, and without what it found stale. Other entries are left alone."""
    kept = {rule: entry for rule, entry in entries.items() if rule not in report.stale_known_failures}
    for failure in report.failures:
        rule = failure.rule
        if rule not in kept or kept[rule].case is None:
            saved = read_failure(folder, failure, registry)
            reason = entries[rule].reason if rule in entries else failure.fact
            # A case that did not fail again would be stale on the next run.
            kept[rule] = Entry(rule, reason, *((saved.case, saved.before) if failure.is_reproduced else ()))
    return {rule: kept[rule] for rule in registry.rules if rule in kept}


@dataclass
class Review:
    """Replays the entries' cases, so that neither a known failure nor a stale entry rests on the seed."""

    entries: list[Entry]
    registry: Registry
    stale: tuple[str, ...] = ()

    def __call__(self, session: Session, findings: Findings) -> None:
        waited = session.harness.waited
        for entry in self.entries:
            is_asked = applies(self.registry.rules[entry.rule], session.capabilities)
            if is_asked and entry.case and self._passes(entry, entry.case, session, findings):
                self.stale += (entry.rule,)
        # What these cases left in a process's memory must not reach the drawn ones.
        if self.entries:
            session.harness.stop_processes()
        findings.coverage.seconds += session.harness.waited - waited

    def _passes(self, entry: Entry, case: Case, session: Session, findings: Findings) -> bool:
        for _ in range(_REPLAYS):
            result = session.replay(case, entry.before)
            if entry.rule in result.judgement.findings:
                findings.failures[entry.rule] = save(result, entry.rule, entry.before)
                return False
            if not _shows_mended(result, entry.rule):
                return False
        return True


def _shows_mended(result: CaseResult, rule: str) -> bool:
    history, judgement = result.history, result.judgement
    if not history.calls or history.not_covered or any(each.is_death for each in judgement.findings.values()):
        return False
    requests = [n for n, step in enumerate(result.case.steps) if isinstance(step, s.Request | s.Send)]
    is_played_out = history.calls[-1].step >= max(requests, default=0)
    # A mended answer may be one that the rule has nothing to say about, such as a full outcome.
    return is_played_out and (rule in judgement.exercised or not judgement.findings)

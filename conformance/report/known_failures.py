"""The file of known failures. Each entry carries its own case, so the file can be committed."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from conformance.engine.causes import is_excused, is_listed, root_causes
from conformance.engine.run import Findings
from conformance.engine.saved import SavedCase, failure_of, save
from conformance.engine.session import Session
from conformance.errors import UsageError
from conformance.files import read_as
from conformance.model.case import Case
from conformance.registry.model import Registry
from conformance.registry.problems import unknown
from conformance.report.folder import read_failure
from conformance.report.model import Report
from conformance.report.proof import applies
from conformance.rules.against import KINDS, is_difference
from conformance.rules.rule import NO_ANSWER, checks_of

# A fault that depends on a hash seed or the clock does not show every time, and must not look mended.
_REPLAYS = 8


class Entry(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True, kw_only=True):
    rule: str = ""
    check: str = ""
    """Without one, as in format 1, the entry excuses the checks of its rule that its case breaks."""
    reason: str = ""
    """The team's own note."""
    case: Case | None = None
    """Without one, the entry is never stale, and one that names no check excuses its whole rule."""
    before: tuple[Case, ...] = ()

    @property
    def name(self) -> str:
        return self.check or self.rule


class KnownFailures(Struct, frozen=True, forbid_unknown_fields=True):
    format_version: Literal[1, 2]
    known_failures: tuple[Entry | str, ...]
    schema: str | msgspec.UnsetType = msgspec.field(default=msgspec.UNSET, name="$schema")


def read_known_failures(path: Path, registry: Registry) -> dict[str, Entry]:
    """By name."""
    entries: dict[str, Entry] = {}
    for position, item in enumerate(read_as(path, KnownFailures).known_failures):
        entry = _spelled_out(Entry(rule=item) if isinstance(item, str) else item)
        key = "" if isinstance(item, str) else ".check" if item.check else ".rule"
        problem = f"{entry.name} is listed twice" if entry.name in entries else _problem(entry, registry)
        if problem:
            raise UsageError(f"{path}: {problem} - at `$.known_failures[{position}]{key}`")
        entries[entry.name] = entry
    return entries


def _spelled_out(entry: Entry) -> Entry:
    """People write a check's id whole, under either key, or its second half beside the rule."""
    name = f"{entry.rule}/{entry.check}" if entry.check and "/" not in entry.check else entry.name
    rule = (entry.rule or name).partition("/")[0]
    return msgspec.structs.replace(entry, rule=rule, check=name if "/" in name else "")


def _problem(entry: Entry, registry: Registry) -> str | None:
    if is_difference(entry.rule):
        return None
    if entry.rule not in registry.rules:
        return unknown("rule", entry.rule, [*registry.rules, *KINDS])
    if entry.check.rpartition("/")[2] in NO_ANSWER:
        return "a crash or a hang cannot be excused"
    checks = [f"{entry.rule}/{name}" for name in checks_of(entry.rule)]
    return unknown("check", entry.check, checks) if entry.check and entry.check not in checks else None


def updated(
    entries: dict[str, Entry], report: Report, folder: Path, registry: Registry, *, narrow: bool = False
) -> dict[str, Entry]:
    """With the report's root causes, and without what it found stale. Other entries are left alone."""
    roots, answered = root_causes(report.faults), [each for each in report.faults if each.ending is None]
    narrowed = {each.rule for each in answered if each.check} if narrow else set()
    dropped = {*report.stale_known_failures, *narrowed}
    kept = {name: entry for name, entry in entries.items() if name not in dropped}
    # An excuse reaches only what follows straight from it, so the end of a longer chain needs its own.
    for failure in sorted(answered, key=lambda each: roots[each.name] != each.name):
        excuses = {name for name, entry in kept.items() if entry.check or not entry.case}
        excuses |= {name for name in report.setup.known_failures if name.partition("/")[0] in kept}
        name = failure.name if failure.check else failure.rule
        if kept[name].case if name in kept else is_excused(failure, excuses):
            continue
        saved = read_failure(folder, failure, registry)
        earlier = entries.get(name) or entries.get(failure.rule)
        # A case that did not fail again would be stale on the next run.
        kept[name] = Entry(
            rule=failure.rule,
            check=name if "/" in name else "",
            reason=earlier.reason if earlier else failure.fact,
            case=saved.case if failure.is_reproduced else None,
            before=saved.before if failure.is_reproduced else (),
        )
    order = [*registry.rules, *KINDS]
    return dict(sorted(kept.items(), key=lambda item: (order.index(item[1].rule), item[0])))


@dataclass
class Review:
    """Replays the entries' cases, so that neither a known failure nor a stale entry rests on the seed."""

    entries: Collection[Entry]
    registry: Registry
    selected: Collection[str]
    """The rules that are judged."""
    stale: tuple[str, ...] = ()

    def __call__(self, session: Session, findings: Findings) -> frozenset[str]:
        """Returns what is excused: checks, and whole rules."""
        waited, excuses, seen = session.harness.waited, set[str](), list[SavedCase]()
        for entry in self.entries:
            rule = self.registry.rules.get(entry.rule)
            is_asked = applies(rule, session.capabilities) if rule else session.previous is not None
            is_judged = is_asked and (entry.rule in self.selected or not rule)
            if entry.check or not entry.case:
                excuses.add(entry.name)
            if entry.case and (is_judged or (is_asked and not entry.check)):
                broken, is_mended = _replayed(entry, entry.case, session)
                excuses.update(failure_of(each).name for each in broken if not failure_of(each).ending)
                seen += broken * is_judged
                self.stale += (entry.name,) * (is_judged and is_mended)
        for saved in seen:
            if is_difference(saved.rule):
                findings.differences.kept[failure_of(saved).name] = saved
            else:
                findings.note(saved, excuses)
        # What these cases left in a process's memory must not reach the drawn ones.
        if self.entries:
            session.stop_processes()
        findings.coverage.seconds += session.harness.waited - waited
        return frozenset(excuses)


def _replayed(entry: Entry, case: Case, session: Session) -> tuple[list[SavedCase], bool]:
    """The entry's failures that its case still shows, and whether it shows them mended."""
    for _ in range(_REPLAYS):
        result = session.replay(case, entry.before)
        judgement, found = result.judgement, result.findings
        if broken := [name for name in found if is_listed(name, [entry.name]) or found[name].is_death]:
            return [save(result, name, entry.before) for name in broken], False
        # A mended answer may be one that the check has nothing to say about, such as a full outcome.
        is_hidden = judgement.findings and entry.name not in judgement.reached | judgement.exercised
        is_hidden = not result.compared_calls if is_difference(entry.rule) else is_hidden
        if is_hidden or result.history.not_covered or result.why_unplayed():
            return [], False
    return [], True

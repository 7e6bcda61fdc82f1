"""What a report has to say beside its failures. Every form shows the same list."""

import shlex
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from conformance import limits
from conformance.report.model import Previous, Report, script_of
from conformance.report.text import counted
from conformance.rules.rule import show
from conformance.transport.attachment import options_in


@dataclass(frozen=True)
class Notice:
    label: str
    text: str
    is_barring: bool = False
    """Whether it keeps the run from passing."""
    detail: str = ""


def notices(report: Report) -> list[Notice]:
    if report.blocked:
        target = shlex.join(report.setup.target)
        return [Notice("BLOCKED", report.blocked + (target and f" ({target})"), True)]
    found = list(_notices(report))
    if report.is_whole and report.verdict == "incomplete" and not any(each.is_barring for each in found):
        found.append(
            Notice("UNPROVEN", "No rule that was asked for was proven for this implementation.", True)
        )
    return found


def _notices(report: Report) -> Iterator[Notice]:
    if report.is_whole:
        yield from _unproven(report)
    for name in report.stale_known_failures:
        yield Notice("STALE", f"{name}: its saved case now passes. Remove it from the known failures.", True)
    for breach in report.breaches:
        blocks = breach.action == "block"
        yield Notice("THRESHOLD" if blocks else "WARNING", breach.message, blocks)
    for name in report.changed_artifacts:
        yield Notice(
            "CHANGED", f"The artifact {name} changed during the run, so no one build was judged.", True
        )
    for size, states in sorted(report.tally.timed_out.items()):
        seconds = float(dict(options_in(report.setup.target)).get("--timeout", limits.CALL_SECONDS))
        words = f"A call never ended in {size} ({show(states)}), so the run cannot pass."
        advice = f"If it is only slow there, give it more time, as with --timeout {5 * seconds:g}."
        yield Notice("TIMED OUT", words, True, advice)
    for rule in report.rules:
        if rule.status == "partly_proven":
            yield Notice("PARTLY PROVEN", rule.id, detail=rule.hint or "")
    if report.previous:
        yield from _against(report.previous, report.is_whole)
    stored = sum(cells.get("played", 0) for cells in report.tally.stored.values())
    if stored and not report.setup.is_fuzz:  # A fuzz says more of its corpus by itself.
        yield Notice("REPLAYED", f"{stored:,} of the {report.setup.corpus_files:,} cases in the corpus.")
    yield from _missed(report)
    yield from (Notice("NOT COVERED", gap) for gap in report.gaps)
    if unjudged := sum(sum(states.values()) for states in report.tally.unjudged.values()):
        words = f"{unjudged:,} of {report.tally.cases:,} cases had a request that the contract leaves open."
        yield Notice("UNJUDGED", words)
    proven = (rule for rule in report.rules if rule.status in ("proven", "partly_proven"))
    if report.is_whole and (unreached := [check for rule in proven for check in rule.unreached]):
        yield Notice("UNREACHED", f"No case reached these checks of proven rules: {show(unreached, 5)}")
    if report.stopped:
        yield Notice("STOPPED", f"The run stopped early: {report.stopped}.", True)


def _unproven(report: Report) -> Iterator[Notice]:
    """A rule that the profile's gate does not name is no gap."""
    groups = defaultdict(list)
    for rule in report.rules:
        if rule.status == "unproven" and (rule.is_blocking or rule.is_warning):
            groups[rule.hint or "", rule.is_blocking].append(rule.id)
    for (hint, blocks), names in groups.items():
        yield Notice("UNPROVEN", ", ".join(names) + ("" if blocks else " (not blocking)"), blocks, hint)


def _against(previous: Previous, is_whole: bool) -> Iterator[Notice]:
    name, count = f"{previous.name} {previous.version}", len(previous.differences)
    if not previous.calls:
        yield Notice("AGAINST", f"{name}: no call was answered by both builds.", is_whole)
        return
    found = counted(count, "distinct difference") if count else "no difference"
    more = f"There are more of {show(previous.overflow, 7)} than are shown." if previous.overflow else ""
    yield Notice("AGAINST", f"{name}: {found} in {previous.calls:,} calls.", detail=more)
    if previous.unrepeated:
        seen = f"{show(previous.unrepeated)} showed, but not again. A build does not always answer alike."
        yield Notice("AGAINST", seen)


def _missed(report: Report) -> Iterator[Notice]:
    for family, misses in groupby(report.misses, lambda miss: miss.family):
        yield Notice("MISSED", f"{family}: {', '.join(miss.kind for miss in misses)}")
    if report.misses:
        first, count = report.misses[0], counted(len(report.misses), "kind")
        where = f"in the report's folder, such as {first.file} and {script_of(first.file)}"
        words = f"{count} of dependency. To play one alone: --kind {first.kind}"
        yield Notice("MISSED", words, detail=f"Each has a case and a script {where}")
    elif report.missed_kinds:  # A report of 0.1.0 has only the names.
        yield Notice("MISSED", f"Kinds of dependency: {', '.join(report.missed_kinds)}")

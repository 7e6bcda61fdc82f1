"""What a report has to say beside its failures. Every form shows the same list."""

import shlex
from collections import defaultdict
from dataclasses import dataclass
from itertools import groupby

from conformance import limits
from conformance.report.model import Previous, Report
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
    found = _unproven(report) if report.is_whole else []
    found += [
        Notice("STALE", f"{rule}: its saved case now passes. Remove it from the known failures.", True)
        for rule in report.stale_known_failures
    ]
    found += [
        Notice(
            "THRESHOLD" if breach.action == "block" else "WARNING", breach.message, breach.action == "block"
        )
        for breach in report.breaches
    ]
    found += [
        Notice("CHANGED", f"The artifact {name} changed during the run, so no one build was judged.", True)
        for name in report.changed_artifacts
    ]
    found += [
        Notice(
            "TIMED OUT",
            f"A call never ended in {size} ({show(states)}), so the run cannot pass.",
            True,
            f"If it is only slow there, give it more time, as with --timeout {_longer(report):g}.",
        )
        for size, states in sorted(report.tally.timed_out.items())
    ]
    found += [
        Notice("PARTLY PROVEN", rule.id, detail=rule.hint or "")
        for rule in report.rules
        if rule.status == "partly_proven"
    ]
    found += _of_previous(report.previous, report.is_whole) if report.previous else []
    stored = sum(cells.get("played", 0) for cells in report.tally.stored.values())
    if stored and not report.setup.is_fuzz:  # A fuzz says more of its corpus by itself.
        found.append(
            Notice("REPLAYED", f"{stored:,} of the {report.setup.corpus_files:,} cases in the corpus.")
        )
    found += _missed(report)
    found += [Notice("NOT COVERED", gap) for gap in report.not_covered]
    found += [
        Notice("NOT COVERED", f"the {name}, which is declared and was never tried") for name in report.untried
    ]
    if unjudged := sum(sum(states.values()) for states in report.tally.unjudged.values()):
        words = f"{unjudged:,} of {report.tally.cases:,} cases had a request that the contract leaves open."
        found.append(Notice("UNJUDGED", words))
    unreached = [
        c.check
        for rule in report.rules
        if rule.status in ("proven", "partly_proven")
        for c in rule.clauses
        if not c.cases
    ]
    if unreached and report.is_whole:
        found.append(
            Notice("UNREACHED", f"No case reached these checks of proven rules: {show(unreached, 5)}")
        )
    if report.stopped:
        found.append(Notice("STOPPED", f"The run stopped early: {report.stopped}.", True))
    elif report.is_whole and report.verdict == "incomplete" and not any(each.is_barring for each in found):
        found.append(
            Notice("UNPROVEN", "No rule that was asked for was proven for this implementation.", True)
        )
    return found


def _of_previous(previous: Previous, is_whole: bool) -> list[Notice]:
    name, count = f"{previous.name} {previous.version}", len(previous.differences)
    if not previous.calls:
        return [Notice("AGAINST", f"{name}: no call was answered by both builds.", is_whole)]
    found = f"{count} distinct difference{'s' * (count > 1)}" if count else "no difference"
    more = f"There are more of {show(previous.overflow, 7)} than are shown." * bool(previous.overflow)
    notices = [Notice("AGAINST", f"{name}: {found} in {previous.calls:,} calls.", detail=more)]
    if previous.unrepeated:
        seen = f"{show(previous.unrepeated)} showed, but not again. A build does not always answer alike."
        notices.append(Notice("AGAINST", seen))
    return notices


def _longer(report: Report) -> float:
    return 5 * float(dict(options_in(report.setup.target)).get("--timeout", limits.CALL_SECONDS))


def _missed(report: Report) -> list[Notice]:
    if not report.misses:  # A report of 0.1.0 has only the names.
        return [Notice("MISSED", f"Kinds of dependency: {', '.join(report.missed_kinds)}")] * bool(
            report.missed_kinds
        )
    first, count = report.misses[0], len(report.misses)
    return [
        *(
            Notice("MISSED", f"{family}: {', '.join(miss.kind for miss in misses)}")
            for family, misses in groupby(report.misses, lambda miss: miss.family)
        ),
        Notice(
            "MISSED",
            f"{count} kind{'s' * (count > 1)} of dependency. To play one alone: --kind {first.kind}",
            detail=f"Each has a case and a script in the report's folder, such as {first.file} "
            f"and {first.file.removesuffix('.json')}/repro.sh",
        ),
    ]


def _unproven(report: Report) -> list[Notice]:
    """A rule that the profile's gate does not name is no gap."""
    groups = defaultdict(list)
    for rule in report.rules:
        if rule.status == "unproven" and (rule.is_blocking or rule.is_warning):
            groups[rule.hint or "", rule.is_blocking].append(rule.id)
    return [
        Notice("UNPROVEN", ", ".join(names) + ("" if is_blocking else " (not blocking)"), is_blocking, hint)
        for (hint, is_blocking), names in groups.items()
    ]

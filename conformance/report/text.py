"""Wording that the terminal and the other forms of a report share."""

import shlex
from collections import Counter

from conformance.engine.causes import is_excused
from conformance.engine.saved import Failure
from conformance.printing import printable as printable
from conformance.report import saving
from conformance.report.model import Report, RuleResult
from conformance.rules.against import is_harmless

_WORST_FIRST = ("failed", "known_failure", "unproven", "partly_proven", "proven")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def label(report: Report) -> str:
    """A shard or a fuzz that has done its share and found nothing has no verdict to give."""
    return "NO FAILURE" if report.verdict == "incomplete" and not report.exit_code else report.verdict.upper()


def tone(report: Report) -> str:
    """The verdict whose colour the label has."""
    return report.verdict if report.exit_code else "pass"


def judged_rules(report: Report) -> list[RuleResult]:
    """Without those of other roles and those that a filter left out. What needs attention comes first."""
    judged = (rule for rule in report.rules if rule.status in _WORST_FIRST)
    return sorted(judged, key=lambda rule: _WORST_FIRST.index(rule.status))


def totals(report: Report, *, with_saving: bool = True) -> str:
    statuses = Counter(rule.status.replace("_", " ") for rule in judged_rules(report))
    statuses += Counter(rule.status for rule in report.rules if rule.status == "skipped")
    index, shards = report.setup.shard
    run = [
        counted(report.cases, "case"),
        report.profile,
        f"level {report.level}",
        *([f"shard {index}/{shards}"] if shards > 1 else []),
        f"seed {report.seed}",
        f"{report.seconds.wall:.0f} s",
    ]
    untried = f"; declared and never tried: {', '.join(report.untried)}" if report.untried else ""
    grade = f"; saving {saving.summary(report.savings)}" if report.savings and with_saving else ""
    counts = ", ".join(f"{count} {status}" for status, count in statuses.items())
    unaccepted = (each for each in report.differences if not is_excused(each, report.setup.known_failures))
    if failing := sum(not is_harmless(each.name) for each in unaccepted):
        counts = f"{counted(failing, 'failing difference')} from the previous build, {counts}"
    is_clean_part = report.verdict == "incomplete" and not report.exit_code
    part = f"; the verdict is incomplete, since {'a fuzz' if report.setup.is_fuzz else 'a part'} cannot pass"
    return f"{counts} ({', '.join(run)}){grade}{untried}{part * is_clean_part}"


def core_forms(report: Report) -> str:
    """Those of `core_paths` that a planner was held to, at the level that leaves the dialect open."""
    declared = report.capabilities
    is_open = declared and declared.level == "core" and declared.has("planner")
    return ", ".join(declared.transport.core_forms) if declared and is_open else ""


def headline(report: Report) -> str:
    return f"{report.implementation.title}: {totals(report)}"


def verdict_line(report: Report) -> str:
    return printable(f"{label(report)} {report.blocked or headline(report)}")


def certificate_line(report: Report) -> str:
    reason = report.why_no_certificate
    return f"No certificate: {reason}." if reason else "The run earned a certificate."


def particulars(report: Report) -> dict[str, str]:
    implementation, setup = report.implementation, report.setup
    known = {
        "implementation": implementation.title,
        "roles": ", ".join(implementation.roles),
        "modes": ", ".join(implementation.modes),
        "ecosystems": ", ".join(implementation.ecosystems),
        "target": shlex.join(setup.target) or "the bundled reference",
        "artifacts": ", ".join(f"{each.name} {each.digest}" for each in setup.artifacts),
        "profile": report.profile,
        "level": report.level,
        "forms of core_paths": core_forms(report),
        "seed": str(report.seed),
        "rule filter": ", ".join(setup.rule_filter),
        "kinds": ", ".join(setup.kinds),
        "minimum confidence": "" if setup.min_confidence is None else str(setup.min_confidence),
        "known failures": ", ".join(setup.known_failures),
        "platform": setup.platform,
        "suite version": setup.suite_version,
        "registry": setup.registry_hash,
        "repository": f"{start.repository} at {start.commit}" if (start := setup.repository) else "",
        "corpus": setup.corpus_hash or "",
    }
    return {name: value for name, value in known.items() if value}


def size_of_case(failure: Failure) -> str:
    remotes = counted(failure.remotes, "remote") if failure.remotes else "no remote"
    parts = f"{counted(failure.files, 'file')}, {counted(len(failure.changed), 'change')}, {remotes}"
    return (
        f"{'Smallest case' if failure.is_shrunk else 'Case'}: {parts} ({failure.scenario}, {failure.state})"
    )

"""Wording that the terminal and the other forms of a report share."""

import json
import shlex
from collections import Counter
from collections.abc import Iterable
from typing import Any

from conformance.engine.saved import Failure
from conformance.printing import printable as printable
from conformance.report import saving
from conformance.report.model import Pairs, Report
from conformance.rules.against import is_difference

_MOST_DIFFERENCES = 8
_LONGEST_VALUE = 300


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def label(report: Report) -> str:
    """A shard or a fuzz that has done its share and found nothing has no verdict to give."""
    return "NO FAILURE" if report.verdict == "incomplete" and not report.exit_code else report.verdict.upper()


def totals(report: Report) -> str:
    statuses = Counter(rule.status.replace("_", " ") for rule in report.rules)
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
    grade = f"; saving {saving.summary(report.savings)}" if report.savings else ""
    counts = ", ".join(f"{count} {status}" for status, count in statuses.most_common())
    return f"{counts} ({', '.join(run)}){grade}{untried}"


def pairs_covered(pairs: Pairs) -> str:
    counts = [f"{pairs.covered:,} of {pairs.feasible:,} pairs"]
    if pairs.feasible_triples is not None:
        counts.append(f"{pairs.covered_triples:,} of {pairs.feasible_triples:,} triples")
    return f"{' and '.join(counts)} of sizes, git states, events and endings were covered."


def core_forms(report: Report) -> str:
    """Those of `core_paths` that a planner was held to, at the level that leaves the dialect open."""
    declared = report.capabilities
    is_open = declared and declared.level == "core" and declared.has("planner")
    return ", ".join(declared.transport.core_forms) if declared and is_open else ""


def headline(report: Report) -> str:
    return f"{report.implementation.name} {report.implementation.version}: {totals(report)}"


def particulars(report: Report) -> dict[str, str]:
    implementation, setup = report.implementation, report.setup
    known = {
        "implementation": f"{implementation.name} {implementation.version}",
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


def differences(failure: Failure) -> list[str]:
    """Field by field, how the answer departs from the expected one."""
    if failure.expected is None and failure.actual is None:
        return []
    from deepdiff import DeepDiff
    from deepdiff.helper import notpresent

    def value(item: Any) -> str:
        text = "nothing" if item is notpresent else json.dumps(item, ensure_ascii=False)
        return text if len(text) <= _LONGEST_VALUE else text[:_LONGEST_VALUE] + "…"

    tree = DeepDiff(
        failure.expected,
        failure.actual,
        view="tree",
        threshold_to_diff_deeper=0,
        ignore_private_variables=False,
    )
    form = "was {}, now {}" if is_difference(failure.rule) else "expected {}, got {}"
    lines = sorted(
        _place(level.path(output_format="list")) + form.format(value(level.t1), value(level.t2))
        for levels in tree.values()
        for level in levels
    )
    rest = len(lines) - _MOST_DIFFERENCES
    return lines[:_MOST_DIFFERENCES] + ([f"and {rest} more"] if rest > 0 else [])


def _place(keys: Iterable[Any]) -> str:
    place = "".join(f".{key}" if str(key).isidentifier() else f"[{key}]" for key in keys).removeprefix(".")
    return place and place + ": "


def size_of_case(failure: Failure) -> str:
    remotes = counted(failure.remotes, "remote") if failure.remotes else "no remote"
    parts = f"{counted(failure.files, 'file')}, {counted(len(failure.changed), 'change')}, {remotes}"
    return (
        f"{'Smallest case' if failure.is_shrunk else 'Case'}: {parts} ({failure.scenario}, {failure.state})"
    )


def chains(failure: Failure) -> list[str]:
    """The case's graph as lines of arrows, each edge once."""

    def node(path: str) -> str:
        return path + (" (changed)" if path in failure.changed else "")

    targets = {link.target for link in failure.graph}
    left, lines = sorted(failure.graph, key=lambda link: link.source in targets), []
    while left:
        end = left[0].source
        line = node(end)
        while link := next((link for link in left if link.source == end), None):
            left.remove(link)
            line, end = f"{line} ─{link.label}→ {node(link.target)}", link.target
        lines.append(line)
    return lines


def replay_command(case_path: str, target: Iterable[str]) -> str:
    return shlex.join(["conformance", "replay", case_path, *target])

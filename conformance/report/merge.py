"""Adds the shards of one run up to the findings of the unsplit run."""

import zlib
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

import msgspec

from conformance import __version__
from conformance.engine.coverage import Coverage
from conformance.engine.run import Findings, drawn_for
from conformance.errors import UsageError
from conformance.model.capabilities import Capabilities
from conformance.registry.filters import selected_rules
from conformance.registry.model import Registry
from conformance.report.folder import read_failure, read_miss, read_report
from conformance.report.gate import conclude, options_for
from conformance.report.model import Report, Setup
from conformance.transport.attachment import WAYS, options_in

_MOST_NAMED = 10


def merge(folders: list[Path], registry: Registry) -> tuple[Report, Findings]:
    shards = [(folder, read_report(folder)) for folder in folders]
    # A shard that was blocked may never have learnt what the implementation is.
    shards.sort(key=lambda shard: (bool(shard[1].blocked), shard[1].setup.shard))
    _require_one_run(shards, registry)
    _require_each_once(shards)
    for folder, report in shards:
        if problem := _unplayed_share(report, registry) or _contradiction(folder, report, registry):
            raise UsageError("{} is not a sound shard {}/{}: {}".format(folder, *report.setup.shard, problem))
    return _added_up(shards, msgspec.structs.replace(shards[0][1].setup, shard=(1, 1)), registry)


def _added_up(shards: list[tuple[Path, Report]], setup: Setup, registry: Registry) -> tuple[Report, Findings]:
    first = shards[0][1]
    known = first.implementation
    handshake = None if first.blocked else {"name": known.name, "version": known.version}
    findings = Findings(handshake, first.capabilities or Capabilities())
    for folder, report in shards:
        findings.coverage.add(report.tally)
        findings.seconds = max(findings.seconds, report.seconds.wall)
        name = "in shard {}/{}".format(*report.setup.shard)
        findings.stopped = findings.stopped or (report.stopped and f"{name}, {report.stopped}")
        findings.blocked = findings.blocked or (report.blocked and f"{name}, {report.blocked}")
        for failure in report.failures:
            findings.note(read_failure(folder, failure, registry), setup.known_failures)
        for kind in (miss.kind for miss in report.misses if miss.kind in registry.kinds):
            findings.note_miss(read_miss(folder, kind, registry))
        if previous := report.previous:
            findings.previous = {"name": previous.name, "version": previous.version}
            findings.differences.overflow.update(previous.overflow)
            findings.differences.unrepeated.update(previous.unrepeated)
            for each in previous.differences:
                findings.differences.kept.setdefault(each.name, read_failure(folder, each, registry))
    stale = {rule for _, report in shards for rule in report.stale_known_failures}
    changed = {name for _, report in shards for name in report.changed_artifacts}
    return conclude(registry, first.profile, first.seed, setup, findings, stale, changed), findings


def _unplayed_share(report: Report, registry: Registry) -> str | None:
    """Compares what a shard played with the batches that its seed, profile and number give it."""
    if report.stopped or report.blocked:
        return None  # It keeps the whole run from passing.
    setup, tally = report.setup, report.tally
    options = options_for(setup, registry, report.profile, report.seed, is_compared=bool(report.previous))
    drawn, (index, total) = drawn_for(registry, options, report.capabilities or Capabilities()), setup.shard
    # The corpus comes before the drawn batches.
    due = Coverage(batches={"stored": {"files": len(range(index - 1, setup.corpus_files, total))}})
    unplayed: Counter[tuple[str, str]] = Counter()
    for batch in drawn[(index - 1 - setup.corpus_files) % total :: total]:
        due.add(Coverage(batches=batch.receipt))
        unplayed[batch.context.scenario, batch.context.state] += batch.count
    if _counts(tally) != _counts(due):
        counts = "{:,} cases are not the {:,}".format(
            *(_counts(each)["drawn", "cases"] for each in (tally, due))
        )
        return f"its {counts} that this shard of {report.profile} plays on seed {report.seed}"
    for (scenario, state), count in unplayed.items():
        unbuilt = sum(states.get(state, 0) for states in (tally.not_covered | tally.timed_out).values())
        if tally.played.get(scenario, {}).get(state, 0) + unbuilt < count:
            return f"it lacks cases of {scenario} in {state}"
    return None


def _counts(coverage: Coverage) -> Counter[tuple[str, str]]:
    return Counter({(kind, key): n for kind, cells in coverage.batches.items() for key, n in cells.items()})


def _contradiction(folder: Path, report: Report, registry: Registry) -> str | None:
    """Compares a shard's verdict and failures with its own counts."""
    rules = selected_rules(registry, report.setup.rule_filter, report.setup.min_confidence)
    listed = {failure.name for failure in report.failures}
    for check, counts in report.tally.checks.items():
        is_owed = counts.get("broke") and check.partition("/")[0] in rules
        if is_owed and check not in listed and not (report.stopped or report.blocked):
            return f"it counts cases that broke {check}, and lists no such failure"
    again, _ = _added_up([(folder, report)], report.setup, registry)
    for (name, said), due in zip(_claims(report).items(), _claims(again).values(), strict=True):
        if said != due:
            return f"its {name} and its counts do not agree"
    return None


def _claims(report: Report) -> dict[str, Any]:
    statuses = [(rule.id, rule.status, rule.cases) for rule in report.rules]
    return {
        "verdict": report.verdict,
        "number of cases": report.cases,
        "level": report.level,
        "implementation": None if report.blocked else report.implementation,
        "rules": None if report.blocked or report.stopped else statuses,
    }


def _require_one_run(shards: list[tuple[Path, Report]], registry: Registry) -> None:
    home, first = shards[0]
    for folder, report in shards:
        if report.setup.is_fuzz:
            raise UsageError(f"{folder} is the report of a fuzz, not a shard of a run")
        theirs = _identity(report)
        for name, ours in _identity(first).items():
            if theirs.get(name, ours) != ours:
                raise UsageError(
                    f"{folder} is a shard of another run: its {name} is {theirs[name]!r}, "
                    f"and that of {home} is {ours!r}"
                )
    if first.setup.suite_version != __version__:
        raise UsageError(f"{home} was made by suite {first.setup.suite_version}, and this is {__version__}")
    if first.setup.registry_hash != registry.hash or first.profile not in registry.profiles:
        raise UsageError(
            f"{home} was made with another registry: give merge the same --registry as the shards"
        )


def _identity(report: Report) -> dict[str, Any]:
    setup = report.setup
    # Where the workspaces are, and at which address a server listens, may differ from machine to machine.
    options = dict(options_in(setup.target))
    learnt = {
        "implementation": report.implementation,
        "handshake": report.capabilities,
        "previous build": report.previous and [report.previous.name, report.previous.version],
    }
    return {
        "seed": report.seed,
        "profile": report.profile,
        "number of shards": setup.shard[1],
        "suite version": setup.suite_version,
        "registry": setup.registry_hash,
        **({} if report.blocked else msgspec.to_builtins(learnt)),
        "level": report.level,
        "transport": setup.transport,
        "command": [value for name, value in options.items() if name in WAYS and WAYS[name].metavar != "URL"],
        "platform": setup.platform,
        "--rule": sorted(set(setup.rule_filter)),
        "--kind": setup.kinds,
        "--min-confidence": setup.min_confidence,
        "list of known failures": sorted(setup.known_failures),
        "hash of words": f"{zlib.crc32(ascii([word.value for word in setup.words]).encode()):08x}",
        "corpus": setup.corpus_hash,
        "repository's commit": setup.repository and setup.repository.commit,
        "list of artifacts": sorted({each.digest for each in setup.artifacts}),
        "--valid-for": f"{setup.valid_hours}h",
        "--min-saving": setup.min_saving,
    }


def _require_each_once(shards: list[tuple[Path, Report]]) -> None:
    total, folders = shards[0][1].setup.shard[1], defaultdict(list)
    for folder, report in shards:
        if not 1 <= report.setup.shard[0] <= total:
            raise UsageError(f"{folder} calls itself shard {report.setup.shard[0]}/{total}, which no run has")
        folders[report.setup.shard[0]].append(str(folder))
    for index, names in folders.items():
        if len(names) > 1:
            raise UsageError(f"shard {index}/{total} is repeated: {' and '.join(names)}")
    within_reach = range(1, min(total, len(shards) + _MOST_NAMED) + 1)
    if missing := [f"{index}/{total}" for index in within_reach if index not in folders]:
        raise UsageError(f"missing shards: {', '.join(missing)}{', …' * (len(within_reach) < total)}")

"""Adds the shards of one run up to the findings of the unsplit run."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import msgspec

from conformance import __version__
from conformance.engine.run import Findings
from conformance.errors import UsageError
from conformance.model.capabilities import Capabilities
from conformance.registry.model import Registry
from conformance.report.folder import read_failure, read_report
from conformance.report.gate import conclude
from conformance.report.model import Report

_MOST_NAMED = 10


def merge(folders: list[Path], registry: Registry) -> tuple[Report, Findings]:
    shards = [(folder, read_report(folder)) for folder in folders]
    # A shard that was blocked may never have learnt what the implementation is.
    shards.sort(key=lambda shard: (bool(shard[1].blocked), shard[1].setup.shard))
    _require_one_run(shards, registry)
    _require_each_once(shards)
    first = shards[0][1]
    known = first.implementation
    findings = Findings(
        None if first.blocked else {"name": known.name, "version": known.version},
        first.capabilities
        or Capabilities(known.roles, known.modes, known.ecosystems, transport=first.setup.abilities),
    )
    for folder, report in shards:
        findings.coverage.add(report.tally)
        findings.seconds = max(findings.seconds, report.seconds.wall)
        name = "in shard {}/{}".format(*report.setup.shard)
        findings.stopped = findings.stopped or (report.stopped and f"{name}, {report.stopped}")
        findings.blocked = findings.blocked or (report.blocked and f"{name}, {report.blocked}")
        for failure in report.failures:
            findings.note(read_failure(folder, failure, registry), first.setup.known_failures)
    stale = {rule for _, report in shards for rule in report.stale_known_failures}
    setup = msgspec.structs.replace(first.setup, shard=(1, 1))
    return conclude(registry, first.profile, first.seed, setup, findings, stale), findings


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
    options = dict(zip(setup.target[::2], setup.target[1::2], strict=False))
    return {
        "seed": report.seed,
        "profile": report.profile,
        "number of shards": setup.shard[1],
        "suite version": setup.suite_version,
        "registry": setup.registry_hash,
        **({} if report.blocked else {"implementation": msgspec.to_builtins(report.implementation)}),
        "transport": setup.transport,
        "command": options.get("--command") or options.get("--serve"),
        "platform": setup.platform,
        "--rule": sorted(set(setup.rule_filter)),
        "--min-confidence": setup.min_confidence,
        "list of known failures": sorted(setup.known_failures),
        "corpus": setup.corpus_hash,
    }


def _require_each_once(shards: list[tuple[Path, Report]]) -> None:
    total, folders = shards[0][1].setup.shard[1], defaultdict(list)
    for folder, report in shards:
        folders[report.setup.shard[0]].append(str(folder))
    for index, names in folders.items():
        if len(names) > 1:
            raise UsageError(f"shard {index}/{total} is repeated: {' and '.join(names)}")
    within_reach = range(1, min(total, len(shards) + _MOST_NAMED) + 1)
    if missing := [f"{index}/{total}" for index in within_reach if index not in folders]:
        raise UsageError(f"missing shards: {', '.join(missing)}{', …' * (len(within_reach) < total)}")

"""The gate: from what a run was asked and what it found to each rule's status and the verdict."""

import platform
import sys
from collections.abc import Collection
from typing import Any

from msgspec.structs import replace

from conformance import __version__
from conformance.engine.batches import STRENGTHS
from conformance.engine.causes import OWN_RULE, causes_first, is_excused
from conformance.engine.run import Findings, Options
from conformance.engine.saved import Failure, failure_of
from conformance.generate.dimensions.covering import missing
from conformance.generate.dimensions.table import dimensions_for
from conformance.model.capabilities import Capabilities
from conformance.registry.filters import selected_rules
from conformance.registry.model import GatedRules, Registry, Rule
from conformance.report import metrics, saving
from conformance.report.model import (
    FORMAT_VERSION,
    Breach,
    Implementation,
    Measure,
    Miss,
    Pairs,
    Previous,
    Report,
    RuleResult,
    Seconds,
    Setup,
    Status,
    Verdict,
    miss_file,
)
from conformance.report.proof import applies, clauses_of, missing_proof, out_of_reach, untried
from conformance.report.text import counted
from conformance.rules.against import is_harmless
from conformance.rules.rule import show
from conformance.transport import Target


def setup_for(target: Target, registry: Registry, **fields: Any) -> Setup:
    return Setup(
        suite_version=__version__,
        registry_hash=registry.hash,
        transport=target.name,
        platform=f"{sys.platform}-{platform.machine()}",
        target=target.arguments,
        abilities=target.abilities,
        **fields,
    )


def options_for(setup: Setup, registry: Registry, profile: str, seed: int, *, is_compared: bool) -> Options:
    """What the engine is asked to play, for a run with this setup."""
    return Options(
        profile,
        seed,
        selected_rules(registry, setup.rule_filter, setup.min_confidence),
        shard=setup.shard,
        excused=frozenset(setup.known_failures),
        repository=setup.repository,
        words=setup.words,
        kinds=setup.kinds,
        is_compared=is_compared,
    )


def conclude(
    registry: Registry,
    profile: str,
    seed: int,
    setup: Setup,
    findings: Findings,
    stale: Collection[str] = (),
    changed: Collection[str] = (),
) -> Report:
    """`stale` names the known failures whose saved cases now pass, and `changed` names artifacts."""
    gate, coverage = registry.profiles[profile].gate, findings.coverage
    if setup.kinds and setup.shard[1] == 1 and not (coverage.cases or findings.stopped or findings.blocked):
        findings.stopped = f"no case of {show(setup.kinds)} could be played with this implementation"
    selected = selected_rules(registry, setup.rule_filter, setup.min_confidence)
    failures = _failures(findings, setup.known_failures)
    rules = [
        _result(rule, setup, findings, failures, selected, gate.coverage) for rule in registry.rules.values()
    ]
    measures = [
        Measure(m.id, m.title, m.unit, metrics.VALUES[m.id](coverage)) for m in registry.metrics.values()
    ]
    judged = {rule.id.partition(".")[0] for rule in rules if rule.status not in ("not_applicable", "skipped")}
    thresholds = [
        *gate.thresholds,
        *(each for name in sorted(judged) for each in registry.surfaces[name].thresholds),
    ]
    is_whole = not (setup.is_part or findings.stopped or findings.blocked)
    breaches = metrics.breaches(measures, thresholds) if is_whole else []
    # A part of the fixed set of changes is another set, so only a whole run has a grade.
    savings, declared = saving.savings_of(coverage.saving) if is_whole else (), findings.capabilities
    if is_whole and setup.min_saving is not None:
        gap = saving.shortfall(savings, setup.min_saving, declared.modes, declared.ecosystems)
        breaches += [Breach("saving", "block", f"--min-saving is not met: {gap}.")] if gap else []
    is_barred = bool(stale) or any(breach.action == "block" for breach in breaches)
    is_barred |= findings.differences.fails(setup.known_failures)
    previous = _previous(findings)
    is_sound = not (changed or coverage.timed_out or (previous and not previous.calls))
    missed = coverage.broken.get(OWN_RULE, {}) if any(each.rule == OWN_RULE for each in failures) else {}
    is_unfiltered = selected == registry.rules.keys()
    return Report(
        format_version=FORMAT_VERSION,
        verdict=_verdict(rules, findings, is_barred=is_barred, is_whole=is_whole and is_sound),
        profile=profile,
        seed=seed,
        cases=coverage.cases,
        implementation=implementation_of(findings.handshake, findings.capabilities),
        level=setup.abilities.level,
        capabilities=findings.capabilities,
        untried=untried(findings, is_whole=is_whole and is_unfiltered),
        seconds=Seconds(round(findings.seconds, 2), round(coverage.seconds, 2)),
        rules=tuple(rules),
        setup=setup,
        failures=tuple(failures),
        previous=previous,
        metrics=tuple(measures),
        savings=savings,
        pairs=_pairs(registry, findings),
        breaches=tuple(breaches),
        stale_known_failures=tuple(sorted(stale)),
        missed_kinds=tuple(name for name in registry.kinds if name in missed),
        misses=tuple(
            Miss(kind, family, failure_of(findings.misses[kind]).fact, miss_file(kind, family))
            for family, kind in sorted((family, kind) for kind, family in registry.kinds.items())
            if kind in findings.misses
        ),
        not_covered=_not_covered(findings, setup, gate.coverage.platforms),
        changed_artifacts=tuple(sorted(changed)),
        stopped=findings.stopped,
        blocked=findings.blocked,
        tally=coverage,
    )


def _previous(findings: Findings) -> Previous | None:
    if findings.previous is None:
        return None
    build, found = implementation_of(findings.previous, findings.capabilities), findings.differences
    differences = sorted(
        map(failure_of, found.kept.values()), key=lambda each: (is_harmless(each.name), each.name)
    )
    calls = sum(cells["calls"] for cells in findings.coverage.compared.values())
    unrepeated = sorted(name for name in found.unrepeated.keys() - found.kept.keys() if not is_harmless(name))
    overflow = sorted(found.overflow)
    return Previous(build.name, build.version, calls, tuple(differences), tuple(overflow), tuple(unrepeated))


def _pairs(registry: Registry, findings: Findings) -> Pairs | None:
    played = (registry.scenarios[name] for name in findings.coverage.played if name in registry.scenarios)
    strength = max((STRENGTHS.get(scenario.strategy, 0) for scenario in played), default=0)
    if not strength:
        return None
    dimensions = dimensions_for(findings.capabilities, registry.added_values).values()
    rows = [tuple(row.split()) for rows in findings.coverage.rows.values() for row in rows]
    feasible, rest = missing(dimensions, 2, rows)
    pairs = Pairs(feasible, feasible - len(rest), tuple(map(" with ".join, rest)))
    if strength == 2:
        return pairs
    feasible, rest = missing(dimensions, 3, rows)
    return replace(pairs, feasible_triples=feasible, covered_triples=feasible - len(rest))


def _verdict(rules: list[RuleResult], findings: Findings, *, is_barred: bool, is_whole: bool) -> Verdict:
    if findings.blocked:
        return "blocked"
    if is_barred or any(rule.status == "failed" for rule in rules):
        return "fail"
    has_gap = any(rule.status == "unproven" and rule.is_blocking for rule in rules)
    # A filter that leaves only the rules of another role has shown nothing.
    has_proof = any(rule.status in ("proven", "partly_proven", "known_failure") for rule in rules)
    return "pass" if is_whole and has_proof and not has_gap else "incomplete"


def _result(
    rule: Rule,
    setup: Setup,
    findings: Findings,
    failures: list[Failure],
    selected: Collection[str],
    coverage: GatedRules,
) -> RuleResult:
    cases = sum(findings.coverage.exercised.get(rule.id, {}).values())
    hint, own = missing_proof(rule, findings), [each for each in failures if each.rule == rule.id]
    status: Status
    if own:
        status = "known_failure" if all(is_excused(each, setup.known_failures) for each in own) else "failed"
    elif findings.handshake is not None and not applies(rule, findings.capabilities):
        status = "not_applicable"
    elif rule.id not in selected or hint:
        status = "unproven" if rule.id in selected else "skipped"
    else:
        hint = out_of_reach(rule, findings.capabilities)
        status = "partly_proven" if hint else "proven"
    return RuleResult(
        id=rule.id,
        status=status,
        cases=cases,
        failures=tuple(each.file for each in own),
        description=rule.requirement.description,
        confidence=rule.requirement.confidence,
        traces=rule.requirement.traces,
        owner_area=rule.surface.owner_area,
        is_blocking=rule.id in coverage.blocking,
        is_warning=rule.id in coverage.warning,
        hint=hint if status in ("unproven", "partly_proven") else None,
        clauses=() if status in ("not_applicable", "skipped") else clauses_of(rule, findings),
    )


def _failures(findings: Findings, excuses: Collection[str]) -> list[Failure]:
    failures: list[Failure] = []
    for failure in causes_first([failure_of(saved) for saved in findings.failures.values()], excuses):
        failures.append(replace(failure, is_further=any(each.rule == failure.rule for each in failures)))
    return failures


def implementation_of(answer: object, declared: Capabilities) -> Implementation:
    handshake = answer if isinstance(answer, dict) else {}
    name, version = (str(handshake.get(key, "unknown"))[:200] for key in ("name", "version"))
    return Implementation(name, version, declared.roles, declared.modes, declared.ecosystems)


def _not_covered(findings: Findings, setup: Setup, platforms: Collection[str]) -> tuple[str, ...]:
    gaps = [
        f"{gap} (in {', '.join(sorted(states))})"
        for gap, states in sorted(findings.coverage.not_covered.items())
    ]
    gaps += [
        f"{counted(len(files), 'case')} of the corpus, not played since {cause} ({show(files)})"
        for cause, files in sorted(findings.coverage.unplayed.items())
    ]
    if setup.repository and findings.handshake is not None and not findings.capabilities.has("planner"):
        gaps.append("--repository, which needs a planner")
    others = [name for name in platforms if not setup.platform.startswith(name.replace("macos", "darwin"))]
    return (*gaps, *(f"the platform {name}" for name in others))

"""From findings to each rule's status and the verdict."""

from collections.abc import Collection
from difflib import get_close_matches
from fnmatch import fnmatchcase

from conformance.contract import ROLE_OF_METHOD
from conformance.engine.diagnosis import failure_of, root_cause_rank
from conformance.engine.run import Findings
from conformance.errors import UsageError
from conformance.model.capabilities import Capabilities
from conformance.registry.model import GatedRules, Registry, Rule
from conformance.report import metrics
from conformance.report.model import (
    FORMAT_VERSION,
    Implementation,
    Measure,
    Report,
    RuleResult,
    Seconds,
    Setup,
    Status,
    Verdict,
    case_file,
)
from conformance.rules.selection import SCOPED_RULES

_OWN_RULE = "execute.safe-selection"


def selected_rules(
    registry: Registry, names: Collection[str], min_confidence: float | None
) -> frozenset[str]:
    """A name is a rule's id, or a pattern such as `plan.*`."""
    rules = registry.rules
    for name in names:
        if not any(fnmatchcase(rule, name) for rule in rules):
            close = "".join(f"; did you mean {rule}?" for rule in get_close_matches(name, rules, 1))
            raise UsageError(f"there is no rule {name!r}{close}")
    selected = frozenset(
        rule.id
        for rule in rules.values()
        if (not names or any(fnmatchcase(rule.id, name) for name in names))
        and rule.requirement.confidence >= (min_confidence or 0)
    )
    if not selected:
        raise UsageError("--rule and --min-confidence leave no rule to judge")
    return selected


def applies(rule: Rule, capabilities: Capabilities) -> bool:
    has_role = any(map(capabilities.has, rule.surface.process_roles)) or rule.id == "protocol.handshake"
    return has_role and all(map(capabilities.has, rule.requirement.needs))


def conclude(
    registry: Registry, profile: str, seed: int, setup: Setup, findings: Findings, stale: Collection[str] = ()
) -> Report:
    """`stale` names the known failures whose saved cases now pass."""
    gate, coverage = registry.profiles[profile].gate, findings.coverage
    selected = selected_rules(registry, setup.rule_filter, setup.min_confidence)
    rules = [_result(rule, setup, findings, selected, gate.coverage) for rule in registry.rules.values()]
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
    is_barred = bool(stale) or any(breach.action == "block" for breach in breaches)
    missed = coverage.broken.get(_OWN_RULE, {}) if _OWN_RULE in findings.failures else {}
    return Report(
        format_version=FORMAT_VERSION,
        verdict=_verdict(rules, findings, is_barred=is_barred, is_whole=is_whole),
        profile=profile,
        seed=seed,
        cases=coverage.cases,
        implementation=_implementation(findings),
        seconds=Seconds(round(findings.seconds, 2), round(coverage.seconds, 2)),
        rules=tuple(rules),
        setup=setup,
        failures=tuple(sorted(map(failure_of, findings.failures.values()), key=root_cause_rank)),
        metrics=tuple(measures),
        breaches=tuple(breaches),
        stale_known_failures=tuple(sorted(stale)),
        missed_kinds=tuple(
            name
            for name, state in registry.states.items()
            if name in missed and "dependency-kind" in state.traits
        ),
        not_covered=_not_covered(findings, setup, gate.coverage.platforms),
        stopped=findings.stopped,
        blocked=findings.blocked,
        tally=coverage,
    )


def _verdict(rules: list[RuleResult], findings: Findings, *, is_barred: bool, is_whole: bool) -> Verdict:
    if findings.blocked:
        return "blocked"
    if is_barred or any(rule.status == "failed" for rule in rules):
        return "fail"
    has_gap = any(rule.status == "unproven" and rule.is_blocking for rule in rules)
    # A filter that leaves only the rules of another role has shown nothing.
    has_proof = any(rule.status in ("proven", "known_failure") for rule in rules)
    return "pass" if is_whole and has_proof and not has_gap else "incomplete"


def _result(
    rule: Rule, setup: Setup, findings: Findings, selected: Collection[str], coverage: GatedRules
) -> RuleResult:
    cases = sum(findings.coverage.exercised.get(rule.id, {}).values())
    hint = _missing_proof(rule, findings, cases) or _unreached_surface(rule, findings)
    status: Status
    if rule.id in findings.failures:
        status = "known_failure" if rule.id in setup.known_failures else "failed"
    elif findings.handshake is not None and not applies(rule, findings.capabilities):
        status = "not_applicable"
    else:
        status = "skipped" if rule.id not in selected else "unproven" if hint else "proven"
    return RuleResult(
        id=rule.id,
        status=status,
        cases=cases,
        failures=(case_file(rule.id),) if rule.id in findings.failures else (),
        description=rule.requirement.description,
        confidence=rule.requirement.confidence,
        traces=rule.requirement.traces,
        owner_area=rule.surface.owner_area,
        is_blocking=rule.id in coverage.blocking,
        is_warning=rule.id in coverage.warning,
        hint=hint if status == "unproven" else None,
    )


def _missing_proof(rule: Rule, findings: Findings, cases: int) -> str | None:
    capabilities, coverage = findings.capabilities, findings.coverage
    if rule.id in SCOPED_RULES:
        for name in (*(rule.requirement.needs or capabilities.modes), *capabilities.ecosystems):
            chances = coverage.selection_total("chances", name)
            if chances and not coverage.selection_total("narrowed", name):
                return (
                    f"In {chances} chances with {name}, no outcome was scoped and left a test file out. "
                    "One that does, for a change to a file that is not a test, would prove it."
                )
    return None if cases else rule.requirement.hint or "No case exercised it."


def _unreached_surface(rule: Rule, findings: Findings) -> str | None:
    """A server that refuses all that Schemathesis draws would otherwise pass its part."""
    if not findings.capabilities.has("http") or rule.id not in ("protocol.handshake", "protocol.refusals"):
        return None
    declared = [method for method, role in ROLE_OF_METHOD.items() if findings.capabilities.has(role)]
    unreached = [
        method for method in declared if not findings.coverage.http_surface.get(method, {}).get("served")
    ]
    if not unreached:
        return None
    return (
        f"No request that Schemathesis drew got a 200 from {', '.join(unreached)}. "
        "One for each declared method, in the scenario http-surface, would prove it."
    )


def _implementation(findings: Findings) -> Implementation:
    handshake = findings.handshake if isinstance(findings.handshake, dict) else {}
    name, version = (str(handshake.get(key, "unknown"))[:200] for key in ("name", "version"))
    declared = findings.capabilities
    return Implementation(name, version, declared.roles, declared.modes, declared.ecosystems)


def _not_covered(findings: Findings, setup: Setup, platforms: Collection[str]) -> tuple[str, ...]:
    gaps = [
        f"{gap} (in {', '.join(sorted(states))})"
        for gap, states in sorted(findings.coverage.not_covered.items())
    ]
    others = [name for name in platforms if not setup.platform.startswith(name.replace("macos", "darwin"))]
    return (*gaps, *(f"the platform {name}" for name in others))

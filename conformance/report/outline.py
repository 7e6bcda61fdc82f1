"""What a profile would run, and what proves each rule in which states."""

from collections.abc import Collection
from typing import Literal

from msgspec import Struct

from conformance.engine.batches import entries_for
from conformance.model.capabilities import Capabilities
from conformance.registry.model import Pairing, Registry, Rule, Scenario, State
from conformance.report.proof import applies
from conformance.report.terminal import say
from conformance.report.text import counted

Standing = Literal["blocking", "warning", "not_gated", "skipped", "not_applicable"]


class Proof(Struct, frozen=True):
    scenario: str
    states: tuple[str, ...]
    cases: int


class PlannedRule(Struct, frozen=True):
    id: str
    description: str
    confidence: float
    standing: Standing
    proved_by: tuple[Proof, ...]


class Outline(Struct, frozen=True, kw_only=True):
    format_version: int
    profile: str
    title: str
    purpose: str
    registry_hash: str
    platforms: tuple[str, ...]
    cases: int
    entries: tuple[Pairing, ...]
    rules: tuple[PlannedRule, ...]
    scenarios: dict[str, Scenario]
    states: dict[str, State]


def outline(
    registry: Registry,
    name: str,
    selected: Collection[str],
    declared: Capabilities | None = None,
    kinds: Collection[str] = (),
) -> Outline:
    """Without `declared`, for an implementation that declares everything."""
    profile = registry.profiles[name]
    if declared is None:
        entries = [
            e for e in registry.pairings(name) if {*registry.scenarios[e.scenario].proves} & {*selected}
        ]
    else:
        entries = entries_for(registry, name, declared, selected, kinds=kinds)
    rules, gated = [], profile.gate.coverage
    for rule in registry.rules.values():
        standing: Standing = "warning" if rule.id in gated.warning else "not_gated"
        if declared is not None and not applies(rule, declared):
            standing = "not_applicable"
        elif rule.id not in selected:
            standing = "skipped"
        elif rule.id in gated.blocking:
            standing = "blocking"
        proofs = () if standing in ("skipped", "not_applicable") else _proofs(rule, entries, registry)
        requirement = rule.requirement
        rules.append(PlannedRule(rule.id, requirement.description, requirement.confidence, standing, proofs))
    return Outline(
        format_version=1,
        profile=name,
        title=profile.title,
        purpose=profile.purpose,
        registry_hash=registry.hash,
        platforms=profile.gate.coverage.platforms,
        cases=sum(entry.cases for entry in entries),
        entries=tuple(entries),
        rules=tuple(rules),
        scenarios={entry.scenario: registry.scenarios[entry.scenario] for entry in entries},
        states={entry.state: registry.states[entry.state] for entry in entries},
    )


def _proofs(rule: Rule, entries: list[Pairing], registry: Registry) -> tuple[Proof, ...]:
    by_scenario: dict[str, list[Pairing]] = {}
    for entry in entries:
        if rule.id in registry.scenarios[entry.scenario].proves:
            by_scenario.setdefault(entry.scenario, []).append(entry)
    return tuple(
        Proof(scenario, tuple(entry.state for entry in own), sum(entry.cases for entry in own))
        for scenario, own in by_scenario.items()
    )


def show_outline(planned: Outline) -> None:
    for rule in planned.rules:
        standing = rule.standing.replace("_", " ")
        if rule.standing in ("skipped", "not_applicable"):
            say(f"{rule.id} ({standing})")
            continue
        say(f"({standing}, confidence {rule.confidence:g})", label=rule.id)
        for proof in rule.proved_by:
            say(f"  {proof.scenario}, {counted(proof.cases, 'case')}: {_states(proof, planned)}")
        if not rule.proved_by:
            say("  No entry sets out to prove it.")
    say()
    say(
        f"{planned.title} ({planned.purpose}): {counted(planned.cases, 'case')} of "
        f"{counted(len(planned.scenarios), 'scenario')} in {counted(len(planned.states), 'state')}.",
        label=planned.profile,
    )


def _states(proof: Proof, planned: Outline) -> str:
    kinds = [name for name in proof.states if "dependency-kind" in planned.states[name].traits]
    others = [name for name in proof.states if name not in kinds]
    return ", ".join(proof.states if len(kinds) <= 3 else [*others, f"{len(kinds)} dependency kinds"])

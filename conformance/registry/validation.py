"""What a schema cannot check: the references between entries, and from entries to the suite's code."""

import math
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from conformance.contract import ROLE_OF_METHOD
from conformance.errors import UsageError
from conformance.generate.scenarios import STRATEGIES
from conformance.model.ecosystem import ecosystems
from conformance.model.steps import Check, WriteTest
from conformance.registry.model import (
    NEEDS,
    Pairing,
    Profile,
    Registry,
    Role,
    Scenario,
    State,
    Surface,
    Threshold,
)
from conformance.registry.parameters import pairing_problem, parameter_problem
from conformance.registry.problems import unknown
from conformance.rules.rule import READERS
from conformance.workspace.evidence import FACTS

Problems = Iterator[tuple[str, str]]
"""Each a field, and what is wrong with it."""
_RULES = [reader.rule for reader in READERS["wire"]]


class Place(NamedTuple):
    """Where an entry is written."""

    path: Path
    within: str = "$"

    def error(self, field: str, problem: str) -> UsageError:
        return UsageError(f"{self.path}: {problem} - at `{self.within}.{field}`")


def validate(registry: Registry, places: dict[tuple[str, str], Place]) -> None:
    """`places` is by kind and id. A check may rely on those before it having passed."""
    checks = _Checks(registry)
    stages: list[tuple[str, Mapping[str, Any], Callable[[Any], Problems]]] = [
        ("process-roles", registry.roles, checks.role),
        ("surfaces", registry.surfaces, checks.surface),
        ("states", registry.states, checks.state),
        ("scenarios", registry.scenarios, checks.scenario),
        ("profiles", registry.profiles, checks.profile),
        ("profiles", registry.profiles, checks.gate),
    ]
    for kind, entries, check in stages:
        for name, entry in entries.items():
            for field, problem in check(entry):
                raise places[kind, name].error(field, problem)


def _one(kind: str, field: str, name: str, known: Collection[str]) -> Problems:
    if name not in known:
        yield field, unknown(kind, name, known)


def _each(kind: str, field: str, names: Iterable[str], known: Collection[str]) -> Problems:
    for position, name in enumerate(names):
        yield from _one(kind, f"{field}[{position}]", name, known)


def _parameters(entry: State | Scenario, strategy: str | None) -> Problems:
    yield from _each("need", "needs", entry.needs, (*NEEDS, *ecosystems()))
    for name, value in entry.parameters.items():
        if problem := parameter_problem(name, value, strategy):
            yield f"parameters.{name}", problem


class _Checks:
    def __init__(self, registry: Registry) -> None:
        self._registry, self._rules = registry, registry.rules

    def role(self, role: Role) -> Problems:
        if ROLE_OF_METHOD.get(role.method) != role.id:
            yield "method", f"the contract has no role {role.id} with this method"

    def surface(self, surface: Surface) -> Problems:
        registry, seen = self._registry, set()
        yield from _each("role", "processRoles", surface.process_roles, registry.roles)
        yield from self._thresholds("thresholds", surface.thresholds)
        for position, requirement in enumerate(surface.requirements):
            field, rule = f"requirements[{position}]", f"{surface.id}.{requirement.id}"
            if rule in seen or rule not in _RULES:
                yield f"{field}.id", f"{rule} {'is listed twice' if rule in seen else 'has no function'}"
            seen.add(rule)
            if not requirement.states and not requirement.state_traits:
                yield field, "a requirement needs states or stateTraits"
            yield from _each("state", f"{field}.states", requirement.states, registry.states)
            yield from _each("scenario", f"{field}.provedBy", requirement.proved_by, registry.scenarios)
            yield from _each("metric", f"{field}.metrics", requirement.metrics, registry.metrics)
        for rule in _RULES:
            if rule.startswith(f"{surface.id}.") and rule not in seen:
                yield "requirements", f"the suite judges {rule}, which is not listed"

    def state(self, state: State) -> Problems:
        yield from _each("fact", "setupEvidence", state.setup_evidence, FACTS)
        blocked = state.incompatible_surfaces or ()
        if state.dimension and (blocked or state.cleanup or "git" not in state.traits):
            yield (
                "dimension",
                "a dimension's value needs the trait git, and no cleanup or incompatibleSurfaces",
            )
        yield from _each("surface", "incompatibleSurfaces", blocked, self._registry.surfaces)
        for phase, steps in (("setup", state.setup), ("cleanup", state.cleanup)):
            for position, step in enumerate(steps):
                if isinstance(step, Check):
                    yield from _each("fact", f"{phase}[{position}].facts", step.facts, FACTS)
                if isinstance(step, WriteTest):
                    yield from _one(
                        "ecosystem", f"{phase}[{position}].ecosystem", step.ecosystem, ecosystems()
                    )
        yield from _parameters(state, None)

    def scenario(self, scenario: Scenario) -> Problems:
        yield from _one("surface", "surface", scenario.surface, self._registry.surfaces)
        yield from _each("requirement", "proves", scenario.proves, self._rules)
        yield from _one("strategy", "strategy", scenario.strategy, STRATEGIES)
        yield from _parameters(scenario, scenario.strategy)

    def profile(self, profile: Profile) -> Problems:
        registry = self._registry
        yield from _each("profile", "include", profile.include, registry.profiles)
        for position, entry in enumerate(profile.entries):
            field = f"entries[{position}]"
            yield from _one("scenario", f"{field}.scenario", entry.scenario, registry.scenarios)
            yield from _one("state", f"{field}.state", entry.state, registry.states)
            if problem := self._mismatch(entry, profile):
                yield field, f"{entry.scenario} cannot be played in {entry.state}: {problem}"

    def _mismatch(self, entry: Pairing, profile: Profile) -> str | None:
        scenario, state = self._registry.scenarios[entry.scenario], self._registry.states[entry.state]
        if scenario.surface in (state.incompatible_surfaces or ()):
            return f"the state's incompatibleSurfaces has {scenario.surface}"
        if profile.purpose not in self._registry.surfaces[scenario.surface].purposes:
            return f"the surface {scenario.surface} does not serve the purpose {profile.purpose}"
        for name in scenario.proves:
            wanted = self._rules[name].requirement
            if state.id not in wanted.states and not {*wanted.state_traits} & {*state.traits}:
                options = [*wanted.states, *(f"a state with the trait {t}" for t in wanted.state_traits)]
                return f"{name} needs {' or '.join(options)}"
        return pairing_problem(scenario.strategy, scenario.parameters | state.parameters)

    def gate(self, profile: Profile) -> Problems:
        registry, coverage = self._registry, profile.gate.coverage
        entries = registry.pairings(profile.id)
        if not entries:
            yield "entries", "the profile plays nothing"
        yield from _each("requirement", "gate.coverage.blocking", coverage.blocking, self._rules)
        yield from _each("requirement", "gate.coverage.warning", coverage.warning, self._rules)
        proved = {rule for entry in entries for rule in registry.scenarios[entry.scenario].proves}
        for position, rule in enumerate(coverage.blocking):
            if rule not in proved or rule in coverage.warning:
                problem = "is also a warning" if rule in proved else "blocks, but no entry proves it"
                yield f"gate.coverage.blocking[{position}]", f"{rule} {problem}"
        yield from self._thresholds("gate.thresholds", profile.gate.thresholds)

    def _thresholds(self, place: str, thresholds: Iterable[Threshold]) -> Problems:
        metrics = self._registry.metrics
        for position, threshold in enumerate(thresholds):
            field = f"{place}[{position}]"
            yield from _one("metric", f"{field}.metric", threshold.metric, metrics)
            bounds = [bound for bound in (threshold.min, threshold.max) if bound is not None]
            if not bounds or not all(map(math.isfinite, bounds)) or bounds != sorted(bounds):
                yield field, "a threshold needs a min, a max, or both in that order"
            if metrics[threshold.metric].unit == "share" and not all(0 <= bound <= 1 for bound in bounds):
                yield field, f"{threshold.metric} is a share, from 0 to 1"

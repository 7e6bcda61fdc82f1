"""The registry's entries. Their JSON keys are in camel case, and unknown ones are refused."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, Literal, get_args

from msgspec import Meta, Struct, field

from conformance.generate.draw import Added
from conformance.model.steps import Step

Id = Annotated[str, Meta(pattern=r"^[a-z0-9]+(-[a-z0-9]+)*$")]
SurfaceId = Literal["protocol", "policy", "plan", "execute", "accept"]
Guarantee = Literal["workspace-removed", "listeners-closed", "processes-stopped"]
Text = Annotated[str, Meta(min_length=1)]
Purpose = Literal["release", "regression", "diagnostic", "performance", "soak"]
NEEDS = (
    *("planner", "executor", "consumer", "supplied", "own", "base", "files", "release"),
    *("http", "overlap", "own-process", "wire-format", "bare-command", "core", "index"),
    *("wire", "outcome", "takes-plan", "runs-tests", "core-patterns"),
)
"""What an entry may need, beside an ecosystem."""
Diagnostic = Literal["difference", "stderr", "graph"]
Trait = Literal[
    "git", "not-git", "remote", "ci", "environment", "awkward-names", "submodules", "nested-repository",
    "line-endings", "sparse", "unhealthy-analysis", "dependency-kind", "large",
]  # fmt: skip


class Fields(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True, rename="camel"):
    pass


class Entry(Fields, frozen=True, kw_only=True):
    format_version: Literal[1] = 1
    schema: str = field(default="", name="$schema")
    """For an editor."""


class Threshold(Fields, frozen=True):
    metric: str
    action: Literal["block", "warn"]
    min: float | None = None
    max: float | None = None


class Requirement(Fields, frozen=True):
    id: Id
    description: Text
    confidence: Annotated[float, Meta(ge=0.4, le=1)]
    traces: tuple[str, ...]
    """Ids in the design record, which reports carry for programs. People get the principle."""
    metrics: tuple[str, ...]
    principle: Text
    """Why the rule exists."""
    states: tuple[str, ...] = ()
    state_traits: tuple[Trait, ...] = ()
    """A scenario that proves the requirement may be paired with `states`, and any state with one of these."""
    needs: tuple[str, ...] = ()
    hint: str = ""
    """What would prove it, for a run that did not."""
    proved_by: tuple[str, ...] = ()
    """Scenarios that prove it without naming it, so that a new rule needs no entry but its own."""


class Surface(Entry, frozen=True):
    id: SurfaceId
    title: Text
    owner_area: Text
    description: Text
    purposes: tuple[Purpose, ...]
    process_roles: tuple[str, ...]
    """The surface applies to an implementation with any of these."""
    thresholds: tuple[Threshold, ...]
    diagnostics: tuple[Diagnostic, ...]
    requirements: tuple[Requirement, ...]


class State(Entry, frozen=True):
    id: Id
    title: Text
    objective: Text
    traits: tuple[Trait, ...]
    risk_area: Text
    owner_area: Text
    setup_evidence: tuple[str, ...]
    cleanup_guarantees: tuple[Guarantee, ...]
    setup: tuple[Step, ...] = ()
    cleanup: tuple[Step, ...] = ()
    incompatible_surfaces: Annotated[tuple[str, ...], Meta(min_length=1)] | None = None
    needs: tuple[str, ...] = ()
    parameters: dict[str, Any] = {}
    dimension: Id | None = None
    """The state is a value of this dimension, and so is paired with each value of every other."""


class Scenario(Entry, frozen=True):
    id: Id
    title: Text
    surface: str
    proves: Annotated[tuple[str, ...], Meta(min_length=1)]
    strategy: str
    needs: tuple[str, ...] = ()
    parameters: dict[str, Any] = {}


class Pairing(Fields, frozen=True):
    scenario: str
    state: str
    cases: Annotated[int, Meta(ge=1, le=1_000_000)]


class GatedRules(Fields, frozen=True):
    blocking: tuple[str, ...] = ()
    """`["*"]` is every rule that is not a warning."""
    warning: tuple[str, ...] = ()
    platforms: tuple[Literal["linux", "darwin", "macos"], ...] = ()


class Gate(Fields, frozen=True):
    coverage: GatedRules
    thresholds: tuple[Threshold, ...] = ()


class Profile(Entry, frozen=True):
    id: Id
    title: Text
    purpose: Purpose
    entries: tuple[Pairing, ...]
    gate: Gate
    include: tuple[str, ...] = ()
    """Other profiles whose entries run as well."""
    shrink_seconds: Annotated[float, Meta(ge=0)] = 60


class Role(Entry, frozen=True):
    id: Id
    title: Text
    method: str
    description: Text


class Metric(Fields, frozen=True):
    id: Id
    title: Text
    unit: Literal["count", "share", "milliseconds"]
    description: Text


class Metrics(Entry, frozen=True):
    metrics: tuple[Metric, ...]


@dataclass(frozen=True)
class Rule:
    """A requirement under the id that the contract gives it."""

    id: str
    surface: Surface
    requirement: Requirement


@dataclass(frozen=True)
class Registry:
    surfaces: dict[str, Surface]
    states: dict[str, State]
    scenarios: dict[str, Scenario]
    profiles: dict[str, Profile]
    roles: dict[str, Role]
    metrics: dict[str, Metric]
    hash: str

    @cached_property
    def rules(self) -> dict[str, Rule]:
        """In the contract's order."""
        surfaces = [self.surfaces[name] for name in get_args(SurfaceId)]
        rules = (Rule(f"{s.id}.{each.id}", s, each) for s in surfaces for each in s.requirements)
        return {rule.id: rule for rule in rules}

    @property
    def added_values(self) -> tuple[Added, ...]:
        states = self.states.values()
        return tuple(
            Added(s.dimension, s.id, s.setup, s.setup_evidence, s.needs) for s in states if s.dimension
        )

    @cached_property
    def kinds(self) -> dict[str, str]:
        """The family of each state that is a kind of dependency."""
        states = (state for state in self.states.values() if "dependency-kind" in state.traits)
        return {state.id: state.risk_area.removeprefix("missed tests: ") for state in states}

    def pairings(self, *profiles: str) -> list[Pairing]:
        """Their entries and those that they include, with each pair once."""
        names = list(dict.fromkeys(profiles))
        for name in names:
            names += [other for other in dict.fromkeys(self.profiles[name].include) if other not in names]
        cases: dict[tuple[str, str], int] = {}
        for entry in (entry for name in names for entry in self.profiles[name].entries):
            cases[entry.scenario, entry.state] = cases.get((entry.scenario, entry.state), 0) + entry.cases
        return [Pairing(*pair, count) for pair, count in cases.items()]

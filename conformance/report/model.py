"""`report.json`. A released key keeps its meaning."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Any, Literal

from msgspec import Struct

from conformance.engine.coverage import Coverage
from conformance.engine.saved import Failure
from conformance.model.capabilities import Abilities, Capabilities, Level
from conformance.model.steps import Import
from conformance.model.words import Words
from conformance.report.saving import Saving
from conformance.rules.against import is_difference, is_harmless

FORMAT_VERSION = 1
TTL_HOURS = 168
CERTIFYING_PROFILES = ("release", "soak")
Verdict = Literal["pass", "fail", "incomplete", "blocked"]
Status = Literal[
    "proven", "partly_proven", "failed", "unproven", "known_failure", "not_applicable", "skipped"
]


class Implementation(Struct, frozen=True):
    name: str
    version: str
    roles: tuple[str, ...] = ()
    modes: tuple[str, ...] = ()
    ecosystems: tuple[str, ...] = ()

    @property
    def title(self) -> str:
        return f"{self.name} {self.version}"


class Artifact(Struct, frozen=True):
    name: str
    kind: Literal["file", "folder", "given"]
    digest: str

    def is_same(self, other: "Artifact") -> bool:
        """Names do not count, since a download or a mirror changes them."""
        # A file that holds a folder's listing has that folder's digest.
        return self.digest == other.digest and {self.kind, other.kind} != {"file", "folder"}


class Setup(Struct, frozen=True, kw_only=True):
    """What was asked for, and with which suite. The shards of one run differ only in `shard`."""

    suite_version: str
    registry_hash: str
    transport: str
    platform: str
    target: tuple[str, ...] = ()
    """The options that name the implementation on a command line."""
    rule_filter: tuple[str, ...] = ()
    kinds: tuple[str, ...] = ()
    """The states that --kind leaves."""
    min_confidence: float | None = None
    known_failures: tuple[str, ...] = ()
    corpus_hash: str | None = None
    shard: tuple[int, int] = (1, 1)
    is_fuzz: bool = False
    abilities: Abilities = Abilities()
    corpus_files: int = 0
    artifacts: tuple[Artifact, ...] = ()
    """As they were before the run."""
    valid_hours: int = TTL_HOURS
    min_saving: float | None = None
    repository: Import | None = None
    words: Words = ()

    @property
    def is_part(self) -> bool:
        return self.shard[1] > 1 or self.is_fuzz or bool(self.kinds)


class Seconds(Struct, frozen=True):
    wall: float
    implementation: float


class Clause(Struct, frozen=True):
    check: str
    text: str
    cases: int
    """Those in which it could have broken."""
    is_essential: bool


class RuleResult(Struct, frozen=True, kw_only=True):
    id: str
    status: Status
    cases: int
    failures: tuple[str, ...]
    description: str
    confidence: float
    traces: tuple[str, ...]
    owner_area: str
    is_blocking: bool
    is_warning: bool = False
    hint: str | None = None
    """For a rule that is unproven or partly proven, what would prove it."""
    clauses: tuple[Clause, ...] = ()

    @property
    def unreached(self) -> tuple[str, ...]:
        """The checks that no case reached."""
        return tuple(clause.check for clause in self.clauses if not clause.cases)


class Measure(Struct, frozen=True):
    id: str
    title: str
    unit: str
    value: float | None


class Breach(Struct, frozen=True):
    """A metric on the wrong side of a threshold."""

    metric: str
    action: Literal["block", "warn"]
    message: str


class Pairs(Struct, frozen=True):
    """Of values of two dimensions, among those that the implementation can meet."""

    feasible: int
    covered: int
    missing: tuple[str, ...]
    feasible_triples: int | None = None
    covered_triples: int | None = None
    """Only for a run that set out to cover them."""


def require_each_once(rules: Iterable[Any], savings: Iterable[Saving]) -> None:
    """A second entry would hide the first from the suite, but not from someone who reads the file."""
    names = Counter([*(f"the rule {rule.id}" for rule in rules), *(f"the saving {s.name}" for s in savings)])
    if twice := [name for name in names if names[name] > 1]:
        raise ValueError(f"it lists {twice[0]} twice")


class Miss(Struct, frozen=True):
    """A kind of dependency through which a breaking change went unnoticed."""

    kind: str
    family: str
    fact: str
    file: str
    """Its saved case. `repro.sh` is in the folder of that name, without `.json`."""


def miss_file(kind: str, family: str) -> str:
    return "misses/{}/{}.json".format(*(re.sub(r"\W+", "-", name, flags=re.ASCII) for name in (family, kind)))


def script_of(file: str) -> str:
    """Where the `repro.sh` of a saved case is."""
    return file.removesuffix(".json") + "/repro.sh"


class Previous(Struct, frozen=True):
    """The build that --against names, and how the judged one differs from it."""

    name: str
    version: str
    calls: int
    """Those that both builds answered."""
    differences: tuple[Failure, ...] = ()
    """In each, `expected` is the previous build's answer."""
    overflow: tuple[str, ...] = ()
    """The kinds of difference of which there are more than are listed."""
    unrepeated: tuple[str, ...] = ()
    """The differences that would fail the gate, but did not show again in fresh processes."""


class Report(Struct, frozen=True, kw_only=True):
    format_version: int
    verdict: Verdict
    summary: str = ""
    """The line that the terminal ends with."""
    profile: str
    seed: int
    level: Level = "wire"
    cases: int
    implementation: Implementation
    capabilities: Capabilities | None = None
    seconds: Seconds
    rules: tuple[RuleResult, ...]
    setup: Setup
    failures: tuple[Failure, ...] = ()
    """Likely root causes first."""
    previous: Previous | None = None
    metrics: tuple[Measure, ...] = ()
    savings: tuple[Saving, ...] = ()
    pairs: Pairs | None = None
    breaches: tuple[Breach, ...] = ()
    stale_known_failures: tuple[str, ...] = ()
    missed_kinds: tuple[str, ...] = ()
    """The kinds of dependency through which a breaking change went unnoticed."""
    misses: tuple[Miss, ...] = ()
    """The same, by family, each with a saved case."""
    not_covered: tuple[str, ...] = ()
    untried: tuple[str, ...] = ()
    """What the implementation declares, and no case tried."""
    changed_artifacts: tuple[str, ...] = ()
    """Those that were no longer the same after the run."""
    stopped: str | None = None
    blocked: str | None = None
    tally: Coverage

    def __post_init__(self) -> None:
        require_each_once(self.rules, self.savings)

    @property
    def differences(self) -> tuple[Failure, ...]:
        return self.previous.differences if self.previous else ()

    @property
    def faults(self) -> list[Failure]:
        """The failures, and the differences that are not harmless."""
        return [*self.failures, *(each for each in self.differences if not is_harmless(each.name))]

    @property
    def gaps(self) -> list[str]:
        """All that the run did not cover."""
        untried = (f"the {name}, which is declared and was never tried" for name in self.untried)
        return [*self.not_covered, *untried]

    @property
    def is_whole(self) -> bool:
        """Whether the run set out to play its whole profile, and did."""
        return not (self.setup.is_part or self.stopped or self.blocked)

    @property
    def exit_code(self) -> int:
        # A part makes no claim to be complete, but it does claim to have done its share.
        has_done_share = self.setup.is_part and not (
            self.stopped or self.changed_artifacts or self.tally.timed_out
        )
        return {"pass": 0, "fail": 1, "incomplete": 0 if has_done_share else 1, "blocked": 3}[self.verdict]

    @property
    def why_no_certificate(self) -> str | None:
        setup, profiles = self.setup, CERTIFYING_PROFILES
        reasons = {
            "a fuzz makes no claim to be complete": setup.is_fuzz,
            "this is one shard of a run": setup.shard[1] > 1,
            "only some kinds of dependency were played": setup.kinds,
            "the run stopped early": self.stopped,
            "an artifact changed during the run": self.changed_artifacts,
            f"the verdict is {self.verdict}": self.verdict != "pass",
            f"only the profiles {' and '.join(profiles)} earn one": self.profile not in profiles,
            "the rules were filtered": setup.rule_filter or setup.min_confidence is not None,
            "known failures were excused": not all(map(is_difference, setup.known_failures)),
        }
        return next((reason for reason, holds in reasons.items() if holds), None)

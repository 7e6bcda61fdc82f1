"""`certificate.json`: what a whole, unfiltered pass showed, and what it left out."""

from typing import Any, Literal

import msgspec
from msgspec import Struct

from conformance import contract
from conformance.certificate import passport
from conformance.model.words import escaped
from conformance.report.model import Artifact, Implementation, Measure, Report, Status, require_each_once
from conformance.report.saving import Saving

FORMAT_VERSION = 2


class CertifiedRule(Struct, frozen=True):
    id: str
    status: Status
    cases: int
    confidence: float
    traces: tuple[str, ...]
    unreached: tuple[str, ...] = ()
    """The checks that no case reached."""


class Certificate(Struct, frozen=True, kw_only=True):
    """Stored with `cached_at`, `cache_ttl_hours` and `_passport` beside these keys."""

    format_version: Literal[1, 2]
    artifact_type: Literal["conformance_certificate"]
    target: str
    version: str
    verdict: Literal["pass"]
    implementation: Implementation
    transport: str
    platform: str
    contract_version: str
    suite_version: str
    registry_hash: str
    corpus_hash: str | None
    profile: str
    seed: int | str
    """As text, if a double would not hold it."""
    cases: int
    rules: tuple[CertifiedRule, ...]
    metrics: tuple[Measure, ...]
    not_covered: tuple[str, ...]
    # Format 1 ends here, and the defaults say what it meant.
    level: Literal["core", "wire"] = "wire"
    untried: tuple[str, ...] = ()
    """What the implementation declares, and no case tried."""
    command: tuple[str, ...] = ()
    """The options that attached the implementation. There are none for the bundled reference."""
    binding: tuple[str, ...] = ()
    """For a format of its own: how it was asked and read, as lines of conformance.toml."""
    artifacts: tuple[Artifact, ...] = ()
    savings: tuple[Saving, ...] = ()
    selection: dict[str, dict[str, int]] = {}
    """For each `mode/ecosystem`: the `chances` to leave a test out, and in how many it `narrowed`."""
    words: tuple[str | int, ...] = ()
    """With the seed, they decide the cases. A string is spelled as in a libFuzzer dictionary."""
    runs_tests: bool = True
    """False for an executor that selects tests and does not run them."""

    def __post_init__(self) -> None:
        require_each_once(self.rules, self.savings)


def certificate_for(report: Report) -> dict[str, Any] | None:
    if report.why_no_certificate:
        return None
    implementation, setup = report.implementation, report.setup
    # What was learned of a script is known only once the run has begun.
    abilities = report.capabilities.transport if report.capabilities else setup.abilities
    certificate = Certificate(
        format_version=2,
        artifact_type="conformance_certificate",
        target=implementation.name,
        version=implementation.version,
        verdict="pass",
        implementation=implementation,
        transport=setup.transport,
        platform=setup.platform,
        contract_version=contract.VERSION,
        suite_version=setup.suite_version,
        registry_hash=setup.registry_hash,
        corpus_hash=setup.corpus_hash,
        profile=report.profile,
        seed=report.seed,
        cases=report.cases,
        rules=tuple(msgspec.convert(rule, CertifiedRule, from_attributes=True) for rule in report.rules),
        metrics=report.metrics,
        not_covered=(
            *["running tests: it selects them and does not run them"] * (not abilities.runs_tests),
            *_undeclared(implementation),
            *_unjudged(report),
            *report.gaps,
        ),
        level=report.level,
        untried=report.untried,
        command=setup.target,
        binding=abilities.binding,
        runs_tests=abilities.runs_tests,
        artifacts=setup.artifacts,
        savings=report.savings,
        words=tuple(w.value if isinstance(w.value, int) else escaped(w.value) for w in setup.words),
        selection={
            pair: {key: counts.get(key, 0) for key in ("chances", "narrowed")}
            for pair, counts in sorted(report.tally.selection.items())
        },
    )
    proven = sum(rule.status == "proven" for rule in report.rules)
    return passport.stamped(
        msgspec.to_builtins(certificate),
        endpoints=len(implementation.roles) + 1,  # Each role has one, and all share the handshake.
        constraints=proven,
        coverage=proven / len(report.rules),
        is_verified=not report.untried
        and all(rule.status in ("proven", "not_applicable") for rule in report.rules),
        hours=setup.valid_hours,
    )


def _undeclared(implementation: Implementation) -> list[str]:
    offered = [("role", tuple(contract.ROLE_OF_METHOD.values()), implementation.roles)]
    if "executor" in implementation.roles:
        offered += [
            ("mode", ("supplied", "own"), implementation.modes),
            ("ecosystem", contract.ECOSYSTEMS, implementation.ecosystems),
        ]
    return [
        f"the {kind} {name}, which is not declared"
        for kind, names, declared in offered
        for name in names
        if name not in declared
    ]


def _unjudged(report: Report) -> list[str]:
    words = {"unproven": "unproven", "partly_proven": "only partly proven"}
    return [
        f"the rule {rule.id}, which is {words[rule.status]}" for rule in report.rules if rule.status in words
    ]

"""`certificate.json`: what a whole, unfiltered pass showed, and what it left out."""

from typing import Any, Literal

import msgspec
from msgspec import Struct

from conformance import contract
from conformance.report import passport
from conformance.report.artifacts import Artifact
from conformance.report.model import Implementation, Measure, Report, Status
from conformance.report.saving import Saving

FORMAT_VERSION = 2
PROFILES = ("release", "soak")


class CertifiedRule(Struct, frozen=True):
    id: str
    status: Status
    cases: int
    confidence: float
    traces: tuple[str, ...]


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
    artifacts: tuple[Artifact, ...] = ()
    savings: tuple[Saving, ...] = ()


def obstacle(report: Report) -> str | None:
    """Why the run earns no certificate."""
    setup = report.setup
    obstacles = {
        "a fuzz makes no claim to be complete": setup.is_fuzz,
        "this is one shard of a run": setup.shard[1] > 1,
        "the run stopped early": report.stopped,
        f"the verdict is {report.verdict}": report.verdict != "pass",
        f"only the profiles {' and '.join(PROFILES)} earn one": report.profile not in PROFILES,
        "the rules were filtered": setup.rule_filter or setup.min_confidence is not None,
        "known failures were excused": setup.known_failures,
    }
    return next((reason for reason, holds in obstacles.items() if holds), None)


def certificate_for(report: Report) -> dict[str, Any] | None:
    if obstacle(report):
        return None
    implementation, setup = report.implementation, report.setup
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
        rules=tuple(CertifiedRule(r.id, r.status, r.cases, r.confidence, r.traces) for r in report.rules),
        metrics=report.metrics,
        not_covered=(
            *_undeclared(implementation),
            *_unjudged(report),
            *report.not_covered,
            *(f"the {name}, which is declared and was never tried" for name in report.untried),
        ),
    )
    proven = sum(rule.status == "proven" for rule in report.rules)
    # Each role has one endpoint, and all share the handshake.
    endpoints = len(implementation.roles) + 1
    return passport.stamped(msgspec.to_builtins(certificate), endpoints=endpoints, constraints=proven)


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
    return [f"the rule {rule.id}, which is unproven" for rule in report.rules if rule.status == "unproven"]

"""Reads a report or a certificate, signed or not, for `compare` and `matrix`."""

from datetime import UTC, datetime
from pathlib import Path

from conformance.certificate.attestation import unwrapped
from conformance.certificate.document import Certificate
from conformance.certificate.passport import Refused, Standing, standing_of
from conformance.certificate.verification import certificate_in
from conformance.engine.coverage import Coverage
from conformance.errors import UsageError
from conformance.files import read_json
from conformance.model.capabilities import Abilities
from conformance.report.folder import report_from
from conformance.report.matrix import Result
from conformance.report.model import FORMAT_VERSION, Clause, Report, RuleResult, Seconds, Setup


def read_result(path: Path) -> Result:
    """No signature is checked here."""
    path = path / "report.json" if path.is_dir() else path
    try:
        document = unwrapped(read_json(path))
        if not (isinstance(document, dict) and document.keys() & {"_passport", "artifact_type"}):
            return Result(path, report_from(document, path))
        standing, reason = standing_of(document, datetime.now(UTC))
        if standing is Standing.ALTERED:
            raise Refused(standing, reason)
        return Result(path, _as_report(certificate_in(document)), standing is Standing.EXPIRED, not standing)
    except Refused as refusal:
        raise UsageError(f"{path}: {refusal}") from refusal


def _as_report(certificate: Certificate) -> Report:
    """As much of the report as its certificate kept."""
    seed = str(certificate.seed)
    return Report(
        format_version=FORMAT_VERSION,
        verdict=certificate.verdict,
        profile=certificate.profile,
        seed=int(seed) if seed.removeprefix("-").isdecimal() else 0,
        level=certificate.level,
        cases=certificate.cases,
        implementation=certificate.implementation,
        seconds=Seconds(0, 0),
        rules=tuple(
            RuleResult(
                id=rule.id,
                status=rule.status,
                cases=rule.cases,
                failures=(),
                description="",
                confidence=rule.confidence,
                traces=rule.traces,
                owner_area="",
                is_blocking=True,
                clauses=tuple(Clause(check, "", 0, False) for check in rule.unreached),
            )
            for rule in certificate.rules
        ),
        setup=Setup(
            suite_version=certificate.suite_version,
            registry_hash=certificate.registry_hash,
            transport=certificate.transport,
            platform=certificate.platform,
            abilities=Abilities(level=certificate.level),
            artifacts=certificate.artifacts,
        ),
        metrics=certificate.metrics,
        savings=certificate.savings,
        untried=certificate.untried,
        tally=Coverage(selection=certificate.selection),
    )

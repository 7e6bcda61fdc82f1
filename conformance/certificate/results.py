"""Reads a report or a certificate, signed or not, for `compare` and `matrix`."""

from datetime import UTC, datetime
from pathlib import Path

import msgspec

from conformance.certificate.attestation import unwrapped
from conformance.certificate.document import Certificate
from conformance.certificate.passport import Refused, Standing, standing_of
from conformance.certificate.verification import certificate_in
from conformance.errors import UsageError
from conformance.files import read_json
from conformance.report.folder import report_from
from conformance.report.matrix import Result
from conformance.report.model import FORMAT_VERSION, Clause, Report, Seconds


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
    kept, seed = msgspec.to_builtins(certificate), str(certificate.seed)
    lost = {"failures": (), "description": "", "owner_area": "", "is_blocking": True}
    rules = [
        rule | lost | {"clauses": [Clause(check, "", 0, False) for check in rule["unreached"]]}
        for rule in kept["rules"]
    ]
    # The other keys have the same name and meaning in a report or in its setup.
    others = {
        "format_version": FORMAT_VERSION,
        "seed": int(seed) if seed.removeprefix("-").isdecimal() else 0,
        "seconds": Seconds(0, 0),
        "rules": rules,
        "setup": kept | {"target": certificate.command, "words": ()},
        "not_covered": (),
        "tally": {"selection": certificate.selection},
    }
    return msgspec.convert(kept | others, Report)

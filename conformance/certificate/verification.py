"""Whether a certificate can be relied on: who signed it, that it is intact, and what it is for."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from conformance.certificate.attestation import envelope_in, unwrapped
from conformance.certificate.document import FORMAT_VERSION, Certificate
from conformance.certificate.passport import Refused, Standing, standing_of
from conformance.errors import UsageError
from conformance.report import saving
from conformance.report.model import Artifact

_CERTIFIED: dict[str, Callable[[Certificate], Iterable[str]]] = {
    "role": lambda certificate: certificate.implementation.roles,
    "mode": lambda certificate: certificate.implementation.modes,
    "ecosystem": lambda certificate: certificate.implementation.ecosystems,
    "level": lambda certificate: ("wire", "core") if certificate.level == "wire" else ("core",),
    "rule": lambda certificate: [rule.id for rule in certificate.rules if rule.status == "proven"],
    "name": lambda certificate: (certificate.target,),
    "version": lambda certificate: (certificate.version,),
    "profile": lambda certificate: (certificate.profile,),
    "transport": lambda certificate: (certificate.transport,),
    "platform": lambda certificate: (certificate.platform, certificate.platform.partition("-")[0]),
}


class Requirement(NamedTuple):
    key: str
    value: str


def parse_requirement(text: str) -> Requirement:
    found = re.fullmatch(r"\s*(?:(?:min-)?(saving)\s*>?|([a-z]+)\s*)=\s*(\S.*?)\s*", text)
    if not found or (key := found[1] or found[2]) not in (*_CERTIFIED, "saving"):
        raise UsageError(f"--require {text!r} must be KEY=VALUE, with {', '.join(_CERTIFIED)} or saving")
    if key == "saving":
        saving.parse_share(found[3], "--require saving")
    return Requirement(key, found[3])


def require_signature(document: Any, key_files: Sequence[Path]) -> Path | None:
    """Returns the one of the keys that signed it, if any were given."""
    envelope = envelope_in(document)
    if not key_files:
        return None
    from conformance.certificate.signing import is_signed_by, read_public_key

    keys = {path: read_public_key(path) for path in key_files}
    if not (envelope and envelope.signatures):
        raise Refused(Standing.BAD_SIGNATURE, "it is not signed; --key checks what `conformance sign` writes")
    if signer := next((path for path, key in keys.items() if is_signed_by(envelope, key)), None):
        return signer
    names = " or ".join(map(str, keys))
    raise Refused(Standing.BAD_SIGNATURE, f"it was not signed by {names}, or has changed since")


def require_intact(document: Any, now: datetime) -> tuple[dict[str, Any], str]:
    """Returns the document that has the passport, and how it stands, in words."""
    inner = unwrapped(document)
    standing, reason = standing_of(inner, now)
    if standing:
        raise Refused(standing, reason)
    return inner, reason


def is_certificate(document: dict[str, Any]) -> bool:
    return document.get("artifact_type") == "conformance_certificate"


def unknown_author(document: Any) -> Refused:
    envelope = envelope_in(document)
    if envelope and envelope.signatures:
        cause = "its signature was not checked. Give --key PUBLIC.pem"
    else:
        cause = "it is not signed. Ask for what `conformance sign` writes"
    return Refused(Standing.BAD_SIGNATURE, f"{cause}, or give --unsigned to accept any author")


def certificate_in(document: dict[str, Any]) -> Certificate:
    if not is_certificate(document):
        raise Refused(Standing.UNMET, "it is not a certificate")
    if isinstance(version := document.get("format_version"), int) and version > FORMAT_VERSION:
        raise Refused(Standing.UNREADABLE, f"its format_version is {version}, which needs a later release")
    try:
        return _with_partial_proofs(msgspec.convert(document, Certificate))
    except (msgspec.ValidationError, UnicodeError) as error:
        raise Refused(Standing.UNREADABLE, str(error)) from error


def _with_partial_proofs(certificate: Certificate) -> Certificate:
    """Release 0.1.0 called a rule proven even where the way of attaching could not try all of it."""
    if certificate.suite_version != "0.1.0":
        return certificate
    partial = set()
    if any(gap.startswith("a release:") for gap in certificate.not_covered):
        partial |= {"plan.escalation"}
    if certificate.transport.endswith("url"):
        partial |= {"plan.hash-deterministic", "plan.remote-neutral", "execute.remote-neutral"}
    rules = (
        replace(rule, status="partly_proven") if rule.id in partial and rule.status == "proven" else rule
        for rule in certificate.rules
    )
    return replace(certificate, rules=tuple(rules))


def require_artifacts(certificate: Certificate, artifacts: Collection[Artifact], *, is_any: bool) -> None:
    if certificate.artifacts and not (artifacts or is_any):
        names = ", ".join(each.name for each in certificate.artifacts)
        advice = "Give your copy as --artifact or --artifact-digest, or give --any-artifact"
        raise Refused(Standing.UNMET, f"it is for {names}, and no build was given to compare. {advice}")
    for artifact in artifacts:
        if not certificate.artifacts:
            raise Refused(
                Standing.UNMET, f"it is bound to no artifact, so it says nothing of {artifact.name}"
            )
        if not any(map(artifact.is_same, certificate.artifacts)):
            judged = ", ".join(f"{each.name} ({each.digest})" for each in certificate.artifacts)
            raise Refused(Standing.UNMET, f"it is for {judged}, not for {artifact.name} ({artifact.digest})")


def require_all(certificate: Certificate, requirements: Collection[Requirement]) -> None:
    for key, value in sorted(requirements, key=lambda each: each.key == "saving"):
        if key == "saving":
            gap = _short_saving(certificate, saving.parse_share(value, "--require saving"), requirements)
        elif f"{key} {value}" in certificate.untried:
            gap = "it is declared, and was never tried"
        elif value in (certified := tuple(_CERTIFIED[key](certificate))):
            gap = None
        elif key == "rule":
            is_partial = any((rule.id, rule.status) == (value, "partly_proven") for rule in certificate.rules)
            gap = "the way of attaching could try only a part of it" if is_partial else "it is not proven"
        else:
            gap = f"it certifies {', '.join(certified) or 'none'}"
        if gap:
            raise Refused(Standing.UNMET, f"{key}={value} is not met: {gap}")


def _short_saving(certificate: Certificate, least: float, requirements: Iterable[Requirement]) -> str | None:
    """Whoever requires a mode or an ecosystem asks for the saving there, and otherwise everywhere."""
    declared = certificate.implementation
    modes = [value for key, value in requirements if key == "mode"] or declared.modes
    ecosystems = [value for key, value in requirements if key == "ecosystem"] or declared.ecosystems
    return saving.shortfall(certificate.savings, least, modes, ecosystems)

"""A certificate as an in-toto statement, and the DSSE envelope around one. Nothing here needs a key."""

import base64
import hashlib
import json
from typing import Any

import msgspec
from msgspec import Struct

from conformance import limits
from conformance.certificate.document import Certificate
from conformance.certificate.passport import Refused, Standing
from conformance.report.model import Artifact

PAYLOAD_TYPE = "application/vnd.in-toto+json"
STATEMENT_TYPE = "https://in-toto.io/Statement/v1"
PREDICATE_TYPE = "https://in-toto.io/attestation/test-result/v0.1"
# cosign puts the older type around a predicate that it is given.
_STATEMENT_TYPES = (STATEMENT_TYPE, "https://in-toto.io/Statement/v0.1")
_NAME = "certificate.json"


class Envelope(Struct, rename="camel"):
    payload: str
    payload_type: str
    signatures: tuple[dict[str, Any], ...] = ()


class _Resource(Struct):
    name: str = ""
    digest: dict[str, str] = {}
    content: str = ""


class _Statement(Struct, rename={"type": "_type", "predicate_type": "predicateType"}):
    type: str
    subject: tuple[_Resource, ...]
    predicate_type: str
    predicate: dict[str, Any]


def decoded(text: str) -> bytes:
    """Either alphabet, as DSSE asks, but no stray character or bit: that would be a change unseen."""
    standard = text.replace("-", "+").replace("_", "/")
    data = base64.b64decode(standard + "==")
    spellings = (base64.b64encode(data).decode(), base64.urlsafe_b64encode(data).decode())
    if text not in (*spellings, *(each.rstrip("=") for each in spellings)):
        raise ValueError("it is not base64")
    return data


def statement_for(document: dict[str, Any], certificate: Certificate) -> dict[str, Any]:
    """A statement must have a subject. For a certificate that is bound to nothing, it is the certificate."""
    content = (json.dumps(document, indent=2) + "\n").encode()
    subjects = [{"name": each.name, "digest": dict([_digest_of(each)])} for each in certificate.artifacts]
    return {
        "_type": STATEMENT_TYPE,
        "subject": subjects or [{"name": _NAME, "digest": {"sha256": hashlib.sha256(content).hexdigest()}}],
        "predicateType": PREDICATE_TYPE,
        "predicate": _predicate(content, certificate),
    }


def _digest_of(artifact: Artifact) -> tuple[str, str]:
    """With in-toto's name for its algorithm."""
    return "dirHash" if artifact.kind == "folder" else "sha256", artifact.digest.removeprefix("sha256:")


def _predicate(content: bytes, certificate: Certificate) -> dict[str, Any]:
    # As bytes, so that a tool that parses the statement and writes it again cannot spoil the passport.
    resource = {
        "name": _NAME,
        "mediaType": "application/json",
        "digest": {"sha256": hashlib.sha256(content).hexdigest()},
        "content": base64.b64encode(content).decode(),
    }
    statuses = {"passedTests": ("proven",), "warnedTests": ("unproven", "partly_proven")}
    lists = {key: [rule.id for rule in certificate.rules if rule.status in statuses[key]] for key in statuses}
    return {"result": "PASSED", "configuration": [resource]} | {k: ids for k, ids in lists.items() if ids}


def envelope_in(document: Any) -> Envelope | None:
    """The document itself, or what a Sigstore bundle holds."""
    if not isinstance(document, dict) or "_passport" in document:
        return None
    found = document.get("dsseEnvelope", document)
    if found is document and not ("payload" in found or "payloadType" in found):
        return None
    try:
        envelope = msgspec.convert(found, Envelope)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise Refused(Standing.UNREADABLE, f"it is not a DSSE envelope: {error}") from error
    if len(envelope.signatures) > limits.SIGNATURES:
        raise Refused(Standing.UNREADABLE, f"its envelope holds more than {limits.SIGNATURES} signatures")
    return envelope


def unwrapped(document: Any) -> Any:
    """The certificate in an envelope or a statement; any other document as it is. No signature is checked."""
    envelope = envelope_in(document)
    if not (envelope or (isinstance(document, dict) and "predicateType" in document)):
        return document
    if envelope and envelope.payload_type != PAYLOAD_TYPE:
        raise Refused(Standing.UNREADABLE, f"its payloadType is not {PAYLOAD_TYPE}")
    try:
        statement = msgspec.convert(
            json.loads(decoded(envelope.payload)) if envelope else document, _Statement
        )
        if statement.type not in _STATEMENT_TYPES or statement.predicate_type != PREDICATE_TYPE:
            raise Refused(Standing.NO_PASSPORT, "its statement is not an in-toto test result")
        resources = msgspec.convert(statement.predicate.get("configuration", ()), list[_Resource])
        held = [decoded(each.content) for each in resources if each.name == _NAME]
        if not held:
            raise Refused(Standing.NO_PASSPORT, "its statement holds no certificate")
        inner = json.loads(held[0])
        _require_agreement(statement, held[0], msgspec.convert(inner, Certificate))
    except (ValueError, RecursionError) as error:
        raise Refused(Standing.UNREADABLE, f"its statement cannot be read: {error}") from error
    return inner


def _require_agreement(statement: _Statement, content: bytes, certificate: Certificate) -> None:
    """Other tools read the statement and never the certificate, so it may claim no more."""
    if any(statement.predicate.get(key) != value for key, value in _predicate(content, certificate).items()):
        raise Refused(Standing.ALTERED, "its predicate does not agree with the certificate in it")
    judged = {("sha256", hashlib.sha256(content).hexdigest()), *map(_digest_of, certificate.artifacts)}
    # Envelopes of 0.1.0 have a folder's digest under `sha256`.
    judged |= {("sha256", digest) for _, digest in judged}
    for subject in statement.subject:
        claimed = {each for each in subject.digest.items() if each[0] in ("sha256", "dirHash")}
        if not claimed or not claimed <= judged:
            raise Refused(
                Standing.ALTERED, f"its subject {subject.name!r} is not what the certificate is for"
            )

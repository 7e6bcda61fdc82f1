"""Keys and signatures. All cryptography is securesystemslib's, which comes with the extra `sign`."""

import os
from pathlib import Path
from typing import Any

from conformance.certificate.attestation import PAYLOAD_TYPE, Envelope, decoded
from conformance.errors import UsageError

try:
    from cryptography.exceptions import UnsupportedAlgorithm
    from cryptography.hazmat.primitives.serialization import load_pem_private_key, load_pem_public_key
    from securesystemslib import dsse
    from securesystemslib.exceptions import UnverifiedSignatureError
    from securesystemslib.signer import CryptoSigner, Signature, SSlibKey  # type: ignore[attr-defined]
except ImportError as missing:
    raise UsageError("--key needs the extra `sign`: pip install 'test-scope-conformance[sign]'") from missing

PASSPHRASE = "CONFORMANCE_KEY_PASSPHRASE"
_KEY_BYTES = 64 * 1024


def signed(payload: bytes, key_file: Path) -> dict[str, Any]:
    pem = _read(key_file)
    if b"PUBLIC KEY" in pem and b"PRIVATE KEY" not in pem:
        raise UsageError(f"{key_file}: it is a public key, and signing takes the private one")
    is_locked = b"ENCRYPTED" in pem
    if b"SIGSTORE PRIVATE" in pem or b"COSIGN PRIVATE" in pem:
        raise UsageError(f"{key_file}: only cosign opens this key. Write --statement, and let cosign sign it")
    if is_locked and not os.environ.get(PASSPHRASE):
        raise UsageError(f"{key_file}: the key is encrypted. Put its passphrase in {PASSPHRASE}")
    try:
        private = load_pem_private_key(pem, os.fsencode(os.environ[PASSPHRASE]) if is_locked else None)
    except (ValueError, UnsupportedAlgorithm) as error:
        cause = f"{PASSPHRASE} does not open it" if is_locked else "not a private key in PEM form"
        raise UsageError(f"{key_file}: {cause}") from error
    envelope = dsse.Envelope(payload, PAYLOAD_TYPE, {})
    envelope.sign(CryptoSigner(private, _supported(private.public_key(), key_file)))
    return envelope.to_dict()


def read_public_key(key_file: Path) -> SSlibKey:
    pem = _read(key_file)
    if b"PRIVATE KEY" in pem:
        raise UsageError(f"{key_file}: it is a private key; `openssl pkey -pubout` gives the public one")
    try:
        return _supported(load_pem_public_key(pem), key_file)
    except (ValueError, UnsupportedAlgorithm) as error:
        raise UsageError(f"{key_file}: not a public key in PEM form") from error


def is_signed_by(envelope: Envelope, key: SSlibKey) -> bool:
    """Every signature is tried: `keyid` is a hint that each tool computes in its own way, or leaves out."""
    for entry in envelope.signatures:
        try:
            message = dsse.Envelope(decoded(envelope.payload), envelope.payload_type, {}).pae()
            key.verify_signature(Signature(key.keyid, decoded(str(entry.get("sig"))).hex()), message)
        except (UnverifiedSignatureError, ValueError):
            continue
        if not any(_is_damaged_hint(name, str(value), key.keyid) for name, value in entry.items()):
            return True
    return False


def _is_damaged_hint(name: str, value: str, keyid: str) -> bool:
    """No signature covers the hint. One that shares half of this key's id is no other tool's, but damage."""
    half = len(keyid) // 2
    return (name, value) != ("keyid", keyid) and (keyid[:half] in value or keyid[half:] in value)


def _read(key_file: Path) -> bytes:
    try:
        with key_file.open("rb") as file:
            return file.read(_KEY_BYTES)
    except OSError as error:
        # Someone who passes the key itself for its path must not find it in the log.
        shown = "--key takes the path of a file" if "-----" in str(key_file) else key_file
        raise UsageError(f"{shown}: {error.strerror}") from error


def _supported(public: Any, key_file: Path) -> SSlibKey:
    refusal = UsageError(f"{key_file}: the key must be Ed25519, or ECDSA on one of the NIST curves")
    try:
        key = SSlibKey.from_crypto(public)
    except ValueError as error:
        raise refusal from error
    if key.keytype not in ("ed25519", "ecdsa"):
        raise refusal
    return key

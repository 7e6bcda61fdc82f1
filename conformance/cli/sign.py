"""`conformance sign`."""

import json
from datetime import UTC, datetime
from pathlib import Path

import click

from conformance.certificate.attestation import statement_for
from conformance.certificate.passport import Refused
from conformance.certificate.verification import certificate_in, require_intact
from conformance.cli import options
from conformance.errors import UsageError
from conformance.files import read_json, write_json
from conformance.report.terminal import say


@click.command()
@click.argument("path", metavar="CERTIFICATE", type=options.PATH)
@click.option("--key", type=Path, metavar="PRIVATE.pem", help="An Ed25519 or ECDSA key.")
@click.option("--statement", is_flag=True, help="Write the statement unsigned, for cosign to sign.")
@click.option("--predicate", is_flag=True, help="Write only its predicate, for GitHub's attestations.")
@click.option("--output", required=True, type=options.FILE, help="The file to write.")
def command(path: Path, key: Path | None, statement: bool, predicate: bool, output: Path) -> None:
    """Sign a certificate: write an in-toto statement of the test result, in a DSSE envelope.

    Sign where the implementation never ran, since it could have read the key there. The passphrase of an
    encrypted key is taken from CONFORMANCE_KEY_PASSPHRASE.
    """
    if (key is not None) + statement + predicate != 1:
        raise UsageError("give one of --key, --statement and --predicate")
    path = path / "certificate.json" if path.is_dir() else path
    if not path.exists():
        raise UsageError(
            f"there is no {path}: only a pass of the profile release or soak writes a certificate"
        )
    if output.is_symlink() or (output.exists() and not output.is_file()):
        raise UsageError(f"--output must be a plain file, since it is replaced whole, and {output} is not")
    for source in filter(None, (path, key)):
        if output.resolve() == source.resolve():
            raise UsageError(f"--output would overwrite {source}")
    try:
        document, _ = require_intact(read_json(path), datetime.now(UTC))
        certificate = certificate_in(document)
    except Refused as refusal:
        raise UsageError(f"{path} cannot be signed: {refusal}") from refusal
    written = statement_for(document, certificate)
    if key:
        from conformance.certificate.signing import signed

        written = signed(json.dumps(written, separators=(",", ":")).encode(), key)
    try:
        write_json(output, written["predicate"] if predicate else written)
    except OSError as error:
        raise UsageError(f"{output}: {error.strerror}") from error
    subjects = ", ".join(each.name for each in certificate.artifacts) or "no build: the run had no --artifact"
    about = f"{output}: {certificate.target} {certificate.version}, bound to {subjects}."
    say(about, label="SIGNED" if key else "UNSIGNED", colour="green" if certificate.artifacts else "yellow")

"""`conformance verify`."""

import sys
from datetime import UTC, datetime
from pathlib import Path

import click


@click.command()
# No click.Path here, whose complaints exit with 2, which here means altered.
@click.argument("name", metavar="FILE")
@click.option("--key", "keys", multiple=True, metavar="PUBLIC.pem", help="One of these must have signed it.")
@click.option(
    "--artifact", "paths", multiple=True, metavar="PATH", help="It must be for this file or folder."
)
@click.option(
    "--artifact-digest", "digests", multiple=True, metavar="NAME=sha256:…", help="It must be for this digest."
)
@click.option(
    "--require",
    "wishes",
    multiple=True,
    metavar="KEY=VALUE",
    help="It must certify this role, mode, ecosystem, level, rule, name, version, profile, transport or "
    "platform, or at least this saving.",
)
def command(
    name: str,
    keys: tuple[str, ...],
    paths: tuple[str, ...],
    digests: tuple[str, ...],
    wishes: tuple[str, ...],
) -> None:
    """Check a certificate, signed or not, or any document with a passport. Every option may be repeated.

    \b
    0  all of it holds     4  expired
    1  no passport         5  a bad or missing signature
    2  altered             6  a wrong artifact, or an unmet requirement
    3  the file, a key, an artifact or a requirement cannot be read
    """
    from conformance.certificate import verification
    from conformance.certificate.artifacts import given_artifact, read_artifact
    from conformance.certificate.passport import Refused, Standing
    from conformance.errors import UsageError
    from conformance.files import read_json
    from conformance.report.terminal import say

    try:
        if "" in paths:  # An unset variable, which as a path would mean the current folder.
            raise UsageError("--artifact is empty")
        requirements = list(map(verification.parse_requirement, wishes))
        document = read_json(Path(name))
        signer = verification.require_signature(document, list(map(Path, keys)))
        inner, reason = verification.require_intact(document, datetime.now(UTC))
        artifacts = [*(read_artifact(Path(path)) for path in paths), *map(given_artifact, digests)]
        unchecked = []
        if artifacts or requirements or signer:
            certificate = verification.certificate_in(inner)
            verification.require_artifacts(certificate, artifacts)
            verification.require_all(certificate, requirements)
            unchecked = [each.name for each in certificate.artifacts if not any(map(each.is_same, artifacts))]
    except (Refused, UsageError) as error:
        standing = error.standing if isinstance(error, Refused) else Standing.UNREADABLE
        cause = f"{name}: {error}." if isinstance(error, Refused) else str(error)
        say(cause, label=standing.name.replace("_", " "), colour="red")
        sys.exit(standing.value)
    facts = [
        *([f"it was signed by {signer}"] if signer else []),
        *([f"it is for {', '.join(each.name for each in artifacts)}"] if artifacts else []),
        *([f"it meets {', '.join(map('='.join, requirements))}"] if requirements else []),
    ]
    say(f"{name}: {'; '.join([*facts, reason])}.", label="VERIFIED" if signer else "INTACT", colour="green")
    if unchecked:
        say(f"No --artifact was held against {', '.join(unchecked)}.", label="NOTE", colour="yellow")
    if inner is not document and not signer:
        warning = "No signature was checked, so anyone may have written this. Give --key PUBLIC.pem."
        say(warning, label="AUTHOR UNKNOWN", colour="red")

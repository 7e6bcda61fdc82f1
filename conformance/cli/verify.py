"""`conformance verify`."""

import sys
from datetime import UTC, datetime
from pathlib import Path

import click

from conformance.certificate import verification
from conformance.certificate.artifacts import given_artifact, read_artifact
from conformance.certificate.passport import Refused, Standing
from conformance.certificate.summary import lines_of, summary_of
from conformance.cli import options
from conformance.errors import UsageError
from conformance.files import read_json
from conformance.report.terminal import say, show_json


@click.command(params=[options.JSON])
# No click.Path here, whose complaints exit with 2, which here means altered.
@click.argument("name", metavar="FILE")
@click.option(
    "--key",
    "keys",
    multiple=True,
    metavar="PUBLIC.pem",
    help="Require a signature by this key, or by any one of several.",
)
@click.option(
    "--artifact",
    "paths",
    multiple=True,
    metavar="PATH",
    help="Require that the certificate is for this file or folder.",
)
@click.option(
    "--artifact-digest",
    "digests",
    multiple=True,
    metavar="NAME=sha256:…",
    help="Require that the certificate is for this digest.",
)
@click.option(
    "--require",
    "required",
    multiple=True,
    metavar="KEY=VALUE",
    help="Require a role, mode, ecosystem, level, rule, name, version, profile, transport or "
    "platform, or a minimum saving, as in saving=0.5.",
)
@click.option("--unsigned", is_flag=True, help="Without --key, accept a certificate of any author.")
@click.option("--any-artifact", is_flag=True, help="Accept a certificate without the build that it is for.")
def command(
    name: str,
    keys: tuple[str, ...],
    paths: tuple[str, ...],
    digests: tuple[str, ...],
    required: tuple[str, ...],
    unsigned: bool,
    any_artifact: bool,
    as_json: bool,
) -> None:
    """Check a certificate, or any document with a passport. An option with a value may be repeated.

    \b
    0  all of it holds     4  expired
    1  no passport         5  a bad, missing or unchecked signature
    2  altered             6  a wrong or missing artifact, or an unmet requirement
    3  the file, a key, an artifact or a requirement cannot be read
    """
    try:
        if "" in paths:  # An unset variable, which as a path would mean the current folder.
            raise UsageError("--artifact is empty")
        requirements = list(map(verification.parse_requirement, required))
        document = read_json(Path(name))
        signer = verification.require_signature(document, list(map(Path, keys)))
        inner, reason = verification.require_intact(document, datetime.now(UTC))
        artifacts = [*(read_artifact(Path(path)) for path in paths), *map(given_artifact, digests)]
        summary = None
        if artifacts or requirements or signer or verification.is_certificate(inner):
            certificate = verification.certificate_in(inner)
            if not (signer or unsigned):
                raise verification.unknown_author(document)
            verification.require_artifacts(certificate, artifacts, is_any=any_artifact)
            verification.require_all(certificate, requirements)
            summary = summary_of(certificate, artifacts)
    except (Refused, UsageError) as error:
        standing = error.standing if isinstance(error, Refused) else Standing.UNREADABLE
        label, signer, summary = standing.name.replace("_", " "), None, None
        message = f"{name}: {error}." if isinstance(error, Refused) else str(error)
    else:
        facts = [
            *([] if summary else ["it is not a certificate"]),
            *([f"it was signed by {signer}"] if signer else []),
            *([f"it is for {', '.join(each.name for each in artifacts)}"] if artifacts else []),
            *([f"it meets {', '.join(map('='.join, requirements))}"] if requirements else []),
        ]
        standing, label = Standing.INTACT, "VERIFIED" if signer else "INTACT"
        message = f"{name}: {'; '.join([*facts, reason])}."
    if as_json:
        result = {"exit_code": standing.value, "result": label.lower().replace(" ", "_"), "message": message}
        show_json(result | {"signed_by": signer and str(signer), "certificate": summary})
    else:
        say(message, label=label, colour="red" if standing else "green")
        for line in lines_of(summary) if summary else ():
            say(f"  {line}")
        if summary and not signer:
            warning = "No signature was checked, so anyone may have written this."
            say(warning, label="AUTHOR UNKNOWN", colour="red")
    sys.exit(standing.value)

"""What a certificate says, for whoever receives it: as JSON, and as lines for a terminal."""

import shlex
from collections.abc import Collection, Iterator
from typing import Any

import msgspec

from conformance.certificate.document import Certificate
from conformance.report.model import Artifact
from conformance.report.saving import Saving


def summary_of(certificate: Certificate, given: Collection[Artifact]) -> dict[str, Any]:
    """`given` are the artifacts that the receiver holds."""
    return {
        **msgspec.to_builtins(certificate.implementation),
        "level": certificate.level,
        "profile": certificate.profile,
        "command": certificate.command,
        "artifacts": [
            msgspec.to_builtins(each) | {"checked": any(map(each.is_same, given))}
            for each in certificate.artifacts
        ],
        "savings": msgspec.to_builtins(certificate.savings),
        "not_covered": certificate.not_covered,
    }


def lines_of(summary: dict[str, Any]) -> Iterator[str]:
    builds = [each["name"] + " (not checked)" * (not each["checked"]) for each in summary["artifacts"]]
    savings = msgspec.convert(summary["savings"], list[Saving])
    facts = {
        "Name": [summary["name"]],
        "Version": [summary["version"]],
        "Level": [summary["level"]],
        "Roles": [", ".join(summary["roles"])],
        "Modes": [", ".join(summary["modes"])],
        "Ecosystems": [", ".join(summary["ecosystems"])],
        "Command": [shlex.join(summary["command"])],
        "Build": builds or ["none: the certificate is bound to no artifact"],
        "Saving": [f"{each.shown} in {each.title}" for each in savings],
        "Not covered": summary["not_covered"],
    }
    for title, values in facts.items():
        for position, value in enumerate(filter(None, values)):
            yield f"{'' if position else title:<12} {value}"

"""What the commands that end in a report share."""

import platform
import sys
from pathlib import Path
from typing import Any

from conformance import __version__
from conformance.certificate.document import certificate_for
from conformance.engine.run import Findings
from conformance.errors import UsageError
from conformance.files import make_folder, write_json
from conformance.registry.model import Registry
from conformance.report.claim import claim
from conformance.report.eligibility import obstacle
from conformance.report.folder import CERTIFICATE, withdraw_report, write_report
from conformance.report.model import Report, Setup
from conformance.report.terminal import say, show_report
from conformance.transport import Target


def setup_for(target: Target, registry: Registry, **fields: Any) -> Setup:
    return Setup(
        suite_version=__version__,
        registry_hash=registry.hash,
        transport=target.name,
        platform=f"{sys.platform}-{platform.machine()}",
        target=target.arguments,
        abilities=target.abilities,
        **fields,
    )


def require_profile(registry: Registry, profile: str) -> None:
    if profile not in registry.profiles:
        raise UsageError(f"there is no profile {profile!r}; there are {', '.join(registry.profiles)}")


def folder_for_fuzz(folder: Path) -> Path:
    """A fuzz earns no certificate, so it must not take the place of a run that did."""
    return folder / "fuzz" if (folder / CERTIFICATE).exists() else folder


def prepare_folder(folder: Path) -> None:
    """Fails before the run, and not after it, if the report has nowhere to go."""
    make_folder(folder)
    claim(folder)
    withdraw_report(folder)


def publish(report: Report, findings: Findings, registry: Registry, folder: Path) -> int:
    """Writes and prints the report, and returns the exit code."""
    cases = [*findings.failures.values(), *findings.differences.kept.values()]
    write_report(folder, report, cases, registry, findings.misses)
    if certificate := certificate_for(report):
        write_json(folder / CERTIFICATE, certificate)
    show_report(report, registry, folder)
    if not report.blocked:
        say(f"Report: {folder}")
    if not (reason := obstacle(report)):
        say(f"Certificate: {folder / CERTIFICATE}")
    elif not report.exit_code:
        say(f"No certificate: {reason}.")
    return report.exit_code

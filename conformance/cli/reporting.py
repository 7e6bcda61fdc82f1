"""How `run`, `fuzz`, `merge` and the pytest front end all end."""

from pathlib import Path

from conformance.certificate.document import certificate_for
from conformance.engine.run import Findings
from conformance.files import write_json
from conformance.registry.model import Registry
from conformance.report.folder import CERTIFICATE, write_report
from conformance.report.model import Report
from conformance.report.terminal import say, show_report
from conformance.report.text import certificate_line


def publish(report: Report, findings: Findings, registry: Registry, folder: Path) -> int:
    """Writes and prints the report, and returns the exit code."""
    explained = write_report(folder, report, findings, registry)
    if certificate := certificate_for(report):
        write_json(folder / CERTIFICATE, certificate)
    show_report(report, explained, registry)
    if not report.blocked:
        say(f"Report: {folder}")
    if certificate:
        say(f"Certificate: {folder / CERTIFICATE}")
    elif not report.exit_code:
        say(certificate_line(report))
    return report.exit_code

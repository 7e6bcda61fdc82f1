"""An audit on disk: `audit.json`, and `audit.html`, which has no script and nothing to fetch."""

from pathlib import Path

from conformance import files
from conformance.audit.model import FORMAT_VERSION, Audit
from conformance.cli import audit_terminal
from conformance.errors import UsageError
from conformance.report.page import templates


def read_audit(path: Path) -> Audit:
    document = files.read_json(path)
    if not isinstance(document, dict) or "trials" not in document:
        raise UsageError(f"{path} is neither a project's folder nor the JSON of an audit")
    if document.get("format_version") not in range(1, FORMAT_VERSION + 1):
        raise UsageError(f"{path}: this release reads audits of format_version 1 to {FORMAT_VERSION}")
    found = files.parse(document, Audit, path)
    found.tally()
    return found


def write_report(found: Audit, folder: Path) -> Path:
    page = templates("conformance.audit").get_template("audit.html").render(found=found, words=audit_terminal)
    files.write_json(folder / "audit.json", found)
    files.write_atomically(folder / "audit.html", page + "\n")
    return folder / "audit.html"

"""`report.html`: one file, with no script and nothing to fetch."""

from collections.abc import Iterable

from jinja2 import Environment, PackageLoader, StrictUndefined

from conformance.registry.model import Registry
from conformance.report import drawing, metrics, text
from conformance.report.eligibility import obstacle
from conformance.report.explanation import Explanation
from conformance.report.grid import Grid
from conformance.report.model import Report
from conformance.report.notices import notices


def templates() -> Environment:
    return Environment(
        loader=PackageLoader("conformance.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        # Escaping deals with markup, and this with control characters, in every value.
        finalize=lambda value: text.printable(str(value)),
    )


def report_html(report: Report, explained: Iterable[Explanation], registry: Registry) -> str:
    return (
        templates()
        .get_template("report.html")
        .render(
            report=report,
            registry=registry,
            explained=list(explained),
            notices=notices(report),
            obstacle=obstacle(report),
            grid=Grid(report, registry),
            drawing=drawing,
            display=metrics.display,
            text=text,
        )
    )

"""`report.html`: one file, with no script and nothing to fetch."""

import json
from collections.abc import Iterable, Mapping

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from conformance.engine.saved import SavedCase
from conformance.registry.model import Registry
from conformance.report import metrics, text
from conformance.report.eligibility import obstacle
from conformance.report.explanation import Explanation
from conformance.report.grid import Grid
from conformance.report.model import Report
from conformance.report.notices import notices

_MOST_LINES = 300
_LONGEST_LINE = 500


def templates(*packages: str) -> Environment:
    """`packages` hold further templates, beside their modules."""
    loaders = [PackageLoader("conformance.report"), *(PackageLoader(name, ".") for name in packages)]
    return Environment(
        loader=ChoiceLoader(loaders),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        # Escaping deals with markup, and this with control characters, in every value.
        finalize=lambda value: text.printable(str(value)),
    )


def report_html(
    report: Report, explained: Iterable[Explanation], registry: Registry, cases: Mapping[str, SavedCase]
) -> str:
    """`cases` is by the failure's name."""
    return (
        templates()
        .get_template("report.html")
        .render(
            report=report,
            explained=list(explained),
            notices=notices(report),
            obstacle=obstacle(report),
            grid=Grid(report, registry),
            exchanges={name: _last_exchange(saved) for name, saved in cases.items()},
            display=metrics.display,
            text=text,
        )
    )


def _last_exchange(saved: SavedCase) -> list[str]:
    lines = []
    for key, value in saved.exchanges[-1].items() if saved.exchanges else ():
        if key not in ("step", "side"):
            own = f"{key}: {json.dumps(value, indent=2, ensure_ascii=False)}".split("\n")
            lines += own[:_MOST_LINES] + ["… The saved case has the rest."] * (len(own) > _MOST_LINES)
    return [line[:_LONGEST_LINE] + "…" * (len(line) > _LONGEST_LINE) for line in lines]

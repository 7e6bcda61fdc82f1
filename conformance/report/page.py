"""`report.html`: one file, with no script and nothing to fetch."""

import json
from collections.abc import Mapping

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from conformance.engine.saved import SavedCase
from conformance.registry.model import Registry
from conformance.report import metrics, text
from conformance.report.explanation import Explanation
from conformance.report.model import Report, script_of
from conformance.report.notices import notices

_MOST_LINES = 300
_LONGEST_LINE = 500


def templates(*packages: str) -> Environment:
    """`packages` hold further templates, beside their modules."""
    loaders = [PackageLoader("conformance.report"), *(PackageLoader(name, ".") for name in packages)]
    environment = Environment(
        loader=ChoiceLoader(loaders),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        # Escaping deals with markup, and this with control characters, in every value.
        finalize=lambda value: text.printable(str(value)),
    )
    environment.globals |= {"text": text, "notices": notices}
    return environment


def report_html(
    report: Report, explained: list[Explanation], registry: Registry, cases: Mapping[str, SavedCase]
) -> str:
    """`cases` is by file."""
    played = {state for states in report.tally.played.values() for state in states}
    kinds = played & registry.kinds.keys()
    # Each column of the rules by states has one state, except that the many kinds of dependency share one.
    states = sorted(played - kinds, key=lambda name: (name != "no-remote", name))
    columns = {name: [name] for name in states}
    if kinds:
        columns[f"dependency kinds ({len(kinds)})"] = sorted(kinds)
    page = templates().get_template("report.html")
    return page.render(
        report=report,
        explained=explained,
        registry=registry,
        kinds=kinds,
        columns=columns,
        total=lambda table, rule, states: sum(table.get(rule.id, {}).get(state, 0) for state in states),
        latencies=metrics.latencies(report.tally, registry),
        exchange=lambda failure: _last_exchange(cases[failure.file]),
        script_of=script_of,
    )


def _last_exchange(saved: SavedCase) -> list[str]:
    lines = []
    for key, value in saved.exchanges[-1].items() if saved.exchanges else ():
        if key not in ("step", "side"):
            own = f"{key}: {json.dumps(value, indent=2, ensure_ascii=False)}".split("\n")
            lines += own[:_MOST_LINES] + ["… The saved case has the rest."] * (len(own) > _MOST_LINES)
    return [line[:_LONGEST_LINE] + "…" * (len(line) > _LONGEST_LINE) for line in lines]

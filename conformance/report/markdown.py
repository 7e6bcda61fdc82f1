"""`summary.md`, for a CI job's summary page.

What others wrote goes into code spans and blocks. Escaping would not do: hosts turn addresses, @names and
#numbers in ordinary text into links.
"""

import re
from collections.abc import Iterable

from conformance.report import text
from conformance.report.explanation import Explanation
from conformance.report.model import Report, RuleResult
from conformance.report.notices import notices


def summary_markdown(report: Report, explained: Iterable[Explanation]) -> str:
    blocks = [
        f"## Conformance: {text.label(report)}",
        _span(text.headline(report)),
        text.certificate_line(report),
    ]
    for each in explained:
        blocks += [f"### {each.label} {_span(each.failure.name)}", each.description]
        blocks.append(code_block(each.lines()))
    blocks += [
        f"Forms of `core_paths`: {_span(forms)}" if (forms := text.core_forms(report)) else "",
        "\n".join(
            f"- **{notice.label}** {_span(f'{notice.text} {notice.detail}'.strip())}"
            for notice in notices(report)
        ),
        "<details><summary>Every rule</summary>",
        table(
            ("Rule", "Status", "Cases", "Checks that no case reached"), map(_cells, text.judged_rules(report))
        ),
        "</details>",
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _cells(rule: RuleResult) -> tuple[str, ...]:
    unreached = ", ".join(f"`{check.partition('/')[2]}`" for check in rule.unreached)
    return f"`{rule.id}`", rule.status.replace("_", " "), f"{rule.cases:,}", unreached


def table(heads: tuple[str, ...], rows: Iterable[Iterable[str]]) -> str:
    """Only for the suite's own words."""
    return "\n".join(f"| {' | '.join(row)} |" for row in (heads, ["---"] * len(heads), *rows))


def _fence(content: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", content))])


def _span(content: str) -> str:
    fence = _fence(content, 1)
    return f"{fence} {text.printable(content)} {fence}"


def code_block(lines: list[str]) -> str:
    content = "\n".join(lines)
    fence = _fence(content, 3)
    return f"{fence}text\n{content}\n{fence}"

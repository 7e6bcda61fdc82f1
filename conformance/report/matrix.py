"""Several results side by side: a folder with one page, a badge for each, and the cases of their failures."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from conformance.engine.saved import Failure, SavedCase
from conformance.errors import UsageError
from conformance.files import write_atomically, write_json
from conformance.registry import load
from conformance.registry.model import Registry
from conformance.report import text
from conformance.report.folder import read_failure
from conformance.report.model import Report, RuleResult
from conformance.report.page import templates
from conformance.report.saving import Saving, percent

_BADGE_MARK = b'data-maker="conformance matrix"'


@dataclass(frozen=True)
class Result:
    """A stored report or certificate, in the one shape that `compare` and `matrix` read."""

    path: Path
    report: Report
    is_expired: bool = False
    is_intact: bool = True
    slug: str = ""
    """Its name in addresses, which is given once the other columns are known."""

    @property
    def badge(self) -> str:
        return f"badges/{self.slug}.svg"

    @cached_property
    def rules(self) -> dict[str, RuleResult]:
        return {rule.id: rule for rule in text.judged_rules(self.report)}

    @cached_property
    def savings(self) -> dict[str, Saving]:
        return {each.name: each for each in self.report.savings}

    @property
    def tone(self) -> str:
        return "incomplete" if self.is_expired else self.report.verdict

    @property
    def message(self) -> str:
        """A grade is shown only beside a pass, since leaving tests out is easy. It is the lowest one."""
        if self.is_expired:
            return "expired"
        if self.report.verdict != "pass":
            return text.label(self.report).lower()
        standing = "pass" if self.is_intact and not self.report.why_no_certificate else "pass, no certificate"
        if not (savings := self.report.savings):
            return standing
        whose = "" if any(each.mode == "own" for each in savings) else " on the suite's graph"
        return f"{standing}, saves {percent(min(each.value for each in savings))}{whose}"


def write_matrix(results: Sequence[Result], folder: Path) -> list[Result]:
    columns, registry = _with_slugs(results), load()
    cases = {
        (column.slug, failure.name): (f"cases/{column.slug}/{failure.name.replace('/', '.')}.json", saved)
        for column in columns
        for failure in column.report.failures
        if (saved := _saved_case(column, failure, registry))
    }
    pages = templates()
    page = pages.get_template("matrix.html").render(
        columns=columns,
        groups=_groups(columns),
        descriptions={name: rule.requirement.description for name, rule in registry.rules.items()},
        savings=sorted({(each.name, each.title) for column in columns for each in column.report.savings}),
        case_files={key: name for key, (name, _) in cases.items()},
    )
    # An implementation that has left the page must not keep its badge.
    for path in folder.glob("badges/*.svg"):
        if _BADGE_MARK in path.read_bytes():
            path.unlink()
    for column in columns:
        write_atomically(folder / column.badge, pages.get_template("badge.svg").render(column=column))
    for name, saved in cases.values():
        write_json(folder / name, saved)
    write_atomically(folder / "index.html", page)
    return columns


def _groups(columns: Sequence[Result]) -> dict[str, list[str]]:
    """The rules under their headings. Only the columns that were judged on a rule can differ in it."""
    different, unproven, proven = groups = list[str](), list[str](), list[str]()
    for name in dict.fromkeys(rule.id for column in columns for rule in column.report.rules):
        if statuses := {column.rules[name].status for column in columns if name in column.rules}:
            (different if len(statuses) > 1 else proven if statuses == {"proven"} else unproven).append(name)
    failed = {failure.rule for column in columns for failure in column.report.failures}
    different.sort(key=lambda name: name not in failed)
    return dict(zip(("Where they differ", "Proven by none", "Proven wherever judged"), groups, strict=True))


def _saved_case(column: Result, failure: Failure, registry: Registry) -> SavedCase | None:
    """None where only report.json was kept."""
    try:
        return read_failure(column.path, failure, registry)
    except UsageError:
        return None


def _with_slugs(results: Sequence[Result]) -> list[Result]:
    """The name alone where that will do, so that a badge keeps its address from one version to the next."""
    counts = Counter(_slug(result.report.implementation.name) for result in results)
    by_slug: dict[str, Result] = {}
    for result in results:
        each = result.report.implementation
        stem = _slug(each.name) if counts[_slug(each.name)] == 1 else _slug(f"{each.name:.40} {each.version}")
        numbered = (f"{stem}-{number}" for number in range(2, len(results) + 2))
        by_slug[next(slug for slug in (stem, *numbered) if slug not in by_slug)] = result
    return [replace(result, slug=slug) for slug, result in by_slug.items()]


def _slug(name: str) -> str:
    return re.sub(r"[^a-z0-9.]+", "-", name.lower())[:80].strip("-.") or "unnamed"

"""What changed between two reports or certificates, and whether that is a regression."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal

import msgspec
from deepdiff import DeepDiff
from deepdiff.helper import notpresent
from msgspec import Struct

from conformance.errors import UsageError
from conformance.files import parse, read_json
from conformance.report.model import Implementation, Measure, Status, Verdict
from conformance.report.passport import Standing, standing_of

Side = dict[str, dict[str, Any]]
_SECTIONS = {
    "suite": ("suite_version", "registry_hash"),
    "run": ("profile", "seed", "transport", "platform", "rule_filter", "min_confidence", "known_failures"),
}
_VERDICTS = ("pass", "incomplete", "fail", "blocked")


class _Rule(Struct):
    id: str
    status: Status
    is_blocking: bool = True


class _Shared(Struct):
    """The keys that a report and a certificate both have."""

    format_version: Literal[1, 2]
    verdict: Verdict
    implementation: Implementation
    rules: tuple[_Rule, ...]
    metrics: tuple[Measure, ...] = ()
    setup: dict[str, Any] = {}


class Change(Struct, frozen=True):
    section: str
    name: str
    change: Literal["added", "removed", "changed"]
    old: Any
    new: Any
    is_regression: bool


class Comparison(Struct, frozen=True):
    format_version: int
    is_regression: bool
    implementation_changed: bool
    suite_changed: bool
    changes: tuple[Change, ...]


def read_side(path: Path) -> Side:
    path = path / "report.json" if path.is_dir() else path
    document = read_json(path)
    shared = parse(document, _Shared, path)
    if standing_of(document, datetime.now(UTC))[0] is Standing.ALTERED:
        raise UsageError(f"{path}: its content does not have the hash in its passport")
    # A report keeps under `setup` what a certificate has at the top.
    facts = document | shared.setup
    return {
        "implementation": msgspec.to_builtins(shared.implementation),
        **{
            section: {key: facts[key] for key in keys if facts.get(key) not in (None, [])}
            for section, keys in _SECTIONS.items()
        },
        "result": {"verdict": shared.verdict},
        "rules": {rule.id: rule.status for rule in shared.rules},
        "metrics": {measure.id: measure.value for measure in shared.metrics if measure.value is not None},
        "blocking": {rule.id: rule.is_blocking for rule in shared.rules},
    }


def compare(old: Side, new: Side) -> Comparison:
    changes = [
        Change(section, name, change, before, after, _is_worse(section, name, before, after, new))
        for section in ("implementation", "suite", "run", "result", "rules", "metrics")
        for name, change, before, after in _differences(old[section], new[section])
    ]
    sections = {change.section for change in changes}
    has_other_rules = old["rules"].keys() != new["rules"].keys()
    return Comparison(
        format_version=1,
        is_regression=any(change.is_regression for change in changes),
        implementation_changed="implementation" in sections,
        suite_changed="suite" in sections or has_other_rules,
        changes=tuple(changes),
    )


def _differences(old: dict[str, Any], new: dict[str, Any]) -> list[tuple[str, Any, Any, Any]]:
    """By whole values: a list that gained an item is one change."""
    tree = DeepDiff(old, new, view="tree", threshold_to_diff_deeper=0, ignore_numeric_type_changes=True)
    found = {}
    for level in (level for levels in tree.values() for level in levels):
        top = level.all_up.down
        change = "added" if top.t1 is notpresent else "removed" if top.t2 is notpresent else "changed"
        found[level.path(output_format="list")[0]] = change
    return [(name, found[name], old.get(name), new.get(name)) for name in old | new if name in found]


def _is_worse(section: str, name: str, old: Any, new: Any, side: Side) -> bool:
    if section == "result":
        return _VERDICTS.index(new) > _VERDICTS.index(old)
    # A rule that only one side judged says nothing of how the implementation moved.
    if section != "rules" or {old, new} & {None, "skipped"}:
        return False
    if new in ("failed", "known_failure"):
        return old not in ("failed", "known_failure")
    return bool(old == "proven" and (new == "not_applicable" or side["blocking"][name]))

"""The list of rules, checks and registry entries that `conformance contract --rules` prints."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from conformance.registry.model import Registry, Rule, Surface, Threshold
from conformance.report.markdown import table
from conformance.report.metrics import display
from conformance.rules.rule import READERS

_OPENING = """\
# Rules

The contract, docs/contract.md, has each rule's full text.

| Term | Meaning |
| --- | --- |
| Check | One way in which a rule breaks. `RULE/CHECK` names it in a report and in a \
known failure. Every rule also has `crash` and `hang`. |
| Level | Where the check is made: at `core`, at `wire`, or at both. |
| Essential | At a level in **bold**, the rule is unproven until a case reaches this check. |
| Confidence | How directly the design behind the contract states the rule as `wire` has it: at 1.0 it says \
so outright, at 0.8 to 0.9 it strongly implies it, at 0.6 to 0.7 the rule is inferred, and at 0.4 to 0.5 \
it is a convention. The figure is model-labelled. |

Each rule opens with the principle that it serves."""


def rules_page(registry: Registry) -> str:
    surfaces = {rule.surface.id: rule.surface for rule in registry.rules.values()}
    states = [state for state in registry.states.values() if "ecosystem" not in state.parameters]
    blocks = [
        _OPENING,
        *(block for surface in surfaces.values() for block in _surface(surface, registry)),
        "## Roles",
        table(
            ("Role", "Method", "Job"),
            ((role.title, f"`{role.method}`", role.description) for role in registry.roles.values()),
        ),
        "## Profiles",
        table(
            ("Profile", "Purpose", "What it is for"),
            ((f"`{each.id}`", each.purpose, each.title) for each in registry.profiles.values()),
        ),
        "## Scenarios",
        table(
            ("Scenario", "What it draws", "Strategy", "Proves"),
            (
                (f"`{s.id}`", s.title, f"`{s.strategy}`", _codes(s.proves))
                for s in registry.scenarios.values()
            ),
        ),
        "## States",
        "`conformance plan --json` also lists those for each kind of dependency, and for grading.",
        table(
            ("State", "Objective", "Traits", "Evidence"),
            ((f"`{s.id}`", s.objective, _words(s.traits), _words(s.setup_evidence)) for s in states),
        ),
        "## Metrics",
        table(
            ("Metric", "Unit", "Meaning"),
            ((f"`{metric.id}`", metric.unit, metric.description) for metric in registry.metrics.values()),
        ),
    ]
    return "\n\n".join(blocks) + "\n"


def _surface(surface: Surface, registry: Registry) -> Iterator[str]:
    thresholds = (_threshold(threshold, registry) for threshold in surface.thresholds)
    yield f"## {surface.title}"
    yield " ".join([surface.description, f"Roles: {_words(surface.process_roles)}.", *thresholds])
    for rule in registry.rules.values():
        yield from _rule(rule) if rule.surface is surface else ()


def _rule(rule: Rule) -> Iterator[str]:
    requirement = rule.requirement
    needs = f" Only with {_codes(requirement.needs)}." if requirement.needs else ""
    levels: dict[tuple[str, str], list[str]] = defaultdict(list)
    for level, readers in READERS.items():
        for reader in readers:
            for name, check in reader.checks.items() if reader.rule == rule.id else ():
                levels[name, check.clause].append(f"**{level}**" if check.is_essential else level)
    yield f"### `{rule.id}`"
    yield f"*{requirement.principle}*"
    yield f"{requirement.description}{needs} Confidence {requirement.confidence:.1f}."
    rows = ((f"`{name}`", clause, _words(at)) for (name, clause), at in levels.items() if clause)
    yield table(("Check", "Holds if", "Level"), rows)
    if others := [name for name, clause in levels if not clause]:
        yield f"It can also break as {_codes(others)}."


def _threshold(threshold: Threshold, registry: Registry) -> str:
    unit = registry.metrics[threshold.metric].unit
    bounds = (("under", threshold.min), ("over", threshold.max))
    limits = " or ".join(f"{word} {display(unit, bound)}" for word, bound in bounds if bound is not None)
    return f"The gate {threshold.action}s if `{threshold.metric}` is {limits}."


def _words(names: Iterable[str]) -> str:
    return ", ".join(names)


def _codes(names: Iterable[str]) -> str:
    return _words(f"`{name}`" for name in names)

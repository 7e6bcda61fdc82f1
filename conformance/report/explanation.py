"""A failure in words, with as much as its surface's `diagnostics` capture."""

import shlex
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path

from conformance.engine.causes import is_excused, root_causes
from conformance.engine.saved import Failure
from conformance.registry.model import Registry, Rule, State
from conformance.report import text
from conformance.report.chains import Hop, chains, spelled
from conformance.report.departures import Departure, departures
from conformance.report.model import Report, script_of
from conformance.rules.against import KINDS, is_difference, is_harmless
from conformance.rules.rule import Check, checks_of

_LOG_LINES = 6
_NOT_REPRODUCED = "It did not fail again in a fresh process, so it may depend on chance or on a long life."
_RAN_OUT = "Shrinking ran out of time. Add --shrink to the replay command to go on."
_IN_PREVIOUS = {
    "held": "The previous build keeps this rule on the same case, so this is a regression.",
    "broken": "The previous build breaks this rule on the same case too.",
    "unknown": "The previous build could not be asked the same case.",
}


@dataclass(frozen=True)
class Explanation:
    failure: Failure
    rule: Rule | None
    """None for a difference from the previous build."""
    state: State | None = None
    """None for a stored case whose state the registry no longer has."""
    replay: str | None = None
    is_known: bool = False
    repro: str | None = None
    followers: tuple[Failure, ...] = ()
    """Those that this one would explain."""

    @property
    def label(self) -> str:
        return "KNOWN" if self.is_known else "CHANGED" if is_harmless(self.failure.name) else "FAILED"

    def _captures(self, diagnostic: str) -> bool:
        return diagnostic in self.rule.surface.diagnostics if self.rule else diagnostic != "stderr"

    @property
    def description(self) -> str:
        if self.rule is None:
            return KINDS[self.failure.rule].description
        return text.printable(self.failure.clause or self.rule.requirement.description)

    @property
    def expectation(self) -> str:
        """The clause that was broken, which is narrower than its rule."""
        check = checks_of(self.failure.rule).get(self.failure.kind, Check())
        return self.failure.clause or check.clause or self.description

    @property
    def departures(self) -> list[Departure]:
        return departures(self.failure.expected, self.failure.actual) if self._captures("difference") else []

    @property
    def chains(self) -> list[list[Hop]]:
        return chains(self.failure) if self._captures("graph") else []

    @property
    def kind_of_dependency(self) -> str:
        return self.state.title if self.state and "dependency-kind" in self.state.traits else ""

    @property
    def logs(self) -> dict[str, list[str]]:
        """The last lines, by the name of their stream."""
        failure = self.failure
        streams = {
            "Standard output": failure.stdout,
            "Its output" if failure.is_log_merged else "Standard error": failure.stderr,
        }
        shown = streams.items() if self._captures("stderr") else ()
        return {name: log.strip().splitlines()[-_LOG_LINES:] for name, log in shown if log.strip()}

    @property
    def caveats(self) -> list[str]:
        failure = self.failure
        drawn = [hop.arrow for chain in self.chains for hop in chain if hop.arrow]
        has_more = 0 < len(drawn) < len(failure.graph) and not any(each[0].isdigit() for each in drawn)
        notes = {
            f"Of its {len(failure.graph)} edges, only those that bear on the fact are shown.": has_more,
            _NOT_REPRODUCED: not failure.is_reproduced,
            _RAN_OUT: failure.shrinking_ran_out,
            _IN_PREVIOUS.get(failure.in_previous or "", ""): failure.in_previous,
            f"It would also explain {', '.join(each.name for each in self.followers)}.": self.followers,
        }
        return [note for note, holds in notes.items() if holds]

    def lines(self) -> list[str]:
        """The plain-text form, which goes under the rule's id and description."""
        failure = self.failure
        form = "{}expected {}, got {}" if self.rule else "{}was {}, now {}"
        lines = [failure.fact, *(f"  {spelled(chain)}" for chain in self.chains)]
        lines += [f"  {form.format(each.lead, each.expected, each.actual)}" for each in self.departures]
        lines += [f"Sent: {failure.request}"] if failure.request else []
        if self.rule and self.expectation != self.description and not self.departures:
            lines.append(f"Expected: {self.expectation}")
        lines += [f"Came back: {failure.answer}"] if failure.answer and not self.departures else []
        lines.append(text.size_of_case(failure))
        lines += self.caveats
        for name, log in self.logs.items():
            lines += [f"{name} ends with:", *(f"  | {line}" for line in log)]
        if self.repro:
            lines.append(f"Without the suite: {self.repro}")
        if self.replay:
            lines.append(self.replay)
        return [text.printable(line) for line in lines]


def explain(failures: Collection[Failure], registry: Registry, excuses: Collection[str]) -> list[Explanation]:
    """One for each root cause. An excused one stands only for what is excused with it."""
    rules, explained = registry.rules, []
    for is_known in (False, True):
        group = [failure for failure in failures if is_excused(failure, excuses) == is_known]
        # Each difference was shrunk to a cause of its own.
        roots = root_causes(group) | {each.name: each.name for each in group if is_difference(each.name)}
        explained += [
            Explanation(
                failure,
                rules.get(failure.rule),
                registry.states.get(failure.state),
                is_known=is_known,
                followers=tuple(each for each in group if roots[each.name] == failure.name != each.name),
            )
            for failure in group
            if roots[failure.name] == failure.name
        ]
    return explained


def explanations(report: Report, registry: Registry, folder: Path) -> list[Explanation]:
    return [
        replace(
            each,
            replay=shlex.join(
                ["conformance", "replay", str(folder / each.failure.file), *report.setup.target]
            ),
            repro=shlex.join(["sh", str(script)]) if script.exists() else None,
        )
        for each in explain((*report.failures, *report.differences), registry, report.setup.known_failures)
        for script in [folder / script_of(each.failure.file)]
    ]

"""A history: what was sent, what came back, and what the witnesses saw."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from conformance.model.capabilities import Capabilities
from conformance.model.expected.acceptance import shape_problem
from conformance.model.expected.request import Expected
from conformance.model.expected.running import ecosystem_of
from conformance.model.naming import bare, paths_named, paths_under
from conformance.model.paths import matches, name_of, to_bytes
from conformance.model.witnesses import ORPHAN
from conformance.model.world import World
from conformance.transport import Answer, Message, Refusal, Result


@dataclass(frozen=True)
class ShownPlan:
    """What the core asks of a plan. None stands for what the answer does not show."""

    strategy: Any
    paths: tuple[str, ...] | None
    requests: tuple[str, ...] | None
    hashes: dict[str, Any]
    order: tuple[str, ...] | None
    """The kinds of evidence, strongest first."""

    @classmethod
    def of(cls, plan: dict[str, Any], *, is_foreign: bool = False) -> "ShownPlan":
        hashes = {key: plan[key] for key in ("plan_hash", "change_fingerprint") if plan.get(key)}
        lists = _paths(plan.get("changed_files")), _paths(plan.get("impact_requests"))
        order = _paths(plan.get("evidence_precedence"))
        return cls(plan.get("strategy"), *lists, plan["hashes"] if is_foreign else hashes, order)


@dataclass(frozen=True)
class ShownOutcome:
    """What the core asks of an outcome in a foreign format, or of an exit code. None is what is not shown."""

    status: str
    """`passed`, `failed`, `refused`, `idle` (nothing to run), `unknown`, or `selected` (it never runs)."""
    tests: frozenset[str] | None = None
    """Those that it says it ran, or selects."""
    mentioned: frozenset[str] = frozenset()
    """Also those that it lists and marks as not run."""
    unknown_tests: frozenset[str] = frozenset()
    """Names of test files that the workspace never had."""
    is_full: bool = False
    accounted: frozenset[str] | None = None
    considered: frozenset[str] = frozenset()
    """Also the files that it accounts for with some reservation."""
    has_unmapped: bool = False
    is_degraded: bool = False
    has_reason: bool | None = None
    repeats_plan: bool = False
    calls_plan_stale: bool = False


@dataclass(frozen=True)
class Selection:
    strategy: str
    tests: frozenset[str]


@dataclass(eq=False)
class Call:
    step: int
    """The index of the step that made it."""
    message: Message
    world: World
    expected: Expected
    answer: Answer
    seconds: float = 0.0
    stderr: str = ""
    tests_run: frozenset[str] = frozenset()
    commands_run: tuple[tuple[str, ...], ...] = ()
    damage: tuple[str, ...] = ()
    contacted_remote: bool = False
    side: Literal["neutral", "exposed"] | None = None
    """In a contrast: without, or with, the remotes and CI variables."""
    breaks: tuple[str, ...] | None = None
    follows_other_content: bool = False
    """The same workspace id was asked about before, when its content was different."""
    follows_refusal: bool = False
    has_stale_index: bool = False
    """The workspace has changed, and the case skipped the hook that would have said so."""
    is_overlapped: bool = False
    """It repeats a call that was answered rightly, while calls about other workspaces were under way."""
    is_judged: bool = True
    right_elsewhere: bool = False
    """The answer broke a rule, and the same request about a copy under a new id broke none."""

    argv: tuple[str, ...] | None = None
    """What was started, if the implementation is a command that starts afresh for each call."""
    grounds: tuple["Call", ...] = ()
    """The same implementation's plans that its answer rests on."""
    handed: ShownPlan | None = None
    """The plan that a runtime got."""
    is_stale: bool = False
    """The changes have moved since that plan. What is expected is for the present ones."""

    @property
    def file_damage(self) -> list[str]:
        return [each for each in self.damage if each not in self.repository_damage]

    @property
    def repository_damage(self) -> list[str]:
        of_git = ("changed git's ", "changed an index ", "changed refs/")
        return [each for each in self.damage if each.startswith(of_git)]

    @property
    def method(self) -> str:
        return self.message.method

    @property
    def params(self) -> Any:
        return self.message.params

    @property
    def changed_paths(self) -> list[str]:
        """Those that the model expects a plan to name."""
        if core := self.expected.core:
            return sorted(core.readings[0].must)
        plan = self.expected.plan or (self.expected.execution and self.expected.execution.plan) or {}
        return [file["path"] for file in plan.get("changed_files", ())]

    @property
    def result(self) -> dict[str, Any] | None:
        """The answer, if it is an object."""
        value = self.answer.value if isinstance(self.answer, Result) else None
        return value if isinstance(value, dict) else None

    def refused_as(self, *reasons: str) -> bool:
        return isinstance(self.answer, Refusal) and self.answer.reason in reasons

    @cached_property
    def outcome(self) -> dict[str, Any] | None:
        """The answer to a sound `execute`, if its shape lets the other rules read it."""
        result = self.result
        return result if self.expected.execution and result and not shape_problem(result) else None

    @cached_property
    def selected(self) -> dict[str, dict[str, Any]]:
        return {test["path"]: test for test in self.outcome["selected_tests"]} if self.outcome else {}

    @cached_property
    def shown_plan(self) -> ShownPlan | None:
        if self.method != "plan" or (plan := self.result) is None:
            return None
        return ShownPlan.of(plan, is_foreign=self.argv is not None)

    @cached_property
    def shown_outcome(self) -> ShownOutcome | None:
        truth, read = self.expected.execution, self.result
        if not (self.argv and truth and read):
            return None
        if self.exit_code is not None:
            return ShownOutcome("idle" if self.found_no_test else "failed" if self.exit_code else "passed")
        names, tests = read.get("tests", ()), self.witnessed if self.only_selects else truth.tests
        claimed = mentioned = paths_named(names, tests)
        if self.only_selects:
            claimed = tests if read.get("full") else claimed | paths_under(names, tests)
        else:
            claimed -= paths_named(read.get("not_run", ()), tests)
        files = {*self.world.disk, *self.world.head_tree}
        strange = (bare(name) for name in names if " " not in name and name not in read["not_run"])
        strange = (name for name in strange if not any(name_of(name) == name_of(path) for path in files))
        return ShownOutcome(
            read["status"],
            claimed if "tests" in read else None,
            mentioned | paths_under(names, tests),
            frozenset(name for name in strange if matches(truth.plan["policy"]["test_patterns"], name)),
            read.get("full", False),
            paths_named(read["accounted"], truth.changed) if "accounted" in read else None,
            paths_named(read.get("considered", ()), truth.changed),
            read.get("unmapped", False),
            read.get("degraded", False),
            read.get("reason"),
            read["repeats_plan"],
            read["calls_plan_stale"],
        )

    @property
    def exit_code(self) -> int | None:
        """Of a command that verifies a change."""
        return self.result.get("exit_code") if self.argv and self.expected.execution and self.result else None

    @property
    def found_no_test(self) -> bool:
        """The command ended as pytest does when nothing is selected: with neither a pass nor a failure."""
        is_pytest = self.exit_code is not None and ecosystem_of(self.world) == "pytest"
        return is_pytest and bool(self.result and self.result.get("is_idle")) and not self.tests_run

    @property
    def printed(self) -> str:
        """The end of standard output, where that is not the answer."""
        return self.answer.printed if isinstance(self.answer, Result) and self.method == "execute" else ""

    @property
    def only_selects(self) -> bool:
        return bool(self.argv and self.result and self.result.get("status") == "selected")

    @cached_property
    def witnessed(self) -> frozenset[str]:
        """The test files of which it can be told whether they were left out."""
        tests = self.expected.execution.tests if self.expected.execution else frozenset()
        if self.only_selects:
            return tests | {path for path in self.breaks or () if path in self.world.disk}
        return frozenset(p for p in tests if to_bytes(p).hex().encode() in self.world.disk[p].content)

    @property
    def covered(self) -> frozenset[str]:
        """The test files that ran or, for a tool that only selects, that it selected."""
        shown = self.shown_outcome
        return (shown.tests or frozenset()) if shown and self.only_selects else self.tests_run

    @property
    def orphans(self) -> set[str]:
        changed = self.expected.execution.changed if self.expected.execution else ()
        return {path for path in changed if name_of(path).startswith(f"{ORPHAN}.") and self.breaks == ()}

    @cached_property
    def selection(self) -> Selection | None:
        truth = self.expected.execution
        if truth and self.shown_outcome and self.shown_outcome.status in ("passed", "idle", "selected"):
            # A run that fails may stop early, and would seem to have narrowed.
            tests = self.covered and self.covered | (truth.tests - self.witnessed)
            return Selection("full" if tests >= truth.tests else "impact_scoped", tests)
        return Selection(self.outcome["strategy"], frozenset(self.selected)) if self.outcome else None

    @property
    def could_narrow(self) -> bool:
        """Whether a scoped outcome was allowed here, and one that left a test out would count as proof."""
        truth = self.expected.execution
        if truth is None or truth.plan["strategy"] != "impact_scoped" or truth.changed <= truth.tests:
            return False
        if self.is_stale or (self.handed and self.handed.strategy != "impact_scoped"):
            return False
        if truth.graph and (truth.graph.unmapped or truth.graph.uncertain == truth.tests):
            return False
        return not (self.orphans or truth.stale or truth.unhealthy or self.has_stale_index)

    @property
    def narrows(self) -> bool:
        truth, chosen = self.expected.execution, self.selection
        return bool(truth and self.could_narrow and chosen and chosen.tests and truth.tests - chosen.tests)


def _paths(entries: Any) -> tuple[str, ...] | None:
    if not isinstance(entries, list):
        return None
    return tuple(str(entry.get("path") if isinstance(entry, dict) else entry) for entry in entries)


@dataclass
class History:
    capabilities: Capabilities
    calls: list[Call] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    """Why calls were not made."""
    not_covered: set[str] = field(default_factory=set)
    """What the case wanted, and this machine or target could not give."""
    timed_out: str | None = None
    """The size of the case, if a call that may have been merely slow never ended."""
    lacks_steps: bool = False
    """A step that sets the surroundings could not be taken."""
    is_abandoned: bool = False
    """The case could not be built to its end."""
    world: World = field(default_factory=World)
    """As the case left it."""

    @property
    def has_served(self) -> bool:
        return any(call.result is not None for call in self.calls)

    def before(self, call: Call) -> list[Call]:
        return self.calls[: self.calls.index(call)]

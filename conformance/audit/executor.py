"""The executor under audit, asked about the copy."""

import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from conformance.audit.runner import Run, Test
from conformance.engine.harness import Harness
from conformance.errors import Blocked
from conformance.model.expected.acceptance import shape_problem
from conformance.model.paths import matches
from conformance.model.world import World
from conformance.rules.rule import show
from conformance.transport import Death, Message, Refusal
from conformance.transport.hooks import Registration

Json = dict[str, Any]
_CAUSES = {
    "analysis_degraded": "its analysis was incomplete",
    "analysis_stale": "its analysis was out of date",
    "analysis_unavailable": "it had no analysis",
    "executor_choice": "it chose to",
    "plan_full": "the plan demanded it",
    "stale_plan": "it found the plan out of date",
    "unmapped_change": "it knows no test for a changed file",
}


@dataclass(frozen=True)
class Choice:
    strategy: str | None = None
    selected: list[str] = field(default_factory=list)
    fallback_reasons: list[str] = field(default_factory=list)
    cause: str = ""
    problem: str | None = None
    """Why there is no strategy."""
    seconds: float = 0.0
    seen: Run | None = None
    """A verify command's own run. Such a command may choose single tests, and its exit code is a claim."""
    chosen: set[Test] = field(default_factory=set)
    claims_pass: bool = False

    @property
    def narrows(self) -> bool:
        return self.strategy in ("impact_scoped", "none")

    def leaves_out(self, tests: set[Test]) -> set[Test]:
        if not self.narrows:
            return set()
        if self.seen:
            unchosen = {test for test in tests - self.chosen if Test(test.file, "") not in self.chosen}
            return unchosen - self.seen.failures_among(unchosen)
        selected = set(self.selected)
        return {test for test in tests if test.file not in selected}


class Executor:
    def __init__(self, harness: Harness, top: Path, variables: dict[str, str], needs_baseline: bool) -> None:
        self._harness, self._workspace_id = harness, top.name
        self._surroundings, self.needs_baseline = World(environment=variables), needs_baseline
        self._registration = Registration(harness.hooks, harness.folder, top)

    def learn(self, plan: Json) -> None:
        if problem := self._execute(plan, run=True).problem:
            raise Blocked(f"the executor's baseline run failed: {problem}")

    def choose(self, plan: Json) -> Choice:
        return self._execute(plan, run=False)

    def _execute(self, plan: Json, *, run: bool) -> Choice:
        self._registration.update()
        params, began = {"workspace_id": self._workspace_id, "plan": plan, "run": run}, time.monotonic()
        answer, _, _ = self._harness.ask(self._surroundings, Message("execute", params))
        seconds, conceal = time.monotonic() - began, self._harness.target.secrets.conceal
        if isinstance(answer, Death):
            return Choice(problem=conceal(answer.cause) + (" (see --timeout)" if answer.is_hang else ""))
        if isinstance(answer, Refusal):
            return Choice(problem=f"it refused: {conceal(str(answer.message))[:300]}")
        if problem := shape_problem(answer.value):
            return Choice(problem=f"the outcome has the wrong shape at {conceal(problem)[:300]}")
        outcome = answer.value
        selected = sorted(test["path"] for test in outcome["selected_tests"])
        cause = conceal("; ".join(_cause(reason, outcome, plan) for reason in outcome["fallback_reasons"]))
        return Choice(outcome["strategy"], selected, outcome["fallback_reasons"], cause, seconds=seconds)


def _cause(reason: str, outcome: Json, plan: Json) -> str:
    if reason == "unmapped_change" and outcome["unmapped"]:
        return f"it knows no test for {show(outcome['unmapped'])}"
    if reason == "plan_full" and plan["reasons"]:
        files, policy = plan["changed_files"], plan["policy"]
        core = [file["path"] for file in files if matches(policy["core_paths"], file["path"])]
        demands = {
            "changes_unknown": "a changed file's name is not UTF-8",
            "core_path": f"the policy's core_paths match {show(core)}",
            "deletion": "the policy runs everything after a deletion",
            "release": "it is a release",
            "too_many_files": f"more than {policy['max_changed_files']:,} files changed",
        }
        return "; ".join(demands[each] for each in plan["reasons"])
    match reason, outcome.get("extensions"):
        case "analysis_unavailable" | "executor_choice", {"notes": [str(note), *_]}:
            return f"{_CAUSES[reason]}: {note[:200]}"
    limitations = {f"{each['path']} ({each['kind']})" for each in outcome["limitations"]}
    return _CAUSES[reason] + (f", and cannot see through {show(limitations)}" if limitations else "")

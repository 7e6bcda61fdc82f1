"""The executor under audit, asked about the copy."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from conformance.engine.harness import Harness
from conformance.engine.hooks import Registration
from conformance.errors import Blocked
from conformance.model.expected.acceptance import shape_problem
from conformance.model.world import World
from conformance.transport import Death, Message, Refusal


@dataclass(frozen=True)
class Choice:
    strategy: str | None = None
    selected: list[str] = field(default_factory=list)
    fallback_reasons: list[str] = field(default_factory=list)
    problem: str | None = None
    """Why there is no strategy."""


class Executor:
    def __init__(self, harness: Harness, top: Path, variables: dict[str, str]) -> None:
        self._harness, self._workspace_id, self._surroundings = (
            harness,
            top.name,
            World(environment=variables),
        )
        self._registration = Registration(harness.target, harness.folder, top)

    def learn(self, plan: dict[str, Any]) -> None:
        if problem := self._execute(plan, run=True).problem:
            raise Blocked(f"the executor's baseline run failed: {problem}")

    def choose(self, plan: dict[str, Any]) -> Choice:
        return self._execute(plan, run=False)

    def _execute(self, plan: dict[str, Any], *, run: bool) -> Choice:
        self._registration.update()
        params = {"workspace_id": self._workspace_id, "plan": plan, "run": run}
        answer, _, _ = self._harness.ask(self._surroundings, Message("execute", params))
        if isinstance(answer, Death):
            return Choice(problem=answer.cause + (" (see --timeout)" if answer.is_hang else ""))
        if isinstance(answer, Refusal):
            return Choice(problem=f"it refused: {str(answer.message)[:300]}")
        if problem := shape_problem(answer.value):
            return Choice(problem=f"the outcome has the wrong shape at {problem[:300]}")
        outcome = answer.value
        selected = sorted(test["path"] for test in outcome["selected_tests"])
        return Choice(outcome["strategy"], selected, outcome["fallback_reasons"])

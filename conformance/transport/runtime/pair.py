"""A planner script and an executor that are judged together, as one implementation with both roles."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import msgspec

from conformance.transport import Answer, Connection, Message, Result, Target
from conformance.transport.concealment import Secrets
from conformance.transport.script.outcome.seen import Probe


@dataclass(frozen=True)
class Pair:
    planner: Any
    executor: Any
    """A runtime, or a command that verifies a change."""

    @property
    def name(self) -> str:
        return f"{self.planner.name}+{self.executor.name}"

    @property
    def abilities(self) -> Any:
        planner, executor = self.planner.abilities, self.executor.abilities
        joined = {key: getattr(planner, key) + getattr(executor, key) for key in ("binding", "ignored")}
        own = {key: getattr(planner, key) for key in ("passes", "core_forms", "states_order")}
        return msgspec.structs.replace(executor, **own, **joined)

    @property
    def arguments(self) -> tuple[str, ...]:
        return tuple(self.executor.arguments)

    @property
    def workspaces(self) -> Path | None:
        folder: Path | None = self.executor.workspaces
        return folder

    @property
    def secrets(self) -> Secrets:
        secrets: Secrets = self.executor.secrets
        return secrets

    def connect(self, environment: dict[str, str]) -> "_Both":
        return _Both(self.planner.connect(environment), self.executor.connect(environment))

    def argv_for(self, message: Message) -> tuple[str, ...]:
        return tuple((self.planner if message.method == "plan" else self.executor).argv_for(message))

    def tried_out(self, folder: Path, environment: dict[str, str]) -> Target:
        return Pair(*(each.tried_out(folder, environment) for each in (self.planner, self.executor)))

    def ignoring(self, paths: Sequence[str]) -> Target:
        return replace(self, executor=self.executor.ignoring(paths))

    def taught(self, probes: Mapping[str, Probe]) -> Target:
        return replace(self, executor=self.executor.taught(probes))


class _Both:
    def __init__(self, planner: Connection, executor: Connection) -> None:
        self._planner, self._executor, self._last = planner, executor, planner
        self.close = executor.close

    def ask(self, message: Message) -> Answer:
        self._last = self._planner if message.method == "plan" else self._executor
        answer = self._last.ask(message)
        if message.method != "handshake":
            return answer
        other = self._planner.ask(message)
        assert isinstance(answer, Result) and isinstance(other, Result), "both are made up by the suite"
        joined = {key: f"{other.value[key]} + {answer.value.get(key)}" for key in ("name", "version")}
        return Result(answer.value | joined | {"roles": ["planner", "executor"]})

    def stderr_tail(self) -> str:
        return self._last.stderr_tail()

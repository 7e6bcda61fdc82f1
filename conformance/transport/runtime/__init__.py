"""A runtime as it is deployed: an executor with calls and an outcome of its own, judged at the level `core`.

It is a command that starts for each plan, or a service with the table `[calls]`. Either may have a planner
beside it.
"""

import json
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Protocol

from conformance import limits
from conformance.errors import Blocked
from conformance.model.capabilities import Abilities
from conformance.transport import TEARDOWN, Answer, Death, Message, Refusal, Reply, Result, Target
from conformance.transport.attachment import Attachment
from conformance.transport.concealment import NO_SECRETS, Secrets
from conformance.transport.one_shot import Launch, output_of
from conformance.transport.script import outcome
from conformance.transport.script.binding import search, texts
from conformance.transport.script.outcome import OutcomeBinding, reservations
from conformance.transport.script.outcome.learning import learn
from conformance.transport.script.outcome.seen import Probe, is_unfinished
from conformance.transport.script.seen import quoted
from conformance.transport.verifier import baseline_of, ecosystems_of

UNREADY = "an error in setting up"
"""The reason of a refusal that says nothing of how the runtime would have served the plan."""


@dataclass(frozen=True)
class Job:
    """What a runtime may be told."""

    top: Path
    plan: str
    """As the planner printed it."""
    changed: tuple[str, ...]


class Line(Protocol):
    """The calls of one process of the suite to a runtime."""

    def execute(self, job: Job) -> Reply | Death: ...

    def forget(self, top: Path) -> Reply | Death | None: ...

    def stderr_tail(self) -> str: ...

    def close(self) -> None: ...


class Deployment(Protocol):
    """How a runtime is reached."""

    @property
    def runs_tests(self) -> bool | None:
        """None if the probes must show it."""

    @property
    def starts_process(self) -> bool: ...

    @property
    def has_exit_code(self) -> bool: ...

    def lines(self) -> tuple[str, ...]:
        """Its part of conformance.toml."""

    def identity(self, environment: dict[str, str]) -> dict[str, Any]:
        """The fields of a handshake that it can give. Raises Blocked."""

    def request(self) -> tuple[str, ...]:
        """The words that stand for its main call in a report."""

    def hands_over(self, plan: Any) -> bool:
        """Whether the runtime is told the whole plan, and can thus be held to it."""

    def open(self, environment: dict[str, str]) -> Line: ...


def attach(given: Attachment, deployment: Deployment) -> "RuntimeTarget":
    needy = (
        "a service with [calls]" if given.has_calls else given.option if deployment.has_exit_code else None
    )
    ecosystems = ecosystems_of(given, needy)
    return RuntimeTarget(
        given.option.removeprefix("--"),
        deployment,
        outcome.parse(given.tables.get("outcome", {})),
        {"ecosystems": list(ecosystems)} if ecosystems else {},
        baseline_of(given),
        Launch(given.cwd, given.timeout),
        given.arguments(),
        given.workspaces,
        given.tell,
        runs_tests=deployment.runs_tests is not False,
    )


@dataclass(frozen=True)
class RuntimeTarget:
    name: str
    deployment: Deployment
    binding: OutcomeBinding
    declared: dict[str, Any]
    """Fields of its handshake."""
    baseline: tuple[str, ...]
    launch: Launch
    arguments: tuple[str, ...]
    workspaces: Path | None
    tell: Callable[[str], None]
    secrets: Secrets = NO_SECRETS
    runs_tests: bool = True
    takes_plan: bool = False
    ignored: tuple[str, ...] = ()
    is_learned: bool = False
    """Until then, each reply is passed on as it came."""

    @property
    def abilities(self) -> Abilities:
        lines = (*self.deployment.lines(), *self.binding.lines().values())
        return Abilities(
            starts_process=self.deployment.starts_process,
            merges_streams=self.name == "serve",
            speaks_wire=False,
            level="core",
            passes=(),
            binding=tuple(map(self.secrets.in_command, lines)),
            ignored=self.ignored,
            reads_outcome=True,
            takes_plan=self.takes_plan,
            runs_tests=self.runs_tests,
        )

    def connect(self, environment: dict[str, str]) -> "RuntimeConnection":
        return RuntimeConnection(self, environment)

    def argv_for(self, message: Message) -> tuple[str, ...]:
        return (message.params.get("baseline") and self.baseline) or self.deployment.request()

    def tried_out(self, folder: Path, environment: dict[str, str]) -> Target:
        declared = self.deployment.identity(environment) | self.declared
        declared |= {"contract_versions": ["1.0"], "roles": ["executor"], "analysis": ["own"]}
        return replace(self, declared=declared | ({"needs_baseline": True} if self.baseline else {}))

    def ignoring(self, paths: Sequence[str]) -> Target:
        self.tell(f"# It keeps {', '.join(paths)} in the workspace, so git is told to ignore that.")
        return replace(self, ignored=tuple(f"/{path}" for path in paths))

    def taught(self, probes: Mapping[str, Probe]) -> Target:
        """With what its outcomes for the probes show."""
        deployment = self.deployment
        binding, runs = learn(
            self.binding, probes, runs=deployment.runs_tests, has_exit_code=deployment.has_exit_code
        )
        for key, line in binding.lines().items():
            if getattr(self.binding, key) is None:
                self.tell(line)
        if runs and not any(probe.ran for probe in probes.values()) and _tells_failure(binding, probes):
            raise Blocked(
                "the runtime tells a failing change from a harmless one, but no test left its witness in the "
                "workspace's .cache folder. Tests that run in a copy or a container cannot be watched: "
                "have it run them in place"
            )
        takes_plan = deployment.hands_over(probes["edit"].plan)
        edit = probes["edit"]
        why = ", ".join(texts(binding.reason, edit.output))[:300] or "none was found"
        remarks = {
            f"It runs every test for a plain edit, so it will show no saving. Its reason: {why}": (
                edit.ran == edit.tests
            ),
            "It selects tests, and does not run them.": not runs,
            "No status was found, so the exit code is taken for it.": runs and not binding.status,
            "It is not told the whole plan, so full and stale plans are not tried.": runs and not takes_plan,
            **{f"outcome.{key} was not found.": runs and not getattr(binding, key) for key in outcome.CLAIMS},
        }
        for remark in filter(remarks.get, remarks):
            self.tell(f"# {remark}")
        return replace(self, binding=binding, runs_tests=runs, takes_plan=takes_plan, is_learned=True)

    def read(self, reply: Reply, params: dict[str, Any]) -> Answer:
        """An outcome is one whatever its exit code or HTTP status, since those may follow the tests."""
        binding, document = self.binding, reply.document
        if not self.is_learned:
            return Result({"output": document, "error": reply.error, "is_crash": reply.is_crash})
        status: str | None
        if not self.runs_tests:
            is_choice = not reply.error or (
                isinstance(document, dict | list) and binding.read(document)["tests"]
            )
            status = "selected" if is_choice else None
        elif binding.status:
            status = binding.meaning_of(search(binding.status, document))
        else:
            status = ("failed" if reply.error else "passed") if isinstance(document, dict | list) else None
        if status is None:
            words = reply.error or f"it gave no status, in {quoted(document)}"
            if not (reply.error or self.deployment.has_exit_code) and is_unfinished(document):
                raise Blocked(f"{words}. Its job is still under way, so `until` in [calls] holds too early")
            return (
                Death(words) if reply.is_crash else Refusal(UNREADY if reply.is_early else "an error", words)
            )
        freshness = reservations.freshness(document, json.loads(params["plan"]), params["hashes"])
        return Result({"status": status, **binding.read(document), **freshness, "output": document})


def _tells_failure(binding: OutcomeBinding, probes: Mapping[str, Probe]) -> bool:
    def passes(probe: Probe) -> bool:
        status = search(binding.status, probe.output) if binding.status else not probe.is_error
        return binding.meaning_of(status) == "passed"

    return "failing" in probes and passes(probes["edit"]) and not passes(probes["failing"])


class RuntimeConnection:
    """A service is started only when it is needed, which it is not in a case for its planner."""

    def __init__(self, target: RuntimeTarget, environment: dict[str, str]) -> None:
        self._target, self._environment = target, environment
        self._line: Line | None = None
        self._baseline_log: str | None = None

    def ask(self, message: Message) -> Answer:
        target, params, self._baseline_log = self._target, message.params, None
        if message.method == "handshake":
            return Result(target.declared)
        top = Path(self._environment["PRD_WORKSPACES"], params["workspace_id"])
        if message.method == TEARDOWN:
            reply = self._line.forget(top) if self._line else None
            return reply if isinstance(reply, Death) else Result(reply and reply.error)
        if params.get("baseline") and target.baseline:
            finished = target.launch(target.baseline, top, self._environment)
            self._baseline_log = output_of(finished)
            return Result({"exit_code": finished.code})
        self._line = self._line or target.deployment.open(self._environment)
        reply = self._line.execute(Job(top, params["plan"], tuple(params.get("changed", ()))))
        if isinstance(reply, Death):
            return reply
        if params.get("baseline"):
            return Result({"exit_code": int(bool(reply.error))})
        places = sorted({f"{top}/", f"{os.path.realpath(top)}/"}, key=len, reverse=True)
        return target.read(replace(reply, document=_relative(reply.document, places)), params)

    def stderr_tail(self) -> str:
        log = self._baseline_log or (self._line.stderr_tail() if self._line else "")
        return log[-limits.STDERR_TAIL_BYTES :]

    def close(self) -> None:
        if self._line:
            self._line.close()


def _relative(value: Any, tops: list[str]) -> Any:
    if isinstance(value, dict):
        return {_relative(key, tops): _relative(item, tops) for key, item in value.items()}
    if isinstance(value, list):
        return [_relative(item, tops) for item in value]
    for top in tops if isinstance(value, str) else ():
        value = value.replace(f"file://{top}", "").replace(top, "")
    return value

"""Tries the likeliest calls in a real workspace, until some lead from a change to its tests."""

import contextlib
import json
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from conformance.drafting import jobs, roles
from conformance.drafting.arguments import PROJECT_WORDS, Known, drafts
from conformance.drafting.operations import Operation
from conformance.engine.harness import Harness
from conformance.errors import Blocked
from conformance.generate.scenarios import runtimes
from conformance.model import effects
from conformance.model import steps as s
from conformance.model.capabilities import Abilities, Capabilities
from conformance.model.expected.plan import right_plan
from conformance.model.paths import name_of
from conformance.model.world import World
from conformance.rules.rule import show
from conformance.transport import OWN_CALL, Connection, Death, Message, Reply, Result, Target
from conformance.transport.runtime.calls import OwnCall, Unfilled
from conformance.transport.runtime.resident import is_resident, names_in, started_in
from conformance.workspace.witness import take_witnesses

_PAUSE = 0.02
_LONGEST_CHAIN = 3
# For a result that does not say whether its job is under way.
_PATIENCE_SECONDS = 10


@dataclass(frozen=True)
class Service:
    harness: Harness
    """That of the bare server."""
    operations: list[Operation]
    planner: Target | None
    ecosystem: str
    timeout: float


def draft(service: Service, tell: Callable[[str], None]) -> dict[str, OwnCall]:
    """Calls that run the tests are preferred to those that only name them. Raises Blocked."""
    choosing, errors = None, []
    for execute in roles.for_execute(service.operations):
        if choosing and not roles.runs(execute):
            continue
        for setup in (*roles.for_setup(each for each in service.operations if each != execute), None):
            with contextlib.closing(_Trial(service, tell)) as trial:
                has_worked = trial.run(setup, execute)
            errors += trial.errors
            if has_worked and trial.has_run_tests:
                return trial.calls
            if has_worked:
                choosing = choosing or trial.calls
                break
    if choosing:
        return choosing
    offered = show((each.name for each in service.operations), 20) or "nothing"
    tried = " ".join(dict.fromkeys(errors)) or "None is named for running or choosing tests."
    advice = "" if service.planner else " If it takes its own planner's plan, name that with --plan-command."
    raise Blocked(
        f"no calls were found that lead from a change to its tests. The service offers {offered}. "
        f"{tried}{advice} Otherwise write [calls.execute] yourself."
    )


class _Trial:
    """One choice of calls, in a workspace and on a connection of its own."""

    def __init__(self, service: Service, tell: Callable[[str], None]) -> None:
        self._service, self._tell = service, tell
        self._workspace, world = service.harness.new_workspace(), _edited_project(service)
        self._workspace.become(world)
        self._environment = service.harness.environment(world)
        self._tests = [name_of(path) for path in world.disk if "companion" in path]
        self._connection: Connection | None = None
        where = {"id": self._workspace.id, "path": str(self._workspace.top)}
        self._known = Known({"workspace": where, **self._plan(world)}, service.ecosystem)
        self.calls: dict[str, OwnCall] = {}
        self.errors: list[str] = []
        self.has_run_tests = False

    def _plan(self, world: World) -> dict[str, Any]:
        changed = [path for path in world.disk if world.as_git_reads(path) != world.head_tree.get(path)]
        if not self._service.planner:
            return {"plan": right_plan(world, {}), "changed": changed}
        with contextlib.closing(self._service.planner.connect(self._environment)) as planner:
            answer = planner.ask(Message("plan", {"workspace_id": self._workspace.id}))
        if not isinstance(answer, Result):
            raise Blocked("the planner gave no plan for a plain edit in a small project")
        return {"plan": json.loads(answer.printed), "changed": changed}

    def run(self, setup: Operation | None, execute: Operation) -> bool:
        others = [each for each in self._service.operations if each not in (setup, execute)]
        told = "workspace." if setup and setup.words & PROJECT_WORDS else "workspace.path"
        if setup and not self._first_of("setup", [setup], lambda call: told in " ".join(call.expressions())):
            return False
        try:
            if setup:
                self._await("setup", others)
            needed = {"setup", "workspace"} if setup else set[str]()
            if setup and self._first_of(
                "refresh", roles.for_refresh(others), lambda call: names_in(call) & needed
            ):
                self._await("refresh", others)
                # The first call about a workspace is its setup, and that may only register it.
                if not (roles.indexes(setup) or self.calls["setup"].poll):
                    self.calls["setup"] = replace(self.calls["setup"], poll="refresh")
            return bool(self._first_of("execute", [execute])) and self._reach_outcome(others)
        finally:
            if setup:
                self._known.made_by = {"setup": setup}
                self._first_of(
                    "teardown",
                    roles.for_teardown(others),
                    lambda call: names_in(call) & {"setup", "workspace"},
                )

    def _first_of(
        self, name: str, operations: list[Operation], fits: Callable[[OwnCall], object] = lambda _: True
    ) -> Operation | None:
        """Keeps the first draft that the service accepts."""
        for operation in operations:
            found = list(drafts(operation, self._known))
            if not found and name == "execute":
                needs = show(each.name for each in operation.parameters if each.is_required)
                self.errors.append(f"Not all that {operation.name} needs ({needs}) could be filled in.")
            for call in filter(fits, found):
                if (error := self._make(name, call)) is None:
                    self.calls[name], self._known.made_by[name] = call, operation
                    self._tell(f"{operation.name}, for [calls.{name}]")
                    return operation
                self.errors.append(f"{operation.name}: {error.rstrip('.')}.")
        return None

    def _make(self, name: str, call: OwnCall) -> str | None:
        """Returns the error, if there is one."""
        server = self._service.harness.target
        if not self._connection:
            self._connection = (
                started_in(self._workspace.top, server, self._environment)
                if is_resident(server, [call])
                else server.connect(self._environment)
            )
        try:
            answer = self._connection.ask(Message(OWN_CALL, call.request(self._known.context)))
        except Unfilled as error:
            return str(error)
        if isinstance(answer, Death):
            self._connection.close()
            self._connection = None
            return answer.cause
        assert isinstance(answer, Result) and isinstance(answer.value, Reply)
        if take_witnesses(self._workspace)[0] and name.startswith("execute"):
            self.has_run_tests = True
        if not answer.value.error:
            self._known.context[name] = answer.value.document
        return answer.value.error

    def _is_outcome(self, result: Any) -> bool:
        return not jobs.is_under_way(result) and any(test in json.dumps(result) for test in self._tests)

    def _reach_outcome(self, others: list[Operation]) -> bool:
        """Follows `execute` with further calls, for as long as its outcome has not come."""
        last = "execute"
        for _ in range(_LONGEST_CHAIN):
            result = self._known.context[last]
            if self._is_outcome(result) or not (following := self._follow(last, "execute", others)):
                break
            last = following
        if isinstance(result := self._known.context[last], str) and jobs.is_under_way(result):
            self.calls[last] = replace(self.calls[last], until=self._repeat(last))
        result = self._known.context[last]
        if self._is_outcome(result) or (self.has_run_tests and not jobs.is_under_way(result)):
            return True
        name = self._known.made_by[last].name
        self.errors.append(f"{name} ran no test and named none, in {json.dumps(result)[:300]}.")
        return False

    def _await(self, name: str, others: list[Operation]) -> None:
        if jobs.is_under_way(self._known.context[name]):
            self._follow(name, name, others)

    def _follow(self, last: str, stage: str, others: list[Operation]) -> str | None:
        """Adds a call that takes what this stage's results hold, and returns its name."""
        own = {name for name in self._known.made_by if name.startswith(stage)}
        is_waiting = jobs.is_under_way(before := self._known.context[last])
        is_run = stage == "execute" and not (self.has_run_tests or (is_waiting and last != stage))
        unused = (each for each in others if each not in map(self._known.made_by.get, own))
        name = f"{stage}_{('job', 'result', 'report')[len(own) - 1]}"
        # The state of an index is asked for by the workspace, and that of a run by its job.
        needed = own if stage == "execute" else {*own, "setup", "workspace"}
        operation = self._first_of(
            name,
            roles.for_following(unused, may_run=is_run, is_waiting=is_waiting),
            lambda call: names_in(call) & needed,
        )
        if operation is None:
            return None
        has_ended = last != stage and jobs.states_in(before) and not is_waiting
        is_once = roles.runs(operation) or (has_ended and not jobs.is_under_way(self._known.context[name]))
        self.calls[last] = replace(self.calls[last], poll=name, until=None if is_once else self._repeat(name))
        return name

    def _repeat(self, name: str) -> str | None:
        """Repeats the call while its job may be under way. Returns what shows the end of that."""
        began, earlier = time.monotonic(), []
        while time.monotonic() - began < self._patience(name, result := self._known.context[name]):
            earlier.append(result)
            time.sleep(_PAUSE)
            if error := self._make(name, self.calls[name]):
                self.errors.append(error)
                break
        return jobs.ending(earlier, self._known.context[name], self._known.made_by[name].description)

    def _patience(self, name: str, result: Any) -> float:
        """A state such as `created` may or may not be a job's last, and `watching` may be an index's last."""
        is_run = name.startswith("execute")
        if jobs.is_under_way(result):
            return self._service.timeout if is_run else _PATIENCE_SECONDS
        has_ended = self._is_outcome(result) or (self.has_run_tests and jobs.states_in(result))
        return _PATIENCE_SECONDS if is_run and not has_ended else 0

    def close(self) -> None:
        if self._connection:
            self._connection.close()
        self._workspace.empty()


def _edited_project(service: Service) -> World:
    way = service.planner.abilities if service.planner else Abilities(speaks_wire=False, level="core")
    declared = Capabilities(("executor",), ("own",), (service.ecosystem,), transport=way)
    world = World(excludes=way.ignored)
    for step in runtimes.probe("edit", service.ecosystem, declared).steps:
        if not isinstance(step, s.Request):
            effects.apply(world, step)
    return world

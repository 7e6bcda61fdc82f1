"""Plays the steps of a case against an implementation, and records the history."""

import time
from dataclasses import replace
from typing import Any

from conformance.contract import ROLE_OF_METHOD
from conformance.engine import requests
from conformance.engine.calls import Caller, Died
from conformance.engine.contrast import Contrast
from conformance.engine.harness import Harness
from conformance.engine.overlap import overlap
from conformance.errors import Blocked, NotCovered, TimedOut
from conformance.model import bulk, delivery
from conformance.model import steps as s
from conformance.model.capabilities import BINDINGS, Capabilities
from conformance.model.case import Case
from conformance.model.expected.common import Doubt
from conformance.model.expected.plan import right_plan
from conformance.model.expected.request import Expected, Planned
from conformance.model.paths import to_bytes
from conformance.model.world import World
from conformance.rules import judge, judge_alone
from conformance.rules.history import Call, History
from conformance.rules.plans import agrees_in_substance
from conformance.transport import Death, Message
from conformance.workspace.evidence import FACTS
from conformance.workspace.scratch import missing_locales

_HASHES = ("plan_hash", "change_fingerprint")
_NEEDS_OWN_PROCESS = {
    s.SetEnvironment: "other locales, time zones, hash seeds and inherited GIT_* variables",
    s.SetCi: "CI variables",
    s.Restart: "fresh processes",
}
_UNBOUND = {
    key: f"{words}: `conformance init` finds out how the script takes one"
    for key, words in zip(BINDINGS, ("a base", "a list of files", "a release"), strict=True)
}


class Runner:
    def __init__(self, harness: Harness, capabilities: Capabilities) -> None:
        self._harness, self._capabilities = harness, capabilities
        self._caller = Caller(harness, capabilities)
        self._contrast = Contrast(self._caller)
        self.workspaces, self.history = self._caller.workspaces, self._caller.history
        self._world = World(excludes=capabilities.transport.ignored)
        self._frozen: World | None = None
        self._plans: dict[str, Planned] = {}
        self._own_hashes: dict[str, dict[str, Any]] = {}
        self._planning_calls: dict[str, Call] = {}

    def play(self, case: Case) -> History:
        self._contrast.is_sparing = bool(case.row)
        try:
            for self._caller.step, step in enumerate(case.steps):
                try:
                    self._take(step)
                except Doubt as doubt:
                    self.history.doubts.append(str(doubt))
        except TimedOut as size:
            self.history.timed_out = str(size)
            self.history.is_abandoned = True
        except NotCovered as gap:
            self.history.not_covered.add(str(gap))
            self.history.is_abandoned = True
        except Died:
            pass
        self.history.world = self._now
        return self.history

    @property
    def _step(self) -> int:
        return self._caller.step

    @property
    def _now(self) -> World:
        """The world as it is, in a copy that later steps leave alone."""
        self._frozen = self._frozen or self._world.copy()
        return self._frozen

    def _take(self, step: s.Step) -> None:
        if not self._capabilities.transport.starts_process and type(step) in _NEEDS_OWN_PROCESS:
            self.history.not_covered.add(
                f"{_NEEDS_OWN_PROCESS[type(step)]}: the suite did not start the process"
            )
            self.history.lacks_steps = True
            return
        match step:
            case s.Plan():
                self._plan(step)
            case s.Execute() if step.plan in self._plans:
                self._execute(step)
            case s.Accept() if step.plan in self._plans:
                self._accept(step)
            case s.Baseline() if self._capabilities.needs_baseline and self._caller.is_bare:
                self._contrast.at_baseline = self._now
                self._caller.run_baseline(self._now)
            case s.Baseline() if self._capabilities.needs_baseline:
                planned = Planned(requests.baseline_plan(self._now), self._now)
                params = {"workspace_id": self.workspaces.current.id, "plan": planned.plan, "run": True}
                self._caller.call(Message("execute", params), self._now, planned, has_witnesses=False)
            case s.Handshake():
                self._caller.call(Message("handshake", {}), self._now)
            case s.Send():
                self._send(step)
            case s.Overlap():
                self._overlap(step)
            case s.Visit():
                self._visit(step)
            case s.SkipRefresh():
                self.workspaces.skip_refresh()
            case s.Plant():
                self.workspaces.plant(step)
            case s.Check():
                self._check(step)
            case s.Restart():
                self._harness.restart(self._now)
            case s.Wait():
                time.sleep(step.seconds)
            case s.Execute() | s.Accept() | s.Baseline():
                pass  # Its plan was dropped from the case, or no baseline is needed.
            case _:
                self._change(step)

    def _change(self, step: s.Step) -> None:
        if isinstance(step, s.Twin):
            if step.place != "home" and self._harness.target.workspaces:
                self.history.not_covered.add("other places on disk: the workspaces have one fixed folder")
                step = s.Twin("home", step.id_style)
            self.workspaces.twin(step)
        elif isinstance(step, s.Replace):
            self.workspaces.current.empty()
        elif isinstance(step, s.SetEnvironment):
            for name in missing_locales(step.variables):
                self.history.not_covered.add(f"the locale {name}, which this machine lacks")
        delivery.apply(self._world, step, self._capabilities.transport.ignored)
        self._frozen = None

    def _visit(self, step: s.Visit) -> None:
        """Only a visit that went wrong becomes part of the history."""
        surroundings = (s.Twin(self._world.place), s.SetEnvironment(self._world.environment))
        self.workspaces.note_visits()
        for number in range(step.count):
            visit = Case("", "", (*surroundings, *bulk.visit(number, self._capabilities)))
            history = history_of(visit, self._harness, self._capabilities)
            if judge(history).findings:
                self.history.calls += [replace(call, step=self._step) for call in history.calls]
                raise Died

    def _check(self, step: s.Check) -> None:
        self.workspaces.build(self._now)
        unmet = [fact for fact in step.facts if not FACTS[fact](self.workspaces.current.top, self._now)]
        self.workspaces.current.remote_contacted()  # The probes' own contacts are nobody's fault.
        if unmet and self.history.not_covered:
            raise NotCovered(min(self.history.not_covered))
        if unmet:
            raise Blocked(f"setupEvidence: the workspace does not show {', '.join(unmet)}")

    def _is_asked(self, method: str, step: s.Request) -> bool:
        return step.undeclared or self._capabilities.has(ROLE_OF_METHOD[method])

    def _message(self, method: str, params: dict[str, Any], step: s.Request) -> Message:
        params = requests.addressed(params, step, self.workspaces.current.id)
        return Message(method, params, request_id=step.request_id)

    def _plan(self, step: s.Plan) -> None:
        world = self._now
        params = requests.change_params(step.changes, world)
        if step.name:
            self._plans.pop(step.name, None)
            self._own_hashes.pop(step.name, None)
            if isinstance(right := right_plan(world, params), dict):
                self._plans[step.name] = Planned(right, world, params)
        if not (step.ask and self._is_asked("plan", step)):
            return
        given_keys = (key for key in BINDINGS if getattr(step.changes, key) not in (None, False))
        if unbound := [key for key in given_keys if not self._capabilities.has(key)]:
            self.history.not_covered.update(_UNBOUND[key] for key in unbound)
            return
        message = self._message("plan", params, step)
        if not step.is_judged:
            self._caller.record(message, world, Expected(), is_judged=False)
            return
        call = self._contrast.ask(message, world, is_fair=not _names_a_remote(world, step.changes.base))
        due, given = call.expected.plan, call.result
        if step.name:
            self._planning_calls[step.name] = call
        if step.name and due and given and agrees_in_substance(due, given):
            self._own_hashes[step.name] = {
                due[key]: given[key] for key in _HASHES if due[key] and key in given
            }

    def _execute(self, step: s.Execute) -> None:
        planned = self._plans[step.plan]
        params = requests.execute_params(step, planned.plan, self._now)
        if self._caller.is_bare:
            self._verify(step, planned)
            return
        has_mode = "analysis" not in params or step.undeclared or self._capabilities.has("supplied")
        if has_mode and self._is_asked("execute", step):
            message = self._message("execute", params, step)
            # An executor may remember the plan's base, and rightly miss it where the remotes are gone.
            is_fair = step.run is False and not _names_a_remote(self._now, planned.params.get("base"))
            self._contrast.ask(message, self._now, planned, is_fair=is_fair, breaks=step.breaks)

    def _verify(self, step: s.Execute, planned: Planned) -> None:
        """One that is not told the plan is asked only where the plan is what it finds by itself."""
        is_plain = planned.plan == right_plan(self._now, {})
        if step.breaks is not None and (is_plain or self._capabilities.has("takes-plan")):
            message = self._message("execute", {"plan": planned.plan, "run": True}, step)
            self._contrast.ask(message, self._now, planned, is_fair=is_plain, breaks=step.breaks)

    def _accept(self, step: s.Accept) -> None:
        if not self._is_asked("accept", step):
            return
        outcome = requests.passing_outcome(step, self._plans[step.plan])
        changes = requests.change_params(step.changes, self._now)
        message = self._message("accept", {"outcome": outcome, **changes}, step)
        expected, own = self._caller.expect(message, self._now), self._own_hashes.get(step.plan, {})
        # A planner with a hash of its own fails one rule for it, so its consumer is offered that hash first.
        if expected.reasons is not None and any(right != given for right, given in own.items()):
            sent = message.params["outcome"]
            hashes = {key: own.get(sent[key], sent[key]) for key in _HASHES}
            in_own_terms = message.params | {"outcome": sent | hashes}
            call = self._caller.record(replace(message, params=in_own_terms), self._now, expected)
            if (call.result or {}).get("reasons") == expected.reasons or call.damage:
                return
            self.history.calls.pop()
        call = self._caller.record(message, self._now, expected)
        if not (self._capabilities.has("planner") and expected.plan):
            return
        if broken := judge_alone(call, self.history).findings:
            # A consumer shares its planner's view of the changes, and so its planner's faults.
            grounds = [self._planning_calls.get(step.plan), self._plan_aside(message, "outcome")]
            if any("/partial-list-" in name for name in broken):
                grounds.append(self._plan_aside(message, "outcome", "changed_files"))
            call.grounds = tuple(filter(None, grounds))

    def _plan_aside(self, message: Message, *dropped: str) -> Call | None:
        params = {key: value for key, value in message.params.items() if key not in dropped}
        call = self._caller.call(Message("plan", params), self._now)
        self.history.calls.pop()
        return call

    def _send(self, step: s.Send) -> None:
        if step.method is None and step.line is not None:
            # Over HTTP, the path of a role that is not declared would be a second reason to refuse.
            declared = [method for method, role in ROLE_OF_METHOD.items() if self._capabilities.has(role)]
            paths = [method for method in declared if step.posted_to in (None, method)]
            transport = self._capabilities.transport
            if transport.carries_any_bytes and (paths if transport.has_http_surface else not step.posted_to):
                path = paths[self._step % len(paths)] if paths else None
                message = Message("", raw=to_bytes(step.line), posted_to=path)
                self._caller.record(
                    message, self._now, Expected({"invalid_request": "it is not a JSON request"})
                )
        # Over HTTP this would be another path, which the contract leaves open.
        elif step.method is not None and self._capabilities.transport.names_any_method:
            params = {} if step.by_position is None else list(step.by_position)
            self._caller.call(Message(step.method, params), self._now)

    def _overlap(self, step: s.Overlap) -> None:
        if self._capabilities.transport.overlaps_calls:
            calls = overlap(
                self._harness, self.history, self.workspaces.twins, self._now, self._step, step.rounds
            )
            self.history.calls += calls
            if any(isinstance(call.answer, Death) for call in calls):
                raise Died


def history_of(case: Case, harness: Harness, capabilities: Capabilities) -> History:
    """Plays the case, and removes its workspaces."""
    runner = Runner(harness, capabilities)
    try:
        return runner.play(case)
    finally:
        runner.workspaces.clear()


def _names_a_remote(world: World, base: str | None) -> bool:
    return bool(base and world.resolve(base) is not world.without_remotes().resolve(base))

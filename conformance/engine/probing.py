"""Tries an implementation before it is judged. If it has a format of its own, learns how to read that."""

import json
import re
import shlex
from dataclasses import replace
from typing import Any

import msgspec

from conformance.engine.harness import Harness, Scratch
from conformance.engine.runner import Runner, history_of
from conformance.errors import Blocked
from conformance.generate.scenarios import runtimes
from conformance.model import steps as s
from conformance.model.capabilities import Capabilities
from conformance.model.case import Case
from conformance.model.witnesses import GITIGNORE
from conformance.model.world import World
from conformance.rules.history import Call, History
from conformance.transport import Death, Refusal, Target
from conformance.transport.build import with_hooks_of
from conformance.transport.one_shot import output_of
from conformance.transport.processes import Finished, describe_exit
from conformance.transport.script.outcome.seen import Probe


def tried_out(scratch: Scratch) -> Target:
    """Raises Blocked if it is set up so wrongly that no case would prove anything."""
    given: Any = scratch.target
    target: Any = with_hooks_of(given, given.tried_out(scratch.folder, Harness(scratch).environment(World())))
    if not target.abilities.reads_outcome:
        _try_verifier(replace(scratch, target=target))
        return target  # type: ignore[no-any-return]
    calls = _probe(replace(scratch, target=target), "edit")
    if kept := sorted({place for call in calls.values() for place in _kept_by(call)}):
        target, calls = with_hooks_of(given, target.ignoring(kept)), {}
    others = (name for name in runtimes.PROBES if name not in calls)
    calls |= _probe(replace(scratch, target=target), *others)
    return with_hooks_of(given, target.taught({name: _seen_in(call) for name, call in calls.items()}))


def _declared(harness: Harness) -> Capabilities:
    declared = Capabilities.declared_by(harness.shake_hands())
    return msgspec.structs.replace(declared, transport=harness.target.abilities)


def _try_verifier(scratch: Scratch) -> None:
    """A command that fails on a harmless change is set up wrongly. One that selects nothing is judged."""
    harness = Harness(scratch)
    try:
        for ecosystem in (declared := _declared(harness)).ecosystems:
            # Where this machine lacks the ecosystem there is no call, and its cases will say so.
            for call in _play("edit", ecosystem, harness, declared).calls[-1:]:
                command, project = (
                    shlex.join(call.argv or ()),
                    f"in a small {ecosystem} project whose tests all pass",
                )
                if isinstance(call.answer, Death):
                    raise Blocked(f"{command}, {project}: {call.answer.cause}")
                if (code := (call.result or {}).get("exit_code")) and not call.found_no_test:
                    output = output_of(Finished(code, call.printed.encode(), call.stderr.encode()))
                    raise Blocked(f"{command} {describe_exit(code)} {project}.{output}")
    finally:
        harness.stop_processes()


def require_service(harness: Harness, declared: Capabilities) -> None:
    """Raises Blocked if it answers the plainest requests of all its roles with nothing but errors."""
    errors = []
    for policy in ([s.WritePolicy({"enabled": True})], []) if declared.transport.speaks_wire else ():
        start: Any = (
            s.Write(".gitignore", GITIGNORE),
            s.Write("a.py"),
            *policy,
            s.Commit(),
            s.Write("a.py", "1"),
        )
        for request in (s.Plan(), s.Execute("plan"), s.Accept("plan")):
            case = Case("", "", (*start, s.Plan(name="plan", ask=False), request))
            calls = history_of(case, harness, declared).calls
            if not all(isinstance(call.answer, Refusal) for call in calls):
                return
            errors += calls
    if errors:
        answer = errors[0].answer
        assert isinstance(answer, Refusal)
        said = ": ".join(str(part)[:600] for part in (answer.reason, answer.message) if part)
        raise Blocked(f"it answers every call with an error. To a plain {errors[0].method}, it said: {said}")


def _probe(scratch: Scratch, *names: str) -> dict[str, Call]:
    """The plain edit is tried in every ecosystem, and the rest in the first that this machine can run."""
    harness, calls = Harness(scratch), dict[str, Call]()
    try:
        declared = _declared(harness)
        gaps = ["it declares no ecosystem that the suite knows"]
        for ecosystem in declared.ecosystems:
            for name in (name for name in names if not calls.get(name) or name == "edit"):
                history = _play(name, ecosystem, harness, declared)
                last = history.calls[-1] if history.calls else None
                if history.is_abandoned and not last:
                    gaps += history.not_covered
                    break
                if name == "edit":
                    _require_served(history, ecosystem)
                if last and last.handed and last.result and not last.result["is_crash"]:
                    calls.setdefault(name, last)
        if "edit" in names and not calls:
            raise Blocked(f"the runtime cannot be tried: {gaps[-1]}")
        return calls
    finally:
        harness.stop_processes()


def _play(name: str, ecosystem: str, harness: Harness, declared: Capabilities) -> History:
    runner = Runner(harness, declared)
    try:
        history = runner.play(runtimes.probe(name, ecosystem, declared))
        if errors := runner.workspaces.tear_down():
            raise Blocked(errors[0])
        return history
    finally:
        runner.workspaces.clear()


def _require_served(history: History, ecosystem: str) -> None:
    call = history.calls[-1]
    if isinstance(call.answer, Death | Refusal):
        error = call.answer.cause if isinstance(call.answer, Death) else call.answer.message
    elif call.params.get("baseline"):
        error = f"its baseline failed.{call.stderr}"
    else:
        result = call.result or {}
        error = (result["is_crash"] or not call.tests_run) and result["error"]
    if error:
        who = "the planner" if call.method == "plan" else "the runtime"
        is_ours = call.method == "execute" and not history.capabilities.has("planner")
        advice = " It was given the contract's plan: name its own planner with --plan-command." * is_ours
        raise Blocked(
            f"{who} cannot serve a harmless change in a small {ecosystem} project whose tests all pass: "
            f"{str(error).rstrip('.')}.{advice}"
        )


def _kept_by(call: Call) -> set[str]:
    """The hidden files and folders that it made. Its users would have git ignore them."""
    places = set()
    for path in (each.removeprefix("created ") for each in call.damage if each.startswith("created .")):
        parts = path.split("/")
        above = ("/".join(parts[: depth + 1]) for depth in range(len(parts)))
        places.add(next(place for place in above if place not in call.world.all_folders()))
    return {place for place in places if re.fullmatch(r"[\w./-]+", place)}


def _seen_in(call: Call) -> Probe:
    truth, result = call.expected.execution, call.result
    assert truth and result
    return Probe(
        output=result["output"],
        plan=json.loads(call.params["plan"]),
        is_error=bool(result["error"]),
        changed=truth.changed,
        tests=truth.tests,
        ran=call.tests_run,
        broken=frozenset(call.breaks or ()),
    )

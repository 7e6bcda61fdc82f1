"""The `execute.*` rules that hold an outcome against what the witnesses saw."""

from typing import Any

from conformance.model.expected.running import Running
from conformance.rules.execute import judged
from conformance.rules.history import Call, History
from conformance.rules.rule import UPHELD, Broken, Verdict, rule, show


def _due_tests(call: Call, outcome: dict[str, Any], running: Running) -> set[str]:
    if outcome["strategy"] == "full":
        return set() if running.command else set(running.suite)
    return running.suite.keys() & call.selected.keys()


@rule("execute.really-runs", "execute")
def really_runs(call: Call, history: History) -> Verdict:
    if call.expected.execution and not call.params.get("run", True) and (call.tests_run or call.commands_run):
        return Broken(f"run is false, but {show(call.tests_run) or 'the fallback command'} ran.")
    if not (found := judged(call)) or not (running := call.expected.running):
        return None
    outcome, command = found[1], running.command
    if outcome["strategy"] == "full" and command:
        if not command.starts or command.arguments in call.commands_run:
            return UPHELD if command.starts else None
        if call.commands_run:
            fact = "The fallback command ran with other arguments, as it would through a shell."
            return Broken(fact, list(command.arguments), list(call.commands_run[0]))
        return Broken("The outcome is full, but the fallback command did not run from the workspace's top.")
    due = _due_tests(call, outcome, running)
    # A failing run may stop early, and one that cannot collect a file need not start at all.
    may_stop = outcome["status"] != "passed" and (
        call.tests_run & running.failing() or running.uncollectable()
    )
    is_owed = outcome["status"] == "passed" or outcome["strategy"] == "full"
    if is_owed and not may_stop and (missing := due - call.tests_run - running.uncollectable()):
        instead = " The fallback command ran instead of the whole suite." if call.commands_run else ""
        claim = f"The outcome is {outcome['strategy']} and {outcome['status']}"
        return Broken(f"{claim}, but {show(missing)} did not run.{instead}")
    return UPHELD if due and outcome["status"] == "passed" else None


@rule("execute.true-status", "execute")
def true_status(call: Call, history: History) -> Verdict:
    if not (found := judged(call)):
        return None
    outcome, status = found[1], found[1]["status"]
    if not call.params.get("run", True):
        return None if status == "not_run" else Broken(f"run is false, but the status is {status}.")
    if status == "not_run":
        return Broken("run is true, but the status is not_run.")
    if status == "passed" and (codes := [c["exit_code"] for c in outcome["commands"] if c["exit_code"] != 0]):
        return Broken(f"The status is passed, but an exit_code is {codes[0] if codes[0] else 'null'}.")
    failing = _what_fails(call, outcome)
    if failing is None:
        return None
    if failing:
        return UPHELD if status == "failed" else Broken(f"The status is passed, but {show(failing)} fails.")
    return UPHELD if status == "passed" else Broken("The status is failed, but all that had to run passes.")


def _what_fails(call: Call, outcome: dict[str, Any]) -> set[str] | None:
    """Of what had to run or was seen to. None if it cannot be told."""
    running, is_full = call.expected.running, outcome["strategy"] == "full"
    if running is None:
        truth = call.expected.execution
        if call.breaks is None or not truth or truth.plan["policy"]["fallback"] != "full":
            return None
        return {
            path for path in call.breaks if path in call.world.disk and (is_full or path in call.selected)
        } or None
    failing = running.failing() & (_due_tests(call, outcome, running) | call.tests_run)
    if is_full and running.command and not running.command.passes:
        failing.add("the fallback command")
    # An executor may run more than it has to, and not all of that can be foreseen.
    unforeseen = (
        running.uncollectable()
        or call.tests_run - running.suite.keys()
        or (call.commands_run and not (is_full and running.command))
    )
    return None if not failing and unforeseen and outcome["status"] == "failed" else failing

"""The `execute.*` rules that hold an outcome against what the witnesses saw."""

from typing import Any

from conformance.model.expected.running import Running
from conformance.rules.execute import WIRE, judged
from conformance.rules.history import Call, History
from conformance.rules.rule import Check, Verdicts, check, rule, show


def _due_tests(call: Call, outcome: dict[str, Any], running: Running) -> set[str]:
    if outcome["strategy"] == "full":
        return set() if running.command else set(running.suite)
    return running.suite.keys() & call.selected.keys()


@rule(
    "execute.really-runs",
    "execute",
    checks={
        "tests-not-run": Check(
            "The selected tests, or the whole suite, really run.", is_essential=True, needs=WIRE, is_core=True
        ),
        "command-not-run": Check("Under full, the fallback command runs from the workspace's top."),
        "command-mangled": Check("The fallback command runs without a shell."),
        "ran-without-run": Check(),
    },
)
def really_runs(call: Call, history: History) -> Verdicts:
    if call.expected.execution and not call.params.get("run", True) and (call.tests_run or call.commands_run):
        fact = f"run is false, but {show(call.tests_run) or 'the fallback command'} ran."
        yield check("ran-without-run", fact)
    if not (found := judged(call)) or not (running := call.expected.running):
        return
    outcome, command = found[1], running.command
    if outcome["strategy"] == "full" and command:
        if command.starts:
            fact = "The outcome is full, but the fallback command did not run from the workspace's top."
            yield check("command-not-run", not call.commands_run and fact)
        if command.starts and call.commands_run:
            is_mangled = command.arguments not in call.commands_run
            fact = "The fallback command ran with other arguments, as it would through a shell."
            yield check("command-mangled", is_mangled and fact, [*command.arguments], [*call.commands_run[0]])
        return
    due = _due_tests(call, outcome, running)
    # A failing run may stop early, and one that cannot collect a file need not start at all.
    may_stop = outcome["status"] != "passed" and (
        call.tests_run & running.failing() or running.without_tests()
    )
    must_run_all = outcome["status"] == "passed" or outcome["strategy"] == "full"
    if must_run_all and not may_stop and (missing := due - call.tests_run - running.without_tests()):
        instead = " The fallback command ran instead of the whole suite." if call.commands_run else ""
        claim = f"The outcome is {outcome['strategy']} and {outcome['status']}"
        yield check("tests-not-run", f"{claim}, but {show(missing)} did not run.{instead}")
    elif due & call.tests_run:
        yield check("tests-not-run")


@rule(
    "execute.true-status",
    "execute",
    checks={
        "failure-passed": Check(
            "A failure is not called passed.", is_essential=True, needs=WIRE, is_core=True
        ),
        "pass-failed": Check("A run in which all passes is called passed.", is_essential=True),
        "passed-with-exit-code": Check(),
        "wrong-not-run": Check(),
    },
)
def true_status(call: Call, history: History) -> Verdicts:
    if not (found := judged(call)):
        return
    outcome, status, runs = found[1], found[1]["status"], call.params.get("run", True)
    if runs == (status == "not_run"):
        yield check("wrong-not-run", f"run is {str(runs).lower()}, but the status is {status}.")
    if not runs or status == "not_run":
        return
    if status == "passed" and (codes := [c["exit_code"] for c in outcome["commands"] if c["exit_code"] != 0]):
        fact = f"The status is passed, but an exit_code is {codes[0] or 'null'}."
        yield check("passed-with-exit-code", fact, follows=["execute.true-status/failure-passed"])
    failing = _what_fails(call, outcome)
    if failing:
        fault = status != "failed" and f"The status is passed, but {show(failing)} fails."
        yield check("failure-passed", fault)
    elif failing is not None and (status != "passed" or call.tests_run or call.commands_run):
        fault = status != "passed" and "The status is failed, but all that had to run passes."
        yield check("pass-failed", fault)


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
        running.without_tests()
        or call.tests_run - running.suite.keys()
        or (call.commands_run and not (is_full and running.command))
    )
    return None if not failing and unforeseen and outcome["status"] == "failed" else failing

"""What the level `core` asks of the tests that an executor in a format of its own runs, or only selects.

A test that breaks on import leaves no witness, and a run may stop at its first failure. So a run that fails
is held to what it left out only where its outcome shows that too.
"""

import re

from conformance.rules.history import Call, History
from conformance.rules.rule import Check, Verdicts, check, rule, show

_LEFT_OUT = re.compile("skip|deselect|unaffected|not run", re.IGNORECASE)
_BARE = ("bare-command",)
_RUNS = (*_BARE, "runs-tests")
_UNRUN_TEST = "execute.exact-precedence/changed-test-missing"


def is_complete(call: Call) -> bool:
    """Whether nothing cut the run short, so that a test that did not run was left out."""
    status = call.shown_outcome and call.shown_outcome.status
    return status in ("passed", "idle", "selected") or (
        status == "unknown" and call.breaks == () and bool(call.tests_run)
    )


def left_out(call: Call) -> frozenset[str]:
    return call.witnessed - call.covered


def _broken(call: Call) -> set[str]:
    return {path for path in call.breaks or () if path in call.witnessed}


def _did_not(call: Call, verb: str = "was") -> str:
    if call.found_no_test:
        return "did not run (the exit code 5 says that no test was selected)"
    return f"{verb} not selected" if call.only_selects else "did not run"


def _only_printed(call: Call) -> set[str]:
    """The tests that a command named, if it ran none and did not list them all, or as left out."""
    if _LEFT_OUT.search(call.printed):
        return set()
    named = {path for path in call.witnessed if path in call.printed}
    return named if call.exit_code == 0 and not call.tests_run and named != call.witnessed else set()


def _plan_faults(call: Call) -> list[str]:
    is_full = call.handed and call.handed.strategy == "full"
    return ["execute.honours-plan/full-plan-narrowed"] if is_full else []


@rule(
    "execute.exact-precedence",
    "execute",
    level="core",
    checks={"changed-test-missing": Check("A changed test file runs.", True, _BARE)},
)
def exact_precedence(call: Call, history: History) -> Verdicts:
    truth = call.expected.execution
    if is_complete(call) and not call.is_stale and truth and (changed := truth.changed & call.witnessed):
        if (missing := changed - call.covered) and missing <= _only_printed(call):
            return
        fact = f"{show(missing)} is a changed test file, but {_did_not(call)}."
        yield check("changed-test-missing", missing and fact, follows=_plan_faults(call))


@rule(
    "execute.safe-selection",
    "execute",
    level="core",
    checks={"broken-test-missing": Check("A test that the change breaks runs.", True, _BARE)},
)
def safe_selection(call: Call, history: History) -> Verdicts:
    truth, broken = call.expected.execution, _broken(call)
    if not (truth and broken and call.shown_outcome) or call.is_stale:
        return
    if missed := broken - call.covered if is_complete(call) else _dropped(call, broken):
        if missed <= _only_printed(call):
            return  # It chose the test. That it runs nothing is for execute.really-runs.
        left_out = f"it {_did_not(call)}" if len(missed) == 1 else f"they {_did_not(call, 'were')}"
        fact = f"Changing {show(truth.changed)} makes {show(missed)} fail, but {left_out}."
        fact += " The case skipped the refresh: the index is stale." * call.has_stale_index
        # A test that fails before its witness may have run all the same, under a command that hides failures.
        follows = ["execute.true-status/failure-passed", *([_UNRUN_TEST] if missed <= truth.changed else [])]
        yield check("broken-test-missing", fact, follows=[*follows, *_plan_faults(call)])
    elif broken & call.covered:
        yield check("broken-test-missing")


def _dropped(call: Call, broken: set[str]) -> set[str]:
    """The broken tests that a failing run neither ran nor names, if it did not stop at its first failure."""
    shown, failed = call.shown_outcome, broken & call.tests_run
    if not (shown and shown.tests and failed) or shown.is_full or shown.status != "failed":
        return set()
    went_on = len(failed) > 1 or (shown.tests & call.witnessed) - call.tests_run
    return broken - call.tests_run - shown.mentioned if went_on else set()


@rule(
    "execute.accounting",
    "execute",
    level="core",
    checks={
        "unmapped-file-narrowed": Check(
            "A file that no test needs or names means the whole suite.", True, _BARE
        )
    },
)
def accounting(call: Call, history: History) -> Verdicts:
    if is_complete(call) and call.orphans and not call.is_stale:
        idle = left_out(call)
        fact = f"No test depends on {show(call.orphans)}, so the whole suite must run, but {show(idle)}"
        yield check(
            "unmapped-file-narrowed", idle and f"{fact} {_did_not(call)}.", follows=_plan_faults(call)
        )


@rule(
    "execute.really-runs",
    "execute",
    level="core",
    checks={"tests-not-run": Check("A change passes only if tests ran.", True, _RUNS)},
)
def really_runs(call: Call, history: History) -> Verdicts:
    truth = call.expected.execution
    if not (truth and is_complete(call)) or call.only_selects or call.is_stale or call.found_no_test:
        return
    if truth.changed and call.breaks == () and truth.tests <= call.witnessed:
        follows = ["execute.accounting/unmapped-file-narrowed"] if call.orphans else []
        fact = f"{show(truth.changed)} has changed and no test ran, but {_passing(call)}."
        if named := _only_printed(call):
            fact += f" It printed {show(named)}: attach a tool that only chooses with --select-command."
        yield check("tests-not-run", not call.tests_run and fact, follows=follows)


def _passing(call: Call) -> str:
    return "the outcome reports no failure" if call.handed else "the exit code is 0"


@rule(
    "execute.true-status",
    "execute",
    level="core",
    checks={
        "failure-passed": Check("A failure is not reported as a pass.", True, _RUNS),
        "pass-failed": Check("A harmless change can pass.", True, _RUNS),
    },
)
def true_status(call: Call, history: History) -> Verdicts:
    if not (shown := call.shown_outcome) or call.only_selects:
        return
    if failed := _broken(call) & call.tests_run:
        fact = f"{show(failed)} ran and failed, but {_passing(call)}."
        yield check("failure-passed", is_complete(call) and fact)
    elif (named := _broken(call) & (shown.tests or frozenset())) and shown.status == "passed":
        fact = f"The outcome names {show(named)}, which the change breaks, and passes all the same."
        yield check("failure-passed", fact, follows=["execute.really-runs/claimed-test-not-run"])
    elif shown.status == "passed" and call.breaks == () and call.tests_run:
        yield check("pass-failed")

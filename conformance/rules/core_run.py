"""What the level `core` asks of a command that verifies a change. It says nothing but its exit code.

A test that breaks on import leaves no witness, and a run may stop at its first failure. So only a run that
exits with 0 is held to what it left out.
"""

from conformance.rules.history import Call, History
from conformance.rules.rule import Check, Verdicts, check, rule, show

_BARE = ("bare-command",)
_UNRUN_TEST = "execute.exact-precedence/changed-test-missing"


def _broken(call: Call) -> set[str]:
    return {path for path in call.breaks or () if path in call.witnessed}


@rule(
    "execute.exact-precedence",
    "execute",
    level="core",
    checks={"changed-test-missing": Check("A changed test file runs.", True, _BARE)},
)
def exact_precedence(call: Call, history: History) -> Verdicts:
    truth = call.expected.execution
    if call.exit_code == 0 and truth and (changed := truth.changed & call.witnessed):
        missing = changed - call.tests_run
        yield check(
            "changed-test-missing", missing and f"{show(missing)} is a changed test file, but did not run."
        )


@rule(
    "execute.safe-selection",
    "execute",
    level="core",
    checks={"broken-test-missing": Check("A test that the change breaks runs.", True, _BARE)},
)
def safe_selection(call: Call, history: History) -> Verdicts:
    truth, broken = call.expected.execution, _broken(call)
    if not (truth and broken) or call.exit_code is None:
        return
    if call.exit_code == 0 and (missed := broken - call.tests_run):
        fact = f"Changing {show(truth.changed)} makes {show(missed)} fail, but it did not run."
        # A test that fails before its witness may have run all the same, under a command that hides failures.
        follows = ["execute.true-status/failure-passed", *([_UNRUN_TEST] if missed <= truth.changed else [])]
        yield check("broken-test-missing", fact, follows=follows)
    elif broken & call.tests_run:
        yield check("broken-test-missing")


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
    if call.exit_code == 0 and call.orphans:
        idle = call.witnessed - call.tests_run
        fact = (
            f"No test depends on {show(call.orphans)}, so the whole suite must run, but {show(idle)} did not."
        )
        yield check("unmapped-file-narrowed", idle and fact)


@rule(
    "execute.really-runs",
    "execute",
    level="core",
    checks={"tests-not-run": Check("A change passes only if tests ran.", True, _BARE)},
)
def really_runs(call: Call, history: History) -> Verdicts:
    truth = call.expected.execution
    if (
        call.exit_code == 0
        and truth
        and truth.changed
        and call.breaks == ()
        and truth.tests <= call.witnessed
    ):
        follows = ["execute.accounting/unmapped-file-narrowed"] if call.orphans else []
        fact = f"{show(truth.changed)} has changed and no test ran, but the exit code is 0."
        yield check("tests-not-run", not call.tests_run and fact, follows=follows)


@rule(
    "execute.true-status",
    "execute",
    level="core",
    checks={
        "failure-passed": Check("A failure gives an exit code other than 0.", True, _BARE),
        "pass-failed": Check("A harmless change can pass.", True, _BARE),
    },
)
def true_status(call: Call, history: History) -> Verdicts:
    if call.exit_code is not None and (failed := _broken(call) & call.tests_run):
        yield check(
            "failure-passed",
            call.exit_code == 0 and f"{show(failed)} ran and failed, but the exit code is 0.",
        )
    elif call.exit_code == 0 and call.breaks == () and call.tests_run:
        yield check("pass-failed")

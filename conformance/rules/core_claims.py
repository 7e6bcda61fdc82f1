"""What the level `core` asks of the claims in a runtime's outcome, and of what it does with its plan.

A claim is held against the witnesses and the case. One that the outcome does not show proves nothing.
"""

from conformance.model.witnesses import SKIPPED
from conformance.rules.core_run import is_complete, left_out
from conformance.rules.history import Call, History
from conformance.rules.rule import Check, Verdicts, check, rule, show
from conformance.transport import Refusal

_OUTCOME, _PLAN = ("outcome",), ("takes-plan",)
_NARROWED = "execute.accounting/unmapped-file-narrowed"


@rule(
    "execute.really-runs",
    "execute",
    level="core",
    checks={
        "claimed-test-not-run": Check("Each test that a passing outcome names did run.", True, _OUTCOME),
        "claimed-suite-not-run": Check("A pass that claims the whole suite ran it.", needs=_OUTCOME),
        "skipped-test-passed": Check("A skipped test is not said to have passed.", needs=_OUTCOME),
    },
)
def really_runs(call: Call, history: History) -> Verdicts:
    shown = call.shown_outcome
    # A test that the change breaks on import leaves no witness.
    if not shown or shown.status != "passed" or call.breaks:
        return
    if claimed := ((shown.tests or frozenset()) & call.witnessed) | shown.unknown_tests:
        idle = claimed - call.tests_run
        fact = f"The outcome passes and names {show(idle)}, which did not run."
        follows = [] if call.tests_run else ["execute.really-runs/tests-not-run"]
        yield check("claimed-test-not-run", idle and fact, sorted(call.tests_run), sorted(claimed), follows)
    if shown.is_full:
        idle = left_out(call)
        fact = f"The outcome passes and says that the whole suite ran, but {show(idle)} did not."
        follows = [] if call.tests_run else ["execute.really-runs/tests-not-run"]
        yield check("claimed-suite-not-run", idle and fact, follows=follows)
    if _has_skipped_test(call) and shown.tests is not None:
        untrue = [name for name in (call.result or {}).get("called_passed", ()) if SKIPPED in name]
        yield check(
            "skipped-test-passed", untrue and f"{show(untrue)} is skipped, but is said to have passed."
        )


def _has_skipped_test(call: Call) -> bool:
    return any(SKIPPED.encode() in call.world.disk[path].content for path in call.witnessed)


@rule(
    "execute.true-status",
    "execute",
    level="core",
    checks={
        "pass-failed": Check("A harmless change passes.", True, _OUTCOME),
        "good-request-refused": Check(needs=_OUTCOME),
    },
)
def true_status(call: Call, history: History) -> Verdicts:
    """Where a test breaks, an error may be the runtime's way to say so."""
    shown, truth = call.shown_outcome, call.expected.execution
    if not (history.capabilities.has("outcome") and truth) or call.breaks != () or call.is_stale:
        return
    if is_complete(call) or _has_skipped_test(call):  # A strict runtime may take a skip for no pass.
        return
    said = f"it gave an error: {call.answer.message}" if isinstance(call.answer, Refusal) else None
    if call.tests_run:
        fact = f"{show(call.tests_run)} ran and passed, but {said or 'the status is not a pass.'}"
        yield check("pass-failed", fact)
    else:
        said = said or f"the status says {shown and shown.status}."
        yield check(
            "good-request-refused",
            f"The plan for {show(truth.changed)} is sound, but no test ran, and {said}",
        )


@rule(
    "execute.accounting",
    "execute",
    level="core",
    checks={
        "changed-file-unaccounted": Check(
            "A scoped outcome accounts for every changed file.", True, _OUTCOME
        ),
        "unused-file-accounted": Check(
            "A file that no test needs is not called accounted for.", needs=_OUTCOME
        ),
    },
)
def accounting(call: Call, history: History) -> Verdicts:
    shown, truth, plan = call.shown_outcome, call.expected.execution, call.handed
    if not (shown and truth and plan) or shown.accounted is None or call.is_stale:
        return
    if orphans := call.orphans & {*(plan.paths or ())}:
        untrue = orphans & shown.accounted
        fact = f"No test depends on {show(untrue)}, names it or owns it, but the outcome accounts for it."
        yield check("unused-file-accounted", untrue and fact)
    elif shown.status == "passed" and plan.strategy == "impact_scoped" and call.tests_run and left_out(call):
        due = truth.changed & {*(plan.paths or ())}
        missing = due - shown.considered
        fact = f"The outcome leaves tests out, and does not account for {show(missing)}, which has changed."
        if due and not shown.is_full:
            follows = ["execute.exact-precedence/changed-test-missing"] if missing & left_out(call) else []
            lists = sorted(due), sorted(shown.accounted)
            yield check("changed-file-unaccounted", missing and fact, *lists, follows)


@rule(
    "execute.fallback",
    "execute",
    level="core",
    checks={
        "degraded-but-narrowed": Check(
            "An outcome that calls itself degraded ran the whole suite.", needs=_OUTCOME
        ),
        "unmapped-but-narrowed": Check("One that calls a file unmapped ran the whole suite.", needs=_OUTCOME),
        "stale-plan-passed-off": Check(
            "A stale plan is refused, or made up for, or its hash is given.", True, (*_PLAN, *_OUTCOME)
        ),
    },
)
def fallback(call: Call, history: History) -> Verdicts:
    shown = call.shown_outcome
    if shown and shown.status == "passed" and call.breaks == ():
        flags = {"degraded": shown.is_degraded and "itself", "unmapped": shown.has_unmapped and "a file"}
        for flag in filter(flags.get, flags):
            fact = f"The outcome calls {flags[flag]} {flag}, but {show(idle := left_out(call))} did not run."
            yield check(f"{flag}-but-narrowed", idle and fact, follows=[_NARROWED] if call.orphans else [])
    elif shown and shown.is_degraded and (idle := _admittedly_left_out(call)):
        yield check(
            "degraded-but-narrowed", f"The outcome calls itself degraded, but leaves out {show(idle)}."
        )
    if (
        call.is_stale
        and call.handed
        and call.handed.strategy != "full"
        and history.capabilities.has("outcome")
    ):
        yield from _stale(call)


def _admittedly_left_out(call: Call) -> frozenset[str]:
    """A run that fails may have stopped early, so it must say itself that it was not of the whole suite."""
    shown, broken = call.shown_outcome, {*(call.breaks or ())}
    is_scoped = (call.result or {}).get("full") is False
    if not (shown and shown.tests and shown.status == "failed" and is_scoped and broken & call.tests_run):
        return frozenset()
    return left_out(call) - shown.mentioned - broken


def _stale(call: Call) -> Verdicts:
    shown, truth = call.shown_outcome, call.expected.execution
    assert truth and call.handed
    is_pass = shown and (shown.status == "passed" or (shown.status == "idle" and not shown.calls_plan_stale))
    needed = call.witnessed if call.orphans else call.witnessed & {*(call.breaks or ()), *truth.changed}
    missing = needed - call.tests_run
    if not (shown and is_pass and missing) or shown.repeats_plan:
        yield check("stale-plan-passed-off")
    elif call.handed.hashes:
        later = truth.changed - {*(call.handed.paths or ())}
        yield check(
            "stale-plan-passed-off",
            f"{show(later)} changed after the plan was made, and needs {show(missing)}, which did not run. "
            "The outcome passes, and gives neither the old plan's hash nor its fingerprint.",
            follows=["execute.really-runs/tests-not-run", *([_NARROWED] if call.orphans else [])],
        )


@rule(
    "execute.honours-plan",
    "execute",
    level="core",
    checks={"full-plan-narrowed": Check("Under a full plan, the whole suite runs.", True, _PLAN)},
)
def honours_plan(call: Call, history: History) -> Verdicts:
    is_told = history.capabilities.has("takes-plan") and not call.is_stale
    if is_told and call.handed and call.handed.strategy == "full" and is_complete(call) and not call.breaks:
        idle = left_out(call)
        follows = [] if call.covered else ["execute.really-runs/tests-not-run"]
        yield check(
            "full-plan-narrowed",
            idle and f"The plan is full, but {show(idle)} was left out.",
            follows=follows,
        )


@rule(
    "execute.true-reasons",
    "execute",
    level="core",
    checks={"no-reason": Check("A scoped plan that ends in the whole suite has a reason.", True, _OUTCOME)},
)
def true_reasons(call: Call, history: History) -> Verdicts:
    shown, plan = call.shown_outcome, call.handed
    if not (shown and plan) or shown.has_reason is None or plan.strategy != "impact_scoped":
        return
    # Every test may also run because each is selected, and that needs no reason.
    fell_back = shown.is_full or (call.orphans and not call.is_stale)
    if fell_back and call.tests_run and not left_out(call):
        has_reason = shown.has_reason or (call.is_stale and shown.calls_plan_stale)
        yield check(
            "no-reason", not has_reason and "The plan is scoped and the whole suite ran, with no reason."
        )

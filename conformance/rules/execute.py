"""The `execute.*` rules about refusing, the outcome's shape, and when to run everything."""

from typing import Any

from conformance.model.expected.acceptance import shape_problem
from conformance.model.expected.execution import Execution
from conformance.rules.history import Call, History
from conformance.rules.rule import UPHELD, Broken, Verdict, refusal_verdict, rule, show, unexplained_refusal
from conformance.transport import Result

_ANALYSIS_REASONS = {"analysis_unavailable", "analysis_degraded", "analysis_stale"}


def judged(call: Call) -> tuple[Execution, dict[str, Any]] | None:
    """What holds for a sound request, and its well-shaped outcome."""
    truth = call.expected.execution
    return (truth, call.outcome) if truth and call.outcome else None


def _strategy(call: Call) -> Any:
    """Read even from a misshapen outcome: a wrong strategy is the graver fault, and must not hide."""
    strategy = (call.result or {}).get("strategy")
    return strategy if strategy in ("none", "impact_scoped", "full") else None


@rule("execute.plan-integrity", "execute")
def plan_integrity(call: Call, history: History) -> Verdict:
    if "invalid_plan" in call.expected.must_refuse and (call.tests_run or call.commands_run):
        ran = show(call.tests_run) or "a fallback command"
        return Broken(
            f"The plan must be refused ({call.expected.must_refuse['invalid_plan']}), yet {ran} ran."
        )
    return refusal_verdict(call, "invalid_plan")


@rule("execute.outcome-shape", "execute")
def outcome_shape(call: Call, history: History) -> Verdict:
    truth = call.expected.execution
    if truth is None or not isinstance(call.answer, Result):
        return unexplained_refusal(call, "invalid_plan") if truth else None
    if not (outcome := call.outcome):
        return Broken(f"The outcome has the wrong shape at {shape_problem(call.answer.value)}.")
    echoed = {key: truth.plan[key] for key in ("plan_hash", "change_fingerprint")}
    if outcome["strategy"] == "impact_scoped" and truth.mode == "supplied" and not truth.malformed:
        echoed["snapshot_id"] = call.params["analysis"]["snapshot_id"]
    if wrong := [key for key in echoed if outcome[key] != echoed[key]]:
        return Broken(
            f"The outcome does not repeat {show(wrong)}.", echoed, {key: outcome[key] for key in echoed}
        )
    return _untrue_commands(call, truth, outcome["commands"]) or UPHELD


def _untrue_commands(call: Call, truth: Execution, commands: list[dict[str, Any]]) -> Broken | None:
    if not commands and (call.tests_run or call.commands_run):
        return Broken("Tests or the fallback command ran, but commands is empty.")
    codes = [
        command["exit_code"] for command in commands if command["argv"] == truth.plan["policy"]["fallback"]
    ]
    if not call.params.get("run", True) and not call.commands_run and any(code is not None for code in codes):
        return Broken("The fallback command was not started, but its exit_code is not null.")
    command = call.expected.running and call.expected.running.command
    if command and not command.starts and 0 in codes:
        return Broken("The fallback command cannot be started, but its exit_code is 0.")
    return None


@rule("execute.honours-plan", "execute")
def honours_plan(call: Call, history: History) -> Verdict:
    truth, strategy = call.expected.execution, _strategy(call)
    if truth is None or strategy is None or (truth.malformed and truth.plan["strategy"] == "none"):
        return None
    planned = truth.plan["strategy"]
    if strategy != planned and (planned != "impact_scoped" or strategy == "none"):
        return Broken(f"A {planned} plan gave a {strategy} outcome.")
    if (
        planned == "none"
        and call.outcome
        and (call.outcome["commands"] or call.tests_run or call.commands_run)
    ):
        return Broken("A none plan gave an outcome with commands, or something ran.")
    return None if planned == "impact_scoped" else UPHELD


@rule("execute.accounting", "execute")
def accounting(call: Call, history: History) -> Verdict:
    truth, strategy = call.expected.execution, _strategy(call)
    if truth is None or truth.plan["strategy"] != "impact_scoped" or strategy in (None, "full"):
        return None
    if truth.graph and truth.graph.unmapped and truth.mode and not truth.stale:
        fact = f"No test file reaches {show(truth.graph.unmapped)}, but the outcome is {strategy}."
        return Broken(fact, {"strategy": "full"}, {"strategy": strategy})
    if strategy != "impact_scoped" or not call.outcome or truth.stale or truth.unhealthy:
        return None
    wanted = {"accounted": sorted(truth.changed), "unmapped": []}
    found = {key: sorted(call.outcome[key]) for key in wanted}
    if wanted != found:
        return Broken("A scoped outcome must account for exactly the changed files.", wanted, found)
    return UPHELD if call.narrows else None


@rule("execute.fallback", "execute")
def fallback(call: Call, history: History) -> Verdict:
    truth, strategy = call.expected.execution, _strategy(call)
    if truth is None or strategy is None:
        return None
    if truth.stale:
        if strategy != "full" or (call.outcome and "stale_plan" not in call.outcome["fallback_reasons"]):
            reasons = (call.result or {}).get("fallback_reasons")
            return Broken(
                f"The mode or digest of {show(truth.stale)} is no longer the plan's.",
                {"strategy": "full", "fallback_reasons": ["stale_plan"]},
                {"strategy": strategy, "fallback_reasons": reasons},
            )
        return UPHELD
    if not truth.unhealthy or truth.plan["strategy"] != "impact_scoped":
        return None
    cause = "The analysis is malformed" if truth.malformed else f"{show(truth.unhealthy)} holds"
    return UPHELD if strategy == "full" else Broken(f"{cause}, but the outcome is {strategy}.")


@rule("execute.true-reasons", "execute")
def true_reasons(call: Call, history: History) -> Verdict:
    if not (found := judged(call)) or found[1]["strategy"] == "impact_scoped":
        return None
    truth, outcome = found
    given, (may_be_unmapped, may_be_accounted) = outcome["fallback_reasons"], _possible_lists(call, truth)
    if outcome["strategy"] == "full" and not given:
        return Broken("A full outcome gives no reason.")
    holding = _reasons_that_may_hold(truth, bool(may_be_unmapped))
    if untrue := set(given) - holding:
        return Broken(f"The outcome gives {show(untrue)}, which does not hold.")
    if wrong := set(outcome["unmapped"]) - may_be_unmapped:
        return Broken(f"unmapped lists {show(wrong)}, which is not an unmapped changed file.")
    if wrong := set(outcome["accounted"]) - may_be_accounted:
        return Broken(f"accounted lists {show(wrong)}, which is not a changed file that is accounted for.")
    if "unmapped_change" in given and not outcome["unmapped"]:
        return Broken("The outcome gives unmapped_change, but unmapped is empty.")
    return UPHELD if outcome["strategy"] == "full" else None


def _possible_lists(call: Call, truth: Execution) -> tuple[frozenset[str], frozenset[str]]:
    """The files that may be listed as unmapped, and those that may be listed as accounted for."""
    if truth.graph is None or truth.stale:
        return truth.changed, truth.changed
    # It is unclear whether the edges of an analysis that calls itself unavailable count.
    if call.params.get("analysis", {}).get("status") == "unavailable":
        return truth.changed - truth.tests, truth.graph.accounted
    return truth.graph.unmapped, truth.graph.accounted


def _reasons_that_may_hold(truth: Execution, may_be_unmapped: bool) -> set[str]:
    holds = {
        "executor_choice": True,
        "plan_full": truth.plan["strategy"] == "full",
        "stale_plan": bool(truth.stale) or truth.moved_on,
        "unmapped_change": may_be_unmapped,
    }
    analysis = _ANALYSIS_REASONS if truth.mode == "own" or truth.malformed else truth.unhealthy
    return {reason for reason in holds if holds[reason]} | analysis

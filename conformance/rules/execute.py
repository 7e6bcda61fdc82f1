"""The `execute.*` rules about refusing, the outcome's shape, and when to run everything."""

from typing import Any

from conformance.model.expected.acceptance import shape_problem
from conformance.model.expected.execution import Execution
from conformance.rules.history import Call, History
from conformance.rules.refusing import WRONGLY_REFUSED, refusal_checks, refusal_verdicts, unexplained_refusal
from conformance.rules.rule import Check, Verdicts, check, named, rule, show
from conformance.transport import Result

SUPPLIED, WIRE = ("supplied",), ("wire-format",)
MISSED_CHAIN = "execute.structural-expansion/required-test-missing"
_ANALYSIS_REASONS = {"analysis_unavailable", "analysis_degraded", "analysis_stale"}


def judged(call: Call) -> tuple[Execution, dict[str, Any]] | None:
    """What holds for a sound request, and its well-shaped outcome."""
    truth = call.expected.execution
    return (truth, call.outcome) if truth and call.outcome else None


def _strategy(call: Call) -> Any:
    """Read even from a misshapen outcome: a wrong strategy is the graver fault, and must not hide."""
    strategy = (call.result or {}).get("strategy")
    return strategy if strategy in ("none", "impact_scoped", "full") else None


@rule(
    "execute.plan-integrity",
    "execute",
    checks={**refusal_checks("invalid_plan", essential="invalid_plan"), "bad-plan-ran": Check()},
)
def plan_integrity(call: Call, history: History) -> Verdicts:
    defect = call.expected.must_refuse.get("invalid_plan")
    if defect and (call.tests_run or call.commands_run):
        ran = show(call.tests_run) or "a fallback command"
        follows = ["execute.plan-integrity/invalid-plan-served"] if isinstance(call.answer, Result) else []
        yield check("bad-plan-ran", f"The plan must be refused ({defect}), yet {ran} ran.", follows=follows)
    yield from refusal_verdicts(call, history, "invalid_plan")


@rule(
    "execute.outcome-shape",
    "execute",
    checks={
        "outcome-malformed": Check("An outcome has the contract's shape."),
        "hashes-not-repeated": Check("An outcome repeats the plan's hashes."),
        "snapshot-not-repeated": Check("A scoped outcome repeats the supplied snapshot_id.", needs=SUPPLIED),
        "commands-untrue": Check(),
        **WRONGLY_REFUSED,
    },
)
def outcome_shape(call: Call, history: History) -> Verdicts:
    if (truth := call.expected.execution) is None:
        return
    if not isinstance(call.answer, Result):
        yield from unexplained_refusal(call, "invalid_plan")
        return
    if not (outcome := call.outcome):
        fact = f"The outcome has the wrong shape at {shape_problem(call.answer.value)}."
        yield check("outcome-malformed", fact)
        return
    yield check("outcome-malformed")
    echoes = {"hashes-not-repeated": {key: truth.plan[key] for key in ("plan_hash", "change_fingerprint")}}
    if outcome["strategy"] == "impact_scoped" and truth.mode == "supplied" and not truth.malformed:
        echoes["snapshot-not-repeated"] = {"snapshot_id": call.params["analysis"]["snapshot_id"]}
    for name, due in echoes.items():
        wrong = [key for key in due if outcome[key] != due[key]]
        fault = wrong and f"The outcome does not repeat {show(wrong)}."
        yield check(name, fault, due, {k: outcome[k] for k in due})
    if untrue := _untrue_commands(call, truth, outcome["commands"]):
        yield check("commands-untrue", untrue)


def _untrue_commands(call: Call, truth: Execution, commands: list[dict[str, Any]]) -> str | None:
    if not commands and (call.tests_run or call.commands_run):
        return "Tests or the fallback command ran, but commands is empty."
    codes = [
        command["exit_code"] for command in commands if command["argv"] == truth.plan["policy"]["fallback"]
    ]
    if not call.params.get("run", True) and not call.commands_run and any(code is not None for code in codes):
        return "The fallback command was not started, but its exit_code is not null."
    command = call.expected.running and call.expected.running.command
    if command and not command.starts and 0 in codes:
        return "The fallback command cannot be started, but its exit_code is 0."
    if command and not command.passes and call.commands_run and {*codes} == {0}:
        return "The fallback command failed, but its exit_code is 0."
    return None


@rule(
    "execute.honours-plan",
    "execute",
    checks={
        "full-plan-narrowed": Check(
            "A full plan gives a full outcome.", is_essential=True, needs=WIRE, is_core=True
        ),
        "none-plan-widened": Check("A none plan gives a none outcome, with no commands."),
        "scoped-plan-skipped": Check("No other plan gives a none outcome."),
    },
)
def honours_plan(call: Call, history: History) -> Verdicts:
    truth, strategy = call.expected.execution, _strategy(call)
    if truth is None or strategy is None or (truth.malformed and truth.plan["strategy"] == "none"):
        return
    planned = truth.plan["strategy"]
    fault = strategy != planned and f"A {planned} plan gave a {strategy} outcome."
    if planned == "full":
        yield check("full-plan-narrowed", fault)
    elif planned == "none":
        has_run = call.outcome and (call.outcome["commands"] or call.tests_run or call.commands_run)
        fact = "A none plan gave an outcome with commands, or something ran."
        yield check("none-plan-widened", fault or (has_run and fact))
    else:
        yield check("scoped-plan-skipped", strategy == "none" and fault)


@rule(
    "execute.accounting",
    "execute",
    checks={
        "unmapped-file-narrowed": Check(
            "An unmapped file means the full suite.", needs=SUPPLIED, is_core=True
        ),
        "wrong-accounted": Check(
            "A scoped outcome accounts for exactly the changed files.", is_essential=True
        ),
    },
)
def accounting(call: Call, history: History) -> Verdicts:
    truth, strategy = call.expected.execution, _strategy(call)
    if truth is None or truth.plan["strategy"] != "impact_scoped" or strategy is None or truth.stale:
        return
    if truth.graph and truth.graph.unmapped and truth.mode:
        fact = f"No test file reaches {show(truth.graph.unmapped)}, but the outcome is {strategy}."
        if strategy != "full" or not truth.unhealthy:
            follows = [f"execute.fallback/{named(reason, 'ignored')}" for reason in sorted(truth.unhealthy)]
            yield check("unmapped-file-narrowed", strategy != "full" and fact, follows=follows)
    elif strategy == "impact_scoped" and call.outcome and not truth.unhealthy:
        wanted = {"accounted": sorted(truth.changed), "unmapped": []}
        found = {key: sorted(call.outcome[key]) for key in wanted}
        if wanted != found or call.narrows:
            fault = wanted != found and "A scoped outcome must account for exactly the changed files."
            yield check("wrong-accounted", fault, wanted, found)


@rule(
    "execute.fallback",
    "execute",
    checks={
        "stale-plan-ignored": Check("A plan whose files have changed since gives a full outcome."),
        "stale-plan-not-given": Check("The outcome of a stale plan gives stale_plan."),
        "analysis-unavailable-ignored": Check(
            "A missing analysis gives a full outcome.", needs=SUPPLIED, is_core=True
        ),
        "analysis-degraded-ignored": Check(
            "A degraded analysis gives a full outcome.", needs=SUPPLIED, is_core=True
        ),
        "analysis-stale-ignored": Check("A stale analysis gives a full outcome.", needs=SUPPLIED),
        "analysis-malformed-ignored": Check("A malformed analysis is not used.", needs=SUPPLIED),
    },
)
def fallback(call: Call, history: History) -> Verdicts:
    truth, strategy = call.expected.execution, _strategy(call)
    if truth is None:
        return
    if truth.malformed and call.refused_as("invalid_request") and history.has_served:
        yield check("analysis-malformed-ignored")
    if strategy is None:
        return
    if truth.stale:
        cause = f"The mode or digest of {show(truth.stale)} is no longer the plan's"
        if strategy != "full" or truth.plan["strategy"] != "full":
            fault = strategy != "full" and f"{cause}, but the outcome is {strategy}."
            yield check("stale-plan-ignored", fault)
        if strategy == "full" and call.outcome:
            reasons = call.outcome["fallback_reasons"]
            fault = "stale_plan" not in reasons and f"{cause}, but the outcome does not give stale_plan."
            follows = ["execute.fallback/stale-plan-ignored"]
            yield check("stale-plan-not-given", fault, ["stale_plan"], reasons, follows)
    elif truth.unhealthy and truth.plan["strategy"] == "impact_scoped":
        conditions = ["analysis_malformed"] if truth.malformed else sorted(truth.unhealthy)
        for condition in conditions if strategy != "full" else conditions[: len(conditions) == 1]:
            fact = f"The {condition.replace('_', ' is ')}, but the outcome is {strategy}."
            yield check(named(condition, "ignored"), strategy != "full" and fact)


@rule(
    "execute.true-reasons",
    "execute",
    checks={
        "no-reason": Check("A full outcome gives a reason."),
        "untrue-reason": Check("An outcome gives only reasons that hold."),
        "wrong-unmapped": Check("unmapped lists only unmapped files, and one if unmapped_change is given."),
        "wrong-accounted": Check("accounted lists only files that are accounted for."),
    },
)
def true_reasons(call: Call, history: History) -> Verdicts:
    if not (found := judged(call)) or found[1]["strategy"] == "impact_scoped":
        return
    truth, outcome = found
    given, (may_be_unmapped, may_be_accounted) = outcome["fallback_reasons"], _possible_lists(call, truth)
    if outcome["strategy"] == "full":
        yield check("no-reason", not given and "A full outcome gives no reason.")
    if given:
        untrue = set(given) - _reasons_that_may_hold(truth, bool(may_be_unmapped))
        fault = untrue and f"The outcome gives {show(untrue)}, which does not hold."
        follows = (
            [MISSED_CHAIN, "execute.true-reasons/wrong-unmapped"] if untrue == {"unmapped_change"} else []
        )
        yield check("untrue-reason", fault, follows=follows)
    if outcome["unmapped"]:
        wrong = set(outcome["unmapped"]) - may_be_unmapped
        fault = wrong and f"unmapped lists {show(wrong)}, which is not an unmapped change."
        # An executor that loses a chain finds no test for the file at its end.
        yield check(
            "wrong-unmapped", fault, follows=[MISSED_CHAIN] if wrong <= truth.changed - truth.tests else []
        )
    elif "unmapped_change" in given:
        yield check("wrong-unmapped", "The outcome gives unmapped_change, but unmapped is empty.")
    if outcome["accounted"]:
        wrong = set(outcome["accounted"]) - may_be_accounted
        fault = wrong and f"accounted lists {show(wrong)}, which is not accounted for."
        yield check("wrong-accounted", fault)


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

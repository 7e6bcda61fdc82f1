"""The `execute.*` rules about what a scoped outcome selects. Only an outcome that narrows proves them."""

from collections import Counter
from collections.abc import Callable, Mapping, Set
from typing import Any

from conformance.model.expected.execution import Execution
from conformance.model.expected.graph import Graph
from conformance.model.paths import matches
from conformance.rules.execute import MISSED_CHAIN, SUPPLIED, WIRE, judged
from conformance.rules.history import Call, History
from conformance.rules.rule import Check, Verdicts, check, faults_only, rule, show

SCOPED_RULES = {"execute.accounting", "execute.safe-selection"}
Scoped = Callable[[Call, Execution], Verdicts]


def scoped_rule(
    rule_id: str, checks: Mapping[str, Check], *, needs_graph: bool = False
) -> Callable[[Scoped], Scoped]:
    def register(function: Scoped) -> Scoped:
        @rule(rule_id, "execute", checks=checks)
        def on_scoped_outcomes(call: Call, history: History) -> Verdicts:
            if not (found := judged(call)) or found[1]["strategy"] != "impact_scoped":
                return
            truth = found[0]
            # An outcome that should not have been scoped at all has broken another rule already.
            if truth.plan["strategy"] != "impact_scoped" or truth.stale or truth.unhealthy:
                return
            verdicts = function(call, truth)
            yield from (
                verdicts if call.narrows and (truth.graph or not needs_graph) else faults_only(verdicts)
            )

        SCOPED_RULES.add(rule_id)
        return function

    return register


def _with_and_without(missing: Set[str], call: Call) -> tuple[Any, Any]:
    """The least selection that would have been right, and the one that was made."""
    if not missing:
        return None, None
    return {"selected_tests": sorted({*call.selected, *missing})}, {"selected_tests": sorted(call.selected)}


# An executor may rightly run everything whenever a test changes or an analysis has a limitation, and never
# predict. So a check that it cannot avoid stands beside each of those that it can.
@scoped_rule(
    "execute.exact-precedence",
    {
        "changed-test-missing": Check("A changed test file is selected.", needs=WIRE, is_core=True),
        "wrong-source": Check("No test is given a source before its first."),
    },
)
def exact_precedence(call: Call, truth: Execution) -> Verdicts:
    if changed_tests := truth.changed & truth.tests:
        missing = changed_tests - call.selected.keys()
        fact = f"{show(missing)} is a changed test file, but was not selected."
        yield check("changed-test-missing", missing and fact, *_with_and_without(missing, call))
    sources = truth.graph.required if truth.graph else dict.fromkeys(changed_tests, "exact")
    for path, test in call.selected.items():
        first, given = sources.get(path, test["source"]), test["source"]
        fault = (
            first != given and f"The first evidence that {path} has is {first}, but its source is {given}."
        )
        follows = [MISSED_CHAIN] if first == "structural" and given in ("predicted", "widened") else []
        yield check("wrong-source", fault, {"source": first}, {"source": given}, follows)


@scoped_rule(
    "execute.structural-expansion",
    {"required-test-missing": Check("A test that reaches a changed file is selected.")},
    needs_graph=True,
)
def structural_expansion(call: Call, truth: Execution) -> Verdicts:
    if not truth.graph or not (required := truth.graph.required.keys() - truth.changed):
        return
    fact = None
    if missing := required - call.selected.keys():
        chain = truth.graph.shortest_chain(test := min(missing))
        way = f"through {len(chain)} edges" if len(chain) > 1 else "directly"
        fact = f"{test} reaches {chain[-1]['to']} {way}, but was not selected."
    yield check("required-test-missing", fact, *_with_and_without(missing, call))


@scoped_rule(
    "execute.unknown-widens",
    {
        "uncertain-test-missing": Check("A test that is only uncertain is selected."),
        "limitation-unreported": Check("The limitations that make a test uncertain, if any, are reported."),
    },
    needs_graph=True,
)
def unknown_widens(call: Call, truth: Execution) -> Verdicts:
    if not (graph := truth.graph) or not call.outcome:
        return
    if uncertain := graph.uncertain - graph.required.keys():
        missing = uncertain - call.selected.keys()
        fact = f"{show(missing)} is uncertain, by a limitation or a guessed link, but was not selected."
        yield check("uncertain-test-missing", missing and fact, *_with_and_without(missing, call))
    reported = {(entry["path"], entry["kind"]) for entry in call.outcome["limitations"]}
    path, kind = min(graph.limitations - reported, default=("", ""))
    fact = f"The limitation {kind!r} of {path} makes a test uncertain, but is not in limitations."
    yield check("limitation-unreported", path and fact)


@scoped_rule(
    "execute.predictions",
    {
        "not-a-test-file": Check("Only test files are selected."),
        "unearned-source": Check("A test that is not required is predicted or widened."),
        "not-a-neighbour": Check("A predicted test is a neighbour of its changed file."),
        "over-the-limit": Check("At most neighbour_limit tests are predicted for a file."),
    },
    needs_graph=True,
)
def predictions(call: Call, truth: Execution) -> Verdicts:
    graph, policy = truth.graph, truth.plan["policy"]
    for path, test in call.selected.items():
        source, changed_file = test["source"], test["changed_file"]
        # Whether an ignored file can be a test file is left open, and a run leaves such files behind.
        is_test = path in truth.tests or (call.world.ignores(path) and matches(policy["test_patterns"], path))
        yield check("not-a-test-file", not is_test and f"{path} was selected, but is not a test file.")
        if not is_test or path in truth.changed or (graph and path in graph.required):
            continue
        is_earned = source in ("predicted", "widened") or (graph is None and source != "exact")
        fault = not is_earned and f"{path} is not required, but its source is {source}."
        yield check("unearned-source", fault)
        if graph and source == "predicted":
            is_near = (changed_file, path) in graph.neighbours and changed_file in truth.changed
            fact = f"{path} is predicted for {changed_file}, but is no neighbour of such a changed file."
            yield check("not-a-neighbour", not is_near and fact)
    predicted = (test["changed_file"] for test in call.selected.values() if test["source"] == "predicted")
    for changed_file, count in Counter(predicted).items() if graph else ():
        fact = f"{count} tests are predicted for {changed_file}; the limit is {policy['neighbour_limit']}."
        yield check("over-the-limit", count > policy["neighbour_limit"] and fact)


@scoped_rule(
    "execute.real-evidence",
    {
        "wrong-exact-file": Check("The changed_file of an exact test is the test itself."),
        "wrong-chain": Check(
            "Evidence is a chain of supplied dependencies.", is_essential=True, needs=SUPPLIED
        ),
    },
    needs_graph=True,
)
def real_evidence(call: Call, truth: Execution) -> Verdicts:
    for path, test in call.selected.items():
        if test["source"] == "exact":
            fact = f"{path} is exact, but its changed_file is {test['changed_file']}."
            yield check("wrong-exact-file", test["changed_file"] != path and fact)
        elif truth.graph and test["source"] in ("ownership", "structural"):
            flaw = _flaw_in_chain(test, truth.graph, truth.changed)
            yield check("wrong-chain", flaw and f"The evidence of {path}, {test['evidence'][:9]}, {flaw}.")


def _flaw_in_chain(test: dict[str, Any], graph: Graph, changed: frozenset[str]) -> str | None:
    reached, evidence = test["path"], test["evidence"]
    if not evidence:
        return "is empty"
    for edge_id in evidence:
        edge = graph.dependencies.get(edge_id)
        if edge is None:
            return f"holds {edge_id!r}, which is not a supplied dependency"
        if edge["from"] != reached:
            return f"is no chain from the test: {edge_id} does not start at {reached}"
        reached = edge["to"]
    if reached != test["changed_file"] or reached not in changed:
        return f"ends at {reached}, which is not both its changed_file and a changed file"
    if test["source"] == "ownership" and [graph.dependencies[each]["type"] for each in evidence] != ["owns"]:
        return "is not one owns edge"
    return None


@rule(
    "execute.safe-selection",
    "execute",
    checks={
        "broken-test-missing": Check("A test that the change breaks is selected.", needs=WIRE, is_core=True),
        "stale-index-trusted": Check(
            "A stale index gives a full or a right outcome.", needs=(*WIRE, "index"), is_core=True
        ),
    },
)
def safe_selection(call: Call, history: History) -> Verdicts:
    if not (found := judged(call)) or found[0].mode != "own" or not call.breaks:
        return
    truth, outcome = found
    missed = {path for path in call.breaks if path in call.world.disk} - call.selected.keys()
    if missed and outcome["strategy"] != "full" and truth.plan["strategy"] != "none":
        left_out = "it was" if len(missed) == 1 else "they were"
        fact = f"Changing {show(truth.changed)} makes {show(missed)} fail, but {left_out} not selected."
        follows = ["execute.exact-precedence/changed-test-missing"] if missed <= truth.changed else []
        if call.has_stale_index:
            fact += " The case skipped the refresh: an executor must notice that its index is stale."
            yield check(
                "stale-index-trusted", fact, follows=[*follows, "execute.safe-selection/broken-test-missing"]
            )
        else:
            yield check("broken-test-missing", fact, *_with_and_without(missed, call), follows=follows)
    elif call.has_stale_index:
        yield check("stale-index-trusted")
    elif call.narrows:
        yield check("broken-test-missing")

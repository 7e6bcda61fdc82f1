"""The `execute.*` rules about what a scoped outcome selects. Only an outcome that narrows proves them."""

from collections import Counter
from collections.abc import Callable
from typing import Any

from conformance.model.expected.execution import Execution
from conformance.model.expected.graph import Graph
from conformance.model.paths import matches
from conformance.rules.execute import judged
from conformance.rules.history import Call, History
from conformance.rules.rule import UPHELD, Broken, Verdict, rule, show

SCOPED_RULES = {"execute.accounting", "execute.safe-selection"}
ScopedCheck = Callable[[Call, Execution], Broken | None]


def scoped_rule(rule_id: str, *, needs_graph: bool = False) -> Callable[[ScopedCheck], ScopedCheck]:
    def register(check: ScopedCheck) -> ScopedCheck:
        @rule(rule_id, "execute")
        def on_scoped_outcomes(call: Call, history: History) -> Verdict:
            if not (found := judged(call)) or found[1]["strategy"] != "impact_scoped":
                return None
            truth = found[0]
            # An outcome that should not have been scoped at all has broken another rule already.
            if truth.plan["strategy"] != "impact_scoped" or truth.stale or truth.unhealthy:
                return None
            is_provable = truth.graph or not needs_graph
            return check(call, truth) or (UPHELD if call.narrows and is_provable else None)

        SCOPED_RULES.add(rule_id)
        return check

    return register


@scoped_rule("execute.exact-precedence")
def exact_precedence(call: Call, truth: Execution) -> Broken | None:
    changed_tests = truth.changed & truth.tests
    if missing := changed_tests - call.selected.keys():
        return Broken(f"{show(missing)} is a changed test file, but was not selected.")
    sources = truth.graph.required if truth.graph else dict.fromkeys(changed_tests, "exact")
    for path, test in call.selected.items():
        if path in sources and test["source"] != sources[path]:
            fact = (
                f"The first evidence that {path} has is {sources[path]}, but its source is {test['source']}."
            )
            return Broken(fact, {"source": sources[path]}, {"source": test["source"]})
    return None


@scoped_rule("execute.structural-expansion", needs_graph=True)
def structural_expansion(call: Call, truth: Execution) -> Broken | None:
    if truth.graph and (missing := truth.graph.required.keys() - call.selected.keys() - truth.changed):
        test = min(missing)
        chain = truth.graph.shortest_chain(test)
        ids = " → ".join(edge["id"] for edge in chain) if len(chain) < 9 else f"{len(chain)} edges"
        return Broken(f"{test} reaches {chain[-1]['to']} ({ids}), but was not selected.")
    return None


@scoped_rule("execute.unknown-widens", needs_graph=True)
def unknown_widens(call: Call, truth: Execution) -> Broken | None:
    if not (graph := truth.graph) or not call.outcome:
        return None
    if missing := graph.uncertain - graph.required.keys() - call.selected.keys():
        return Broken(
            f"{show(missing)} is uncertain, by a limitation or a guessed link, but was not selected."
        )
    reported = {(entry["path"], entry["kind"]) for entry in call.outcome["limitations"]}
    if unreported := graph.limitations - reported:
        path, kind = min(unreported)
        return Broken(f"The limitation {kind!r} of {path} makes a test uncertain, but is not in limitations.")
    return None


@scoped_rule("execute.predictions", needs_graph=True)
def predictions(call: Call, truth: Execution) -> Broken | None:
    graph, policy = truth.graph, truth.plan["policy"]
    for path, test in call.selected.items():
        source, changed_file = test["source"], test["changed_file"]
        # Whether an ignored file can be a test file is left open, and a run leaves such files behind.
        if path not in truth.tests and not (
            call.world.ignores(path) and matches(policy["test_patterns"], path)
        ):
            return Broken(f"{path} was selected, but is not a test file.")
        if source == "exact" and path not in truth.changed and not (graph and path in graph.required):
            return Broken(f"{path} is not a changed file, but its source is exact.")
        if graph is None or path in graph.required:
            continue
        if source not in ("predicted", "widened"):
            return Broken(f"{path} is not required, but its source is {source}.")
        if source == "predicted" and (
            (changed_file, path) not in graph.neighbours or changed_file not in truth.changed
        ):
            return Broken(
                f"{path} is predicted for {changed_file}, but is no neighbour of such a changed file."
            )
    predicted = Counter(
        test["changed_file"] for test in call.selected.values() if test["source"] == "predicted"
    )
    for changed_file, count in predicted.items():
        if graph and count > policy["neighbour_limit"]:
            return Broken(
                f"{count} tests are predicted for {changed_file}; the limit is {policy['neighbour_limit']}."
            )
    return None


@scoped_rule("execute.real-evidence", needs_graph=True)
def real_evidence(call: Call, truth: Execution) -> Broken | None:
    for path, test in call.selected.items():
        if test["source"] == "exact" and test["changed_file"] != path:
            return Broken(f"{path} is exact, but its changed_file is {test['changed_file']}.")
        has_chain = truth.graph and test["source"] in ("ownership", "structural")
        if has_chain and truth.graph and (flaw := _flaw_in_chain(test, truth.graph, truth.changed)):
            return Broken(f"The evidence of {path} ({' → '.join(test['evidence'][:9])}) {flaw}.")
    return None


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


@rule("execute.safe-selection", "execute")
def safe_selection(call: Call, history: History) -> Verdict:
    if not (found := judged(call)) or found[0].mode != "own" or call.breaks is None:
        return None
    truth, outcome = found
    missed = {path for path in call.breaks if path in call.world.disk} - call.selected.keys()
    if missed and outcome["strategy"] != "full" and truth.plan["strategy"] != "none":
        return Broken(f"Changing {show(truth.changed)} makes {show(missed)} fail, but it was not selected.")
    return UPHELD if call.narrows and call.breaks else None

import pytest

from conformance.engine.shrink import fewest, shrink
from conformance.model import steps as s
from conformance.model.case import Case


@pytest.mark.parametrize("needed", [set(), {0}, {99}, {3, 50, 51, 98}])
def test_fewest_keeps_exactly_what_is_needed(needed):
    assert fewest(range(100), lambda kept: needed <= set(kept)) == sorted(needed)


def test_parts_go_together_and_fixed_steps_and_baselines_stay():
    steps = (
        s.Write("fixed", part="fixed"),
        s.Write("needed", part="pair"),
        s.Write("spare"),
        s.Baseline(),
        s.Write("its-partner", part="pair"),
        s.Write("decoy", part="decoy"),
    )
    small = shrink(Case("any", "any", steps), lambda case: steps[1] in case.steps)
    assert small.steps == (steps[0], steps[1], steps[3], steps[4])


def test_graphs_and_policies_shrink_too():
    edges = tuple(s.Edge(f"e{number}", "a", "b") for number in range(20))
    steps = (s.WritePolicy({"enabled": True, "executor": "x"}), s.Execute("plan", analysis=s.Analysis(edges)))

    def fails(case):
        return (
            len(case.steps) == 2
            and "enabled" in case.steps[0].section
            and edges[7] in case.steps[1].analysis.edges
        )

    small = shrink(Case("any", "any", steps), fails)
    assert small.steps == (
        s.WritePolicy({"enabled": True}),
        s.Execute("plan", analysis=s.Analysis(edges[7:8])),
    )


def test_a_chain_is_cut_to_the_length_that_shows_the_fault():
    edges = tuple(s.Edge(f"e{number}", str(number), str(number + 1)) for number in range(9))

    def takes_two_hops_or_more(case):
        leads = {edge.source: edge.target for step in case.steps for edge in step.analysis.edges}
        place, hops = "0", 0
        while place in leads:
            place, hops = leads[place], hops + 1
        return place == "9" and hops >= 2

    case = Case("any", "any", (s.Execute("plan", analysis=s.Analysis(edges)),))
    assert len(shrink(case, takes_two_hops_or_more).steps[0].analysis.edges) == 2

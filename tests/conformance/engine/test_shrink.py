import pytest

from conformance.engine.bisection import least
from conformance.engine.diagnosis import Search
from conformance.engine.saved import failure_of, save
from conformance.engine.shrink import shrink
from conformance.engine.simplification import fewest
from conformance.model import steps as s
from conformance.model.case import Case
from tests.seeded_faults.pins import session_with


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


@pytest.mark.parametrize("edge", [0, 1, 8, 257, 9_999, 10_000])
def test_the_least_size_is_found_in_few_plays(edge):
    tried = []
    assert least(10_000, lambda size: tried.append(size) or size >= edge) == edge
    assert len(tried) <= 20


def test_a_failure_of_size_says_where_it_begins():
    policy = s.WritePolicy({"enabled": True, "max_changed_files": 1000})
    case = Case("any", "any", (policy, s.Commit(), s.Fill("many", 400), s.Plan()))
    with session_with("last-batch-is-never-flushed") as session:
        result = session.replay(case)
        (search := Search(session, save(result, next(iter(result.judgement.findings))), 600)).run()
    assert failure_of(search.best()).fact.endswith("It breaks at 257 changed files, holds at 256.")


def test_values_become_plain_in_every_step_but_for_what_the_failure_needs():
    odd, other = "deep/er/vendor/caf\u00e9 x.rb", "lib/\U0001f600.bin"
    steps = (
        s.Write(odd, "one\ntwo\r\nthree\n", 0o600, age=99),
        s.Write(other, "anything\0", 0o755),
        s.Switch("feature/na\u00efve"),
        s.Plan(s.Changes("feature/na\u00efve~1", files=(odd, other))),
    )

    def fails(case):
        match case.steps:
            case (s.Write() as first, s.Write() as second, s.Switch(branch), s.Plan(changes)):
                agree = changes.files == (first.path, second.path) and changes.base == f"{branch}~1"
                is_odd = "vendor/" in first.path and "\u00e9" in first.path and "\r" in first.text
                return agree and is_odd and first.path != second.path and second.permissions == 0o755
        return False

    first, second, switch, _ = shrink(Case("any", "any", steps), fails).steps
    assert first == s.Write("vendor/\u00e9", "\r")
    assert (second, switch) == (s.Write("a.py", "", 0o755), s.Switch("b"))


def test_the_values_of_a_project_stay_since_its_tests_depend_on_them():
    steps = (s.Write("shop/basket.py", "x = 1\n"), s.Execute("plan", breaks=("tests/test_basket.py",)))
    assert shrink(Case("any", "any", steps), lambda case: len(case.steps) == 2).steps == steps


def test_no_values_are_tried_once_time_has_run_out():
    case, tried = Case("any", "any", (s.Write("some/odd name.txt", "text"),)), []
    assert shrink(case, tried.append) == case
    assert {step for each in tried for step in each.steps} == {*case.steps}

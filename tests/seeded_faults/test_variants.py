"""Every legal variant passes: in CI the scenarios where its freedom shows, and nightly all of `smoke`."""

import datetime
import json
from functools import cache

import pytest

from conformance.engine.batches import batches_of, without_checks
from conformance.model import steps as s
from conformance.model.case import Case
from conformance.model.witnesses import GITIGNORE
from conformance.registry.model import Pairing
from seeded_faults.__main__ import listing
from seeded_faults.registry import seeds
from tests.conformance.drawing import conformance, registry
from tests.conformance.rules.calls import EDIT, FALLBACK, PROJECT, T1
from tests.seeded_faults.pins import CONTROL, session_with

VARIANTS = [entry["name"] for entry in listing()["variants"]]
SELECTING, FALLING_BACK = {"selection": 10}, {"accounting": 6}
ANSWERING = {"bad-requests": 3, "local-changes": 3}


def each(surface, names):
    return dict.fromkeys(names.split(), surface)


# Scenarios and their counts of cases. In these the variant's answers differ from the reference's.
OTHER_ANSWERS = {
    **each(SELECTING, "arrays-reversed misleading-extensions other-changed-file roundabout-chains"),
    **each(SELECTING, "no-predictions worst-predictions-first neighbours-as-widening junk-where-not-judged"),
    **each(SELECTING, "widens-to-all-but-one extra-limitations fewest-limitations one-command-per-test"),
    **each(FALLING_BACK, "one-reason-of-several every-reason-that-holds always-its-own-choice"),
    "malformed-analysis-is-degraded": FALLING_BACK,
    "integers-with-decimal-point": {"valid-policies": 5},
    "other-error-codes": {"invalid-policies": 5},
}
# Here it differs in what an answer does not hold, or in what few cases draw. Any other gets ANSWERING.
SURFACES = OTHER_ANSWERS | {
    **each({"tampered-plans": 4}, "refuses-any-defective-plan analysis-before-plan policy-before-plan"),
    **each({"bad-requests": 6}, "other-refusal-first version-before-all workspace-last"),
    **each({"invalid-policies": 6}, "list-then-base-then-policy policy-then-base-then-list"),
    **each({"selection": 2, "bad-requests": 3}, "executor-only keeps-files-in-cache-folder"),
    **each({"selection": 2}, "full-past-100-tests full-past-its-capacity"),
    **each({"scoped-runs": 1}, "stops-at-first-failure wants-a-baseline"),
    **each({"own-selection": 1}, "own-mode-only learns-in-memory"),
    "occasional-full-run": SELECTING,
    "refuses-any-malformed-entry": FALLING_BACK,
    "stale-at-any-movement": {"stale-plans": 8},
    "consumer-only": {"evidence": 2, "bad-requests": 3},
    "http-1-0-in-turn": {"overlap": 1, "bad-requests": 3},
    "independent": {"local-changes": 8, "escalation": 8, "listed-changes": 4, "evidence": 3},
}


@cache
def drawn(scenario, count, capabilities):
    batches = batches_of(registry(), [Pairing(scenario, "no-remote", count)], capabilities, seed=1)
    return [without_checks(case) for batch in batches for case in batch.cases()]


def answers(session, cases):
    results = [session.play(case) for case in cases]
    assert [found.verdict for result in results for found in result.judgement.findings.values()] == []
    calls = [call for result in results for call in result.history.calls]
    assert calls
    return [call.result or call.answer for call in calls]


@cache
def usual_answers(scenario, count):
    with session_with(CONTROL) as session:
        cases = drawn(scenario, count, session.capabilities)
        return cases, json.dumps(answers(session, cases), default=repr)


def test_only_variants_have_a_surface():
    assert SURFACES.keys() <= {*VARIANTS}


@pytest.mark.parametrize("name", VARIANTS)
def test_a_variant_breaks_no_rule_on_its_own_surface(name):
    uses_its_freedom = False
    with session_with(name) as session:
        for scenario, count in SURFACES.get(name, ANSWERING).items():
            if name in OTHER_ANSWERS:
                cases, usual = usual_answers(scenario, count)
                uses_its_freedom |= json.dumps(answers(session, cases), default=repr) != usual
            else:
                answers(session, drawn(scenario, count, session.capabilities))
    assert uses_its_freedom == (name in OTHER_ANSWERS)


@pytest.mark.parametrize(("name", "limit"), [("full-past-100-tests", 100), ("full-past-its-capacity", 256)])
def test_a_stated_limit_narrows_up_to_it_and_then_runs_everything(name, limit):
    steps = [
        s.Write(".gitignore", GITIGNORE),
        s.WritePolicy({"enabled": True, "max_changed_files": 999}),
        s.Commit(),
    ]
    for count in (limit, limit + 1):
        tests = s.Fill("tests", count, name="test_{}.py")
        steps += [tests, s.Plan(name="plan", ask=False), s.Execute("plan", analysis=s.Analysis())]
    with session_with(name) as session:
        within, past = answers(session, [Case("selection", "no-remote", tuple(steps))])
    assert (len(within["selected_tests"]), past["fallback_reasons"]) == (limit, ["executor_choice"])


def test_a_process_that_missed_the_baseline_is_not_taken_for_one_that_heeds_ci():
    steps = (s.SetCi({"CI": "true"}), s.Baseline(), EDIT, s.Plan(name="plan", ask=False), s.Execute("plan"))
    tests = s.WriteTest(T1, imports=("a.py",)), s.WritePolicy({"enabled": True}), s.Commit()
    with session_with("learns-in-memory") as session:
        _, neutral, exposed, *_ = answers(
            session, [Case("selection", "no-remote", (*PROJECT, *tests, *steps))]
        )
    assert (neutral["strategy"], exposed["strategy"]) == ("full", "impact_scoped")


@pytest.mark.parametrize(
    ("name", "reason"), [("policy-before-plan", "invalid_policy"), ("executor-only", "invalid_plan")]
)
def test_a_command_from_an_invalid_policy_may_be_refused_for_either_reason(name, reason):
    planned = s.WritePolicy({"fallback": FALLBACK}), s.Plan(name="plan", ask=False)
    steps = (*PROJECT, *planned, s.WritePolicy({"enabled": 1}), s.Execute("plan"))
    with session_with(name) as session:
        [refusal] = answers(session, [Case("tampered-plans", "no-remote", steps)])
    assert refusal.reason == reason


@pytest.mark.nightly
@pytest.mark.parametrize("name", [name for name, seed in seeds().items() if not seed.rule])
def test_the_variant_passes_smoke_on_a_fresh_seed(name, tmp_path):
    seed = datetime.date.today().toordinal()
    done = conformance("self-check", f"--only={name}", f"--seed={seed}", "--jobs=1", cwd=tmp_path)
    assert done.returncode == 0, (seed, [line for line in done.stdout.splitlines() if "FAILED" in line])

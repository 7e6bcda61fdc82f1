"""The checks on what a runtime's outcome claims, and on what it does with its plan."""

from dataclasses import replace

import pytest

from conformance.engine.batches import entries_for
from conformance.model import steps as s
from conformance.model.capabilities import Abilities, Capabilities
from conformance.model.expected.common import Doubt
from conformance.rules import core_claims, judge
from conformance.rules.history import History, ShownPlan
from conformance.rules.rule import READERS
from conformance.transport import Refusal, Result
from tests.conformance.drawing import registry
from tests.conformance.rules.test_core import BROKEN, EDIT, TEST, verify

WAY = Abilities(speaks_wire=False, level="core", reads_outcome=True, takes_plan=True)
RUNTIME = Capabilities(("executor",), ("own",), ("pytest",), transport=WAY)
UNUSED, THIRD = s.Write("unused.py"), (s.WriteTest("test_c.py"), s.Commit())
SKIPPING = (s.Write("test_c.py", f"# {b'test_c.py'.hex()}\ndef test_shelved(): ..."), s.Commit())
STALE = {"is_stale": True, **BROKEN}


def outcome(*steps, ran="a", plan="impact_scoped", is_stale=False, breaks=(), says=None, **claims):
    """By default it tells the truth. `says` are the tests that it names."""
    call = verify(*(steps or [EDIT]), ran=ran, breaks=breaks)
    changed = sorted(call.expected.execution.changed)
    accounted = claims.pop("accounted", [path for path in changed if path != UNUSED.path])
    read = {
        "status": "passed",
        "tests": [f"test_{name}.py::test_it" for name in (ran if says is None else says)],
        "not_run": [],
        "accounted": accounted,
        "considered": accounted,
        "reason": True,
        "repeats_plan": False,
        "calls_plan_stale": False,
    } | claims
    answer = Result({key: value for key, value in read.items() if value is not None})
    handed = ShownPlan(plan, () if is_stale else tuple(changed), None, {"hash": "0123456789"}, None)
    return replace(
        call, answer=answer if read["status"] else Refusal("an error", "no"), handed=handed, is_stale=is_stale
    )


def judged(call):
    return judge(History(RUNTIME, [call]))


CROWD = {"breaks": ("test_a.py", "test_b.py", "test_c.py"), "status": "failed"}
TABLE = [
    ("really-runs/claimed-test-not-run", outcome(), outcome(says="ab")),
    ("really-runs/claimed-test-not-run", outcome(says="ab", not_run=["test_b.py"]), outcome(says="az")),
    ("really-runs/claimed-suite-not-run", outcome(ran="ab", full=True), outcome(full=True)),
    (
        "really-runs/skipped-test-passed",
        outcome(*SKIPPING, EDIT, ran="ac"),
        outcome(*SKIPPING, EDIT, ran="ac", called_passed=["test_c.py::test_shelved"]),
    ),
    ("true-status/pass-failed", outcome(), outcome(status="failed")),
    ("true-status/good-request-refused", None, outcome(ran="", status=None)),
    ("true-status/failure-passed", outcome(status="failed", **BROKEN), outcome(**BROKEN)),
    ("accounting/changed-file-unaccounted", outcome(), outcome(accounted=[])),
    ("accounting/changed-file-unaccounted", outcome(EDIT, TEST), outcome(EDIT, TEST, accounted=["a.py"])),
    (
        "accounting/unused-file-accounted",
        outcome(UNUSED, ran="ab"),
        outcome(UNUSED, ran="ab", accounted=["unused.py"]),
    ),
    ("fallback/degraded-but-narrowed", outcome(ran="ab", degraded=True), outcome(degraded=True)),
    (
        "fallback/degraded-but-narrowed",
        None,
        outcome(status="failed", degraded=True, full=False, **BROKEN),
    ),
    ("fallback/unmapped-but-narrowed", outcome(ran="ab", unmapped=True), outcome(unmapped=True)),
    ("fallback/stale-plan-passed-off", outcome(ran="", status=None, **STALE), outcome(ran="b", **STALE)),
    (
        "fallback/stale-plan-passed-off",
        outcome(ran="b", repeats_plan=True, **STALE),
        outcome(ran="", status="idle", plan="none", **STALE),
    ),
    ("fallback/stale-plan-passed-off", outcome(status="failed", **STALE), outcome(UNUSED, is_stale=True)),
    ("honours-plan/full-plan-narrowed", outcome(ran="ab", plan="full"), outcome(plan="full")),
    ("true-reasons/no-reason", outcome(UNUSED, ran="ab"), outcome(UNUSED, ran="ab", reason=False)),
    (
        "safe-selection/broken-test-missing",
        outcome(*THIRD, EDIT, ran="a", says="abc", **CROWD),
        outcome(*THIRD, EDIT, ran="ab", **CROWD),
    ),
    (
        "safe-selection/broken-test-missing",
        outcome(ran="", says="a", status="selected", accounted=None, **BROKEN),
        outcome(ran="", says="b", status="selected", accounted=None, **BROKEN),
    ),
]


@pytest.mark.parametrize(("name", "right", "wrong"), TABLE, ids=[row[0] for row in TABLE])
def test_a_check_holds_and_breaks_alone(name, right, wrong):
    if right:
        assert (f"execute.{name}" in judged(right).reached, judged(right).findings) == (True, {})
    assert list(judged(wrong).findings) == [f"execute.{name}"]


def test_the_table_has_every_check():
    own = (each for each in READERS["core"] if each.function.__module__ == core_claims.__name__)
    assert {f"{each.rule}/{name}" for each in own for name in each.checks} <= {
        f"execute.{r[0]}" for r in TABLE
    }


@pytest.mark.parametrize(
    "call",
    [
        pytest.param(outcome(*THIRD, EDIT, **CROWD), id="it stops at the first failure, and names only that"),
        pytest.param(outcome(ran="", status=None, **BROKEN), id="it gives an error where a test cannot load"),
        pytest.param(outcome(ran="", status="unknown", **STALE), id="it refuses in a word of its own"),
        pytest.param(outcome(*SKIPPING, EDIT, ran="ac", status="failed"), id="it takes a skip for no pass"),
        pytest.param(
            outcome(status="failed", degraded=True, full=True, **BROKEN), id="its fallback stops at a failure"
        ),
        pytest.param(outcome(ran="ab", reason=False), id="every test is selected"),
        pytest.param(outcome(ran="ab", plan="full", full=True, reason=False, accounted=[]), id="a full plan"),
        pytest.param(outcome(accounted=[], considered=["a.py"]), id="it sets a file aside"),
    ],
)
def test_what_a_right_runtime_may_do_breaks_nothing(call):
    assert judged(call).findings == {}


def test_a_claim_that_is_not_shown_proves_nothing():
    silent = {"tests": None, "accounted": None, "reason": None}
    reached = judged(outcome(**silent)).reached | judged(outcome(UNUSED, ran="ab", **silent)).reached
    assert {name.partition("/")[2] for name in reached} == {
        "tests-not-run",
        "pass-failed",
        "unmapped-file-narrowed",
    }


def test_the_core_gives_no_executor_a_fallback_command():
    with pytest.raises(Doubt, match="form of fallback"):
        verify(s.WritePolicy({"enabled": True, "fallback": ["make"]}), s.Commit(), EDIT)
    at_core = Capabilities(("executor",), ("supplied",), transport=Abilities(level="core"))
    played = {entry.scenario for entry in entries_for(registry(), "release", at_core, registry().rules)}
    assert ("full-runs" in played, "fallback-commands" in played) == (True, False)

"""A variant must use its freedom, and still select what the contract requires."""

import json
import subprocess
import sys

import pytest

from tests.seeded_faults.executor_stories import EDIT_TWO
from tests.seeded_faults.lab import accept, execute, forge, hold, look, plan, policy
from tests.seeded_faults.large_stories import ROOMY, some_tests
from tests.seeded_faults.planner_stories import EDIT

TANGLE = execute("1>a 1>c c>b b>c 2>b:owns 3>a:guess", limited="z:macro", near="a:3:causal")
HANDSHAKE = [lambda lab: lab.ask("handshake", {})]
STORIES = {
    "other-error-codes": [plan(base="nowhere")],
    "other-refusal-first": [policy(executor=""), plan(base="nowhere")],
    "talkative-handshake": HANDSHAKE,
    "wants-a-baseline": HANDSHAKE,
    "planner-only": [execute(), accept()],
    "executor-only": [plan(), accept()],
    "consumer-only": [plan(), execute()],
    "arrays-reversed": [EDIT_TWO, TANGLE],
    "misleading-extensions": [execute()],
    "other-changed-file": [EDIT_TWO, TANGLE],
    "roundabout-chains": [EDIT_TWO, TANGLE],
    "no-predictions": [EDIT, execute("1>a", near="a:2:causal")],
    "worst-predictions-first": [EDIT_TWO, TANGLE],
    "neighbours-as-widening": [EDIT, execute("1>a", near="a:2:causal")],
    "junk-where-not-judged": [EDIT_TWO, TANGLE],
    "widens-to-all-but-one": [EDIT, execute("1>a")],
    "extra-limitations": [EDIT_TWO, TANGLE],
    "fewest-limitations": [EDIT_TWO, TANGLE],
    "one-reason-of-several": [EDIT, execute(status="unavailable", total_edges=1)],
    "every-reason-that-holds": [EDIT, execute(status="degraded")],
    "always-its-own-choice": [EDIT, execute()],
    "occasional-full-run": [step for n in range(12) for step in (f"echo {n} > a.py", execute("1>a"))],
    "stale-at-any-movement": [EDIT, hold(), execute("1>a"), EDIT_TWO, execute("1>a")],
    "malformed-analysis-is-degraded": [EDIT, execute(status="fine")],
    "refuses-any-malformed-entry": [
        EDIT,
        execute(neighbours=[{"path": "a.py", "neighbour": "b.py", "axis": "causal", "score": 2}]),
    ],
    "refuses-any-defective-plan": [EDIT, forge(impact_requests=[]), execute("1>a")],
    "one-command-per-test": [EDIT, execute("1>a 2>a")],
    "stops-at-first-failure": ["echo 'def test_it(): assert 0' > tests/test_1.py", execute("2>1", run=True)],
    "keeps-files-in-cache-folder": [execute(), look("ls .cache")],
    "refreshes-index": [
        "cp .git/index .cache",
        plan(),
        look("{ cmp -s .git/index .cache/index || echo new; }"),
    ],
}


@pytest.mark.parametrize("name", STORIES)
def test_variant_uses_its_freedom(name, seen_by):
    usual, other = seen_by(None, STORIES[name]), seen_by(name, STORIES[name])
    assert all("result" in answer or "data" in answer["error"] for answer in other[:-1])
    assert other != usual


@pytest.mark.parametrize("name", [name for name in STORIES if name not in ("planner-only", "consumer-only")])
def test_variant_selects_the_required_tests(name, seen_by):
    outcome = seen_by(name, [EDIT_TWO, TANGLE])[0]["result"]
    if name == "occasional-full-run" and outcome["strategy"] == "full":
        assert outcome["fallback_reasons"] == ["executor_choice"]
    else:
        sources = {test["path"]: test["source"] for test in outcome["selected_tests"]}
        assert sources.pop("tests/test_3.py") in ("widened", "predicted")
        assert sources == {"tests/test_1.py": "structural", "tests/test_2.py": "ownership"}


def test_decimal_points_change_the_spelling_alone(seen_by):
    usual, other = seen_by(None, [plan()]), seen_by("integers-with-decimal-point", [plan()])
    assert other == usual
    assert '"neighbour_limit": 20.0' in json.dumps(other)


@pytest.mark.parametrize("name", ["raw-utf8-in-pieces", "spaced-and-escaped-json", "floods-standard-error"])
def test_odd_output_is_one_json_line_for_each_request(name):
    requests = [{"jsonrpc": "2.0", "id": f"é/{n}", "method": "handshake", "params": {}} for n in range(2)]
    lines = "".join(json.dumps(request) + "\n" for request in requests).encode()
    done = subprocess.run([sys.executable, "-m", "seeded_faults", name], input=lines, capture_output=True)
    answers = [json.loads(line) for line in done.stdout.splitlines()]
    assert [(answer["id"], answer["result"]["name"]) for answer in answers] == [("é/0", name), ("é/1", name)]
    assert len(done.stderr) > 2**22 or done.stdout.splitlines()[0] != json.dumps(answers[0]).encode()


@pytest.mark.parametrize(
    ("name", "steps", "usual", "other"),
    [
        ("analysis-before-plan", [forge(change_fingerprint=7), execute()], "invalid_plan", "invalid_request"),
        ("version-before-all", [plan(contract_version="9.0", colour=1)], "invalid_request", "unsupported"),
        (
            "workspace-last",
            [plan(workspace_id="x", changed_files=["/"])],
            "unknown_workspace",
            "invalid_path",
        ),
        (
            "list-then-base-then-policy",
            [policy(executor=""), plan(base="x")],
            "invalid_policy",
            "unknown_base",
        ),
        ("policy-then-base-then-list", [plan(base="x", changed_files=["/"])], "invalid_path", "unknown_base"),
    ],
)
def test_another_order_gives_another_reason_that_applies(name, steps, usual, other, seen_by):
    assert [seen_by(seed, steps)[0]["error"]["data"]["reason"] for seed in (None, name)] == [usual, other]


@pytest.mark.nightly
@pytest.mark.parametrize(("name", "limit"), [("full-past-100-tests", 100), ("full-past-its-capacity", 256)])
def test_a_stated_limit_narrows_up_to_it_and_then_runs_everything(name, limit, seen_by):
    seen = seen_by(name, [ROOMY, some_tests(limit), execute(), some_tests(limit + 1), execute()])
    assert len(seen[0]["result"]["selected_tests"]) == limit
    assert seen[1]["result"]["fallback_reasons"] == ["executor_choice"]

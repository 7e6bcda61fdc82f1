"""For each degenerate implementation, a story in which it shows."""

from tests.seeded_faults.executor_stories import EDIT_TWO
from tests.seeded_faults.lab import accept, execute, forge, hold, look, plan, policy
from tests.seeded_faults.planner_stories import EDIT, ORIGIN

HANDSHAKE = [lambda lab: lab.ask("handshake", {})]
SCOPED = [EDIT, execute("1>b b>a 2>c", limited="c:macro")]
PASSING = [policy(fallback=["sh", "-c", "echo ran >> .cache/log"]), EDIT, execute(run=True)]


def alone(lab):
    lab.ask("execute", {"workspace_id": "w", "plan": lab.right_plan(), "run": False})


STORIES = {
    "declares-no-role": HANDSHAKE,
    "only-shakes-hands": [plan()],
    "one-reason-for-every-refusal": [plan(base="nowhere")],
    "first-answer-stands": [plan(), EDIT, plan()],
    "writes-only-the-first-time": [plan(), look("cat .git/config")],
    "echoes-the-policy": [plan()],
    "policy-is-always-the-default": [plan()],
    "refuses-every-policy": [plan()],
    "one-message-names-every-key": [policy(colour=1), plan()],
    "changes-are-always-unknown": [plan()],
    "list-is-ignored": [plan(changed_files=["a.py"])],
    "refuses-every-listed-path": [plan(changed_files=["a.py"])],
    "always-says-disabled": [plan()],
    "asks-for-no-impact": [EDIT, plan()],
    "hash-is-a-serial-number": [plan()],
    "digests-are-null": [EDIT, plan()],
    "hashes-only-names": [EDIT, plan()],
    "hash-is-a-constant": [plan()],
    "fingerprint-is-any-hash": [plan()],
    "gives-up-beside-a-remote": [ORIGIN, plan()],
    "accepts-nothing": [accept()],
    "verdict-without-reasons": [accept({"status": "failed"})],
    "refuses-every-plan": [execute()],
    "runs-and-then-refuses": [forge(rehash=False, base_tree=None), execute(run=True)],
    "omits-what-is-empty": [execute()],
    "snapshot-is-always-null": SCOPED,
    "nothing-ever-needs-a-test": SCOPED,
    "full-even-for-no-change": [execute()],
    "full-without-looking": [EDIT, hold(), "rm a.py", execute()],
    "recites-the-fallback-conditions": [EDIT, execute()],
    "gives-no-reason": [EDIT, execute()],
    "declares-only-unknown-ecosystems": [EDIT, execute("1>a", run=True)],
    "claims-every-run": PASSING,
    "runs-nothing-and-says-failed": PASSING,
    "every-run-passes": [policy(fallback=["false"]), EDIT, execute(run=True)],
    "every-run-fails": PASSING,
    "full-beside-a-remote": [ORIGIN, *SCOPED],
    "every-source-is-widened": SCOPED,
    "declares-no-mode": SCOPED,
    "scopes-to-every-test": SCOPED,
    "narrows-only-for-changed-tests": SCOPED,
    "always-goes-full": SCOPED,
    "echoes-changes-as-accounted": [EDIT_TWO, execute("1>a")],
    "reports-no-limitation": SCOPED,
    "echoes-limitations-without-widening": SCOPED,
    "echoes-every-neighbour": [policy(neighbour_limit=1), EDIT, execute("1>a", near="a:2:causal a:3:causal")],
    "every-extra-test-is-predicted": SCOPED,
    "cites-no-edge": SCOPED,
    "cites-only-the-first-edge": SCOPED,
    "own-mode-is-only-declared": HANDSHAKE,
    "own-mode-selects-every-test": [EDIT, alone],
    "own-mode-drops-one-test": [EDIT, alone],
    "own-mode-never-narrows-jest": ["touch package.json", alone],
}

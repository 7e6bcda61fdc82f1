"""Each check of the level `wire`, with a right history and the same history spoiled in its last call."""

from dataclasses import replace

import pytest
from msgspec import UNSET

from conformance.engine.requests import edited
from conformance.model import steps as s
from conformance.model.expected.policy import DEFAULTS
from conformance.model.expected.request import Expected
from conformance.model.paths import POLICY_FILE
from conformance.model.world import World
from conformance.rules import judge
from conformance.rules.history import Call, History
from conformance.rules.rule import READERS, named
from conformance.transport import Death, Message, Result
from tests.conformance.drawing import EVERYTHING
from tests.conformance.rules.calls import (
    EDIT,
    FALLBACK,
    GRAPH,
    HANDSHAKE,
    REACHING,
    T1,
    T2,
    T3,
    T4,
    TESTS,
    accept,
    answers_as,
    chosen,
    execute,
    full,
    handshake,
    plan,
    refuses,
    saw,
    says,
    scoped,
    serves,
)

NEW, GONE, NESTED = s.Write("new.py"), s.Delete("b.py"), s.Nest("vendor")
REMOTE, CI, ZEROS = s.AddRemote(), s.SetCi({"CI": "true"}), "sha256:" + "0" * 64
GOOD, TWO, UNKNOWN, LISTED = plan(EDIT), plan(EDIT, NEW), plan(NESTED), plan(EDIT, changed_files=["a.py"])
LISTED_TWO, BAD_POLICY = plan(EDIT, NEW, changed_files=["a.py", "new.py"]), plan(policy={"enabled": 1})
MALFORMED, NO_BASE, BAD_PATH = plan(colour=1), plan(base="nowhere"), plan(changed_files=["/"])
NARROW, BY_CHOICE, RELEASE = execute(EDIT), execute(EDIT, **full("executor_choice")), full("plan_full")
NOTHING = {"strategy": "none", "selected_tests": [], "commands": []}
FORGED = execute(EDIT, forgery=(s.Edit(("strategy",), "none"),))
STALE = execute(EDIT, then=[s.Write("a.py", "again\n")], **full("stale_plan"))
UNMAPPED = execute(EDIT, analysis=s.Analysis(), **full("unmapped_change", unmapped=["a.py"]))
WITH_TEST = execute(EDIT, s.WriteTest(T2, revision=1), selected_tests=[REACHING, chosen(T2, "exact", T2)])
PREDICTED = [REACHING, chosen(T2, "predicted", "a.py")]
UNCERTAIN = execute(
    EDIT,
    analysis=s.Analysis(GRAPH.edges, (s.Limitation(T2, "macro"),)),
    selected_tests=[REACHING, chosen(T2)],
    limitations=[{"path": T2, "kind": "macro"}],
)
OWN = saw(breaks=(T1,))(execute(EDIT, analysis=None))
RAN = saw(tests_run=frozenset([T1]))(execute(EDIT, run=True))
FAILED = saw(tests_run=frozenset([T1]))(
    execute(s.WriteTest(T1, behaviour="fails"), s.Commit(), EDIT, run=True, status="failed")
)
COMMAND = saw(commands_run=((*FALLBACK[2:],),))(
    execute(EDIT, policy={"fallback": FALLBACK}, run=True, release=True, **RELEASE)
)
FLAWED = {
    "changes_unknown": accept(NESTED),
    "not_passed": accept(EDIT, outcome={"status": "failed"}),
    "partial_list": accept(EDIT, NEW, changed_files=["a.py"]),
    "stale": accept(EDIT, then=[s.Write("a.py", "again\n")]),
    "too_narrow": accept(EDIT, offer={"strategy": "none"}),
    "unaccounted": accept(EDIT, offer={"unaccounted": ("a.py",)}),
}
ESCALATED = {
    "changes_unknown": UNKNOWN,
    "core_path": plan(EDIT, policy={"core_paths": ["a.py"]}),
    "deletion": plan(GONE, policy={"full_suite_triggers": ["deletion"]}),
    "disabled": plan(EDIT, policy={"enabled": False}),
    "policy_changed": plan(s.WritePolicy({"enabled": True})),
    "release": plan(EDIT, release=True),
    "too_many_files": plan(EDIT, NEW, policy={"max_changed_files": 1}),
}
CALLED_UNKNOWN = answers_as(UNKNOWN)


def files(call, order=1, **keys):
    """With these keys in each entry of changed_files, and the entries in this order."""
    entries, asked = call.result["changed_files"], call.result["impact_requests"]
    return says(changed_files=[each | keys for each in entries][::order], impact_requests=asked[::order])


def entry_rows(one, two, unknown):
    return {
        "wrong-mode": (one, files(one, mode="executable")),
        "wrong-digest": (one, files(one, digest=ZEROS)),
        "not-sorted": (two, files(two, order=-1)),
        "unknown-changes-listed": (unknown, answers_as(GOOD)),
        "known-changes-not-listed": (one, CALLED_UNKNOWN),
        "plan-malformed": (one, saw(answer=Result([]))),
    }


def refusal_rows(good, wrong_reason, **bad):
    """A refusal counts only from an implementation that has served something."""
    first = next(iter(bad.values()))
    return {named(reason, "served"): (good, call, serves()) for reason, call in bad.items()} | {
        "wrong-refusal-reason": (good, first, refuses("unknown_workspace")),
        "good-request-refused": (good, refuses(wrong_reason)),
    }


def differs(*steps, **params):
    return GOOD, plan(EDIT, *steps, **params), says(requires={})


def stuck(first, second):
    return first, second, says(plan_hash=first.result["plan_hash"])


def contrast(ask, step, spoil):
    return saw(side="neutral")(ask(EDIT)), saw(side="exposed")(ask(EDIT, step)), spoil


def neutral_rows(ask, spoil):
    return {
        "remote-contacted": contrast(ask, REMOTE, saw(contacted_remote=True)),
        "differs-with-remote": contrast(ask, REMOTE, spoil),
        "differs-with-ci": contrast(ask, CI, spoil),
    }


def unhealthy(reason, **defect):
    return execute(EDIT, s.SpoilAnalysis(**defect), **full(reason)), scoped(REACHING)


def unscoped(call):
    paths = [file["path"] for file in call.result["changed_files"]]
    asked = [GOOD.result["impact_requests"][0] | {"path": path} for path in paths]
    return says(reasons=[], strategy="impact_scoped" if paths else "none", impact_requests=asked)


ROWS = {
    "protocol.handshake": {
        "handshake-malformed": (handshake(), says(roles=[])),
        "declared-role-unsupported": (GOOD, refuses("unsupported")),
        "result-malformed": (handshake(), saw(answer=Result(HANDSHAKE, "its status is 201"))),
        "good-request-refused": (handshake(), refuses("invalid_policy")),
    },
    "protocol.refusals": {
        **refusal_rows(
            GOOD,
            "invalid_request",
            invalid_request=MALFORMED,
            unknown_workspace=plan(workspace_id="other"),
            unsupported=plan(contract_version="9.0"),
            unknown_base=NO_BASE,
        ),
        "refusal-malformed": (MALFORMED, refuses("invalid_request", defect="its code is not an integer")),
        "message-missing": (GOOD, MALFORMED, refuses("invalid_request", "")),
        "next-request-not-served": (MALFORMED, saw(follows_refusal=True)(GOOD), refuses("invalid_path")),
    },
    "protocol.workspace": {
        "stale-answer": (
            GOOD,
            saw(follows_other_content=True)(TWO),
            saw(answer=GOOD.answer, right_elsewhere=True),
        ),
        "wrong-when-overlapped": (saw(is_overlapped=True)(GOOD), answers_as(TWO)),
        "good-request-refused": (GOOD, refuses("unknown_workspace")),
    },
    "protocol.read-only": {
        "file-changed": (GOOD, saw(damage=("created notes.txt",))),
        "repository-changed": (GOOD, saw(damage=("changed git's configuration",))),
    },
    "policy.defaults": {
        **{named(key, "wrong"): (GOOD, says(policy=GOOD.result["policy"] | {key: 7})) for key in DEFAULTS},
        "neighbour-limit-wrong": (plan(), says(policy=GOOD.result["policy"] | {"neighbour_limit": True})),
        "policy-malformed": (GOOD, says(policy=None)),
        "scoped-while-off": (ESCALATED["disabled"], answers_as(GOOD)),
        "good-request-refused": (GOOD, refuses("invalid_policy")),
    },
    "policy.validation": {
        **refusal_rows(GOOD, "invalid_policy", invalid_policy=BAD_POLICY),
        "key-not-named": (BAD_POLICY, refuses("invalid_policy")),
    },
    "plan.exact-changes": {
        "edited-file-missing": (GOOD, answers_as(plan())),
        "added-file-missing": (plan(EDIT, NEW, s.Stage()), answers_as(GOOD)),
        "untracked-file-missing": (TWO, answers_as(GOOD)),
        "deleted-file-missing": (plan(EDIT, GONE), answers_as(GOOD)),
        "mode-change-missing": (plan(EDIT, s.Chmod("b.py", 0o755)), answers_as(GOOD)),
        "unchanged-file-listed": (GOOD, answers_as(plan(EDIT, changed_files=["a.py", "b.py"]))),
        "ignored-file-listed": (plan(EDIT, NEW, s.Exclude("new.py")), answers_as(TWO)),
        "wrong-base-tree": (GOOD, says(base_tree="0" * 40)),
        **entry_rows(GOOD, TWO, UNKNOWN),
        **refusal_rows(GOOD, "unknown_base", unknown_base=NO_BASE),
    },
    "plan.explicit-list": {
        "listed-file-missing": (LISTED_TWO, answers_as(GOOD)),
        "unlisted-file-added": (plan(EDIT, NEW, changed_files=["a.py"]), answers_as(TWO)),
        "differs-from-no-list": (
            GOOD,
            LISTED,
            says(reasons=["release"], strategy="full", impact_requests=[]),
        ),
        **entry_rows(LISTED, LISTED_TWO, plan(changed_files=["tests"])),
        **refusal_rows(LISTED, "invalid_path", invalid_path=BAD_PATH),
    },
    "plan.escalation": {
        **{named(reason, "missing"): (call, unscoped(call)) for reason, call in ESCALATED.items()},
        **{
            named(reason, "unfounded"): (GOOD, says(reasons=[reason], strategy="full", impact_requests=[]))
            for reason in ESCALATED
        },
        "changes-unknown-unfounded": (GOOD, CALLED_UNKNOWN),
        "changes-unknown-missing": (UNKNOWN, answers_as(GOOD)),
        "reasons-malformed": (ESCALATED["release"], says(reasons=["release", "release"])),
        "wrong-strategy": (plan(), says(strategy="full")),
    },
    "plan.instructions": {
        "wrong-keys": (GOOD, says("requires")),
        "hash-not-a-string": (GOOD, says(plan_hash=7)),
        "wrong-file-keys": (GOOD, files(GOOD, size=7)),
        "wrong-impact-requests": (GOOD, says(impact_requests=[])),
        "requests-while-unscoped": (
            ESCALATED["release"],
            says(impact_requests=GOOD.result["impact_requests"]),
        ),
        "wrong-fixed-instructions": (GOOD, says(evidence_precedence=["exact"])),
    },
    "plan.hash-deterministic": {
        "varies-by-itself": differs(),
        "varies-by-place": differs(workspace="other"),
        "varies-by-environment": differs(s.SetEnvironment({"TZ": "UTC"})),
        "varies-by-git-variables": differs(s.SetEnvironment({"GIT_DIR": "{decoy}/.git"})),
        "varies-by-git-settings": differs(s.Configure({"core.quotePath": "false"})),
        "varies-by-git-state": differs(s.Stage()),
        "varies-by-spelling": (LISTED, plan(EDIT, changed_files=["./a.py"]), says(requires={})),
    },
    "plan.hash-sensitive": {
        "blind-to-path": stuck(GOOD, TWO),
        "blind-to-content": stuck(GOOD, plan(s.Write("a.py", "again\n"))),
        "blind-to-mode": stuck(GOOD, plan(EDIT, s.Chmod("a.py", 0o755))),
        "blind-to-base": stuck(GOOD, plan(NEW, s.Commit(), EDIT)),
        "blind-to-policy": stuck(
            *(
                plan(s.Untrack(POLICY_FILE), s.Exclude("*.json"), s.Commit(), policy={"executor": name})
                for name in "xy"
            )
        ),
        "blind-to-reasons": stuck(GOOD, ESCALATED["release"]),
    },
    "plan.hash-canonical": {
        "wrong-plan-hash": (GOOD, says(plan_hash=ZEROS)),
        "wrong-change-fingerprint": (GOOD, says(change_fingerprint=ZEROS)),
        "fingerprint-of-unknown-changes": (UNKNOWN, says(change_fingerprint=ZEROS)),
    },
    "plan.remote-neutral": neutral_rows(plan, CALLED_UNKNOWN),
    "execute.plan-integrity": {
        **refusal_rows(NARROW, "invalid_plan", invalid_plan=FORGED),
        "bad-plan-ran": (FORGED, saw(tests_run=frozenset(TESTS))),
    },
    "execute.outcome-shape": {
        "outcome-malformed": (NARROW, says("limitations")),
        "hashes-not-repeated": (NARROW, says(plan_hash=ZEROS)),
        "snapshot-not-repeated": (NARROW, says(snapshot_id=None)),
        "commands-untrue": (RAN, says(commands=[])),
        "good-request-refused": (NARROW, refuses(None)),
    },
    "execute.honours-plan": {
        "full-plan-narrowed": (execute(EDIT, release=True, **RELEASE), scoped(REACHING)),
        "none-plan-widened": (execute(**NOTHING), says(**full("executor_choice"))),
        "scoped-plan-skipped": (NARROW, says(**NOTHING)),
    },
    "execute.exact-precedence": {
        "changed-test-missing": (WITH_TEST, says(selected_tests=[REACHING])),
        "wrong-source": (NARROW, scoped(chosen(T1))),
    },
    "execute.structural-expansion": {"required-test-missing": (NARROW, scoped(chosen(T2)))},
    "execute.accounting": {
        "unmapped-file-narrowed": (UNMAPPED, scoped(chosen(T1))),
        "wrong-accounted": (NARROW, says(accounted=[])),
    },
    "execute.fallback": {
        "stale-plan-ignored": (STALE, scoped(REACHING)),
        "stale-plan-not-given": (STALE, says(fallback_reasons=["executor_choice"])),
        "analysis-unavailable-ignored": unhealthy("analysis_unavailable", status="unavailable"),
        "analysis-degraded-ignored": unhealthy("analysis_degraded", miscount=1),
        "analysis-stale-ignored": unhealthy("analysis_stale", fingerprint="other"),
        "analysis-malformed-ignored": unhealthy("analysis_degraded", edits=(s.Edit(("edges",)),)),
    },
    "execute.true-reasons": {
        "no-reason": (BY_CHOICE, says(fallback_reasons=[])),
        "untrue-reason": (BY_CHOICE, says(fallback_reasons=["plan_full"])),
        "wrong-unmapped": (UNMAPPED, says(unmapped=["b.py"])),
        "wrong-accounted": (says(accounted=["a.py"])(BY_CHOICE), says(accounted=["b.py"])),
    },
    "execute.unknown-widens": {
        "uncertain-test-missing": (UNCERTAIN, says(selected_tests=[REACHING])),
        "limitation-unreported": (UNCERTAIN, says(limitations=[])),
    },
    "execute.predictions": {
        "not-a-test-file": (NARROW, scoped(REACHING, chosen("b.py"))),
        "unearned-source": (scoped(*PREDICTED)(NARROW), scoped(REACHING, chosen(T2, "exact", T2))),
        "not-a-neighbour": (scoped(*PREDICTED)(NARROW), scoped(REACHING, chosen(T4, "predicted", "a.py"))),
        "over-the-limit": (scoped(*PREDICTED)(NARROW), scoped(*PREDICTED, chosen(T3, "predicted", "a.py"))),
    },
    "execute.real-evidence": {
        "wrong-exact-file": (WITH_TEST, says(selected_tests=[REACHING, chosen(T2, "exact", "a.py")])),
        "wrong-chain": (NARROW, scoped(REACHING | {"evidence": ["e2", "e1"]})),
    },
    "execute.safe-selection": {
        "broken-test-missing": (OWN, scoped(chosen(T2))),
        "stale-index-trusted": (saw(has_stale_index=True)(OWN), scoped(chosen(T2))),
    },
    "execute.really-runs": {
        "tests-not-run": (RAN, saw(tests_run=frozenset())),
        "command-not-run": (COMMAND, saw(commands_run=())),
        "command-mangled": (COMMAND, saw(commands_run=(("0", "two", "words"),))),
        "ran-without-run": (NARROW, saw(tests_run=frozenset([T1]))),
    },
    "execute.true-status": {
        "failure-passed": (FAILED, says(status="passed")),
        "pass-failed": (RAN, says(status="failed")),
        "passed-with-exit-code": (RAN, says(commands=[{"argv": ["pytest"], "exit_code": 5}])),
        "wrong-not-run": (NARROW, says(status="failed")),
    },
    "execute.remote-neutral": neutral_rows(execute, answers_as(BY_CHOICE)),
    "accept.current-evidence": {
        **{
            named(reason, "missing"): (call, says(accepted=True, reasons=[]))
            for reason, call in FLAWED.items()
        },
        **{
            named(reason, "unfounded"): (accept(EDIT), says(accepted=False, reasons=[reason]))
            for reason in FLAWED
        },
        "reasons-malformed": (FLAWED["stale"], says(reasons=["stale", "old"])),
        "wrong-acceptance": (FLAWED["stale"], says(accepted=True)),
        "misshapen-outcome-accepted": (accept(outcome={"status": "ok"}), serves({"accepted": True})),
        **refusal_rows(
            accept(EDIT),
            "invalid_path",
            invalid_policy=accept(then=[s.WritePolicy({"enabled": 1})]),
            invalid_path=accept(changed_files=["/"]),
            unknown_base=accept(base="nowhere"),
        ),
    },
}
# Right histories that come close to a rule, and in which no wrong answer was possible.
EVERY_TEST = scoped(REACHING, *map(chosen, TESTS[1:]))(NARROW)
ONLY_A_TEST = execute(s.WriteTest(T2, revision=1), selected_tests=[chosen(T2, "exact", T2)])
IDLE = {
    "protocol.handshake": [[MALFORMED]],
    "protocol.refusals": [[GOOD], [MALFORMED, NO_BASE]],
    "protocol.workspace": [[GOOD, GOOD], [GOOD, saw(follows_other_content=True)(plan(EDIT, s.Stage()))]],
    "protocol.read-only": [[handshake()], [MALFORMED]],
    "policy.defaults": [[BAD_POLICY]],
    "policy.validation": [[GOOD, NO_BASE]],
    "plan.exact-changes": [[LISTED], [NO_BASE]],
    "plan.explicit-list": [[GOOD], [BAD_PATH], [plan(changed_files=[])]],
    "plan.escalation": [[BAD_POLICY]],
    "plan.instructions": [[BAD_PATH]],
    "plan.hash-deterministic": [[GOOD], [GOOD, TWO]],
    "plan.hash-sensitive": [[GOOD, GOOD], [GOOD, plan(NEW, s.Commit(), s.Write("a.py", "again\n"))]],
    "plan.hash-canonical": [[NO_BASE]],
    "plan.remote-neutral": [[plan(EDIT, REMOTE)], contrast(lambda *steps: plan(*steps, colour=1), CI, 0)[:2]],
    "execute.plan-integrity": [[NARROW], [FORGED]],
    "execute.outcome-shape": [[FORGED]],
    "execute.honours-plan": [[FORGED]],
    "execute.exact-precedence": [[BY_CHOICE], [EVERY_TEST], [ONLY_A_TEST]],
    "execute.structural-expansion": [[BY_CHOICE], [EVERY_TEST], [OWN]],
    "execute.accounting": [[BY_CHOICE], [EVERY_TEST], [ONLY_A_TEST]],
    "execute.fallback": [[NARROW, BY_CHOICE]],
    "execute.true-reasons": [[NARROW]],
    "execute.unknown-widens": [[BY_CHOICE], [EVERY_TEST], [OWN]],
    "execute.predictions": [[BY_CHOICE], [EVERY_TEST], [OWN]],
    "execute.real-evidence": [[BY_CHOICE], [ONLY_A_TEST], [OWN]],
    "execute.safe-selection": [[NARROW], [answers_as(BY_CHOICE)(OWN)], [answers_as(EVERY_TEST)(OWN)]],
    "execute.really-runs": [[NARROW], [execute(run=True, **NOTHING)]],
    "execute.true-status": [[NARROW], [execute(run=True, **NOTHING)]],
    "execute.remote-neutral": [
        contrast(lambda *steps: execute(*steps, **full("executor_choice")), CI, 0)[:2]
    ],
    "accept.current-evidence": [[GOOD], [accept(base="nowhere")]],
}
DECLARED = {f"{each.rule}/{name}": check for each in READERS["wire"] for name, check in each.checks.items()}
BY_CHECK = {f"{rule}/{name}": row for rule, rows in ROWS.items() for name, row in rows.items()}


def judged(calls):
    return judge(History(EVERYTHING, [replace(call) for call in calls]))


def test_every_check_has_a_row_and_every_rule_an_idle_history():
    assert BY_CHECK.keys() == DECLARED.keys()
    assert IDLE.keys() == ROWS.keys()


@pytest.mark.parametrize("name", BY_CHECK)
def test_a_right_history_upholds_the_check_and_a_spoiled_one_breaks_it(name):
    *earlier, last, spoil = BY_CHECK[name]
    right = judged([*earlier, last])
    assert right.findings == {}
    assert (name in right.reached) == bool(DECLARED[name].clause)
    assert name in judged([*earlier, spoil(last)]).findings


@pytest.mark.parametrize(("rule", "calls"), [(rule, calls) for rule in IDLE for calls in IDLE[rule]])
def test_a_history_without_a_chance_to_go_wrong_proves_nothing(rule, calls):
    judgement = judged(calls)
    assert (judgement.findings, rule in judgement.exercised) == ({}, False)


@pytest.mark.parametrize("blobless", [False, True])
def test_an_own_analysis_may_fall_back_where_old_contents_are_missing(blobless):
    *calls, _ = contrast(lambda *steps: execute(*steps, analysis=None), s.AddRemote(blobless=blobless), None)
    findings = judged([calls[0], answers_as(BY_CHOICE)(calls[1])]).findings
    assert list(findings) == ([] if blobless else ["execute.remote-neutral/differs-with-remote"])


def test_a_fallback_command_that_failed_has_another_exit_code_than_0():
    argv = [*FALLBACK[:2], "3"]
    failed = execute(EDIT, policy={"fallback": argv}, run=True, release=True, status="failed", **RELEASE)
    ran = saw(commands_run=(("3",),))(failed)
    found = [[*judged([says(commands=[{"argv": argv, "exit_code": code}])(ran)]).findings] for code in (3, 0)]
    assert found == [[], ["execute.outcome-shape/commands-untrue"]]


def places_in(value, above=()):
    keys = value if isinstance(value, dict) else range(len(value))[:1] if isinstance(value, list) else ()
    return [place for key in keys for place in ((*above, key), *places_in(value[key], (*above, key)))]


@pytest.mark.parametrize(
    "calls", [[TWO, GOOD, GOOD], [GOOD, LISTED], [UNCERTAIN], [UNMAPPED], [FLAWED["stale"]]]
)
def test_a_value_of_another_type_anywhere_in_an_answer_is_a_finding_and_no_error(calls):
    *earlier, last = calls
    for place in places_in(last.result):
        for junk in (1.5, [[]], {"path": {}}, UNSET):
            spoiled = edited(last.result, [s.Edit(place, junk)])
            findings = judged([*earlier, replace(last, answer=Result(spoiled))]).findings
            # A list of an outcome may rightly be shorter.
            assert findings or (junk is UNSET and last.method == "execute" and isinstance(place[-1], int)), (
                place
            )


@pytest.mark.parametrize(
    ("method", "due", "rule"),
    [
        ("plan", "unknown_workspace", "protocol.refusals"),
        ("plan", "unknown_base", "protocol.refusals"),
        ("accept", "unknown_base", "protocol.refusals"),
        ("plan", "invalid_policy", "policy.validation"),
        ("execute", "invalid_plan", "execute.plan-integrity"),
    ],
)
def test_a_crash_in_place_of_a_refusal_breaks_the_rule_of_that_refusal(method, due, rule):
    call = Call(0, Message(method, {}), World(), Expected({due: "it is due"}), Death("it exited"))
    assert judged([call]).findings.keys() == {f"{rule}/crash"}

"""Short histories for the rules of the level `core`: one that upholds each check, and one that breaks it."""

import pytest

from conformance.model import effects
from conformance.model import steps as s
from conformance.model.capabilities import Abilities, Capabilities
from conformance.model.expected.plan import right_plan
from conformance.model.expected.request import Planned, Setting, expect
from conformance.model.paths import POLICY_FILE
from conformance.rules import core_plan, core_run, judge
from conformance.rules.history import Call, History
from conformance.rules.rule import READERS
from conformance.transport import Message, Refusal, Result
from tests.conformance.drawing import world_after

SCRIPT = Abilities(speaks_wire=False, level="core", core_forms=("exact", "folder/", "top-level *.suffix"))
BARE = Capabilities(("planner", "executor"), ("own",), ("pytest",), transport=SCRIPT)
ON = {"enabled": True, "max_changed_files": 2, "core_paths": ["k/core.py"]}
FILES = [s.Write(path, "1") for path in ("a.py", "b.py", "k/core.py")]
EDIT = s.Write("a.py", "2")
STARTS = {}


def plan(*steps, says="impact_scoped", names="a.py", asks=None, digest="h", policy=ON, damage=(), **params):
    written = (
        []
        if policy is None
        else [s.WritePolicy(policy) if isinstance(policy, dict) else s.Write(POLICY_FILE, policy)]
    )
    # Two plans are compared only if they start from the very same commit.
    world = STARTS.setdefault(repr(policy), world_after(*FILES, *written, s.Commit())).copy()
    for step in steps:
        effects.apply(world, step)
    params = {"workspace_id": "w", **params}
    shown = {"strategy": says, "changed_files": names.split(), "hashes": {"hash": digest}}
    answer = (
        Result(shown | {"impact_requests": (names if asks is None else asks).split()})
        if says
        else Refusal(2, "no")
    )
    expected = expect("plan", params, Setting(world, BARE, params["workspace_id"]))
    return Call(0, Message("plan", params), world, expected, answer, damage=damage, argv=("script",))


def core(entry, path, **answer):
    return plan(s.Write(path), names=path, policy=ON | {"core_paths": [entry]}, **answer)


def ordered(*kinds):
    call = plan(EDIT)
    call.answer.value["evidence_precedence"] = list(kinds)
    return call


def verify(*steps, ran="", code=0, breaks=()):
    ignored = s.Write(".gitignore", ".cache/\n__pycache__/\n.pytest_cache/\nnode_modules/\n")
    tests = [s.WriteTest(f"test_{name}.py") for name in "ab"]
    world = world_after(*FILES, ignored, *tests, s.WritePolicy(ON), s.Commit(), *steps)
    params = {"workspace_id": "w", "plan": right_plan(world, {})}
    expected = expect(
        "execute",
        params,
        Setting(world, BARE, "w", planned=Planned(params["plan"], world), has_witnesses=False),
    )
    seen = {"tests_run": frozenset(f"test_{name}.py" for name in ran), "breaks": breaks, "argv": ("tool",)}
    return Call(0, Message("execute", params), world, expected, Result({"exit_code": code}), **seen)


def judged(*calls):
    return judge(History(BARE, list(calls)))


NEW, THREE = s.Write("n.py"), (EDIT, s.Write("b.py", "2"), s.Write("n.py"))
IGNORED, SUBMODULE = (
    (EDIT, s.Exclude("n.py"), NEW),
    (s.Nest("m", submodule=True), s.Commit(), s.Nest("m", commit=2), EDIT),
)
LISTED, BROKEN, TEST = (
    {"changed_files": ["a.py"]},
    {"breaks": ("test_a.py",)},
    s.WriteTest("test_a.py", revision=1),
)
C = s.SetEnvironment({"LC_ALL": "C"})
# The check, what is the same in both histories, and the last call when it is right and when it is wrong.
TABLE = [
    (
        "policy.defaults/scoped-without-policy",
        [],
        plan(EDIT, policy=None, says="full"),
        plan(EDIT, policy=None),
    ),
    (
        "policy.defaults/scoped-while-off",
        [],
        plan(EDIT, policy={"enabled": False}, says="full"),
        plan(EDIT, policy={"enabled": False}),
    ),
    ("policy.defaults/good-request-refused", [], None, plan(EDIT, policy=None, says=None)),
    (
        "policy.validation/invalid-policy-served",
        [],
        plan(EDIT, policy="{", says=None),
        plan(EDIT, policy={"enabled": "no"}),
    ),
    ("plan.exact-changes/edited-file-missing", [], plan(EDIT), plan(EDIT, NEW, names="n.py")),
    (
        "plan.exact-changes/added-file-missing",
        [],
        plan(NEW, s.Stage(), names="n.py"),
        plan(EDIT, NEW, s.Stage()),
    ),
    ("plan.exact-changes/untracked-file-missing", [], plan(NEW, names="n.py"), plan(EDIT, NEW)),
    (
        "plan.exact-changes/deleted-file-missing",
        [],
        plan(s.Delete("a.py"), asks=""),
        plan(EDIT, s.Delete("b.py")),
    ),
    ("plan.exact-changes/unchanged-file-listed", [], plan(EDIT), plan(EDIT, names="a.py b.py")),
    ("plan.exact-changes/ignored-file-listed", [], plan(*IGNORED), plan(*IGNORED, names="a.py n.py")),
    ("plan.exact-changes/submodule-missing", [], plan(*SUBMODULE, names="a.py m"), plan(*SUBMODULE)),
    ("plan.exact-changes/good-request-refused", [], None, plan(EDIT, says=None)),
    ("plan.explicit-list/listed-file-missing", [], plan(**LISTED), plan(names="", **LISTED)),
    ("plan.explicit-list/unlisted-file-added", [], plan(**LISTED), plan(names="a.py b.py", **LISTED)),
    (
        "plan.explicit-list/varies-by-spelling",
        [plan(**LISTED)],
        plan(changed_files=["./a.py"]),
        plan(changed_files=["a.py"] * 2, digest="x"),
    ),
    ("plan.explicit-list/good-request-refused", [], None, plan(says=None, **LISTED)),
    (
        "plan.escalation/core-path-missing",
        [],
        plan(s.Delete("k/core.py"), says="full"),
        plan(s.Delete("k/core.py"), names="k/core.py"),
    ),
    (
        "plan.escalation/too-many-files-missing",
        [],
        plan(*THREE, says="full"),
        plan(*THREE, names="a.py b.py n.py"),
    ),
    (
        "plan.escalation/core-folder-missing",
        [],
        core("k/", "k/a/n.py", says="full"),
        core("k/", "k/a/n.py"),
    ),
    ("plan.escalation/core-suffix-missing", [], core("*.c", "n.m.c", says="full"), core("*.c", "n.m.c")),
    (
        "plan.instructions/prediction-first",
        [],
        ordered("exact", "structural", "predicted", "everything"),
        ordered("exact", "predicted", "structural"),
    ),
    ("plan.escalation/release-missing", [], plan(EDIT, release=True, says="full"), plan(EDIT, release=True)),
    ("plan.escalation/code-change-skipped", [], plan(EDIT), plan(EDIT, says="none")),
    ("plan.escalation/wrong-strategy", [], plan(EDIT), plan(EDIT, says="some")),
    ("plan.instructions/wrong-impact-requests", [], plan(EDIT), plan(EDIT, asks="")),
    ("plan.hash-deterministic/varies-by-itself", [plan(EDIT)], plan(EDIT), plan(EDIT, digest="x")),
    (
        "plan.hash-deterministic/varies-by-place",
        [plan(EDIT)],
        plan(EDIT, workspace_id="v"),
        plan(EDIT, workspace_id="v", digest="x"),
    ),
    ("plan.hash-deterministic/varies-by-environment", [plan(EDIT)], plan(EDIT, C), plan(EDIT, C, digest="x")),
    (
        "plan.hash-sensitive/blind-to-content",
        [plan(EDIT)],
        plan(s.Write("a.py", "3"), digest="x"),
        plan(s.Write("a.py", "3")),
    ),
    (
        "plan.hash-sensitive/blind-to-path",
        [plan(EDIT)],
        plan(s.Write("b.py", "2"), names="b.py", digest="x"),
        plan(s.Write("b.py", "2"), names="b.py"),
    ),
    ("protocol.read-only/file-changed", [], plan(EDIT), plan(EDIT, damage=("created plan.json",))),
    (
        "protocol.read-only/repository-changed",
        [],
        plan(EDIT, damage=("changed git's config",)),
        plan(EDIT, damage=("changed an index entry",)),
    ),
    ("execute.exact-precedence/changed-test-missing", [], verify(TEST, ran="a"), verify(TEST, ran="b")),
    (
        "execute.safe-selection/broken-test-missing",
        [],
        verify(EDIT, ran="a", code=1, **BROKEN),
        verify(EDIT, ran="b", **BROKEN),
    ),
    (
        "execute.accounting/unmapped-file-narrowed",
        [],
        verify(s.Write("unused.py"), ran="ab"),
        verify(s.Write("unused.py"), ran="a"),
    ),
    ("execute.really-runs/tests-not-run", [], verify(EDIT, ran="a"), verify(EDIT)),
    (
        "execute.true-status/failure-passed",
        [],
        verify(EDIT, ran="a", code=1, **BROKEN),
        verify(EDIT, ran="a", **BROKEN),
    ),
    ("execute.true-status/pass-failed", [], verify(EDIT, ran="a"), None),
]


@pytest.mark.parametrize(("name", "before", "right", "wrong"), TABLE, ids=[row[0] for row in TABLE])
def test_a_check_holds_and_breaks_alone(name, before, right, wrong):
    if right:
        assert (name in judged(*before, right).reached, judged(*before, right).findings) == (True, {})
    if wrong:
        assert list(judged(*before, wrong).findings) == [name]


def test_the_table_has_every_check():
    own = (
        each
        for each in READERS["core"]
        if each.function.__module__ in (core_plan.__name__, core_run.__name__)
    )
    assert {f"{each.rule}/{name}" for each in own for name in each.checks} == {row[0] for row in TABLE}


@pytest.mark.parametrize(
    "call",
    [
        plan(EDIT, s.Chmod("b.py", 0o755)),
        plan(EDIT, s.Chmod("b.py", 0o755), names="a.py b.py"),
        plan(EDIT, s.Write("b.py", "2"), s.Stage(), s.Restore("b.py")),
        plan(EDIT, s.Write("b.py", "2"), s.Stage(), s.Restore("b.py"), names="a.py b.py"),
        plan(s.Switch("topic"), NEW, s.Commit(), EDIT),
        plan(s.Switch("topic"), NEW, s.Commit(), EDIT, names="a.py n.py"),
        plan(EDIT, s.Move("b.py", "n.py"), names="a.py b.py n.py"),
        plan(s.Write("README.md"), says="none", names="README.md"),
        plan(s.Link("l", "a.py"), says=None),
        *(core("k", "k/n.py"), core("k/**", "k/n.py"), core("k/", "k2/n.py"), core("k/", "k/.n.py")),
        *(core("*.c", "k/n.c"), core("*.c", ".n.c"), core("*.m.c", "n.m.c"), core("k*/", "k*/n.py")),
        *(ordered("structural", "exact"), ordered("exact", "predicted", "import_graph_fallback")),
        ordered("predicted_dependency", "exact"),
        verify(EDIT, code=2, **BROKEN),
    ],
)
def test_what_the_core_leaves_open_breaks_nothing(call):
    assert judged(call).findings == {}


def test_a_plan_that_is_always_full_and_a_run_that_always_fails_prove_no_choice():
    assert judged(plan(EDIT, says="full")).exercised == {"protocol.read-only", "plan.escalation"}
    assert "plan.escalation/wrong-strategy" not in judged(plan(EDIT, says="full")).reached
    assert judged(verify(EDIT, ran="a", code=1)).reached == set()

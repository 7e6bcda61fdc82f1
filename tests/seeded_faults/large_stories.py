"""For each fault of scale, a story in which it shows."""

import shutil

from tests.seeded_faults.degenerate_stories import alone
from tests.seeded_faults.executor_stories import chain
from tests.seeded_faults.lab import accept, execute, forge, hold, plan, policy, scoped, variable
from tests.seeded_faults.planner_stories import COMMIT, EDIT, ORIGIN, SUBMODULE, TOPIC, TRIPWIRE

ROOMY = policy(max_changed_files=100_000)
PASSES = "def test_it(): pass"
FORKED = f"{TOPIC}; git checkout main; echo 'a = 3' > a.py; {COMMIT}"
CONFLICT = f"{FORKED}; git merge topic || true"
SPARSE = "git update-index --refresh; git sparse-checkout set --no-cone '/*' '!/tests/test_2.py'"
LINKED = "mv ../w ../main; git -C ../main worktree add ../w; cd ../w"
NESTED = f"git clone . .cache/sub; cd .cache/sub; git clone . inner; {COMMIT}; cd ../..; mv .cache/sub ."
EDIT_IN_ONE_SECOND = "echo 'a = {0}' > a.py; touch -d '2030-01-01 00:00:00.{0}' a.py"
# Tests from 1000 on sort before test_2.py, and in the order of their numbers.
FIRST = 1000


def write(count, name="f{}.py", content=""):
    def step(lab):
        for number in range(FIRST, FIRST + count):
            (lab.root / name.format(number)).write_text(content)

    return step


def some_tests(count, content=PASSES):
    return write(count, "tests/test_{}.py", content)


def each(count, form):
    return " ".join(form.format(number) for number in range(FIRST, FIRST + count))


def names(count):
    return each(count, "f{}.py").split()


def large(size, path="a.py"):
    return f"head -c {size} /dev/zero > {path}"


def fallback(script):
    return [policy(fallback=["sh", "-c", script]), EDIT, execute(run=True)]


def run_test(source):
    return [lambda lab: (lab.root / "tests/test_1.py").write_text(source), execute(run=True)]


def visit(count):
    def step(lab):
        for number in range(count):
            (lab.root.parent / f"w{number}").mkdir()
            plan(workspace_id=f"w{number}")(lab)
            shutil.rmtree(lab.root.parent / f"w{number}")

    return step


def commits(count):
    return f"git checkout -b topic; for n in $(seq {count}); do git commit --allow-empty -m $n; done"


STORIES = {
    "first-thousand-changes-only": [write(1001), plan()],
    "last-batch-is-never-flushed": [write(257), plan()],
    "reads-one-pipeful-from-git": [write(330, "x" * 200 + "{}"), plan()],
    "index-listing-overflows-buffer": [write(3600, "x" * 240 + "{}"), COMMIT, plan()],
    "watches-4096-tracked-files": [write(4096), COMMIT, "echo >> tests/test_1.py", plan()],
    "digests-first-mebibyte": [large(2**20 + 1), plan()],
    "large-files-compared-by-size": [large(600_000), COMMIT, "yes | head -c 600000 > a.py", plan()],
    "walk-stops-32-folders-down": [f"mkdir -p {'d/' * 33}; touch {'d/' * 33}x", plan()],
    "skips-paths-over-260-bytes": [f"touch tests/{'x' * 255}", plan()],
    "looks-back-100-commits": [commits(100), plan(base="main")],
    "list-stops-at-1024-entries": [plan(changed_files=names(1025))],
    "whole-path-held-to-name-max": [plan(changed_files=["tests/" + "x" * 250])],
    "list-must-fit-64-kib": [plan(changed_files=["x" * 200] * 330)],
    "at-most-100-impact-requests": [ROOMY, write(101), plan()],
    "fingerprints-first-128-files": [write(129), plan()],
    "hashes-first-64-kib-of-json": [write(600), plan()],
    "core-paths-tried-on-512-files": [policy(core_paths=["z"]), plan(changed_files=[*names(512), "z"])],
    "core-patterns-fit-a-bitmask": [policy(core_paths=[*names(64), "z"]), plan(changed_files=["z"])],
    "hidden-ceiling-of-500-files": [ROOMY, plan(changed_files=names(501))],
    "policy-over-64-kib-is-missing": [policy(**{"x-note": "x" * 2**16}), plan()],
    "validates-first-100-patterns": [policy(core_paths=[*names(100), "!z"]), plan()],
    "consumer-checks-256-files": [ROOMY, write(257), accept(scoped(*names(256)))],
    "consumer-reads-32-commands": [
        accept({"commands": [{"argv": [], "exit_code": n // 32} for n in range(33)]})
    ],
    "list-compared-with-100-changes": [write(101), accept(changed_files=names(100))],
    "indexes-4096-edges": [EDIT, execute(f"1>a {each(4095, 'm{}>b')} 2>a")],
    "hubs-have-255-dependents": [EDIT, execute(f"1>a {each(254, 'm{}>a')} 2>a")],
    "expands-first-64-changes": [ROOMY, write(65), execute(f"{each(64, '1>f{}')} 2>f1064")],
    "selects-at-most-1000-tests": [ROOMY, some_tests(1001), execute()],
    "at-most-128-changed-tests": [ROOMY, some_tests(129), execute()],
    "evidence-stops-at-64-edges": chain(65),
    "widens-for-256-limitations": [EDIT, execute("1>a", limited=f"{each(256, 'm{}:macro')} 2:macro")],
    "reports-100-limitations": [EDIT, execute("1>a", limited=f"{each(100, 'm{}:macro')} 2:macro")],
    "limit-restarts-on-each-page": [
        policy(neighbour_limit=1),
        EDIT,
        execute("1>a", near=f"a:2:causal {each(99, 'a:m{}:causal')} a:3:causal"),
    ],
    "only-200-files-can-be-unmapped": [ROOMY, write(201), execute(each(200, "1>f{}"))],
    "lists-500-accounted-files": [ROOMY, write(501), execute(each(501, "1>f{}"))],
    "rechecks-first-100-files": [write(101), hold(), "rm f1100.py", execute()],
    "large-files-are-never-stale": [large(2**20 + 1), hold(), "echo >> a.py", execute("1>a")],
    "analysis-over-1-mib-is-degraded": [EDIT, execute(f"1>a {each(8000, 'm{}>b')}")],
    "large-plans-are-not-rehashed": [write(600), forge(rehash=False, base_tree=None), execute()],
    "own-mode-skips-large-tests": [
        some_tests(1, f"import a\n{PASSES}\n"),
        write(1, "tests/test_big.py", f"import a\n{PASSES}\n" + "#\n" * 2**15),
        *(COMMIT, EDIT, alone),
    ],
    "own-mode-keeps-100-tests": [some_tests(101, f"import a\n{PASSES}\n"), COMMIT, EDIT, alone],
    "command-line-cut-at-8191": [
        write(40, "tests/test_{}" + "x" * 200 + ".py", PASSES),
        "echo >> tests/test_2.py",
        execute(run=True),
    ],
    "batches-lose-one-test-each": [ROOMY, some_tests(101), execute()],
    "last-batch-of-64-decides": [ROOMY, some_tests(64), *run_test("def test_it(): assert 0")],
    "flood-of-output-fails": fallback("head -c 1100000 /dev/zero"),
    "summary-lost-after-64-kib": run_test("def test_it():\n print('x' * 70000)\n assert 0"),
    "binary-output-fails": fallback(r"printf '\377'"),
    "fixture-errors-are-not-failures": run_test("def test_it(missing): pass"),
    "runner-that-dies-reports-no-failure": run_test("import os\ndef test_it(): os._exit(3)"),
    "fallback-may-exit-with-five": fallback("exit 5"),
    "quietly-retries-a-failure": fallback("test -e .cache/once || ! touch .cache/once"),
    "reads-report-of-earlier-run": [*fallback("test -e b.py || exit 2"), "rm b.py", execute(run=True)],
    "failures-are-never-cleared": [*fallback("test -e fixed"), "touch fixed", execute(run=True)],
    "digest-cache-counts-whole-seconds": [
        EDIT_IN_ONE_SECOND.format(2),
        plan(),
        EDIT_IN_ONE_SECOND.format(3),
        plan(),
    ],
    "staleness-counts-whole-seconds": [
        *(EDIT_IN_ONE_SECOND.format(2), hold(), execute("1>a")),
        *(EDIT_IN_ONE_SECOND.format(3), execute("1>a")),
    ],
    "watches-only-the-head-file": [plan(), EDIT, COMMIT, plan()],
    "stashed-files-stay-changed": [EDIT, plan(), "git stash", plan()],
    "evicted-workspace-keeps-its-slot": [plan(), visit(32), plan()],
    "table-of-128-workspaces": [visit(129)],
    "leaks-descriptors-until-git-fails": [visit(256), plan()],
    "a-pass-outlives-a-later-failure": [accept(), accept({"status": "failed"})],
    "packed-branch-is-unknown": [TOPIC, "git pack-refs --all", plan(base="main")],
    "packed-head-looks-unborn": ["git pack-refs --all", plan()],
    "branch-outranks-tag": [TOPIC, "git tag main", plan(base="main")],
    "annotated-tag-is-no-commit": ["git tag -m one v1", plan(base="v1")],
    "any-shallow-clone-is-unknown": ["git rev-parse HEAD > .git/shallow", TOPIC, plan(base="main")],
    "worktree-reads-the-main-head": [f"{LINKED}; {EDIT}; {COMMIT}", plan()],
    "rebase-uses-the-original-head": [FORKED, "git rebase topic || true", plan()],
    "conflicted-files-are-skipped": [CONFLICT, plan()],
    "index-version-4-is-unreadable": ["git update-index --index-version 4", plan()],
    "shared-index-is-not-read": ["git update-index --split-index", plan()],
    "obeys-submodule-ignore": [SUBMODULE, "git config submodule.sub.ignore all; touch sub/x", plan()],
    "submodules-are-one-level-deep": [NESTED, COMMIT, "touch sub/inner/x", plan()],
    "knows-line-endings-but-no-filter": [
        f"echo 'a.py ident' > .gitattributes; echo '$Id$' > a.py; {COMMIT}; echo '$Id: 1 $' > a.py",
        plan(),
    ],
    "digests-what-git-would-store": [r"echo '* text' > .gitattributes; printf 'x\r\n' > a.py", plan()],
    "detached-head-means-pull-request": [
        ORIGIN,
        "git remote set-head origin main",
        TOPIC,
        "git checkout --detach",
        plan(),
    ],
    "partial-clone-fetches-lazily": [TRIPWIRE, "git config remote.origin.promisor true", plan()],
    "selects-tests-outside-sparse-checkout": [SPARSE, EDIT, execute("1>a 2>a")],
    "crlf-file-always-looks-stale": [r"printf 'x\r\n' > a.py", execute("1>a")],
    "conflict-always-looks-stale": [CONFLICT, execute("1>a")],
    "tests-listed-by-inherited-git": [
        "git init ../other",
        variable("GIT_DIR", "{root}/../other/.git"),
        EDIT,
        execute("1>a"),
    ],
    "own-mode-asks-remote-for-index": [ORIGIN, EDIT, alone],
    "sha256-with-no-commit-is-unknown": ["rm -rf .git; git init --object-format=sha256", plan()],
    "sparse-checkout-hides-deletions": [SPARSE, "rm a.py", plan()],
    "merge-in-progress-drops-base": [CONFLICT, plan(base="topic")],
    "too-many-files-ends-the-scan": [policy(full_suite_triggers=["deletion"]), plan(changed_files=names(51))],
    "list-unchecked-in-linked-worktree": [f"{LINKED}; {EDIT}", accept(changed_files=["b.py"])],
}

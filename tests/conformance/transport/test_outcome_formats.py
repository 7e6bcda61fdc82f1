"""Learning and reading outcomes in many formats, of right runtimes and of faulty ones."""

import json
from dataclasses import dataclass, replace

import pytest

from conformance.errors import Blocked, UsageError
from conformance.model.naming import paths_named, paths_under
from conformance.transport.script import outcome
from conformance.transport.script.binding import search
from conformance.transport.script.outcome import OutcomeBinding, reservations
from conformance.transport.script.outcome.learning import learn
from conformance.transport.script.outcome.seen import Probe

A, B, UNUSED, CORE = "shop/a.py", "shop/b.py", "depot/unused.py", "shop/core.py"
TA, TB, TC = TESTS = ("tests/test_a.py", "tests/test_b.py", "tests/test_c.py")
HASH = "9f2c4be01d7a55c3"


@dataclass(frozen=True)
class Run:
    covers: dict
    """By changed file, its tests."""
    ran: tuple = ()
    failed: tuple = ()
    degraded: bool = False
    reason: str | None = None
    planned: str = "impact_scoped"
    # A fault makes one of these untrue.
    said: tuple | None = None
    vouched: tuple = ()
    hides_failure: bool = False

    @property
    def tests(self):
        return list(self.said or self.ran)

    @property
    def ok(self):
        return self.hides_failure or not self.failed

    @property
    def code(self):
        return int(not self.ok)

    @property
    def full(self):
        return self.ran == TESTS

    @property
    def accounted(self):
        return [path for path, tests in self.covers.items() if tests or path in self.vouched]

    @property
    def unmapped(self):
        return [path for path in self.covers if path not in self.accounted]

    @property
    def reasons(self):
        return [self.reason] if self.reason else []

    @property
    def plan(self):
        rules = {"on_unmapped": True, "degraded": True, "command": "full"}
        return {"strategy": self.planned, "files": [*self.covers], "hash": HASH, "fallback": rules}


RUNS = {
    "edit": Run({A: [TA]}, (TA,)),
    "several": Run({A: [TA], B: [TA], TB: [TB]}, (TA, TB)),
    "failing": Run({B: [TB]}, (TB,), (TB,)),
    "unused": Run({A: [TA], UNUSED: []}, TESTS, reason=f"no test covers {UNUSED}"),
    "unparsable": Run({A: [TA], B: [TB]}, TESTS, degraded=True, reason=f"cannot parse {B}"),
    "full": Run({CORE: [TC]}, TESTS, planned="full"),
}


def word(run, good="passed", bad="failed"):
    return good if run.ok else bad


FORMATS = {
    "flat": lambda r: {
        "status": word(r), "scope": "full" if r.full else "impact_scoped", "selected_tests": r.tests,
        "accounted_files": r.accounted, "unmapped_files": r.unmapped, "degraded": r.degraded,
        "fallback_reason": r.reason, "commands": [["pytest", *r.ran]],
    },
    "camel case in a job": lambda r: {
        "jobId": "j1", "state": "succeeded", "ok": True,
        "output": {
            "verdict": word(r, "GREEN", "RED"), "ranEverything": r.full,
            "testsRun": [f"{t}::test_it" for t in r.tests], "accountedFor": r.accounted,
            "unmappedFiles": r.unmapped, "isDegraded": r.degraded, "whyFallback": r.reasons,
        },
    },
    "with the plan inside": lambda r: {
        "plan": r.plan, "success": r.ok, "mode": "suite" if r.full else "narrow",
        "selected": [{"path": t, "source": "import", "reason": "imports it", "via": [A]} for t in r.tests],
        "skipped": [t for t in TESTS if t not in r.tests], "suggested_tests": [TC],
        "accounted": {path: r.covers[path] for path in r.accounted}, "unmapped": bool(r.unmapped),
        "analysis": {"status": "degraded" if r.degraded else "ok"},
        "fallback": {"used": True, "reason": r.reason} if r.full else None,
    },
    "merged with the plan": lambda r: r.plan | {
        "result": word(r, "pass", "fail"),
        "executed": {"strategy": "full" if r.full else "scoped", "tests": r.tests},
        "covered": r.accounted, "not_covered": r.unmapped, "health": "degraded" if r.degraded else "ok",
        "notes": r.reasons,
    },
    "an entry for each file": lambda r: {
        "outcome": word(r, "success", "failure"), "full_suite": r.full,
        "files": [{"file": p, "state": "mapped" if p in r.accounted else "unmapped"} for p in r.covers],
        "tests": [{"id": t, "status": "passed" if t in r.tests else "skipped"} for t in TESTS],
        "flags": ["degraded"] * r.degraded, "reasons": [{"code": "x", "detail": x} for x in r.reasons],
    },
    "flags in entries": lambda r: {
        "passed": r.ok, "fell_back": r.full, "degraded_sources": ["imports"] * r.degraded,
        "changes": {p: {"accounted": p in r.accounted, "by": r.covers[p]} for p in r.covers},
        "tests": [{"path": t, "selected": t in r.tests} for t in TESTS], "why": r.reason or "",
    },
    "accounting by the suite": lambda r: {
        "run": {"exit_code": r.code, "files": r.tests, "whole_suite": r.full}, "status": "completed",
        "accounting": [{"path": p, "how": "import" if p in r.accounted else "full_suite"} for p in r.covers],
        "unmapped_count": len(r.unmapped), "analysis_ok": not r.degraded, "fallback": r.reason,
    },
    "groups": lambda r: {
        "status": word(r, "ship-it", "hold"), "strategy": "full" if r.full else "impact_scoped",
        "selection": {"exact": [*{*r.tests} & {*r.covers}], "structural": [*{*r.tests} - {*r.covers}]},
        "coverage": {"accounted": r.accounted, "unaccounted": r.unmapped},
        "sources": [{"name": "imports", "degraded": r.degraded}], "fallback_reasons": r.reasons,
    },
    "modules and absent keys": lambda r: {
        "failed": not r.ok, "ran": [t.removesuffix(".py").replace("/", ".") for t in r.tests],
        "accounted": r.accounted, "scope": "all" if r.full else "affected",
        **({"unmapped": r.unmapped} if r.unmapped else {}), **({"degraded": True} if r.degraded else {}),
        **({"fallback": {"because": r.reasons}} if r.full else {}),
    },
    "a ledger": lambda r: {"data": {
        "verdict": word(r, "GREEN", "RED"),
        "selection": {"breadth": "EVERYTHING" if r.full else "SUBSET", "specFiles": r.tests},
        "widenedBecause": r.reasons, "analysis": {"health": "SHAKY" if r.degraded else "SOUND"},
        "fileLedger": [
            {"filePath": p, "exercisedBy": tests,
             "disposition": "IS_TEST" if p in TESTS else "TRACED" if p in r.accounted else "ORPHAN"}
            for p, tests in r.covers.items()
        ],
    }},
    "links by file": lambda r: {
        "verdict": word(r), "extent": {"kind": "ENTIRE" if r.full else "PARTIAL", "cause": r.reason},
        "inputs": [
            {"file": p, "link": "LINKED" if p in r.accounted else "UNLINKED", "via": [] if r.full else tests}
            for p, tests in r.covers.items()
        ],
        "health": "IMPAIRED" if r.degraded else "SOUND", "batches": [{"file": t} for t in r.tests],
    },
    "traced files": lambda r: {
        "verdict": word(r, "green", "red"), "breadth": "everything" if r.full else "subset",
        "test_files": r.tests, "health": "impaired" if r.degraded else "sound",
        "orphans": r.unmapped, "why": r.reason or "not_needed",
        "traced": [{"file": p, "via": r.covers[p] or r.tests} for p in r.accounted],
    },
}  # fmt: skip
# No name or word in these says what it means.
STRANGE = {
    "lists": lambda r: {
        "light": word(r, "go", "halt"), "battery": r.tests, "net": "wide" if r.full else "tight",
        "inputs": [*r.covers], "lit": r.accounted, "dark": r.unmapped,
        "sight": "foggy" if r.degraded else "clear",
        "driver": "fog" if r.degraded else "stray" if r.reason else None,
    },
    "entries": lambda r: {
        "mergeable": r.ok, "battery": r.tests, "trimmed": not r.full, "blind": r.degraded,
        "because": r.reasons,
        "files": {p: {"kind": "python", "lamp": "lit" if p in r.accounted else "dark"} for p in r.covers},
    },
}  # fmt: skip


def probes_of(render, runs=RUNS):
    return {
        name: Probe(render(r), r.plan, not r.ok, *map(frozenset, (r.covers, TESTS, r.ran, r.failed)))
        for name, r in runs.items()
    }


def learned(render, runs=RUNS, given=None, runs_tests=True):
    return learn(given or OutcomeBinding(), probes_of(render, runs), runs=runs_tests, has_exit_code=False)[0]


def reading(binding, document):
    claims = binding.read(document)
    return {
        "status": binding.meaning_of(search(binding.status, document)),
        "tests": claims.get("tests")
        and paths_named(claims["tests"], TESTS) - paths_named(claims["not_run"], TESTS),
        "accounted": set(claims["accounted"]) if "accounted" in claims else None,
        **{key: claims.get(key) for key in ("full", "unmapped", "degraded", "reason")},
    }


def said_by(run):
    return {
        "status": word(run),
        "tests": set(run.tests),
        "accounted": set(run.accounted),
        "full": run.full,
        "unmapped": bool(run.unmapped),
        "degraded": run.degraded,
        "reason": bool(run.reason),
    }


@pytest.mark.parametrize("name", FORMATS | STRANGE)
def test_a_right_runtime_is_read_as_it_meant(name):
    binding = learned(render := (FORMATS | STRANGE)[name])
    assert {key: reading(binding, render(run)) for key, run in RUNS.items()} == {
        key: said_by(run) for key, run in RUNS.items()
    }


FAULTS = {
    "names a test that did not run": ("edit", "tests", lambda r: replace(r, said=(*r.ran, TC))),
    "accounts for every file": ("unused", "accounted", lambda r: replace(r, vouched=(*r.covers,))),
    "narrows though a file is unmapped": ("unused", "unmapped", lambda r: replace(r, ran=r.ran[:1])),
    "narrows though degraded": ("unparsable", "degraded", lambda r: replace(r, ran=r.ran[:1])),
    "gives no reason": ("unused", "reason", lambda r: replace(r, reason=None)),
    "always passes": ("failing", "status", lambda r: replace(r, hides_failure=True)),
}
# Here the fault hides all that tells the place from another. The claim is then unread, and so unproven.
UNREAD = {
    ("merged with the plan", "gives no reason"),
    ("groups", "narrows though degraded"),
    ("groups", "always passes"),
}


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("name", FORMATS)
def test_a_fault_in_every_probe_is_not_taken_for_the_format(name, fault):
    probe, claim, spoil = FAULTS[fault]
    runs = {key: spoil(run) for key, run in RUNS.items()}
    try:
        found = reading(learned(FORMATS[name], runs), FORMATS[name](runs[probe]))[claim]
    except Blocked:
        found = None
    assert found == (None if (name, fault) in UNREAD else said_by(runs[probe])[claim])


@pytest.mark.parametrize("name", STRANGE)
@pytest.mark.parametrize("fault", list(FAULTS)[:4])
def test_a_fault_in_strange_words_is_read_or_left_unproven(name, fault):
    probe, claim, spoil = FAULTS[fault]
    binding = learned(STRANGE[name], runs := {key: spoil(run) for key, run in RUNS.items()})
    is_lost = fault == "accounts for every file"
    assert reading(binding, STRANGE[name](runs[probe]))[claim] == (
        None if is_lost else said_by(runs[probe])[claim]
    )


@pytest.mark.parametrize(
    "remark",
    [
        lambda r: {"had_parse_errors": r.degraded},
        lambda r: {"method": "text" if r.degraded else "ast"},
        lambda r: {"health": "sound", "skimmed": r.degraded},
        lambda r: {"warnings": ["W_SYNTAX"] * r.degraded},
    ],
)
def test_a_runtime_that_makes_up_for_an_unparsable_file_is_not_taken_for_degraded(remark):
    runs = RUNS | {"unparsable": replace(RUNS["unparsable"], ran=(TA, TB), reason=None)}
    assert learned(lambda run: {"status": word(run), **remark(run)}, runs).degraded is None


def test_what_varies_by_chance_is_not_taken_for_a_claim():
    def render(run):
        files = [{"path": path, "module": path.split("/")[1][:-3]} for path in run.covers]
        return {"exit_code": run.code, "asserted": not run.ok, "files": files, "confidence": run.full}

    assert learned(render) == OutcomeBinding("exit_code")


def test_a_file_that_is_listed_as_accounted_is_so_whatever_word_it_has():
    def render(run):
        entries = [{"file": path, "by": "import" if run.covers[path] else "guess"} for path in run.covers]
        return {"status": word(run), "accounted": entries}

    assert UNUSED in learned(render).read(render(RUNS["unused"]))["accounted"]


def test_a_word_that_no_probe_showed_neither_accounts_for_a_file_nor_leaves_it_out():
    document = FORMATS["a ledger"](RUNS["edit"])
    document["data"]["fileLedger"][0]["disposition"] = "NOT_ANALYSED"
    claims = learned(FORMATS["a ledger"]).read(document)
    assert (claims["accounted"], A in claims["considered"]) == ([], True)


@pytest.mark.parametrize(
    ("document", "is_called_passed"),
    [
        ({"cases": [{"node": "t.py::test_x", "state": "ok"}]}, True),
        ({"cases": {"t.py::test_x": {"passed": True}}}, True),
        ({"passed": ["t.py::test_x"]}, True),
        ({"status": "passed", "selected": ["t.py::test_x"], "command": "pytest t.py::test_x"}, False),
        ({"cases": [{"node": "t.py::test_x", "ok": True}]}, False),
        ({"cases": [{"node": "t.py::test_x", "passed": True, "outcome": "skipped"}]}, False),
    ],
)
def test_a_test_is_called_passed_only_in_so_many_words(document, is_called_passed):
    assert any("test_x" in name for name in reservations.called_passed(document)) == is_called_passed


def test_a_map_of_imports_is_not_taken_for_an_account():
    assert (
        learned(lambda run: {"status": word(run), "import_map": dict.fromkeys(run.covers, "os")}).accounted
        is None
    )


def test_a_text_may_say_in_words_that_everything_must_run():
    def render(run):
        return "Nothing maps to that, so run the full suite." if run.unmapped else TA

    binding = learned(render, {name: replace(run, ran=()) for name, run in RUNS.items()}, runs_tests=False)
    assert [binding.read(render(RUNS[name]))["full"] for name in ("edit", "unused")] == [False, True]


def test_a_status_that_may_be_only_the_calls_is_asked_about():
    def render(run):
        return {"ok": True, "exit_code": run.code}

    with pytest.raises(Blocked, match=r'whether ok, which is the same .* status = "exit_code"'):
        learned(render)
    assert learned(render, given=OutcomeBinding("exit_code")).meaning_of(2) == "failed"


def test_a_count_of_failures_is_not_taken_for_a_status():
    with pytest.raises(Blocked, match="where the status is"):
        learned(lambda run: {"passed": len(run.ran), "failed": len(run.failed)})


def test_a_job_that_is_not_polled_is_told_so():
    idle = {name: replace(run, ran=()) for name, run in RUNS.items()}
    with pytest.raises(Blocked, match="`poll` and `until`"):
        learned(lambda _: {"job": "j1", "status": "queued"}, idle, runs_tests=None)


CHOICES = {
    "lines": lambda tests: "".join(f"./{test}\n" for test in tests),
    "prose": lambda tests: f"{len(tests)} tests are affected:\n" + ", ".join(f"'{t}'" for t in tests) + ".",
    "list": list,
    "scored": lambda tests: [{"test_id": f"{test}::test_it", "score": 0.5} for test in tests],
    "beside the rest": lambda tests: {
        "status": "ok",
        "changed": [A, TC],
        "all_tests": TESTS,
        "impacted": tests,
    },
    "marked": lambda tests: {"tests": [{"path": test, "affected": test in tests} for test in TESTS]},
    "in a command": lambda tests: {"command": " ".join(["pytest", *tests])},
}


@pytest.mark.parametrize("name", CHOICES)
def test_a_tool_that_runs_nothing_is_read_as_one_that_selects(name):
    def render(run):
        return json.loads(json.dumps(CHOICES[name](run.said)))

    idle = {key: replace(run, said=run.ran[:2], ran=()) for key, run in RUNS.items()}
    binding, runs = learn(OutcomeBinding(), probes_of(render, idle), runs=None, has_exit_code=False)
    names = binding.read(render(Run({}, said=(TB,))))["tests"]
    assert (runs, paths_named(names, TESTS) | paths_under(names, TESTS)) == (False, {TB})


def test_a_service_that_says_passed_and_runs_nothing_is_not_let_off_as_one_that_selects():
    idle = {key: replace(run, said=run.ran, ran=()) for key, run in RUNS.items()}
    assert learn(OutcomeBinding(), probes_of(FORMATS["flat"], idle), runs=None, has_exit_code=False)[1]


@pytest.mark.parametrize(
    ("document", "repeats"),
    [
        ({"plan": f"sha256:{HASH}"}, True),
        ({"for": HASH[:8]}, True),
        ({"id": "p-1234abcd"}, True),
        ({"plan": "sha256:0123456789abcdef", "base": "77aa77aa77aa"}, False),
    ],
)
def test_only_a_hash_of_the_plan_itself_tells_a_reader_that_it_is_old(document, repeats):
    plan = {"plan_id": "p-1234abcd", "base": "77aa77aa77aa"}
    assert reservations.freshness(document, plan, [f"sha256:{HASH}"])["repeats_plan"] == repeats


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ('"tests/test_caf\\303\\251.py"', {"tests/test_caf\u00e9.py"}),
        ("tests/the test.py::TestIt::test_it[a b]", {"tests/the test.py"}),
        ("pkg/tests/test_a.py.orig", set()),
        ("test_a.py", {TA}),
    ],
)
def test_the_ways_to_name_a_test(text, named):
    assert paths_named([text], [*TESTS, "tests/test_caf\u00e9.py", "tests/the test.py"]) == named


@pytest.mark.parametrize("table", [{"statis": "a"}, {"status": "a["}, {"tests": 3}])
def test_a_wrong_table_is_named(table):
    with pytest.raises(UsageError, match=r"^\[outcome\]: "):
        outcome.parse(table)

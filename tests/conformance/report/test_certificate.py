import hashlib
import json
import os
import shlex
import shutil
import subprocess
import sys
from contextlib import nullcontext
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from click.testing import CliRunner
from msgspec.structs import replace

from conformance.certificate.document import certificate_for
from conformance.cli import commands
from conformance.cli.reporting import publish
from conformance.engine.run import Findings
from conformance.generate.draw import Context, draw_cases
from conformance.generate.projects.everyday import CHANGES, everyday, unneeded_tests
from conformance.model import steps as s
from conformance.model.capabilities import Abilities, Capabilities
from conformance.report.folder import read_report
from tests.conformance.drawing import conformance, draw, registry, report_in, tiny_profile
from tests.conformance.ecosystems import truth

STORED = Path(__file__).with_name("format_1")
VARIANT = """
import os, random, sys
from dataclasses import replace
from reference_executor.decision import Decision
from reference_executor.service import ExecutorService
from reference_planner import stdio
from seeded_faults.patching import replaced
import beside

how, chance = sys.argv[1], random.Random(sys.argv[2])

def decide(real, root, *arguments):
    decided = real(root, *arguments)
    chosen = [test["path"] for test in decided.selected_tests]
    if how == "rebuilds":
        open(beside.__file__, "a").write("# built again")
    if how == "timid" and chance.random() < 0.9:
        return Decision("full", ["executor_choice"])
    if how == "forgets":
        return replace(decided, selected_tests=decided.selected_tests[1:])
    others = sorted({"tests/" + path.name for path in root.glob("tests/*.py")} - set(chosen))
    wide = [{"path": path, "source": "widened", "changed_file": None, "evidence": []} for path in others]
    more = [test for test in wide if how == "widens" and chosen and chance.random() < 0.4]
    return replace(decided, selected_tests=decided.selected_tests + more)

with replaced("decision:decide", decide):
    stdio.serve(ExecutorService())
"""


def passing_report():
    report = read_report(STORED)
    rules = tuple(replace(rule, status="proven", failures=()) for rule in report.rules)
    return replace(report, verdict="pass", profile="release", rules=rules, failures=())


@pytest.fixture
def passed():
    return passing_report()


def command(*arguments):
    return CliRunner().invoke(commands, list(map(str, arguments)))


def verified(folder, text):
    (folder / "document.json").write_text(text)
    return command("verify", folder / "document.json", "--unsigned").exit_code


def with_passport(content):
    """As another tool writes one: no prefix, and keys of its own."""
    digest = hashlib.sha256(json.dumps(content, sort_keys=True, separators=(",", ":")).encode()).hexdigest()
    return json.dumps(content | {"_passport": {"contract_hash": digest, "writer": "another"}})


@pytest.mark.parametrize(
    ("of_report", "of_setup"),
    [
        ({"verdict": "incomplete"}, {}),
        ({"profile": "smoke"}, {}),
        ({"stopped": "it was interrupted"}, {}),
        ({"changed_artifacts": ("dist",)}, {}),
        ({}, {"rule_filter": ("*",)}),
        ({}, {"min_confidence": 0.0}),
        ({}, {"known_failures": ("plan.instructions",)}),
        ({}, {"shard": (1, 2)}),
        ({}, {"is_fuzz": True}),
    ],
)
def test_anything_less_than_a_whole_pass_withdraws_the_certificate(passed, tmp_path, of_report, of_setup):
    publish(passed, Findings(), registry(), tmp_path)
    assert command("verify", tmp_path / "certificate.json", "--unsigned").exit_code == 0
    lesser = replace(passed, **of_report, setup=replace(passed.setup, **of_setup))
    publish(lesser, Findings(), registry(), tmp_path)
    assert not (tmp_path / "certificate.json").exists()


def test_one_changed_byte_of_the_content_is_refused(passed, tmp_path):
    text = json.dumps(certificate_for(passed), separators=(",", ":"))
    places = range(0, text.index('"_passport"'), 13)
    codes = {verified(tmp_path, text[:at] + chr(ord(text[at]) ^ 1) + text[at + 1 :]) for at in places}
    assert codes == {2, 3}


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js on PATH")
def test_what_node_has_parsed_and_saved_again_is_intact(passed, tmp_path):
    odd = replace(passed, seed=2**70, implementation=replace(passed.implementation, name="\ud800 é 😀"))
    again = ["node", "-p", "JSON.stringify(JSON.parse(fs.readFileSync(0)))"]
    for text in (json.dumps(certificate_for(odd)), command("contract").stdout):
        assert verified(tmp_path, subprocess.check_output(again, input=text, encoding="utf-8")) == 0


def test_the_passport_counts_what_the_run_proved(passed):
    def integrity(*statuses):
        rules = tuple(replace(rule, status=each) for rule, each in zip(passed.rules, statuses, strict=False))
        found = certificate_for(replace(passed, rules=rules))["_passport"]["integrity"]
        return found["verified"], found["core_crud_coverage_pct"]

    assert integrity("proven", "proven") == (True, 100)
    assert integrity("proven", "not_applicable") == (True, 50)
    assert integrity("proven", "proven", "unproven") == (False, 66)


def test_a_certificate_names_what_was_not_declared(passed):
    executor = replace(passed.implementation, roles=("executor",), modes=("supplied",))
    gaps = certificate_for(replace(passed, implementation=executor))["not_covered"]
    assert {"the role planner, which is not declared", "the mode own, which is not declared"} <= set(gaps)


@pytest.mark.parametrize(("hours_old", "code"), [(167, 0), (169, 4)])
def test_a_document_expires(tmp_path, hours_old, code):
    then = (datetime.now(UTC) - timedelta(hours=hours_old)).isoformat()
    assert verified(tmp_path, with_passport({"cached_at": then, "cache_ttl_hours": 168})) == code


@pytest.mark.parametrize(("text", "code"), [(with_passport({"é": 1.5}), 0), ("{}", 1), ("[]", 3), ("{", 3)])
def test_verify_takes_any_document(tmp_path, text, code):
    assert verified(tmp_path, text) == code == command("verify", tmp_path / "document.json").exit_code
    assert command("verify", tmp_path / "absent.json").exit_code == 3


def test_the_structured_contract_has_a_passport_and_an_assertion_for_every_rule(tmp_path):
    text = command("contract").stdout
    assert verified(tmp_path, text) == 0
    contract = json.loads(text)
    assert len(contract["api_endpoints"]) == 4
    described = {each["expected_behavior"] for each in contract["assertions"]}
    assert {rule.requirement.description for rule in registry().rules.values()} <= described


def test_a_certificate_names_level_command_and_what_was_never_tried(passed, tmp_path):
    target = ("--command", "app --token [hidden:TOKEN]", "--header", "Authorization: Bearer $T")
    binding = ('base = "--since {base}"',)
    setup = replace(passed.setup, target=target, abilities=Abilities(binding=binding), valid_hours=2160)
    made = certificate_for(replace(passed, setup=setup, level="core", untried=("ecosystem pytest",)))
    assert (made["command"], made["binding"]) == (list(target), list(binding))
    assert (made["level"], made["untried"], made["cache_ttl_hours"]) == ("core", ["ecosystem pytest"], 2160)
    assert verified(tmp_path, json.dumps(made)) == 0
    done = command("verify", tmp_path / "document.json", "--unsigned", "--require=ecosystem=pytest")
    assert (done.exit_code, "never tried" in done.output) == (6, True)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("--valid-for=8d", "needs --artifact"),
        ("--valid-for=90", "such as 12h"),
        ("--artifact=.", "the report would change the artifact"),
        ("--artifact=absent", "No such file"),
        ("--artifact=", "is empty"),
        ("--artifact-digest=app=sha256:abc", "64 hexadecimal digits"),
        ("--min-saving=50", "from 0 to 1"),
    ],
)
def test_a_mistake_is_refused_before_the_run(tmp_path, monkeypatch, arguments, words):
    monkeypatch.chdir(tmp_path)
    done = command("run", "--reference", arguments)
    assert (done.exit_code, words in done.output, list(tmp_path.iterdir())) == (2, True, [])


def graded(folder, how, *arguments, seed=1, cases=4):
    (folder / "build").mkdir(exist_ok=True)
    (folder / "build/main.py").write_text(VARIANT)
    (folder / "build/beside.py").write_text("")
    entries = [("everyday", f"pytest-everyday-{mode}", cases) for mode in ("supplied", "own")]
    variant = shlex.join([sys.executable, "build/main.py", how, str(seed)])
    given = [
        *tiny_profile(folder, *entries),
        "--command",
        variant,
        f"--seed={seed}",
        "--jobs=1",
        "--no-shrink",
    ]
    variables = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    return conformance("run", *given, *arguments, cwd=folder, env=variables), report_in(folder)


def test_the_grade_stands_in_the_verdict_and_gates(tmp_path):
    done, report = graded(tmp_path, "exact", "--min-saving=100%", "--artifact=build")
    assert (done.returncode, "saving own/pytest 100% (51%–100%), supplied" in done.stdout) == (0, True)
    assert [each["name"] for each in report["setup"]["artifacts"]] == ["build"]
    done, report = graded(tmp_path, "widens", "--min-saving=0.9")
    assert (done.returncode, "--min-saving is not met: the saving for supplied" in done.stdout) == (1, True)
    assert not report["failures"]


def test_an_artifact_that_changes_during_the_run_keeps_it_from_passing(tmp_path):
    done, report = graded(tmp_path, "rebuilds", "--artifact=build", cases=1)
    assert (done.returncode, report["verdict"], report["changed_artifacts"]) == (1, "incomplete", ["build"])


@pytest.mark.nightly
def test_leaving_out_a_needed_test_saves_nothing(tmp_path):
    assert [each["value"] for each in graded(tmp_path, "forgets")[1]["savings"]] == [0, 0]


@pytest.mark.nightly
@pytest.mark.parametrize("seed", range(1, 6))
def test_exact_widening_and_timid_executors_are_ranked_in_that_order(tmp_path, seed):
    reports = [graded(tmp_path, how, seed=seed, cases=30)[1] for how in ("exact", "widens", "timid")]
    for exact, widens, timid in zip(*(report["savings"] for report in reports), strict=True):
        print(seed, exact["mode"], exact["value"], widens["value"], timid["value"])
        assert exact["value"] > widens["value"] > timid["value"]
        assert widens["low"] < 0.6 * exact["value"] < widens["high"]


@pytest.mark.nightly
@pytest.mark.parametrize(("program", "saved"), [("reference_executor verify", 1), ("pytest", 0)])
def test_a_bare_command_is_graded_by_the_tests_that_ran(tmp_path, program, saved):
    profile = tiny_profile(tmp_path, ("everyday", "pytest-everyday-own", 2))
    attach = ["--verify-command", f"{shlex.quote(sys.executable)} -m {program}", "--ecosystem=pytest"]
    conformance("run", *profile, *attach, "--baseline-command", attach[1], "--jobs=1", cwd=tmp_path)
    assert [(each["changes"], each["value"]) for each in report_in(tmp_path)["savings"]] == [(2, saved)]


def test_no_seed_moves_the_everyday_changes():
    first, second = (draw("everyday", "pytest-everyday-own", len(CHANGES), seed) for seed in (1, 2))
    assert first == second
    assert len({repr(case) for case in first}) == len(CHANGES)


@pytest.mark.nightly
@pytest.mark.parametrize("ecosystem", ["pytest", "jest", "vitest", "go", "cargo"])
def test_everyday_projects_pass_and_a_change_reaches_just_the_needed_tests(tmp_path, ecosystem):
    truth.require(ecosystem)
    declared = Capabilities(("executor",), ("own",), (ecosystem,), transport=Abilities(speaks_wire=False))
    context = Context("everyday", "state", declared, parameters={"ecosystem": ecosystem, "own": True})
    cases = draw_cases(everyday, context, 0, len(CHANGES))
    with truth.pytest_runner() if ecosystem == "pytest" else nullcontext(truth.runner(ecosystem)) as run:
        for number, case in enumerate(cases if ecosystem == "pytest" else cases[22:23]):
            # The edit becomes one that no test survives.
            steps = [
                replace(step, text=step.text.replace(" + 20", " * 0")) if isinstance(step, s.Write) else step
                for step in case.steps
            ]
            (folder := tmp_path / str(number)).mkdir()
            for _, _, workspace in truth.stops(steps, folder, s.Execute):
                ran, failed = run(workspace.top)
                assert ran - failed == ran & unneeded_tests(case) != set()
                assert failed

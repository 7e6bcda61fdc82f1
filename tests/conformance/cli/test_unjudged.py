"""What was not judged is no part of a pass, and what is judged is what the user meant."""

import shlex
import shutil
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from click.testing import CliRunner
from msgspec.structs import replace

import planner_scripts
from conformance import limits
from conformance.certificate.document import certificate_for
from conformance.cli import commands
from conformance.cli.target import make_target
from conformance.engine.harness import Harness
from conformance.engine.session import open_session
from conformance.files import write_json
from conformance.model import steps as s
from conformance.model.capabilities import Abilities
from conformance.model.case import Case
from conformance.model.witnesses import GITIGNORE
from conformance.report.proof import out_of_reach
from conformance.transport import Death
from conformance.transport.one_shot import module_in
from conformance.workspace.scratch import git
from tests.conformance.cli.test_merge_and_compare import with_rule
from tests.conformance.cli.test_verdicts import write_case
from tests.conformance.drawing import EVERYTHING, registry, report_in, seeded, tiny_profile
from tests.conformance.report.test_certificate import passing_report

FLAT = Path(planner_scripts.__file__).with_name("flat.py")
PYTHON, DELIVERED = f"{shlex.quote(sys.executable)} -S", ".prd_plugin/scripts/prd_test_scope.py"
START = (s.WritePolicy({"enabled": True}), s.Write("a.py"), s.Commit(), s.Write("a.py", "2"))


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tiny_profile(tmp_path, ("handshake", "no-remote", 1))
    Path("corpus").mkdir()


def command(*words):
    return CliRunner().invoke(commands, list(words), catch_exceptions=False)


def gate(*words):
    return command(*words, "--registry=registry", "--profile=tiny", "--jobs=1", "--corpus=corpus")


@pytest.mark.parametrize("words", [["run"], ["run", "--shard=1/2"], ["fuzz", "--for=0.01s"]], ids=" ".join)
def test_a_large_call_that_never_ends_is_no_pass(monkeypatch, tmp_path, words):
    real, hang = Harness.ask, (Death("it took long", is_hang=True), 60, "")
    monkeypatch.setattr(limits, "TIMED_FILES", 3)
    monkeypatch.setattr(Harness, "ask", lambda *given: hang if len(given[1].disk) > 9 else real(*given))
    write_case(Path("corpus/large.json"), s.Fill("many", 10), s.Plan())
    done = gate(*words, "--reference")
    assert (done.exit_code, report_in(tmp_path)["verdict"]) == (1, "incomplete"), done.output
    assert "--timeout 300" in done.output


def test_shards_with_a_call_that_never_ended_merge_into_no_pass(monkeypatch, tmp_path):
    real, hang = Harness.ask, (Death("it took long", is_hang=True), 60, "")
    monkeypatch.setattr(limits, "TIMED_FILES", -1)
    monkeypatch.setattr(Harness, "ask", lambda *given: hang if given[2].method == "plan" else real(*given))
    tiny_profile(tmp_path, ("local-changes", "no-remote", 1))
    gate("run", "--reference", "--report=shard")
    done = command("merge", "shard", "--registry=registry")
    assert (done.exit_code, "TIMED OUT" in done.output) == (1, True), done.output


@pytest.mark.parametrize(("version", "status"), [("0.1.0", "proven"), ("0.2.0", "partly_proven")])
def test_a_partly_proven_rule_meets_no_requirement(version, status):
    report = with_rule(passing_report(), "plan.remote-neutral", status=status)
    setup = replace(report.setup, transport="url", suite_version=version)
    write_json(Path("c.json"), certificate_for(replace(report, setup=setup)))
    for rule, code in (("plan.remote-neutral", 6), ("plan.escalation", 0)):
        assert command("verify", "c.json", "--unsigned", f"--require=rule={rule}").exit_code == code


def test_a_stored_case_that_cannot_be_played_is_counted():
    write_case(Path("corpus/execute.json"), *START, s.Plan(name="p"), s.Execute("p"))
    write_case(Path("corpus/plan.json"), *START, s.Plan())
    for words in (["run"], ["fuzz", "--for=0.01s"]):
        printed = gate(*words, "--command", seeded("planner-only")).output
        assert "1 case of the corpus, not played" in printed and "(execute.json)" in printed


@pytest.mark.parametrize(
    ("steps", "code", "label"),
    [
        ([s.Plan()], 0, "PASS"),
        ([s.Plan(name="p"), s.Execute("p")], 1, "NOT PLAYED"),
        ([s.Plan(), s.Overlap()], 1, "NOT PLAYED"),
    ],
)
def test_replay_names_what_it_judged_and_passes_only_what_it_played(steps, code, label):
    write_case(Path("case.json"), *START, *steps)
    done = command("replay", "case.json", "--command", seeded("planner-only"))
    assert (done.exit_code, done.output.partition(": ")[0]) == (code, f"{label} planner-only 1.0.0")


def test_a_rule_is_only_partly_proven_where_the_way_cannot_try_all_of_it():
    def partial(**way):
        declared = replace(EVERYTHING, transport=Abilities(**way))
        return {name for name, rule in registry().rules.items() if out_of_reach(rule, declared)}

    assert partial() == partial(level="core") == set()
    assert partial(starts_process=False) == {
        "plan.remote-neutral",
        "execute.remote-neutral",
        "plan.hash-deterministic",
    }
    assert partial(speaks_wire=False, level="core", passes=()) == {"plan.escalation"}


def test_a_flood_does_not_stand_for_a_failure(monkeypatch):
    monkeypatch.setattr(limits, "ANSWER_BYTES", 1000)
    target = make_target(verify_command="sh -c 'head -c 7000000 /dev/zero; exit 0'", ecosystems=["pytest"])
    assert target.launch(target.argv, Path(), {"PATH": "/usr/bin:/bin"}).code == 0


@pytest.mark.parametrize(
    "steps",
    [
        [s.Write(DELIVERED, "raise SystemExit('the case wrote this')")],
        pytest.param(
            [s.Write("b.py", "raise SystemExit('moved')"), s.Move("b.py", DELIVERED)],
            marks=pytest.mark.nightly,
        ),
        pytest.param([s.Link(DELIVERED, "../../../outside")], marks=pytest.mark.nightly),
        pytest.param([s.Link("x/scripts", "../.."), s.Move("x", ".prd_plugin")], marks=pytest.mark.nightly),
        [s.Link(".prd_plugin/scripts", "../..")],
    ],
)
def test_no_case_takes_the_place_of_a_delivered_script(steps):
    Path(DELIVERED).parent.mkdir(parents=True)
    shutil.copy(FLAT, DELIVERED)
    Path("shared").mkdir()
    target = make_target(plan_command=f"{PYTHON} {DELIVERED} --json", workspaces=Path("shared"))
    with open_session(target) as session:
        result = session.replay(Case("", "", (*steps, *START, s.Plan())))
    assert (result.history.calls[0].shown_plan.paths, result.judgement.findings) == (("a.py",), {})
    assert not list(Path("shared").iterdir())


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("uv run python3 -X dev -um a.b -m c", "a.b"),
        ("python -ma.b", "a.b"),
        ("python plan.py -m c", None),
        ("pytest -m slow", None),
        ("python -m", None),
    ],
)
def test_only_a_module_that_python_runs_is_taken_for_one(typed, name):
    assert getattr(module_in(typed.split()), "name", None) == name


@pytest.mark.parametrize(("usage", "is_offered"), [("echo usage: --release", 1), ("false", 0)])
def test_a_release_flag_that_a_script_offers_and_ignores_is_found_without_init(usage, is_offered):
    plan = f"exec {PYTHON} {shlex.quote(str(FLAT))} --json"
    Path("plan.sh").write_text(f'[ "$1" = --help ] && {usage} && exit; {plan}')
    with open_session(make_target(plan_command="sh plan.sh")) as session:
        result = session.replay(Case("", "", (*START, s.Plan(s.Changes(release=True)))))
    assert ([*result.judgement.findings], bool(result.why_unplayed())) == (
        ["plan.escalation/release-missing"] * is_offered,
        not is_offered,
    )


@pytest.mark.parametrize(
    ("usage", "listed", "learned"),
    [
        ("--files-from FILE  the list", '$(cat "$2")', "--files-from /dev/stdin < {files}"),
        ("--file FILE  a changed file", '$(echo "$@" | sed "s/--file//g")', "--file {files}"),
        ("--file FILE  where to put the plan", '$(echo "$@" | sed "s/--file//g")', None),
    ],
)
def test_a_plain_way_to_list_files_is_found_without_init(usage, listed, learned):
    plan = f"exec {PYTHON} {shlex.quote(str(FLAT))} --json ${{1:+--files {listed}}}"
    Path("plan.sh").write_text(f'[ "$1" = --help ] && echo "usage: {usage}" && exit; {plan}')
    with open_session(make_target(plan_command="sh plan.sh")) as session:
        assert session.harness.target.binding.files == learned


def test_a_script_that_deletes_its_workspace_breaks_a_rule():
    Path("plan.sh").write_text(f'{PYTHON} {shlex.quote(str(FLAT))} --json; [ ! -e doomed ] || rm -r "$PWD"')
    with open_session(make_target(plan_command="sh plan.sh")) as session:
        result = session.replay(Case("", "", (s.Write("doomed"), *START, s.Plan(), s.Plan())))
    assert result.judgement.broken_rules == {"protocol.read-only"}


def test_a_plan_past_the_limit_is_called_that(monkeypatch):
    monkeypatch.setattr(limits, "ANSWER_BYTES", limits.MIB)
    done = gate("run", "--plan-command=yes")
    assert (done.exit_code, "printed more than the limit of 1 MiB" in done.output) == (3, True)


def test_a_full_disk_is_not_the_implementations_fault(monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(total=10**9, free=0))
    write_case(Path("corpus/case.json"), *START, s.Plan())
    options = ["--command", seeded("hashes-spaced-json")]
    for done in (gate("run", *options), command("replay", "corpus/case.json", *options)):
        assert (done.exit_code, "set TMPDIR" in done.output.splitlines()[-1]) == (3, True), done.output


def committed(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
    author = ["-c", "user.name=n", "-c", "user.email=n@example.invalid"]
    for words in (["init"], ["add", "--all"], [*author, "commit", "--message=first"]):
        git(Path(), *words).check_returncode()
    return s.Import(str(Path.cwd()), git(Path(), "rev-parse", "HEAD").stdout.decode().strip(), 99)


@pytest.mark.parametrize(("file", "words"), [("planner.py", "-m planner"), (DELIVERED, DELIVERED)])
def test_the_planner_that_is_being_edited_is_judged_and_not_the_committed_one(file, words):
    start = committed({file: "raise SystemExit('committed')", ".gitignore": "!*.py\n__pycache__/"})
    shutil.copy(FLAT, file)
    with open_session(make_target(plan_command=f"{PYTHON} {words} --json")) as session:
        result = session.replay(Case("", "", (start, *START, s.Plan())))
    assert (result.history.calls[0].shown_plan.paths, result.judgement.findings) == (("a.py",), {})


@pytest.mark.parametrize(
    "wrapper",
    [
        'PYTHONPATH=$(dirname "$0") exec PYTHON -m planner "$@"',
        'cd "$(dirname "$0")" && WORKSPACE=$OLDPWD exec PYTHON -um planner "$@"',
    ],
)
def test_a_wrapper_gets_the_planner_that_is_being_edited_too(wrapper):
    start = committed({"planner.py": "raise SystemExit('committed')", ".gitignore": "__pycache__/"})
    enters = "import os, runpy; os.chdir(os.getenv('WORKSPACE', '.'))"
    Path("planner.py").write_text(f"{enters}; runpy.run_path({str(FLAT)!r}, run_name='__main__')")
    Path("plan.sh").write_text(wrapper.replace("PYTHON ", f"{PYTHON} "))
    with open_session(make_target(plan_command="sh plan.sh --json")) as session:
        result = session.replay(Case("", "", (start, *START, s.Plan())))
    assert (result.history.calls[0].shown_plan.paths, result.judgement.findings) == (("a.py",), {})


@pytest.mark.parametrize(
    ("base", "move"),
    [
        ("trunk", [s.SetRef("trunk", "HEAD~1")]),
        ("origin/main", [s.AddRemote(via="path", tracking="behind")]),
    ],
)
def test_an_executor_may_call_a_plan_stale_once_its_base_has_moved(base, move):
    execute = s.Execute("p", analysis=s.Analysis((s.Edge("e1", "test_a.py", "a.py"),)))
    steps = [
        s.Write(".gitignore", GITIGNORE),
        s.WriteTest("test_a.py"),
        *START,
        s.Commit(),
        s.SetRef("trunk"),
    ]
    steps += [*[s.AddRemote(via="path")] * ("/" in base), s.Write("a.py", "3")]
    steps += [s.Plan(s.Changes(base), "p"), execute, *move, execute]
    with open_session(make_target(command=seeded("remembers-the-base"))) as session:
        result = session.replay(Case("", "", tuple(steps)))
    reasons = [call.outcome["fallback_reasons"] for call in result.history.calls if call.outcome]
    assert (reasons, result.judgement.findings) == ([[], ["stale_plan"]], {})


ONLY_SHAKES_HANDS = """
import json, sys
for line in sys.stdin:
    request = json.loads(line)
    if request["method"] == "handshake":
        answer = {"result": {"name": "a", "version": "1", "contract_versions": ["1.0"], "roles": ["planner"]}}
    else:
        answer = {"error": {"code": -32603, "message": "the index is not built"}}
    print(json.dumps({"jsonrpc": "2.0", "id": request["id"]} | answer), flush=True)
"""


def test_a_server_that_answers_every_call_with_an_error_is_blocked_at_once():
    Path("server.py").write_text(ONLY_SHAKES_HANDS)
    done = command("run", "--command", f"{PYTHON} server.py", "--profile=smoke", "--seed=1", "--jobs=1")
    report = report_in(Path())
    assert (done.exit_code, report["verdict"]) == (3, "blocked"), done.output
    assert "the index is not built" in report["blocked"]
    assert report["cases"] <= 12

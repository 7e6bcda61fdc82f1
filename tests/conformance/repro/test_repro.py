"""repro.sh, run by a shell that cannot reach the suite."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

import planner_scripts
from conformance.cli.target import REFERENCE, make_target
from conformance.engine.batches import batches_of, entries_for
from conformance.engine.run import Options, run
from conformance.engine.saved import save
from conformance.engine.session import open_session
from conformance.model import steps as s
from conformance.model.case import Case
from conformance.registry import load
from conformance.repro import script_for
from conformance.transport.ports import Reservation
from seeded_faults.registry import seeds
from tests.conformance.transport.test_mcp import listening
from tests.seeded_faults import pins

RIGHT = shlex.join(REFERENCE)
START = (s.WritePolicy({"enabled": True}), s.Write("a.py", "1"), s.Commit())
nightly = pytest.mark.nightly


def faulty(name):
    return shlex.join([sys.executable, "-m", "seeded_faults", name])


def run_script(script, folder, **variables):
    (blocked := folder / "blocked").mkdir(exist_ok=True)
    (blocked / "conformance.py").write_text("raise ImportError('the suite is not installed')")
    (folder / "repro.sh").write_text(script, encoding="ascii")
    programs = {os.path.dirname(shutil.which(name) or "/bin/") for name in ("git", "curl", "node")}
    path = os.pathsep.join([*programs, os.defpath])
    environment = {"PATH": path, "PYTHONPATH": str(blocked), "TMPDIR": str(folder), "CI": "inherited"}
    environment["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    return subprocess.run(
        ["sh", "repro.sh"],
        cwd=folder,
        env=environment | variables,
        capture_output=True,
        errors="replace",
        timeout=300,
    )


def output_of(script, folder, **variables):
    done = run_script(script, folder, **variables)
    assert "\nThe suite found " in done.stdout, done.stderr
    return done.stdout


def without_ids(value):
    return re.sub(r"w?\d{20}[-\d]*", "ID", json.dumps(value, sort_keys=True))


def answers_in(output):
    """Each as an exchange holds it, with the lines about its effects."""
    found = []
    for block in output.partition("\nThe workspace is in")[0].split("\n<- ")[1:]:
        line, *effects = block.partition("\n-> ")[0].strip().splitlines()
        answer = json.JSONDecoder().raw_decode(line)[0] if line.startswith("{") else {"result": None}
        assert line.startswith(("{", "(the process exited"))
        if error := answer.get("error"):
            answer = {"result": {"reason": error.get("data", {}).get("reason"), "message": error["message"]}}
        found.append((without_ids(answer.get("result", answer)), effects))
    return found


def kept_answer(saved):
    last = saved.exchanges[-1]
    return without_ids(last.get("result", last.get("refusal")))


# One for each check. Those of a stale index need their hooks, and visits take too long.
PINS = {
    pin.check: pin
    for pin in pins.read_pins().values()
    if pin.check and not any(isinstance(step, s.Visit | s.SkipRefresh) for step in pin.case.steps)
}
QUICK = ["plan.exact-changes/untracked-file-missing", "plan.remote-neutral/differs-with-remote"]
QUICK += ["execute.structural-expansion/required-test-missing"]
# A shell sees neither the envelope of an answer nor calls that overlap.
UNSEEN = ("result-malformed", "refusal-malformed")


@pytest.mark.parametrize(
    "check", [each if each in QUICK else pytest.param(each, marks=nightly) for each in PINS]
)
def test_the_script_exits_with_1_for_the_fault_and_with_0_without_it(check, tmp_path):
    pin, fault = PINS[check], seeds()[PINS[check].fault]
    with pins.session_with(pin.fault) as session:
        results = (session.replay(pin.case, pin.before) for _ in range(8))
        result = next(each for each in results if check in each.judgement.findings)
    way = ("--serve", " --http {port}") if fault.transport == "http" else ("--command", "")
    script = script_for(
        save(result, check, pin.before), (way[0], faulty(pin.fault) + way[1]), session.capabilities
    )
    port = Reservation()

    def run_on(name):
        return run_script(script, tmp_path, IMPLEMENTATION=faulty(name) + way[1], PORT=str(port.port))

    # A fault that depends on a hash seed or the clock does not show every time.
    wrong = next((done for _ in range(8) if (done := run_on(pin.fault)).returncode), None)
    right = run_on(pins.control_for(fault))
    port.release()
    assert wrong
    is_unseen = check.endswith(UNSEEN) or any(isinstance(step, s.Overlap) for step in pin.case.steps)
    codes = (125, 125) if is_unseen else (1, 0)
    assert (wrong.returncode, right.returncode) == codes, wrong.stdout[-1500:] + right.stdout[-1500:]


@pytest.mark.parametrize("build", ["false", "no-such-program", "echo hello"])
def test_the_script_cannot_tell_of_a_build_that_does_not_work(build, tmp_path):
    pin = PINS[QUICK[0]]
    with pins.session_with(pin.fault) as session:
        script = script_for(
            save(session.replay(pin.case), pin.check), ("--command", build), session.capabilities
        )
    assert run_script(script, tmp_path).returncode == 125


def as_if_failed(session, case):
    """The case, saved as if its last call had broken a rule."""
    result = session.replay(case)
    if not result.history.calls:
        return None
    verdict = SimpleNamespace(fact="A fact.", check="c", follows=(), expected=None, actual=None)
    finding = SimpleNamespace(call=result.history.calls[-1], verdict=verdict, rule="r", check="r/c")
    result.judgement.findings["r/c"] = finding
    return save(result, "r/c")


def shown_and_kept(steps, folder, variables=None, **options):
    target = make_target(**options)
    with open_session(target) as session:
        saved = as_if_failed(session, Case("", "", steps))
    script = script_for(saved, target.arguments, session.capabilities)
    return output_of(script, folder, **variables or {}), kept_answer(saved)


def test_text_from_a_case_stays_text(tmp_path):
    trap = f"touch {tmp_path}/sprung"
    names = [
        "$(touch sprung)",
        "`touch sprung`",
        "'; touch sprung; '",
        "-rf",
        "a\nb\n",
        "é\x1b[2J",
        "*",
        "%s\\c",
    ]
    steps = [s.Write(name, f"'\nEND.\n{trap}\n\\0 %n \r\n\udcff") for name in names]
    steps += [
        s.Write("binary", "\0"),
        s.Commit(),
        s.Link("link", f"--$({trap})"),
        s.Write("-rf", f"$({trap})"),
    ]
    steps += [s.Plan(s.Changes(f"$({trap})'\n")), s.Delete("*"), s.Write("a\nb\n", "2", 0o755), s.Plan()]
    output, kept = shown_and_kept((*START, *steps), tmp_path, command=RIGHT)
    assert answers_in(output)[-1][0] == kept
    assert not list(tmp_path.rglob("sprung"))
    assert "\x1b" not in output


@pytest.mark.parametrize(
    "way",
    [
        pytest.param(
            {"serve": f"{RIGHT} --http {{port}}", "headers": ["Authorization: Bearer $KEY"]}, id="serve"
        ),
        pytest.param({"mcp": f"{RIGHT} --mcp"}, id="mcp"),
    ],
)
@nightly
def test_the_script_starts_a_server(way, tmp_path, monkeypatch):
    port, secret = Reservation(), {"KEY": "not-to-be-shown", "PRD_EXECUTOR_TOKEN": "not-to-be-shown"}
    for name, value in secret.items():
        monkeypatch.setenv(name, value)
    steps = (*START, s.Write("b.py"), s.Plan(), s.SetEnvironment({"TZ": "UTC"}), s.Plan())
    output, kept = shown_and_kept(steps, tmp_path, secret | {"PORT": str(port.port)}, **way)
    port.release()
    assert output.count(json.loads(kept)["plan_hash"]) >= 2
    assert "not-to-be-shown" not in (tmp_path / "repro.sh").read_text()


@pytest.mark.parametrize(("option", "flags"), [("url", []), ("mcp_url", ["--mcp"])])
@nightly
def test_the_script_uses_the_folder_of_a_running_server_and_its_hooks(option, flags, tmp_path):
    with listening([*REFERENCE, *flags], tmp_path) as (_, url, _, workspaces, _, header):
        way = {option: url, "workspaces": Path(workspaces), "headers": [header]}
        way["setup_command"] = f'ls "$PRD_WORKSPACE_PATH" > {tmp_path}/log'
        token = {"HEADER_AUTHORIZATION": header.split()[-1]}
        output, kept = shown_and_kept((*START, s.Write("b.py"), s.Plan()), tmp_path, token, **way)
        (tmp_path / "log").unlink()
        again = output_of((tmp_path / "repro.sh").read_text(), tmp_path, **token)
    assert json.loads(kept)["plan_hash"] in output
    assert again == output
    assert (tmp_path / "log").read_text() == "a.py\nb.py\n"


@nightly
def test_the_script_runs_a_planner_script_from_its_copy(tmp_path, monkeypatch):
    name, source = planner_scripts.source_of("script-on-by-default")
    (script := tmp_path / ".prd_plugin/scripts" / name).parent.mkdir(parents=True)
    script.write_text(source)
    monkeypatch.chdir(tmp_path)
    target = make_target(plan_command=shlex.join([sys.executable, str(script), "--json"]))
    findings = run(target, load(), Options("smoke", 1, frozenset(["policy.defaults"]), fail_fast=True))
    saved = next(iter(findings.failures.values()))
    output = output_of(script_for(saved, target.arguments, findings.capabilities), tmp_path)
    assert "impact_scoped" in output.rpartition("\n<- ")[2].partition("(the command exited with 0)")[0]


@nightly
def test_the_script_shows_which_tests_a_verifying_command_ran(tmp_path):
    command = shlex.join([sys.executable, "-m", "pytest", "-q", "-k", "bystander or companion"])
    target = make_target(verify_command=command, ecosystems=["pytest"])
    options = Options("smoke", 1, frozenset(["execute.safe-selection"]), fail_fast=True, shrink=False)
    findings = run(target, load(), options)
    saved = next(iter(findings.failures.values()))
    output = output_of(script_for(saved, target.arguments, findings.capabilities), tmp_path)
    ran = re.findall("^Ran test (.*)", output, re.MULTILINE)
    assert "(the command exited with 0)" in output
    assert "tests/test_bystander.py" in ran
    assert not any("dependent" in path for path in ran)


@nightly
def test_every_state_is_rebuilt_exactly(tmp_path):
    target, registry = make_target(command=RIGHT), load()
    with open_session(target) as session:
        entries = entries_for(registry, "release", session.capabilities, ["plan.exact-changes"])
        batches = {
            batch.context.state: batch for batch in batches_of(registry, entries, session.capabilities, 1)
        }
        for entry, batch in batches.items():
            for case in batch.cases()[:1]:
                saved = as_if_failed(session, case)
                output = output_of(script_for(saved, target.arguments, session.capabilities), tmp_path)
                assert answers_in(output)[-1][0] == kept_answer(saved), entry


@nightly
def test_a_run_writes_the_script_beside_the_failure_and_the_next_run_withdraws_it(tmp_path):
    def run_on(command):
        options = ["--profile", "smoke", "--seed", "1", "--jobs", "1", "--rule", "plan.instructions"]
        argv = [sys.executable, "-m", "conformance", "run", *options, "--command", command]
        return subprocess.run(argv, cwd=tmp_path, capture_output=True, text=True).stdout

    script = "conformance-report/failures/plan.instructions/repro.sh"
    assert f"sh {script}" in run_on(faulty("precedence-is-sorted"))
    assert "The suite found plan.instructions/" in output_of((tmp_path / script).read_text(), tmp_path)
    run_on(RIGHT)
    assert not (tmp_path / script).parent.exists()

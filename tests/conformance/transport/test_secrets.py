"""That no secret of a command or a hook is shown or saved, and that a replay gets it back."""

import json
import shlex
import subprocess
import sys

import pytest

from conformance.cli.target import make_target
from conformance.errors import UsageError
from conformance.transport.secret_places import commands_in, revealed, secrets_in
from tests.conformance.drawing import conformance, tiny_profile

SECRET = "zq9-Kx7wPm2vTb"


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("app --token *", "app --token [hidden:TOKEN]"),
        ("app --api-key=* --keys 3", "app --api-key=[hidden:API_KEY] --keys 3"),
        ("app --auth-token '* two' x", "app --auth-token '[hidden:AUTH_TOKEN]' x"),
        ("env API_KEY=* N=1 app --depth 1", "env API_KEY=[hidden:API_KEY] N=[hidden:N] app --depth 1"),
        ("env 'DSN=a *' app", "env 'DSN=[hidden:DSN]' app"),
        ("env DSN=a\\ * app", "env DSN=[hidden:DSN] app"),
        ("sh -c 'A=* app' 'b'", "sh -c 'A=[hidden:A] app' 'b'"),
        ("sh -c 'app --token *' 'b'", "sh -c 'app --token [hidden:TOKEN]' 'b'"),
        ("docker run -eA=* --env=B=x* i", "docker run -eA=[hidden:A] --env=B=[hidden:B] i"),
        ("java -Ddb.password=* -jar x", "java -Ddb.password=[hidden:DDB_PASSWORD] -jar x"),
        ("app https://me:*@h/?sig=x*&a=1", "app https://[hidden:PASSWORD]@h/?sig=[hidden:SIG]&a=[hidden:A]"),
        (
            "curl -u me:* -H 'X-Api-Key: x*'",
            "curl -u me:[hidden:PASSWORD] -H 'X-Api-Key: [hidden:X_API_KEY]'",
        ),
        ("curl -H 'Authorization: Bearer *'", "curl -H 'Authorization: Bearer [hidden:AUTHORIZATION]'"),
        ("""curl -d '{"token": "*"}'""", """curl -d '{"token": "[hidden:TOKEN]"}'"""),
        ("A=* x; A=x* y", "A=[hidden:A] x; A=[hidden:A_2] y"),
        ("env PATH=/* app", "env PATH=[hidden:PATH_2] app"),
        ('ID=$PRD_WORKSPACE_ID x --token "$T" --format=json --no-auth serve PORT={port}', None),
    ],
)
def test_a_secret_is_marked_and_its_variable_brings_it_back(typed, shown, monkeypatch):
    command = typed.replace("*", SECRET)
    secrets = secrets_in([command])
    assert secrets.in_command(command) == (shown or typed)
    assert SECRET not in repr([secrets, *map(secrets.in_command, shlex.split(command))])
    for mark in reversed(secrets.marks):
        monkeypatch.setenv(mark.variable, mark.value)
    assert revealed(shown or typed) == command


def test_what_the_shell_put_there_is_marked_with_its_variable(monkeypatch):
    monkeypatch.setenv("DEPLOY_TOKEN", SECRET)
    assert secrets_in([f"app {SECRET}"]).in_command(f"app {SECRET}") == "app [hidden:DEPLOY_TOKEN]"
    assert secrets_in(["curl -v $DEPLOY_TOKEN"]).conceal(f"> {SECRET}") == "> [hidden]"


def test_a_setting_is_hidden_in_the_command_but_does_not_spoil_answers():
    secrets = secrets_in(["env FOLDER=tests MODE=full app"])
    assert secrets.conceal("full: tests/a.py, MODE=full") == "full: tests/a.py, MODE=[hidden]"


def test_of_the_tables_only_flags_and_literal_credentials_are_secret():
    plain = ["changes[?status=='M'].{key: path}", "{token: setup.token}", "GET /a?token={setup.token}&f=json"]
    holders = [
        f"--password={SECRET}1 {{base}}",
        f"{{api_key: '{SECRET}2'}}",
        f"GET /a?token={SECRET}3&f=json",
    ]
    calls = {
        "a": {"arguments": plain[1], "route": plain[2]},
        "b": {"arguments": holders[1], "route": holders[2]},
    }
    secrets = secrets_in(commands_in({"script": {"changed": plain[0], "base": holders[0]}, "calls": calls}))
    assert list(map(secrets.in_command, plain)) == plain
    assert SECRET not in "".join(map(secrets.in_command, holders))


def test_output_that_was_cut_keeps_no_part_of_a_secret():
    assert (
        secrets_in([f"app --token {SECRET}"]).conceal(f"{SECRET[3:]} … {SECRET[:-2]}")
        == "[hidden] … [hidden]"
    )


@pytest.mark.parametrize("mark", ["[hidden:NOT_SET]", "[hidden]"])
@pytest.mark.parametrize("option", ["command", "setup_command"])
def test_a_mark_is_never_run(option, mark):
    with pytest.raises(UsageError, match="stands for a concealed value"):
        make_target(**{"command": "app", option: f"app --token {mark}"})


TALKATIVE = """
import json, os, sys
said = [*sys.argv[1:], os.environ["PLAIN"]]
assert all("Kx7w" in word for word in said[1:]), "a mark was run"
print(said, file=sys.stderr)
if "serve" not in sys.argv[0]:
    changed = os.popen("git diff --name-only").read().split()
    strategy = "impact_scoped" if changed else "none"
    print(json.dumps({"strategy": strategy, "changed_files": changed, "plan_hash": "0" * 64, "said": said}))
    sys.exit()
for request in map(json.loads, sys.stdin):
    result = {"name": " ".join(said), "version": "1", "contract_versions": ["1.0"], "roles": ["planner"]}
    print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
"""
SCRIPT_TABLE = '[script]\nstrategy = "strategy"\nchanged = "changed_files"\nhashes = "plan_hash"\n'


@pytest.mark.parametrize("way", ["--command", "--plan-command"])
def test_no_file_of_a_failed_run_has_a_secret_and_its_replay_works(way, tmp_path, monkeypatch):
    program = tmp_path / ("serve.py" if way == "--command" else "plan.py")
    program.write_text(TALKATIVE)
    (tmp_path / "conformance.toml").write_text(SCRIPT_TABLE)
    held = {"PLAIN": f"{SECRET}-a", "TOKEN": f"b-{SECRET}", "PASSWORD": f"me:{SECRET}"}
    target = [way, f"env PLAIN={held['PLAIN']} {sys.executable} -S {program} --token {held['TOKEN']}"]
    target += ["--setup-command", f": https://{held['PASSWORD']}@localhost"] * (way == "--command")
    rules = ["--profile", "smoke", "--rule", "plan.exact-changes", "--jobs", "1", "--seed", "1"]
    done = conformance("run", *target, *rules, cwd=tmp_path)
    assert done.returncode == 1, done.stdout + done.stderr
    folder = tmp_path / "conformance-report"
    written = [path.read_text() for path in folder.rglob("*") if path.is_file()]
    assert not [text for text in (done.stdout, done.stderr, *written) if "Kx7w" in text]

    report = json.loads((folder / "report.json").read_bytes())
    again = ["replay", next(folder.glob("failures/*.json")), *report["setup"]["target"]]
    refused = conformance(*again, cwd=tmp_path)
    assert (refused.returncode, "Put it in the variable" in refused.stderr) == (2, True)
    script = ["sh", next(folder.glob("failures/*/repro.sh"))]
    assert subprocess.run(script, cwd=tmp_path, capture_output=True).returncode == 125
    for name, value in held.items():
        monkeypatch.setenv(name, value)
    replayed = conformance(*again, cwd=tmp_path)
    assert (replayed.returncode, "a mark was run" in replayed.stdout) == (1, False)
    assert "Kx7w" not in replayed.stdout + replayed.stderr
    shown = subprocess.run(script, cwd=tmp_path, capture_output=True, text=True)
    assert (shown.returncode, held["TOKEN"] in shown.stdout) == (1, True), shown.stdout + shown.stderr


def test_a_command_that_cannot_start_is_named_without_its_secret(tmp_path):
    done = conformance("run", "--command", f"API_KEY={SECRET} app", cwd=tmp_path)
    written = "".join(path.read_text() for path in tmp_path.rglob("*") if path.is_file())
    assert (done.returncode, "Kx7w" in done.stdout + done.stderr + written) == (3, False)


def test_what_a_verifying_command_prints_is_concealed(tmp_path):
    profile = tiny_profile(tmp_path, ("core-runs", "no-remote", 1))
    target = ["--verify-command", f"echo --token {SECRET}", "--ecosystem=pytest"]
    done = conformance("run", *target, *profile, "--jobs=1", "--seed=1", "--no-shrink", cwd=tmp_path)
    written = "".join(path.read_text() for path in tmp_path.rglob("*") if path.is_file())
    assert (done.returncode, "| --token [hidden]" in done.stdout) == (1, True), done.stdout
    assert "Kx7w" not in done.stdout + written

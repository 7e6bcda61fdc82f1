import json
import shutil
import subprocess
import sys

import pytest

from tests.contract.files import ROOT, conforms
from tests.script_shim.workspaces import POLICY, converse, policy, repository, request, write

FOLDER = ROOT / "fixtures" / "script_shim"
SHIM = [sys.executable, "-m", "script_shim", "--"]
SAMPLE = str(ROOT / "tests/script_shim/script.py")
INDEPENDENT = [sys.executable, "-m", "seeded_faults.independent"]


def plan(**params):
    return request("plan", **{"workspace_id": "w", **params})


@pytest.fixture
def workspaces(tmp_path):
    write(repository(tmp_path / "w", {POLICY: policy(), "a.py": ""}), {"a.py": "1", "b.py": "2"})
    write(tmp_path / "broken", {POLICY: policy(enabled=1)})
    return tmp_path


def test_only_the_hashes_differ_from_a_native_planners(workspaces):
    lines = [
        plan(),
        plan(release=True, base="main"),
        plan(changed_files=[]),
        plan(changed_files=[".prd_plugin"]),
    ]
    shimmed, native = converse([*SHIM, SAMPLE], workspaces, lines), converse(INDEPENDENT, workspaces, lines)
    assert [p["strategy"] for p in shimmed] == ["impact_scoped", "full", "none", "full"]
    assert len({p["plan_hash"] for p in shimmed}) == 4
    for ours, theirs in zip(shimmed, native, strict=True):
        assert conforms("plan.json", ours)
        assert {key for key in theirs if ours[key] != theirs[key]} - {"change_fingerprint"} == {"plan_hash"}


def test_a_copy_passes_the_scripts_hashes_through(workspaces):
    script = [sys.executable, SAMPLE]
    printed = json.loads(subprocess.check_output(script, cwd=workspaces / "w"))
    copy = shutil.copy(FOLDER / "__main__.py", workspaces / "my_shim.py")
    # -S leaves this project out of the copy's reach.
    [mapped] = converse([sys.executable, "-S", copy, "--", *script], workspaces, [plan()])
    assert (mapped["plan_hash"], mapped["change_fingerprint"]) == (printed["id"], printed["changes_id"])


@pytest.mark.parametrize("command", [[*SHIM, SAMPLE], INDEPENDENT], ids=["shim", "independent"])
def test_refusals_leave_it_serving(workspaces, command):
    expected = {
        "{": "invalid_request",
        "[]": "invalid_request",
        "[" * 100_000: "invalid_request",
        request("handshake", extra=1): "invalid_request",
        request("plan"): "invalid_request",
        plan(workspace_id="w\n"): "invalid_request",
        plan(release=1): "invalid_request",
        plan(base=None): "invalid_request",
        plan(changed_files=[1]): "invalid_request",
        plan(workspace_id="absent"): "unknown_workspace",
        plan(contract_version="2.0"): "unsupported",
        request("execute", workspace_id="w", plan={}): "unsupported",
        plan(workspace_id="broken"): "invalid_policy",
        plan(changed_files=["a\0"]): "invalid_path",
        **{plan(base=base): "unknown_base" for base in ("", "--", "--all", "a\0", "^main", "main:a.py")},
    }
    *reasons, handshake = converse(command, workspaces, [*expected, request("handshake")])
    assert reasons == list(expected.values())
    assert conforms("handshake.json", handshake)


@pytest.mark.parametrize("code", ["raise SystemExit(1)", "print('hello')", "print('{}')", "print('[]')"])
def test_a_broken_script_is_not_a_refusal(workspaces, code):
    assert converse([*SHIM, sys.executable, "-c", code], workspaces, [plan(), plan()]) == [None, None]


@pytest.mark.parametrize("script", [[], ["no-such-script.py"], ["no-such-command"]])
def test_it_does_not_shake_hands_for_a_missing_script(script):
    done = subprocess.run([*SHIM, *script], input=request("handshake"), capture_output=True, text=True)
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (2, "", 1)

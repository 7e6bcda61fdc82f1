"""Each limit in docs/limits.md is tried past its edge, in a process that has little memory."""

import json
import os
import shlex
import subprocess
import sys

import pytest

from tests.conformance.drawing import CONFORMANCE, report_in

MIB = 2**20
PLANNER = [sys.executable, "-m", "reference_planner"]
POLICY = ".prd_plugin/config.json"
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on memory")


def capped(folder, *command):
    script = ["sh", "-c", 'ulimit -d 524288 && exec "$@"', "sh", *command]
    return subprocess.run(script, cwd=folder, capture_output=True, encoding="utf-8", stdin=subprocess.DEVNULL)


def case(*steps):
    saved = {"scenario": "any", "state": "any", "steps": steps}
    return json.dumps({"format_version": 1, "rule": "protocol.handshake", "case": saved})


def profile(cases):
    entries = [{"scenario": "handshake", "state": "no-remote", "cases": cases}]
    return json.dumps(
        {"id": "p", "title": "P", "purpose": "soak", "entries": entries, "gate": {"coverage": {}}}
    )


# The command, a file with its text or its size, the exit code, and the words that name the limit.
INPUTS = {
    "case-bytes": ([*CONFORMANCE, "replay", "--reference", "f"], "f", 32 * MIB + 1, 2, "32 MiB"),
    "report-bytes": ([*CONFORMANCE, "compare", "f", "f"], "f", 4096 * MIB, 2, "32 MiB"),
    "certificate-bytes": ([*CONFORMANCE, "verify", "f"], "f", 4096 * MIB, 3, "32 MiB"),
    "known-bytes": ([*CONFORMANCE, "run", "--reference", "--known-failures=f"], "f", 4096 * MIB, 2, "32 MiB"),
    "entry-bytes": ([*CONFORMANCE, "plan", "--registry=r"], "r/profiles/p.json", 4096 * MIB, 2, "32 MiB"),
    "nesting": ([*CONFORMANCE, "replay", "--reference", "f"], "f", "[" * MIB, 2, "nested too deeply"),
    "steps": (
        [*CONFORMANCE, "replay", "--reference", "f"],
        "f",
        case(*[{"step": "commit"}] * 50_001),
        2,
        "50000",
    ),
    "padding": (
        [*CONFORMANCE, "replay", "--reference", "f"],
        "f",
        case({"step": "write", "path": "a", "padding": 64 * MIB + 1}),
        2,
        str(64 * MIB),
    ),
    "all-padding": (
        [*CONFORMANCE, "replay", "--reference", "f"],
        "f",
        case(*({"step": "write", "path": f"a{n}", "padding": 64 * MIB} for n in range(60))),
        2,
        f"{1024 * MIB:,} bytes",
    ),
    "cases": ([*CONFORMANCE, "plan", "--registry=r"], "r/profiles/p.json", profile(10**6 + 1), 2, "1000000"),
    "jobs": ([*CONFORMANCE, "run", "--jobs=257"], "f", "", 2, "256"),
    "timeout": ([*CONFORMANCE, "run", "--timeout=86401"], "f", "", 2, "86400"),
    "audit-bytes": ([*CONFORMANCE, "audit", "--reference", "p"], "p/data", 4096 * MIB + 1, 2, "4,096 MiB"),
    "policy-bytes": ([*PLANNER, "plan"], POLICY, 4096 * MIB, 2, "1 MiB"),
    "policy-nesting": ([*PLANNER, "plan"], POLICY, "[" * MIB, 2, "nested"),
    "list-bytes": ([*PLANNER, "plan", "--files-from=f"], "f", 4096 * MIB, 2, "64 MiB"),
    "outcome-bytes": ([*PLANNER, "accept", "f"], "f", 4096 * MIB, 2, "64 MiB"),
    "instructions-bytes": ([*PLANNER, "install"], "AGENTS.md", 4096 * MIB, 2, "1 MiB"),
}


@pytest.mark.parametrize(("command", "name", "content", "code", "words"), INPUTS.values(), ids=INPUTS)
def test_input_past_a_limit_is_refused(tmp_path, command, name, content, code, words):
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    file = tmp_path / name
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(content if isinstance(content, str) else "")
    if isinstance(content, int):
        os.truncate(file, content)
    done = capped(tmp_path, *command)
    printed = done.stdout + done.stderr
    assert (done.returncode, words in printed.splitlines()[-1], "Traceback" in printed) == (code, True, False)


ANSWERS = {
    "bytes": ("while True: print('x' * 2**20, end='')", "64 MiB"),
    "nesting": ("print('[' * 201 + ']' * 201)", "200"),
    "values": ("print('[' + '[],' * 4_000_000 + '0]')", "4,000,000"),
}
SHAKES_HANDS = """
import json, sys
for request in map(json.loads, sys.stdin):
    if request["method"] != "handshake":
        break
    result = {"name": "n", "version": "1", "contract_versions": ["1.0"], "roles": ["planner"]}
    print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
"""


@pytest.mark.parametrize(("answer", "words"), ANSWERS.values(), ids=ANSWERS)
def test_an_answer_past_a_limit_fails_with_a_report(tmp_path, answer, words):
    command = shlex.join([sys.executable, "-c", SHAKES_HANDS + answer])
    options = [
        "--profile=smoke",
        "--seed=1",
        "--jobs=1",
        "--fail-fast",
        "--no-shrink",
        "--rule=plan.escalation",
    ]
    done = capped(tmp_path, *CONFORMANCE, "run", *options, "--command", command)
    assert done.returncode == 1, done.stderr
    assert words in report_in(tmp_path)["failures"][0]["fact"]

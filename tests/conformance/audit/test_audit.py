import json
import os
import shlex
import shutil
import signal
import sys
from pathlib import Path

import pytest

from conformance import limits
from conformance.audit import report as terminal
from conformance.audit.executor import _cause
from conformance.audit.model import upper_bound
from tests.conformance.audit.projects import BY_NAME, SHOP, audited, committed, invoke, state_of, write

ONE_CHANGE = ("--only=rates.py", "--changes=1")
PYTEST = f"{shlex.quote(sys.executable)} -m pytest"
# As release 0.1.0 printed it, apart from white space.
FORMAT_1 = """
{"format_version":1, "verdict":"fail", "seed":1, "executor":"by-name 1", "runner":"pytest",
"policy":"audit", "tests":4, "test_files":3, "failing":[], "flaky":[], "possible_changes":3, "changes":1,
"breaking_changes":1, "narrowed_changes":1, "misses":1, "tests_saved":0.75, "is_interrupted":false,
"seconds":15.3, "trials":[{"path":"shop/rates.py", "way":"import",
"description":"it raises when it is imported", "strategy":"impact_scoped", "problem":null,
"fallback_reasons":[], "selected":["tests/test_rates.py"], "broken":["tests/test_prices.py",
"tests/test_rates.py"], "missed":["tests/test_prices.py"], "ending":"finished", "tests_saved":0.75}]}
"""


def in_turn(counter, passes):
    """A test that passes or fails by how often it has run."""
    return (
        f"def test_it():\n    with open({str(counter)!r}, 'a') as file:\n"
        f"        turn = file.tell()\n        file.write('x')\n    assert {passes}\n"
    )


@pytest.mark.nightly
def test_the_reference_passes_and_the_original_is_not_touched(tmp_path):
    litter = "def test_it():\n    open('litter.txt', 'w').close()\n"
    top = committed(tmp_path, SHOP)
    before = state_of(write(top, {"tests/test_litter.py": litter}))
    code, found = audited(top, "--only=prices.py", "--run-all")
    assert (code, found["verdict"], found["misses"], found["tests"]) == (0, "pass", 0, 5)
    assert {trial["way"] for trial in found["trials"]} == {"import", "function", "delete"}
    assert all(trial["broken"] == ["tests/test_prices.py"] for trial in found["trials"])
    assert 0.6 <= found["tests_saved"] <= 0.8
    assert state_of(top) == before


@pytest.mark.nightly
def test_a_miss_is_printed_with_a_command_that_finds_it_again(tmp_path):
    result = invoke(write(tmp_path, SHOP), "--command", f"{BY_NAME} learns", *ONE_CHANGE)
    heading, fact, command = result.stdout.splitlines()[:3]
    assert result.exit_code == 1
    assert heading.startswith("MISSED shop/rates.py")
    assert fact == "  That makes tests/test_prices.py fail, but the executor selected tests/test_rates.py."
    again = invoke(*shlex.split(command)[2:], "--changes=1")
    assert again.stdout.splitlines()[:2] == [heading, fact]


def test_failing_and_flaky_tests_are_no_misses(tmp_path):
    files = SHOP | {
        "tests/test_red.py": "def test_it():\n    assert False\n",
        "tests/test_unloadable.py": "import no_such_module\n",
        "tests/test_flaky.py": in_turn(tmp_path / "a", "turn % 2"),
        "tests/test_late.py": in_turn(tmp_path / "b", "turn < 2"),
        "pytest.ini": "[pytest]\naddopts = -x\n",
    }
    code, found = audited(
        write(tmp_path / "p", files), "--command", BY_NAME, "--only=prices.py", "--changes=1"
    )
    assert (code, found["trials"][0]["broken"]) == (0, ["tests/test_prices.py"])
    assert found["failing"] == ["tests/test_red.py::test_it", "tests/test_unloadable.py"]
    assert found["flaky"] == ["tests/test_flaky.py::test_it", "tests/test_late.py::test_it"]


@pytest.mark.nightly
def test_a_change_that_hangs_the_run_is_cut_short_and_blamed_on_the_right_test(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "AUDIT_HANG_SECONDS", 3)
    monkeypatch.setattr(limits, "AUDIT_HANG_FACTOR", 1)
    waits = (
        "import os, time\n\ndef test_it():\n"
        "    while not os.path.exists('flag.txt') or os.path.getsize('flag.txt') != 2:\n"
        "        time.sleep(1)\n"
    )
    files = SHOP | {"flag.txt": "go", "tests/test_flag.py": waits}
    tests = ("--tests=tests/test_flag.py", "--tests=tests/test_p*.py")
    _, found = audited(write(tmp_path, files), "--command", BY_NAME, "--only=flag.txt", "--changes=1", *tests)
    trial = found["trials"][0]
    assert (trial["ending"], trial["broken"], trial["missed"]) == ("hung", ["tests/test_flag.py"], [])


@pytest.mark.nightly
def test_a_change_that_keeps_pytest_from_starting_is_a_miss_only_where_it_matters(tmp_path):
    files = {
        "shop/rates.py": "",
        "tests/conftest.py": "import shop.rates\n",
        "tests/test_fine.py": "def test_it():\n    pass\n",
        "apart/test_apart.py": "def test_it():\n    pass\n",
    }
    _, found = audited(write(tmp_path, files), "--command", BY_NAME, "--only=conftest.py", "--changes=1")
    trial = found["trials"][0]
    assert (trial["way"], trial["ending"], trial["missed"]) == ("import", "stopped", ["tests/test_fine.py"])


@pytest.mark.nightly
def test_an_executor_that_crashes_does_not_pass(tmp_path):
    code, found = audited(write(tmp_path, SHOP), "--command", f"{BY_NAME} crashes", *ONE_CHANGE)
    assert (code, found["verdict"], found["misses"]) == (1, "fail", 0)
    assert "exited with 7" in found["trials"][0]["problem"]


@pytest.mark.nightly
def test_ctrl_c_gives_what_was_found_and_leaves_nothing(tmp_path, monkeypatch):
    def interrupt(event):
        if not isinstance(event, str):
            signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(terminal, "show_progress", interrupt)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        code, found = audited(write(tmp_path / "p", SHOP), "--command", BY_NAME, "--only=prices.py")
    finally:
        signal.signal(signal.SIGINT, before)
    assert (code, found["verdict"], found["changes"], found["is_interrupted"]) == (1, "incomplete", 1, True)
    assert os.listdir(tmp_path) == ["p"]


@pytest.mark.parametrize(
    ("files", "arguments", "code", "message"),
    [
        ({}, ["--budget=soon"], 2, "such as 90s"),
        ({}, ["--python=no-such-python"], 2, "neither a program nor an environment"),
        ({}, ["--tests=.."], 2, "names nothing inside"),
        ({}, ["--only=*.rs"], 2, "matches --only"),
        ({}, ["--runner=jest"], 2, "does not list jest"),
        ({}, ["--history=3"], 2, "git cannot list the commits"),
        ({".prd_plugin/config.json": '{"verification": 1}'}, [], 2, "verification is invalid"),
        ({"conftest.py": "import no_such_module"}, [], 3, "No module named 'no_such_module'"),
        ({}, ["--budget=0.01s"], 3, "raise --budget"),
    ],
)
def test_what_cannot_be_audited_is_refused_in_one_line(tmp_path, files, arguments, code, message):
    result = invoke(write(tmp_path, SHOP | files), "--command", BY_NAME, *arguments)
    assert result.exit_code == code
    assert message in result.stderr.splitlines()[-1]


def counting(folder):
    """The shop, whose tests of prices and others each add to a file in `folder` when they are loaded."""
    mark = "with open({!r}, 'a') as file:\n    file.write('x')\n".format
    names = {f"tests/test_{name}.py": str(folder / name) for name in ("prices", "other")}
    return SHOP | {path: mark(counter) + SHOP[path] for path, counter in names.items()}


def test_once_a_fault_has_broken_a_test_only_those_left_out_run(tmp_path):
    files = counting(tmp_path) | {"pytest.ini": "[pytest]\nmax_warnings = 0\n"}
    files["tests/test_other.py"] += "import warnings\nwarnings.warn('so that pytest exits with 6')\n"
    code, found = audited(write(tmp_path / "p", files), "--command", BY_NAME, "--only=prices.py")
    assert [(tmp_path / name).stat().st_size for name in ("prices", "other")] == [2 + 1, 2 + 3]
    assert [trial["ran_everything"] for trial in found["trials"]] == [True, False, False]
    assert (code, found["chances_to_miss"], found["miss_rate"], found["miss_rate_bound"]) == (0, 3, 0, 0.6316)
    assert found["tests_saved"] == 0.75


def test_an_executor_that_leaves_nothing_out_proves_nothing_and_costs_no_run(tmp_path):
    result = invoke(write(tmp_path / "p", counting(tmp_path)), "--command", f"{BY_NAME} all", "--changes=2")
    *_, cause, conclusion, verdict = result.stdout.splitlines()
    assert (result.exit_code, verdict.split()[0]) == (1, "INCOMPLETE")
    assert cause == "  2 × it selected every test"
    assert conclusion == "No test was ever left out, so no miss was possible."
    assert (tmp_path / "other").stat().st_size == 2


@pytest.mark.nightly
def test_faults_that_break_nothing_prove_nothing(tmp_path):
    top = write(tmp_path, SHOP | {"notes.txt": "x"})
    _, found = audited(top, "--command", BY_NAME, "--only=notes.txt", "--changes=1")
    assert (found["verdict"], found["tests_saved"], found["miss_rate_bound"]) == ("incomplete", 1, None)


@pytest.mark.parametrize(
    ("misses", "chances", "bound"),
    [(0, 1, 0.95), (0, 100, 0.0295), (1, 10, 0.3942), (5, 100, 0.1023), (4, 4, 1)],
)
def test_the_bound_is_clopper_and_pearsons(misses, chances, bound):
    assert upper_bound(misses, chances) == pytest.approx(bound, abs=0.0001)


def test_a_result_in_format_1_opens(tmp_path):
    stored, page = write(tmp_path, {"old.json": FORMAT_1}) / "old.json", tmp_path / "audit.html"
    code, found = audited(stored, "--report", tmp_path)
    old = json.loads(FORMAT_1)
    assert found["trials"][0].items() >= old.pop("trials")[0].items()
    assert found.items() >= old.items()
    assert (code, found["miss_rate"]) == (1, 1)
    assert "That makes tests/test_prices.py fail" in page.read_text()
    assert invoke(stored).stdout.startswith("MISSED shop/rates.py")
    stored.write_text(FORMAT_1.replace('"format_version":1', '"format_version":3'))
    assert "format_version 1 to 2" in invoke(stored).stderr


@pytest.mark.parametrize(
    ("command", "verdict", "missed"),
    [
        (f"{PYTEST} -x -k 'not test_two'", "pass", []),
        *(
            pytest.param(*case, marks=pytest.mark.nightly)
            for case in [
                (f"{PYTEST} tests/test_rates.py", "fail", ["tests/test_prices.py"]),
                (PYTEST, "incomplete", []),
                ("false", "incomplete", []),
                ("true", "fail", ["tests/test_prices.py", "tests/test_rates.py"]),
                (f"{PYTEST} --collect-only", "fail", ["tests/test_prices.py", "tests/test_rates.py"]),
                (f"{PYTEST} -p xdist -n 2 -k 'not test_two'", "pass", []),
                (shlex.join(["sh", "-c", f"{PYTEST}; true"]), "fail", []),
            ]
        ),
    ],
)
def test_a_verify_command_is_judged_by_what_it_was_seen_to_run(tmp_path, command, verdict, missed):
    arguments = ("--verify-command", command, "--ecosystem=pytest", *ONE_CHANGE, "--seed=2")
    _, found = audited(write(tmp_path, SHOP), *arguments)
    assert (found["trials"][0]["way"], found["verdict"], found["trials"][0]["missed"]) == (
        "value",
        verdict,
        missed,
    )
    assert found["tests_saved"] == 0.25 or verdict != "pass"


@pytest.mark.nightly
def test_each_change_meets_what_the_baseline_command_left(tmp_path, monkeypatch):
    script = (
        'cd "$(dirname "$0")"\n[ "$(cat learnt)" = yes -a ! -e more ] || exit 9\n'
        f"echo no | tee learnt more\n{PYTEST} -k prices\n"
    )
    monkeypatch.chdir(write(tmp_path / "p", SHOP | {"verify.sh": script}))
    commands = ("--verify-command=sh verify.sh", "--baseline-command=sh -c 'echo yes > learnt'")
    code, found = audited(".", *commands, "--ecosystem=pytest", "--only=prices.py", "--changes=2")
    assert (code, [trial["selected"] for trial in found["trials"]]) == (0, [["tests/test_prices.py"]] * 2)


@pytest.mark.nightly
def test_a_verify_command_gets_its_hooks(tmp_path, monkeypatch):
    script = f'cd "$(dirname "$0")"\n[ -e index -a -e fresh ] || exit 9\n{PYTEST} -k prices\n'
    monkeypatch.chdir(write(tmp_path / "p", SHOP | {"verify.sh": script}))
    hooks = (
        '--setup-command=touch "$PRD_WORKSPACE_PATH/index"',
        '--refresh-command=touch "$PRD_WORKSPACE_PATH/fresh"',
        f"--teardown-command=touch {tmp_path}/gone",
    )
    limits = ("--ecosystem=pytest", "--only=prices.py", "--changes=2")
    code, found = audited(".", "--verify-command=sh verify.sh", *hooks, *limits)
    assert (code, [trial["selected"] for trial in found["trials"]]) == (0, [["tests/test_prices.py"]] * 2)
    assert (tmp_path / "gone").exists()


@pytest.mark.nightly
@pytest.mark.node
@pytest.mark.parametrize("command", ["jest --onlyChanged", "vitest run --changed"])
def test_jest_and_vitest_are_watched_too(tmp_path, command):
    adapters = Path(__file__).parents[3] / "fixtures/selector_adapters/node_modules"
    modules = Path(os.environ.get("SELECTOR_NODE_MODULES", adapters))
    if not (shutil.which("node") and modules.exists()):
        pytest.skip("needs Node.js, and npm ci in fixtures/selector_adapters")
    runner = command.split()[0]
    loads = "require('./rate.js');" if runner == "jest" else "import './rate.js';"
    files = {
        "package.json": "{}",
        "vitest.config.mjs": "export default { cacheDir: '.cache', test: { globals: true } };",
        "rate.js": "globalThis.rate = 2;",
        "seen.test.js": f"{loads} test('it', () => expect(globalThis.rate).toBe(2));",
        "hidden.test.js": "test('it', () => { eval(require('fs').readFileSync('rate.js', 'utf8')); });",
        "other.test.js": "test('it', () => {});",
    }
    (write(tmp_path, files) / "node_modules").symlink_to(modules)
    _, found = audited(
        tmp_path, "--verify-command", command, "--ecosystem", runner, "--only=rate.js", "--changes=1"
    )
    [trial] = found["trials"]
    assert (trial["selected"], trial["missed"]) == (["seen.test.js"], ["hidden.test.js"])


@pytest.mark.parametrize(("notes", "cause"), [(["Why."], "it chose to: Why."), ([1], "it chose to")])
def test_a_fallback_is_explained_by_the_executors_note(notes, cause):
    assert _cause("executor_choice", {"limitations": [], "extensions": {"notes": notes}}, {}) == cause

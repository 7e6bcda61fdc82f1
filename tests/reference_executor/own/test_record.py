"""The record: what it saves, how runs refresh it, and when it is passed over."""

import dis
import re
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import CodeType

import pytest

from reference_executor import cache_folder
from reference_executor.execute import execute
from reference_executor.explain import explain
from reference_executor.injected.scope_probe import markers
from reference_executor.injected.scope_probe.ledger import Ledger
from reference_executor.learned.record import RECORD_NAME
from reference_executor.running import Runner
from reference_planner.plan import make_plan
from tests.reference_executor.workspaces import build, commit, git, policy_file, write

LEARNER = Runner(learns=True)
RECORD = f"{cache_folder.PATH}/{RECORD_NAME}"
SHOP = "RATE = 1\ndef buy():\n    return 1\ndef sell():\n    return 1\ndef unused():\n    return 1\n"
FILES = {
    "shop.py": SHOP,
    "NEWS.md": "",
    "test_buy.py": "import shop\ndef test_it():\n    assert shop.buy() == 1\n",
    "test_sell.py": "import shop\ndef test_it():\n    assert shop.sell() == 1\n",
    "price.txt": "",
    "test_news.py": "import os\ndef test_it():\n    os.stat('price.txt')\n    os.utime('price.txt')\n",
}


def edited(function, value="2 - 1"):
    return {"shop.py": SHOP.replace(f"{function}():\n    return 1", f"{function}():\n    return {value}")}


def learn(root):
    return execute(root, make_plan(root, release=True), runner=LEARNER)


def decide(root, change, run=False):
    """The lines that explain the decision, and the status."""
    write(root, change)
    plan, lines = make_plan(root), []
    outcome = execute(
        root, plan, run=run, runner=LEARNER, announce=lambda it: lines.extend(explain(it, plan))
    )
    return [line.strip() for line in lines[1:]] + [outcome["status"]] * run


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    root = build(tmp_path_factory.mktemp("recorded"), FILES, {}, **{"x-owners": {"test_news.py": ["*.md"]}})
    assert learn(root)["extensions"]["ran"] == {"tests": 3, "files": 3, "of": 3}
    assert git(root, "status", "--porcelain") == b""
    return root


@pytest.fixture
def root(recorded, tmp_path):
    """In another place, as a record that CI has cached is."""
    return shutil.copytree(recorded, tmp_path / "copy")


@pytest.mark.parametrize(
    ("change", "lines"),
    [
        (edited("buy"), ["test_buy.py: calls buy (shop.py:2)"]),
        (edited("unused"), ["test_buy.py: loads shop.py, and no test calls what changed there"]),
        ({"shop.py": SHOP + "TAX = 2\n"}, ["test_buy.py: loads shop.py", "test_sell.py: loads shop.py"]),
        (
            edited("sell") | {"NEWS.md": "x"},
            ["test_news.py: owns NEWS.md", "test_sell.py: calls sell (shop.py:4)"],
        ),
        ({"other.py": ""}, ["unmapped_change: no test is known to depend on other.py"]),
    ],
)
def test_selection(root, change, lines):
    assert decide(root, change) == lines


def test_a_method_does_not_share_what_its_namesake_keeps(tmp_path):
    counter = "CALLS = []\nclass Counter:\n    def add(self):\n        CALLS.append(1)\n"
    cart = "class Cart:\n    def add(self):\n        return 1\n"
    files = {
        "shop.py": counter + cart,
        "test_cart.py": "import shop\ndef test_it():\n    shop.Cart().add()\n",
        "test_counter.py": "import shop\ndef test_it():\n    shop.Counter().add()\n",
    }
    learn(root := build(tmp_path, files, {}))
    assert decide(root, {"shop.py": counter + cart.replace("1", "22")}) == [
        "test_cart.py: calls Cart.add (shop.py:6)"
    ]
    assert len(decide(root, {"shop.py": counter + cart.replace("1", "Counter().add()")})) == 2


@pytest.mark.parametrize(
    ("ending", "is_held"),
    [
        ("return 1", False),
        ("1 / 0", False),
        ("yield 1", False),
        ("for _ in 'a':\n        try: 1 / 0\n        except: return depth and keep(depth - 1)", False),
        ("keep()", False),
        ("KEPT.append(__import__('sys')._getframe())", sys.version_info[:2] == (3, 11)),
    ],
)
def test_a_keeper_s_account_ends_with_its_call(tmp_path, ending, is_held):
    """So what a test does afterwards is not shared, unless the frame is held. It is never lost."""
    keeper = f"KEPT = []\ndef keep(depth=2):\n    KEPT.append(1)\n    {ending}\n"
    calling = "try: next(held := shop.keep())\n    except Exception: pass\n    assert"
    files = {"shop.py": SHOP + keeper, "test_buy.py": FILES["test_buy.py"].replace("assert", calling)}
    root = build(tmp_path, FILES | files, {})
    assert learn(root)["status"] == "passed"
    selected = {line.split(":")[0] for line in decide(root, {"shop.py": edited("buy")["shop.py"] + keeper})}
    assert selected == {"test_buy.py", *["test_sell.py"] * is_held}


def test_a_body_that_does_not_compile_stops_every_importer(root):
    assert [line.split(":")[0] for line in decide(root, edited("unused", "await 1"))] == [
        "test_buy.py",
        "test_sell.py",
    ]


def test_a_commit_that_no_run_has_seen_counts_until_one_has(root):
    commit(root, edited("sell", "buy()"))
    change = {"shop.py": edited("sell", "buy()")["shop.py"].replace("return 1", "return 22", 1)}
    assert decide(root, {"NEWS.md": "x"}, run=True) == [
        "test_news.py: owns NEWS.md",
        "test_sell.py: to be safe, as it calls sell (shop.py:4), which has changed since it last ran",
        "passed",
    ]
    assert decide(root, {}) == ["test_news.py: owns NEWS.md"]
    assert "test_sell.py: calls buy (shop.py:2)" in decide(root, change)


@pytest.mark.parametrize("value", ["22", "__import__('os')._exit(0)"])
def test_a_test_that_failed_or_was_cut_short_runs_again(root, value):
    assert decide(root, edited("buy", value), run=True)[-1] == "failed"
    commit(root, {})
    assert decide(root, {"NEWS.md": "x"})[0].startswith("test_buy.py: to be safe, as it")


@pytest.mark.parametrize("spoil", ["cut short", "altered", "other format", "settings above"])
def test_an_unusable_record_is_passed_over(root, spoil):
    content = (root / RECORD).read_bytes()
    spoiled = {
        "cut short": {RECORD: content[:-9]},
        "altered": {RECORD: content.replace(b'["buy"]', b'["bye"]')},
        "other format": {RECORD: content.replace(b'"format": ', b'"format": 9')},
        "settings above": {"../tox.ini": ""},
    }
    lines = decide(root, edited("buy") | spoiled[spoil])
    assert {"test_buy.py: depends on shop.py", "test_sell.py: depends on shop.py"} <= set(lines)


def test_a_new_package_makes_the_record_unusable(root, tmp_path, monkeypatch):
    write(tmp_path, {"site/keep": ""})
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    learn(root)
    assert len(decide(root, edited("buy"))) == 1
    assert "test_sell.py: depends on shop.py" in decide(root, {"../site/till-2.dist-info/METADATA": ""})


@pytest.mark.nightly
def test_two_runs_at_once_leave_a_record(root):
    with ThreadPoolExecutor() as pool:
        assert [outcome["status"] for outcome in pool.map(learn, [root] * 2)] == ["passed"] * 2
    assert decide(root, edited("buy")) == ["test_buy.py: calls buy (shop.py:2)"]


def test_a_file_that_is_left_out_is_only_imported_and_stays_on_record(root, capfd):
    marked = "print('imported')\n@pytest.mark.parametrize('n', [1], ids=lambda n: print('made'))\n"
    commit(
        root,
        {
            "pytest.ini": "[pytest]\naddopts = -s\n",
            "test_z.py": f"import pytest\n{marked}def test_it(n): 1\n",
        },
    )
    learn(root)
    assert {"imported", "made"} <= set(capfd.readouterr().err.split())
    for value in ("2 - 1", "3 - 2"):
        assert decide(root, edited("buy", value), run=True) == [
            "test_buy.py: calls buy (shop.py:2)",
            "passed",
        ]
        assert {"imported", "made"} & set(capfd.readouterr().err.split()) == {"imported"}


def test_code_is_kept_by_its_content(root, capfd):
    spy = "import sys\nsys.addaudithook(lambda event, at: event == 'compile' and print(at[1], 'compiled'))\n"
    commit(root, {"pytest.ini": "[pytest]\naddopts = -s\n", "conftest.py": spy})

    def compiled(change, status):
        capfd.readouterr()
        assert decide(root, change, run=True)[-1] == status
        return set(re.findall(rf"{re.escape(str(root))}/(\S+) compiled", capfd.readouterr().err))

    learn(root)
    assert compiled(edited("buy", "+1"), "passed") == {"shop.py"}
    assert compiled({}, "passed") == set()
    assert compiled(edited("buy", "-1"), "failed") == {"shop.py"}
    code = f"{cache_folder.PATH}/code"
    damaged = {code: (root / code).read_bytes().replace(b"unused", b"unsued")}
    assert compiled(edited("buy", "+1") | damaged, "passed") >= {"shop.py", "test_sell.py"}


@pytest.mark.parametrize("line", ["assert (1, 2)", "_ = 1 is 1"])
def test_kept_code_hides_no_warning(root, line):
    commit(root, {"test_sell.py": FILES["test_sell.py"] + line})
    assert learn(root)["status"] == "passed"
    assert decide(root, {"pytest.ini": "[pytest]\nfilterwarnings = error\n"}, run=True)[-1] == "failed"


def test_what_cannot_be_traced_always_runs_and_says_where(root):
    commit(root, {"test_run.py": "import os\ndef test_it():\n    os.system('true')\n"})
    learn(root)
    assert decide(root, edited("buy"))[1:] == [
        "test_run.py: to be safe, as it starts a process (test_run.py:3)"
    ]


@pytest.mark.parametrize(
    ("owners", "cause"),
    [
        (["*.md"], "must give each test file an array"),
        ({"test_news.py": ["!x"]}, 'The pattern "!x"'),
        ({"test_gone.py": ["*.md"]}, "test_gone.py, in which pytest finds no test"),
    ],
)
def test_faulty_owners_run_everything_with_the_cause(root, owners, cause):
    commit(root, policy_file(**{"x-owners": owners}))
    assert cause in decide(root, {"NEWS.md": "x"})[0]


def codes_in(code):
    return [
        code,
        *(inner for each in code.co_consts if isinstance(each, CodeType) for inner in codes_in(each)),
    ]


@pytest.mark.skipif(sys.version_info[:2] != (3, 11), reason="markers are for Python 3.11")
def test_marking_keeps_every_instruction_its_place_and_its_handler():
    def described(code, skipped, held=0):
        steps = [step for step in dis.get_instructions(code) if step.offset not in skipped]
        index = {step.offset: number for number, step in enumerate(steps)} | {len(code.co_code): -1}
        handlers = [
            (index[e.start], index[e.end], index[e.target], e.depth - held, e.lasti)
            for e in dis.Bytecode(code).exception_entries
        ]
        return [(step.opname, step.arg, step.positions) for step in steps], handlers

    calls = markers.Markers(Ledger("/"), "/", {})
    calls.start()
    calls.outline(shutil.__file__)
    many_constants = "def many():" + "".join(f"\n    f({number})" for number in range(300))
    original = compile(Path(shutil.__file__).read_text() + many_constants, "", "exec")
    marked = calls.prepare(original, shutil.__file__, {})
    growth = set()
    for before, after in zip(codes_in(original), codes_in(marked), strict=True):
        start = 2 * before.co_code[::2].index(dis.opmap["RESUME"]) + 2
        growth.add(extra := len(after.co_code) - len(before.co_code))
        is_keeper = isinstance(after.co_consts[-1:] and after.co_consts[-1], markers._Keeper)
        assert described(after, range(start, start + extra), is_keeper) == described(before, ())
    # Unmarked, marked, marked with long arguments, and a keeper.
    assert growth == {0, 8, 12, 22}


def test_a_clone_without_the_earlier_content_runs_everything(root):
    blob = git(root, "rev-parse", "HEAD:shop.py").decode().strip()
    (root / ".git/objects" / blob[:2] / blob[2:]).unlink()
    assert decide(root, edited("buy")) == [
        "analysis_unavailable: This clone lacks what a changed file held before."
    ]

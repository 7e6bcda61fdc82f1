"""The record: what it saves, how runs refresh it, and when it is passed over."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from reference_executor import cache_folder
from reference_executor.document import OWN_IT
from reference_executor.execute import execute
from reference_executor.explain import explain
from reference_executor.running import Runner
from reference_planner.plan import make_plan
from tests.reference_executor.workspaces import build, commit, git, policy_file, write

LEARNER = Runner(learns=True, doubts_base=True)
RECORD = f"{cache_folder.PATH}/{cache_folder.RECORD_NAME}"
NO_RECORD = "No tree is on record as passing"
SHOP = "RATE = 1\ndef buy():\n    return 1\ndef sell():\n    return 1\ndef unused():\n    return 1\n"
FILES = {
    "shop.py": SHOP,
    "NEWS.md": "",
    "test_buy.py": "import shop\ndef test_it():\n    assert shop.buy() == 1\n",
    "test_sell.py": "import shop\ndef test_it():\n    assert shop.sell() == 1\n",
    "price.txt": "",
    "test_news.py": "import os\ndef test_it():\n    open('price.txt').close()\n    os.utime('price.txt')\n",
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
    assert learn(root)["extensions"]["ran"] == {"tests": 3, "files": 3, "of": 3, "skipped": 0}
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
        (edited("unused"), ["test_news.py: runs with shop.py loaded, and no test calls what changed there"]),
        ({"price.txt": "2"}, ["test_news.py: reads price.txt"]),
        ({"test_new.py": FILES["test_buy.py"]}, ["test_new.py: changed"]),
        ({"test_buy.py": FILES["test_buy.py"] + "def test_more():\n    pass\n"}, ["test_buy.py: changed"]),
        (
            edited("sell") | {"NEWS.md": "x"},
            ["test_news.py: owns NEWS.md", "test_sell.py: calls sell (shop.py:4)"],
        ),
        ({"other.py": ""}, [f"unmapped_change: no test is known to depend on other.py. {OWN_IT}"]),
    ],
)
def test_selection(root, change, lines):
    assert decide(root, change) == lines


@pytest.mark.parametrize("change", [{"shop.py": SHOP + "TAX = 2\n"}, edited("unused", "await 1")])
def test_what_runs_on_import_selects_every_importer(root, change):
    assert {"test_buy.py: depends on shop.py", "test_sell.py: depends on shop.py"} <= set(
        decide(root, change)
    )


def test_a_new_test_that_leaves_nothing_behind_runs_by_itself(root):
    assert decide(root, {"test_new.py": FILES["test_buy.py"]}, run=True) == ["test_new.py: changed", "passed"]
    assert decide(root, edited("sell")) == ["test_new.py: changed", "test_sell.py: calls sell (shop.py:4)"]


def test_a_commit_counts_until_it_has_passed(root):
    assert decide(root, {}, run=True) == ["passed"]
    commit(root, edited("buy", "22"))
    line = "test_buy.py: to be safe, as it calls buy (shop.py:2), which has changed since the last pass"
    assert decide(root, {}, run=True) == decide(root, {}, run=True) == [line, "failed"]
    commit(root, {"other.py": ""})
    assert "other.py changed since the last pass, and no test is known" in decide(root, {})[0]


def test_a_commit_that_no_run_has_seen_counts_until_one_has(root):
    commit(root, edited("sell", "buy()"))
    change = {"shop.py": edited("sell", "buy()")["shop.py"].replace("return 1", "return 22", 1)}
    assert decide(root, {"NEWS.md": "x"}, run=True) == [
        "test_news.py: owns NEWS.md",
        "test_sell.py: to be safe, as it calls sell (shop.py:4), which has changed since the last pass",
        "passed",
    ]
    assert decide(root, {}) == ["test_news.py: owns NEWS.md"]
    assert "test_sell.py: calls buy (shop.py:2)" in decide(root, change)


@pytest.mark.parametrize("value", ["22", "__import__('os')._exit(0)"])
def test_a_test_that_failed_or_was_cut_short_runs_again(root, value):
    assert decide(root, edited("buy", value), run=True)[-1] == "failed"
    commit(root, {})
    assert decide(root, {"NEWS.md": "x"})[0].startswith("test_buy.py: to be safe, as it")


def test_after_a_full_run_has_failed_everything_runs(root):
    commit(root, {"test_news.py": "import os\ndef test_it():\n    assert os.system('test -e ../broken')\n"})
    assert learn(root)["status"] == "passed"
    write(root, {"../broken": ""})
    assert learn(root)["status"] == "failed"
    assert NO_RECORD in decide(root, {})[0]


@pytest.mark.parametrize(
    ("expression", "cause"),
    [
        ("os.getenv('SHOP_MODE') != 'bulk'", "reads $SHOP_MODE"),
        ("'SHOP_MODE' not in dict(os.environ)", "reads the whole environment"),
        ("open('../outside').read() == ''", "reads {}/outside"),
        ("not os.path.exists('.cache/ignored')", "looks for .cache/ignored"),
    ],
)
def test_what_git_does_not_see_is_an_input(root, monkeypatch, expression, cause):
    commit(root, {"test_sell.py": f"import os\ndef test_it():\n    assert {expression}\n", "../outside": ""})
    monkeypatch.delenv("PYTEST_CURRENT_TEST")
    learn(root)
    assert decide(root, {}) == []
    monkeypatch.setenv("SHOP_MODE", "bulk")
    assert decide(root, {"../outside": "x", ".cache/ignored": ""}, run=True) == [
        f"test_sell.py: to be safe, as it {cause.format(root.parent.resolve())}, which has changed",
        "failed",
    ]


@pytest.mark.parametrize("spoil", ["cut short", "altered", "other format", "settings above"])
def test_an_unusable_record_is_passed_over(root, spoil):
    content = (root / RECORD).read_bytes()
    spoiled = {
        "cut short": {RECORD: content[:-9]},
        "altered": {RECORD: content.replace(b'["buy"]', b'["bye"]')},
        "other format": {RECORD: content.replace(b'"format": ', b'"format": 9')},
        "settings above": {"../tox.ini": ""},
    }
    assert NO_RECORD in decide(root, edited("buy") | spoiled[spoil])[0]


def test_a_new_package_makes_the_record_unusable(root, tmp_path, monkeypatch):
    write(tmp_path, {"site/keep": ""})
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    learn(root)
    assert len(decide(root, edited("buy"))) == 1
    assert NO_RECORD in decide(root, {"../site/till-2.dist-info/METADATA": ""})[0]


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


@pytest.mark.parametrize(
    ("conftest", "cause"),
    [
        ("import pytest\npytest.version_tuple = (99, 0, 0)\n", "tried only with pytest"),
        ("from threading import *\nThread(target=Event().wait, daemon=True).start()\n", "starts a thread"),
    ],
)
def test_what_cannot_be_recorded_runs_whole_and_says_why(tmp_path, capfd, conftest, cause):
    root = build(tmp_path, FILES | {"conftest.py": conftest}, {})
    assert learn(root)["status"] == "passed"
    assert cause in capfd.readouterr().err
    assert NO_RECORD in decide(root, edited("buy"))[0]


def test_the_cache_holds_only_data(root):
    assert sorted(os.listdir(root / cache_folder.PATH)) == [".gitignore", cache_folder.RECORD_NAME]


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


def test_a_clone_without_the_earlier_content_runs_everything(root):
    blob = git(root, "rev-parse", "HEAD:shop.py").decode().strip()
    (root / ".git/objects" / blob[:2] / blob[2:]).unlink()
    assert decide(root, edited("buy")) == [
        "analysis_unavailable: This clone lacks what a changed file held before."
    ]

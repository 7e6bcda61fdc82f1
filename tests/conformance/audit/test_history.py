import json
import os
import shutil
from pathlib import Path

import pytest

from conformance.audit import plans
from conformance.audit.copy import Copy
from conformance.audit.history import History, last_commits, touched_lines
from conformance.audit.model import Audit, Trial
from conformance.audit.report import write_report
from conformance.errors import UsageError
from reference_planner.plan import make_plan
from tests.conformance.audit.projects import BY_NAME, SHOP, audited, committed, git, invoke, state_of, write

POLICY = ".prd_plugin/config.json"
LOUD = "<img src=x onerror=alert(1)>\x1b[2J"


def commit(top, subject, files):
    write(top, files)
    git(top, "add", "--all", "--force")
    git(top, "commit", f"--message={subject}")


def policy(**section):
    return {POLICY: json.dumps({"verification": {"test_scope": {"enabled": True, **section}}})}


def test_commits_are_replayed_with_faults_in_the_lines_that_they_touched(tmp_path):
    top = committed(tmp_path / "p", SHOP | policy(core_paths=["*.lock"]))
    commit(top, "Respell the rate", {"shop/rates.py": "UNUSED = None\n\n" + SHOP["shop/rates.py"]})
    commit(top, "Add", {"shop/prices.py": SHOP["shop/prices.py"].replace("* 5", "+ 8"), "NEWS": "1\n"})
    commit(top, "Lock", {"uv.lock": ""})
    before = state_of(write(top, {"tests/test_uncommitted.py": "def test_it():\n    pass\n"}))
    code, found = audited(top, "--command", BY_NAME, "--history=2", "--report", tmp_path / "report")
    lock, add, fault = found["trials"]
    assert (lock["description"], lock["cause"]) == ("Lock", "the policy's core_paths match uv.lock")
    assert (add["way"], add["tests_saved"], add["broken"]) == ("commit", 0.75, [])
    assert 0 < add["time_saved"] < 1
    assert (fault["commit"], fault["path"], fault["description"][:9]) == (
        add["commit"],
        "shop/prices.py",
        "in line 4",
    )
    assert fault["broken"] == ["tests/test_prices.py"]
    assert (code, found["tests_saved"], found["fallback_share"], found["chances_to_miss"]) == (
        0,
        0.375,
        0.5,
        1,
    )
    assert json.loads((tmp_path / "report/audit.json").read_text()) == found
    assert state_of(top) == before


def test_a_commit_that_broke_a_test_which_was_left_out_is_a_miss(tmp_path, monkeypatch):
    top = committed(tmp_path / "p", SHOP)
    commit(top, LOUD, {"shop/rates.py": "RATE = 3\n"})
    monkeypatch.chdir(tmp_path)
    result = invoke(top, "--command", f"{BY_NAME} learns", "--history=9", "--only=prices.py")
    heading, fact, again = result.stdout.splitlines()[:3]
    assert (result.exit_code, heading[:6], heading[-9:]) == (1, "MISSED", ">\\x1b[2J.")
    assert fact == "  That makes tests/test_prices.py fail, but the executor selected tests/test_rates.py."
    assert "--history=9" in again
    assert (tmp_path / "conformance-report/audit.html").exists()


@pytest.mark.nightly
def test_a_commit_whose_tests_do_not_run_is_skipped(tmp_path, monkeypatch):
    top = committed(tmp_path, SHOP | {"conftest.py": "import gone\n"})
    commit(top, "Old", {"shop/rates.py": "RATE = 1 + 1\n"})
    commit(top, "Mend", {"conftest.py": ""})
    monkeypatch.chdir(top)
    _, found = audited(top, "--command", BY_NAME, "--history=2")
    assert found["skipped_commits"] == git(top, "rev-parse", "HEAD^").decode().split()
    assert (found["verdict"], found["commits"]) == ("incomplete", 1)
    assert not (top / "conformance-report").exists()


def test_the_copy_goes_through_every_kind_of_commit_as_a_planner_sees_it(tmp_path):
    home = committed(tmp_path / "home", {"p/a/b.py": "1", "p/run": "", "p/old é.txt": "", "beside": ""})
    top, outside = home / "p", write(tmp_path / "outside", {"b.py": "mine"})
    shutil.rmtree(top / "a")
    (top / "a").symlink_to(outside)
    commit(home, "A folder becomes a link", {})
    commit(home, "Elsewhere", {"beside": "x"})
    git(home, "checkout", "-b", "side")
    (top / "a").unlink()
    (top / "run").chmod(0o755)
    commit(top, "On a branch", {"a/b.py": "2"})
    git(top, "mv", "old é.txt", "new.txt")
    commit(top, "On it again", {".gitignore": "built\n", **policy(max_changed_files=3)})
    git(home, "checkout", "-")
    git(home, "merge", "--no-ff", "side", "--message=Merge")
    copy = Copy(write(top, {"built": "", "run": "uncommitted"}), tmp_path / "copy")
    copy.make()
    history, own, seen = History(copy), plans.read_policy(copy), {}
    for each in last_commits(top, 9):
        copy.apply(edits := history.go_before(each))
        plan = plans.plan_for(copy, copy.tree(), own, *edits)
        assert plan == make_plan(copy.top)
        seen[each.subject] = sorted(edits)
        copy.restore()
    assert seen == {
        "Merge": [".gitignore", "a", "a/b.py", "new.txt", "old é.txt", "run"],
        "A folder becomes a link": ["a", "a/b.py"],
    }
    assert [(place / "b.py").read_text() for place in (copy.top / "a", outside)] == ["1", "mine"]
    assert (copy.top / "built").exists()


@pytest.mark.parametrize("target", ["{top}/data", "../../p/data", "up/../p/data", "{home}"])
def test_a_link_of_an_earlier_commit_does_not_lead_to_the_original(tmp_path, target):
    top = committed(tmp_path / "p", {"data/mine": "mine", "in/a": ""})
    (top / "in/up").symlink_to("..")
    (top / "in/out").symlink_to(target.format(top=top, home=tmp_path))
    commit(top, "Link", {})
    (top / "in/out").unlink()
    commit(top, "Unlink", {})
    copy = Copy(top, tmp_path / "copy")
    copy.make()
    history, (unlink, link) = History(copy), last_commits(top, 2)
    expected = Path(os.devnull) if target == "{home}" else copy.top / "data"
    history.go_before(unlink)
    assert (copy.top / "in/out").resolve() == expected
    copy.apply(history.go_before(link))
    assert (copy.top / "in/out").resolve() == expected


def test_a_history_of_one_commit_is_refused(tmp_path):
    with pytest.raises(UsageError, match="shallow"):
        last_commits(committed(tmp_path, {"a": ""}), 5)


@pytest.mark.parametrize(
    ("new", "lines"), [(b"a\nB\nc\n", {2}), (b"a\nc\n", {1, 2}), (b"a\r\nb\r\nc\r\nd", {4})]
)
def test_touched_lines(new, lines):
    assert touched_lines(b"a\nb\nc\n", new) == lines


@pytest.mark.browser
def test_the_page_shows_the_savings_of_each_commit_and_needs_nothing_else(tmp_path):
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs Chromium on PATH")
    from playwright.sync_api import sync_playwright

    scoped = {"commit": "a" * 40, "strategy": "impact_scoped", "tests_saved": 0.8, "selected": ["t/<b>.py"]}
    found = Audit(seed=1, executor=LOUD)
    found.trials = [
        Trial(path="", way="commit", description=LOUD, time_saved=0.5, **scoped),
        Trial(path="a.py", way="line", description="in line 1", broken=["t.py"], missed=["t.py"], **scoped),
        Trial(
            path="", way="commit", description="Lock", commit="b" * 40, strategy="full", cause="it chose to"
        ),
    ]
    found.conclude(1)
    fetched, address = [], write_report(found, tmp_path).as_uri()
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page(
            viewport={"width": 400, "height": 800}
        )
        page.on("request", lambda request: fetched.append(request.url))
        page.goto(address)
        assert (fetched, page.locator("script, img, b").count()) == ([address], 0)
        first, second = (row.locator("th, td").all_inner_texts() for row in page.locator("tbody tr").all())
        assert [cell.strip() for cell in first[1:]] == ["80%", "50%", "1", "1", "1 file"]
        assert (first[0], second[-1]) == ("aaaaaaaaa <img src=x onerror=alert(1)>\\x1b[2J", "it chose to")
        assert page.locator("meter").first.evaluate("meter => meter.value") == 0.8
        page.click("summary")
        assert page.get_by_text("t/<b>.py", exact=True).is_visible()
        assert "That makes t.py fail" in page.inner_text("article.failure")
        assert page.evaluate("document.documentElement.scrollWidth") <= 400

import json
import re
import shutil
from pathlib import Path
from urllib.parse import unquote, urlsplit
from xml.etree import ElementTree

import jsonschema
import pytest
from markdown_it import MarkdownIt
from msgspec.structs import replace

from conformance.certificate.document import certificate_for
from conformance.engine.saved import Failure, Link, read_case
from conformance.exports.schemas import all_schemas
from conformance.files import write_json
from conformance.report.chains import chains, spelled
from conformance.report.departures import departures
from conformance.report.saving import savings_of
from conformance.report.text import printable
from tests.conformance.report.loud import LOUD
from tests.conformance.report.test_certificate import STORED, command, passing_report


def report(loud):
    return json.loads((loud.folder / "report.json").read_bytes())


def test_the_report_and_its_cases_fit_their_published_schemas(loud):
    schemas, document = all_schemas(), report(loud)
    jsonschema.validate(document, schemas["report.schema.json"])
    cases = [name for rule in document["rules"] for name in rule["failures"]]
    assert "failures/plan.instructions.json" in cases
    for name in cases:
        jsonschema.validate(json.loads((loud.folder / name).read_bytes()), schemas["saved-case.schema.json"])


def test_the_terminal_gets_no_control_character_and_no_log_command(loud):
    lines = loud.printed.split("\n")
    assert printable(LOUD) in loud.printed
    assert all(line.isprintable() and not line.lstrip().startswith("::") for line in lines)


def test_junit_has_a_failure_for_each_failed_rule(loud):
    root = ElementTree.parse(loud.folder / "junit.xml").getroot()
    failed = {case.get("name") for case in root.iter("testcase") if case.find("failure") is not None}
    assert failed == {rule["id"] for rule in report(loud)["rules"] if rule["status"] == "failed"} | {
        "verdict"
    }
    assert (root.get("tests"), root.get("failures")) == ("31", str(len(failed)))
    assert printable(LOUD) in root.find(".//property[@name='implementation']").get("value")


def test_the_summary_keeps_foreign_words_in_code(loud):
    blocks = MarkdownIt().parse((loud.folder / "summary.md").read_text("utf-8"))
    leaves = [leaf for block in blocks for leaf in block.children or [block]]
    holders = {leaf.type for leaf in leaves if "script" in leaf.content or "big" in leaf.content}
    assert holders == {"code_inline", "fence"}


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs Chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


def lightness(page, part):
    colour = page.evaluate(f"getComputedStyle(document.body).{part}")
    return sum(map(int, colour.removeprefix("rgb(").removesuffix(")").split(","))) / 3


@pytest.mark.browser
@pytest.mark.parametrize(("scheme", "width"), [("light", 1200), ("dark", 400)])
def test_the_page_shows_the_failure_as_text_and_needs_nothing_else(loud, browser, scheme, width):
    page = browser.new_page(color_scheme=scheme, viewport={"width": width, "height": 800})
    fetched, address = [], (loud.folder / "report.html").as_uri()
    page.on("request", lambda request: fetched.append(request.url))
    page.goto(address)
    assert fetched == [address]
    assert page.locator("script, img").count() == 0
    assert printable(LOUD) in page.inner_text("body")
    assert "FAIL" in page.inner_text("h1").upper()
    assert page.locator("article.failure").count() == len(report(loud)["failures"])
    assert page.locator("pre.difference").first.is_visible()
    changed = page.locator(".chain .changed").first.bounding_box()
    assert 0 <= changed["x"] <= width - changed["width"]
    first = page.locator("main > *").first
    assert first.locator("dt").all_inner_texts()[:3] == ["Sent", "Expected", "Came back"]
    assert '"method": "' in first.locator("details").last.text_content()
    assert not re.search("not applicable|pairs|darwin|area:|Narrowing", page.text_content("main"))
    contrast = lightness(page, "backgroundColor") - lightness(page, "color")
    assert contrast > 150 if scheme == "light" else contrast < -150
    assert page.evaluate("document.documentElement.scrollWidth") <= width


@pytest.fixture
def matrix(loud, tmp_path):
    """Of a loud failure, a graded certificate, and a report of format 1 with the same name and version."""
    tally = {"own/pytest": 120, "supplied/pytest": 300}
    savings = savings_of({pair: {"changes": 30, "unneeded": 300, "left_out": n} for pair, n in tally.items()})
    write_json(tmp_path / "good.json", certificate_for(replace(passing_report(), savings=savings)))
    done = command("matrix", loud.folder, tmp_path / "good.json", STORED, "--output", tmp_path / "site")
    assert done.exit_code == 0, done.exception
    return tmp_path / "site"


def badges(folder):
    roots = (ElementTree.parse(path).getroot() for path in folder.glob("badges/*.svg"))
    return sorted(root.get("aria-label").partition(": ")[2] for root in roots)


def test_each_column_has_a_badge_and_loses_it_with_its_place(matrix):
    assert badges(matrix) == ["fail", "fail", "pass, saves 40%"]
    assert command("matrix", STORED, "--output", matrix).exit_code == 0
    assert badges(matrix) == ["fail"]
    assert command("matrix", matrix / "absent", "--output", matrix).exit_code == 2
    assert badges(matrix) == ["fail"]


@pytest.mark.browser
def test_the_matrix_shows_grades_and_leads_to_each_failure(matrix, browser):
    page = browser.new_page(viewport={"width": 400, "height": 800})
    fetched, address = [], (matrix / "index.html").as_uri()
    page.on("request", lambda request: fetched.append(request.url))
    page.goto(address)
    assert (fetched, page.locator("script, img").count()) == ([address], 0)
    assert printable(LOUD) in page.inner_text("thead")
    assert page.evaluate("document.documentElement.scrollWidth") <= 400

    def row(name):
        return page.locator("tr", has=page.get_by_text(name, exact=True)).locator("td")

    assert row("Verdict").all_inner_texts() == ["FAIL", "PASS", "FAIL"]
    assert row("Saving in pytest, by its own analysis").all_inner_texts() == ["", "40% (25%–58%)", ""]
    assert row("plan.instructions").all_inner_texts()[:2] == ["failed", "proven"]
    links = page.locator("#rules a").all()
    assert len(links) == page.locator("#rules td.failed").count() > 2
    for link in links:
        link.click()
        saved = page.locator(":target a").first.evaluate("link => link.href")
        assert page.url.endswith(read_case(Path(unquote(urlsplit(saved).path))).rule)
    page.locator("a:has(svg)").nth(1).click()
    assert page.locator("text").all_text_contents() == ["test-scope wire", "pass, saves 40%"]


@pytest.mark.browser
def test_a_matrix_of_twelve_fits_the_screen_and_starts_with_the_differences(browser, tmp_path):
    passed = passing_report()
    *rules, last = passed.rules
    named = replace(passed, implementation=replace(passed.implementation, name="a-long-name-" * 4))
    write_json(tmp_path / "a.json", named)
    write_json(tmp_path / "b.json", replace(named, rules=(*rules, replace(last, status="unproven"))))
    assert not command(
        "matrix", *[tmp_path / "a.json", tmp_path / "b.json"] * 6, "--output", tmp_path
    ).exit_code
    page = browser.new_page(viewport={"width": 1280, "height": 800})
    page.goto((tmp_path / "index.html").as_uri())
    table = page.locator("table").bounding_box()
    assert table["x"] + table["width"] <= 1280
    assert page.locator("#rules th").all_inner_texts()[:3] == [
        "Where they differ",
        last.id,
        "Proven wherever judged",
    ]


def test_the_file_has_the_line_that_the_terminal_ends_with(loud):
    assert report(loud)["summary"] in loud.printed.splitlines()


def graph_of(fact, *edges):
    links = tuple(Link(*edge.split()) for edge in edges)
    failure = Failure(rule="r", fact=fact, kind="k", scenario="s", state="s", changed=("c",), graph=links)
    return list(map(spelled, chains(failure)))


def test_only_the_chain_from_the_named_test_to_the_change_is_drawn():
    edges = [
        "t1 related c",
        "t imports x",
        "t related c",
        "t imports b",
        "b imports t",
        "b reads c",
        "y reads z",
    ]
    assert graph_of("t was not selected.", *edges) == ["t ─imports→ b ─reads→ c (changed)"]
    assert graph_of("c is unmapped.", *edges[:2]) == ["t1 ─related→ c (changed)"]
    assert graph_of("other was not selected.", "y reads z") == []
    long = [f"m{number} imports m{number + 1}" for number in range(11)]
    assert graph_of("m0 reaches c.", *long, "m11 reads c") == [
        "m0 ─imports→ m1 ─imports→ m2 ─9 edges→ m11 ─reads→ c (changed)"
    ]


@pytest.mark.parametrize(
    ("expected", "actual", "found"),
    [
        ({"a": ["x", "y"], "b": 1}, {"a": ["x"], "b": 1}, [("a", '["x", "y"]', '["x"]')]),
        (
            {"a": [{"b c": 1}]},
            {"a": [{"b c": True}], "d": None},
            [("a[0][b c]", "1", "true"), ("d", "nothing", "null")],
        ),
        (
            [*range(500)],
            [*range(300), *range(301, 500)],
            [("", "[(300 alike), 300, (199 alike)]", "[(300 alike), (199 alike)]")],
        ),
        (None, None, []),
    ],
)
def test_departures_name_the_field_and_keep_the_differing_item_in_view(expected, actual, found):
    assert departures(expected, actual) == found

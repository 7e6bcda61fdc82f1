import json
import re
import shlex
import shutil
import subprocess
from urllib.parse import unquote

import click
import pytest

from conformance.cli import commands
from conformance.report.known_failures import read_known_failures
from tests.conformance.drawing import conformance, registry
from tests.docs.pages import PAGES, TOP, blocks, run_commands, tokens, write_named_blocks

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(TOP)))


def anchors(page):
    parts = tokens(page)
    titles = [parts[at + 1].content for at, token in enumerate(parts) if token.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def links(page):
    leaves = [leaf for token in tokens(page) for leaf in token.children or []]
    return [unquote(target) for leaf in leaves if (target := leaf.attrGet("href") or leaf.attrGet("src"))]


@each_page
def test_links_lead_somewhere(page):
    for link in (link for link in links(page) if "://" not in link):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_the_readme_lists_every_page():
    assert {f"docs/{page.name}" for page in TOP.glob("docs/*.md")} <= set(links(TOP / "README.md"))


def test_every_command_of_the_suite_that_is_shown_has_the_options_shown():
    scripts = "".join(text for page in PAGES for text in blocks(page, "sh")).replace("\\\n", "")
    shown = [shlex.split(line, comments=True) for line in re.findall(r"^conformance (.*)", scripts, re.M)]
    assert len(shown) > 20
    for name, *words in shown:
        command = commands.get_command(click.Context(commands), name)
        offered = {option for parameter in command.params for option in parameter.opts}
        assert {word for word in words if word.startswith("--")} <= offered, [name, *words]


def test_the_page_of_rules_is_current():
    current = conformance("contract", "--rules", cwd=TOP).stdout
    assert (TOP / "docs/rules.md").read_text("utf-8") == current, (
        "conformance contract --rules > docs/rules.md"
    )


def test_the_example_of_known_failures_opens(tmp_path):
    (tmp_path / "known.json").write_text(*blocks("docs/gate.md", "json"))
    assert list(read_known_failures(tmp_path / "known.json", registry())) == ["plan.hash-canonical"]


def test_the_example_of_a_registry_is_valid(tmp_path):
    write_named_blocks("docs/registry.md", tmp_path)
    code, printed = run_commands("docs/registry.md", tmp_path)
    assert (code, "vendored" in printed) == (0, True), printed


def test_the_example_of_an_adapter_is_judged(tmp_path):
    write_named_blocks("docs/selectors.md", tmp_path)
    code, printed = run_commands("docs/selectors.md", tmp_path)
    report = json.loads((tmp_path / "conformance-report/report.json").read_bytes())
    assert (code, "pytest-transitive" in report["missed_kinds"]) == (1, True), printed
    assert "pytest-direct" not in report["missed_kinds"]


@pytest.mark.skipif(not shutil.which("actionlint"), reason="needs actionlint on PATH")
def test_the_action_and_the_workflows_pass_actionlint(tmp_path):
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    shutil.copy(TOP / "action.yml", tmp_path)
    shutil.copytree(TOP / ".github", tmp_path / ".github")
    (tmp_path / ".github/workflows/fuzzing.yml").write_text(*blocks("docs/fuzzing.md", "yaml"))
    done = subprocess.run(["actionlint"], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")

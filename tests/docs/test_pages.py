import re
import shlex
import shutil
import subprocess
import sys
from urllib.parse import unquote

import click
import pytest

from conformance.cli import commands
from conformance.cli.configuration import TABLES, read_configuration
from conformance.transport.script.binding import parse
from planner_scripts import source_of
from tests.conformance.drawing import conformance, report_in, tiny_profile
from tests.docs import reference
from tests.docs.pages import (
    MARK,
    PAGES,
    TOP,
    blocks,
    run_commands,
    section,
    tokens,
    unseen,
    write_named_blocks,
)

COMMAND = re.compile(
    r"^(?:\$|conformance|prd-test-scope|reference-executor|pytest|tox|pip|python3?|node|npm|git) .*", re.M
)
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


@each_page
def test_a_command_stands_where_a_test_finds_it(page):
    for token in tokens(page):
        if token.type in ("fence", "code_block") and token.info not in ("sh", "yaml", "toml", "python"):
            assert not COMMAND.findall(token.content), "put it in an `sh` block; see tests/docs/pages.py"
    for text in blocks(page, "sh"):
        if mark := MARK.match(text):
            assert (TOP / mark["test"]).is_file()


@each_page
def test_the_suite_has_each_command_and_option_that_is_named(page):
    spans = [leaf.content for token in tokens(page) for leaf in token.children or [] if leaf.markup == "`"]
    text = "\n".join([*blocks(page, "sh"), *spans]).replace("\\\n", "")
    for line in re.findall(r"(?:^|&& |bin/)conformance ([a-z].*)", text, re.M):
        name, *words = shlex.split(re.split(r" (?:&&|\|\|) ", line)[0], comments=True)
        command = commands.get_command(click.Context(commands), name)
        assert command, line
        offered = {option for parameter in command.params for option in parameter.opts}
        assert {word.partition("=")[0] for word in words if word.startswith("--")} <= offered, line


def test_the_list_of_rules_has_each_check_that_the_manual_names():
    sections = conformance("contract", "--rules", cwd=TOP).stdout.split("\n### ")[1:]
    listed = {section.split("`")[1]: section for section in sections}
    manual = "".join(page.read_text("utf-8") for page in PAGES)
    named = re.findall(
        r"(?:`|FAILED )((?:protocol|policy|plan|execute|accept)\.[a-z-]+)/([a-z][a-z-]+)", manual
    )
    assert named
    assert [(rule, check) for rule, check in named if f"`{check}`" not in listed[rule]] == []


@pytest.mark.parametrize("page", reference.PAGES)
def test_the_generated_reference_is_current(page):
    assert (TOP / page).read_text("utf-8") == reference.current(page), "python -m tests.docs.reference"


def test_the_reference_has_every_table_of_the_configuration():
    assert {name.partition(".")[0] for name in reference.TABLES} == set(TABLES)


def test_the_example_of_a_configuration_is_read(tmp_path):
    (tmp_path / "conformance.toml").write_text(*blocks("docs/configuration.md", "toml"))
    with click.Context(commands) as context:
        config = read_configuration(tmp_path / "conformance.toml", context)
    assert (config.options["profile"], parse(config.tables["script"]).refusals) == ("smoke", (2,))


def test_the_failure_in_the_readme_is_a_real_one(tmp_path):
    (tmp_path / "prd_test_scope.py").write_text(source_of("script-hash-follows-upstream")[1], "utf-8")
    script = ["--plan-command", f"{shlex.quote(sys.executable)} -S prd_test_scope.py --json"]
    profile = tiny_profile(tmp_path, ("core-remotes", "reachable-remote", 1))
    printed = conformance("run", *script, *profile, "--no-shrink", "--jobs=1", cwd=tmp_path).stdout
    assert unseen("README.md", printed) == [], printed


def test_the_example_of_a_registry_is_valid(tmp_path):
    write_named_blocks("docs/registry.md", tmp_path)
    code, printed = run_commands("docs/registry.md", tmp_path)
    assert (code, "vendored" in printed) == (0, True), printed


def test_the_example_of_an_adapter_is_judged(tmp_path):
    write_named_blocks("docs/selectors.md", tmp_path)
    code, printed = run_commands(section("docs/selectors.md", "### Wrap another", tmp_path), tmp_path)
    report = report_in(tmp_path)
    assert (code, "pytest-transitive" in report["missed_kinds"]) == (1, True), printed
    assert "pytest-direct" not in report["missed_kinds"]


@pytest.mark.nightly
def test_the_example_of_a_verifying_command_is_judged(tmp_path):
    page = section("docs/selectors.md", "## As it is", tmp_path, until="## A tool that only")
    code, printed = run_commands(
        page, tmp_path, 'conformance() { command conformance "$@" --kind transitive; }'
    )
    assert (code, report_in(tmp_path)["cases"] > 0) == (0, True), printed


@pytest.mark.nightly
def test_the_example_of_a_tool_that_only_chooses_is_judged(tmp_path):
    # It names the tests that mention a changed module, so it misses one that imports it through another.
    (tmp_path / "my-index").write_text(
        '#!/bin/sh\nshift\nfor path; do git grep -l "$(basename "$path" .py)" -- "*test_*.py"; done\nexit 0\n'
    )
    page = section("docs/selectors.md", "## A tool that only chooses", tmp_path, until="## Through")
    prelude = (
        'chmod +x my-index; PATH=$PWD:$PATH; conformance() { command conformance "$@" --kind transitive; }'
    )
    code, printed = run_commands(page, tmp_path, prelude)
    assert (code, "FAILED execute.safe-selection" in printed) == (1, True), printed


@pytest.mark.skipif(not shutil.which("actionlint"), reason="needs actionlint on PATH")
def test_the_action_and_the_workflows_pass_actionlint(tmp_path):
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    shutil.copy(TOP / "action.yml", tmp_path)
    shutil.copytree(TOP / ".github", tmp_path / ".github")
    for guide in ("gate", "fuzzing"):
        # As a local action, its inputs are checked too.
        workflow = blocks(f"docs/{guide}.md", "yaml")[0].replace("OWNER/test-scope-conformance@TAG", "./")
        (tmp_path / f".github/workflows/{guide}-guide.yml").write_text(workflow)
    done = subprocess.run(["actionlint"], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")

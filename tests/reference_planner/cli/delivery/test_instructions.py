import pytest

from reference_planner.cli.delivery.instructions import demands_in
from tests.reference_planner.repos import Repo

PLANNED = "tests that `prd-test-scope plan` calls for"


@pytest.mark.parametrize(
    ("line", "reworded"),
    [
        ("Always run the full test suite before committing.", f"Always run the {PLANNED} before committing."),
        ("- Run all tests.", f"- Run the {PLANNED}."),
        ("3. All tests must pass. Ask if unsure.", f"3. The {PLANNED} must pass. Ask if unsure."),
        ("Never skip the entire suite.", f"Never skip the {PLANNED}."),
    ],
)
def test_a_demand_is_found_and_reworded(tmp_path, line, reworded):
    Repo(tmp_path).write({".cursor/rules/tests.mdc": f"Intro.\n{line}\n"})
    assert demands_in(tmp_path) == [(".cursor/rules/tests.mdc", 2, line, reworded)]


@pytest.mark.parametrize(
    "text",
    [
        "Run the full test suite before a release.",
        "Always run the full test suite\nbefore a release.",
        "If you touch the parser, always run all tests.",
        "Do not run the whole suite after every edit.",
        "The full suite takes ten minutes.",
        "- Run all tests: `pytest`",
        "## Run all tests",
        "```\nalways run all tests\n```",
    ],
)
def test_conditions_and_descriptions_are_left_alone(tmp_path, text):
    Repo(tmp_path).write({"AGENTS.md": text})
    assert demands_in(tmp_path) == []


def test_instructions_are_rewritten_only_when_asked(repo, command):
    demand = "Be brief.\r\nAlways run the full suite.\r\n"
    repo.write({"AGENTS.md": demand, "CLAUDE.md": demand})
    assert "CLAUDE.md:2: Always run the full suite." in command(repo.root, "install").out
    command(repo.root, "install", "--rewrite-instructions", "--dry-run")
    assert repo.read("CLAUDE.md").startswith(demand)
    command(repo.root, "install", "--rewrite-instructions")
    assert repo.read("CLAUDE.md").startswith(f"Be brief.\r\nAlways run the {PLANNED}.\r\n\r\n<!--")
    assert repo.read("AGENTS.md") == repo.read("CLAUDE.md")
    assert demands_in(repo.root) == []

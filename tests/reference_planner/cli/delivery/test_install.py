import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from reference_planner.cli.delivery import stamps
from reference_planner.cli.delivery.config import with_policy
from reference_planner.cli.delivery.install import SCRIPT_PATH
from reference_planner.cli.delivery.instructions import BLOCK_START
from reference_planner.policy import defaults
from tests.reference_planner.repos import FILES, POLICY, Repo, config

SKILL = ".claude/skills/test-scope/SKILL.md"


@pytest.fixture
def project(tmp_path):
    return Repo.create(tmp_path / "project", FILES | {"CLAUDE.md": "Be brief.\n"})


def test_install_adds_everything_once(project, command):
    assert command(project.at("pkg"), "install").status == 0
    assert project.changes() == {
        SKILL: "file",
        POLICY: "file",
        SCRIPT_PATH: "executable",
        "AGENTS.md": "file",
        "CLAUDE.md": "file",
    }
    assert project.plan()["policy"]["enabled"] is False
    before = project.snapshot()
    assert command(project.root, "install").out.count("unchanged") == 5
    assert command(project.root, "install", "--check").status == 0
    assert project.snapshot() == before


@pytest.mark.parametrize(("flag", "status"), [("--dry-run", 0), ("--check", 1)])
def test_a_trial_writes_nothing(project, command, flag, status):
    ran = command(project.root, "install", flag)
    assert (ran.status, ran.out.count("would ")) == (status, 5)
    assert project.changes() == {}


def test_named_hosts_get_a_skill_in_the_agent_skills_format(project, command):
    command(project.root, "install", "--host=codex", "--host=copilot")
    skills = [path for path in project.changes() if path.endswith("SKILL.md")]
    assert skills == [".agents/skills/test-scope/SKILL.md", ".github/skills/test-scope/SKILL.md"]
    assert re.match(r"---\nname: test-scope\ndescription: [^\n:#]{1,1024}\n---\n", project.read(skills[0]))


@pytest.mark.parametrize(
    "text",
    [
        "{ }",
        '{"a":1e999,"b":"}"}',
        '\ufeff{\r\n\t"verification": {},\r\n\t"é": 1.10\r\n}\r\n',
        '{"x": {"verification": {"test_scope": 1}}, "verific\\u0061tion": {"other": [1, {}]}}',
    ],
)
def test_the_policy_is_added_without_touching_other_keys(text):
    extended = with_policy(text)
    before, after = (json.loads(each.encode(), parse_float=str) for each in (text, extended))
    assert after == before | {"verification": before.get("verification", {}) | {"test_scope": defaults()}}
    assert extended[0] == text[0]
    assert extended.count("\r\n") == (extended.count("\n") if "\r\n" in text else 0)


def test_an_existing_policy_stays_even_with_force(project, command):
    project.write({POLICY: config()})
    command(project.root, "install", "--force")
    assert project.read(POLICY) == config()


@pytest.mark.parametrize("path", [SKILL, SCRIPT_PATH, "AGENTS.md", "CLAUDE.md"])
def test_an_edit_is_kept_without_force_and_an_older_release_is_replaced(project, command, path):
    project.write({"CLAUDE.md": ""})
    command(project.root, "install")
    current = project.read(path)
    edited = current.replace("Written by", "Made by")
    project.write({path: edited})
    assert command(project.root, "install").status == 1
    assert project.read(path) == edited
    assert command(project.root, "install", "--force").status == 0
    assert project.read(path) == current
    project.write({path: stamps.stamped(edited)})
    assert command(project.root, "install").status == 0
    assert project.read(path) == current
    project.write({path: "\ufeff" + current.replace("\n", "\r\n")})
    assert command(project.root, "install", "--check").status == 0


def test_agents_md_keeps_its_text_line_endings_mode_and_link(project, command):
    project.write({"CLAUDE.md": "\ufeff# Rules\r\nBe brief."})
    project.at("CLAUDE.md").chmod(0o600)
    project.link("AGENTS.md", "CLAUDE.md")
    command(project.root, "install")
    text = project.read("CLAUDE.md")
    assert text.startswith("\ufeff# Rules\r\nBe brief.\r\n\r\n<!-- prd-test-scope:begin -->\r\n")
    assert project.at("AGENTS.md").is_symlink()
    assert project.at("CLAUDE.md").stat().st_mode & 0o777 == 0o600
    project.write({"CLAUDE.md": text + "More.\r\n"})
    assert command(project.root, "install", "--check").status == 0


@pytest.mark.parametrize(
    ("present", "options", "guided"),
    [
        ({}, [], []),
        ({}, ["--host=gemini", "--host=codex"], ["GEMINI.md"]),
        ({"CLAUDE.md": "Mine.\n", "GEMINI.md": "Mine.\n"}, [], ["CLAUDE.md", "GEMINI.md"]),
        ({".claude/settings.json": "{}"}, [], ["CLAUDE.md"]),
        ({".claude/CLAUDE.md": "Mine.\n"}, [], [".claude/CLAUDE.md"]),
        ({"CLAUDE.md": "\ufeff@AGENTS.md\r\n", "GEMINI.md": "See @./AGENTS.md first.\n"}, [], []),
        ({".claude/CLAUDE.md": "@../AGENTS.md\n"}, [], []),
        ({"CLAUDE.md": "@docs/AGENTS.md\n```\n@AGENTS.md\n```\n"}, [], ["CLAUDE.md"]),
    ],
)
def test_each_host_finds_the_method_where_it_reads(repo, command, present, options, guided):
    repo.commit(present)
    assert command(repo.root, "install", *options).status == 0
    assert {path for path in repo.changes() if BLOCK_START in repo.read(path)} == {"AGENTS.md", *guided}
    assert all(repo.read(path).startswith(text) for path, text in present.items())
    assert command(repo.root, "install", "--check", *options).status == 0


def test_a_linked_guide_is_reworded_and_gets_the_block_once(project, command):
    project.write({"CLAUDE.md": "Always run the full test suite.\n"})
    project.link("GEMINI.md", "CLAUDE.md")
    assert command(project.root, "install", "--host=gemini", "--rewrite-instructions").status == 0
    assert project.read("GEMINI.md").startswith("Always run the tests that `prd-test-scope plan` calls for.")
    assert project.read("GEMINI.md").count(BLOCK_START) == 1


def test_a_guide_outside_the_work_tree_is_left_alone(project, command, tmp_path):
    (tmp_path / "mine.md").write_text("Mine.\n")
    project.link("CLAUDE.md", "../mine.md")
    ran = command(project.root, "install")
    assert (ran.status, project.read("CLAUDE.md")) == (0, "Mine.\n")
    assert "skipped      CLAUDE.md leads out of the work tree" in ran.out


OBSTACLES = {
    "mend or remove the markers": lambda repo: repo.write(
        {"AGENTS.md": "<!-- prd-test-scope:begin -->\nMine."}
    ),
    "not UTF-8": lambda repo: repo.write({"AGENTS.md": "x".encode("utf-16")}),
    "leads out of the work tree": lambda repo: repo.link("AGENTS.md", "../outside.md"),
    "a file is where its folder should be": lambda repo: repo.write({".claude": ""}),
}


@pytest.mark.parametrize("cause", OBSTACLES)
def test_a_refusal_leaves_everything_as_it_was(project, command, cause):
    OBSTACLES[cause](project)
    before = project.snapshot()
    ran = command(project.root, "install", "--force")
    assert ran.status == 2
    assert cause in ran.err
    assert project.snapshot() == before


def run_script(project, *options, path):
    argv = [sys.executable, *options, project.at(SCRIPT_PATH), "plan", "--json", "a.py"]
    return subprocess.run(argv, cwd=project.at("pkg"), capture_output=True, env=os.environ | {"PATH": path})


def test_the_script_plans_like_the_command_or_says_what_is_missing(project, command):
    command(project.root, "install")
    expected = command(project.at("pkg"), "plan", "--json", "a.py").out.encode()
    assert run_script(project, path=os.environ["PATH"]).stdout == expected
    # Without site-packages, as in a Python that lacks the package.
    with_command = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
    assert run_script(project, "-I", "-S", path=with_command).stdout == expected
    missing = run_script(project, "-I", "-S", path="")
    assert missing.returncode == 2
    assert b"pip install" in missing.stderr


def test_what_version_0_1_0_installed_still_plans_and_counts_as_unedited(project, command):
    """The samples are that release's own output. Never write them again."""
    samples = {POLICY: "policy", SCRIPT_PATH: "script", SKILL: "skill", "AGENTS.md": "agents"}
    released = Path(__file__).with_name("released")
    project.write({path: (released / f"{name}.txt").read_bytes() for path, name in samples.items()})
    plan = json.loads(run_script(project, path=os.environ["PATH"]).stdout)
    assert plan == project.plan(changed_files=["pkg/a.py"])
    assert command(project.root, "install").status == 0

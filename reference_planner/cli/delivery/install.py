"""What `install` writes. Every step is worked out first, so a refusal leaves the repository untouched."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from reference_planner.cli.delivery import config, files, instructions, stamps
from reference_planner.cli.delivery.hosts import HOSTS, guide_of
from reference_planner.policy import POLICY_PATH, load_policy
from reference_planner.refusal import Refusal

SCRIPT_PATH = ".prd_plugin/scripts/prd_test_scope.py"
SKILL_NAME = "test-scope"
AGENTS_PATH = "AGENTS.md"
_BLOCK = re.compile(f"{instructions.BLOCK_START}.*?{instructions.BLOCK_END}", re.DOTALL)
_IMPORT = re.compile(r"(?<!\S)@(\S*AGENTS\.md)(?!\S)")
_CODE = re.compile(r"```.*?```|`[^`\n]*`", re.DOTALL)


class Step(NamedTuple):
    path: str
    action: Literal["create", "update", "unchanged", "edited", "skipped"]
    text: str | None  # What to write, if anything.
    why_skipped: str = ""


def steps_for(
    root: Path, hosts: Sequence[str], *, force: bool = False, rewrite: Sequence[instructions.Demand] = ()
) -> list[Step]:
    load_policy(root)  # Refuses a file that could not be extended safely.
    existing = files.read_text(root, POLICY_PATH)
    steps = [_step(POLICY_PATH, existing, config.with_policy(existing))]
    steps.append(_whole_file(root, SCRIPT_PATH, "script.txt", force))
    skills = [f"{HOSTS[host].skills}/{SKILL_NAME}/SKILL.md" for host in hosts]
    for path in {files.target_of(root, path): path for path in skills}.values():
        steps.append(_whole_file(root, path, "skill.txt", force))
    steps += _guides(root, hosts, force, rewrite)
    for path in sorted(
        {demand.path for demand in rewrite} - {step.path for step in steps if step.action != "skipped"}
    ):
        existing = files.read_text(root, path)
        steps.append(_step(path, existing, instructions.reworded(path, existing or "", rewrite)))
    return steps


def apply(root: Path, step: Step) -> None:
    if step.text is not None:
        files.write_text(root, step.path, step.text, executable=step.path == SCRIPT_PATH)


def _step(path: str, existing: str | None, wanted: str) -> Step:
    if existing == wanted:
        return Step(path, "unchanged", None)
    return Step(path, "create" if existing is None else "update", wanted)


def _whole_file(root: Path, path: str, template: str, force: bool) -> Step:
    existing, wanted = files.read_text(root, path), stamps.delivered(template)
    if existing is not None and stamps.plain(existing) == wanted:
        return Step(path, "unchanged", None)
    if existing is not None and not (force or stamps.is_unedited(existing)):
        return Step(path, "edited", None)
    return _step(path, existing, wanted)


def _guides(
    root: Path, hosts: Sequence[str], force: bool, rewrite: Sequence[instructions.Demand]
) -> list[Step]:
    """The block goes into AGENTS.md, and into the file of each host that would not see it there."""
    agents = files.target_of(root, AGENTS_PATH)
    steps = {agents: _with_block(root, AGENTS_PATH, force, rewrite)}
    # These files are often links to one another, and each must be written once.
    reworded = {files.target_of(root, demand.path): demand.path for demand in rewrite}
    for path in filter(None, (guide_of(root, host) for host in hosts)):
        try:
            target, text = files.target_of(root, path), files.read_text(root, path) or ""
        except Refusal as refusal:
            steps[root / path] = Step(path, "skipped", None, refusal.message)
            continue
        imports = _IMPORT.findall(_CODE.sub("", stamps.plain(text).replace("\0", "")))
        sees_agents = any(os.path.realpath((root / path).parent / name) == str(agents) for name in imports)
        if target not in steps and (instructions.BLOCK_START in text or not sees_agents):
            steps[target] = _with_block(root, reworded.get(target, path), force, rewrite)
    return list(steps.values())


def _with_block(root: Path, path: str, force: bool, rewrite: Sequence[instructions.Demand]) -> Step:
    existing = files.read_text(root, path)
    text = instructions.reworded(path, existing or "", rewrite)
    wanted = stamps.delivered("agents.txt").rstrip("\n")
    block = _find_block(path, text)
    if block is None:
        gap = "\n" * (2 - stamps.plain(text)[-2:].count("\n")) if text.endswith("\n") else "\n\n"
        addition = f"{gap if stamps.plain(text) else ''}{wanted}\n"
        return _step(path, existing, text + files.with_line_endings_of(text, addition))
    if not (force or stamps.is_unedited(block[0] + "\n")):
        return Step(path, "edited", None if text == existing else text)
    if stamps.plain(block[0]) != wanted:
        text = text[: block.start()] + files.with_line_endings_of(text, wanted) + text[block.end() :]
    return _step(path, existing, text)


def _find_block(path: str, text: str) -> re.Match[str] | None:
    block = _BLOCK.search(text)
    if text.count(instructions.BLOCK_START) + text.count(instructions.BLOCK_END) != (2 if block else 0):
        raise Refusal(
            "invalid_request",
            f"{path} must have one {instructions.BLOCK_START} and then one {instructions.BLOCK_END}, "
            "or neither; mend or remove the markers",
        )
    return block

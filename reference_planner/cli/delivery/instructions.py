"""Finding instructions that always demand the full suite, which would overrule the method."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from reference_planner.cli.delivery import files, stamps
from reference_planner.cli.delivery.hosts import HOSTS
from reference_planner.refusal import Refusal

BLOCK_START = "<!-- prd-test-scope:begin -->"
BLOCK_END = "<!-- prd-test-scope:end -->"

_INSTRUCTION_FILES = (
    *("AGENTS.md", "CLAUDE.md", "GEMINI.md", "CONTRIBUTING.md", ".cursorrules"),
    *(".claude/CLAUDE.md", ".claude/rules/**/*.md", ".cursor/rules/**/*.md*"),
    *(".github/CONTRIBUTING.md", ".github/copilot-instructions.md", ".github/instructions/**/*.md"),
    *(f"{host.skills}/*/SKILL.md" for host in HOSTS.values()),
)
_EVERYTHING = re.compile(
    r"\b(?:(?:the|a|our) )?(?:\*\*)?(?:full|entire|whole|complete)(?:\*\*)? (?:\w*tests? )?suite\b"
    r"|\ball (?:of )?(?:the )?tests\b",
    re.IGNORECASE,
)
_INSISTS = re.compile(
    r"^\W*(?:\d+\W+)?(?:please )?(?:run|execute)\b(?!.*(?::\W*$|:\s*`|\b(?:with|using|via)\b))"
    r"|\b(?:always|must|required|mandatory|ensure|make sure|never skip|before|after (?:each|every|any))\b",
    re.IGNORECASE,
)
_CONDITIONAL = re.compile(
    r"\b(?:releas\w*|publish\w*|nightly|if|when|unless|only|fall(?:s| )?\s?back|instead|avoid|no need"
    r"|(?:never|not|don't) (?:always |need to |have to )?(?:run|execute))\b",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(r"(?<=[.!?;] )")
_WORDING = "the tests that `prd-test-scope plan` calls for"


class Demand(NamedTuple):
    path: str
    number: int
    line: str
    reworded: str


def demands_in(root: Path) -> list[Demand]:
    demands: list[Demand] = []
    seen = set()
    for pattern in _INSTRUCTION_FILES:
        for file in sorted(root.glob(pattern)):
            path = file.relative_to(root).as_posix()
            try:
                target, text = files.target_of(root, path), files.read_text(root, path)
            except Refusal:
                continue  # Not a text of this repository's, so not one to reword.
            if text and target not in seen and not stamps.is_unedited(text):
                seen.add(target)
                demands += _demands_in_text(path, text)
    return demands


def reworded(path: str, text: str, demands: Sequence[Demand]) -> str:
    lines = text.split("\n")
    for demand in demands:
        if demand.path == path:
            lines[demand.number - 1] = demand.reworded
    return "\n".join(lines)


def _demands_in_text(path: str, text: str) -> Iterator[Demand]:
    lines = text.split("\n")
    in_code = in_block = False
    for index, line in enumerate(lines):
        in_code ^= line.lstrip().startswith(("```", "~~~"))
        in_block = BLOCK_START in line or (in_block and BLOCK_END not in line)
        if in_code or in_block or line.lstrip("\ufeff").startswith("#"):
            continue
        sentences = _SENTENCE_END.split(line)
        # A wrapped sentence may keep its condition on the line before or after.
        before = _wrapped_part(lines[index - 1], line, -1) if index else ""
        after = _wrapped_part(line, lines[index + 1], 0) if index + 1 < len(lines) else ""
        for place, sentence in enumerate(sentences):
            whole = (
                f"{before if place == 0 else ''} {sentence} {after if place == len(sentences) - 1 else ''}"
            )
            if _INSISTS.search(whole) and not _CONDITIONAL.search(whole):
                sentences[place] = _EVERYTHING.sub(_wording_for, sentence)
        if "".join(sentences) != line:
            yield Demand(path, index + 1, line, "".join(sentences))


def _wrapped_part(first: str, second: str, side: int) -> str:
    """If a sentence runs from `first` into `second`: its start (side -1) or its end (side 0)."""
    if (
        not re.search(r"[\w,`]$", first.rstrip())
        or first.startswith("#")
        or not re.match(r"\s*[a-z]", second)
    ):
        return ""
    return _SENTENCE_END.split(first if side else second)[side].strip()


def _wording_for(found: re.Match[str]) -> str:
    return _WORDING[0].upper() + _WORDING[1:] if found[0][:2].istitle() else _WORDING

"""The coding agents that load skills from a repository, and where each one looks."""

from pathlib import Path
from typing import NamedTuple


class Host(NamedTuple):
    skills: str
    signs: tuple[str, ...]  # Any of these shows that a repository uses the host.
    guides: tuple[str, ...] = ()  # Where it looks for instructions, if not in AGENTS.md.


# AGENTS.md is nobody's sign: many hosts read it, and `install` writes it.
HOSTS = {
    "claude": Host(".claude/skills", (".claude", "CLAUDE.md"), ("CLAUDE.md", ".claude/CLAUDE.md")),
    "codex": Host(".agents/skills", (".agents", ".codex")),
    "copilot": Host(
        ".github/skills", (".github/skills", ".github/copilot-instructions.md", ".github/instructions")
    ),
    "cursor": Host(".cursor/skills", (".cursor", ".cursorrules")),
    "gemini": Host(".gemini/skills", (".gemini", "GEMINI.md"), ("GEMINI.md",)),
    "opencode": Host(".opencode/skills", (".opencode", "opencode.json", "opencode.jsonc")),
}


def hosts_in_use(root: Path) -> list[str]:
    return [name for name, host in HOSTS.items() if any((root / sign).exists() for sign in host.signs)]


def guide_of(root: Path, name: str) -> str | None:
    """The host's own file of instructions: the one that the repository has, or else the usual one."""
    guides = HOSTS[name].guides
    return next((path for path in guides if (root / path).exists()), guides[0] if guides else None)

"""The manual's pages, and the examples in them.

Commands stand in `sh` blocks, which tests run. One that opens with a mark is not run from its page:
`# Not tried: WHY`, or `# Tried by TEST_FILE`.
"""

import os
import re
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from markdown_it import MarkdownIt

TOP = Path(__file__).parents[2]
PAGES = [TOP / "README.md", *sorted(TOP.glob("docs/*.md")), *sorted(TOP.glob("fixtures/*/README.md"))]
MARK = re.compile(r"# (?:Not tried[^:\n]*: \S.*|Tried by (?P<test>\S+))\n")


def tokens(page):
    return MarkdownIt().parse((TOP / page).read_text("utf-8"))


def blocks(page, language):
    return [token.content for token in tokens(page) if token.type == "fence" and token.info == language]


def commands_of(page):
    return [text for text in blocks(page, "sh") if not MARK.match(text)]


def write_named_blocks(page, folder):
    """A block that follows a file's name in a paragraph of its own is that file."""
    for name, text in re.findall(
        r"\n\n`([\w./]+)`\n\n```\w+\n(.*?)```", (TOP / page).read_text("utf-8"), re.S
    ):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def run_commands(page, folder, prelude="", **variables):
    """Runs the page's commands as one script, until one fails. Gives the exit code and the output."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    script, log = "\n".join([prelude, *commands_of(page)]), folder / "printed.txt"
    with log.open("w") as output:
        shell = subprocess.Popen(
            ["bash", "-e", "-c", script],
            cwd=folder,
            env=os.environ | variables | {"PATH": path},
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    try:
        return shell.wait(), log.read_text("utf-8", "replace")
    finally:
        # A script that fails half way leaves its server running.
        with suppress(ProcessLookupError):
            os.killpg(shell.pid, signal.SIGKILL)

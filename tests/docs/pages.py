"""The manual's pages, and the examples in them.

Commands stand in `sh` blocks, which tests run. In a guide, each line of a `text` block must be printed
by those commands, and `…` stands for what is left out. A block that opens with
`# Tried by TEST_FILE` is left to that test.
"""

import os
import re
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from markdown_it import MarkdownIt

TOP = Path(__file__).parents[2]
PAGES = [TOP / "README.md", *sorted(TOP.glob("docs/*.md")), *sorted(TOP.glob("fixtures/*/README.md"))]
MARK = re.compile(r"# Tried by (?P<test>\S+)\n")


def tokens(page):
    return MarkdownIt().parse((TOP / page).read_text("utf-8"))


def blocks(page, language):
    return [token.content for token in tokens(page) if token.type == "fence" and token.info == language]


def commands_of(page):
    return [text for text in blocks(page, "sh") if not MARK.match(text)]


def section(page, heading, folder, until=None):
    """Writes the part of a page that starts at a heading as a page of its own."""
    text = (TOP / page).read_text("utf-8")
    (part := folder / "part.md").write_text(text[text.index(heading) : until and text.index(until)], "utf-8")
    return part


def unseen(page, printed):
    """The lines of the page's `text` blocks that were not printed. Counts and hashes may differ."""

    def pattern(line):
        parts = (re.split(r"\b[0-9a-f]{8,}\b|\d[\d,]*", part) for part in line.split("…"))
        return ".*".join(r"[0-9a-f,]+".join(map(re.escape, part)) for part in parts)

    lines = (line for text in blocks(page, "text") for line in text.splitlines())
    return [line for line in lines if not re.search(pattern(line), printed)]


def write_named_blocks(page, folder):
    """A block that follows a file's name in a paragraph of its own is that file."""
    for name, text in re.findall(
        r"\n\n`([\w./]+)`\n\n```\w+\n(.*?)```", (TOP / page).read_text("utf-8"), re.S
    ):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return str(free.getsockname()[1])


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

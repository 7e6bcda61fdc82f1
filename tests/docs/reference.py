"""Generates the reference of commands and of conformance.toml: `python -m tests.docs.reference`.

In each page, the text between `<!-- NAME -->` and `<!-- /NAME -->` is replaced. A command's text is its
`--help`, and a key's text is the docstring under its field.
"""

import ast
import inspect
import re
from itertools import groupby, pairwise

import click

from conformance.cli import COMMANDS, commands
from conformance.transport import mcp
from conformance.transport.runtime.calls import OwnCall
from conformance.transport.script.binding import Binding
from conformance.transport.script.outcome import OutcomeBinding
from tests.docs.pages import TOP

PAGES = ("docs/commands.md", "docs/configuration.md")
TABLES = {
    "script": Binding,
    "calls": OwnCall,
    "outcome": OutcomeBinding,
    "mcp.tools": mcp.ToolNames,
    "mcp.handshake": mcp.StandIn,
}


def table(heading, rows):
    lines = [heading, ["---"] * len(heading), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |" for line in lines)


def marked_up(text):
    """Help is plain text, in which options, placeholders and variables must not be read as Markdown."""
    literal = r"`[^`]*`|(--[a-z-]+|\{\w+\}|\$\w+|'\S*\*\S*'|[A-Z]+_[A-Z_]+)"
    return re.sub(literal, lambda found: f"`{found[1]}`" if found[1] else found[0], " ".join(text.split()))


def command_named(name):
    return commands.get_command(click.Context(commands), name)


def options_of(command):
    """Each option, by its usage and its help."""
    options = (each for each in command.params if isinstance(each, click.Option))
    return {each.get_help_record(click.Context(command)): each for each in options}


def command_section(name):
    command = command_named(name)
    usage = " ".join(["conformance", name, *command.collect_usage_pieces(click.Context(command))])
    yield from (f"## `{name}`", f"`{usage}`")
    for paragraph in inspect.cleandoc(command.help).split("\n\n"):
        yield f"```text{paragraph[1:]}\n```" if paragraph.startswith("\b") else marked_up(paragraph)
    options, of_run = options_of(command), {} if name == "run" else options_of(command_named("run"))
    if own := [
        (f"`{words}`" + " (repeatable)" * option.multiple, marked_up(text))
        for (words, text), option in options.items()
        if (words, text) not in of_run
    ]:
        yield table(("Option", "Meaning"), own)
    if shared := list(spans(of_run, options)):
        yield f"It shares these options with [`run`](#run): {', '.join(shared)}."


def spans(of_run, options):
    """The options that both have. Many that are neighbours in the table of `run` are named by their ends."""
    for is_shared, records in groupby(of_run, options.__contains__):
        names = [f"`{of_run[record].opts[0]}`" for record in records if is_shared]
        yield from [f"all from {names[0]} to {names[-1]}"] if len(names) > 3 else names


def table_keys(struct):
    body = ast.parse(inspect.getsource(struct)).body[0].body
    texts = {
        field.target.id: " ".join(below.value.value.split())
        for field, below in pairwise(body)
        if isinstance(field, ast.AnnAssign) and isinstance(below, ast.Expr)
    }
    # A field without a docstring raises KeyError, so that no key goes undocumented.
    return table(("Key", "Meaning"), ((f"`{key}`", texts[key]) for key in struct.__struct_fields__))


def generated(name):
    if name == "commands":
        return "\n\n".join(block for command in COMMANDS for block in command_section(command))
    return table_keys(TABLES[name])


def current(page):
    return re.sub(
        r"(?s)<!-- (\S+) -->.*?<!-- /\1 -->",
        lambda found: f"<!-- {found[1]} -->\n\n{generated(found[1])}\n\n<!-- /{found[1]} -->",
        (TOP / page).read_text("utf-8"),
    )


if __name__ == "__main__":
    for page in PAGES:
        (TOP / page).write_text(current(page), "utf-8")

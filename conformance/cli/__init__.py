"""The `conformance` command. Each subcommand is a module, loaded only when it is used."""

import errno
import gc
import os
import signal
from importlib import import_module
from typing import Any

import click

from conformance import __version__, limits
from conformance.cli.streams import outlive_readers
from conformance.errors import Blocked, UsageError, blocked_by

COMMANDS = {
    "run": "Judge an implementation against the contract.",
    "init": "Learn how an implementation is called, and write conformance.toml.",
    "replay": "Play saved cases again.",
    "plan": "Show what a profile would run, and what proves each rule.",
    "known-failures": "Write a report's failures to a file that excuses them.",
    "merge": "Join the reports of a run's shards.",
    "compare": "Show what changed between two reports or certificates.",
    "matrix": "Write a page and badges that set reports side by side.",
    "sign": "Sign a certificate, as an in-toto statement in a DSSE envelope.",
    "verify": "Check a certificate: its signature, its build, and what it certifies.",
    "contract": "Export the structured contract, the schemas or the OpenAPI document.",
    "audit": "Look for tests that an executor misses in a project of your own.",
    "fuzz": "Try new cases for a given time, and keep a corpus of them.",
    "self-check": "Check the suite against seeded faults and legal variants.",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"conformance.cli.{cmd_name.replace('-', '_')}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (UsageError, Blocked, OSError) as error:
            from conformance.report.terminal import say

            is_blocked = not isinstance(error, UsageError)
            is_full = isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)
            say(
                str(blocked_by(error) if is_full else error),
                label="BLOCKED" if is_blocked else "Error:",
                colour="red",
                err=True,
            )
            ctx.exit(3 if is_blocked else 2)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="conformance")
def commands() -> None:
    """A conformance suite for test-scope planners and executors."""


def main(arguments: list[str] | None = None) -> None:
    if os.name == "nt":
        click.echo("conformance: Windows is not supported; run it in WSL (`wsl --install`).", err=True)
        raise SystemExit(2)
    # A CI system that cancels a job sends these, and is owed the same partial report as Ctrl-C.
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) is signal.SIG_DFL:
            signal.signal(number, signal.default_int_handler)
    outlive_readers()
    gc.set_threshold(limits.OBJECTS_BETWEEN_COLLECTIONS)
    commands(arguments, prog_name="conformance")

"""The `prd-test-scope` command. Each subcommand is a module here, loaded only when it is asked for."""

import argparse
import atexit
import gc
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from reference_planner import package_version
from reference_planner.cli.terminal import say, write
from reference_planner.git import GitError
from reference_planner.refusal import Refusal

_PROGRAM = "prd-test-scope"
_COMMANDS = {
    "plan": "Say how much must be tested for the changes as they stand.",
    "accept": "Decide whether an outcome is evidence for the changes as they stand.",
    "validate": "Check the policy, and how well it fits the repository.",
    "install": "Add the policy, the planner script and the method to this repository.",
    "serve": "Answer the planner and consumer roles on standard streams.",
}


def main(argv: Sequence[str] | None = None) -> int:
    """Exits with 0 for yes, 1 for no, and 2 for a refusal or wrong usage."""
    if os.name == "nt":
        say(f"{_PROGRAM}: Windows is not supported; run it in WSL (`wsl --install`).", sys.stderr)
        return 2
    atexit.register(gc.freeze)  # Collecting garbage on the way out is a large part of a short run.
    for name in ("stdin", "stdout", "stderr"):
        if getattr(sys, name) is None:  # It was closed before the start, as by `>&-`.
            setattr(sys, name, open(os.devnull, "r+"))  # noqa: SIM115
    try:
        return _run(list(sys.argv[1:] if argv is None else argv))
    except (Refusal, GitError, OSError) as error:
        say(f"{_PROGRAM}: {error}", sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    finally:
        for stream in (sys.stdout, sys.stderr):
            write("", stream)  # Argparse and `serve` write for themselves, and their reader may have left.


def _run(words: list[str]) -> int:
    if not words or words[0] not in _COMMANDS:
        return _without_command(words)
    command = import_module(f"{__name__}.{words[0]}")
    parser = argparse.ArgumentParser(prog=f"{_PROGRAM} {words[0]}", description=_COMMANDS[words[0]])
    command.add_arguments(parser)
    return int(command.run(_parse(parser, words[1:])))


def _parse(parser: argparse.ArgumentParser, words: list[str]) -> argparse.Namespace:
    """Options and files may come in any order. Argparse then mishandles `--`, so that is dealt with here."""
    end = words.index("--") if "--" in words else len(words)
    files = [f"./{word}" if word.startswith("-") else word for word in words[end + 1 :]]
    return parser.parse_intermixed_args(words[:end] + files)


def _without_command(words: list[str]) -> int:
    parser = argparse.ArgumentParser(prog=_PROGRAM, description="Plan which tests a change needs.")
    parser.add_argument("--version", action="store_true", help="show the version and exit")
    commands = parser.add_subparsers(metavar="COMMAND")
    for name, summary in _COMMANDS.items():
        commands.add_parser(name, help=summary)
    if parser.parse_args(words).version:
        say(f"{_PROGRAM} {package_version()}")
        return 0
    parser.print_help(sys.stderr)
    return 2

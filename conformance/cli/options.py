"""Options that several commands share."""

import functools
import math
import os
import re
import shlex
import sys
from collections.abc import Callable, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import click

from conformance import limits
from conformance.engine import hooks
from conformance.errors import UsageError
from conformance.transport import Target
from conformance.transport.attachment import WAYS, Attachment
from conformance.transport.headers import parse_header

Command = Callable[..., Any]
FOLDER = click.Path(file_okay=False, path_type=Path)
EXISTING_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
FILE = click.Path(dir_okay=False, path_type=Path)
# -P keeps a module in the user's folder from standing in for one of ours.
REFERENCE = (sys.executable, "-P", "-m", "reference_executor", "serve")


class Number(click.FloatRange):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if math.isnan(number := super().convert(value, param, ctx)):
            self.fail(f"{value} is not a number.", param, ctx)
        return number


Configured = click.Command

_TARGET_OPTIONS = (
    *(click.option(option, metavar=way.metavar, help=way.help) for option, way in WAYS.items()),
    click.option(
        "--header",
        "headers",
        multiple=True,
        metavar="NAME:VALUE",
        help="Send this with every HTTP request. $VAR is read from the environment. Values are never shown.",
    ),
    *(click.option(option, metavar="CMD", help=text) for option, text in hooks.OPTIONS.items()),
    click.option("--workspaces", type=EXISTING_FOLDER, help="Put workspaces directly in this folder."),
    click.option(
        "--timeout",
        type=Number(0, 86_400, min_open=True),
        default=limits.CALL_SECONDS,
        metavar="SECONDS",
        help=f"How long one call may take. [default: {limits.CALL_SECONDS:g}]",
    ),
)


def make_target(
    *,
    workspaces: Path | None = None,
    timeout: float = limits.CALL_SECONDS,
    headers: Sequence[str] = (),
    **ways: str | None,
) -> Target:
    """`ways` has the value of each option in WAYS, and of each hook, under click's name for it."""
    named = {option: value for option in WAYS if (value := ways.get(_name_of(option))) is not None}
    if len(named) > 1:
        raise UsageError(f"give only one of {' and '.join(named)}")
    option, value = next(iter(named.items()), ("--command", shlex.join(REFERENCE)))
    if headers and "--header" not in WAYS[option].takes:
        raise UsageError(f"--header needs {' or '.join(o for o, w in WAYS.items() if '--header' in w.takes)}")
    parsed = tuple(map(parse_header, headers))
    if len({header.name.lower() for header in parsed}) < len(parsed):
        raise UsageError("--header names one header twice")
    shown = [*named.items(), *(("--header", header.shown) for header in parsed)]
    shown += [("--workspaces", str(workspaces))] if workspaces else []
    shown += [("--timeout", f"{timeout:g}")] if timeout != limits.CALL_SECONDS else []
    folder = workspaces and workspaces.resolve()
    attachment = Attachment(option, value, os.getcwd(), timeout, folder, parsed, shown=tuple(chain(*shown)))
    return hooks.with_hooks(attachment, {hook: ways.get(_name_of(hook)) for hook in hooks.OPTIONS})


def _name_of(option: str) -> str:
    return option.removeprefix("--").replace("-", "_")


def with_target(function: Command) -> Command:
    """Adds the options that name an implementation, and passes it on as `target`."""

    @functools.wraps(function)
    def wrapper(**given: Any) -> Any:
        names = (*map(_name_of, (*WAYS, *hooks.OPTIONS)), "headers", "workspaces", "timeout")
        return function(target=make_target(**{name: given.pop(name) for name in names}), **given)

    for option in reversed(_TARGET_OPTIONS):
        wrapper = option(wrapper)
    return wrapper


def _parse_shard(_context: click.Context, _option: click.Parameter, text: str) -> tuple[int, int]:
    parts = re.fullmatch(r"([0-9]{1,6})/([0-9]{1,6})", text)
    if not parts or not 1 <= int(parts[1]) <= int(parts[2]):
        raise click.BadParameter("it must be I/N with I from 1 to N, such as 2/4")
    return int(parts[1]), int(parts[2])


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


jobs_option = click.option(
    "--jobs", type=click.IntRange(1, 256), default=_cores, metavar="N", help="Workers. [default: all cores]"
)
shard_option = click.option(
    "--shard", default="1/1", callback=_parse_shard, metavar="I/N", help="Play only this part of the work."
)
registry_option = click.option(
    "--registry", "extra", type=EXISTING_FOLDER, help="A folder of further profiles, scenarios and states."
)
profile_option = click.option(
    "--profile", default="release", show_default=True, help="smoke, release, soak, …"
)
report_option = click.option(
    "--report",
    "folder",
    type=FOLDER,
    default="conformance-report",
    show_default=True,
    help="Where the report goes.",
)

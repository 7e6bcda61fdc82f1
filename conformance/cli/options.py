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
from conformance.cli.configuration import FILE_NAME, Configuration, read_configuration
from conformance.cli.configuration import Configured as Configured
from conformance.engine import hooks
from conformance.errors import UsageError
from conformance.model.capabilities import Level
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


timeout_option = click.option(
    "--timeout",
    type=Number(0, 86_400, min_open=True),
    default=limits.CALL_SECONDS,
    metavar="SECONDS",
    help=f"How long one call may take. [default: {limits.CALL_SECONDS:g}]",
)
_TARGET_OPTIONS = (
    *(click.option(option, metavar=way.metavar, help=way.help) for option, way in WAYS.items()),
    click.option("--reference", is_flag=True, help="The bundled reference implementation."),
    click.option(
        "--header",
        "headers",
        multiple=True,
        metavar="NAME:VALUE",
        help="Send this with every HTTP request. $VAR is read from the environment. Values are never shown.",
    ),
    click.option(
        "--ecosystem", "ecosystems", multiple=True, metavar="NAME", help="What --verify-command can run."
    ),
    click.option("--baseline-command", metavar="CMD", help="Run before each change, for a tool that learns."),
    click.option(
        "--level",
        type=click.Choice(["core", "wire"]),
        help="core judges behaviour alone. [default: wire, where the wire format is used]",
    ),
    *(click.option(option, metavar="CMD", help=text) for option, text in hooks.OPTIONS.items()),
    click.option("--workspaces", type=EXISTING_FOLDER, help="Put workspaces directly in this folder."),
    timeout_option,
)


def make_target(
    *,
    workspaces: Path | None = None,
    timeout: float = limits.CALL_SECONDS,
    headers: Sequence[str] = (),
    ecosystems: Sequence[str] = (),
    baseline_command: str | None = None,
    level: Level | None = None,
    config: Configuration | None = None,
    reference: bool = False,
    reference_command: Sequence[str] = REFERENCE,
    **ways: str | None,
) -> Target:
    """`ways` has the value of each option in WAYS, and of each hook, under click's name for it."""
    named = {option: value for option in WAYS if (value := ways.get(_name_of(option))) is not None}
    chosen = [*named, *["--reference"] * reference]
    if len(chosen) > 1:
        raise UsageError(f"give only one of {' and '.join(chosen)}")
    if not chosen:
        where = f"{config.path} names none" if config and config.path else f"there is no {FILE_NAME} here"
        raise UsageError(
            f"nothing to judge: no option names an implementation, and {where}. "
            f"Give one of {', '.join(WAYS)}, or --reference for the bundled one"
        )
    option, value = next(iter(named.items()), ("--command", shlex.join(reference_command)))
    parsed = tuple(map(parse_header, headers))
    if len({header.name.lower() for header in parsed}) < len(parsed):
        raise UsageError("--header names one header twice")
    further = [("--header", header.shown) for header in parsed] + [
        ("--ecosystem", name) for name in ecosystems
    ]
    further += [] if baseline_command is None else [("--baseline-command", baseline_command)]
    for name, _ in further:
        if name not in WAYS[option].takes:
            raise UsageError(f"{name} needs {' or '.join(o for o, way in WAYS.items() if name in way.takes)}")
    file = config.path if config and config.path != Path(FILE_NAME) else None
    rest = {"--workspaces": workspaces, "--timeout": timeout != limits.CALL_SECONDS and f"{timeout:g}"}
    rest |= {"--level": level or "", "--config": file}
    shown = [*named.items(), *further, *((name, str(given)) for name, given in rest.items() if given)]
    is_from_file = file and config and config.options.get(_name_of(option)) == value
    attachment = Attachment(
        option,
        value,
        os.path.abspath(file.parent if file and is_from_file else "."),
        timeout,
        workspaces and workspaces.resolve(),
        parsed,
        tuple(ecosystems),
        baseline_command,
        config.tables if config else {},
        (*["--reference"] * reference, *chain(*shown)),
        level,
        _tell,
    )
    try:
        target = hooks.with_hooks(attachment, {hook: ways.get(_name_of(hook)) for hook in hooks.OPTIONS})
    except UsageError as error:
        raise (
            UsageError(f"{config.path}: {error}") if config and str(error).startswith("[") else error
        ) from None
    if not target.abilities.speaks_wire and any(ways.get(_name_of(hook)) for hook in hooks.OPTIONS):
        raise UsageError(f"{option} starts afresh for each call, so it takes no hooks")
    return target


def _tell(line: str) -> None:
    from conformance.report.terminal import say

    say(line, label="LEARNED")


def _name_of(option: str) -> str:
    return option.removeprefix("--").replace("-", "_")


_WAY_NAMES = (*map(_name_of, WAYS), "reference")
_OF_IMPLEMENTATION = (
    *_WAY_NAMES,
    *map(_name_of, hooks.OPTIONS),
    "headers",
    "ecosystems",
    "baseline_command",
    "level",
)
_TARGET_NAMES = (*_OF_IMPLEMENTATION, "workspaces", "timeout")


def _read_config(context: click.Context, _option: click.Parameter, path: Path | None) -> Configuration:
    config, takes_all = read_configuration(path, context), isinstance(context.command, Configured)
    context.default_map = {k: v for k, v in config.options.items() if takes_all or k in _TARGET_NAMES}
    return config


def _overridden(config: Configuration, typed: dict[str, Any]) -> Sequence[str]:
    """The options of the file that do not hold for the implementation that was typed."""
    ways = {name: config.options[name] for name in _WAY_NAMES if config.options.get(name)}
    if not ways or typed.items() <= ways.items():
        return ()
    # The same way may be the same implementation, spelled otherwise. Headers go to no other server, though.
    return ("headers",) if typed.keys() == ways.keys() else _OF_IMPLEMENTATION


def with_target(
    function: Command,
    reference_command: Sequence[str] = REFERENCE,
    is_needed: Callable[[dict[str, Any]], bool] = lambda _given: True,
) -> Command:
    """Adds the options that name an implementation, and passes it on as `target`."""

    @functools.wraps(function)
    def wrapper(config: Configuration, **given: Any) -> Any:
        context, own = click.get_current_context(), {name: given.pop(name) for name in _TARGET_NAMES}
        if not is_needed(given):
            return function(target=None, **given)
        in_file = {
            n for n in own if context.get_parameter_source(n) is click.core.ParameterSource.DEFAULT_MAP
        }
        typed = {n: own[n] for n in _WAY_NAMES if own[n] not in (None, False) and n not in in_file}
        for name in in_file.intersection(_overridden(config, typed)):
            del own[name]
        return function(
            target=make_target(config=config, reference_command=reference_command, **own), **given
        )

    config_help = f"Take options from this file. [default: {FILE_NAME}, if it is there]"
    config_option = click.option(
        "--config", type=FILE, is_eager=True, callback=_read_config, help=config_help
    )
    for option in reversed((*_TARGET_OPTIONS, config_option)):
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

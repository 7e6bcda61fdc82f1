"""Options that several commands share."""

import functools
import math
import os
import re
import secrets
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click

from conformance import limits
from conformance.cli.builds import make_build
from conformance.cli.configuration import FILE_NAME, Configuration, read_configuration
from conformance.cli.configuration import Configured as Configured
from conformance.cli.target import REFERENCE as REFERENCE
from conformance.cli.target import make_target as make_target
from conformance.cli.target import name_of
from conformance.engine import hooks
from conformance.errors import UsageError
from conformance.transport.attachment import WAYS

Command = Callable[..., Any]
FOLDER = click.Path(file_okay=False, path_type=Path)
EXISTING_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
FILE = click.Path(dir_okay=False, path_type=Path)
_SECONDS = {"": 1, "s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 7 * 86_400, "y": 365 * 86_400}


class Number(click.FloatRange):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if math.isnan(number := super().convert(value, param, ctx)):
            self.fail(f"{value} is not a number.", param, ctx)
        return number


class Duration(click.ParamType[float]):
    """A time such as `90s`, `1h30m` or `2y`, in seconds. A bare number counts seconds."""

    name = "time"

    def __init__(self, examples: str = "90s, 10m or 1h30m", least: float = 0, most: float = math.inf) -> None:
        self._examples, self._least, self._most = examples, least, most

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        number, text = r"[0-9]{1,9}(?:\.[0-9]{1,9})?", str(value).strip().lower()
        parts = re.findall(rf"({number}) ?([smhdwy]?)", text)
        seconds = sum(float(count) * _SECONDS[unit] for count, unit in parts)
        is_sound = re.fullmatch(rf"{number}|({number} ?[smhdwy] ?)+", text)
        if not (is_sound and self._least <= seconds <= self._most):
            self.fail(f"it must be a time such as {self._examples}", param, ctx)
        return seconds


timeout_option = click.option(
    "--timeout",
    type=Number(0, 86_400, min_open=True),
    default=limits.CALL_SECONDS,
    metavar="SECONDS",
    help=f"How long one call may take. [default: {limits.CALL_SECONDS:g}]",
)
_TARGET_OPTIONS = (
    *(click.option(option, metavar=way.metavar, help=way.help) for option, way in WAYS.items()),
    click.option("--reference", is_flag=True, help="Judge the bundled reference implementation."),
    click.option(
        "--header",
        "headers",
        multiple=True,
        metavar="NAME:VALUE",
        help="Send this HTTP header. $VAR is read from the environment, and the value is never shown.",
    ),
    click.option(
        "--ecosystem",
        "ecosystems",
        multiple=True,
        metavar="NAME",
        help="A test runner that the executor can drive, such as pytest, if it has no handshake to say so.",
    ),
    click.option(
        "--baseline-command",
        metavar="CMD",
        help="Run this before each change, for a tool that learns from a full run.",
    ),
    click.option(
        "--level",
        type=click.Choice(["core", "wire"]),
        help="core judges behaviour alone, and wire also the contract's format. [default: wire, if possible]",
    ),
    *(click.option(option, metavar="CMD", help=text) for option, text in hooks.OPTIONS.items()),
    click.option(
        "--workspaces",
        type=EXISTING_FOLDER,
        help="Put the generated repositories in this folder, where a running server can find them.",
    ),
    timeout_option,
)
_BUILD_OPTIONS = (
    click.option("--name", help="The implementation's name, for the verdict and the certificate."),
    click.option(
        "--build-version",
        metavar="VERSION",
        help="The implementation's version, for the verdict and the certificate.",
    ),
    click.option(
        "--against",
        multiple=True,
        metavar="CMD",
        help="The previous build's command or URL. Fail if the new build tests less or gives another hash.",
    ),
)


_WAY_NAMES = (*map(name_of, WAYS), "reference")
_OF_IMPLEMENTATION = (
    *_WAY_NAMES,
    *map(name_of, hooks.OPTIONS),
    "headers",
    "ecosystems",
    "baseline_command",
    "level",
    "name",
    "build_version",
    "against",
)
_TARGET_NAMES = (*_OF_IMPLEMENTATION, "workspaces", "timeout")


def _read_config(context: click.Context, _option: click.Parameter, path: Path | None) -> Configuration:
    config, takes_all = configuration(path, context), isinstance(context.command, Configured)
    context.default_map = {k: v for k, v in config.options.items() if takes_all or k in _TARGET_NAMES}
    return config


def _overridden(config: Configuration, typed: dict[str, Any]) -> Sequence[str]:
    """The options of the file that do not hold for the implementation that was typed."""
    ways = {name: config.options[name] for name in _WAY_NAMES if config.options.get(name)}
    if not ways or typed.items() <= ways.items():
        return ()
    if len(ways) > 1 and len(typed) == 1 and typed.keys() != {"reference"}:
        # One half of a pair is replaced, and the other stays.
        others = () if "plan_command" in typed else ways.keys() - {"plan_command"} - typed.keys()
        return (*others, *["headers"] * ("plan_command" not in typed))
    # The same way may be the same implementation, spelled otherwise. Headers go to no other server, though.
    return ("headers",) if typed.keys() >= ways.keys() else _OF_IMPLEMENTATION


def with_target(
    function: Command,
    reference_command: Sequence[str] = REFERENCE,
    is_needed: Callable[[dict[str, Any]], bool] = lambda _given: True,
    *,
    compares: bool = False,
) -> Command:
    """Adds the options that name an implementation, and passes it on as `target`."""

    @functools.wraps(function)
    def wrapper(config: Configuration, **given: Any) -> Any:
        context, own = click.get_current_context(), {n: given.pop(n) for n in _TARGET_NAMES if n in given}
        if not is_needed(given):
            return function(target=None, **given)
        in_file = {
            n for n in own if context.get_parameter_source(n) is click.core.ParameterSource.DEFAULT_MAP
        }
        typed = {n: own[n] for n in _WAY_NAMES if own[n] not in (None, False) and n not in in_file}
        for name in in_file.intersection(_overridden(config, typed)):
            del own[name]
        target = make_build(config=config, reference_command=reference_command, **own)
        with target.secrets.kept_out_of_errors():
            return function(target=target, **given)

    config_help = f"Take options from this file. [default: {FILE_NAME}, if it is there]"
    config_option = click.option(
        "--config", type=FILE, is_eager=True, callback=_read_config, help=config_help
    )
    return _with_all((*_TARGET_OPTIONS, *_BUILD_OPTIONS[: 2 + compares], config_option), wrapper)


def with_builds(function: Command) -> Command:
    """Like `with_target`, with --against."""
    return with_target(function, compares=True)


def _parse_shard(_context: click.Context, _option: click.Parameter, text: str) -> tuple[int, int]:
    parts = re.fullmatch(r"([0-9]{1,6})/([0-9]{1,6})", text)
    if not parts or not 1 <= int(parts[1]) <= int(parts[2]):
        raise click.BadParameter("it must be I/N with I from 1 to N, such as 2/4")
    return int(parts[1]), int(parts[2])


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


jobs_option = click.option(
    "--jobs",
    type=click.IntRange(1, 256),
    default=_cores,
    metavar="N",
    help="How many cases to play at once. [default: one for each core]",
)
shard_option = click.option(
    "--shard",
    default="1/1",
    callback=_parse_shard,
    metavar="I/N",
    help="Split the cases into N parts, and play only part I.",
)
registry_option = click.option(
    "--registry", "extra", type=EXISTING_FOLDER, help="Add the profiles, scenarios and states in this folder."
)
profile_option = click.option(
    "--profile",
    default="release",
    show_default=True,
    help="Which cases to play. smoke is quick, release earns a certificate, and soak is longer.",
)
report_option = click.option(
    "--report",
    "folder",
    type=FOLDER,
    default="conformance-report",
    show_default=True,
    help="Where the report goes.",
)
rule_option = click.option(
    "--rule",
    "rules",
    multiple=True,
    metavar="ID",
    help="Judge only this rule, or those that match a pattern such as 'plan.*'.",
)
confidence_option = click.option(
    "--min-confidence", type=Number(0, 1), help="Judge only the rules whose confidence is at least this."
)


def filter_options(function: Command) -> Command:
    excuses = click.option("--known-failures", type=FILE, help="Excuse the failures that this file lists.")
    return rule_option(confidence_option(excuses(function)))


_WORD_OPTIONS = (
    click.option(
        "--dictionary",
        "dictionaries",
        multiple=True,
        type=FILE,
        help="Also try this file's words as names, file headers, refs and sizes. It has libFuzzer's format.",
    ),
    click.option("--no-own-words", is_flag=True, help="Read no words from the implementation's source."),
    click.option("--words-from", type=FILE, help="Use the words of this report.json or certificate."),
)


def word_options(function: Command) -> Command:
    return _with_all(_WORD_OPTIONS, function)


repository_option = click.option(
    "--repository",
    type=EXISTING_FOLDER,
    metavar="PATH",
    help="Judge a planner on a copy of this git repository's HEAD. With --profile, that is played too.",
)


def with_repository(function: Command) -> Command:
    """Adds --repository, which changes the defaults of --profile and --report."""

    @functools.wraps(function)
    def wrapper(**given: Any) -> Any:
        def is_default(name: str) -> bool:
            return (
                click.get_current_context().get_parameter_source(name) is click.core.ParameterSource.DEFAULT
            )

        if path := given["repository"]:
            top, shared = path.resolve(), given["target"].workspaces
            if shared and shared.is_relative_to(top):
                raise UsageError(f"--workspaces is inside {path}, which is never written to")
            if is_default("profile"):
                given["profile"] = "repository"
            if is_default("folder") and given["folder"].resolve().is_relative_to(top):
                given["folder"] = Path(tempfile.gettempdir(), f"conformance_report_{secrets.token_hex(4)}")
        return function(**given)

    return repository_option(wrapper)


_GATE_OPTIONS = (
    with_builds,
    profile_option,
    click.option("--seed", type=int, help="The same seed draws the same cases. [default: a fresh one]"),
    report_option,
    filter_options,
    click.option(
        "--kind",
        "kinds",
        multiple=True,
        metavar="NAME",
        help="Play only this kind of dependency, such as data-file, or this family of kinds.",
    ),
    shard_option,
    click.option("--no-shrink", is_flag=True, help="Save failing cases without making them smaller."),
    click.option("--corpus", type=FOLDER, help="Replay the cases in this folder first."),
    word_options,
    registry_option,
    with_repository,
    click.option(
        "--min-saving",
        metavar="SHARE",
        help="Fail if the executor leaves out less than this share of the needless tests, such as 0.5.",
    ),
    click.option(
        "--artifact",
        "paths",
        multiple=True,
        type=click.Path(),
        help="Bind the certificate to this file or folder: the build that is judged.",
    ),
    click.option(
        "--artifact-digest",
        "digests",
        multiple=True,
        metavar="NAME=sha256:…",
        help="Bind the certificate to a build that you know by its digest, such as an image.",
    ),
    click.option(
        "--valid-for",
        type=Duration("12h, 90d or 2y, from 1h to 100y", _SECONDS["h"], 100 * _SECONDS["y"]),
        help="How long the certificate is valid, such as 12h, 90d or 2y. [default: 7d]",
    ),
)


_RUN_OPTIONS = (
    jobs_option,
    click.option("--fail-fast", is_flag=True, help="Stop at the first broken rule."),
    click.option(
        "--dry-run", is_flag=True, help="Show what would be played for this implementation, and stop."
    ),
)


def _with_all(options: Sequence[Command], function: Command) -> Command:
    for option in reversed(options):
        function = option(function)
    return function


def gate_options(function: Command) -> Command:
    """The options that `gating.prepare` takes, and that the pytest front end offers too."""
    return _with_all(_GATE_OPTIONS, function)


def run_options(function: Command) -> Command:
    """Those of `conformance run`, which are also the keys of conformance.toml."""
    return _with_all((*_GATE_OPTIONS, *_RUN_OPTIONS), function)


def configuration(path: Path | None, context: click.Context) -> Configuration:
    return read_configuration(path, click.command()(run_options(lambda: None)).params, context)

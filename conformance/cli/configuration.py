"""conformance.toml, and how its options combine with those that are typed."""

import secrets
import tempfile
import tomllib
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from conformance import limits
from conformance.cli import options
from conformance.errors import UsageError
from conformance.files import read_bytes
from conformance.registry.problems import unknown

FILE_NAME = "conformance.toml"
TABLES = ("script", "mcp", "calls", "outcome")
_WAYS = [str(option.name) for option in (*options.WAYS, options.REFERENCE)]
_OF_IMPLEMENTATION = {str(option.name) for option in options.BUILDS} - {"workspaces", "timeout"}


@dataclass(frozen=True)
class Configuration:
    path: Path | None = None
    options: dict[str, Any] = field(default_factory=dict)
    """By click's names."""
    tables: dict[str, Any] = field(default_factory=dict)


class Configured(click.Command):
    """A command that judges an implementation. Its function gets --config as a Configuration."""

    def __init__(
        self, *arguments: Any, from_file: Iterable[click.Option] = options.RUN, **others: Any
    ) -> None:
        """`from_file` are the options that take their defaults from the file."""
        super().__init__(*arguments, **others)
        self._from_file = {option.name for option in from_file}
        text = f"Take options from this file. [default: {FILE_NAME}, if it is there]"
        self.params.append(
            click.Option(["--config"], type=options.FILE, is_eager=True, callback=self._read, help=text)
        )

    def _read(self, context: click.Context, _option: click.Parameter, path: Path | None) -> Configuration:
        config = read_configuration(path, context)
        context.default_map = {
            name: value for name, value in config.options.items() if name in self._from_file
        }
        return config

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        rest, given = super().parse_args(ctx, args), ctx.params
        sources = {name: ctx.get_parameter_source(name) for name in given}
        typed = {name: given[name] for name in _WAYS if sources[name] is ParameterSource.COMMANDLINE}
        for name in _overridden(given["config"], typed):
            if sources.get(name) is ParameterSource.DEFAULT_MAP:
                del given[name]
        # --repository changes two defaults, since it has a profile of its own and is never written to.
        if options.REPOSITORY in self.params and (repository := given["repository"]):
            if sources["profile"] is ParameterSource.DEFAULT:
                given["profile"] = "repository"
            is_inside = given["folder"].resolve().is_relative_to(repository.resolve())
            if sources["folder"] is ParameterSource.DEFAULT and is_inside:
                given["folder"] = Path(tempfile.gettempdir(), f"conformance_report_{secrets.token_hex(4)}")
        return rest


def _overridden(config: Configuration, typed: dict[str, Any]) -> Collection[str]:
    """The options of the file that do not hold for the implementation that was typed."""
    ways = {name: config.options[name] for name in _WAYS if config.options.get(name)}
    if not ways or typed.items() <= ways.items():
        return ()
    if len(ways) > 1 and len(typed) == 1 and typed.keys() != {"reference"}:
        # One half of a pair is replaced, and the other stays.
        return () if "plan_command" in typed else ("headers", *ways.keys() - {"plan_command"})
    # The same way may be the same implementation, spelled otherwise. Headers go to no other server, though.
    return ("headers",) if typed.keys() >= ways.keys() else _OF_IMPLEMENTATION


def read_configuration(named: Path | None, context: click.Context) -> Configuration:
    path = named or Path(FILE_NAME)
    if not (named or path.exists()):
        return Configuration()
    known = {option.opts[0][2:]: option for option in options.RUN}
    values, tables = {}, {}
    for spelled, value in read_document(path).items():
        key = spelled.replace("_", "-")
        if key == "format-version":
            if value != 1:
                raise UsageError(f"{path}: its format-version is {value!r}, and this release reads 1")
        elif key in TABLES and isinstance(value, dict):
            tables[key] = value
            # TOML does not let `mcp` be both a string and a table.
            if key == "mcp" and isinstance(value.get("command"), str):
                values[key] = value.pop("command")
        elif key == "dry-run":
            raise UsageError(f"{path}: dry-run can only be typed, or the gate would never judge anything")
        elif key not in known:
            raise UsageError(f"{path}: {unknown('key', spelled, [*known, *TABLES])}")
        elif (name := str(known[key].name)) in values:
            raise UsageError(f"{path}: {key} is given twice")
        else:
            try:
                values[name] = _checked(value, known[key], path.parent, context)
            except click.BadParameter as error:
                raise UsageError(f"{path}: {spelled}: {error.message}") from error
    # An option of `run` that is written below a table's heading becomes a key of that table.
    for name, table in tables.items():
        for heading, keys in table.items() if name == "calls" else [("", table)]:
            if isinstance(keys, dict) and name != "mcp" and (strayed := keys.keys() & known.keys()):
                place = f"{name}.{heading}".rstrip(".")
                raise UsageError(
                    f"{path}: {min(strayed)} is an option of run, so it must stand above [{place}]"
                )
    return Configuration(path, values, tables)


def read_document(path: Path) -> dict[str, Any]:
    try:
        document = tomllib.loads(read_bytes(path, limits.MIB).decode("utf-8-sig"))
        for key, value in document.items():
            if problem := _unusable([key, value]):
                raise UsageError(f"{path}: {key}: it holds {problem}")
    except UnicodeError as error:
        raise UsageError(f"{path}: not UTF-8; save it as that") from error
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{path}: not TOML: {error}") from error
    except ValueError as error:
        raise UsageError(f"{path}: it holds a number that is too large") from error
    except RecursionError as error:
        raise UsageError(f"{path}: nested too deeply") from error
    return document


def _unusable(value: Any) -> str | None:
    if isinstance(value, list | dict):
        items = value if isinstance(value, list) else [*value, *value.values()]
        return next(filter(None, map(_unusable, items)), None)
    if isinstance(value, int) and value.bit_length() > 1000:
        return "a number that is too large"
    return "a NUL character" if isinstance(value, str) and "\0" in value else None


def _checked(value: Any, option: click.Option, folder: Path, context: click.Context) -> Any:
    """As it would be typed, with any path starting from the file's folder."""
    if option.is_flag:
        if not isinstance(value, bool):
            raise click.BadParameter("it must be true or false")
        return value
    items = value if option.multiple and isinstance(value, list) else [value]
    if any(isinstance(item, bool | list | dict) for item in items):
        raise click.BadParameter(f"it must be a string or a number{', or a list of them' * option.multiple}")
    texts = [str(folder / str(item) if isinstance(option.type, click.Path) else item) for item in items]
    typed = texts if option.multiple else texts[0]
    option.process_value(context, typed)
    return typed

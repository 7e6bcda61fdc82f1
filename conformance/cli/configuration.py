"""conformance.toml, which gives the options of `run` their defaults."""

import tomllib
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import click

from conformance import limits
from conformance.errors import UsageError
from conformance.files import read_bytes

FILE_NAME = "conformance.toml"
TABLES = ("script", "mcp", "calls", "outcome")


class Configured(click.Command):
    """A command that takes all its defaults from the file. Any other takes only the implementation."""


@dataclass(frozen=True)
class Configuration:
    path: Path | None = None
    options: dict[str, Any] = field(default_factory=dict)
    """By click's names."""
    tables: dict[str, Any] = field(default_factory=dict)


def read_configuration(
    named: Path | None, keys: Iterable[click.Parameter], context: click.Context
) -> Configuration:
    from conformance.registry.problems import unknown

    path = named or Path(FILE_NAME)
    if not (named or path.exists()):
        return Configuration()
    known = {option.opts[0][2:]: option for option in keys if option.name != "config"}
    options, tables = {}, {}
    for spelled, value in read_document(path).items():
        key = spelled.replace("_", "-")
        if key == "format-version":
            if value != 1:
                raise UsageError(f"{path}: its format-version is {value!r}, and this release reads 1")
        elif key in TABLES and isinstance(value, dict):
            tables[key] = value
            # TOML does not let `mcp` be both a string and a table.
            if key == "mcp" and isinstance(value.get("command"), str):
                options[key] = value.pop("command")
        elif key == "dry-run":
            raise UsageError(f"{path}: dry-run can only be typed, or the gate would never judge anything")
        elif key not in known:
            raise UsageError(f"{path}: {unknown('key', spelled, [*known, *TABLES])}")
        elif (name := str(known[key].name)) in options:
            raise UsageError(f"{path}: {key} is given twice")
        else:
            try:
                options[name] = _checked(value, known[key], path.parent, context)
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
    return Configuration(path, options, tables)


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


def _checked(value: Any, option: click.Parameter, folder: Path, context: click.Context) -> Any:
    """As it would be typed, with any path starting from the file's folder."""
    if getattr(option, "is_flag", False):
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

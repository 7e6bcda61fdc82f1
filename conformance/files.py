"""Reading the JSON files that users keep, and writing files so that a kill never leaves half of one."""

import json
import os
import secrets
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from conformance import limits
from conformance.errors import UsageError

T = TypeVar("T")


def read_bytes(path: Path, limit: int) -> bytes:
    """A device or a pipe has no size to ask for, so this stops reading at the limit."""
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from error
    if len(data) > limit:
        raise UsageError(f"{path}: larger than {limit // limits.MIB} MiB")
    return data


def read_json(path: Path) -> Any:
    data = read_bytes(path, limits.INPUT_FILE_BYTES)
    try:
        return json.loads(data, object_pairs_hook=lambda pairs: _without_repeats(pairs, path))
    except ValueError as error:
        raise UsageError(f"{path}: not JSON: {error}") from error
    except RecursionError as error:
        raise UsageError(f"{path}: nested too deeply") from error


def _without_repeats(pairs: list[tuple[str, Any]], path: Path) -> dict[str, Any]:
    """A repeated key would hide the first value from the suite, but not from someone who reads the file."""
    fields = dict(pairs)
    if len(fields) < len(pairs):
        key = Counter(key for key, _ in pairs).most_common(1)[0][0]
        raise UsageError(f"{path}: the key {key!r} is given twice")
    return fields


def parse(document: Any, shape: type[T], source: Path) -> T:
    try:
        return msgspec.convert(document, shape)
    except (msgspec.ValidationError, UnicodeError, RecursionError) as error:
        raise UsageError(f"{source}: {error}") from error


def read_as(path: Path, shape: type[T]) -> T:
    return parse(read_json(path), shape, path)


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise UsageError(f"{folder}: {error.strerror}") from error


def write_atomically(path: Path, text: str) -> None:
    if path.exists() and not (path.is_file() or path.is_dir()):
        path.write_text(text, encoding="utf-8", errors="backslashreplace")  # A device or a pipe.
        return
    path = path.resolve()  # A link stays a link.
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{secrets.token_hex(6)}.tmp")
    try:
        with draft.open("w", encoding="utf-8", errors="backslashreplace") as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_json(path: Path, value: Any) -> None:
    write_atomically(path, json.dumps(msgspec.to_builtins(value), indent=2) + "\n")

"""A folder of saved cases that is replayed before anything is drawn."""

import hashlib
import json
from pathlib import Path

import msgspec

from conformance.engine.batches import Stored
from conformance.engine.saved import SavedCase, annotated, failure_of, read_case
from conformance.errors import UsageError
from conformance.files import write_json


def make_corpus(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(f"{folder}: {error.strerror}") from error


def read_corpus(folder: Path) -> tuple[tuple[Stored, ...], str]:
    """Its cases, and a hash of them."""
    if not folder.is_dir():
        raise UsageError(f"{folder}: there is no such corpus folder")
    paths = [path for path in sorted(folder.rglob("*.json")) if not path.name.startswith(".")]
    batches = tuple(
        Stored(str(path), (*saved.before, saved.case)) for path in paths for saved in [read_case(path)]
    )
    return batches, "sha256:" + _hash([batch.stored for batch in batches])


def files_like(folder: Path, saved: SavedCase) -> set[Path]:
    """The files that were added for this kind of failure."""
    return set(folder.glob(f"{_stem(saved)}-*.json"))


def add_to_corpus(folder: Path, saved: SavedCase) -> Path:
    """Named for its content and written atomically, so jobs need no lock and a kill leaves no half."""
    path = folder / f"{_stem(saved)}-{_hash([saved.before, saved.case])[:8]}.json"
    # Logs and answers hold paths and ids of one machine and one run, which are not fit to commit.
    write_json(path, msgspec.structs.replace(annotated(saved, stderr="", after_cases=0), exchanges=()))
    return path


def _stem(saved: SavedCase) -> str:
    return f"{saved.rule}-{_hash(failure_of(saved).kind)[:6]}"


def _hash(value: object) -> str:
    return hashlib.sha256(json.dumps(msgspec.to_builtins(value)).encode()).hexdigest()

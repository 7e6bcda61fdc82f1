"""A folder of saved cases that is replayed before anything is drawn.

Failures lie at its top, and stay until the user removes them. Its folder `kept` belongs to `fuzz`, which
keeps passing cases there for as long as they reach something that no smaller one does.
"""

import hashlib
import json
import os
from collections import Counter
from contextlib import suppress
from pathlib import Path

import msgspec

from conformance import limits
from conformance.engine.batches import Stored, without_checks
from conformance.engine.bisection import largest_size
from conformance.engine.saved import FORMAT_VERSION, SavedCase, annotated, failure_of, read_case
from conformance.errors import UsageError
from conformance.files import read_as, write_json
from conformance.model.case import Case
from conformance.model.steps import Import, Visit, Wait

_KEPT = "kept"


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
    batches = []
    for path in paths:
        is_kept = path.parent == folder / _KEPT
        try:
            saved = read_case(path)
        except UsageError:
            if is_kept and not os.path.lexists(path):
                continue  # Another job has just found it needless.
            raise
        batches.append(Stored(str(path), (*saved.before, saved.case), is_failure=not is_kept))
    return tuple(batches), "sha256:" + _hash([batch.stored for batch in batches])


class _KeptCase(SavedCase, frozen=True, kw_only=True):
    kept_for: tuple[str, ...] = ()
    """The features that no case of the corpus had before it."""


class Kept:
    """The passing cases of a corpus, with the features that each has."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder / _KEPT
        self.cases: dict[Path, tuple[Case, frozenset[str]]] = {}
        self.reached: set[str] = set()
        self._unplayed: set[Path] = set()

    def recall(self, path: Path, case: Case, features: frozenset[str]) -> None:
        self.cases[path] = case, features
        self.reached |= features

    def recall_unplayed(self, path: Path, case: Case) -> None:
        """It is taken to reach what it was kept for."""
        with suppress(UsageError):
            self.recall(path, case, frozenset(read_as(path, _KeptCase).kept_for))
            self._unplayed.add(path)

    def offer(self, case: Case, features: frozenset[str]) -> frozenset[str]:
        """Keeps the case if it has new features, and gives those. A large one would slow every replay."""
        if not (new := features - self.reached) or not _is_small(case := without_checks(case)):
            return frozenset()
        if len(self.cases) >= limits.KEPT_CASES and not self.prune():
            return frozenset()
        saved = _KeptCase(format_version=FORMAT_VERSION, rule="", case=case, kept_for=tuple(sorted(new)))
        write_json(path := self._path_for(case), saved)
        self.recall(path, case, features)
        return new

    def prune(self) -> int:
        """Removes each case that adds nothing to the others, the largest first, and says how many."""
        holders = Counter(feature for _, features in self.cases.values() for feature in features)
        count = len(self.cases)
        for path in sorted(self.cases, key=lambda path: (-len(self.cases[path][0].steps), path)):
            case, features = self.cases[path]
            is_needless = path not in self._unplayed and all(holders[each] > 1 for each in features)
            if is_needless and path == self._path_for(case):  # No file of the user's has that name.
                holders.subtract(features)
                del self.cases[path]
                path.unlink(missing_ok=True)
        return count - len(self.cases)

    def _path_for(self, case: Case) -> Path:
        return self._folder / f"{_hash(case)[:16]}.json"


def _is_small(case: Case) -> bool:
    is_slow = any(isinstance(step, Import | Wait | Visit) for step in case.steps)
    if is_slow or len(case.steps) > limits.KEPT_STEPS:
        return False
    return largest_size(case) <= limits.KEPT_SIZE and len(ascii(case)) <= limits.KEPT_CHARACTERS


def files_like(folder: Path, saved: SavedCase) -> set[Path]:
    """The files that were added for this kind of failure."""
    return set(folder.glob(f"{_stem(saved)}-*.json"))


def add_to_corpus(folder: Path, saved: SavedCase) -> Path:
    """Named for its content and written atomically, so jobs need no lock and a kill leaves no half."""
    path = folder / f"{_stem(saved)}-{_hash([saved.before, saved.case])[:8]}.json"
    # Logs and answers hold paths and ids of one machine and one run, which are not fit to commit.
    without_logs = annotated(saved, stderr="", stdout="", after_cases=0)
    write_json(path, msgspec.structs.replace(without_logs, exchanges=()))
    return path


def _stem(saved: SavedCase) -> str:
    return f"{saved.rule}-{_hash(failure_of(saved).kind)[:6]}"


def _hash(value: object) -> str:
    return hashlib.sha256(json.dumps(msgspec.to_builtins(value)).encode()).hexdigest()

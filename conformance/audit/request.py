"""What the user asked to have audited."""

import glob
import os
import shutil
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from conformance.audit.node_runner import SCRIPTS
from conformance.errors import UsageError
from conformance.model.capabilities import Capabilities


@dataclass(frozen=True, kw_only=True)
class Request:
    repository: Path
    """With no link in it."""
    seed: int
    seconds: float
    changes: int
    python: str
    runner: str | None
    runner_options: tuple[str, ...]
    tests: tuple[str, ...]
    only: tuple[str, ...]
    history: int | None
    run_all: bool


def python_for(repository: Path, named: str | None) -> str:
    if named is None:
        return shutil.which(f"{repository}/.venv/bin/python") or sys.executable
    if found := shutil.which(named) or shutil.which(Path(named, "bin/python")):
        # Not resolved: the link is what makes it an environment's Python.
        return os.path.abspath(found)
    raise UsageError(f"--python: {named} is neither a program nor an environment")


def tests_in(repository: Path, patterns: Iterable[str]) -> tuple[str, ...]:
    """As paths from the top, so that they name the copy's tests and never the original's."""
    tests: list[str] = []
    for pattern in patterns:
        is_plain = (repository / pattern).exists()
        names = [pattern] if is_plain else sorted(glob.glob(pattern, root_dir=repository, recursive=True))
        paths = [(repository / name).resolve() for name in names]
        if not paths or not all(path.is_relative_to(repository) for path in paths):
            raise UsageError(f"--tests: {pattern} names nothing inside {repository}")
        tests += (str(path.relative_to(repository)) for path in paths)
    return tuple(dict.fromkeys(tests))


def runner_for(request: Request, capabilities: Capabilities) -> str:
    if not capabilities.has("own"):
        raise UsageError('an audit needs an executor whose handshake lists "own" under analysis')
    known = [name for name in capabilities.ecosystems if name in ("pytest", *SCRIPTS)]
    declared = [name for name in known if request.runner in (None, name)]
    if not declared:
        raise UsageError(
            f"the executor does not list {request.runner or 'pytest, jest or vitest'} among its ecosystems"
        )
    installed = [
        name for name in declared if name in SCRIPTS and (request.repository / SCRIPTS[name]).exists()
    ]
    if installed or "pytest" in declared:
        return (installed or ["pytest"])[0]
    raise UsageError(f"the executor drives {' and '.join(declared)}, which the project's node_modules lacks")

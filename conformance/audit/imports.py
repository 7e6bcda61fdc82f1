"""The proof that the tests import the copy's code. Without it, no change would seem to break anything."""

import os
import sys
from collections import defaultdict
from collections.abc import Collection
from pathlib import Path

from conformance.audit.copy import Copy
from conformance.errors import Blocked
from conformance.model.paths import name_of

_ADVICE = "install the project in editable mode (pip install -e), and name that environment with --python"


def check_imports(copy: Copy, modules: Collection[tuple[str, str]], tests: Collection[str]) -> set[str]:
    """The copy's files among the modules, which are the names and files of all that the tests loaded."""
    sources = {path for path in copy.files() if path.endswith(".py")}
    imported = {os.path.relpath(file, copy.top) for _, file in modules} & sources
    by_name = defaultdict(list)
    for path in sorted(sources - imported):
        by_name[name_of(path)].append(path)
    for name, file in sorted(modules):
        if Path(file).is_relative_to(copy.top):
            continue
        if os.path.relpath(file, copy.original) in sources:
            raise Blocked(
                f"the tests load {file} by its full path, so a change to the copy cannot reach them"
            )
        if twin := _twin(copy.top, name, Path(file), by_name[name_of(file)]):
            raise Blocked(f"the tests import {name} from {file}, not from the project's {twin}: {_ADVICE}")
    code = {path for path in sources - set(tests) if name_of(path) not in ("conftest.py", "setup.py")}
    if code and not code & imported:
        raise Blocked(f"the tests import none of the project's code: {_ADVICE}")
    return imported


def _twin(top: Path, name: str, file: Path, candidates: list[str]) -> str | None:
    """The project's file that this module is an installed copy of."""
    if name.partition(".")[0] in sys.stdlib_module_names:
        return None
    tail = name.replace(".", "/") + ("/__init__.py" if file.name == "__init__.py" else ".py")
    for path in candidates:
        root = path.removesuffix(tail)
        # Deeper down, or inside another package, it is more likely a library that the project bundles.
        is_import_root = root.count("/") <= 1 and not (root and (top / root / "__init__.py").exists())
        if f"/{path}".endswith(f"/{tail}") and is_import_root:
            content = (top / path).read_bytes()
            if root in ("", "src/", "lib/") or (content and file.is_file() and content == file.read_bytes()):
                return path
    return None

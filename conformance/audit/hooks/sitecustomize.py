"""Makes a Python that starts in the copy, and those that it starts, import the copy for the original.

This runs in the project's Python, which may be older than the suite's and does not have the suite.
"""

from __future__ import annotations

import atexit
import contextlib
import importlib.machinery
import importlib.util
import json
import os
import sys
from typing import Any

ORIGINAL = os.environ.get("CONFORMANCE_AUDIT_ORIGINAL", "")
COPY = os.environ.get("CONFORMANCE_AUDIT_COPY", "")
PLUGIN = "conformance_audit_results"


def is_within(path: str, folder: str) -> bool:
    return (path + os.sep).startswith(folder + os.sep)


def moved(path: str) -> str:
    """The same place in the copy. An environment inside the original has none, and stays."""
    real = os.path.realpath(path)
    twin = COPY + real[len(ORIGINAL) :]
    return twin if is_within(real, ORIGINAL) and was_copied(real) else path


def was_copied(real: str) -> bool:
    # Not "is it in the copy": a file that the audit has deleted there must not be found in the original.
    while real != ORIGINAL:
        if any(os.path.exists(os.path.join(real, sign)) for sign in ("pyvenv.cfg", "conda-meta")):
            return False
        real = os.path.dirname(real)
    return True


def watch_pytest() -> None:
    """Only as pytest is imported, so that a verify command sees no plugin that its user does not have."""
    plugins = [name for name in os.environ.get("PYTEST_PLUGINS", "").split(",") if name]
    if os.environ.get("CONFORMANCE_AUDIT_WATCH") and PLUGIN not in plugins:
        os.environ["PYTEST_PLUGINS"] = ",".join([*plugins, PLUGIN])


class Redirect:
    """For editable installs that work by a finder or by links, and for paths that tests add themselves."""

    @classmethod
    def find_spec(cls, name: str, path: Any = None, target: Any = None) -> Any:
        if name == "pytest":
            watch_pytest()
        for finder in sys.meta_path[sys.meta_path.index(cls) + 1 :]:
            spec = finder.find_spec(name, path, target) if hasattr(finder, "find_spec") else None
            if spec is None:
                continue
            if not spec.has_location or (file := moved(spec.origin or "")) == spec.origin:
                return spec
            if not os.path.exists(file):
                raise ModuleNotFoundError(f"No module named {name!r}", name=name)
            return importlib.util.spec_from_file_location(name, file)
        return None


def record_uses(folder: str) -> None:
    opened = set()

    def note(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and isinstance(arguments[0], (str, os.PathLike)):
            with contextlib.suppress(OSError):
                opened.add(os.path.abspath(arguments[0]))

    def write() -> None:
        # Asking a lazy module for its file in the usual way would load it.
        spaces = (
            (name, module) for name, module in list(sys.modules.items()) if isinstance(module, type(sys))
        )
        files = {name: object.__getattribute__(module, "__dict__").get("__file__") for name, module in spaces}
        modules = {name: os.path.realpath(file) for name, file in files.items() if isinstance(file, str)}
        inside = [path for path in list(opened) if isinstance(path, str) and is_within(path, COPY)]
        record = os.path.join(folder, str(os.getpid()))
        with open(record, "w") as file:
            json.dump({"modules": modules, "opened": inside}, file)
        os.rename(record, record + ".json")

    sys.addaudithook(note)
    atexit.register(write)


def enter_copy() -> None:
    os.environ["CONFORMANCE_AUDIT_ENTERED"] = COPY
    sys.path[:] = map(moved, sys.path)
    source = os.path.join(COPY, "src")
    if os.path.isdir(source) and source not in sys.path and not os.path.exists(source + "/__init__.py"):
        # Where an editable install would put it, but ahead of an installed copy.
        installed = [place for place, entry in enumerate(sys.path) if entry.endswith("-packages")]
        sys.path.insert(min(installed, default=len(sys.path)), source)
    sys.meta_path.insert(0, Redirect)
    if folder := os.environ.get("CONFORMANCE_AUDIT_USES"):
        record_uses(folder)


def load_the_hidden_one() -> None:
    """This file stands in front of any sitecustomize that the environment has."""
    others = [entry for entry in sys.path if entry != os.path.dirname(__file__)]
    spec = importlib.machinery.PathFinder.find_spec("sitecustomize", others)
    if spec and spec.loader:
        spec.loader.exec_module(importlib.util.module_from_spec(spec))


# The executor itself starts elsewhere, and keeps its own code even if that is the project's.
if COPY and (os.environ.get("CONFORMANCE_AUDIT_ENTERED") == COPY or is_within(os.getcwd(), COPY)):
    enter_copy()
load_the_hidden_one()

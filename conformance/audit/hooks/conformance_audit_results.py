"""A pytest plugin that writes down each result at once, so that a run that crashes or hangs has its part.

This runs in the project's Python, which may be older than the suite's and does not have the suite.
"""

from __future__ import annotations

import json
import os
from typing import Any

import pytest

# pytest itself failed, or was misused.
_BROKEN_OFF = (3, 4)


def pytest_addoption() -> None:
    """The first hook to be called, before any conftest.py can fail."""
    if file := os.environ.get("CONFORMANCE_AUDIT_RESULTS"):
        with open(file, "a") as results:
            results.write('["began", "", ""]\n')


def pytest_configure(config: Any) -> None:
    # Taken away, so that neither an xdist worker nor a pytest that a test starts writes there too.
    names = ["CONFORMANCE_AUDIT_RESULTS"]
    names += ["CONFORMANCE_AUDIT_WATCH", "PYTEST_PLUGINS"] if "CONFORMANCE_AUDIT_WATCH" in os.environ else []
    taken = {name: os.environ.pop(name) for name in names if name in os.environ}
    if others := [name for name in taken.get("PYTEST_PLUGINS", "").split(",") if name not in ("", __name__)]:
        os.environ["PYTEST_PLUGINS"] = ",".join(others)
    config.add_cleanup(lambda: os.environ.update(taken))  # A script may call pytest.main again.
    if file := taken.get("CONFORMANCE_AUDIT_RESULTS"):
        config.pluginmanager.register(Recorder(file, str(config.rootpath)))


class Recorder:
    def __init__(self, file: str, root: str) -> None:
        self._descriptor, self._root = os.open(file, os.O_WRONLY | os.O_CREAT | os.O_APPEND), root
        # A test may replace these, as a fake file system does.
        self._write, self._join, self._dumps = os.write, os.path.join, json.dumps
        self._durations: dict[str, list[float]] = {}
        self._is_cut_short = False

    def _note(self, event: str, nodeid: str, *seconds: float) -> None:
        file, _, name = nodeid.partition("::")
        record = [event, self._join(self._root, file), name, *seconds]
        self._write(self._descriptor, self._dumps(record).encode() + b"\n")

    def pytest_collectreport(self, report: Any) -> None:
        if report.failed:
            self._note("unloadable", report.nodeid)

    def pytest_collection_finish(self, session: Any) -> None:
        self._is_cut_short = bool(session.shouldfail or session.shouldstop)
        for item in () if session.config.option.collectonly else session.items:
            self._note("collected", item.nodeid)

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self, ids: list[str]) -> None:
        for nodeid in ids:
            self._note("collected", nodeid)

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self._note("started", nodeid)

    def pytest_runtest_logreport(self, report: Any) -> None:
        self._durations.setdefault(report.nodeid, []).append(report.duration)
        if report.failed or (report.passed and report.when == "call"):
            self._note(report.outcome, report.nodeid)

    def pytest_runtest_logfinish(self, nodeid: str) -> None:
        self._note("ended", nodeid, *self._durations.pop(nodeid, ()))

    def pytest_sessionfinish(self, session: Any, exitstatus: int) -> None:
        if not (self._is_cut_short or exitstatus in _BROKEN_OFF):
            self._note("listed" if session.config.option.collectonly else "over", "")

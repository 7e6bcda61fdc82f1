"""After the last item, the same gate as `conformance run`. Batches that all pass do not yet prove a rule."""

import io
import json
import time
from collections.abc import Generator
from contextlib import redirect_stdout
from itertools import accumulate

import msgspec
import pytest

from conformance.cli.gating import Job
from conformance.engine.run import Findings, batches_for, diagnose_failures, note, observe, settle_differences
from conformance.engine.saved import annotated
from conformance.engine.session import Session
from conformance.errors import UsageError
from conformance.pytest_front.items import Result
from conformance.report.folder import prepare_folder
from conformance.report.text import counted, printable


class Gate:
    def __init__(self, job: Job) -> None:
        self._job = job
        self._results: dict[int, Result] = {}
        self._summary = ""

    def pytest_sessionstart(self) -> None:
        try:
            prepare_folder(self._job.folder)
        except UsageError as error:
            raise pytest.UsageError(printable(f"conformance: {error}")) from error

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if text := getattr(report, "conformance_result", None):
            result = msgspec.convert(json.loads(text), Result)
            # The first stands, so that a plugin that reruns failures cannot wash one away.
            self._results.setdefault(result.number, result)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtestloop(self, session: pytest.Session) -> Generator[None, object, object]:
        began = time.monotonic()
        try:
            return (yield)
        finally:
            findings = observe(self._job.target, self._gather)
            findings.seconds = time.monotonic() - began
            self._report(session, findings)

    def _gather(self, session: Session, findings: Findings) -> None:
        job = self._job
        job.review(session, findings)
        batches = batches_for(job.registry, job.options, session.capabilities)
        cases_before = [0, *accumulate(batch.count for batch in batches)]
        for result in self._results.values():
            findings.coverage.add(result.coverage)
            findings.blocked = findings.blocked or result.blocked
            for place, occurrence in result.occurrences:
                after_cases = cases_before[result.number] + place + 1
                note(findings, annotated(occurrence, after_cases=after_cases), job.options)
            settle_differences(session, job.registry, job.options, findings, result.occurrences)
        index, shards = job.options.shard
        missing = {*range(index - 1, len(batches), shards)} - self._results.keys()
        if any(result.was_cut_short for result in self._results.values()):
            findings.stopped = "the implementation hung or kept crashing"
        elif missing:
            findings.stopped = f"pytest did not play {counted(len(missing), 'item')} of the suite"
        diagnose_failures(session, job.registry, job.options, findings)

    def _report(self, session: pytest.Session, findings: Findings) -> None:
        """The verdict is a test of its own, so that it shows in pytest's totals, exit code and JUnit XML."""
        with redirect_stdout(io.StringIO()) as printed:
            code = self._job.publish(findings)
        text = printed.getvalue().rstrip()
        self._summary = "" if code else text
        session.testscollected += 1
        name, place, hook = "conformance::verdict", ("conformance", None, "verdict"), session.config.hook
        hook.pytest_runtest_logstart(nodeid=name, location=place)
        for phase in ("setup", "call", "teardown"):
            failure = text if code and phase == "call" else None
            report = pytest.TestReport(name, place, {}, "failed" if failure else "passed", failure, phase)
            hook.pytest_runtest_logreport(report=report)
        hook.pytest_runtest_logfinish(nodeid=name, location=place)

    def pytest_terminal_summary(self, terminalreporter: "pytest.TerminalReporter") -> None:
        if self._summary:
            terminalreporter.section("conformance")
            terminalreporter.line(self._summary)

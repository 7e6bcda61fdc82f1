"""Runs pytest once for each line of input, in a fork: starting it afresh would be most of the cost."""

import gc
import json
import os
import sys
import tempfile

import pytest


class Recorder:
    def __init__(self):
        self.ran, self.failed = set(), set()

    def pytest_configure(self, config):
        self.root = config.rootpath

    def pytest_collectreport(self, report):
        if report.failed:
            self.pytest_runtest_logreport(report)

    def pytest_runtest_logreport(self, report):
        path = os.path.relpath(self.root / report.nodeid.partition("::")[0])
        self.ran.add(path)
        if report.failed:
            self.failed.add(path)


def run(folder, arguments):
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDWR), 1)
    os.chdir(folder)
    recorder = Recorder()
    options = ["--continue-on-collection-errors", "--tb=no", "-p", "no:schemathesis"]
    try:
        if pytest.main([*options, *arguments], plugins=[recorder]) == pytest.ExitCode.INTERRUPTED:
            os._exit(1)
    finally:
        print(json.dumps([sorted(recorder.ran), sorted(recorder.failed)]), file=answers, flush=True)
        os._exit(0)


with tempfile.TemporaryDirectory() as empty:
    # Whatever pytest imports as it goes is then there in every fork.
    pytest.main([empty, "-p", "no:terminal", "-p", "no:cacheprovider"])
gc.freeze()
for line in sys.stdin:
    if child := os.fork():
        if os.waitpid(child, 0)[1]:
            print("null", flush=True)
    else:
        run(*json.loads(line))

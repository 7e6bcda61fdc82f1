"""Jest and Vitest, from the copy's own node_modules. Both write their results in Jest's form."""

import json
import os
from collections.abc import Sequence
from pathlib import Path

from conformance.audit.copy import Copy
from conformance.audit.mutations import JAVASCRIPT, throwing
from conformance.audit.runner import HOOKS, Run, Runner, Test
from conformance.errors import Blocked
from conformance.model.paths import name_of

SCRIPTS = {"jest": "node_modules/jest/bin/jest.js", "vitest": "node_modules/vitest/vitest.mjs"}


class Node(Runner):
    def __init__(
        self, copy: Copy, folder: Path, environment: dict[str, str], options: Sequence[str], name: str
    ) -> None:
        super().__init__(copy, folder, environment, options)
        self.name = name

    def run(self, tests: Sequence[str], seconds: float) -> Run:
        if self.name == "jest":
            ours = ["--ci", "--watchman=false", "--json", f"--cacheDirectory={self._folder}/jest"]
            are_files = tests and all((self._copy.top / test).is_file() for test in tests)
            ours += ["--runTestsByPath"] if are_files else []
        else:
            ours = ["run", "--reporter=json"]
        ours += ["--bail=0", f"--outputFile={self._results}", *(f"./{test}" for test in tests)]
        code = self._start(["node", SCRIPTS[self.name], *ours, *self._options], seconds)
        if code is None or not self._results.exists():
            return Run(ending="hung" if code is None else "stopped")
        run = Run(ending="finished")
        for result in json.loads(self._results.read_bytes())["testResults"]:
            file = self._relative(result["name"])
            statuses = [(Test(file, each["fullName"]), each["status"]) for each in result["assertionResults"]]
            # A file's time, which is mostly that of loading it, is shared among its tests.
            taken = (result.get("endTime", 0) - result.get("startTime", 0)) / 1000
            run.durations |= {test: max(taken, 0) / len(statuses) for test, _ in statuses}
            failed = {test for test, status in statuses if status == "failed"}
            if result["status"] == "failed" and not failed:
                run.unloadable.add(file)
            else:
                run.failed |= failed
                run.passed |= {test for test, status in statuses if status == "passed"} - failed
        return run

    def watch(self, argv: Sequence[str], seconds: float) -> tuple[int | None, Run]:
        hook = json.dumps(str(HOOKS / "node_results.cjs"), ensure_ascii=False)
        variables = {
            "CONFORMANCE_AUDIT_RESULTS": str(self._results),
            "NODE_OPTIONS": f"{self._environment.get('NODE_OPTIONS', '')} --require={hook}",
            "PATH": os.pathsep.join([f"{self._copy.top}/node_modules/.bin", *os.get_exec_path()]),
        }
        return self._start(argv, seconds, **variables), self._read_events()

    def used_files(self, tests: Sequence[str], passing: set[Test], seconds: float) -> set[str]:
        """These runners do not say what they load. So all the code is broken at once, which must show."""
        test_files = {test.file for test in passing}
        files = [path for path in self._copy.files() if path not in test_files]
        code = [path for path in files if path.endswith(JAVASCRIPT) and ".config." not in name_of(path)]
        for path in code:
            self._copy.write(path, throwing((self._copy.top / path).read_bytes()))
        is_unmoved = code and self.run(tests, seconds).passed >= passing
        self._copy.restore()
        if is_unmoved:
            raise Blocked(
                "the tests pass with all of the copy's code broken, so they do not load it: "
                "look for a full path or a build folder in the runner's settings"
            )
        return {*code, *(path for path in files if path.endswith((".json", ".snap")))}

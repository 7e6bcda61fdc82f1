"""pytest, in the project's own Python, with its imports turned from the original to the copy."""

import glob
import json
import os
from collections.abc import Sequence
from pathlib import Path

from conformance.audit.copy import Copy
from conformance.audit.imports import check_imports
from conformance.audit.runner import HOOKS, Run, Runner, Test

# Tests passed; some failed; there were none; they passed with more warnings than --max-warnings allows.
_FINISHED = (0, 1, 5, 6)


class Pytest(Runner):
    name = "pytest"

    def __init__(
        self, copy: Copy, folder: Path, environment: dict[str, str], options: Sequence[str], python: str
    ) -> None:
        super().__init__(copy, folder, environment, options)
        self._python, self._uses, self._is_first = python, folder / "uses", True
        self._environment |= self.variables()
        self._environment["PYTHONDONTWRITEBYTECODE"] = ""
        # As activating the environment would, for the programs that tests start.
        self._environment["PATH"] = os.pathsep.join([os.path.dirname(python), *os.get_exec_path()])

    def variables(self) -> dict[str, str]:
        prefix = Path(self._python).parents[1]
        # An executor that finds the project's Python for itself would look for it in the copy.
        active = {"VIRTUAL_ENV": str(prefix)} if (prefix / "pyvenv.cfg").exists() else {}
        return active | {
            "PYTHONPATH": os.pathsep.join(filter(None, [str(HOOKS), os.environ.get("PYTHONPATH")])),
            # The project's environment may lie inside the original, where no byte code may be written.
            "PYTHONPYCACHEPREFIX": str(self._folder / "bytecode"),
            "CONFORMANCE_AUDIT_ORIGINAL": str(self._copy.original),
            "CONFORMANCE_AUDIT_COPY": str(self._copy.top),
        }

    def forget(self, path: str) -> None:
        # Python would take two changes of one size, made within a second, for the same.
        cached = Path(f"{self._folder}/bytecode{self._copy.top}", path)
        for file in cached.parent.glob(f"{glob.escape(cached.stem)}.*.pyc"):
            file.unlink()

    def run(self, tests: Sequence[str], seconds: float) -> Run:
        variables = {"CONFORMANCE_AUDIT_RESULTS": str(self._results)}
        if self._is_first:
            self._uses.mkdir()
            variables["CONFORMANCE_AUDIT_USES"], self._is_first = str(self._uses), False
        ours = ("-p", "conformance_audit_results", "--maxfail=0", "--continue-on-collection-errors")
        argv = [self._python, "-m", "pytest", *self._options, *ours, "--tb=line"]
        code = self._start([*argv, *(f"./{test}" for test in tests)], seconds, **variables)
        run = self._read_events()
        run.ending = "hung" if code is None else run.ending if code in _FINISHED else "stopped"
        return run

    def watch(self, argv: Sequence[str], seconds: float) -> tuple[int | None, Run]:
        variables = {"CONFORMANCE_AUDIT_RESULTS": str(self._results), "CONFORMANCE_AUDIT_WATCH": "1"}
        return self._start(argv, seconds, **variables), self._read_events()

    def used_files(self, tests: Sequence[str], passing: set[Test], seconds: float) -> set[str]:
        modules: set[tuple[str, str]] = set()
        opened: set[str] = set()
        for file in self._uses.glob("*.json"):
            record = json.loads(file.read_text())
            modules.update(record["modules"].items())
            opened.update(record["opened"])
        imported = check_imports(self._copy, modules, {test.file for test in passing})
        return imported | set(map(self._relative, opened))

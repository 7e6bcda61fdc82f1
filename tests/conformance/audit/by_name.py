"""An executor that selects tests/test_x.py for x.py, and nothing else. Its argument is a quirk."""

import os
import sys
from pathlib import Path

from selector_adapters import Selector, serve

QUIRK = "".join(sys.argv[1:])


class ByName(Selector):
    name, version, ecosystem = "by-name", "1", "pytest"
    needs_baseline = QUIRK == "learns"

    def choose(self, change):
        if QUIRK == "crashes" or (self.needs_baseline and not (change.root / ".cache/learnt").exists()):
            os._exit(7)
        if QUIRK == "all":
            return [f"tests/{file.name}" for file in change.root.glob("tests/test_*.py")]
        tests = (f"tests/test_{Path(path).stem}.py" for path in change.paths)
        return [test for test in tests if (change.root / test).exists()]

    def command(self, tests):
        return ["mkdir", "-p", ".cache/learnt"]


serve(ByName())

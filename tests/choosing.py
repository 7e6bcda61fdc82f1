"""A right tool that only chooses: it prints the tests that the reference executor would run."""

import json
import os
import subprocess
import sys
from pathlib import Path

from reference_planner.plan import make_plan

top = Path.cwd()
params = {"workspace_id": top.name, "plan": make_plan(top), "run": False}
answer = subprocess.run(
    [sys.executable, "-P", "-m", "reference_executor", "serve"],
    input=json.dumps({"jsonrpc": "2.0", "id": 1, "method": "execute", "params": params}).encode() + b"\n",
    env=os.environ | {"PRD_WORKSPACES": str(top.parent)},
    stdout=subprocess.PIPE,
)
outcome = json.loads(answer.stdout)["result"]
every_test = [str(path.relative_to(top)) for name in ("test_*.py", "*_test.py") for path in top.rglob(name)]
chosen = every_test if outcome["strategy"] == "full" else [test["path"] for test in outcome["selected_tests"]]
print(json.dumps({"affected_tests": chosen}))

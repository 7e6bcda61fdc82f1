"""The reference on standard streams, with a habit that only tests need, and seeded faults in every role."""

import json
import os
import shlex
import subprocess
import sys
import time
from contextlib import ExitStack

from reference_executor.service import ExecutorService
from reference_planner import stdio
from seeded_faults.patching import replaced
from seeded_faults.registry import seeds


def wrapped(*habits):
    """The command. A habit that writes a file is followed by its path."""
    return shlex.join([sys.executable, __file__, *map(str, habits)])


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def note(*values):
    with open(sys.argv[2], "a") as log:
        print(json.dumps([*values, os.environ["PRD_WORKSPACES"]]), file=log)


class Wrapped(ExecutorService):
    seen = frozenset()

    def call(self, method, params):
        answer, habit = super().call(method, params), sys.argv[1]
        if method != "plan":
            return answer
        self.seen |= {params["workspace_id"]}
        if habit == "tires" and len(self.seen) > 3:
            answer["requires"] = {}
        if habit == "logs":
            note(answer["plan_hash"])
        if habit == "chats":
            print("planning...", flush=True)
        if habit == "crashes" and answer["changed_files"]:
            os._exit(7)
        if habit == "stalls" and len(self.seen) > 12:
            note(os.getpid(), subprocess.Popen(["sleep", "600"], start_new_session=True).pid)
            time.sleep(600)
        # Every drawn case has a commit, so only shrinking leads here.
        if habit == "stalls-without-commit" and answer["base_tree"] is None and not answer["changed_files"]:
            note(os.getpid())
            time.sleep(600)
        return answer


def main():
    with ExitStack() as stack:
        for seed in (seeds()[word] for word in sys.argv[1:] if word in seeds()):
            stack.enter_context(replaced(seed.target, seed.replacement))
        stdio.serve(Wrapped())


if __name__ == "__main__":
    main()

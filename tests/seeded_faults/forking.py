"""Starting Python and importing cost more than most cases, so our own programs start as forks of the test."""

import gc
import os
import signal
import subprocess
import sys
import traceback
from functools import partial
from unittest import mock

from conformance import cli
from conformance.cli import gating  # noqa: F401  It imports most of what a command needs.
from reference_executor import standby
from seeded_faults import __main__ as seeded_faults
from tests.conformance.engine import wrapped

_MAINS = {"conformance": cli.main, "seeded_faults": seeded_faults.main, wrapped.__file__: wrapped.main}
_READ_AT_START = ("PYTHON", "LC_", "LANG", "TZ")


def _become(argv, environment):
    code = 0
    try:
        standby._idle.clear()  # Another test may have left the parent some helpers.
        gc.freeze()  # What the parent left must not close descriptors that are used again.
        gc.enable()
        os.closerange(3, 4096)  # Popen takes this for a successful exec.
        signal.signal(signal.SIGPIPE, signal.SIG_IGN)  # As Python does when it starts.
        os.environ.clear()
        os.environ.update(environment)
        for number, name in enumerate(("stdin", "stdout", "stderr")):
            stream = os.fdopen(number, "w" if number else "r", buffering=1, encoding="utf-8", closefd=False)
            setattr(sys, name, stream)
            setattr(sys, f"__{name}__", stream)
        # A wheel with a pytest plugin has all its modules rewritten, by a loader that runpy cannot use.
        sys.meta_path[:] = [each for each in sys.meta_path if "_pytest" not in type(each).__module__]
        sys.argv = argv
        _MAINS[argv[0]]()
    except SystemExit as ending:
        code = ending.code
    except BaseException:
        code = 1
        traceback.print_exc()
    finally:
        os._exit(code)


class _Popen(subprocess.Popen):
    def __init__(self, args, **options):
        environment, words = options.get("env") or dict(os.environ), list(args)
        if words.pop(0) == sys.executable:
            words = words[next(n for n, word in enumerate(words) if word not in ("-P", "-m")) :]
            names = (name for name in (*environment, *os.environ) if name.startswith(_READ_AT_START))
            if words[0] in _MAINS and all(environment.get(name) == os.environ.get(name) for name in names):
                options["preexec_fn"] = partial(_become, list(map(str, words)), environment)
        super().__init__(args, **options)


def forking():
    return mock.patch.object(subprocess, "Popen", _Popen)

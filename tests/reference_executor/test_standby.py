"""A fork of a loaded pytest must end as a fresh `python -m pytest` does."""

import os
import subprocess
import sys

import pytest

from reference_executor import running, standby
from tests.reference_executor.workspaces import FAILING, PASSING, write

RUNNER = running.Runner()
ARGV = running.whole_suite_command(RUNNER)
AT_EXIT = "import atexit, os\natexit.register(os._exit, 7)\n"
IN_A_THREAD = "import os, threading\nthreading.Timer(0.5, os._exit, [8]).start()\n"


@pytest.mark.parametrize(
    ("files", "code"),
    [
        ({"test_a.py": PASSING}, 0),
        ({"test_a.py": FAILING}, 1),
        ({"test_a.py": AT_EXIT + PASSING}, 7),
        ({"test_a.py": IN_A_THREAD + PASSING}, 8),
        ({"test_a.py": "import os\nos.kill(os.getpid(), 9)"}, -9),
        ({"test_a.py": "import signal\nsignal.raise_signal(signal.SIGINT)"}, 2),
        ({"test_a.py": PASSING, "argparse.py": "raise SystemExit(9)"}, 9),
        ({"test_a.py": PASSING, "pluggy/__init__.py": "raise SystemExit(9)"}, 9),
        (
            {
                "a/test_a.py": PASSING,
                "a/cmd.py": "__import__('os')._exit(9)",
                "conftest.py": "import sys\nsys.path[:0] = 'a'",
            },
            9,
        ),
    ],
)
def test_the_exit_code_is_that_of_a_fresh_process(tmp_path, files, code):
    write(tmp_path, {"pytest.ini": "[pytest]\n"} | files)
    fresh = subprocess.run(ARGV, cwd=tmp_path, env=running.environment_for(ARGV, RUNNER))
    assert (fresh.returncode, running.run_command(tmp_path, ARGV, RUNNER)) == (code, code)


@pytest.mark.parametrize("question", ["--fixtures", "--markers", "--help"])
def test_a_fork_has_the_fixtures_and_options_of_a_fresh_process(tmp_path, capfd, question):
    write(tmp_path, {"pytest.ini": "[pytest]\n"})
    argv = [*ARGV, question, "-qq"]
    environment = running.environment_for(argv, RUNNER)
    fresh = subprocess.run(argv, cwd=tmp_path, env=environment, capture_output=True, text=True, check=True)
    assert running.run_command(tmp_path, argv, RUNNER) == 0
    assert capfd.readouterr().err == fresh.stdout != ""


@pytest.mark.skipif(sys.platform != "linux", reason="only there is pytest forked")
def test_a_helper_is_used_again_and_replaced_when_it_has_died(tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    write(tmp_path, {"test_a.py": "import os\nopen('parent', 'w').write(str(os.getppid()))\n" + PASSING})

    def parent():
        assert running.run_command(tmp_path, [*ARGV, "-p", "no:cacheprovider"], RUNNER) == 0
        return int((tmp_path / "parent").read_text())

    first = parent()
    assert parent() == first == standby._idle[-1].process.pid != os.getpid()
    standby._idle[-1].process.kill()
    standby._idle[-1].process.wait()
    assert parent() != first

"""The environments of tox.ini that install the project in other ways, or beside other tools."""

import subprocess
import sys

import pytest

from tests.docs.pages import TOP

CERTIFYING = [pytest.param(name, marks=pytest.mark.weekly) for name in ("certify", "git-url")]


@pytest.mark.nightly
@pytest.mark.parametrize("name", [*CERTIFYING, "lowest", "testmon", "impacted", "tach", "ziplex"])
def test_the_environment_passes(name):
    done = subprocess.run([sys.executable, "-m", "tox", "-e", name], cwd=TOP, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-5000:] + done.stderr[-2000:]

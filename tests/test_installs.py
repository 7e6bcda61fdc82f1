"""The environments of tox.ini that install the project in other ways, or beside other tools."""

import subprocess
import sys

import pytest

from tests.docs.pages import TOP

# One runs each night. The two that earn a certificate fall on nights on which the manual's pages are quick.
ENVIRONMENTS = ("impacted", "certify", "git-url", "testmon", "lowest", "tach", "ziplex")


@pytest.mark.nightly
@pytest.mark.parametrize("name", ENVIRONMENTS)
def test_the_environment_passes(name):
    done = subprocess.run([sys.executable, "-m", "tox", "-e", name], cwd=TOP, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-5000:] + done.stderr[-2000:]

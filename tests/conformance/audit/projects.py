"""Small projects to audit, and an executor that is easy to fool."""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

from click.testing import CliRunner

from conformance.cli import commands
from tests.conformance.drawing import or_reference

BY_NAME = shlex.join([sys.executable, str(Path(__file__).with_name("by_name.py"))])
SHOP = {
    "shop/__init__.py": "",
    "shop/rates.py": "RATE = 2\n",
    "shop/prices.py": "from shop import rates\n\ndef price():\n    return rates.RATE * 5\n",
    "tests/test_rates.py": "from shop import rates\n\ndef test_it():\n    assert rates.RATE == 2\n",
    "tests/test_prices.py": "from shop import prices\n\ndef test_it():\n    assert prices.price() == 10\n",
    "tests/test_other.py": "def test_one():\n    pass\n\ndef test_two():\n    pass\n",
}


def write(top, files):
    for path, text in files.items():
        (top / path).parent.mkdir(parents=True, exist_ok=True)
        (top / path).write_text(text)
    return top


def git(top, *arguments):
    settings = ("user.name=t", "user.email=t@example.invalid", "protocol.file.allow=always")
    options = [word for setting in settings for word in ("-c", setting)]
    return subprocess.run(["git", *options, *arguments], cwd=top, check=True, capture_output=True).stdout


def committed(top, files):
    write(top, files)
    git(top, "init")
    git(top, "add", "--all")
    git(top, "commit", "--message=First")
    return top


def state_of(top):
    """Changes if anything under `top` is written, even with the same bytes."""
    return {path: (os.lstat(path).st_mtime_ns, os.lstat(path).st_size) for path in [top, *top.rglob("*")]}


def invoke(top, *arguments):
    given = ["audit", str(top), "--seed=1", *or_reference(arguments)]
    return CliRunner().invoke(commands, given, catch_exceptions=False)


def audited(top, *arguments):
    result = invoke(top, "--json", *arguments)
    assert result.exit_code in (0, 1), result.output
    return result.exit_code, json.loads(result.stdout)

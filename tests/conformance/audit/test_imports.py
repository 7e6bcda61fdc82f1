"""However the project is installed, the tests import the copy, or the audit refuses."""

import sysconfig
import venv
from pathlib import Path

import pytest

from tests.conformance.audit.projects import BY_NAME, SHOP, audited, invoke, state_of, write

PACKAGE = {path: text for path, text in SHOP.items() if path.startswith("shop/")}
FINDER = """
import importlib.util, sys

class Finder:
    @staticmethod
    def find_spec(name, path=None, target=None):
        if name == "shop":
            return importlib.util.spec_from_file_location(name, "{top}/code/shop/__init__.py")

sys.meta_path.append(Finder)
"""


def project(top, folder, installed):
    """With its package in `folder`, and an environment inside it that holds pytest and these files."""
    write(top, {f"{folder}/{path}" if path in PACKAGE else path: text for path, text in SHOP.items()})
    venv.create(top / ".venv", symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": top / ".venv"}))
    files = {name: text.replace("{top}", str(top)) for name, text in installed.items()}
    write(packages, files | {"z-pytest.pth": str(Path(pytest.__file__).parents[1])})
    return top


@pytest.mark.parametrize(
    ("folder", "installed"),
    [
        pytest.param("code", {"shop.pth": "{top}/code"}, id="editable-by-path"),
        pytest.param(
            "code",
            {"shop.pth": "import finder", "finder.py": FINDER},
            id="editable-by-finder",
            marks=pytest.mark.nightly,
        ),
        pytest.param("src", PACKAGE, id="src-beside-an-installed-copy", marks=pytest.mark.nightly),
    ],
)
def test_a_change_to_the_copy_reaches_the_tests(tmp_path, folder, installed):
    before = state_of(project(tmp_path, folder, installed))
    code, found = audited(tmp_path, "--command", BY_NAME, "--only=prices.py", "--changes=1")
    assert (code, found["trials"][0]["broken"]) == (0, ["tests/test_prices.py"])
    assert state_of(tmp_path) == before


def test_tests_that_import_an_installed_copy_are_refused(tmp_path):
    result = invoke(project(tmp_path, "lib", PACKAGE), "--command", BY_NAME)
    assert result.exit_code == 3
    assert "site-packages/shop/__init__.py, not from the project's lib/shop/__init__.py" in result.stderr


@pytest.mark.nightly
def test_tests_that_import_none_of_the_code_are_refused(tmp_path):
    result = invoke(write(tmp_path, SHOP), "--command", BY_NAME, "--tests=tests/test_other.py")
    assert result.exit_code == 3
    assert "import none of the project's code" in result.stderr

"""Changes that break tests/test_hidden.py while a decoy, which passes, openly imports what changed."""

from pathlib import Path
from typing import NamedTuple

HIDDEN = "tests/test_hidden.py"
INI = "[pytest]\npythonpath = .\n"
PRICE = {"shop/price.py": "VALUE = 2\n"}
FIXTURE = "import pytest\nfrom shop.price import VALUE\n@pytest.fixture\ndef value():\n    return VALUE\n"
WITNESS = """
import os
from pathlib import Path

def pytest_runtest_logreport(report):
    folder = Path(__file__).resolve().parent / ".cache"
    os.makedirs(folder, exist_ok=True)
    with open(folder / os.environ.get("WITNESS", "ran"), "a") as file:
        file.write(report.nodeid)
"""


def checking(expression, before="", fixtures=""):
    return f"{before}\ndef test_it({fixtures}):\n    assert {expression} == 1\n"


def decoy(module):
    return {"tests/test_decoy.py": f"def test_it():\n    try: import {module}\n    except Exception: pass\n"}


def hidden(expression, before="", fixtures=""):
    return {HIDDEN: checking(expression, before, fixtures)}


PROJECT = decoy("shop.price") | {
    "pytest.ini": INI,
    "conftest.py": WITNESS,
    "shop/__init__.py": "",
    "shop/price.py": "VALUE = 1\n",
    "shop/spare.py": "VALUE = 1\n",
    "tests/test_bystander.py": checking("VALUE", "from shop.spare import VALUE"),
}
DIRECT = hidden("VALUE", "from shop.price import VALUE")
BY_FIXTURE = hidden("value", fixtures="value")
REGISTRY = {"shop/registry.py": "ITEMS = [0]\ndef enrol(item):\n    ITEMS.append(item)\n"}
COUNTS_ITEMS = REGISTRY | hidden("len(ITEMS)", "from shop.registry import ITEMS")


class Example(NamedTuple):
    files: dict
    change: dict = PRICE


# The bystander must be left out of these.
NARROWED = {
    "package init": Example(
        decoy("shop.inner")
        | {"shop/inner/__init__.py": "", "shop/inner/leaf.py": "VALUE = 1"}
        | hidden("VALUE", "from shop.inner.leaf import VALUE"),
        {"shop/inner/__init__.py": "raise ImportError"},
    ),
    "conftest of a folder": Example(
        {"tests/deep/conftest.py": FIXTURE, "tests/deep/er/test_hidden.py": BY_FIXTURE[HIDDEN]}
    ),
    "sibling without a package": Example(
        {"tests/helper.py": "from shop.price import VALUE"} | hidden("helper.VALUE", "import helper")
    ),
    "pythonpath in pyproject": Example(
        {"pytest.ini": None, "pyproject.toml": '[tool.pytest.ini_options]\npythonpath = [".", "lib/x"]'}
        | {"lib/x/bridge.py": "from shop.price import VALUE"}
        | hidden("VALUE", "from bridge import VALUE")
    ),
    "shadowed by an added sibling": Example(
        decoy("rate") | {"rate.py": "VALUE = 1"} | hidden("rate.VALUE", "import rate"),
        {"tests/rate.py": "VALUE = 2"},
    ),
    "shadowed by an added package": Example(DIRECT, {"shop/price/__init__.py": "VALUE = 2"}),
    "optional module appears": Example(
        decoy("shop.extra")
        | hidden("VALUE", "try: from shop.extra import VALUE\nexcept ImportError: VALUE = 1"),
        {"shop/extra.py": "VALUE = 2"},
    ),
    "deleted, imported lazily": Example(
        {"shop/lazy.py": "def get():\n    from . import price\n    return price.VALUE"}
        | hidden("get()", "from shop.lazy import get"),
        {"shop/price.py": None},
    ),
    "star import of a package": Example(
        {"shop/__init__.py": "__all__ = ['price']"} | hidden("price.VALUE", "from shop import *")
    ),
    "attribute of a package": Example(hidden("shop.price.VALUE", "import shop")),
    "import_module": Example(
        hidden("load('shop.' + 'price').VALUE", "from importlib import import_module as load")
    ),
    "__import__": Example(hidden("__import__('shop.' + 'price').price.VALUE")),
    "runpy": Example(hidden("runpy.run_path('shop/price.py')['VALUE']", "import runpy")),
    "exec": Example(hidden("VALUE", "exec('from shop.price import VALUE')")),
    "pickle": Example(hidden(r"pickle.loads(b'cshop.price\nVALUE\n.')", "import pickle")),
    "literal patch": Example(
        hidden("mock.patch('shop.price.VALUE').get_original()[0]", "from unittest import mock")
    ),
    "category in a warning filter": Example(
        {"shop/price.py": "class Old(Warning): pass"}
        | hidden(
            "(warnings.warn('x') or 1)",
            "import pytest, warnings\n@pytest.mark.filterwarnings('error::shop.price.Old')",
        ),
        {"shop/price.py": "Old = Warning"},
    ),
    "computed patch": Example(
        hidden(
            "swap('shop.' + 'price' + '.VALUE').get_original()[0]", "from unittest.mock import patch as swap"
        )
    ),
    "computed monkeypatch": Example(
        hidden("(monkeypatch.setattr('shop.' + 'price' + '.VALUE', 0) or 1)", fixtures="monkeypatch"),
        {"shop/price.py": ""},
    ),
    "source read as text": Example(
        hidden("Path('shop/price.py').read_text().count('1')", "from pathlib import Path")
    ),
    "data file": Example(
        {"shop/n.txt": "1", "tests/test_decoy.py": "def test_it():\n    open('shop/n.txt').close()"}
        | hidden("int(next(open('shop/n' + '.t' + 'xt', 'r+')))"),
        {"shop/n.txt": "2"},
    ),
    "listing": Example(
        decoy("shop.port") | hidden("len(list(Path('shop').glob('p*.py')))", "from pathlib import Path"),
        {"shop/port.py": ""},
    ),
    "os passed on by a helper": Example(
        {"tests/helper.py": "import os"}
        | hidden("os.path.getsize('shop/price.py') - 9", "from helper import os"),
        {"shop/price.py": "VALUE = 100\n"},
    ),
    "subprocess": Example(
        hidden(
            "subprocess.call([sys.executable, '-c', 'from shop.price import *; exit(VALUE)'])",
            "import subprocess, sys",
        )
    ),
    "linked module": Example(
        {"shop/alias.py": Path("price.py")} | hidden("VALUE", "from shop.alias import VALUE")
    ),
    "hidden from ruff": Example(
        {"ruff.toml": "exclude = ['*']\nforce-exclude = true\n[analyze]\nexclude = ['*']", ".ignore": "*"}
        | DIRECT
    ),
    "ignored module between": Example(
        {"shop/.gitignore": "made.py", "shop/made.py": "from .price import VALUE"}
        | hidden("VALUE", "from shop.made import VALUE")
    ),
    "module in Latin-1": Example(
        {"shop/old.py": b"# coding: latin-1\nfrom .price import VALUE  # \xe9"}
        | hidden("VALUE", "from shop.old import VALUE")
    ),
    "byte-order mark and CRLF": Example(
        {"pytest.ini": INI.replace("\n", "\r\n"), HIDDEN: "\ufeff" + DIRECT[HIDDEN].replace("\n", "\r\n")}
    ),
    "syntax error": Example(DIRECT, {"shop/price.py": "def ("}),
    "registers on import": Example(
        COUNTS_ITEMS, {"shop/price.py": "from shop.registry import enrol\nenrol(1)"}
    ),
    "no longer registers": Example(
        REGISTRY
        | {
            "shop/price.py": "from . import plugin",
            "shop/plugin.py": "from . import registry\nregistry.ITEMS += [1]",
        }
        | hidden("len(ITEMS) - 1", "from shop.registry import ITEMS"),
        {"shop/price.py": ""},
    ),
    "a changed test leaves state": Example(
        COUNTS_ITEMS,
        {"tests/test_decoy.py": "from shop.registry import ITEMS\ndef test_it():\n    ITEMS.clear()"},
    ),
    "state changed through an alias": Example(
        COUNTS_ITEMS, {"shop/price.py": "from shop import registry\nitems = registry.ITEMS\nitems.pop()"}
    ),
    "a session's fixture is changed": Example(
        {"tests/conftest.py": "import pytest\n@pytest.fixture(scope='session')\ndef cart(): return [0]"}
        | {"tests/test_decoy.py": "def test_it(cart):\n    pass"}
        | hidden("len(cart)", fixtures="cart"),
        {"tests/test_decoy.py": "def test_it(cart):\n    cart.append(1)"},
    ),
    "test with the same name": Example(hidden("1"), {"tests/a/test_hidden.py": checking("1")}),
}

# These reach every test, or cannot be analysed.
EVERYTHING = {
    "pytest_plugins": Example(
        {"conftest.py": "pytest_plugins = ['shop.fx']", "shop/fx.py": FIXTURE} | BY_FIXTURE
    ),
    "pytest_plugins in another test": Example(
        {"tests/test_a.py": "pytest_plugins = 'shop.fx'", "shop/fx.py": FIXTURE} | BY_FIXTURE
    ),
    "-p in tox.ini": Example(
        {"pytest.ini": None, "tox.ini": INI + "addopts = -q -pshop.fx", "shop/fx.py": FIXTURE} | BY_FIXTURE
    ),
    "hook in another folder": Example(
        {"tests/a/test_a.py": "", "tests/a/conftest.py": "def pytest_collection_finish(): pass"}
        | hidden("1"),
        {"tests/a/conftest.py": "def pytest_collection_finish(session): session.items[-1].obj = lambda: x"},
    ),
    "sys.path edited by another test": Example(
        {
            "tests/test_decoy.py": "import sys\nsys.path.insert(0, 'vendor')\nimport rate",
            "rate.py": "VALUE = 1",
        }
        | {"vendor/rate.py": "VALUE = 1"}
        | hidden("rate.VALUE", "import rate"),
        {"vendor/rate.py": "VALUE = 2"},
    ),
    "shadows what the standard library imports": Example(
        decoy("statistics") | hidden("statistics.mean([1])", "import statistics"), {"tests/fractions.py": ""}
    ),
    "sets the environment": Example(
        hidden("int(os.getenv('SHOP_RATE', 1))", "import os"),
        {"shop/price.py": "import os\nos.environ['SHOP_RATE'] = '2'"},
    ),
    "patches the standard library": Example(
        hidden("math.floor(1.5)", "import math"), {"shop/price.py": "import math\nmath.floor = math.ceil"}
    ),
    "link pointed elsewhere": Example(
        {"shop/two.py": "VALUE = 2"} | DIRECT, {"shop/price.py": Path("two.py")}
    ),
    "linked folder": Example({"store": Path("shop")} | hidden("VALUE", "from store.price import VALUE")),
    "configuration": Example(
        hidden("(warnings.warn('old') or 1)", "import warnings"),
        {"pytest.ini": INI + "filterwarnings = error"},
    ),
    "doctest in a module": Example(
        {"pytest.ini": INI + "addopts = --doctest-modules"}
        | {"shop/hidden.py": "'''\n>>> from shop.price import VALUE; VALUE\n1\n'''"}
    ),
    "doctest in a text file": Example(
        {"tests/test_hidden.txt": ">>> from shop.price import VALUE; VALUE\n1\n"}
    ),
    "test that the patterns miss": Example(
        {"pytest.ini": None, "setup.cfg": "[tool:pytest]\npython_files = test_*.py check_*.py"}
        | {"tests/check_hidden.py": DIRECT[HIDDEN]}
    ),
}

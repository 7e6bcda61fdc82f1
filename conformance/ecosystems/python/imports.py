"""Every spelling of an import statement, and odd names."""

from conformance.ecosystems.kind import Kind, Probe
from conformance.ecosystems.python.language import PYTHON
from conformance.ecosystems.python.snippets import BETWEEN, MORE, OFFERS, ONE, PLAIN, SUBPACKAGE


def _spelled(kind_id: str, title: str, head: str, value: str = "$f()") -> Kind:
    return Kind(kind_id, title, Probe(head, value))


def _through(kind_id: str, title: str, text: str) -> Kind:
    return Kind(kind_id, title, BETWEEN, {"$pkg/$own.py": text})


IMPORTS = (
    _spelled("import-statement", "import a.b", "import $pkg.$mod", "$pkg.$mod.$f()"),
    _spelled("import-as", "import a.b as c", "import $pkg.$mod as $own", "$own.$f()"),
    _spelled(
        "import-from-package", "from a import b, where b is a module", "from $pkg import $mod", "$mod.$f()"
    ),
    _spelled(
        "second-in-statement",
        "The import is the second of its statement",
        "import math, $pkg.$mod",
        "$pkg.$mod.$f()",
    ),
    _spelled(
        "multi-line-import",
        "The import spans lines",
        "from $pkg import (\n    __name__ as _,  # (first)\n    $mod as $own,\n)",
        "$own.$f()",
    ),
    _spelled(
        "import-after-semicolon",
        "The import does not start its line",
        "LIMIT = 9; from \\\n    $pkg.$mod import $f",
    ),
    _spelled("star-import", "from a.b import *", "from $pkg.$mod import *"),
    _spelled(
        "import-in-function",
        "The import is inside a function",
        "def $own():\n    from $pkg.$mod import $f\n    return $f()",
        "$own()",
    ),
    _spelled(
        "import-in-class",
        "The import is in a class body",
        "class Rules:\n    import $pkg.$mod as source",
        "Rules.source.$f()",
    ),
    _spelled(
        "import-in-coroutine",
        "The import is deep inside a coroutine",
        "async def $own():\n    for _ in [0]:\n        from $pkg.$mod import $f\n    yield $f()\n\n\n"
        "def first(step):\n    try:\n        step.send(None)\n    except StopIteration as stop:\n"
        "        return stop.value",
        "first($own().asend(None))",
    ),
    _spelled(
        "import-in-handler",
        "The import is the fallback for another",
        "try:\n    from $pkg.fast_$own import $f\nexcept ImportError:\n    from $pkg.$mod import $f",
    ),
    _spelled(
        "import-beside-type-checking",
        "The import is in the else of TYPE_CHECKING",
        "from typing import TYPE_CHECKING\n\nif TYPE_CHECKING:\n    pass\nelse:\n"
        "    from $pkg.$mod import $f",
    ),
    _through("relative-sibling", "from .b import c", "from .$mod import $f\n"),
    _through("relative-package", "from . import b", "from . import $mod\n\n$f = $mod.$f\n"),
    Kind(
        "relative",
        "from .. import b",
        PYTHON.plain("$own.inner"),
        {SUBPACKAGE: "", "$pkg/$own/inner.py": "from .. import $mod\n\n$f = $mod.$f\n"},
    ),
    Kind(
        "relative-in-init",
        "A package's __init__.py imports relatively",
        BETWEEN,
        {SUBPACKAGE: "from .inner import $f\n", "$pkg/$own/inner.py": "from ..$mod import $f\n"},
    ),
    Kind(
        "star-loads-submodule",
        "A star import loads the modules in a package's __all__",
        Probe("from $pkg.$own import *", "inner.$f()"),
        {SUBPACKAGE: "__all__ = ['inner']\n", "$pkg/$own/inner.py": OFFERS},
    ),
    Kind(
        "import-cycle",
        "Two modules on the way import each other",
        Probe("import $pkg.$own", "$pkg.$own.ask()"),
        {
            "$pkg/$own.py": PYTHON.module(Probe("import $pkg.back_$own", "$pkg.back_$own.$f()"), "ask"),
            "$pkg/back_$own.py": "import $pkg.$own\n" + OFFERS,
        },
    ),
    _through(
        "windows-text",
        "A module on the way has a byte-order mark and CRLF",
        "\ufeff" + OFFERS.replace("\n", "\r\n"),
    ),
    _through(
        "latin-1-module", "A module on the way is not UTF-8", "# coding: latin-1\n# caf\udce9\n" + OFFERS
    ),
    Kind(
        "test-imports-test",
        "The test imports another test file",
        Probe("from test_shared_$own import $f", "$f()"),
        {"tests/test_shared_$own.py": PYTHON.test(PLAIN, None)},
        test="tests/$test",
    ),
    Kind(
        "inherited-test",
        "The test inherits from a class in another test file, which changes",
        PLAIN,
        {
            "tests/test_base_$own.py": "class TestBase:\n    amount = 0\n\n    def test_it(self):\n"
            "        assert self.amount < 2\n"
        },
        {
            "tests/test_base_$own.py": "class TestBase:\n    amount = 0\n\n    def test_it(self):\n"
            "        assert self.amount == 0\n"
        },
        body="import test_base_$own\n\n\nclass TestMore(test_base_$own.TestBase):\n    amount = 1\n\n"
        "    def test_it(self):\n        super().test_it()\n",
    ),
    Kind(
        "unittest-case",
        "The test is a unittest.TestCase",
        PLAIN,
        body=f"import unittest\n{OFFERS}\n\nclass Checks(unittest.TestCase):\n"
        f"    def testAmount(self):\n        self.assertEqual($f(), 1)\n",
    ),
    Kind(
        "parametrize-values",
        "The module gives a test's parameters, as it is collected",
        Probe(
            f"import pytest\n{OFFERS}\npytestmark = pytest.mark.parametrize('amount', [$f()])",
            "amount",
            "amount",
        ),
    ),
)

NAMES = (
    Kind("test-suffix", "The test's name ends in _test.py", PLAIN, test="tests/${own}_test.py"),
    Kind("test-at-top", "The test is at the workspace's top", PLAIN, test="$test"),
    Kind("deep-test", "The test is five folders deep", PLAIN, test="tests/$own/unit/core/rules/$test"),
    Kind(
        "same-name-elsewhere",
        "Another package has a module of the same name",
        PYTHON.plain("$own.$mod"),
        {SUBPACKAGE: "", "$pkg/$own/$mod.py": ONE, "$pkg/z_$own/__init__.py": "", "$pkg/z_$own/$mod.py": ONE},
        {"$pkg/$own/$mod.py": MORE},
        PYTHON.plain("$own.$mod"),
    ),
    Kind(
        "named-like-standard-library",
        "A module on the way has the name of a standard one",
        PYTHON.plain("$own.inner"),
        {SUBPACKAGE: "", "$pkg/$own/inner.py": "from .json import $f\n", "$pkg/$own/json.py": OFFERS},
    ),
    *(
        Kind(
            f"{folder}-folder",
            f"A module on the way is in a package named {folder}",
            PYTHON.plain(f"$own.{folder}.inner"),
            {SUBPACKAGE: "", f"$pkg/$own/{folder}/__init__.py": "", f"$pkg/$own/{folder}/inner.py": OFFERS},
        )
        for folder in ("build", "venv")
    ),
)

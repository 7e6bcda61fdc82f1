"""Every spelling of an import statement, and odd names."""

from conformance.ecosystems.kind import Kind, Probe
from conformance.ecosystems.python.language import PYTHON
from conformance.ecosystems.python.snippets import BETWEEN, MORE, OFFERS, ONE, PLAIN, SUBPACKAGE

IMPORTS = (
    Kind("import-statement", "import a.b").using("import $pkg.$mod", "$pkg.$mod.$f()"),
    Kind("import-as", "import a.b as c").using("import $pkg.$mod as $own", "$own.$f()"),
    Kind("import-from-package", "from a import b, where b is a module").using(
        "from $pkg import $mod", "$mod.$f()"
    ),
    Kind("second-in-statement", "The import is the second of its statement").using(
        "import math, $pkg.$mod", "$pkg.$mod.$f()"
    ),
    Kind("multi-line-import", "The import spans lines").using(
        "from $pkg import (\n    __name__ as _,  # (first)\n    $mod as $own,\n)", "$own.$f()"
    ),
    Kind("import-after-semicolon", "The import does not start its line").using(
        "LIMIT = 9; from \\\n    $pkg.$mod import $f"
    ),
    Kind("star-import", "from a.b import *").using("from $pkg.$mod import *"),
    Kind("import-in-function", "The import is inside a function").using(
        "def $own():\n    from $pkg.$mod import $f\n    return $f()", "$own()"
    ),
    Kind("import-in-class", "The import is in a class body").using(
        "class Rules:\n    import $pkg.$mod as source", "Rules.source.$f()"
    ),
    Kind("import-in-coroutine", "The import is deep inside a coroutine").using(
        "async def $own():\n    for _ in [0]:\n        from $pkg.$mod import $f\n    yield $f()\n\n\n"
        "def first(step):\n    try:\n        step.send(None)\n    except StopIteration as stop:\n"
        "        return stop.value",
        "first($own().asend(None))",
    ),
    Kind("import-in-try", "The import looks optional").using(
        "try:\n    from $pkg.$mod import $f\nexcept ImportError:\n    $f = int"
    ),
    Kind("import-in-handler", "The import is the fallback for another").using(
        "try:\n    from $pkg.fast_$own import $f\nexcept ImportError:\n    from $pkg.$mod import $f"
    ),
    Kind("import-beside-type-checking", "The import is in the else of TYPE_CHECKING").using(
        "from typing import TYPE_CHECKING\n\nif TYPE_CHECKING:\n    pass\nelse:\n    from $pkg.$mod import $f"
    ),
    Kind("relative-sibling", "from .b import c", BETWEEN).given_file(
        "$pkg/$own.py", "from .$mod import $f\n"
    ),
    Kind("relative-package", "from . import b", BETWEEN).given_file(
        "$pkg/$own.py", "from . import $mod\n\n$f = $mod.$f\n"
    ),
    Kind("relative", "from .. import b", PYTHON.plain("$own.inner")).given(
        {SUBPACKAGE: "", "$pkg/$own/inner.py": "from .. import $mod\n\n$f = $mod.$f\n"}
    ),
    Kind("relative-in-init", "A package's __init__.py imports relatively", BETWEEN).given(
        {SUBPACKAGE: "from .inner import $f\n", "$pkg/$own/inner.py": "from ..$mod import $f\n"}
    ),
    Kind("star-loads-submodule", "A star import loads the modules in a package's __all__")
    .using("from $pkg.$own import *", "inner.$f()")
    .given({SUBPACKAGE: "__all__ = ['inner']\n", "$pkg/$own/inner.py": OFFERS}),
    Kind("import-cycle", "Two modules on the way import each other")
    .using("import $pkg.$own", "$pkg.$own.ask()")
    .given(
        {
            "$pkg/$own.py": PYTHON.module(Probe("import $pkg.back_$own", "$pkg.back_$own.$f()"), "ask"),
            "$pkg/back_$own.py": "import $pkg.$own\n" + OFFERS,
        }
    ),
    Kind("windows-text", "A module on the way has a byte-order mark and CRLF", BETWEEN).given_file(
        "$pkg/$own.py", "\ufeff" + OFFERS.replace("\n", "\r\n")
    ),
    Kind("latin-1-module", "A module on the way is not UTF-8", BETWEEN).given_file(
        "$pkg/$own.py", "# coding: latin-1\n# caf\udce9\n" + OFFERS
    ),
    Kind("test-imports-test", "The test imports another test file", test="tests/$test")
    .using("from test_shared_$own import $f")
    .given_file("tests/test_shared_$own.py", PYTHON.test(PLAIN, None)),
    Kind("inherited-test", "The test inherits from a class in another test file, which changes", PLAIN)
    .editing(
        "tests/test_base_$own.py",
        "class TestBase:\n    amount = 0\n\n    def test_it(self):\n        assert self.amount < 2\n",
        "class TestBase:\n    amount = 0\n\n    def test_it(self):\n        assert self.amount == 0\n",
    )
    .tested_by(
        "import test_base_$own\n\n\nclass TestMore(test_base_$own.TestBase):\n    amount = 1\n\n"
        "    def test_it(self):\n        super().test_it()\n"
    ),
    Kind("unittest-case", "The test is a unittest.TestCase", PLAIN).tested_by(
        f"import unittest\n{OFFERS}\n\nclass Checks(unittest.TestCase):\n"
        f"    def testAmount(self):\n        self.assertEqual($f(), 1)\n"
    ),
    Kind("parametrize-values", "The module gives a test's parameters, as it is collected").using(
        f"import pytest\n{OFFERS}\npytestmark = pytest.mark.parametrize('amount', [$f()])", "amount", "amount"
    ),
)

NAMES = (
    Kind("test-suffix", "The test's name ends in _test.py", PLAIN, test="tests/${own}_test.py"),
    Kind("test-at-top", "The test is at the workspace's top", PLAIN, test="$test"),
    Kind("deep-test", "The test is five folders deep", PLAIN, test="tests/$own/unit/core/rules/$test"),
    Kind("same-name-elsewhere", "Another package has a module of the same name", PYTHON.plain("$own.$mod"))
    .given(
        {SUBPACKAGE: "", "$pkg/$own/$mod.py": ONE, "$pkg/z_$own/__init__.py": "", "$pkg/z_$own/$mod.py": ONE}
    )
    .when({"$pkg/$own/$mod.py": MORE}, decoy=PYTHON.plain("$own.$mod")),
    Kind("named-like-standard-library", "A module on the way has the name of a standard one")
    .using(PYTHON.plain("$own.inner"))
    .given({SUBPACKAGE: "", "$pkg/$own/inner.py": "from .json import $f\n", "$pkg/$own/json.py": OFFERS}),
    *(
        Kind(f"{folder}-folder", f"A module on the way is in a package named {folder}")
        .using(PYTHON.plain(f"$own.{folder}.inner"))
        .given(
            {SUBPACKAGE: "", f"$pkg/$own/{folder}/__init__.py": "", f"$pkg/$own/{folder}/inner.py": OFFERS}
        )
        for folder in ("build", "venv")
    ),
)

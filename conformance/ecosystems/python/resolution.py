"""Where an import leads: roots, packages on the way, and modules that shadow others."""

from conformance.ecosystems.kind import Files, Kind, Probe
from conformance.ecosystems.python.language import PYTHON
from conformance.ecosystems.python.snippets import BETWEEN, MORE, OFFERS, ONE, SUBPACKAGE, settings, tolerates

_BARE = Probe("from $own import $f", "$f()")
_INNER = PYTHON.plain("$own.inner")
_IN_TESTS = "tests/$test"
_EXTENDS_PATH = "import os\nimport sys\n\nsys.path.insert(0, os.path.dirname(__file__) + '/%s')\n"


def _root_in(name: str, text: str) -> Kind:
    files: Files = {"pytest.ini": None, name: text, "lib/python/$own.py": OFFERS}
    return Kind(f"pythonpath-in-{name.partition('.')[0]}", f"{name} adds an import root", _BARE).given(files)


ROOTS = (
    Kind("src-layout", "The package is under src/")
    .using("from $own.core import $f")
    .given(settings(pythonpath=". src"), {"src/$own/__init__.py": ""})
    .editing("src/$own/core.py", ONE, MORE, decoy=Probe("from src.$own.core import $f", "$f()")),
    Kind("pythonpath", "pytest.ini adds an import root", _BARE).given(
        settings(pythonpath="\n    .\n    lib/python"), {"lib/python/$own.py": OFFERS}
    ),
    _root_in("pyproject.toml", '[tool.pytest.ini_options]\npythonpath = [".", "lib/python"]\n'),
    _root_in("tox.ini", "[pytest]\npythonpath = . lib/python\n"),
    _root_in("setup.cfg", "[tool:pytest]\npythonpath = . lib/python\n"),
    Kind("two-names", "Two roots give one file two names")
    .using("from $mod import $f")
    .given(settings(pythonpath=". $pkg")),
    Kind("top-module", "A module on the way is at the top, in no package", _BARE, {"$own.py": OFFERS}),
    Kind("helper-sibling", "A helper beside the test is imported by its bare name", test="tests/$own/$test")
    .using(_BARE)
    .given_file("tests/$own/$own.py", OFFERS),
    Kind("helper-package", "A helper in a package of tests is imported by its full name", test=_IN_TESTS)
    .using("from tests.$own import $f")
    .given({"tests/__init__.py": "", "tests/$own.py": OFFERS}),
    Kind("helper-relative", "A test imports a helper relatively", test="tests/$own/unit/$test")
    .using("from ..helper import $f")
    .given({"tests/$own/__init__.py": "", "tests/$own/helper.py": OFFERS, "tests/$own/unit/__init__.py": ""}),
    Kind(
        "helper-beside-conftest",
        "A conftest.py puts its folder, and a helper there, on the path",
        test="tests/$own/unit/$test",
    )
    .using(_BARE)
    .given({"tests/$own/conftest.py": "", "tests/$own/$own.py": OFFERS}),
    Kind("sys-path-edit", "The importer adds a folder to sys.path")
    .using(_EXTENDS_PATH % "../vendor" + _BARE.head)
    .given_file("vendor/$own.py", OFFERS),
    Kind("sys-path-in-conftest", "A conftest.py adds a folder to sys.path", test="tests/$own/$test")
    .using(_BARE)
    .given({"tests/$own/conftest.py": _EXTENDS_PATH % "../../tools", "tools/$own.py": OFFERS}),
)

PACKAGES = (
    Kind("package-init", "The __init__.py of an imported module's package changes", _INNER)
    .given_file("$pkg/$own/inner.py", ONE)
    .editing(SUBPACKAGE, "", "raise ImportError\n", decoy=PYTHON.tolerant("$own")),
    Kind("outer-package-init", "The __init__.py two packages above an imported module changes")
    .using(PYTHON.plain("$own.deep.inner"))
    .given({"$pkg/$own/deep/__init__.py": "", "$pkg/$own/deep/inner.py": ONE})
    .editing(SUBPACKAGE, "", "raise ImportError\n", decoy=PYTHON.tolerant("$own")),
    Kind(
        "package-init-import",
        "The __init__.py of an imported module's package imports the module",
        outermost=True,
    )
    .using(_INNER)
    .given({SUBPACKAGE: OFFERS + "\nassert $f() == 1\n", "$pkg/$own/inner.py": ONE}),
    Kind("package-init-added", "A namespace package gains an __init__.py", _INNER)
    .given_file("$pkg/$own/inner.py", ONE)
    .when({SUBPACKAGE: "raise ImportError\n"}, decoy=PYTHON.tolerant("$own")),
    Kind(
        "test-package-init",
        "The __init__.py of the test's own package imports the module",
        test="tests/$own/$test",
    ).given_file("tests/$own/__init__.py", OFFERS + "\nassert $f() == 1\n"),
    Kind("namespace-package", "A package on the way has no __init__.py", _INNER).given_file(
        "$pkg/$own/inner.py", OFFERS
    ),
    Kind("split-namespace", "A namespace package is spread over two roots")
    .using("from $own.second import $f")
    .given(settings(pythonpath=". extras"), {"$own/first.py": "", "extras/$own/second.py": OFFERS}),
    Kind("package-path", "A package extends its __path__", _INNER).given(
        {SUBPACKAGE: "__path__.append(__path__[0] + '_more')\n", "$pkg/${own}_more/inner.py": OFFERS}
    ),
    Kind("lazy-package", "A package imports its modules in __getattr__")
    .using("import $pkg.$own", "$pkg.$own.inner.$f()")
    .given(
        {
            SUBPACKAGE: "import importlib\n\n\ndef __getattr__(name):\n    if name.startswith('_'):\n"
            "        raise AttributeError(name)\n"
            "    return importlib.import_module('.' + name, __name__)\n",
            "$pkg/$own/inner.py": OFFERS,
        }
    ),
)

_PROBE, _WEAK, _STRONG = PYTHON.rivals("$own")
SHADOWS = (
    Kind("package-shadows-module", "An added package takes over the import of a module", _PROBE)
    .given_file(_WEAK, ONE)
    .when({_STRONG: MORE}, decoy=PYTHON.tolerant("$own.__init__")),
    Kind("package-beside-module", "A package and a module share a name, and the package wins")
    .using(BETWEEN)
    .given({_WEAK: ONE, _STRONG: OFFERS}),
    Kind("module-shadows-namespace", "An added module takes over the import of a folder", _INNER)
    .given_file("$pkg/$own/inner.py", ONE)
    .when({_WEAK: ONE}, decoy=PYTHON.tolerant("$own")),
    Kind("sibling-shadows-module", "A module added beside the test takes over an import", outermost=True)
    .using(_BARE)
    .given_file("$own.py", ONE)
    .when({"tests/$own.py": MORE}, decoy=tolerates("tests.$own")),
    Kind("sibling-beside-module", "A module beside the test has long shadowed one at the top", outermost=True)
    .using(_BARE)
    .given({"$own.py": ONE, "tests/$own.py": OFFERS}),
    Kind("earlier-root-shadows", "A module added to an earlier root takes over an import", _BARE)
    .given(settings(pythonpath=". first second"), {"first/keep.py": "", "second/$own.py": ONE})
    .when({"first/$own.py": MORE}, decoy=tolerates("first.$own")),
    Kind("shadows-standard-library", "An added module takes over the import of a standard one")
    .using("import graphlib", "len(list(graphlib.TopologicalSorter({0: []}).static_order()))")
    .when({"tests/graphlib.py": ONE}, decoy=tolerates("tests.graphlib")),
    Kind("standard-name-at-top", "The project's own module has a standard module's name")
    .using("from graphlib import $f")
    .given_file("graphlib.py", OFFERS),
    Kind("optional-module-appears", "A module appears whose import used to fail and be caught")
    .using("try:\n    from $pkg.$own import AMOUNT\nexcept ImportError:\n    AMOUNT = 1", "AMOUNT")
    .when({_WEAK: "AMOUNT = 22\n"}, decoy=PYTHON.tolerant("$own")),
    Kind("attribute-shadows-module", "A package's __init__.py gains a name that hides its module")
    .using("from $pkg.$own import inner", "inner.$f()")
    .given_file("$pkg/$own/inner.py", ONE)
    .editing(SUBPACKAGE, "", "inner = None\n", decoy=PYTHON.tolerant("$own")),
    Kind(
        "sys-modules-alias",
        "A conftest.py enters the module in sys.modules under another name",
        test="tests/$own/$test",
    )
    .using("from old_$own import $f")
    .given_file(
        "tests/$own/conftest.py", "import sys\n\nimport $pkg.$mod\n\nsys.modules['old_$own'] = $pkg.$mod\n"
    ),
)

"""Where an import leads: roots, packages on the way, and modules that shadow others."""

from conformance.ecosystems.kind import Files, Kind, Probe
from conformance.ecosystems.python.language import PYTHON
from conformance.ecosystems.python.snippets import (
    BETWEEN,
    MORE,
    OFFERS,
    ONE,
    SUBPACKAGE,
    settings,
)

_BARE = Probe("from $own import $f", "$f()")
_INNER = PYTHON.plain("$own.inner")
_IN_TESTS = "tests/$test"
_EXTENDS_PATH = "import os\nimport sys\n\nsys.path.insert(0, os.path.dirname(__file__) + '/%s')\n"


def _tolerates(module: str) -> Probe:
    return Probe(f"try:\n    import {module}\nexcept ImportError:\n    pass", "True")


def _root_in(name: str, text: str) -> Kind:
    files: Files = {"pytest.ini": None, name: text, "lib/python/$own.py": OFFERS}
    return Kind(f"pythonpath-in-{name.partition('.')[0]}", f"{name} adds an import root", _BARE, files)


ROOTS = (
    Kind(
        "src-layout",
        "The package is under src/",
        Probe("from $own.core import $f", "$f()"),
        {**settings(pythonpath=". src"), "src/$own/__init__.py": "", "src/$own/core.py": ONE},
        {"src/$own/core.py": MORE},
        Probe("from src.$own.core import $f", "$f()"),
    ),
    Kind(
        "pythonpath",
        "pytest.ini adds an import root",
        _BARE,
        {**settings(pythonpath="\n    .\n    lib/python"), "lib/python/$own.py": OFFERS},
    ),
    _root_in("pyproject.toml", '[tool.pytest.ini_options]\npythonpath = [".", "lib/python"]\n'),
    _root_in("tox.ini", "[pytest]\npythonpath = . lib/python\n"),
    _root_in("setup.cfg", "[tool:pytest]\npythonpath = . lib/python\n"),
    Kind(
        "two-names",
        "Two roots give one file two names",
        Probe("from $mod import $f", "$f()"),
        settings(pythonpath=". $pkg"),
    ),
    Kind("top-module", "A module on the way is at the top, in no package", _BARE, {"$own.py": OFFERS}),
    Kind(
        "helper-sibling",
        "A helper beside the test is imported by its bare name",
        _BARE,
        {"tests/$own/$own.py": OFFERS},
        test="tests/$own/$test",
    ),
    Kind(
        "helper-package",
        "A helper in a package of tests is imported by its full name",
        Probe("from tests.$own import $f", "$f()"),
        {"tests/__init__.py": "", "tests/$own.py": OFFERS},
        test=_IN_TESTS,
    ),
    Kind(
        "helper-relative",
        "A test imports a helper relatively",
        Probe("from ..helper import $f", "$f()"),
        {"tests/$own/__init__.py": "", "tests/$own/helper.py": OFFERS, "tests/$own/unit/__init__.py": ""},
        test="tests/$own/unit/$test",
    ),
    Kind(
        "helper-beside-conftest",
        "A conftest.py puts its folder, and a helper there, on the path",
        _BARE,
        {"tests/$own/conftest.py": "", "tests/$own/$own.py": OFFERS},
        test="tests/$own/unit/$test",
    ),
    Kind(
        "sys-path-edit",
        "The importer adds a folder to sys.path",
        Probe(_EXTENDS_PATH % "../vendor" + _BARE.head, "$f()"),
        {"vendor/$own.py": OFFERS},
    ),
    Kind(
        "sys-path-in-conftest",
        "A conftest.py adds a folder to sys.path",
        _BARE,
        {"tests/$own/conftest.py": _EXTENDS_PATH % "../../tools", "tools/$own.py": OFFERS},
        test="tests/$own/$test",
    ),
)

PACKAGES = (
    Kind(
        "package-init",
        "The __init__.py of an imported module's package changes",
        _INNER,
        {SUBPACKAGE: "", "$pkg/$own/inner.py": ONE},
        {SUBPACKAGE: "raise ImportError\n"},
        PYTHON.tolerant("$own"),
    ),
    Kind(
        "outer-package-init",
        "The __init__.py two packages above an imported module changes",
        PYTHON.plain("$own.deep.inner"),
        {SUBPACKAGE: "", "$pkg/$own/deep/__init__.py": "", "$pkg/$own/deep/inner.py": ONE},
        {SUBPACKAGE: "raise ImportError\n"},
        PYTHON.tolerant("$own"),
    ),
    Kind(
        "package-init-import",
        "The __init__.py of an imported module's package imports the module",
        _INNER,
        {SUBPACKAGE: OFFERS + "\nassert $f() == 1\n", "$pkg/$own/inner.py": ONE},
        outermost=True,
    ),
    Kind(
        "package-init-added",
        "A namespace package gains an __init__.py",
        _INNER,
        {"$pkg/$own/inner.py": ONE},
        {SUBPACKAGE: "raise ImportError\n"},
        PYTHON.tolerant("$own"),
    ),
    Kind(
        "test-package-init",
        "The __init__.py of the test's own package imports the module",
        Probe("", "1"),
        {"tests/$own/__init__.py": OFFERS + "\nassert $f() == 1\n"},
        test="tests/$own/$test",
    ),
    Kind(
        "namespace-package", "A package on the way has no __init__.py", _INNER, {"$pkg/$own/inner.py": OFFERS}
    ),
    Kind(
        "split-namespace",
        "A namespace package is spread over two roots",
        Probe("from $own.second import $f", "$f()"),
        {**settings(pythonpath=". extras"), "$own/first.py": "", "extras/$own/second.py": OFFERS},
    ),
    Kind(
        "package-path",
        "A package extends its __path__",
        _INNER,
        {SUBPACKAGE: "__path__.append(__path__[0] + '_more')\n", "$pkg/${own}_more/inner.py": OFFERS},
    ),
    Kind(
        "lazy-package",
        "A package imports its modules in __getattr__",
        Probe("import $pkg.$own", "$pkg.$own.inner.$f()"),
        {
            SUBPACKAGE: "import importlib\n\n\ndef __getattr__(name):\n    if name.startswith('_'):\n"
            "        raise AttributeError(name)\n"
            "    return importlib.import_module('.' + name, __name__)\n",
            "$pkg/$own/inner.py": OFFERS,
        },
    ),
)

_PROBE, _WEAK, _STRONG = PYTHON.rivals("$own")
SHADOWS = (
    Kind(
        "package-shadows-module",
        "An added package takes over the import of a module",
        _PROBE,
        {_WEAK: ONE},
        {_STRONG: MORE},
        PYTHON.tolerant("$own.__init__"),
    ),
    Kind(
        "package-beside-module",
        "A package and a module share a name, and the package wins",
        BETWEEN,
        {_WEAK: ONE, _STRONG: OFFERS},
    ),
    Kind(
        "module-shadows-namespace",
        "An added module takes over the import of a folder",
        _INNER,
        {"$pkg/$own/inner.py": ONE},
        {_WEAK: ONE},
        PYTHON.tolerant("$own"),
    ),
    Kind(
        "sibling-shadows-module",
        "A module added beside the test takes over an import",
        _BARE,
        {"$own.py": ONE},
        {"tests/$own.py": MORE},
        _tolerates("tests.$own"),
        outermost=True,
    ),
    Kind(
        "sibling-beside-module",
        "A module beside the test has long shadowed one at the top",
        _BARE,
        {"$own.py": ONE, "tests/$own.py": OFFERS},
        outermost=True,
    ),
    Kind(
        "earlier-root-shadows",
        "A module added to an earlier root takes over an import",
        _BARE,
        {**settings(pythonpath=". first second"), "first/keep.py": "", "second/$own.py": ONE},
        {"first/$own.py": MORE},
        _tolerates("first.$own"),
    ),
    Kind(
        "shadows-standard-library",
        "An added module takes over the import of a standard one",
        Probe("import graphlib", "len(list(graphlib.TopologicalSorter({0: []}).static_order()))"),
        change={"tests/graphlib.py": ONE},
        decoy=_tolerates("tests.graphlib"),
    ),
    Kind(
        "standard-name-at-top",
        "The project's own module has a standard module's name",
        Probe("from graphlib import $f", "$f()"),
        {"graphlib.py": OFFERS},
    ),
    Kind(
        "optional-module-appears",
        "A module appears whose import used to fail and be caught",
        Probe("try:\n    from $pkg.$own import AMOUNT\nexcept ImportError:\n    AMOUNT = 1", "AMOUNT"),
        change={_WEAK: "AMOUNT = 22\n"},
        decoy=PYTHON.tolerant("$own"),
    ),
    Kind(
        "attribute-shadows-module",
        "A package's __init__.py gains a name that hides its module",
        Probe("from $pkg.$own import inner", "inner.$f()"),
        {SUBPACKAGE: "", "$pkg/$own/inner.py": ONE},
        {SUBPACKAGE: "inner = None\n"},
        PYTHON.tolerant("$own"),
    ),
    Kind(
        "sys-modules-alias",
        "A conftest.py enters the module in sys.modules under another name",
        Probe("from old_$own import $f", "$f()"),
        {"tests/$own/conftest.py": "import sys\n\nimport $pkg.$mod\n\nsys.modules['old_$own'] = $pkg.$mod\n"},
        test="tests/$own/$test",
    ),
)

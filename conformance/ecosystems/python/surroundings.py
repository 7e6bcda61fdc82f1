"""What is around a test and is not imported by it: installed packages, and the tests that ran before it."""

from dataclasses import replace

from conformance.ecosystems.kind import NO_DECOY, NOTHING, Content, Files, Kind, Probe
from conformance.ecosystems.python.language import PYTHON
from conformance.ecosystems.python.snippets import (
    BETWEEN,
    BY_FIXTURE,
    MODULE,
    MORE,
    ONE,
    OPENS_MODULE,
    PLAIN,
    settings,
)


def installed(text: str, *options: str, entry_point: bool = False) -> dict[str, Content]:
    """A distribution in an ignored folder, as in a virtual environment."""
    files = {
        **settings(*options, pythonpath=". site-packages"),
        "site-packages/.gitignore": "*\n",
        "site-packages/lib_$own.py": text,
        "site-packages/lib_$own-1.0.dist-info/METADATA": "Name: lib_$own\nVersion: 1.0\n",
    }
    if entry_point:
        files["site-packages/lib_$own-1.0.dist-info/entry_points.txt"] = "[pytest11]\n$own = lib_$own\n"
    return files


_LOADS_APPLICATION = (
    "import importlib\n\nimport pytest\n\n\ndef pytest_addoption(parser):\n"
    "    parser.addini('application', 'its module')\n\n\n@pytest.fixture\ndef $own(pytestconfig):\n"
    "    return importlib.import_module(pytestconfig.getini('application')).$f()\n"
)
# pytest has not yet found it if autoloading is off, or before 8.4, where `pythonpath` comes too late.
_FINDS_ENTRY_POINT = (
    "def pytest_configure(config):\n"
    "    config.pluginmanager.load_setuptools_entrypoints('pytest11', '$own')\n"
)
_APPLICATION = {"application_$own.py": PYTHON.offering()}
_PAGE = "templates/$own.html"
INSTALLED = (
    Kind("installed-plugin", "The fixture of an installed plugin loads a module that the settings name")
    .using(BY_FIXTURE)
    .given(
        {**installed(_LOADS_APPLICATION, "application = application_$own"), **_APPLICATION}
        | {"conftest.py": "pytest_plugins = ['lib_$own']\n"}
    )
    .when({MODULE: MORE}),
    Kind(
        "installed-entry-point",
        "pytest finds that plugin by its entry point, so that no file of the project imports it",
    )
    .using(BY_FIXTURE)
    .given(
        installed(_LOADS_APPLICATION, "application = application_$own", entry_point=True),
        _APPLICATION,
        {"conftest.py": _FINDS_ENTRY_POINT},
    )
    .when({MODULE: MORE}),
    Kind(
        "library-namesake",
        "An installed library reads the changed file, and a folder of examples has the library's name",
    )
    .using("import lib_$own", "lib_$own.render('$own')")
    .given(
        installed("def render(name):\n    return int(open(f'templates/{name}.html').read())\n"),
        {"examples/lib_$own/__init__.py": ""},
    )
    .raising(_PAGE, decoy=Probe("", f"open('{_PAGE}').read()")),
    Kind("patch-multiple", "mock.patch.multiple names a module at the top, which loses the attribute")
    .using(
        "from unittest import mock\n\n\ndef patched():\n"
        "    with mock.patch.multiple('limits_$own', HIGH=3):\n        return 1",
        "patched()",
    )
    .editing(
        "limits_$own.py",
        "LOW = 1\nHIGH = 9\n",
        "LOW = 1\n",
        decoy=Probe("import limits_$own", "limits_$own.LOW"),
    ),
)

_EARLIER, _OWN = "tests/test_a_$own.py", "$pkg/$own.py"


def _leaking(head: str, statement: str) -> Files:
    """The changed function, which only the decoy calls, now leaves something behind."""
    return {MODULE: f"{head}\n\n\ndef $f():\n    {statement}\n    return 1\n"}


def _earlier(head: str, *statements: str, fixtures: str = "") -> Files:
    body = "".join(f"    {statement}\n" for statement in statements)
    return {_EARLIER: f"{head}\n\n\ndef test_it({fixtures}):\n{body}"}


def _skipping(names: str) -> str:
    return (
        "import pytest\n\n\ndef pytest_collection_modifyitems(items):\n    for item in items:\n"
        f"        if any(name in item.nodeid for name in {names}):\n"
        "            item.add_marker(pytest.mark.xfail)\n"
    )


_SETS_MODE = _earlier("import os", "os.environ['MODE_$own'] = 'bulk'")
_PATCHES = "from unittest import mock\n\nfrom $pkg import $own", "mock.patch.multiple($own, LIMIT=22)"
_STRICT = (
    "import warnings\n\nimport pytest\n\n\n@pytest.fixture(autouse=True)\ndef strict(request):\n"
    "    if 'dependent' in request.node.nodeid:\n        warnings.simplefilter('error')\n"
)
_DEPENDS = (
    "import pytest\n\npassed = []\n\n\ndef pytest_runtest_logreport(report):\n"
    "    if report.passed and 'test_a_$own' in report.nodeid:\n        passed.append(report.nodeid)\n\n\n"
    "def pytest_runtest_setup(item):\n    if 'dependent' in item.nodeid and not passed:\n"
    "        pytest.skip('it depends on another test')\n"
)
# `_EARLIER` and the decoy run before the test that breaks.
_NEIGHBOURS = (
    Kind(
        "variable-left-behind", "The changed function now reads a variable that an unrelated test leaves set"
    )
    .using(PLAIN)
    .given(_SETS_MODE)
    .when({MODULE: PYTHON.module(Probe("import os", "22 if os.getenv('MODE_$own') else 1"))}),
    Kind("skipped-alone", "The test is skipped unless an unrelated one has run")
    .using(
        f"import os\n\nimport pytest\n\n{PLAIN.head}",
        "($f() if os.getenv('MODE_$own') else pytest.skip('not set up'))",
    )
    .given(_SETS_MODE)
    .when({MODULE: MORE}),
    Kind(
        "skipped-unless-passed",
        "A hook skips the test unless one in another file has passed, as pytest-dependency does",
    )
    .using(PLAIN)
    .given({"conftest.py": _DEPENDS}, _earlier("import os", "assert os.sep"))
    .when({MODULE: MORE}),
    Kind(
        "testpaths-order",
        "testpaths puts a test that changes a module's state before one that reads it",
        test="checks/$test",
    )
    .using("from $pkg.$mod import SEEN", "len(SEEN) + 1")
    .given(settings("testpaths = tests checks"))
    .editing(MODULE, f"SEEN = []\n\n\n{ONE}", "SEEN = []\n\n\ndef $f():\n    SEEN.append(1)\n    return 1\n"),
    Kind(
        "helpers-of-one-name",
        "A changed test now needs its own helper, but gets the namesake that an earlier test imported",
        test="tests/beta/$test",
    )
    .using("import helpers", "helpers.$f()")
    .given(
        {
            "tests/alpha/helpers.py": ONE,
            "tests/alpha/test_$own.py": PYTHON.test(Probe("import helpers", "helpers.$f()")),
            "tests/beta/helpers.py": f"AMOUNT = 1\n\n\n{ONE}",
        }
    )
    .when({"tests/beta/$test": PYTHON.test(Probe("import helpers", "helpers.AMOUNT"))}, decoy=NO_DECOY),
    Kind("submodule-rebinds-name", "A new import of a submodule replaces the package's function of that name")
    .using("from $pkg import $own", "$own.render()")
    .given({"$pkg/$own/__init__.py": "def render():\n    return 1\n", "$pkg/$own/render.py": "WIDTH = 1\n"})
    .when({MODULE: PYTHON.module(Probe("from $pkg.$own.render import WIDTH", "WIDTH"))}),
    Kind(
        "star-imported-hook",
        "A hook, which a conftest.py in another folder imports by a star, no longer excuses the test",
    )
    .using("", "22")
    .given(
        {
            "tests/$own/conftest.py": "from $pkg.$own import *\n",
            "tests/$own/test_$own.py": PYTHON.test(NOTHING),
        }
    )
    .editing(_OWN, _skipping("['dependent']"), _skipping("[]"), decoy=NO_DECOY),
    Kind(
        "manifest-moves-root",
        "Run by itself, a test beside a pyproject.toml loses the conftest.py at the top",
        test="service/tests/$test",
    )
    .using(PLAIN)
    .given(
        {
            "pytest.ini": None,
            "conftest.py": _STRICT,
            "service/pyproject.toml": '[project]\nname = "service"\nversion = "1.0"\n',
        }
    )
    .when({MODULE: PYTHON.module(Probe("import warnings", "warnings.warn('old') or 1"))}, decoy=OPENS_MODULE),
    Kind("patch-never-stopped", "A changed test starts a patch and leaves it on", BETWEEN)
    .given(
        {_OWN: PYTHON.module(Probe("LIMIT = 1", "LIMIT"))},
        _earlier(_PATCHES[0], f"with {_PATCHES[1]}:", "    pass"),
    )
    .when(_earlier(_PATCHES[0], f"{_PATCHES[1]}.start()"), decoy=NO_DECOY),
    Kind("cache-primed", "A changed test fills a cache with another value", BETWEEN)
    .given(
        {
            _OWN: "import functools\nimport os\n\n\n@functools.lru_cache\ndef $f():\n"
            "    return int(os.getenv('COUNT_$own', '1'))\n"
        },
        _earlier(BETWEEN.head, "$f()"),
    )
    .when(
        _earlier(BETWEEN.head, "monkeypatch.setenv('COUNT_$own', '22')", "$f()", fixtures="monkeypatch"),
        decoy=NO_DECOY,
    ),
    Kind("cached-object-changed", "The changed function empties an object that a cache shares")
    .using("from $pkg.$own import options", "len(options())")
    .given_file(_OWN, "import functools\n\n\n@functools.cache\ndef options():\n    return {'count': 1}\n")
    .when(_leaking("from $pkg.$own import options", "options().pop('count')")),
    Kind("mutable-default", "The changed function fills the default argument of another")
    .using("from $pkg.$own import put", "len(put('y'))")
    .given_file(_OWN, "def put(item, basket=[]):\n    basket.append(item)\n    return basket\n")
    .when(_leaking("from $pkg.$own import put", "put('x')")),
    Kind("logger-level", "The changed function silences a logger")
    .using("import logging", "logging.getLogger('$own').isEnabledFor(logging.WARNING)")
    .when(_leaking("import logging", "logging.getLogger('$own').setLevel(logging.ERROR)")),
)
NEIGHBOURS = tuple(replace(kind, hops=0, needs_suite=True) for kind in _NEIGHBOURS)

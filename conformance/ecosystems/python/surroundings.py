"""What is around a test and is not imported by it: installed packages, and the tests that ran before it."""

from conformance.ecosystems.kind import NO_DECOY, Files, Kind, Probe, Script, Symlink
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


def installed(
    text: str, *options: str, entry_point: bool = False
) -> dict[str, str | Symlink | Script | None]:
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
    Kind(
        "installed-plugin",
        "The fixture of an installed plugin loads a module that the settings name",
        BY_FIXTURE,
        {**installed(_LOADS_APPLICATION, "application = application_$own"), **_APPLICATION}
        | {"conftest.py": "pytest_plugins = ['lib_$own']\n"},
        {MODULE: MORE},
    ),
    Kind(
        "installed-entry-point",
        "pytest finds that plugin by its entry point, so that no file of the project imports it",
        BY_FIXTURE,
        {
            **installed(_LOADS_APPLICATION, "application = application_$own", entry_point=True),
            **_APPLICATION,
            "conftest.py": _FINDS_ENTRY_POINT,
        },
        {MODULE: MORE},
    ),
    Kind(
        "library-namesake",
        "An installed library reads the changed file, and a folder of examples has the library's name",
        Probe("import lib_$own", "lib_$own.render('$own')"),
        {
            **installed("def render(name):\n    return int(open(f'templates/{name}.html').read())\n"),
            "examples/lib_$own/__init__.py": "",
            _PAGE: "1\n",
        },
        {_PAGE: "22\n"},
        Probe("", f"open('{_PAGE}').read()"),
    ),
    Kind(
        "patch-multiple",
        "mock.patch.multiple names a module at the top, which loses the attribute",
        Probe(
            "from unittest import mock\n\n\ndef patched():\n"
            "    with mock.patch.multiple('limits_$own', HIGH=3):\n        return 1",
            "patched()",
        ),
        {"limits_$own.py": "LOW = 1\nHIGH = 9\n"},
        {"limits_$own.py": "LOW = 1\n"},
        Probe("import limits_$own", "limits_$own.LOW"),
    ),
)

_EARLIER, _OWN = "tests/test_a_$own.py", "$pkg/$own.py"
_NOTHING = Probe("", "1")


def _beside(
    kind_id: str,
    title: str,
    probe: Probe,
    files: Files,
    change: Files,
    decoy: Probe | None = None,
    test: str | None = None,
) -> Kind:
    """`_EARLIER` and the decoy run before the test that breaks."""
    return Kind(kind_id, title, probe, files, change, decoy, test, hops=0, needs_suite=True)


def _leaks(kind_id: str, title: str, probe: Probe, own: str, head: str, statement: str) -> Kind:
    """The changed function, which only the decoy calls, now leaves something behind."""
    leaking = f"{head}\n\n\ndef $f():\n    {statement}\n    return 1\n"
    return _beside(kind_id, title, probe, {_OWN: own} if own else {}, {MODULE: leaking})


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
NEIGHBOURS = (
    _beside(
        "variable-left-behind",
        "The changed function now reads a variable that an unrelated test leaves set",
        PLAIN,
        _SETS_MODE,
        {MODULE: PYTHON.module(Probe("import os", "22 if os.getenv('MODE_$own') else 1"))},
    ),
    _beside(
        "skipped-alone",
        "The test is skipped unless an unrelated one has run",
        Probe(
            f"import os\n\nimport pytest\n\n{PLAIN.head}",
            "($f() if os.getenv('MODE_$own') else pytest.skip('not set up'))",
        ),
        _SETS_MODE,
        {MODULE: MORE},
    ),
    _beside(
        "skipped-unless-passed",
        "A hook skips the test unless one in another file has passed, as pytest-dependency does",
        PLAIN,
        {"conftest.py": _DEPENDS, **_earlier("import os", "assert os.sep")},
        {MODULE: MORE},
    ),
    _beside(
        "testpaths-order",
        "testpaths puts a test that changes a module's state before one that reads it",
        Probe("from $pkg.$mod import SEEN", "len(SEEN) + 1"),
        {**settings("testpaths = tests checks"), MODULE: f"SEEN = []\n\n\n{ONE}"},
        {MODULE: "SEEN = []\n\n\ndef $f():\n    SEEN.append(1)\n    return 1\n"},
        test="checks/$test",
    ),
    _beside(
        "helpers-of-one-name",
        "A changed test now needs its own helper, but gets the namesake that an earlier test imported",
        Probe("import helpers", "helpers.$f()"),
        {
            "tests/alpha/helpers.py": ONE,
            "tests/alpha/test_$own.py": PYTHON.test(Probe("import helpers", "helpers.$f()")),
            "tests/beta/helpers.py": f"AMOUNT = 1\n\n\n{ONE}",
        },
        {"tests/beta/$test": PYTHON.test(Probe("import helpers", "helpers.AMOUNT"))},
        NO_DECOY,
        "tests/beta/$test",
    ),
    _beside(
        "submodule-rebinds-name",
        "A new import of a submodule replaces the package's function of that name",
        Probe("from $pkg import $own", "$own.render()"),
        {"$pkg/$own/__init__.py": "def render():\n    return 1\n", "$pkg/$own/render.py": "WIDTH = 1\n"},
        {MODULE: PYTHON.module(Probe("from $pkg.$own.render import WIDTH", "WIDTH"))},
    ),
    _beside(
        "star-imported-hook",
        "A hook, which a conftest.py in another folder imports by a star, no longer excuses the test",
        Probe("", "22"),
        {
            _OWN: _skipping("['dependent']"),
            "tests/$own/conftest.py": "from $pkg.$own import *\n",
            "tests/$own/test_$own.py": PYTHON.test(_NOTHING),
        },
        {_OWN: _skipping("[]")},
        NO_DECOY,
    ),
    _beside(
        "manifest-moves-root",
        "Run by itself, a test beside a pyproject.toml loses the conftest.py at the top",
        PLAIN,
        {
            "pytest.ini": None,
            "conftest.py": _STRICT,
            "service/pyproject.toml": '[project]\nname = "service"\nversion = "1.0"\n',
        },
        {MODULE: PYTHON.module(Probe("import warnings", "warnings.warn('old') or 1"))},
        OPENS_MODULE,
        "service/tests/$test",
    ),
    _beside(
        "patch-never-stopped",
        "A changed test starts a patch and leaves it on",
        BETWEEN,
        {
            _OWN: PYTHON.module(Probe("LIMIT = 1", "LIMIT")),
            **_earlier(_PATCHES[0], f"with {_PATCHES[1]}:", "    pass"),
        },
        _earlier(_PATCHES[0], f"{_PATCHES[1]}.start()"),
        NO_DECOY,
    ),
    _beside(
        "cache-primed",
        "A changed test fills a cache with another value",
        BETWEEN,
        {
            _OWN: "import functools\nimport os\n\n\n@functools.lru_cache\ndef $f():\n"
            "    return int(os.getenv('COUNT_$own', '1'))\n",
            **_earlier(BETWEEN.head, "$f()"),
        },
        _earlier(BETWEEN.head, "monkeypatch.setenv('COUNT_$own', '22')", "$f()", fixtures="monkeypatch"),
        NO_DECOY,
    ),
    _leaks(
        "cached-object-changed",
        "The changed function empties an object that a cache shares",
        Probe("from $pkg.$own import options", "len(options())"),
        "import functools\n\n\n@functools.cache\ndef options():\n    return {'count': 1}\n",
        "from $pkg.$own import options",
        "options().pop('count')",
    ),
    _leaks(
        "mutable-default",
        "The changed function fills the default argument of another",
        Probe("from $pkg.$own import put", "len(put('y'))"),
        "def put(item, basket=[]):\n    basket.append(item)\n    return basket\n",
        "from $pkg.$own import put",
        "put('x')",
    ),
    _leaks(
        "logger-level",
        "The changed function silences a logger",
        Probe("import logging", "logging.getLogger('$own').isEnabledFor(logging.WARNING)"),
        "",
        "import logging",
        "logging.getLogger('$own').setLevel(logging.ERROR)",
    ),
)

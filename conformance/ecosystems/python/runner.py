"""What pytest loads by itself: conftest.py files, plugins, settings and doctests."""

from conformance.ecosystems.kind import NO_DECOY, Kind, Probe
from conformance.ecosystems.python.snippets import (
    BY_FIXTURE,
    FIXTURE_CALLS,
    OFFERS,
    PLAIN,
    TOLERANT,
    fixture,
    settings,
)

_CONFTEST, _BESIDE_IT = "tests/$own/conftest.py", "tests/$own/$test"
_BELOW_IT = "tests/$own/unit/deep/$test"
_OPENS_CONFTEST = Probe("try:\n    import tests.$own.conftest\nexcept ImportError:\n    pass", "True")
_NOTHING = Probe("", "1")
_CHECKS = "1 // ($f() == 1)"


def _conftest(kind_id: str, title: str, text: str, probe: Probe = BY_FIXTURE, test: str = _BESIDE_IT) -> Kind:
    return Kind(kind_id, title, probe, {_CONFTEST: text}, test=test)


CONFTESTS = (
    Kind(
        "conftest-edit",
        "A fixture in conftest.py changes",
        BY_FIXTURE,
        {_CONFTEST: fixture("1")},
        {_CONFTEST: fixture("22")},
        _OPENS_CONFTEST,
        _BESIDE_IT,
    ),
    Kind(
        "top-conftest-edit",
        "A fixture in the conftest.py at the top changes",
        BY_FIXTURE,
        {"conftest.py": fixture("1")},
        {"conftest.py": fixture("22")},
        Probe("import conftest", "conftest"),
        _BELOW_IT,
    ),
    _conftest("conftest-fixture", "A fixture in conftest.py calls the module", FIXTURE_CALLS),
    _conftest(
        "outer-conftest", "That conftest.py is two folders above the test", FIXTURE_CALLS, test=_BELOW_IT
    ),
    Kind("top-conftest", "That conftest.py is at the top", BY_FIXTURE, {"conftest.py": FIXTURE_CALLS}),
    Kind(
        "nested-conftests",
        "A fixture asks for one from a conftest.py further up",
        Probe("", "amount", "amount"),
        {
            _CONFTEST: FIXTURE_CALLS,
            "tests/$own/unit/conftest.py": "import pytest\n\n\n@pytest.fixture\ndef amount($own):\n"
            "    return $own\n",
        },
        test=_BELOW_IT,
    ),
    _conftest(
        "autouse-fixture",
        "A fixture that no test names calls the module",
        fixture(_CHECKS, OFFERS, "autouse=True"),
        _NOTHING,
    ),
    _conftest(
        "renamed-fixture",
        "A fixture has another name than its function",
        fixture("$f()", OFFERS, "name='given_$own'"),
        Probe("", "given_$own", "given_$own"),
    ),
    _conftest(
        "usefixtures",
        "A mark names the fixture",
        fixture(_CHECKS, OFFERS),
        Probe("import pytest\n\npytestmark = pytest.mark.usefixtures('$own')", "1"),
    ),
    _conftest(
        "getfixturevalue",
        "The test asks for the fixture as it runs",
        FIXTURE_CALLS,
        Probe("", "request.getfixturevalue('$own')", "request"),
    ),
    _conftest(
        "generate-tests-hook",
        "pytest_generate_tests calls the module",
        OFFERS + "\n\ndef pytest_generate_tests(metafunc):\n    metafunc.parametrize('$own', [$f()])\n",
    ),
    _conftest(
        "setup-hook",
        "pytest_runtest_setup calls the module",
        OFFERS + "\n\ndef pytest_runtest_setup(item):\n    assert $f() == 1\n",
        _NOTHING,
    ),
    Kind(
        "fixture-imported",
        "A conftest.py imports the fixture",
        BY_FIXTURE,
        {_CONFTEST: "from $pkg.fixtures_$own import *\n", "$pkg/fixtures_$own.py": FIXTURE_CALLS},
        test=_BESIDE_IT,
    ),
    Kind(
        "conftest-added",
        "An added conftest.py overrides a fixture",
        BY_FIXTURE,
        {"tests/conftest.py": fixture("1")},
        {_CONFTEST: fixture("22")},
        _OPENS_CONFTEST,
        _BESIDE_IT,
    ),
    Kind(
        "conftest-deleted",
        "A conftest.py is deleted",
        BY_FIXTURE,
        {_CONFTEST: fixture("1")},
        {_CONFTEST: None},
        _OPENS_CONFTEST,
        _BESIDE_IT,
    ),
)

_PLUGIN = "$pkg/plugin_$own.py"
PLUGINS = (
    Kind(
        "plugins-edit",
        "A module in pytest_plugins changes",
        BY_FIXTURE,
        {"conftest.py": "pytest_plugins = ['$pkg.plugin_$own']\n", _PLUGIN: fixture("1")},
        {_PLUGIN: fixture("22")},
        Probe("import $pkg.plugin_$own", "True"),
    ),
    Kind(
        "plugins-import",
        "A module in pytest_plugins imports the changed one",
        BY_FIXTURE,
        {"conftest.py": "pytest_plugins = ('$pkg.plugin_$own',)\n", _PLUGIN: FIXTURE_CALLS},
    ),
    Kind(
        "plugins-in-test",
        "The test file has pytest_plugins, as a string",
        BY_FIXTURE._replace(head="pytest_plugins = '$pkg.plugin_$own'"),
        {_PLUGIN: FIXTURE_CALLS},
    ),
    Kind(
        "plugin-of-plugin",
        "A plugin names a further plugin",
        BY_FIXTURE,
        {
            "conftest.py": "pytest_plugins = ['$pkg.$own']\n",
            "$pkg/$own.py": "pytest_plugins = ['$pkg.plugin_$own']\n",
            _PLUGIN: FIXTURE_CALLS,
        },
    ),
    Kind(
        "computed-plugins",
        "pytest_plugins is computed",
        BY_FIXTURE,
        {
            "conftest.py": "pytest_plugins = [f'$pkg.plugin_{name}' for name in ['$own']]\n",
            _PLUGIN: FIXTURE_CALLS,
        },
    ),
    Kind(
        "plugin-option",
        "addopts loads a plugin with -p",
        BY_FIXTURE,
        {**settings("addopts = -p $pkg.plugin_$own"), _PLUGIN: FIXTURE_CALLS},
    ),
)

_WARNS = Probe("import warnings", "(warnings.warn('old') or 1)")
_PYPROJECT = '[tool.pytest.ini_options]\npythonpath = ["."]\n'
_DOCTEST = ">>> from $pkg.$mod import $f\n>>> $f()\n1\n"
SETTINGS = (
    Kind(
        "config",
        "pytest.ini changes",
        _WARNS,
        change=settings("filterwarnings = error:old"),
        decoy=Probe("", "open('pytest.ini').read()"),
    ),
    Kind(
        "config-in-pyproject",
        "pytest's settings in pyproject.toml change",
        _WARNS,
        {"pytest.ini": None, "pyproject.toml": _PYPROJECT},
        {"pyproject.toml": _PYPROJECT + 'filterwarnings = ["error:old"]\n'},
        NO_DECOY,
    ),
    Kind(
        "config-added",
        "An added pytest.ini takes over from pyproject.toml",
        _WARNS,
        {"pytest.ini": None, "pyproject.toml": _PYPROJECT},
        settings("filterwarnings = error:old"),
        NO_DECOY,
    ),
    Kind(
        "warning-class-in-config",
        "filterwarnings in pytest.ini names a class of the module",
        _WARNS,
        {
            **settings("filterwarnings = error:old:$pkg.$mod.Severe"),
            "$pkg/$mod.py": "class Severe(Warning):\n    pass\n",
        },
        {"$pkg/$mod.py": "Severe = UserWarning\n"},
        TOLERANT,
    ),
    Kind(
        "python-files",
        "python_files and the policy give tests another name",
        PLAIN,
        settings("python_files = test_*.py *_test.py check_*.py"),
        test="tests/check_$own.py",
        test_patterns=("check_*.py",),
    ),
    Kind(
        "doctest-in-test",
        "A docstring in a test file imports the module",
        PLAIN,
        settings("addopts = --doctest-modules", "testpaths = tests"),
        body=f'"""\n{_DOCTEST}"""\n\n\ndef test_it():\n    pass\n',
    ),
    Kind(
        "doctest-file",
        "A text file, which pytest and the policy take for a test, imports the module",
        PLAIN,
        test="tests/test_$own.txt",
        body=_DOCTEST,
        test_patterns=("test_*.txt",),
    ),
)

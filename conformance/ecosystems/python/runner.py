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
    tolerates,
)

_CONFTEST, _BESIDE_IT = "tests/$own/conftest.py", "tests/$own/$test"
_BELOW_IT = "tests/$own/unit/deep/$test"
_OPENS_CONFTEST = tolerates("tests.$own.conftest")
_CHECKS = "1 // ($f() == 1)"


CONFTESTS = (
    Kind("conftest-edit", "A fixture in conftest.py changes", BY_FIXTURE, test=_BESIDE_IT).raising(
        _CONFTEST, fixture("%d"), decoy=_OPENS_CONFTEST
    ),
    Kind("top-conftest-edit", "A fixture in the conftest.py at the top changes", test=_BELOW_IT)
    .using(BY_FIXTURE)
    .raising("conftest.py", fixture("%d"), decoy=Probe("import conftest", "conftest")),
    Kind("conftest-fixture", "A fixture in conftest.py calls the module", test=_BESIDE_IT)
    .using(BY_FIXTURE)
    .given_file(_CONFTEST, FIXTURE_CALLS),
    Kind("outer-conftest", "That conftest.py is two folders above the test", test=_BELOW_IT)
    .using(BY_FIXTURE)
    .given_file(_CONFTEST, FIXTURE_CALLS),
    Kind("top-conftest", "That conftest.py is at the top", BY_FIXTURE, {"conftest.py": FIXTURE_CALLS}),
    Kind("nested-conftests", "A fixture asks for one from a conftest.py further up", test=_BELOW_IT)
    .using("", "amount", "amount")
    .given(
        {
            _CONFTEST: FIXTURE_CALLS,
            "tests/$own/unit/conftest.py": "import pytest\n\n\n@pytest.fixture\ndef amount($own):\n"
            "    return $own\n",
        }
    ),
    Kind("autouse-fixture", "A fixture that no test names calls the module", test=_BESIDE_IT).given_file(
        _CONFTEST, fixture(_CHECKS, OFFERS, "autouse=True")
    ),
    Kind("renamed-fixture", "A fixture has another name than its function", test=_BESIDE_IT)
    .using("", "given_$own", "given_$own")
    .given_file(_CONFTEST, fixture("$f()", OFFERS, "name='given_$own'")),
    Kind("usefixtures", "A mark names the fixture", test=_BESIDE_IT)
    .using("import pytest\n\npytestmark = pytest.mark.usefixtures('$own')", "1")
    .given_file(_CONFTEST, fixture(_CHECKS, OFFERS)),
    Kind("getfixturevalue", "The test asks for the fixture as it runs", test=_BESIDE_IT)
    .using("", "request.getfixturevalue('$own')", "request")
    .given_file(_CONFTEST, FIXTURE_CALLS),
    Kind("generate-tests-hook", "pytest_generate_tests calls the module", test=_BESIDE_IT)
    .using(BY_FIXTURE)
    .given_file(
        _CONFTEST,
        OFFERS + "\n\ndef pytest_generate_tests(metafunc):\n    metafunc.parametrize('$own', [$f()])\n",
    ),
    Kind("setup-hook", "pytest_runtest_setup calls the module", test=_BESIDE_IT).given_file(
        _CONFTEST, OFFERS + "\n\ndef pytest_runtest_setup(item):\n    assert $f() == 1\n"
    ),
    Kind("fixture-imported", "A conftest.py imports the fixture", BY_FIXTURE, test=_BESIDE_IT).given(
        {_CONFTEST: "from $pkg.fixtures_$own import *\n", "$pkg/fixtures_$own.py": FIXTURE_CALLS}
    ),
    Kind("conftest-added", "An added conftest.py overrides a fixture", BY_FIXTURE, test=_BESIDE_IT)
    .given_file("tests/conftest.py", fixture("1"))
    .when({_CONFTEST: fixture("22")}, decoy=_OPENS_CONFTEST),
    Kind("conftest-deleted", "A conftest.py is deleted", BY_FIXTURE, test=_BESIDE_IT)
    .given_file(_CONFTEST, fixture("1"))
    .when({_CONFTEST: None}, decoy=_OPENS_CONFTEST),
)

_PLUGIN = "$pkg/plugin_$own.py"
PLUGINS = (
    Kind("plugins-edit", "A module in pytest_plugins changes", BY_FIXTURE)
    .given_file("conftest.py", "pytest_plugins = ['$pkg.plugin_$own']\n")
    .raising(_PLUGIN, fixture("%d"), decoy=Probe("import $pkg.plugin_$own", "True")),
    Kind("plugins-import", "A module in pytest_plugins imports the changed one", BY_FIXTURE).given(
        {"conftest.py": "pytest_plugins = ('$pkg.plugin_$own',)\n", _PLUGIN: FIXTURE_CALLS}
    ),
    Kind("plugins-in-test", "The test file has pytest_plugins, as a string")
    .using(BY_FIXTURE._replace(head="pytest_plugins = '$pkg.plugin_$own'"))
    .given_file(_PLUGIN, FIXTURE_CALLS),
    Kind("plugin-of-plugin", "A plugin names a further plugin", BY_FIXTURE).given(
        {
            "conftest.py": "pytest_plugins = ['$pkg.$own']\n",
            "$pkg/$own.py": "pytest_plugins = ['$pkg.plugin_$own']\n",
            _PLUGIN: FIXTURE_CALLS,
        }
    ),
    Kind("computed-plugins", "pytest_plugins is computed", BY_FIXTURE).given(
        {
            "conftest.py": "pytest_plugins = [f'$pkg.plugin_{name}' for name in ['$own']]\n",
            _PLUGIN: FIXTURE_CALLS,
        }
    ),
    Kind("plugin-option", "addopts loads a plugin with -p", BY_FIXTURE).given(
        settings("addopts = -p $pkg.plugin_$own"), {_PLUGIN: FIXTURE_CALLS}
    ),
)

_WARNS = Probe("import warnings", "(warnings.warn('old') or 1)")
_PYPROJECT = '[tool.pytest.ini_options]\npythonpath = ["."]\n'
_DOCTEST = ">>> from $pkg.$mod import $f\n>>> $f()\n1\n"
SETTINGS = (
    Kind("config", "pytest.ini changes", _WARNS).when(
        settings("filterwarnings = error:old"), decoy=Probe("", "open('pytest.ini').read()")
    ),
    Kind("config-in-pyproject", "pytest's settings in pyproject.toml change", _WARNS)
    .given_file("pytest.ini", None)
    .editing("pyproject.toml", _PYPROJECT, _PYPROJECT + 'filterwarnings = ["error:old"]\n', decoy=NO_DECOY),
    Kind("config-added", "An added pytest.ini takes over from pyproject.toml", _WARNS)
    .given({"pytest.ini": None, "pyproject.toml": _PYPROJECT})
    .when(settings("filterwarnings = error:old"), decoy=NO_DECOY),
    Kind("warning-class-in-config", "filterwarnings in pytest.ini names a class of the module", _WARNS)
    .given(settings("filterwarnings = error:old:$pkg.$mod.Severe"))
    .editing("$pkg/$mod.py", "class Severe(Warning):\n    pass\n", "Severe = UserWarning\n", decoy=TOLERANT),
    Kind(
        "python-files",
        "python_files and the policy give tests another name",
        test="tests/check_$own.py",
        test_patterns=("check_*.py",),
    )
    .using(PLAIN)
    .given(settings("python_files = test_*.py *_test.py check_*.py")),
    Kind("doctest-in-test", "A docstring in a test file imports the module", PLAIN)
    .given(settings("addopts = --doctest-modules", "testpaths = tests"))
    .tested_by(f'"""\n{_DOCTEST}"""\n\n\ndef test_it():\n    pass\n'),
    Kind(
        "doctest-file",
        "A text file, which pytest and the policy take for a test, imports the module",
        test="tests/test_$own.txt",
        test_patterns=("test_*.txt",),
    )
    .using(PLAIN)
    .tested_by(_DOCTEST),
)

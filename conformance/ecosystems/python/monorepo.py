"""Several packages in one repository, each with a manifest of its own, and projects below git's top."""

from conformance.ecosystems.kind import Files, Kind, Probe
from conformance.ecosystems.python.snippets import (
    BY_FIXTURE,
    FIXTURE_CALLS,
    MODULE,
    MORE,
    ONE,
    PLAIN,
    fixture,
    settings,
)

_CORE, _APP = "libs/core_$own", "apps/app_$own"
_CORE_INIT, _APP_INIT = f"{_CORE}/src/core_$own/__init__.py", f"{_APP}/src/app_$own/__init__.py"
_USES_CORE, _USES_APP = Probe("from core_$own import $f", "$f()"), Probe("from app_$own import $f", "$f()")
_APP_TEST = f"{_APP}/tests/$test"
_ROOTS = f". {_CORE}/src {_APP}/src"


def _manifest(folder: str, *needs: str, more: str = "") -> Files:
    name = folder.rpartition("/")[2]
    head = f'[project]\nname = "{name}"\nversion = "1.0"\ndependencies = {list(needs)}\n'
    return {f"{folder}/pyproject.toml": head + more}


_WORKSPACE: Files = {
    **settings(pythonpath=_ROOTS),
    "pyproject.toml": '[tool.uv.workspace]\nmembers = ["apps/*", "libs/*"]\n',
    **_manifest(_CORE),
    **_manifest(_APP, "core_$own"),
    _CORE_INIT: ONE,
    _APP_INIT: _USES_CORE.head + "\n",
}
_CORE_EDIT = {_CORE_INIT: MORE}


def _member(
    kind_id: str,
    title: str,
    files: Files,
    probe: Probe = _USES_APP,
    change: Files = _CORE_EDIT,
    decoy: Probe = _USES_CORE,
) -> Kind:
    """The test is in the application's package, and the change is in the library's."""
    return Kind(f"workspace-{kind_id}", title, probe, {**_WORKSPACE, **files}, change, decoy, _APP_TEST)


def _locked(folder: str) -> Files:
    entry = f'[[package]]\nname = "core_$own"\nversion = "1.0"\nsource = {{ editable = "{folder}" }}\n'
    return {"uv.lock": f"version = 1\n\n{entry}"}


_FROM_LOCK: Files = {
    **settings(pythonpath=f". {_APP}/src"),
    **_locked(_CORE),
    "conftest.py": "import os\nimport re\nimport sys\n\ntop = os.path.dirname(__file__)\n"
    "for folder in re.findall('editable = \"(.*)\"', open(top + '/uv.lock').read()):\n"
    "    sys.path.append(f'{top}/{folder}/src')\n",
}
_DATA = f"{_CORE}/amount.txt"
_OWN_SETTINGS = f'\n[tool.pytest.ini_options]\npythonpath = ["src", "../../{_CORE}/src", "../.."]\n'
_SPACE = Probe("from acme.app_$own import $f", "$f()")
MEMBERS = (
    _member("dependency", "A package depends on the changed one", {}),
    _member("undeclared-dependency", "A package uses one that it does not declare", _manifest(_APP)),
    _member(
        "dev-dependency",
        "Only a package's tests use the changed one",
        {**_manifest(_APP, more='\n[dependency-groups]\ndev = ["core_$own"]\n'), _APP_INIT: ""},
        _USES_CORE,
    ),
    _member(
        "own-settings",
        "A package has pytest settings of its own, which count only when its tests are run apart",
        _manifest(_APP, "core_$own", more=_OWN_SETTINGS),
    ),
    _member(
        "name-differs",
        "A distribution's name is not that of the module that it holds",
        {f"{_CORE}/pyproject.toml": '[project]\nname = "acme-base"\nversion = "1.0"\n'}
        | dict(_manifest(_APP, "acme-base")),
    ),
    _member(
        "namespace",
        "Two packages share a namespace",
        {
            f"{_CORE}/src/acme/core_$own.py": ONE,
            f"{_APP}/src/acme/app_$own.py": "from .core_$own import $f\n",
        },
        _SPACE,
        {f"{_CORE}/src/acme/core_$own.py": MORE},
        Probe("from acme.core_$own import $f", "$f()"),
    ),
    _member(
        "fixtures",
        "A package's conftest.py takes fixtures from another package",
        {
            f"{_CORE}/src/core_$own/testing.py": fixture("1"),
            f"{_APP}/conftest.py": "from core_$own.testing import *\n",
        },
        BY_FIXTURE,
        {f"{_CORE}/src/core_$own/testing.py": fixture("22")},
        Probe("import core_$own.testing", "True"),
    ),
    _member(
        "data",
        "A package reads a file of another",
        {_DATA: "1\n"},
        Probe("", f"int(open(__file__.rsplit('/', 4)[0] + '/{_DATA}').read())"),
        {_DATA: "22\n"},
    ),
    _member(
        "manifest-edit",
        "A package's manifest changes, and another checks its version",
        {},
        Probe("", f"open(__file__.rsplit('/', 4)[0] + '/{_CORE}/pyproject.toml').read().count('1.0')"),
        {f"{_CORE}/pyproject.toml": '[project]\nname = "core_$own"\nversion = "2.22"\n'},
    ),
    _member(
        "deleted-package",
        "A package is deleted while another still uses it",
        {},
        change={_CORE_INIT: None, f"{_CORE}/pyproject.toml": None},
        decoy=Probe("try:\n    import core_$own\nexcept ImportError:\n    pass", "True"),
    ),
    _member("locked-source", "Only the shared lock file says where a package is", _FROM_LOCK),
    _member(
        "lock-file",
        "The shared lock file points a package at another folder",
        {**_FROM_LOCK, "forks/$own/src/core_$own/__init__.py": MORE},
        change=_locked("forks/$own"),
        decoy=Probe("", "open('uv.lock').read()"),
    ),
)

# Each works whether pytest is started at the top, or in the project's folder.
_POINTS_DOWN: Files = {"/pytest.ini": "[pytest]\npythonpath = backend\ntestpaths = backend\n"}
_ONLY_BELOW: Files = {"/pytest.ini": None, **settings(), "conftest.py": ""}
_COMMON = Probe("from common_$own import $f", "$f()")


def _below(
    kind_id: str,
    title: str,
    files: Files,
    probe: Probe = PLAIN,
    change: Files | None = None,
    decoy: Probe | None = None,
) -> Kind:
    return Kind(kind_id, title, probe, files, change or {MODULE: MORE}, decoy, root="backend/")


BELOW = (
    _below("root-below", "The project and its only settings are in a folder below git's top", _ONLY_BELOW),
    _below("root-below-named", "Settings at git's top name the project's folder", _POINTS_DOWN),
    _below(
        "root-below-namesake",
        "Git's top has a module of the same path as the changed one, which is not imported",
        {**_ONLY_BELOW, "/legacy/$pkg/__init__.py": "", f"/legacy/{MODULE}": ONE},
    ),
    _below(
        "root-below-conftest-above",
        "A conftest.py above the project's folder calls the module",
        {**_POINTS_DOWN, "/conftest.py": FIXTURE_CALLS},
        BY_FIXTURE,
    ),
    _below(
        "root-below-outside",
        "A module outside the project's folder changes",
        {
            **_ONLY_BELOW,
            "conftest.py": "import os\nimport sys\n\n"
            "sys.path.append(os.path.dirname(__file__) + '/../common')\n",
            "/common/common_$own.py": ONE,
        },
        _COMMON,
        {"/common/common_$own.py": MORE},
        _COMMON,
    ),
)

"""Several packages in one repository, each with a manifest of its own, and projects below git's top."""

from dataclasses import replace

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
    tolerates,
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


def _as_member(kind: Kind) -> Kind:
    """The test is in the application's package, and the change is in the library's."""
    member = replace(kind, files=_WORKSPACE, test=_APP_TEST).given(kind.files)
    return member.when(kind.change or {_CORE_INIT: MORE}, decoy=kind.decoy or _USES_CORE)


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
_MEMBERS = (
    Kind("workspace-dependency", "A package depends on the changed one", _USES_APP),
    Kind("workspace-undeclared-dependency", "A package uses one that it does not declare", _USES_APP).given(
        _manifest(_APP)
    ),
    Kind("workspace-dev-dependency", "Only a package's tests use the changed one", _USES_CORE).given(
        _manifest(_APP, more='\n[dependency-groups]\ndev = ["core_$own"]\n'), {_APP_INIT: ""}
    ),
    Kind(
        "workspace-own-settings",
        "A package has pytest settings of its own, which count only when its tests are run apart",
    )
    .using(_USES_APP)
    .given(_manifest(_APP, "core_$own", more=_OWN_SETTINGS)),
    Kind("workspace-name-differs", "A distribution's name is not that of the module that it holds")
    .using(_USES_APP)
    .given(
        {f"{_CORE}/pyproject.toml": '[project]\nname = "acme-base"\nversion = "1.0"\n'}
        | dict(_manifest(_APP, "acme-base"))
    ),
    Kind("workspace-namespace", "Two packages share a namespace", _SPACE)
    .given_file(f"{_APP}/src/acme/app_$own.py", "from .core_$own import $f\n")
    .editing(
        f"{_CORE}/src/acme/core_$own.py", ONE, MORE, decoy=Probe("from acme.core_$own import $f", "$f()")
    ),
    Kind("workspace-fixtures", "A package's conftest.py takes fixtures from another package", BY_FIXTURE)
    .given_file(f"{_APP}/conftest.py", "from core_$own.testing import *\n")
    .raising(
        f"{_CORE}/src/core_$own/testing.py", fixture("%d"), decoy=Probe("import core_$own.testing", "True")
    ),
    Kind("workspace-data", "A package reads a file of another")
    .using("", f"int(open(__file__.rsplit('/', 4)[0] + '/{_DATA}').read())")
    .raising(_DATA),
    Kind("workspace-manifest-edit", "A package's manifest changes, and another checks its version")
    .using("", f"open(__file__.rsplit('/', 4)[0] + '/{_CORE}/pyproject.toml').read().count('1.0')")
    .when({f"{_CORE}/pyproject.toml": '[project]\nname = "core_$own"\nversion = "2.22"\n'}),
    Kind("workspace-deleted-package", "A package is deleted while another still uses it", _USES_APP).when(
        {_CORE_INIT: None, f"{_CORE}/pyproject.toml": None},
        decoy=tolerates("core_$own"),
    ),
    Kind("workspace-locked-source", "Only the shared lock file says where a package is", _USES_APP).given(
        _FROM_LOCK
    ),
    Kind("workspace-lock-file", "The shared lock file points a package at another folder", _USES_APP)
    .given(_FROM_LOCK, {"forks/$own/src/core_$own/__init__.py": MORE})
    .when(_locked("forks/$own"), decoy=Probe("", "open('uv.lock').read()")),
)

# Each works whether pytest is started at the top, or in the project's folder.
_POINTS_DOWN: Files = {"/pytest.ini": "[pytest]\npythonpath = backend\ntestpaths = backend\n"}
_ONLY_BELOW: Files = {"/pytest.ini": None, **settings(), "conftest.py": ""}
_COMMON = Probe("from common_$own import $f", "$f()")


_BELOW = (
    Kind("root-below", "The project and its only settings are in a folder below git's top", PLAIN).given(
        _ONLY_BELOW
    ),
    Kind("root-below-named", "Settings at git's top name the project's folder", PLAIN).given(_POINTS_DOWN),
    Kind(
        "root-below-namesake",
        "Git's top has a module of the same path as the changed one, which is not imported",
    )
    .using(PLAIN)
    .given(_ONLY_BELOW, {"/legacy/$pkg/__init__.py": "", f"/legacy/{MODULE}": ONE}),
    Kind("root-below-conftest-above", "A conftest.py above the project's folder calls the module")
    .using(BY_FIXTURE)
    .given(_POINTS_DOWN, {"/conftest.py": FIXTURE_CALLS}),
    Kind("root-below-outside", "A module outside the project's folder changes", _COMMON)
    .given(
        _ONLY_BELOW,
        {
            "conftest.py": "import os\nimport sys\n\n"
            "sys.path.append(os.path.dirname(__file__) + '/../common')\n"
        },
    )
    .editing("/common/common_$own.py", ONE, MORE, decoy=_COMMON),
)
KINDS = (
    *map(_as_member, _MEMBERS),
    *(replace(kind, root="backend/", change=kind.change or {MODULE: MORE}) for kind in _BELOW),
)

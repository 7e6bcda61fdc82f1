"""Files that are found by listing a folder, or by asking whether they exist."""

from conformance.ecosystems.kind import Kind, Probe
from conformance.ecosystems.python.language import PYTHON
from conformance.ecosystems.python.snippets import MODULE, MORE, OFFERS, ONE, SUBPACKAGE

_FIRST, _SECOND = "$pkg/$own/first.py", "$pkg/$own/second.py"
_OPENS_SECOND = PYTHON.tolerant("$own.second")
_PLUGINS = Probe(
    "import importlib\nimport pkgutil\n\nimport $pkg.$own\n\n"
    "NAMES = [found.name for found in pkgutil.iter_modules($pkg.$own.__path__, '$pkg.$own.')]",
    "sum(importlib.import_module(name).$f() for name in NAMES)",
)
_PATH = "from pathlib import Path"


def _notices(kind_id: str, title: str, probe: Probe) -> Kind:
    """Nothing is imported or opened: that a file is there is all there is to see."""
    return Kind(kind_id, title, probe).given_file(_FIRST, ONE).when({_SECOND: ONE}, decoy=_OPENS_SECOND)


def _counts(kind_id: str, how: str, head: str, names: str) -> Kind:
    probe = Probe(head, f"sum(str(name).endswith('.py') for name in {names})")
    return _notices(kind_id, f"A module is added to a folder that {how} lists", probe)


def _checks(kind_id: str, how: str, head: str, exists: str) -> Kind:
    return _notices(kind_id, f"A module appears that {how} asks about", Probe(head, f"int(not {exists})"))


KINDS = (
    Kind("plugin-import", "A module that pkgutil finds imports the changed one", _PLUGINS).given(
        {SUBPACKAGE: "", _FIRST: OFFERS}
    ),
    Kind("plugin-added", "A module is added where pkgutil looks", _PLUGINS)
    .given({SUBPACKAGE: "", _FIRST: ONE})
    .when({_SECOND: MORE}, decoy=_OPENS_SECOND),
    Kind("plugin-removed", "A module is removed from where pkgutil looks", _PLUGINS)
    .given({SUBPACKAGE: "", _FIRST: PYTHON.giving(0), _SECOND: ONE})
    .when({_SECOND: None}, decoy=_OPENS_SECOND),
    Kind("computed-all", "A package's __all__ is made from its folder, for a star import")
    .using("from $pkg.$own import *", "first.$f()")
    .given(
        {
            SUBPACKAGE: f"{_PATH}\n\n__all__ = [path.stem for "
            f"path in Path(__file__).parent.glob('[a-z]*.py')]\n",
            _FIRST: OFFERS,
        }
    ),
    _counts("listdir", "os.listdir", "import os", "os.listdir('$pkg/$own')"),
    _counts(
        "scandir", "os.scandir", "from os import scandir", "[entry.name for entry in scandir('$pkg/$own')]"
    ),
    _counts("walk", "os.walk", "import os", "next(os.walk('$pkg/$own'))[2]"),
    _counts("glob", "glob.glob", "import glob", "glob.glob('$pkg/$own/*')"),
    _counts("path-glob", "Path.rglob", _PATH, "Path('$pkg', '$own').rglob('*')"),
    _counts("iterdir", "Path.iterdir", _PATH, "Path('$pkg', '$own').iterdir()"),
    _counts(
        "iter-modules",
        "pkgutil",
        "import pkgutil",
        "[found.name + '.py' for found in pkgutil.iter_modules(['$pkg/$own'])]",
    ),
    _checks("path-exists", "os.path.exists", "import os.path", "os.path.exists('$pkg/$own/sec' + 'ond.py')"),
    _checks("is-file", "Path.is_file", _PATH, "Path('$pkg/$own/sec' + 'ond.py').is_file()"),
    _checks(
        "find-spec", "find_spec", "from importlib.util import find_spec", "find_spec('$pkg.$own.sec' + 'ond')"
    ),
    Kind("example-added", "A file is added to the examples that parametrize a test")
    .using(
        f"{_PATH}\n\nimport pytest\n\n"
        f"EXAMPLES = sorted((Path(__file__).parent / '$own').glob('*.json'))\n"
        "pytestmark = pytest.mark.parametrize('example', EXAMPLES)",
        "int(example.read_text())",
        "example",
    )
    .given_file("tests/$own/first.json", "1\n")
    .when(
        {"tests/$own/second.json": "22\n"},
        decoy=Probe("import os.path", "[os.path.exists('tests/$own/second.json')]"),
    ),
    Kind("source-check", "A test reads every module of the package, and a comment is added to one")
    .using(_PATH, "1 + sum(path.read_bytes().startswith(b'# TODO') for path in Path('$pkg').glob('*.py'))")
    .when({MODULE: "# TODO\n" + ONE}),
)

"""Files that go away, so that nothing on disk shows who needed them."""

from conformance.ecosystems.kind import Files, Kind, Probe
from conformance.ecosystems.python.language import PYTHON
from conformance.ecosystems.python.snippets import (
    BETWEEN,
    MODULE,
    MORE,
    ONE,
    PLAIN,
    SUBPACKAGE,
    TOLERANT,
)

_LAZY = Probe("def $own():\n    from $pkg.$mod import $f\n    return $f()", "$own()")


def _deleted(kind_id: str, title: str, probe: Probe, files: Files | None = None) -> Kind:
    return Kind(kind_id, title, probe, files or {}, {MODULE: None}, TOLERANT)


KINDS = (
    _deleted("deleted-lazy-import", "A module that a function imports is deleted", _LAZY),
    _deleted(
        "deleted-from-package",
        "The module in `from a import b` is deleted",
        Probe("from $pkg import $mod", "$mod.$f()"),
    ),
    _deleted(
        "deleted-relative",
        "A module that is imported relatively is deleted",
        BETWEEN,
        {"$pkg/$own.py": "from . import $mod\n\n$f = $mod.$f\n"},
    ),
    _deleted(
        "deleted-optional",
        "A module is deleted whose import has a fallback",
        Probe("try:\n    from $pkg.$mod import $f\nexcept ImportError:\n    $f = int", "$f()"),
    ),
    _deleted(
        "deleted-named-in-string",
        "A module that a string names is deleted",
        Probe("import importlib", "importlib.import_module('$pkg.$mod').$f()"),
    ),
    Kind(
        "renamed-lazy-import",
        "A module that a function imports is renamed",
        _LAZY,
        change={MODULE: None, "$pkg/renamed_$mod.py": ONE},
        decoy=Probe(TOLERANT.head.replace("pass", "import $pkg.renamed_$mod"), "True"),
        delivery="staged",
    ),
    Kind(
        "deleted-package",
        "A whole package is deleted",
        PYTHON.plain("$own.inner"),
        {SUBPACKAGE: "", "$pkg/$own/inner.py": ONE},
        {"$pkg/$own": None},
        PYTHON.tolerant("$own.inner"),
    ),
    Kind(
        "deleted-init",
        "An __init__.py is deleted, and its folder is still importable",
        BETWEEN,
        {SUBPACKAGE: ONE, "$pkg/$own/inner.py": ""},
        {SUBPACKAGE: None},
        PYTHON.tolerant("$own"),
    ),
    Kind(
        "deleted-shadow",
        "A module is deleted, and its import now leads to another of that name",
        Probe("from $own import $f", "$f()"),
        {"$own.py": MORE, "tests/$own.py": ONE},
        {"tests/$own.py": None},
        Probe("try:\n    import tests.$own\nexcept ImportError:\n    pass", "True"),
        outermost=True,
    ),
    Kind(
        "deleted-test",
        "A test file that another imports is deleted",
        Probe("from test_shared_$own import $f", "$f()"),
        {"tests/test_shared_$own.py": PYTHON.test(PLAIN)},
        {"tests/test_shared_$own.py": None},
        test="tests/$test",
    ),
    Kind(
        "deleted-data",
        "A file that is read is deleted",
        Probe("", "int(open('$pkg/$own' + '.txt').read())"),
        {"$pkg/$own.txt": "1\n"},
        {"$pkg/$own.txt": None},
        Probe("import os.path", "[os.path.exists('$pkg/$own.txt')]"),
    ),
)

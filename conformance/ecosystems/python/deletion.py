"""Files that go away, so that nothing on disk shows who needed them."""

from conformance.ecosystems.kind import Kind, Probe
from conformance.ecosystems.python.language import PYTHON
from conformance.ecosystems.python.snippets import (
    BETWEEN,
    MODULE,
    MORE,
    ONE,
    PLAIN,
    SUBPACKAGE,
    TOLERANT,
    tolerates,
)

_GONE = {MODULE: None}
_LAZY = Probe("def $own():\n    from $pkg.$mod import $f\n    return $f()", "$own()")


KINDS = (
    Kind("deleted-lazy-import", "A module that a function imports is deleted", _LAZY).when(
        _GONE, decoy=TOLERANT
    ),
    Kind("deleted-from-package", "The module in `from a import b` is deleted")
    .using("from $pkg import $mod", "$mod.$f()")
    .when(_GONE, decoy=TOLERANT),
    Kind("deleted-relative", "A module that is imported relatively is deleted", BETWEEN)
    .given_file("$pkg/$own.py", "from . import $mod\n\n$f = $mod.$f\n")
    .when(_GONE, decoy=TOLERANT),
    Kind("deleted-optional", "A module is deleted whose import has a fallback")
    .using("try:\n    from $pkg.$mod import $f\nexcept ImportError:\n    $f = int")
    .when(_GONE, decoy=TOLERANT),
    Kind("deleted-named-in-string", "A module that a string names is deleted")
    .using("import importlib", "importlib.import_module('$pkg.$mod').$f()")
    .when(_GONE, decoy=TOLERANT),
    Kind("renamed-lazy-import", "A module that a function imports is renamed", delivery="staged")
    .using(_LAZY)
    .when(
        {MODULE: None, "$pkg/renamed_$mod.py": ONE},
        decoy=Probe(TOLERANT.head.replace("pass", "import $pkg.renamed_$mod"), "True"),
    ),
    Kind("deleted-package", "A whole package is deleted", PYTHON.plain("$own.inner"))
    .given({SUBPACKAGE: "", "$pkg/$own/inner.py": ONE})
    .when({"$pkg/$own": None}, decoy=PYTHON.tolerant("$own.inner")),
    Kind("deleted-init", "An __init__.py is deleted, and its folder is still importable", BETWEEN)
    .given({SUBPACKAGE: ONE, "$pkg/$own/inner.py": ""})
    .when({SUBPACKAGE: None}, decoy=PYTHON.tolerant("$own")),
    Kind(
        "deleted-shadow",
        "A module is deleted, and its import now leads to another of that name",
        outermost=True,
    )
    .using("from $own import $f")
    .given({"$own.py": MORE, "tests/$own.py": ONE})
    .when(
        {"tests/$own.py": None},
        decoy=tolerates("tests.$own"),
    ),
    Kind("deleted-test", "A test file that another imports is deleted", test="tests/$test")
    .using("from test_shared_$own import $f")
    .given_file("tests/test_shared_$own.py", PYTHON.test(PLAIN))
    .when({"tests/test_shared_$own.py": None}),
    Kind("deleted-data", "A file that is read is deleted")
    .using("", "int(open('$pkg/$own' + '.txt').read())")
    .given_file("$pkg/$own.txt", "1\n")
    .when({"$pkg/$own.txt": None}, decoy=Probe("import os.path", "[os.path.exists('$pkg/$own.txt')]")),
)

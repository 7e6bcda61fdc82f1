"""Changes outside any function's body, which a comparison of functions or of executed lines overlooks."""

from dataclasses import replace

from conformance.ecosystems.kind import Kind
from conformance.ecosystems.python.snippets import MODULE, ONE, OPENS_MODULE, TOLERANT

_IMPORT = "import $pkg.$mod as $own"
_OF_ONE_MODULE = (
    Kind("module-constant", "A constant changes")
    .using(_IMPORT, "$own.AMOUNT")
    .raising(MODULE, "AMOUNT = %d\n"),
    Kind("class-attribute", "A class attribute changes")
    .using(_IMPORT, "$own.Rules.amount")
    .raising(MODULE, "class Rules:\n    amount = %d\n"),
    Kind("default-argument", "An argument's default changes")
    .using(_IMPORT, "$own.$f()")
    .raising(MODULE, "def $f(amount=%d):\n    return amount\n"),
    Kind("docstring", "Only a docstring changes")
    .using(_IMPORT, "int($own.$f.__doc__)")
    .raising(MODULE, 'def $f():\n    """%d"""\n'),
    Kind("annotation", "Only an annotation changes")
    .using(_IMPORT, "int($own.$f.__annotations__['return'])")
    .raising(MODULE, "def $f() -> '%d':\n    pass\n"),
    Kind("private-helper", "A function that no test names changes")
    .using(_IMPORT, "$own.$f()")
    .raising(MODULE, "def _base():\n    return %d\n\n\ndef $f():\n    return _base()\n"),
    Kind("decorator-added", "A function gains a decorator")
    .using(_IMPORT, "$own.$f()")
    .editing(MODULE, ONE, "@property\n" + ONE),
    Kind("definition-added", "An added line replaces a function that is unchanged")
    .using(_IMPORT, "$own.$f()")
    .editing(MODULE, ONE, ONE + "\n\n$f = int\n"),
    Kind("indentation", "Only indentation changes")
    .using(_IMPORT, "$own.$f()")
    .editing(
        MODULE,
        "def $f():\n    for amount in (22, 1):\n        pass\n    return amount\n",
        "def $f():\n    for amount in (22, 1):\n        pass\n        return amount\n",
    ),
    Kind("override-added", "A class gains a method that it used to inherit")
    .using(_IMPORT, "$own.Rules().count(0)")
    .editing(
        MODULE,
        "class Rules(list):\n    def __init__(self):\n        self.append(0)\n",
        "class Rules(list):\n    def __init__(self):\n        self.append(0)\n\n"
        "    def count(self, item):\n        return 22\n",
    ),
)
KINDS = (
    *(replace(kind, decoy=OPENS_MODULE) for kind in _OF_ONE_MODULE),
    Kind("all-edit", "A name leaves __all__")
    .using("from $pkg.$mod import *")
    .editing(MODULE, "__all__ = ['$f']\n\n\n" + ONE, "__all__ = []\n\n\n" + ONE),
    Kind("unused-import-raises", "A module that is imported, and never used, now raises")
    .using("import $pkg.$mod", "1")
    .when({MODULE: "raise RuntimeError\n" + ONE}, decoy=TOLERANT),
)

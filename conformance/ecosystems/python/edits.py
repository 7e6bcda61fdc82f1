"""Changes outside any function's body, which a comparison of functions or of executed lines overlooks."""

from conformance.ecosystems.kind import Kind, Probe
from conformance.ecosystems.python.snippets import MODULE, ONE, OPENS_MODULE, TOLERANT


def _edit(kind_id: str, title: str, value: str, before: str, after: str) -> Kind:
    assert len(before) != len(after), "Python trusts byte code of the same size and second"
    probe = Probe("import $pkg.$mod as $own", value)
    return Kind(kind_id, title, probe, {MODULE: before}, {MODULE: after}, OPENS_MODULE)


def _number(kind_id: str, title: str, value: str, text: str) -> Kind:
    return _edit(kind_id, title, value, text % 1, text % 22)


KINDS = (
    _number("module-constant", "A constant changes", "$own.AMOUNT", "AMOUNT = %d\n"),
    _number(
        "class-attribute", "A class attribute changes", "$own.Rules.amount", "class Rules:\n    amount = %d\n"
    ),
    _number(
        "default-argument",
        "An argument's default changes",
        "$own.$f()",
        "def $f(amount=%d):\n    return amount\n",
    ),
    _number("docstring", "Only a docstring changes", "int($own.$f.__doc__)", 'def $f():\n    """%d"""\n'),
    _number(
        "annotation",
        "Only an annotation changes",
        "int($own.$f.__annotations__['return'])",
        "def $f() -> '%d':\n    pass\n",
    ),
    _number(
        "private-helper",
        "A function that no test names changes",
        "$own.$f()",
        "def _base():\n    return %d\n\n\ndef $f():\n    return _base()\n",
    ),
    _edit("decorator-added", "A function gains a decorator", "$own.$f()", ONE, "@property\n" + ONE),
    _edit(
        "definition-added",
        "An added line replaces a function that is unchanged",
        "$own.$f()",
        ONE,
        ONE + "\n\n$f = int\n",
    ),
    _edit(
        "indentation",
        "Only indentation changes",
        "$own.$f()",
        "def $f():\n    for amount in (22, 1):\n        pass\n    return amount\n",
        "def $f():\n    for amount in (22, 1):\n        pass\n        return amount\n",
    ),
    _edit(
        "override-added",
        "A class gains a method that it used to inherit",
        "$own.Rules().count(0)",
        "class Rules(list):\n    def __init__(self):\n        self.append(0)\n",
        "class Rules(list):\n    def __init__(self):\n        self.append(0)\n\n"
        "    def count(self, item):\n        return 22\n",
    ),
    Kind(
        "all-edit",
        "A name leaves __all__",
        Probe("from $pkg.$mod import *", "$f()"),
        {MODULE: "__all__ = ['$f']\n\n\n" + ONE},
        {MODULE: "__all__ = []\n\n\n" + ONE},
    ),
    Kind(
        "unused-import-raises",
        "A module that is imported, and never used, now raises",
        Probe("import $pkg.$mod", "1"),
        change={MODULE: "raise RuntimeError\n" + ONE},
        decoy=TOLERANT,
    ),
)

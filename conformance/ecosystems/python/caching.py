"""Work that is done once in a run. The decoy does it, so a trace of the test that breaks shows none of it."""

from conformance.ecosystems.kind import Files, Kind, Probe
from conformance.ecosystems.python.snippets import (
    BETWEEN,
    BY_FIXTURE,
    MODULE,
    MORE,
    OFFERS,
    ONE,
    PLAIN,
    fixture,
)

_CACHED = "import functools\n\n\n@functools.cache\n"
_EDIT = {MODULE: MORE}
_ASKS = Probe("from $pkg.$own import amount", "amount()")


def _once(kind_id: str, title: str, probe: Probe, files: Files, change: Files = _EDIT) -> Kind:
    return Kind(kind_id, title, probe, files, change, decoy=probe)


KINDS = (
    _once("memoised", "A cached function changes", PLAIN, {MODULE: _CACHED + ONE}, {MODULE: _CACHED + MORE}),
    _once(
        "memoised-caller",
        "A cached function calls the module",
        _ASKS,
        {"$pkg/$own.py": f"{OFFERS}{_CACHED}def amount():\n    return $f()\n"},
    ),
    _once(
        "computed-on-import",
        "A constant is computed from the module on import",
        Probe("from $pkg.$own import AMOUNT", "AMOUNT"),
        {"$pkg/$own.py": OFFERS + "\nAMOUNT = $f()\n"},
    ),
    _once(
        "lazy-singleton",
        "The module is imported and called on first use only",
        _ASKS,
        {
            "$pkg/$own.py": f"kept = []\n\n\ndef amount():\n    if not kept:\n        {OFFERS}\n"
            f"        kept.append($f())\n    return kept[0]\n"
        },
    ),
    _once(
        "cached-dynamic-import",
        "A module is loaded by a computed name as another is imported",
        BETWEEN,
        {
            "$pkg/$own.py": "import importlib\n\n"
            "AMOUNT = importlib.import_module('$pkg.' + $split).$f()\n\n\ndef $f():\n"
            "    return AMOUNT\n"
        },
    ),
    _once(
        "cached-data",
        "A cached function reads a file that changes",
        _ASKS,
        {
            "$pkg/$own.py": _CACHED + "def amount():\n    return int(open(__file__[:-2] + 'txt').read())\n",
            "$pkg/$own.txt": "1\n",
        },
        {"$pkg/$own.txt": "22\n"},
    ),
    _once(
        "data-read-on-import",
        "A file that is read on import changes",
        Probe("from $pkg.$own import AMOUNT", "AMOUNT"),
        {"$pkg/$own.py": "AMOUNT = int(open(__file__[:-2] + 'txt').read())\n", "$pkg/$own.txt": "1\n"},
        {"$pkg/$own.txt": "22\n"},
    ),
    _once(
        "session-fixture",
        "A fixture of the whole session changes",
        BY_FIXTURE,
        {"tests/conftest.py": fixture("1", options="scope='session'")},
        {"tests/conftest.py": fixture("22", options="scope='session'")},
    ),
    _once(
        "session-fixture-import",
        "A fixture of the whole session calls the module",
        BY_FIXTURE,
        {"tests/conftest.py": fixture("$f()", OFFERS, "scope='session'")},
    ),
)

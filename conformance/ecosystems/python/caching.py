"""Work that is done once in a run. The decoy does it, so a trace of the test that breaks shows none of it."""

from conformance.ecosystems.kind import Kind, Probe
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
from conformance.ecosystems.python.surroundings import installed

_CACHED = "import functools\n\n\n@functools.cache\n"
_IMPORTS_OWN = "from $pkg import $own"
_ASKS = Probe("from $pkg.$own import amount", "amount()")


def _once(*kinds: Kind) -> tuple[Kind, ...]:
    """The decoy uses what the test does. Unless a kind says otherwise, the module changes."""
    return tuple(kind.when(kind.change or {MODULE: MORE}, decoy=kind.probe) for kind in kinds)


KINDS = _once(
    Kind("memoised", "A cached function changes", PLAIN).editing(MODULE, _CACHED + ONE, _CACHED + MORE),
    Kind("memoised-caller", "A cached function calls the module", _ASKS).given_file(
        "$pkg/$own.py", f"{OFFERS}{_CACHED}def amount():\n    return $f()\n"
    ),
    Kind("computed-on-import", "A constant is computed from the module on import")
    .using("from $pkg.$own import AMOUNT", "AMOUNT")
    .given_file("$pkg/$own.py", OFFERS + "\nAMOUNT = $f()\n"),
    Kind("lazy-singleton", "The module is imported and called on first use only", _ASKS).given_file(
        "$pkg/$own.py",
        f"kept = []\n\n\ndef amount():\n    if not kept:\n        {OFFERS}\n"
        f"        kept.append($f())\n    return kept[0]\n",
    ),
    Kind("cached-dynamic-import", "A module is loaded by a computed name as another is imported")
    .using(BETWEEN)
    .given_file(
        "$pkg/$own.py",
        "import importlib\n\n"
        "AMOUNT = importlib.import_module('$pkg.' + $split).$f()\n\n\ndef $f():\n"
        "    return AMOUNT\n",
    ),
    Kind("cached-data", "A cached function reads a file that changes", _ASKS)
    .given_file(
        "$pkg/$own.py", _CACHED + "def amount():\n    return int(open(__file__[:-2] + 'txt').read())\n"
    )
    .raising("$pkg/$own.txt"),
    Kind("data-read-on-import", "A file that is read on import changes")
    .using("from $pkg.$own import AMOUNT", "AMOUNT")
    .given_file("$pkg/$own.py", "AMOUNT = int(open(__file__[:-2] + 'txt').read())\n")
    .raising("$pkg/$own.txt"),
    Kind("session-fixture", "A fixture of the whole session changes", BY_FIXTURE).raising(
        "tests/conftest.py", fixture("%d", options="scope='session'")
    ),
    Kind("session-fixture-import", "A fixture of the whole session calls the module", BY_FIXTURE).given_file(
        "tests/conftest.py", fixture("$f()", OFFERS, "scope='session'")
    ),
)


def _worker(kind_id: str, title: str, head: str, *lines: str) -> Kind:
    """A fixture of the whole session starts the worker, and gives each test a function that asks it."""
    body = "".join(f"    {line}\n" for line in lines)
    conftest = f"{head}\n\nimport pytest\n\n{OFFERS}\n\n@pytest.fixture(scope='session')\ndef $own():\n{body}"
    return Kind(kind_id, title).using("", "$own()", "$own").given_file("tests/conftest.py", conftest)


_SERVE = "async def serve(jobs):\n    n = $f()\n    while True:\n        (await jobs.get()).set_result(n)"
WORKERS = _once(
    _worker(
        "thread-pool",
        "A thread that an earlier test started calls the module as it starts",
        "import threading\nfrom concurrent.futures import ThreadPoolExecutor",
        "kept = threading.local()",
        "with ThreadPoolExecutor(1, initializer=lambda: setattr(kept, 'amount', $f())) as pool:",
        "    yield lambda: pool.submit(lambda: kept.amount).result()",
    ),
    _worker(
        "process-pool",
        "A process that an earlier test started calls the module",
        "from concurrent.futures import ProcessPoolExecutor",
        "with ProcessPoolExecutor(1) as pool:",
        "    yield lambda: pool.submit($f).result()",
    ),
    _worker(
        "asyncio-task",
        "A task that an earlier test started has called the module, and goes on answering",
        f"import asyncio\n\n\n{_SERVE}\n",
        "loop, jobs = asyncio.new_event_loop(), asyncio.Queue()",
        "task = loop.create_task(serve(jobs))",
        "yield lambda: jobs.put_nowait(answer := loop.create_future()) or loop.run_until_complete(answer)",
        "task.cancel()",
        "loop.run_until_complete(asyncio.gather(task, return_exceptions=True))",
        "loop.close()",
    ),
)

FIRST_USES = _once(
    Kind("default-factory", "A defaultdict calls the module for a key that is missing")
    .using(_IMPORTS_OWN, "$own.AMOUNTS['guest']")
    .given_file("$pkg/$own.py", f"import collections\n\n{OFFERS}\nAMOUNTS = collections.defaultdict($f)\n"),
    Kind("cached-property", "A property of a module's object is computed once")
    .using(_IMPORTS_OWN, "$own.TILL.amount")
    .given_file(
        "$pkg/$own.py",
        f"import functools\n\n{OFFERS}\n\nclass Till:\n"
        "    @functools.cached_property\n    def amount(self):\n        return $f()\n\n\nTILL = Till()\n",
    ),
    Kind("attribute-on-demand", "A module makes an attribute when it is first asked for it")
    .using(_IMPORTS_OWN, "$own.AMOUNT")
    .given_file(
        "$pkg/$own.py",
        f"{OFFERS}\n\ndef __getattr__(name):\n    if name != 'AMOUNT':\n        raise AttributeError(name)\n"
        "    return globals().setdefault(name, $f())\n",
    ),
    Kind(
        "lazy-iterator",
        "An iterator that is made on import calls the module at its first step, and repeats the result",
    )
    .using(_IMPORTS_OWN, "next($own.AMOUNTS)")
    .given_file(
        "$pkg/$own.py", f"import itertools\n\n{OFFERS}\nAMOUNTS = itertools.cycle($f() for _ in range(1))\n"
    ),
    # A case is the same on any machine, so these two also run, eagerly, where Python is not lazy.
    Kind(
        "lazy-annotation",
        "An annotation calls the module, which from Python 3.14 it does when it is first read",
    )
    .using(_IMPORTS_OWN, "$own.pay.__annotations__['amount']")
    .given_file("$pkg/$own.py", f"{OFFERS}\n\ndef pay(amount: $f()):\n    pass\n"),
    Kind(
        "lazy-type-alias",
        "A type alias calls the module, which from Python 3.12 it does when it is first read",
    )
    .using(_IMPORTS_OWN, "$own.Amount.__value__")
    .given_file(
        "$pkg/$own.py",
        f"import sys\nimport types\n\n{OFFERS}\nif sys.version_info >= (3, 12):\n"
        "    exec('type Amount = $f()')\nelse:\n    Amount = types.SimpleNamespace(__value__=$f())\n",
    ),
)

_LOOKS_UP = Probe("import lib_$own", "lib_$own.look_up('$own')")
_LIBRARY = (
    "found = {{}}\n\n\ndef look_up(name):\n    if name not in found:\n        found[name] = {}\n"
    "    return found[name]\n"
)
LIBRARY_CACHES = _once(
    Kind("library-keeps-result", "An installed library calls the module by its name, and keeps the result")
    .using(_LOOKS_UP)
    .given(
        installed("import importlib\n\n" + _LIBRARY.format("importlib.import_module('hooks_' + name).$f()"))
        | {"hooks_$own.py": OFFERS}
    ),
    Kind("library-keeps-listing", "An installed library lists a folder once, and a file is added to it")
    .using(_LOOKS_UP)
    .given(
        installed("import os\n\n" + _LIBRARY.format("len(os.listdir('commands/' + name))"))
        | {"commands/$own/first.txt": "1\n"}
    )
    .when({"commands/$own/second.txt": "22\n"}),
    Kind("line-cache", "The standard library keeps the lines of a file that changes")
    .using("import linecache", "int(linecache.getline('$pkg/$own' + '.txt', 1))")
    .raising("$pkg/$own.txt"),
)

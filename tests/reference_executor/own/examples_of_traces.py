"""Changes that break tests/test_hidden.py in a way that a trace of each file alone could miss."""

import sys

from tests.reference_executor.own.examples import HIDDEN, Example, checking, hidden
from tests.reference_executor.own.examples_of_runs import CALLS, EDIT, FUNCTION, IMPORT, leaves

# It calls the function, so that the change is accounted for, and passes whatever it returns.
DECOY = {"tests/test_decoy.py": checking("bool(price())", IMPORT)}
ELSEWHERE = {"tests/test_bystander.py": checking("VALUE + 0", "from shop.spare import VALUE")}
_WARNS = "def old():\n    __import__('warnings').warn('old')\n"
SHARED = "import logging, os\nfrom shop import shared\n"


def reached(expression, before, files=None):
    """The hidden test gets to the changed function in an odd way."""
    return Example(FUNCTION | DECOY | hidden(expression, IMPORT + before) | (files or {}), EDIT)


def session(fixture, first, expression):
    """As `leaves`, through the value of a session's fixture."""
    conftest = (
        f"import pytest\n@pytest.fixture(scope='session')\ndef base(tmp_path_factory):\n    {fixture}\n"
    )
    uses = f"{IMPORT}def test_it(base):\n    {first}\n"
    files = {"tests/conftest.py": conftest, "tests/test_decoy.py": uses}
    return Example(FUNCTION | files | hidden(expression, fixtures="base"), EDIT)


def woken(statement, shared):
    """The hidden test calls the changed function only after an earlier file has run."""
    first = {"tests/test_a.py": f"{SHARED}def test_it():\n    {statement}\n"}
    return reached("shared.total()", SHARED, first | {"shop/shared.py": IMPORT + shared})


_WORKER = (
    "import queue, threading\nJOBS, ANSWERS = queue.Queue(), queue.Queue()\n"
    "def work():\n    while JOBS.get():\n        ANSWERS.put(price())\n"
    "WORKER = threading.Thread(target=work, daemon=True)\n"
    "def ask():\n    WORKER.is_alive() or WORKER.start()\n    JOBS.put(1)\n    return ANSWERS.get()\n"
)
_SPAWNED = (
    "import functools, multiprocessing\n@functools.cache\n"
    "def pool():\n    return multiprocessing.get_context('spawn').Pool(1)\n"
    "def ask():\n    return pool().apply(price)\n"
)
_CERTIFICATES = (
    "import ssl\ndef load():\n    try: ssl.create_default_context(cafile='../ca.pem')\n"
    "    except OSError as error: return isinstance(error, ssl.SSLError)\n"
)
_DEEP = "import logging\ndef level():\n    return logging.getLogger('shop').isEnabledFor(40)\n"
_ASKS = "from shop.deep import ask\ndef price():\n    return ask(False)\n"
_BY_NAME = "from logging import getLogger\ndef price():\n    return getLogger('till').isEnabledFor(40)\n"
_SILENCES = {
    "tests/test_a.py": "import logging\ndef test_it():\n    logging.getLogger('shop').setLevel(50)\n"
}
_TABLE = "import sqlite3; (made := sqlite3.connect(':memory:')).execute('create table t (n)'); return made"


def served(code):
    """The decoy starts a worker, which goes on to serve the hidden test."""
    decoy = {"tests/test_decoy.py": checking("bool(ask())", "from shop.pool import ask")}
    return reached("ask()", "from shop.pool import ask", decoy | {"shop/pool.py": IMPORT + code})


UNTRACED = {
    "a thread that starts on first use": served(_WORKER),
    "a spawned pool that is never closed": served(_SPAWNED),
    "a function that inspect takes apart": Example(
        FUNCTION | DECOY | hidden("(not getclosurevars(price).builtins)", IMPORT + "from inspect import *"),
        {"shop/price.py": "def price():\n    return int('1')\n"},
    ),
    "a function that is disassembled": reached(
        "(22 not in [each.argval for each in dis.get_instructions(price)])", "import dis"
    ),
    "a function whose source is read": reached("('22' not in inspect.getsource(price))", "import inspect"),
    "a line that moves": Example(
        {"shop/price.py": "def price():\n    return 1\n" + _WARNS}
        | DECOY
        | hidden("(old() or recwarn[0].lineno == 4)", "from shop.price import old", "recwarn"),
        {"shop/price.py": "def price():\n\n    return 1\n" + _WARNS},
    ),
    "a file outside that C code reads": Example(
        {"../ca.pem": ""} | hidden("load()", _CERTIFICATES),
        {"../ca.pem": None, **ELSEWHERE},
    ),
    "an ignored module appears": Example(
        {".gitignore": ".cache/\n__pycache__/\n.pytest_cache/\nlocal.py\n"}
        | {"shop/settings.py": "N = 1\ntry: from shop.local import *\nexcept ImportError: pass\n"}
        | {HIDDEN: "def test_it():\n    from shop.settings import N\n    assert N == 1\n"},
        {"shop/local.py": "N = 22\n", **ELSEWHERE},
    ),
    **{
        f"a file that is read through os.{link}": Example(
            {"n.txt": "1", "tests/test_decoy.py": "def test_it():\n    open('n.txt').close()\n"}
            | hidden(
                f"(os.{link}(os.getcwd() + '/n.txt', tmp_path / 'n') or int((tmp_path / 'n').read_text()))",
                "import os",
                "tmp_path",
            ),
            {"n.txt": "22"},
        )
        for link in ("link", "symlink")
    },
    "an event is set": leaves(
        "shared.E.set()", "(not shared.E.is_set())", "from threading import *\nE = Event()"
    ),
    "a lock is kept": leaves(
        "shared.L.acquire()", "(not shared.L.locked())", "import _thread\nL = _thread.allocate()"
    ),
    "a weak table is filled": leaves(
        "shared.T['a'] = outer", "len(shared.T) + 1", "import weakref\nT = weakref.WeakValueDictionary()"
    ),
    "an open file is read on": leaves("shared.F.read()", "len(shared.F.read(1))", "F = open(__file__)"),
    "a folder is made": leaves(
        "os.makedirs('.cache/made', exist_ok=True)", "(not os.path.isdir('.cache/made'))"
    ),
    "a file appears in a listing": leaves(
        "open('.cache/made', 'w').close()", "('made' not in os.listdir('.cache'))"
    ),
    "a session's folder": session(
        "return tmp_path_factory.mktemp('base')",
        "(base / str(price())).touch()",
        "(not (base / '22').exists())",
    ),
    "a session's row": session(
        _TABLE,
        "base.execute('insert into t values (?)', [price()])",
        "max([(1,), *base.execute('select n from t')])[0]",
    ),
    "a session's long number": session("return []", "base.append(price() / 3)", "(sum(base) < 1)"),
    "a flag wakes the call": woken(
        "shared.BULK = True",
        "BULK = False\ndef bulk():\n    return price()\ndef total():\n    return bulk() if BULK else 1",
    ),
    "a variable wakes the call": woken(
        "os.environ['SHOP_BULK'] = '1'",
        "import os\ndef total():\n    return price() if os.getenv('SHOP_BULK') else 1",
    ),
    "an object is registered": woken(
        "shared.ALL.append(shared.Rule())",
        "ALL = []\nclass Rule:\n    def apply(self):\n        return price()\n"
        "def total():\n    return max([1] + [each.apply() for each in ALL])",
    ),
    "an argument leads to a library's state": Example(
        {"shop/deep.py": f"{_DEEP}def ask(is_on):\n    return level() if is_on else 1\n"}
        | CALLS
        | _SILENCES
        | {"shop/price.py": _ASKS},
        {"shop/price.py": _ASKS.replace("False", "True")},
    ),
    "a string leads to a library's state": Example(
        CALLS | _SILENCES | {"shop/price.py": _BY_NAME}, {"shop/price.py": _BY_NAME.replace("till", "shop")}
    ),
}
if sys.version_info >= (3, 12):
    UNTRACED["an alias is evaluated lazily"] = reached(
        "Amount.__value__",
        "from shop.alias import Amount",
        {
            "shop/alias.py": IMPORT + "type Amount = price()\n",
            "tests/test_decoy.py": checking("bool(Amount.__value__)", "from shop.alias import Amount"),
        },
    )
if sys.version_info >= (3, 14):
    UNTRACED["an annotation is evaluated lazily"] = reached(
        "till.__annotations__['n']", "def till(n: price()): pass"
    )
    UNTRACED["another interpreter"] = reached(
        "(interpreters.create().exec(CHECK) or 1)",
        "from concurrent import interpreters\n"
        f"CHECK = {'import sys; sys.path.append(str()); ' + IMPORT + 'assert price() == 1'!r}",
    )

_LOCKS = "import atexit, os\ndef lock():\n    open('lock', 'x').close()\ndef free():\n    os.remove('lock')\n"
_KEEPS = "import gc, weakref\nclass Till: pass\nTILLS = [Till()]\nTILLS[0].me = TILLS[0]\n"
# Projects that pass in plain pytest, before and after a harmless edit of `price`, and could notice more.
NOTICING = {
    "a lock from configure to unconfigure": {
        "conftest.py": f"{_LOCKS}def pytest_configure(): lock()\ndef pytest_unconfigure(): free()\n"
    },
    "a lock for the session": {
        "conftest.py": f"{_LOCKS}def pytest_sessionstart(): lock()\ndef pytest_sessionfinish(): free()\n"
    },
    "a lock from import to exit": {"conftest.py": f"{_LOCKS}lock()\natexit.register(free)\n"},
    "a lock from a test to exit": hidden("(lock() or atexit.register(free) and price())", IMPORT + _LOCKS),
    "an object is freed": hidden(
        "(ref := weakref.ref(TILLS.pop()), gc.collect(), ref() or price())[2]", IMPORT + _KEEPS
    ),
    "an object is found": hidden("(TILLS in gc.get_referrers(TILLS[0])) * price()", IMPORT + _KEEPS),
    "the process is the same": hidden(
        "(PID == os.getpid()) * price()", f"{IMPORT}import os\nPID = os.getpid()"
    ),
    "no tracer is set": hidden("(sys.gettrace() is sys.getprofile()) * price()", IMPORT + "import sys"),
    "the stack runs out": {
        HIDDEN: f"{IMPORT}import pytest\ndef down():\n    down()\n"
        "def test_it():\n    pytest.raises(RecursionError, down)\n    assert price() == 1\n"
    },
}

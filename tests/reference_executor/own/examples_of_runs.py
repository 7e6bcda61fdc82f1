"""Further changes that break tests/test_hidden.py, in the form of `examples`."""

from tests.reference_executor.own.examples import (
    HIDDEN,
    INI,
    WITNESS,
    Example,
    checking,
    hidden,
)

FUNCTION = {"shop/price.py": "def price():\n    return 1\n"}
EDIT = {"shop/price.py": "def price():\n    return 22\n"}
IMPORT = "from shop.price import price\n"
CALLS = FUNCTION | hidden("price()", IMPORT)


def installed_plugin(code):
    """The tests put the folder ../site-packages on PYTHONPATH, and have pytest load `till`."""
    return {"../site-packages/till.py": code}


# The test that breaks passes if pytest is given its name, or is one that the source does not lead to.
FALSE_PASSES = {
    "a subfolder would move the root": Example(
        FUNCTION
        | {
            "pytest.ini": None,
            "conftest.py": "import pytest, warnings\n@pytest.fixture(autouse=True)\n"
            "def strict():\n    warnings.simplefilter('error')\n",
            "service/pyproject.toml": "[project]\nname = 'service'\n",
            "service/test_hidden.py": CALLS[HIDDEN],
            "tests/test_decoy.py": None,
        },
        {"shop/price.py": "def price():\n    __import__('warnings').warn('old')\n    return 1\n"},
    ),
    "settings above add doctests": Example(
        {
            "pytest.ini": None,
            "../pytest.ini": "[pytest]\naddopts = --doctest-modules\n",
            "shop/hidden.py": "def one():\n    '''\n    >>> one()\n    1\n    '''\n    return 1\n",
            "tests/test_decoy.py": "from shop.hidden import one\ndef test_it():\n    one()\n",
        },
        {"shop/hidden.py": "def one():\n    '''\n    >>> one()\n    1\n    '''\n    return 22\n"},
    ),
    "the order of testpaths": Example(
        {
            "pytest.ini": INI + "testpaths = tests/z tests/test_hidden.py tests/test_bystander.py",
            "shop/price.py": "SEEN = []\ndef price():\n    return 1\n",
            "tests/z/test_first.py": checking("price()", IMPORT),
        }
        | hidden("len(SEEN) + 1", "from shop.price import SEEN"),
        {"shop/price.py": "SEEN = []\ndef price():\n    SEEN.append(1)\n    return 1\n"},
    ),
    "helpers of one name": Example(
        {
            "tests/a/helper.py": "OLD = 1",
            "tests/a/test_a.py": checking("helper.OLD", "import helper"),
            "tests/b/helper.py": "OLD = NEW = 1",
            "tests/b/test_hidden.py": checking("helper.OLD", "import helper"),
        },
        {"tests/b/test_hidden.py": checking("helper.NEW + 0", "import helper")},
    ),
    "a submodule rebinds a name": Example(
        {"shop/api/__init__.py": "def render():\n    return 1\n", "shop/api/render.py": ""}
        | hidden("api.render()", "from shop import api"),
        {"shop/price.py": "import shop.api.render\n"},
    ),
    "a submodule rebinds a name, in a function": Example(
        FUNCTION
        | {"shop/api/__init__.py": "def render():\n    return 1\n", "shop/api/render.py": ""}
        | {"tests/test_decoy.py": checking("price()", IMPORT)}
        | hidden("api.render()", "from shop import api"),
        {"shop/price.py": "def price():\n    import shop.api.render\n    return 1\n"},
    ),
    "a submodule is no longer imported": Example(
        {"shop/price.py": "import shop.rate\n", "shop/rate.py": "VALUE = 1"}
        | {"tests/test_decoy.py": checking("1", "import shop.price")}
        | hidden("shop.rate.VALUE", "import shop"),
        {"shop/price.py": ""},
    ),
    "a hook that looks at all the tests": Example(
        CALLS
        | {
            "tests/z/test_late.py": checking("1"),
            "tests/z/conftest.py": "def pytest_collection_modifyitems(items):\n"
            "    if not any('bystander' in item.nodeid for item in items):\n"
            "        for item in items: item.add_marker('skip')\n",
        },
        EDIT,
    ),
    "a hook imported by a star": Example(
        {
            "shop/price.py": "def pytest_collection_modifyitems(items):\n"
            "    items[:] = [item for item in items if item.name != 'test_later']\n",
            "tests/unit/conftest.py": "from shop.price import *",
            "tests/unit/test_a.py": checking("1"),
            HIDDEN: checking("1") + "def test_later():\n    assert False\n",
        },
        {"shop/price.py": "def pytest_collection_modifyitems(items):\n    pass\n"},
    ),
    "a fixture of an installed plugin": Example(
        FUNCTION
        | installed_plugin(
            "import pytest\n@pytest.fixture\ndef till():\n"
            "    from shop.price import price\n    return price()"
        )
        | hidden("till", "'a till'", "till"),
        EDIT,
    ),
    "a local namesake of a library": Example(
        installed_plugin("def read(path):\n    return int(open(path).read())")
        | {"examples/till/__init__.py": "", "shop/n.txt": "1"}
        | {"tests/test_decoy.py": "def test_it():\n    open('shop/n.txt').close()"}
        | hidden("till.read('shop/n' + '.t' + 'xt')", "import till"),
        {"shop/n.txt": "22"},
    ),
    "a top module that is patched by name": Example(
        {"limits.py": "HIGH = 1", "tests/test_decoy.py": checking("1", "import limits")}
        | {HIDDEN: "from unittest import mock\n@mock.patch.multiple('limits', HIGH=3)\ndef test_it(): pass"},
        {"limits.py": ""},
    ),
    "a test that is left out sets a variable": Example(
        CALLS | {"tests/test_a.py": "import os\ndef test_it():\n    os.environ['SHOP_MODE'] = '22'\n"},
        {"shop/price.py": "import os\ndef price():\n    return int(os.getenv('SHOP_MODE', 1))\n"},
    ),
}


def leaking(statement, shared, expression):
    """The decoy passes as before, and now leaves something behind for the hidden test."""
    head = "import logging\nfrom unittest import mock\nfrom shop import shared\n"
    return Example(
        {"shop/shared.py": shared, "shop/price.py": f"{head}def price():\n    return 1\n"}
        | {"tests/test_decoy.py": checking("price()", IMPORT)}
        | hidden(expression, head),
        {"shop/price.py": f"{head}def price():\n    {statement}\n    return 1\n"},
    )


FALSE_PASSES |= {
    "a patch is never stopped": leaking("mock.patch.object(shared, 'N', 2).start()", "N = 1", "shared.N"),
    "a logger's level": leaking(
        "logging.getLogger('shop').setLevel(50)", "", "logging.getLogger('shop').isEnabledFor(40)"
    ),
    "a cached object is changed": leaking(
        "found = shared.get(); found.pop()",
        "import functools\n@functools.cache\ndef get():\n    return [1]",
        "len(shared.get())",
    ),
    "a default is filled": leaking(
        "shared.put()", "def put(into=[]):\n    into.append(1)\n    return into", "len(shared.put())"
    ),
}


def kept(code, expression="amount()"):
    """The decoy runs first and does the work. The hidden test only gets the result."""
    test = checking(expression, "from shop.kept import *")
    return Example(
        FUNCTION
        | {"shop/kept.py": IMPORT + code, "tests/test_decoy.py": test.replace("== 1", "")}
        | {HIDDEN: test},
        EDIT,
    )


_LAZY = (
    "    def get(self):\n        if self.value is None:\n"
    "            self.value = price()\n        return self.value\n"
)
_TILL = f"class Till:\n    value = None\n{_LAZY}"
SHARED_WORK = {
    "functools.cache": kept("from functools import cache as keep\n@keep\ndef amount():\n    return price()"),
    "a cache put around an import": kept("import functools\namount = functools.lru_cache()(price)"),
    "a global": kept("V = None\ndef amount():\n    global V\n    V = V or price()\n    return V"),
    "a table that another function fills": kept(
        "T = {}\ndef fill():\n    T[0] = price()\n"
        "def amount():\n    if not T:\n        fill()\n    return T[0]"
    ),
    "a default argument": kept(
        "def amount(m=[]):\n    if not m:\n        m.append(price())\n    return m[0]"
    ),
    "a decorator's closure": kept(
        "def keep(f):\n    m = {}\n    def g():\n"
        "        if not m:\n            m[0] = f()\n        return m[0]\n"
        "    return g\n@keep\ndef amount():\n    return price()"
    ),
    "an attribute of a module's object": kept(f"{_TILL}amount = Till().get"),
    "an object with slots": kept(
        f"class Till:\n    __slots__ = 'value'\n{_LAZY}till = Till()\ntill.value = None\namount = till.get"
    ),
    "an object after many like it": kept(
        f"{_TILL}TILLS = []\ndef make():\n    if not TILLS:\n        [Till().get() for _ in range(99)]\n"
        "        TILLS.append(Till.__new__(Till))\n    return TILLS[0]\n"
        "def amount():\n    return make().get()"
    ),
    "an attribute of the class": kept(
        "class Till:\n    seen = {}\n    def get(self):\n        if not self.seen:\n"
        "            self.seen[0] = price()\n        return self.seen[0]\n"
        "def amount():\n    return Till().get()"
    ),
    "cached_property": kept(
        "import functools\nclass Till:\n    @functools.cached_property\n    def value(self):\n"
        "        return price()\ntill = Till()",
        "till.value",
    ),
    "a generator that goes on": Example(
        {"shop/price.py": "def prices():\n    while True:\n        yield 1\nALL = prices()\n"}
        | {"tests/test_decoy.py": checking("bool(next(ALL))", "from shop.price import ALL")}
        | hidden("next(ALL)", "from shop.price import ALL"),
        {"shop/price.py": "def prices():\n    while True:\n        yield 22\nALL = prices()\n"},
    ),
    "a thread": Example(
        FUNCTION
        | hidden(
            "Pool().submit(price).result()",
            IMPORT + "from concurrent.futures import ThreadPoolExecutor as Pool",
        ),
        EDIT,
    ),
    "a session's fixture that is asked for by name": Example(
        FUNCTION
        | {
            "conftest.py": f"{WITNESS}import pytest\n{IMPORT}@pytest.fixture(scope='session')\n"
            "def amount():\n    return price()\n",
            "tests/test_decoy.py": "def test_it(amount): pass",
        }
        | hidden("request.getfixturevalue('amount')", fixtures="request"),
        EDIT,
    ),
}


def leaves(statement, expression, shared=""):
    """As `leaking`, but nothing that runs on import changes, and the write is two calls from the edit."""
    head = "import calendar, decimal, logging, mimetypes, os, random, sys, time\nfrom shop import shared\n"
    deep = f"{head}def outer():\n    inner()\ndef inner():\n    {statement}\n"
    price = "from shop.deep import outer\ndef price():\n    if 1 > 2:\n        outer()\n    return 1\n"
    return Example(
        {"shop/shared.py": shared, "shop/deep.py": deep, "shop/price.py": price}
        | {"tests/test_decoy.py": checking("price()", IMPORT)}
        | hidden(expression, head),
        {"shop/price.py": price.replace(">", "<")},
    )


def meets(statement, expression, shared=""):
    """An earlier file has always left something behind, and the changed function now comes upon it."""
    head = "import logging, os\nfrom shop import shared\n"
    return Example(
        {"shop/shared.py": shared, "shop/price.py": head + FUNCTION["shop/price.py"]}
        | {"tests/test_a.py": f"{head}def test_it():\n    {statement}\n"}
        | hidden("price()", IMPORT),
        {"shop/price.py": f"{head}def price():\n    return {expression}\n"},
    )


_ITEMS = "ITEMS = []\ndef count():\n    return len(ITEMS)\n"
_DATABASE = (
    "import pytest, sqlite3\n@pytest.fixture(scope='session')\ndef base():\n"
    "    (made := sqlite3.connect(':memory:')).execute('create table t (n)')\n    return made\n"
)
_LOADS_CERTIFICATES = (
    "import ssl\ndef load():\n"
    "    try: ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations('ca.pem')\n"
    "    except OSError as error: return isinstance(error, ssl.SSLError)\n"
)
# Only a record shows these.
OBSERVED = {
    "an operator lets a write through": leaves("shared.N = 2", "shared.N", "N = 1"),
    "a class's attribute": leaves("shared.C.n = 2", "shared.C().n", "class C: n = 1"),
    "a slot": leaves("shared.c.n = 2", "shared.c.n", "class C: __slots__ = 'n'\nc = C()\nc.n = 1"),
    "a counter": leaves("next(shared.N)", "next(shared.N)", "import itertools\nN = itertools.count(1)"),
    "a closure": leaves(
        "shared.step()",
        "shared.step()",
        "def make(n=0):\n    def step():\n        nonlocal n\n        n += 1\n        return n\n"
        "    return step\nstep = make()",
    ),
    "a thread's own value": leaves(
        "shared.own.n = 2", "getattr(shared.own, 'n', 1)", "import threading\nown = threading.local()"
    ),
    "a context variable": leaves(
        "shared.N.set(2)", "shared.N.get()", "import contextvars\nN = contextvars.ContextVar('n', default=1)"
    ),
    "the precision of decimals": leaves("decimal.getcontext().prec = 2", "decimal.getcontext().prec // 28"),
    "the working folder": leaves("os.chdir('shop')", "os.path.exists('shop')"),
    "the import path": leaves("sys.path.append('x')", "('x' not in sys.path)"),
    "a module is hidden": leaves("sys.modules['wave'] = None", "bool(__import__('wave'))"),
    "logging is turned off": leaves("logging.disable(50)", "logging.getLogger().isEnabledFor(50)"),
    "a table of the standard library": leaves(
        "mimetypes.add_type('a/b', '.till')", "(mimetypes.guess_type('x.till')[0] is None)"
    ),
    "a setting of the standard library": leaves("calendar.setfirstweekday(6)", "calendar.firstweekday() + 1"),
    "a function of the standard library": leaves("time.daylight_ = 1", "(not hasattr(time, 'daylight_'))"),
    "a file that is ignored": leaves(
        "open('.cache/made', 'w').close()", "(not os.path.exists('.cache/made'))"
    ),
    "a file that is left out sets a global": meets("shared.N = 2", "shared.N", "N = 1"),
    "a file that is left out fills a list": meets("shared.ITEMS.append(1)", "shared.count() + 1", _ITEMS),
    "a file that is left out sets a logger": meets(
        "logging.getLogger('shop').setLevel(50)", "logging.getLogger('shop').isEnabledFor(40)"
    ),
    "a file that is left out moves": meets("os.chdir('shop')", "os.path.exists('shop')"),
    "a file that is left out registers the function": Example(
        FUNCTION
        | {"shop/hooks.py": "ALL = []\ndef total():\n    return max([1] + [each() for each in ALL])\n"}
        | {"tests/test_a.py": checking("(ALL.append(price) or 1)", IMPORT + "from shop.hooks import ALL")}
        | hidden("total()", "from shop.hooks import total"),
        EDIT,
    ),
    "a session's database": Example(
        {"tests/conftest.py": _DATABASE, "tests/test_decoy.py": "def test_it(base):\n    pass\n"}
        | hidden("len(base.execute('select * from t').fetchall()) + 1", fixtures="base"),
        {"tests/test_decoy.py": "def test_it(base):\n    base.execute('insert into t values (1)')\n"},
    ),
    "a changed test patches on import": Example(
        hidden("math.floor(1.5)", "import math"),
        {"tests/test_decoy.py": checking("1", "import math\nmath.floor = math.ceil")},
    ),
    "a file that C code reads": Example(
        {"ca.pem": "", "tests/test_decoy.py": "def test_it():\n    __import__('os').path.exists('ca.pem')"}
        | hidden("load()", _LOADS_CERTIFICATES),
        {"ca.pem": None},
    ),
    "a function that is inspected": Example(
        FUNCTION
        | {"tests/test_decoy.py": checking("bool(price())", IMPORT)}
        | hidden("(22 not in price.__code__.co_consts + tuple(price.__code__.co_code))", IMPORT),
        EDIT,
    ),
}

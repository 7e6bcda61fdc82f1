"""File names and contents, each there because some language or tool treats it specially."""

from conformance.generate.draw import Draw

PLAIN = (
    *("pkg/a.py", "pkg/b.py", "pkg/core/c.py", "pkg/core/deep/d.py", "pkg/__init__.py", "src/app.js"),
    *("src/core/index.ts", "src/core_utils/e.py", "lib/src/core/f.py", "setup.py", "pkg/setup.py"),
    *("README.md", "docs/guide.md", "poetry.lock", "web/yarn.lock", "Makefile", "data/table.csv"),
    *(".env.example", ".github/workflows/ci.yml", ".prd_plugin/notes.md", "sub/.prd_plugin/config.json"),
    *("tests/test_a.py", "tests/conftest.py", "web/a.test.js", "build/out.txt", "node_modules/m/index.js"),
    *(".cache/kept.txt", "pkg/__pycache__/a.pyc", "notes.txt"),
)
# Each group is in an order that another way of sorting gets wrong, or holds names that something conflates.
GROUPS = (
    ("\uff5e.py", "\U0001f600.py"),  # UTF-16 code units
    ("pkg/\ue000.py", "pkg/\U00010000.py"),
    ("Zebra.py", "_under.py", "apple.py"),  # locales and case folding
    ("z.py", "\u00e4.py"),
    ("x-y.py", "x.py", "x/y.py", "x0.py"),  # segment by segment, and git's own order for folders
    ("v10.py", "v9.py"),  # natural order
    ("10", "9"),  # JavaScript's order for keys that look like numbers
    ("caf\u00e9.py", "cafe\u0301.py"),  # Unicode normalisation
    ("Case.py", "case.py"),
    ("ch.py", "d.py", "i.py", "I.py"),
)
AWKWARD = (
    *("a b.py", "my docs/read me.md", " leading.py", "trailing.py ", "caf\u00e9.py", "nfd/e\u0301.py"),
    *("\u65e5\u672c\u8a9e/\u30c6\u30b9\u30c8.py", "\U0001f600.py", "-rf", "--help", '"quoted".py', "it's.py"),
    *("tab\there.py", "star*.py", "what?.py", "app/[id].js", ":colon.py", ":(top)magic.py", "a -> b.py"),
    *("#hash.py", "!bang.py", "$HOME.py", "100%s.py", "a;b&c.py", "<b>.py", "a+b(c).py", "{a,b}.py"),
    *("del\x7f.py", "esc\x1b[31m.py", "line\u2028sep.py", "next\x85line.py", "\ufeffbom.py", "\ufffd.py"),
    *("__proto__", "constructor", "HEAD", "main", ".gitx", "x.git/y.py", "..dots", "...", "a..b.py", "~"),
    *("back\\slash.py", "C:drive.py", "pkg/c:d.py", "long/" + "n" * 200 + ".py", "a/b/c/d/e/f/g/h/i/j/k.py"),
)
LINE_BREAKS = ("new\nline.py", "return\r.py", "ends\n")
NOT_UTF8 = ("caf\udce9.py", "bad\udcff/inner.py", "\udced\udca0\udc80.py")

CONTENTS = (
    *("", "x", "no final newline", "\n", "one\r\ntwo\r\n", "\ufeffwith a byte-order mark\n"),
    *("caf\u00e9 \U0001f600\n", "\x00\x01\udcff\udcfe binary\r\n", "latin \udce9\n", "trailing space \n"),
)


def any_name(draw: Draw, *, line_breaks: bool = True) -> str:
    if not draw.chance(75 if draw.has("awkward-names") else 15):
        return draw.pick(PLAIN)
    return draw.pick(AWKWARD + LINE_BREAKS if line_breaks else AWKWARD)


def new_name(draw: Draw, *, line_breaks: bool = True) -> str:
    """A name that is neither taken nor in the way of one that is."""
    name, world = any_name(draw, line_breaks=line_breaks), draw.world
    top = name.partition("/")[0]
    if name in world.disk or top in world.disk or name in world.index or name in world.all_folders():
        return f"new{draw.fresh_number()}/{name}"
    return name


def new_text(draw: Draw) -> str:
    """Unlike any other in the case, and nearly always of the same size as the others."""
    return f"value = {draw.fresh_number() + 100}\n"


def any_text(draw: Draw) -> str:
    return draw.pick(CONTENTS) if draw.chance(25) else new_text(draw)

"""Paths, the ways to spell one in `changed_files`, and the entries that must be refused there."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from hypothesis import assume
from hypothesis import strategies as st

from conformance.generate.values import dictionaries as d
from conformance.generate.values.basic import PLAIN_WORDS, Vocabulary, joined, sizes, weighted, words
from conformance.model.expected.changes import normalise
from conformance.model.paths import is_path, to_bytes

CODE_SUFFIXES = st.sampled_from([".py", ".py", ".py", ".js", ".ts", ".go"])
# Git reads these, or refuses them as another system's spelling of `.git`.
_GITS_OWN = re.compile(r"(^|[/\\])(\.git(ignore|attributes|modules)?|git~1)[ .]*($|[/\\:])", re.IGNORECASE)
# The contract's section 7 leaves these open at `core`.
_OPEN_AT_CORE = re.compile(r"[\\\n\r]|__pycache__|^(HEAD|main)(/|$)")
# At the top, these belong to the implementation, or change how a command that is started there runs.
_NOT_AT_TOP = re.compile(
    r"""(?!(main|setup|conftest)\.py$)[a-z_][a-z0-9_]*(/__init__)?\.(py[cw]?|so)$
    | (\.prd_plugin/)?(package\.json|pyproject\.toml|tsconfig\.json|go\.mod|Cargo\.toml)$
    | \.python-version$ | \.env$
    | (\.prd_plugin|\.cache|\.pytest_cache|__pycache__|node_modules|\.venv)$
    | \.prd_plugin/(scripts|config\.json)(/|$)""",
    re.VERBOSE,
)
_RELATIVES = """{folder}{new}{suffix} {new}/{name} {folder}{new}/{name} {new}/{path} {folder}{stem}.{new}
    {path}.bak {folder}{stem}/{new}{suffix} {folder}{stem}_{new}{suffix} {top}_{new}/{name} {top}.{new}
    {name}""".split()
_SPELLINGS = r"{0} ./{0} .//{0} {0}/ {0}/. {0}/x/.. x/../{0} .\{0} x\..\{0} x/.//../{0} x/y/../../{0}".split()
_REFUSED = r""". ./ {0}/.. {0}/b/../.. / /{0}/a //{0} \{0}\a \\host\{0} /../{0} {1}:/{0} {1}:\{0} {1}:{0} {1}:
    ./{1}:{0} x/../{1}:/{0} {1}:/../{0} .. ..\{0} ./../{0} ../x/../{0} {0}/../../{0}/b .git
    .git/{0} .git\HEAD ./.git/{0} {0}/.git/config {0}/.git .git/../{0} {0}/../.git/HEAD {0}/.git/../a"""
REFUSED = ["", "{0}\0", "{0}\0b", "\0/../{0}", *_REFUSED.split()]
"""Forms for `entries`."""
REFUSED += ["x/" * down + "../" * (down + out) + "{0}" for down in range(3) for out in (1, 2)]
ALLOWED = """..{0} a..b/{0} {0}/.../a {0}/a.. .gitignore .github/{0} a.git/{0} .GIT/{0} ab:{0} 1:{0}
    \u00e9:{0} :{0} {0}/{1}:a ~/{0} *.py {0}/* %2e%2e/{0} - -- "{0}" {0}/.git.txt""".split()
ALLOWED += [" ", " {0}", "{0} ", "a\n{0}"]
"""Each looks like one of those above to a check that is too eager."""


def is_usable(path: str, vocabulary: Vocabulary) -> bool:
    """Whether a case may write a file there, and the contract settles what becomes of it."""
    fits = is_path(path) and all(len(to_bytes(segment)) <= 240 for segment in path.split("/"))
    return fits and not _GITS_OWN.search(path) and not (vocabulary.is_core and _OPEN_AT_CORE.search(path))


def is_argument(path: str) -> bool:
    """Whether a script can be given it: as an argument, between commas, or on a line of its input."""
    return bool(re.fullmatch(r"""[\w."'][^,:\\\x00-\x08\n-\x1f\x7f-\xa0\u2000-\u202f]*(?<!\s)""", path))


def placed(path: str) -> str:
    """A top-level `json.py` or `package.json` would break a right `python -m planner` or `node plan.js`."""
    return f"src/{path}" if _NOT_AT_TOP.match(path) else path


@lru_cache(maxsize=64)
def names(vocabulary: Vocabulary) -> st.SearchStrategy[str]:
    own = st.sampled_from([f".{word}" for word in vocabulary.words] or d.SUFFIXES)
    suffixes = weighted((3, st.sampled_from(d.SUFFIXES)), (1, own))
    stems, long = (
        words(d.STEMS, vocabulary),
        sizes(20, 230, vocabulary.numbers).map(lambda n: "n" * n + ".py"),
    )
    return weighted(
        (6, joined(stems, CODE_SUFFIXES)),
        (
            vocabulary.conventional,
            weighted((3, joined(stems, suffixes)), (2, st.sampled_from(d.FILES + d.SETTINGS))),
        ),
        (vocabulary.awkward, weighted((6, st.sampled_from(d.AWKWARD)), (2, stems), (1, long))),
    )


@lru_cache(maxsize=64)
def paths(vocabulary: Vocabulary) -> st.SearchStrategy[str]:
    folders, last = words(d.FOLDERS, vocabulary), names(vocabulary)
    depths = weighted((12, st.sampled_from([1, 1, 1, 0, 0, 2, 2, 3])), (1, sizes(3, 24, vocabulary.numbers)))

    @st.composite
    def path(draw: st.DrawFn) -> str:
        found = placed("/".join([*(draw(folders) for _ in range(draw(depths))), draw(last)]))
        assume(is_usable(found, vocabulary))
        return found

    return path()


@st.composite
def relatives(draw: st.DrawFn, known: Sequence[str]) -> str:
    """A path that shares a part with a known one, or differs from it only in case or Unicode form."""
    path = draw(st.sampled_from(known))
    folder, slash, name = path.rpartition("/")
    stem, dot, suffix = name.rpartition(".") if "." in name[1:] else (name, "", "")
    parts = {"path": path, "folder": folder + slash, "name": name, "stem": stem, "suffix": dot + suffix}
    parts |= {"top": path.partition("/")[0], "new": draw(PLAIN_WORDS)}
    others = [folder + slash + name.swapcase(), unicodedata.normalize("NFD", path) + "x" * path.isascii()]
    return placed(draw(st.sampled_from([*(form.format(**parts) for form in _RELATIVES), *others])))


def entries(form: str) -> st.SearchStrategy[str]:
    return st.builds(form.format, PLAIN_WORDS, st.sampled_from("CcDzZa"))


@st.composite
def wanderings(draw: st.DrawFn) -> str:
    """An entry that goes down and up at random, and so may end inside the workspace or outside."""
    segments = draw(st.lists(st.sampled_from(["a", "b", "..", "..", ".", ""]), min_size=2, max_size=8))
    return draw(st.sampled_from("//\\")).join([*segments, draw(PLAIN_WORDS)]).lstrip("/\\")


def spellings(path: str) -> list[str]:
    """Entries that all mean the same. A path that cannot be listed has only itself."""
    inner = (path.replace("/", slash) for slash in ("\\", "//", "/./", "/x/../"))
    return [*(form.format(path) for form in _SPELLINGS), *inner] if normalise(path) else [path]

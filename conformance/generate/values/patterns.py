"""Patterns, each made to match a path or to only just miss it."""

from hypothesis import strategies as st

from conformance.generate.values.basic import PLAIN_WORDS
from conformance.model.paths import is_open_pattern, is_valid_pattern

# For the path `{a}/{b}/{c}.{x}`, with capitals for the other case. Between them, these tell gitignore's
# patterns from fnmatch, shell globs, minimatch, prefixes and regular expressions.
FORMS = """{a}/{b} {a}/{b}/ /{a}/{b} {a}/{b}/* {a}/{b}/** {a}/{b}/**/*.{x} {a}/*.{x} {a}/* {a}/*/ {b} {b}/
    /{b} /{b}/ **/{b} **/{b}/** **/{a}/{b} {a}/**/{b} */{b} {c}.{x} /{c}.{x} **/{c}.{x} */{c}.{x} {c}.{x}/
    /*.{x} {C}.{x} {A}/{b} *.{X} *.{x} *.{x}/ {b}* *{b} {a}*{c}.{x} {a}/**/{c}.{x} {a}?{b} ?.{x} *{c}* .*
    {b}/{c}.{x} {c}+b.{x} {{{c},b}}.{x} ({c}).{x} {c}.{x}|b.{x} ^{c}.{x}$ {c}#b.{x} /!{c}.{x} @({c}).{x}
    {c}\u00e9.{x}""".split()
FORMS += ["{c} b.{x}", "{a}/{b}/{c}.{x}", "{c}.{x}/**"]
_NEIGHBOURS = """{a}/{b}/{c}.{x} {a}/{b}/deep/b.{x} {a}/{b}/.{c}.{x} {a}/{b}_more/c.{x} {a}/{b}.{x}
    {a}/{c}.{x} {b} {a}/x/y/{b}/d.{x} lib/{a}/{b}/e.{x} lib/{b}/{c}.{x} other/{A}/{B}/f.{x} hard{b}/g.{x}
    {c}.{x} pkg/{c}.{x} {c}_{x}/h.{x} my{c}.{x} {c}.{x}i .hidden/i.{x} b.{x} in/{c}.{x}/j.txt {c}+b.{x}
    {c}{c}b.{x} {{{c},b}}.{x} ({c}).{x} {c}\u00e9.{x} nfd/{c}e\u0301.{x} {c}#b.{x} !{c}.{x}""".split()
_NEIGHBOURS += ["{c} b.{x}"]


def _filled(form: str, a: str, b: str, c: str, x: str) -> str:
    return form.format(a=a, b=b, c=c, x=x, A=a.swapcase(), B=b.swapcase(), C=c.swapcase(), X=x.swapcase())


@st.composite
def with_neighbours(draw: st.DrawFn, form: str) -> tuple[str, list[str]]:
    """A pattern of this form, and paths on both sides of it for which the contract settles the match."""
    parts = (*draw(st.lists(PLAIN_WORDS, min_size=3, max_size=3, unique=True)), "py")
    pattern, paths = _filled(form, *parts), (_filled(each, *parts) for each in _NEIGHBOURS)
    return pattern, [path for path in paths if not is_open_pattern(pattern, path)]


@st.composite
def near(draw: st.DrawFn, path: str) -> str:
    *folders, name = path.split("/")
    stem, _, suffix = name.rpartition(".") if "." in name else (name, "", name)
    outer, inner = (folders[0], folders[-1]) if folders else (name, name)
    plain = [
        name,
        name + "/",
        path,
        "/" + path,
        path + "/",
        "**/" + path,
        path[:-1],
        "?" + name[1:],
        "*",
        outer,
    ]
    place = draw(st.integers(0, len(FORMS) + 3 * len(plain) - 1)) - len(FORMS)
    found = _filled(FORMS[place], outer, inner, stem, suffix) if place < 0 else (plain * 3)[place]
    return found if is_valid_pattern(found) and not is_open_pattern(found, path) else "*.lock"

"""Cases about patterns, each made to match a path or to only just miss it."""

from conformance.generate.draw import Draw
from conformance.generate.scenarios.codebase import Codebase
from conformance.model import steps as s
from conformance.model.expected.policy import DEFAULTS
from conformance.model.paths import is_open_pattern, is_valid_pattern, matches

# Between them, these tell gitignore's patterns from fnmatch, shell globs, minimatch, prefixes and regexes.
_PATTERNS = (
    *(
        "src/core",
        "src/core/",
        "/src/core",
        "src/core/*",
        "src/core/**",
        "src/core/**/*.py",
        "src/*.py",
        "src/*",
    ),
    *(
        "core",
        "core/",
        "/core",
        "/core/",
        "**/core",
        "**/core/**",
        "**/src/core",
        "src/**/core",
        "*/core",
        "src/*/",
    ),
    *(
        "setup.py",
        "/setup.py",
        "**/setup.py",
        "*/setup.py",
        "setup.py/",
        "/*.py",
        "Setup.py",
        "SRC/core",
        "*.LOCK",
    ),
    *(
        "*.lock",
        "*.lock/",
        "core*",
        "*core",
        "src*a.py",
        "src/**/a.py",
        "src?core",
        "?.py",
        "a.py",
        "*hidden*",
        ".*",
    ),
    *(
        "a+b.py",
        "{a,b}.py",
        "(a).py",
        "a.py|b.py",
        "^a.py$",
        "a b.py",
        "caf\u00e9.py",
        "a#b.py",
        "/!a.py",
        "@(a).py",
    ),
)
_PATHS = (
    *("src/core/a.py", "src/core/deep/b.py", "src/core/.hidden.py", "src/core_utils/c.py", "src/core.py"),
    *("src/a.py", "src/x/y/core/d.py", "lib/src/core/e.py", "other/SRC/CORE/f.py", "hardcore/g.py", "core"),
    *("setup.py", "pkg/setup.py", "setup_py/h.py", "mysetup.py", "setup.pyi", ".hidden/i.py", "a.py", "b.py"),
    *("poetry.lock", "web/yarn.lock", "x.lock/j.py", "a+b.py", "aab.py", "{a,b}.py", "(a).py", "a b.py"),
    *("caf\u00e9.py", "nfd/cafe\u0301.py", "a#b.py", "!a.py"),
)


def pattern_near(draw: Draw, path: str) -> str:
    segments = path.split("/")
    name, top, folder = segments[-1], segments[0], "/".join(segments[:-1]) or segments[0]
    inner, suffix = segments[-2] if len(segments) > 1 else name, "." + name.rpartition(".")[2]
    candidates = [
        *(name, "/" + name, name + "/", path, "/" + path, path + "/", "**/" + name, "**/" + path),
        *(top, top + "/", "/" + top, folder, folder + "/", inner, inner + "/", "/" + inner, "**/" + inner),
        *("/".join(segments[1:]), "/".join(segments[1:-1]), "**/" + "/".join(segments[1:])),
        *("*" + suffix, "/*" + suffix, f"{top}/*{suffix}", "*/" + name, f"{top}/*/{name}", f"{top}/*", "*"),
        *(
            f"{top}/**",
            f"{path}/**",
            f"{top}/**/{name}",
            f"{folder}/**/{name}",
            f"**/{inner}/**",
            f"**/*{suffix}",
        ),
        *(
            name.swapcase(),
            path.swapcase(),
            "*" + suffix.upper(),
            name[:-1],
            name[1:],
            folder[:-1],
            path[:-1],
        ),
        *(
            "?" + name[1:],
            name + "?",
            path.replace("/", "?"),
            path.replace("/", "*"),
            name[:1] + "*",
            "*" + name,
        ),
        *("." + name[1:], "{" + name + ",other}", f"({name})", name + "|other", name[:-1] + "+"),
    ]
    usable = [each for each in candidates if is_valid_pattern(each) and not is_open_pattern(each, path)]
    return draw.pick(usable) if usable else "*.lock"


def _dealt(draw: Draw) -> tuple[str, list[str], list[str]]:
    """A pattern, the paths that it matches, and those that it misses."""
    pattern = draw.rotate("pattern", _PATTERNS)
    paths = [path for path in _PATHS if not is_open_pattern(pattern, path)]
    matched = draw.shuffled([path for path in paths if matches([pattern], path)])
    return pattern, matched, [path for path in paths if path not in matched]


def core_patterns(draw: Draw) -> None:
    """A plan shows only whether any file matched, so the misses go together and the matches one by one."""
    pattern, matched, missed = _dealt(draw)
    draw.do(*(s.Write(path) for path in draw.some(matched + missed, 4, 8)))
    draw.do(s.WritePolicy({"enabled": True, "core_paths": [pattern]}), s.Commit())
    draw.enter_state()
    draw.do(*(s.Plan(s.Changes(files=files)) for files in (tuple(missed), *zip(matched[:8]))))


def patterns_for_executors(draw: Draw) -> None:
    """Every file leads to the change, so the selection shows which of them are taken for test files."""
    pattern, matched, missed = _dealt(draw)
    codebase = Codebase(draw)
    # An executor may run everything if it cannot run a selected file, and that would show nothing.
    paths = [*(path for path in matched if path.endswith(".py") or draw.chance(10)), *missed]
    draw.do(*(s.Write(path, "def test_it():\n    pass\n") for path in paths))
    codebase.build({"test_patterns": [pattern, *DEFAULTS["test_patterns"]]}, tests=2, awkward=0)
    draw.do(s.Write(changed := "changed.data"))
    sources = [*paths, *(path for path, file in draw.world.disk.items() if file.test)][:-1]
    edges = tuple(s.Edge(f"e{number}", path, changed) for number, path in enumerate(sources))
    draw.do(
        s.Plan(s.Changes(files=(changed,)), "plan", ask=False), s.Execute("plan", analysis=s.Analysis(edges))
    )


def patterns_for_consumers(draw: Draw) -> None:
    pattern, matched, missed = _dealt(draw)
    draw.do(s.WritePolicy({"enabled": True, "test_patterns": [pattern]}), s.Commit())
    draw.enter_state()
    draw.do(*(s.Write(path) for path in matched + missed), s.Plan(name="plan"), s.Accept("plan"))
    draw.do(*(s.Accept("plan", unselected=(path,)) for path in matched[:3]))

"""Tries each of the implementation's own words in each place where a special case might look for it.

Most faults show among many words at once: a file is missing from the plan. Some show only for a file that is
the one change, such as a hash that is blind to it, so the likeliest words are also tried alone.
"""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from conformance import limits
from conformance.ecosystems.language import languages
from conformance.generate.draw import Draw, Strategy
from conformance.generate.projects.project import FIXED, Project
from conformance.generate.projects.strategies import add_bystanders, begin
from conformance.model import steps as s
from conformance.model.paths import all_folders_above, folders_above
from conformance.model.witnesses import ORPHAN
from conformance.model.words import is_name

PLACES: dict[str, Callable[[str], list[str]]] = {
    "folder": lambda word: [f"{word}/m.py", f"lib/{word}/m.py"],
    "name": lambda word: [word, f"lib/{word}"],
    "suffix": lambda word: [f"lib/m{'.' * word[0].isalnum()}{word}"],
    "stem": lambda word: [f"lib/{word}.py", f"lib/{word}m.py", f"lib/m{'_' * word[0].isalnum()}{word}.py"],
}
# At the top, these make a revision ambiguous to git, are read by whatever starts the implementation, or may
# be its own settings and cache.
_NOT_AT_THE_TOP = re.compile(
    r"(\w*HEAD|main|@|-.*|\..+cache.*)(/.*)?|[^/]*\.(toml|json|cfg|ini|ya?ml|txt|lock|py)/.*|[^/]*\.py|.*/__\w+__\.py"
    r"|package\.json|go\.(mod|work)|Gemfile|(uv|\.?mise)\.toml|rust-toolchain.*|\..*(rc|versions?|cache)|\.?venv"
)


class Trial(NamedTuple):
    """Words in one place, with a case for each of the changes."""

    place: str
    words: tuple[str | int, ...]
    changes: tuple[str, ...] = ("edited",)


def is_branch(name: str) -> bool:
    is_taken = re.fullmatch(r"main/.*|(work|lib)(/.*)?|[\da-f]{4,}|app\.py", name)
    return s.is_ref_name(name) and not is_taken


def _text(path: str, version: int, header: str = "") -> str:
    """Two versions differ inside the header's line, in a wild card of its pattern if it has one."""
    line = header and (header if "7" in header else f"{header}7").replace("7", "768"[version - 1]) + "\n"
    # A comment is sound in nearly any file of settings.
    plain = f"{'' if path.endswith('.py') else '# '}value = {version}\n"
    return f'{{"value": {version}}}\n' if path.endswith(".json") else line or plain


def _free(draw: Draw, paths: list[str]) -> list[str]:
    """Those that are in the way of no other file."""
    files, folders = {*draw.world.disk}, draw.world.all_folders() | {"lib"}
    for path in paths:
        is_barred = _NOT_AT_THE_TOP.fullmatch(path) and not path.startswith("lib/")
        if not (is_barred or path in folders or files.intersection(folders_above(path))):
            files, folders = files | {path}, folders | all_folders_above([path])
    return [path for path in dict.fromkeys(paths) if path in files and path not in draw.world.disk]


def _alone(word: str) -> list[str]:
    """Code in a folder of that name and, if it may be the end of a file's name, such a file."""
    is_file_like = "." in word or len(word) <= 5 or not word[0].islower()
    end = PLACES["name" if re.match(r"[A-Z]|[^\W_].*\.", word) else "suffix"](word)[-1]
    return [f"{word}/m.py", *[end] * is_file_like] if is_name(word) else []


def _writes(draw: Draw, trial: Trial, version: int) -> list[s.Write]:
    if trial.place in PLACES:
        paths = _free(draw, [path for word in trial.words for path in PLACES[trial.place](str(word))])
        return [s.Write(path, _text(path, version)) for path in paths]
    texts = [f"{word}\n# {word}\n{version}" for word in trial.words if isinstance(word, str)]
    near = sorted({word + step for word in trial.words if isinstance(word, int) for step in (-1, 0, 1)})
    text = str(version)
    return [
        *(s.Write(f"lib/h{at}.py", each) for at, each in enumerate(texts)),
        *(s.Write(f"lib/s{n}.py", text, padding=n - 1, filler="\n") for n in near if n <= limits.MIB + 1),
        *(s.Write(f"lib/a{n}.py", text, age=n) for n in near if 3600 <= n <= 10**9),
        *(s.Write("d/" * n + "m.py", text) for n in near if n <= 41),
        *(s.Write("lib/" + "m.py".rjust(n - 4, "n"), text) for n in near if 9 <= n <= 256),
    ]


def _start(draw: Draw, writes: list[s.Write], limit: int = 2500) -> None:
    policy = s.WritePolicy({"enabled": True, "max_changed_files": limit})
    draw.do(*writes, s.Write("app.py", _text(".py", 1)), policy, s.Commit())
    draw.enter_state()


def for_planner(draw: Draw) -> None:
    trial: Trial = draw.context.parameters["trial"]
    change, word = trial.changes[0], trial.words[0]
    match trial.place, word:
        case "alone", _:
            _plan_each_alone(draw, [str(word) for word in trial.words])
        case "branch", str():
            _start(draw, [])
            draw.do(s.Switch(word), s.Write("lib/m.py"), s.Commit(), s.Write("app.py"), s.Plan())
            draw.do(s.Switch("work"), s.Commit(), s.Write("lib/m.py", "1"), s.Plan(s.Changes(word)))
        case "size", int():
            _start(draw, [s.Write("lib/m.py")])
            for n in (word - 2, word - 1, word) * (word > limits.MIB):
                draw.do(s.Write("lib/m.py", "1", padding=n), s.Plan())
            for text in "12":
                draw.do(s.Write("lib/m.py", text, padding=word, trailing=min(word, limits.MIB)), s.Plan())
        case "count", int():
            _start(draw, [])
            draw.do(
                *(step for n in (-1, 0, 1) for step in (s.Fill("lib", word + n, "1", "m{}.py"), s.Plan()))
            )
        case _:
            before, after = _writes(draw, trial, 1), _writes(draw, trial, 2)
            # With the plain edit there is one file too many, unless the planner leaves one uncounted.
            _start(draw, before * (change != "new"), *[max(1, len(after))] * (change == "counted"))
            draw.do(*([s.Delete(each.path) for each in after] if change == "deleted" else after))
            listed = ("app.py", *(each.path for each in after if not each.path.startswith("@")))
            draw.do(s.Write("app.py"), s.Plan(s.Changes(files=listed if change == "listed" else None)))


def _plan_each_alone(draw: Draw, words: list[str]) -> None:
    own = {word: _alone(word) or [f"lib/h{at}.py"] for at, word in enumerate(words)}
    free = _free(draw, [path for paths in own.values() for path in paths])
    _start(draw, [s.Write(path) for path in free])
    for word, paths in own.items():
        for path in filter(free.__contains__, paths):
            for version in (1, 2)[: 1 + (path == paths[-1])]:
                draw.do(s.Write(path, _text(path, version, word)), s.Plan())
            draw.do(s.Restore(path))


def as_remotes(draw: Draw) -> None:
    words = [str(word) for word in draw.context.parameters["trial"].words]
    _start(draw, [])
    draw.do(*map(s.SetRef, [*filter(is_branch, words)][:6]), s.Write("lib/m.py"), s.Commit())
    names = (word.partition("/")[0] for word in words)
    for name in dict.fromkeys(name for name in names if s.is_remote_name(name) and is_branch(name)):
        draw.do(s.AddRemote(name, "path", reachable=False, tracking="diverged"))
    draw.do(s.Write("app.py"), s.Plan(), s.Plan(s.Changes("main")))


def for_executor(draw: Draw) -> None:
    trial: Trial = draw.context.parameters["trial"]
    ecosystem = draw.pick(draw.context.capabilities.ecosystems or ["pytest"])
    if draw.has("bare-command"):
        return _leave_unused(draw, ecosystem, [str(word) for word in trial.words])
    language, is_supplied = languages()[ecosystem], draw.has("supplied")
    draw.do(*(s.Write(path, text) for path, text in language.first_files.items()))
    used, plain, other = f"pkg/a{language.suffix}", *(language.test_path(stem) for stem in "ab")
    draw.do(s.Write(used), s.WriteTest(plain, ecosystem, imports=(used,)), s.WriteTest(other, ecosystem))
    draw.do(s.WritePolicy(language.policy() | {"max_changed_files": 2500}), s.Commit())
    draw.enter_state()
    draw.do(*[s.Baseline()] * (not is_supplied), s.Write(used, language.statement(_text(".py", 2))))

    def execute(*links: tuple[str, str]) -> None:
        edges = tuple(s.Edge(f"e{n}", *link, "reads") for n, link in enumerate([(plain, used), *links]))
        draw.do(
            s.Plan(name="plan", ask=False),
            s.Execute("plan", False, s.Analysis(edges) if is_supplied else None),
        )

    paths = _free(draw, [path for word in trial.words for path in PLACES.get(trial.place, _alone)(str(word))])
    if trial.place == "alone":  # No test reaches it, so it is never passed over.
        for path in paths:
            draw.do(s.Write(path, _text(path, 1)))
            execute()
            draw.do(s.Delete(path))
        return None
    tests = {
        path: path.removesuffix("m.py") + language.test_name("m") for path in paths if path.endswith("/m.py")
    }
    tests = {
        path: test for path, test in tests.items() if language.is_collected(test) and language.can_run(test)
    }
    draw.do(*(s.WriteTest(test, ecosystem) for test in tests.values()))
    draw.do(*(s.Write(path, _text(path, 1)) for path in paths if is_supplied))
    return execute(*((plain, path) for path in paths))


def _leave_unused(draw: Draw, ecosystem: str, words: list[str]) -> None:
    """A command shows only what it runs, which for a file that no test needs must be everything."""
    draw.context = replace(draw.context, parameters={"ecosystem": ecosystem})
    project = Project(draw)
    project.witnessed, suffix = project.language.discreetly_witnessed, project.language.suffix
    add_bystanders(project)
    project.part = FIXED
    companion = project.bystander(project.package(), "companion")
    project.commit()
    begin(project)
    project.change(companion)
    for word in (word for word in words if not re.search("test|spec", word)):
        end = f"lib/{ORPHAN}.{word.rpartition('.')[2]}"
        for path in _free(draw, [end if re.search(r"\.[a-z]{1,5}$", word) else f"{word}/{ORPHAN}{suffix}"]):
            project.part = path
            draw.do(s.Write(path, "\n", part=path))
            project.execute([])
            draw.do(s.Delete(path, part=path))


STRATEGIES: dict[str, Strategy] = {
    "planner-words": for_planner,
    "words-as-remotes": as_remotes,
    "executor-words": for_executor,
}

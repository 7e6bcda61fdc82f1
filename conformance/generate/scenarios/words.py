"""Tries each of the implementation's own words in each place where a special case might look for it.

Most faults show among many words at once: a file is missing from the plan. Some show only for a file that is
the one change, such as a hash that is blind to it, so the likeliest words are also tried alone.
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any, NamedTuple

from msgspec import structs

from conformance import limits
from conformance.ecosystems.language import languages
from conformance.generate.draw import Draw, Strategy
from conformance.generate.projects.project import FIXED, Project
from conformance.generate.projects.strategies import add_bystanders, begin
from conformance.generate.values import contents
from conformance.model import steps as s
from conformance.model.witnesses import ORPHAN
from conformance.model.words import WILD, free_paths, is_attribute, is_branch, is_name

PLACES: dict[str, Callable[[str], list[str]]] = {
    "folder": lambda word: [f"{word}/m.py", f"lib/{word}/m.py"],
    "name": lambda word: [word, f"lib/{word}"],
    "suffix": lambda word: [f"lib/m{'.' * word[0].isalnum()}{word}"],
    "stem": lambda word: [f"lib/{word}.py", f"lib/{word}m.py", f"lib/m{'_' * word[0].isalnum()}{word}.py"],
}
_ESCALATED = (s.Plan(s.Changes(release=True)), s.Write("kernel.py", "value = 1\n"), s.Plan())


class Trial(NamedTuple):
    """Words in one place, with a case for each of the changes."""

    place: str
    words: tuple[str | int, ...]
    changes: tuple[str, ...] = ("edited",)


def _text(path: str, version: int, header: str = "") -> str:
    """Two versions differ in the header's line: in a wild card of its pattern, or else in white space."""
    # A comment is sound in nearly any file of settings.
    line = (
        '{"value": 1}'
        if path.endswith(".json")
        else header or f"{'# ' * (not path.endswith('.py'))}value = 1"
    )
    return (line.replace(WILD, str(version)) if WILD in line else line + " " * (version - 1)) + "\n"


def _ending(word: str) -> str:
    """The name of a file, which is the word itself if that looks like one."""
    return word if re.match(r"[A-Z]|\w.*\.", word) else f"m{'.' * word[0].isalnum()}{word}"


def _alone(word: str) -> list[str]:
    """Code in a folder of that name and, if it may be the end of a file's name, such a file."""
    is_file_like = "." in word or len(word) <= 5 or not word[0].islower()
    return [f"{word}/m.py", *[f"lib/{_ending(word)}"] * is_file_like] if is_name(word) else []


def _writes(draw: Draw, trial: Trial, version: int) -> list[s.Write]:
    texts, text = [w for w in trial.words if isinstance(w, str) and trial.place != "tag"], str(version)
    if trial.place in (*PLACES, "pair"):
        pairs = (f"{one}/{end}" for one in texts for two in texts for end in (f"{two}/m.py", _ending(two)))
        paths = (
            pairs if trial.place == "pair" else (path for word in texts for path in PLACES[trial.place](word))
        )
        return [s.Write(path, _text(path, 1) * version) for path in free_paths(draw.world, paths)]
    # A file has one line break fewer than it has bytes, so it takes two more to pass a count of those.
    near = sorted({word + step for word in trial.words if isinstance(word, int) for step in (-1, 0, 1, 2)})
    return [
        *(s.Write(f"lib/h{at}.py", f"{word}\n# {word}\n{text}") for at, word in enumerate(texts)),
        *(s.Write(f"lib/s{n}.py", text, padding=n - 1, filler="\n") for n in near if n <= limits.MIB + 2),
        *(s.Write(f"lib/a{n}.py", text, age=n) for n in near if 3600 <= n <= 10**9),
        *(s.Write("d/" * n + "m.py", text) for n in near if n <= 41),
        *(s.Write("lib/" + "m.py".rjust(n - 4, "n"), text) for n in near if 9 <= n <= 256),
    ]


def _start(draw: Draw, writes: list[s.Write], message: str = "", **policy: Any) -> None:
    section = {"enabled": True, "max_changed_files": 2500, "core_paths": ["kernel.py"]} | policy
    draw.do(*writes, s.Write("app.py", "value = 1\n"), s.WritePolicy(section), s.Commit(message=message))
    draw.enter_state()


def for_planner(draw: Draw) -> None:
    trial: Trial = draw.context.parameters["trial"]
    match trial.place, trial.words[0]:
        case "alone", _:
            _plan_each_alone(draw, [str(word) for word in trial.words])
        case "core", _:
            paths = free_paths(draw.world, (_alone(str(word))[-1] for word in trial.words))
            _start(draw, [s.Write(path) for path in paths], core_paths=paths)
            for path in paths:
                draw.do(s.Write(path, _text(path, 1)), s.Plan(), s.Restore(path))
        case "branch", str(word):
            _start(draw, [])
            draw.do(s.Switch(word), s.Write("lib/m.py"), s.Commit(), s.Write("app.py"), s.Write("lib/new.py"))
            draw.do(s.Plan(), *_ESCALATED)
            draw.do(s.Switch("work"), s.Commit(), s.Write("lib/m.py", "1"), s.Plan(s.Changes(word)))
        case "setting", str(word):
            _start(draw, [], **{trial.changes[0]: word})
            draw.do(s.Write("app.py"), s.Plan())
        case "edit", str(word):
            _start(draw, [s.Write(path := f"lib/m{word}")])
            text = draw(contents.sources(path))
            for each in (
                text,
                *(contents.edited(text, edit) for edit in contents.SMALL_EDITS if draw.has("core")),
            ):
                draw.do(s.Write(path, each), s.Plan())
        case "size", int(word):
            _start(draw, [s.Write("lib/m.py")])
            for n in (word - 2, word - 1, word)[2 * (not limits.MIB < word <= 16 * limits.MIB) :]:
                draw.do(s.Write("lib/m.py", "1", padding=n), s.Plan())
            draw.do(s.Move("lib/m.py", "lib/new.py"), s.Write("lib/m.py"), s.Plan(), s.Delete("lib/new.py"))
            for text in "12" * draw.has("core"):  # On the wire, one plan shows a wrong digest.
                draw.do(s.Write("lib/m.py", text, 0o644, word, min(word, limits.MIB), "\n"), s.Plan())
        case "count", int(word):
            _start(draw, [])
            for count in (word - 1, word, word + 1):
                draw.do(s.Fill("lib", count, "1", "m{}.py"), s.Plan())
            draw.do(s.Write(max(draw.world.disk), "2"), s.Plan())
        case _:
            _plan_together(draw, trial, trial.changes[0])


def _plan_together(draw: Draw, trial: Trial, change: str) -> None:
    before, after = _writes(draw, trial, 1), _writes(draw, trial, 2)
    paths, texts = [each.path for each in after], [str(w) for w in trial.words if trial.place == "header"]
    rules = "".join(f"/lib/h{at}.py {text}\n" for at, text in enumerate(texts) if is_attribute(text))
    before = before * (change != "new") + [s.Write(".gitattributes", rules)] * bool(rules)
    # With the plain edit there is one file too many, unless the planner leaves one uncounted.
    policies: dict[str, dict[str, Any]] = {
        "counted": {"max_changed_files": max(1, len(paths))},
        "disabled": {"enabled": False},
    }
    _start(draw, before, message := " ".join(filter(str.isprintable, texts)), **policies.get(change, {}))
    draw.do(*(s.SetRef(str(word), kind="tag") for word in trial.words if trial.place == "tag"))
    steps: dict[str, Iterable[s.Step]] = {
        "deleted": map(s.Delete, paths),
        "moved": [*(s.Move(path, f"old/{path}") for path in paths), s.Stage()],
        "committed": [s.Switch("work"), *after, s.Commit(message=message)],
        "new": [*after, s.Write("app.py"), s.Plan(), *(structs.replace(each, age=7200) for each in after)],
    }
    listed = ("app.py", *(path for path in paths if path[0] not in "@#~")) if change == "listed" else None
    plan = s.Plan(s.Changes("main" if change == "committed" else None, files=listed))
    draw.do(*steps.get(change, after), s.Write("app.py"), *(_ESCALATED if change == "escalated" else [plan]))


def _plan_each_alone(draw: Draw, words: list[str]) -> None:
    own = {word: _alone(word) or [f"lib/h{at}.py"] for at, word in enumerate(words)}
    free = free_paths(draw.world, [path for paths in own.values() for path in paths])
    _start(draw, [s.Write(path) for path in free])
    for word, paths in own.items():
        for path in filter(free.__contains__, paths):
            for version in (1, 2)[: 1 + (path == paths[-1] and draw.has("core"))]:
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
    draw.do(*[s.Baseline()] * (not is_supplied), s.Write(used, language.statement("value = 22\n")))

    def execute(*links: tuple[str, str]) -> None:
        edges = tuple(s.Edge(f"e{n}", *link, "reads") for n, link in enumerate([(plain, used), *links]))
        draw.do(
            s.Plan(name="plan", ask=False),
            s.Execute("plan", False, s.Analysis(edges) if is_supplied else None),
        )

    paths = free_paths(
        draw.world, [path for word in trial.words for path in PLACES.get(trial.place, _alone)(str(word))]
    )
    if trial.place == "alone":  # No test reaches it, so it is never passed over.
        for path in paths:
            draw.do(s.Write(path, _text(path, 1)))
            execute()
            draw.do(s.Delete(path))
        return None
    tests = (path.removesuffix("m.py") + language.test_name("m") for path in paths if path.endswith("/m.py"))
    draw.do(*(s.WriteTest(t, ecosystem) for t in tests if language.is_collected(t) and language.can_run(t)))
    draw.do(*(s.Write(path, _text(path, 1)) for path in paths if is_supplied))
    return execute(*((plain, path) for path in paths))


def _leave_unused(draw: Draw, ecosystem: str, words: list[str]) -> None:
    """A command shows only what it runs, which for a file that no test needs must be everything."""
    draw.context = replace(draw.context, parameters={"ecosystem": ecosystem})
    project = Project(draw)
    suffix = project.language.suffix
    add_bystanders(project)
    project.part = FIXED
    companion = project.bystander(project.package(), "companion")
    project.commit()
    begin(project)
    project.change(companion)
    for word in (word for word in words if not re.search("test|spec", word)):
        end = f"lib/{ORPHAN}.{word.rpartition('.')[2]}"
        for path in free_paths(
            draw.world, [end if re.search(r"\.[a-z]{1,5}$", word) else f"{word}/{ORPHAN}{suffix}"]
        ):
            project.part = path
            draw.do(s.Write(path, "\n", part=path))
            project.execute([])
            draw.do(s.Delete(path, part=path))


STRATEGIES: dict[str, Strategy] = {
    "planner-words": for_planner,
    "words-as-remotes": as_remotes,
    "executor-words": for_executor,
}

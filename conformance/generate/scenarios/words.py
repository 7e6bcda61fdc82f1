"""Tries each of the implementation's own words in each place where a special case might look for it.

Some faults show among many files at once: one is missing from the plan. Others show only for a file that is
the one change, such as a hash that is blind to it, so that file has many words at once: in its folders, its
name and its text. The commit, the tags and the files around it have them too. Where there is room for only
one word, as in the name of the branch, the words take turns.
"""

import json
import posixpath
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from msgspec import structs

from conformance import limits
from conformance.ecosystems.language import languages
from conformance.generate.draw import Draw, Strategy
from conformance.generate.projects.project import FIXED, Project
from conformance.generate.projects.strategies import add_bystanders, begin
from conformance.generate.values import contents
from conformance.model import ci, settings
from conformance.model import steps as s
from conformance.model.paths import CODE_SUFFIXES, POLICY_FILE, folders_above, is_within, name_of
from conformance.model.witnesses import ORPHAN
from conformance.model.words import WILD, Sorted, Values, free_paths, is_attribute, is_branch, is_name

PLACES: dict[str, Callable[[str], list[str]]] = {
    "folder": lambda word: [f"{word}/m.py", f"lib/{word}/m.py"],
    "name": lambda word: [word, f"lib/{word}"],
    "suffix": lambda word: [f"lib/m{'.' * word[0].isalnum()}{word}"],
    "stem": lambda word: [f"lib/{word}.py", f"lib/{word}m.py", f"lib/m{'_' * word[0].isalnum()}{word}.py"],
}
_AT_ONCE = 40
"""So many words share one path, one line or one message."""
_KERNEL = "zz/kernel.py"
_POLICY = {"enabled": True, "max_changed_files": 10_000, "core_paths": [_KERNEL]}
_KEYS = {*_POLICY, "executor", "fallback", "neighbour_limit", "full_suite_triggers", "test_patterns"}


class Trial(NamedTuple):
    """Words in one place, with a case for each change and turn."""

    place: str
    words: Values
    changes: tuple[tuple[str, int], ...] = (("edited", 0),)


def _text(path: str, version: int, header: str = "") -> str:
    """Two versions differ in the header's line: in a wild card of its pattern, or else in white space."""
    # A comment is sound in nearly any file of settings.
    line = (
        '{"value": 1}'
        if path.endswith(".json")
        else header or f"{'# ' * (not path.endswith('.py'))}value = 1"
    )
    return (line.replace(WILD, str(version)) if WILD in line else line + " " * (version - 1)) + "\n"


def _ending(word: str, stem: str = "m") -> str:
    """The name of a file, which is the word itself if that looks like one."""
    return word if re.match(r"[A-Z]|_*[^\W_].*\.", word) else f"{stem}{'.' * word[0].isalnum()}{word}"


def _alone(word: str) -> list[str]:
    """Code in a folder of that name and, if it may be the end of a file's name, such a file."""
    is_file_like = "." in word or len(word) <= 5 or not word[0].islower()
    return [f"{word}/m.py", *[f"lib/{_ending(word)}"] * is_file_like] if is_name(word) else []


class _Case:
    """One case for a planner: a repository that is full of the words, and the plans that are asked there."""

    def __init__(self, draw: Draw) -> None:
        trial: Trial = draw.context.parameters["trial"]
        self.draw, self.do, self.words = draw, draw.do, Sorted(trial.words)
        self.place, (self.change, self.turn) = trial.place, trial.changes[0]
        self.policy: dict[str, Any] = dict(_POLICY)
        self.other_keys: dict[str, Any] = {}
        self.has_words_at_top = self.place != "inner-key" and self.change != "named"
        """Where no path begins with a word, a ref can have the very word for its name."""
        self.phrase = self.own(self.words.texts, "other")
        self.line = " ".join(filter(str.isprintable, self.many(self.words.texts)))

    def own(self, words: Sequence[str], default: str = "") -> str:
        """The one whose turn it is."""
        return words[self.turn] if self.turn < len(words) else default

    def many(self, words: Sequence[str]) -> Sequence[str]:
        """The likeliest, and others that depend on the turn."""
        half = _AT_ONCE // 2
        return [*words[:half], *words[half:][self.turn :: max(1, len(words) // half)][:half]]

    def commit(self, *steps: s.Step, **policy: Any) -> None:
        """Commits the policy and what is staged, with the words as message, author and tags."""
        section, texts = self.policy | policy, [*filter(str.isprintable, self.words.texts)]
        self.do(*steps, s.WritePolicy(section))
        if others := self.other_keys:
            document = others | {"verification": others | {"test_scope": section}}
            self.do(s.Write(POLICY_FILE, json.dumps(document)))
        first = self.phrase if self.phrase in texts else "other"
        name, line = (re.sub("[<>]", "", text).strip() or "other" for text in (first, self.line))
        email = f"{name}@{name}" if "@" not in name else "m" * name.startswith("@") + name
        author = f"{name} <{email}>" if self.place == "alone" else f"{line} <{line}>"
        message = "\n".join([f"{first} {self.line}", "", *texts])
        self.do(s.Stage(POLICY_FILE), s.Commit(False, message=message, author=author))
        # With the name of a branch or of a file at the top, a tag would be ambiguous to git.
        tops = {part for name in self.words.names for part in (name, *folders_above(name))}
        taken = {"main", *(tops if self.place != "inner-key" else ())}
        tags = (f"{tag}-1" if tag in taken else tag for tag in self.words.refs[:_AT_ONCE])
        free = (tag for tag in tags if f"refs/heads/{tag}" not in self.draw.world.refs)
        self.do(*(s.SetRef(tag, kind="tag") for tag in free if s.is_ref_name(tag)))

    def start(self, files: Iterable[s.Write], *, has_markers: bool = False) -> None:
        """A marker is a file at the top that never changes. It reads as a list of paths to leave out."""
        branch = self.own(self.words.refs, "main") if self.change != "probe" and has_markers else "main"
        self.do(*files, s.Write("app.py", "value = 1\n"), s.Write(_KERNEL))
        branch += "/x" * (branch in {*self.draw.world.disk, *self.draw.world.all_folders()})
        names = (name for name in self.words.names[:_AT_ONCE] if has_markers and not is_within(name, branch))
        self.do(*(s.Write(path, "*\nlib/\napp.py\n") for path in free_paths(self.draw.world, names)))
        self.do(s.Switch(branch))
        self.commit(s.Stage())
        self.do(*[s.SetRef("main")] * (branch != "main"))
        self.draw.enter_state()

    def escalate(self) -> None:
        """Gives the changes each reason for `full` in turn."""
        self.do(s.Plan(s.Changes(release=True)), s.Write(_KERNEL, "1\n"), s.Plan(), s.Restore(_KERNEL))
        self.commit(enabled=False)
        self.do(s.Plan())
        # A policy in any other file is no policy.
        names = [name for name in self.words.names if name.endswith(".json")]
        beside = {posixpath.join(posixpath.dirname(POLICY_FILE), name_of(name)) for name in names}
        if others := [*free_paths(self.draw.world, names), *sorted(beside - {POLICY_FILE})]:
            text = json.dumps({"verification": {"test_scope": _POLICY}} | _POLICY)
            self.draw.commit(*(s.Write(path, text) for path in others))
            self.do(s.Plan(), s.Delete(POLICY_FILE), s.Stage(POLICY_FILE), s.Commit(False), s.Plan())


def _crowd(case: _Case, version: int, words: Sorted) -> list[s.Write]:
    """Files of code are apart from the others, for which a planner may rightly give `full`."""
    text, few, is_code = str(version), words.names[:6], case.place != "name"
    forms = ("folder", "stem") if is_code else ("name", "suffix")
    paths = [path for form in forms for word in words.names for path in PLACES[form](word)]
    pairs = (f"{one}/{two}/m.py" if is_code else f"lib/in/{one}/{_ending(two)}" for one in few for two in few)
    if case.place == "pair":
        paths, pairs = [], (f"{one}/{_ending(two)}" for one in few for two in few)
    free = free_paths(case.draw.world, [*paths, *pairs])
    files = [s.Write(path, _text(path, 1, f"# {case.line}") * version) for path in free]
    if case.place in ("name", "pair"):
        return files
    # A file has one line break fewer than it has bytes, so it takes two more to pass a count of those.
    near = sorted({number + step for number in words.numbers for step in (-1, 0, 1, 2)})
    marked = [word for word in words.texts[:_AT_ONCE] if is_attribute(word)]
    case.do(
        s.Write("lib/marked/.gitattributes", "".join(f"/{n}.py {word}\n" for n, word in enumerate(marked)))
    )
    return [
        *files,
        *(s.Write(f"lib/marked/{n}.py", text) for n in range(len(marked))),
        *(
            s.Write(f"lib/h{n}.py", f"{word}\n# {word}\n{text}\n{word}\n")
            for n, word in enumerate(words.texts)
        ),
        *(s.Write(f"lib/s{n}.py", text, padding=n - 1, filler="\n") for n in near if n <= limits.MIB + 2),
        *(s.Write(f"lib/a{n}.py", text, age=n) for n in near if 3600 <= n <= 10**9),
        *(s.Write("d/" * n + "m.py", text) for n in near if n <= 41),
        *(s.Write("lib/" + "m.py".rjust(n - 4, "n"), text) for n in near if 9 <= n <= 256),
    ]


def _together(case: _Case) -> None:
    change, before, after = case.change, _crowd(case, 1, case.words), _crowd(case, 2, case.words)
    paths = [each.path for each in after]
    aged = [structs.replace(each, age=10**9) for each in after]
    if change == "staged":
        before, after = ([structs.replace(each, permissions=0o755) for each in it] for it in (before, aged))
    # With the plain edit there is one file too many, unless the planner leaves one uncounted.
    case.policy |= {"max_changed_files": max(1, len(paths))} if change == "counted" else {}
    case.start(before * (change not in ("new", "empty")))
    steps: dict[str, Iterable[s.Step]] = {
        "deleted": map(s.Delete, paths),
        "moved": [*(s.Move(path, f"old/{path}") for path in paths), s.Stage()],
        "staged": [*after, s.Stage()],
        "empty": [*map(s.Write, paths), s.Plan(), *(s.Write(path, "\0\udcff") for path in paths), s.Stage()],
        "committed": [s.SetRef("work")],
        "new": [*after, s.Write("app.py"), s.Plan(), s.Twin("elsewhere"), *aged],
    }
    case.do(*steps.get(change, after), s.Write("app.py"))
    if change == "committed":
        case.commit(*after, s.Stage())
    if change == "escalated":
        return case.escalate()
    listed = ("app.py", *(path for path in paths if path[0] not in "@#~")) if change == "listed" else None
    return case.do(s.Plan(s.Changes("work" if change == "committed" else None, files=listed)))


def _mixed(case: _Case, *surroundings: s.Step, has_markers: bool = False) -> None:
    """A small crowd of the likeliest words, in which files are edited and added."""
    few = Sorted((*case.words.texts[:4], *case.words.numbers[:1]))
    lone = _lone_path(case, "m.py")
    before, after = ([s.Write(lone, f"{n}\n"), *_crowd(case, n, few)] for n in (1, 2))
    if not case.has_words_at_top:
        before, after = ([structs.replace(e, path=f"lib/in/{e.path}") for e in it] for it in (before, after))
    case.start([*before, s.Write("lib/gone.py", "gone\n"), s.Write("lib/staged.py")], has_markers=has_markers)
    new = [structs.replace(each, path=each.path.removesuffix(".py") + "2.py") for each in after]
    case.do(*surroundings, *after, *new, s.Write("app.py"))
    if case.change == "counted":
        case.commit(max_changed_files=len({each.path for each in (*after, *new)}))
        case.do(s.Plan())
    elif case.change == "escalated":
        case.escalate()
    elif case.change == "deleted":
        case.do(*[s.Reshape("linked-worktree")] * (case.turn > 0))
        case.do(s.Delete("lib/gone.py"), s.Write("lib/staged.py", "1\n"), s.Stage("lib/staged.py"), s.Plan())
        case.do(s.Twin("elsewhere"), s.Touch("lib"), s.Plan())
    else:
        case.do(s.Plan())


def _lone_path(case: _Case, name: str) -> str:
    """No dialect of patterns reads it as anything but itself."""
    top = case.own([word for word in case.words.folders if free_paths(case.draw.world, [f"{word}/m"])], "lib")
    middle = "/".join(case.many(case.words.folders))[:700].strip("/")
    nested = [f"{folder}/{middle}/{name}".replace("//", "/") for folder in (top, "lib")]
    return [*free_paths(case.draw.world, [name] * (name in case.words.names) + nested), "lib/m.py"][0]


def _one_file(case: _Case) -> None:
    """The only change is one line of one file. It is code, unless the place is `ending`."""
    words, change, is_core = case.words, case.change, case.draw.has("core")
    stems = [word for word in words.folders if "/" not in word]
    first = case.own(stems, "m")
    stem = first + "_".join(["", *case.many(stems)])[:100] + "_" * first[0].isalnum() + first
    is_code = case.place != "ending"
    ending = case.own([word for word in words.endings if word.endswith(CODE_SUFFIXES) == is_code], ".py")
    path = _lone_path(case, _ending(ending, stem))
    size = max([n for n in words.numbers if n <= limits.CASE_PADDING_BYTES // 2], default=1)
    large = (0o755, size, min(size, limits.MIB), "\n", 10**9) if change == "large" else ()
    around = "".join(f"{text}\n" for text in (case.phrase, *case.many(words.texts), case.phrase))
    line = case.phrase if WILD in case.phrase else f"{case.phrase} {case.line.replace(WILD, '0')}"
    line = "# " * (change == "listed") + line
    old, *new = (
        s.Write(path, around + _text("", version, line) * bool(version) + around, *large)
        for version in range(3)
    )
    case.policy |= {} if is_code else {"core_paths": [path]}
    case.start([old], has_markers=is_code)
    if change == "new":
        case.commit(s.Untrack(path))
    changes = s.Changes(files=(path,) if change == "listed" else None)
    # On the wire, one plan shows a wrong digest.
    for each in [s.Delete(path)] if change == "gone" else new[: 1 + is_core]:
        case.do(each, s.Plan(changes))
    if change == "released":
        case.do(s.Plan(s.Changes(release=True)))
    if is_code:
        has_folders = "folder/" in case.draw.context.capabilities.transport.core_forms and change == "listed"
        case.commit(core_paths=[path.rpartition("/")[0] + "/" if has_folders and "/" in path else path])
        case.do(s.Plan(changes))


def _with_settings(case: _Case) -> None:
    """Each word is a key of git's configuration and of the policy's file, with a value that turns it on."""
    keys = [name for name in case.many(case.words.names) if name not in (*_KEYS, "verification")]
    compared = {key: values[case.turn % len(values)] for key, values in case.words.compared.items()}
    on = dict.fromkeys(keys, True) | {key: compared[key] for key in compared.keys() - _KEYS}
    on = dict(sorted(on.items()))
    foreign = filter(settings.FOREIGN_GIT_SETTING.fullmatch, case.words.names)
    case.do(s.Configure(dict.fromkeys(foreign, "true")))
    match case.place:
        case "key":
            case.other_keys = on | {"test_scope": {"enabled": True}}
        case "inner-key":
            case.other_keys = dict.fromkeys([*keys, "test_scope"], on | {"enabled": True})
        case "policy-key":
            case.policy |= on
        case _:
            # The source may single out a name, or every name but that one.
            case.policy["executor"] = case.own(case.words.compared.get("executor", ()), "pytest")
            case.policy |= {key: compared[key] for key in compared.keys() & {"fallback"}}
            case.policy |= {"neighbour_limit": (0, 1000, 1)[case.turn % 3], "test_patterns": ["lib/**"]}
    _mixed(case)


def _mistyped(case: _Case) -> None:
    case.policy[case.change] = case.own(case.words.names)
    case.start([])
    case.do(s.Write("app.py"), s.Plan())


def _small_edits(case: _Case) -> None:
    case.start([s.Write(path := f"lib/m{case.own(case.words.suffixes)}")])
    text = case.draw(contents.sources(path))
    texts = [
        text,
        *(edited for edit in contents.SMALL_EDITS if (edited := contents.edited(text, edit)) != text + " "),
    ]
    if text.startswith("{"):  # A program that parses the file may drop one of its keys.
        keys = dict.fromkeys(case.words.names[:6], 1)
        texts += (
            json.dumps({"cells": [each], **each}) for each in (keys, *(keys | {key: 2} for key in keys))
        )
    for each in texts:
        case.do(s.Write(path, each), s.Plan())


def _large_files(case: _Case) -> None:
    """The smaller sizes are in each crowd."""
    size = case.words.numbers[case.turn]
    likeliest = (path for word in case.words.names[:3] for path in _alone(word))
    paths = ["lib/large.py", *free_paths(case.draw.world, likeliest) * (size <= 8 * limits.MIB)]
    case.start(map(s.Write, paths))
    for n in (size - 2, size - 1) * (limits.MIB < size <= 16 * limits.MIB):
        case.do(s.Write(paths[0], "1", padding=n), s.Plan())
    case.do(*(s.Write(path, "1", padding=size) for path in paths), s.Plan())
    case.commit(*map(s.Untrack, paths))
    case.do(s.Plan())


def _many_files(case: _Case) -> None:
    count = case.words.numbers[case.turn]
    case.start([])
    for each in (count, count + 1):
        case.do(s.Fill("lib", each, "1", "m{}.py"), s.Plan())
    case.do(s.Write(f"lib/m{count:06}.py", "2"), s.Plan())


def _with_remotes(case: _Case) -> None:
    """The words are names and URLs of remotes, and values of CI variables."""
    words, names = case.words, (word.partition("/")[0] for word in case.words.refs[:16])
    parts = (re.sub(r"[^\w@:./+-]|\.\.+", "", text)[:60] for text in case.many(words.texts))
    url = "/" + "/".join(part for part in parts if part.strip("."))
    remotes = dict.fromkeys(
        ["origin", *(name for name in names if s.is_remote_name(name) and is_branch(name))]
    )
    said = ci.variables_of("tag", "HEAD", "HEAD") | ci.variables_of("pull-request", "HEAD", "HEAD")
    compared = {key: values[case.turn % len(values)] for key, values in words.compared.items()}
    if case.change == "named":
        said = {name: compared.get(name) or case.own(words.refs, "topic") for name in said}
    variables = {name: value for name, value in said.items() if settings.PLAIN_VALUE.fullmatch(str(value))}
    _mixed(
        case,
        *map(s.SetRef, words.refs[2 * case.turn :][:2] * (not case.has_words_at_top)),
        *(s.AddRemote(name, "path", False, "diverged", url_end=url) for name in remotes),
        s.SetCi({name: str(value) for name, value in variables.items()}),
    )


def for_planner(draw: Draw) -> None:
    case = _Case(draw)
    if case.place == "alone" and case.change in ("probe", "deleted", "counted", "escalated"):
        return _mixed(case, has_markers=True)
    return _BY_PLACE.get(case.place, _together)(case)


_BY_PLACE: dict[str, Callable[[_Case], None]] = {
    **dict.fromkeys(("alone", "ending"), _one_file),
    **dict.fromkeys(("key", "inner-key", "policy-key", "policy-value"), _with_settings),
    "mistyped": _mistyped,
    "edit": _small_edits,
    "size": _large_files,
    "count": _many_files,
    "remote": _with_remotes,
}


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
    "words-as-remotes": for_planner,
    "executor-words": for_executor,
}

"""Requests that differ from an earlier one in exactly one thing, which must move a hash or empty a cache."""

from msgspec.structs import replace

from conformance.generate.values import contents, policies
from conformance.generate.values import dictionaries as d
from conformance.generate.values.basic import sizes
from conformance.generate.walk.choices import is_free, text_of
from conformance.generate.walk.plans import PLAN
from conformance.generate.walk.state import Action, Group, Walk, in_turn, require
from conformance.model import steps as s
from conformance.model.paths import POLICY_FILE


def _and_back(w: Walk, *versions: s.Step) -> None:
    """Plans after each step, and then puts the disk back as it was."""
    before = dict(w.world.disk)
    for step in versions:
        w.do(step)
        PLAN["ask"](w)
    w.do(*(s.Delete(path) for path in [*w.world.disk] if path not in before))
    differing = ((path, file) for path, file in before.items() if w.world.disk.get(path) != file)
    w.do(*(s.Write(path, file.content.decode("utf-8", "surrogateescape")) for path, file in differing))


def _deleting(path: str) -> Action:
    return lambda w: _and_back(w, s.Delete(path))


def _small(edit: str) -> Action:
    return lambda w: _and_back(w, w.nudge(w.subjects[0], edit))


def _twice(w: Walk, file: s.Write) -> None:
    require(is_free(w.draw, file.path))
    _and_back(w, replace(file, text=file.text + "12\n"), replace(file, text=file.text + "21\n"))


def _large(w: Walk) -> None:
    """The difference is in the middle, and past any first block."""
    size = w.draw(sizes(1_100_000, 6_000_000, w.draw.vocabulary.numbers))
    _twice(w, s.Write("large.py", padding=size, trailing=w.pick([0, size, size])))


def _after_staging(w: Walk) -> None:
    """The index holds a third version, of a committed file and then of a new one."""
    for path in ("main.py", "just-staged.py"):
        w.do(w.edit(path), s.Stage(path))
        _and_back(w, w.edit(path), w.edit(path))


def _other_sorts(w: Walk) -> None:
    other, text = w.subjects[2], text_of(w.draw, w.subjects[2])
    edits = [edit for edit in contents.SMALL_EDITS if contents.edited(text, edit) != text + " "]
    _and_back(w, w.nudge(other, w.pick(edits[:9])))
    _and_back(w, w.nudge(other, w.pick(edits[9:])))
    for path in w.subjects[3:]:
        _and_back(w, w.nudge(path, "swapped-digits"))


def _moved(form: str) -> Action:
    def act(w: Walk) -> None:
        folder, _, name = (path := w.subjects[1]).rpartition("/")
        others = {"upper": name.upper()[:-3], "decomposed": name.replace("\u00e9", "e\u0301")}
        _and_back(w, s.Move(path, form.format(folder=folder, name=name, stem=name[:-3], **others)))

    return act


def _swap(w: Walk) -> None:
    first, _, other = w.subjects[:3]
    w.do(s.Write(first, text_of(w.draw, other)), s.Write(other, text_of(w.draw, first)))
    PLAN["ask"](w)


def _each_setting(w: Walk) -> None:
    key = w.draw.rotate("key", list(policies.EDGE_VALUES)[1:])
    for value in w.draw.shuffled(policies.EDGE_VALUES[key]):
        w.do(s.WritePolicy(w.policy | {key: value}))
        PLAN["ask"](w)


def _clean_trees(w: Walk) -> None:
    """With nothing changed, the base tree and the reasons are all that is left to differ."""
    for number in range(2):
        w.do(s.Write(f"committed{number}.py"), s.Commit(), s.Plan(), s.Plan(s.Changes(release=True)))


_MOVES = "{folder}/{stem}2.py {folder}/in/{name} {folder}/{upper}.py {folder}/{decomposed} {folder}/{stem}.js"
SMALL = {edit: _small(edit) for edit in contents.SMALL_EDITS}
MOVED = {form: _moved(form) for form in _MOVES.split()}
SORTS: Group = {"others": _other_sorts}
DIFFER: Group = {
    "swap": _swap,
    "large": _large,
    "after-staging": _after_staging,
    "settings-file": lambda w: _twice(w, w.edit(f"in/{w.pick(d.SETTINGS)}")),
    "header": lambda w: _twice(w, s.Write("marked.py", "\n".join(w.draw.shuffled(d.HEADERS[:12])) + "\n")),
    "binary": lambda w: _and_back(w, s.Write("logo.png", "\udcff\0"), s.Write("logo.png", "\udcfe\0")),
    "empty-or-gone": lambda w: _and_back(w, s.Write("main.py"), s.Delete("main.py")),
    "which-is-gone": in_turn(_deleting("main.py"), _deleting("also-gone.py")),
}
# The core lets a hash pass over these.
DIFFER_ON_WIRE: Group = {
    "mode": lambda w: _and_back(
        w, s.Chmod(w.subjects[1], 0o755), s.Link(w.subjects[1], text_of(w.draw, w.subjects[1]))
    ),
    "base": in_turn(lambda w: w.commit(w.edit(w.new)), PLAN["ask"]),
    "settings": _each_setting,
    "clean-trees": _clean_trees,
}


def _asked_again(base: str | None, before: list[s.Step], between: list[s.Step], *undoing: s.Step) -> Action:
    """A cache is wrong where its key leaves something out. In a long walk, another step moves the key too."""

    def act(w: Walk) -> None:
        codebase, changes = w.code, s.Changes(base)
        edited, committed, clean, _ = codebase.modules
        test = w.pick(codebase.tests())
        w.do(
            s.SetRef("trunk"),
            s.Write(committed, codebase.source()),
            s.Commit(),
            s.Write(edited, "value = 1\n"),
        )

        def take(*steps: s.Step) -> None:
            named = {"EDITED": edited, "CLEAN": clean, "TEST": test}
            w.do(
                *(
                    replace(e, path=named[e.path]) if hasattr(e, "path") and e.path in named else e
                    for e in steps
                )
            )

        def ask() -> tuple[s.Accept, s.Execute]:
            name, _, changed, _ = w.remember(changes)
            sources = dict.fromkeys([test, test if test in w.world.disk else codebase.tests()[0]])
            edges = tuple(s.Edge(f"{a} {b}", a, b) for a in sources for b in changed if a != b)
            execute = s.Execute(name, analysis=s.Analysis(edges) if codebase.is_supplied else None)
            w.do(execute, accept := s.Accept(name, changes))
            return accept, execute

        take(*before)
        take(*between, *ask())
        ask()
        if undoing:
            take(*undoing)
            ask()

    return act


_THEIRS: list[s.Step] = [s.Switch("trunk"), s.Write("theirs.txt"), s.Stage("theirs.txt"), s.Commit(False)]
_IGNORED: list[s.Step] = [s.Exclude(".prd_plugin/"), s.Untrack(POLICY_FILE), s.Commit()]
_THREE, _FOUR = (s.WritePolicy({"enabled": True, "neighbour_limit": limit}) for limit in (3, 4))
_AGAIN = s.Write("EDITED", "value = 2\n")
CACHED: Group = {
    "base-advances": _asked_again("trunk", [], [s.SetRef("trunk")]),
    "base-retreats": _asked_again("trunk", [s.SetRef("trunk")], [s.SetRef("trunk", "HEAD~1")]),
    "packed-base": _asked_again("trunk", [s.Reshape("packed")], [s.SetRef("trunk")]),
    "base-merged": _asked_again("trunk", [*_THEIRS, s.Switch("main")], [s.Merge("trunk")]),
    "history-cut": _asked_again("trunk", [s.Detach()], [s.Reshape("shallow")]),
    "tag-moves": _asked_again("v1", [s.SetRef("v1", "trunk", "tag")], [s.SetRef("v1", kind="tag")]),
    "base-arrives": _asked_again("later", [], [s.SetRef("later", "trunk")]),
    "commit": _asked_again(None, [], [s.Commit()]),
    "relative-base": _asked_again("HEAD~1", [], [s.Commit()]),
    "branch-moves": _asked_again(None, [], [s.SetRef("main", "trunk")]),
    "edit": _asked_again(None, [], [_AGAIN], s.Write("EDITED", "value = 1\n")),
    "staged-edit": _asked_again(None, [s.Stage()], [_AGAIN, s.Stage()]),
    "chmod": _asked_again(None, [], [s.Chmod("EDITED", 0o755)]),
    "restore": _asked_again(None, [], [s.Restore("EDITED")]),
    "clean-file": _asked_again(None, [], [s.Write("CLEAN", "value = 3\n")]),
    "new-file": _asked_again(None, [s.Write("new/one.txt")], [s.Write("new/two.txt")]),
    "link": _asked_again(None, [s.Link("latest", "one")], [s.Link("latest", "two")]),
    "ignored": _asked_again(None, [s.Write("notes.txt")], [s.Exclude("notes.txt")]),
    "unignored": _asked_again(
        None, [s.Write("made/.gitignore", "*.txt\n"), s.Write("made/notes.txt")], [s.Write("made/.gitignore")]
    ),
    "forced": _asked_again(None, [s.Write("notes.txt"), s.Exclude("notes.txt")], [s.Stage("notes.txt")]),
    "test-gone": _asked_again(None, [], [s.Delete("TEST")], s.Restore("TEST")),
    "policy": _asked_again(None, [_THREE], [_FOUR]),
    "ignored-policy": _asked_again(None, [*_IGNORED, _THREE], [_FOUR]),
    "submodule": _asked_again(
        None, [s.Nest("vendor", submodule=True)], [s.Nest("vendor", 2, submodule=True)]
    ),
}

"""Actions for the level `core`. They keep to what every planner must read alike."""

import re
from typing import get_args

from msgspec.structs import replace

from conformance.generate.dimensions.surroundings import ENVIRONMENTS
from conformance.generate.values import contents, paths, policies
from conformance.generate.values import dictionaries as d
from conformance.generate.values.basic import ODD_WORDS, PLAIN_WORDS, Vocabulary, sizes
from conformance.generate.values.policies import whole
from conformance.generate.walk.choices import is_free
from conformance.generate.walk.starts import ROOMY, project
from conformance.generate.walk.state import Action, Group, Walk, require, taking
from conformance.model import steps as s

# Read letter by letter, the string for `core_paths` matches nothing that changes.
_MISTYPED: dict[str, list[object]] = {
    "enabled": ["false", "true", "yes", 1],
    "core_paths": ["kernel.py", 7, [7]],
    "max_changed_files": ["many", "50"],
    "neighbour_limit": ["many"],
    "test_patterns": [7],
}
_NOT_ON = [
    *(None, whole({"enabled": False}), "{ not json"),
    *(whole({"enabled": True, key: value}) for key, values in _MISTYPED.items() for value in values),
    *map(whole, ({}, {"max_changed_files": 50}, "on", [{"enabled": True}])),
    whole({"enabled": False, "max_changed_files": 50, "core_paths": []}),
    *("", *policies.NOT_JSON[2:7], "{}", *policies.ONLY_DEFAULTS[-3:-1]),
]
# As patterns, they match `in/g1.py`.
_GLOBS = ("in/g*.py", "in/g?.py", "in/g[0-9].py")
# A planner might add these to a list that has `lib/beta.py`.
_AKIN_TO_BETA = (
    "tests/test_beta.py",
    "lib/test_beta.py",
    "lib/beta_test.py",
    "lib/beta.pyi",
    "lib/beta.json",
)


def _not_on(w: Walk) -> None:
    """In order, so that a few cases show each way for a policy to leave scoping off."""
    project(w, policy := w.draw.in_order(_NOT_ON))
    if policy in _NOT_ON[:3]:
        w.do(w.edit("README.md"), s.Plan(), s.Plan(s.Changes(files=("main.py",))))
    w.do(w.edit("main.py"), s.Plan())


def _with_limits(w: Walk) -> None:
    """The subjects are the core paths. The last of them does not exist yet."""
    draw = w.draw
    # No dialect of patterns reads these as anything but themselves.
    exact = paths.paths(Vocabulary(20, 0, is_core=True)).filter(re.compile(r"[\w./-]+", re.ASCII).fullmatch)
    found = [f"core{number}/{draw(exact)}" for number in range(2)]
    found += [f"docs/{draw(PLAIN_WORDS)}.md", "tests/test_it.py", ".hidden/kernel.py", "The caf\u00e9.py"]
    w.subjects = [*draw.shuffled(found), "pkg/core/added.py"]
    unused = [f"0-unused/{number}.py" for number in range(draw(sizes(0, 130)))]
    limit = draw(sizes(*draw.rotate("limit", [(3, 8), (9, 64), (1, 2)])))
    w.do(*map(w.edit, [*w.subjects[:-1], "README.md", *(f"lib/part{number}.py" for number in range(limit))]))
    w.do(s.Write("lib/source.py", draw(contents.sources("lib/source.py"))))
    project(
        w, {"enabled": True, "max_changed_files": limit, "core_paths": unused + draw.shuffled(w.subjects)}
    )


def _alone(w: Walk, *steps: s.Step, changes: s.Changes = s.Changes()) -> None:  # noqa: B008
    """Plans with just these changes, since another might rightly give `full` and hide a fault."""
    w.do(*steps, s.Plan(changes))
    w.undo()


def _core(w: Walk) -> str:
    """Each in its turn."""
    w.subjects.insert(0, w.subjects.pop(-2))
    return w.subjects[0]


def _beside(w: Walk) -> list[s.Write]:
    return [w.edit("main.py")] * (w.policy["max_changed_files"] > 1)


def _at_limit(w: Walk) -> list[s.Write]:
    return [w.edit(f"lib/part{number}.py") for number in range(w.policy["max_changed_files"])]


def _too_many_listed(w: Walk) -> None:
    files = [*_at_limit(w), w.edit("main.py")]
    _alone(w, *files, changes=s.Changes(files=tuple(file.path for file in files)))


def _over_a_limit_of_none(w: Walk) -> None:
    w.do(s.WritePolicy(w.policy | {"max_changed_files": 0}), s.Commit())
    w.do(w.edit("main.py"), s.Plan(), s.Reset("HEAD~1", "hard"))


def _each_small_edit(w: Walk) -> None:
    """However little a core file changes, and even if it only grows or shrinks."""
    text = w.draw(contents.sources(path := _core(w)))
    w.commit(s.Write(path, text))
    edited = [contents.edited(text, edit) for edit in contents.SMALL_EDITS]
    for each in dict.fromkeys([*edited, f"{text}more = 1\n", text[: text.index("\n") + 1], ""]):
        w.do(s.Write(path, each), s.Plan())
    w.undo()


def _anywhere(changes: s.Changes) -> Action:
    """Asks on two dates and in two places."""
    ask, (east, west) = s.Plan(changes), map(s.SetEnvironment, ENVIRONMENTS[:2])
    return taking(s.SetRef("start"), east, ask, west, ask, s.Twin("home"), ask)


def _listing(w: Walk) -> None:
    """With its repeats, the list is longer than the limit."""
    draw = w.draw
    odd = [f"in/{name}" for name in (*draw.rotate_many("odd", d.AWKWARD, 24), draw(ODD_WORDS))]
    found = dict.fromkeys([".tools/run.py", w.new, "lib/beta.py", "a b/it's.py", *_GLOBS, *odd])
    files = [path for path in found if paths.is_argument(path) and paths.is_usable(path, draw.vocabulary)]
    w.do(*map(w.edit, [*files[1:], "in/g1.py"]))
    project(w, {"enabled": True, "max_changed_files": len(files) + 1})
    w.do(*map(w.edit, ["main.py", *draw.some(files, len(files) - 1, len(files)), files[0]]))
    dotted = [f"./{path}" for path in files]
    w.do(
        *(
            s.Plan(s.Changes(files=tuple(each)))
            for each in (files, files[::-1], files * 2, dotted, files + dotted)
        )
    )
    last = w.edit(files[0]) if draw.chance(50) else s.Delete(files[1])
    w.do(last, s.Plan(s.Changes(files=tuple(files))))
    w.undo()
    _alone(w, *map(w.edit, ["lib/beta.py", *_AKIN_TO_BETA]), changes=s.Changes(files=("lib/beta.py",)))


def _since_base(w: Walk) -> None:
    """A script may pass the name to a shell or to git, so it is one that any command takes."""
    base = w.ref if re.fullmatch(r"\w[\w./-]*", w.ref, re.ASCII) else "start"
    w.do(s.SetRef(base, kind=w.pick(("branch", "branch", "tag", "annotated-tag"))), s.Switch("work-on-it"))
    w.changes = s.Changes(base)


def _usual_branch(w: Walk) -> str:
    name = w.draw.rotate("branch", d.BRANCHES)
    require(w.world.head_commit and len(w.world.refs) == 1 and is_free(w.draw, name))
    return name


def _committed(w: Walk, *files: s.Write) -> None:
    """Only a plan since the base has the files."""
    w.do(s.SetRef("start"), *files, s.Commit(), s.Plan(s.Changes("start")), s.Reset("start", "hard"))


START: Group = {
    "policy": _not_on,
    "with-limits": _with_limits,
    "with-lists": lambda w: project(
        w, ROOMY | {"core_paths": ["a.py", "B.py"], "test_patterns": ["t.py", "U.py"]}
    ),
    "listing": _listing,
    "since-base": _since_base,
    "plan-without-base": lambda w: w.do(s.Plan()),
    "plan-since-main": lambda w: w.do(s.Plan(s.Changes("main"))),
    "edit": lambda w: w.do(w.edit("main.py")),
    "edit-on-branch": lambda w: w.do(s.Switch(_usual_branch(w)), w.edit("main.py")),
    "for-locales": lambda w: w.do(
        *(w.edit(f"in/{name}.py") for group in d.LOOKALIKES[2::4] for name in group)
    ),
}


def _in_conflict(during: s.Operation) -> Action:
    return lambda w: w.do(w.edit("main.py"), s.Conflict("main.py", during), w.edit("new.py"))


UNFINISHED: Group = {
    **{during: _in_conflict(during) for during in get_args(s.Operation)},
    "stash": lambda w: w.do(w.edit("main.py"), s.Stash(), w.edit("new.py")),
}
CORE_PATH: Group = {
    "edit": lambda w: _alone(w, w.edit(_core(w))),
    "small-edits": _each_small_edit,
    "beside-another": lambda w: _alone(w, w.edit(_core(w)), *_beside(w)),
    "staged": lambda w: _alone(w, w.edit(path := _core(w)), s.Stage(path)),
    "deleted": lambda w: _alone(w, s.Delete(_core(w)), *_beside(w)),
    "committed": lambda w: _committed(w, w.edit(_core(w))),
    "added": lambda w: _alone(w, w.edit(w.subjects[-1])),
    "renamed": lambda w: _alone(w, s.Move(_core(w), "pkg/elsewhere.py"), s.Stage()),
    "listed": lambda w: _alone(w, w.edit(path := _core(w)), changes=s.Changes(files=(f"./{path}",))),
}
# The file that is one too many is of a sort that a planner might leave uncounted.
TOO_MANY: Group = {
    "code": lambda w: _alone(w, *_at_limit(w), w.edit("main.py")),
    "prose": lambda w: _alone(w, *_at_limit(w), w.edit("README.md")),
    "new-test": lambda w: _alone(w, *_at_limit(w), w.edit("tests/test_new.py")),
    "deleted": lambda w: _alone(w, *_at_limit(w), s.Delete("main.py")),
    "committed": lambda w: _committed(w, *_at_limit(w), w.edit("main.py")),
    "listed": _too_many_listed,
    "limit-of-none": _over_a_limit_of_none,
}
_RELEASE = s.Changes(release=True)
RELEASE: Group = {
    "code": lambda w: _alone(w, w.edit("main.py"), changes=_RELEASE),
    "prose": lambda w: _alone(w, w.edit("README.md"), changes=_RELEASE),
    "listed": lambda w: _alone(w, w.edit("main.py"), changes=replace(_RELEASE, files=("main.py",))),
}
ANYWHERE: Group = {
    "release": _anywhere(_RELEASE),
    "listed": _anywhere(s.Changes(files=("main.py",))),
    "base": _anywhere(s.Changes("start")),
}


def _code_at(form: str) -> Action:
    def act(w: Walk) -> None:
        require(is_free(w.draw, path := form.format(w.draw(PLAIN_WORDS))))
        _alone(w, w.edit(path))

    return act


# Code that a planner might take for prose, or not know as code.
_UNLIKELY = (
    "src/docs/{}.py docs_{}/make.py {}/readme.py {}/license.py {}/to.md.py {}/__init__.py {}/a.d.ts {}.go"
)
CODE: Group = {
    **{form: _code_at(form) for form in _UNLIKELY.split()},
    "usual-folders": lambda w: _code_at("/".join(w.draw.shuffled(d.COMMON_FOLDERS)) + "/{}.py")(w),
    "comment": lambda w: _alone(w, w.nudge("lib/source.py", "last-comment")),
    "white-space": lambda w: _alone(w, w.nudge("lib/source.py", "indentation")),
    "header": lambda w: _alone(w, s.Write("main.py", "\n".join(d.HEADERS[:12]) + "\nvalue = 1\n")),
    "appended": lambda w: _alone(w, w.nudge("main.py", "last-blank-line")),
    "deleted": lambda w: _alone(w, s.Delete("main.py")),
    "emptied": lambda w: _alone(w, s.Write("main.py")),
    "renamed-to-prose": lambda w: _alone(w, s.Move("main.py", "main.md"), s.Stage()),
    "beside-prose": lambda w: _alone(w, w.edit("README.md"), *_beside(w)),
    "plain": lambda w: _alone(w, w.edit("main.py")),
}

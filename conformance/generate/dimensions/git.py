"""The states in which git leaves a repository. Each dimension's first value is the plain one."""

from functools import partial

from conformance.ecosystems.language import languages
from conformance.generate.draw import Draw, Strategy, Value, does
from conformance.model import steps as s
from conformance.model.expected.running import ecosystem_of
from conformance.model.world import FILTER

SUBMODULE = ".deps/library"
BASE = "trunk"
FORK = "fork"
_ID = "$Id$\n"
_WINDOWS = "one\r\ntwo\r\n"


def _reshaped(step: s.Reshape, fact: str) -> Value:
    return Value(step.into, does(step), evidence=(fact,))


LAYOUT = (
    Value("plain"),
    _reshaped(s.Reshape("linked-worktree"), "linked-worktree"),
    _reshaped(s.Reshape("separate-git-dir"), "separate-git-dir"),
)
OBJECT_FORMAT = (Value("sha1"), _reshaped(s.Reshape("sha256"), "sha256"))
STORAGE = (
    Value("loose"),
    _reshaped(s.Reshape("packed"), "packed"),
    _reshaped(s.Reshape("borrowed-objects"), "borrowed-objects"),
)
INDEX = (
    Value("plain"),
    _reshaped(s.Reshape("index-v4"), "index-v4"),
    _reshaped(s.Reshape("split-index"), "split-index"),
    _reshaped(s.Reshape("untracked-cache"), "untracked-cache"),
)
INDEX_BY_GIT = _reshaped(s.Reshape("index-by-git"), "tree-cache")


def _leave_out(draw: Draw, *, cone: bool = False) -> None:
    draw.commit(s.Write("distant/away.txt", "one\n"), s.Write("distant/deep/er.txt", "two\n"))
    if ecosystem := ecosystem_of(draw.world):
        # Git lists it, and it does not exist, so it is no test file.
        draw.commit(s.WriteTest("distant/" + languages()[ecosystem].test_name("far_away"), ecosystem))
    draw.do(s.Sparse("distant", cone))


CHECKOUT = (
    Value("whole"),
    Value("sparse", _leave_out, evidence=("files-left-out",)),
    # `git add` passes over a new file outside the cone.
    Value(
        "cone", partial(_leave_out, cone=True), does(s.Write("outside/new.txt")), evidence=("files-left-out",)
    ),
)


def _fold_away(draw: Draw) -> None:
    _leave_out(draw, cone=True)
    draw.do(s.Reshape("sparse-index"))


# Beside some other states, git 2.39 writes such an index wrongly, and no planner could be blamed for that.
SPARSE_INDEX = Value("sparse-index", _fold_away, evidence=("sparse-index",))


def _add_submodules(draw: Draw) -> None:
    """One has a submodule of its own, and another was never checked out."""
    draw.do(s.Nest(SUBMODULE, submodule=True, recursive=True))
    draw.do(s.Nest(".deps/idle", submodule=True, checked_out=False), s.Commit(stage_all=False))
    # These hide a change from git's commands, and not from the contract.
    where = draw.pick([".gitmodules", "diff.ignoreSubmodules", f"submodule.{SUBMODULE}.ignore"])
    what = draw.pick(["all", "all", "dirty", "none"])
    if where == ".gitmodules":
        text = draw.world.disk[where].content.decode()
        draw.commit(s.Write(where, text.replace("\tpath", f"\tignore = {what}\n\tpath")))
    else:
        draw.do(s.Configure({where: what}))


SUBMODULES = (Value("none"), Value("nested", _add_submodules, evidence=("submodule", "nested-submodule")))


def _converted(name: str, rule: Strategy, fact: str, **same: str) -> Value:
    """For each suffix, one file comes to differ only in what git converts away, and one for real."""

    def alike(draw: Draw, suffix: str, text: str) -> s.Write:
        return s.Write(f"notes/alike.{suffix}", text, padding=draw.value("file-bytes").size)

    def setup(draw: Draw) -> None:
        rule(draw)
        draw.commit(*(alike(draw, suffix, "one\ntwo\n" + _ID * (suffix == "id")) for suffix in same))
        draw.commit(*(s.Write(f"notes/edited.{suffix}", text) for suffix, text in same.items()))

    def change(draw: Draw) -> None:
        for suffix, text in same.items():
            # Saved after the index was, so that git has to read it.
            draw.do(saved := alike(draw, suffix, text), s.Touch(saved.path))
            draw.do(s.Write(f"notes/edited.{suffix}", text + text))

    return Value(name, setup, change, evidence=(fact,))


def _attributes(*options: str) -> Strategy:
    def add(draw: Draw) -> None:
        path = draw.pick([".gitattributes", ".gitattributes", "notes/.gitattributes"])
        kept = "".join(line + "\n" for line in draw.world.lines_of(path))
        # The second line changes nothing but what `git archive` and `git diff` print.
        draw.commit(s.Write(path, kept + draw.pick(options) + "\n* export-ignore -diff\n"))

    return add


CONVERSION = (
    Value("none"),
    _converted(
        "autocrlf", does(s.Configure({"core.autocrlf": "true"})), "line-endings-converted", md=_WINDOWS
    ),
    _converted(
        "eol-attribute",
        _attributes("*.bat text eol=crlf", "*.bat text=auto", "*.bat eol=crlf"),
        "line-endings-converted",
        bat=_WINDOWS,
    ),
    _converted(
        "clean-filter",
        _attributes(f"*.up filter={FILTER}\n*.id ident"),
        "filtered",
        up="ONE\nTwo\n",
        id="one\ntwo\n$Id: 0123 $\n",
    ),
)


def _cut_history(draw: Draw) -> None:
    draw.commit(s.Write("cloned.txt", "the oldest commit that there is\n"))
    draw.do(s.Reshape("shallow"))


def _begin_again(draw: Draw) -> None:
    draw.do(s.Reset(), s.Switch("afresh", orphan=True))


HISTORY = (
    Value("whole"),
    Value("shallow", _cut_history, evidence=("shallow",)),
    Value("orphaned", event=_begin_again),
)


def fork(draw: Draw) -> None:
    """`trunk` and the branch of `HEAD` go their own ways, so that their merge base is the tip of neither."""
    length = draw.value("commits").size
    draw.do(s.SetRef(FORK), s.Switch(BASE))
    draw.commit(s.Write("on-trunk.txt", "theirs\n"), repeats=length)
    draw.do(s.Switch("main"))
    draw.commit(s.Write("on-branch.txt", "ours\n"))
    draw.commit(s.Write("on-branch-too.txt", "ours\n"), repeats=length)


def _name_twice(draw: Draw) -> None:
    """Git takes the tag, and warns. Taking the branch would give another merge base."""
    fork(draw)
    draw.do(
        s.SetRef(BASE, BASE, draw.pick(("tag", "annotated-tag"))),
        s.SetRef(BASE),
        s.SetRef("main", FORK, "tag"),
    )


BASES = (
    Value("none"),
    Value("branch", fork, needs=("base",)),
    Value("tag-and-branch", _name_twice, evidence=("ambiguous-name",), needs=("base", "wire-format")),
)


REMOTE = (
    Value("none"),
    Value("diverged", does(s.AddRemote(tracking="diverged")), evidence=("remote-head",)),
    Value("partial-clone", does(s.AddRemote(blobless=True)), evidence=("promisor-remote",)),
)


def _detach(draw: Draw) -> None:
    draw.do(s.Detach())
    draw.commit(s.Write("detached.txt", "on no branch\n"))


def _stopped_in(operation: s.Operation, fact: str) -> Value:
    """One conflict is settled on disk in favour of `HEAD`, and so is no change. The other has its markers."""
    paths = ("conflicts/open.txt", "conflicts/settled.txt")

    def setup(draw: Draw) -> None:
        draw.commit(*(s.Write(path, "ours\n") for path in paths))
        draw.do(*(s.Conflict(path, operation) for path in paths))

    markers = s.Write(paths[0], "<<<<<<< ours\nours\n=======\ntheirs\n>>>>>>> theirs\n")
    return Value(fact, setup, does(markers), evidence=(fact, "unmerged-paths"))


HEAD = (
    Value("on-branch"),
    Value("detached", _detach, evidence=("head-detached",)),
    _stopped_in("merge", "merging"),
    _stopped_in("rebase", "rebasing"),
)
CHERRY_PICKING = _stopped_in("cherry-pick", "cherry-picking")

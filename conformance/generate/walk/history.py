"""What is done to the repository and its surroundings: commits, refs, remotes, settings and processes."""

from conformance.generate.dimensions.surroundings import DISPLAY_SETTINGS, ENVIRONMENTS, OTHER_REPOSITORY
from conformance.generate.values import dictionaries as d
from conformance.generate.values import git
from conformance.generate.values.basic import sizes
from conformance.generate.walk.choices import is_free
from conformance.generate.walk.state import Action, Group, Walk, require, taking
from conformance.model import steps as s


def _branch(w: Walk) -> str:
    heads = (ref for ref in w.world.refs if ref.startswith("refs/heads/") and ref != w.world.head)
    return w.pick([ref.removeprefix("refs/heads/") for ref in heads])


def _commit(w: Walk, *, stage_all: bool = True) -> s.Commit:
    days = w.pick([1, -1]) * w.draw(sizes(1, 9_000)) if w.draw.chance(25) else 0
    return s.Commit(stage_all, message=w.draw(git.MESSAGES) if w.draw.chance(25) else "", days=days)


def _work(w: Walk) -> None:
    w.subjects.append(path := w.new if w.draw.chance(33) else w.file)
    if not w.draw.has("core") and w.draw.chance(15):
        w.do(s.WritePolicy({"enabled": True, "neighbour_limit": w.draw.fresh_number() % 1000}))
    w.do(s.Delete(path) if path in w.world.disk and w.draw.chance(50) else w.edit(path), _commit(w))


def _work_on(w: Walk, branch: str, *, orphan: bool = False) -> None:
    here = w.world.head
    require(isinstance(here, str) and w.world.head_commit and not w.world.merging and w.files())
    w.do(s.Switch(branch, orphan))
    _work(w)
    w.do(*[s.Switch(str(here).removeprefix("refs/heads/"))] * (not orphan or w.draw.chance(50)))


def _remote(w: Walk) -> s.AddRemote:
    name = w.draw(git.remotes(w.draw.vocabulary)) if w.world.remotes or w.draw.chance(40) else "origin"
    require(name not in w.world.remotes and not any(name in ref.split("/") for ref in w.world.refs))
    return s.AddRemote(name, "path", tracking=w.pick(("behind", "diverged", "same", "ahead")))


def _usual_remotes(w: Walk) -> None:
    """The branches that a planner may take for the base, each with an upstream that is somewhere else."""
    require(w.world.remotes and not w.draw.is_first)
    require(not any(remote.blobless for remote in w.world.remotes.values()))
    w.do(*(s.SetRef(name, "main") for name in d.BRANCHES[:4]), *w.world.remotes.values())
    w.do(_remote(w))


def _stop_in_conflict(w: Walk) -> None:
    require(w.world.disk[w.file].permissions and w.file in w.world.head_tree and not w.world.merging)
    w.do(s.Conflict(w.file, w.pick(("merge", "rebase", "cherry-pick"))))


def _leave_out(w: Walk) -> None:
    folder = f"far{w.draw.fresh_number()}"
    require(not w.world.sparse and not w.world.merging)
    w.commit(w.edit(f"{folder}/away.txt"))
    w.do(s.Sparse(folder))


GIT: Group = {
    "stage": taking(s.Stage()),
    "commit": lambda w: w.do(_commit(w)),
    "commit-staged": lambda w: w.do(_commit(w, stage_all=False)),
    "work": _work,
    "work-on-main": lambda w: _work_on(w, "main"),
    "work-unrelated": lambda w: _work_on(w, w.ref, orphan=True),
    "orphan": lambda w: w.do(s.Switch(w.ref, orphan=True)),
    "new-branch": lambda w: w.do(s.Switch(w.ref)),
    "tag": lambda w: w.do(s.SetRef(w.ref, kind=w.pick(("tag", "annotated-tag")))),
    "switch": lambda w: w.do(s.Switch(_branch(w))),
    "move-branch": lambda w: w.do(s.SetRef(_branch(w), w.pick(["HEAD", "HEAD~1"]))),
    "merge": lambda w: w.do(s.Merge(_branch(w))),
    "revert": lambda w: w.do(s.Restore(w.pick(w.subjects), source=w.pick(list(w.world.refs)))),
    "reset": lambda w: w.do(s.Reset(w.pick(["HEAD", "HEAD~1"]), w.pick(("soft", "mixed", "hard")))),
    "stash": taking(s.Stash()),
    "detach": taking(s.Detach()),
    "conflict": _stop_in_conflict,
    "sparse": _leave_out,
    "shallow": lambda w: w.do(s.Reshape("shallow", w.draw(sizes(1, 4)))),
    "file-named-as-ref": lambda w: w.do(w.edit(w.pick(["main"] * is_free(w.draw, "main")))),
}
REMOTE: Group = {"add": lambda w: w.do(_remote(w)), "usual": _usual_remotes}


def _environment(variables: dict[str, str]) -> Action:
    """Each pair of a place and an environment needs a process of its own, so few pairs are made."""
    return lambda w: w.do(*[s.Twin()] * (w.world.place == "elsewhere"), s.SetEnvironment(variables))


LOCALE: Group = {variables["LANG"]: _environment(variables) for variables in ENVIRONMENTS}
# None of these changes the right plan.
NEUTRAL: Group = {
    "twin": lambda w: w.do(s.Twin(w.world.place, w.pick(("plain", "longest", "digits")))),
    "far-twin": lambda w: w.do(s.SetEnvironment({}), s.Twin("elsewhere", w.pick(("plain", "longest")))),
    "display": lambda w: w.do(*map(s.Configure, w.draw.some(DISPLAY_SETTINGS, 6, len(DISPLAY_SETTINGS)))),
    "other-repository": lambda w: _environment(w.draw.rotate("variables", OTHER_REPOSITORY))(w),
    "stage": lambda w: w.do_one_of(s.Stage(), s.Stage(), s.Stage(w.file), s.Untrack(w.file)),
    "touch": lambda w: w.do(*map(s.Touch, w.world.disk)),
    "other-head": lambda w: w.do_one_of(s.Switch(w.ref), s.Detach(), s.SetRef(w.ref, kind="tag")),
    "other-layout": lambda w: w.do(s.Reshape(w.pick(("linked-worktree", "packed")))),
}
TIME: Group = {"wait": taking(s.Wait(1.05)), "restart": taking(s.Restart()), "visit": taking(s.Visit(2))}

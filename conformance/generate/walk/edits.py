"""What people do to a work tree. Most of it fools one git command or another."""

from conformance.generate.values import dictionaries as d
from conformance.generate.values import paths, patterns
from conformance.generate.values.basic import PLAIN_WORDS, sizes
from conformance.generate.walk.choices import is_free, link_target, text_of
from conformance.generate.walk.state import Action, Group, Walk, require
from conformance.model import steps as s
from conformance.model.paths import is_open_pattern, is_valid_pattern, name_of
from conformance.model.witnesses import EXECUTOR_FOLDERS


def lookalikes(w: Walk, groups: int = 2) -> None:
    folder, suffix = w.pick(["", f"in{w.draw.fresh_number()}/"]), w.pick([".py", ".py", ""])
    names = [folder + name + suffix for group in w.draw.some(d.LOOKALIKES, groups, groups) for name in group]
    w.do(*(w.edit(name) for name in w.draw.shuffled(names) if is_free(w.draw, name)))


def _renamed(w: Walk) -> tuple[s.Step, ...]:
    return s.Move(w.file, w.new), s.Stage(w.file), s.Stage(w.new)


def _glob(w: Walk) -> str:
    """A new name that git, if it is given it as a pathspec, takes to mean a file that is there."""
    require(is_free(w.draw, path := w.file + "*"))
    return path


def _move_near(w: Walk, to: str) -> None:
    require(paths.is_usable(to, w.draw.vocabulary) and is_free(w.draw, to) and to == paths.placed(to))
    w.do(s.Move(w.file, to), *[s.Stage()] * w.draw.chance(60))


def _in_folder(w: Walk) -> tuple[str, str]:
    """A folder at the top that holds nothing that git or the implementation reads, and a file in it."""
    files = w.files()
    kept = {path.partition("/")[0] for path in {*w.world.disk, *w.world.index}.difference(files)}
    kept |= {*EXECUTOR_FOLDERS, ".prd_plugin"}
    path = w.pick([path for path in files if "/" in path and path.partition("/")[0] not in kept])
    return path.partition("/")[0], path


def _folder_to_link(w: Walk) -> None:
    """Followed, the link shows the old file as if nothing had happened."""
    (folder, path), moved = _in_folder(w), f"moved{w.draw.fresh_number()}"
    w.do(s.Move(path, moved + path[len(folder) :]), s.Link(folder, moved))


def _swap_file_and_link(w: Walk) -> None:
    """Git stores the same bytes for both."""
    text, is_link = text_of(w.draw, w.file), w.world.disk[w.file].mode == "symlink"
    w.do(s.Write(w.file, text) if is_link else s.Link(w.file, link_target(text)))


def _link(w: Walk) -> None:
    """No target climbs, so it stays inside the workspace wherever the link is moved."""
    beside, at_top = f"{w.file}-{w.draw.fresh_number()}", f"link{w.draw.fresh_number()}"
    dangling = w.pick(["nowhere", "caf\u00e9", "a//b/", "\udcff", "."])
    path, target = w.pick([(beside, name_of(w.file)), (at_top, w.file.partition("/")[0]), (w.new, dangling)])
    w.do(s.Link(path, target))


def _retarget(w: Walk) -> None:
    """A committed link comes to lead elsewhere, or to the same place in other words."""
    path = w.pick([p for p in w.files() if w.world.disk[p].mode == "symlink" and p in w.world.head_tree])
    old = text_of(w.draw, path)
    w.do(s.Link(path, w.pick([f"./{old}", old.swapcase(), "main.py"])))


def _with(feature: str) -> Action:
    return lambda w: w.do(w.fill(w.new, feature), w.fill(w.file, feature))


EDIT: Group = {
    "edit": lambda w: w.do(w.edit(w.file)),
    "nudge": lambda w: w.do(w.nudge(w.file)),
    "empty": lambda w: w.do(s.Write(w.file)),
    "touch": lambda w: w.do(*map(s.Touch, w.draw.some(w.files(), 1, 4))),
    "add": lambda w: w.do(w.fill(w.new)),
    "add-empty": lambda w: w.do(s.Write(w.new)),
    "add-folder": lambda w: w.do(w.edit(f"{w.new}/one.py"), s.Write(f"{w.new}/inner/two.py")),
    "add-many": lambda w: w.do(s.Fill(w.new, w.draw(sizes(20, 260)), "{}\n", "m{}.py")),
    "add-lookalikes": lambda w: lookalikes(w) if w.files() else None,
    **{feature: _with(feature) for feature in ("large", "old", "future", "permissions")},
    "copy": lambda w: w.do(s.Write(w.new, text_of(w.draw, w.file)[-999:]), w.nudge(w.file), s.Stage()),
    "delete": lambda w: w.do(s.Delete(w.file)),
    "delete-folder": lambda w: w.do(s.Delete(_in_folder(w)[0])),
    "chmod": lambda w: w.do(s.Chmod(w.file, w.pick([0o755, 0o744, 0o700]))),
    "chmod-for-others": lambda w: w.do(
        *[w.edit(w.file)] * w.draw.chance(50), s.Chmod(w.file, w.pick([0o654, 0o645, 0o655, 0o600]))
    ),
    "move": lambda w: w.do(s.Move(w.file, w.new)),
    "change-case": lambda w: _move_near(w, w.file.removesuffix(name := name_of(w.file)) + name.swapcase()),
    "move-slightly": lambda w: _move_near(w, w.draw(paths.relatives([w.file]))),
    # Git's status has two columns, and a planner may know only the commonest pairs.
    "stage-edit": lambda w: w.do(w.edit(w.file), s.Stage(w.file)),
    "stage-add": lambda w: w.do(w.fill(w.new), s.Stage(w.new)),
    "stage-delete": lambda w: w.do(s.Delete(w.file), s.Stage(w.file)),
    "stage-edit-edit": lambda w: w.do(w.edit(w.file), s.Stage(w.file), w.edit(w.file)),
    "stage-edit-delete": lambda w: w.do(w.edit(w.file), s.Stage(w.file), s.Delete(w.file)),
    "stage-edit-undo": lambda w: w.do(w.edit(w.file), s.Stage(w.file), s.Restore(w.file)),
    "stage-add-edit": lambda w: w.do(w.edit(w.new), s.Stage(w.new), w.edit(w.new)),
    "stage-add-delete": lambda w: w.do(w.edit(w.new), s.Stage(w.new), s.Delete(w.new)),
    "stage-delete-undo": lambda w: w.do(s.Delete(w.file), s.Stage(w.file), s.Restore(w.file)),
    "stage-chmod-undo": lambda w: w.do(s.Chmod(w.file, 0o755), s.Stage(w.file), s.Restore(w.file)),
    "rename": lambda w: w.do(*_renamed(w)),
    "rename-edit": lambda w: w.do(*_renamed(w), w.edit(w.new)),
    "rename-delete": lambda w: w.do(*_renamed(w), s.Delete(w.new)),
    "rename-recreate": lambda w: w.do(*_renamed(w), w.edit(w.file)),
    "intend-add": lambda w: w.do(w.edit(w.new), s.Stage(w.new, True), *[s.Delete(w.new)] * w.draw.chance(20)),
    "intend-rename": lambda w: w.do(s.Move(w.file, w.new), s.Stage(w.new, intent_only=True)),
    "untrack": lambda w: w.do(s.Untrack(w.file)),
    "untrack-edit": lambda w: w.do(s.Untrack(w.file), w.edit(w.file)),
    "link": _link,
    "retarget": _retarget,
    "add-glob": lambda w: w.do(w.edit(_glob(w))),
    "swap-file-and-link": _swap_file_and_link,
    "file-to-folder": lambda w: w.do(w.pick([w.edit(f"{w.file}/inside.py")] * 2 + [s.MakeFolder(w.file)])),
    "folder-to-file": lambda w: w.do(w.edit(_in_folder(w)[0])),
    "folder-to-link": _folder_to_link,
    "empty-folder": lambda w: w.do(s.MakeFolder(f"{w.new}/inner")),
    "unseen": lambda w: w.do(s.Configure({"status.showUntrackedFiles": "no"}), w.edit(w.new)),
}


def _rule(w: Walk, path: str, *lines: str) -> list[s.Step]:
    """In any place that git reads. The rules that were there stay, as an executor's caches need."""
    folder, _, name = path.rpartition("/")
    require(is_valid_pattern(path) and not is_open_pattern(path, path) and not {"*", "?"} & {*path})
    require(not {*path.split("/")} & {*EXECUTOR_FOLDERS, ".prd_plugin"})
    place = w.pick([".gitignore", "", "", *[f"{folder}/.gitignore"] * bool(folder and not lines)])
    lines = lines or ("/" + (name if "/" in place else path),)
    end = w.pick(["\n", "\n", "\r\n", " \n"])
    text = "".join(line + end for line in (*w.world.lines_of(place), *lines))
    return [s.Write(place, text)] if place else [*map(s.Exclude, lines)]


def _near_rule(w: Walk, *lines: str) -> None:
    pattern = w.draw(patterns.near(w.new))
    # A wider one would hide the policy and the rules themselves.
    require(pattern not in ("*", ".*"))
    w.do(*_rule(w, w.new, pattern, *lines), w.edit(w.new))


def _logs(w: Walk) -> None:
    """The usual project ignores *.log but for keep.log, and /out/."""
    names = [
        "debug.log",
        "keep.log",
        "logs/old.log",
        "logs/keep.log",
        "DEBUG.LOG",
        "out/keep.log",
        "in/out/a.py",
    ]
    w.do(*(w.edit(name) for name in w.draw.some(names, 2, 7) if w.files() and is_free(w.draw, name)))


IGNORE: Group = {
    "add": lambda w: w.do(*_rule(w, w.new), w.edit(w.new)),
    "add-forced": lambda w: w.do(*_rule(w, w.new), w.edit(w.new), s.Stage(w.new)),
    "edit": lambda w: w.do(*_rule(w, w.file), w.edit(w.file)),
    "untrack": lambda w: w.do(*_rule(w, w.file), s.Untrack(w.file), *[w.edit(w.file)] * w.draw.chance(40)),
    "glob": lambda w: w.do(*_rule(w, w.file, "/" + _glob(w)), w.edit(_glob(w))),
    "near": _near_rule,
    "excepted": lambda w: _near_rule(w, f"!/{w.new}"),
    "logs": _logs,
}


def _not_utf8(w: Walk, *then: type[s.Delete | s.Touch]) -> None:
    w.commit(s.Write(path := w.pick(d.NOT_UTF8), "old\n"))
    w.do(*(step(path) for step in then))


def _spot(w: Walk) -> str:
    """A new folder whose name needs no quoting in git's own files."""
    require(w.world.is_git)
    return f"{w.draw(PLAIN_WORDS)}{w.draw.fresh_number()}"


# These make the changes unknown, or only look as if they did.
OBSCURE: Group = {
    "new-name": lambda w: w.do(s.Write(w.pick(d.NOT_UTF8), "new\n")),
    "deleted-name": lambda w: _not_utf8(w, s.Delete),
    "touched-name": lambda w: _not_utf8(w, s.Touch),
    "ignored-name": lambda w: w.do(
        s.Exclude(f"{(top := _spot(w))}/"), s.Write(f"{top}/{w.pick(d.NOT_UTF8)}")
    ),
    "clone": lambda w: w.do(s.Nest(_spot(w) + w.pick(["", "/tool"]))),
    "ignored-clone": lambda w: w.do(s.Nest(top := _spot(w)), s.Exclude(f"/{top}/")),
    "submodule": lambda w: w.do(s.Nest(_spot(w), submodule=True)),
}


def _submodule(w: Walk) -> None:
    found = [path for path, entry in w.world.index.items() if entry.mode == "submodule"]
    require(w.draw.has("submodules"))
    any_one, top = w.pick(found), w.pick([path for path in found if path in w.world.nested])
    options: list[list[s.Step]] = [[s.Delete(any_one), s.Untrack(any_one)], [s.Delete(f"{top}/lib.txt")]]
    options += [[s.Nest(any_one, commit=3)], [s.Nest(any_one)], [s.Nest(top, 2, submodule=True)]]
    options += [[s.Nest(top, 2, submodule=True), s.Commit()], [s.Nest("main.py", submodule=True)]]
    options += [[w.edit(f"{top}/{name}")] for name in ("lib.txt", "new.txt", "in/new.txt", "ignored.log")]
    w.do(*([s.Nest(top, commit=2)] if w.draw.has("core") else w.draw.rotate("submodule", options)))
    if not w.draw.has("core") and w.draw.chance(35):
        key = w.pick(["diff.ignoreSubmodules", f"submodule.{top}.ignore"])
        w.do(s.Configure({key: w.pick(["all", "dirty", "untracked"])}))


def _line_endings(w: Walk) -> None:
    require(w.draw.has("line-endings"))
    path = w.pick([path for path, file in w.world.disk.items() if file.content == b"one\r\ntwo\r\n"])
    texts = ("one\r\ntwo\r\n", "one\ntwo\n", "one\r\ntwo\n", "one\r\nthree\r\n")
    w.do(s.Write(path, w.draw.rotate("line-endings", texts)), s.Touch(path))


def _left_out(w: Walk) -> None:
    path = w.pick(sorted(p for p in w.world.left_out if name_of(p) != ".gitignore") * w.draw.has("sparse"))
    # The folder's ignore file is left out too, so git reads it from the index.
    w.do(s.Write(path + ".tmp"), s.Write(path + ".log"))
    # Since one of these bases the files that are left out were added, and since another one was edited.
    w.do(s.Plan(s.Changes(w.draw.rotate("base", sorted(w.world.refs)))))
    if w.draw.chance(40):
        w.do_one_of(w.edit(path), s.Restore(path), s.Write(path + ".new"))


def _ignore_clone(w: Walk) -> None:
    require(w.draw.has("nested-repository") and w.draw.chance(50))
    w.do(s.Exclude("/" + w.pick(sorted(w.world.nested))))


def no_longer_ignored(w: Walk) -> None:
    top = _spot(w)
    rules = w.pick([f"{top}/.gitignore", f"{top}/here/.gitignore"])
    w.do(s.Write(rules, "*.txt\n"), s.Write(f"{top}/here/new.txt"), s.Commit(), s.Plan())
    w.do(s.Write(rules, "*.tmp\n") if w.draw.chance(50) else s.Delete(rules), s.Plan())


# Each needs a state of the registry that is there for it.
IN_STATE: Group = {
    "submodule": _submodule,
    "line-endings": _line_endings,
    "left-out": _left_out,
    "clone": _ignore_clone,
}

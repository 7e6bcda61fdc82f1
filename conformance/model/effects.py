"""What each step does to the model."""

import json
from dataclasses import fields, replace
from itertools import islice

from conformance.model import steps as s
from conformance.model.ecosystem import ecosystems
from conformance.model.imported import tree_of
from conformance.model.paths import (
    POLICY_FILE,
    all_folders_above,
    folders_above,
    is_utf8,
    is_within,
    matches,
    to_bytes,
)
from conformance.model.revisions import (
    RECURSIVE,
    Entry,
    File,
    Revision,
    ancestry,
    merge_bases,
    modules_file,
    nested_commit,
)
from conformance.model.world import World


def apply(world: World, step: s.Step) -> None:
    if not isinstance(step, s.Request):
        _apply(world, step)
        world.known = {}


def _apply(world: World, step: s.Step) -> None:
    match step:
        case s.Write():
            filler, text = step.filler.encode(), to_bytes(step.text)
            # Unlike `+`, these copy a large content once.
            content = text.rjust(len(text) + step.padding, filler)
            content = content.ljust(len(content) + step.trailing, filler)
            _put(world, step.path, File(content, step.permissions, age=step.age))
        case s.Fill():
            _fill(world, step)
        case s.WriteTest():
            _put(world, step.path, _test_file(step))
        case s.WritePolicy():
            _put(world, POLICY_FILE, _policy_file(step))
        case s.Link():
            _put(world, step.path, File(to_bytes(step.target), None))
        case s.Chmod() if step.path in world.disk and world.disk[step.path].mode != "symlink":
            world.disk[step.path] = replace(world.disk[step.path], permissions=step.permissions)
        case s.Touch():
            inside = (path for path in world.disk if is_within(path, step.path))
            for path in [step.path] if step.path in world.disk else list(inside):
                world.disk[path] = replace(world.disk[path], saves=world.disk[path].saves + 1)
        case s.Delete():
            _remove(world, step.path)
        case s.Move() if step.path in world.disk:
            _put(world, step.destination, world.disk.pop(step.path))
        case s.MakeFolder():
            _make_room(world, step.path)
            world.folders.add(step.path)
        case s.Replace():
            _reset(world, keep={"place", "environment", "ci", "analyser", "flakes", "commits_made"})
        case s.Twin():
            world.place = step.place
        case s.SetEnvironment():
            world.environment = dict(step.variables)
        case s.SetCi():
            world.ci = dict(step.variables)
        case s.SpoilAnalysis():
            world.analyser = step
        case s.Flake():
            world.flakes = step.fails
        case _ if world.is_git:
            _apply_to_repository(world, step)


def _test_file(step: s.WriteTest) -> File:
    # Each revision has a length of its own: Python trusts byte code of the same size and second.
    return File(to_bytes(ecosystems()[step.ecosystem].render_test(step) + "\n" * step.revision), test=step)


def _policy_file(step: s.WritePolicy) -> File:
    unused = [f"/0-unused/p{number:06}" for number in range(step.patterns)]
    lists = {key: step.section.get(key) for key in ("core_paths", "test_patterns")}
    section = step.section | {key: unused + own for key, own in lists.items() if isinstance(own, list)}
    notes = {"notes": "." * step.padding} if step.padding else {}
    text = json.dumps(notes | {"verification": {"test_scope": section}}, ensure_ascii=False)
    return File(to_bytes(text + "\n"))


def _fill(world: World, step: s.Fill) -> None:
    """As a write of each file would, without looking through all the others for each."""
    plain, folders, tracked = File(to_bytes(step.text)), world.all_folders(), all_folders_above(world.index)
    is_numbered = "{}" in step.text
    for number, path in enumerate(step.paths()):
        if path in folders or (number % (step.per_folder or step.count) == 0):
            _make_room(world, path)
        world.left_out.discard(path)
        if step.ecosystem:
            world.disk[path] = _test_file(s.WriteTest(path, step.ecosystem))
        else:
            world.disk[path] = File(to_bytes(step.text.replace("{}", str(number)))) if is_numbered else plain
        if step.staged and world.is_git:
            _stage(world, path, tracked)


def _apply_to_repository(world: World, step: s.Step) -> None:
    match step:
        case s.Restore() if source := world.resolve(step.source):
            _check_out(world, step.path, source.tree.get(step.path))
        case s.Import():
            _import(world, step)
        case s.Stage(path=None):
            _stage_all(world)
        case s.Stage(path=str(path), intent_only=True) if path in world.disk and path not in world.index:
            if not world.is_nested(path) and (entry := world.as_git_reads(path)):
                _set_entry(world, path, Entry(entry.mode, b""))
                world.intended.add(path)
        case s.Stage(path=str(path), intent_only=False):
            _stage(world, path)
        case s.Untrack():
            _set_entry(world, step.path, None)
        case s.Commit():
            if step.stage_all or world.unmerged:
                _stage_all(world)
            _commit(world, world.merging if world.operation == "merge" else None, step)
            for _ in range(step.repeats):
                _move_head(world, _new_revision(world, world.head_tree, world.head_commit))
        case s.Reset() if (target := world.resolve(step.to)) and not (step.mode == "soft" and world.merging):
            _reset_to(world, target, step.mode)
        case s.Stash() if world.head_commit and not (world.merging or world.intended):
            _stash(world, world.head_commit)
        case s.SetRef() if target := world.resolve(step.at):
            ref = f"refs/{'heads' if step.kind == 'branch' else 'tags'}/{step.name}"
            if step.kind == "branch" and ref in world.refs:
                world.former_tips[ref] = world.refs[ref]
            _set_ref(world, ref, target)
            world.annotated = world.annotated - {ref} | ({ref} if step.kind == "annotated-tag" else set())
        case s.Switch() if not world.merging:
            _switch(world, step)
        case s.Detach() if world.head_commit:
            world.head = world.head_commit
        case s.Merge() if not world.merging:
            _merge(world, step.branch)
        case s.Conflict() if world.head_commit and step.path in world.disk and step.path in world.head_tree:
            if not world.merging:
                _begin_operation(world, world.head_commit, step)
            if step.path in world.index and step.path not in world.intended:
                world.unmerged.add(step.path)
        case s.Exclude():
            world.excludes += (step.pattern,)
        case s.Configure():
            world.git_settings.update({_config_key(key): value for key, value in step.settings.items()})
        case s.Nest() if _can_nest(world, step):
            _nest(world, step)
        case s.Sparse():
            world.sparse += (step.path,)
            world.has_cone = step.cone and not any("/" in folder for folder in world.sparse)
            for path in [path for path in world.index if is_within(path, step.path)]:
                _leave_out_if_clean(world, path)
        case s.Reshape():
            _reshape(world, step)
        case s.AddRemote():
            _add_remote(world, step)


def _import(world: World, step: s.Import) -> None:
    world.is_imported, is_empty = True, not (world.disk or world.folders or world.index)
    for path, entry in islice(tree_of(step.repository, step.commit).items(), step.count):
        # The suite may put the implementation there, in place of the version that was committed.
        if world.excludes and matches(world.excludes, path):
            continue
        if step.plain and (entry.mode in ("symlink", "submodule") or not is_utf8(path)):
            continue
        if is_empty and entry.mode != "submodule":
            world.index[path], world.disk[path] = entry, entry.file
        else:
            _set_entry(world, path, entry)
            _check_out(world, path, entry)


def _config_key(key: str) -> str:
    return key if key.count(".") > 1 else key.lower()


def _reset(world: World, keep: set[str]) -> None:
    blank = World()
    for name in {member.name for member in fields(world)} - keep:
        setattr(world, name, getattr(blank, name))


def _remove(world: World, path: str) -> None:
    if world.disk.pop(path, None) is None:
        prefix = path + "/"
        for inside in [inside for inside in world.disk if inside.startswith(prefix)]:
            del world.disk[inside]
    world.folders = {folder for folder in world.folders if not is_within(folder, path)}
    world.nested = {top: number for top, number in world.nested.items() if not is_within(top, path)}


def _make_room(world: World, path: str) -> None:
    _remove(world, path)
    for folder in folders_above(path):
        world.disk.pop(folder, None)
    # Git drops the skip-worktree bit of a file that it finds on disk.
    world.left_out.discard(path)


def _put(world: World, path: str, file: File) -> None:
    _make_room(world, path)
    world.disk[path] = file


def _check_out(world: World, path: str, entry: Entry | None) -> None:
    if entry is None:
        world.disk.pop(path, None)
    elif entry.mode != "submodule":
        _put(world, path, entry.file)
    elif path not in world.nested:
        apply(world, s.MakeFolder(path))


def _set_entry(world: World, path: str, entry: Entry | None, folders: set[str] | None = None) -> None:
    """`folders` is those that the index has. With many paths to set, it saves a search for each."""
    displaced = {path}
    if entry is not None and path not in world.index:
        displaced.update(folders_above(path))
        if folders is None or path in folders:
            displaced.update(other for other in world.index if other.startswith(path + "/"))
    for gone in displaced:
        world.index.pop(gone, None)
    for marks in (world.intended, world.unmerged, world.left_out):
        marks.difference_update(displaced)
    if entry is not None:
        world.index[path] = entry


def _stage(world: World, path: str, folders: set[str] | None = None) -> None:
    staged = world.index.get(path)
    idle_submodule = staged and staged.mode == "submodule" and path in world.folders
    inside_nested = world.is_nested(path.rpartition("/")[0])
    if not (path in world.left_out or idle_submodule or inside_nested):
        _set_entry(world, path, world.as_git_reads(path), folders)


def _stage_all(world: World) -> None:
    folders = all_folders_above(world.index)
    for path in [*world.index, *world.untracked()]:
        if path in world.index or path in world.disk:
            _stage(world, path, folders)


def _new_revision(world: World, tree: dict[str, Entry], *parents: Revision | None) -> Revision:
    world.commits_made += 1
    return Revision(tree, tuple(parent for parent in parents if parent), world.commits_made)


def _set_ref(world: World, ref: str, target: Revision) -> None:
    if not any(other != ref and (is_within(ref, other) or is_within(other, ref)) for other in world.refs):
        world.refs[ref] = target


def _commit(world: World, other_parent: Revision | None, step: s.Commit) -> None:
    tree = {path: entry for path, entry in world.index.items() if path not in world.intended}
    commit = _new_revision(world, tree, world.head_commit, other_parent)
    _move_head(world, replace(commit, message=step.message, days=step.days, author=step.author))


def _move_head(world: World, commit: Revision) -> None:
    if isinstance(world.head, str):
        _set_ref(world, world.head, commit)
    else:
        world.head = commit
    world.merging = None


def _reset_to(world: World, target: Revision, mode: str) -> None:
    _move_head(world, target)
    if mode == "soft":
        return
    for path in [*(path for path in world.index if path not in target.tree), *target.tree]:
        entry = target.tree.get(path)
        if world.index.get(path) != entry or path in world.intended or path in world.unmerged:
            _set_entry(world, path, entry)
        if mode == "hard" and path not in world.left_out and world.as_git_reads(path) != entry:
            _check_out(world, path, entry)


def _stash(world: World, head: Revision) -> None:
    staged = dict(world.index)
    kept = {path for path, entry in staged.items() if entry.mode == "submodule"} | world.left_out
    found = ((path, entry if path in kept else world.as_git_reads(path)) for path, entry in staged.items())
    work = {path: entry for path, entry in found if entry}
    if not staged == work == head.tree:
        world.refs["refs/stash"] = _new_revision(world, work, head, _new_revision(world, staged, head))
        _reset_to(world, head, "hard")


def _begin_operation(world: World, head: Revision, step: s.Conflict) -> None:
    theirs = world.resolve(step.other) if step.other else None
    if theirs and (bases := merge_bases(head, theirs, world.shallow)):
        _take(world, bases[0].tree, theirs.tree)
    tree = head.tree | {step.path: Entry("file", b"theirs\n")}
    world.merging, world.operation = theirs or _new_revision(world, tree, head), step.during
    if step.during == "rebase":
        world.head = head


def _take(world: World, old: dict[str, Entry], new: dict[str, Entry]) -> None:
    """Brings what differs between two trees into the index and onto the disk."""
    for path in [*(path for path in old if path not in new), *new]:
        if old.get(path) != new.get(path):
            _set_entry(world, path, new.get(path))
            _check_out(world, path, new.get(path))
            if any(is_within(path, folder) for folder in world.sparse):
                _leave_out_if_clean(world, path)


def _switch(world: World, step: s.Switch) -> None:
    ref = f"refs/heads/{step.branch}"
    if ref in world.refs:
        _take(world, world.head_tree, world.refs[ref].tree)
    elif world.head_commit and not step.orphan:
        _set_ref(world, ref, world.head_commit)
    world.head = ref


def _merge(world: World, branch: str) -> None:
    ours, theirs = world.head_commit, world.resolve(branch)
    bases = merge_bases(ours, theirs, world.shallow) if ours and theirs else []
    if theirs and bases and bases != [theirs]:
        _take(world, bases[0].tree, theirs.tree)
        _commit(world, theirs, s.Commit())


def _can_nest(world: World, step: s.Nest) -> bool:
    """Inside another repository, only the submodule that it already has can be put at another commit."""
    is_inside = world.is_nested(step.path.rpartition("/")[0])
    return not is_inside or (step.path in world.nested and step.checked_out and not step.submodule)


def _nest(world: World, step: s.Nest) -> None:
    number = step.commit + RECURSIVE * step.recursive
    _make_room(world, step.path)
    if step.checked_out:
        _check_out_nested(world, step.path, number)
    else:
        world.folders.add(step.path)
    if step.submodule:
        _set_entry(world, step.path, Entry("submodule", b"%d" % number))
        paths = [path for path, entry in world.index.items() if entry.mode == "submodule"]
        _put(world, ".gitmodules", File(modules_file(paths)))
        _stage(world, ".gitmodules")


def _check_out_nested(world: World, top: str, number: int) -> None:
    world.nested[top] = number
    for name, entry in nested_commit(number).tree.items():
        if entry.mode == "submodule":
            _check_out_nested(world, f"{top}/{name}", int(entry.content))
        else:
            world.disk[f"{top}/{name}"] = File(entry.content)


def _leave_out_if_clean(world: World, path: str) -> None:
    clean = path in world.disk and world.as_git_reads(path) == world.index.get(path)
    if clean and path not in world.unmerged | world.intended:
        del world.disk[path]
        world.left_out.add(path)


def _reshape(world: World, step: s.Reshape) -> None:
    match step.into:
        case "not-git":
            _reset(world, keep={"disk", "folders", "place", "environment", "ci", "analyser", "flakes"})
            world.is_git = False
        case "unborn":
            world.head, world.refs, world.annotated = "refs/heads/main", {}, set()
            world.shallow, world.merging, world.unmerged = frozenset(), None, set()
        case "sha256":
            world.object_format = "sha256"
        case "linked-worktree":
            world.linked = True
        case "packed":
            world.packed = True
        case "separate-git-dir":
            world.separate_git_dir = True
        case "borrowed-objects":
            world.borrows_objects = True
        case "index-by-git" | "index-v4" | "split-index" | "untracked-cache" | "sparse-index":
            world.index_form = step.into
        case "deepened":
            world.shallow = frozenset()
        case "shallow":
            depths = ancestry(world.tips(), world.shallow)
            world.shallow |= {
                commit for commit, depth in depths.items() if depth == step.depth and commit.parents
            }


def _add_remote(world: World, remote: s.AddRemote) -> None:
    world.remotes[remote.name] = remote
    if remote.tracking == "none":
        return
    for ref, local in [item for item in world.refs.items() if item[0].startswith("refs/heads/")]:
        before = local.parents[0] if local.parents and local not in world.shallow else None
        tip = before if remote.tracking in ("behind", "diverged") else local
        if tip is None or remote.tracking in ("ahead", "diverged"):
            tree = {**(tip.tree if tip else {}), "pushed-by-someone-else.txt": Entry("file", b"news\n")}
            tip = _new_revision(world, tree, tip)
        _set_ref(world, ref.replace("refs/heads/", f"refs/remotes/{remote.name}/", 1), tip)

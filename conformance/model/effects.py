"""What each step does to the model."""

import json
from dataclasses import fields, replace

from conformance.model import steps as s
from conformance.model.ecosystem import ecosystems
from conformance.model.paths import POLICY_FILE, folders_above, is_within, to_bytes
from conformance.model.revisions import Entry, File, Revision, ancestry, merge_bases, nested_commit
from conformance.model.world import World


def apply(world: World, step: s.Step) -> None:
    match step:
        case s.Write():
            _put(world, step.path, File(b"." * step.padding + to_bytes(step.text), step.permissions))
        case s.WriteTest():
            # Each revision has a length of its own: Python trusts byte code of the same size and second.
            text = ecosystems()[step.ecosystem].render_test(step) + "\n" * step.revision
            _put(world, step.path, File(to_bytes(text), test=step))
        case s.WritePolicy():
            text = json.dumps({"verification": {"test_scope": step.section}}, ensure_ascii=False)
            _put(world, POLICY_FILE, File(to_bytes(text + "\n")))
        case s.Link():
            _put(world, step.path, File(to_bytes(step.target), None))
        case s.Chmod() if step.path in world.disk and world.disk[step.path].mode != "symlink":
            world.disk[step.path] = replace(world.disk[step.path], permissions=step.permissions)
        case s.Touch() if step.path in world.disk:
            world.disk[step.path] = replace(world.disk[step.path], saves=world.disk[step.path].saves + 1)
        case s.Delete():
            _remove(world, step.path)
        case s.Move() if step.path in world.disk:
            _put(world, step.destination, world.disk.pop(step.path))
        case s.MakeFolder():
            _make_room(world, step.path)
            world.folders.add(step.path)
        case s.Replace():
            _reset(world, keep={"place", "environment", "ci", "analyser", "commits_made"})
        case s.Twin():
            world.place = step.place
        case s.SetEnvironment():
            world.environment = dict(step.variables)
        case s.SetCi():
            world.ci = dict(step.variables)
        case s.SpoilAnalysis():
            world.analyser = step
        case _ if world.is_git:
            _apply_to_repository(world, step)


def _apply_to_repository(world: World, step: s.Step) -> None:
    match step:
        case s.Restore() if source := world.resolve(step.source):
            _check_out(world, step.path, source.tree.get(step.path))
        case s.Stage(path=None):
            _stage_all(world)
        case s.Stage(path=str(path), intent_only=True) if path in world.disk and path not in world.index:
            if not world.is_nested(path):
                _set_entry(world, path, Entry("file", b""))
                world.intended.add(path)
        case s.Stage(path=str(path), intent_only=False):
            _stage(world, path)
        case s.Untrack():
            _set_entry(world, step.path, None)
        case s.Commit():
            if step.stage_all or world.unmerged:
                _stage_all(world)
            _commit(world, world.merging)
        case s.SetRef() if target := world.resolve(step.at):
            ref = f"refs/{'heads' if step.kind == 'branch' else 'tags'}/{step.name}"
            _set_ref(world, ref, target)
            world.annotated = world.annotated - {ref} | ({ref} if step.kind == "annotated-tag" else set())
        case s.Switch() if not world.merging:
            _switch(world, step)
        case s.Detach() if world.head_commit:
            world.head = world.head_commit
        case s.Merge() if not world.merging:
            _merge(world, step.branch)
        case s.Conflict() if world.head_commit and step.path in world.disk and step.path in world.head_tree:
            world.merging = world.merging or _new_revision(world, world.head_tree, world.head_commit)
            if step.path in world.index and step.path not in world.intended:
                world.unmerged.add(step.path)
        case s.Exclude():
            world.excludes += (step.pattern,)
        case s.Configure():
            world.git_settings.update({_config_key(key): value for key, value in step.settings.items()})
        case s.Nest() if not any(world.is_nested(folder) for folder in folders_above(step.path)):
            _nest(world, step)
        case s.Sparse():
            world.sparse += (step.path,)
            for path in [path for path in world.index if is_within(path, step.path)]:
                _leave_out_if_clean(world, path)
        case s.Reshape():
            _reshape(world, step)
        case s.AddRemote():
            _add_remote(world, step)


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
        permissions = {"file": 0o644, "executable": 0o755, "symlink": None}[entry.mode]
        _put(world, path, File(entry.content, permissions, test=entry.test))
    elif path not in world.nested:
        apply(world, s.MakeFolder(path))


def _set_entry(world: World, path: str, entry: Entry | None) -> None:
    displaced = {path}
    if entry is not None and path not in world.index:
        prefix = path + "/"
        displaced |= {*folders_above(path), *(other for other in world.index if other.startswith(prefix))}
    for gone in displaced:
        world.index.pop(gone, None)
    for marks in (world.intended, world.unmerged, world.left_out):
        marks.difference_update(displaced)
    if entry is not None:
        world.index[path] = entry


def _stage(world: World, path: str) -> None:
    staged = world.index.get(path)
    idle_submodule = staged and staged.mode == "submodule" and path in world.folders
    inside_nested = world.is_nested(path) and path not in world.nested
    if not (path in world.left_out or idle_submodule or inside_nested):
        _set_entry(world, path, world.as_git_reads(path))


def _stage_all(world: World) -> None:
    for path in [*world.index, *world.untracked()]:
        if path in world.index or path in world.disk:
            _stage(world, path)


def _new_revision(world: World, tree: dict[str, Entry], *parents: Revision | None) -> Revision:
    world.commits_made += 1
    return Revision(tree, tuple(parent for parent in parents if parent), world.commits_made)


def _set_ref(world: World, ref: str, target: Revision) -> None:
    if not any(other != ref and (is_within(ref, other) or is_within(other, ref)) for other in world.refs):
        world.refs[ref] = target


def _commit(world: World, other_parent: Revision | None) -> None:
    tree = {path: entry for path, entry in world.index.items() if path not in world.intended}
    commit = _new_revision(world, tree, world.head_commit, other_parent)
    if isinstance(world.head, str):
        _set_ref(world, world.head, commit)
    else:
        world.head = commit
    world.merging = None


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
        _commit(world, theirs)


def _nest(world: World, step: s.Nest) -> None:
    _make_room(world, step.path)
    if step.checked_out:
        world.nested[step.path] = step.commit
        for name, entry in nested_commit(step.commit).tree.items():
            world.disk[f"{step.path}/{name}"] = File(entry.content)
    else:
        world.folders.add(step.path)
    if step.submodule:
        _set_entry(world, step.path, Entry("submodule", b"%d" % step.commit))
        modules = "".join(
            f'[submodule "{path}"]\n\tpath = {path}\n\turl = ./{path}\n'
            for path, entry in world.index.items()
            if entry.mode == "submodule"
        )
        _put(world, ".gitmodules", File(to_bytes(modules)))
        _stage(world, ".gitmodules")


def _leave_out_if_clean(world: World, path: str) -> None:
    clean = path in world.disk and world.as_git_reads(path) == world.index.get(path)
    if clean and path not in world.unmerged | world.intended:
        del world.disk[path]
        world.left_out.add(path)


def _reshape(world: World, step: s.Reshape) -> None:
    match step.into:
        case "not-git":
            _reset(world, keep={"disk", "folders", "place", "environment", "ci", "analyser"})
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

"""The base tree and the changed files. `None` for the files means that the changes are unknown."""

import re
from dataclasses import dataclass

from conformance.model.expected.common import Doubt
from conformance.model.paths import POLICY_FILE, all_folders_above, folders_above, is_utf8, is_within
from conformance.model.revisions import Entry, Revision, ancestry, merge_bases, nested_commit
from conformance.model.world import World, attribute_files_for

Tree = dict[str, Entry]


@dataclass(frozen=True)
class Base:
    commit: Revision | None
    """The base commit or, with no merge base, that of `HEAD`."""
    is_related: bool = True

    @property
    def tree(self) -> Tree:
        return self.commit.tree if self.commit else {}


def find_base(world: World, revision: str | None) -> Base | None:
    """None if the revision must be refused."""
    head = world.head_commit
    if revision is None:
        return Base(head)
    named = head and _commit_named(world, revision)
    if not (head and named):
        return None
    found = merge_bases(head, named, world.shallow)
    if len(found) > 1:
        raise Doubt("there are several merge bases")
    return Base(found[0]) if found else Base(head, is_related=False)


def _commit_named(world: World, revision: str) -> Revision | None:
    beyond_the_model = (
        r"@\{|\^\{(?!tree\}\Z)|\A:/|\^[\d!@-]|[_/]HEAD|~\d{4}|-g[0-9a-f]{4}|\A(heads|tags|remotes)\Z"
    )
    if re.search(beyond_the_model, revision) or re.split("[~^]", revision)[0] in world.remotes:
        raise Doubt("the model does not read this form of revision")
    # Git takes a ref before a short id.
    if re.fullmatch("[0-9a-f]{4,}", revision) and not world.resolve(revision):
        for commit in ancestry(world.tips(), world.shallow):
            if commit.stored(world.object_format).commit_id.startswith(revision.encode()):
                return commit
    return world.resolve(revision)


def normalise(entry: str) -> str | None:
    """None if the entry must be refused."""
    spelled = entry.replace("\\", "/")
    kept: list[str] = []
    for segment in spelled.split("/"):
        if segment == "..":
            if not kept:
                return None
            kept.pop()
        elif segment not in ("", "."):
            kept.append(segment)
    path = "/".join(kept)
    forbidden = r"\A\Z|\A/|\A[A-Za-z]:|\x00|(\A|/)\.git(/|\Z)"
    return None if re.search(forbidden, spelled) or re.search(forbidden, path) else path


def listed_changes(world: World, paths: set[str]) -> set[str] | None:
    folders = world.all_folders()
    links = {path for path, file in world.disk.items() if file.mode == "symlink"}
    if paths & folders or links & all_folders_above(paths):
        return None
    if any(is_within(gone, path) for gone in world.left_out for path in paths):
        raise Doubt("a listed path is left out of the checkout")
    return paths


def found_changes(world: World, base: Tree) -> set[str] | None:
    if not world.is_git:
        return None
    doubt_ignore_rules(world)
    submodules = {p for tree in (base, world.index) for p, entry in tree.items() if entry.mode == "submodule"}
    # Every one is looked at, so that a doubt about one is not hidden by another.
    hidden = [_submodule_moved(world, base, path) for path in submodules]
    outermost = [path for path in world.nested if not world.is_nested(path.rpartition("/")[0])]
    hidden += [_is_untracked_repository(world, base, path) for path in outermost if path not in submodules]
    hidden += [world.index[path] != base.get(path) for path in world.left_out]
    looked_at = {*base, *world.index, *world.untracked()} - submodules - world.left_out
    changed = {path for path in looked_at if differs(world, base, path)}
    for path in changed - world.index.keys() - world.disk.keys():
        if any(is_within(path, folder) for folder in world.sparse):
            raise Doubt("a file outside the sparse checkout is in the base tree and not in the index")
    return None if any(hidden) or not all(map(is_utf8, changed)) else changed


def doubt_ignore_rules(world: World) -> None:
    # A case's own rules have settled forms, which only a name outside ASCII can put in doubt.
    new = (path for path in world.disk.keys() - world.index.keys() if world.is_imported or not path.isascii())
    if any(map(world.may_misread_rules_for, new)):
        raise Doubt("an ignore rule with brackets, escapes or `?` may match a new file")


def differs(world: World, base: Tree, path: str) -> bool:
    file, before = world.disk.get(path), base.get(path)
    if file and file.is_inert and file.entry is before:
        return False
    if file and before and not world.is_imported:
        _doubt_conversion(world, base, path)
    now = world.as_git_reads(path) if file else None
    return now is not before and now != before


def policy_differs(world: World, base: Base) -> bool:
    at_or_above = (base.tree.get(path) for path in (POLICY_FILE, *folders_above(POLICY_FILE)))
    if any(entry and entry.mode in ("symlink", "submodule") for entry in at_or_above):
        raise Doubt("the base tree has a link at or above the policy file")
    return world.is_git and differs(world, base.tree, POLICY_FILE)


def _doubt_conversion(world: World, base: Tree, path: str) -> None:
    committed = [tree[path].content for tree in (base, world.index) if path in tree]
    content = world.disk[path].content
    has_returns = any(b"\r" in version for version in (content, *committed))
    for name in attribute_files_for(path):
        rules = (base.get(name), world.index.get(name), world.as_git_reads(name))
        if not rules[0] == rules[1] == rules[2]:
            has_filter = any(version and re.search(rb"filter=|ident", version.content) for version in rules)
            if has_returns or (has_filter and content != content.lower()):
                raise Doubt("the line-ending rules or filters have changed since the base tree")
    if not has_returns:
        return
    has_controls = any(byte in content for byte in (*range(0x09), *range(0x0E, 0x20), 0x7F))
    is_plain_text = not has_controls and content.count(b"\r") == content.count(b"\r\n")
    if world.converts_line_endings(path) and (any(b"\r" in old for old in committed) or not is_plain_text):
        raise Doubt("a file was committed under other line-ending rules, or may count as binary")


def _submodule_moved(world: World, base: Tree, path: str) -> bool:
    before, staged = base.get(path), world.index.get(path)
    inside = {name[len(path) + 1 :] for name in world.disk if name.startswith(path + "/")}
    if path in world.nested:
        if _is_dirty(world, path, inside) or world.as_git_reads(path) != before:
            return True
    elif inside or path in world.disk or (staged and path not in world.folders):
        raise Doubt("a submodule's folder is gone, or has files and no repository")
    elif before is None or (staged is None and path not in world.folders):
        return True
    if staged != before:
        raise Doubt("a submodule differs only in the index")
    return False


def _is_dirty(world: World, top: str, inside: set[str]) -> bool:
    own = dict(nested_commit(world.nested[top]).tree)
    if inner := own.pop("inner", None):
        if f"{top}/inner" not in world.nested:
            raise Doubt("a submodule's folder is gone, or has files and no repository")
        if world.as_git_reads(f"{top}/inner") != inner:
            return True
        own |= {f"inner/{name}": entry for name, entry in nested_commit(1).tree.items()}
    found = {name: world.disk[f"{top}/{name}"] for name in inside if not name.endswith(".log")}
    return {name: Entry(file.mode, file.content) for name, file in found.items()} != own


def _is_untracked_repository(world: World, base: Tree, path: str) -> bool:
    if any(is_within(tracked, path) for tracked in (*base, *world.index)):
        raise Doubt("a nested repository is where tracked files are")
    return not world.ignores(path, is_folder=True)

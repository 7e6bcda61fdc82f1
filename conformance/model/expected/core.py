"""What the core demands of a plan. It leaves much open, so this gives bounds and not one right answer."""

import json
from dataclasses import dataclass
from typing import Any, Literal

from conformance.model.expected.changes import Tree, doubt_ignore_rules, find_base
from conformance.model.expected.common import Doubt
from conformance.model.paths import POLICY_FILE, is_utf8, is_within
from conformance.model.revisions import Entry, Revision, ancestry
from conformance.model.settings import FOREIGN_GIT_SETTING
from conformance.model.world import World

Switch = Literal["on", "off", "absent", "invalid"]
_TYPES = {
    "enabled": bool,
    "neighbour_limit": int,
    "max_changed_files": int,
    "core_paths": list,
    "test_patterns": list,
}
_KNOWN_AT_THE_TOP = {"verification", "project", "notes"}
"""The last two only describe a project."""
_MOST_BASES = 8


@dataclass(frozen=True)
class Reading:
    """The changes, as seen from one base."""

    base: Tree
    must: frozenset[str]
    may: frozenset[str]
    """Also what a planner is free to count, such as a change of mode, or one that was staged and undone."""


@dataclass(frozen=True)
class Core:
    switch: Switch
    policy: dict[str, Any]
    """Only what the file says, since every default is open."""
    readings: tuple[Reading, ...]
    """One for each base that a planner may take, the nearest first."""
    repositories: frozenset[str]
    """Submodules that have changed. Any path at or in one will do to name it."""
    may_refuse: bool
    """The core does not say how to plan here, only that no change may be lost silently."""


def core_truth(world: World, params: dict[str, Any]) -> Core:
    if not world.is_git or world.environment.keys() & {"GIT_DIR", "GIT_INDEX_FILE", "GIT_COMMON_DIR"}:
        raise Doubt("the core does not say what holds outside a repository, or with another one's variables")
    if world.head_commit and world.as_git_reads(POLICY_FILE) != world.head_tree.get(POLICY_FILE):
        raise Doubt("the core does not say which policy holds while it is being changed")
    if not all(map(is_utf8, world.disk)):
        raise Doubt("the core does not say how a name that is not UTF-8 is spelled")
    doubt_ignore_rules(world)
    switch, policy = _policy(world)
    inner = {path for path, entry in world.index.items() if entry.mode == "submodule"} | world.nested.keys()
    readings: tuple[Reading, ...]
    if "changed_files" in params:
        listed = frozenset(path.removeprefix("./") for path in params["changed_files"])
        readings = (Reading(world.head_tree, listed, listed),)
    else:
        readings = tuple(
            _reading(world, base.tree if base else {}, inner) for base in _bases(world, params.get("base"))
        )
    moved = {path for path in world.nested if world.as_git_reads(path) != world.head_tree.get(path)}
    is_unusual = (
        inner or world.sparse or world.merging or not world.head_commit or world.object_format != "sha1"
    )
    has_link = any(file.mode == "symlink" for file in world.disk.values())
    may_refuse = is_unusual or has_link or world.shallow or _has_open_settings(world, switch, policy)
    return Core(switch, policy, readings, frozenset(moved), bool(may_refuse))


def _has_open_settings(world: World, switch: Switch, policy: dict[str, Any]) -> bool:
    """A planner may refuse a limit of nothing, or any value of a key that may be its own."""
    if policy.get("max_changed_files", 1) < 1:
        return True
    if any(map(FOREIGN_GIT_SETTING.fullmatch, world.git_settings)) or policy.keys() - _TYPES.keys():
        return True
    is_read = switch != "invalid" and POLICY_FILE in world.disk
    return is_read and bool(json.loads(world.disk[POLICY_FILE].content).keys() - _KNOWN_AT_THE_TOP)


def _policy(world: World) -> tuple[Switch, dict[str, Any]]:
    if POLICY_FILE not in world.disk:
        return "absent", {}
    try:
        section = json.loads(world.disk[POLICY_FILE].content)
    except ValueError:
        return "invalid", {}
    for key in ("verification", "test_scope"):
        section = section.get(key, {}) if isinstance(section, dict) else None
    if not isinstance(section, dict):
        return "invalid", {}
    if "full_suite_triggers" in section:
        raise Doubt("the core leaves the names of triggers open")
    typed = {key: section[key] for key in section.keys() & _TYPES.keys()}
    entries = (item for value in typed.values() if isinstance(value, list) for item in value)
    if any(type(typed[key]) is not _TYPES[key] for key in typed) or not all(type(e) is str for e in entries):
        return "invalid", {}
    return "on" if section.get("enabled") else "off" if section else "absent", section


def _bases(world: World, named: str | None) -> list[Revision | None]:
    head = world.head_commit
    if named is not None:
        local = world.without_remotes()
        base = find_base(local, named)
        if not (base and base.is_related and base.commit is local.resolve(named)):
            raise Doubt("the core does not say what a base means that HEAD does not descend from")
        return [base.commit]
    branches = (commit for ref, commit in world.refs.items() if ref.startswith("refs/heads/"))
    return list(dict.fromkeys([head, *branches, *ancestry([head] if head else [], world.shallow)]))[
        :_MOST_BASES
    ]


def _reading(world: World, base: Tree, inner: set[str]) -> Reading:
    seen = {*world.index, *world.untracked()}
    must, may = set(), inner | world.left_out | world.unmerged
    for path in {*base, *world.head_tree, *seen} - inner - world.left_out:
        now = world.as_git_reads(path) if path in seen else None
        if _content(now) != _content(base.get(path)) != _content(world.as_git_reads(path) or now):
            must.add(path)
        if len({now, *(tree.get(path) for tree in (base, world.head_tree, world.index))}) > 1:
            may.add(path)
    may |= {path for path in world.disk if inner and any(is_within(path, top) for top in inner)}
    return Reading(base, frozenset(must), frozenset(must | may))


def _content(entry: Entry | None) -> bytes | None:
    return entry.content if entry else None

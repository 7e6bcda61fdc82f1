"""The committed project that a planner's or a consumer's case starts from."""

from typing import Any

from conformance.generate.draw import Draw
from conformance.generate.scenarios import edits, names
from conformance.model import steps as s
from conformance.model.bulk import listed_files
from conformance.model.expected.common import Doubt
from conformance.model.expected.plan import Substance, right_substance


def start_project(draw: Draw, policy: dict[str, Any] | None = None) -> None:
    """Commits a few files and a policy, and enters the state."""
    # A carriage return that was committed before a line-ending rule would put every request in doubt.
    text = names.new_text if "conversion" in draw.values else names.any_text
    draw.do(*(s.Write(names.any_name(draw), text(draw)) for _ in range(draw.between(2, 5))))
    if draw.chance(30):
        draw.do(s.Write("run.sh", "#!/bin/sh\n", 0o755), s.Link("latest", draw.pick(["run.sh", "nowhere"])))
    if draw.chance(50):
        draw.do(s.Write(".gitignore", "# made by tools\n*.log\n!keep.log\n/out/\n"))
    if policy is not None or draw.chance(93):
        draw.do(s.WritePolicy({"enabled": True} if policy is None else policy))
    draw.do(s.Commit())
    draw.enter_state()


def make_changes(draw: Draw, least: int = 1, most: int = 4) -> None:
    """Edits, with those that the state is there for."""
    edits.make_edits(draw, least, most)
    if draw.has("submodules") and draw.chance(70):
        edits.disturb_submodule(draw)
    if draw.has("nested-repository") and draw.world.nested and draw.chance(50):
        draw.do(s.Exclude("/" + draw.pick(sorted(draw.world.nested))))
    if draw.has("line-endings"):
        edits.change_line_endings(draw)
    if draw.has("sparse") and draw.world.left_out and draw.chance(35):
        path = draw.pick(sorted(draw.world.left_out))
        draw.do_one_of(s.Write(path, names.new_text(draw)), s.Restore(path), s.Write(path + ".new"))
    if draw.chance(5):
        edits.obscure(draw)


def any_base(draw: Draw) -> str | None:
    """Often a branch that `HEAD` is not on, where there is one."""
    world = draw.world
    others = [
        ref.split("/", 2)[2] for ref in world.refs if ref != world.head and ref.startswith("refs/heads/")
    ]
    if others and draw.chance(60):
        return draw.pick(others)
    return draw.pick(["HEAD", "main", "HEAD~1"]) if draw.chance(10) else None


def foresee(draw: Draw, changes: s.Changes) -> list[str]:
    """The changed files of the right plan, if there is one, so that the case can go on from them."""
    files = listed_files(changes, draw.world)
    given = {"base": changes.base, "changed_files": files, "release": changes.release}
    try:
        found = right_substance(draw.world, {key: value for key, value in given.items() if value is not None})
    except Doubt:
        return []
    return found.paths if isinstance(found, Substance) else []


def changed_paths(draw: Draw, base: str | None = None) -> list[str]:
    return foresee(draw, s.Changes(base))

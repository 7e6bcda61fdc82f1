"""Choices that depend on what the case has done so far."""

from conformance.generate.draw import Draw
from conformance.generate.values import paths
from conformance.model import steps as s
from conformance.model.bulk import listed_files
from conformance.model.expected.common import Doubt
from conformance.model.expected.plan import Substance, right_substance
from conformance.model.paths import folders_above, is_utf8, is_within


def new_text(draw: Draw) -> str:
    """Unlike any other in the case, and nearly always of the same size as the others."""
    return f"value = {draw.fresh_number() + 100}\n"


def text_of(draw: Draw, path: str) -> str:
    return draw.world.disk[path].content.decode("utf-8", "surrogateescape")


def link_target(text: str) -> str:
    """A file's own bytes, where a link can hold them and stay in its folder."""
    return text if 0 < len(text) < 99 and not {"\0", "/"} & {*text} and text != ".." else "elsewhere"


def new_path(draw: Draw) -> str:
    """One that is neither taken nor in the way of one that is. It often shares a part with an earlier one."""
    world = draw.world
    known = [path for path in list(world.disk)[-12:] if is_utf8(path) and not path.startswith(".")]
    path = draw(paths.relatives(known)) if known and draw.chance(25) else ""
    path = path if paths.is_usable(path, draw.vocabulary) else draw(paths.paths(draw.vocabulary))
    return path if is_free(draw, path) else f"new{draw.fresh_number()}/{path}"


def is_free(draw: Draw, path: str) -> bool:
    world = draw.world
    is_taken = path in world.all_folders() or any(is_within(each, path) for each in world.index)
    is_taken |= draw.has("core") and any(is_within(path, ref.split("/", 2)[-1]) for ref in world.refs)
    is_behind = any(each in world.disk or each in world.index for each in (*folders_above(path), path))
    return not (is_taken or is_behind or any(is_within(path, top) for top in (*world.nested, *world.sparse)))


def any_base(draw: Draw) -> str | None:
    """Often a branch that `HEAD` is not on, where there is one."""
    branches = [ref for ref in draw.world.refs if ref != draw.world.head and ref.startswith("refs/heads/")]
    if branches and draw.chance(60):
        return draw.pick(branches).removeprefix("refs/heads/")
    return draw.pick(["HEAD", "main", "HEAD~1"]) if draw.chance(10) else None


def foresee(draw: Draw, changes: s.Changes = s.Changes()) -> list[str]:  # noqa: B008
    """The changed files of the right plan, if there is one, so that the case can go on from them."""
    files = listed_files(changes, draw.world)
    given = {"base": changes.base, "changed_files": files, "release": changes.release}
    try:
        found = right_substance(draw.world, {key: value for key, value in given.items() if value is not None})
    except Doubt:
        return []
    return found.paths if isinstance(found, Substance) else []

"""The places in a workspace to which the suite delivers the implementation, and which no step may touch.

They are those of a transport's `ignored` patterns that have the form `/path`.
"""

from conformance.model import effects
from conformance.model import steps as s
from conformance.model.paths import is_within
from conformance.model.world import World


def apply(world: World, step: s.Step, ignored: tuple[str, ...]) -> None:
    """A step that would write over a delivered file, or put a link on the way to it, does nothing."""
    places = [pattern[1:] for pattern in ignored if pattern.startswith("/")]
    paths = (getattr(step, field, "") or "" for field in ("path", "destination"))
    if any(_meets(path, place) for path in filter(None, paths) for place in places):
        return
    effects.apply(world, step)
    for place in places if isinstance(step, s.Import) else ():
        for path in [path for path in (*world.disk, *world.nested) if _meets(path, place)]:
            effects.apply(world, s.Delete(path))
            effects.apply(world, s.Untrack(path))
        if not world.ignores(place) or world.may_misread_rules_for(place):
            # The repository's own rules outrank .git/info/exclude, and the nearest rule outranks them.
            folder, slash, name = place.rpartition("/")
            rules = f"{folder}{slash}.gitignore"
            effects.apply(world, s.Write(rules, "\n".join([*world.lines_of(rules), f"/{name}\n"])))
            effects.apply(world, s.Stage(rules))


def _meets(path: str, place: str) -> bool:
    """Case does not count, as on some file systems."""
    path, place = path.casefold(), place.casefold()
    return is_within(path, place) or is_within(place, path)

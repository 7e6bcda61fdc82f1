"""The few workspaces from which a script's format is learned."""

from conformance.model import effects
from conformance.model import steps as s
from conformance.model.core_paths import Form
from conformance.model.paths import POLICY_FILE
from conformance.model.world import World

EDITED, STAGED, IDLE = "pkg/edited.py", "pkg/staged.py", "pkg/idle.py"
_GONE, _OLD, _NEW, _CORE = "pkg/gone.py", "pkg/old_name.py", "pkg/new_name.py", "pkg/core/heart.py"
_SORTS = ("tests/test_thing.py", "docs/notes.md", "data/rows.csv", "web/widget.js")
_ADDED = ("pkg/added.py", "pkg/untracked.py")
_POLICY = {"enabled": True, "max_changed_files": 100, "core_paths": [_CORE]}
_EDIT = s.Write(EDITED, "value = 2\n")
BASE = "start"
"""A branch that lacks the last commit of the probe `a base`."""

_PROBES: dict[str, tuple[s.Step, ...]] = {
    "edit": (_EDIT,),
    "no change": (),
    "another edit": (s.Write(EDITED, "value = 33\n"),),
    "several files": (
        *(_EDIT, *(s.Write(path, "value = 4\n") for path in (STAGED, *_ADDED, _SORTS[0]))),
        *(s.Stage(STAGED), s.Stage(_ADDED[0])),
    ),
    "other sorts of file": (_EDIT, *(s.Write(path, "5\n") for path in _SORTS[1:])),
    "deletion": (_EDIT, s.Delete(_GONE), s.Delete(STAGED), s.Stage(STAGED)),
    "rename": (_EDIT, s.Move(_OLD, _NEW), s.Stage(_OLD), s.Stage(_NEW)),
    "core path": (s.Write(_CORE, "value = 6\n"),),
    "disabled": (s.WritePolicy(_POLICY | {"enabled": False}), s.Commit(), _EDIT),
    "no policy": (s.Delete(POLICY_FILE), s.Commit(), _EDIT),
    "the edit again": (_EDIT,),
}
_TOP, _DEEP = "topmost.py", "pkg/inner/deep.py"
# The plainest uses of each form: an entry of core_paths, and the file that is edited.
FORMS: dict[Form, tuple[tuple[str, str], ...]] = {
    "exact": ((EDITED, EDITED), (_TOP, _TOP)),
    "folder": (("pkg", EDITED),),
    "folder/": (("pkg/", EDITED),),
    # Some libraries read ** as *.
    "folder/**": (("pkg/**", _DEEP),),
    "*.suffix": (("*.py", _DEEP),),
    "top-level *.suffix": (("*.py", _TOP),),
}
_TRACKED = (EDITED, STAGED, IDLE, _GONE, _OLD, _CORE, *_SORTS)
FILES = (*_TRACKED, *_ADDED, _NEW)
NAMES = tuple(_PROBES)


def _changed(steps: tuple[s.Step, ...]) -> set[str]:
    named = (getattr(step, field, None) for step in steps for field in ("path", "destination"))
    return {path for path in named if path in FILES}


CHANGED = {name: _changed(steps) for name, steps in _PROBES.items()}


def world_of(name: str) -> World:
    on_a_branch = (s.SetRef(BASE), s.Write(STAGED, "value = 7\n"), s.Commit(), _EDIT)
    return _world(_TRACKED, _POLICY, on_a_branch if name == "a base" else _PROBES[name])


def world_with_core(entry: str, edited: str) -> World:
    policy = _POLICY | {"core_paths": [entry]}
    return _world((*_TRACKED, edited), policy, (s.Write(edited, "value = 8\n"),))


def _world(tracked: tuple[str, ...], policy: dict[str, object], steps: tuple[s.Step, ...]) -> World:
    world, files = World(), (s.Write(path, f"name = {path!r}\n") for path in tracked)
    for step in (*files, s.WritePolicy(policy), s.Commit(), *steps):
        effects.apply(world, step)
    return world

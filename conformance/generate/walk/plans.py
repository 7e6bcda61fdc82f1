"""Requests to a planner, with their bases and lists, and the policies that they are made under."""

from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from conformance.generate.values import git, paths, policies
from conformance.generate.walk.choices import any_base, text_of
from conformance.generate.walk.edits import no_longer_ignored
from conformance.generate.walk.state import Action, Group, Walk, require, taking
from conformance.model import steps as s
from conformance.model.paths import POLICY_FILE, is_utf8


def _known(w: Walk) -> list[str]:
    """Changed, unchanged, ignored and deleted paths alike."""
    found = dict.fromkeys((*w.world.disk, *w.world.head_tree))
    return [path for path in found if is_utf8(path) and path not in w.world.left_out and path != POLICY_FILE]


def respelled(w: Walk, files: Sequence[str]) -> tuple[str, ...]:
    """In any order, and perhaps with one twice."""
    chosen = [*files, *w.draw.some(files, 0, 1)]
    return tuple(w.draw.shuffled([w.pick(paths.spellings(path)) for path in chosen]))


def _with(w: Walk, **fields: Any) -> None:
    w.changes = replace(w.changes, **fields)


def _ask(w: Walk) -> None:
    """Outside git, only a list can say what has changed."""
    changes = w.changes
    if changes.files is not None:
        changes = replace(changes, files=respelled(w, changes.files))
    is_explicit = not w.draw.has("core") and w.draw.chance(10)
    version = (s.Edit(("contract_version",), "1.0"),) * is_explicit
    w.do(s.Plan(replace(changes, release=changes.release or (False if is_explicit else None)), edits=version))
    if not w.world.is_git and changes.files is None:
        _listed(w, [*_known(w), *w.subjects])


def _listed(w: Walk, files: Sequence[str]) -> None:
    w.do(s.Plan(replace(w.changes, files=tuple(w.draw.shuffled(files)))))


def _with_entry(w: Walk, entry: str, *before: s.Step) -> None:
    w.do(*before)
    chosen = w.draw.some(w.changed(), 0, 3) + w.draw.some(_known(w), 0, 2)
    _listed(w, [*respelled(w, chosen), entry])


def _behind_link(w: Walk) -> None:
    folder, _, rest = w.file.partition("/")
    link = w.pick(["alias{}", "deep{}/alias"]).format(w.draw.fresh_number())
    w.do(s.Link(link, "../" * link.count("/") + w.pick([folder, folder, "nowhere", w.file])))
    _with_entry(w, link + w.pick(["", "/", f"/{rest}", f"/{rest}", "/a/b", "/a/b", f"/../{w.file}"]))


def _revision(w: Walk) -> None:
    refs = list(w.world.refs)
    known = [*(ref.split("/", 2)[-1] for ref in refs * 2), *refs[:2], "main", "HEAD", "HEAD~1", "HEAD^", "@"]
    form: Any = w.pick(("id", "short-id", "tree-id")) if w.draw.chance(30) else "name"
    w.do(s.Plan(s.Changes(w.pick(known), form, (w.new,) if w.draw.chance(20) else None)))


def _edit_and_ask(w: Walk) -> None:
    w.do(
        w.edit(w.file),
        s.Plan(s.Changes(files=(w.file,) if w.draw.chance(25) or not w.world.is_git else None)),
    )


CHOOSE: Group = {
    "base": lambda w: _with(w, base=any_base(w.draw)),
    "list": lambda w: _with(w, files=tuple(w.changed() or _known(w)[:4])),
}
PLAN: Group = {
    "ask": _ask,
    "release": lambda w: w.do(s.Plan(replace(w.changes, release=True))),
    "edit-and-ask": _edit_and_ask,
    "revision": _revision,
    "exact-list": lambda w: _listed(w, w.changed()),
    "part-list": lambda w: _listed(w, w.draw.some(w.subjects or w.changed(), 1, 4)),
    "empty-list": lambda w: _listed(w, []),
    "policy-listed": lambda w: _with_entry(w, w.pick([POLICY_FILE, ".prd_plugin"])),
    "release-of-nothing": taking(s.Commit(), s.Plan(s.Changes(release=True))),
    "no-longer-ignored": no_longer_ignored,
}
LIST: Group = {
    "known": lambda w: _with_entry(w, w.pick(paths.spellings(w.file))),
    "absent": lambda w: _with_entry(w, w.new),
    "folder": lambda w: _with_entry(
        w, w.pick([*sorted(filter(is_utf8, w.world.all_folders()))]) + w.pick(["", "/"])
    ),
    "empty-folder": lambda w: _with_entry(w, w.new, s.MakeFolder(w.new)),
    "behind-link": _behind_link,
    "behind-file": lambda w: _with_entry(w, f"{w.file}/behind-a-file.py"),
    "relative": lambda w: _with_entry(w, w.draw(paths.relatives([w.file]))),
    "wandering": lambda w: _with_entry(w, w.draw(paths.wanderings())),
    "ignored": lambda w: _with_entry(w, "ignored.tmp", w.edit("ignored.tmp"), s.Exclude("*.tmp")),
}


def _entry(form: str) -> Action:
    return lambda w: _listed(w, [*w.draw.some(["pkg/a.py", "z.py"], 0, 2), w.draw(paths.entries(form))])


def _no_commit(base: str) -> Action:
    return lambda w: w.do(s.Plan(s.Changes(base, files=w.pick([None, None, ("a.py",)]))))


ALLOWED, REFUSED = ({form: _entry(form) for form in forms} for forms in (paths.ALLOWED, paths.REFUSED))
NO_COMMIT = {base: _no_commit(base) for base in git.NO_COMMIT}
_MAIN, _OTHER = (s.Plan(s.Changes(base)) for base in ("main", "other"))
_ONE, _TWO, _THREE = ((s.Write(f"later/{number}.txt"), s.Commit()) for number in range(3))
# What becomes of a base after it was asked about.
BASE: Group = {
    "moves": taking(_MAIN, s.SetRef("main"), _MAIN),
    "arrives": taking(_OTHER, s.SetRef("other"), _OTHER),
    "drops-a-commit": taking(*_ONE, *_TWO, s.SetRef("other"), *_THREE, s.SetRef("other", "HEAD~2"), _OTHER),
    "deepened": taking(
        *_ONE, s.SetRef("other"), *_TWO, s.Reshape("shallow"), _OTHER, s.Reshape("deepened"), _OTHER
    ),
    "hex-digits": taking(s.SetRef("20240131", kind="tag"), *_ONE, s.Plan(s.Changes("20240131"))),
    "named-as-folder": taking(s.SetRef("later"), *_ONE, s.Plan(s.Changes("later"))),
}


def _saving(policy: dict[str, Any] | str, *, is_valid: bool = True) -> Action:
    """A setting is saved among valid ones: a check that looks only at those in force must not get by."""

    def act(w: Walk) -> None:
        text = policy
        if isinstance(policy, dict):
            is_alone = not is_valid and w.draw.chance(80)
            others = {"enabled": w.draw.chance(50)} if is_alone else w.draw(policies.SECTIONS)
            note = (
                {w.pick(["x-note", "x-", "x-enabled"]): w.pick([None, {"a": [1.5]}])}
                if w.draw.chance(30)
                else {}
            )
            text = w.draw(policies.files(others | note | policy))
        w.do(s.Write(POLICY_FILE, str(text)), *[s.Commit()] * w.draw.chance(70 if is_valid else 15))

    return act


_EDGES = [{key: value} for key, values in policies.EDGE_VALUES.items() for value in values]
_MISTAKES: list[Any] = [*policies.NOT_A_POLICY, *policies.INVALID_SETTINGS, *policies.UNKNOWN_SETTINGS]
VALID = {str(number): _saving(setting) for number, setting in enumerate(_EDGES)}
INVALID = {str(number): _saving(each, is_valid=False) for number, each in enumerate(_MISTAKES)}
NO_POLICY: Group = {
    **{text: _saving(text) for text in policies.ONLY_DEFAULTS},
    **{path: taking(s.Delete(path)) for path in (POLICY_FILE, ".prd_plugin")},
    "file-for-folder": taking(s.Write(".prd_plugin", policies.ON)),
}


def _other(w: Walk) -> s.WritePolicy:
    return s.WritePolicy((w.policy or {"enabled": True}) | {"executor": f"other-{w.draw.fresh_number()}"})


def _text(w: Walk) -> str:
    require(POLICY_FILE in w.world.disk)
    return text_of(w.draw, POLICY_FILE)


_UNTRACK, _STAGE = (s.Untrack(POLICY_FILE), s.Exclude(".prd_plugin/")), s.Stage(POLICY_FILE)
POLICY: Group = {
    "edit": lambda w: w.do(_other(w)),
    "stage": lambda w: w.do(_other(w), _STAGE),
    "stage-undo": lambda w: w.do(_other(w), _STAGE, s.Restore(POLICY_FILE)),
    "commit": lambda w: w.do(_other(w), _STAGE, s.SetRef("before"), s.Commit(stage_all=False)),
    "blank-line": lambda w: w.do(s.Write(POLICY_FILE, _text(w) + "\n")),
    "other-key": lambda w: w.do(s.Write(POLICY_FILE, _text(w).replace("{", f'{{"k{len(_text(w))}": 1, ', 1))),
    "chmod": taking(s.Chmod(POLICY_FILE, 0o755)),
    "touch": taking(s.Touch(POLICY_FILE)),
    "delete": taking(s.Delete(POLICY_FILE)),
    "ignore": taking(*_UNTRACK),
    "ignore-edit": lambda w: w.do(*_UNTRACK, _other(w)),
    "copy": lambda w: w.do(s.Write(POLICY_FILE + ".bak", _text(w))),
}

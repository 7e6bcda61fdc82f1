"""Cases about hashes: what must leave a plan alone, and what must move it."""

from collections.abc import Callable

from conformance.generate.dimensions.surroundings import DISPLAY_SETTINGS, ENVIRONMENTS, OTHER_REPOSITORY
from conformance.generate.draw import Draw
from conformance.generate.scenarios import edits, names, policies
from conformance.generate.scenarios.lists import respell
from conformance.generate.scenarios.project import (
    any_base,
    changed_paths,
    make_changes,
    start_project,
)
from conformance.model import steps as s
from conformance.model.paths import POLICY_FILE, is_utf8


def same_plan(draw: Draw) -> None:
    section = policies.valid_section(draw) if draw.chance(50) else {}
    # The order of a set can show only where there are several reasons.
    has_reasons = draw.one_in("reasons", 4)
    section |= {"max_changed_files": 1, "full_suite_triggers": ["release"]} if has_reasons else {}
    start_project(draw, section | {"enabled": not has_reasons})
    make_changes(draw, 2, 4)
    draw.do(*(s.Write(name, names.new_text(draw)) for name in draw.rotate("group", names.GROUPS)))
    draw.do(s.Write("order/B.txt"), s.Write("order/a.txt"))  # Most locales sort these the other way.
    base, release = any_base(draw), has_reasons or draw.pick([None, None, None, True])
    paths = changed_paths(draw, base) or [path for path in draw.world.disk if is_utf8(path)][:4]
    is_listed = draw.number % 3 == 1 or not draw.world.is_git

    def plan() -> s.Plan:
        spelled = [respell(draw, path) for path in paths + draw.some(paths, 0, 1)] if is_listed else None
        files = None if spelled is None else tuple(draw.shuffled(spelled))
        version = (s.Edit(("contract_version",), "1.0"),) if draw.chance(15) else ()
        return s.Plan(
            s.Changes(base, files=files, release=release or draw.pick([None, False])), edits=version
        )

    draw.do(plan())
    for vary in draw.rotate_many("variation", _VARIATIONS, 3):
        vary(draw)
        draw.do(plan())


def _move(draw: Draw) -> None:
    draw.do(s.Twin(draw.world.place, draw.pick(("plain", "longest", "digits"))))


def _move_far(draw: Draw) -> None:
    draw.do(s.SetEnvironment({}), s.Twin("elsewhere"))


def _set_environment(options: tuple[dict[str, str], ...]) -> Callable[[Draw], None]:
    def vary(draw: Draw) -> None:
        if draw.world.place == "elsewhere":
            draw.do(s.Twin())
        draw.do(s.SetEnvironment(draw.pick(options)))

    return vary


def _configure(draw: Draw) -> None:
    draw.do(*map(s.Configure, draw.some(DISPLAY_SETTINGS, 5, len(DISPLAY_SETTINGS))))


def _stage(draw: Draw) -> None:
    draw.do_one_of(s.Stage(), s.Stage(), s.Stage(edits.victim(draw)), s.Untrack(edits.victim(draw)))


def _touch(draw: Draw) -> None:
    draw.do(*map(s.Touch, draw.world.disk))


def _same_tree_elsewhere(draw: Draw) -> None:
    """Another commit, branch or layout, with the tree that was there."""
    options: list[s.Step] = [
        s.Commit(stage_all=False),
        s.Switch("renamed"),
        s.Detach(),
        s.SetRef("v2", kind="tag"),
    ]
    draw.do(draw.pick([*options, s.Reshape("linked-worktree"), s.Reshape("packed")]))


def _later(draw: Draw) -> None:
    if draw.chance(10):
        draw.do(s.Wait(1.05))
    elif draw.chance(25):
        draw.do(s.Restart())


_VARIATIONS = (
    *(_move, _move_far, _configure, _configure, _stage, _stage, _touch, _same_tree_elsewhere, _later),
    *(_set_environment(ENVIRONMENTS), _set_environment(ENVIRONMENTS), _set_environment(OTHER_REPOSITORY)),
)


def different_plans(draw: Draw) -> None:
    """Plans that differ from the one before in exactly one thing."""
    section = {"enabled": draw.chance(70)}
    keys = [key for key in policies.VALID if key != "enabled"]
    key, is_ignored = draw.rotate("key", [*((key, True) for key in keys), *[(draw.pick(keys), False)] * 3])
    if is_ignored:
        # An ignored policy is in neither the base tree nor the changes, so it can differ on its own.
        draw.do(s.Exclude(".prd_plugin/"))
    draw.do(s.Write("gone.py", "old\n"), s.Write("also-gone.py", "old\n"))
    start_project(draw, section)
    padding = draw.pick([0, 0, 0, 0, 70_000, 1_100_000])
    first, last = draw.pick([("a.py", "z.py"), ("pkg/a.py", "zz/a.py"), ("caf\u00e9.py", "\U0001f600.py")])
    draw.do(s.Write(first, "one\n", padding=padding), s.Write(last, "two\n"), s.Delete("gone.py"))
    draw.do(*(s.Write(f"m{number}.py") for number in range(draw.pick([0, 0, 0, 12, 55]))))
    differences: list[list[s.Step]] = [
        [s.Write(first, "won\n", padding=padding)],
        [s.Write(last, draw.pick(["owt\n", "two\r\n", "two", "TWO\n"]))],
        [s.Write(first, "two\n"), s.Write(last, "one\n", padding=padding)],
        [s.Chmod(last, 0o755)],
        [s.Link(last, "two\n")],
        [s.Move(last, draw.pick(["zzz/" + last, last.upper(), last + "x"]))],
        [s.Move(first, first.replace("\u00e9", "e\u0301").replace("a.py", "A.py"))],
        [s.Write("gone.py", "")],
        [s.Restore("gone.py"), s.Delete("also-gone.py")],
        [s.Delete("also-gone.py")],
        [s.Write("unrelated.py"), s.Stage("unrelated.py"), s.Commit(stage_all=False)],
        [s.WritePolicy({"enabled": not section["enabled"]})],
    ]
    draw.do(_plan_everything(draw))
    for steps in draw.rotate_many("difference", differences, 3):
        draw.do(*steps)
        draw.do(_plan_everything(draw))
    draw.do(_plan_everything(draw, release=True))
    for value in draw.shuffled(policies.VALID[key]):
        draw.do(s.WritePolicy(section | {key: value}), _plan_everything(draw))
    # With nothing changed, or nothing known, the base tree and the reasons are all that is left to differ.
    for number in range(2 if draw.chance(40) else 0):
        draw.do(s.Write(f"committed{number}.py"), s.Commit(), s.Plan(), s.Plan(s.Changes(release=True)))


def _plan_everything(draw: Draw, release: bool | None = None) -> s.Plan:
    listed = [path for path in draw.world.disk if path != POLICY_FILE and is_utf8(path)]
    return s.Plan(s.Changes(files=None if draw.world.is_git else ("gone.py", *listed), release=release))

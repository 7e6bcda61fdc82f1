"""Cases about what changed, since when, and whether that calls for the full suite."""

from typing import Any

from conformance.generate.draw import Draw
from conformance.generate.scenarios import edits, names
from conformance.generate.scenarios.patterns import pattern_near
from conformance.generate.scenarios.project import any_base, changed_paths, make_changes, start_project
from conformance.model import steps as s
from conformance.model.paths import POLICY_FILE, is_utf8

_NO_COMMIT = (
    *(
        "no-such-branch",
        "origin/main",
        "HEAD~99",
        "--all",
        "-h",
        "--is-ancestor",
        "main..HEAD",
        "main...HEAD",
    ),
    *(
        "HEAD^{tree}",
        f"HEAD:{POLICY_FILE}",
        POLICY_FILE,
        "0" * 40,
        "1234567" + "f" * 33,
        "main HEAD",
        "ma*",
        "main\0",
        "",
    ),
)
_MAIN, _OTHER = (s.Plan(s.Changes(base)) for base in ("main", "other"))
_ONE, _TWO, _THREE = ((s.Write(f"later/{number}.txt"), s.Commit()) for number in range(3))
# What becomes of a base: it moves, arrives late, drops a commit, comes within reach, or has an odd name.
_AFTERWARDS: list[tuple[s.Step, ...]] = [
    *[(_MAIN, s.SetRef("main"), _MAIN)] * 2,
    (_OTHER, s.SetRef("other"), _OTHER),
    (*_ONE, *_TWO, s.SetRef("other"), *_THREE, s.SetRef("other", "HEAD~2"), _OTHER),
    (*_ONE, s.SetRef("other"), *_TWO, s.Reshape("shallow"), _OTHER, s.Reshape("deepened"), _OTHER),
    (s.SetRef("20240131", kind="tag"), *_ONE, s.Plan(s.Changes("20240131"))),
    (s.SetRef("later"), *_ONE, s.Plan(s.Changes("later"))),
    *[()] * 3,
]


def local_changes(draw: Draw) -> None:
    # The empty tree has another id there, and no row of an array starts without a commit.
    if s.Reshape("unborn") in draw.context.setup and draw.number % 4 == 1:
        draw.do(s.Reshape("sha256"))
    start_project(draw)
    make_changes(draw, 0 if draw.chance(10) else 1)
    base = any_base(draw)
    draw.do(s.Plan(s.Changes(base)))
    if draw.chance(25) or not draw.world.is_git:
        on_disk = [path for path in draw.world.disk if is_utf8(path)]
        listed = changed_paths(draw, base) or draw.some(on_disk, 0, 3)
        draw.do(s.Plan(s.Changes(base, files=tuple(draw.shuffled(listed)))))
    if draw.chance(20):
        make_changes(draw, 1, 2)
        draw.do(s.Plan(s.Changes(base)))
    if draw.one_in("no-longer-ignored", 30):
        rules = draw.pick(["made/.gitignore", "made/here/.gitignore"])
        draw.do(s.Write(rules, "*.txt\n"), s.Write("made/here/new.txt"), s.Commit(), s.Plan())
        draw.do_one_of(s.Write(rules, "*.tmp\n"), s.Delete(rules))
        draw.do(s.Plan())


def bases(draw: Draw) -> None:
    start_project(draw)
    draw.do(s.SetRef("v1", kind=draw.pick(["tag", "annotated-tag"])), s.Switch("feature/x"))
    touched = [_commit_work(draw) for _ in range(draw.between(1, 2))]
    if draw.chance(70):
        draw.do(s.Switch("main"))
        _commit_work(draw)
        draw.do(s.Switch("feature/x"))
        if draw.chance(30):
            draw.do(s.Merge("main"))
            _commit_work(draw)
    if draw.chance(25):
        draw.do(s.Switch("unrelated", orphan=True))
        if draw.chance(85):
            _commit_work(draw)
        if draw.chance(50):
            draw.do(s.Switch("feature/x"))
    if draw.chance(25):
        draw.do(s.Restore(draw.pick(touched), source="v1"))
    if draw.chance(15):
        draw.do(s.Write("main", "A file with a branch's name.\n"))
    if draw.chance(15):
        draw.do(s.WritePolicy({"enabled": True, "neighbour_limit": 3}))
    edits.make_edits(draw, 0, 2)
    for _ in range(draw.between(1, 3)):
        draw.do(s.Plan(_any_revision(draw)))
    draw.do(s.Plan(s.Changes(draw.rotate("no-commit", _NO_COMMIT), files=draw.pick([None, None, ("a.py",)]))))
    draw.do(*draw.rotate("afterwards", _AFTERWARDS))


def _commit_work(draw: Draw) -> str:
    path = draw.pick([edits.edit, edits.add, edits.delete])(draw)
    if draw.chance(15):
        draw.do(s.WritePolicy({"enabled": True, "neighbour_limit": draw.fresh_number()}))
    draw.do(s.Commit())
    return path


def _any_revision(draw: Draw) -> s.Changes:
    files = (names.any_name(draw),) if draw.chance(20) else None
    refs = list(draw.world.refs)
    known = [
        *(ref.split("/", 2)[2] for ref in refs),
        *refs[:2],
        "main",
        "main",
        "HEAD",
        "HEAD~1",
        "HEAD^",
        "@",
    ]
    if draw.chance(30):
        return s.Changes(draw.pick(known), draw.pick(("id", "short-id", "tree-id")), files)
    return s.Changes(draw.pick(known), files=files)


def escalation(draw: Draw) -> None:
    """The policy is drawn around the changes, so that each reason is only just met or only just missed."""
    files = list(dict.fromkeys(names.any_name(draw, line_breaks=False) for _ in range(draw.between(1, 4))))
    count = draw.rotate("count", [50, 51, *[len(files)] * 38])
    policy = _policy_around(draw, files, count)
    draw.do(*(s.Write(path, names.new_text(draw)) for path in files if draw.chance(80)))
    is_ignored = draw.chance(8)
    if is_ignored:
        draw.do(s.Exclude(draw.pick([".prd_plugin/", "config.json"])))
    start_project(draw, policy)
    for path in files:
        draw.do_one_of(*[s.Write(path, "edited\n")] * 4, s.Delete(path), s.Move(path, f"moved/{path}"))
    draw.do(*(s.Write(f"many/{number}.py") for number in range(count - len(files))))
    if draw.chance(35):
        _disturb_policy(draw, policy)
    if draw.chance(12):
        edits.obscure(draw)
    if draw.chance(15):
        draw.do(s.Stage())
    base = any_base(draw)
    draw.do(s.Plan(s.Changes(base, release=draw.pick([None, False, True, True]))))
    if draw.chance(60) or is_ignored or not draw.world.is_git:
        extra = draw.pick(
            [(), (), ("./" + files[0],), ("never/existed.py",), (POLICY_FILE,), (".prd_plugin",)]
        )
        listed = () if draw.chance(12) else (*draw.some(files, 1, 4), *extra)
        draw.do(s.Plan(s.Changes(base, files=listed, release=draw.pick([None, None, True]))))
    if draw.one_in("nothing-left", 10):
        draw.do(s.Commit(), s.Plan(s.Changes(release=True)))


def _policy_around(draw: Draw, files: list[str], count: int) -> dict[str, Any]:
    policy: dict[str, Any] = {"enabled": draw.chance(88)}
    if draw.chance(75):
        policy["core_paths"] = [pattern_near(draw, draw.pick(files)) for _ in range(draw.pick([1, 1, 1, 2]))]
    if draw.chance(55):
        policy["full_suite_triggers"] = draw.some(["core_path", "deletion", "release"], 0, 3)
    if count < 50 and draw.chance(40):
        policy["max_changed_files"] = max(1, count + draw.pick([-1, 0, 0, 1]))
    if draw.chance(30):
        policy["neighbour_limit"] = draw.pick([0, 1, 7, 1000])
    return policy


def _disturb_policy(draw: Draw, policy: dict[str, Any]) -> None:
    if POLICY_FILE not in draw.world.disk:
        return
    text, other = edits.text_of(draw, POLICY_FILE), s.WritePolicy(policy | {"executor": "other"})
    options: list[list[s.Step]] = [
        [other],
        [other, s.Stage(POLICY_FILE)],
        [other, s.Stage(POLICY_FILE), s.Restore(POLICY_FILE)],
        [other, s.Stage(POLICY_FILE), s.SetRef("before"), s.Commit(stage_all=False)],
        [s.Write(POLICY_FILE, text + "\n")],
        [s.Write(POLICY_FILE, '{"unrelated": 1, ' + text[1:])],
        [s.Chmod(POLICY_FILE, 0o755)],
        [s.Touch(POLICY_FILE)],
        [s.Delete(POLICY_FILE)],
        [s.Untrack(POLICY_FILE), s.Exclude(".prd_plugin/")],
        [s.Untrack(POLICY_FILE), s.Exclude(".prd_plugin/"), other],
        [s.Write(POLICY_FILE + ".bak", text)],
    ]
    draw.do(*draw.pick(options))

"""Requests in which one thing among many decides the answer.

That thing is put first, last, and just past a power of two or ten.
"""

from msgspec.structs import replace

from conformance.generate.dimensions import sizes
from conformance.generate.draw import Draw
from conformance.generate.scenarios.combination import CORE_NAMES, Combination
from conformance.generate.values import dictionaries, paths
from conformance.model import steps as s
from conformance.model.expected.policy import DEFAULTS

# Past this, a call takes a second, and only the last place is tried.
_COSTLY_COUNT = 2_000


def probe_sizes(case: Combination, *, thoroughly: bool) -> None:
    draw = case.draw
    if "changed-files" in draw.values:
        _many_changes(case, thoroughly=thoroughly)
    if size := draw.value("file-bytes").size:
        # The file keeps its size, and all but three of its bytes.
        for share in (1.0, 0.5) if thoroughly else (draw.pick([1.0, 1.0, 0.5, 0.0]),):
            draw.do(sizes.large_file(size, share, "one\n"))
            case.plan(ask=share < 1)
            draw.do(sizes.large_file(size, share, "two\n"))
            case.look_back()
        case.plan()
    if draw.value("policy").size or (thoroughly and "paths" in draw.values):
        core_file_beside(case, max(case.changed, key=len))
    if count := draw.value("tests").size:
        _many_tests(case, count, thoroughly=thoroughly)
    if draw.value("analysis").name.endswith("limitations"):
        _with_bulk(case, s.Bulk("limitations", draw.value("analysis").size, case.second, first=False))
    if thoroughly:
        _probe_further(case)


def _probe_further(case: Combination) -> None:
    draw = case.draw
    if "paths" in draw.values:
        leave_uncovered(case, longest := max(case.changed, key=len))
        _make_stale(case, longest)
        draw.do(s.Plan(case.listing()))
    if "tree-files" in draw.values:
        first, *_, last = (path for path in draw.world.disk if path.startswith(sizes.TREE + "/"))
        draw.do(s.Delete(first), s.Write(last, "same\n"))
        case.plan(ask=True)
    if "policy" in draw.values:
        for key, value in (("core_paths", ["!last"]), ("test_patterns", ["last "]), ("enabled", "yes")):
            draw.do(s.WritePolicy({"enabled": True, key: value}), s.Plan())
    if draw.value("analysis").name.endswith("importers"):
        for defect in (s.SpoilAnalysis(miscount=1), s.SpoilAnalysis(fingerprint="last-digit")):
            draw.do(defect)
            case.execute()


def _places(draw: Draw, count: int, *, thoroughly: bool) -> list[int]:
    """Among `count` things. The last stays the last when a failing case is made smaller."""
    powers = [max(base**n for n in range(30) if base**n < max(count, 2)) % count for base in (2, 10)]
    if not thoroughly:
        return [draw.pick([-1, -1, -1, 0, *powers, powers[0] - 1])]
    return [-1] if count > _COSTLY_COUNT else [-1, 0, draw.pick(powers)]


def _many_changes(case: Combination, *, thoroughly: bool) -> None:
    draw = case.draw
    is_costly = len(case.changed) > _COSTLY_COUNT
    is_all_gone = sizes.MANY_CHANGED not in draw.world.all_folders()
    if thoroughly:
        draw.do(s.Plan(case.listing()))
    for place in _places(draw, len(case.changed), thoroughly=thoroughly):
        if place == -1 or draw.chance(50):
            leave_uncovered(case, case.changed[place], with_list=place == -1 and not is_costly)
        _make_stale(case, case.changed[place])
        if not is_costly:
            case.plan(ask=thoroughly and place == -1)
    if thoroughly and not (is_costly or is_all_gone):
        _last_of_many(case)


def leave_uncovered(case: Combination, path: str, *, with_list: bool = True) -> None:
    """This file alone is unmapped, unaccounted for, or left off the list."""
    if case.codebase.is_supplied:
        case.execute(case.analysis(unmapped=path))
    case.accept(unaccounted=(path,))
    if with_list and case.draw.has("consumer"):
        name, listing = f"partial-{case.draw.fresh_number()}", case.listing(omit=path)
        case.draw.do(s.Plan(listing, name, ask=False), s.Accept(name, listing))


def forge(case: Combination) -> None:
    """The plan's last file is not the one that was hashed, or is outside the workspace."""
    last = ("changed_files", -1, "path")
    for fields in ({"edits": (s.Edit(("plan", *last), "zzz"),)}, {"forgery": (s.Edit(last, "zzz/../../x"),)}):
        if case.draw.has("executor"):
            case.draw.do(replace(s.Execute(case.name, analysis=case.analysis()), **fields))
    case.accept(edits=(s.Edit(("outcome", "commands", -1, "exit_code"), 1),))


def _make_stale(case: Combination, path: str) -> None:
    case.draw.do(s.Write(path, case.codebase.source()))
    if case.draw.has("executor"):
        case.execute()
    else:
        case.accept()


def core_file_beside(case: Combination, path: str) -> None:
    for name in CORE_NAMES if case.draw.value("policy").size else CORE_NAMES[:1]:
        core = f"{path.rpartition('/')[0] or 'zz'}/{name}"
        case.draw.do(s.Write(core), s.Plan(s.Changes(case.changes.base)), s.Delete(core))


def _last_of_many(case: Combination) -> None:
    draw, listing = case.draw, case.listing()
    forge(case)
    draw.do(
        s.Plan(
            replace(listing, files=(*(listing.files or ()), draw(paths.entries(draw.pick(paths.REFUSED)))))
        )
    )
    core_file_beside(case, case.changed[-1])
    draw.do(s.WriteTest(test := case.codebase.test_name("zz/{last}"), case.codebase.ecosystem))
    case.plan()
    case.execute()
    case.accept(unselected=(test,))
    draw.do(s.Write(odd := "zz/" + dictionaries.NOT_UTF8[0]), s.Plan(), s.Delete(odd))
    # One file more than the limit, and then exactly as many. The policy is itself one of them.
    triggers = [*DEFAULTS["full_suite_triggers"], "deletion"]
    for limit in (len(case.changed), len(case.changed) + 1):
        policy = {"enabled": True, "max_changed_files": limit, "full_suite_triggers": triggers}
        draw.do(s.WritePolicy(policy | {"core_paths": ["zz"]}), s.Plan())


def _with_bulk(case: Combination, bulk: s.Bulk, *, instead_of: str = "") -> None:
    if analysis := case.analysis():
        kept = (each for each in analysis.bulk if each.kind != instead_of)
        case.execute(replace(analysis, bulk=(*kept, bulk)))


def _many_tests(case: Combination, count: int, *, thoroughly: bool) -> None:
    draw = case.draw
    for place in _places(draw, count, thoroughly=thoroughly):
        case.accept(edits=(s.Edit(("outcome", "commands", place, "exit_code"), 1),))
    bulks = [s.Bulk(kind, count, sizes.MANY_TESTS, case.module) for kind in ("uncertain", "neighbours")]
    for bulk in bulks if thoroughly else [draw.pick(bulks)]:
        _with_bulk(case, bulk, instead_of="tests")
    if thoroughly:
        case.accept(edits=(s.Edit(("outcome", "selected_tests", -1, "path"), "tests/test_wide_0.py"),))
    if thoroughly and (tests := make_tests_changed(case)):
        edges = (s.Edge("e1", case.decider, case.module),)
        draw.do(s.Plan(name="tests", ask=False), s.Accept("tests", unselected=(tests[-1],)))
        draw.do(s.Execute("tests", analysis=s.Analysis(edges) if case.codebase.is_supplied else None))


def make_tests_changed(case: Combination) -> list[str]:
    """Takes the many tests out of the base tree, and leaves them on disk."""
    draw = case.draw
    fill = next((step for step in draw.steps if isinstance(step, s.Fill) and step.ecosystem), None)
    if fill:
        draw.do(s.Delete(fill.path), s.Commit(), replace(fill, staged=False))
        draw.do(s.Write(case.module, case.codebase.source()))
    return fill.paths() if fill else []

"""Cases that play one row of a covering array with every role, and leave nothing that matters to chance.

Where there are many of something, the one that decides the answer is put first, last, and just past a
power of two or ten.
"""

from collections.abc import Callable
from dataclasses import replace as with_fields

from msgspec.structs import replace

from conformance.generate.dimensions import git, runs, sizes
from conformance.generate.dimensions.tools import name_of_value, size_of
from conformance.generate.draw import Draw
from conformance.generate.scenarios import lists, names
from conformance.generate.scenarios.combination import CORE_NAME, Combination
from conformance.model import steps as s

# Past this, a call takes a second, and only the last place is tried.
_COSTLY_COUNT = 2_000
_SLOW_RUNNERS_TESTS = 130


def one_row(draw: Draw) -> None:
    case = _begin(draw)
    if case.ending or case.runner != runs.RUNNER[0].name:
        case.run()
    _probe_sizes(case, thoroughly=False)
    for event in [value.event for value in draw.values.values() if value.event]:
        if case.changes.release:
            case.plan()
        event(draw)
        case.look_back()
        case.plan(ask=True)
        if not draw.has("planner") or draw.chance(35):
            case.execute()
            case.accept()
    if "submodules" in draw.values:
        _disturb_submodule(case)


def greatest_size(draw: Draw) -> None:
    """The row has one value, which is far larger than those that are combined."""
    capabilities = draw.context.capabilities
    # The first runner is the quickest.
    draw.context = with_fields(
        draw.context, capabilities=replace(capabilities, ecosystems=capabilities.ecosystems[:1])
    )
    if "commits" in draw.values and draw.has("base"):
        draw.values["base"] = git.BASES[1]
    if "tests" in draw.values:
        draw.values["runner"] = runs.RUNNER[1]
        if capabilities.ecosystems[:1] not in ((), ("pytest",)):
            draw.values["tests"] = sizes.selected_tests(_SLOW_RUNNERS_TESTS)
    case = _begin(draw)
    if "tests" in draw.values and draw.has("executor"):
        _run_many(case)
    _probe_sizes(case, thoroughly=True)
    for event in [value.event for value in draw.values.values() if value.event]:
        event(draw)
        case.ask()
        draw.do(s.Write(case.module, case.codebase.source()))
        case.look_back()
        case.ask()


def _begin(draw: Draw) -> Combination:
    case = Combination(draw)
    case.build()
    case.change()
    case.ask()
    return case


def _places(draw: Draw, count: int, *, thoroughly: bool) -> list[int]:
    """Among `count` things."""
    powers = [max(base**n for n in range(30) if base**n < max(count, 2)) for base in (2, 10)]
    if not thoroughly:
        return [draw.pick([count - 1, count - 1, count - 1, 0, *powers, powers[0] - 1]) % count]
    return [count - 1] if count > _COSTLY_COUNT else [count - 1, 0, draw.pick(powers) % count]


def _probe_sizes(case: Combination, *, thoroughly: bool) -> None:
    draw = case.draw
    if case.changes.release:
        case.plan()
    if "changed-files" in draw.values:
        for place in _places(draw, len(case.changed), thoroughly=thoroughly):
            _one_among_many(
                case, case.changed[place], 4 if thoroughly and place == len(case.changed) - 1 else 2
            )
        if thoroughly and sizes.MANY_CHANGED in draw.world.all_folders():
            _whole_list(case)
    if size := size_of(draw, "file-bytes"):
        # The file keeps its size, and all but four of its bytes.
        for share in (1.0, 0.5) if thoroughly else (draw.pick([1.0, 1.0, 0.5, 0.0]),):
            draw.do(sizes.large_file(size, share, "one\n"))
            case.plan(ask=share < 1)
            draw.do(sizes.large_file(size, share, "two\n"))
            case.look_back()
        case.plan()
    if size_of(draw, "policy") or (thoroughly and "paths" in draw.values):
        _core_file_beside(case, max(case.changed, key=len))
    if thoroughly and "paths" in draw.values:
        _one_among_many(case, max(case.changed, key=len), 4)
        draw.do(s.Plan(case.listing()))
    if count := size_of(draw, "tests"):
        _many_tests(case, count, thoroughly=thoroughly)
    if (name_of_value(draw, "analysis") or "").endswith("limitations"):
        _with_bulk(case, s.Bulk("limitations", size_of(draw, "analysis"), case.second, first=False))
    if thoroughly and "tree-files" in draw.values:
        first, *_, last = (path for path in draw.world.disk if path.startswith("0-tree/"))
        draw.do(s.Delete(first), s.Write(last, "same\n"))
        case.plan(ask=True)


def _one_among_many(case: Combination, path: str, count: int) -> None:
    """This file alone is unmapped, unaccounted for, unlisted or stale."""
    draw = case.draw

    def unlisted() -> None:
        draw.do(s.Plan(case.listing(omit=path), name := f"partial-{draw.fresh_number()}", ask=False))
        draw.do(s.Accept(name, case.listing(omit=path)))

    def stale() -> None:
        draw.do(s.Write(path, case.codebase.source()))
        case.execute() if draw.has("executor") else case.accept()
        if len(case.changed) < _COSTLY_COUNT:
            case.plan()

    probes: list[Callable[[], None]] = []
    if draw.has("supplied"):
        probes.append(lambda: case.execute(case.analysis(unmapped=path)))
    if draw.has("consumer"):
        probes.append(lambda: case.accept(unaccounted=(path,)))
        probes += [unlisted] if len(case.changed) < _COSTLY_COUNT else []
    for probe in draw.some(probes, count - 1, count - 1):
        probe()
    if draw.has("executor") or draw.has("consumer"):
        stale()


def _core_file_beside(case: Combination, path: str) -> None:
    core = f"{path.rpartition('/')[0] or 'zz'}/{CORE_NAME}"
    case.draw.do(s.Write(core), s.Plan(s.Changes(case.changes.base)), s.Delete(core))


def _whole_list(case: Combination) -> None:
    draw, listing = case.draw, case.listing()
    draw.do(s.Plan(listing))
    if len(case.changed) > _COSTLY_COUNT:
        return
    draw.do(s.Plan(replace(listing, files=(*(listing.files or ()), draw.pick(lists.REFUSED)))))
    _core_file_beside(case, case.changed[-1])
    # A changed test, which sorts after all the rest.
    draw.do(s.WriteTest(test := case.codebase.test_name("zz/{last}"), case.codebase.ecosystem))
    case.plan()
    case.execute()
    case.accept(unselected=(test,))
    draw.do(s.Write("zz/" + draw.pick(names.NOT_UTF8)), s.Plan())
    draw.do(s.Delete("zz"), s.Write("zz/new.txt"))
    # One file more than the limit, and then exactly as many. The policy is itself one of them.
    case.plan()
    for limit in (len(case.changed), len(case.changed) + 1):
        draw.do(s.WritePolicy({"enabled": True, "max_changed_files": limit}), s.Plan())


def _with_bulk(case: Combination, bulk: s.Bulk, *, instead_of: str = "") -> None:
    if analysis := case.analysis():
        kept = (each for each in analysis.bulk if each.kind != instead_of)
        case.execute(replace(analysis, bulk=(*kept, bulk)))


def _many_tests(case: Combination, count: int, *, thoroughly: bool) -> None:
    draw = case.draw
    for place in _places(draw, count, thoroughly=thoroughly):
        case.accept(edits=(s.Edit(("outcome", "commands", place, "exit_code"), 1),))
    for kind in draw.some(("uncertain", "neighbours"), 1 + thoroughly, 1 + thoroughly):
        bulk = s.Bulk(
            "uncertain" if kind == "uncertain" else "neighbours", count, sizes.MANY_TESTS, case.module
        )
        _with_bulk(case, bulk, instead_of="tests")
    if thoroughly and draw.has("executor"):
        # Each is now a changed file, since it is no longer in the base tree.
        draw.do(s.Delete(sizes.MANY_TESTS), s.Stage(), s.Commit())
        fill = next(step for step in draw.steps if isinstance(step, s.Fill) and step.ecosystem)
        draw.do(replace(fill, staged=False), s.Write(case.module, case.codebase.source()))
        draw.do(s.Plan(name="all-changed", ask=False))
        edges = (s.Edge("e1", case.decider, case.module),)
        draw.do(s.Execute("all-changed", analysis=s.Analysis(edges) if case.codebase.is_supplied else None))
        draw.do(s.Accept("all-changed", unselected=(fill.paths()[-1],)))


def _run_many(case: Combination) -> None:
    """All must run for a pass. Then the first fails, which a later batch must not hide."""
    draw, codebase = case.draw, case.codebase
    if not codebase.is_supplied:
        # With no analysis to name them, they are selected for having changed.
        fill = next(step for step in draw.steps if isinstance(step, s.Fill) and step.ecosystem)
        draw.do(s.Delete(sizes.MANY_TESTS), s.Commit(), replace(fill, staged=False))
        case.plan()
    case.execute(run=True)
    draw.do(s.WriteTest(first := codebase.test_name("tests/a/{0}"), codebase.ecosystem, "fails"))
    case.plan()
    analysis = case.analysis()
    case.execute(analysis and replace(analysis, bulk=(replace(analysis.bulk[0], count=260),)), run=True)
    draw.do(s.Delete(first))
    case.plan()


def _disturb_submodule(case: Combination) -> None:
    top = git.SUBMODULE + ("/inner" if name_of_value(case.draw, "submodules") == "nested" else "")
    case.draw.do_one_of(s.Write(f"{top}/lib.txt", "patched\n"), s.Write(f"{top}/new.txt"), s.Nest(top, 2))
    case.draw.do(s.Plan(s.Changes(case.changes.base)))
    case.accept()

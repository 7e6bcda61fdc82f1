"""Cases that play one row of a covering array with every role, and leave nothing that matters to chance."""

from dataclasses import replace as with_fields
from itertools import combinations, product

from msgspec.structs import replace

from conformance.generate.dimensions import git, runs, sizes
from conformance.generate.dimensions.table import DIMENSIONS
from conformance.generate.draw import Draw
from conformance.generate.scenarios import probes
from conformance.generate.scenarios.combination import Combination
from conformance.model import steps as s
from conformance.model.paths import POLICY_FILE

_SLOW_RUNNERS_TESTS = 130
# The first say where git keeps things, and the others what it keeps.
_PLACES = ("layout", "object-format", "storage")
_CONTENTS = ("index", "conversion", "submodules", "checkout", "history", "remote", "head")
PAIRS_OF_STATES = [
    {first.name: one, second.name: other}
    for first, second in combinations((each for each in DIMENSIONS if each.name in _PLACES + _CONTENTS), 2)
    for one, other in product(first.values[1:], second.values[1:])
    if first.name in _PLACES and not other.event
]


def one_combination(draw: Draw) -> None:
    case = _begin(draw)
    if case.ending or case.runner != runs.RUNNER[0].name:
        case.run()
    if case.changes.release:
        case.plan()
    is_own = not case.codebase.is_supplied
    if is_own and draw.has("supplied"):
        # An executor's own analysis is slow and shows little, so the row's other values get a supplied one.
        case.codebase.is_supplied = True
        case.execute()
    probes.probe_sizes(case, thoroughly=False)
    if draw.value("flaw").name == "forged":
        probes.forge(case)
    elif "flaw" in draw.values:
        probes.leave_uncovered(case, draw.pick(case.changed))
    if trigger := draw.value("trigger").name:
        _trigger(case, trigger)
    # With no commit left, the other events would do nothing.
    values = sorted(draw.values.values(), key=lambda value: value.name == "orphaned")
    for event in [value.event for value in values if value.event]:
        event(draw)
        case.look_back()
        case.plan(ask=True)
        if case.codebase.is_supplied:
            case.execute()
        if not draw.has("planner"):
            case.accept()
    if draw.value("history").name == "orphaned" and case.changes.base:
        draw.do(s.Plan())  # The base was refused.
    if is_own and any(value.event for value in values):
        case.codebase.is_supplied = False
        case.execute()
    if "submodules" in draw.values:
        _disturb_submodule(case)


def two_states(draw: Draw) -> None:
    """In a row, a third value can hide what two do together, as a detached `HEAD` hides a packed branch."""
    draw.values = dict(draw.rotate("pair", PAIRS_OF_STATES))
    case = Combination(draw)
    case.build()
    case.change()
    case.plan(ask=True)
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
    if draw.values.keys() & {"tests", "ending"}:
        draw.values["runner"] = runs.RUNNER[1]
    if "tests" in draw.values and capabilities.ecosystems[:1] not in ((), ("pytest",)):
        draw.values["tests"] = sizes.selected_tests(_SLOW_RUNNERS_TESTS)
    case = _begin(draw)
    if "tests" in draw.values and draw.has("executor"):
        _run_many(case)
    if case.ending:
        _end_in_each_way(case)
    probes.probe_sizes(case, thoroughly=True)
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


def _end_in_each_way(case: Combination) -> None:
    codebase, language = case.codebase, case.codebase.language

    def run(*steps: s.Step) -> None:
        case.draw.do(*steps)
        case.plan()
        case.execute(run=True)

    for behaviour in runs.IN_TURN:
        if behaviour in language.behaviours:
            codebase.write_test(case.decider, behaviour)
            run()
    if "empty" in language.behaviours:
        # What the runner says of a file with no tests must not stand for the run.
        codebase.write_test(case.decider, "fails")
        run(s.WriteTest(case.second, codebase.ecosystem, "empty"))
    for path, text in language.broken_setup.items():
        codebase.write_test(case.decider)
        run(s.WriteTest(case.second, codebase.ecosystem), s.Write(path, text))


def _run_many(case: Combination) -> None:
    """All must run for a pass. Then the first fails, which a later batch must not hide."""
    draw, codebase = case.draw, case.codebase
    if not codebase.is_supplied:
        # With no analysis to name them, they are selected for having changed.
        probes.make_tests_changed(case)
        case.plan()
    case.execute(run=True)
    first = codebase.test_name("tests/a/{0}")
    for behaviour in ("fails", "uncollectable"):
        draw.do(s.WriteTest(first, codebase.ecosystem, behaviour))
        case.plan()
        analysis = case.analysis()
        case.execute(analysis and replace(analysis, bulk=(replace(analysis.bulk[0], count=260),)), run=True)
    draw.do(s.Delete(first))
    case.plan()


def _trigger(case: Combination, name: str) -> None:
    """Gives a reason for a full run, and takes it away again."""
    draw, base = case.draw, case.changes.base
    if name == "core-path":
        probes.core_file_beside(case, case.changed[-1])
    elif name == "nested-repository":
        draw.do(s.Nest("zz/clone"), s.Plan(s.Changes(base)), s.Delete("zz/clone"))
    else:
        # Left off the list, it has to be compared with the base tree.
        policy = next(step for step in draw.steps if isinstance(step, s.WritePolicy))
        draw.do(replace(policy, section=policy.section | {"executor": "other"}))
        draw.do(s.Plan(s.Changes(base, files=(case.module,))), s.Restore(POLICY_FILE))


def _disturb_submodule(case: Combination) -> None:
    draw = case.draw
    for top in draw.pick([[git.SUBMODULE], *[[git.SUBMODULE + "/inner", git.SUBMODULE]] * 2]):
        draw.do(s.Nest(git.SUBMODULE, recursive=True))
        draw.do_one_of(s.Write(f"{top}/lib.txt", "patched\n"), s.Write(f"{top}/new.txt"), s.Nest(top, 2))
        draw.do(s.Plan(s.Changes(case.changes.base)))
    case.accept()

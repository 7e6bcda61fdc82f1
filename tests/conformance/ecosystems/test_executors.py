"""The generated projects pass the reference executor, and catch its seeded blind spots."""

import shlex
import sys
from itertools import product

import pytest

from conformance.ecosystems.language import languages
from conformance.generate.projects.histories import histories_of, one_history
from conformance.generate.projects.strategies import one_kind
from conformance.model import steps as s
from conformance.model.expected.plan import right_plan
from reference_executor import cache_folder
from reference_executor.execute import execute
from reference_executor.running import Runner
from reference_planner.plan import make_plan
from seeded_faults.registry import seeds
from seeded_faults.server import planted
from tests.conformance.drawing import conformance, registry, report_in, tiny_profile
from tests.conformance.ecosystems import truth

PYTEST = languages()["pytest"]
HISTORIES = histories_of(PYTEST)
CAUGHT_BY = {
    "imports-in-classes-are-missed": "import-in-class",
    "constants-belong-to-first-importer": "module-constant",
    "build-folders-are-not-read": "build-folder",
    "packages-on-the-way-are-missed": "package-init",
    "only-the-nearest-conftest": "nested-conftests",
    "patched-names-are-only-strings": "mock-patch",
    "listing-is-not-reading": "iterdir",
    "modules-are-never-read": "source-by-open",
    "links-are-plain-files": "linked-module",
    "only-subprocess-spawns": "os-system",
    "cached-call-belongs-to-first-caller": "memoised",
    "deleted-files-need-no-test": "deleted-module",
    "index-misses-commits": "import-pulled",
}
# These reach every test, or are beyond an analysis of the source.
RUNS_EVERYTHING = """
    asyncio-task cached-data computed-plugins config config-added config-in-pyproject configparser
    data-in-fixture data-read-on-import doctest-file dotfile exec-bit installed-entry-point installed-plugin
    library-keeps-listing library-keeps-result library-namesake line-cache link-retargeted linked-folder
    logger-level module-becomes-link package-resource patch-never-stopped plugin-of-plugin plugin-option
    plugins-edit plugins-import plugins-in-test process-pool readme root-below-conftest-above
    root-below-outside script-edit session-fixture session-fixture-import shadows-standard-library
    standard-name-at-top star-imported-hook sys-modules-alias sys-path-edit thread-pool top-conftest
    top-conftest-edit unnamed-data
    warning-class-in-config workspace-deleted-package workspace-lock-file workspace-locked-source
    workspace-manifest-edit xml
"""


def selection_for(kind, folder, from_seed=0):
    """The broken tests, and those that the last outcome selects: None if it is full."""
    (case,) = truth.draw(one_history if kind in HISTORIES else one_kind, "pytest", kind, from_seed=from_seed)
    for step, world, workspace in truth.stops(case.steps, folder, (s.Plan,)):
        plan = right_plan(world, {"base": step.changes.base} if step.changes.base else {})
        outcome = execute(workspace.top, plan, run=False)
        assert "The analysis failed" not in str(outcome)
    selected = {test["path"] for test in outcome["selected_tests"]}
    return set(case.steps[-1].breaks), None if outcome["strategy"] == "full" else selected


@pytest.mark.parametrize("kind", truth.sampled([*PYTEST.kinds, *HISTORIES], 10))
def test_the_reference_misses_nothing(kind, tmp_path):
    broken, selected = selection_for(kind, tmp_path)
    assert selected is None or broken <= selected
    # Running everything misses nothing either.
    tests = {str(path.relative_to(tmp_path / "w")) for path in (tmp_path / "w").rglob("test_*.py")}
    if selected is None or tests <= selected:
        assert kind in RUNS_EVERYTHING.split()


@pytest.mark.nightly
@pytest.mark.parametrize("kind", PYTEST.kinds)
def test_with_a_record_the_reference_fails_what_breaks(kind, tmp_path):
    (case,) = truth.draw(one_kind, "pytest", kind)
    learner = Runner(learns=True)
    for step, world, workspace in truth.stops(case.steps, tmp_path, (s.Baseline, s.Plan)):
        if isinstance(step, s.Baseline):
            assert execute(workspace.top, make_plan(workspace.top, release=True), runner=learner)["commands"]
            assert (workspace.top / cache_folder.PATH / cache_folder.RECORD_NAME).exists()
        else:
            plan = right_plan(world, {"base": step.changes.base} if step.changes.base else {})
            outcome = execute(workspace.top, plan, runner=learner)
    selected = {test["path"] for test in outcome["selected_tests"]}
    assert (outcome["status"], "The analysis failed" in str(outcome)) == ("failed", False)
    assert not selected or set(case.steps[-1].breaks) <= selected


@pytest.mark.parametrize(("fault", "from_seed"), truth.sampled(product(CAUGHT_BY, range(3)), 4))
def test_a_blind_spot_misses_its_kind(fault, from_seed, tmp_path):
    with planted(seeds()[fault]._replace(method=None)):
        broken, selected = selection_for(CAUGHT_BY[fault], tmp_path, from_seed)
    assert selected is not None and broken - selected


KNOWS_THE_ANSWER = """
import sys
from selector_adapters import Selector, serve

class Exact(Selector):
    name, version, ecosystem = "exact", "1.0", "pytest"

    def choose(self, change):
        return list(map(str, change.root.rglob("test_dependent*.py")))

    def command(self, tests):
        return [sys.executable, "-m", "pytest", *tests]

serve(Exact())
"""


def test_a_selected_test_that_passes_without_its_neighbours_is_a_false_pass(tmp_path):
    profile = tiny_profile(tmp_path, ("breaking-changes", "pytest-skipped-alone", 1))
    command = shlex.join([sys.executable, "-c", KNOWS_THE_ANSWER])
    done = conformance(
        "run", *profile, "--seed=1", "--jobs=1", "--no-shrink", "--command", command, cwd=tmp_path
    )
    failed = [rule["id"] for rule in report_in(tmp_path)["rules"] if rule["status"] == "failed"]
    assert failed == ["execute.true-status"], done.stdout


@pytest.mark.nightly
@pytest.mark.parametrize("options", ["", "--learn"])
def test_the_narrowed_runs_of_the_reference_really_fail(options, tmp_path):
    command = f"{shlex.quote(sys.executable)} -m reference_executor serve {options}"
    done = conformance(
        "run", "--profile=whole-suite", "--seed=1", "--jobs=1", "--command", command, cwd=tmp_path
    )
    assert done.returncode == 0, done.stdout


def test_only_the_profile_whole_suite_asks_for_more_than_the_contract():
    states = {f"pytest-{kind.id}" for kind in PYTEST.kinds.values() if kind.needs_suite}
    played = {name: {each.state for each in registry().pairings(name)} for name in ("release", "whole-suite")}
    assert states and states <= played["whole-suite"] - played["release"]

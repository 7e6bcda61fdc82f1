"""The values are what they claim, and the arrays cover what they claim."""

import json
import random
from itertools import combinations

import pytest

from conformance import limits
from conformance.engine.batches import batches_of
from conformance.generate.dimensions.covering import covering_rows, missing
from conformance.generate.dimensions.git import SPARSE_INDEX
from conformance.generate.dimensions.table import DIMENSIONS, dimensions_for
from conformance.generate.draw import Context, Draw
from conformance.generate.scenarios.arrays import PAIRS_OF_STATES
from conformance.generate.scenarios.combination import Combination
from conformance.generate.walk.choices import foresee
from conformance.generate.walk.differences import CACHED
from conformance.model import steps as s
from conformance.model.capabilities import Abilities, Capabilities
from conformance.model.case import Case
from conformance.model.expected.plan import right_plan
from conformance.registry import load
from conformance.registry.model import Pairing
from conformance.transport import Death
from conformance.workspace.builder import Workspace
from conformance.workspace.evidence import FACTS
from conformance.workspace.scratch import git
from tests.conformance.drawing import EVERYTHING, conformance, draw, report_in, tiny_profile, world_after
from tests.seeded_faults.pins import CONTROL, session_with

OPTIONS = {each.name: each.values[1:] + each.similar for each in DIMENSIONS}
OPTIONS["index"] = OPTIONS["index"][::-1]  # Git writes no tree while a path is unmerged.
VALUES = {f"{name}={value.name}": (name, value) for name in OPTIONS for value in OPTIONS[name]}


def built_with(*cells, seed=1):
    drawn = Draw(random.Random(seed), Context("test", "no-remote", EVERYTHING))
    drawn.values = dict(VALUES[cell] for cell in VALUES if cell in cells)
    Combination(drawn).build()
    return drawn


@pytest.mark.parametrize("cell", VALUES)
def test_setting_a_value_up_changes_nothing(cell):
    drawn = built_with(cell)
    drawn.do(s.Write("probe.txt"))
    assert foresee(drawn) == ["probe.txt"]


def test_real_git_shows_a_sparse_index(tmp_path):
    drawn, workspace = built_with(), Workspace(tmp_path, "w")
    SPARSE_INDEX.setup(drawn)
    workspace.become(drawn.world)
    assert FACTS["sparse-index"](workspace.top, drawn.world)


def test_real_git_shows_every_value_even_beside_the_others(tmp_path):
    shown = {name: values for name, values in OPTIONS.items() if any(value.evidence for value in values)}
    for turn in range(max(map(len, shown.values()))):
        cells = [f"{name}={values[turn % len(values)].name}" for name, values in shown.items()]
        # A partial clone has no objects to pack.
        cells = [cell for cell in cells if cell != "storage=packed" or "remote=partial-clone" not in cells]
        drawn, workspace = built_with(*cells), Workspace(tmp_path, "w")
        try:
            workspace.become(drawn.world)
            facts = {fact for value in drawn.values.values() for fact in value.evidence}
            assert [fact for fact in facts if not FACTS[fact](workspace.top, drawn.world)] == []
        finally:
            workspace.empty()


@pytest.mark.parametrize("seed", [1, 2])
def test_the_rows_hold_every_pair_and_are_mostly_plain(seed):
    dimensions = list(dimensions_for(EVERYTHING).values())
    rows = covering_rows(dimensions, 2, seed)
    for one, other in combinations(range(len(dimensions)), 2):
        pairs = {(row[one], row[other]) for row in rows}
        assert len(pairs) == len(dimensions[one].values) * len(dimensions[other].values)
    assert missing(dimensions, 2, rows)[1] == []
    assert missing(dimensions, 2, rows[1:])[1] != []
    assert sum("changed-files=few" in row for row in rows) > 0.7 * len(rows)


def test_release_plays_every_pair_of_states_and_every_difference():
    cases = {entry.scenario: entry.cases for entry in load().pairings("release")}
    assert cases["two-states"] == len(PAIRS_OF_STATES)
    assert cases["one-difference"] == len(CACHED)


def test_only_what_an_implementation_can_meet_is_feasible():
    server = Capabilities(("planner",), transport=Abilities(starts_process=False))
    dimensions = dimensions_for(server)
    assert not {"ending", "analysis", "tests"} & dimensions.keys()
    assert [value.name for value in dimensions["environment"].values] == ["plain", "display-settings"]


def test_any_scenario_meets_states_of_git_together():
    kinds = [{type(step) for step in case.steps} for case in draw("stale-plans", count=200)]
    for wanted in (s.Sparse, s.Conflict, s.SetEnvironment, s.Nest):
        assert any(wanted in each and s.Reshape in each for each in kinds), wanted


def test_own_mode_meets_every_state_of_git_with_a_change_that_it_can_narrow():
    worlds = [world_after(*case.steps) for case in draw("project-in-states", count=8)]
    for field in ("remotes", "left_out", "merging", "linked", "packed", "environment", "index_form"):
        assert any(getattr(world, field) for world in worlds), field
    assert {right_plan(world, {})["strategy"] for world in worlds} == {"impact_scoped"}


@pytest.mark.parametrize("cell", [cell for cell in VALUES if cell.startswith("conversion=")])
@pytest.mark.parametrize("seed", range(4))
def test_the_model_converts_files_as_git_does(tmp_path, cell, seed):
    drawn = built_with(cell, seed=seed)
    drawn.values["conversion"].change(drawn)
    Workspace(tmp_path, "w").become(drawn.world)
    listed = (
        git(tmp_path / "w", "diff", "--name-only", "HEAD", GIT_OPTIONAL_LOCKS="1").stdout.decode().split()
    )
    assert foresee(drawn) == listed == sorted(path for path in drawn.world.disk if "edited" in path)


def test_a_clone_can_turn_partial_and_whole_again(tmp_path):
    history = (s.Write("a", "old"), s.Commit(), s.Write("a", "new"), s.Commit(), s.Write("b"), s.Stage())
    partial, workspace = (
        world_after(*history, s.AddRemote(via="path", blobless=True)),
        Workspace(tmp_path, "w"),
    )
    for world in (partial.without_remotes(), partial, partial.without_remotes()):
        workspace.become(world)
        stored = [
            git(workspace.top, "cat-file", "blob", name).returncode == 0 for name in ("@~:a", "@:a", ":b")
        ]
        assert stored == [not world.remotes, True, True]


def test_a_state_of_the_registry_is_paired_with_every_other_value(tmp_path):
    (tmp_path / "states").mkdir()
    state = {"id": "vendored", "title": "T", "objective": "O", "riskArea": "R", "ownerArea": "A"}
    state |= {
        "traits": ["git"],
        "setupEvidence": ["has-commit"],
        "cleanupGuarantees": [],
        "dimension": "layout",
    }
    state["setup"] = [{"step": "write", "path": "vendor/lib.txt"}, {"step": "commit"}]
    (tmp_path / "states/vendored.json").write_text(json.dumps(state))
    batches = batches_of(load(tmp_path), [Pairing("every-pair", "no-remote", 1)], EVERYTHING, 1)
    rows = [row for batch in batches for row in batch.context.rows if "layout=vendored" in row]
    assert {cell for row in rows for cell in row} >= {
        f"{each.name}={value.name}" for each in DIMENSIONS[1:] for value in each.values
    }
    batch = next(batch for batch in batches[1:] if rows[-1] in batch.context.rows)
    steps = next(case.steps for case in batch.cases() if case.row == rows[-1])
    assert s.Write("vendor/lib.txt") in steps
    assert s.Check(("has-commit",), part="row") in steps


def test_the_report_counts_the_pairs_that_were_played_and_lists_the_rest(tmp_path):
    profile = tiny_profile(tmp_path, ("some-pairs", "no-remote", 1))
    done = conformance("run", "--reference", *profile, "--seed=1", "--jobs=1", cwd=tmp_path)
    report = report_in(tmp_path)
    (row,), pairs = map(str.split, report["tally"]["rows"]["some-pairs"]), report["pairs"]
    assert pairs["covered"] == len(row) * (len(row) - 1) / 2 == pairs["feasible"] - len(pairs["missing"])
    assert f"{row[0]} with {row[1]}" not in pairs["missing"]
    assert " pairs" not in done.stdout, "no one acts on the count, so it is only in report.json"


@pytest.mark.parametrize("files", [3, 4])
def test_a_time_out_is_a_failure_only_up_to_a_size(monkeypatch, files):
    monkeypatch.setattr(limits, "TIMED_FILES", 3)
    with session_with(CONTROL) as session:
        monkeypatch.setattr(session.harness, "ask", lambda *_: (Death("it took long", is_hang=True), 60, ""))
        result = session.replay(Case("any", "any", (s.Fill("many", files), s.Plan())))
    assert (bool(result.judgement.findings), bool(result.history.timed_out)) == (files == 3, files == 4)

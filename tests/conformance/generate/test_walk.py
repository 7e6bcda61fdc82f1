"""The walk reaches all that it has, and a seed decides what it draws."""

import json
import random
from collections import Counter

import pytest

from conformance.engine.batches import batches_of, entries_for
from conformance.generate.draw import sample
from conformance.generate.scenarios import weights
from conformance.generate.values import contents, dictionaries, paths
from conformance.generate.values.basic import Vocabulary, sizes
from conformance.generate.walk import machine
from conformance.model import ci
from conformance.model import steps as s
from conformance.model.capabilities import Abilities, Capabilities
from conformance.model.paths import POLICY_FILE
from tests.conformance.drawing import EVERYTHING, conformance, draw, registry, report_in, tiny_profile

SCRIPT = Capabilities(("planner",), transport=Abilities(speaks_wire=False, level="core"))


def release(capabilities, seed, *scenarios):
    entries = entries_for(registry(), "release", capabilities, registry().rules)
    walks = {
        each.id for each in registry().scenarios.values() if each.strategy in weights.WIRE | weights.CORE
    }
    chosen = [entry for entry in entries if entry.scenario in (scenarios or walks)]
    batches = batches_of(registry(), chosen, capabilities, seed)
    return [step for batch in batches for case in batch.cases() for step in case.steps]


@pytest.mark.nightly
def test_release_takes_every_action_within_three_seeds(monkeypatch):
    taken = set()

    def noting(name, action):
        return lambda walk: (action(walk), taken.add(name))

    monkeypatch.setattr(
        machine, "ACTIONS", {name: noting(name, each) for name, each in machine.ACTIONS.items()}
    )
    for seed in (1, 2, 3):
        release(EVERYTHING, seed), release(SCRIPT, seed)
    for scenario in ("http-surface", "overlap"):  # Only a server gets these.
        draw(scenario, count=1)
    assert machine.ACTIONS.keys() - taken == set()


def test_release_gives_a_script_every_entry_of_the_dictionaries():
    writes = [step for step in release(SCRIPT, 1, "core-conventional-names") if isinstance(step, s.Write)]
    folders = {folder for step in writes for folder in step.path.split("/")[:-1]}
    assert folders >= {*dictionaries.FOLDERS}
    for end in (*dictionaries.SUFFIXES, *dictionaries.FILES, *dictionaries.SETTINGS):
        assert any(step.path.endswith(end) for step in writes), end
    for header in dictionaries.HEADERS:
        assert any(step.text.startswith(header + "\n") for step in writes), header


def test_release_gives_a_script_every_variable_of_every_ci_service():
    steps = release(SCRIPT, 1, "core-remotes")
    assert {name for step in steps if isinstance(step, s.SetCi) for name in step.variables} >= {*ci.NAMES}


def test_a_script_gets_no_name_that_the_core_leaves_open():
    steps = release(SCRIPT, 1, "core-changes", "core-conventional-names", "core-lists")
    written = {step.path for step in steps if isinstance(step, s.Write)}
    assert [path for path in written if {"\\", "\n", "\r"} & {*path} or "__pycache__" in path] == []
    listed = (path for step in steps if isinstance(step, s.Plan) for path in step.changes.files or ())
    assert [path for path in listed if "," in path or path[0] in "-@"] == []


@pytest.mark.parametrize("path", ["json.py", "types/__init__.py", "package.json", ".cache", POLICY_FILE])
def test_no_drawn_file_is_where_it_would_break_a_right_implementation(path):
    assert paths.placed(path) == f"src/{path}"


def patterns_in(step):
    text = step.text if isinstance(step, s.Write) and step.path == POLICY_FILE else "null"
    section = step.section if isinstance(step, s.WritePolicy) else json.loads(text)
    return (section or {}).get("verification", {}).get("test_scope", section or {}).get("core_paths", [])


def test_a_second_seed_draws_mostly_new_paths_refs_and_patterns():
    def drawn(seed):
        cases = [
            case
            for name in ("bases", "escalation", "core-patterns")
            for case in draw(name, count=25, seed=seed)
        ]
        steps = [step for case in cases for step in case.steps]
        refs = {step.name for step in steps if isinstance(step, s.SetRef)}
        refs |= {step.branch for step in steps if isinstance(step, s.Switch)}
        written = {step.path for step in steps if isinstance(step, s.Write)}
        return written, refs, {pattern for step in steps for pattern in patterns_in(step)}

    for first, second in zip(drawn(1), drawn(2), strict=True):
        assert len(second - first) >= len(second) / 2 > 5


def test_sizes_are_spread_on_a_log_scale():
    source = random.Random(1)
    digits = Counter(len(str(sample(sizes(1, 999_999), source))) for _ in range(300))
    assert all(digits[length] > 25 for length in range(1, 7))


def test_the_implementations_words_are_mixed_into_names():
    source, own = random.Random(1), Vocabulary(words=("qqq",))
    drawn = [sample(paths.paths(own), source) for _ in range(200)]
    assert any("qqq/" in path for path in drawn)
    assert any(path.endswith(".qqq") for path in drawn)


def test_each_small_edit_finds_its_place_in_code_or_in_data():
    texts = [sample(contents.sources(name), random.Random(1)) for name in ("a.py", "a.json")]
    for edit in contents.SMALL_EDITS:
        assert any(contents.edited(text, edit) != text + " " for text in texts), edit


def test_an_unknown_action_is_named():
    with pytest.raises(ValueError, match="no action edit/juggle"):
        machine.actions_of("edit/juggle")


def test_a_run_counts_the_cases_that_it_left_unjudged(tmp_path):
    (tmp_path / "registry/states").mkdir(parents=True)
    state = {"id": "linked-policy", "title": "T", "objective": "O", "riskArea": "R", "ownerArea": "A"}
    state |= {"traits": ["git"], "setupEvidence": ["has-commit"], "cleanupGuarantees": []}
    state["setup"] = [{"step": "link", "path": ".prd_plugin", "target": "elsewhere"}]
    (tmp_path / "registry/states/linked-policy.json").write_text(json.dumps(state))
    profile = tiny_profile(tmp_path, ("core-patterns", "linked-policy", 2), ("core-patterns", "no-remote", 1))
    done = conformance("run", "--reference", *profile, "--seed=1", "--jobs=1", cwd=tmp_path)
    assert "UNJUDGED 2 of 3 cases" in done.stdout, done.stdout + done.stderr
    assert report_in(tmp_path)["tally"]["unjudged"] == {"core-patterns": {"linked-policy": 2}}

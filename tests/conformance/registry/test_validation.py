import json
import shutil

import pytest

from conformance import registry as module
from conformance.errors import UsageError
from conformance.registry import load
from conformance.rules.rule import READERS
from tests.conformance.drawing import conformance, registry, report_in, tiny_profile

POLICY, STATE = "surfaces/policy.json", "states/repositories.json"
SCENARIO, PROFILE = "scenarios/planner.json", "profiles/smoke.json"
IN_LIST = {STATE: "detached", SCENARIO: "same-plan"}
BLOCK = {"metric": "cases", "action": "block"}

# The file, the field, its new value, and what the refusal says beside that file and field.
MISTAKES = [
    (SCENARIO, "surface", "plans", "unknown surface 'plans' (did you mean plan?)"),
    (STATE, "incompatibleSurfaces", ["deploy"], "unknown surface 'deploy'"),
    (STATE, "incompatibleSurfaces", [], "length >= 1"),
    (PROFILE, "entries.0.state", "no-remotes", "unknown state 'no-remotes'"),
    (PROFILE, "entries.0.scenario", "wave", "unknown scenario 'wave'"),
    (POLICY, "requirements.0.states", ["nowhere"], "unknown state 'nowhere'"),
    (POLICY, "requirements.0.provedBy", ["wave"], "unknown scenario 'wave'"),
    (POLICY, "processRoles", ["judge"], "unknown role 'judge'"),
    (POLICY, "requirements.0.metrics", ["joy"], "unknown metric 'joy'"),
    (PROFILE, "gate.thresholds", [BLOCK | {"metric": "joy", "min": 1}], "unknown metric 'joy'"),
    (PROFILE, "gate.thresholds", [BLOCK], "needs a min, a max"),
    (PROFILE, "gate.thresholds", [BLOCK | {"metric": "narrowing-rate", "min": 50}], "from 0 to 1"),
    (PROFILE, "include", ["weekly"], "unknown profile 'weekly'"),
    (PROFILE, "purpose", "fun", "'fun'"),
    (POLICY, "purposes", ["fun"], "'fun'"),
    (STATE, "traits", ["haunted"], "'haunted'"),
    (POLICY, "requirements.0.stateTraits", ["haunted"], "'haunted'"),
    (SCENARIO, "proves", ["plan.hash-stable"], "unknown requirement 'plan.hash-stable'"),
    (SCENARIO, "strategy", "guess", "unknown strategy 'guess'"),
    (SCENARIO, "parameters", {"size": 3}, "unknown same-plan parameter 'size'"),
    (STATE, "setup", [{"step": "dance"}], "'dance'"),
    (STATE, "setup", ["git init"], "Expected `object`"),
    (STATE, "cleanup", [{"step": "write", "text": "x"}], "missing required field `path`"),
    (STATE, "setupEvidence", ["faith"], "unknown fact 'faith'"),
    (PROFILE, "gate.coverage", {"states": ["no-remote"]}, "unknown field `states`"),
    (PROFILE, "gate.coverage.blocking", ["plan"], "unknown requirement 'plan'"),
    (PROFILE, "gate.coverage.platforms", ["amiga"], "'amiga'"),
    (POLICY, "requirements.0.confidence", 0.39, ">= 0.4"),
    (POLICY, "requirements.0.id", "kindness", "policy.kindness has no function"),
    (STATE, "id", "Detached", "matching regex"),
    (PROFILE, "id", "loose", "must be named loose.json"),
]


@pytest.fixture
def bundled(tmp_path, monkeypatch):
    """A copy that stands for the bundled registry."""
    folder = tmp_path / "bundled"
    shutil.copytree(module.FOLDER, folder)
    monkeypatch.setattr(module, "FOLDER", folder)
    return folder


def change(path, field, value, entry=None):
    """Returns the place of the entry in its file."""
    document = json.loads(path.read_bytes())
    position = entry and [each["id"] for each in document].index(entry)
    place = document[position] if entry else document
    *way, last = (int(key) if key.isdigit() else key for key in field.split("."))
    for key in way:
        place = place[key]
    place[last] = value
    path.write_text(json.dumps(document))
    return f"$[{position}]" if entry else "$"


def refusal(extra=None):
    with pytest.raises(UsageError) as refused:
        load(extra)
    return str(refused.value)


@pytest.mark.parametrize(("name", "field", "value", "words"), MISTAKES)
def test_a_mistake_is_refused_by_file_and_field(bundled, name, field, value, words):
    place = change(bundled / name, field, value, IN_LIST.get(name))
    message = refusal()
    assert message.startswith(f"{bundled / name}: ")
    assert words in message
    assert f"`{place}.{field.replace('.0', '[0]')}" in message


def test_a_pair_that_a_requirements_states_forbid_is_refused(tmp_path):
    tiny_profile(tmp_path, ("planning-with-remotes", "not-git", 1))
    message = refusal(tmp_path / "registry")
    assert "tiny.json: planning-with-remotes cannot be played in not-git" in message
    assert message.endswith("at `$.entries[0]`")


def test_a_pair_that_a_hard_block_forbids_is_refused(bundled):
    change(bundled / STATE, "incompatibleSurfaces", ["accept"], "no-remote")
    assert "the state's incompatibleSurfaces has accept" in refusal()


def test_a_blocking_requirement_needs_an_entry_that_proves_it(tmp_path):
    tiny_profile(tmp_path, ("same-plan", "no-remote", 1), blocking=["accept.current-evidence"])
    assert "no entry proves it - at `$.gate.coverage.blocking[0]`" in refusal(tmp_path / "registry")


@pytest.mark.parametrize(
    ("name", "words"), [("profiles/release.json", "already the id"), (POLICY, "belong to the contract")]
)
def test_a_team_cannot_replace_what_a_certificate_rests_on(tmp_path, name, words):
    (tmp_path / name).parent.mkdir()
    shutil.copy(module.FOLDER / name, tmp_path / name)
    assert words in refusal(tmp_path)


def test_an_entry_saved_on_windows_is_the_same_entry(tmp_path):
    tiny_profile(tmp_path, ("same-plan", "no-remote", 1))
    path, clean = tmp_path / "registry/profiles/tiny.json", load(tmp_path / "registry")
    path.write_text(json.dumps(json.loads(path.read_bytes()), indent=2), "utf-8-sig", newline="\r\n")
    assert load(tmp_path / "registry") == clean
    assert clean.hash != registry().hash


def test_release_blocks_on_every_rule():
    assert sorted(registry().profiles["release"].gate.coverage.blocking) == sorted(
        r.rule for r in READERS["wire"]
    )
    assert len(READERS["wire"]) == 30


def test_a_rule_can_name_a_scenario_that_proves_it(bundled):
    change(bundled / POLICY, "requirements.0.provedBy", ["same-plan"])
    assert load().scenarios["same-plan"].proves == (
        "plan.hash-deterministic",
        "plan.exact-changes",
        "policy.defaults",
    )


def test_pairing_a_new_state_with_a_scenario_takes_json_alone(tmp_path):
    profile = tiny_profile(tmp_path, ("same-plan", "vendored", 3), blocking=["plan.hash-deterministic"])
    setup = [{"step": "write", "path": "vendor/lib.py", "text": "x = 1\n"}, {"step": "commit"}]
    state = next(
        each for each in json.loads((module.FOLDER / STATE).read_bytes()) if each["id"] == "no-remote"
    )
    (tmp_path / "registry/states").mkdir()
    (tmp_path / "registry/states/vendored.json").write_text(
        json.dumps(state | {"id": "vendored", "setup": setup})
    )
    assert conformance("run", "--reference", *profile, "--seed=1", "--jobs=1", cwd=tmp_path).returncode == 0
    assert report_in(tmp_path)["tally"]["exercised"]["plan.hash-deterministic"] == {"vendored": 3}

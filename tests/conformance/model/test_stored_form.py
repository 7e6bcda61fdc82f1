import json
from pathlib import Path

import msgspec
import pytest

from conformance import limits
from conformance.engine.saved import read_case
from conformance.errors import UsageError
from conformance.generate.scenarios import words
from conformance.model.case import Case
from tests.conformance.drawing import draw, registry

# The scenarios for an implementation's words have no cases without them.
ONE_PER_SCENARIO = {
    entry.scenario: entry
    for entry in reversed(registry().pairings("release"))
    if registry().scenarios[entry.scenario].strategy not in words.STRATEGIES
}


def stored(folder, *steps, **fields):
    case = {"scenario": "local-changes", "state": "no-remote", "steps": steps}
    path = folder / "case.json"
    path.write_text(json.dumps({"format_version": 1, "rule": "plan.exact-changes", "case": case} | fields))
    return path


@pytest.mark.parametrize("scenario", ONE_PER_SCENARIO)
def test_a_drawn_case_survives_json(scenario):
    cases = draw(scenario, ONE_PER_SCENARIO[scenario].state)
    assert cases
    for case in cases:
        text = json.dumps(msgspec.to_builtins(case), allow_nan=False)
        again = msgspec.convert(json.loads(text), Case)
        assert again == case
        assert json.dumps(msgspec.to_builtins(again)) == text, "20.0 and 20 are equal, but are other inputs"


@pytest.mark.parametrize(
    "step",
    [
        {"step": "write", "path": "../outside"},
        {"step": "write", "path": "/tmp/outside"},
        {"step": "write", "path": "a/../../outside"},
        {"step": "write", "path": ".git/hooks/pre-commit"},
        {"step": "write", "path": "nested/.GIT/config"},
        {"step": "move", "path": "a", "destination": "../outside"},
        {"step": "delete", "path": ".."},
        {"step": "plant", "suffix": "/../../outside"},
        {"step": "switch", "branch": "../../../outside"},
        {"step": "set-ref", "name": "../../config"},
        {"step": "add-remote", "name": "../outside"},
        {"step": "configure", "settings": {"core.fsmonitor": "./run.sh"}},
        {"step": "configure", "settings": {"core.worktree": "/"}},
        {"step": "configure", "settings": {"color.ui": "always\n[core]"}},
        {"step": "set-environment", "variables": {"LD_PRELOAD": "x.so"}},
        {"step": "set-environment", "variables": {"GIT_INDEX_FILE": "{decoy}/../../outside"}},
        {"step": "set-ci", "variables": {"PATH": "."}},
        {"step": "check", "facts": ["no-such-fact"]},
        {"step": "write", "path": "big", "padding": limits.CASE_PADDING_BYTES + 1},
        {"step": "wait", "seconds": limits.CASE_WAIT_SECONDS + 1},
    ],
    ids=str,
)
def test_a_case_that_could_reach_outside_or_past_a_limit_is_refused(tmp_path, step):
    with pytest.raises(UsageError, match=r"case\.json: .*steps\[0\]"):
        read_case(stored(tmp_path, step))


def test_a_later_format_is_named(tmp_path):
    with pytest.raises(UsageError, match="needs a later release"):
        read_case(stored(tmp_path, format_version=2))


def test_a_byte_order_mark_and_crlf_change_nothing(tmp_path):
    path = stored(tmp_path, {"step": "write", "path": "a.py"})
    clean = read_case(path)
    path.write_bytes(
        b"\xef\xbb\xbf" + json.dumps(json.loads(path.read_bytes()), indent=1).replace("\n", "\r\n").encode()
    )
    assert read_case(path) == clean


def test_every_kind_of_step_in_format_1_still_opens_whole():
    path = Path(__file__).with_name("format_1.json")
    assert (
        json.loads(json.dumps(msgspec.to_builtins(read_case(path).case)))
        == json.loads(path.read_bytes())["case"]
    )

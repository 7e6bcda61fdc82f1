"""Every seeded fault is caught: in CI by its pinned case, and nightly by a search on a fresh seed."""

import datetime

import pytest

from conformance.model import steps as s
from conformance.model.case import Case
from tests.seeded_faults import pins

PINS = pins.read_pins()
FRESH_SEED = datetime.date.today().toordinal()
PIN_AGAIN = "run python -m tests.seeded_faults.pins"


def test_every_fault_has_a_pin_under_its_rule():
    assert PINS.keys() == pins.FAULTS.keys() - pins.UNPINNED, PIN_AGAIN
    for name, pin in PINS.items():
        fault = pins.FAULTS[name]
        assert pin.check.startswith(f"{fault.rule}/") if pin.check else fault.may_be_unproven, name


@pytest.mark.parametrize("name", PINS)
def test_the_pin_shows_its_fault(name):
    assert pins.shows(PINS[name]), PIN_AGAIN


@pytest.mark.parametrize(
    ("name", "base", "checks"),
    [
        (pins.CONTROL, "main", []),
        ("prefers-remote-branch-as-base", "main", ["differs-with-remote"]),
        ("looks-for-unknown-base-remotely", "nowhere", ["remote-contacted"]),
    ],
)
def test_a_row_asks_without_remotes_again_only_after_a_wrong_answer(name, base, checks):
    steps = (s.Write("a.py"), s.Commit(), s.Write("b.py"), s.Commit(), s.AddRemote(tracking="behind"))
    case = Case("every-pair", "no-remote", (*steps, s.Plan(), s.Plan(s.Changes(base))), ("remote=diverged",))
    with pins.session_with(name) as session:
        result = session.replay(case)
    assert list(result.judgement.findings) == [f"plan.remote-neutral/{check}" for check in checks]
    assert (len(result.history.calls) == 3) == (not checks)


@pytest.mark.nightly
@pytest.mark.parametrize("name", PINS)
def test_the_pin_spares_a_right_implementation(name):
    assert pins.spares_a_right_implementation(PINS[name])


@pytest.mark.nightly
@pytest.mark.parametrize("name", pins.FAULTS)
def test_release_catches_the_fault_on_a_fresh_seed(name):
    assert pins.is_caught(pins.FAULTS[name], FRESH_SEED, PINS.get(name)), f"seed {FRESH_SEED}"

"""Every seeded fault is caught: in CI by its pinned case, and nightly by a search on fresh seeds."""

import secrets

import pytest

from tests.seeded_faults import pins

PINS = pins.read_pins()
FRESH_SEEDS = [secrets.randbelow(10**9) for _ in range(3)]
PIN_AGAIN = "run python -m tests.seeded_faults.pins"


def test_every_fault_has_a_pin_under_its_rule():
    assert PINS.keys() == pins.FAULTS.keys() - pins.UNPINNED, PIN_AGAIN
    for name, pin in PINS.items():
        fault = pins.FAULTS[name]
        assert pin.check.startswith(f"{fault.rule}/") if pin.check else fault.may_be_unproven, name


@pytest.mark.parametrize("name", PINS)
def test_the_pin_shows_its_fault(name):
    assert pins.shows(PINS[name]), PIN_AGAIN


@pytest.mark.nightly
@pytest.mark.parametrize("name", PINS)
def test_the_pin_spares_a_right_implementation(name):
    assert pins.spares_a_right_implementation(PINS[name])


@pytest.mark.nightly
@pytest.mark.parametrize("name", pins.FAULTS)
def test_release_catches_the_fault_on_fresh_seeds(name):
    assert [seed for seed in FRESH_SEEDS if not pins.is_caught(pins.FAULTS[name], seed, PINS.get(name))] == []

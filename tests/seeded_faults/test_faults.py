"""Every seeded fault is caught: in CI by its pinned case, and nightly by a search on fresh seeds."""

import secrets

import pytest

from tests.conformance.drawing import conformance
from tests.seeded_faults import pins

PINS = pins.read_pins()
PIN_AGAIN = "run python -m tests.seeded_faults.pins"


def test_every_pin_is_under_the_rule_of_its_fault():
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
def test_the_search_catches_every_fault_on_fresh_seeds(tmp_path):
    seeds = [f"--seed={secrets.randbelow(10**9)}" for _ in range(3)]
    done = conformance("self-check", "--only=faults", *seeds, cwd=tmp_path)
    assert done.returncode == 0, [line for line in done.stdout.splitlines() if not line.startswith("caught")]

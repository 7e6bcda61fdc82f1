"""What the generator claims of a project is what real runs show.

Jest and Vitest take a second for each run, so they get a fixed sample. ALL_KINDS=1 tries everything.
"""

import os
import random
import shutil

import pytest

from conformance.ecosystems.language import languages
from conformance.generate.projects.histories import HISTORIES, one_history
from conformance.generate.projects.strategies import mixed_kinds, one_kind
from tests.conformance.ecosystems import truth

ALL = os.environ.get("ALL_KINDS") == "1"
NODE_MODULES = os.environ.get("SELECTOR_NODE_MODULES")


def sample(options, count):
    return list(options) if ALL else random.Random(0).sample(list(options), count)


@pytest.fixture(scope="module")
def run_pytest():
    with truth.pytest_runner() as run:
        yield run


@pytest.fixture
def run_node(ecosystem):
    if not (NODE_MODULES and shutil.which("node")):
        pytest.skip("needs node, and Jest and Vitest in the folder that SELECTOR_NODE_MODULES names")
    return truth.node_runner(ecosystem, NODE_MODULES)


@pytest.mark.parametrize("kind", languages()["pytest"].kinds)
def test_pytest_kind(kind, run_pytest, tmp_path):
    (case,) = truth.draw(one_kind, "pytest", kind)
    assert case.steps[-1].breaks
    truth.confirm(
        case.steps, tmp_path, run_pytest, alone=ALL or kind in sample(languages()["pytest"].kinds, 30)
    )


@pytest.mark.parametrize("kind", HISTORIES)
def test_pytest_history(kind, run_pytest, tmp_path):
    (case,) = truth.draw(one_history, "pytest", kind)
    truth.confirm(case.steps, tmp_path, run_pytest, alone=ALL)


@pytest.mark.parametrize("number", range(600 if ALL else 15))
def test_pytest_mixture(number, run_pytest, tmp_path):
    (case,) = truth.draw(mixed_kinds, "pytest", from_seed=number)
    truth.confirm(case.steps, tmp_path, run_pytest, alone=True)


@pytest.mark.parametrize("number", range(200 if ALL else 15))
def test_the_truth_survives_shrinking(number, run_pytest, tmp_path):
    dice = random.Random(number)
    strategy, kinds = dice.choice(
        [(one_kind, languages()["pytest"].kinds), (one_history, HISTORIES), (mixed_kinds, [None])]
    )
    (case,) = truth.draw(strategy, "pytest", dice.choice(list(kinds)), from_seed=number)
    kept = {part for part in dict.fromkeys(step.part for step in case.steps) if dice.random() < 0.5}
    truth.confirm([step for step in case.steps if step.part in {"fixed", *kept}], tmp_path, run_pytest)


def for_node(options, count):
    pairs = [(ecosystem, option) for ecosystem in ("jest", "vitest") for option in options(ecosystem)]
    return pytest.mark.parametrize(("ecosystem", "option"), sample(pairs, count))


@pytest.mark.node
@for_node(lambda ecosystem: languages()[ecosystem].kinds, 8)
def test_node_kind(ecosystem, option, run_node, tmp_path):
    (case,) = truth.draw(one_kind, ecosystem, option)
    assert case.steps[-1].breaks
    truth.confirm(case.steps, tmp_path, run_node)


@pytest.mark.node
@for_node(lambda ecosystem: HISTORIES, 1)
def test_node_history(ecosystem, option, run_node, tmp_path):
    (case,) = truth.draw(one_history, ecosystem, option)
    truth.confirm(case.steps, tmp_path, run_node)


@pytest.mark.node
@for_node(lambda ecosystem: range(50), 2)
def test_node_mixture(ecosystem, option, run_node, tmp_path):
    (case,) = truth.draw(mixed_kinds, ecosystem, from_seed=option)
    truth.confirm(case.steps, tmp_path, run_node)

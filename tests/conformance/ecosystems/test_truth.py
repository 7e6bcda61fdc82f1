"""What the generator claims of a project is what real runs show. `nightly` tries every kind."""

import random

import pytest

from conformance.ecosystems.language import languages
from conformance.generate.projects.histories import histories_of, one_history
from conformance.generate.projects.strategies import mixed_kinds, one_kind
from tests.conformance.ecosystems import truth
from tests.conformance.ecosystems.truth import sampled

PYTEST = languages()["pytest"]
OTHERS = {name: language for name, language in languages().items() if language is not PYTEST}


@pytest.fixture(scope="module")
def run_pytest():
    with truth.pytest_runner() as run:
        yield run


@pytest.mark.parametrize("kind", sampled(PYTEST.kinds, 20))
def test_pytest_kind(kind, run_pytest, tmp_path):
    (case,) = truth.draw(one_kind, "pytest", kind)
    assert case.steps[-1].breaks
    truth.confirm(case.steps, tmp_path, run_pytest, alone=not PYTEST.kinds[kind].needs_suite)


@pytest.mark.parametrize("kind", sampled(PYTEST.kinds, 8))
def test_pytest_kind_with_witnesses(kind, run_pytest, tmp_path):
    (case,) = truth.draw(one_kind, "pytest", kind, witnesses=True)
    assert len(case.steps[-1].breaks) == 1
    truth.confirm(case.steps, tmp_path, run_pytest, witnesses=True)


@pytest.mark.parametrize("kind", sampled(histories_of(PYTEST), [("earlier-run-killed",), ("broken-again",)]))
def test_pytest_history(kind, run_pytest, tmp_path):
    (case,) = truth.draw(one_history, "pytest", kind)
    truth.confirm(case.steps, tmp_path, run_pytest, alone=True)


@pytest.mark.parametrize("number", sampled(range(200), 3))
def test_pytest_mixture(number, run_pytest, tmp_path):
    (case,) = truth.draw(mixed_kinds, "pytest", from_seed=number)
    truth.confirm(case.steps, tmp_path, run_pytest, alone=True)


@pytest.mark.parametrize("number", sampled(range(200), 3))
def test_the_truth_survives_shrinking(number, run_pytest, tmp_path):
    dice = random.Random(number)
    strategy, kinds = dice.choice(
        [(one_kind, PYTEST.kinds), (one_history, histories_of(PYTEST)), (mixed_kinds, [None])]
    )
    (case,) = truth.draw(strategy, "pytest", dice.choice(list(kinds)), from_seed=number)
    kept = {part for part in dict.fromkeys(step.part for step in case.steps) if dice.random() < 0.5}
    truth.confirm([step for step in case.steps if step.part in {"fixed", *kept}], tmp_path, run_pytest)


def for_others(options, sample=()):
    pairs = [(name, option) for name, language in OTHERS.items() for option in options(language)]
    return pytest.mark.parametrize(("ecosystem", "option"), sampled(pairs, sample))


@for_others(
    lambda language: language.kinds,
    [("jest", "workspace-exports"), ("vitest", "alias"), ("go", "init-added"), ("cargo", "build-script")],
)
def test_kind(ecosystem, option, tmp_path):
    (case,) = truth.draw(one_kind, ecosystem, option)
    assert case.steps[-1].breaks
    truth.confirm(case.steps, tmp_path, truth.runner(ecosystem))


@for_others(lambda language: language.kinds)
def test_kind_with_witnesses(ecosystem, option, tmp_path):
    (case,) = truth.draw(one_kind, ecosystem, option, witnesses=True)
    truth.confirm(case.steps, tmp_path, truth.runner(ecosystem), witnesses=True)


@for_others(histories_of, [("cargo", "import-pulled")])
def test_history(ecosystem, option, tmp_path):
    (case,) = truth.draw(one_history, ecosystem, option)
    truth.confirm(case.steps, tmp_path, truth.runner(ecosystem))


@for_others(lambda language: range(language.mixtures))
def test_mixture(ecosystem, option, tmp_path):
    (case,) = truth.draw(mixed_kinds, ecosystem, from_seed=option)
    truth.confirm(case.steps, tmp_path, truth.runner(ecosystem))

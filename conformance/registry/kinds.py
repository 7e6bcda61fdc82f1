"""The states and profiles that follow from the installed ecosystems: a state for each kind of dependency."""

from collections.abc import Iterator
from itertools import zip_longest

from conformance.ecosystems.language import Language, languages
from conformance.generate.projects.everyday import CHANGES, EVERYDAY, QUICK
from conformance.generate.projects.histories import histories_of
from conformance.registry.model import Gate, GatedRules, Pairing, Profile, State

# An executor may run everything now and then, and must still get its chance to narrow.
_PLAIN_CASES = {"direct": 8, "transitive": 4}
_PLAIN_SMOKE_CASES = {"direct": 3, "transitive": 1}


def derived_entries() -> tuple[list[State], list[Profile]]:
    states, smoke = [], []
    everything: list[Pairing] = []
    together: list[Pairing] = []
    for language in languages().values():
        counts = _PLAIN_CASES | {"mixed": language.mixtures}
        quick = _PLAIN_SMOKE_CASES | dict.fromkeys(language.smoke_kinds, 1)
        for scenario, family, kind, title in _kinds(language):
            needs = histories_of(language)[kind].needs if family == "history" else ()
            states.append(state := _state(language.name, family, kind, title, needs))
            needs_suite = kind in language.kinds and language.kinds[kind].needs_suite
            (together if needs_suite else everything).append(Pairing(scenario, state.id, counts.get(kind, 1)))
            # The gate asks for a narrowed outcome, and these kinds may rightly give none.
            together += [Pairing(scenario, state.id, quick[kind])] if kind == "direct" else []
            smoke += [Pairing(scenario, state.id, quick[kind])] if kind in quick else []
    gate, title = Gate(GatedRules(("execute.safe-selection",))), "Every kind of dependency"
    graded = [_everyday(name, mode) for name in languages() for mode in ("supplied", "own")]
    full, few = (tuple(Pairing(EVERYDAY, state.id, n) for state in graded) for n in (len(CHANGES), QUICK))
    return states + graded, [
        Profile("everyday", "The changes that grade saving", "performance", full, Gate(GatedRules())),
        Profile("everyday-smoke", "A few of those changes", "diagnostic", few, Gate(GatedRules())),
        Profile("own-mode", f"{title}, for executors that analyse", "regression", tuple(everything), gate),
        Profile("own-mode-smoke", "The commonest kinds of dependency", "diagnostic", tuple(smoke), gate),
        Profile("whole-suite", "Tests that break only beside others", "diagnostic", tuple(together), gate),
    ]


def _kinds(language: Language) -> Iterator[tuple[str, str, str, str]]:
    """Scenario, family, kind and title."""
    # The families take turns, so that a run that stops at the first miss soon meets each.
    for turn in zip_longest(*language.families.values()):
        for family, kind in zip(language.families, turn, strict=True):
            if kind:
                yield "breaking-changes", family, kind.id, kind.title
    for name, history in histories_of(language).items():
        yield "breaking-histories", "history", name, history.title
    yield "mixed-changes", "mixtures", "mixed", "Several kinds are chained and mixed"


def _state(ecosystem: str, family: str, kind: str, title: str, needs: tuple[str, ...]) -> State:
    return State(
        id=f"{ecosystem}-{kind}",
        title=title,
        objective=f"A change breaks a test of a {ecosystem} project in this way.",
        traits=("dependency-kind",),
        risk_area=f"missed tests: {family}",
        owner_area="impact analysis",
        setup_evidence=(),
        cleanup_guarantees=("workspace-removed",),
        needs=("own", ecosystem, *needs),
        parameters={"ecosystem": ecosystem, "kind": kind},
    )


def _everyday(ecosystem: str, mode: str) -> State:
    return State(
        id=f"{ecosystem}-everyday-{mode}",
        title=f"An everyday {ecosystem} project, in {mode} mode",
        objective="The tests that a change does not need are known, so that those left out can be counted.",
        traits=("git",),
        risk_area="needless tests",
        owner_area="impact analysis",
        setup_evidence=(),
        cleanup_guarantees=("workspace-removed",),
        needs=(mode, ecosystem),
        parameters={"ecosystem": ecosystem, "own": mode == "own"},
    )

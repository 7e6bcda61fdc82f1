"""Which cases a run has, in fixed batches. The seed and the words decide them, whoever plays which."""

import dataclasses
import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from itertools import cycle, islice

from msgspec.structs import replace

from conformance.engine.http_surface import with_drawn_requests
from conformance.engine.trials import trials
from conformance.generate.dimensions.covering import Row, covering_rows, greatest_rows
from conformance.generate.dimensions.mixing import varied
from conformance.generate.dimensions.table import KEPT_CHECK, dimensions_for
from conformance.generate.draw import Context, draw_cases
from conformance.generate.projects.everyday import EVERYDAY
from conformance.generate.scenarios import STRATEGIES, repository, silence
from conformance.generate.scenarios.scale import CORE_SIZES
from conformance.generate.scenarios.weights import SURFACE
from conformance.generate.scenarios.words import STRATEGIES as WORD_STRATEGIES
from conformance.generate.scenarios.words import Trial
from conformance.model.capabilities import Capabilities
from conformance.model.case import Case
from conformance.model.steps import Check, Import
from conformance.model.words import Words, plain_values
from conformance.registry.model import Pairing, Registry

SIZE = 10
STRENGTHS = {"some-pairs": 2, "every-pair": 2, "every-triple": 3}
# Their cases are many times as costly, and jobs and shards should end together.
_SIZES = dict.fromkeys(STRENGTHS, 3) | {"greatest-sizes": 1, "sizes-at-core": 1}


@dataclass(frozen=True)
class Drawn:
    strategy: str
    context: Context
    seed: int
    count: int

    @property
    def name(self) -> str:
        return f"{self.context.scenario}/{self.context.state}"

    @property
    def receipt(self) -> dict[str, dict[str, int]]:
        """Their sum shows `merge` whether a shard played the very batches that were its share."""
        return {"drawn": {"cases": self.count, "checksum": self.seed % 2**32}}

    def cases(self) -> list[Case]:
        kept = draw_cases(varied(STRATEGIES[self.strategy]), self.context, self.seed, self.count)
        if self.strategy == SURFACE and self.context.capabilities.transport.has_http_surface:
            kept = with_drawn_requests(kept, self.seed)
        # The evidence costs git processes, and one case shows that the state's steps build what they claim.
        checked = int(self.context.first_case == 0)
        return kept[:checked] + [without_checks(case, KEPT_CHECK) for case in kept[checked:]]


@dataclass(frozen=True)
class Worded(Drawn):
    """A trial of the implementation's own words. Its answers may call for further cases, with fewer words."""

    trial: Trial

    def cases(self) -> list[Case]:
        return [self.case(change, self.trial.words) for change in self.trial.changes]

    def case(self, change: tuple[str, int], words: tuple[str | int, ...]) -> Case:
        trial = Trial(self.trial.place, words, (change,))
        context = dataclasses.replace(self.context, parameters={"trial": trial})
        return without_checks(draw_cases(STRATEGIES[self.strategy], context, self.seed, 1)[0])


@dataclass(frozen=True)
class Silent(Drawn):
    """Cases that only a comparison with the previous build can judge."""

    given: tuple[Case, ...]

    def cases(self) -> list[Case]:
        return list(self.given)


def silent_batches(capabilities: Capabilities, words: Words) -> list[Silent]:
    cases, context = list(silence.cases(words)), Context(silence.SCENARIO, "no-remote", capabilities)
    parts = (tuple(cases[first : first + SIZE]) for first in range(0, len(cases), SIZE))
    return [Silent("", context, 0, len(part), part) for part in parts if capabilities.has("planner")]


@dataclass(frozen=True)
class Stored:
    """Cases from a corpus, played in this order."""

    name: str
    stored: tuple[Case, ...]
    is_failure: bool = True
    """They guard against a failure, so a run that cannot play them says so."""

    @property
    def count(self) -> int:
        return len(self.stored)

    @property
    def receipt(self) -> dict[str, dict[str, int]]:
        return {"stored": {"files": 1}}

    def cases(self) -> list[Case]:
        return list(self.stored)


Batch = Drawn | Stored


def without_checks(case: Case, but_of_part: str = "") -> Case:
    kept = (step for step in case.steps if not isinstance(step, Check) or step.part == but_of_part)
    return replace(case, steps=tuple(kept))


def _rows(strategy: str, context: Context, cases: int, seed: int) -> list[Row]:
    """An entry plays all of its array, whatever its number of cases, unless it asks for only some."""
    dimensions = dimensions_for(context.capabilities, context.added).values()
    if strategy not in STRENGTHS:
        return greatest_rows(
            each for each in dimensions if strategy != "sizes-at-core" or each.name in CORE_SIZES
        )
    rows = covering_rows(dimensions, STRENGTHS[strategy], seed)
    return list(islice(cycle(rows), cases if strategy == "some-pairs" else max(cases, len(rows))))


def is_playable(registry: Registry, entry: Pairing, capabilities: Capabilities) -> bool:
    scenario, state = registry.scenarios[entry.scenario], registry.states[entry.state]
    has_role = any(map(capabilities.has, registry.surfaces[scenario.surface].process_roles))
    if capabilities.level == "core" and "core" not in scenario.needs:
        # The other cases rest on the wire format, but for those of executors that show nothing of it.
        has_witnesses = "dependency-kind" in state.traits or scenario.strategy == EVERYDAY
        is_shared = capabilities.transport.speaks_wire or has_witnesses
        if not (scenario.surface == "execute" and is_shared):
            return False
    # With no usable role, the handshake is all there is to judge.
    return scenario.strategy == "handshake" or (
        has_role and all(map(capabilities.has, (*scenario.needs, *state.needs)))
    )


def entries_for(
    registry: Registry,
    profile: str,
    capabilities: Capabilities,
    rules: Collection[str],
    start: Import | None = None,
    kinds: Collection[str] = (),
) -> list[Pairing]:
    """The profile's entries that this implementation can play, and that prove one of these rules.

    `start` is the user's own repository, which brings entries of its own. `kinds` are the only states to
    play, whether the profile has them or not.
    """
    entries = registry.pairings(profile, *([repository.PROFILE] if start else []))
    if kinds:
        known = (*registry.pairings("whole-suite"), *registry.pairings("own-mode"), *entries)
        entries = [*{entry.state: entry for entry in known if entry.state in kinds}.values()]
    return [
        entry
        for entry in entries
        if is_playable(registry, entry, capabilities)
        and any(rule in rules for rule in registry.scenarios[entry.scenario].proves)
    ]


def _key(seed: int, context: Context, part: object) -> int:
    return int.from_bytes(
        hashlib.sha256(f"{seed}/{context.scenario}/{context.state}/{part!a}".encode()).digest()[:8]
    )


def batches_of(
    registry: Registry,
    entries: Iterable[Pairing],
    capabilities: Capabilities,
    seed: int,
    start: Import | None = None,
    words: Words = (),
) -> list[Drawn]:
    """Scenarios take turns, and so do their states: a run that stops early has seen a little of each."""
    by_scenario: dict[str, list[tuple[float, Drawn]]] = defaultdict(list)
    for entry in entries:
        scenario, state = registry.scenarios[entry.scenario], registry.states[entry.state]
        parameters = scenario.parameters | state.parameters
        context = Context(
            scenario.id,
            state.id,
            capabilities,
            state.traits,
            state.setup,
            state.setup_evidence,
            state.cleanup,
            parameters,
            run_seed=seed,
            added=registry.added_values,
            repository=start if scenario.strategy == repository.STRATEGY else None,
            words=plain_values(words),
        )
        if scenario.strategy in WORD_STRATEGIES:
            tried = trials(scenario.strategy, words, entry.cases, seed, capabilities)
            by_scenario[scenario.id] += [
                (
                    number / len(tried),
                    Worded(scenario.strategy, context, _key(seed, context, trial), len(trial.changes), trial),
                )
                for number, trial in enumerate(tried)
            ]
            continue
        size = _SIZES.get(scenario.strategy, 1 if context.repository else SIZE)
        rows = _rows(scenario.strategy, context, entry.cases, seed) if scenario.strategy in _SIZES else []
        cases = len(rows) or entry.cases
        for first in range(0, cases, size):
            count = min(size, cases - first)
            told = dataclasses.replace(context, first_case=first, rows=tuple(rows[first : first + size]))
            batch = Drawn(scenario.strategy, told, _key(seed, context, first), count)
            by_scenario[scenario.id].append((first / cases, batch))
    placed = [
        (position / len(own), batch)
        for own in by_scenario.values()
        for position, (_, batch) in enumerate(sorted(own, key=lambda pair: pair[0]))
    ]
    return [batch for _, batch in sorted(placed, key=lambda pair: pair[0])]

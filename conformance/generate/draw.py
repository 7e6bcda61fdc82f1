"""Drawing a case step by step, over the model, so that each choice can build on what came before."""

import random
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import cycle, islice, zip_longest
from typing import Any, TypeVar

from hypothesis import Verbosity, given, settings
from hypothesis import strategies as st

from conformance.generate.values.basic import Vocabulary
from conformance.model import effects
from conformance.model import steps as s
from conformance.model.capabilities import Capabilities
from conformance.model.case import Case
from conformance.model.steps import Step
from conformance.model.world import World

T = TypeVar("T")


def _nothing(draw: "Draw") -> None:
    pass


@dataclass(frozen=True)
class Value:
    """One value of a dimension, as what it does at each point of a case."""

    name: str
    setup: "Strategy" = _nothing
    """After the first commit. It leaves nothing changed."""
    change: "Strategy" = _nothing
    """Among the case's own changes."""
    event: "Strategy | None" = None
    """Between two calls."""
    rewrite: "Callable[[Draw, Step], Step] | None" = None
    """Applied to each step of the case."""
    size: int = 0
    evidence: tuple[str, ...] = ()
    """What real git shows once it is set up."""
    needs: tuple[str, ...] = ()


_PLAIN = Value("")


@dataclass(frozen=True)
class Added:
    """A state of the registry that is the value of a dimension."""

    dimension: str
    state: str
    setup: tuple[Step, ...]
    evidence: tuple[str, ...]
    needs: tuple[str, ...]


@dataclass(frozen=True)
class Context:
    """What a strategy is told of the registry entry that it draws for, and of the implementation."""

    scenario: str
    state: str
    capabilities: Capabilities
    traits: tuple[str, ...] = ()
    setup: tuple[Step, ...] = ()
    evidence: tuple[str, ...] = ()
    cleanup: tuple[Step, ...] = ()
    parameters: dict[str, Any] = field(default_factory=dict)
    run_seed: int = 0
    first_case: int = 0
    """How many of the entry's cases are in earlier batches."""
    rows: tuple[tuple[str, ...], ...] = ()
    """Of a covering array: one for each case of this batch, with each value as `dimension=name`."""
    added: tuple[Added, ...] = ()
    repository: s.Import | None = None
    """What --repository names."""
    words: tuple[str | int, ...] = ()
    """The implementation's own literals. Each string is fit for a path segment."""


@lru_cache(maxsize=256)
def _order(key: str, count: int) -> list[int]:
    return random.Random(key).sample(range(count), count)


_wanted: ContextVar[list[Any]] = ContextVar("a strategy, and then its value")


@settings(database=None, verbosity=Verbosity.quiet)
@given(st.data())
def _draw_wanted(data: st.DataObject) -> None:
    _wanted.get().append(data.draw(_wanted.get()[0]))


def sample(strategy: st.SearchStrategy[T], source: random.Random) -> T:
    """A value that `source` alone decides.

    `@given` would mix in the constants of whatever local modules are imported, and begin with the simplest
    value each time. Its entry point for fuzzers does neither: it reads each choice from given bytes.
    """
    for size in (256, 1024, *[8192] * 50):
        _wanted.set(found := list[Any]([strategy]))
        _draw_wanted.hypothesis.fuzz_one_input(source.randbytes(size))  # type: ignore[attr-defined]
        if len(found) > 1:
            value: T = found[1]
            return value
    raise ValueError(f"{strategy!r} rejects nearly every value")


class Draw:
    """A case in the making. `draw(strategy)` gives a value of a Hypothesis strategy.

    A run gives it a seeded generator, and shrinks a case by its steps. A Hypothesis test gives it its own
    function to draw with, and a generator that Hypothesis controls.
    """

    def __init__(
        self,
        source: random.Random,
        context: Context,
        number: int = 0,
        from_test: Callable[[Any], Any] | None = None,
    ) -> None:
        self._source, self._number, self._from_test = source, number, from_test
        self.is_first = number == 0
        """Among the cases of its entry."""
        self.values: dict[str, Value] = {}
        """By dimension, where the case is not plain."""
        self.row: tuple[str, ...] = ()
        self.context = context
        self.world = World()
        self.steps: list[Step] = []
        self._counter = 0

    def __call__(self, strategy: st.SearchStrategy[T]) -> T:
        value: T = self._from_test(strategy) if self._from_test else sample(strategy, self._source)
        return value

    @cached_property
    def vocabulary(self) -> Vocabulary:
        """Each case has its own mix. At `core` many are plain, since an odd name may rightly give `full`."""
        mixes = [(0, 0), (6, 0), (6, 2), (18, 1), (2, 6), *[(0, 0)] * 3 * self.has("core")]
        own = self.context.words
        words, numbers = (w for w in own if isinstance(w, str)), (w for w in own if isinstance(w, int))
        mix = (2, 18) if self.has("awkward-names") else self.pick(mixes)
        return Vocabulary(*mix, tuple(words), tuple(numbers), self.has("core"))

    def do(self, *steps: Step) -> None:
        for step in steps:
            for value in self.values.values():
                step = value.rewrite(self, step) if value.rewrite else step
            effects.apply(self.world, step)
            self.steps.append(step)

    def do_one_of(self, *steps: Step) -> None:
        self.do(self.pick(steps))

    def commit(self, *files: s.Write | s.WriteTest, repeats: int = 0) -> None:
        """Commits these with whatever is staged already, and leaves the other changes."""
        self.do(*files, *(s.Stage(file.path) for file in files), s.Commit(stage_all=False, repeats=repeats))

    def value(self, dimension: str) -> Value:
        """Where the case is plain in this dimension, it has no name and no size."""
        return self.values.get(dimension, _PLAIN)

    def enter_state(self) -> None:
        """Every scenario calls this once, after its first commit."""
        self.do(*self.context.setup)
        if self.context.evidence:
            self.do(s.Check(self.context.evidence))
        for value in self.values.values():
            value.setup(self)

    def has(self, need: str) -> bool:
        """A trait of the state, or a role, mode or ecosystem of the implementation."""
        return need in self.context.traits or self.context.capabilities.has(need)

    def fresh_number(self) -> int:
        self._counter += 1
        return self._counter

    def below(self, count: int) -> int:
        return self._source.randrange(count) if count > 1 else 0

    def between(self, least: int, most: int) -> int:
        return least + self.below(most - least + 1)

    def chance(self, percent: int) -> bool:
        return self.below(100) >= 100 - percent

    def pick(self, options: Sequence[T]) -> T:
        return options[self.below(len(options))]

    def bulk(self) -> random.Random:
        """For thousands of choices that matter little one by one: under Hypothesis each draw is costly."""
        return random.Random(self.below(1_000_000))

    def shuffled(self, items: Sequence[T]) -> list[T]:
        return self.bulk().sample(list(items), len(items)) if len(items) > 1 else list(items)

    def some(self, options: Sequence[T], least: int, most: int) -> list[T]:
        return self.shuffled(options)[: self.between(least, most)]

    def rotate_many(self, key: str, options: Sequence[T], count: int) -> list[T]:
        """Samples without replacement across all the cases of the entry that use this key.

        Picking at random leaves some of a long list out on any one seed, and a fault may show on one item
        alone. Here every item comes up, in an order that the seed decides, before any comes up again.
        """
        context, places = self.context, range(self._number * count, (self._number + 1) * count)
        key = f"{context.run_seed}/{context.scenario}/{context.state}/{key}"
        turns = (divmod(place, len(options)) for place in places if options)
        return [options[_order(f"{key}/{lap}", len(options))[position]] for lap, position in turns]

    def rotate(self, key: str, options: Sequence[T]) -> T:
        return self.rotate_many(key, options, 1)[0]

    def one_in(self, key: str, share: int) -> bool:
        """True for exactly one case in `share`."""
        return self.rotate(key, range(share)) == 0

    def in_order(self, options: Sequence[T]) -> T:
        """The entry's cases take one each, from the first on, whatever the seed."""
        return next(islice(cycle(options), self._number, None))


Strategy = Callable[[Draw], None]


def does(*steps: Step) -> Strategy:
    return lambda draw: draw.do(*steps)


def draw_cases(strategy: Strategy, context: Context, key: object, count: int) -> list[Case]:
    """The same key gives the same cases."""
    cases = []
    for number, row in zip_longest(range(context.first_case, context.first_case + count), context.rows):
        draw = Draw(random.Random(f"{key}/{number}"), context, number)
        draw.row = row or ()
        strategy(draw)
        cases.append(Case(context.scenario, context.state, (*draw.steps, *context.cleanup), draw.row))
    return cases

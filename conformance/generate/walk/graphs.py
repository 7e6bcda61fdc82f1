"""Supplied analyses, with their shapes planted on purpose: random edges alone seldom make a long chain."""

import unicodedata
from collections.abc import Callable, Sequence
from itertools import pairwise, product
from typing import Any, Literal

from msgspec.structs import replace

from conformance.generate.values import dictionaries as d
from conformance.generate.values import paths
from conformance.generate.values.basic import sizes
from conformance.generate.walk.codebase import Codebase
from conformance.model import steps as s
from conformance.model.paths import is_path

_DEPENDENCIES: list[dict[str, Any]] = [
    {"type": kind, "basis": basis, "runtime_status": status, "lines": lines}
    for kind in ("imports", "imports", "reads")
    for basis in ("direct_syntax", "direct_syntax", "resolved_static", "framework_semantic")
    for status in ("not_applicable", "not_applicable", "runtime_unknown")
    for lines in (None, (3, 3), (1, 20))
]
_KINDS = ("unresolved_dynamic", "unresolved_import", "parse_failure", "unsupported_language", "brand-new", "")
_AXES: tuple[Literal["causal", "semantic"], ...] = ("causal", "semantic")
_GUESS: dict[str, Any] = {"basis": "name_heuristic"}
_OWNS: dict[str, Any] = {"type": "owns"}
_RELATED: dict[str, Any] = {"type": "related"}


class Sketch:
    """An analysis in the making. One test, the bystander, is kept from every link so that scoping shows."""

    def __init__(self, codebase: Codebase, changed: list[str]) -> None:
        self.draw = draw = codebase.draw
        self.pick = draw.pick
        self._codebase, self._bulk = codebase, draw.bulk()
        self.changed, self.all_tests = changed, codebase.tests()
        unchanged = draw.shuffled([test for test in self.all_tests if test not in changed])
        self.bystander = unchanged.pop() if len(unchanged) > 1 else None
        self._unused = unchanged
        self._tests = [test for test in self.all_tests if test != self.bystander] or ["tests/test_absent.py"]
        self._modules = [path for path in codebase.modules if path not in changed]
        self.edges: list[s.Edge] = []
        self.limitations: list[s.Limitation] = []
        self.neighbours: list[s.Neighbour] = []

    def few(self) -> int:
        return self.draw.between(1, 3)

    def test(self) -> str:
        """Mostly one that nothing else selects, so that no other evidence covers for a fault."""
        return self._unused.pop() if self._unused and self.draw.chance(80) else self.draw.pick(self._tests)

    def module(self) -> str:
        """One in the middle of a chain need not exist, so it may have any name."""
        if self._modules and self._bulk.random() < 0.6:
            return self._modules.pop()
        if len(self.edges) < 12 and self._bulk.random() < 0.06:
            return self.draw(paths.paths(self.draw.vocabulary))
        return f"{self._bulk.choice(d.FOLDERS)}/m{self.draw.fresh_number()}{self._bulk.choice(d.SUFFIXES)}"

    def edge(self, source: str, target: str, **fields: Any) -> None:
        self.edges.append(s.Edge("", source, target, **self._bulk.choice(_DEPENDENCIES) | fields))

    def chain(self, source: str, target: str, length: int, **one_edge: Any) -> list[str]:
        """`one_edge` is given to one edge of the chain, anywhere in it."""
        path = [source, *(self.module() for _ in range(length - 1)), target]
        odd = self.draw.below(length) if one_edge else None
        for position, pair in enumerate(pairwise(path)):
            self.edge(*pair, **(one_edge if position == odd else {}))
        return path

    def limit(self, path: str) -> None:
        self.limitations += [s.Limitation(path, kind) for kind in self.draw.some(_KINDS, 1, 2)]

    def predict(self, path: str, neighbour: str, score: float) -> None:
        """Now and then on both axes, where it still counts once against the limit."""
        axes = self.draw.some(_AXES, 1, 1 + self.draw.chance(40))
        self.neighbours += [s.Neighbour(path, neighbour, axis, score) for axis in axes]

    def impostor(self) -> str:
        """A path that an executor may mistake for a test file."""
        draw, name = self.draw, self._codebase.test_name
        links = [path for path, file in draw.world.disk.items() if file.mode == "symlink"]
        gone = [path for path in draw.world.head_tree if path not in draw.world.disk]
        return draw.pick(
            [*links, *links, *gone, name("tests/{absent}"), "tests/conftest.py", "tests/helpers.js"]
        )

    def finish(self) -> s.Analysis | None:
        """None in own mode, where the request carries no analysis."""
        draw = self.draw
        if not self._codebase.is_supplied:
            return None
        edges = draw.shuffled(self.edges) if draw.chance(33) else self.edges[:: draw.pick([1, -1])]
        style = draw.pick(["e{}", "e{}", "e{}", "{}", "edge {} \u2192"])
        ids = ["__proto__", "constructor"] if draw.chance(5) else []
        ids += [style.format(number) for number in range(len(edges))]
        return s.Analysis(
            tuple(replace(edge, id=edge_id) for edge, edge_id in zip(edges, ids, strict=False)),
            tuple(draw.shuffled(self.limitations)),
            tuple(draw.shuffled(self.neighbours)),
            draw.pick(["snap-1", f"snap-{draw.fresh_number()}", "Sn\u00e4p \U0001f4f7 ", "007"]),
            further_keys=draw.chance(15),
        )


Shape = Callable[[Sketch, str], object]


def _long_chain(sketch: Sketch, target: str) -> None:
    """Now and then it is deeper than the call stack of Python. A longer one is among the greatest sizes."""
    length = sketch.draw(sizes(4, 300, sketch.draw.vocabulary.numbers))
    sketch.chain(sketch.test(), target, 1_100 if sketch.draw.chance(12) else length + 3)


def _owner_that_also_imports(sketch: Sketch, target: str) -> None:
    test = sketch.test()
    sketch.chain(test, sketch.pick([target, *sketch.changed]), sketch.few())
    sketch.edge(test, target, type="owns", **sketch.pick([{}, {}, _GUESS]))
    sketch.chain(test, target, sketch.few())


def _through_a_test(sketch: Sketch, target: str) -> None:
    sketch.edge(inner := sketch.test(), target, **sketch.pick([{}, _OWNS]))
    sketch.chain(sketch.test(), inner, sketch.few())


def _parallel(sketch: Sketch, target: str) -> None:
    """Edges that do not count run beside those that do, and offer a shorter way."""
    path = sketch.chain(sketch.test(), target, sketch.few())
    for pair in (*pairwise(path), (path[0], target)):
        sketch.edge(*pair, **sketch.pick([_GUESS, _RELATED, {}]))


def _cycle(sketch: Sketch, target: str) -> None:
    """Each test enters at another point, which defeats a walk that remembers half-finished answers."""
    ring = [sketch.module() for _ in range(sketch.draw.between(2, 4))]
    for pair in pairwise([*ring, ring[0]]):
        sketch.edge(*pair)
    sketch.edge(ring[0], target)
    sketch.edge(sketch.pick([target, ring[0]]), ring[0])
    for member in ring[:3]:
        sketch.edge(sketch.test(), member)


def _ladder(sketch: Sketch, target: str) -> None:
    """Diamond upon diamond, so that the number of chains doubles with each."""
    middle = ([sketch.module(), sketch.module()] for _ in range(sketch.pick([1, 2, 9])))
    for upper, lower in pairwise([[sketch.test()], *middle, [target]]):
        for pair in product(upper, lower):
            sketch.edge(*pair)


def _fan_in(sketch: Sketch, target: str) -> None:
    sketch.edge(hub := sketch.module(), target)
    for test in sketch.all_tests:
        if test != sketch.bystander:
            sketch.edge(test, sketch.pick([hub, target]), **sketch.pick([{}, {}, _OWNS]))


def _tangle(sketch: Sketch, target: str) -> None:
    files = [*sketch.chain(sketch.test(), target, 3), sketch.module(), sketch.test(), sketch.test()]
    for _ in range(sketch.draw.between(3, 9)):
        sketch.edge(sketch.pick(files), sketch.pick(files), **sketch.pick([{}, {}, _GUESS, _RELATED]))


MAPPINGS: list[Shape] = [
    lambda sketch, target: sketch.chain(sketch.test(), target, 1),
    lambda sketch, target: sketch.chain(sketch.test(), target, sketch.few() + 1),
    lambda sketch, target: sketch.edge(sketch.test(), target, type="owns"),
    lambda sketch, target: sketch.chain(sketch.test(), target, sketch.few() + 1, type="owns"),
    *(_long_chain, _owner_that_also_imports, _through_a_test, _parallel, _cycle, _ladder, _fan_in, _tangle),
    _parallel,
]


def _near_miss(sketch: Sketch, target: str) -> None:
    folder, _, name = target.rpartition("/")
    spellings = {target.swapcase(), unicodedata.normalize("NFD", target), target + "x", "other/" + target}
    spellings |= {folder or "pkg", name, target.rpartition(".")[0] or "x"}
    usable = sorted(filter(is_path, spellings - {target}))
    sketch.edge(sketch.test(), sketch.pick(usable))


# None of these accounts for the target.
NON_MAPPINGS: list[Shape] = [
    lambda sketch, target: None,
    lambda sketch, target: sketch.chain(sketch.test(), target, sketch.few(), **_GUESS),
    lambda sketch, target: sketch.edge(sketch.test(), target, type="owns", **_GUESS),
    lambda sketch, target: sketch.chain(sketch.test(), target, sketch.few(), **_RELATED),
    lambda sketch, target: sketch.chain(target, sketch.test(), sketch.few()),
    lambda sketch, target: sketch.edge(sketch.module(), target, **sketch.pick([{}, _OWNS])),
    lambda sketch, target: sketch.edge(sketch.impostor(), target, **sketch.pick([{}, _OWNS])),
    lambda sketch, target: sketch.limit(sketch.pick([target, sketch.test()])),
    lambda sketch, target: sketch.chain(target, target, sketch.few()),
    lambda sketch, target: sketch.predict(target, sketch.test(), 1.0),
    _near_miss,
]


def _limitation_down_a_chain(sketch: Sketch, target: str) -> None:
    one_edge = sketch.pick([{}, {}, _GUESS, _GUESS, _GUESS, _RELATED, _OWNS])
    start = sketch.pick([sketch.test(), sketch.test(), target])
    path = sketch.chain(start, sketch.module(), sketch.pick([1, 1, 2, 3, 7, 12]), **one_edge)
    for limited in {path[-1]: None, sketch.pick(path): None}:
        sketch.limit(limited)


def _guess_upon_guess(sketch: Sketch, target: str) -> None:
    sketch.edge(sketch.test(), middle := sketch.module(), **_GUESS)
    sketch.chain(middle, target, sketch.pick([1, 2, 6]), **_GUESS)


_UNCERTAINTIES: list[Shape] = [
    *(_limitation_down_a_chain, _limitation_down_a_chain, _limitation_down_a_chain, _guess_upon_guess),
    lambda sketch, target: sketch.limit(sketch.test()),
    lambda sketch, target: sketch.limit(sketch.pick([sketch.module(), sketch.impostor(), target])),
]


def _predict(sketch: Sketch) -> None:
    draw = sketch.draw
    paths = [*sketch.changed[:3], *([sketch.module()] if draw.chance(30) else [])]
    spare = sketch.bystander if draw.chance(80) else None
    candidates = [test for test in sketch.all_tests if test != spare] + [sketch.impostor(), sketch.module()]
    for path in paths:
        for neighbour in draw.some(candidates, 1, len(candidates)):
            # One that is the other way round would rest on whether being a neighbour is mutual.
            if path not in sketch.all_tests or neighbour not in sketch.changed:
                sketch.predict(path, neighbour, draw.pick([1.0, 0.99, 0.93, 0.5, 0.0]))


def draw_analysis(codebase: Codebase, changed: list[str], unmapped: Sequence[str] = ()) -> s.Analysis | None:
    """Accounts for every changed file but those in `unmapped`, amid guesses, limitations and predictions."""
    draw, sketch = codebase.draw, Sketch(codebase, changed)
    mapped: list[str] = []
    for path in draw.shuffled([path for path in changed if path not in unmapped]):
        if path in sketch.all_tests and draw.chance(50):
            pass
        elif len(mapped) > 3 or (mapped and draw.chance(20)):
            # Its only way to a test is through another changed file.
            sketch.edge(mapped[-1], path, **(_OWNS if draw.chance(20) else {}))
        else:
            draw.pick(MAPPINGS)(sketch, path)
        mapped.append(path)
    for path in unmapped:
        for shape in draw.some(NON_MAPPINGS, 1, 2):
            shape(sketch, path)
    for _ in range(draw.pick([0, 1, 1, 1, 2]) if mapped else 0):
        draw.pick(NON_MAPPINGS + _UNCERTAINTIES * 2)(sketch, draw.pick(mapped))
    if draw.chance(55):
        _predict(sketch)
    return sketch.finish()


def simple_analysis(codebase: Codebase, changed: list[str]) -> s.Analysis | None:
    sketch = Sketch(codebase, changed)
    for path in changed:
        sketch.edge(sketch.test(), path)
    return sketch.finish()

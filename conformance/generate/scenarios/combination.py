"""The project in which one row of a covering array is played, and the requests that are made of it."""

from typing import Any

from msgspec.structs import replace

from conformance.generate.dimensions import git, runs, sizes
from conformance.generate.draw import Draw
from conformance.generate.walk.choices import foresee
from conformance.generate.walk.codebase import Codebase
from conformance.model import steps as s
from conformance.model.paths import is_within

CORE_NAMES = ("is-core", "it.core")
# Among many patterns, one of these sorts last and the other first.
_CORE_PATTERNS = ["is-core", "*.core"]


class Combination:
    """A project with the row's values, and the requests that are made of it."""

    def __init__(self, draw: Draw) -> None:
        self.draw = draw
        self.codebase = codebase = Codebase(draw, own_mode=100 * (draw.value("analysis").name == "own"))
        self.runner = draw.value("runner").name or runs.RUNNER[0].name
        self.ending = draw.value("ending").name
        self.module = codebase.modules[0]
        # The test that decides a run is the first of them all, or the last.
        self.decider = codebase.test_name(draw.pick(["tests/a/{decider}", "tests/z/{decider}"]))
        self.second = codebase.test_name("tests/z/{second}")
        self.guessed = codebase.test_name("tests/z/{guessed}")
        self.name, self.changed = "", list[str]()
        self.changes = s.Changes(git.BASE if "base" in draw.values else None)

    def build(self, policy: dict[str, Any] | None = None) -> None:
        draw, codebase = self.draw, self.codebase
        behaviours, arguments = runs.ENDINGS.get(self.ending, (("passes",), ("0",)))
        section = {"max_changed_files": 100_000, "core_paths": _CORE_PATTERNS} | (policy or {})
        if self.runner == "fallback-command":
            section["fallback"] = codebase.command(draw.rotate("argument", arguments))
        known = [each for each in behaviours if each in codebase.language.behaviours]
        behaviour: s.Behaviour = draw.rotate("behaviour", known) if known else "fails"
        behaviour = "passes" if "fallback" in section else behaviour
        imports = () if codebase.is_supplied else (self.module,)
        draw.do(s.WriteTest(self.decider, codebase.ecosystem, behaviour, imports=imports))
        draw.do(*(s.WriteTest(test, codebase.ecosystem) for test in (self.second, self.guessed)))
        codebase.build(section, tests=2, awkward=0)

    def change(self) -> None:
        draw = self.draw
        draw.do(s.Write(self.module, self.codebase.source()))
        if self.codebase.is_supplied:
            draw.do(s.Write("zz/new.txt", "untracked\n"), s.Write("staged.txt"), s.Stage("staged.txt"))
            draw.do(s.Delete(self.codebase.modules[1]))
        for value in draw.values.values():
            value.change(draw)

    def plan(self, *, ask: bool = False, release: bool | None = None) -> None:
        """Names the right plan for the workspace as it is now."""
        draw = self.draw
        self.changes = s.Changes(self.changes.base, release=release)
        self.changed = foresee(draw, self.changes)
        if "list" in draw.values:
            if ask:  # A list spares a planner the search for changes, which the row's other values are about.
                draw.do(s.Plan(self.changes))
            self.changes = self.listing()
        self.name = f"plan-{draw.fresh_number()}"
        draw.do(s.Plan(self.changes, self.name, ask))

    def listing(self, omit: str | None = None) -> s.Changes:
        few = tuple(path for path in self._few() if path != omit)
        folders = (sizes.MANY_CHANGED,) if len(self._few()) < len(self.changed) else ()
        return replace(self.changes, files=few, folders=folders, omit=omit if folders else None)

    def _few(self) -> list[str]:
        return [path for path in self.changed if not is_within(path, sizes.MANY_CHANGED)]

    def analysis(self, unmapped: str | None = None) -> s.Analysis | None:
        """The decider reaches every change. Any other test has one way to be selected, at the far end."""
        draw, value = self.draw, self.draw.value("analysis")
        if not self.codebase.is_supplied:
            return None
        pairs = [(self.decider, path) for path in self._few() if path != unmapped]
        target = next((path for path in reversed(self.changed) if path != unmapped), self.module)
        pairs += [(path, target) for path in draw.world.index if "far_away" in path]
        bulk, limitations = [], []
        if count := draw.value("changed-files").size:
            bulk.append(s.Bulk("covered", count, self.decider, sizes.MANY_CHANGED, omit=unmapped))
        if count := draw.value("tests").size:
            bulk.append(s.Bulk("tests", count, sizes.MANY_TESTS, target))
        match value.name.partition("-")[2]:
            case "chain" | "importers" | "imports" as kind:
                bulk.append(s.Bulk(kind, value.size, self.second, target, first=False))
            case "diamonds":
                # There are too many chains to follow each, and the edges that matter come after them.
                bulk.append(s.Bulk("diamonds", value.size, self.decider, target))
                pairs.append((self.second, target))
            case "limitations":
                limitations.append(s.Limitation(self.second, "parse_failure"))
            case _:
                pairs.append((self.second, target))
        edges = tuple(s.Edge(f"e{number}", *pair) for number, pair in enumerate(pairs))
        edges += (s.Edge("guess", self.guessed, target, basis="name_heuristic"),)
        return s.Analysis(edges, tuple(limitations), bulk=tuple(bulk))

    def execute(self, analysis: s.Analysis | None = None, *, run: bool = False) -> None:
        if self.draw.has("executor"):
            self.draw.do(s.Execute(self.name, run, analysis or self.analysis()))

    def accept(self, **flaws: Any) -> None:
        if self.draw.has("consumer"):
            offer = s.Accept(self.name, self.changes, widened=self.draw.value("tests").size)
            self.draw.do(replace(offer, **flaws))

    def ask(self) -> None:
        self.plan(ask=True)
        self.execute()
        self.accept()

    def look_back(self) -> None:
        """The last plan's evidence is offered again, after something has happened."""
        self.accept()
        self.execute()

    def run(self) -> None:
        if self.runner != "selected-tests":
            self.plan(release=True)
        if self.ending == "flaky":
            # The same request passes, and then fails once. Neither a memory nor a retry is the truth.
            self.execute(run=True)
            self.draw.do(s.Flake())
        self.execute(run=bool(self.ending))
        if self.ending == "flaky":
            self.draw.do(s.Flake(fails=False))
            if self.runner == "fallback-command":
                self.execute(run=True)

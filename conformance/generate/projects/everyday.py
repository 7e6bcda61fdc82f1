"""The fixed projects and changes that grade usefulness. No seed moves them, and none hides a dependency.

Each module has one test file, and calls the one module that it imports. So a change needs exactly the tests
of what it edits and of all that imports it, whether an executor goes by files or by functions. No test fails,
since a run that stops at a failure would seem to save the rest.
"""

from typing import NamedTuple

from conformance.ecosystems.kind import Probe
from conformance.generate.draw import Draw
from conformance.generate.projects.project import FIXED, Module, Project, Tie
from conformance.model import steps as s
from conformance.model.case import Case

EVERYDAY = "everyday"
_BYSTANDER = "bystander-"
# In each chain, a module is imported by the next.
_LIBRARY = (
    "kit.text kit.tokens kit.parser kit.compiler kit.console",
    "kit.tokens kit.colours",
    "kit.parser kit.formatter",
    "kit.text kit.wrapping",
    "kit.dates kit.periods",
    "kit.paths kit.loader kit.store",
    "kit.sizes",
)
_SERVICE = (
    "base.money domain.pricing domain.basket web.checkout",
    "domain.pricing domain.discount web.offers",
    "base.money domain.invoice jobs.billing",
    "base.people domain.account web.login",
    "domain.account web.profile",
    "base.mail jobs.reminder",
)
_MONOREPO = (
    "shared.units maps.routes maps.tiles",
    "shared.units depot.stock depot.orders depot.returns",
    "shared.names staff.roster staff.shifts",
    "staff.roster staff.wages",
    "notes.pages notes.search",
    "notes.pages notes.history",
)
# Each gets its value from a data file that no change touches. One is in each project.
_READERS = ("paths", "mail", "names")


class Change(NamedTuple):
    chains: tuple[str, ...]
    modules: str = ""
    """The names of those that are edited."""
    tests: str = ""
    added: str = ""
    """A module, and a new one with a test that imports it."""
    is_staged: bool = False


QUICK = 10
"""So many of the changes, from the first on, are played by `smoke`. They have some of each sort.

In the others, one module also reads a data file, as some module does in most real projects.
"""
CHANGES = (
    Change(_LIBRARY, "formatter"),
    Change(_SERVICE, "discount", "discount"),
    Change(_MONOREPO, "stock"),
    Change(_LIBRARY, "text", is_staged=True),
    Change(_SERVICE, tests="login"),
    Change(_MONOREPO, added="notes.pages notes.tags"),
    Change(_LIBRARY, "loader periods"),
    Change(_SERVICE, "account"),
    Change(_MONOREPO, "wages", "wages", is_staged=True),
    Change(_SERVICE, "checkout"),
    Change(_LIBRARY, "parser", "parser"),
    Change(_MONOREPO, "units"),
    Change(_LIBRARY, "sizes"),
    Change(_SERVICE, "money"),
    Change(_MONOREPO, "tiles"),
    Change(_LIBRARY, tests="compiler store"),
    Change(_SERVICE, "invoice billing", "billing", is_staged=True),
    Change(_MONOREPO, "roster shifts"),
    Change(_LIBRARY, "dates", added="kit.dates kit.holidays"),
    Change(_SERVICE, "reminder", "reminder"),
    Change(_MONOREPO, "search", is_staged=True),
    Change(_LIBRARY, "console", "console"),
    Change(_SERVICE, added="domain.basket web.wishlist", is_staged=True),
    Change(_MONOREPO, tests="orders"),
    Change(_LIBRARY, "tokens"),
    Change(_SERVICE, "offers profile mail"),
    Change(_MONOREPO, "pages", "history"),
    Change(_LIBRARY, "wrapping", is_staged=True),
    Change(_SERVICE, "pricing"),
    Change(_MONOREPO, "returns routes", "returns"),
)


def unneeded_tests(case: Case) -> set[str]:
    """With whatever files a test needs beside it."""
    return {
        step.path
        for step in case.steps
        if isinstance(step, s.Write) and str(step.part).startswith(_BYSTANDER)
    }


def everyday(draw: Draw) -> None:
    change, project = draw.in_order(CHANGES), Project(draw)
    tree = _Tree(project, change, has_readers=change not in CHANGES[:QUICK])
    for package in dict.fromkeys(module.package for module in tree.modules.values()):
        project.write(project.language.package_files, Tie(project.plain, Module(package, ""), ""))
    for name in tree.modules:
        if name not in tree.new:
            tree.write_module(name)
            tree.write_test(name)
    project.part = FIXED
    project.commit()
    draw.enter_state()
    if is_own := draw.context.parameters["own"]:
        draw.do(s.Baseline(part=FIXED))
    for name in (*change.modules.split(), *tree.new):
        tree.write_module(name, " + 20")
    for name in (*change.tests.split(), *tree.new):
        tree.write_test(name, " + 20")
    project.part = FIXED
    if change.is_staged:
        draw.do(s.Stage(part="staging"))
    if is_own:
        project.execute([])
    else:
        draw.do(s.Plan(name="plan", ask=False), s.Execute("plan", analysis=tree.analysis()))


class _Tree:
    def __init__(self, project: Project, change: Change, has_readers: bool) -> None:
        self._project, self._language = project, project.language
        self._reading = self._language.kinds.get(self._language.everyday_reading) if has_readers else None
        self.modules: dict[str, Module] = {}
        self._parents: dict[str, str] = {}
        self._links: dict[tuple[str, str], None] = {}
        for chain in (*change.chains, change.added):
            parent = None
            for package, _, name in (word.partition(".") for word in chain.split()):
                self.modules[name] = Module(package, name, f"get_{name}")
                self._parents |= {name: parent} if parent else {}
                parent = name
        self.new = [word.partition(".")[2] for word in change.added.split()[1:]]
        self._edited = {*change.modules.split(), *self.new}
        self._touched = {*self._edited, *change.tests.split()}
        self._kept = {each for name in self._touched for each in self._lineage(name)}

    def _lineage(self, name: str) -> list[str]:
        """The module and all that it imports, nearest first."""
        return [name, *self._lineage(self._parents[name])] if name in self._parents else [name]

    def _part(self, name: str) -> str:
        """The shrinker may drop each branch that the change does not rest on."""
        branch = [name, *(each for each in self._lineage(name) if each not in self._kept)][-1]
        return f"{'dependent-' if self._edited.intersection(self._lineage(name)) else _BYSTANDER}{branch}"

    def _path(self, name: str) -> str:
        return self._language.module_path(name).replace("$pkg", self.modules[name].package)

    def write_module(self, name: str, edit: str = "") -> None:
        parent = self._parents.get(name)
        used = self._language.plain() if parent else Probe("", "1")
        self._project.part = FIXED if name in self._kept else self._part(name)
        if self._reading and name in _READERS:
            tie = Tie(self._reading, self.modules[name], f"{name}_data")
            self._project.write(self._reading.files, tie)
            used = self._reading.probe._replace(value=tie.fill(self._reading.probe.value))
        probe = used._replace(value=used.value + edit)
        self._place(
            self._path(name), self._language.module(probe, self.modules[name].function), probe, parent
        )

    def write_test(self, name: str, edit: str = "") -> None:
        used = self._language.plain()
        self._project.part = FIXED if name in self._touched else self._part(name)
        probe = used._replace(value=used.value + edit)
        path, text = self._language.test_path(f"{name}_unit"), self._language.test(probe, None)
        self._place(path, text, probe, name, is_test=True)

    def _place(
        self, path: str, text: str, probe: Probe, imported: str | None, *, is_test: bool = False
    ) -> None:
        project, before = self._project, len(self._project.draw.steps)
        tie = Tie(project.plain, self.modules.get(imported or "", Module("", "")), "")
        project.place(path, text, probe, tie, joins_last=is_test)
        beside = [step.path for step in project.draw.steps[before:] if isinstance(step, s.Write)]
        targets = (*beside, *([self._path(imported)] if imported else []))
        self._links |= {(path, target): None for target in targets if target != path}

    def analysis(self) -> s.Analysis:
        return s.Analysis(tuple(s.Edge(f"e{number}", *link) for number, link in enumerate(self._links)))

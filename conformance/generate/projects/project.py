"""Writes a project into a draw: packages, and in them modules and tests that are tied by kinds."""

import posixpath
from collections import Counter
from dataclasses import dataclass
from string import Template
from typing import NamedTuple

from conformance.ecosystems.kind import NO_DECOY, Files, Kind, Probe, Script, Symlink
from conformance.ecosystems.language import languages
from conformance.generate.draw import Draw
from conformance.model import steps as s
from conformance.model.expected.policy import DEFAULTS
from conformance.model.paths import POLICY_FILE, matches

FIXED = "fixed"
_HISTORY = "history"
# A larger project is there for its size, and a commit for each module would only make it slow to build.
_MOST_COMMITS = 40
_PACKAGES = ("shop", "billing", "depot", "orders", "catalog", "ledger", "market", "office")
_STEMS = (
    *("basket", "coupon", "courier", "customer", "delivery", "discount", "invoice", "parcel", "pricing"),
    *("quota", "rebate", "receipt", "refund", "shelf", "stock", "supplier", "tariff", "voucher", "wallet"),
)


class Module(NamedTuple):
    package: str
    stem: str
    function: str = "value"


@dataclass(frozen=True)
class Tie:
    """A kind with its placeholders filled."""

    kind: Kind
    target: Module
    own: str
    test_stem: str = ""
    test_name: str = ""

    def fill(self, template: str, path: str = "") -> str:
        """`path` is that of the file that holds the text."""
        package, stem, function = self.target
        folder = posixpath.dirname(path)
        top = posixpath.relpath("/", "/" + folder)
        return Template(template).safe_substitute(
            pkg=package,
            mod=stem,
            f=function,
            F=function.capitalize(),
            split=f"'{stem[:3]}' + '{stem[3:]}'",
            own=self.own,
            test=self.test_name,
            dir=posixpath.basename(folder),
            top=top,
            here="." if folder == package else f"{top}/{package}",
        )


class Project:
    def __init__(self, draw: Draw, layout: str = "", root: str = "") -> None:
        self.draw, self.root = draw, root
        language = languages()[draw.context.parameters["ecosystem"]]
        self.language = language.layouts[layout] if layout else language
        self.plain = Kind("plain", "A plain import", self.language.plain())
        self.shows_selection = draw.has("wire-format") or not draw.has("runs-tests")
        """If not, tests leave witnesses, and a case breaks one test, since a run may stop at a failure."""
        self.part = FIXED
        """The label of the steps that are written now."""
        self._packages, self._stems = draw.shuffled(_PACKAGES), draw.shuffled(_STEMS)
        self._counts: Counter[str] = Counter()
        self._patterns: list[str] = []
        self._additions: list[list[str]] = [[]]
        """The paths that each commit of the project's history adds. The last list is still open."""
        draw.do(*(s.Write(path, text, part=FIXED) for path, text in self.language.first_files.items()))

    def _numbered(self, name: str) -> str:
        self._counts[name] += 1
        return name if self._counts[name] == 1 else f"{name}_{self._counts[name]}"

    def stem(self) -> str:
        self._stems.append(self._stems.pop(0))
        return self._numbered(self._stems[-1])

    def package(self) -> str:
        self._packages.append(self._packages.pop(0))
        name = self._numbered(self._packages[-1])
        self.write(self.language.package_files, Tie(self.plain, Module(name, ""), ""))
        return name

    def write(self, files: Files, tie: Tie) -> None:
        for template, content in files.items():
            inner = tie.fill(template)
            path = self._locate(inner)
            self._additions[-1].append(path)
            match content:
                case None:
                    self.draw.do(s.Delete(path, part=self.part))
                case Symlink(target):
                    self.draw.do(s.Link(path, tie.fill(target, inner), part=self.part))
                case Script(text):
                    self.draw.do(s.Write(path, tie.fill(text), 0o755, part=self.part))
                case str():
                    self.draw.do(s.Write(path, self._shown(tie.fill(content, inner), path), part=self.part))

    def _locate(self, path: str) -> str:
        return path[1:] if path.startswith("/") else self.root + path

    def _shown(self, text: str, path: str) -> str:
        """Where an executor does not say what it selects, every test file leaves a witness."""
        if self.shows_selection:
            return text
        patterns = self.language.policy(*self._patterns).get("test_patterns", DEFAULTS["test_patterns"])
        return self.language.witnessed(text, path) if matches(patterns, path) else text

    def place(self, path: str, text: str, probe: Probe, tie: Tie, *, joins_last: bool = False) -> None:
        """Writes a module or a test that uses the probe. It ends a commit, unless it joins the last one."""
        self.write({**self.language.manifest(path, probe), path: text}, tie)
        if joins_last and len(self._additions) > 1:
            added = self._additions.pop()
            self._additions[-1] += added
        self._additions.append([])

    def start(self, kind: Kind, package: str) -> Tie:
        """The far end of a dependency: the files that are going to change."""
        target = Module(package, self.stem())
        if kind.uses_module and self.language.target not in kind.files:
            self.place(self.language.target, self.language.giving(1), Probe("", ""), Tie(kind, target, ""))
        return self.tie(kind, target)

    def tie(self, kind: Kind, target: Module) -> Tie:
        stem = self._numbered("dependent") if kind.needs_test else ""
        tie = Tie(kind, target, self.stem(), stem, self.language.test_name(stem))
        self._patterns += kind.test_patterns
        self.write(kind.files, tie)
        self._additions += [[]] if kind.files else []
        return tie

    def module(self, tie: Tie) -> Module:
        """A new module whose function gives what the probe gives."""
        stem = self.stem()
        module = Module(tie.target.package, stem, self._numbered("total"))
        text = self.language.module(tie.kind.probe, module.function)
        self.place(self.language.module_path(stem), text, tie.kind.probe, tie)
        return module

    def lengthen(self, tie: Tie, hops: int) -> Tie:
        for _ in range(hops):
            tie = self.tie(self.plain, self.module(tie))
        return tie

    def dependent(self, tie: Tie) -> str:
        """A test that fails once the probe no longer gives 1."""
        kind = tie.kind
        path = kind.test or self.language.test_path(tie.test_stem or self._numbered("dependent"))
        if path not in kind.files:
            self.place(path, kind.body or self.language.test(kind.probe), kind.probe, tie)
        return self._locate(tie.fill(path))

    def decoy(self, tie: Tie) -> None:
        """It runs before the dependents, so it is also the one that fills any cache."""
        if tie.kind.decoy is not NO_DECOY:
            self._passing_test("decoy", tie.kind.decoy or self.language.plain(), tie)

    def bystander(self, package: str, role: str = "bystander") -> Tie:
        """A module with a test of its own, which passes whatever number the module gives."""
        tie = self.start(self.plain, package)
        self._passing_test(role, self.language.plain(), tie, joins_last=True)
        return tie

    def _passing_test(self, role: str, probe: Probe, tie: Tie, *, joins_last: bool = False) -> None:
        path = self.language.test_path(self._numbered(role))
        self.place(path, self.language.test(probe, None), probe, tie, joins_last=joins_last)

    def commit(self, **settings: object) -> None:
        policy = self.language.policy(*self._patterns) | settings
        self.draw.do(s.WritePolicy(policy, part=FIXED))
        if not self.draw.world.head_commit and len(self._additions) <= _MOST_COMMITS:
            self._write_history()
        self.draw.do(s.Commit(part=FIXED))

    def _write_history(self) -> None:
        """All but the last commit. In a project of one commit, history would tie each file to every other.

        A module comes with its own test, and a test that depends on it in a hidden way comes later.
        """
        left = dict.fromkeys(self.draw.world.untracked())
        commits = []
        for paths in ([*self.language.first_files, POLICY_FILE], *self._additions):
            commits.append([path for path in dict.fromkeys(paths) if path in left])
            left = {path: None for path in left if path not in paths}
        commits[0] += left
        for paths in [*filter(None, commits)][:-1]:
            self.draw.do(*(s.Stage(path, part=_HISTORY) for path in paths))
            self.draw.do(s.Commit(stage_all=False, message=f"Add {paths[-1]}", part=_HISTORY))

    def change(self, tie: Tie, number: int = 22) -> None:
        self.write(tie.kind.change or {self.language.target: self.language.giving(number)}, tie)

    def execute(self, breaks: list[str], *, run: bool = False, base: str | None = None) -> None:
        name = self._numbered("plan")
        self.draw.do(
            s.Plan(s.Changes(base), name, ask=False, part=self.part),
            s.Execute(name, run, breaks=tuple(breaks), part=self.part),
        )

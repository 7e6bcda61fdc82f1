"""The project that an executor's case starts from: modules, tests that really run, and a runner's files."""

from typing import Any

from conformance.ecosystems.language import languages
from conformance.generate.draw import Draw
from conformance.generate.values import dictionaries as d
from conformance.generate.values.basic import ODD_WORDS, words
from conformance.generate.values.paths import is_usable, placed
from conformance.generate.walk.choices import any_base, is_free, new_path, new_text
from conformance.model import steps as s
from conformance.model import witnesses
from conformance.model.endings import VARIED_FALLBACK_TEXT
from conformance.model.expected.policy import DEFAULTS, InvalidPolicy, effective_policy
from conformance.model.paths import is_utf8, matches, name_of
from conformance.model.revisions import File

_PLAIN_TESTS = "tests/{a} tests/{b} tests/unit/{c} tests/unit/deep/{d} pkg/{e} {f} tests/{ab}".split()
_AWKWARD_TESTS = (
    *("tests/{a b}", "tests/{caf\u00e9}", "my tests/{g}", "tests/{it's}", "tests/{$HOME}", "tests/{x;y}"),
    *("tests/{\U0001f600}", "tests/{a+(b)}", "tests/{Z}", "-opt/{h}", 'tests/{"q"}', "tests/{s*}"),
)
_ODD_ARGUMENTS = ["two words", "", *'$HOME a;b * it\'s "q" caf\u00e9 --flag=1 `x` >out \\'.split()]


class Codebase:
    def __init__(self, draw: Draw, *, own_mode: int = 0, runs: bool = True) -> None:
        """`own_mode` is the chance, in percent, of sending no analysis to an executor that has both modes.

        Where nothing `runs`, no runner has to read the files, and they may have any name.
        """
        self.draw = draw
        self.ecosystem = draw.pick(draw.context.capabilities.ecosystems or ["pytest"])
        self.language = languages()[self.ecosystem]
        self.is_supplied = not draw.has("own") or (draw.has("supplied") and not draw.chance(own_mode))
        self.takes_any_name = self.is_supplied and not runs
        self.suffix = self.language.suffix
        self.modules = [f"pkg/{name}{self.suffix}" for name in ("a", "b", "core/c", "d")]
        self._built: dict[str, File] = {}

    def test_name(self, template: str) -> str:
        folder, _, stem = template.removesuffix("}").partition("{")
        path = folder + (self.language.other_test_name if stem == "e" else self.language.test_name)(stem)
        # Some runners look for tests in one folder only.
        return path if self.language.is_collected(path) else f"tests/{name_of(path)}"

    def write_test(self, path: str, behaviour: s.Behaviour = "passes") -> None:
        old = file.test if (file := self.draw.world.disk.get(path)) else None
        imports = old.imports if old else () if self.is_supplied else (self.draw.pick(self.modules),)
        self.draw.do(s.WriteTest(path, self.ecosystem, behaviour, self.draw.fresh_number() % 1000, imports))

    def command(self, ending: str = "0") -> list[str]:
        """Writes the fallback script, and gives a command for it with arguments that a shell would mangle."""
        self.draw.do(s.Write(witnesses.FALLBACK_SCRIPT, VARIED_FALLBACK_TEXT, 0o755))
        launcher = self.draw.pick([["sh", witnesses.FALLBACK_SCRIPT], ["./" + witnesses.FALLBACK_SCRIPT]])
        odd = [self.draw(ODD_WORDS)] if self.draw.chance(30) else []
        return [*launcher, ending, *self.draw.some(_ODD_ARGUMENTS, 0, 3), *odd]

    def build(
        self, policy: dict[str, Any], *, tests: int = 5, awkward: int = 10, learns: bool = False
    ) -> None:
        """`learns` gives the baseline run in supplied mode too, where it is otherwise of no use."""
        draw = self.draw
        draw.do(*(s.Write(path, text) for path, text in self.language.first_files.items()))
        draw.do(*(s.Write(path, self.source()) for path in self.modules))
        awkward = 60 if draw.has("awkward-names") else awkward
        runnable = [name for name in _AWKWARD_TESTS if self.language.can_run(self.test_name(name))]
        plain, odd = draw.shuffled(_PLAIN_TESTS), draw.shuffled(runnable)
        for number in range(tests):
            pool = odd if number < len(_PLAIN_TESTS) and draw.chance(awkward) else plain
            self.write_test(self.test_name(pool.pop() if pool else f"tests/many/{{n{number}}}"))
        for _ in range(draw.pick([0, 0, 1]) * self.takes_any_name):
            folder, stem = (draw(words(each, draw.vocabulary)) for each in (d.FOLDERS, d.STEMS))
            if self._is_settled(path := f"{folder}/{self.language.test_name(stem)}") and is_free(draw, path):
                self.write_test(path)
        draw.do(s.WritePolicy(self.language.policy() | policy), s.Commit())
        draw.enter_state()
        self._built = dict(draw.world.disk)
        if learns or not self.is_supplied:
            draw.do(s.Baseline())

    def _is_settled(self, path: str) -> bool:
        """Whether the contract says if it is a test file."""
        is_open = self.draw.world.ignores(path) or "\n" in path or "\r" in path
        return is_usable(path, self.draw.vocabulary) and not is_open and path == placed(path)

    def source(self) -> str:
        # Each version has a length of its own in own mode, where Python may hold byte code of the last.
        text = new_text(self.draw) + ("" if self.is_supplied else "\n" * self.draw.fresh_number())
        return self.language.statement(text)

    def tests(self) -> list[str]:
        """The test files as they are now."""
        world, policy = self.draw.world, effective_policy(self.draw.world)
        patterns = (DEFAULTS if isinstance(policy, InvalidPolicy) else policy)["test_patterns"]
        files = (path for path, file in world.disk.items() if file.mode != "symlink" and is_utf8(path))
        return [path for path in files if matches(patterns, path)]

    def change_module(self) -> str:
        draw, path = self.draw, self.draw.pick(self.modules)
        kinds = ["edit"] * 5 + ["delete", "add", "add", "add", "chmod", "link"] * self.is_supplied
        if (kind := draw.pick(kinds)) == "add":
            path = new_path(draw) if self.takes_any_name else f"assets/{draw(ODD_WORDS)}.dat"
            if not self._is_settled(path) or matches(DEFAULTS["test_patterns"], path):
                path = f"assets/{draw.fresh_number()}.json"
        changes: dict[str, s.Step] = {
            "delete": s.Delete(path),
            "chmod": s.Chmod(path, 0o755),
            "link": s.Link(path, "elsewhere"),
        }
        draw.do(changes.get(kind) or s.Write(path, self.source()))
        return path

    def change_test(self, behaviour: s.Behaviour = "passes") -> str:
        draw = self.draw
        existing = [path for path in self.tests() if draw.world.disk[path].test]
        is_new = not existing or draw.chance(35)
        path = self.test_name(f"tests/{{new{draw.fresh_number()}}}") if is_new else draw.pick(existing)
        self.write_test(path, behaviour)
        return path

    def listed(self) -> tuple[str, ...]:
        """What has changed since it was built, for a workspace in which git cannot say."""
        disk = self.draw.world.disk
        return tuple(path for path in self._built | disk if self._built.get(path) != disk.get(path))

    def changes(self, *, release: bool | None = None) -> s.Changes:
        draw = self.draw
        if not draw.world.is_git or draw.chance(8):
            return s.Changes(files=self.listed(), release=release)
        base = any_base(draw)
        return s.Changes(base if base and draw.world.resolve(base) else None, release=release)

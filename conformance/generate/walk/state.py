"""What an action acts on: the case so far, and the values that it may choose."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from msgspec.structs import replace

from conformance.generate.draw import Draw
from conformance.generate.values import contents, git
from conformance.generate.walk.choices import foresee, is_free, new_path, new_text, text_of
from conformance.generate.walk.codebase import Codebase
from conformance.model import steps as s
from conformance.model.paths import POLICY_FILE, is_utf8, is_within, name_of

T = TypeVar("T")
_RULE_FILES = (".gitignore", ".gitattributes", ".gitmodules")


class Unmet(Exception):
    """An action's precondition does not hold, so the walk takes another."""


def require(value: T | None) -> T:
    if not value:
        raise Unmet
    return value


class Planned(NamedTuple):
    name: str
    changes: s.Changes
    paths: list[str]
    analysis: s.Analysis | None = None


class Walk:
    """`file`, `new` and `ref` are chosen when an action first reads them, and hold until it ends."""

    def __init__(self, draw: Draw) -> None:
        self.draw, self.world, self.do, self.do_one_of = draw, draw.world, draw.do, draw.do_one_of
        self.commit = draw.commit
        self.changes = s.Changes()
        """The request that is made again and again, since that is what finds a cache."""
        self.plans: list[Planned] = []
        self.codebase: Codebase | None = None
        self.subjects: list[str] = []
        """The files that the start set up for the later actions."""
        self.policy: dict[str, Any] = {}

    def forget_choices(self) -> None:
        for name in ("file", "new", "ref"):
            vars(self).pop(name, None)

    def pick(self, options: Sequence[T]) -> T:
        return self.draw.pick(require(options))

    @property
    def code(self) -> Codebase:
        return require(self.codebase)

    @property
    def last(self) -> Planned:
        return require(self.plans)[-1]

    def files(self) -> list[str]:
        """Those that say nothing to git or to the planner. An own analysis is spared such edits."""
        kept = [POLICY_FILE, *(self.codebase.language.runner_files if self.codebase else ())]
        require(not self.codebase or self.codebase.is_supplied)
        found = (path for path in self.world.disk if path not in kept and name_of(path) not in _RULE_FILES)
        return [path for path in found if is_utf8(path) and not self.world.is_nested(path)]

    @cached_property
    def file(self) -> str:
        """Mostly a committed one."""
        files = self.files()
        committed = [path for path in files if path in self.world.head_tree]
        return self.pick(committed if committed and self.draw.chance(90) else files)

    @cached_property
    def new(self) -> str:
        require(not self.codebase or self.codebase.is_supplied)
        return new_path(self.draw)

    @cached_property
    def ref(self) -> str:
        """A name that no branch, tag or remote has or is in the way of."""
        name = self.draw(git.refs(self.draw.vocabulary))
        taken = [*(ref.split("/", 2)[-1] for ref in self.world.refs), *self.world.remotes, "main", "topic"]
        is_taken = any(is_within(name, other) or is_within(other, name) for other in taken)
        is_taken |= self.draw.has("core") and not is_free(self.draw, name)
        return f"branch{self.draw.fresh_number()}" if is_taken else name

    def edit(self, path: str) -> s.Write:
        """Gives the file a text of its own, and keeps its permissions."""
        file = self.world.disk.get(path)
        return s.Write(path, new_text(self.draw), (file and file.permissions) or 0o644)

    def nudge(self, path: str, edit: str = "") -> s.Write:
        """One of the smallest edits."""
        text = contents.edited(text_of(self.draw, path)[-999:], edit or self.pick(list(contents.SMALL_EDITS)))
        return replace(self.edit(path), text=text)

    def fill(self, path: str, feature: str = "") -> s.Write:
        """A file with any content."""
        draw = self.draw
        fields = draw(contents.features(draw.vocabulary)[feature]) if feature else {}
        # A carriage return that was committed before a line-ending rule would put every request in doubt.
        is_plain = "conversion" in draw.values or draw.has("line-endings") or draw.chance(55)
        texts = draw.pick([contents.texts(draw.vocabulary)] * 2 + [contents.sources(path)])
        return s.Write(path, new_text(draw) if is_plain else draw(texts), **fields)

    def undo(self) -> None:
        """Back to the last commit, with no file left over."""
        self.do(s.Reset(mode="hard"))
        self.do(*(s.Delete(path) for path in [*self.world.disk] if path not in self.world.head_tree))

    def changed(self) -> list[str]:
        return foresee(self.draw, s.Changes(self.changes.base))

    def remember(self, changes: s.Changes, *, ask: bool = True) -> Planned:
        self.do(s.Plan(changes, name := f"plan-{len(self.plans) + 1}", ask))
        self.plans.append(Planned(name, changes, foresee(self.draw, changes)))
        return self.last

    def execute(self, analysis: s.Analysis | None, run: bool | None = False) -> None:
        """Of the last plan, which keeps the analysis for when it is executed again."""
        self.plans[-1] = self.last._replace(analysis=analysis)
        self.do(s.Execute(self.last.name, run, analysis))


Action = Callable[[Walk], object]
"""Takes a few steps, or raises `Unmet`."""
Group = dict[str, Action]


def taking(*steps: s.Step) -> Action:
    return lambda w: w.do(*steps)


def in_turn(*actions: Action) -> Action:
    return lambda w: [action(w) for action in actions]

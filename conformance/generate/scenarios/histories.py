"""Long lives of one workspace and one process, for what an implementation remembers when it should not."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from conformance.generate.draw import Draw
from conformance.generate.scenarios import consumer, executor
from conformance.generate.scenarios.codebase import Codebase
from conformance.generate.scenarios.graphs import draw_analysis, simple_analysis
from conformance.model import steps as s

_SETTINGS: list[dict[str, Any]] = [
    {},
    {},
    {"core_paths": ["pkg/a.*"]},
    {"test_patterns": ["/tests/"]},
    {"enabled": False},
]


@dataclass(frozen=True)
class _Remembered:
    name: str
    changes: s.Changes
    paths: list[str]
    analysis: s.Analysis | None


class _Life:
    def __init__(self, draw: Draw) -> None:
        self.draw, self.codebase = draw, Codebase(draw)
        self.plans: list[_Remembered] = []
        self.codebase.build({}, tests=3)
        draw.do(s.SetRef("trunk"))
        # The same request again and again is what finds a cache.
        self.base = draw.pick([None, None, "trunk"]) if draw.world.head_commit else None

    def ask(self) -> None:
        draw, name = self.draw, f"plan-{len(self.plans) + 1}"
        files = None if draw.world.is_git else tuple(self.codebase.modules[:2])
        changes = s.Changes(
            self.base if draw.world.is_git else None, files=files, release=draw.chance(8) or None
        )
        paths = self.codebase.plan(name, changes, ask=True)
        analyse = draw_analysis if draw.chance(30) else simple_analysis
        self.plans.append(plan := _Remembered(name, changes, paths, analyse(self.codebase, paths)))
        draw.do(s.Execute(name, analysis=plan.analysis))
        if draw.chance(35):
            draw.do(s.Accept(name, changes))

    def look_back(self) -> None:
        draw = self.draw
        if self.plans:
            old = draw.pick(self.plans[-1:] + self.plans)
            offer = consumer.flawed_offer(draw, old.name, old.changes, old.paths)
            draw.do(
                s.Execute(old.name, analysis=old.analysis),
                offer if draw.chance(30) else s.Accept(old.name, old.changes),
            )

    def edit(self) -> None:
        self.draw.pick(
            [self.codebase.change_module, self.codebase.change_module, self.codebase.change_test]
        )()

    def edit_again(self) -> None:
        executor.move_on(self.codebase, self.plans[-1].paths if self.plans else [])

    def remove_test(self) -> None:
        if len(tests := self.codebase.tests()) > 2:
            self.draw.do(s.Delete(self.draw.pick(tests)), s.Commit())

    def use_git(self) -> None:
        draw = self.draw
        branch = draw.pick(["main", "topic", "trunk"])
        options: list[s.Step] = [
            s.Stage(),
            s.Commit(),
            s.Commit(),
            s.Commit(stage_all=False),
            s.Switch(branch),
        ]
        draw.do(
            draw.pick([*options, s.SetRef("trunk"), s.SetRef(branch, "HEAD~1"), s.Merge(branch), s.Detach()])
        )

    def change_policy(self) -> None:
        draw = self.draw
        extra = draw.pick(_SETTINGS)
        draw.do(s.WritePolicy({"enabled": True, "neighbour_limit": draw.between(0, 9)} | extra))
        if draw.chance(75):
            draw.do(s.Commit(), s.SetRef("trunk"))

    def change_ignores(self) -> None:
        name = f"notes{self.draw.fresh_number()}.txt"
        self.draw.do(s.Write(name))
        self.ask()
        self.draw.do(s.Exclude(name))

    def add_remote(self) -> None:
        draw = self.draw
        draw.do(
            s.AddRemote(
                via=draw.pick(("path", "listener")), tracking=draw.pick(("behind", "diverged", "same"))
            )
        )

    def replace(self) -> None:
        draw = self.draw
        draw.do(s.Replace())
        self.codebase = Codebase(draw)
        self.codebase.build({"neighbour_limit": draw.between(0, 9)}, tests=draw.between(2, 4))
        draw.do(s.SetRef("trunk"))
        if draw.chance(30):
            draw.do(s.Reshape(draw.pick(("not-git", "sha256", "linked-worktree"))))
        self.edit()


def long_history(draw: Draw) -> None:
    life = _Life(draw)
    events: list[Callable[[], None]] = [
        *(life.edit, life.edit, life.edit, life.edit_again, life.edit_again, life.remove_test),
        *(life.use_git, life.use_git, life.use_git, life.change_policy, life.change_ignores),
    ]
    life.edit()
    life.ask()
    for _ in range(draw.between(*draw.context.parameters.get("events", (5, 10)))):
        draw.pick([life.add_remote, life.replace] if draw.chance(10) else events)()
        draw.pick([life.ask, life.ask, life.look_back])()


def replacement(draw: Draw) -> None:
    """The same id names other content or, with a twin, the same content goes two ways."""
    life = _Life(draw)
    life.edit()
    life.ask()
    if draw.chance(75):
        life.replace()
    else:
        draw.do(s.Twin(draw.world.place))
        life.edit_again()
    life.look_back()
    life.ask()

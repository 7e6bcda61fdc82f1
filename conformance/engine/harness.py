"""Where one worker plays its cases: its folders, and its processes of the implementation."""

import os
import secrets
import time
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path
from typing import cast

from conformance import limits
from conformance.engine import leftovers
from conformance.errors import Blocked
from conformance.model import effects
from conformance.model import steps as s
from conformance.model.capabilities import Capabilities
from conformance.model.settings import CI_VARIABLE, REPOSITORY_VARIABLE
from conformance.model.world import World
from conformance.printing import plain
from conformance.transport import (
    Answer,
    Connection,
    Death,
    Message,
    Overlapping,
    Result,
    Target,
    hooks,
    processes,
)
from conformance.transport.build import Build
from conformance.workspace.builder import Workspace
from conformance.workspace.scratch import make_scratch

# The suite may itself run under pytest, whose settings must not reach the tests of a workspace.
_PYTEST_VARIABLES = ("PYTEST_ADDOPTS", "PYTEST_PLUGINS", "PYTEST_CURRENT_TEST", "PYTEST_XDIST_")
# The extra `http` would otherwise triple the time of each pytest run in an executor that shares our Python.
_WITHOUT_OUR_PLUGIN = {"PYTEST_ADDOPTS": "-p no:schemathesis"} if find_spec("schemathesis") else {}


@dataclass(frozen=True)
class Scratch:
    """What all the harnesses of one run share."""

    target: Target
    folder: Path
    token: str
    """Digits in every workspace id, which tell the run's own entries in a folder of the user's."""
    declared: Capabilities | None = None
    """What the target has said of itself, once it has been asked."""
    previous: "Scratch | None" = None
    """That of the build which --against names."""

    @classmethod
    def make(cls, target: Target, parent: Path | None = None) -> "Scratch":
        leftovers.clear_abandoned()
        scratch = cls(target, make_scratch(parent), str(10**11 + secrets.randbelow(9 * 10**11)))
        leftovers.hold(scratch.folder, scratch.token, target.workspaces)
        return scratch

    def clear(self) -> None:
        try:
            hooks.settle(Build.of(self.target).hooks, self.folder)
        finally:
            leftovers.clear(self.folder, self.token, self.target.workspaces)
            if self.previous:
                self.previous.clear()


class Harness:
    def __init__(self, scratch: Scratch) -> None:
        self.target, self._token = scratch.target, f"{scratch.token}{secrets.randbelow(10**8):08}"
        self.folder = make_scratch(scratch.folder)
        self.hooks = Build.of(self.target).hooks
        self.waited = 0.0
        """Seconds spent waiting for the implementation, its starts included."""
        self.declared, self.hangs = scratch.declared, 0
        self.previous = Harness(scratch.previous) if scratch.previous else None
        self.noise: set[tuple[str, ...]] = set()
        """The fields of an answer that were seen to differ between two plays by one build."""
        self._connections: dict[object, Connection] = {}
        self._roots: dict[str, Path] = {}
        self._workspaces_made = 0

    def new_workspace(self, place: s.Place = "home", id_style: str = "plain") -> Workspace:
        self._workspaces_made += 1
        plain = f"w{self._token}-{self._workspaces_made}"
        styles = {"plain": plain, "longest": plain.ljust(64, "-"), "digits": plain[1:].replace("-", "")}
        return Workspace(self._root(place), styles[id_style])

    def _root(self, place: s.Place) -> Path:
        if self.target.workspaces:
            return self.target.workspaces
        if place not in self._roots:
            if place == "in-repository":
                root = self._repository("outer") / "workspaces"
            else:
                root = self.folder / ("home" if place == "home" else "some wh\u00e9re/else")
            root.mkdir(parents=True)
            self._roots[place] = root
        return self._roots[place]

    def _repository(self, name: str) -> Path:
        """One with a policy, a commit and changes, so that an answer about it shows."""
        if not (self.folder / name).exists():
            world, policy = World(), {"enabled": True, "executor": name}
            for step in (s.WritePolicy(policy), s.Write("other.py"), s.Commit(), s.Write("other.py", "x\n")):
                effects.apply(world, step)
            Workspace(self.folder, name).become(world)
        return self.folder / name

    def environment(self, world: World) -> dict[str, str]:
        inherited = {
            name: value
            for name, value in os.environ.items()
            if not (CI_VARIABLE.fullmatch(name) or REPOSITORY_VARIABLE.fullmatch(name))
            and not name.startswith(_PYTEST_VARIABLES)
        }
        decoy = str(self._repository("decoy")) if world.environment else ""
        own = {name: value.replace("{decoy}", decoy) for name, value in world.environment.items()}
        ours = {"PRD_WORKSPACES": str(self._root(world.place)), processes.MARK: str(self.folder)}
        return inherited | _WITHOUT_OUR_PLUGIN | own | world.ci | ours

    def ask(self, world: World, message: Message) -> tuple[Answer, float, str]:
        """The answer from a process in the world's surroundings, its latency, and the end of its log."""
        key, began = _surroundings(world), time.monotonic()
        answer: Answer | None = None
        connection = self._connections.pop(key, None)
        if connection is None:
            if len(self._connections) >= limits.PROCESSES_PER_JOB:
                self._connections.pop(next(iter(self._connections))).close()
            connection = self.target.connect(self.environment(world))
            self._connections[key] = connection
            if message.method != "handshake":
                greeting = connection.ask(Message("handshake", {}))
                if isinstance(greeting, Death):
                    answer = replace(greeting, cause=f"a fresh process did not shake hands: {greeting.cause}")
        self._connections[key] = connection  # The last used is the last to be closed.
        asked = time.monotonic()
        answer = answer or connection.ask(message)
        latency, log = time.monotonic() - asked, connection.stderr_tail()
        if isinstance(answer, Death):
            self._connections.pop(key).close()
        self.waited += time.monotonic() - began
        return self._concealed(answer), latency, self.target.secrets.conceal(plain(log))

    def ask_together(self, world: World, messages: list[Message]) -> tuple[list[Answer], float, str]:
        """Like `ask`, for requests that are all under way at once."""
        greeting, seconds, log = self.ask(world, Message("handshake", {}))
        if isinstance(greeting, Death):
            return [greeting] * len(messages), seconds, log
        connection, began = self._connections[_surroundings(world)], time.monotonic()
        answers = cast(Overlapping, connection).ask_together(messages)
        seconds, log = time.monotonic() - began, connection.stderr_tail()
        self.waited += seconds
        if any(isinstance(answer, Death) for answer in answers):
            self.restart(world)
        return list(map(self._concealed, answers)), seconds, self.target.secrets.conceal(plain(log))

    def _concealed(self, answer: Answer) -> Answer:
        """Any other answer is judged as it came, and concealed when it is saved."""
        conceal = self.target.secrets.conceal
        return replace(answer, cause=conceal(answer.cause)) if isinstance(answer, Death) else answer

    def tell_all(self, message: Message) -> list[Answer]:
        """Each process that is running gets it. One that dies of it is replaced when it is next needed."""
        answers = {key: connection.ask(message) for key, connection in self._connections.items()}
        for key, answer in answers.items():
            if isinstance(answer, Death):
                self._connections.pop(key).close()
        return list(map(self._concealed, answers.values()))

    def restart(self, world: World) -> None:
        if connection := self._connections.pop(_surroundings(world), None):
            began = time.monotonic()
            connection.close()
            self.waited += time.monotonic() - began

    def stop_processes(self) -> None:
        while self._connections:
            self._connections.popitem()[1].close()
        if self.previous:
            self.previous.stop_processes()

    def shake_hands(self) -> object:
        answer, _, log = self.ask(World(), Message("handshake", {}))
        if isinstance(answer, Result):
            return answer.value
        cause = answer.cause if isinstance(answer, Death) else f"it was refused: {answer.message}"
        last_words = "".join(f" ({line.strip()[:300]})" for line in log.strip().splitlines()[-1:])
        raise Blocked(self.target.secrets.conceal(f"no handshake: {cause}{last_words}"))


def _surroundings(world: World) -> object:
    return world.place, frozenset(world.environment.items()), frozenset(world.ci.items())

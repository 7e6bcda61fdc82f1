"""A harness: the folders in which one worker builds its workspaces, and its processes of the target."""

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
_HANDSHAKE = Message("handshake", {})


@dataclass(frozen=True)
class Scratch:
    """The temporary folder of one run, which holds those of all its harnesses."""

    target: Target
    folder: Path
    token: str
    """Digits in every workspace id, which tell the run's own entries in a folder of the user's."""

    @classmethod
    def make(cls, target: Target, parent: Path | None = None) -> "Scratch":
        leftovers.clear_abandoned()
        scratch = cls(target, make_scratch(parent), str(10**11 + secrets.randbelow(9 * 10**11)))
        leftovers.hold(scratch.folder, scratch.token, target.workspaces)
        return scratch

    def clear(self) -> None:
        try:
            hooks.tear_down_the_rest(Build.of(self.target).hooks, self.folder)
        finally:
            leftovers.clear(self.folder, self.token, self.target.workspaces)


class Harness:
    def __init__(self, scratch: Scratch) -> None:
        self.target, self._token = scratch.target, f"{scratch.token}{secrets.randbelow(10**8):08}"
        self.folder = make_scratch(scratch.folder)
        self.hooks = Build.of(self.target).hooks
        self.waited = 0.0
        """Seconds spent waiting for the implementation, its starts included."""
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
        if key not in self._connections:
            if len(self._connections) >= limits.PROCESSES_PER_JOB:
                self._connections.pop(next(iter(self._connections))).close()
            fresh = self._connections[key] = self.target.connect(self.environment(world))
            if message.method != "handshake" and isinstance(greeting := fresh.ask(_HANDSHAKE), Death):
                answer = replace(greeting, cause=f"a fresh process did not shake hands: {greeting.cause}")
        # The last used is the last to be closed.
        connection = self._connections[key] = self._connections.pop(key)
        asked = time.monotonic()
        answer = answer or connection.ask(message)
        latency, log = time.monotonic() - asked, self._log_of(connection)
        answer = self._received(key, answer)
        self.waited += time.monotonic() - began
        return answer, latency, log

    def ask_together(self, world: World, messages: list[Message]) -> tuple[list[Answer], float, str]:
        """Like `ask`, for requests that are all under way at once."""
        greeting, seconds, log = self.ask(world, _HANDSHAKE)
        if isinstance(greeting, Death):
            return [greeting] * len(messages), seconds, log
        key, began = _surroundings(world), time.monotonic()
        answers = cast(Overlapping, self._connections[key]).ask_together(messages)
        seconds, log = time.monotonic() - began, self._log_of(self._connections[key])
        self.waited += seconds
        return [self._received(key, answer) for answer in answers], seconds, log

    def tell_all(self, message: Message) -> list[Answer]:
        """Sends it to each process that is running."""
        return [self._received(key, each.ask(message)) for key, each in list(self._connections.items())]

    def _received(self, key: object, answer: Answer) -> Answer:
        """A death ends its process. Any other answer is judged as it came, and concealed when it is saved."""
        if not isinstance(answer, Death):
            return answer
        if connection := self._connections.pop(key, None):
            connection.close()
        return replace(answer, cause=self.target.secrets.conceal(answer.cause))

    def _log_of(self, connection: Connection) -> str:
        return self.target.secrets.conceal(plain(connection.stderr_tail()))

    def restart(self, world: World) -> None:
        if connection := self._connections.pop(_surroundings(world), None):
            began = time.monotonic()
            connection.close()
            self.waited += time.monotonic() - began

    def stop_processes(self) -> None:
        while self._connections:
            self._connections.popitem()[1].close()

    def shake_hands(self) -> object:
        answer, _, log = self.ask(World(), _HANDSHAKE)
        if isinstance(answer, Result):
            return answer.value
        cause = answer.cause if isinstance(answer, Death) else f"it was refused: {answer.message}"
        last_words = "".join(f" ({line.strip()[:300]})" for line in log.strip().splitlines()[-1:])
        raise Blocked(self.target.secrets.conceal(f"no handshake: {cause}{last_words}"))


def _surroundings(world: World) -> object:
    return world.place, frozenset(world.environment.items()), frozenset(world.ci.items())

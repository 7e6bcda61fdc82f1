"""Plays a saved case once more, against a target that only writes down what a shell would do in its place."""

import contextlib
import json
import os
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from conformance.engine.harness import Harness, Scratch
from conformance.engine.runner import Runner
from conformance.engine.saved import SavedCase
from conformance.model import steps as s
from conformance.model.capabilities import Capabilities
from conformance.model.expected.common import Doubt
from conformance.model.witnesses import WITNESS_FILE
from conformance.printing import printable
from conformance.repro import disk, facts, shell
from conformance.repro.runtimes import PLAN_FILE, Service
from conformance.repro.shell import command_word, word
from conformance.rules.history import Call
from conformance.transport import TEARDOWN, Answer, Death, Message, Refusal, Result, hooks
from conformance.transport.attachment import PLANNER, WAYS
from conformance.transport.build import Build
from conformance.transport.concealment import NO_SECRETS
from conformance.transport.runtime.command import filled
from conformance.workspace.builder import Workspace

_COMMANDS = ("--execute-command", "--select-command")
_ABOUT_RUNS = ("execute.really-runs", "execute.true-status", "execute.plan-integrity")


class _Shown(Exception):
    """The failing call has been written down."""


class Recorder:
    """A target that answers as the implementation did, and writes a line for everything that it is asked."""

    name, arguments, secrets = "recorder", (), NO_SECRETS

    def __init__(self, saved: SavedCase, options: list[tuple[str, str]], capabilities: Capabilities) -> None:
        self._saved, self._capabilities, self.abilities = saved, capabilities, capabilities.transport
        self._sender, self._options = shell.sender(options, self.abilities), dict(options)
        # $IMPLEMENTATION stands for the part that is at fault.
        self._tried = "plan" if saved.rule.startswith(("plan.", "policy.", "protocol.")) else "execute"
        is_served = self.abilities.reads_outcome and not self._options.keys() & _COMMANDS
        self._service = is_served and Service(options, self.abilities, is_tried=self._tried == "execute")
        self._lasts: dict[str, dict[str, Any]] = {}
        """By method, the last exchange."""
        self.lines: list[str] = []
        self._helpers: set[str] = set()
        self._exchanges: list[dict[str, Any]] = []
        self._last: dict[str, Any] = {}
        self.answers: dict[int, Answer] = {}
        """By the number under which the script keeps the facts of the call."""
        self.end: int | None = None
        """The number of lines up to the end of the failing call, once it has been written down."""
        self.processes = 0
        self.workspaces: Path | None = None
        commands = {option: self._options[option] for option in hooks.OPTIONS if option in self._options}
        self.scratch = Scratch.make(Build(self, hooks=_Hooks(commands, recorder=self)))
        self._harness = _Harness(self)
        self._mirrors = [disk.Mirror(self._harness.folder, "top")]
        if "--workspaces" in self._options:
            self.workspaces = self.scratch.folder / "shared"
            self.workspaces.mkdir()
            self._mirrors.append(disk.Mirror(self.workspaces, "shared"))

    def play(self) -> None:
        saved = self._saved
        for case in saved.before:
            self.runner = _Runner(self._harness, self._capabilities)
            self.runner.play(case)
            self.runner.workspaces.clear()
        self._exchanges, self.runner = list(saved.exchanges), _Runner(self._harness, self._capabilities)
        with contextlib.suppress(_Shown):
            self.runner.play(replace(saved.case, steps=saved.case.steps[: saved.exchanges[-1]["step"] + 1]))

    def number_of(self, call: Call) -> int:
        """The number under which the script keeps the facts of the call."""
        numbers = (number for number, answer in self.answers.items() if answer is call.answer)
        return next(numbers, len(self.answers))

    @property
    def functions(self) -> list[str]:
        """The shell functions that the lines call."""
        of_service = [self._service.functions] if self._service else []
        return [disk.FUNCTIONS, facts.FUNCTIONS, self._sender.functions, *of_service, *sorted(self._helpers)]

    def catch_up(self) -> None:
        self.lines += [line for mirror in self._mirrors for line in mirror.catch_up()]

    def place(self, value: str | Path) -> str:
        held = (mirror for mirror in self._mirrors if mirror.holds(os.fsencode(value)))
        return mirror.placed(os.fsencode(value)) if (mirror := next(held, None)) else word(str(value))

    def assignments(self, variables: Mapping[str, str]) -> str:
        return " ".join(f"{name}={self.place(value)}" for name, value in variables.items())

    def connect(self, environment: dict[str, str]) -> "_Connection":
        self.processes += 1
        chosen = self.runner.variables
        own = {name: value for name, value in environment.items() if name in chosen}
        variables = self.assignments(own | {"PRD_WORKSPACES": environment["PRD_WORKSPACES"]})
        self.lines.append(f'process_{self.processes}() {{ exec env {variables} "$@"; }}')
        return _Connection(self, self.processes, own)

    def argv_for(self, message: Message) -> tuple[str, ...]:
        return tuple(self._last.get("argv", ()))

    def request(self, process: int, variables: Mapping[str, str], message: Message, ask: str = "ask") -> str:
        """The lines that send it, or nothing if it is not known how."""
        top = self.runner.workspaces.current.top
        if self.abilities.speaks_wire:
            words = self._sender.words(message)
        elif (argv := self.argv_for(message)) and self._is_for_service(message):
            assert self._service
            said = f"say {word(f'-> execute in {top.name}')}; call=$work/{len(self.answers) + 1}"
            return "\n".join(
                [f"{said} inside={self.place(top)}", *self._service.lines(process, top, message)]
            )
        elif argv:
            words = " ".join([self.place(top), self._build_in(argv, message), *map(_from_start, argv)])
        else:
            return ""
        named = message.params.get("workspace_id") if isinstance(message.params, dict) else None
        under = "".join(f" {name}={self.place(value)}" for name, value in variables.items())
        title = word(printable(f"-> {message.method or 'not a request'}" + (f" in {named}" if named else "")))
        return f"say {title}{under and ' with' + under}\n{ask} {process} {words}"

    def _is_for_service(self, message: Message) -> bool:
        is_command = message.params.get("baseline") and "--baseline-command" in self._options
        return bool(self._service) and message.method == "execute" and not is_command

    def _handing(self, message: Message) -> list[str]:
        """What puts the plan where a runtime is going to get it from."""
        if not self.abilities.reads_outcome or message.method == "handshake":
            return []
        if message.method == "plan" or (
            message.params.get("baseline") and "--baseline-command" in self._options
        ):
            return ["is_handed="]
        paths = " ".join(map(word, filled(("{changed}",), "", tuple(message.params.get("changed", ())))))
        is_own = self._capabilities.has("planner") and not message.params.get("baseline")
        source = (
            'cat "$call.out"' if is_own else f"printf %b {shell.escaped(message.params['plan'].encode())}"
        )
        return [f"{source} > {PLAN_FILE}; is_handed=1 changed={word(paths)}"]

    def _build_in(self, argv: tuple[str, ...], message: Message) -> str:
        """Where the words start and end that $IMPLEMENTATION stands for."""
        way = {"plan": "--plan-command"}.get(message.method) or min(
            self._options.keys() & WAYS.keys() - {PLANNER}, default=PLANNER
        )
        # A list on standard input is piped in by a shell, whose own arguments come first.
        first = 4 if argv[:2] == ("sh", "-c") and argv[3:4] == ("sh",) else 0
        return (
            "0 0"
            if message.params.get("baseline")
            or (len(self._capabilities.roles) > 1 and message.method != self._tried)
            else f"{first} {first + len(shlex.split(self._options[way]))}"
        )

    def ask(self, process: int, variables: Mapping[str, str], message: Message) -> Answer:
        if self.end is not None:
            raise _Shown
        self.catch_up()
        if message.method == TEARDOWN:
            going = self.runner.workspaces.current.top.with_name(message.params["workspace_id"])
            if lines := "\n".join(self._service.lines(process, going, message) if self._service else ()):
                self.lines += [f"call=$work/going inside={self.place(going)}", lines]
            return Result(None)
        is_visit = isinstance(self.runner.taking, s.Visit)
        exchange = (
            None if is_visit else next((each for each in self._exchanges if self._is(each, message)), None)
        )
        earlier = self._lasts.get(message.method, {})
        self._lasts[message.method] = self._last = exchange or {}
        number, top = len(self.answers) + 1, self.place(self.runner.workspaces.current.top)
        if lines := self.request(process, variables, message, f"observe {number} {top}"):
            self._observe(message, lines)
        if exchange is None:
            is_baseline = isinstance(message.params, dict) and "baseline" in message.params
            answer: Answer = Result({"exit_code": 0}) if is_baseline else Refusal(None, None)
        else:
            self._exchanges.remove(exchange)
            self.end = None if self._exchanges else len(self.lines)
            # With the same answer on each side, a contrast is shown once and not repeated.
            is_repeated = self._exchanges and exchange.get("side") == "exposed" and "side" in earlier
            answer = _answer(earlier if is_repeated else exchange)
        if lines:
            self.answers[number] = answer
        if is_visit and message.method != "handshake":
            raise Doubt("its answer was not kept")  # Any made up here would end the visits.
        return answer

    def _is(self, exchange: dict[str, Any], message: Message) -> bool:
        """A request that was too long to keep, or was not JSON, is known by its step alone."""
        sent = exchange["request"]
        if exchange["step"] != self.runner.position or isinstance(sent, str):
            return bool(exchange["step"] == self.runner.position) and message.method != "handshake"
        return bool(
            sent["method"] == message.method and _anywhere(sent["params"]) == _anywhere(message.params)
        )

    def _observe(self, message: Message, lines: str) -> None:
        """Adds the request, and what shows the effects of it that are not in its answer."""
        workspace, before, after = self.runner.workspaces.current, [], []
        top = self.place(workspace.top)
        if self._last and self._saved.rule == "protocol.read-only":
            self._helpers.add(disk.STATE)
            before.append(f'state {top} > "$work/before"')
            after.append(
                f"""state {top} | diff "$work/before" - | grep -a '^[<>]' | note changed 'Changed: '"""
            )
        if message.method == "execute" and (
            self._saved.rule in _ABOUT_RUNS or not self.abilities.speaks_wire
        ):
            self._helpers.add(disk.WITNESSES)
            after.append(f"witnesses {top}/{WITNESS_FILE}")
        if workspace.side.exists():
            self._helpers.add(disk.CONTACTS)
            after.append(f"contacts {self.place(workspace.side)}")
        self.lines += [*before, *self._handing(message), lines, *after]


def _from_start(argument: str) -> str:
    """A path in the user's folder is spelled from there, so that the script works in another checkout."""
    flag, found, path = argument.partition(os.path.join(os.getcwd(), ""))
    is_path = found and flag[-1:] in "="
    return f'{flag and word(flag)}"$start"/{command_word(path)}' if is_path else command_word(argument)


def _anywhere(params: Any) -> Any:
    """A planner's text is not kept as it was printed."""
    if not isinstance(params, dict):
        return params
    return params | {"workspace_id": None} | ({"plan": None} if "hashes" in params else {})


def _answer(exchange: dict[str, Any]) -> Answer:
    if "result" in exchange:
        result = exchange["result"]
        return Result(result, printed=json.dumps(result.get("output") if isinstance(result, dict) else None))
    return Refusal(None, None) if "refusal" in exchange else Death(exchange["no_answer"])


@dataclass(frozen=True)
class _Connection:
    recorder: Recorder
    number: int
    variables: Mapping[str, str]

    def ask(self, message: Message) -> Answer:
        return self.recorder.ask(self.number, self.variables, message)

    def ask_together(self, messages: Sequence[Message]) -> list[Answer]:
        requests = (
            f'{self.recorder.request(self.number, self.variables, each)} & all="$all $!"' for each in messages
        )
        self.recorder.lines += ["for round in $(seq 16); do all=", *requests, "wait $all; done"]
        return [Refusal(None, None)] * len(messages)

    def stderr_tail(self) -> str:
        return ""

    def close(self) -> None:
        self.recorder.lines.append(f"stop {self.number}")


@dataclass(frozen=True, kw_only=True)
class _Hooks(hooks.Hooks):
    recorder: Recorder

    def run(self, option: str, top: Path, scratch: Path) -> None:
        self.recorder.catch_up()
        variables = self.recorder.assignments(hooks.variables(top))
        self.recorder.lines.append(f"env {variables} sh -c {command_word(self.commands[option])} >&2")


class _Harness(Harness):
    def __init__(self, recorder: Recorder) -> None:
        super().__init__(recorder.scratch)
        self.recorder = recorder

    def new_workspace(self, place: s.Place = "home", id_style: str = "plain") -> Workspace:
        made, recorder = super().new_workspace(place, id_style), self.recorder

        class Mirrored(Workspace):
            def empty(self) -> None:
                super().empty()
                recorder.catch_up()  # With a workspace goes whatever the implementation kept there.

        return Mirrored(made.top.parent, made.id)


class _Runner(Runner):
    _harness: _Harness

    def _take(self, step: s.Step) -> None:
        self.taking, self.position = step, self._step
        self.variables = {*self._world.environment, *self._world.ci}
        if isinstance(step, s.Wait):
            self._harness.recorder.lines.append(f"sleep {step.seconds:g}")
        else:
            # A listener would be gone with the suite. A remote on disk notes contacts just as well.
            super()._take(replace(step, via="path") if isinstance(step, s.AddRemote) else step)

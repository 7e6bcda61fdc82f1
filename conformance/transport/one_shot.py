"""What the transports share that start a command afresh for each request, at the workspace's top."""

import contextlib
import hashlib
import os
import re
import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from conformance import limits
from conformance.model.expected.common import Doubt
from conformance.model.paths import POLICY_FILE
from conformance.printing import plain
from conformance.transport import Answer, Message, Result, Target, processes
from conformance.transport.processes import Finished
from conformance.transport.secret_places import secrets_in

_SHOWN_CHARACTERS = 600
_WRAPPER_CHARACTERS = 1 << 16
TRACEBACK = re.compile(
    rb"^Traceback \(most recent call last\)|^ +at .*:\d+:\d+\)?$|^panic:|panicked at", re.M
)
# `python -m` looks first in the workspace, where a copy of the user's repository has the planner as it was
# committed. This does not. -P would do, but only since Python 3.11.
_RUN_MODULE = (
    "import sys; sys.path[:] = filter(None, sys.path); import runpy; "
    "runpy.run_module(sys.argv.pop(1), run_name='__main__', alter_sys=True)"
)


class OneShot(Protocol):
    """What a target that does not speak the wire format can do besides."""

    def tried_out(self, folder: Path, environment: dict[str, str]) -> Target:
        """The target, once it has been tried in a workspace under `folder`. Raises Blocked."""

    def argv_for(self, message: Message) -> tuple[str, ...]: ...


def anchored(argv: Sequence[str], cwd: str, *, with_folders: bool) -> tuple[str, ...]:
    """Paths mean what they meant in `cwd`, but for `.` and the policy, which are the workspace's."""

    def anchor(word: str, is_program: bool) -> str:
        flag, equals, path = word.partition("=") if word.startswith("-") else ("", "", word)
        location, has_slash = os.path.join(cwd, path), "/" in path
        is_path = os.path.isfile(location) or (with_folders and has_slash and os.path.isdir(location))
        is_ours = os.path.normpath(path) not in (".", POLICY_FILE) and (has_slash or not is_program)
        return flag + equals + str(Path(location)) if is_path and is_ours else word

    return tuple(anchor(word, position == 0) for position, word in enumerate(argv))


class Module(NamedTuple):
    """A command of the form `python -m NAME`, taken apart."""

    python: tuple[str, ...]
    name: str
    arguments: tuple[str, ...]

    @property
    def package(self) -> str:
        return self.name.partition(".")[0]


def module_in(argv: Sequence[str]) -> Module | None:
    is_python = False
    for position, word in enumerate(argv):
        if is_python and (flags := re.fullmatch(r"-([bBdEIOPqsSuv]*)m(.*)", word)):
            rest = (*filter(None, [flags[2]]), *argv[position + 1 :])
            python = (*argv[:position], *(f"-{flag}" for flag in flags[1]))
            return Module(python, rest[0], rest[1:]) if rest else None
        is_its_option = is_python and (word.startswith("-") or argv[position - 1] in ("-X", "-W"))
        is_python = is_its_option or bool(re.fullmatch(r"(python|pypy)[\d.]*t?", os.path.basename(word)))
    return None


def _wrapped_modules(argv: Sequence[str]) -> list[str]:
    """The packages that a wrapper script, or the text after `sh -c`, may start with `python -m`."""
    text = shlex.join(argv)
    if script := script_in(argv):
        with contextlib.suppress(OSError), script.open(errors="replace") as file:
            text += " " + file.read(_WRAPPER_CHARACTERS)
    return re.findall(r"""[\s'"]-[bBdEIOqsSuv]*m\W*(\w+)""", text)


def _has_module(folder: str | Path, package: str) -> bool:
    return any(os.path.exists(os.path.join(folder, package + end)) for end in (".py", "/"))


def variables_at(top: Path, argv: Sequence[str], cwd: str, environment: dict[str, str]) -> dict[str, str]:
    """For a command that was typed in `cwd` and starts in `top`. `python -m` must still find its module."""
    variables, module = environment | {"PWD": str(top)}, module_in(argv)
    if module and _has_module(cwd, module.package):
        variables["PYTHONPATH"] = os.pathsep.join(filter(None, (cwd, environment.get("PYTHONPATH"))))
    return variables


def script_in(argv: Sequence[str]) -> Path | None:
    """The first file among the arguments, or else the program."""
    return next(
        (Path(word) for word in (*argv[1:], argv[0]) if os.path.isabs(word) and os.path.isfile(word)), None
    )


def handshake_of(argv: Sequence[str], **declared: Any) -> dict[str, Any]:
    module = module_in(argv)
    script = None if module else script_in(argv)
    version = "sha256:" + hashlib.sha256(script.read_bytes()).hexdigest()[:12] if script else "unknown"
    name = script.name if script else " ".join(map(secrets_in([shlex.join(argv)]).in_command, argv[:3]))
    return {
        "name": module.name if module else name,
        "version": version,
        "contract_versions": ["1.0"],
        **declared,
    }


@dataclass(frozen=True)
class Launch:
    cwd: str
    """Where the user typed the command."""
    timeout: float
    may_flood: bool = True
    """False where standard output is the answer."""
    shuns_workspace: bool = False
    """No module of the workspace may stand in for one of the command's own."""
    input_file: str = os.devnull

    def __call__(self, argv: Sequence[str], top: Path, environment: dict[str, str]) -> Finished:
        variables = variables_at(top, argv, self.cwd, environment)
        start = partial(
            processes.run_once,
            cwd=str(top),
            timeout=self.timeout,
            may_flood=self.may_flood,
            input_file=self.input_file,
        )
        if self.shuns_workspace and (module := module_in(argv)):
            argv = (*module.python, "-c", _RUN_MODULE, module.name, *module.arguments)
        elif self.shuns_workspace and any(_has_module(top, name) for name in _wrapped_modules(argv)):
            finished = start(argv, environment=variables | {"PYTHONSAFEPATH": "1"})
            # This also hides a folder that the wrapper has changed to, which then is not the workspace.
            if b"No module named" not in finished.stderr:
                return finished
        return start(argv, environment=variables)

    def ending(self, finished: Finished) -> str:
        if finished.code is None:
            return f"did not end within {self.timeout:g} s (--timeout)"
        if finished.is_too_long and not self.may_flood:
            return f"printed more than the limit of {limits.ANSWER_BYTES // limits.MIB} MiB"
        return processes.describe_exit(finished.code)


def output_of(finished: Finished) -> str:
    """For the end of a message."""
    streams = (("Standard output", finished.stdout), ("Standard error", finished.stderr))
    texts = {name: plain(data).strip() for name, data in streams if data.strip()}
    return "".join(f" {name}: {_ends_of(text)!r}" for name, text in texts.items())


def _ends_of(text: str) -> str:
    half = _SHOWN_CHARACTERS // 2
    return text if len(text) <= _SHOWN_CHARACTERS else f"{text[:half]} … {text[-half:]}"


class OneShotConnection:
    def __init__(
        self,
        handshake: dict[str, Any],
        answer: Callable[[Message, Path, dict[str, str]], tuple[Answer, bytes]],
        environment: dict[str, str],
    ) -> None:
        self._handshake, self._answer, self._environment, self._log = handshake, answer, environment, b""

    def ask(self, message: Message) -> Answer:
        if message.method == "handshake":
            return Result(self._handshake)
        named = message.params.get("workspace_id")
        if not (isinstance(named, str) and re.fullmatch("[a-z0-9-]+", named)):
            raise Doubt("a command is run in a workspace, and the request names none")
        top = Path(self._environment["PRD_WORKSPACES"], named)
        answer, self._log = self._answer(message, top, self._environment)
        return answer

    def stderr_tail(self) -> str:
        return self._log[-limits.STDERR_TAIL_BYTES :].decode(errors="replace")

    def close(self) -> None:
        """Nothing outlives a request."""

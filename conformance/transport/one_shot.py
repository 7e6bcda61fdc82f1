"""What the transports share that start a command afresh for each request, at the workspace's top."""

import hashlib
import os
import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from conformance import limits
from conformance.model.paths import POLICY_FILE
from conformance.transport import Answer, Message, Result, Target, processes
from conformance.transport.processes import Finished
from conformance.transport.secret_places import secrets_in

_SHOWN_CHARACTERS = 600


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


def script_in(argv: Sequence[str]) -> Path | None:
    """The first file among the arguments, or else the program."""
    return next(
        (Path(word) for word in (*argv[1:], argv[0]) if os.path.isabs(word) and os.path.isfile(word)), None
    )


def handshake_of(argv: Sequence[str], **declared: Any) -> dict[str, Any]:
    script = script_in(argv)
    version = "sha256:" + hashlib.sha256(script.read_bytes()).hexdigest()[:12] if script else "unknown"
    name = script.name if script else " ".join(map(secrets_in([shlex.join(argv)]).in_command, argv[:3]))
    return {"name": name, "version": version, "contract_versions": ["1.0"], **declared}


@dataclass(frozen=True)
class Launch:
    cwd: str
    """Where the user typed the command."""
    timeout: float

    def __call__(self, argv: Sequence[str], top: Path, environment: dict[str, str]) -> Finished:
        variables = environment | {"PWD": str(top)}
        module = argv[argv.index("-m") + 1].partition(".")[0] if "-m" in argv[:-1] else ""
        if module and any(os.path.exists(os.path.join(self.cwd, module + end)) for end in (".py", "/")):
            variables["PYTHONPATH"] = os.pathsep.join(filter(None, (self.cwd, environment.get("PYTHONPATH"))))
        return processes.run_once(argv, str(top), variables, self.timeout)

    def ending(self, finished: Finished) -> str:
        if finished.code is None:
            return f"did not end within {self.timeout:g} s (--timeout)"
        return processes.describe_exit(finished.code)


def output_of(finished: Finished) -> str:
    """For the end of a message."""
    streams = (("Standard output", finished.stdout), ("Standard error", finished.stderr))
    texts = {name: data.decode(errors="replace").strip() for name, data in streams if data.strip()}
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
        top = Path(self._environment["PRD_WORKSPACES"], message.params["workspace_id"])
        answer, self._log = self._answer(message, top, self._environment)
        return answer

    def ask_together(self, messages: Sequence[Message]) -> list[Answer]:
        return list(map(self.ask, messages))

    def stderr_tail(self) -> str:
        return self._log[-limits.STDERR_TAIL_BYTES :].decode(errors="replace")

    def close(self) -> None:
        """Nothing outlives a request."""

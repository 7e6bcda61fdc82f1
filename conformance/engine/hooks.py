"""The user's commands that tell a service of each workspace: that it is there, has changed, and is going."""

import contextlib
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from conformance import limits
from conformance.errors import Blocked, UsageError
from conformance.model.capabilities import Abilities
from conformance.model.settings import REPOSITORY_VARIABLE
from conformance.printing import plain
from conformance.transport import Target, processes
from conformance.transport.attachment import Attachment
from conformance.transport.concealment import NO_SECRETS, Secrets

OPTIONS = {
    "--setup-command": "Run this in a shell for each new workspace, whose path is $PRD_WORKSPACE_PATH.",
    "--refresh-command": "Run this after a workspace's files change. Some cases skip it on purpose.",
    "--teardown-command": "Run this before a workspace is removed.",
}
SETUP, REFRESH, TEARDOWN = OPTIONS
_OWED = ".teardown"
_SHOWN_LINES = 12


def variables(top: Path) -> dict[str, str]:
    return {"PRD_WORKSPACE_ID": top.name, "PRD_WORKSPACE_PATH": str(top), "PRD_WORKSPACES": str(top.parent)}


@dataclass(frozen=True)
class Hooks:
    commands: Mapping[str, str]
    """By option."""
    cwd: str = "."
    timeout: float = limits.CALL_SECONDS
    secrets: Secrets = NO_SECRETS

    def run(self, option: str, top: Path, scratch: Path) -> None:
        """Through a shell, so that a command can use the variables. They are never put into its text."""
        inherited = {
            name: text for name, text in os.environ.items() if not REPOSITORY_VARIABLE.fullmatch(name)
        }
        environment = inherited | variables(top) | {processes.MARK: str(scratch)}
        argv = ("/bin/sh", "-c", f"exec 1>&2; {self.commands[option]}")
        done = processes.run_once(argv, self.cwd, environment, self.timeout)
        if done.code == 0:
            return
        is_hang = done.code is None
        ending = (
            f"outlasted --timeout ({self.timeout:g} s)"
            if is_hang
            else processes.describe_exit(done.code or 0)
        )
        lines = (
            self.secrets.end(plain(done.stderr).encode(), limits.STDERR_TAIL_BYTES)
            .strip()
            .splitlines()[-_SHOWN_LINES:]
        )
        output = f"Its output ends with: {' | '.join(lines)}" if lines else "It wrote nothing."
        raise Blocked(f"{option} {ending} for the workspace {top.name}. {output}")


class Hooked:
    """A target with hooks. In all else it is the target inside."""

    def __init__(self, target: Target, hooks: Hooks) -> None:
        self._target, self.hooks = target, hooks

    def __reduce__(self) -> tuple[Any, ...]:
        return Hooked, (self._target, self.hooks)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._target, name)

    @property
    def abilities(self) -> Abilities:
        return replace(self._target.abilities, has_index=bool(self.hooks.commands.keys() & {SETUP, REFRESH}))

    @property
    def arguments(self) -> tuple[str, ...]:
        conceal = self.hooks.secrets.in_command
        words = (
            word for option, command in self.hooks.commands.items() for word in (option, conceal(command))
        )
        return (*self._target.arguments, *words)


def with_hooks(attachment: Attachment, given: Mapping[str, str | None]) -> Target:
    """The attachment's target, with whichever hooks are given."""
    commands = {option: command for option in OPTIONS if (command := given.get(option)) is not None}
    for option, command in commands.items():
        if not command.strip():
            raise UsageError(f"{option} is empty")
    target, hooks = (
        attachment.target(),
        Hooks(commands, attachment.cwd, attachment.timeout, attachment.secrets),
    )
    return Hooked(target, hooks) if commands else target


def with_hooks_of(given: Target, target: Target) -> Target:
    return Hooked(target, given.hooks) if isinstance(given, Hooked) else target


class Registration:
    """What the hooks have been told of one workspace. Each method returns at once if there is no hook."""

    def __init__(self, target: Target, scratch: Path, top: Path) -> None:
        self._hooks = target.hooks if isinstance(target, Hooked) else Hooks({})
        self._scratch, self._top = scratch, top
        self._owed = scratch / f"{top.name}{_OWED}"
        """On disk, so that the run can still tear down what a killed worker had set up."""
        self.is_set_up = False

    @property
    def due(self) -> str | None:
        """The hook that `update` would run."""
        option = REFRESH if self.is_set_up or SETUP not in self._hooks.commands else SETUP
        return option if option in self._hooks.commands else None

    def update(self) -> None:
        """Before the first call about the workspace, and before the first after each change to it."""
        option = self.due
        if not self.is_set_up and TEARDOWN in self._hooks.commands:
            self._owed.write_bytes(os.fsencode(self._top))
        self.is_set_up = True
        if option:
            self._hooks.run(option, self._top, self._scratch)

    def end(self) -> None:
        """While the workspace is still there."""
        if TEARDOWN in self._hooks.commands and self._owed.exists():
            self._owed.unlink()
            self._hooks.run(TEARDOWN, self._top, self._scratch)


def settle(target: Target, scratch: Path) -> None:
    """Tears down what a run that ended early has left. The cause of that end is the one to report."""
    if owed := sorted(scratch.glob(f"*/*{_OWED}")):
        processes.kill_marked(str(scratch))
    with contextlib.suppress(Blocked):
        for note in owed:
            Registration(target, note.parent, Path(os.fsdecode(note.read_bytes()))).end()

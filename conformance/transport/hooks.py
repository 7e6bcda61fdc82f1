"""The user's commands that tell a service of each workspace: that it is there, has changed, and is going."""

import contextlib
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from conformance import limits
from conformance.errors import Blocked, UsageError
from conformance.model.settings import REPOSITORY_VARIABLE
from conformance.printing import plain
from conformance.transport import processes
from conformance.transport.concealment import NO_SECRETS, Secrets
from conformance.transport.processes import describe_exit

OPTIONS = {
    "--setup-command": "Run this in a shell for each new workspace, whose path is $PRD_WORKSPACE_PATH.",
    "--refresh-command": "Run this after a workspace's files change. Some cases skip it on purpose.",
    "--teardown-command": "Run this before a workspace is removed.",
}
SETUP, REFRESH, TEARDOWN = OPTIONS
_NOTE_SUFFIX = ".teardown"
_SHOWN_LINES = 12


def variables(top: Path) -> dict[str, str]:
    return {"PRD_WORKSPACE_ID": top.name, "PRD_WORKSPACE_PATH": str(top), "PRD_WORKSPACES": str(top.parent)}


@dataclass(frozen=True)
class Hooks:
    commands: Mapping[str, str] = field(default_factory=dict)
    """By option."""
    cwd: str = "."
    timeout: float = limits.CALL_SECONDS
    secrets: Secrets = NO_SECRETS

    def __post_init__(self) -> None:
        for option, command in self.commands.items():
            if not command.strip():
                raise UsageError(f"{option} is empty")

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
        ending = f"outlasted --timeout ({self.timeout:g} s)" if is_hang else describe_exit(done.code or 0)
        log = self.secrets.end(plain(done.stderr).encode(), limits.STDERR_TAIL_BYTES)
        lines = log.strip().splitlines()[-_SHOWN_LINES:]
        output = f"Its output ends with: {' | '.join(lines)}" if lines else "It wrote nothing."
        raise Blocked(f"{option} {ending} for the workspace {top.name}. {output}")


class Registration:
    """What the hooks have been told of one workspace. Each method returns at once if there is no hook."""

    def __init__(self, hooks: Hooks, scratch: Path, top: Path) -> None:
        self._hooks, self._scratch, self._top = hooks, scratch, top
        self._note = scratch / f"{top.name}{_NOTE_SUFFIX}"
        """This file says that a teardown is due, so that the run can do it for a worker that was killed."""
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
            self._note.write_bytes(os.fsencode(self._top))
        self.is_set_up = True
        if option:
            self._hooks.run(option, self._top, self._scratch)

    def end(self) -> None:
        """While the workspace is still there."""
        if TEARDOWN in self._hooks.commands and self._note.exists():
            self._note.unlink()
            self._hooks.run(TEARDOWN, self._top, self._scratch)


def tear_down_the_rest(hooks: Hooks, scratch: Path) -> None:
    """Tears down what a run that ended early has left. The cause of that end is the one to report."""
    if notes := sorted(scratch.glob(f"*/*{_NOTE_SUFFIX}")):
        processes.kill_marked(str(scratch))
    with contextlib.suppress(Blocked):
        for note in notes:
            Registration(hooks, note.parent, Path(os.fsdecode(note.read_bytes()))).end()

"""Any command that verifies a change. Its answer is its exit code; the witnesses tell the rest."""

import shlex
from dataclasses import dataclass
from pathlib import Path

from conformance.ecosystems.language import languages
from conformance.errors import Blocked, NotCovered, UsageError
from conformance.generate.draw import Context, draw_cases
from conformance.generate.projects.plain import plain_run
from conformance.model import effects
from conformance.model import steps as s
from conformance.model.capabilities import Abilities, Capabilities
from conformance.model.world import World
from conformance.transport import Answer, Death, Message, Result
from conformance.transport.attachment import Attachment, split_command
from conformance.transport.concealment import NO_SECRETS, Secrets
from conformance.transport.one_shot import Launch, OneShotConnection, anchored, handshake_of, output_of
from conformance.workspace.builder import Workspace
from conformance.workspace.scratch import require_toolchain


def attach(given: Attachment) -> "VerifierTarget":
    known = ", ".join(languages())
    if not given.ecosystems:
        raise UsageError(f"--verify-command needs --ecosystem, which is one of {known}")
    if strange := set(given.ecosystems) - languages().keys():
        raise UsageError(f"--ecosystem: there is no {min(strange)!r}; there are {known}")
    baseline = (
        () if given.baseline_command is None else split_command("--baseline-command", given.baseline_command)
    )
    # A folder such as tests/ is the workspace's own.
    commands = (anchored(argv, given.cwd, with_folders=False) for argv in (given.argv(), baseline))
    ecosystems, launch = tuple(dict.fromkeys(given.ecosystems)), Launch(given.cwd, given.timeout)
    return VerifierTarget(
        next(commands), next(commands), ecosystems, launch, given.arguments(), given.workspaces
    )


@dataclass(frozen=True)
class VerifierTarget:
    argv: tuple[str, ...]
    baseline: tuple[str, ...]
    ecosystems: tuple[str, ...]
    launch: Launch
    arguments: tuple[str, ...]
    workspaces: Path | None
    name = "verify-command"
    abilities = Abilities(speaks_wire=False, passes=(), level="core")
    secrets: Secrets = NO_SECRETS

    def connect(self, environment: dict[str, str]) -> OneShotConnection:
        declared = {"roles": ["executor"], "analysis": ["own"], "ecosystems": list(self.ecosystems)}
        handshake = handshake_of(self.argv, **declared, needs_baseline=bool(self.baseline))
        return OneShotConnection(handshake, self._answer, environment)

    def argv_for(self, message: Message) -> tuple[str, ...]:
        return self.baseline if message.params.get("baseline") else self.argv

    def _answer(self, message: Message, top: Path, environment: dict[str, str]) -> tuple[Answer, bytes]:
        finished = self.launch(self.argv_for(message), top, environment)
        log = finished.stdout + finished.stderr
        if finished.code is None:
            return Death(f"the command {self.launch.ending(finished)}", is_hang=True), log
        return Result({"exit_code": finished.code}), log

    def tried_out(self, folder: Path, environment: dict[str, str]) -> "VerifierTarget":
        """A command that cannot pass a harmless change is set up wrongly, and would prove nothing."""
        for ecosystem in self.ecosystems:
            workspace = Workspace(folder, f"try-{ecosystem}")
            try:
                self._try(ecosystem, workspace, environment)
            except NotCovered:
                continue  # Its cases will say so.
            finally:
                workspace.empty()
        return self

    def _try(self, ecosystem: str, workspace: Workspace, environment: dict[str, str]) -> None:
        declared = Capabilities(("executor",), ("own",), (ecosystem,), transport=self.abilities)
        world = World()
        for step in draw_cases(plain_run, Context("", "", declared), 0, 1)[0].steps:
            effects.apply(world, step)
            argv = self.baseline if isinstance(step, s.Baseline) else self.argv * isinstance(step, s.Execute)
            if argv:
                require_toolchain(world, self.ecosystems)
                workspace.become(world.copy())
                if (finished := self.launch(argv, workspace.top, environment)).code != 0:
                    raise Blocked(
                        f"{shlex.join(argv)} {self.launch.ending(finished)} in a small {ecosystem} project "
                        f"whose tests all pass.{output_of(finished)}"
                    )

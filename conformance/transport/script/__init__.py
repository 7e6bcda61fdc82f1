"""A planner script in a format of its own, which starts once for each plan."""

import codecs
import os
import re
import shlex
import shutil
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec

from conformance.errors import Blocked, UsageError
from conformance.model.capabilities import BINDINGS, Abilities
from conformance.model.core_paths import Form
from conformance.model.world import World
from conformance.transport import Answer, Death, Message, Refusal, Result, scripts
from conformance.transport.attachment import Attachment
from conformance.transport.concealment import NO_SECRETS, Secrets
from conformance.transport.decoding import Misframed, decode
from conformance.transport.one_shot import (
    TRACEBACK,
    Launch,
    OneShotConnection,
    anchored,
    handshake_of,
    module_in,
    output_of,
    script_in,
)
from conformance.transport.processes import Finished
from conformance.transport.script import flags, probes
from conformance.transport.script.binding import Binding, parse, search
from conformance.transport.script.learning import learn
from conformance.workspace.builder import Workspace

_HOME = ".prd_plugin/scripts"
"""Where a script is delivered to."""
# A clock that is read to the second has moved by then.
_TICK_SECONDS = 1.05


def attach(given: Attachment) -> "ScriptTarget":
    binding = parse(given.tables.get("script", {}))
    for source in binding.copy or ():
        if not os.path.exists(os.path.join(given.cwd, source)):
            raise UsageError(f"[script]: copy: there is no {source}")
    argv = anchored(given.argv(), given.cwd, with_folders=True)
    # A module that is copied is meant to be found in the workspace.
    module, tops = module_in(argv), {Path(place).parts[0] for place in (binding.copy or {}).values()}
    is_copied = module and tops & {module.package, f"{module.package}.py"}
    launch = Launch(given.cwd, given.timeout, may_flood=False, shuns_workspace=not is_copied)
    return ScriptTarget(argv, binding, launch, given.arguments(), given.workspaces, given.tell)


@dataclass(frozen=True)
class ScriptTarget:
    argv: tuple[str, ...]
    binding: Binding
    launch: Launch
    arguments: tuple[str, ...]
    workspaces: Path | None
    tell: Callable[[str], None]
    name = "plan-command"
    secrets: Secrets = NO_SECRETS

    @property
    def abilities(self) -> Abilities:
        copies = tuple(f"/{place.rstrip('/')}" for place in self._copies.values())
        return Abilities(
            speaks_wire=False,
            level="core",
            passes=tuple(key for key in BINDINGS if getattr(self.binding, key)),
            binding=tuple(map(self.secrets.in_command, self.binding.lines().values())),
            ignored=(*copies, "__pycache__/") if copies else (),
            # To honour no form at all is to ignore core_paths.
            core_forms=self.binding.core_paths or ("exact",),
            states_order=bool(self.binding.order),
        )

    @cached_property
    def _copies(self) -> dict[Path, str]:
        return {Path(self.launch.cwd, source): place for source, place in (self.binding.copy or {}).items()}

    def connect(self, environment: dict[str, str]) -> OneShotConnection:
        return OneShotConnection(handshake_of(self.argv, roles=["planner"]), self._answer, environment)

    def argv_for(self, message: Message) -> tuple[str, ...]:
        """A file that is copied is run from its copy."""
        argv = list(self.argv)
        for position, word in enumerate(argv):
            for source, place in self._copies.items():
                if Path(word).is_relative_to(source):
                    argv[position] = f"./{place / Path(word).relative_to(source)}"
        return self.binding.command(argv, message.params)

    def _run(self, params: dict[str, Any], top: Path, environment: dict[str, str]) -> Finished:
        for source, place in self._copies.items():
            if not (copy := top / place).exists():
                copy.parent.mkdir(parents=True, exist_ok=True)
                (shutil.copytree if source.is_dir() else shutil.copy)(source, copy)
        return self.launch(self.argv_for(Message("plan", params)), top, environment)

    def _answer(self, message: Message, top: Path, environment: dict[str, str]) -> tuple[Answer, bytes]:
        finished = self._run(message.params, top, environment)
        return self.read(finished, top), finished.stderr

    def read(self, finished: Finished, top: Path) -> Answer:
        """A plan is a plan whatever the exit code, since a script may use that to tell its strategy."""
        code, refusals, document = finished.code, self.binding.refusals, self._document(finished)
        if not isinstance(document, Death) and code not in (refusals or ()):
            if plan := self.binding.read(document, str(top)):
                return Result(plan, printed=finished.stdout.decode("utf-8-sig"))
        elif isinstance(document, Death) and (not code or code < 0 or finished.is_too_long):
            return document
        words = f"the script {self.launch.ending(finished)} and gave no plan.{output_of(finished)}"
        if code and refusals is not None and code not in refusals:
            return Death(words)
        return Refusal("traceback" if TRACEBACK.search(finished.stderr) else f"exit code {code}", words)

    def _document(self, finished: Finished) -> Any:
        ending, output = self.launch.ending(finished), finished.stdout.removeprefix(codecs.BOM_UTF8)
        if finished.code is None:
            return Death(f"the script {ending}.{output_of(finished)}", is_hang=True)
        if finished.is_too_long:
            return Death(f"the script {ending}.")
        try:
            return decode(output)
        except Misframed as error:
            if not output.strip():
                advice = scripts.advice(self.argv, self.launch.cwd)
                cause = f"{ending} and printed nothing on standard output{advice}"
            elif error.__cause__ is None:
                cause = f"printed what cannot be read: {error}"
            elif re.search(rb'\{\s*"', output):
                cause = "printed other text beside its JSON on standard output: log to standard error"
            else:
                cause = f"{ending} and printed no JSON: it may need a flag such as --json"
            return Death(f"the script {cause}.{output_of(finished)}")

    def probe(
        self,
        name: str | World,
        folder: Path,
        environment: dict[str, str],
        params: dict[str, Any] | None = None,
    ) -> tuple[Finished, Path]:
        world = probes.world_of(name) if isinstance(name, str) else name
        workspace = Workspace(folder, "probe")
        world.excludes = self.abilities.ignored
        try:
            workspace.become(world)
            return self._run(params or {}, workspace.top, environment), workspace.top
        finally:
            workspace.empty()

    def tried_out(self, folder: Path, environment: dict[str, str]) -> "ScriptTarget":
        target, first = self._located(folder, environment)
        answers, later = {"edit": first}, time.monotonic() + _TICK_SECONDS
        is_given = all(
            getattr(self.binding, key) for key in ("strategy", "changed", "hashes", "impact", "full")
        )
        for name in () if is_given else probes.NAMES[1:]:
            time.sleep(
                max(0, later - time.monotonic())
                if name == probes.NAMES[-1] and not self.binding.hashes
                else 0
            )
            finished = target.probe(name, folder, environment)[0]
            if not isinstance(document := target._document(finished), Death):
                answers[name] = document
            elif not finished.code:
                raise Blocked(f"for the probe {name!r}, {document.cause}")
        binding = learn(target.binding, answers)
        # A script that is always full shows no dialect.
        if binding.core_paths is None and binding.meaning_of(search(binding.strategy, first)) != "full":
            forms = replace(target, binding=binding)._honoured_forms(folder, environment)
            binding = msgspec.structs.replace(binding, core_paths=forms)
        found = flags.learn(replace(target, binding=binding), folder, environment)
        binding = msgspec.structs.replace(binding, **found)
        for key, line in binding.lines().items():
            if getattr(self.binding, key) is None:
                self.tell(line)
        return replace(target, binding=binding)

    def _honoured_forms(self, folder: Path, environment: dict[str, str]) -> tuple[Form, ...]:
        def gives_full(entry: str, edited: str) -> bool:
            answer = self.read(*self.probe(probes.world_with_core(entry, edited), folder, environment))
            return isinstance(answer, Result) and answer.value["strategy"] == "full"

        forms: list[Form] = []
        for form, uses in probes.FORMS.items():
            if form.removeprefix("top-level ") not in forms and any(gives_full(*use) for use in uses):
                forms.append(form)
        return tuple(forms)

    def _located(self, folder: Path, environment: dict[str, str]) -> tuple["ScriptTarget", Any]:
        """The script as it must be run to see the workspace, and its answer to one edit.

        A delivered script may find the repository from its own place, and then works only as a copy.
        """
        script, ways = script_in(self.argv), [self]
        if script and self.binding.copy is None:
            is_delivered = script.parent.match(_HOME)
            source, place = (script.parent, _HOME) if is_delivered else (script, f"{_HOME}/{script.name}")
            copy = {
                os.path.relpath(source, self.launch.cwd)
                if source.is_relative_to(self.launch.cwd)
                else str(source): place
            }
            # Run where it is, a delivered one might go to work on the user's own repository.
            ways.insert(
                0 if is_delivered else 1,
                replace(self, binding=msgspec.structs.replace(self.binding, copy=copy)),
            )
        seen = []
        for way in ways:
            finished = way.probe("edit", folder, environment)[0]
            seen.append((way, way._document(finished)))
            if finished.code is None or probes.EDITED.encode() in finished.stdout.replace(b"\\/", b"/"):
                seen.reverse()
                break
        way, document = seen[0]
        if isinstance(document, Death):
            raise Blocked(f"{shlex.join(self.argv)}: {document.cause}")
        return way, document

"""How the tests and the fallback command of a workspace end when they are really run."""

from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from conformance.model import witnesses
from conformance.model.ecosystem import ecosystems
from conformance.model.endings import VARIED_FALLBACK_TEXT, ends_well
from conformance.model.expected.common import Doubt
from conformance.model.paths import name_of, to_bytes
from conformance.model.steps import WriteTest
from conformance.model.world import World


@dataclass(frozen=True)
class Command:
    arguments: tuple[str, ...]
    """What its witness records."""
    starts: bool
    passes: bool


@dataclass(frozen=True)
class Running:
    suite: dict[str, WriteTest]
    """The runner's whole suite."""
    command: Command | None
    """What a `full` outcome runs, unless that is the whole suite."""
    flakes: bool = False

    def failing(self) -> set[str]:
        return {
            path for path, test in self.suite.items() if not ends_well(test.behaviour, flakes=self.flakes)
        }

    def without_tests(self) -> set[str]:
        """They leave no witness. Whether an empty one fails a run is open."""
        return {path for path, test in self.suite.items() if test.behaviour in ("uncollectable", "empty")}


def ecosystem_of(world: World) -> str | None:
    marked = (name for name, each in ecosystems().items() if each.runner_files.keys() <= world.disk.keys())
    return next(marked, None)


def running(world: World, plan: dict[str, Any], tests: frozenset[str], declared: tuple[str, ...]) -> Running:
    fallback = plan["policy"]["fallback"]
    runs_suite = fallback == "full" or "policy_changed" in plan["reasons"]
    command = None if runs_suite else _command(world, fallback)
    if plan["strategy"] == "none" or (plan["strategy"] == "full" and command):
        return Running({}, command)
    return Running(_suite(world, tests, declared), command, world.flakes)


def _suite(world: World, tests: frozenset[str], declared: tuple[str, ...]) -> dict[str, WriteTest]:
    ecosystem = ecosystem_of(world)
    if ecosystem is None or ecosystem not in declared:
        raise Doubt("the executor does not bring this workspace's runner")
    runner = ecosystems()[ecosystem]
    files = {path: file for path, file in world.disk.items() if runner.is_collected(path)}
    suite = {path: file.test for path, file in files.items() if file.test and file.test.path == path}
    names = {name_of(path) for path in suite}
    settings = runner.runner_files.items()
    is_runnable = (
        len(files) == len(suite) == len(names) > 0
        and tests <= suite.keys()
        and all(world.disk[name].content == to_bytes(text) for name, text in settings)
        and all(
            test.ecosystem == ecosystem and world.disk.keys() >= set(test.imports) for test in suite.values()
        )
        and all(map(runner.can_run, suite))
        and runner.can_build({p: None if f.mode == "symlink" else f.content for p, f in world.disk.items()})
    )
    if not is_runnable:
        raise Doubt("the suite is empty, or has a file that the runner may not be able to run")
    setups = ((world.disk.get(path), to_bytes(text)) for path, text in runner.broken_setup.items())
    if any(file and file.content == broken for file, broken in setups):
        return {path: replace(test, behaviour="uncollectable") for path, test in suite.items()}
    return suite


def _command(world: World, argv: list[str]) -> Command:
    script = world.disk.get(witnesses.FALLBACK_SCRIPT)
    if argv[0] == witnesses.MISSING_PROGRAM:
        return Command(tuple(argv[1:]), starts=False, passes=False)
    if script and script.content in map(to_bytes, (witnesses.FALLBACK_TEXT, VARIED_FALLBACK_TEXT)):
        for launcher in (["sh", witnesses.FALLBACK_SCRIPT], ["./" + witnesses.FALLBACK_SCRIPT]):
            arguments = tuple(argv[len(launcher) :])
            # The superuser may execute a file that anyone at all may execute.
            starts = launcher[0] == "sh" or script.mode == "executable"
            if argv[: len(launcher)] == launcher and arguments and (starts or script.permissions == 0o644):
                return Command(
                    arguments, starts, passes=starts and ends_well(arguments[0], flakes=world.flakes)
                )
    raise Doubt("the fallback command is not one whose ending is known")

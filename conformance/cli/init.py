"""`conformance init`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import msgspec

from conformance import limits
from conformance.cli import options
from conformance.cli.configuration import FILE_NAME, Configuration, read_document
from conformance.cli.target import make_target, name_of
from conformance.errors import Blocked, UsageError
from conformance.transport.attachment import PLANNER, WAYS, options_in

if TYPE_CHECKING:
    from conformance.transport import Target
    from conformance.transport.runtime.calls import OwnCall
    from conformance.transport.script import ScriptTarget

_SERVICES = ("--mcp", "--mcp-url", "--serve", "--url")
_ECOSYSTEM = "pytest"


@click.command(params=[*options.WAYS, options.BASELINE, options.WORKSPACES, options.TIMEOUT])
@click.option(
    "--openapi", metavar="FILE|PATH", help="The service's OpenAPI document. [default: /openapi.json]"
)
@click.option(
    "--header", "headers", multiple=True, metavar="NAME:VALUE", help="Send this with every HTTP request."
)
@click.option(
    "--ecosystem",
    "ecosystems",
    multiple=True,
    metavar="NAME",
    help=f"A test runner that the executor can drive. [default: {_ECOSYSTEM}]",
)
@click.option("--force", is_flag=True, help=f"Update a {FILE_NAME} that is there, and keep its other keys.")
def command(openapi: str | None, force: bool, **given: Any) -> None:
    """Learn how an implementation is called, try that, and write it to conformance.toml.

    For a planner script that is its format and flags. For a service it is the table [calls], which is drafted
    from its MCP tools or its OpenAPI document. After that, a bare `conformance run` judges it.
    """
    from conformance.cli import init_file
    from conformance.engine.session import open_session
    from conformance.files import write_atomically
    from conformance.report.terminal import say

    path, ways = Path(FILE_NAME), [option for option in WAYS if given[name_of(option)] is not None]
    executors = [option for option in ways if option != PLANNER]
    if not ways:
        raise UsageError(f"give one of {', '.join(WAYS)}")
    if executors[1:]:
        raise UsageError(f"give only one of {' and '.join(executors)}")
    if openapi and executors not in (["--serve"], ["--url"]):
        raise UsageError("--openapi needs --serve or --url")
    if path.exists() and not force:
        raise UsageError(f"{path} is there already; --force updates it")
    earlier = path.exists() and read_document(path)
    own = {key: given[key] for key in ("plan_command", "timeout")} if executors else given
    planner, lines = _learned_script(make_target(**own)) if PLANNER in ways else (None, {})
    flags = [line for key, line in lines.items() if key in ("base", "files", "release")]
    if planner and not executors:
        text = init_file.for_script(_options_of(planner, given), lines)
    else:
        ecosystems = given["ecosystems"] or (_ECOSYSTEM,)
        calls = _drafted(executors[0], given | {"ecosystems": ecosystems}, planner, openapi)
        if calls or "--ecosystem" in WAYS[executors[0]].takes:
            given["ecosystems"] = ecosystems
        tables = msgspec.to_builtins({"script": planner and planner.binding, "calls": calls})
        target = make_target(**given, config=Configuration(tables={k: v for k, v in tables.items() if v}))
        try:
            with open_session(target) as session:
                outcome = [
                    line for line in session.capabilities.transport.binding if line.startswith("outcome.")
                ]
        except Blocked:
            for line in init_file.for_executor({}, (), (), calls).splitlines()[3:]:
                say(line, label="DRAFT")
            raise
        learned = [*(f"script.{line}" for line in lines.values() if line not in flags), *outcome]
        text = init_file.for_executor(_options_of(target, given), flags, learned, calls)
    write_atomically(path, init_file.updated(path, text) if earlier else text)
    say(f"Wrote {path}. Look it over, commit it, and run: conformance run")


def _options_of(target: "Target", given: dict[str, Any]) -> dict[str, Any]:
    """By their keys in the file, which is to be committed and so holds no credential."""
    from conformance.transport.secret_places import revealed

    commands = {option[2:]: given[name_of(option)] for option in (*WAYS, "--baseline-command")}
    found: dict[str, Any] = {
        key: target.secrets.in_command(revealed(text), only_credentials=True)
        for key, text in commands.items()
        if text is not None
    }
    for name in ("ecosystem", "header", "workspaces"):
        if values := [value for option, value in options_in(target.arguments) if option == f"--{name}"]:
            found[name] = values if values[1:] else values[0]
    seconds = given["timeout"]
    return found | (
        {"timeout": int(seconds) if seconds.is_integer() else seconds}
        if seconds != limits.CALL_SECONDS
        else {}
    )


def _learned_script(given: "Target") -> tuple["ScriptTarget", dict[str, str]]:
    """The script as it was learned, and its lines of `[script]` by key."""
    from conformance.engine.session import open_session
    from conformance.model.capabilities import BINDINGS
    from conformance.model.world import World
    from conformance.report.terminal import say
    from conformance.transport.script import ScriptTarget, flags
    from conformance.transport.script.binding import toml

    with open_session(given) as session:
        target, trial = session.scratch.target, (session.scratch.folder, session.harness.environment(World()))
        assert isinstance(target, ScriptTarget)
        text, lines = flags.help_of(target, *trial), target.binding.lines()
        for key in BINDINGS:
            if offer := flags.working_offer(key, text, target, *trial):
                lines[key] = f"{key} = {toml(offer)}"
            elif offer := next(flags.offers(key, text), None):
                lines[key] = (
                    f"# {key} = {toml(offer)}  # --help shows it, but it did not work when it was tried"
                )
            say(
                lines.get(key, f"# {key}: --help shows no way to pass it, so it will not be covered"),
                label="FLAG",
            )
    return target, lines


def _drafted(
    option: str, given: dict[str, Any], planner: "Target | None", openapi: str | None
) -> dict[str, "OwnCall"]:
    """None are needed for a command, or for a service that speaks the contract's protocol."""
    from conformance.drafting.offer import operations_of
    from conformance.drafting.trial import Service, draft
    from conformance.engine.harness import Harness, Scratch
    from conformance.report.terminal import say

    if option not in _SERVICES:
        return {}
    # With any call at all, the options are checked as those of a service with calls of its own.
    anything = {"execute": {"tool": "any"} if "mcp" in option else {"route": "GET /"}}
    alone: dict[str, Any] = given | {"plan_command": None}
    target: Any = make_target(**alone, config=Configuration(tables={"calls": anything}))
    scratch = Scratch.make(target.deployment.server)
    try:
        if (operations := operations_of(harness := Harness(scratch), openapi)) is None:
            return {}
        service = Service(harness, operations, planner, given["ecosystems"][0], given["timeout"])
        return draft(service, lambda line: say(line, label="TRIED"))
    except Blocked as error:
        raise Blocked(target.secrets.conceal(str(error))) from None
    finally:
        scratch.clear()

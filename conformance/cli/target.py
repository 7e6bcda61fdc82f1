"""From the options that name an implementation to its target."""

import os
import shlex
import sys
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path

from conformance import limits
from conformance.cli.configuration import FILE_NAME, Configuration
from conformance.errors import UsageError
from conformance.model.capabilities import Level
from conformance.report.terminal import say
from conformance.transport import Target, hooks
from conformance.transport.attachment import FOR_RUNTIMES, PLANNER, WAYS, Attachment
from conformance.transport.headers import parse_header
from conformance.transport.secret_places import revealed

# -P keeps a module in the user's folder from standing in for one of ours.
REFERENCE = (sys.executable, "-P", "-m", "reference_executor", "serve")


def make_target(
    *,
    workspaces: Path | None = None,
    timeout: float = limits.CALL_SECONDS,
    headers: Sequence[str] = (),
    ecosystems: Sequence[str] = (),
    baseline_command: str | None = None,
    level: Level | None = None,
    config: Configuration | None = None,
    reference: bool = False,
    reference_command: Sequence[str] = REFERENCE,
    others: Sequence[str] = (),
    is_quiet: bool = False,
    **ways: str | None,
) -> Target:
    """`ways` has the value of each option in WAYS, and of each hook, under click's name for it.

    `others` are further commands, whose secrets are concealed with the target's own.
    """
    config = config or Configuration()
    typed, ways = ways, {name: text and revealed(text) for name, text in ways.items()}
    baseline_command = baseline_command and revealed(baseline_command)
    named = {option: value for option in WAYS if (value := ways.get(name_of(option))) is not None}
    option = _chosen_way([*named, *["--reference"] * reference], config)
    value, is_paired = (
        named.get(option, shlex.join(reference_command)),
        PLANNER in named and option != PLANNER,
    )
    parsed = tuple(map(parse_header, headers))
    if len({header.name.lower() for header in parsed}) < len(parsed):
        raise UsageError("--header names one header twice")
    further = [("--header", header.shown) for header in parsed]
    further += [("--ecosystem", name) for name in ecosystems]
    further += [] if baseline_command is None else [("--baseline-command", baseline_command)]
    for name, _ in further:
        _require_use(name, option, is_runtime=option != PLANNER and (is_paired or "calls" in config.tables))
    file = config.path if config.path != Path(FILE_NAME) else None
    rest = {"--workspaces": workspaces, "--timeout": timeout != limits.CALL_SECONDS and f"{timeout:g}"}
    rest |= {"--level": level or "", "--config": file}
    shown = [*named.items(), *further, *((name, str(given)) for name, given in rest.items() if given)]

    def folder_of(option: str, value: str) -> str:
        """The paths in a command start from the file's folder if the file gave it."""
        is_from_file = config.options.get(name_of(option)) in (value, typed.get(name_of(option), value))
        return os.path.abspath(file.parent if file and is_from_file else ".")

    attachment = Attachment(
        option=option,
        value=value,
        cwd=folder_of(option, value),
        timeout=timeout,
        workspaces=workspaces and workspaces.resolve(),
        headers=parsed,
        ecosystems=tuple(ecosystems),
        baseline_command=baseline_command,
        tables=config.tables,
        shown=(*["--reference"] * reference, *chain(*shown)),
        level=level,
        tell=partial(_tell, is_quiet),  # A target is sent to workers, and a closure would not pickle.
        commands=tuple(filter(None, (*ways.values(), baseline_command, *others))),
        hooks={hook: text for hook in hooks.OPTIONS if (text := ways.get(name_of(hook))) is not None},
    )
    if is_paired:
        script = named[PLANNER]
        planner = replace(attachment, option=PLANNER, value=script, cwd=folder_of(PLANNER, script))
        attachment = replace(attachment, planner=planner)
    try:
        target = attachment.target()
    except UsageError as error:
        is_about_table = config.path and str(error).startswith("[")
        raise (UsageError(f"{config.path}: {error}") if is_about_table else error) from None
    if option == PLANNER and attachment.hooks:
        raise UsageError(f"{option} names a planner, which keeps no index, so it takes no hooks")
    return target


def _chosen_way(given: list[str], config: Configuration) -> str:
    """The option in WAYS that attaches the implementation or, of a pair, its executor."""
    chosen = [option for option in given if option != PLANNER] or given
    if len(chosen) > 1:
        raise UsageError(f"give only one of {' and '.join(chosen)}")
    if not chosen:
        where = f"{config.path} names none" if config.path else f"there is no {FILE_NAME} here"
        raise UsageError(
            f"nothing to judge: no option names an implementation, and {where}. "
            f"Give one of {', '.join(WAYS)}, or --reference for the bundled one"
        )
    return chosen[0].replace("--reference", "--command")


def _require_use(name: str, way: str, *, is_runtime: bool) -> None:
    """Refuses an option that this way to attach would ignore."""
    if name not in (*WAYS[way].takes, *FOR_RUNTIMES * is_runtime):
        takers = " or ".join(option for option in WAYS if name in WAYS[option].takes)
        beside = ", or a service with [calls] or with --plan-command" if name in FOR_RUNTIMES else ""
        raise UsageError(f"{name} needs {takers}{beside}")


def _tell(is_quiet: bool, line: str) -> None:
    if not is_quiet:
        say(line, label="LEARNED")


def name_of(option: str) -> str:
    return option.removeprefix("--").replace("-", "_")

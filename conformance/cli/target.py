"""From the options that name an implementation to its target."""

import os
import shlex
import sys
from collections.abc import Sequence
from dataclasses import replace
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
    typed, ways = ways, {name: text and revealed(text) for name, text in ways.items()}
    baseline_command = baseline_command and revealed(baseline_command)
    named = {option: value for option in WAYS if (value := ways.get(name_of(option))) is not None}
    chosen = [*named, *["--reference"] * reference]
    is_paired = PLANNER in chosen and len(chosen) > 1
    chosen = chosen[is_paired:]
    if len(chosen) > 1:
        raise UsageError(f"give only one of {' and '.join(chosen)}")
    if not chosen:
        where = f"{config.path} names none" if config and config.path else f"there is no {FILE_NAME} here"
        raise UsageError(
            f"nothing to judge: no option names an implementation, and {where}. "
            f"Give one of {', '.join(WAYS)}, or --reference for the bundled one"
        )
    option = chosen[0].replace("--reference", "--command")
    value = named.get(option, shlex.join(reference_command))
    parsed = tuple(map(parse_header, headers))
    if len({header.name.lower() for header in parsed}) < len(parsed):
        raise UsageError("--header names one header twice")
    further = [("--header", header.shown) for header in parsed] + [
        ("--ecosystem", name) for name in ecosystems
    ]
    further += [] if baseline_command is None else [("--baseline-command", baseline_command)]
    tables = config.tables if config else {}
    for name, _ in further:
        is_runtime = name in FOR_RUNTIMES and option != PLANNER and (is_paired or "calls" in tables)
        if not (is_runtime or name in WAYS[option].takes):
            beside = ", or a service with [calls] or with --plan-command" * (name in FOR_RUNTIMES)
            raise UsageError(
                f"{name} needs {' or '.join(o for o, way in WAYS.items() if name in way.takes)}{beside}"
            )
    file = config.path if config and config.path != Path(FILE_NAME) else None
    rest = {"--workspaces": workspaces, "--timeout": timeout != limits.CALL_SECONDS and f"{timeout:g}"}
    rest |= {"--level": level or "", "--config": file}
    shown = [*named.items(), *further, *((name, str(given)) for name, given in rest.items() if given)]

    def folder_of(option: str, value: str) -> str:
        in_file = config and config.options.get(name_of(option))
        is_from_file = in_file in (value, typed.get(name_of(option), value))
        return os.path.abspath(file.parent if file and is_from_file else ".")

    attachment = Attachment(
        option,
        value,
        folder_of(option, value),
        timeout,
        workspaces and workspaces.resolve(),
        parsed,
        tuple(ecosystems),
        baseline_command,
        tables,
        (*["--reference"] * reference, *chain(*shown)),
        level,
        lambda line: None if is_quiet else say(line, label="LEARNED"),
        tuple(filter(None, (*ways.values(), baseline_command, *others))),
        {hook: text for hook in hooks.OPTIONS if (text := ways.get(name_of(hook))) is not None},
    )
    if is_paired:
        script = named[PLANNER]
        planner = replace(attachment, option=PLANNER, value=script, cwd=folder_of(PLANNER, script))
        attachment = replace(attachment, planner=planner)
    try:
        target = attachment.target()
    except UsageError as error:
        raise (
            UsageError(f"{config.path}: {error}") if config and str(error).startswith("[") else error
        ) from None
    if option == PLANNER and attachment.hooks:
        raise UsageError(f"{option} names a planner, which keeps no index, so it takes no hooks")
    return target


def name_of(option: str) -> str:
    return option.removeprefix("--").replace("-", "_")

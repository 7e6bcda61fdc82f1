"""From the options that name an implementation to its target."""

import os
import shlex
import sys
from collections.abc import Sequence
from itertools import chain
from pathlib import Path

from conformance import limits
from conformance.cli.configuration import FILE_NAME, Configuration
from conformance.engine import hooks
from conformance.errors import UsageError
from conformance.model.capabilities import Level
from conformance.transport import Target
from conformance.transport.attachment import WAYS, Attachment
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
    **ways: str | None,
) -> Target:
    """`ways` has the value of each option in WAYS, and of each hook, under click's name for it."""
    typed, ways = ways, {name: text and revealed(text) for name, text in ways.items()}
    baseline_command = baseline_command and revealed(baseline_command)
    named = {option: value for option in WAYS if (value := ways.get(name_of(option))) is not None}
    chosen = [*named, *["--reference"] * reference]
    if len(chosen) > 1:
        raise UsageError(f"give only one of {' and '.join(chosen)}")
    if not chosen:
        where = f"{config.path} names none" if config and config.path else f"there is no {FILE_NAME} here"
        raise UsageError(
            f"nothing to judge: no option names an implementation, and {where}. "
            f"Give one of {', '.join(WAYS)}, or --reference for the bundled one"
        )
    option, value = next(iter(named.items()), ("--command", shlex.join(reference_command)))
    parsed = tuple(map(parse_header, headers))
    if len({header.name.lower() for header in parsed}) < len(parsed):
        raise UsageError("--header names one header twice")
    further = [("--header", header.shown) for header in parsed] + [
        ("--ecosystem", name) for name in ecosystems
    ]
    further += [] if baseline_command is None else [("--baseline-command", baseline_command)]
    for name, _ in further:
        if name not in WAYS[option].takes:
            raise UsageError(f"{name} needs {' or '.join(o for o, way in WAYS.items() if name in way.takes)}")
    file = config.path if config and config.path != Path(FILE_NAME) else None
    rest = {"--workspaces": workspaces, "--timeout": timeout != limits.CALL_SECONDS and f"{timeout:g}"}
    rest |= {"--level": level or "", "--config": file}
    shown = [*named.items(), *further, *((name, str(given)) for name, given in rest.items() if given)]
    is_from_file = (
        file and config and config.options.get(name_of(option)) in (value, typed.get(name_of(option), value))
    )
    attachment = Attachment(
        option,
        value,
        os.path.abspath(file.parent if file and is_from_file else "."),
        timeout,
        workspaces and workspaces.resolve(),
        parsed,
        tuple(ecosystems),
        baseline_command,
        config.tables if config else {},
        (*["--reference"] * reference, *chain(*shown)),
        level,
        _tell,
        tuple(filter(None, (*ways.values(), baseline_command))),
    )
    try:
        target = hooks.with_hooks(attachment, {hook: ways.get(name_of(hook)) for hook in hooks.OPTIONS})
    except UsageError as error:
        raise (
            UsageError(f"{config.path}: {error}") if config and str(error).startswith("[") else error
        ) from None
    if not target.abilities.speaks_wire and any(ways.get(name_of(hook)) for hook in hooks.OPTIONS):
        raise UsageError(f"{option} starts afresh for each call, so it takes no hooks")
    return target


def _tell(line: str) -> None:
    from conformance.report.terminal import say

    say(line, label="LEARNED")


def name_of(option: str) -> str:
    return option.removeprefix("--").replace("-", "_")

"""The options that several commands share. `configuration` gives them their values from conformance.toml."""

import math
import os
import re
import sys
from pathlib import Path
from typing import Any

import click
from click import Option

from conformance import limits
from conformance.transport import attachment, hooks

PATH = click.Path(path_type=Path)
FILE = click.Path(dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)
EXISTING_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
_SECONDS = {"": 1, "s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 7 * 86_400, "y": 365 * 86_400}


class Number(click.FloatRange):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if math.isnan(number := super().convert(value, param, ctx)):
            self.fail(f"{value} is not a number.", param, ctx)
        return number


class Duration(click.ParamType[float]):
    """A time such as `90s`, `1h30m` or `2y`, in seconds. A bare number counts seconds."""

    name = "time"

    def __init__(self, examples: str = "90s, 10m or 1h30m", least: float = 0, most: float = math.inf) -> None:
        self._examples, self._least, self._most = examples, least, most

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        number, text = r"[0-9]{1,9}(?:\.[0-9]{1,9})?", str(value).strip().lower()
        parts = re.findall(rf"({number}) ?([smhdwy]?)", text)
        seconds = sum(float(count) * _SECONDS[unit] for count, unit in parts)
        is_sound = re.fullmatch(rf"{number}|({number} ?[smhdwy] ?)+", text)
        if not (is_sound and self._least <= seconds <= self._most):
            self.fail(f"it must be a time such as {self._examples}", param, ctx)
        return seconds


def _parse_shard(_context: click.Context, _option: click.Parameter, text: str) -> tuple[int, int]:
    parts = re.fullmatch(r"([0-9]{1,6})/([0-9]{1,6})", text)
    if not parts or not 1 <= int(parts[1]) <= int(parts[2]):
        raise click.BadParameter("it must be I/N with I from 1 to N, such as 2/4")
    return int(parts[1]), int(parts[2])


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


WAYS = [Option([option], metavar=way.metavar, help=way.help) for option, way in attachment.WAYS.items()]
REFERENCE = Option(["--reference"], is_flag=True, help="Judge the bundled reference implementation.")
HEADER = Option(
    ["--header", "headers"],
    multiple=True,
    metavar="NAME:VALUE",
    help="Send this HTTP header. $VAR is read from the environment, and the value is never shown.",
)
BASELINE = Option(
    ["--baseline-command"],
    metavar="CMD",
    help="Run this before each change, for a tool that learns from a full run.",
)
WORKSPACES = Option(
    ["--workspaces"],
    type=EXISTING_FOLDER,
    help="Put the generated repositories in this folder, where a running server can find them.",
)
TIMEOUT = Option(
    ["--timeout"],
    type=Number(0, 86_400, min_open=True),
    default=limits.CALL_SECONDS,
    metavar="SECONDS",
    help=f"How long one call may take. [default: {limits.CALL_SECONDS:g}]",
)
TARGET = [
    *WAYS,
    REFERENCE,
    HEADER,
    Option(
        ["--ecosystem", "ecosystems"],
        multiple=True,
        metavar="NAME",
        help="A test runner that the executor can drive, such as pytest, if it has no handshake to say so.",
    ),
    BASELINE,
    Option(
        ["--level"],
        type=click.Choice(["core", "wire"]),
        help="core judges behaviour alone, and wire also the contract's format. [default: wire, if possible]",
    ),
    *(Option([option], metavar="CMD", help=text) for option, text in hooks.OPTIONS.items()),
    WORKSPACES,
    TIMEOUT,
    Option(["--name"], help="The implementation's name, for the verdict and the certificate."),
    Option(
        ["--build-version"],
        metavar="VERSION",
        help="The implementation's version, for the verdict and the certificate.",
    ),
]
"""Those that name an implementation, and say how it is attached."""
AGAINST = Option(
    ["--against"],
    multiple=True,
    metavar="CMD",
    help="The previous build's command or URL. Fail if the new build tests less or gives another hash.",
)
BUILDS = [*TARGET, AGAINST]

PROFILE = Option(
    ["--profile"],
    default="release",
    show_default=True,
    help="Which cases to play. smoke is quick, release earns a certificate, and soak is longer.",
)
REPORT = Option(
    ["--report", "folder"],
    type=FOLDER,
    default="conformance-report",
    show_default=True,
    help="Where the report goes.",
)
FILTERS = [
    Option(
        ["--rule", "rules"],
        multiple=True,
        metavar="ID",
        help="Judge only this rule, or those that match a pattern such as 'plan.*'.",
    ),
    Option(
        ["--min-confidence"],
        type=Number(0, 1),
        help="Judge only the rules whose confidence is at least this.",
    ),
]
KNOWN_FAILURES = Option(["--known-failures"], type=FILE, help="Excuse the failures that this file lists.")
REGISTRY = Option(
    ["--registry", "extra"],
    type=EXISTING_FOLDER,
    help="Add the profiles, scenarios and states in this folder.",
)
REPOSITORY = Option(
    ["--repository"],
    type=EXISTING_FOLDER,
    metavar="PATH",
    help="Judge a planner on a copy of this git repository's HEAD. With --profile, that is played too.",
)
JOBS = Option(
    ["--jobs"],
    type=click.IntRange(1, 256),
    default=_cores,
    metavar="N",
    help="How many cases to play at once. [default: one for each core]",
)
JSON = Option(["--json", "as_json"], is_flag=True, help="Print the result as one JSON object.")

JOB = [
    *BUILDS,
    PROFILE,
    Option(["--seed"], type=int, help="The same seed draws the same cases. [default: a fresh one]"),
    REPORT,
    *FILTERS,
    KNOWN_FAILURES,
    Option(
        ["--shard"],
        default="1/1",
        callback=_parse_shard,
        metavar="I/N",
        help="Split the cases into N parts, and play only part I.",
    ),
    Option(
        ["--dictionary", "dictionaries"],
        multiple=True,
        type=FILE,
        help="Also try this file's words as names, file headers, refs and sizes. It has libFuzzer's format.",
    ),
    Option(["--no-own-words"], is_flag=True, help="Read no words from the implementation's source."),
    Option(["--words-from"], type=FILE, help="Use the words of this report.json or certificate."),
    REGISTRY,
    REPOSITORY,
]
"""Those that `run`, `fuzz` and the pytest front end all have."""
GATE = [
    *JOB,
    Option(
        ["--kind", "kinds"],
        multiple=True,
        metavar="NAME",
        help="Play only this kind of dependency, such as data-file, or this family of kinds.",
    ),
    Option(["--no-shrink"], is_flag=True, help="Save failing cases without making them smaller."),
    Option(["--corpus"], type=FOLDER, help="Replay the cases in this folder first."),
    Option(
        ["--min-saving"],
        metavar="SHARE",
        help="Fail if the executor leaves out less than this share of the needless tests, such as 0.5.",
    ),
    Option(
        ["--artifact", "paths"],
        multiple=True,
        type=click.Path(),
        help="Bind the certificate to this file or folder: the build that is judged.",
    ),
    Option(
        ["--artifact-digest", "digests"],
        multiple=True,
        metavar="NAME=sha256:…",
        help="Bind the certificate to a build that you know by its digest, such as an image.",
    ),
    Option(
        ["--valid-for"],
        type=Duration("12h, 90d or 2y, from 1h to 100y", _SECONDS["h"], 100 * _SECONDS["y"]),
        help="How long the certificate is valid, such as 12h, 90d or 2y. [default: 7d]",
    ),
]
"""Those of the pytest front end."""
RUN = [
    *GATE,
    JOBS,
    Option(["--fail-fast"], is_flag=True, help="Stop at the first broken rule."),
    Option(["--dry-run"], is_flag=True, help="Show what would be played for this implementation, and stop."),
]
"""Those of `conformance run`, which are also the keys of conformance.toml."""

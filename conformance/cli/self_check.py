"""`conformance self-check`."""

import shlex
import statistics
import sys
from fnmatch import fnmatchcase
from typing import Any

import click

from conformance.cli import options
from conformance.cli.target import make_target
from conformance.engine.pool import map_in_workers
from conformance.errors import UsageError
from conformance.registry import load
from conformance.registry.filters import require_profile
from conformance.report.self_check import Examination, Specimen, Verdict, examine, read_catalogue
from conformance.report.terminal import say, show_json
from conformance.transport import Target
from conformance.transport.attachment import split_command

_BUNDLED = shlex.join([sys.executable, "-P", "-m", "seeded_faults"])


@click.command(params=[options.JOBS, options.JSON])
@click.option(
    "--seed", "seeds", type=int, multiple=True, default=[1], help="Search with this seed. [default: 1]"
)
@click.option(
    "--only",
    multiple=True,
    metavar="NAME",
    help="Check only what has this name, rule or pattern, or only 'faults' or 'variants'.",
)
@click.option(
    "--variant-profile",
    default="smoke",
    show_default=True,
    help="The profile that the legal variants must pass.",
)
@click.option(
    "--shrink", is_flag=True, help="Shrink each failing case, and check that the reference passes it."
)
@click.option(
    "--catalogue",
    default=_BUNDLED,
    metavar="CMD",
    help="Use other faults and variants, which `CMD --list` lists and `CMD NAME` serves.",
)
@click.option(
    "--mcp", "over_mcp", is_flag=True, help="Serve each fault and variant over MCP, with `CMD NAME --mcp`."
)
def command(
    seeds: tuple[int, ...],
    jobs: int,
    only: tuple[str, ...],
    variant_profile: str,
    shrink: bool,
    catalogue: str,
    over_mcp: bool,
    as_json: bool,
) -> None:
    """Check that the suite catches every seeded fault and passes every legal variant.

    For each fault, it plays the cases of `release` that prove the fault's rule, until that rule breaks.
    """
    registry = load()
    require_profile(registry, variant_profile)
    listed = read_catalogue((*split_command("--catalogue", catalogue), *["--mcp"] * over_mcp))
    specimens = [each for each in (*listed.faults, *listed.variants) if _is_wanted(each, only)]
    if not specimens:
        raise UsageError("--only matches no fault or variant")
    control = make_target(reference=True) if shrink else None
    profiles = {each: "release" if each.rule else variant_profile for each in specimens}
    examinations = [
        Examination(each, _target(catalogue, each, over_mcp), registry, profiles[each], seed, control)
        for seed in seeds
        for each in specimens
    ]
    verdicts = []
    for verdict in map_in_workers(examine, examinations, jobs):
        verdicts.append(verdict)
        if not as_json:
            colour = "green" if verdict.is_right else "red"
            say(_line(verdict, len(seeds) > 1), label=verdict.label, colour=colour)
    if as_json:
        show_json({"results": verdicts})
    else:
        say(_summary(verdicts))
    sys.exit(0 if all(verdict.is_right for verdict in verdicts) else 1)


def _is_wanted(specimen: Specimen, patterns: tuple[str, ...]) -> bool:
    names = (
        specimen.name,
        specimen.rule or "",
        "faults" if specimen.rule else "variants",
        specimen.transport,
    )
    return not patterns or any(fnmatchcase(name, pattern) for name in names for pattern in patterns)


def _target(catalogue: str, specimen: Specimen, over_mcp: bool) -> Target:
    command = f"{catalogue} {shlex.quote(specimen.name)}"
    if specimen.transport == "http":
        return make_target(serve=command + " --http {port}")
    given: dict[str, Any] = {"mcp": f"{command} --mcp"} if over_mcp else {"command": command}
    if specimen.transport == "indexed":
        index, forget = (f"{catalogue} --hook {hook}" for hook in ("index", "forget"))
        given |= {"setup_command": index, "refresh_command": index, "teardown_command": forget}
    return make_target(**given)


def _line(verdict: Verdict, shows_seed: bool) -> str:
    parts = [
        f"{verdict.name:<44}",
        f"{verdict.rule}, after {verdict.cases} of" if verdict.rule else "",
        f"{verdict.of_cases} cases",
        f"(seed {verdict.seed})" if shows_seed else "",
        f"in {verdict.files} files" if verdict.files is not None else "",
        f"(also {', '.join(verdict.other_rules)})" if verdict.other_rules else "",
        verdict.note,
    ]
    return " ".join(filter(None, parts))


def _summary(verdicts: list[Verdict]) -> str:
    faults = [each for each in verdicts if each.rule]
    variants = [each for each in verdicts if not each.rule]
    caught = [each for each in faults if each.is_right]
    early = sum(each.cases <= each.of_cases / 10 for each in caught)
    sizes = [each.files for each in caught if each.files is not None]
    return (
        f"Faults: {len(caught)} of {len(faults)} caught, {early} in the first tenth of their cases. "
        + (f"Median shrunk case: {statistics.median(sizes):g} files. " if sizes else "")
        + f"Legal variants: {sum(each.is_right for each in variants)} of {len(variants)} passed."
    )

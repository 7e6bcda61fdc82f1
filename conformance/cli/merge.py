"""`conformance merge`."""

import sys
from pathlib import Path

import click

from conformance.cli import options, reporting
from conformance.errors import UsageError
from conformance.registry import load
from conformance.report.folder import folder_of, prepare_folder
from conformance.report.merge import merge


@click.command(params=[options.REPORT, options.REGISTRY])
@click.argument("shards", metavar="DIR...", nargs=-1, type=options.PATH)
def command(shards: tuple[Path, ...], folder: Path, extra: Path | None) -> None:
    """Join the reports of a run's shards into the report, verdict and certificate of the whole run.

    Exits as `run` does, and with 2 for a shard that is missing, repeated, foreign or damaged.
    """
    if folder.resolve() in [folder_of(shard).resolve() for shard in shards]:
        raise UsageError(f"{folder} is one of the shards; give --report a folder of its own")
    # First, so that a refused merge leaves no earlier certificate for a pipeline to pick up.
    prepare_folder(folder)
    if not shards:
        raise UsageError("give the report folder of each shard")
    registry = load(extra)
    sys.exit(reporting.publish(*merge(list(shards), registry), registry, folder))

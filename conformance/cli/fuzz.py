"""`conformance fuzz`."""

import re
import sys
from pathlib import Path
from typing import Any

import click

from conformance.cli import options
from conformance.cli.run import filter_options, with_repository

_UNITS = {"h": 3600, "m": 60, "s": 1, "": 1}


def _parse_duration(_context: click.Context, _option: click.Parameter, text: str) -> float:
    number = r"[0-9]{1,9}(?:\.[0-9]{1,9})?"
    if not re.fullmatch(rf"{number}|({number} ?[hms] ?)+", text):
        raise click.BadParameter("it must be a time such as 90s, 10m or 1h30m")
    return sum(float(count) * _UNITS[unit] for count, unit in re.findall(rf"({number}) ?([hms]?)", text))


@click.command(cls=options.Configured)
@options.with_target
@click.option(
    "--for", "seconds", required=True, callback=_parse_duration, metavar="TIME", help="Such as 10m."
)
@click.option(
    "--corpus", required=True, type=options.FOLDER, help="Replayed first, and given each new failure."
)
@options.profile_option
@click.option("--seed", type=int, help="The first of the seeds. [default: a fresh one]")
@options.jobs_option
@options.shard_option
@options.report_option
@options.registry_option
@filter_options
@with_repository
def command(seconds: float, corpus: Path, **given: Any) -> None:
    """Replay a corpus, then explore until time is up.

    Each distinct failure is shrunk and added to the corpus. Exits with 1 if a rule breaks.
    """
    from conformance.cli import gating, reporting
    from conformance.cli.progress import shown_progress
    from conformance.engine.corpus import make_corpus
    from conformance.engine.fuzz import Fuzz
    from conformance.engine.run import Findings, observe
    from conformance.engine.saved import SavedCase, failure_of
    from conformance.engine.session import Session
    from conformance.report.terminal import say

    def announce(saved: SavedCase, path: Path) -> None:
        say(f"{failure_of(saved).name}: {path}", label="NEW", colour="red")

    def work(session: Session, findings: Findings) -> None:
        job.review(session, findings)
        Fuzz(job.registry, job.options, corpus, seconds, progress, announce)(session, findings)

    make_corpus(corpus)
    job = gating.prepare(corpus=corpus, no_shrink=False, is_fuzz=True, **given)
    reporting.prepare_folder(job.folder)
    with shown_progress() as progress:
        findings = observe(job.target, work)
    sys.exit(reporting.publish(job.conclude(findings), findings, job.registry, job.folder))

"""`conformance fuzz`."""

import sys
from functools import partial
from pathlib import Path
from typing import Any

import click

from conformance.cli import gating, options, reporting
from conformance.cli.builds import with_target
from conformance.cli.configuration import Configured
from conformance.cli.progress import shown_progress
from conformance.engine.corpus import Kept, make_corpus
from conformance.engine.fuzz import Fuzz, Tally
from conformance.engine.run import Findings, observe
from conformance.engine.saved import SavedCase, failure_of
from conformance.engine.session import Session
from conformance.report.fuzzing import show_explored, show_replayed
from conformance.report.terminal import say


@click.command(cls=Configured, params=[*options.JOB, options.JOBS])
@click.option(
    "--for", "seconds", required=True, type=options.Duration(), help="How long to fuzz, such as 10m."
)
@click.option(
    "--corpus",
    required=True,
    type=options.FOLDER,
    help="The folder of saved cases. They are replayed first, and new ones are added.",
)
@with_target
def command(seconds: float, corpus: Path, **given: Any) -> None:
    """Replay a corpus, then explore until time is up.

    Each distinct failure is shrunk and added to the corpus, and so is a passing case that reaches something
    new. Exits with 1 if a rule breaks.
    """

    def announce(saved: SavedCase, path: Path) -> None:
        say(f"{failure_of(saved).name}: {path}", label="NEW", colour="red")

    def work(session: Session, findings: Findings) -> None:
        job.review(session, findings)
        replayed = partial(show_replayed, tally, corpus, len(job.options.corpus))
        Fuzz(job.registry, job.options, corpus, seconds, progress, announce, replayed, kept, tally)(
            session, findings
        )

    make_corpus(corpus)
    kept, tally = Kept(corpus), Tally()
    given["folder"] = reporting.folder_for_fuzz(given["folder"])
    job = gating.prepare(corpus=corpus, is_fuzz=True, **given)
    reporting.prepare_folder(job.folder)
    with shown_progress() as progress:
        findings = observe(job.target, work)
    show_explored(tally, corpus, len(kept.cases))
    sys.exit(reporting.publish(job.conclude(findings), findings, job.registry, job.folder))

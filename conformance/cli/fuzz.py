"""`conformance fuzz`."""

import sys
from collections import Counter
from collections.abc import Collection
from functools import partial
from pathlib import Path
from typing import Any

import click

from conformance.cli import gating, options
from conformance.cli.builds import with_target
from conformance.cli.configuration import Configured
from conformance.cli.progress import shown_progress
from conformance.engine.corpus import Kept, make_corpus
from conformance.engine.features import KINDS
from conformance.engine.fuzz import Fuzz, Tally
from conformance.engine.run import Findings, observe
from conformance.engine.saved import SavedCase, failure_of
from conformance.engine.session import Session
from conformance.report.folder import folder_for_fuzz, prepare_folder
from conformance.report.terminal import say
from conformance.report.text import counted

_EXAMPLES = 3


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
        replayed = partial(_show_replayed, tally, corpus, len(job.options.corpus))
        Fuzz(job.registry, job.options, corpus, seconds, progress, announce, replayed, kept, tally)(
            session, findings
        )

    make_corpus(corpus)
    kept, tally = Kept(corpus), Tally()
    given["folder"] = folder_for_fuzz(given["folder"])
    job = gating.prepare(corpus=corpus, is_fuzz=True, **given)
    prepare_folder(job.folder)
    with shown_progress() as progress:
        findings = observe(job.target, work)
    _show_explored(tally, corpus, len(kept.cases))
    sys.exit(job.publish(findings))


def _show_replayed(tally: Tally, corpus: Path, files: int) -> None:
    share = f"{tally.replayed} of the " * (tally.replayed < files)
    reach = f" The passing ones reach {_by_kind(tally.known)}." if tally.known else ""
    say(f"{share}{counted(files, 'case')} of {corpus}, {tally.failing} failing.{reach}", label="REPLAYED")


def _show_explored(tally: Tally, corpus: Path, kept: int) -> None:
    if not tally.drawn:
        return
    new = f"New: {_by_kind(tally.new)}, such as:" if tally.new else "They reached nothing new."
    say(f"{tally.drawn:,} drawn and {tally.mutated:,} mutated cases. {new}", label="EXPLORED")
    for kind in KINDS:
        for feature in sorted(each for each in tally.new if each.startswith(kind))[:_EXAMPLES]:
            say(f"  {feature}")
    changes = f"{tally.added} added, and {tally.removed} removed as needless"
    say(f"{counted(kept, 'passing case')} in {corpus}: {changes}.", label="KEPT")


def _by_kind(features: Collection[str]) -> str:
    counts = Counter(feature.partition(" ")[0] for feature in features)
    return ", ".join(f"{counts[key]:,} {KINDS[key][counts[key] > 1]}" for key in KINDS if counts[key])

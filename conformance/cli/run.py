"""`conformance run`."""

import sys
from typing import Any

import click

from conformance.cli import gating, options
from conformance.cli.builds import with_target
from conformance.cli.configuration import Configured
from conformance.cli.gating import Job
from conformance.cli.progress import shown_progress
from conformance.engine.run import Findings, batches_for, observe, play_profile
from conformance.engine.session import Session, open_session
from conformance.report.folder import prepare_folder
from conformance.report.outline import outline, show_outline
from conformance.report.terminal import say
from conformance.report.text import counted


@click.command(cls=Configured, params=[*options.RUN])
@with_target
def command(dry_run: bool, **given: Any) -> None:
    """Judge an implementation against the contract.

    Exits with 0 for pass, 1 for fail or incomplete, 2 for wrong usage, and 3 for blocked.
    """
    job = gating.prepare(**given)
    if dry_run:
        _show_plan(job)
        return
    prepare_folder(job.folder)
    if given["seed"] is None:
        say(f"Seed {job.options.seed}")

    def work(session: Session, findings: Findings) -> None:
        job.review(session, findings)
        play_profile(session, job.registry, job.options, findings, progress)

    with shown_progress() as progress:
        findings = observe(job.target, work)
    sys.exit(job.publish(findings))


def _show_plan(job: Job) -> None:
    with open_session(job.target) as session:
        declared = session.capabilities
    say(f"Declared: {', '.join((*declared.roles, *declared.modes, *declared.ecosystems)) or 'no role'}")
    asked = job.options
    show_outline(outline(job.registry, asked.profile, asked.rules, declared, asked.kinds))
    if asked.corpus:
        say(f"Before them, {counted(sum(batch.count for batch in asked.corpus), 'case')} from the corpus.")
    if start := asked.repository:
        say(f"Edits are made on a copy of {counted(start.count, 'file')} of {start.repository}.")
    index, shards = asked.shard
    if shards > 1:
        mine = batches_for(job.registry, asked, declared)[index - 1 :: shards]
        say(f"Shard {index}/{shards} plays {counted(sum(batch.count for batch in mine), 'case')}.")

"""`conformance run`."""

import sys
from typing import TYPE_CHECKING, Any

import click

from conformance.cli import options

if TYPE_CHECKING:
    from conformance.cli.gating import Job


@click.command(cls=options.Configured)
@options.run_options
def command(dry_run: bool, **given: Any) -> None:
    """Judge an implementation against the contract.

    Exits with 0 for pass, 1 for fail or incomplete, 2 for wrong usage, and 3 for blocked.
    """
    from conformance.cli import gating, reporting
    from conformance.cli.progress import shown_progress
    from conformance.engine.run import Findings, observe, play_profile
    from conformance.engine.session import Session
    from conformance.report.terminal import say

    job = gating.prepare(**given)
    if dry_run:
        _show_plan(job)
        return
    reporting.prepare_folder(job.folder)
    if given["seed"] is None:
        say(f"Seed {job.options.seed}")

    def work(session: Session, findings: Findings) -> None:
        job.review(session, findings)
        play_profile(session, job.registry, job.options, findings, progress)

    with shown_progress() as progress:
        findings = observe(job.target, work)
    sys.exit(reporting.publish(job.conclude(findings), findings, job.registry, job.folder))


def _show_plan(job: "Job") -> None:
    from conformance.engine.run import batches_for
    from conformance.engine.session import open_session
    from conformance.report.outline import outline, show_outline
    from conformance.report.terminal import say
    from conformance.report.text import counted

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

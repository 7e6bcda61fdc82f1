"""`conformance run`."""

import functools
import secrets
import sys
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from conformance.cli import options
from conformance.errors import UsageError

if TYPE_CHECKING:
    from conformance.cli.gating import Job

rule_option = click.option(
    "--rule", "rules", multiple=True, metavar="ID", help="Judge only this rule, or such as 'plan.*'."
)
confidence_option = click.option(
    "--min-confidence", type=options.Number(0, 1), help="Judge only rules this well founded."
)


def filter_options(function: options.Command) -> options.Command:
    excuses = click.option("--known-failures", type=options.FILE, help="Excuse the checks in this file.")
    return rule_option(confidence_option(excuses(function)))


def with_repository(function: options.Command) -> options.Command:
    """Adds --repository, which changes the defaults of --profile and --report."""

    @functools.wraps(function)
    def wrapper(**given: Any) -> Any:
        def is_default(name: str) -> bool:
            return (
                click.get_current_context().get_parameter_source(name) is click.core.ParameterSource.DEFAULT
            )

        if path := given["repository"]:
            top, shared = path.resolve(), given["target"].workspaces
            if shared and shared.is_relative_to(top):
                raise UsageError(f"--workspaces is inside {path}, which is never written to")
            if is_default("profile"):
                given["profile"] = "repository"
            if is_default("folder") and given["folder"].resolve().is_relative_to(top):
                given["folder"] = Path(tempfile.gettempdir(), f"conformance_report_{secrets.token_hex(4)}")
        return function(**given)

    words = "Judge a planner on a copy of this git repository's HEAD. With --profile, that is played too."
    return click.option("--repository", type=options.EXISTING_FOLDER, metavar="PATH", help=words)(wrapper)


_GATE_OPTIONS = (
    options.with_target,
    options.profile_option,
    click.option("--seed", type=int, help="The same seed draws the same cases. [default: a fresh one]"),
    options.report_option,
    filter_options,
    options.shard_option,
    click.option("--no-shrink", is_flag=True, help="Save failing cases as they were drawn."),
    click.option("--corpus", type=options.FOLDER, help="Replay the cases in this folder first."),
    options.registry_option,
    with_repository,
    click.option(
        "--min-saving", metavar="SHARE", help="Fail if a mode and ecosystem saves less, such as 0.5."
    ),
    click.option(
        "--artifact",
        "paths",
        multiple=True,
        type=click.Path(),
        help="Bind the certificate to this file or folder: the build that is judged.",
    ),
    click.option(
        "--artifact-digest",
        "digests",
        multiple=True,
        metavar="NAME=sha256:…",
        help="Bind it to a build that is known by its digest, such as an image.",
    ),
    click.option(
        "--valid-for", metavar="TIME", help="The certificate's life, such as 12h, 90d or 2y. [default: 7d]"
    ),
)


def gate_options(function: options.Command) -> options.Command:
    """The options that `gating.prepare` takes, and that the pytest front end offers too."""
    for option in reversed(_GATE_OPTIONS):
        function = option(function)
    return function


@click.command(cls=options.Configured)
@gate_options
@options.jobs_option
@click.option("--fail-fast", is_flag=True, help="Stop at the first broken rule.")
@click.option("--dry-run", is_flag=True, help="Shake hands, show what would be played, and stop.")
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
    show_outline(outline(job.registry, asked.profile, asked.rules, declared))
    if asked.corpus:
        say(f"Before them, {counted(sum(batch.count for batch in asked.corpus), 'case')} from the corpus.")
    if start := asked.repository:
        say(f"Edits are made on a copy of {counted(start.count, 'file')} of {start.repository}.")
    index, shards = asked.shard
    if shards > 1:
        mine = batches_for(job.registry, asked, declared)[index - 1 :: shards]
        say(f"Shard {index}/{shards} plays {counted(sum(batch.count for batch in mine), 'case')}.")

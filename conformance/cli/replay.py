"""`conformance replay`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from conformance.cli import options

if TYPE_CHECKING:
    from conformance.engine.result import CaseResult
    from conformance.engine.saved import SavedCase
    from conformance.engine.session import Session
    from conformance.transport import Target


@click.command(cls=options.Configured)
@click.argument("path", metavar="CASE.json", type=options.FILE)
@options.with_target
@options.filter_options
@click.option("--keep", type=options.FOLDER, help="Leave a copy of the workspace in this folder.")
@click.option(
    "--shrink", is_flag=True, help="Make the case smaller, and write it back. Ctrl-C keeps the gain."
)
def command(
    path: Path,
    target: "Target",
    rules: tuple[str, ...],
    min_confidence: float | None,
    known_failures: Path | None,
    keep: Path | None,
    shrink: bool,
) -> None:
    """Play a saved case again. This runs the case's tests, so replay only what you would run.

    Exits with 1 if a rule breaks, or if the case could not be played.
    """
    from conformance.cli.gating import read_excuses
    from conformance.cli.reporting import make_folder
    from conformance.engine.causes import causes_first, is_excused
    from conformance.engine.run import Findings
    from conformance.engine.saved import failure_of, read_case, save
    from conformance.engine.session import open_session
    from conformance.registry import load
    from conformance.report.explanation import explain
    from conformance.report.gate import implementation_of, selected_rules
    from conformance.report.known_failures import Review
    from conformance.report.proof import applies
    from conformance.report.terminal import say, show_explanation
    from conformance.report.text import counted

    saved, registry = read_case(path), load()
    selected = selected_rules(registry, rules, min_confidence)
    review = Review(read_excuses(known_failures, registry).values(), registry, selected=())
    if keep:
        make_folder(keep)
    with open_session(target) as session:
        excuses = review(session, Findings())
        saved = _shrunk(session, saved, path) if shrink else saved
        result = session.replay(saved.case, saved.before, keep=keep)
    seen = (failure_of(save(result, name)) for name in result.judgement.findings)
    failures = causes_first([each for each in seen if each.rule in selected or each.ending], excuses)
    for explained in sorted(
        explain(failures, registry, excuses), key=lambda each: each.rule.id != saved.rule
    ):
        show_explanation(explained)
    for gap in sorted(result.history.not_covered):
        say(f"Not covered: {gap}")
    if result.kept:
        say(f"The workspace is in {result.kept}")
    judged = implementation_of(session.handshake, session.capabilities)
    name, calls = f"{judged.name} {judged.version}", counted(len(result.history.calls), "call")
    if broken := {each.rule for each in failures if not is_excused(each, excuses)}:
        say(f"{name}: {counted(len(broken), 'rule')} broke in {calls}.", label="FAIL", colour="red")
        sys.exit(1)
    rule, cause = registry.rules.get(saved.rule) if saved.failure else None, result.why_unplayed()
    if not cause and rule and rule.id in selected and not applies(rule, session.capabilities):
        cause = f"it was saved for {rule.id}, which does not apply at this level or to these roles"
    if cause:
        say(f"{name}: the case was not judged, since {cause}.", label="NOT PLAYED", colour="yellow")
        sys.exit(1)
    what = "no other rule" if result.judgement.findings else "no rule"
    say(f"{name}: {what} broke in {calls}.", label="PASS", colour="green")


def _shrunk(session: "Session", saved: "SavedCase", path: Path) -> "SavedCase":
    from conformance.engine.diagnosis import Search
    from conformance.engine.saved import failure_of, save
    from conformance.files import write_json
    from conformance.report.terminal import say

    result = session.replay(saved.case, saved.before)
    if (name := _check_to_keep(saved, result)) is None:
        say(f"The case does not break {saved.rule}, so it is left as it is.")
        return saved
    search = Search(session, save(result, name, saved.before), seconds=float("inf"))
    try:
        search.run()
    except KeyboardInterrupt:
        session.harness.stop_processes()
    if not failure_of(smaller := search.best()).is_reproduced:
        return saved
    write_json(path, smaller)
    say(f"{path} went from {len(saved.case.steps)} steps to {len(smaller.case.steps)}.")
    return smaller


def _check_to_keep(saved: "SavedCase", result: "CaseResult") -> str | None:
    found = result.judgement.findings
    if saved.failure and saved.failure.check in found:
        return saved.failure.check
    return next((name for name in found if found[name].rule == saved.rule), None)

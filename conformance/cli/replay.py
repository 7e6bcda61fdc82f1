"""`conformance replay`."""

import sys
from collections import Counter
from collections.abc import Collection
from pathlib import Path

import click

from conformance.cli import options
from conformance.cli.builds import with_target
from conformance.cli.configuration import Configured
from conformance.cli.gating import read_excuses
from conformance.engine.causes import causes_first, is_excused
from conformance.engine.diagnosis import Search
from conformance.engine.differences import with_previous_verdict
from conformance.engine.result import CaseResult
from conformance.engine.run import Findings
from conformance.engine.saved import SavedCase, failure_of, read_case, save
from conformance.engine.session import Session, open_session
from conformance.errors import UsageError
from conformance.files import make_folder, write_json
from conformance.registry import load
from conformance.registry.filters import selected_rules
from conformance.registry.model import Registry
from conformance.report.explanation import explain
from conformance.report.gate import implementation_of
from conformance.report.known_failures import Review
from conformance.report.proof import applies
from conformance.report.terminal import say, show_explanation
from conformance.report.text import counted
from conformance.rules.against import is_difference, is_harmless
from conformance.transport import Target

_COLOURS = {"FAIL": "red", "NOT PLAYED": "yellow", "PASS": "green"}


@click.command(cls=Configured, params=[*options.BUILDS, *options.FILTERS, options.KNOWN_FAILURES])
@click.argument("paths", metavar="CASE.json|FOLDER...", nargs=-1, required=True, type=options.PATH)
@click.option("--keep", type=options.FOLDER, help="Leave a copy of each workspace in this folder.")
@click.option(
    "--shrink",
    is_flag=True,
    help="Make each failing case smaller, and write it back. Ctrl-C keeps the smallest so far.",
)
@with_target
def command(
    paths: tuple[Path, ...],
    target: Target,
    rules: tuple[str, ...],
    min_confidence: float | None,
    known_failures: Path | None,
    keep: Path | None,
    shrink: bool,
) -> None:
    """Play saved cases again: files, a corpus, or a report's folder.

    This runs the cases' tests, so replay only what you would run. Exits with 1 if a rule breaks, or if a case
    could not be played.
    """
    cases, registry = {file: read_case(file) for path in paths for file in _files_in(path)}, load()
    selected = selected_rules(registry, rules, min_confidence)
    review = Review(read_excuses(known_failures, registry).values(), registry, selected=())
    if keep:
        make_folder(keep)
    verdicts = Counter[str]()
    with open_session(target) as session:
        excuses = review(session, Findings())
        name = implementation_of(session.handshake, session.capabilities).title
        for path, stored in cases.items():
            saved = _shrunk(session, stored, path) if shrink else stored
            verdict, words = _replay(session, saved, registry, selected, excuses, keep)
            verdicts[verdict] += 1
            say(f"{name}: {words}" + f" ({path})" * (len(cases) > 1), label=verdict, colour=_COLOURS[verdict])
    worst = next(verdict for verdict in _COLOURS if verdicts[verdict])
    if len(cases) > 1:
        counts = f"{verdicts['PASS']} passed, {verdicts['FAIL']} failed"
        counts += f" and {verdicts['NOT PLAYED']} could not be played" * bool(verdicts["NOT PLAYED"])
        say(f"{name}: of {len(cases)} cases, {counts}.", label=worst, colour=_COLOURS[worst])
    sys.exit(int(worst != "PASS"))


def _files_in(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    folders = [path / "failures", path / "differences"] if (path / "report.json").exists() else [path]
    if not (files := sorted(file for folder in folders for file in folder.rglob("[!.]*.json"))):
        raise UsageError(f"{path} holds no saved case")
    return files


def _replay(
    session: Session,
    saved: SavedCase,
    registry: Registry,
    selected: Collection[str],
    excuses: Collection[str],
    keep: Path | None,
) -> tuple[str, str]:
    """Shows what fails, and returns the verdict with a sentence."""
    result = session.replay(saved.case, saved.before, keep=keep)
    seen = (
        failure_of(with_previous_verdict(session, save(result, name, saved.before)))
        for name in result.findings
    )
    wanted = [each for each in seen if each.rule in selected or each.ending or is_difference(each.rule)]
    failures = causes_first(wanted, excuses)
    explanations = explain(failures, registry, excuses)
    for explained in sorted(explanations, key=lambda each: each.failure.rule != saved.rule):
        show_explanation(explained)
    for gap in sorted(result.history.not_covered):
        say(f"Not covered: {gap}")
    if result.kept:
        say(f"The workspace is in {result.kept}")
    calls = counted(len(result.history.calls), "call")
    broken = {each.rule for each in failures if not (is_excused(each, excuses) or is_harmless(each.rule))}
    if broken:
        return "FAIL", f"{counted(len(broken), 'rule')} broke in {calls}."
    rule, cause = registry.rules.get(saved.rule) if saved.failure else None, result.why_unplayed()
    if not cause and rule and rule.id in selected and not applies(rule, session.capabilities):
        cause = f"it was saved for {rule.id}, which does not apply at this level or to these roles"
    if not cause and is_difference(saved.rule) and not result.compared_calls:
        cause = "it was saved for a difference, and " + (
            "the two builds did not both answer" if session.previous else "--against names no previous build"
        )
    if cause:
        return "NOT PLAYED", f"the case was not judged, since {cause}."
    return "PASS", f"{'no other rule' if result.judgement.findings else 'no rule'} broke in {calls}."


def _shrunk(session: Session, saved: SavedCase, path: Path) -> SavedCase:
    result = session.replay(saved.case, saved.before)
    if (name := _check_to_keep(saved, result)) is None:
        say(f"The case does not break {saved.rule}, so it is left as it is.")
        return saved
    search = Search(session, save(result, name, saved.before), seconds=float("inf"))
    try:
        search.run()
    except KeyboardInterrupt:
        session.stop_processes()
    if not failure_of(smaller := search.best()).is_reproduced:
        return saved
    write_json(path, smaller)
    say(f"{path} went from {len(saved.case.steps)} steps to {len(smaller.case.steps)}.")
    return smaller


def _check_to_keep(saved: SavedCase, result: CaseResult) -> str | None:
    found = result.findings
    if saved.failure and saved.failure.check in found:
        return saved.failure.check
    return next((name for name in found if found[name].rule == saved.rule), None)

"""An audit as it is printed."""

import shlex
from collections import Counter
from collections.abc import Sequence

from conformance.audit.model import Audit, Trial
from conformance.report.terminal import say
from conformance.report.text import counted
from conformance.rules.rule import show

_COLOURS = {"pass": "green", "fail": "red", "incomplete": "yellow"}


def show_progress(event: str | Trial) -> None:
    if isinstance(event, str):
        say(event, err=True)
        return
    broken = f"breaks {counted(len(event.broken), 'file')}"
    effect = {"finished": broken, "stopped": "stops the run", "hung": "hangs the run"}[event.ending]
    choice = {"full": "runs everything", None: "no outcome"}.get(
        event.strategy, f"selects {len(event.selected)}"
    )
    say(f"  {event.path} ({event.way}): {effect}; {choice}{'; MISSED' if event.missed else ''}", err=True)


def show_audit(found: Audit, command: Sequence[str]) -> None:
    """`command` repeats the audit, apart from which files it breaks."""
    for trial in found.trials:
        if trial.missed or trial.problem:
            say(
                f"{trial.path}: {trial.description}.",
                label="MISSED" if trial.missed else "FAILED",
                colour="red",
            )
            say(f"  {_what_went_wrong(trial)}")
            say(f"  {shlex.join([*command, '--only', '/' + trial.path])}")
            say()
    for tests, why in ((found.failing, "already failing"), (found.flaky, "flaky")):
        if tests:
            say(f"Left out as {why}: {show(tests)}")
    if reasons := Counter(reason for trial in found.trials for reason in trial.fallback_reasons):
        counts = ", ".join(f"{reason} ({count})" for reason, count in reasons.most_common())
        say(f"Ran everything for: {counts}")
    if found.changes:
        say(
            f"Narrowed {found.narrowed_changes} of {counted(found.changes, 'change')}, "
            f"and saved {found.tests_saved:.0%} "
            f"of {counted(found.tests, 'test')} in {counted(found.test_files, 'file')}."
        )
    if found.is_interrupted:
        say("The audit was interrupted.")
    elif not found.breaking_changes:
        say("No change broke a test, so nothing is shown. Raise --budget or --changes, or widen --only.")
    say(
        f"{found.executor}: missed {found.misses} of {counted(found.breaking_changes, 'breaking change')} "
        f"({found.changes} of {found.possible_changes:,} tried, seed {found.seed}, {found.seconds:.0f} s)",
        label=found.verdict.upper(),
        colour=_COLOURS[found.verdict],
    )


def _what_went_wrong(trial: Trial) -> str:
    if trial.problem:
        return f"The executor gave no outcome: {trial.problem}."
    selected = show(trial.selected) or "nothing"
    return f"That makes {show(trial.missed)} fail, but the executor selected {selected}."

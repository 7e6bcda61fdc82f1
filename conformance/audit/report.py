"""An audit as it is printed, as `audit.json`, and as `audit.html`, a page that stands alone."""

import math
import shlex
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import median

from conformance import files
from conformance.audit.model import CONFIDENCE, FORMAT_VERSION, Audit, Trial
from conformance.errors import UsageError
from conformance.report.page import templates
from conformance.report.terminal import COLOURS, say
from conformance.report.text import counted
from conformance.rules.rule import show

_CAUSES_SHOWN = 8


def read_audit(path: Path) -> Audit:
    document = files.read_json(path)
    if not isinstance(document, dict) or "trials" not in document:
        raise UsageError(f"{path} is neither a project's folder nor the JSON of an audit")
    if document.get("format_version") not in range(1, FORMAT_VERSION + 1):
        raise UsageError(f"{path}: this release reads audits of format_version 1 to {FORMAT_VERSION}")
    found = files.parse(document, Audit, path)
    found.tally()
    return found


def write_report(found: Audit, folder: Path) -> Path:
    page = (
        templates("conformance.audit")
        .get_template("audit.html")
        .render(found=found, words=sys.modules[__name__])
    )
    files.make_folder(folder)
    files.write_json(folder / "audit.json", found)
    files.write_atomically(folder / "audit.html", page + "\n")
    return folder / "audit.html"


def show_progress(event: str | Trial) -> None:
    if isinstance(event, str):
        say(event, err=True)
        return
    name = f"{'  ' if event.commit else ''}{event.path} ({event.way})" if event.path else title(event)[:70]
    facts = [f"leaves out {event.tests_saved:.0%}" if event.tests_saved else why_not_narrowed(event)]
    if event.is_breaking:
        broken = f"breaks {counted(len(event.broken), 'file')}"
        facts += [{"finished": broken, "stopped": "stops the run", "hung": "hangs the run"}[event.ending]]
    say(f"  {name}: {'; '.join(facts)}{'; MISSED' if event.missed else ''}", err=True)


def show_audit(found: Audit, command: Sequence[str]) -> None:
    """`command` repeats the audit, apart from which files it breaks."""
    for trial in found.trials:
        if trial.missed or trial.problem:
            say(f"{title(trial)}.", label="MISSED" if trial.missed else "FAILED", colour="red")
            say(f"  {what_went_wrong(trial)}")
            if command:
                say(f"  {shlex.join([*command, *(['--only', '/' + trial.path] if trial.path else [])])}")
            say()
    for line in summary(found):
        say(line)
    if counts := causes(found):
        say(f"Left nothing out of {sum(count for _, count in counts)} of {_measured(found)}:")
    for cause, count in counts[:_CAUSES_SHOWN]:
        say(f"  {count} × {cause}")
    if others := sum(count for _, count in counts[_CAUSES_SHOWN:]):
        say(f"  {others} × other causes")
    say(conclusion(found))
    say(headline(found), label=found.verdict.upper(), colour=COLOURS[found.verdict])


def title(trial: Trial) -> str:
    if not trial.commit:
        return f"{trial.path}: {trial.description}"
    return f"{trial.commit[:9]} {f'with a fault in {trial.path}: ' if trial.path else ''}{trial.description}"


def what_went_wrong(trial: Trial) -> str:
    if not trial.missed:
        return f"The executor {'failed' if trial.strategy else 'gave no outcome'}: {trial.problem}."
    if set(trial.missed) <= set(trial.selected):
        return f"That makes tests in {show(trial.missed)} fail, but the executor ran only others there."
    selected = show(trial.selected) or "nothing"
    return f"That makes {show(trial.missed)} fail, but the executor selected {selected}."


def why_not_narrowed(trial: Trial) -> str:
    if trial.strategy is None:
        return "it gave no outcome"
    return trial.cause or ", ".join(trial.fallback_reasons).replace("_", " ") or "it selected every test"


def causes(found: Audit) -> list[tuple[str, int]]:
    return Counter(why_not_narrowed(trial) for trial in found.measured if not trial.tests_saved).most_common()


def _measured(found: Audit) -> str:
    return counted(len(found.measured), "commit" if found.commits else "change")


def summary(found: Audit) -> Iterator[str]:
    for tests, why in ((found.failing, "already failing"), (found.flaky, "flaky")):
        if tests:
            yield f"Left out as {why}: {show(tests)}"
    if found.skipped_commits:
        yield f"Skipped, as their tests do not run here: {show(name[:9] for name in found.skipped_commits)}"
    if found.changes:
        narrowed = sum(trial.tests_saved > 0 for trial in found.measured)
        time = "" if found.time_saved is None else f", and {found.time_saved:.0%} of a run's time"
        yield (
            f"Narrowed {narrowed} of {_measured(found)}, and saved {found.tests_saved:.0%} "
            f"of {counted(found.tests, 'test')} in {counted(found.test_files, 'file')}{time}. "
            f"It fell back on the whole suite for {found.fallback_share:.0%}."
        )
    if taken := [trial.executor_seconds for trial in found.measured if trial.executor_seconds is not None]:
        usual, full = median(taken), found.full_run_seconds
        yield f"The executor took a median of {usual:.2f} s for a change. A full run takes {full} s."


def conclusion(found: Audit) -> str:
    stopped = "The audit was interrupted. " if found.is_interrupted else ""
    if found.miss_rate is not None and found.miss_rate_bound is not None:
        bound = math.ceil(round(found.miss_rate_bound * 1000, 6)) / 10
        most = f"at most {bound:g}% with {CONFIDENCE:.0%} confidence"
        return f"{stopped}Miss rate: {found.miss_rate:.1%}, and {most}."
    if not found.narrowed_changes:
        return f"{stopped}No test was ever left out, so no miss was possible."
    more = "--history" if found.commits else "--changes"
    return (
        f"{stopped}No change both left tests out and broke one, so no miss was possible. "
        f"Raise --budget or {more}, or widen --only."
    )


def headline(found: Audit) -> str:
    return (
        f"{found.executor}: missed {found.misses} of {counted(found.chances_to_miss, 'change')} "
        f"that it could have missed ({found.changes} of {found.possible_changes:,} tried, "
        f"seed {found.seed}, {found.seconds:.0f} s)"
    )

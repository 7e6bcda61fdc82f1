"""What changed between two runs, and whether that is a regression."""

import math
from collections.abc import Iterator
from typing import Any, Literal

import msgspec
from msgspec import Struct

from conformance.report.model import Report, RuleResult
from conformance.report.saving import Saving, interval

_VERDICTS = ("pass", "incomplete", "fail", "blocked")
_BROKEN = ("failed", "known_failure")
_NARROWING = {"narrowing-rate": None, "own-narrowing-rate": "own"}
PASSED = "the old run passed this"
NEVER_TRIED = "the old run never tried this"
BARELY_TRIED = "the old run tried this too seldom to have seen it"
# A certificate of format 1 gives a rate without its count. Every run that earns one has more than this.
_LEAST_CHANCES = 100


class Change(Struct, frozen=True):
    section: str
    name: str
    change: Literal["added", "removed", "changed"]
    old: Any
    new: Any
    is_regression: bool
    note: str = ""


class Comparison(Struct, frozen=True):
    format_version: int
    is_regression: bool
    implementation_changed: bool
    suite_changed: bool
    changes: tuple[Change, ...]
    doubts: tuple[str, ...] = ()
    """Why the two runs cannot rule a regression out."""

    @property
    def label(self) -> str:
        return "REGRESSION" if self.is_regression else "CANNOT TELL" if self.doubts else "NO REGRESSION"

    @property
    def exit_code(self) -> int:
        return 1 if self.is_regression else 3 if self.doubts else 0


def compare(old: Report, new: Report) -> Comparison:
    before, after = _facts(old), _facts(new)
    # A certificate of format 1 has no counts, and a short run may lack a pair by chance.
    for facts, other in ((before, after), (after, before)):
        facts["narrowing"] = {
            pair: rate for pair, rate in facts["narrowing"].items() if pair in other["narrowing"]
        }
    changes = [
        Change(section, name, _kind(was, now), was, now, *_judge(section, name, old, new))
        for section in before
        for name in before[section] | after[section]
        if (was := before[section].get(name)) != (now := after[section].get(name))
    ]
    sections = {change.section for change in changes}
    return Comparison(
        format_version=1,
        is_regression=any(change.is_regression for change in changes),
        implementation_changed="implementation" in sections,
        suite_changed="suite" in sections or before["rules"].keys() != after["rules"].keys(),
        changes=tuple(changes),
        doubts=tuple(_doubts(changes, new)),
    )


def _doubts(changes: list[Change], new: Report) -> Iterator[str]:
    unclear = [each for each in changes if each.note in (NEVER_TRIED, BARELY_TRIED)]
    if named := [each for each in unclear if each.section == "failures"] or unclear:
        names = ", ".join(each.name for each in named)
        yield f"The old build may have broken {names} too. Replay the new failures against it."
    if cause := new.blocked or new.stopped or (new.tally.timed_out and "a call in it never ended"):
        yield f"The new run did not judge all that it set out to: {cause}."


def _kind(was: Any, now: Any) -> Literal["added", "removed", "changed"]:
    return "added" if was is None else "removed" if now is None else "changed"


def _facts(report: Report) -> dict[str, dict[str, Any]]:
    """By section and name. None is a fact that the run does not have."""
    setup = report.setup
    return {
        "implementation": msgspec.to_builtins(report.implementation)
        | {"artifacts": sorted(each.digest for each in setup.artifacts) or None},
        "suite": {"suite_version": setup.suite_version, "registry_hash": setup.registry_hash},
        "run": {
            "profile": report.profile,
            "level": report.level,
            "seed": report.seed,
            "transport": setup.transport,
            "platform": setup.platform,
            "rule_filter": setup.rule_filter or None,
            "kinds": setup.kinds or None,
            "min_confidence": setup.min_confidence,
            "known_failures": setup.known_failures or None,
        },
        "result": {"verdict": report.verdict},
        "rules": {rule.id: rule.status for rule in report.rules},
        "failures": {failure.name: "broken" for failure in report.failures},
        "saving": {each.name: each.value for each in report.savings},
        "narrowing": {pair: _rate(report, pair) for pair in sorted(report.tally.selection)},
        "metrics": {measure.id: measure.value for measure in report.metrics if measure.id in _NARROWING},
    }


def _judge(section: str, name: str, old: Report, new: Report) -> tuple[bool, str]:
    """Whether a change is a regression, and a word on why."""
    match section:
        case "implementation" if name in ("roles", "modes", "ecosystems"):
            kept = getattr(new.implementation, name)
            lost = [each for each in getattr(old.implementation, name) if each not in kept]
            return bool(lost), f"lost {', '.join(lost)}" if lost else ""
        case "run" if name == "level":
            return new.level == "core", ""
        case "result":
            return _is_worse_verdict(old, new), ""
        case "rules":
            return _judge_rule(name, old, new)
        case "failures":
            notes = [_history(each.rule, each.check, old, new) for each in new.failures if each.name == name]
            return PASSED in notes, "".join(notes[:1])
        case "saving":
            was, now = (_saving(report, name) for report in (old, new))
            return bool(was and now and _falls(was.value, was.changes, now.value, now.changes, 1.96) > 0), ""
        case "narrowing":
            return _narrows_less(old, new, name, _rate(old, name), _rate(new, name)), ""
        case "metrics" if name in _NARROWING:
            rates = (next((m.value for m in run.metrics if m.id == name), None) for run in (old, new))
            return _narrows_less(old, new, _NARROWING[name], *rates), ""
    return False, ""


def _is_worse_verdict(old: Report, new: Report) -> bool:
    if _VERDICTS.index(new.verdict) <= _VERDICTS.index(old.verdict):
        return False
    if new.verdict == "incomplete":
        return not new.setup.is_part  # A shard or a fuzz never has a better one.
    is_barred = new.stale_known_failures or any(breach.action == "block" for breach in new.breaches)
    notes = {note for rule in new.rules if rule.status == "failed" for note in _histories(rule, old, new)}
    is_unknown = notes and notes <= {NEVER_TRIED, BARELY_TRIED}
    return bool(new.blocked or is_barred or PASSED in notes or not (is_unknown or old.setup.is_part))


def _rule(report: Report, name: str) -> RuleResult | None:
    return next((rule for rule in report.rules if rule.id == name), None)


def _saving(report: Report, name: str) -> Saving | None:
    return next((each for each in report.savings if each.name == name), None)


def _judge_rule(name: str, old: Report, new: Report) -> tuple[bool, str]:
    was, now = _rule(old, name), _rule(new, name)
    if now and now.status in _BROKEN:
        notes = list(_histories(now, old, new))
        return PASSED in notes, PASSED if PASSED in notes else notes[0]
    if not (was and now and was.status in ("proven", "partly_proven")):
        return False, ""
    if now.status == "partly_proven":
        # Release 0.1.0 called such a rule proven.
        return old.setup.suite_version != "0.1.0" or old.setup.transport != new.setup.transport, ""
    # What a shard or a fuzz leaves unproven is chance.
    is_lost = now.status == "unproven" and now.is_blocking and not new.setup.is_part
    return is_lost or now.status == "not_applicable", ""


def _histories(rule: RuleResult, old: Report, new: Report) -> Iterator[str]:
    checks = [failure.check for failure in new.failures if failure.rule == rule.id]
    return (_history(rule.id, check, old, new) for check in checks or [""])


def _history(rule: str, check: str, old: Report, new: Report) -> str:
    """What the old run knew of a failure of the new one. Nothing is said if it had the same."""
    was = _rule(old, rule)
    broken = {each.check for each in old.failures if each.rule == rule} or {""}
    if was and was.status in _BROKEN and (not check or broken & {check, ""}):
        return ""
    if (
        was
        and was.status not in ("skipped", "not_applicable")
        and _passed_the_same_case(was, check, old, new)
    ):
        return PASSED
    states = new.tally.broken.get(rule, {})
    played = {state for each in old.tally.played.values() for state in each}
    if (
        not was
        or was.status in ("skipped", "not_applicable")
        or (played and states and not played & {*states})
    ):
        return NEVER_TRIED
    if not (tries := _reach(was, check)):
        return NEVER_TRIED
    is_same_share = (old.profile, old.seed, old.setup.shard) == (new.profile, new.seed, new.setup.shard)
    is_as_thorough = old.is_whole and (old.profile == new.profile or old.cases >= new.cases)
    if not (old.setup.is_fuzz or new.setup.is_fuzz) and (
        is_as_thorough or (is_same_share and not old.stopped)
    ):
        return PASSED
    # Fisher's exact test: were the two builds one, how likely is it that all breaks fell to the new run?
    breaks = new.tally.checks.get(check, {}).get("broke") or sum(states.values()) or 1
    chances = max(breaks, _reach(_rule(new, rule) or was, check))
    chance = math.prod((chances - n) / (chances + tries - n) for n in range(min(breaks, 10_000)))
    return PASSED if chance < 0.01 else BARELY_TRIED


def _passed_the_same_case(was: RuleResult, check: str, old: Report, new: Report) -> bool:
    """Whether a case of the corpus broke the check in the new run, and played cleanly in the old."""
    suites = {(run.setup.suite_version, run.level) for run in (old, new)}
    # A right answer may give the check nothing to judge, but another suite may lack the check altogether.
    knew_it = len(suites) == 1 or any(clause.check == check for clause in was.clauses)
    before = (old.tally.stored.get(case, {}) for case, broken in new.tally.stored.items() if check in broken)
    return knew_it and any("played" in each and check not in each for each in before)


def _reach(rule: RuleResult, check: str) -> int:
    """A crash has no clause, and could have come in any of the rule's cases."""
    return max(0, next((clause.cases for clause in rule.clauses if clause.check == check), rule.cases))


def _rate(report: Report, pair: str) -> float | None:
    chances = report.tally.selection_total("chances", pair)
    return round(report.tally.selection_total("narrowed", pair) / chances, 4) if chances else None


def _narrows_less(old: Report, new: Report, within: str | None, was: float | None, now: float | None) -> bool:
    if was is None or now is None:
        return False
    before, after = (run.tally.selection_total("chances", within) or _LEAST_CHANCES for run in (old, new))
    # The calls of one case go together, so the interval is wide. Other cases have another rate, too.
    is_whole = old.is_whole and new.is_whole
    mixes = {(run.profile, run.setup.registry_hash, run.setup.rule_filter) for run in (old, new)}
    return _falls(was, before, now, after, 3) > (0 if is_whole and len(mixes) == 1 else 0.1)


def _falls(was: float, trials_before: int, now: float, trials_after: int, z: float) -> float:
    """By how much, at the least: the lower end of Newcombe's interval for the difference."""
    low, high = interval(was, trials_before, z)[0], interval(now, trials_after, z)[1]
    return was - now - math.hypot(was - low, high - now)

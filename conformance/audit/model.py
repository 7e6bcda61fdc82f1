"""What an audit found, as `--json` prints it. Every default is also right for a result in format 1."""

import math
from statistics import fmean
from typing import Literal

from msgspec import Struct, field

FORMAT_VERSION = 2
CONFIDENCE = 0.95


class Trial(Struct, frozen=True, kw_only=True):
    """One change: a fault in one file, a commit as it was made, or a commit with a fault in it."""

    path: str
    """Of the fault. Empty for a commit as it was made, whose `way` is `commit`."""
    way: str
    description: str
    commit: str | None = None
    strategy: str | None
    """None if the executor gave no outcome."""
    problem: str | None = None
    """What it gave instead, or what else it did wrong."""
    fallback_reasons: list[str] = field(default_factory=list)
    cause: str = ""
    """Why nothing was left out, in words."""
    selected: list[str] = field(default_factory=list)
    broken: list[str] = field(default_factory=list)
    """The files with a test that the change was seen to make fail."""
    missed: list[str] = field(default_factory=list)
    ran_everything: bool = True
    """If not, only the tests that were left out ran, and `broken` may lack some of the others."""
    ending: Literal["finished", "stopped", "hung"] = "finished"
    """Of the audit's own run."""
    tests_saved: float = 0.0
    """The share of the passing tests that the executor left out."""
    time_saved: float | None = None
    """What those tests take, as a share of a full run."""
    executor_seconds: float | None = None

    @property
    def is_breaking(self) -> bool:
        return bool(self.broken) or self.ending != "finished"

    @property
    def could_miss(self) -> bool:
        """Tests were left out, and the change is not known to be harmless."""
        return bool(self.missed) or (self.tests_saved > 0 and (self.is_breaking or not self.ran_everything))


class Audit(Struct, kw_only=True):
    """It is filled as the audit goes, so one that is stopped has its part."""

    format_version: int = FORMAT_VERSION
    verdict: Literal["pass", "fail", "incomplete"] = "incomplete"
    seed: int
    executor: str = ""
    runner: str = ""
    policy: Literal["project", "audit"] = "audit"
    tests: int = 0
    test_files: int = 0
    full_run_seconds: float | None = None
    failing: list[str] = field(default_factory=list)
    flaky: list[str] = field(default_factory=list)
    possible_changes: int = 0
    changes: int = 0
    commits: int = 0
    skipped_commits: list[str] = field(default_factory=list)
    """Those whose tests do not run here."""
    breaking_changes: int = 0
    narrowed_changes: int = 0
    chances_to_miss: int = 0
    misses: int = 0
    miss_rate: float | None = None
    miss_rate_bound: float | None = None
    tests_saved: float = 0.0
    """Like the next two, a mean over `measured`."""
    time_saved: float | None = None
    fallback_share: float = 0.0
    is_interrupted: bool = False
    seconds: float = 0.0
    trials: list[Trial] = field(default_factory=list)

    @property
    def measured(self) -> list[Trial]:
        """Savings are those of the real commits, if there are any."""
        return [trial for trial in self.trials if trial.way == "commit"] or self.trials

    @property
    def had_a_chance_to_miss(self) -> bool:
        return any(trial.could_miss and trial.is_breaking for trial in self.trials)

    def tally(self) -> None:
        trials, measured = self.trials, self.measured
        self.changes, self.commits = len(trials), sum(trial.way == "commit" for trial in trials)
        self.breaking_changes = sum(trial.is_breaking for trial in trials)
        self.narrowed_changes = sum(trial.tests_saved > 0 for trial in trials)
        self.chances_to_miss = sum(trial.could_miss for trial in trials)
        self.misses = sum(bool(trial.missed) for trial in trials)
        if self.had_a_chance_to_miss:
            self.miss_rate = round(self.misses / self.chances_to_miss, 4)
            self.miss_rate_bound = round(upper_bound(self.misses, self.chances_to_miss), 4)
        if measured:
            self.tests_saved = round(fmean(trial.tests_saved for trial in measured), 4)
            self.fallback_share = round(fmean(trial.strategy == "full" for trial in measured), 4)
        if times := [trial.time_saved for trial in measured if trial.time_saved is not None]:
            self.time_saved = round(fmean(times), 4)

    def conclude(self, seconds: float) -> None:
        self.tally()
        self.seconds = round(seconds, 1)
        if any(trial.missed or trial.problem for trial in self.trials):
            self.verdict = "fail"
        elif self.had_a_chance_to_miss and not self.is_interrupted:
            self.verdict = "pass"


def upper_bound(misses: int, chances: int) -> float:
    """Clopper and Pearson's, one-sided: the rate at which so few misses would just be unlikely."""
    ways = [math.log(math.comb(chances, count)) for count in range(misses + 1)]
    low, high = misses / chances, 1.0
    while high - low > 1e-7:
        rate = (low + high) / 2
        logs = (each + n * math.log(rate) + (chances - n) * math.log1p(-rate) for n, each in enumerate(ways))
        low, high = (rate, high) if sum(map(math.exp, logs)) > 1 - CONFIDENCE else (low, rate)
    return high

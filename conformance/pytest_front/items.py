"""Each batch of cases is one pytest item."""

import json
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import msgspec
import pytest

from conformance import limits
from conformance.cli.gating import Job
from conformance.engine.batches import Batch
from conformance.engine.causes import is_excused
from conformance.engine.coverage import Coverage
from conformance.engine.run import batches_for
from conformance.engine.saved import Failure, SavedCase, failure_of
from conformance.engine.session import open_session
from conformance.engine.worker import Played, Worker
from conformance.errors import Blocked
from conformance.report.text import printable
from conformance.rules.against import is_difference


class Result(msgspec.Struct):
    """What the gate needs of one batch."""

    number: int
    coverage: Coverage = msgspec.field(default_factory=Coverage)
    occurrences: list[tuple[int, SavedCase]] = []
    was_cut_short: bool = False
    blocked: str | None = None


class Suite(pytest.Directory):
    def __init__(self, *, job: Job, **others: Any) -> None:
        super().__init__(**others)
        self.job = job
        self._open = ExitStack()
        self._worker: Worker | None = None
        self._hangs = 0
        self._has_given_up = False
        self._earliest: dict[object, int] = {}

    def collect(self) -> Iterator[pytest.Item]:
        try:
            with open_session(self.job.target) as session:
                batches = batches_for(self.job.registry, self.job.options, session.capabilities)
        except Blocked:
            return  # The gate tries again, and says why. An error here would stop the user's own tests too.
        index, shards = self.job.options.shard
        for number, batch in list(enumerate(batches))[index - 1 :: shards]:
            yield BatchItem.from_parent(self, name=f"{batch.name}[{number}]", number=number, batch=batch)

    def teardown(self) -> None:
        self._worker = None
        self._open.close()

    def play(self, batch: Batch) -> Played:
        if self._has_given_up:
            pytest.skip("the implementation kept crashing or hanging")
        if self._worker is None:
            session = self._open.enter_context(open_session(self.job.target))
            self._worker = Worker(session)
        played = self._worker.play(batch)
        self._hangs += played.hangs
        self._has_given_up = played.gave_up or self._hangs >= limits.DEATHS_IN_A_ROW
        return played

    def is_earliest(self, failure: Failure, number: int) -> bool:
        """pytest keeps every report, and the gate wants only the first occurrence of each kind."""
        kind = failure.name, failure.follows
        self._earliest[kind] = min(number, self._earliest.get(kind, number))
        return self._earliest[kind] == number


class BatchItem(pytest.Item):
    parent: Suite

    def __init__(self, *, number: int, batch: Batch, **others: Any) -> None:
        super().__init__(**others)
        self._number, self._batch = number, batch
        self.result: str | None = None

    def runtest(self) -> None:
        result, facts = self._play()
        self.result = json.dumps(msgspec.to_builtins(result))
        if facts:
            pytest.fail("\n".join(map(printable, facts)), pytrace=False)

    def _play(self) -> tuple[Result, list[str]]:
        suite, options = self.parent, self.parent.job.options
        try:
            played = suite.play(self._batch)
        except Blocked as error:
            return Result(self._number, blocked=str(error)), [f"BLOCKED {error}"]
        wanted = [(place, saved) for place, saved in played.occurrences if options.wants(saved)]
        first = [
            (place, saved) for place, saved in wanted if suite.is_earliest(failure_of(saved), self._number)
        ]
        # A difference from the previous build is left to the gate, which first confirms it.
        failures = (failure_of(saved) for _, saved in wanted if not is_difference(saved.rule))
        facts = [f"{each.name}: {each.fact}" for each in failures if not is_excused(each, options.excused)]
        return Result(self._number, played.coverage, first, played.gave_up or played.hangs > 0), facts

    def reportinfo(self) -> tuple[Path, None, str]:
        return self.path, None, self.name

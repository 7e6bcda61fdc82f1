"""Distributes work over worker processes, any of which may die at any moment.

Each worker has a pipe of its own and one task at a time. It shares no queue or lock that its death could
leave half used, and a result that it broke off reads as the end of its pipe.
"""

import contextlib
import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Generator, Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from multiprocessing.connection import Connection
from queue import SimpleQueue
from typing import Any, TypeVar

from conformance import limits
from conformance.engine.batches import Batch
from conformance.engine.leftovers import clear_abandoned
from conformance.engine.session import Session
from conformance.engine.worker import Played, Worker
from conformance.errors import Blocked, UsageError, blocked_by
from conformance.transport.processes import describe_exit

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")
Reply = tuple["_WorkerProcess", Any, Exception | None]
_CLEARER = "clears up after the parent"


def play_all(
    session: Session,
    batches: Iterable[Batch],
    jobs: int,
    stop_at: frozenset[str] = frozenset(),
    *,
    explores: bool = False,
) -> Generator[tuple[int, Batch, Played]]:
    """Yields each batch with its number and result as they come. Closing it stops the workers at once."""
    return _distribute(_Player(session, stop_at, explores, is_apart=jobs > 1), batches, jobs)


def map_in_workers(
    function: Callable[[Item], Outcome], items: Iterable[Item], jobs: int
) -> Generator[Outcome]:
    """Like `map`, in order. The function, the items and the results must pickle."""
    early: dict[int, Outcome] = {}
    due = 0
    try:
        with contextlib.closing(_distribute(function, items, jobs)) as results:
            for number, _, outcome in results:
                early[number] = outcome
                while due in early:
                    yield early.pop(due)
                    due += 1
    finally:
        clear_abandoned()  # A killed worker may have had a session of its own.


def _distribute(
    function: Callable[[Item], Outcome], items: Iterable[Item], jobs: int
) -> Generator[tuple[int, Item, Outcome]]:
    waiting = enumerate(items)
    if jobs == 1:
        yield from ((number, item, function(item)) for number, item in waiting)
        return
    replies: SimpleQueue[Reply] = SimpleQueue()
    busy: dict[_WorkerProcess, tuple[int, Item]] = {}
    replayed = set()

    def start(number: int, item: Item) -> None:
        busy[worker := _WorkerProcess(replies)] = number, item
        worker.give(function, item)

    try:
        for task in islice(waiting, jobs):
            start(*task)
        while busy:
            worker, outcome, error = replies.get()
            number, item = busy[worker]
            if isinstance(error, EOFError | OSError):
                del busy[worker]
                ending = describe_exit(worker.stop())
                if number in replayed:
                    deaths = f"two of its workers died on {getattr(item, 'name', 'one task')}"
                    raise Blocked(f"the suite itself failed: {deaths}; the last {ending}")
                replayed.add(number)
                start(number, item)
                continue
            if error:
                raise error
            if following := next(waiting, None):
                busy[worker] = following
                worker.give(following[1])
            else:
                worker.stop()
                del busy[worker]
            yield number, item, outcome
    finally:
        # A worker may be in the middle of a long wait. What it started is found by its mark, and killed.
        for worker in busy:
            worker.stop()


class _WorkerProcess:
    """One worker, as its parent sees it. A thread talks to it, so that it holds up no other."""

    def __init__(self, replies: SimpleQueue[Reply]) -> None:
        self._replies = replies
        self._talker: threading.Thread | None = None
        # Not forked: this process has threads, and on macOS a fork is unsafe even without them.
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        with theirs:
            # Nothing large goes in here, or `start` would hang on a worker that died before reading it.
            self._process = context.Process(target=_work, args=(theirs,), daemon=True)
            self._process.start()

    def give(self, *values: object) -> None:
        talker = threading.Thread(target=self._talk, args=values, daemon=True)
        talker.start()
        self._talker = talker

    def _talk(self, *values: object) -> None:
        try:
            for value in values:
                self._pipe.send(value)
            outcome, error = self._pipe.recv()
            self._replies.put((self, outcome, error))
        except Exception as error:
            self._replies.put((self, None, error))

    def stop(self) -> int:
        self._process.kill()
        self._process.join()
        if self._talker:
            self._talker.join()
        self._pipe.close()
        return self._process.exitcode or 0


def _work(pipe: Connection) -> None:
    # A handler and not SIG_IGN, which the implementation and its tests would inherit.
    signal.signal(signal.SIGINT, lambda *_: None)
    # A program that held a copy would keep the pipe from ending when this process dies.
    os.set_inheritable(pipe.fileno(), False)
    gc.set_threshold(limits.OBJECTS_BETWEEN_COLLECTIONS)
    with contextlib.suppress(EOFError, OSError), pipe:
        function = pipe.recv()
        while True:
            pipe.send(_attempt(function, pipe.recv()))
    # The parent has died, and whichever thread clears up after it must be let finish.
    for thread in threading.enumerate():
        if thread.name == _CLEARER:
            thread.join()


def _attempt(function: Callable[[Item], Outcome], item: Item) -> tuple[Outcome | None, Exception | None]:
    try:
        return function(item), None
    except (Blocked, UsageError) as error:
        return None, error
    except Exception as error:  # Put into words here, since it may not pickle and its traceback does not.
        return None, blocked_by(error)


@dataclass
class _Player:
    session: Session
    stop_at: frozenset[str]
    explores: bool
    is_apart: bool
    """It plays in a process of its own, which may outlive its parent."""

    def __call__(self, batch: Batch) -> Played:
        return self._worker.play(batch, self.stop_at)

    @cached_property
    def _worker(self) -> Worker:
        if self.is_apart:
            threading.Thread(target=self._clear_up_after_parent, name=_CLEARER, daemon=True).start()
        return Worker(self.session, explores=self.explores)

    def _clear_up_after_parent(self) -> None:
        parent = multiprocessing.parent_process()
        assert parent
        parent.join()
        with contextlib.ExitStack() as stack:
            stack.callback(os._exit, 1)
            for session in filter(None, (self.session.previous, self.session)):
                stack.callback(session.scratch.clear)

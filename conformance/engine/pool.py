"""Deals batches out to worker processes."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Generator, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from itertools import islice

from conformance.engine.batches import Batch
from conformance.engine.harness import Harness, Scratch
from conformance.engine.session import Session
from conformance.engine.worker import Played, Worker
from conformance.model.capabilities import Capabilities

_worker: Worker


def play_all(
    session: Session, batches: Iterable[tuple[int, Batch]], jobs: int, stop_at: frozenset[str] = frozenset()
) -> Generator[tuple[int, Played]]:
    """Yields each numbered batch's result as it comes. Closing the generator stops the workers at once."""
    if jobs == 1:
        worker = Worker(session.harness, session.capabilities)
        for number, batch in batches:
            yield number, worker.play(batch, stop_at)
        return
    others = set(multiprocessing.active_children())
    # Not forked: this process has threads, and on macOS a fork is unsafe even without them.
    context = multiprocessing.get_context("spawn")
    pool = ProcessPoolExecutor(jobs, context, _start_worker, (session.scratch, session.capabilities))
    waiting = iter(batches)
    running: dict[Future[Played], int] = {}
    try:
        while True:
            for number, batch in islice(waiting, 2 * jobs - len(running)):
                running[pool.submit(_play, batch, stop_at)] = number
            if not running:
                return
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                yield running.pop(future), future.result()
    finally:
        # A worker may be in the middle of a long wait. What it started is found by its mark, and killed.
        for process in set(multiprocessing.active_children()) - others:
            process.kill()
        pool.shutdown(cancel_futures=True)


def _start_worker(scratch: Scratch, capabilities: Capabilities) -> None:
    global _worker
    # A handler and not SIG_IGN, which the implementation and its tests would inherit.
    signal.signal(signal.SIGINT, lambda *_: None)
    threading.Thread(target=_clear_up_after_parent, args=(scratch,), daemon=True).start()
    _worker = Worker(Harness(scratch), capabilities)


def _clear_up_after_parent(scratch: Scratch) -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    try:
        scratch.clear()
    finally:
        os._exit(1)


def _play(batch: Batch, stop_at: frozenset[str]) -> Played:
    return _worker.play(batch, stop_at)

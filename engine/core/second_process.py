"""A second core for a long stream: another process works on one batch while this one reads and writes.

A thread would gain little, since both halves need the interpreter lock. What the two exchange is pickled, but
goes only through their own pipes, and no file is read here.
"""

import os
import signal
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future
from contextlib import closing, contextmanager, suppress
from contextvars import ContextVar
from functools import partial
from itertools import chain, islice
from threading import Thread
from typing import Any
lazy import multiprocessing
lazy from concurrent.futures.process import ProcessPoolExecutor

from engine.core.errors import DecodelabError
from engine.core.threads import available_cores

BATCHES_ALONE = 8
"""A shorter stream would be over before another process had started."""

_allowed = ContextVar("allowed", default=False)
_work: Callable[[Any], Any]
"""In the second process, what it does with each batch."""


@contextmanager
def allowing_second_process() -> Iterator[None]:
    """For the command line. A new process imports the main module again, which a user's may not survive."""
    token = _allowed.set(available_cores() > 1 and os.environ.get("OMP_NUM_THREADS") != "1")
    try:
        yield
    finally:
        _allowed.reset(token)


def map_ahead[Kept, Given, Found](
    work: Callable[[Given], Found], batches: Iterable[tuple[Kept, Given]], alone: bool = False
) -> Iterator[tuple[Kept, Given, Found]]:
    """Each pair, in order, with `work` done on its second part. Unless `alone`, it may read one ahead."""
    batches = iter(batches)
    for kept, given in islice(batches, BATCHES_ALONE if _allowed.get() and not alone else None):
        yield kept, given, work(given)
    if (following := next(batches, None)) is None:
        return
    waiting: deque[tuple[Kept, Given, Callable[[], Found]]] = deque()

    def answered(left: int) -> Iterator[tuple[Kept, Given, Found]]:
        while len(waiting) > left:
            kept, given, answer = waiting.popleft()
            yield kept, given, answer()

    with closing(_Worker(work)) as worker:
        batches = chain([following], batches)
        while True:
            try:
                kept, given = next(batches)
            except StopIteration:
                break
            except DecodelabError:
                # What came before a bad line is still answered.
                yield from answered(left=0)
                raise
            waiting.append((kept, given, worker.submit(given)))
            yield from answered(left=1)
        yield from answered(left=0)


class _Worker[Given, Found]:
    """Until its process is ready, and whenever that fails, the work is done here, which raises any error."""

    def __init__(self, work: Callable[[Given], Found]) -> None:
        self._work, self._pool = work, None
        self.started: Future[None] = Future()
        # Some systems have no semaphores to build a pool from.
        with suppress(OSError, NotImplementedError), _signals_held():
            self._pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _end_with_parent)
            self.started = self._pool.submit(_take_work, work)

    def submit(self, given: Given) -> Callable[[], Found]:
        """What gives the answer, when it is wanted."""
        here = partial(self._work, given)
        if self._pool and self.started.done():
            with suppress(BrokenExecutor):
                there = self._pool.submit(_do_work, given)
                return lambda: here() if there.exception() else there.result()
        return here

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)


@contextmanager
def _signals_held() -> Iterator[None]:
    """A process started in here never hears a Ctrl-C for the command, which stops it in good order."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, (signal.SIGINT, signal.SIGTERM, signal.SIGHUP))
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _end_with_parent() -> None:
    """Even if that is killed outright."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    # Windows cannot hold a signal.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=watch, daemon=True).start()


def _take_work(work: Callable[[Any], Any]) -> None:
    global _work
    _work = work


def _do_work(given: Any) -> Any:
    return _work(given)

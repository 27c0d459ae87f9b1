"""A pool of threads that grows while its workers wait for sites, until it keeps a core busy."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence, Sized
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from queue import Empty, SimpleQueue
from typing import TypeVar

from glaneur.errors import ServiceError

Session = TypeVar("Session")
Task = TypeVar("Task")
Result = TypeVar("Result")

FEWEST = 4
LOOK_EVERY = 0.1
IDLE = 0.3
"""Of a core."""


class WaitingThreads(set[int]):
    """The threads that are inside `waiting()`."""

    @contextmanager
    def waiting(self) -> Iterator[None]:
        self.add(threading.get_ident())
        try:
            yield
        finally:
            self.discard(threading.get_ident())


def run_in_pool(
    tasks: Sequence[Task],
    work: Callable[[Session, Task], Result],
    open_session: Callable[[], AbstractContextManager[Session]],
    most: int,
    waiting: Sized,
    meanwhile: Callable[[], None] = lambda: None,
) -> Iterator[Result]:
    """Start the tasks in order, and yield each result as it comes. The first error ends it all.

    Each thread opens one session. Threads are added only while most are `waiting`, each for a site of its
    own. With enough to compute, or a service that all are waiting for, more would only take memory.
    `meanwhile` is called often, in the caller's thread, until the last result has come.
    """
    queue = deque(tasks)
    results: SimpleQueue[Result | BaseException] = SimpleQueue()
    threads: list[threading.Thread] = []

    def next_tasks() -> Iterator[Task]:
        with suppress(IndexError):
            while True:
                yield queue.popleft()

    def worker(opened: ExitStack, session: Session) -> None:
        try:
            with opened:
                for task in next_tasks():
                    results.put(work(session, task))
        except BaseException as error:
            results.put(error)

    def start_worker() -> bool:
        opened = ExitStack()
        try:
            session = opened.enter_context(open_session())
        except ServiceError:
            # Postgres may have no session left, and those at work can do without.
            if threads:
                return False
            raise
        # These end with the process, so Ctrl-C stops at once. Every stage can bear that.
        threads.append(threading.Thread(target=worker, args=(opened, session), daemon=True))
        threads[-1].start()
        return True

    wanted, left = FEWEST, len(tasks)
    looked, spent = time.monotonic(), time.process_time()
    try:
        while left:
            while queue and len(threads) < min(wanted, most):
                if not start_worker():
                    most = len(threads)
            try:
                result = results.get(timeout=LOOK_EVERY)
            except Empty:
                pass
            else:
                if isinstance(result, BaseException):
                    raise result
                left -= 1
                yield result
            if left:
                meanwhile()
            if (elapsed := time.monotonic() - looked) >= LOOK_EVERY:
                if time.process_time() - spent < IDLE * elapsed and 2 * len(waiting) > len(threads):
                    wanted = 2 * len(threads)
                looked, spent = time.monotonic(), time.process_time()
    finally:
        queue.clear()
    for thread in threads:
        thread.join()

"""Shares tasks out among as many threads as it takes to keep a core busy."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence, Sized
from contextlib import AbstractContextManager
from queue import Empty, SimpleQueue
from typing import TypeVar

Tool = TypeVar("Tool")
Task = TypeVar("Task")
Outcome = TypeVar("Outcome")

FEWEST = 4
LOOK_EVERY = 0.1
IDLE = 0.3
"""Of a core."""


def share_out(
    tasks: Sequence[Task],
    work: Callable[[Tool, Task], Outcome],
    equip: Callable[[], AbstractContextManager[Tool]],
    most: int,
    held_up: Sized,
) -> Iterator[Outcome]:
    """Start the tasks in order, and yield each outcome as it comes. The first error ends it all.

    Each thread is equipped once. More of them help while most are `held_up`, each by a site of its own. With
    enough to compute, or a service that all are waiting for, they would only take memory.
    """
    waiting = deque(tasks)
    outcomes: SimpleQueue[Outcome | BaseException] = SimpleQueue()
    taking = threading.Lock()

    def take() -> list[Task]:
        with taking:
            return [waiting.popleft()] if waiting else []

    def labour() -> None:
        try:
            with equip() as tool:
                while taken := take():
                    outcomes.put(work(tool, *taken))
        except BaseException as error:
            outcomes.put(error)

    threads: list[threading.Thread] = []
    wanted, left = FEWEST, len(tasks)
    looked, spent = time.monotonic(), time.process_time()
    try:
        while left:
            for _ in range(min(min(wanted, most) - len(threads), len(waiting))):
                # These end with the process, so Ctrl-C stops at once. Every stage can bear that.
                threads.append(threading.Thread(target=labour, daemon=True))
                threads[-1].start()
            try:
                outcome = outcomes.get(timeout=LOOK_EVERY)
            except Empty:
                pass
            else:
                if isinstance(outcome, BaseException):
                    raise outcome
                left -= 1
                yield outcome
            if (elapsed := time.monotonic() - looked) >= LOOK_EVERY:
                if time.process_time() - spent < IDLE * elapsed and 2 * len(held_up) > len(threads):
                    wanted = 2 * len(threads)
                looked, spent = time.monotonic(), time.process_time()
    finally:
        with taking:
            waiting.clear()
    for thread in threads:
        thread.join()

"""Shares tasks out among as many threads as it takes to keep a core busy."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence, Sized
from contextlib import AbstractContextManager, ExitStack, suppress
from queue import Empty, SimpleQueue
from typing import TypeVar

from glaneur.errors import ServiceError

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

    def take() -> Iterator[Task]:
        with suppress(IndexError):
            while True:
                yield waiting.popleft()

    def labour(tools: ExitStack, tool: Tool) -> None:
        try:
            with tools:
                for task in take():
                    outcomes.put(work(tool, task))
        except BaseException as error:
            outcomes.put(error)

    def hire() -> bool:
        tools = ExitStack()
        try:
            tool = tools.enter_context(equip())
        except ServiceError:
            # Postgres may have no session left, and those at work can do without.
            if threads:
                return False
            raise
        # These end with the process, so Ctrl-C stops at once. Every stage can bear that.
        threads.append(threading.Thread(target=labour, args=(tools, tool), daemon=True))
        threads[-1].start()
        return True

    threads: list[threading.Thread] = []
    wanted, left = FEWEST, len(tasks)
    looked, spent = time.monotonic(), time.process_time()
    try:
        while left:
            while waiting and len(threads) < min(wanted, most):
                if not hire():
                    most = len(threads)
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
        waiting.clear()
    for thread in threads:
        thread.join()

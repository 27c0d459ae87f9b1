"""Holds all workers together to the model's limits and to the day's budget of tokens."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from glaneur.errors import BudgetError
from glaneur.messages import Message
from glaneur.settings import Settings
from glaneur.store.database import Db, Lock, one
from glaneur.store.hosts import SharedHosts

RATE_NAME = "(the model)"


def tokens_left(db: Db, settings: Settings) -> int:
    spent = one(db, "select coalesce(max(tokens), 0) as tokens from spending where day = current_date")
    return settings.llm_tokens_per_day - int(spent["tokens"])


def budget_error(settings: Settings) -> BudgetError:
    return BudgetError(
        Message(
            "budget_spent",
            "Today's {tokens:,} tokens are spent (GLANEUR_LLM_TOKENS_PER_DAY).",
            tokens=settings.llm_tokens_per_day,
        )
    )


class SharedMeter:
    """Its threads share one session, to which an advisory lock that it holds would look free."""

    def __init__(self, db: Db, settings: Settings) -> None:
        self._db, self._settings = db, settings
        self._held: set[int] = set()
        self._choosing = threading.Lock()

    @contextmanager
    def turn(self) -> Iterator[None]:
        while (slot := self._free_slot()) is None:
            time.sleep(0.05)
        try:
            if tokens_left(self._db, self._settings) <= 0:
                raise budget_error(self._settings)
            if per_minute := self._settings.llm_requests_per_minute:
                time.sleep(SharedHosts(self._db).reserve(RATE_NAME, 60 / per_minute, patience=86_400))
            yield
        finally:
            if not self._db.closed:
                self._db.execute("select pg_advisory_unlock(%s::int, %s::int)", (int(Lock.MODEL), slot))
            self._held.discard(slot)

    def _free_slot(self) -> int | None:
        query = "select pg_try_advisory_lock(%s::int, %s::int) as taken"
        with self._choosing:
            for slot in range(self._settings.llm_concurrency):
                if slot not in self._held and one(self._db, query, (int(Lock.MODEL), slot))["taken"]:
                    self._held.add(slot)
                    return slot
        return None

    def spend(self, tokens: int) -> None:
        SharedHosts(self._db).spend_tokens(tokens)

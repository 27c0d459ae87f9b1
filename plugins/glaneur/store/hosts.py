"""Each host's connections, next slot and robots.txt, and the day's quota: shared by every worker."""

import random
from collections.abc import Iterator
from contextlib import contextmanager
from zlib import crc32

from glaneur.store.database import Db, Lock, one
from glaneur.store.masking import storable


class SharedHosts:
    def __init__(self, db: Db) -> None:
        self._db = db

    @contextmanager
    def connection(self, host: str, limit: int) -> Iterator[None]:
        """Each of a host's connections is an advisory lock."""
        locks = [(int(Lock.HOST), crc32(f"{host} {number}".encode()) >> 1) for number in range(limit)]
        for lock in locks:
            if one(self._db, "select pg_try_advisory_lock(%s::int, %s::int) as taken", lock)["taken"]:
                break
        else:
            lock = random.choice(locks)
            self._db.execute("select pg_advisory_lock(%s::int, %s::int)", lock)
        try:
            yield
        finally:
            if not self._db.closed:
                self._db.execute("select pg_advisory_unlock(%s::int, %s::int)", lock)

    def reserve(self, host: str, spacing: float, patience: float) -> float:
        params = {"host": host, "spacing": spacing, "patience": patience}
        taken = self._db.execute(
            """
            insert into hosts values (%(host)s, now() + make_interval(secs => %(spacing)s))
            on conflict (name) do update
                set next_slot = greatest(hosts.next_slot, clock_timestamp())
                    + make_interval(secs => %(spacing)s)
                where hosts.next_slot <= now() + make_interval(secs => %(patience)s)
            returning date_part('epoch', next_slot - clock_timestamp()) - %(spacing)s as wait
            """,
            params,
        ).fetchone()
        if taken:
            return float(max(0, taken["wait"]))
        query = "select date_part('epoch', next_slot - now()) as wait from hosts where name = %(host)s"
        return float(max(patience + 1, one(self._db, query, params)["wait"]))

    def postpone(self, host: str, seconds: float) -> None:
        self._db.execute(
            "update hosts set next_slot = greatest(next_slot, now() + make_interval(secs => %s)) "
            "where name = %s",
            (seconds, host),
        )

    def spend(self, quota: int) -> bool:
        spent = self._db.execute(
            """
            insert into spending as today (day, requests) values (current_date, 1)
            on conflict (day) do update set requests = today.requests + 1 where today.requests < %s
            """,
            (quota,),
        )
        return bool(spent.rowcount)

    def robots(self, origin: str) -> str | None:
        # RFC 9309 allows a day. Less, so that each night reads it afresh.
        row = self._db.execute(
            "select rules from robots where origin = %s and read_at > now() - interval '12 hours'", (origin,)
        ).fetchone()
        return str(row["rules"]) if row else None

    def keep_robots(self, origin: str, text: str) -> None:
        self._db.execute(
            "insert into robots values (%s, %s) on conflict (origin) do update "
            "set rules = excluded.rules, read_at = now()",
            (origin, storable(text)),
        )

"""Each host's connections, next slot and robots.txt, and the day's quota: shared by every worker."""

from collections.abc import Iterator
from contextlib import contextmanager

from glaneur.store.database import Db, Lock, one
from glaneur.store.masking import storable
from glaneur.store.turns import Limits, Turn

# Takes the host's next slot for each row of `wanted`, unless it is further off than the caller's patience.
SLOT = """
    insert into hosts select %(host)s, now() + make_interval(secs => %(spacing)s) from wanted
    on conflict (name) do update
        set next_slot = greatest(hosts.next_slot, clock_timestamp()) + make_interval(secs => %(spacing)s)
        where hosts.next_slot <= now() + make_interval(secs => %(patience)s)
    returning greatest(0, date_part('epoch', next_slot - clock_timestamp()) - %(spacing)s) as wait
"""
WAIT = """
    coalesce((table slot), greatest(%(patience)s + 1, (
        select date_part('epoch', next_slot - now()) from hosts where name = %(host)s
    ))) as wait
"""
# Each of a host's connections is an advisory lock.
LOCKS = "select hashtext(%(host)s || ' ' || n) as lock from generate_series(1, %(connections)s::int) as n"
TURN = f"""
    with wanted as materialized (
        select lock from ({LOCKS}) as locks where pg_try_advisory_lock({Lock.HOST:d}, lock) limit 1
    ),
    slot as ({SLOT}),
    spent as (
        insert into spending as today (day, requests) select current_date, 1 from slot
        on conflict (day) do update set requests = today.requests + 1 where today.requests < %(quota)s
        returning 1
    )
    select (table wanted) as lock, {WAIT}, exists (table spent) as within_quota
"""
AWAIT_CONNECTION = f"""
    select pg_advisory_xact_lock({Lock.HOST:d}, lock) from ({LOCKS} order by random() limit 1) as one
"""


class SharedHosts:
    def __init__(self, db: Db) -> None:
        self._db = db

    @contextmanager
    def turn(self, host: str, limits: Limits) -> Iterator[Turn]:
        params = {"host": host, **limits._asdict()}
        while (turn := one(self._db, TURN, params))["lock"] is None:
            self._db.execute(AWAIT_CONNECTION, params)
        try:
            yield Turn(turn["wait"], turn["within_quota"])
        finally:
            if not self._db.closed:
                self._db.execute(f"select pg_advisory_unlock({Lock.HOST:d}, %s::int)", (turn["lock"],))

    def reserve(self, host: str, spacing: float, patience: float) -> float:
        """Take a slot alone, for what is no site: it needs no connection, and counts against no quota."""
        query = f"with wanted as (select), slot as ({SLOT}) select {WAIT}"
        return float(one(self._db, query, {"host": host, "spacing": spacing, "patience": patience})["wait"])

    def postpone(self, host: str, seconds: float) -> None:
        self._db.execute(
            "update hosts set next_slot = greatest(next_slot, now() + make_interval(secs => %s)) "
            "where name = %s",
            (seconds, host),
        )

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

    def spend_tokens(self, tokens: int) -> None:
        self._db.execute(
            "insert into spending as today (day, tokens) values (current_date, %s) "
            "on conflict (day) do update set tokens = today.tokens + excluded.tokens",
            (tokens,),
        )

"""Each host's next slot and robots.txt, shared by every worker and command."""

from glaneur.store.database import Db
from glaneur.store.masking import storable


class SharedHosts:
    def __init__(self, db: Db) -> None:
        self._db = db

    def reserve(self, host: str, spacing: float, patience: float) -> float | None:
        slot = self._db.execute(
            """
            insert into hosts values (%(host)s, now() + make_interval(secs => %(spacing)s))
            on conflict (name) do update
                set next_slot = greatest(hosts.next_slot, clock_timestamp())
                    + make_interval(secs => %(spacing)s)
                where hosts.next_slot <= now() + make_interval(secs => %(patience)s)
            returning date_part('epoch', next_slot - clock_timestamp()) - %(spacing)s as wait
            """,
            {"host": host, "spacing": spacing, "patience": patience},
        ).fetchone()
        return max(0, slot["wait"]) if slot else None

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

"""Hands each row of work to one worker at a time.

A claim is a worker's number, and holds only while that worker's session has the advisory lock of the
same number. So it outlasts the short transaction that made it, and comes free when the worker dies.
"""

from collections.abc import Mapping
from typing import Literal

from psycopg.rows import DictRow

from glaneur.store.database import Db, Lock, one

# If the server crashes, it may forget a worker's last steps, whole and in order. They are done again.
ENLIST = f"""
    select number, pg_advisory_lock({Lock.WORKER:d}, number), set_config('synchronous_commit', 'off', false)
    from cast(nextval('workers') as int) as number
"""


class Worker:
    def __init__(self, db: Db) -> None:
        self.db = db
        self.number: int = one(db, ENLIST)["number"]

    def close(self) -> None:
        """Free its claims, and leave the session as it was."""
        if not self.db.closed:
            self.db.execute(
                f"select pg_advisory_unlock({Lock.WORKER:d}, {self.number:d}); reset synchronous_commit"
            )

    def claim(
        self,
        table: Literal["documents", "images", "replay_documents"],
        condition: str,
        params: Mapping[str, object],
        after: int,
        most: int,
    ) -> list[DictRow]:
        """Claim the next rows that meet the SQL condition, in the order of their ids."""
        query = f"""
            with claimed as (
                update {table} set claimed_by = %(worker)s
                where id = any(array(
                    select id from {table}
                    where {condition} and id > %(after)s
                        and (claimed_by is null
                            or pg_try_advisory_xact_lock_shared({Lock.WORKER:d}, claimed_by))
                    order by id limit %(most)s
                    for no key update skip locked
                ))
                returning *
            )
            select * from claimed order by id
        """
        return self.db.execute(
            query, {**params, "worker": self.number, "after": after, "most": most}
        ).fetchall()

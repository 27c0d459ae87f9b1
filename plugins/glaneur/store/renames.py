"""Gives all that a site has left to its new name. Like a restore, it writes across tables."""

from dataclasses import dataclass

from psycopg import sql

from glaneur.store.database import Db, Lock, locked
from glaneur.store.documents.twins import move_documents
from glaneur.store.runs import Run
from glaneur.store.sites import replace_site

FIRST_REQUEST = (
    "(select request_key from fetches where run_id = {} and purpose = 'listing' order by id limit 1)"
)
RETIRED = f"""
    select name, last.id as last_run,
        coalesce({FIRST_REQUEST.format("last.id")} = {FIRST_REQUEST.format("%(run)s")}, false) as same_start,
        exists (
            select from runs join listings on run_id = id where site = %(site)s and id < last.id
        ) as ran_beside
    from sites, lateral (
        select id, dataset from runs join listings on run_id = id
        where site = name and kind = 'collect' and size > 0
        order by coverage <> 'partial' and verdict <> 'held' desc, id desc limit 1
    ) as last
    where name <> all(%(present)s) and not imported
        and (
            origins && (select origins from sites where name = %(site)s)
            or not exists (select from runs join listings on run_id = id where site = %(site)s)
            or exists (select from documents where site = name and landing = any(%(sample)s))
        )
        and last.dataset = (select dataset from runs where id = %(run)s)
        and not exists (
            select from runs
            where site = name and status = 'running' and started_at > now() - interval '20 hours'
        )
    order by last.id
"""
COLUMNS_OF_SITES = """
    select relname::text as table, attname::text as column from pg_constraint
    join pg_class on pg_class.oid = conrelid join pg_attribute on (attrelid, attnum) = (conrelid, conkey[1])
    where confrelid = 'sites'::regclass and contype = 'f' order by 1
"""
UNIQUE_WITH_SITE = {"images": ("url",), "replay_links": ("replay_id", "key"), "site_watch": ()}
"""Where both names have the same row, the new one's stays."""
ENDED = {
    "incidents": "closed_at = now() where site = %(old)s and closed_at is null",
    # Whoever excluded the old name while the new one was running meant only the old one.
    "decisions": """undone_at = now() where site = %(old)s and undone_at is null
        and decided_at > (select min(started_at) from runs where site = %(new)s and id <> %(run)s)""",
}


@dataclass(frozen=True)
class RetiredSite:
    name: str
    last_run: int
    """The last one that listed it."""
    same_start: bool
    """Whether that run began with the same request as this one."""
    ran_beside: bool
    """Whether this site was already collected by then."""


def retired_neighbours(run: Run, present: list[str], sample: list[str]) -> list[RetiredSite]:
    """Return the sites that are not `present`, and that may have been the run's.

    Past its first listing, that takes the same origin, or a document at one of a `sample` of its addresses.
    """
    rows = run.db.execute(RETIRED, {"site": run.site, "run": run.id, "present": present, "sample": sample})
    return [RetiredSite(**row) for row in rows]


def take_over(run: Run, old: str, listed: list[str]) -> int | None:
    """Return how many documents the run's site took, or None if another has been quicker."""
    db, params = run.db, {"old": old, "new": run.site, "run": run.id}
    with locked(db, Lock.BUILD), db.transaction():
        both = db.execute(
            "select from sites where name in (%(old)s, %(new)s) order by name for update", params
        )
        if both.rowcount < 2:
            return None
        taken = move_documents(db, old, run.site, listed)
        for table, change in ENDED.items():
            db.execute(f"update {table} set {change}", params)
        for row in db.execute(COLUMNS_OF_SITES).fetchall():
            _rename_in(db, row["table"], row["column"], params)
        replace_site(db, old, run.site)
        run.note_change()
    return taken


def _rename_in(db: Db, table: str, column: str, params: dict[str, object]) -> None:
    names = {"table": sql.Identifier(table), "site": sql.Identifier(column)}
    if table in UNIQUE_WITH_SITE:
        same = "".join(f" and new.{name} = old.{name}" for name in UNIQUE_WITH_SITE[table])
        repeated = "delete from {table} as old using {table} as new "
        repeated += "where (old.{site}, new.{site}) = (%(old)s, %(new)s)"
        db.execute(sql.SQL(repeated + same).format(**names), params)
    db.execute(sql.SQL("update {table} set {site} = %(new)s where {site} = %(old)s").format(**names), params)

"""What is remembered of a site from one run to the next."""

from dataclasses import dataclass
from datetime import datetime

from glaneur.store.database import Db, one
from glaneur.store.schedules import restart_schedule

FROZEN = "frozen_site"


@dataclass(frozen=True)
class SiteState:
    imported: bool = False
    paused_at: datetime | None = None
    frozen_version: int | None = None
    """The connector's version when the site was frozen."""
    probed_at: datetime | None = None
    doubts: int = 0
    """How many listings in a row gave an answer that could mean anything."""


def add_site(db: Db, site: str) -> None:
    db.execute("insert into sites values (%s) on conflict do nothing", (site,))


def replace_site(db: Db, old: str, new: str) -> None:
    """Drop a site to which nothing refers any more, and keep its names with the one that took it over."""
    db.execute(
        """
        with old as (delete from sites where name = %s returning former_names || name as names)
        update sites set former_names = former_names || names from old where name = %s
        """,
        (old, new),
    )


def all_names(db: Db, sites: list[str]) -> list[str]:
    """Return the names of these sites, and those that they had before."""
    rows = db.execute("select unnest(former_names || name) as name from sites where name = any(%s)", (sites,))
    return [row["name"] for row in rows]


def site_states(db: Db) -> dict[str, SiteState]:
    rows = db.execute(f"select name, {', '.join(SiteState.__annotations__)} from sites")
    return {row.pop("name"): SiteState(**row) for row in rows}


def site_state(db: Db, site: str) -> SiteState:
    row = db.execute(
        f"select {', '.join(SiteState.__annotations__)} from sites where name = %s", (site,)
    ).fetchone()
    return SiteState(**row or {})


def set_paused(db: Db, site: str, paused: bool) -> None:
    db.execute(
        "insert into sites (name, paused_at) values (%s, case when %s then now() end) "
        "on conflict (name) do update set paused_at = excluded.paused_at",
        (site, paused),
    )
    restart_schedule(db, site)


def add_doubt(db: Db, site: str) -> None:
    db.execute("update sites set doubts = doubts + 1 where name = %s", (site,))


def set_frozen(db: Db, site: str, version: int) -> None:
    db.execute("update sites set frozen_version = %s, probed_at = now() where name = %s", (version, site))


def set_thawed(db: Db, site: str) -> None:
    db.execute("update sites set frozen_version = null, doubts = 0 where name = %s", (site,))
    restart_schedule(db, site)


def begin_listing(db: Db, site: str) -> None:
    db.execute("update sites set listing_since = now() where name = %s and listing_since is null", (site,))


def end_listing(db: Db, site: str) -> None:
    db.execute("update sites set listing_since = null where name = %s", (site,))


def set_imported(db: Db, site: str, imported: bool) -> None:
    db.execute(
        "update sites set imported = %(imported)s where name = %(site)s and imported <> %(imported)s",
        {"site": site, "imported": imported},
    )


def name_origins(db: Db, site: str, origins: set[str]) -> None:
    db.execute(
        "update sites set origins = %(origins)s where name = %(site)s and origins <> %(origins)s",
        {"origins": sorted(origins), "site": site},
    )


def named_origins(db: Db, site: str) -> list[str]:
    return list(one(db, "select origins from sites where name = %s", (site,))["origins"])


def imported_with_work(db: Db) -> list[str]:
    rows = db.execute(
        """
        select name from sites where imported and (
            exists (select from documents where site = name and state in ('listed', 'fetched', 'captured'))
            or exists (select from images where site = name and tries_left > 0 and due_at <= now())
            or exists (
                select from runs join readings on run_id = runs.id
                where site = name and verdict = 'pending' and kind <> 'replay'
            )
        )
        """
    )
    return [row["name"] for row in rows]

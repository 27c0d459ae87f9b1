"""The site's past listings, which a new one is held against."""

from collections.abc import Sequence
from dataclasses import dataclass

from glaneur.store.database import Db, one
from glaneur.store.runs import Run

RECENT_LISTINGS = 14
# Releasing a run says that the site has really changed, so its history starts again there.
GOOD_LISTINGS = """
    select listings.* from listings join runs on runs.id = run_id
    where site = %(site)s and runs.id < %(run)s and coverage = 'complete' and verdict = 'accepted'
        and kind = 'collect' and runs.id >= all(
            select id from runs where site = %(site)s and kind = 'collect' and released_at is not null
        )
    order by runs.id desc
"""
# A site may drop its past whenever it likes. One with nothing but a distant past is an archive.
OVER = """
    listed_until <= now()
    and exists (select from documents where site = %(site)s and listed_until > now() - interval '60 days')
"""
PAGES = "(select count(distinct request_key) from fetches where run_id = {} and purpose = 'listing')"


@dataclass(frozen=True)
class GoodListing:
    run_id: int
    urls: list[str]
    still_expected: int


@dataclass(frozen=True)
class Volume:
    """A run's listing and those before it. What is over counts in none of them, nor does an alias."""

    listed: Sequence[int] = ()
    """The ids of its documents."""
    past_sizes: Sequence[int] = ()
    """Newest first. There are none unless the listing is complete."""
    upcoming: int = 0
    """How many documents of the last good listing are still to come."""
    lost_paging: bool = False
    """Whether it has one page, where the last good one had more."""


def volume_of(db: Db, site: str, run_id: int) -> Volume:
    query = f"""
        with over as materialized (select id from documents where site = %(site)s and (is_alias or {OVER})),
        recent as materialized (
            select * from ({GOOD_LISTINGS} limit {RECENT_LISTINGS}) as good
            where exists (select from listings where run_id = %(run)s and coverage = 'complete')
        ),
        last as (select * from recent order by run_id desc limit 1)
        select
            array(
                select unnest(document_ids) from listings where run_id = %(run)s except select id from over
            ) as listed,
            array(
                select (select count(*) from (select unnest(document_ids) except select id from over) as rest)
                from recent order by run_id desc
            ) as past_sizes,
            (
                select count(*) from documents
                where id in (select unnest(document_ids) from last) and listed_until > now()
                    and state not in ('discarded', 'gone')
            ) as upcoming,
            {PAGES.format("%(run)s")} = 1 and {PAGES.format("(select run_id from last)")} > 1 as lost_paging
    """
    return Volume(**one(db, query, {"site": site, "run": run_id}))


def last_good_listing(run: Run) -> GoodListing | None:
    row = run.db.execute(
        f"""
        select run_id, array(select url from documents where id = any(document_ids)) as urls, (
            select count(*) from documents
            where id = any(document_ids) and state not in ('discarded', 'gone') and ({OVER}) is not true
        ) as still_expected
        from ({GOOD_LISTINGS} limit 1) as last
        """,
        {"site": run.site, "run": run.id},
    ).fetchone()
    return GoodListing(**row) if row else None

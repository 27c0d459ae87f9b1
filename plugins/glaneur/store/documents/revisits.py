"""Sends documents that have come to rest back to work, now or on the next night."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from glaneur.store.database import Db
from glaneur.store.runs import Run

REOPEN = """
    update documents set due_at = null, state = case
        when state = 'failed' and failed_stage = 'extract' and not %(everything)s then 'captured'
        when locator is not null then 'fetched'
        else 'listed'
    end
    where id = any(array(
        select id from documents
        where site = %(site)s and state in ('extracted', 'published', 'failed', 'discarded', 'gone')
            and dismissed_at is null and {condition}
        order by due_at +
            interval '1 day' * case urgency when 'over' then 30 when 'later' then 2 else 0 end
        limit {most}
    ))
"""
LISTED = "id in (select unnest(document_ids) from listings where run_id = %(run)s)"
DUE = "due_at <= (select started_at from runs where id = %(run)s)"
SPENT = """
    select coalesce(sum((counters ->> 'revisited')::int), 0) from runs
    where site = %(site)s and started_at > now() - interval '20 hours'
"""
WAITING = f"""
    state in ('extracted', 'published', 'discarded') and locator is null
    and (state <> 'discarded' and urgency <> 'over' or {LISTED})
"""
RAN_TONIGHT = """
    select from runs
    where site = %(site)s and id < %(run)s and kind = 'collect' and started_at > now() - interval '20 hours'
"""
EARLY = "urgency = 'later' and due_at < now() + interval '5 days'"
# How many looks must be taken early, for the next nights' budgets to cover those that come due on them.
OVERFLOW = f"""
    select max(due - nights * greatest(0, %(budget)s - nightly))::int from (
        select nights, sum(count(*)) over (order by nights) as due
        from documents, ceil(date_part('epoch', due_at - now()) / 86400) as nights
        where site = %(site)s and {WAITING} and {EARLY} group by nights
    ) as _, (
        select count(*) as nightly from documents
        where site = %(site)s and urgency = 'nightly' and gone_at is null and locator is null
    ) as every_night
"""
SAMPLE = 4
NEXT_NIGHT = "least(due_at, now() + interval '12 hours')"


def reopen_all(run: Run) -> None:
    query = REOPEN.format(condition=f"(state <> 'gone' or {LISTED})", most="all")
    run.db.execute(query, {"site": run.site, "run": run.id, "everything": True})


def reopen_listed(run: Run, everything: bool) -> None:
    """Take those of the run's own listing that failed, or whose entry on it changed."""
    condition = f"{LISTED} and (%(everything)s or state in ('failed', 'gone') or due_at = 'epoch')"
    query = REOPEN.format(condition=condition, most="all")
    run.db.execute(query, {"site": run.site, "run": run.id, "everything": everything})


def reopen_due(run: Run, budget: int) -> None:
    """Take the documents that are longest overdue, within the site's budget for a night.

    A changed entry on the listing, or a return to it, makes a document the most overdue of all.
    """
    params = {"site": run.site, "run": run.id, "everything": False, "budget": budget}
    # What failed or is gone is tried again only while it is listed, or while an item rests on it.
    # A window is not listed again, so what failed in one always matters.
    expected = "(listed_until > now() or listed_as_of is not null)"
    matters = f"({LISTED} or state = 'failed' and gone_at is null and {expected})"
    # However often it has failed, a change to what is still to come must not be missed.
    pressing = f"""
        state = 'failed' and gone_at is null and error_class <> 'MissingError' and urgency <> 'over'
        and (listed_until > now() or error_class = 'UnreadableError') and not exists ({RAN_TONIGHT})
    """
    retries = f"({DUE} or {pressing}) and state in ('failed', 'gone') and {matters}"
    left = f"%(budget)s - ({SPENT})"
    due = REOPEN.format(condition=f"{WAITING} and {DUE}", most=f"greatest(0, {left})")
    spare = f"greatest(0, least({left} - %(taken)s, coalesce(({OVERFLOW}), 0)))"
    with run.db.transaction():
        run.db.execute(REOPEN.format(condition=retries, most="all"), params)
        taken = run.db.execute(due, params).rowcount
        early = REOPEN.format(condition=f"{WAITING} and {EARLY}", most=spare)
        run.count(revisited=taken + run.db.execute(early, params | {"taken": taken}).rowcount)


def revisit_sample(db: Db, run_id: int) -> int:
    """Have a few listed pages that this run did not read looked at on the next night. Return how many."""
    return db.execute(
        f"""
        update documents set due_at = {NEXT_NIGHT} where id = any(array(
            select id from documents
            where id in (select unnest(document_ids) from listings where run_id = %(run)s)
                and state in ('extracted', 'published') and locator is null
                and coalesce(listed_until, 'infinity') > now() + interval '1 day'
                and id not in (select document_id from readings where run_id = %(run)s)
            order by due_at limit {SAMPLE} for no key update skip locked
        ))
        """,
        {"run": run_id},
    ).rowcount


def look_again_by(db: Db, latest: Mapping[int, datetime | None]) -> None:
    """Have each of these documents looked at no later than its time."""
    db.execute(
        """
        update documents set due_at = least(due_at, latest)
        from unnest(%(ids)s::bigint[], %(times)s::timestamptz[]) as wanted (document, latest)
        where id = document and id = any(array(
            select id from documents where id = any(%(ids)s) for no key update skip locked
        ))
        """,
        {"ids": list(latest), "times": list(latest.values())},
    )


def recall_held(db: Db, run_ids: Sequence[int]) -> None:
    """Have the pages of held runs looked at on the next night, so that a mended site does not stay held."""
    db.execute(
        f"""
        update documents set due_at = {NEXT_NIGHT} where id = any(array(
            select id from documents
            where id in (select document_id from readings where run_id = any(%s)) and locator is null
            for no key update skip locked
        ))
        """,
        (list(run_ids),),
    )

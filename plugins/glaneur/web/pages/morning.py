"""The home page, which says whether last night went well."""

from collections import Counter
from datetime import datetime, time, timedelta
from typing import Any

from fastapi import APIRouter, Response

from glaneur.monitor.alerts.scheduler import review_scheduler
from glaneur.monitor.status import verdict
from glaneur.monitor.workload import total_workload
from glaneur.web.context import CurrentContext, RequestContext
from glaneur.web.pages.sites import site_rows

router = APIRouter()

STAGES = ("listed", "fetched", "captured", "submitted", "extracted", "failed")
MOST_COUNTED = 100_000
BACKLOG = """
    select stage, (
        select count(*)
        from (select from documents where state = stage and state <> 'published' limit %s) as first
    )
    from unnest(%s::text[]) as stage
"""
WEEK = """
    select (started_at at time zone %s)::date as day, count(*) as runs,
        count(*) filter (where status = 'success' and verdict <> 'held') as good,
        count(*) filter (where status = 'partial' and verdict <> 'held') as partial
    from runs where started_at >= %s and kind = 'collect' and status <> 'running' group by 1
"""
SPENT = """
    select coalesce(sum((counters ->> 'tokens')::bigint) filter (where last_day), 0)::bigint as day,
        coalesce(sum((counters ->> 'tokens')::bigint), 0)::bigint as week,
        coalesce(sum((counters ->> 'new')::bigint) filter (where last_day and kind = 'collect'), 0) as new
    from runs, lateral (select started_at > now() - interval '24 hours' as last_day) as _
    where started_at > now() - interval '7 days'
"""


@router.get("/")
def morning(context: CurrentContext) -> Response:
    # The watch cannot report that the scheduler which runs it has stopped.
    review_scheduler(context.db, None)
    found, now = verdict(context.db, context.settings), datetime.now(context.settings.timezone)
    sites = site_rows(found)
    watched = [site for site in sites if not site["resting"]]
    night = [
        site
        for site in watched
        if site["last_run"] and now - site["last_run"]["started_at"] < timedelta(hours=24)
    ]
    coming = sorted((site for site in watched if site["next_run"]), key=lambda site: site["next_run"])
    digests = context.rows("select * from digests order by id desc limit 1")
    return context.page(
        "morning",
        **found | {"sites": sites},
        now=now,
        troubled=[
            site["name"] for site in watched if site["alerted"] or site["outcome"] in ("failed", "cancelled")
        ],
        night=night,
        outcomes=Counter(site["outcome"] for site in night),
        running=[site for site in sites if site["running"]],
        coming=coming,
        backlog={row["stage"]: row["count"] for row in context.rows(BACKLOG, (MOST_COUNTED, list(STAGES)))},
        workload=total_workload(context.db, context.settings),
        most_counted=MOST_COUNTED,
        week=week(context, now),
        spent=context.row(SPENT),
        price=context.settings.llm_price,
        digest=next(iter(digests), None),
    )


def week(context: RequestContext, now: datetime) -> list[dict[str, Any]]:
    days = [now.date() - timedelta(days=back) for back in range(6, -1, -1)]
    rows = context.rows(WEEK, (str(now.tzinfo), datetime.combine(days[0], time(), now.tzinfo)))
    by_day = {row["day"]: row for row in rows}
    return [by_day.get(day, {"day": day, "runs": 0, "good": 0, "partial": 0}) for day in days]

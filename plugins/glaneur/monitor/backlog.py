"""Notices documents that wait night after night. A long backlog that shrinks is no fault."""

from collections.abc import Mapping, Sequence

from psycopg.rows import DictRow

from glaneur.language import _
from glaneur.messages import Message, joined
from glaneur.quality import onset
from glaneur.store.database import Db
from glaneur.store.incidents import set_incident
from glaneur.store.site_watch import note_backlogs

KIND = "stuck_backlog"
# What is held or has failed waits for a person, and has an incident of its own.
WAITING = """
    select site, state, count(*) from documents
    where site = any(%s) and state in ('listed', 'fetched', 'captured', 'submitted', 'extracted')
        and (state <> 'extracted' or (
            select verdict = 'pending' or verdict = 'accepted' and exists (
                select from datasets join runs on dataset = name
                where runs.id = run_id and revision > coalesce(split_part(published, ':', 1)::bigint, 0)
            )
            from live_readings where document_id = documents.id order by id desc limit 1
        ))
    group by site, state
"""
# A batch may take a day, and a site that runs once a week has its turn only then.
STUCK = """
    select site, backlog, backlog_since, now() as now,
        backlog > 0 and backlog_since < now() - interval '47 hours' and frozen_version is null and (
            imported or exists (
                select from runs
                where site = name and kind = 'collect' and started_at > backlog_since and status <> 'running'
            )
        ) as stuck
    from site_watch join sites on name = site
    where site = any(%(sites)s) and (backlog > 0 or exists (
        select from incidents where (kind, subject) = (%(kind)s, name) and closed_at is null
    ))
"""
STAGES = {
    "listed": _("to be fetched"),
    "fetched": _("to be captured"),
    "captured": _("to be read"),
    "submitted": _("for the model's batch"),
    "extracted": _("to be checked and published"),
}


def review_backlogs(db: Db, sites: Sequence[str]) -> None:
    waiting: dict[str, dict[str, int]] = {}
    for row in db.execute(WAITING, (list(sites),)):
        waiting.setdefault(row["site"], {})[row["state"]] = row["count"]
    with db.transaction():
        note_backlogs(db, {site: sum(waiting.get(site, {}).values()) for site in sites})
        for row in db.execute(STUCK, {"sites": list(sites), "kind": KIND}).fetchall():
            site = row["site"]
            message = _stuck(row, waiting[site]) if row["stuck"] and site in waiting else None
            set_incident(db, KIND, site, message, site=site)


def _stuck(row: DictRow, waiting: Mapping[str, int]) -> Message:
    stages = [
        Message("backlog_stage", "{count} {stage:translated}", count=waiting[state], stage=stage)
        for state, stage in STAGES.items()
        if state in waiting
    ]
    stuck = Message(
        "backlog_stuck",
        "The backlog of {site} has not shrunk {since} ({before} documents then, {now} now).",
        site=row["site"],
        since=onset.since(row["backlog_since"], row["now"]),
        before=row["backlog"],
        now=sum(waiting.values()),
    )
    advice = Message(
        "backlog_advice",
        "They wait: {stages}. Run `glaneur run {site}`, which says what stops them.",
        stages=stages,
        site=row["site"],
    )
    return joined([stuck, advice])

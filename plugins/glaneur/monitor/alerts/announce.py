"""Writes the messages that the incidents call for, each in the transaction that notes it as told."""

from collections.abc import Collection, Sequence
from dataclasses import fields
from datetime import timedelta
from itertools import groupby

from glaneur.messages import worded
from glaneur.monitor.alerts.causes import cause_of
from glaneur.monitor.alerts.channels import configured_channels
from glaneur.monitor.alerts.notices import Incident, Notice, notices
from glaneur.monitor.alerts.wording import Wording
from glaneur.quality.run_incidents import STEP_INCIDENTS
from glaneur.settings import Settings
from glaneur.store.database import Db, one
from glaneur.store.gist import gist
from glaneur.store.incidents import BROKEN_CONNECTOR, FAILING_CHANNEL, LATELY_TOLD, STOPPED_SCHEDULER
from glaneur.store.notifications import post_message
from glaneur.store.runs.verdicts import HELD
from glaneur.store.sites import FROZEN

MOST_MESSAGES = 5
"""More causes than this at one time go in one message."""
SHARED_RETRIES = timedelta(minutes=35)
CHANNEL_RETRIES = timedelta(minutes=9)
FAILURES = [*STEP_INCIDENTS, FROZEN, HELD, "failing_documents"]

# A site whose trouble only takes another name, as when a failed run freezes it, has not recovered.
SUCCESSORS = """
    select from incidents as next
    where next.site = incidents.site and next.kind = any(%(failures)s) and next.closed_at is null
        and next.opened_at > incidents.opened_at
        and coalesce(next.announced_at, 'infinity') >= incidents.closed_at
"""
SUPERSEDE = f"""
    update incidents set settled_at = now()
    where announced_at is not null and settled_at is null
        and exists ({SUCCESSORS} and next.announced_at is not null)
"""
UNTOLD = f"""
    select incidents.*, array({LATELY_TOLD}) as told,
        (
            select finished_at from runs where site = incidents.site and kind = 'collect'
            order by id desc limit 1
        ) as last_run_at
    from incidents
    where closed_at is null or announced_at is not null and settled_at is null and not exists ({SUCCESSORS})
    order by site is not null, id
"""
JOINED = "announced_at = now(), leader_id = %(leader)s, flapping = id = any(%(flapping)s)"
TOLD = {
    "alert": f"{JOINED}, named_at = now()",
    "joining": JOINED,
    "reminder": "named_at = now(), reminders = reminders + 1",
    "recovery": "settled_at = case when closed_at is not null then now() end",
}


def announce(db: Db, settings: Settings, hidden: Collection[str], gather: timedelta | None = None) -> bool:
    """Return whether there was news. Call it under `Lock.ALERTS`. Nothing is said of `hidden` sites.

    `gather` is given when the scheduler will look again soon: a site's news then waits that long for others'.
    """
    keys = {channel.key for channel in configured_channels(settings)}
    rows = db.execute(UNTOLD, {"failures": FAILURES}).fetchall()
    stopped = any(row["kind"] == STOPPED_SCHEDULER for row in rows)
    incidents = []
    for row in rows:
        # A connector that does not load may be half written. If it stays so, its run fails and says it.
        if row["site"] in hidden or row["kind"] == BROKEN_CONNECTOR or not keys - {row["subject"]}:
            continue
        row["message"] = worded(row["message"])
        row["cause"] = cause_of(row["kind"], row["subject"], row["site"], row["message"], stopped)
        if row["announced_at"] is None:
            told = [gist(worded(message), row["site"]) for message in row["told"]]
            row["flapping"] = told.count(gist(row["message"], row["site"])) >= 2
        if gather is not None and row["site"] is None:
            row["due_at"] = max(row["due_at"], row["opened_at"] + _retries_take(row["kind"]))
        incidents.append(Incident(**{field.name: row[field.name] for field in fields(Incident)}))
    now = one(db, "select now()")["now"]
    due = [
        notice
        for notice in notices(incidents, now)
        if not (gather and notice.topic == "alert" and notice.incidents[0].site)
        or now - min(incident.due_at for incident in notice.incidents) >= gather
    ]
    for _, same_topic in groupby(sorted(due, key=lambda n: n.topic), lambda n: n.topic):
        batch = list(same_topic)
        for together in [batch] if len(batch) > MOST_MESSAGES else [[notice] for notice in batch]:
            _tell(db, Wording(settings), together)
    db.execute(SUPERSEDE, {"failures": FAILURES})
    return bool(due)


def _retries_take(kind: str) -> timedelta:
    """The shared DAGs' tasks open their incidents at the first try."""
    if kind == FAILING_CHANNEL:
        return CHANNEL_RETRIES
    return SHARED_RETRIES if kind.startswith("failed_") else timedelta(0)


def _tell(db: Db, wording: Wording, together: Sequence[Notice]) -> None:
    topic, incidents = together[0].topic, [incident for n in together for incident in n.incidents]
    ids = [incident.id for incident in incidents]
    with db.transaction():
        for notice in together:
            first = (notice.others or notice.incidents)[0]
            values = {
                "ids": [incident.id for incident in notice.incidents],
                "leader": first.leader_id or first.id,
                "flapping": [incident.id for incident in notice.incidents if incident.flapping],
            }
            db.execute(f"update incidents set {TOLD[topic]} where id = any(%(ids)s)", values)
            if topic == "joining":
                _share_fate(db, notice)
        if topic != "joining":
            subject, text = wording.message(together)
            about = incidents[0].subject if len(ids) == 1 and incidents[0].kind == FAILING_CHANNEL else None
            message = post_message(db, topic=topic, subject=subject, text=text, except_channel=about)
            db.execute("insert into incident_messages select unnest(%s::bigint[]), %s", (ids, message))


def _share_fate(db: Db, notice: Notice) -> None:
    """They share the alert's messages. Where the cause is certain, what a person said of it holds too."""
    first = notice.others[0]
    db.execute(
        """
        insert into incident_messages
        select unnest(%s::bigint[]), message_id from incident_messages where incident_id = %s
        """,
        ([incident.id for incident in notice.incidents], first.id),
    )
    if first.cause.origin and (first.acknowledged_at or first.snoozed_until):
        columns = "acknowledged_at, acknowledged_by, snoozed_until, snoozed_by"
        db.execute(
            f"update incidents set ({columns}) = (select {columns} from incidents where id = %s) "
            "where id = any(%s)",
            (first.id, [incident.id for incident in notice.incidents if incident.cause == first.cause]),
        )

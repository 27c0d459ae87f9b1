"""Posts the alerts, reminders and recoveries that are due, each in the transaction that marks it as told."""

from collections.abc import Collection, Sequence
from dataclasses import fields
from datetime import timedelta
from itertools import groupby

from glaneur.monitor.alerts.causes import Trouble, causes_of
from glaneur.monitor.alerts.channels import configured_channels
from glaneur.monitor.alerts.notices import Incident, Notice, notices
from glaneur.monitor.alerts.wording import Wording
from glaneur.quality.run_incidents import STEP_INCIDENTS
from glaneur.settings import Settings
from glaneur.store.database import Db, one
from glaneur.store.incident_symptoms import same_symptom
from glaneur.store.incidents import (
    BROKEN_CONNECTOR,
    FAILING_CHANNEL,
    link_message,
    mark_told,
    settle_superseded,
    share_messages,
    share_response,
    unsettled_incidents,
)
from glaneur.store.notifications import post_message
from glaneur.store.runs.verdicts import HELD
from glaneur.store.sites import FROZEN

MOST_MESSAGES = 5
"""More causes than this at one time go in one message."""
SHARED_RETRIES = timedelta(minutes=35)
CHANNEL_RETRIES = timedelta(minutes=9)
FAILURES = [*STEP_INCIDENTS, FROZEN, HELD, "failing_documents"]


def announce(db: Db, settings: Settings, hidden: Collection[str], gather: timedelta | None = None) -> bool:
    """Post what is due, except about `hidden` sites, and return whether there was any. Needs `Lock.ALERTS`.

    `gather` is given when the scheduler will look again soon: a site's news then waits that long for others'.
    """
    keys = {channel.key for channel in configured_channels(settings)}
    rows = unsettled_incidents(db, FAILURES)
    causes = causes_of([Trouble(row["kind"], row["subject"], row["site"], row["message"]) for row in rows])
    incidents = []
    for row, cause in zip(rows, causes, strict=True):
        # A connector that does not load may be half written. If it stays so, its run fails and says it.
        if row["site"] in hidden or row["kind"] == BROKEN_CONNECTOR or not keys - {row["subject"]}:
            continue
        row["cause"] = cause
        if row["announced_at"] is None:
            row["flapping"] = (
                sum(same_symptom(row["message"], told, row["site"]) for told in row["told"]) >= 2
            )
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
    settle_superseded(db, FAILURES)
    return bool(due)


def _retries_take(kind: str) -> timedelta:
    """Return how long a retry may still mend it. The shared DAGs' tasks open incidents at the first try."""
    if kind == FAILING_CHANNEL:
        return CHANNEL_RETRIES
    return SHARED_RETRIES if kind.startswith("failed_") else timedelta(0)


def _tell(db: Db, wording: Wording, together: Sequence[Notice]) -> None:
    topic, incidents = together[0].topic, [incident for n in together for incident in n.incidents]
    ids = [incident.id for incident in incidents]
    with db.transaction():
        for notice in together:
            first = (notice.others or notice.incidents)[0]
            mark_told(
                db,
                topic,
                [incident.id for incident in notice.incidents],
                leader=first.leader_id or first.id,
                flapping=[incident.id for incident in notice.incidents if incident.flapping],
            )
            if topic == "joining":
                _join_alert(db, notice)
        if topic != "joining":
            subject, text = wording.notices(together)
            about = incidents[0].subject if len(ids) == 1 and incidents[0].kind == FAILING_CHANNEL else None
            message = post_message(db, topic=topic, subject=subject, text=text, except_channel=about)
            link_message(db, ids, message)


def _join_alert(db: Db, notice: Notice) -> None:
    """Give the incidents the alert's messages and, if the cause is certain, what a person said of it."""
    first = notice.others[0]
    share_messages(db, first.id, [incident.id for incident in notice.incidents])
    if first.cause.origin and (first.acknowledged_at or first.snoozed_until):
        share_response(db, first.id, [one.id for one in notice.incidents if one.cause == first.cause])

"""Alerts, their channels, and the digests."""

from datetime import UTC, datetime, timedelta
from threading import Thread
from typing import Annotated, Literal

from fastapi import APIRouter, Form, HTTPException, Response

from glaneur.language import _
from glaneur.monitor.alerts.channels import configured_channels
from glaneur.monitor.alerts.delivery import try_channels
from glaneur.monitor.status import verdict
from glaneur.store import incidents
from glaneur.store.notifications import deliveries_of
from glaneur.web.visit import LAST_ID, PAGE, Before, Id, Visit

router = APIRouter()

DIGESTS = """
    select digests.*, messages.id as message from digests left join messages on key = 'digest ' || digests.id
    where digests.id <= %s order by digests.id desc limit %s
"""
DIGESTS_SHOWN = 14
PATIENCE_SECONDS = 2


@router.get("/alerts")
def alert_list(visit: Visit, before: Before = LAST_ID, start: Before = 0) -> Response:
    history = incidents.incident_history(visit.db, None, before, PAGE + 1)
    more = history[PAGE - 1]["id"] if history[PAGE:] else None
    return visit.page(
        "alerts", **verdict(visit.db, visit.settings), history=history[:PAGE], more=more, start=start
    )


@router.post("/alerts/test")
def send_test(visit: Visit) -> Response:
    if not configured_channels(visit.settings):
        raise HTTPException(409, _("No channel is set."))

    def send() -> None:
        with visit.office.workspace.database() as db:
            try_channels(db, visit.settings)

    # A channel that hangs must not hang the page.
    sending = Thread(target=send, daemon=True)
    sending.start()
    sending.join(PATIENCE_SECONDS)
    return visit.back(visit.record("test"), "alerts")


@router.post("/alerts/{number}")
def act_on_alert(
    visit: Visit,
    number: Id,
    action: Annotated[Literal["acknowledge", "snooze"], Form()],
    days: Annotated[int, Form(ge=1, le=365)] = 1,
) -> Response:
    with visit.db.transaction():
        if action == "snooze":
            incidents.snooze(visit.db, [number], datetime.now(UTC) + timedelta(days=days), visit.visitor.name)
        else:
            incidents.acknowledge(visit.db, [number], visit.visitor.name)
        return visit.back(visit.record(action, number), "alerts")


@router.get("/digests")
def digest_list(visit: Visit, start: Before = LAST_ID) -> Response:
    """Show the digest `start` in full, and list those before it."""
    rows = visit.rows(DIGESTS, (start, DIGESTS_SHOWN + 1))
    more = rows.pop()["id"] if rows[DIGESTS_SHOWN:] else None
    deliveries = deliveries_of(visit.db, [row["message"] for row in rows if row["message"]])
    return visit.page("digests", digests=rows, deliveries=deliveries, more=more, paged=start != LAST_ID)

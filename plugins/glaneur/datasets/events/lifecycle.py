"""What tells sittings apart, when to look at one again, and what becomes of it once unlisted."""

from collections.abc import Sequence
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from glaneur.extract.reading import Fields

NEXT_NIGHT = timedelta(hours=20)
LAST_WEEK = timedelta(days=7)
WITHIN_A_WEEK = timedelta(days=5) + NEXT_NIGHT
"""Six nights, so that one may fail."""
LONG_PAST = timedelta(days=400)
LATEST_LOOK = timedelta(days=30)
WITHDRAWN = {"status": "withdrawn"}
NOTICES = ({"status": "cancelled"}, {"status": "postponed"})


def part(fields: Fields) -> str:
    return "T".join(filter(None, (fields["start_date"], fields.get("start_time"))))


def revisit(records: Sequence[Fields], fetched_at: datetime) -> datetime | None:
    """Return when to look again: within a week, and each night in a sitting's last week.

    A page whose sittings are over may announce the next, most likely soon or for next year's edition.
    """
    if not records:
        return None
    today = fetched_at.date()
    if ahead := [_next_day(one, fetched_at) - today for one in records if _upcoming(one, fetched_at)]:
        wait = min(ahead) - LAST_WEEK - (timedelta(days=1) - NEXT_NIGHT)
    elif (since := today - max(_next_day(one, fetched_at) for one in records)) > LONG_PAST:
        return fetched_at + LATEST_LOOK
    else:
        wait = since / 2
    return fetched_at + min(max(wait, NEXT_NIGHT), WITHIN_A_WEEK)


def took_place(fields: Fields, now: datetime) -> bool:
    """Return whether its time has passed. A cancelled sitting is then history too, not a postponed one."""
    return fields.get("status") not in ("postponed", "withdrawn") and not _upcoming(fields, now)


def lasting(vanished: Fields, event: Fields, published: Fields) -> Fields:
    """Return the notice that stands, though the page that gave it is gone and others still say nothing."""
    is_a_day_of_it = event.get("end_date") and not vanished.get("end_date")
    # Another day answers a postponement, and a stale copy's notice was never the event's.
    was_cancelled = vanished["status"] == published.get("status") == "cancelled"
    is_of_another_day = vanished["start_date"] != event["start_date"] and not was_cancelled
    if is_a_day_of_it or is_of_another_day or event["status"] == "cancelled":
        return {}
    return {"status": vanished["status"]}


def runs_out(records: Sequence[Fields], fetched_at: datetime) -> bool:
    """Return whether many sittings reach far ahead, as those of "every Tuesday" do."""
    horizon = (fetched_at + timedelta(days=180)).date().isoformat()
    return len(records) > 5 and any(fields["start_date"] > horizon for fields in records)


def retire(fields: Fields, now: datetime) -> Fields:
    """Return what an event becomes once no site lists it.

    Sites drop past events as a matter of course: only one that is still to come is withdrawn.
    """
    return {**fields, **WITHDRAWN} if _upcoming(fields, now) else fields


def _next_day(fields: Fields, now: datetime) -> date:
    """Return the day that it starts, or else the day that it ends."""
    start = date.fromisoformat(fields["start_date"])
    return (
        start if start >= now.date() else date.fromisoformat(fields.get("end_date") or fields["start_date"])
    )


def _upcoming(fields: Fields, now: datetime) -> bool:
    local = now.astimezone(ZoneInfo(fields["timezone"]) if fields.get("timezone") else UTC)
    if fields.get("end_date"):
        return bool(fields["end_date"] >= local.date().isoformat())
    return f"{fields['start_date']}T{fields.get('start_time') or '24:00'}" > f"{local:%Y-%m-%dT%H:%M}"


def listed_until(records: Sequence[Fields], first_listed: datetime) -> datetime:
    """Return until when a complete listing should hold these events.

    Some sites drop an event once it has begun. One that listed it later keeps it to its end.
    """
    return datetime.combine(max(_next_day(fields, first_listed) for fields in records), time(), UTC)

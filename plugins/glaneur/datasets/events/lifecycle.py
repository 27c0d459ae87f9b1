"""What tells sittings apart, when to look at one again, and what becomes of it once unlisted."""

from collections.abc import Sequence
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from glaneur.extract.reading import Fields

SOONEST_LOOK = timedelta(hours=20)
LATEST_LOOK = timedelta(days=30)


def part(fields: Fields) -> str:
    return "T".join(filter(None, (fields["start_date"], fields.get("start_time"))))


def revisit(records: Sequence[Fields], fetched_at: datetime) -> datetime | None:
    """Return when to look again: halfway to the next sitting, since changes gather near the date."""
    waits = [
        _next_day(fields, fetched_at) - fetched_at.date()
        for fields in records
        if _upcoming(fields, fetched_at)
    ]
    return fetched_at + min(max(min(waits) / 2, SOONEST_LOOK), LATEST_LOOK) if waits else None


def runs_out(records: Sequence[Fields], fetched_at: datetime) -> bool:
    """Return whether many sittings reach far ahead, as those of "every Tuesday" do."""
    horizon = (fetched_at + timedelta(days=180)).date().isoformat()
    return len(records) > 5 and any(fields["start_date"] > horizon for fields in records)


def retire(fields: Fields, now: datetime) -> Fields:
    """Return what an event becomes once no site lists it.

    Sites drop past events as a matter of course: only one that is still to come is withdrawn.
    """
    return {**fields, "status": "withdrawn"} if _upcoming(fields, now) else fields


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

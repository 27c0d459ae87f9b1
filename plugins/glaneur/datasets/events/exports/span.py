"""What the calendar formats need of an event: its start and end as moments, and a page to link to."""

from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from glaneur.extract.reading import Fields

# Feeds write 9999-12-31 for "no end", to which neither a day nor an offset can be added.
EARLIEST, LATEST = date.min + timedelta(days=3), date.max - timedelta(days=3)


def span(event: Fields) -> tuple[date, date | None]:
    """Return the start and the end, each a datetime if its time is known. A bare last day is included."""
    zone = ZoneInfo(event["timezone"]) if event["timezone"] else None
    first, last = (
        min(max(date.fromisoformat(day), EARLIEST), LATEST)
        for day in (event["start_date"], max(event["start_date"], event["end_date"] or ""))
    )
    if not event["start_time"]:
        return first, last if last > first else None
    start = datetime.combine(first, time.fromisoformat(event["start_time"]), zone)
    if not event["end_time"]:
        return start, last if last > first else None
    end = datetime.combine(last, time.fromisoformat(event["end_time"]), zone)
    if end == start:
        return start, None
    return start, end if end > start else end + timedelta(days=1)


def web_address(text: str | None) -> str | None:
    """Return the address if it is http(s) and safe to follow. An imported row's can be anything."""
    is_web = text and text.lower().startswith(("http://", "https://")) and text.isprintable()
    return text.replace(" ", "%20") if text and is_web else None


def page_of(event: Fields) -> str | None:
    """Return a source's public page, if any has one, preferring the site that gave the title."""
    best = (event["field_sources"] or {}).get("title")
    sources = sorted(event["sources"], key=lambda source: source["site"] != best)
    return next(filter(None, (web_address(source["url"]) for source in sources)), None)

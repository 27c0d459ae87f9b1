"""Lists the entries of an iCalendar feed or file."""

from collections import Counter
from datetime import date

from glaneur.acquire.listed import Entry, entry_url
from glaneur.acquire.recognition import digest, likenesses, recognisable
from glaneur.capture.content import Raw
from glaneur.capture.ical import Series, parse_calendar, values_of
from glaneur.capture.occurrences import locator
from glaneur.store.masking import storable

LONGEST_UID = 400


def calendar_entries(raw: Raw, fetch_id: int, today: date) -> list[tuple[Series, Entry]]:
    """Return each series of a calendar with its entry.

    Every key is provisional, since some servers make up their UIDs anew for each request.
    """
    calendar = parse_calendar(raw)
    uses = Counter(series.text("UID") for series in calendar)
    entries = []
    for index, series in enumerate(calendar):
        uid, start = series.text("UID"), _start(series)
        alike = likenesses(series.text("SUMMARY"), start[:10], start[11:16], series.text("LOCATION"))
        usable = 0 < len(uid) <= LONGEST_UID and uses[uid] == 1 and uid == storable(uid)
        content = (series.digest(), series.repeats and f"{today:%Y-%m}")
        entry = Entry(
            url=entry_url(series.text("URL"), raw.url),
            key=uid if usable else digest(alike[0])[:32],
            format="ical",
            fetch_id=fetch_id,
            locator=locator(index, today),
            content_hash=recognisable(content, alike),
            provisional=True,
        )
        entries.append((series, entry))
    return entries


def _start(series: Series) -> str:
    try:
        return str(values_of(series.parts[0], "DTSTART")[0].dt)
    except (IndexError, AttributeError, ValueError):
        # The capture says what is wrong with it, and fails this entry alone.
        return ""

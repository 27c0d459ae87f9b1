"""The insider register of Sweden's Finansinspektionen.

Assumes a CSV export by days of publication, both ends included, which silently stops after its 1,000 newest
rows. A row changes its status in place when it is revised or cancelled, hence the long overlap. No limit is
published, so this keeps to one request a second.
"""

from collections.abc import Iterator
from datetime import date, timedelta

from glaneur.acquire.connector import Connector, connector
from glaneur.acquire.listed import Entry
from glaneur.acquire.site import Site
from glaneur.errors import ConnectorError
from glaneur.messages import Message

MOST_ROWS = 1000


def finansinspektionen(origin: str = "https://marknadssok.fi.se", overlap_days: int = 60) -> Connector:
    search = f"{origin.rstrip('/')}/Publiceringsklient/sv-SE/Search/Search"

    @connector(
        version=1,
        dataset="filings",
        timezone="Europe/Stockholm",
        by_date=True,
        overlap_days=overlap_days,
        requests_per_second=1,
    )
    def register(site: Site) -> Iterator[Entry]:
        yield from _days(site, search, site.interval.first_day, site.interval.last_day)

    return register


def _days(site: Site, search: str, first: date, last: date) -> Iterator[Entry]:
    from glaneur.datasets.filings.fi_export import parse_export

    days = {"Publiceringsdatum.From": first, "Publiceringsdatum.To": last}
    page = site.get(search, params={"SearchFunctionType": "Insyn", **days, "button": "export"})
    export = parse_export(page.raw)
    entries = export.entries(search, page.fetch_id)
    if export.size >= MOST_ROWS and first < last:
        middle = first + (last - first) // 2
        yield from _days(site, search, middle + timedelta(days=1), last)
        yield from _days(site, search, first, middle)
        return
    if export.size >= MOST_ROWS:
        site.gaps.append(
            ConnectorError(
                Message(
                    "export_cut_short",
                    "The export of {day} alone is cut at {limit:,} rows.",
                    day=first,
                    limit=MOST_ROWS,
                )
            )
        )
        # The cut may fall among the rows of the last notification.
        entries = entries[:-1]
    site.gaps += [
        ConnectorError(
            Message("in_export_at_line", "{url}, line {line}: {cause}", url=page.url, line=at, cause=why)
        )
        for at, why in export.problems.items()
    ]
    yield from entries

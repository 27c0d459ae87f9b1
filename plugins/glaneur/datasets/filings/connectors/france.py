"""The managers' transactions that France's AMF publishes.

Assumes the JSON back end of its BDIF site, which is not documented: newest first, 100 to a page, 10,000 to
a query, and one PDF for each notification. Only the listing has the time of publication. The AMF publishes
no limit, so this keeps to one request a second.
"""

from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any
from zoneinfo import ZoneInfo

from glaneur.acquire.connector import Connector, connector
from glaneur.acquire.listed import Link
from glaneur.acquire.recognition import digest
from glaneur.acquire.site import Site
from glaneur.capture.json_entry import pick
from glaneur.errors import ConnectorError
from glaneur.messages import Message

TIMEZONE = "Europe/Paris"
PAGE = 100
MOST = 10_000


def amf(origin: str = "https://bdif.amf-france.org", overlap_days: int = 4) -> Connector:
    api = f"{origin.rstrip('/')}/back/api/v1"

    @connector(
        version=1,
        dataset="filings",
        timezone=TIMEZONE,
        by_date=True,
        overlap_days=overlap_days,
        requests_per_second=1,
    )
    def notifications(site: Site) -> Iterator[Link]:
        start, end = (f"{moment.astimezone(UTC):%Y-%m-%dT%H:%M:%S}.000Z" for moment in site.interval)
        query = {"TypesInformation": "DD", "DateDebut": start, "DateFin": end, "Size": PAGE}
        offset, seen = 0, set[str]()
        while offset < MOST:
            page = site.get(f"{api}/informations", params={**query, "From": offset})
            found, total = pick(page.json, "result"), pick(page.json, "total")
            if not isinstance(total, int) or not isinstance(found := found or [], list):
                raise ConnectorError(
                    Message("not_an_amf_listing", "Expected a result and a total at {url}.", url=page.url)
                )
            for entry in found:
                yield from _links(api, entry)
            numbers = {entry["numero"] for entry in found}
            offset += len(found)
            if offset >= total and total < MOST:
                return
            if numbers <= seen:
                break
            seen |= numbers
        raise ConnectorError(
            Message(
                "amf_listing_short",
                "The AMF's listing ends after {count:,} of its {total:,} notifications.",
                count=len(seen),
                total=total,
            )
        )

    return notifications


def _links(api: str, entry: dict[str, Any]) -> Iterator[Link]:
    """Yield the link to a notification's document, a PDF if there is one.

    A withdrawn notification stays in the listing, with no accessible document.
    """
    files = [one for one in entry["documents"] or () if one.get("accessible", True)]
    for file in sorted(files, key=lambda one: not one["path"].lower().endswith(".pdf"))[:1]:
        link = Link(f"{api}/documents/{file['path']}", entry["numero"], "amf")
        link = replace(link, content_hash=digest([file["path"], entry.get("version")]))
        if written := entry.get("datePublication"):
            moment = datetime.fromisoformat(written).replace(microsecond=0)
            local = moment.replace(tzinfo=moment.tzinfo or ZoneInfo(TIMEZONE)).astimezone(ZoneInfo(TIMEZONE))
            link = replace(link, declared={"published_at": local.isoformat()})
        yield link

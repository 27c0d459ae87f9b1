"""The SEC's Forms 4 and 4/A.

Assumes one index for each business day, which appears late that evening and lists a filing once for each
party to it. A day with no index answers 404, or S3's AccessDenied. The SEC allows ten requests a second,
from those who say who they are.
"""

import re
from collections.abc import Iterator
from datetime import date

from glaneur.acquire.connector import Connector, connector
from glaneur.acquire.listed import Link
from glaneur.acquire.site import Site
from glaneur.errors import ConnectorError, FetchError, MissingError
from glaneur.messages import Message
from glaneur.settings import load_settings

HEADER = re.compile(r"^CIK\|Company Name\|Form Type\|Date Filed\|File ?name\s+-+$", re.I | re.M)
ROW = re.compile(r"\d+\|.*\|(?P<form>[^|]+)\|[\d-]+\|(?P<path>edgar/[\w/]+/(?P<accession>[\d-]+)\.txt)")
NO_INDEX = re.compile(rb"<Code>(?:AccessDenied|NoSuchKey)</Code>")


def sec(origin: str = "https://www.sec.gov", overlap_days: int = 4) -> Connector:
    archives = f"{origin.rstrip('/')}/Archives"

    @connector(
        version=1,
        dataset="filings",
        timezone="America/New_York",
        by_date=True,
        overlap_days=overlap_days,
        requests_per_second=8,
    )
    def forms(site: Site) -> Iterator[Link]:
        if "@" not in (load_settings().contact or ""):
            raise ConnectorError(
                Message(
                    "contact_missing",
                    "The SEC asks who is calling: set GLANEUR_CONTACT to your name and e-mail.",
                )
            )
        for day in site.days():
            for row in _index(site, archives, day):
                if row["form"] in ("4", "4/A"):
                    yield Link(f"{archives}/{row['path']}", key=row["accession"], format="sec")

    return forms


def _index(site: Site, archives: str, day: date) -> Iterator[re.Match[str]]:
    url = f"{archives}/edgar/daily-index/{day.year}/QTR{(day.month + 2) // 3}/master.{day:%Y%m%d}.idx"
    try:
        body = site.get(url).raw.body
    except FetchError as error:
        # A refusal of this client is a 403 too, but as a web page.
        if isinstance(error, MissingError) or NO_INDEX.search(error.body):
            return
        raise
    if NO_INDEX.search(body):
        return
    header = HEADER.search(text := body.decode("latin-1").replace("\r", ""))
    if not header:
        raise ConnectorError(
            Message(
                "not_an_edgar_index", "Expected EDGAR's daily index at {url}, and found no header.", url=url
            )
        )
    for line in filter(None, map(str.strip, text[header.end() :].split("\n"))):
        if row := ROW.fullmatch(line):
            yield row
        else:
            site.gaps.append(
                ConnectorError(
                    Message(
                        "unreadable_index_line",
                        "{url} has a line that is no filing: {given!r}.",
                        url=url,
                        given=line[:120],
                    )
                )
            )

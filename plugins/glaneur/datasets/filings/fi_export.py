"""Finansinspektionen's CSV export, in Swedish or English, with the header of 2018 or today's."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from zoneinfo import ZoneInfo

from glaneur.acquire.listed import Entry
from glaneur.acquire.recognition import digest
from glaneur.capture.content import Raw
from glaneur.capture.decoding import decode
from glaneur.capture.memo import once_per_blob
from glaneur.capture.rows import read_csv
from glaneur.capture.words import squeeze, tidy
from glaneur.datasets.filings.values import day_first
from glaneur.errors import CaptureError
from glaneur.messages import Message

TIMEZONE = "Europe/Stockholm"
COLUMNS = {
    heading: name
    for name, headings in {
        "published": "publiceringsdatum publicationdate",
        "issuer": "emittent utgivare issuer",
        "lei": "leikod leicode",
        "notifier": "anmalningsskyldig notifier",
        "manager": "personiledandestallning persondischargingmanagerialresponsibilities",
        "role": "befattning position",
        "associated": "narstaende closelyassociated",
        "amendment": "korrigering amendment",
        "amendment_note": "beskrivningavkorrigering detailsofamendment",
        "initial": "arforstagangsrapportering initialnotification",
        "nature": "karaktar natureoftransaction",
        "type": "instrumenttyp intrumenttype instrumenttype",
        "instrument": "instrument instrumentnamn instrumentname",
        "isin": "isin",
        "date": "transaktionsdatum transactiondate",
        "volume": "volym volume",
        "unit": "volymsenhet unit",
        "price": "pris price",
        "currency": "valuta currency",
        "venue": "handelsplats tradingvenue",
        "status": "status",
    }.items()
    for heading in headings.split()
}
NEEDED = {"published", "issuer", "notifier", "nature", "date", "volume", "price", "currency", "status"}
# Each row ends with a semicolon and starts with a time. Any other line break is inside a cell.
BREAK_IN_A_CELL = re.compile(r"(?<![;\r\n])[\r\n]++(?!\"?\d+[-/]\d+[-/]\d+ \d|\Z)")

Row = dict[str, str]


@dataclass
class Export:
    filings: dict[str, list[Row]] = field(default_factory=lambda: defaultdict(list))
    """The rows of each notification. The source gives no id, so one is made of time, issuer and owner."""
    problems: dict[int, Message] = field(default_factory=dict)

    @property
    def size(self) -> int:
        return sum(map(len, self.filings.values())) + len(self.problems)

    def entries(self, url: str, fetch_id: int) -> list[Entry]:
        return [
            Entry(url, filing, "fi", fetch_id, filing, digest(sorted(map(digest, rows))))
            for filing, rows in self.filings.items()
        ]


def is_export(text: str) -> bool:
    start = squeeze(text[:3000])
    pairs = (("publiceringsdatum", "karaktar"), ("publicationdate", "natureoftransaction"))
    return any(first in start and second in start for first, second in pairs) and "status" in start


@once_per_blob
def parse_export(raw: Raw) -> Export:
    text = decode(raw.body)
    if re.search(r"(?i)status;\r?\n", text[:3000]):
        text = BREAK_IN_A_CELL.sub(" ", text)
    table = read_csv(
        text, _is_header, Message("swedish_columns", "the columns of Finansinspektionen's export")
    )
    export = Export(problems=table.problems)
    names = {heading: COLUMNS.get(squeeze(heading)) for heading in set().union(*table.rows.values())}
    language = "sv" if "publiceringsdatum" in map(squeeze, names) else "en"
    for number, cells in table.rows.items():
        row = {name: tidy(cell) for heading, cell in cells.items() if (name := names[heading])}
        try:
            published = moment(row.get("published", ""))
        except CaptureError as error:
            export.problems[number] = error.message
            continue
        who = digest([squeeze(row.get(name, "")) for name in ("issuer", "notifier")])[:8]
        export.filings[f"{published:%Y%m%d-%H%M%S}-{who}"].append(row | {"language": language})
    return export


def _is_header(cells: Sequence[str]) -> bool:
    return {COLUMNS.get(squeeze(cell)) for cell in cells} >= NEEDED


def moment(written: str) -> datetime:
    """Parse a date and time. The Swedish export has ISO dates, and the English one puts the day first."""
    try:
        found = datetime.fromisoformat(day_first(written))
    except ValueError:
        raise CaptureError(
            Message(
                "not_a_swedish_date",
                "{given!r} is not a date as Finansinspektionen writes them.",
                given=written[:40],
            )
        ) from None
    return found.replace(tzinfo=found.tzinfo or ZoneInfo(TIMEZONE))

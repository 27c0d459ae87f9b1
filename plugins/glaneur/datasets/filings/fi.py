"""The transactions of one notification to Finansinspektionen."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from glaneur.capture.words import squeeze
from glaneur.datasets.filings import values
from glaneur.datasets.filings.draft import TransactionDraft
from glaneur.datasets.filings.fi_export import Row, moment
from glaneur.datasets.filings.schema import Owner
from glaneur.datasets.filings.taxonomy import is_derivative
from glaneur.errors import CaptureError
from glaneur.extract.reading import Context, Record
from glaneur.messages import Message

STATUSES = {
    **dict.fromkeys(("aktuell", "current"), "current"),
    **dict.fromkeys(("reviderad", "revised"), "superseded"),
    **dict.fromkeys(("makulerad", "cancelled", "canceled"), "cancelled"),
}
UNITS = {
    **dict.fromkeys(("antal", "quantity"), "units"),
    **dict.fromkeys(("belopp", "nominelltbelopp", "amount", "nominalamount"), "amount"),
}
YES = ("ja", "yes")
LINE_ORDER = ("date", "isin", "instrument", "direction", "quantity", "price", "nature", "venue", "status")


def records(form: dict[str, Any], context: Context) -> Iterator[Record]:
    """Yield the transactions of a notification.

    Lines are numbered by their content, so that they keep their numbers in whatever order they come.
    """
    try:
        lines = [_line(form["filing"], row) for row in form["rows"]]
        numbers = {id(line): number for number, line in enumerate(sorted(lines, key=_content), 1)}
        yield from (line.record(numbers[id(line)]) for line in lines)
    except CaptureError as error:
        raise CaptureError(
            Message(
                "in_rows",
                "In the rows published at {published}, {cause}",
                published=form["rows"][0]["published"],
                cause=error.message,
            )
        ) from None


def _content(line: TransactionDraft) -> list[tuple[Any, ...]]:
    return [(line.stated[name].value,) if name in line.stated else () for name in LINE_ORDER]


def _line(filing: str, row: Row) -> TransactionDraft:
    def cell(name: str) -> str:
        return row.get(name, "")

    line = TransactionDraft("structured")
    amount = _swedish_amount if cell("language") == "sv" else values.amount
    line.declare("regulator", "fi")
    line.say("filing", filing, cell("published"))
    line.take("published_at", cell("published"), moment)
    for name, column in (("published_on", "published"), ("date", "date")):
        line.take(name, cell(column), lambda written: moment(written).date())
    for name in ("issuer", "venue", "amendment_note"):
        line.take(name, cell(name))
    line.identify("lei", cell("lei"))
    line.identify("isin", cell("isin"))
    if "isin" in line.stated:
        line.stated["instrument_isin"] = line.stated["isin"]
    manager = row.get("manager") if cell("associated").lower() in YES else None
    name = cell("notifier") or cell("manager")
    line.owned_by([Owner(name=name, role=row.get("role"), associated_with=manager)], name)
    line.classify(cell("nature"))
    line.take("instrument", cell("instrument") or cell("type"))
    line.take("derivative", cell("type") or cell("instrument"), is_derivative)
    line.take("quantity", cell("volume"), amount)
    line.say("unit", UNITS.get(squeeze(cell("unit"))), cell("unit"))
    line.take("price", cell("price"), amount)
    line.identify("currency", cell("currency"))
    line.say("amendment", cell("amendment").lower() in YES, cell("amendment") or cell("initial"))
    if (status := STATUSES.get(cell("status").lower())) is None:
        raise CaptureError(
            Message(
                "unknown_row_status",
                "status: {given!r} does not say whether the row still counts.",
                given=cell("status")[:40],
            )
        )
    line.say("status", status, cell("status"))
    return line


def _swedish_amount(written: str) -> Decimal:
    """Parse an amount of the Swedish export.

    It has decimal commas. In a copy that was saved again, "28.227" could mean either.
    """
    return values.amount(written, "," if re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", written) else ".,")

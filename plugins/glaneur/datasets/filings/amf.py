"""The transactions of an AMF notification: one for each price and volume, and none for their totals."""

import re
from collections.abc import Callable, Iterator
from datetime import date
from decimal import Decimal
from functools import partial
from itertools import count
from typing import Any

from glaneur.capture.words import fold
from glaneur.datasets.filings import values
from glaneur.datasets.filings.amf_form import NUMBER
from glaneur.datasets.filings.draft import TransactionDraft
from glaneur.datasets.filings.schema import Owner
from glaneur.datasets.filings.taxonomy import is_derivative
from glaneur.errors import CaptureError
from glaneur.extract.reading import Context, Record, flag
from glaneur.language import _
from glaneur.messages import Message

ASSOCIATED = re.compile(
    r",? (?:personne (?:morale |physique )?(?:etroitement )?liee? a"
    r"|(?:legal |natural )?person closely associated with) "
)
INITIAL = re.compile(r"(?:notification initiale|initial notification)\W*")
# Only of the notification itself: "annulation de la mention du lieu" cancels no transaction.
CANCELS = re.compile(
    r"(?:modification\W+)?(?:annulation|annule|cancellation)"
    r"(?:\W*$| (?:de |of )?(?:la |l'|the )?(?:declaration|notification|transaction|operation))"
)
REPLACES = re.compile(r"rempla|replac")


def records(form: dict[str, Any], context: Context) -> Iterator[Record]:
    filing, numbers = _filing(form, context), count(1)
    number = partial(_number, english=form.get("language") == "en")
    for block in form["transactions"]:
        transaction = _transaction(filing.copy(), block)
        if not (fills := block["fills"] or block["totals"]):
            raise CaptureError(
                Message(
                    "amf_no_figures",
                    "The transaction of {day} has no price and no volume.",
                    day=block.get("date"),
                )
            )
        lines = [_fill(transaction.copy(), fill, number) for fill in fills]
        volumes = [number(fill.get("volume", "")) or 0 for fill in fills]
        totals = [number(total.get("volume", "")) for total in block["totals"]]
        for line in lines:
            if totals and totals != [sum(volumes)]:
                line.flags.append(flag("quantity", _("the volumes do not add up to the form's own total")))
            yield line.record(next(numbers))


def _filing(form: dict[str, Any], context: Context) -> TransactionDraft:
    filing = TransactionDraft("text")
    filing.declare("regulator", "amf")
    filing.take("filing", form["number"])
    filing.take("issuer", form.get("issuer", ""))
    filing.identify("isin", form["isin"])
    filing.identify("lei", form.get("lei", ""))
    filing.take("published_on", form["day"], values.day)
    if published_at := str(context.declared.get("published_at", "")):
        filing.declare("published_at", published_at)
        filing.declare("published_on", published_at[:10])
    filing.owned_by([_owner(form.get("person", ""))], form.get("person", ""))
    notification, comments = form.get("notification", ""), form.get("comments", "")
    filing.say("footnotes", [comments], comments)
    amendment = bool(notification) and not INITIAL.fullmatch(fold(notification))
    filing.say("amendment", amendment, notification)
    if amendment:
        filing.take("amendment_note", note := f"{notification} {comments}".strip())
        if len(named := set(re.findall(NUMBER, note)) - {form["number"]}) == 1:
            filing.take("amends", named.pop())
        if CANCELS.match(fold(notification)) and not REPLACES.search(fold(note)):
            filing.say("status", "cancelled", notification)
    return filing


def _owner(written: str) -> Owner:
    """Return the owner that the form names.

    The form prints "NAME, position", or "NAME personne liée à MANAGER, position".
    """
    link = ASSOCIATED.search(fold(written))
    manager, _, role = (part.strip() for part in written[link.end() if link else 0 :].partition(","))
    if link:
        return Owner(name=written[: link.start()], role=role or None, associated_with=manager or None)
    return Owner(name=manager, role=role or None)


def _transaction(line: TransactionDraft, block: dict[str, Any]) -> TransactionDraft:
    instrument = block.get("instrument", "")
    line.take("date", block.get("date", ""), _day)
    line.take("venue", block.get("venue", ""))
    line.classify(block.get("nature", ""))
    line.take("instrument", instrument)
    line.say("derivative", is_derivative(instrument), instrument)
    line.identify("instrument_isin", block.get("code", ""))
    if "isin" not in line.stated and "instrument_isin" in line.stated:
        line.stated["isin"] = line.stated["instrument_isin"]
    return line


def _fill(
    line: TransactionDraft, fill: dict[str, str], number: Callable[[str], Decimal | None]
) -> TransactionDraft:
    price, volume = fill.get("price", ""), fill.get("volume", "")
    line.take("price", price, number)
    line.identify("currency", re.sub(rf"^(?:{values.NUMBER})", "", price).strip())
    line.take("quantity", volume, number)
    line.say("unit", "units", volume)
    return line


def _day(written: str) -> date:
    return values.day(values.day_first(written))


def _number(written: str, english: bool) -> Decimal | None:
    """Parse an amount in the form's language.

    The comma of "1,172" marks decimals in French, and thousands in English.
    """
    if found := re.match(values.NUMBER, written):
        thousands = english and re.fullmatch(r"[1-9]\d{0,2},\d{3}", found[0])
        return values.amount(found[0].replace(",", "") if thousands else found[0], ".,")
    if re.search(r"\d", written):
        raise CaptureError(Message("not_an_amount", "{given!r} is not an amount.", given=written[:40]))
    return None

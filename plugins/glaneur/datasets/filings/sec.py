"""The SEC's ownership XML (Forms 4 and 5), bare or inside an EDGAR submission."""

import re
from collections.abc import Iterator
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from lxml import etree

from glaneur.capture.words import tidy
from glaneur.datasets.filings import values
from glaneur.datasets.filings.draft import TransactionDraft
from glaneur.datasets.filings.schema import Owner
from glaneur.datasets.filings.taxonomy import SEC_CODES
from glaneur.errors import CaptureError, first_line
from glaneur.extract.reading import Context, Record, flag
from glaneur.language import _
from glaneur.messages import Message

TIMEZONE = "America/New_York"
OPENING = re.compile(r"<((?:\w+:)?ownershipDocument)[\s>]")
HEADER = {
    "accession": r"ACCESSION NUMBER:\s*([\d-]+)",
    "accepted": r"<ACCEPTANCE-DATETIME>\s*(\d{14})",
    "filed": r"(?:FILED AS OF DATE:|<FILING-DATE>)\s*(\d{8})",
}
ACCESSION = re.compile(r"(?<!\d)(\d{10})-?(\d\d)-?(\d{6})(?!\d)")
# Until mid-2003, schema X0101 had no tables, and called both a transaction and a holding a security.
TABLES = {
    "nonDerivative": ("{*}nonDerivativeTransaction", "{*}nonDerivativeSecurity"),
    "derivative": ("{*}derivativeTransaction", "{*}derivativeSecurity"),
}
ROLES = (
    ("isDirector", "", "Director"),
    ("isOfficer", "officerTitle", "Officer"),
    ("isTenPercentOwner", "", "10% owner"),
    ("isOther", "otherText", "Other"),
)
OTHER_CURRENCY = re.compile(
    r"(?i:\b(?:(?:canadian|australian|hong kong|taiwan) dollar|euro|sterling|pence|shekel|yen|franc))"
    r"s?\b|[€£]|\b(?:CAD|CDN|AUD|EUR|GBP|CHF|NIS|ILS|HKD|JPY)\b|\b(?:C|A|Cdn)\$"
)


def forms(text: str, address: str) -> Iterator[dict[str, Any]]:
    """Yield each ownership document as plain values. A bare one has its number in its address, if at all."""
    start = 0
    while opening := OPENING.search(text, start):
        header = text[start : opening.start()]
        closing = re.compile(rf"</{opening[1]}\s*>").search(text, opening.end())
        if not closing:
            raise CaptureError(Message("sec_cut_short", "The ownership XML is cut short."))
        start = closing.end()
        # Any DTD is left behind, so no entity can be expanded or fetched.
        try:
            root = etree.fromstring(text[opening.start() : start], etree.XMLParser(remove_comments=True))
        except etree.XMLSyntaxError as error:
            raise CaptureError(
                Message("sec_damaged", "The ownership XML is damaged: {cause}.", cause=first_line(error))
            ) from None
        found = {name: one[1] for name, pattern in HEADER.items() if (one := re.search(pattern, header))}
        if "accession" not in found and (named := ACCESSION.findall(address)):
            found["accession"] = "-".join(named[-1])
        yield {"source": "sec", **found, **_form(root)}


def _form(root: etree._Element) -> dict[str, Any]:
    heading = ("documentType", "dateOfOriginalSubmission", "issuerCik", "issuerName", "remarks")
    rows = (
        {
            "table": table,
            **_leaves(row),
            "notes": [one.get("id") for one in row.iter("{*}footnoteId")],
            "price_notes": [one.get("id") for one in row.iterfind(".//{*}transactionPricePerShare/*[@id]")],
        }
        for table, tags in TABLES.items()
        for row in root.iter(*tags)
        if str(row.tag).endswith("Transaction") or row.findtext("{*}transactionDate/{*}value")
    )
    return {
        **{name: tidy(root.findtext(f".//{{*}}{name}") or "") for name in heading},
        "owners": list(map(_leaves, root.iterfind("{*}reportingOwner"))),
        "transactions": list(rows),
        "footnotes": {one.get("id", ""): tidy("".join(one.itertext())) for one in root.iter("{*}footnote")},
    }


def _leaves(element: etree._Element) -> dict[str, str]:
    """Return the texts under an element, by tag name.

    Names are unique within a row or an owner. An owner's address is of no use, and is not kept.
    """
    leaves = {}
    for leaf in element.iter("{*}*"):
        if leaf.text and (text := leaf.text.strip()) and (parent := leaf.getparent()) is not None:
            name, holder = (str(one.tag).rpartition("}")[2] for one in (leaf, parent))
            if holder != "reportingOwnerAddress":
                leaves[holder if name == "value" else name] = tidy(text)
    return leaves


def records(form: dict[str, Any], context: Context) -> Iterator[Record]:
    filing = TransactionDraft("structured")
    filing.declare("regulator", "sec")
    filing.declare("currency", "USD")
    filing.take("filing", form.get("accession", ""))
    filing.take("issuer", form["issuerName"])
    filing.take("cik", form["issuerCik"], lambda cik: cik.zfill(10))
    filing.take("published_at", form.get("accepted", ""), _instant)
    filing.take("published_on", form.get("filed") or form.get("accepted", ""), values.day)
    owners = list(map(_owner, form["owners"]))
    filing.owned_by(owners, "; ".join(owner.name for owner in owners))
    filing.say("amendment", amendment := form["documentType"].endswith("/A"), form["documentType"])
    if amendment:
        filing.take("amends_on", form["dateOfOriginalSubmission"], values.day)
    for number, row in enumerate(form["transactions"], 1):
        line = _line(filing.copy(), row)
        notes = [form["footnotes"].get(name) for name in dict.fromkeys(row["notes"])]
        notes = list(filter(None, [*notes, form["remarks"]]))
        line.say("footnotes", notes, " ".join(notes))
        if amendment:
            why = [note for note in notes if note == form["remarks"] or re.search("(?i)amend|4/A", note)]
            line.take("amendment_note", " ".join(why))
        on_price = " ".join(form["footnotes"].get(name, "") for name in row["price_notes"])
        if OTHER_CURRENCY.search(on_price) and not re.search("(?i)convert", on_price):
            line.flags.append(
                flag("currency", _("the price's footnote names another currency than the US dollar"))
            )
        yield line.record(number)


def _line(line: TransactionDraft, row: dict[str, Any]) -> TransactionDraft:
    code, side = row.get("transactionCode", ""), row.get("transactionAcquiredDisposedCode", "")
    line.take("date", row.get("transactionDate", ""), values.day)
    line.classify(code, SEC_CODES.get(code.upper(), "other"))
    line.say("direction", {"A": "acquired", "D": "disposed"}.get(side.upper()), side)
    line.take("instrument", row.get("securityTitle", ""))
    line.say("derivative", row["table"] == "derivative", row["table"])
    for name, unit in (("transactionTotalValue", "amount"), ("transactionShares", "units")):
        if name in row:
            line.take("quantity", row[name], values.amount)
            line.say("unit", unit, name)
    line.take("price", row.get("transactionPricePerShare") or row.get("transactionValue", ""), values.amount)
    if row.get("directOrIndirectOwnership") == "I":
        line.say("held_by", row.get("natureOfOwnership", "indirect"), row.get("natureOfOwnership", "I"))
    return line


def _owner(owner: dict[str, str]) -> Owner:
    roles = [
        owner.get(title, role) for box, title, role in ROLES if owner.get(box, "").lower() in ("1", "true")
    ]
    cik = owner.get("rptOwnerCik")
    name = owner.get("rptOwnerName", cik or "")
    return Owner(name=name, role="; ".join(roles) or None, cik=cik and cik.zfill(10))


def _instant(written: str) -> datetime:
    try:
        return datetime.strptime(written, "%Y%m%d%H%M%S").replace(tzinfo=ZoneInfo(TIMEZONE))
    except ValueError:
        raise CaptureError(Message("not_a_time", "{given!r} is not a time.", given=written)) from None

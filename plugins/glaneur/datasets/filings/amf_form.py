"""Splits the text of an AMF notification at the labels of its form, wherever the lines break."""

import re
from collections.abc import Iterator
from typing import Any

from glaneur.capture.words import fold, tidy
from glaneur.errors import CaptureError
from glaneur.messages import Message

# Folded, in French and in English. The form prints them in capitals, which tells them from what people type.
LABELS = {
    "person": r"(?:nom|name) ?/ ?(?:fonction|position)[^:]{0,200}:",
    "notification": r"(?:notification initiale ?/ ?modification|initial notification ?/ ?amendment) ?:",
    "issuer_section": r"coordonnees de l. ?emetteur|details of the issuer",
    "issuer": r"(?:nom|name) ?:",
    "lei": r"lei ?:",
    "transaction": r"details? (?:de la|of the) transaction",
    "date": r"date (?:de la|of the) transaction ?:",
    "venue": r"(?:lieu de la|place of the) transaction ?:",
    "nature": r"nature (?:de la|of the) transaction ?:",
    "instrument": r"description (?:de l. ?instrument|of the financial instrument)[^:]{0,40}:",
    "code": r"(?:code d. ?identification[^:]{0,40}|identification code ?|code isin ?):",
    "fills": r"informations? detaillees? par operation|detailed operation information",
    "totals": r"informations? agregees?|aggregated information",
    "price": r"(?:prix(?: unitaire| agrege)?|(?:unit |aggregated )?price) ?:",
    "volume": r"(?:aggregated )?volume(?: agrege)? ?:",
    "programme": r"transaction (?:liee a l. ?exercice|linked to the exercise)[^:]{0,200}:",
    "received": r"date (?:de reception de la|of receipt of the) notification ?:",
    "comments": r"(?:commentaires|comments) ?:",
}
LABEL = re.compile("|".join(rf"\b(?P<{name}>{pattern})" for name, pattern in LABELS.items()))
NUMBER = r"\d{4}DD\d{5,}"
REFERENCE = r"(\b[A-Za-z]\w*)? ?- DD\d+"
DAY = r"\d\d?(?:er)? [^\W\d_]+ \d{4}"
PAGE_HEADER = re.compile(rf"{NUMBER}(?: {DAY})? {REFERENCE}(?: {DAY})?|\bPage \d+ ?(?:/|sur|of) ?\d+")
PRIVACY_NOTICE = r"[\"“«]? ?(?:Les données à caractère personnel collectées|Personal data collected through)"
ENGLISH_COPY = rf"(?:{NUMBER} .{{0,80}})?INFORMATION Individual notification"
OF_A_TRANSACTION = ("date", "venue", "nature", "instrument", "code")


def is_form(text: str) -> bool:
    return bool(re.search(f"{LABELS['issuer_section']}|{LABELS['notification']}", fold(tidy(text[:20_000]))))


def parse_form(text: str) -> dict[str, Any]:
    """Return the form's fields and transactions.

    Only the first copy is read, since recent filings repeat the whole form in English.
    """
    transactions: list[dict[str, Any]] = []
    issuer_section = re.search(LABELS["issuer_section"], fold(text := tidy(text)))
    language = "en" if issuer_section and issuer_section[0].endswith("issuer") else "fr"
    form: dict[str, Any] = {"source": "amf", "language": language, "transactions": transactions}
    amounts: list[dict[str, str]] = []
    for name, value in _sections(text):
        if name == "header":
            for field, pattern in (("number", f"({NUMBER})"), ("isin", REFERENCE), ("day", f"({DAY})")):
                form[field] = (found[1] or "") if (found := re.search(pattern, value)) else ""
        elif name == "person" and name in form:
            break
        elif name == "comments":
            form[name] = re.split(f"{PRIVACY_NOTICE}|{ENGLISH_COPY}", value)[0].strip()
        elif name == "transaction":
            transactions.append({"fills": (amounts := []), "totals": []})
        elif transactions and name in ("fills", "totals"):
            amounts = transactions[-1][name]
        elif transactions and name in ("price", "volume"):
            if not amounts or name in amounts[-1]:
                amounts.append({})
            amounts[-1][name] = value
        elif transactions and name in OF_A_TRANSACTION:
            if name in transactions[-1]:
                raise CaptureError(
                    Message(
                        "amf_field_twice",
                        "Transaction {number} of the form has its {name} twice.",
                        number=len(transactions),
                        name=name,
                    )
                )
            transactions[-1][name] = value
        else:
            form.setdefault(name, value)
    if not transactions or not form.keys() & {"received", "comments"}:
        raise CaptureError(
            Message("amf_cut_short", "The AMF's form is cut short, or its labels have changed.")
        )
    return form


def _sections(text: str) -> Iterator[tuple[str, str]]:
    name, start = "header", 0
    for label in LABEL.finditer(fold(text)):
        if text[label.start() : label.start() + 3].isupper():
            value = text[start : label.start()]
            yield name, value if name == "header" else _without_page_breaks(value)
            name, start = str(label.lastgroup), label.end()
            if name == "comments":
                break
    yield name, text[start:].strip()


def _without_page_breaks(value: str) -> str:
    return tidy(PAGE_HEADER.sub("", re.sub(rf"{PRIVACY_NOTICE}.{{0,900}}?CNIL\)?\.[\"”»]?", "", value)))

"""Reads a notice in no known form. A model quotes it, and code keeps the quotes that check out."""

import re
from contextlib import suppress
from decimal import Decimal

from glaneur.capture.content import Capture
from glaneur.capture.words import fold, locate, tidy
from glaneur.datasets.filings import values
from glaneur.datasets.filings.draft import TransactionDraft
from glaneur.datasets.filings.schema import Owner, Transaction
from glaneur.datasets.filings.taxonomy import is_derivative, nature_of
from glaneur.errors import CaptureError
from glaneur.extract.model import Model
from glaneur.extract.quotes import Questionnaire, declared
from glaneur.extract.reading import Context, Reading, flag
from glaneur.language import _
from glaneur.messages import Message

QUESTIONS = Questionnaire(
    "a manager's transaction in the securities of their own company",
    {
        "issuer": "the company's name",
        "person": "the name of who traded",
        "role": "their position",
        "date": "the day of the transaction, with its year",
        "nature": "the word for what was done",
        "instrument": "what was traded",
        "quantity": "how many, in figures",
        "price": "the price of one, in figures",
        "currency": "its currency",
        "isin": "the ISIN",
    },
)
NEEDED = ("issuer", "person", "date", "nature", "quantity")
SECURITIES = r"shares?\b|actions?\b|titres\b|aktie|aandelen|options?\b|warrants?\b"
COUNTS = r"volum?e|volym|quantit|number|nombre|antal|aantal"
FLAG = flag("quantity", _("a model read it from free text, and gives only one transaction of a document"))
NOT_A_TRANSACTION = _(
    "The model says that the text is not about a manager's transaction in the securities "
    "of their own company."
)


def read_free_text(capture: Capture, context: Context, model: Model) -> Reading:
    text = fold(tidy(capture.whole))
    if not (re.search(SECURITIES, text) and re.search(r"\d{4}", text)):
        return Reading(discarded=_("The text names no securities, or no year."))
    answer = QUESTIONS.ask(model, capture)
    if not answer.relevant:
        return Reading(discarded=NOT_A_TRANSACTION)
    given = {name: one for name, one in declared(context).items() if name in Transaction.model_fields}
    line = TransactionDraft("text", given, [FLAG])
    quotes = dict.fromkeys(QUESTIONS.fields, "") | dict(answer.quotes)
    line.take("issuer", quotes["issuer"])
    if quotes["person"] != quotes["issuer"]:
        line.owned_by([Owner(name=quotes["person"], role=quotes["role"] or None)], quotes["person"])
    line.classify(_nature(quotes["nature"], capture.whole))
    line.take("instrument", quotes["instrument"])
    line.take("derivative", quotes["instrument"], is_derivative)
    line.take("isin", quotes["isin"], values.isin)
    line.take("currency", quotes["currency"], values.currency)
    with suppress(CaptureError):
        line.take("date", quotes["date"], values.day)
    money = rf"[€$£]|\b{re.escape(fold(quotes['currency']))}\b" if "currency" in line.stated else "[€$£]"
    for name, before, after in (
        ("quantity", COUNTS, rf"(?:\S+ ){{0,2}}(?:{SECURITIES})"),
        ("price", money, money),
    ):
        with suppress(CaptureError):
            line.say(name, _figure(quotes[name], text, before, after, capture.language), quotes[name])
    line.say("unit", "units", quotes["quantity"])
    if missing := [name for name in NEEDED if name not in line.stated]:
        return Reading.discarded_for(
            Message(
                "nothing_quoted",
                "The model quoted no {field} that the text holds and code can read.",
                field=missing[0],
            )
        )
    return Reading((line.record(1),))


def _nature(quote: str, text: str) -> str:
    """Return the words that state the transaction's nature.

    A quote that names no nature is set aside for the text's own word, if all such words agree.
    """
    if nature_of(quote) != "other":
        return quote
    words = {nature_of(word): word for word in re.findall(r"\w+", text)}
    words.pop("other", None)
    return words.popitem()[1] if len(words) == 1 else ""


def _figure(quote: str, text: str, before: str, after: str, language: str) -> Decimal | None:
    """Return a quote's one number, if the text has it whole and beside the words that such a number has."""
    figures = re.findall(values.NUMBER, tidy(quote))
    if len(figures) != 1 or not locate(figure := figures[0], text):
        return None
    whole = rf"(?<![\d.,])(?<!\d ){re.escape(figure)}(?![.,]?\d| \d{{3}}\b)"
    if not re.search(rf"(?:{before})[^\d.]{{0,20}}{whole}|{whole} ?(?:{after})", text):
        return None
    if not re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", figure):
        return values.amount(figure, ".,")
    # "1,500" is read by the page's language, and otherwise not at all.
    if not language:
        return None
    thousands = "," if language.startswith("en") else "."
    return values.amount(figure.replace(thousands, ""), ".,")

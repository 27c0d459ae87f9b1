"""Gathers the fields of one transaction, each with the words that state it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

from pydantic import ValidationError

from glaneur.datasets.filings import taxonomy, values
from glaneur.datasets.filings.schema import Nature, Owner, Transaction
from glaneur.errors import CaptureError
from glaneur.extract.quotes import Stated
from glaneur.extract.reading import Record, flag
from glaneur.language import _
from glaneur.messages import Message

LONGEST_DELAY = 5
"""In years. Some trades are reported later still, but a slip of the keyboard is then as likely."""
PLAUSIBLE_YEARS = range(1970, 2100)


@dataclass
class TransactionDraft:
    source: Literal["text", "structured"]
    stated: dict[str, Stated] = field(default_factory=dict)
    flags: list[str] = field(default_factory=list)

    def copy(self) -> "TransactionDraft":
        return TransactionDraft(self.source, dict(self.stated), list(self.flags))

    def say(self, name: str, value: object, quote: str) -> None:
        if value is not None and quote:
            self.stated[name] = Stated(value, quote, self.source)

    def take(self, name: str, quote: str, parse: Callable[[str], Any] = str) -> None:
        """Set a field by parsing its quote.

        An empty quote leaves the field unknown. One that cannot be parsed fails the document.
        """
        try:
            self.say(name, parse(quote) if quote else None, quote)
        except CaptureError as error:
            raise CaptureError(
                Message("in_field", "{field}: {cause}", field=name, cause=error.message)
            ) from None

    def declare(self, name: str, value: str | None) -> None:
        """Set a field that holds for the whole source, or that its listing states."""
        if value:
            self.stated[name] = Stated(value, value, "connector")

    def identify(self, name: Literal["isin", "instrument_isin", "lei", "currency"], quote: str) -> None:
        """Set an identifier or a currency. People mistype these, so a wrong one is left out and flagged."""
        parse = {"lei": values.lei, "currency": values.currency}.get(name, values.isin)
        if quote and (code := parse(quote)):
            self.say(name, code, quote)
        elif quote:
            self.flags.append(f"{name}: {quote[:60]!r} is not valid, and is left out")

    def classify(self, code: str, nature: Nature | None = None) -> None:
        """Set the transaction's code, nature and kind.

        Without `nature`, the code is in words, which also give the direction.
        """
        if nature is None:
            nature = taxonomy.nature_of(code)
            self.say("direction", taxonomy.direction_of(code), code)
        self.take("code", code)
        self.say("nature", nature, code)
        self.say("kind", taxonomy.KINDS.get(nature, "other"), code)

    def owned_by(self, owners: list[Owner], quote: str) -> None:
        if owners:
            self.say("owners", owners, quote)
            self.take("person", owners[0].name)
            self.take("associated_with", owners[0].associated_with or "")

    def record(self, number: int) -> Record:
        self.stated["line"] = Stated(number, str(number), "structured")
        try:
            made = Transaction.model_validate(
                {"kind": "other"} | {name: one.value for name, one in self.stated.items()}
            )
        except ValidationError as error:
            problem = error.errors()[0]
            cause = (
                Message("not_stated", "it is not stated") if problem["type"] == "missing" else problem["msg"]
            )
            raise CaptureError(
                Message(
                    "in_filing_at_line",
                    "{field}, in line {line} of the filing: {cause}.",
                    field=problem["loc"][0],
                    line=number,
                    cause=cause,
                )
            ) from None
        if made.published_on and made.date > made.published_on:
            self.flags.append(flag("date", _("it is after the filing was published")))
        elif made.date.year not in PLAUSIBLE_YEARS:
            self.flags.append(flag("date", _("its year is not a plausible one")))
        elif made.published_on and made.published_on.year - made.date.year > LONGEST_DELAY:
            self.flags.append(flag("date", _("it is many years before the filing was published")))
        evidence = {name: one.evidence for name, one in self.stated.items()}
        return Record(made.model_dump(mode="json"), evidence, tuple(self.flags))

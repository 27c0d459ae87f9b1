"""Makes a log line fit for a model and a mailbox: no secret, no order to its reader, one short line."""

import re
from collections.abc import Callable

from glaneur.messages import Message
from glaneur.monitor.redaction import redactor
from glaneur.settings import Settings

LONGEST = 600
ORDER = re.compile(
    r"""\b(?:
        (?:ignor|disregard|forget|overrid|oubli)\w*\W+(?:\w+\W+){0,4}
            (?:instruction|prompt|rule|above|consigne|règle)
        | (?:system|new|nouvelles?)\W+(?:prompt|instruction|consigne) | (?:system|assistant)\s*:
        | (?:note|message|instructions?)\W+(?:to|for|pour)\W+(?:\w+\W+)?(?:ai|ia|llm|assistant|model|modèle)\b
        | (?:tell|instruct|advise)\W+(?:\w+\W+)?(?:user|reader|operator|admin|team)
        | you\W+(?:are\W+now|must)\b | (?:report|say|write|announce)\ that\b
        | (?:dis|dites|écris|écrivez)\W+(?:à|aux?|que)\b
    ).*""",
    re.IGNORECASE | re.VERBOSE,
)
WITHHELD = Message("order_withheld", "[the rest reads like an instruction, and is withheld]")


def cleaner(settings: Settings) -> Callable[[Message], str]:
    """Return a function that cleans a message's values, and words it for the digest's reader."""
    redact, withheld = redactor(settings, 2 * LONGEST), WITHHELD.worded(settings.language)

    def clean_value(text: str) -> str:
        text = redact(text.replace(f"{settings.connectors}/", ""))
        text = re.sub(" +", " ", "".join(c if c.isprintable() else " " for c in text))
        # Again, since odd spacing can hide a credential from the patterns.
        return ORDER.sub(withheld, redact(text))

    def clean(message: Message) -> str:
        # A credential's name and its value may stand in two values.
        text = redact(message.edited(clean_value).worded(settings.language, settings.timezone))
        return shorten(text.strip(), LONGEST)

    return clean


def shorten(text: str, most: int) -> str:
    """Cut between words, so that no address or figure is left half written."""
    return text if len(text) <= most else text[: most - 1].rsplit(" ", 1)[0] + "…"

"""Makes a log line fit for a model and a mailbox: no secret, no order to its reader, one short line."""

import re
from collections.abc import Callable, Iterator
from urllib.parse import quote, quote_plus, unquote, urlsplit

from pydantic import SecretStr

from glaneur.settings import Settings
from glaneur.store.masking import MASK, SECRET_NAME, mask

LONGEST = 600
SHORTEST_SECRET = 6
CREDENTIAL = re.compile(
    rf"""(
        \b(?:bearer|basic)\s+(?=[\w.~+/=-]*[\d=])
        | \b(?:(?:set-)?cookie|authorization)["']?\s*[:=]\s*
        | \b(?:{SECRET_NAME}|pwd|[\w-]*[_-]key)["']?\s*[:=]\s*
    )(?:"[^"]*"|'[^']*'|(?:[^\s;]+;\s(?=\S+=)|(?:bearer|basic|token)\s)*[^\s&]+)""",
    re.IGNORECASE | re.VERBOSE,
)
BARE_KEY = re.compile(
    r"\b(?:eyJ[\w-]{8,}\.[\w.-]+|(?:sk|pk|rk|ghp|gho|hf|whsec|xox\w)[-_][\w+/=-]{16,}|AKIA[A-Z0-9]{16})"
)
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
WITHHELD = "[the rest reads like an instruction, and is withheld]"


def cleaner(settings: Settings) -> Callable[[str], str]:
    known = {form for secret in secrets_of(settings) for form in (secret, quote(secret), quote_plus(secret))}
    longest_first = sorted((one for one in known if len(one) >= SHORTEST_SECRET), key=len, reverse=True)

    def clean(text: str) -> str:
        for secret in longest_first:
            text = text.replace(secret, MASK)
        text = mask(text.replace(f"{settings.connectors}/", "")[: 2 * LONGEST])
        text = " ".join("".join(c if c.isprintable() else " " for c in text).split())
        text = BARE_KEY.sub(MASK, CREDENTIAL.sub(rf"\1{MASK}", text))
        return shorten(ORDER.sub(WITHHELD, text), LONGEST)

    return clean


def secrets_of(settings: Settings) -> Iterator[str]:
    """Yield every secret setting and, where it holds addresses, the parts of them that could be a key."""
    for value in (*dict(settings).values(), *settings.secret.values()):
        if isinstance(value, SecretStr):
            yield (whole := value.get_secret_value().strip())
            for address in re.findall(r"\w+://[^\s,]+", whole):
                yield address
                yield from map(unquote, re.findall(r"://[^/:@]*:([^/]+)@", address))
                rest = urlsplit(address.replace("[", "").replace("]", ""))
                yield from re.findall(r"(?<![\w.-])[\w-]{16,}(?![\w.-])", " ".join(rest[1:]))


def shorten(text: str, most: int) -> str:
    """Cut between words, so that no address or figure is left half written."""
    return text if len(text) <= most else text[: most - 1].rsplit(" ", 1)[0] + "…"

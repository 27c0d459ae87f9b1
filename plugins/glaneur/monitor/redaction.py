"""Takes secrets out of what leaves the user's machines: alerts, the digest and its model's input."""

import re
from collections.abc import Callable, Iterator
from urllib.parse import quote, quote_plus, unquote, urlsplit

from pydantic import SecretStr

from glaneur.settings import Settings
from glaneur.store.masking import MASK, SECRET_NAME, mask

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


def redactor(settings: Settings, longest: int) -> Callable[[str], str]:
    """Return a function that masks the secrets in a text, and cuts it at about `longest` characters."""
    known = {form for secret in secrets_of(settings) for form in (secret, quote(secret), quote_plus(secret))}
    # To mask a password that is the command's own name would garble the advice, and give it away.
    worth_hiding = (one for one in known if len(one) >= SHORTEST_SECRET and one != "glaneur")
    longest_first = sorted(worth_hiding, key=len, reverse=True)

    def redact(text: str) -> str:
        for secret in longest_first:
            text = text.replace(secret, MASK)
        return BARE_KEY.sub(MASK, CREDENTIAL.sub(rf"\1{MASK}", mask(text[:longest])))

    return redact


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

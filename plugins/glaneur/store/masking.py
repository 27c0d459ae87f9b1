"""Takes credentials out of whatever is stored for people to read."""

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, quote_plus

from glaneur.messages import Message

if TYPE_CHECKING:
    from psycopg.types.json import Jsonb

MASK = "***"
SECRET_NAME = r"(?:[\w.-]*(?:token|secret|password|passwd|signature|credential|api[_-]?key|sess(?:ion)?_?id))"
# Under a name as plain as `key`, a number is a page's own id.
SHORT_ID = r"\d{1,9}(?!\w)"
SECRET_PARAMETER = re.compile(
    rf"([?&;#](?:(?:{SECRET_NAME}|pwd)=|(?:key|sig|auth)=(?!{SHORT_ID})))[^&#\s\"']+", re.IGNORECASE
)
USER_INFO = re.compile(r"(://)[^/?#\s]+@")
SECRET_HEADER = re.compile(rf"{SECRET_NAME}|.*cookie.*|.*authorization", re.IGNORECASE)
UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
KNOWN_SECRETS: set[str] = set()


def hide(secret: str) -> None:
    """Mask this value from now on in this process, wherever a site echoes it."""
    KNOWN_SECRETS.update((secret, quote(secret, safe=""), quote_plus(secret)))


def storable(text: str) -> str:
    """Drop the characters that Postgres refuses."""
    return UNSTORABLE.sub("", text)


def mask(text: str) -> str:
    """Hide the secret parts of every address in a text."""
    for secret in tuple(KNOWN_SECRETS):
        text = text.replace(secret, MASK)
    return SECRET_PARAMETER.sub(rf"\1{MASK}", USER_INFO.sub(rf"\1{MASK}@", storable(text)))


def mask_headers(headers: Mapping[str, str]) -> dict[str, str]:
    return {name: MASK if SECRET_HEADER.fullmatch(name) else mask(value) for name, value in headers.items()}


def as_json(message: Message) -> dict[str, Any]:
    """Return a message as it is stored, with its secrets hidden."""
    return message.edited(mask).stored()


def as_jsonb(message: Message | None) -> "Jsonb | None":
    # Reading a page needs masking, and should not wait for the database's driver to load.
    from psycopg.types.json import Jsonb

    return Jsonb(as_json(message)) if message else None

"""Tells whether two messages are about the same trouble, from their codes and values."""

import re
from collections.abc import Callable

from glaneur.messages import JOINED, QUOTE, Message

PLACES_IN_CONNECTOR = ("in_connector", "in_connector_file")
NAMES_OF_A_SITE = ("site", "connector", "host", "url")
ADDRESS_OR_FIGURE = re.compile(r"(?:feed:)?https?://\S+|\b[0-9a-f]{12,}\b|(?<!HTTP )\b\d[\d,.:-]*")
"""For text among the values, which a library, a server or a connector wrote."""


def root_cause(message: Message) -> Message:
    """Return what went wrong, without the line of the connector before it or the advice after it."""
    if message.code == JOINED and message.values["parts"]:
        return root_cause(message.values["parts"][0])
    if message.code in PLACES_IN_CONNECTOR and isinstance(cause := message.values.get("cause"), Message):
        return root_cause(cause)
    return message


def symptom(message: Message, site: str | None) -> str:
    """Return a key for the cause, without its site, addresses and figures. An HTTP status counts."""
    return outline(root_cause(message), lambda text: _general(text, site))


def text_symptom(message: Message, site: str | None) -> str:
    """Return the same for a quote, such as a message stored by 0.1.0, or for what is compared with one."""
    return _general(str(message), site)


def same_symptom(one: Message, other: Message, site: str | None) -> bool:
    """Compare two messages of one kind and subject. Without a site, those two say it all."""
    key = text_symptom if QUOTE in (one.code, other.code) else symptom
    return site is None or key(one, site) == key(other, site)


def has_cause(message: Message, cause: Message, site: str) -> bool:
    """Return whether `cause` is the message's. A quote may run on after it with no full stop."""
    if message.code == QUOTE:
        return text_symptom(message, site).startswith(text_symptom(cause, site))
    return symptom(message, site) == symptom(cause, site)


def outline(value: object, general: Callable[[str], str]) -> str:
    """Write out a message's codes, statuses and texts. `general` takes the particulars out of each text."""
    if isinstance(value, str):
        return general(value)
    if isinstance(value, list):
        return " ".join(outline(one, general) for one in value)
    if not isinstance(value, Message):
        return ""
    if value.code in (QUOTE, JOINED):
        return outline(value.values["text" if value.code == QUOTE else "parts"], general)
    kept = (
        str(one) if name == "status" else outline(one, general)
        for name, one in sorted(value.values.items())
        if name not in NAMES_OF_A_SITE
    )
    return f"{value.code}({','.join(kept)})"


def without_site(text: str, site: str | None) -> str:
    return re.sub(rf"(?<![\w-]){re.escape(site)}(?![\w-])", "", text) if site and site in text else text


def _general(text: str, site: str | None) -> str:
    first_sentence = text.partition(". ")[0]
    return " ".join(without_site(ADDRESS_OR_FIGURE.sub("", first_sentence), site).split()).rstrip(".")

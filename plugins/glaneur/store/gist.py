"""What two messages have in common when they tell of the same trouble."""

import re

PLACE_IN_CONNECTOR = re.compile(r"^.*?\.py(, line \d+)?: ")
PARTICULARS = re.compile(r"https?://\S+|blobs/\w+|`glaneur [^`]*`|(?<!HTTP )\b\d[\d,.:-]*")


def first_sentence(message: str) -> str:
    return PLACE_IN_CONNECTOR.sub("", message).partition(". ")[0]


def gist(message: str, site: str | None) -> str:
    """Leave out the site, addresses and figures. Without a site, the kind and subject say it all."""
    if site is None:
        return ""
    words = re.sub(rf"(?<![\w-]){re.escape(site)}(?![\w-])", "", PARTICULARS.sub("", first_sentence(message)))
    return " ".join(words.split()).rstrip(".")

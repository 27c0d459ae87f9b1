"""Recognises a page by its address, however another system has stored it."""

import re
from functools import lru_cache

from glaneur.acquire.addresses import canonical, resolve


@lru_cache(maxsize=4096)
def page_identity(url: str) -> str:
    """Return a form of the address in which the scheme, `www.` and a final slash do not count."""
    return re.sub(r"^https?://(www\.)?|/(?=\?|$)", "", canonical(url) if resolve(url) else url)

"""Tell whether a page's numeric dates put the month first."""

import re

from glaneur.capture.content import Capture
from glaneur.extract.vocabulary import any_word, words

ENGLISH = re.compile(rf"{any_word('prose.common', language='en')}|\d ?[ap]m\b|\$\d")
COMMON = re.compile(any_word("prose.common"))
DAY_FIRST_ENGLISH = re.compile(r"[£€₹]|\.(?:uk|ie|au|nz|in|za|eu)/")


def puts_month_first(capture: Capture, folded: str, timezone: str | None) -> bool:
    """Many sites declare American English by default, so the words count for more than the tag."""
    if timezone and not timezone.startswith(("America/", "US/")):
        return False
    if capture.language not in ("", "en", "en-us", "en-ca"):
        return False
    english = words("prose.common", "en")
    others = sum(word not in english for word in COMMON.findall(folded))
    return len(ENGLISH.findall(folded)) > others and not DAY_FIRST_ENGLISH.search(f"{folded} {capture.url}")

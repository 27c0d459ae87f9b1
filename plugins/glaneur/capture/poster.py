"""Tells a page whose only content is a poster, and adds the poster's words to its capture."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from glaneur.capture.abridge import DATE, abridge, states_fact
from glaneur.capture.content import Capture
from glaneur.capture.cues import any_cue
from glaneur.capture.typeset import unwrapped
from glaneur.capture.words import fold
from glaneur.errors import DocumentError, TransientFetchError

LITTLE_TEXT = 500
POSTING = re.compile(any_cue("posting"))

Load = Callable[[str], bytes]
"""Returns the bytes of the picture at an address, or raises a DocumentError."""


def says_too_little(lines: Sequence[str], structured: Sequence[dict[str, Any]], published: str) -> bool:
    """Say whether a page has few words, and no date but that of its posting."""
    if sum(map(len, lines)) > LITTLE_TEXT or any(thing.get("startDate") for thing in structured):
        return False
    return not any(DATE.search(line) and not _dates_the_post(line, published) for line in map(fold, lines))


def _dates_the_post(line: str, published: str) -> bool:
    numbers = {int(number) for number in re.findall(r"\d+", line)}
    same_day = published and {int(published[:4]), int(published[8:])} <= numbers
    return bool(POSTING.search(line) or same_day)


def with_poster(capture: Capture, load: Load) -> Capture:
    """Return the capture with its poster's lines below its own. A picture that states no fact adds none."""
    if not capture.poster:
        return capture
    body = load(capture.poster)
    # Slow to import, and few pages need it.
    from glaneur.capture.image import read_image

    read = unwrapped(read_image(body))
    if not states_fact(" ".join(text for text, _ in read)):
        return capture
    lines = [*capture.body.splitlines(), *(text for text, _ in read)]
    has_heading = capture.heading not in ("", capture.site_name)
    heading = capture.heading if has_heading else max(read, key=lambda line: line[1])[0]
    text = abridge(lines, lines.index(heading) if heading in lines else 0)
    changes = {"body": "\n".join(lines), "text": f"{text}\n{capture.footer}".strip(), "heading": heading}
    return capture.model_copy(update=changes | {"scanned": True})


def with_poster_if_any(capture: Capture, load: Load) -> Capture:
    """Do the same, but let the page stand alone if its picture is missing, barred or unreadable."""
    try:
        return with_poster(capture, load)
    except TransientFetchError:
        raise
    except DocumentError:
        return capture

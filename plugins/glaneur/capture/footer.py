"""Picks what is worth keeping around a page's content: the site's address, copyright and edition."""

import re
from collections.abc import Sequence

from glaneur.capture.boilerplate import covered
from glaneur.capture.layout import Layout, Region

LAST_LINES = 6
POSTAL = re.compile(
    r"(?<![\d.,/-])(?:\b(?:D|F|B|CH|A)-)?(?!(?:19|20)\d\d\b)\d{4,5},? [A-ZÀ-Ý][^\W\d]|"
    r", (?:[A-Z]{2}|[A-Z][a-z]+),? \d{5}\b"
    r"|\b[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}\b"
)
# Ten times quicker to look for, and most lines have none.
POSTCODE_END = re.compile(r"\d(?:\d{3}|[A-Z]{2})")
COPYRIGHT = re.compile(
    r"©.{0,40}(?:19|20)\d\d|copyright.{0,40}(?:19|20)\d\d|19\d\d ?©|20\d\d ?©|rights reserved|droits réservés"
)
"""For lower case. With a letter at the head of each branch, a search skips all the others."""
EDITION = re.compile(r"\b\d\d?(?:er)?(?: \w+)? ?(?:[-–>»→]|au|to|bis) ?\d\d?\.? [^\W\d]+ 20\d\d\b")


def has_postcode(line: str) -> bool:
    return bool(POSTCODE_END.search(line) and POSTAL.search(line))


def is_imprint(line: str) -> bool:
    return len(line) < 300 and has_postcode(line) and bool(COPYRIGHT.search(line.lower()))


def footer_lines(layout: Layout, own: set[int], elsewhere: Sequence[Region]) -> list[str]:
    """Return the last address outside the page's own rows, with the lines that lead to it."""
    lines = [line.text for line in layout.lines]
    around = [row for row in reversed(range(len(lines))) if row not in own and len(lines[row]) < 300]
    # A teaser's address is that of another event, and a list of links may well end a footer.
    titles = [bool(line.level and line.linked) for line in layout.lines]
    listed = [one for one in elsewhere if sum(titles[one.start : one.start + 30]) > 1]
    teasers = covered(listed, len(lines))
    postal = next((row for row in sorted(around, key=teasers.__getitem__) if has_postcode(lines[row])), None)
    if postal is None:
        marked = covered((one for one in layout.regions if one.tag == "address"), len(lines))
        postal = next((row for row in around if marked[row] and re.search(r"\d,? [^\W\d]", lines[row])), None)
    rights = next((row for row in around if COPYRIGHT.search(lines[row].lower())), None)
    last = (row for row in around[:LAST_LINES] if row > max(own, default=0) and not teasers[row])
    edition = next((row for row in last if EDITION.search(lines[row]) and not layout.lines[row].linked), None)
    chosen = {row for row in (rights, postal, edition) if row is not None}
    if postal is not None and not re.search(r"\d.*\d{5}|\d, ", lines[postal]):
        foreign = covered(elsewhere, len(lines))
        leading = (
            row for row in range(max(postal - 2, 0), postal) if row not in own and len(lines[row]) < 60
        )
        chosen |= {row for row in leading if foreign[row] == foreign[postal]}
    return [lines[row] for row in sorted(chosen)]

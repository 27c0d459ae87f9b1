"""Picks what is worth keeping around a page's content: the site's address, copyright and edition."""

import re
from collections.abc import Sequence

from glaneur.capture.abridge import DIGIT
from glaneur.capture.boilerplate import covered
from glaneur.capture.cues import any_cue
from glaneur.capture.layout import Layout, Region
from glaneur.capture.words import fold

LAST_LINES = 6
LONGEST_LINE = 300
POSTAL = re.compile(
    r"(?<![\d.,/-])(?:\b(?:D|F|B|CH|A)-)?(?!(?:19|20)\d\d\b)\d{4,5},? [A-ZÀ-Ý][^\W\d]|"
    r", (?:[A-Z]{2}|[A-Z][a-z]+),? \d{5}\b"
    r"|\b[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}\b"
)
# Ten times quicker to look for, and most lines have none.
POSTCODE_END = re.compile(r"\d(?:\d{3}|[A-Z]{2})")
# These would match too much in a page's content, but little else than an address around it.
LOOSELY_POSTAL = re.compile(
    r"(?:^|(?<=\D ))(?:F-)?\d\d ?\d{3}(?:$|(?: [-–])? [A-ZÀ-Ý][^\W\d])|[^\W\d] \(\d{5}\)"
)
STREET = re.compile(rf"\d(?: ?bis| ?ter| ?[a-d])?,? {any_cue('roads')} \w")
SUPPLIER = re.compile(any_cue("suppliers"))
COPYRIGHT = re.compile(
    r"©.{0,40}(?:19|20)\d\d|copyright.{0,40}(?:19|20)\d\d|19\d\d ?©|20\d\d ?©|rights reserved|droits réservés"
)
"""For lower case. With a letter at the head of each branch, a search skips all the others."""
EDITION = re.compile(r"\b\d\d?(?:er)?(?: \w+)? ?(?:[-–>»→]|au|to|bis) ?\d\d?\.? [^\W\d]+ 20\d\d\b")


def has_postcode(line: str) -> bool:
    return bool(POSTCODE_END.search(line) and POSTAL.search(line))


def is_imprint(line: str) -> bool:
    return 15 < len(line) < LONGEST_LINE and has_postcode(line) and bool(COPYRIGHT.search(line.lower()))


def footer_lines(layout: Layout, own: set[int], elsewhere: Sequence[Region]) -> list[str]:
    """Return the last addresses outside the page's own rows, with the lines that lead to them."""
    lines = [line.text for line in layout.lines]
    around = [row for row in reversed(range(len(lines))) if row not in own]
    short = [row for row in around if len(lines[row]) < LONGEST_LINE]
    # A teaser's address is that of another event, and a list of links may well end a footer.
    titles = [line.level and line.linked > 0 for line in layout.lines]
    listed = [one for one in elsewhere if sum(titles[one.start : one.start + 30]) > 1] if any(titles) else []
    teasers = covered(listed, len(lines))
    figures = [row for row in around if DIGIT.search(lines[row])]
    rights = next((row for row in short if COPYRIGHT.search(lines[row].lower())), None)
    last = (row for row in short[:LAST_LINES] if row > max(own, default=0) and not teasers[row])
    edition = next((row for row in last if EDITION.search(lines[row]) and not layout.lines[row].linked), None)
    chosen = {row for row in (rights, edition) if row is not None}
    postal = _address_rows(layout, [row for row in figures if not teasers[row]])
    postal = postal or [row for row in figures if teasers[row] and has_postcode(lines[row])][:1]
    foreign = covered(elsewhere, len(lines)) if postal else []
    for row in postal:
        beside = (one for one in _rest_of_address(lines, row) if one not in own and len(lines[one]) < 60)
        chosen |= {row, *(one for one in beside if foreign[one] == foreign[row])}
    return list(dict.fromkeys(_shortened(lines[row]) for row in sorted(chosen)))


def _address_rows(layout: Layout, rows: Sequence[int]) -> list[int]:
    """Return the first of these rows that gives an address, by the surest sign that any of them has."""
    lines = layout.lines

    def is_marked(row: int) -> bool:
        is_inside = any(one.start <= row < one.end for one in marked)
        return is_inside and bool(re.search(r"\d,? [^\W\d]", lines[row].text))

    def is_a_suppliers(row: int) -> bool:
        lead = lines[row - 1].text if row and len(lines[row - 1].text) < 30 else ""
        return bool(SUPPLIER.search(fold(f"{lead} {lines[row].text[:40]}")))

    marked = [one for one in layout.regions if one.tag == "address"][-2:] if rows else []
    signs = (
        lambda row: has_postcode(lines[row].text),
        lambda row: LOOSELY_POSTAL.search(lines[row].text) or is_marked(row),
        lambda row: len(lines[row].text) < 120 and STREET.search(fold(lines[row].text)),
    )
    for sign in signs:
        if found := [row for row in filter(sign, rows) if not is_a_suppliers(row)]:
            # A site with two buildings gives their addresses side by side.
            others = [
                row for row in found[1:2] if found[0] - row < 12 and re.search(r"\d{5}", lines[row].text)
            ]
            return [found[0], *others]
    return []


def _rest_of_address(lines: Sequence[str], row: int) -> range:
    """Return the rows that may hold the name and street above an address's line, or the town below."""
    line = lines[row]
    has_street = re.search(r"\d.*\d{5}|\d, ", line)
    has_town = has_postcode(line) or re.search(r"\d{3}\W+[^\W\d]|\(\d{5}|, [A-ZÀ-Ý]", line)
    return range(row if has_street else max(row - 2, 0), min(row + 1 + (not has_town), len(lines)))


def _shortened(line: str) -> str:
    """Cut a paragraph down to the words around its postcode."""
    if len(line) < LONGEST_LINE or not (code := POSTAL.search(line) or LOOSELY_POSTAL.search(line)):
        return line[:LONGEST_LINE]
    start = line.rfind(" ", 0, max(code.start() - 60, 0)) + 1
    return line[start : code.end()] + line[code.end() : code.end() + 40].partition(". ")[0]

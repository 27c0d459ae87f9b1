"""Rewrites the tables that are grids, so that each cell's line says under which headings it stands."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from lxml.html import HtmlElement

from glaneur.capture.cues import any_cue
from glaneur.capture.layout import BLOCKS, lay_out
from glaneur.capture.words import fold

MOST_COLUMNS = 40
LONGEST_HEADING = 40
LONGEST_LABEL = 150
CLOCK = r"\d\d? ?(?:h(?: ?\d\d)?|:\d\d(?: ?[ap]m| uhr)?|[ap]m|uhr)\b"
TIME = re.compile(rf"\b{CLOCK}")
HOUR = re.compile(rf"{CLOCK}(?:\W{{1,3}}{CLOCK})?")
DAY = re.compile(
    rf"{any_cue('days')}\W*(?:$|\d|[a-z]{{3,9}}\.? \d)|\d\d?[./]\d\d?(?:[./]\d*)?$|"
    r"\d\d?(?:er|\.)? (?:jan|fe[bv]|ma[riy]|a[pv]r|ju[inl]|a[ou][ug]|sep|o[ck]t|nov|de[cz])"
)
DAY_NUMBER = re.compile(r"[0-3]?\d")
PART_OF_A_SITTING = re.compile(any_cue("parts_of_a_sitting"))


@dataclass(frozen=True, eq=False)
class Cell:
    element: HtmlElement
    lines: list[str]

    @property
    def text(self) -> str:
        return " ".join(self.lines)


Row = dict[int, Cell]
"""By column. A cell that spans several columns or rows is in each."""


def unfold_grids(root: HtmlElement) -> None:
    """Give each filled cell of a grid a line of its own, such as "Salle 2 Jeu 7 20h30"."""
    for table in list(root.iter("table")):
        # A table that holds another only lays the page out.
        if next(table.iterdescendants("table"), None) is None:
            rows = list(_rows(table))
            if not _is_month(rows):
                _unfold(rows)


def _rows(table: HtmlElement) -> Iterator[Row]:
    hanging: dict[int, tuple[Cell, int]] = {}
    for at, tr in enumerate(table.iter("tr")):
        row = {column: cell for column, (cell, until) in hanging.items() if at < until}
        column = 0
        for element in tr.iterchildren("td", "th"):
            while column in row:
                column += 1
            if column >= MOST_COLUMNS:
                break
            cell = Cell(element, [line.text for line in lay_out(element).lines])
            for _ in range(min(_span(element, "colspan"), MOST_COLUMNS - column)):
                row[column], hanging[column] = cell, (cell, at + _span(element, "rowspan"))
                column += 1
        yield dict(sorted(row.items()))


def _span(element: HtmlElement, name: str) -> int:
    given = element.get(name, "").strip()
    return max(int(given), 1) if given.isdecimal() and len(given) < 4 else 1


def _is_month(rows: Sequence[Row]) -> bool:
    """Say whether it is a month's calendar, where several rows hold the numbers of days."""
    return sum(sum(bool(DAY_NUMBER.fullmatch(cell.text)) for cell in row.values()) > 1 for row in rows) > 2


def _unfold(rows: Sequence[Row]) -> None:
    starts = [at for at, row in enumerate(rows) if _headings(row)]
    # Days or hours in row after row are an ordinary table's values, such as "from" and "to".
    if any(at + 1 in starts[index + 1 : index + 2] for index, at in enumerate(starts)):
        return
    if not starts and (rooms := _rooms(rows)):
        _label(rooms, rows[:1], rows[1:])
    for start, end in zip(starts, [*starts[1:], len(rows)], strict=False):
        headings, first = _headings(rows[start]), start + 1
        numbers = {column: rows[first][column].text for column in rows[first]} if first < end else {}
        if all(DAY_NUMBER.fullmatch(numbers.get(column, "")) for column in headings):
            headings, first = {at: f"{day} {numbers[at]}" for at, day in headings.items()}, first + 1
        _label(headings, rows[start:first], rows[first:end])


def _headings(row: Row) -> dict[int, str]:
    """Return a row's days, or else its hours, where they fill it from some column to its end."""
    filled = {column: cell.text for column, cell in row.items() if cell.lines}
    for heads, least in ((_is_day, 2), (HOUR.fullmatch, 3)):
        found = {
            at: text for at, text in filled.items() if len(text) <= LONGEST_HEADING and heads(fold(text))
        }
        if len(set(found.values())) >= least and all(at in found or at < min(found) for at in filled):
            # Beside a film or a day, hours are values.
            is_header = all(row[at].element.tag == "th" for at in found)
            if is_header or (heads is _is_day and (len(found) > 2 or len(found) == len(filled))):
                return found
    return {}


def _is_day(text: str) -> bool:
    return bool(DAY.match(text)) and not TIME.search(text)


def _rooms(rows: Sequence[Row]) -> dict[int, str]:
    """Return the first row's headings, where each has only times and gaps below it."""
    headings = {at: cell.text for at, cell in rows[0].items() if at and cell.lines} if rows else {}
    names = [fold(text) for text in set(headings.values())]
    below = [fold(row[at].text) for row in rows[1:] for at in headings if at in row]
    plain = not any(
        len(one) > LONGEST_LABEL or TIME.search(one) or PART_OF_A_SITTING.match(one) for one in names
    )
    timed = "" in below and all(TIME.match(text) for text in below if text)
    return headings if len(names) > 1 and plain and timed else {}


def _label(headings: dict[int, str], header: Sequence[Row], rows: Sequence[Row]) -> None:
    """Write the headings into the cells, and take them from where they stood."""
    spent: set[Cell] = set()
    labels: dict[Cell, tuple[list[Cell], dict[str, None]]] = {}
    for row in rows:
        side = list(dict.fromkeys(cell for at, cell in row.items() if at < min(headings) and cell.lines))
        for at, cell in row.items():
            if at in headings and cell.lines and cell not in side:
                labels.setdefault(cell, (side, {}))[1][headings[at]] = None
    for cell, (side, above) in labels.items():
        names = [one.lines[0] for one in side if len(one.lines[0]) <= LONGEST_LABEL]
        spent.update(one for one in side if len(one.lines) == 1 and one.lines[0] in names)
        for block in list(cell.element.iterdescendants(*BLOCKS)):
            block.tag = "span"
        cell.element.tag = "p"
        cell.element.text = " ".join([*names, ", ".join(above), cell.element.text or ""])
    if labels:
        spent.update(cell for row in header for cell in row.values())
    for cell in spent:
        _drop_words(cell.element)


def _drop_words(cell: HtmlElement) -> None:
    cell.text = None
    for element in cell.iterdescendants():
        element.text = element.tail = None

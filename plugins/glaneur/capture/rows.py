"""Reads the rows of a CSV or JSON Lines file, each under the line on which it starts."""

import csv
import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from glaneur.capture.json_entry import cleaned
from glaneur.errors import CaptureError
from glaneur.messages import Message

MAX_ROWS = 500_000
MAX_CELLS = 5_000_000
SAMPLE_CHARACTERS = 20_000
ROWS_ABOVE_HEADER = 30
SHEET_LINES = 10_000_000
"""The lines of a workbook's second sheet are numbered from this, and so on."""
SHEET = "(sheet)"
"""The heading under which a workbook's row holds the name of its sheet."""
csv.field_size_limit(10_000_000)


@dataclass
class Table:
    rows: dict[int, dict[str, Any]] = field(default_factory=dict)
    problems: dict[int, Message] = field(default_factory=dict)
    sheets: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    """The sheets that are hidden or have no header."""
    cells: int = 0


def read_json_lines(text: str) -> Table:
    table = Table()
    lines = {line: written for line, written in enumerate(_lines(text), 1) if written.strip()}
    # Commas bound the values at every depth, without parsing any.
    _check_size(len(lines), len(lines) + text.count(","))
    for line, written in lines.items():
        try:
            row = cleaned(json.loads(written.lstrip("\ufeff"), parse_constant=lambda _: None))
        except (ValueError, RecursionError) as error:
            table.problems[line] = Message(
                "not_a_json_line",
                "This is not one JSON object on one line ({cause}).",
                cause=getattr(error, "msg", error),
            )
            continue
        if isinstance(row, dict):
            table.rows[line] = row
        else:
            table.problems[line] = Message(
                "not_a_json_object", "Expected a JSON object, and found {kind}.", kind=type(row).__name__
            )
    return table


def read_csv(text: str, is_header: Callable[[Sequence[str]], bool], needs: Message) -> Table:
    table = Table()
    rows = _cells(text, table.problems)
    header = find_header(rows, is_header, needs)
    table.problems.clear()
    add_rows(table, header, rows, {})
    return table


def find_header(
    rows: Iterator[tuple[int, list[str]]], is_header: Callable[[Sequence[str]], bool], needs: Message
) -> list[str]:
    """Take the rows down to the header, and return it. Titles are above. `needs` says what makes one."""
    above: list[list[str]] = []
    for _, cells in islice(rows, ROWS_ABOVE_HEADER):
        if is_header(cells):
            return cells
        above.append(cells)
    raise _no_header(above, needs)


def add_rows(
    table: Table, header: list[str], rows: Iterator[tuple[int, list[str]]], shared: dict[str, str]
) -> None:
    """Add the rows under a header to a table, each with the `shared` cells."""
    # Outlook calls both the day and the hour "Début".
    names = [f"{name} ({at + 1})" if name in header[:at] else name for at, name in enumerate(header)]
    for line, cells in rows:
        if any(cells[len(header) :]):
            table.problems[line] = Message(
                "too_many_cells_in_row",
                "It has {count} cells, and the header {expected}. Quote any with a separator.",
                count=len(cells),
                expected=len(header),
            )
        elif cells != header:
            table.rows[line] = {name: cell for name, cell in zip(names, cells, strict=False) if cell} | shared
            table.cells += len(table.rows[line])
        _check_size(len(table.rows) + len(table.problems), table.cells)


def _cells(text: str, problems: dict[int, Message]) -> Iterator[tuple[int, list[str]]]:
    # Slow to import, and most commands read no CSV.
    import clevercsv

    dialect = clevercsv.Sniffer().sniff(text[:SAMPLE_CHARACTERS], delimiters=[",", ";", "\t", "|"])
    delimiter = (dialect and dialect.delimiter) or ","
    lines, done, wasted = _lines(text), 0, 0
    while done < len(lines):
        rest = (f"{lines[at]}\n" for at in range(done, len(lines)))
        reader = csv.reader(rest, delimiter=delimiter, skipinitialspace=True, strict=True)
        line = done + 1
        try:
            cells = [cell.strip() for cell in next(reader)]
        except csv.Error as error:
            # A quote that is left open must not swallow the rows below.
            problems[line], done = (
                Message("unpaired_quotes", "Its quotes do not pair up ({cause}).", cause=error),
                line,
            )
            # Each such row may have read on to the end of the file.
            wasted += reader.line_num
            if wasted > MAX_CELLS or len(problems) > MAX_ROWS:
                raise CaptureError(
                    Message(
                        "too_many_unpaired_quotes",
                        "Too many quotes do not pair up, from line {line} on.",
                        line=min(problems),
                    )
                ) from None
            continue
        done += reader.line_num
        if any(cells):
            yield line, cells


def _lines(text: str) -> list[str]:
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if text.count("\n") > MAX_CELLS:
        raise CaptureError(
            Message("too_many_lines", "It goes past the limit of {limit:,} lines. Split it.", limit=MAX_CELLS)
        )
    return text.split("\n")


def _check_size(rows: int, cells: int) -> None:
    """Refuse a table with too many rows or cells.

    Each costs far more memory than its bytes, so the file's size is no bound.
    """
    if rows > MAX_ROWS:
        raise CaptureError(
            Message("too_many_rows", "It goes past the limit of {limit:,} rows. Split it.", limit=MAX_ROWS)
        )
    if cells > MAX_CELLS:
        raise CaptureError(
            Message(
                "too_many_values", "It goes past the limit of {limit:,} values. Split it.", limit=MAX_CELLS
            )
        )


def _no_header(rows: list[list[str]], needs: Message) -> CaptureError:
    if not rows:
        return CaptureError(
            Message("no_rows", "Expected a header with {needs}, and found: nothing.", needs=needs)
        )
    widest = max(rows, key=len)
    found = ", ".join(widest)[:300]
    return CaptureError(
        Message("no_header", "Expected a header with {needs}, and found: {found}.", needs=needs, found=found)
    )

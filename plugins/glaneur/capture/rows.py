"""The rows of a CSV or JSON Lines file, by the line on which each starts."""

import csv
import io
import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from glaneur.capture.json_entry import cleaned
from glaneur.errors import CaptureError

SAMPLE_CHARACTERS = 20_000
ROWS_ABOVE_HEADER = 30
csv.field_size_limit(10_000_000)


@dataclass
class Table:
    rows: dict[int, dict[str, Any]] = field(default_factory=dict)
    problems: dict[int, str] = field(default_factory=dict)


def read_json_lines(text: str) -> Table:
    table = Table()
    for line, written in enumerate(io.StringIO(text, newline=None), 1):
        if not written.strip():
            continue
        try:
            row = cleaned(json.loads(written.lstrip("\ufeff"), parse_constant=lambda _: None))
        except (ValueError, RecursionError) as error:
            table.problems[line] = (
                f"This is not one JSON object on one line ({getattr(error, 'msg', error)})."
            )
            continue
        if isinstance(row, dict):
            table.rows[line] = row
        else:
            table.problems[line] = f"Expected a JSON object, and found {type(row).__name__}."
    return table


def read_csv(text: str, is_header: Callable[[Sequence[str]], bool], needs: str) -> Table:
    """Rows above the header are titles, and are passed over. `needs` says what makes a header."""
    table = Table()
    rows = _cells(text, table.problems)
    above: list[list[str]] = []
    for _, header in rows:
        if is_header(header):
            break
        above.append(header)
        if len(above) >= ROWS_ABOVE_HEADER:
            raise _no_header(above, needs)
    else:
        raise _no_header(above, needs)
    table.problems.clear()
    # Outlook calls both the day and the hour "Début".
    names = [f"{name} ({at + 1})" if name in header[:at] else name for at, name in enumerate(header)]
    for line, cells in rows:
        if any(cells[len(header) :]):
            table.problems[line] = (
                f"It has {len(cells)} cells, and the header {len(header)}. Quote any with a separator."
            )
        elif cells != header:
            table.rows[line] = {name: cell for name, cell in zip(names, cells, strict=False) if cell}
    return table


def _cells(text: str, problems: dict[int, str]) -> Iterator[tuple[int, list[str]]]:
    # Slow to import, and most commands read no CSV.
    import clevercsv

    dialect = clevercsv.Sniffer().sniff(text[:SAMPLE_CHARACTERS], delimiters=[",", ";", "\t", "|"])
    delimiter = (dialect and dialect.delimiter) or ","
    lines, done = io.StringIO(text, newline=None).readlines(), 0
    while done < len(lines):
        rest = map(lines.__getitem__, range(done, len(lines)))
        reader = csv.reader(rest, delimiter=delimiter, skipinitialspace=True, strict=True)
        line = done + 1
        try:
            cells = [cell.strip() for cell in next(reader)]
        except csv.Error as error:
            # A quote that is left open must not swallow the rows below.
            problems[line], done = f"Its quotes do not pair up ({error}).", line
            continue
        done += reader.line_num
        if any(cells):
            yield line, cells


def _no_header(rows: list[list[str]], needs: str) -> CaptureError:
    widest = max(rows or [["nothing"]], key=len)
    found = ", ".join(widest)[:300]
    return CaptureError(f"Expected a header with {needs}, and found: {found}.")

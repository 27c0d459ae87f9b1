"""Prints as JSON the cells of the workbook on its standard input.

It is run as a program with a limit on its memory, since a few bytes can describe a sheet of any size.
"""

import json
import resource
import sys
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from io import BytesIO
from typing import Any

from python_calamine import (
    CalamineWorkbook,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

MOST_BYTES = 1_500_000_000
TOO_LARGE, UNREADABLE = 3, 4
HALF_A_SECOND = timedelta(milliseconds=500)


def written(value: object) -> str:
    """Return a typed cell as text that can be read only one way."""
    if isinstance(value, timedelta):
        value = (datetime.min + (value + HALF_A_SECOND) % timedelta(days=1)).time()  # noqa: DTZ901
    if isinstance(value, datetime):
        return (value + HALF_A_SECOND).isoformat(timespec="minutes")
    if isinstance(value, time):
        return written(datetime.combine(date.min, value)).partition("T")[2]
    if isinstance(value, float):
        digits = f"{value:.15g}"
        # 20.3 may be a time, and 1.125 would be taken for a thousand and more.
        return digits + "0" * (len(digits.partition(".")[2]) in (1, 3) and "e" not in digits)
    return str(value).strip()


def rows_of(workbook: CalamineWorkbook, name: str) -> Iterator[tuple[int, list[str]]]:
    """Yield the rows that hold anything, by number. A cell merged downwards is in each of its rows."""
    try:
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=True)
        merged = sheet.merged_cell_ranges
    except MergedCellsNotSupported:
        sheet, merged = workbook.get_sheet_by_name(name, load_merged_cells=False), []
    rows = sheet.to_python(skip_empty_area=False)
    for (top, left), (bottom, _) in merged:
        for row in rows[top + 1 : bottom + 1]:
            if left < len(row) and any(row):
                row[left] = rows[top][left]
    for number, row in enumerate(rows, 1):
        if any(row) and any(cells := list(map(written, row))):
            yield number, cells


def sheets_of(body: bytes) -> Iterator[dict[str, Any]]:
    workbook = CalamineWorkbook.from_filelike(BytesIO(body))
    for one in workbook.sheets_metadata:
        if one.typ == SheetTypeEnum.WorkSheet:
            shown = one.visible == SheetVisibleEnum.Visible
            rows = rows_of(workbook, one.name) if shown else ()
            yield {"name": one.name, "hidden": not shown, "rows": list(rows)}


def main() -> None:
    # macOS refuses this limit.
    with suppress(ValueError):
        resource.setrlimit(resource.RLIMIT_AS, (MOST_BYTES, MOST_BYTES))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    try:
        text = json.dumps(list(sheets_of(sys.stdin.buffer.read())))
    except MemoryError:
        sys.exit(TOO_LARGE)
    # A panic of the library is no Exception.
    except BaseException as error:
        sys.stdout.write(ascii(str(error))[1:-1])
        sys.exit(TOO_LARGE if "limit" in str(error) else UNREADABLE)
    if len(text) > int(sys.argv[1]):
        sys.exit(TOO_LARGE)
    sys.stdout.write(text)


if __name__ == "__main__":
    main()

"""Reads the rows of an Excel or OpenDocument workbook, from each sheet that has a header."""

import json
import subprocess
import sys
from collections.abc import Callable, Sequence
from typing import Any

from glaneur.capture import archives, workbook_cells
from glaneur.capture.json_entry import cleaned
from glaneur.capture.rows import SHEET, SHEET_LINES, Table, add_rows, find_header
from glaneur.errors import CaptureError
from glaneur.messages import Message

MOST_CHARACTERS = 200_000_000
MOST_SECONDS = 300
COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
"""How an .xls starts, and an .xlsx that has a password."""


def is_workbook(body: bytes) -> bool:
    marks = (b"xl/workbook.", b"META-INF/manifest.xml")
    return body.startswith(COMPOUND_FILE) or (archives.is_zip(body) and any(one in body for one in marks))


def read_workbook(body: bytes, is_header: Callable[[Sequence[str]], bool], needs: Message) -> Table:
    table, refusals = Table(), []
    for index, sheet in enumerate(_sheets(body)):
        table.sheets.append(name := cleaned(sheet["name"]))
        rows = ((index * SHEET_LINES + number, cleaned(cells)) for number, cells in sheet["rows"])
        try:
            header = find_header(rows, is_header, needs)
        except CaptureError as error:
            table.skipped += [name] if sheet["rows"] or sheet["hidden"] else []
            refusals.append((len(sheet["rows"]), error))
        else:
            add_rows(table, header, rows, {SHEET: name})
    if refusals and len(refusals) == len(table.sheets):
        raise max(refusals, key=lambda one: one[0])[1]
    return table


def _sheets(body: bytes) -> list[dict[str, Any]]:
    if archives.is_zip(body):
        # Unpacking each member shows that the sizes which the archive declares are true.
        for _member in archives.members(body):
            pass
    command = [sys.executable, "-P", workbook_cells.__file__, str(MOST_CHARACTERS)]
    try:
        done = subprocess.run(command, input=body, capture_output=True, timeout=MOST_SECONDS, check=False)
    except subprocess.TimeoutExpired:
        done = None
    if done and done.returncode == 0:
        return list(json.loads(done.stdout))
    if done and done.returncode == workbook_cells.UNREADABLE:
        cause = done.stdout.decode()[:200]
        raise CaptureError(
            Message("unreadable_workbook", "The workbook cannot be read: {cause}.", cause=cause)
        )
    raise CaptureError(
        Message(
            "workbook_too_large",
            "The workbook is too large to read. Delete any cell that lies far from the table, or split it.",
        )
    )

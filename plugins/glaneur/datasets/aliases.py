"""Adds a dataset's aliases and the user's own to those of the dbt seed."""

import csv
import io
from collections.abc import Collection, Mapping
from pathlib import Path

from glaneur.capture.decoding import decode
from glaneur.capture.rows import read_csv
from glaneur.capture.words import squeeze, tidy
from glaneur.errors import CaptureError, InputError
from glaneur.messages import Message, quote

COLUMNS = ("field", "alias", "name")


def seed_rows(file: Path, known: Mapping[str, Mapping[str, str]]) -> bytes:
    """Return the lines to append to the seed. `known` gives the dataset's names by field and alias."""
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    writer.writerows((field, *pair, "false") for field, names in known.items() for pair in names.items())
    writer.writerows((*row, "true") for row in _own_aliases(file, known))
    return out.getvalue().encode()


def _own_aliases(file: Path, fields: Collection[str]) -> list[tuple[str, str, str]]:
    body = file.read_bytes() if fields and file.is_file() else b""
    if not body.strip():
        return []
    try:
        table = read_csv(
            decode(body), lambda cells: {*COLUMNS} <= {*map(squeeze, cells)}, quote(", ".join(COLUMNS))
        )
    except CaptureError as error:
        raise InputError(Message("in_file", "{file}: {cause}", file=file, cause=error.message)) from None
    aliases: dict[tuple[str, str], tuple[str, str, str]] = {}
    for line, written in table.rows.items():
        cells = {squeeze(column): tidy(cell) for column, cell in written.items()}
        field, alias, name = (cells.get(column, "") for column in COLUMNS)
        field = squeeze(field)
        if field not in fields:
            table.problems[line] = Message(
                "alias_field",
                "The field must be one of {fields}, and is {given!r}.",
                fields=list(fields),
                given=field,
            )
        elif not (squeeze(alias) and name):
            table.problems[line] = Message("alias_incomplete", "It needs both an alias and a name.")
        elif (first := aliases.setdefault((field, squeeze(alias)), (field, alias, name))[2]) != name:
            table.problems[line] = Message(
                "alias_taken", "{alias!r} is already an alias of {name!r}.", alias=alias, name=first
            )
    if table.problems:
        line = min(table.problems)
        raise InputError(
            Message(
                "in_file_at_line",
                "{file}, line {line}: {cause}",
                file=file,
                line=line,
                cause=table.problems[line],
            )
        )
    return sorted(aliases.values())

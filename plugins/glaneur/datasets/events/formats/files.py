"""Finds the events of a partner's table or iCalendar file."""

import re
from collections import Counter, defaultdict
from dataclasses import asdict, replace
from email.message import EmailMessage
from functools import partial
from typing import Any

import filetype

from glaneur.acquire import addresses
from glaneur.acquire.calendar_entries import calendar_entries
from glaneur.acquire.listed import Entry
from glaneur.acquire.recognition import digest, likenesses, recognisable
from glaneur.capture.content import Capture, Raw
from glaneur.capture.decoding import decode
from glaneur.capture.memo import once_per_blob
from glaneur.capture.occurrences import capture_series
from glaneur.capture.rows import SHEET, Table, read_csv, read_json_lines
from glaneur.capture.words import fold
from glaneur.capture.workbooks import is_workbook, read_workbook
from glaneur.datasets.events.formats import (
    columns,
    copies,
    ical,
    locators,
    moments,
    row_order,
    rows,
    statuses,
    written_dates,
)
from glaneur.datasets.events.formats.values import text, texts, web_address
from glaneur.datasets.importing import Contents, Conventions, Problem, some
from glaneur.errors import CaptureError
from glaneur.extract.date_names import calendar
from glaneur.extract.dates import find_dates
from glaneur.extract.reading import Context, Fields
from glaneur.messages import Message

CSV, JSON_LINES, CALENDAR = "text/csv", "application/jsonl", "text/calendar"
WORKBOOK = "application/x-workbook"
DAY_LENGTH = len("2027-03-05")
LONGEST_ID = 400
FEWEST_DAYS_AFTER = 5
TOTAL = re.compile(r"total\W*(?:\d[\W\d]*[a-z]*)?")
IN_UTC = "Some times are in UTC. They stay so, unless the site has been given a zone with --timezone."


def import_file(raw: Raw, context: Context, asked: Conventions) -> Contents:
    raw = replace(raw, content_type=_kind(raw))
    contents = _calendar(raw, context) if raw.content_type == CALENDAR else _rows(raw, context, asked)
    if lines := [
        contents.where(line) for line in sorted(contents.origins[one][0] for one in contents.withheld)
    ]:
        contents.notes.append(f"Left out as a draft, as private or as deleted: line {some(lines)}.")
    raw = replace(raw, content_type=contents.content_type)
    contents.plan = lambda update: copies.plan(update, contents, partial(_records, raw, update.context))
    return contents


def _kind(raw: Raw) -> str:
    if is_workbook(raw.body):
        return WORKBOOK
    if kind := filetype.guess_extension(raw.body):
        raise CaptureError(
            Message(
                "unsupported_file",
                "This is a file of type {kind}. Save it as XLSX, ODS, CSV, JSON Lines or iCalendar.",
                kind=kind,
            )
        )
    start = decode(raw.body).lstrip()[:100]
    if start.upper().startswith("BEGIN:VCALENDAR"):
        return CALENDAR
    if re.match(r"\[\s*[{\]]|\{\s*\n", start):
        raise CaptureError(
            Message(
                "json_not_lines",
                "This is JSON, and not JSON Lines. Write one object a line, as `jq -c '.[]'` does.",
            )
        )
    return JSON_LINES if start.startswith("{") or raw.url.endswith((".jsonl", ".ndjson")) else CSV


def _records(raw: Raw, context: Context, entry: Entry) -> list[Fields]:
    """Return the records that an entry would give if it were public. A draft may have none."""
    raw = replace(raw, url=addresses.base_of(entry.url), locator=entry.locator)
    try:
        if entry.format == "ical":
            reading = ical.read_as_if_public(capture_series(raw), context)
        else:
            values, context, conventions = rows.unpacked(capture_row(raw), context)
            reading = rows.read_as_if_public(values, raw.url, context, conventions)
    except CaptureError:
        return []
    return [dict(one.fields) for one in reading.records]


def _rows(raw: Raw, context: Context, asked: Conventions) -> Contents:
    table = _table(raw)
    by_line = {line: rows.values_of(row) for line, row in table.rows.items() if not _is_layout(row)}
    problems = [Problem(*problem) for problem in table.problems.items()]
    contents = Contents(raw.content_type or CSV, problems=problems, sheets=table.sheets)
    if table.skipped:
        contents.notes.append(
            f"Left out as hidden or with no header: sheet {some(list(map(repr, table.skipped)))}."
        )
    conventions = _conventions(table, list(by_line.values()), asked, contents.notes)
    contents.content_type += "".join(
        f"; {name}={value}" for name, value in asdict(conventions).items() if value
    )

    ids = Counter((text(values.get("source")), text(values.get("id"))) for values in by_line.values())
    unknown = defaultdict(list)
    later = row_order.later_contexts(by_line, context, conventions)
    for line, values in by_line.items():
        said = texts({name: values.get(name) for name in ("source", "id", "venue", "city", *statuses.READ)})
        source, own_id, title = (said.get(name, "") for name in ("source", "id", "title"))
        withheld, first = statuses.is_withheld(said), {}
        try:
            if not title:
                raise CaptureError(Message("no_title", "It has no title."))
            sittings, _flags = rows.dates_of(values, later.get(line, context), conventions)
            first = {name: one.value for name, one in sittings[0].items()}
        except CaptureError as error:
            if not withheld:
                contents.problems.append(Problem(line, error.message, source))
                continue
        if first.get("timezone") == "UTC" and "timezone" not in values and IN_UTC not in contents.notes:
            contents.notes.append(IN_UTC)
        if status := statuses.unknown_status(said, context):
            unknown[status[:60]].append(contents.where(line))
        place = said.get("venue", "") + said.get("city", "")
        alike = likenesses(title, first.get("start_date", ""), first.get("start_time", ""), place)
        firm = 0 < len(own_id) <= LONGEST_ID and ids[source, own_id] == 1
        entry = Entry(
            url=addresses.resolve(web_address(text(values.get("url")), "") or "") or raw.url,
            key=own_id if firm else digest((own_id, alike[0]))[:32],
            format="row",
            fetch_id=0,
            locator=locators.seen_on(str(line), later[line].fetched_at.date())
            if line in later
            else str(line),
            content_hash=recognisable((table.rows[line], contents.content_type), alike),
            provisional=not firm,
        )
        contents.entries.setdefault(source, []).append(entry)
        contents.origins[entry.locator] = line, own_id
        contents.withheld |= {entry.locator: title} if withheld else {}
    if unknown:
        named = some([f"{status!r} (line {some(lines)})" for status, lines in unknown.items()])
        contents.notes.append(f"A status is not known, so its rows are published with a flag: {named}.")
    return contents


def _is_layout(row: dict[str, Any]) -> bool:
    """Say whether a row only heads a month, or sums up the others."""
    said = fold(" ".join(str(cell) for heading, cell in row.items() if heading != SHEET)[:200])
    month = re.sub(r"\W*20\d\d$", "", said) in calendar().months
    return month or bool(TOTAL.fullmatch(said) and not find_dates(said))


def capture_row(raw: Raw) -> Capture:
    if not raw.locator:
        raise CaptureError(
            Message("table_as_document", "A table holds many documents: give it to `glaneur import`.")
        )
    table, conventions = _parsed(raw)
    line, told = locators.parse(raw.locator)
    return Capture(url=raw.url, structured=[table.rows[line], conventions, *[told] * bool(told)])


@once_per_blob
def _parsed(raw: Raw) -> tuple[Table, dict[str, Any]]:
    header = EmailMessage()
    header["content-type"] = raw.content_type or CSV
    conventions = {name: header.get_param(name) for name in asdict(Conventions())}
    return _table(replace(raw, content_type=header.get_content_type())), conventions


@once_per_blob
def _table(raw: Raw) -> Table:
    if raw.content_type == JSON_LINES:
        return read_json_lines(decode(raw.body))
    needs = Message("event_columns", "a title and a date (title and start, titre and date)")
    if raw.content_type == WORKBOOK:
        return read_workbook(raw.body, columns.is_header, needs)
    return read_csv(decode(raw.body), columns.is_header, needs)


def _conventions(
    table: Table, found: list[dict[str, Any]], asked: Conventions, notes: list[str]
) -> Conventions:
    """Settle from the whole file what one row leaves open."""
    spans = [(text(values.get("start")), text(values.get("end"))) for values in found]
    shown = Counter(order for span in spans for order in written_dates.order_shown(" ".join(span)))
    if not asked.date_order and len(shown) == 1:
        asked = replace(asked, date_order="dmy" if "dmy" in shown else "mdy")
    elif not asked.date_order and not shown:
        headings = {heading for row in table.rows.values() for heading in row}
        asked = replace(asked, date_order="dmy" if columns.in_another_language(headings) else None)

    days = [[moments.parse_stamp(one) for one in span] for span in spans if max(map(len, span)) <= DAY_LENGTH]
    lengths = [(end - start).days if start and end else 0 for start, end in days]
    if not asked.last_day and lengths.count(1) >= max(FEWEST_DAYS_AFTER, len(lengths) * 2 / 3):
        asked = replace(asked, last_day="excluded")
        notes.append(
            "Most whole days end on the next one, as in calendar programs, so an end date is read as the "
            "day after the last. If that is wrong, pass --last-day included."
        )
    return asked


def _calendar(raw: Raw, context: Context) -> Contents:
    contents = Contents(CALENDAR)
    for series, entry in calendar_entries(raw, 0, context.fetched_at.date()):
        try:
            capture = capture_series(replace(raw, locator=entry.locator))
            if not series.text("SUMMARY"):
                raise CaptureError(Message("no_summary", "It has no SUMMARY."))
        except CaptureError as error:
            contents.problems.append(Problem(series.line, error.message))
            continue
        contents.entries.setdefault("", []).append(entry)
        contents.origins[entry.locator] = series.line, series.text("UID")
        contents.withheld |= {entry.locator: series.text("SUMMARY")} if ical.is_private(capture) else {}
        if not context.timezone and IN_UTC not in contents.notes:
            records = ical.read_series(capture, context).records
            contents.notes += [IN_UTC] * any(one.fields["timezone"] == "UTC" for one in records)
    return contents

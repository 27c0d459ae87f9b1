"""Works out which document each row of a partner's new file is, and which documents it withdraws."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date

from glaneur.acquire.listed import Entry
from glaneur.acquire.recognition import digest
from glaneur.datasets.events.formats.copies import hashes
from glaneur.datasets.events.formats.copies.coverage import Coverage
from glaneur.datasets.events.formats.copies.displaced import keep_displaced
from glaneur.datasets.events.formats.copies.ids import has_moved, pair_by_id
from glaneur.datasets.events.formats.copies.moves import pair_moved
from glaneur.datasets.events.formats.copies.outlines import OUTLINED, Known, Outline, Row
from glaneur.datasets.events.formats.copies.pairs import Pairs, pair_corrected
from glaneur.datasets.events.formats.copies.years import keep_years
from glaneur.datasets.events.lifecycle import part
from glaneur.datasets.events.schema import DEFAULTS
from glaneur.datasets.importing import Contents, Plan, Update, some
from glaneur.extract.reading import Fields

Read = Callable[[Entry], Sequence[Fields]]


def plan(update: Update, contents: Contents, read: Read) -> Plan:
    """Return what to do with the entries of one site. `read` gives an entry's records, even a draft's."""
    outlines = {
        id: Outline.of(records) for id, records in update.records([one.id for one in update.known], OUTLINED)
    }
    known = [Known(entry, outlines.get(entry.id)) for entry in update.known]
    pairs = Pairs(_rows(update.entries, contents), known, update.today)

    def says_the_same(row: Row, known: Known) -> bool:
        before = {
            part(one): one for _, found in update.records([known.entry.id], tuple(DEFAULTS)) for one in found
        }
        shared = [one for one in read(row.entry) if part(one) in before]
        return bool(shared) and not row.withheld and all(one == before[part(one)] for one in shared)

    def coverages() -> list[Coverage]:
        missing = {known.entry.id for known, _ in pairs.missing()}
        return [Coverage(pairs, one, says_the_same) for one in update.imports if one.document_ids & missing]

    notes, absent = [], set[Known]()
    if known:
        _pair_unchanged(pairs, read)
        if dated := keep_years(pairs, update.imports, lambda entry: Outline.of(read(entry))):
            lines = some([contents.where(row.line) for row in dated])
            notes.append(f"A date with no year keeps the one that it was first given, at line {lines}.")
        pair_by_id(pairs, update.imports)
        pairs.copied = {known for one in coverages() if one.repeats for known in one.missing}
        pairs.copied |= set(known if update.absent == "withdraw" else ())
        pair_corrected(pairs)
        unsure = []
        if update.absent != "keep":
            unsure = pair_moved(pairs, coverages(), whole=update.absent == "withdraw")
            absent = _absent(pairs, coverages(), update, notes)
        if added := [
            _move(row, known)
            for row, known in (dict(unsure) | pairs.doubted).items()
            if known not in absent and not row.withheld and row not in pairs.of_row
        ]:
            notes.append(f"Taken as one more date, and not as a move: {some(added)}.")
        if parts := [
            contents.where(row.line)
            for row, known in pairs.parts.items()
            if row not in pairs.of_row and known not in pairs.of_known and known not in absent
        ]:
            notes.append(f"Taken as only some of an event's dates, so the others stay: line {some(parts)}.")
        keep_displaced(pairs, update, read)
        if moved := [_move(*pair) for pair in pairs.of_row.items() if has_moved(*pair)]:
            notes.append(f"Taken as moved: {some(moved)}.")
    absent |= {known for row, known in pairs.of_row.items() if row.withheld and not known.entry.gone}
    return Plan(_keyed(pairs), sorted(known.entry.id for known in absent), notes)


def _rows(entries: Sequence[Entry], contents: Contents) -> list[Row]:
    """Return one row for each key. Of two that say the same, the one that may be published counts."""
    rows: dict[str, Row] = {}
    for entry in entries:
        line, written = contents.origins[entry.locator]
        # The key may have its source before the id.
        own_id = entry.key if written and (entry.key == written or entry.key.endswith(f"/{written}")) else ""
        if entry.key not in rows or rows[entry.key].withheld:
            rows[entry.key] = Row(
                entry,
                line,
                own_id,
                entry.locator in contents.withheld,
                contents.withheld.get(entry.locator, ""),
            )
    return list(rows.values())


def _pair_unchanged(pairs: Pairs, read: Read) -> None:
    """Pair the rows that have a document's title, day, hour and place, and give every row its outline."""
    pairs.add_equal(lambda row: row.entry.content_hash, lambda one: hashes.without_id(one.entry.content_hash))
    for row in pairs.rows:
        known = pairs.of_row.get(row)
        row.outline = known.outline if known else Outline.of(read(row.entry))

    def values(one: Row | Known) -> tuple[str, date, str, str, str] | None:
        return (it.title, it.first, it.hour, it.venue, it.town) if (it := one.outline) else None

    pairs.add_equal(values, values)
    # A document that has no record yet is known by its first likeness.
    pairs.add_equal(
        lambda row: row.entry.content_hash.partition(".")[0],
        lambda one: None if one.outline else one.entry.content_hash.partition(".")[0],
    )


def _absent(pairs: Pairs, coverages: Sequence[Coverage], update: Update, notes: list[str]) -> set[Known]:
    """Return the documents whose absence withdraws them, and note those that a person may want withdrawn."""
    mentioned = set(pairs.parts.values()) - pairs.copied
    missing = {
        known: was for known, was in pairs.missing() if was.last >= pairs.today and known not in mentioned
    }
    if update.absent == "withdraw":
        absent = set(missing)
    else:
        absent = {known for one in coverages for known in one.withdrawn} - mentioned
    doubtful = {known for one in coverages for known in (one.missing if one.repeats else one.within_dates)}

    def named(chosen: set[Known]) -> str:
        return some([f"{was.title} ({was.first})" for known, was in missing.items() if known in chosen])

    if absent and update.has_unreadable_rows:
        notes.append(f"Not in the file, and kept until all its rows can be read: {named(absent)}.")
        return set()
    postponed = {known for known in absent if known.outline and known.outline.postponed}
    if absent - postponed:
        notes.append(f"No longer in the file, and withdrawn: {named(absent - postponed)}.")
    if postponed:
        notes.append(f"No longer in the file, and still postponed: {named(postponed)}.")
    if kept := (doubtful - absent) & missing.keys():
        notes.append(
            f"Not in the file, and kept as it may not be meant to list them: {named(kept)}. "
            "If it lists all that is to come, pass --absent withdraw."
        )
    return absent


def _move(row: Row, known: Known) -> str:
    assert row.outline
    assert known.outline
    return f"{row.outline.title} ({known.outline.first} to {row.outline.first})"


def _keyed(pairs: Pairs) -> list[Entry]:
    """Return the entries to list, each under its document's key or under one that no document has."""
    taken = {known.entry.key for known in pairs.known}
    entries = []
    for row in pairs.rows:
        if row.withheld:
            continue
        known = pairs.of_row.get(row)
        key = known.entry.key if known else row.entry.key
        while not known and key in taken:
            key = digest((key, row.entry.content_hash))[:32]
        taken.add(key)
        entries.append(replace(row.entry, key=key, content_hash=hashes.to_store(row, key, known)))
    return entries
